//! Calibration to a plant's own results.

use mixwright::model::Calibrated;
use mixwright::{Design, LabTable, Mix, Model, Specimen, TableOptions, Training};
use serde_json::json;

use crate::common::{FOUR_MATERIALS, assert_contains, assert_near, document, kg, random};
use crate::model::{altered, normal, plain, plant, table};

const STOCK: &str = r#"
[materials]
strong = { kind = "cement", name = "CEM I 52.5 R", density = 3100, price = 170 }
usual = { kind = "cement", name = "CEM I 42.5 R", code = "C-42", density = 3100, price = 150 }
ash = { kind = "fly_ash", density = 2300, price = 50 }
water = { kind = "water", density = 1000, price = 2 }
sand = { kind = "sand", density = 2650, price = 12 }
gravel = { kind = "coarse", density = 2650, price = 20 }
"#;

fn calibrated(text: &str) -> Calibrated {
    let mut calibrated = Model::builtin().calibrate(table(text), &Training::default()).unwrap();
    calibrated.model = Model::from_json(&calibrated.model.to_json()).unwrap();
    calibrated
}

/// Rows of cement, ash, water, sand, gravel and a cube strength of A ((c + k ash) / w − 0.5).
fn rows(count: u32, a: f64, k: f64, most_ash: f64, before: &str) -> String {
    let mut random = random(u64::from(count));
    let row = |index: u32| {
        let cement = 250.0 + 150.0 * f64::from(index) / f64::from(count);
        let (ash, water) =
            (most_ash * f64::from(index % 3) / 2.0, 160.0 + f64::from(index * 7 % 25));
        let strength = a * ((cement + k * ash) / water - 0.5) + normal(&mut random);
        format!(
            "{before}{cement:.0},{ash},{water},{:.0},1060,{strength:.1}\n",
            1090.0 - 0.85 * cement - ash
        )
    };
    (0..count).map(row).collect()
}

const HEADER: &str = "cement,fly_ash,water,sand,gravel,cube strength\n";

/// Checks a recipe of some binders and 170 L of water, with sand to fill the cubic metre.
fn checked(model: &Model, binders: &[(&str, f64)], assignments: &[&str]) -> Design {
    let litres = |&(id, kg): &(&str, f64)| kg / if id == "ash" { 2.3 } else { 3.1 };
    let sand = 2.65 * (980.0 - 170.0 - 400.0 - binders.iter().map(litres).sum::<f64>());
    let lines = String::from_iter(binders.iter().map(|(id, kg)| format!("{id} = {kg}, ")));
    let spec = format!(
        "concrete.class = 'C20/25'\nrecipe = {{ {lines}water = 170, sand = {sand}, gravel = 1060 }}{STOCK}"
    );
    document(&spec, assignments).job_with(model).unwrap().check().unwrap()
}

/// The half-width of a prediction's interval, as a share of it.
fn doubt(design: &Design) -> f64 {
    design.strength.interval.unwrap()[1] / design.strength.predicted.unwrap() - 1.0
}

#[test]
fn calibration_finds_the_level_and_its_intervals_cover() {
    let (base, mut random) = (Model::builtin(), random(5));
    let truth = |mix: &Mix| 1.25 * base.predict(mix, 28.0).predicted.unwrap();
    for count in [3, 6, 40] {
        let (mut level, mut error, mut coverage) = (0.0, 0.0, 0.0);
        for _ in 0..100 {
            let calibrated = base
                .calibrate(plant(&mut random, count, 0.12, truth), &Training::default())
                .unwrap();
            coverage +=
                calibrated.model.evaluate(plant(&mut random, 20, 0.12, truth)).coverage.unwrap()
                    / 100.0;
            (level, error) =
                (level + calibrated.level / 100.0, error + calibrated.relative_error / 100.0);
        }
        assert_near(level, 1.25, 0.04);
        // This plant scatters by more than the prior expects, which a few results cannot yet show.
        let least = if count < 10 { 0.8 } else { 0.85 };
        assert!((least..0.97).contains(&coverage), "{count}: {coverage}");
        // The doubt about the scatter itself widens it after few results.
        assert!((0.11..if count < 10 { 0.15 } else { 0.135 }).contains(&error), "{count}: {error}");
    }
}

