//! Blends that can be placed, and what a plant's batches teach of its water.

use mixwright::model::Calibrated;
use mixwright::{Design, Model, TableSource, Training, Verdict};

use crate::common::{assert_contains, assert_near, design, document, kg, limit};
use crate::register::file;

pub const PLANT: &str = r#"
[materials]
cem = { kind = "cement", name = "CEM I 42.5 R", density = 3100, price = 150 }
water = { kind = "water", density = 1000, price = 2 }
sand = { kind = "sand", size = [0, 4], density = 2650, price = 12 }
pea = { kind = "coarse", size = [4, 10], density = 2650, price = 22 }
stone = { kind = "coarse", size = [10, 20], density = 2650, price = 19 }
pce = { kind = "water_reducer", density = 1080, price = 1500, max_dose = 1.2, water_reduction = 25 }
"#;

/// Calibrates with that plant, after some changes to it.
pub fn calibrated(text: &str, changes: &[&str]) -> Calibrated {
    let mut source = TableSource::new(file(text));
    source.plant = Some(document(PLANT, changes));
    let mut calibrated = source.calibrate(&Model::builtin(), &Training::default()).unwrap();
    calibrated.model = Model::from_json(&calibrated.model.to_json()).unwrap();
    calibrated
}

pub fn designed(model: &Model, changes: &[&str]) -> Design {
    let changes = [&["concrete.class=C25/30"], changes].concat();
    document(PLANT, &changes).job_with(model).unwrap().design().unwrap()
}

pub fn checked(model: &Model, changes: &[&str]) -> Design {
    let changes = [&["concrete.class=C25/30"], changes].concat();
    document(PLANT, &changes).job_with(model).unwrap().check().unwrap()
}

fn sand_share(design: &Design) -> f64 {
    let stones = ["pea", "stone", "gravel_8", "gravel_16"].map(|id| kg(design, id));
    100.0 * kg(design, "sand") / (kg(design, "sand") + stones.iter().sum::<f64>())
}

#[test]
fn the_blend_keeps_its_middle_size_and_moves_little_with_prices() {
    for class in ["C25/30", "C35/45"] {
        let shares = Vec::from_iter((3..=15).map(|half| {
            let price = format!("materials.sand.price={}", 2 * half);
            let spec =
                std::fs::read_to_string(crate::common::root().join("specs/sample-plant.toml"))
                    .unwrap();
            let design = design(&spec, &["brief=true", &format!("concrete.class={class}"), &price]);
            assert!(kg(&design, "gravel_8") > 200.0, "{class} at {price}");
            sand_share(&design)
        }));
        assert!(shares.iter().all(|share| (34.0..45.0).contains(share)), "{shares:?}");
        assert!(
            shares[0] - shares[12] < 5.0 && shares.windows(2).all(|pair| pair[0] - pair[1] < 2.5),
            "{shares:?}"
        );
    }
}

#[test]
fn pumped_and_wetter_concrete_gets_no_less_sand() {
    let share = |changes: &[&str]| sand_share(&designed(&Model::builtin(), changes));
    let pumped = ["S2", "S3", "S4"]
        .map(|class| share(&["concrete.use=pump", &format!("concrete.consistency={class}")]));
    assert!(
        pumped[1] > share(&[]) + 1.0
            && pumped[0] <= pumped[1] + 0.3
            && pumped[1] <= pumped[2] + 0.3,
        "{pumped:?}"
    );
}

#[test]
fn a_stock_with_a_gap_gets_its_best_blend_and_a_warning() {
    let fine = "materials.sand.size=[0,2]";
    for lacking in ["materials.pea.max=0", "materials.pea.optional=true"] {
        let gapped = designed(&Model::builtin(), &[fine, lacking]);
        assert!(gapped.status == Verdict::Optimal && limit(&gapped, "blend").max > Some(2.0));
        assert_contains(&gapped.warnings.concat(), &["between 5 mm and 10 mm"]);
    }
    assert_eq!(designed(&Model::builtin(), &[fine, "limits.bins.max=2"]).status, Verdict::Optimal);
}

#[test]
fn the_coating_follows_from_the_volumes() {
    let design = checked(
        &Model::builtin(),
        &["recipe={cem=310,water=180,sand=795,stone=1060}", "materials.sand.size=[0,2]"],
    );
    let coating = design.grading.unwrap().coating.unwrap();
    // 100 + 180 + 20 L of paste, and 300 L of sand. The 400 L of stone have 225 L of voids.
    assert_eq!((coating.paste, coating.mortar), (300.0, 600.0));
    // As spheres of about 14 mm they have 170 m², and a tenth more as real stones.
    assert_near(coating.mortar_layer, 375.0 / 187.0, 0.3);
}

#[test]
fn the_plants_own_recipes_move_the_blend() {
    let rows = (0..120).map(|sample| {
        format!(
            "{},175,{},220,660,{}\n",
            300 + 20 * (sample % 3),
            985 - 17 * (sample % 3),
            40 + 3 * (sample % 3) + sample % 5
        )
    });
    let model = calibrated(
        &format!("cem,water,sand,pea,stone,cube strength\n{}", String::from_iter(rows)),
        &[],
    )
    .model;
    assert!(sand_share(&designed(&Model::builtin(), &[])) < 47.0);
    assert_near(sand_share(&designed(&model, &[])), 52.0, 3.0);
}

