//! Whole designs: the optimum, the limits, and refusals.

use mixwright::Ingredient::{Cement, CoarseAggregate, FineAggregate, Water};
use mixwright::solver::Settings;
use mixwright::{Mix, Model, Specimen, Verdict};

use crate::common::{
    FOUR_MATERIALS, assert_contains, assert_near, design, document, kg, limit, optimum, recheck,
};

#[test]
fn the_catalogue_is_optimal_and_passes_check() {
    for consistency in ["S1", "S2", "S3"] {
        let mut cheaper = 0.0;
        for class in ["C12/15", "C16/20", "C20/25", "C25/30", "C30/37", "C35/45", "C40/50"] {
            let document = document(
                "",
                &[
                    &format!("concrete.class={class}"),
                    &format!("concrete.consistency={consistency}"),
                ],
            );
            let design = document.job().unwrap().design().unwrap();
            assert_eq!(design.status, Verdict::Optimal, "{class} {consistency}");
            assert!(optimum(&design) > cheaper);
            cheaper = optimum(&design);
            let checked = recheck(&document, &design);
            assert_eq!(checked.status, Verdict::Pass);
            assert!(checked.limits.iter().all(|limit| limit.met));
        }
    }
}

/// Four materials and two equations leave two unknowns, which a grid can cover.
#[test]
fn the_optimum_agrees_with_a_grid() {
    for (mean, sand_price) in [(25.0, 12.0), (30.0, 30.0), (36.0, 5.0)] {
        let spec = format!("concrete = {{ mean_strength = {mean}, slump = 90 }}\n{FOUR_MATERIALS}");
        let design = design(&spec, &[&format!("materials.sand.price={sand_price}")]);
        let [for_sand, for_gravel] = [2, 3].map(|line| design.recipe[line].water_demand);
        let (mut best, size) = (f64::INFINITY, 0.8_f64.log2());
        for (cement, share) in (2000..4500).flat_map(|tenth| {
            (350..=600).map(move |share| (f64::from(tenth) / 10.0, f64::from(share) / 1000.0))
        }) {
            let (index, for_cement) = (
                share * for_sand + (1.0 - share) * for_gravel,
                103.0 - 12.9 * size + 0.08 * (cement - 320.0),
            );
            let aggregate = (980.0 - cement / 3.1 - for_cement) / (1.0 / 2.65 + index);
            let (water, fine) = (for_cement + aggregate * index, 0.8 * share * aggregate);
            let cost = (150.0 * cement
                + 2.0 * water
                + aggregate * (share * sand_price + (1.0 - share) * 20.0))
                / 1000.0;
            let mix = Mix::from_iter([
                (Cement, cement),
                (Water, water),
                (FineAggregate, fine),
                (CoarseAggregate, aggregate - fine),
            ]);
            // The sand retains 43.2 % on average from 0.25 to 4 mm and 3 % on 4 mm, and the 4/16 gravel 58.6 % on 8 mm.
            let [sand, gravel] = [share, 1.0 - share].map(|share| share * aggregate / 2.65);
            let (on_8, on_4) = ((2.0 - 2_f64.sqrt()) * gravel, gravel + 0.03 * sand);
            let of_stone = [
                (on_8 - 278.0 + 31.0 * size) / 30.0,
                (on_4 - 370.0 - 22.0 * size) / 30.0,
                (91.0 + 55.0 * size - on_4 + on_8) / 25.0,
            ];
            let of_sand =
                (0.432 * sand + gravel - 0.496 * (sand + gravel) - 172.0 - 42.0 * size) / 10.5;
            let distance = of_stone
                .into_iter()
                .fold(of_sand, |sum: f64, each| sum.hypot(each.max(each / -4.0)));
            let placeable = (157.0..=220.0).contains(&water)
                && distance <= limit(&design, "blend").max.unwrap()
                && (260.0..=550.0).contains(&(cement + 0.03 * share * aggregate));
            if cost < best && placeable && Model::builtin().strength(&mix, 28.0) >= mean {
                best = cost;
            }
        }
        assert!(design.proof.as_ref().unwrap().bound <= best);
        assert_near(optimum(&design), best, 6e-4 * best);
    }
}

#[test]
fn the_assurance_is_the_chance_of_reaching_the_class() {
    let mut cheaper = 0.0;
    for assurance in [90.0, 95.0, 99.0] {
        let design =
            design("concrete.class = 'C25/30'", &[&format!("concrete.assurance={assurance}")]);
        assert_eq!(
            (design.strength.characteristic, design.strength.specimen),
            (Some(25.0), Specimen::Cylinder)
        );
        assert!((assurance - 0.01..assurance + 0.7).contains(&design.strength.chance.unwrap()));
        assert!(optimum(&design) > cheaper);
        cheaper = optimum(&design);
    }
}