#[test]
fn a_calibrated_design_has_a_smaller_margin_and_says_what_it_saves() {
    let base = Model::builtin();
    let results = plant(&mut random(6), 15, 0.04, |mix| base.predict(mix, 28.0).predicted.unwrap());
    let model =
        Model::from_json(&base.calibrate(results, &Training::default()).unwrap().model.to_json())
            .unwrap();
    let [before, after] = [&base, &model].map(|model| {
        document("concrete.class = 'C30/37'", &[]).job_with(model).unwrap().design().unwrap()
    });
    assert!(
        after.strength.required < before.strength.required - 3.0
            && after.model.calibration.is_some()
    );
    assert!(after.reasons.unwrap().margin.unwrap().saved.unwrap() > 2.0);
}

#[test]
fn calibration_finds_each_materials_worth_and_bolomeys_coefficient() {
    let text = format!(
        "cement type,{HEADER}{}{}",
        rows(60, 26.0, 0.7, 90.0, "CEM I 42.5 R,"),
        rows(30, 33.0, 0.7, 90.0, "CEM I 52.5 R,")
    );
    let found = calibrated(&text);
    let k = |name: Option<&str>| {
        found.materials.iter().find(|each| each.name.as_deref() == name).unwrap().k
    };
    assert!(
        k(None).low < 0.72 && 0.68 < k(None).high && k(None).high - k(None).low < 0.35,
        "{:?}",
        k(None)
    );
    // 33 (c/w − 0.5) = 26 (k c/w − 0.5) gives 1.2 at c/w = 2, and the ash beside it adds a little.
    assert_near(k(Some("CEM I 52.5 R")).value, 1.22, 0.04);
    for (id, a) in [("usual", 26.0), ("strong", 33.0)] {
        let predicted = checked(&found.model, &[(id, 340.0)], &[]).strength.predicted.unwrap();
        assert_near(predicted / (1.5 * a), 1.0, 0.03);
    }
    assert_eq!(found.untested, ["slag", "silica fume", "recycled aggregate", "7 days", "90 days"]);
    let plain = calibrated(&format!("{HEADER}{}", rows(40, 26.0, 0.0, 0.0, "")));
    assert_near(plain.bolomey.unwrap().a1, 26.0, 0.3);
}

#[test]
fn an_untested_material_or_age_keeps_its_doubt() {
    let model =
        calibrated(&format!("cement type,{HEADER}{}", rows(60, 26.0, 0.0, 0.0, "C-42,"))).model;
    let tested = doubt(&checked(&model, &[("usual", 320.0)], &[]));
    assert!(doubt(&checked(&model, &[("usual", 260.0), ("ash", 85.0)], &[])) > 1.2 * tested);
    assert!(doubt(&checked(&model, &[("strong", 320.0)], &[])) > 2.0 * tested);
    assert!(doubt(&checked(&model, &[("usual", 320.0)], &["concrete.age=3"])) > 2.0 * tested);
}

#[test]
fn results_of_one_recipe_narrow_its_mean_and_never_the_slope() {
    let mut random = random(3);
    let mut ticket = |_| {
        let [cement, water, strength] = [(340.0, 2.5), (170.0, 2.0), (40.0, 3.5)]
            .map(|(mean, deviation)| mean + deviation * normal(&mut random));
        format!("C-42,{cement:.0},0,{water:.0},795,1060,{strength:.1}\n")
    };
    let [few, many] = [20, 2000].map(|count| {
        calibrated(&format!(
            "cement type,{HEADER}{}",
            String::from_iter((0..count).map(&mut ticket))
        ))
    });
    assert_eq!(many.mixes, 1);
    assert_near(many.std_dev.unwrap(), 3.5, 0.15);
    let far = |found: &Calibrated| doubt(&checked(&found.model, &[("usual", 220.0)], &[]));
    assert!(far(&many) > 0.85 * far(&few) && far(&many) > 0.4, "{} {}", far(&many), far(&few));

    let own = |cement: f64| checked(&many.model, &[("usual", cement)], &[]).strength.own_results;
    assert!(own(340.0) > Some(1990));
    assert!(
        own(320.0).is_none()
            && checked(&many.model, &[("strong", 340.0)], &[]).strength.own_results.is_none()
    );
}

