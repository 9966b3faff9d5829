//! Calibration to a plant's own results.

use mixwright::{LabTable, Mix, Model, Specimen, TableOptions, Training};
use serde_json::json;

use crate::common::{FOUR_MATERIALS, assert_contains, assert_near, document, random};
use crate::model::{altered, plain, plant, required_for_c30_37, table};

#[test]
fn calibration_finds_the_level_and_its_intervals_cover() {
    let (base, mut random) = (Model::builtin(), random(5));
    let truth = |mix: &Mix| 1.25 * base.predict(mix, 28.0).predicted.unwrap();
    let mut larger_error = f64::INFINITY;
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
        assert_near(level, 1.25, 0.035);
        assert!(
            (0.85..0.97).contains(&coverage) && error < larger_error,
            "{count}: {coverage}, {error}"
        );
        larger_error = error;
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
fn calibration_fits_bolomey_and_the_water_demand() {
    // 26 (C/W − 0.5) on cubes. At S2 the tables ask 0.29 C + 0.0752 sand + 0.026 gravel: these mixes take 10 % more.
    let rows = [300.0, 320.0, 340.0, 360.0, 380.0, 400.0].map(|cement: f64| {
        let water = 1.1 * (0.29 * cement + 0.075_17 * 750.0 + 0.026 * 1050.0);
        format!("{cement},{water},750,1050,70,{}\n", 26.0 * (cement / water - 0.5))
    });
    let results =
        table(&format!("cement,water,sand,gravel,slump (mm),cube strength\n{}", rows.concat()));
    let calibrated = Model::builtin().calibrate(results, &Training::default()).unwrap();
    assert_near(calibrated.bolomey.unwrap().a1, 26.0, 0.01);
    assert_near(calibrated.water_demand.unwrap(), 1.1_f64.powf(6.0 / 7.0), 0.002);
    // Whatever the plant's stone, a design gives these mixes the water that they had.
    let spec = format!("concrete = {{ class = 'C16/20', consistency = 'S2' }}{FOUR_MATERIALS}");
    for (shape, gravel_index) in [("rounded", 0.026), ("crushed", 1.15 * 0.026)] {
        let job = document(&spec, &[&format!("materials.gravel.shape={shape}")])
            .job_with(&calibrated.model);
        let demand = |index: f64| 0.29 * 350.0 + 0.075_17 * 750.0 + index * 1050.0;
        let factor = (1.1 * demand(0.026) / demand(gravel_index)).powf(6.0 / 7.0);
        assert_near(job.unwrap().design().unwrap().recipe[0].water_demand, 0.29 * factor, 3e-4);
    }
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
fn calibration_keeps_a_warning_and_a_name_changes_no_margin() {
    let warned = altered("/provenance", json!({ "data": "", "method": "", "warning": "Beware." }));
    let mut results = plant(&mut random(9), 5, 0.05, |_| 40.0);
    results.specimen = None;
    let calibrated = warned.unwrap().calibrate(results, &Training::default()).unwrap();
    assert_contains(&calibrated.model.to_json(), &["Beware."]);

    // A plant's own error of 20 % asks for 30 / (1 − 1.645 × 0.2), even of a model named `builtin`.
    let model = altered("/error/mature", json!({ "total": 0.2, "own": 0.1 })).unwrap();
    assert_near(required_for_c30_37(&model).required, 44.71, 0.01);
}