#[test]
fn the_trial_recipe_aims_at_the_standards_own_target() {
    let assured = design("concrete.class = 'C25/30'", &[]);
    let (trial, alone) = (
        assured.trial.unwrap(),
        design("concrete = { class = 'C25/30', assurance = 'trial' }", &[]),
    );
    assert_eq!((trial.strength.required, trial.cost), (33.0, alone.cost));
    assert!(
        trial.cost < assured.cost && trial.strength.chance < Some(95.0) && alone.trial.is_none()
    );
    assert_near(trial.strength.predicted.unwrap(), 33.2, 0.2);
}

#[test]
fn the_emitted_problems_hold_the_optimum() {
    let job = document("concrete.class = 'C25/30'", &[]).job().unwrap();
    let problems = job.problems();
    // Three cements, each with 8 mm and with 16 mm.
    assert_eq!(problems.len(), 6);
    let reread = problems.iter().map(|problem| {
        mixwright::solver::Problem::from_json(&serde_json::to_string(problem).unwrap()).unwrap()
    });
    let optima = reread.filter_map(|problem| {
        mixwright::solver::solve(&problem, &Settings::default()).unwrap().objective
    });
    assert_near(optima.fold(f64::INFINITY, f64::min), optimum(&job.design().unwrap()), 0.008);
}

#[test]
fn one_cement_is_used_and_the_cheaper_wins() {
    for (price, winner, loser) in [(150, "cem_i", "cem_ii"), (60, "cem_ii", "cem_i")] {
        let design =
            design("concrete.class = 'C20/25'", &[&format!("materials.cem_ii.price={price}")]);
        assert!(kg(&design, winner) > 0.0 && kg(&design, loser) == 0.0);
        assert_eq!(
            kg(&design, "ash") + kg(&design, "ggbs") > 0.0,
            winner == "cem_i",
            "a blended cement takes no additions"
        );
    }
    assert!(
        kg(&design("concrete.class = 'C20/25'", &["materials.cem_ii.min=100"]), "cem_ii") >= 100.0
    );
}

#[test]
fn a_cements_class_counts_however_it_is_stated() {
    let spec = format!("concrete = {{ class = 'C25/30', assurance = 'trial' }}\n{FOUR_MATERIALS}");
    let cost = |key: &str| optimum(&design(&spec, &[&format!("materials.cement.{key}")]));
    let [weak, usual, strong] =
        [32.5, 42.5, 52.5].map(|class| cost(&format!("strength_class={class}")));
    assert!(weak > usual + 1.0 && usual > strong);
    assert_eq!([cost("type=CEM II/B-V 32,5 R"), cost("name=Cement 32.5")], [weak; 2]);
}

#[test]
fn limits_loosen_advice_but_never_a_rule() {
    let spec = "concrete = { class = 'C30/37', exposure = ['XC4'] }";
    let drier = design(spec, &["limits.water.min=140", "materials.pce.price=0.3"]);
    assert!(kg(&drier, "water") < 159.0 && limit(&drier, "water").min == Some(140.0));
    let loosened =
        design(spec, &["limits.water_cement.max=0.9", "limits.equivalent_cement.min=10"]);
    assert_eq!(
        (limit(&loosened, "water_cement").max, limit(&loosened, "equivalent_cement").min),
        (Some(0.5), Some(300.0))
    );
}

#[test]
fn durability_that_sets_the_strength_is_named() {
    let design = design(
        "concrete = { class = '4000 psi', std_dev = 2 }\nlimits.water_binder.max = 0.33",
        &[],
    );
    assert!(limit(&design, "water_binder").binding && !limit(&design, "strength").binding);
    assert!(design.strength.predicted.unwrap() > design.strength.required + 2.0);
}

#[test]
fn entrained_air_takes_volume_water_and_strength() {
    let [plain, aired] = ["XC4", "XF3"].map(|exposure| {
        design("concrete.class = 'C30/37'", &[&format!("concrete.exposure={exposure}")])
    });
    assert_eq!((plain.air, kg(&plain, "aea"), aired.air), (2.0, 0.0, 5.5));
    let binder = kg(&aired, "cem_i") + kg(&aired, "ash") + kg(&aired, "ggbs");
    assert_near(kg(&aired, "aea"), 0.002 * binder, 0.02);
    assert!(kg(&aired, "cem_i") >= 0.7 * binder);
    let of_sand = |design: &mixwright::Design| {
        design.recipe.iter().find(|line| line.id == "sand").unwrap().water_demand
    };
    assert_near(of_sand(&aired) / of_sand(&plain), 1.0 - 0.025 * 3.5, 1e-12);

    let by_bolomey = design(
        "model = 'bolomey'\nconcrete = { class = 'C16/20', air = 6 }",
        &["materials.ash.max=0", "materials.ggbs.max=0", "materials.cem_ii.max=0"],
    );
    assert_near(
        by_bolomey.strength.predicted.unwrap(),
        0.8 * 21.0 * (1.0 / by_bolomey.water_cement.unwrap() - 0.5),
        1e-9,
    );
}