#[test]
fn an_odd_result_is_named_and_widens_the_scatter_but_hardly_moves_the_fit() {
    let clean = format!("{HEADER}{}", rows(20, 26.0, 0.4, 60.0, ""));
    let [without, with] =
        [&clean, &format!("{clean}333,45,166,760,1060,16.2\n")].map(|text| calibrated(text));
    assert_eq!(Vec::from_iter(with.odd.iter().map(|each| each.line)), [22]);
    assert!(without.odd.is_empty());
    assert_near(with.level, without.level, 0.003);
    assert!((1.01..1.2).contains(&(with.relative_error / without.relative_error)));
}

#[test]
fn one_result_calibrates_whatever_the_spec_assumes_of_the_cement() {
    let model = calibrated(&format!("{HEADER}340,0,170,795,1060,28")).model;
    for name in ["CEM I 42.5 R", "CEM I 52.5 N"] {
        let renamed = format!("materials.strong.name='{name}'");
        let design = checked(
            &model,
            &[("strong", 340.0)],
            &[&renamed, "materials.usual.name='CEM I 32.5 R'"],
        );
        assert_near(design.strength.predicted.unwrap(), 28.0, 1.5);
    }
}

#[test]
fn results_that_name_no_cement_are_put_down_to_the_strongest() {
    let model = calibrated(&format!("{HEADER}{}", rows(40, 30.0, 0.0, 0.0, ""))).model;
    let [strong, usual] = ["strong", "usual"].map(|id| checked(&model, &[(id, 340.0)], &[]));
    assert_near(strong.strength.predicted.unwrap(), 45.0, 1.0);
    assert!(usual.strength.predicted.unwrap() < 43.0 && doubt(&usual) > 2.0 * doubt(&strong));
    assert_contains(&usual.notes.concat(), &["taken to be of the strongest, CEM I 52.5 R"]);
}

#[test]
fn each_plant_gains_with_age_as_its_own_results_do() {
    for gain in [1.0, 1.3] {
        let late = rows(20, 26.0 * gain, 0.4, 60.0, "90,");
        let found = calibrated(&format!("age,{HEADER}{}{late}", rows(20, 26.0, 0.4, 60.0, "28,")));
        let design =
            checked(&found.model, &[("strong", 300.0), ("ash", 40.0)], &["concrete.age=90"]);
        assert_near(
            design.strength.predicted.unwrap() / (26.0 * (316.0 / 170.0 - 0.5)),
            gain,
            0.04,
        );
        assert_near(found.gains[0].share.value, gain, 0.05);
    }
}

#[test]
fn new_results_count_for_more_than_old_ones() {
    let result = |month: u32, day: u32, strength: u32| {
        format!("2026-{month:02}-{day:02},340,0,170,795,1060,{}\n", strength + day % 3)
    };
    let predicted = |[spring, winter]: [u32; 2]| {
        let results = (1..25).flat_map(|day| [result(2, day, spring), result(12, day, winter)]);
        let model = calibrated(&format!("date,{HEADER}{}", String::from_iter(results))).model;
        model.strength(&plain([340.0, 170.0, 795.0, 1060.0]), 28.0)
    };
    assert!(predicted([45, 39]) < 41.5 && predicted([39, 45]) > 44.5);
}

#[test]
fn slumps_alone_correct_the_water_of_the_materials_that_were_in_the_batches() {
    let spec =
        format!("concrete = {{ class = 'C25/30', slump = 70 }}\nbrief = true{FOUR_MATERIALS}");
    let design = |model: &Model, more: &[&str]| {
        document(&spec, more).job_with(model).unwrap().design().unwrap()
    };
    let before = design(&Model::builtin(), &[]);
    let [cement, water, sand, gravel] =
        ["cement", "water", "sand", "gravel"].map(|id| kg(&before, id));
    let batches = [-30.0, -20.0, -10.0, 0.0, 10.0, 20.0].map(|more| {
        format!("{},{},{sand},{gravel},70\n", cement + more, 0.9 * (water + 0.08 * more))
    });
    let found = calibrated(&format!("cement,water,sand,gravel,slump (mm)\n{}", batches.concat()));
    assert!(!found.model.is_calibrated());
    let after = design(&found.model, &[]);
    assert_near(kg(&after, "water") / water, 0.9, 0.03);

    let unused = "materials.dune={kind='sand',density=2650,price=900,passing={'0.125'=10,'0.25'=60,'0.5'=100}}";
    assert_near(kg(&design(&found.model, &[unused]), "water"), kg(&after, "water"), 1.0);
    let width = |more: &[&str]| {
        let [low, high] = design(&found.model, more).fresh.unwrap().slump.unwrap().interval;
        high - low
    };
    assert!(
        width(&["materials.ash={kind='fly_ash',density=2300,price=50,min=80}"]) > 1.1 * width(&[])
    );
}