#[test]
fn heat_and_haul_take_water_or_reducer() {
    let demand = |changes: &[&str]| {
        let recipe = [&["recipe={cem=310,water=180,sand=795,pea=300,stone=760}"], changes].concat();
        let design = checked(&Model::builtin(), &recipe);
        (
            180.0 - limit(&design, "water_demand").value.unwrap(),
            design.fresh.unwrap().slump.unwrap().predicted,
        )
    };
    let [usual, hot, far] =
        [&[][..], &["concrete.temperature=30"], &["concrete.haul=50"]].map(demand);
    assert_near(hot.0 - usual.0, 8.0, 1e-6);
    assert_near(far.0 - usual.0, 6.0, 1e-6);
    assert!(hot.1 < far.1 && far.1 < usual.1);
    let dose = |changes: &[&str]| kg(&designed(&Model::builtin(), changes), "pce");
    assert!(
        dose(&["concrete.temperature=32", "limits.water.max=162"])
            > dose(&["limits.water.max=162"])
    );
}

/// A reducer that saves half of what its sheet says.
#[test]
fn a_dose_series_teaches_the_reducer_whether_or_not_it_is_named() {
    let batches = [(0.0, 198.0), (1.0, 189.0), (2.0, 181.0), (3.5, 175.0)].map(
        |(dose, water): (f64, f64)| (dose, water, (1314.0 - 2.65 * water - 2.45 * dose).round()),
    );
    for header in ["pce", "superplasticizer"] {
        let rows =
            batches.map(|(dose, water, sand)| format!("330,{water},{sand},280,720,{dose},125\n"));
        let model = calibrated(
            &format!("cem,water,sand,pea,stone,{header},slump mm\n{}", rows.concat()),
            &[],
        )
        .model;
        for (dose, water, sand) in batches {
            let design = checked(
                &model,
                &[&format!(
                    "recipe={{cem=330,water={water},sand={sand},pea=280,stone=720,pce={dose}}}"
                )],
            );
            assert_near(limit(&design, "water_demand").value.unwrap(), 0.0, 4.0);
            let [low, high] = design.fresh.unwrap().slump.unwrap().interval;
            assert!(low < 125.0 && 125.0 < high && high - low < 160.0);
        }
    }
}

#[test]
fn a_cement_with_its_own_index_is_fitted_as_it_is_designed() {
    let own = "materials.cem.water_demand=0.3";
    let rows = ["440,202,650,300,740,120", "450,205,635,300,740,130", "460,207,620,300,740,125"];
    let model =
        calibrated(&format!("cem,water,sand,pea,stone,slump mm\n{}", rows.join("\n")), &[own])
            .model;
    let design = checked(&model, &[own, "recipe={cem=450,water=205,sand=635,pea=300,stone=740}"]);
    assert_near(limit(&design, "water_demand").value.unwrap(), 0.0, 3.0);
}

#[test]
fn a_recipe_in_production_shows_its_water_by_its_consistency() {
    let rows =
        (0..30).map(|sample| format!("A,C25/30 XC2 S3,320,170,820,300,760,{}\n", 40 + sample % 7));
    let model = calibrated(
        &format!("mix,class,cem,water,sand,pea,stone,cube strength\n{}", String::from_iter(rows)),
        &[],
    )
    .model;
    let surplus = |model: &Model| {
        limit(
            &checked(model, &["recipe={cem=320,water=170,sand=820,pea=300,stone=760}"]),
            "water_demand",
        )
        .value
        .unwrap()
    };
    assert!(surplus(&Model::builtin()) < -15.0 && surplus(&model).abs() < 4.0);
}

#[test]
fn a_paste_too_dry_to_flow_gives_only_a_trial_recipe() {
    let air = "materials.aea={kind='air_entrainer',density=1020,price=1200}";
    let design = designed(
        &Model::builtin(),
        &["concrete.class=4500 psi", "concrete.exposure=F2", "materials.cem.name=Type I", air],
    );
    assert!(design.recipe.is_empty());
    assert!(design.trial.as_ref().unwrap().water_cement > Some(0.33));
    assert_contains(&mixwright::Report::from(&design).to_text(), &["this is a TRIAL recipe"]);
}

#[test]
fn an_adjusted_recipe_is_expected_to_have_the_slump_that_it_aims_at() {
    let mut slab =
        mixwright::Document::read(crate::common::root().join("specs/yard-slab.toml")).unwrap();
    slab.set("measured.slump", 70.into()).unwrap();
    let slump = slab.job().unwrap().adjust().unwrap().fresh.unwrap().slump.unwrap();
    crate::common::assert_near(slump.predicted, 125.0, 20.0);
}

#[test]
fn the_water_that_unmeasured_air_saved_is_not_credited_to_plain_concrete() {
    let water = |columns: &str, cells: &str| {
        let rows =
            (0..20).map(|sample| format!("320,165,790,290,740,120,{cells}{}\n", 33 + sample % 5));
        let table = format!(
            "cem,water,sand,pea,stone,slump,{columns}cube strength\n{}",
            String::from_iter(rows)
        );
        let checked = checked(
            &calibrated(&table, &["materials.aea={kind='air_entrainer',density=1010,price=900}"])
                .model,
            &["recipe={cem=320,water=170,sand=820,pea=300,stone=760}"],
        );
        limit(&checked, "water_demand").value.unwrap()
    };
    assert_near(water("aea,", "0.6,"), water("aea,air,", "0.6,5.5,"), 1.0);
    assert!(water("aea,", "0.6,") < water("", "") - 8.0);
}