#[test]
fn what_the_plant_lacks_is_refused_with_a_remedy() {
    let cases = [
        ("concrete.exposure=XF2", "air", "air entrainer"),
        ("concrete.consistency=S4", "water_saving", "superplasticiser"),
        ("concrete.exposure=XA2", "sulfate_resistance", "sulfate-resisting"),
    ];
    for (assignment, name, remedy) in cases {
        let spec =
            format!("concrete = {{ class = 'C16/20', consistency = 'S1' }}\n{FOUR_MATERIALS}");
        let design = design(&spec, &[assignment]);
        assert_eq!(design.status, Verdict::Infeasible);
        assert!(design.conflict.iter().any(|member| member == name), "{:?}", design.conflict);
        assert!(
            design.remedies.iter().any(|each| each.change.contains(remedy)),
            "{assignment}: {:?}",
            design.remedies
        );
    }
}

#[test]
fn a_class_that_cannot_be_assured_leads_with_its_trial_recipe() {
    let refused = design("concrete.class = 'C55/67'", &[]);
    assert_eq!((refused.status, refused.recipe.len()), (Verdict::Infeasible, 0));
    let highest = refused.highest_class.unwrap();
    assert!(highest.on(Specimen::Cylinder) < 55.0);
    assert_eq!(
        design("brief = true", &[&format!("concrete.class={highest}")]).status,
        Verdict::Optimal
    );
    assert!(refused.trial.as_ref().unwrap().strength.predicted >= Some(63.0));
    assert!(
        refused
            .remedies
            .iter()
            .any(|remedy| remedy.set.get("concrete.assurance") == Some(&"trial".into()))
    );
    let text = mixwright::Report::from(&refused).to_text();
    assert!(text.find("Trial kg/m³").unwrap() < text.find("These limits clash").unwrap());
}

#[test]
fn ages_and_aggregates_outside_the_job_are_respected() {
    assert!(
        optimum(&design("concrete = { class = 'C25/30', age = 56 }", &[]))
            < optimum(&design("concrete.class = 'C25/30'", &[])) - 1.0
    );
    assert_eq!(design("concrete = { class = 'C25/30', age = 900 }", &[]).conflict, ["domain.age"]);
    let fine = design("concrete = { class = 'C25/30', max_aggregate = 8 }", &[]);
    assert_eq!((kg(&fine, "gravel_16"), fine.air), (0.0, 3.0));
    let sand_point = |design: mixwright::Design| design.grading.unwrap().sand_point;
    assert!(sand_point(fine) > sand_point(design("concrete.class = 'C25/30'", &[])) + 3.0);
}

#[test]
fn a_second_strength_is_met_at_its_own_age() {
    let design = design(
        "concrete = { class = 'C20/25', second_strength = { age = 3, class = '15 MPa cube' } }",
        &[],
    );
    let early = design.second_strength.as_ref().unwrap();
    assert_eq!(early.characteristic, Some(12.0));
    assert!(
        limit(&design, "second_strength").binding && early.predicted.unwrap() >= early.required
    );
}

#[test]
fn bins_and_least_amounts_agree_with_trying_every_choice() {
    let extra = [
        "materials.sand_4={kind='sand',size=[0,4],density=2640,price=12.5}",
        "materials.gravel={kind='coarse',size=[2,16],density=2650,price=23}",
        "materials.ggbs.least=120",
        "brief=true",
    ];
    let ids = ["sand", "sand_4", "gravel", "gravel_8", "gravel_16"];
    let with = |more: &[String]| {
        let band = ["grading.passing={'8'=[55,78]}".to_owned()];
        design(
            "concrete.class = 'C20/25'",
            &Vec::from_iter(extra.into_iter().chain(more.iter().chain(&band).map(String::as_str))),
        )
    };
    let choices =
        (0..32_u32).filter(|kept| kept.count_ones() == 2 && kept & 0b10100 != 0).flat_map(|kept| {
            let closed: Vec<String> = (0..5)
                .filter(|index| kept >> index & 1 == 0)
                .map(|index| format!("materials.{}.max=0", ids[index]))
                .collect();
            ["materials.ggbs.max=0", "materials.ggbs.min=120"]
                .map(|slag| [&closed[..], &[slag.to_owned()]].concat())
        });
    let best = choices
        .filter_map(|choice| with(&choice).proof)
        .map(|proof| proof.optimum)
        .fold(f64::INFINITY, f64::min);
    let design = with(&["limits.bins.max=2".to_owned()]);
    assert_near(optimum(&design), best, 2e-4 * best);
    assert_eq!(ids.iter().filter(|id| kg(&design, id) > 0.0).count(), 2);
    assert!(kg(&design, "ggbs") == 0.0 || kg(&design, "ggbs") >= 120.0);
}