#[test]
fn air_is_taken_off_once_after_calibrating_on_mixes_that_had_it() {
    let rows = [(300, 3400), (320, 3800), (340, 4200), (360, 4600), (380, 5000)]
        .map(|(cement, psi)| format!("{cement},160,{},1030,6,{psi}\n", 1015 - cement * 5 / 6));
    let text = format!("cement,water,sand,gravel,Air (%),strength (psi)\n{}", rows.concat());
    let model = Model::builtin().calibrate(table(&text), &Training::default()).unwrap().model;
    assert_eq!(model.specimen(), Specimen::Cylinder);
    let spec = format!(
        "concrete = {{ class = 'C16/20', air = 6 }}\nrecipe = {{ cement = 340, water = 160, sand = 745, gravel = 1030, air = 0.68 }}{FOUR_MATERIALS}air = {{ kind = 'air_entrainer', density = 1000, price = 900 }}"
    );
    let checked = document(&spec, &[]).job_with(&model).unwrap().check().unwrap();
    let rows = LabTable::from_bytes("lab", text.as_bytes(), &TableOptions::default()).unwrap();
    // 4200 psi is 29.0 MPa. Small stone entraps more air, which must not earn strength.
    let small =
        document(&spec, &["concrete.max_aggregate=8"]).job_with(&model).unwrap().check().unwrap();
    assert_near(small.strength.predicted.unwrap(), 29.0, 0.6);
    assert_near(checked.strength.predicted.unwrap(), 29.0, 0.6);
    assert_near(model.predict_table(&rows).unwrap()[2].prediction.predicted.unwrap(), 29.0, 0.6);
}

#[test]
fn the_cements_class_is_read_from_the_table() {
    let class = |cement: &str, label: &str, cells: [&str; 2]| {
        let rows = cells.map(|cell| format!("330;170;780;1060;{cell};41\n")).concat();
        table(&format!("{cement};water;sand;gravel;{label};strength\n{rows}")).cement_class
    };
    assert_eq!(class("CEM I 52,5 R", "note", ["a", "b"]), Some(52.5));
    assert_eq!(class("PPC", "note", ["a", "b"]), Some(32.5));
    assert_eq!(class("cement", "Rodzaj cementu", ["CEM II/B-V 32,5 R", "CEM I 42,5"]), Some(42.5));
    assert_eq!(class("cement", "Cement class", ["52.5", "52.5"]), Some(52.5));
    assert_eq!(class("cement", "note", ["52.5", "CEM I"]), None);
    assert_eq!(class("cement", "Cement type", ["OPC", "PPC"]), Some(42.5));
    assert_eq!(class("cement", "Mix", ["PSC girder", "PSC pile"]), None);
}

#[test]
fn a_calibrated_formula_gives_back_its_own_results_whatever_the_cements_class() {
    let rows = [300.0, 330.0, 360.0, 390.0]
        .map(|cement| format!("{cement},180,{}\n", 22.0 * (cement / 180.0 - 0.5)));
    let results = table(&format!("CEM I 52.5,water,cube strength\n{}", rows.concat()));
    let model = Model::bolomey().calibrate(results, &Training::default()).unwrap().model;
    assert_near(model.strength(&plain([360.0, 180.0, 0.0, 0.0]), 28.0), 33.0, 0.4);
}

#[test]
fn calibration_keeps_a_warning() {
    let warned = altered("/provenance", json!({ "data": "", "method": "", "warning": "Beware." }));
    let mut results = plant(&mut random(9), 5, 0.05, |_| 40.0);
    results.specimen = None;
    let calibrated = warned.unwrap().calibrate(results, &Training::default()).unwrap();
    assert_contains(&calibrated.model.to_json(), &["Beware."]);
}

/// The files in `released/` were written by version 0.1.0, and the figures are what it printed.
#[test]
fn released_model_files_predict_what_they_did_and_doubt_what_they_never_saw() {
    let files = [
        (include_str!("released/trained.json"), [39.2579, 24.4936, 53.9318], 34.827_618),
        (include_str!("released/calibrated.json"), [32.093, 29.4389, 27.5338], 27.360_789),
        (include_str!("released/bolomey.json"), [38.8877, 35.5661, 53.5619], 35.902_786),
        (include_str!("released/calibrated-2.json"), [33.6306, 35.0568, 31.7772], 36.511_646),
        (include_str!("released/trained-2.json"), [34.7574, 20.8107, 30.2719], 37.606_316),
    ];
    let mixes = "cement,slag,fly_ash,water,superplasticizer,fine_aggregate,coarse_aggregate,age\n\
        300,0,50,170,2.5,770,1060,28\n220,120,0,165,3,760,1070,28\n380,0,0,160,4,740,1060,7";
    let mixes =
        LabTable::from_bytes("mixes.csv", mixes.as_bytes(), &TableOptions::default()).unwrap();
    let spec = "concrete.class = 'C20/25'\n\
        recipe = { cem_ii = 340, water = 170, sand = 750, gravel_8 = 300, gravel_16 = 760, pce = 2 }";
    for (text, strengths, of_weak_cement) in files {
        let opened = Model::from_json(text).unwrap();
        let model = Model::from_json(&opened.to_json()).unwrap();
        assert_eq!(model.hash(), opened.hash());
        let rows = Vec::from_iter(
            model.predict_table(&mixes).unwrap().into_iter().map(|row| row.prediction),
        );
        rows.iter()
            .zip(strengths)
            .for_each(|(row, old)| assert_near(row.predicted.unwrap(), old, 1e-4));
        let checked = document(spec, &[]).job_with(&model).unwrap().check().unwrap();
        assert_near(checked.strength.predicted.unwrap(), of_weak_cement, 0.01 * of_weak_cement);

        // The results held ash at 28 days, and neither slag nor another age.
        let widths = Vec::from_iter(
            rows.iter().map(|row| (row.high.unwrap() / row.predicted.unwrap()).ln()),
        );
        assert!(
            text.contains("\"formula\": \"bolomey\"")
                || text.contains("model/2")
                || widths[1] > 1.1 * widths[0] && widths[2] > 1.05 * widths[0],
            "{widths:?}"
        );
    }
    let kept = Model::from_json(files[1].0).unwrap().to_json();
    assert_contains(&kept, &["\"slumps\"", "\"a1\"", "\"records\"", "\"losses\"", "Yeh"]);
    let damaged = Model::from_json(&files[1].0.replace("\"own\":", "\"own\":-")).unwrap_err();
    assert_contains(&damaged.to_string(), &["damaged"]);
}

/// The constraint that the solver gets, and the value that a check reports, are written apart.
#[test]
fn the_proven_optimum_just_reaches_the_assurance_under_every_kind_of_model() {
    let results = table(&format!("cement type,{HEADER}{}", rows(6, 24.0, 0.4, 60.0, "C-42,")));
    let released = Model::from_json(include_str!("released/calibrated.json")).unwrap();
    let bases = [Model::builtin(), Model::bolomey(), released.clone()];
    let models =
        bases.map(|base| base.calibrate(results.clone(), &Training::default()).unwrap().model);
    for model in models.iter().chain([&Model::builtin(), &released]) {
        for cements in ["concrete.cements=1", "concrete.cements=2"] {
            let spec =
                format!("concrete = {{ class = 'C20/25', assurance = 99, std_dev = 3 }}{STOCK}");
            let design = document(&spec, &[cements]).job_with(model).unwrap().design().unwrap();
            let chance = design.strength.chance.unwrap();
            assert!((98.995..99.15).contains(&chance), "{}: {chance}", model.name());
        }
    }
}