#[test]
fn the_blend_stays_in_its_envelope() {
    let design = design("concrete.class = 'C25/30'\ngrading.envelope = 'din'", &[]);
    let [sand, small, large] = ["sand", "gravel_8", "gravel_16"].map(|id| kg(&design, id));
    // The sample plant's gradings, against DIN's curves A16 and B16.
    for (of_sand, of_small, least, most) in [
        (14.0, 0.0, 3.0, 8.0),
        (44.0, 0.0, 8.0, 20.0),
        (74.0, 1.0, 12.0, 32.0),
        (95.0, 5.0, 21.0, 42.0),
        (100.0, 38.0, 36.0, 56.0),
        (100.0, 95.0, 60.0, 76.0),
    ] {
        assert!(
            (least..=most)
                .contains(&((of_sand * sand + of_small * small) / (sand + small + large)))
        );
    }
    let blend = design.grading.unwrap();
    assert_near(blend.sand_point, (95.0 * sand + 5.0 * small) / (sand + small + large), 1e-9);
}

#[test]
fn fineness_modulus_and_shilstones_factors_match_hand_arithmetic() {
    let passing = r##"{ "#100" = 2, "#50" = 8, "#30" = 18, "#16" = 27, "#8" = 35, "#4" = 42, "9.5" = 61, "19" = 100 }"##;
    let spec = format!(
        "concrete.class = 'C16/20'\nrecipe = {{ cement = 391, water = 180, gravel = 1800 }}\n{FOUR_MATERIALS}"
    );
    let job =
        document(&spec, &[&format!("materials.gravel.passing={passing}"), "concrete.air=1.5"])
            .job()
            .unwrap();
    let blend = job.check().unwrap().grading.unwrap();
    assert_near(blend.fineness_modulus, 5.07, 1e-9);
    assert_near(blend.coarseness_factor, 60.0, 1e-9);
    assert_near(blend.workability_factor, 37.5, 1e-9);
}

#[test]
fn extras_take_their_volume_cost_and_carbon() {
    let fibres = "materials.fibres={kind='other',density=7850,price=1.2,per='kg',co2=1000,kg=25}";
    let design = design(
        "concrete.class = 'C25/30'",
        &[fibres, "materials.pigment={kind='other',density=4000,price=900,co2=0,dose=2}"],
    );
    let line = design.recipe.iter().find(|line| line.id == "fibres").unwrap();
    assert_eq!((line.kg, line.cost, line.co2), (25.0, 30.0, Some(25.0)));
    assert_near(
        kg(&design, "pigment"),
        0.02 * (kg(&design, "cem_i") + kg(&design, "ash") + kg(&design, "ggbs")),
        0.02,
    );
}

#[test]
fn carbon_is_minimised_or_priced_and_never_guessed() {
    let [cheap, priced, clean] =
        ["objective.minimise=cost", "objective.carbon_price=150", "objective.minimise=co2"]
            .map(|key| design("concrete.class = 'C25/30'", &[key]));
    assert!(
        clean.co2 <= priced.co2.map(|co2| co2 + 1.0)
            && priced.co2 < cheap.co2
            && cheap.cost < clean.cost
    );
    let unknown = format!("concrete.class = 'C16/20'\n{FOUR_MATERIALS}");
    assert_eq!(design(&unknown, &["materials.cement.co2=800"]).co2, None);
    assert_contains(
        &document(&unknown, &["limits.co2.max=300"]).job().unwrap_err().to_string(),
        &["materials.cement.co2", "missing"],
    );
}

#[test]
fn us_jobs_read_and_round_in_their_own_units() {
    let us = design(
        "units = 'us'\nconcrete = { class = '4000 psi', slump = 3, std_dev = 500 }\nlimits.cement.min = 564",
        &[],
    );
    let pounds = |id: &str| kg(&us, id) / 0.593_276_421;
    assert_near(limit(&us, "cement").min.unwrap(), 334.608, 1e-3);
    assert_near(pounds("sand"), pounds("sand").round(), 1e-4);
    let si = design(
        "concrete = { class = '4000 psi', slump = '3 in', std_dev = '500 psi' }\nlimits.cement.min = '564 lb/yd3'",
        &[],
    );
    assert_near(optimum(&si), optimum(&us), 1e-9);
    assert_contains(&mixwright::Report::from(&si).to_text(), &["lb/yd³", "4000 psi", "EUR/yd³"]);
}
