//! Records apart from any file: their identities, and the same as JSON.

use std::collections::HashMap;

use mixwright::record::{Records, Register, SampleId};
use mixwright::{LabTable, TableOptions};
use rand::Rng;
use rand::seq::SliceRandom;
use serde_json::{Value, json};

use crate::common::{assert_contains, assert_near, random};
use crate::register::read;

fn register(text: &str) -> Register {
    LabTable::from_bytes("lab", text.as_bytes(), &TableOptions::default()).unwrap().register()
}

fn from_json(records: Value) -> mixwright::Result<Register> {
    serde_json::from_value::<Records>(records).unwrap().register()
}

#[test]
fn ids_survive_sorting_splitting_and_late_results() {
    for header in ["ticket,date", "remark,date", "ticket,remark", "remark,comment"] {
        let random = &mut random(1);
        // Tickets start again in the second year. Each day has several samples of each recipe.
        let mut rows = Vec::from_iter((0..120).map(|index| {
            let ticket = if header.contains("date") { index % 60 } else { index };
            let (year, day) = (2024 + index / 60, 1 + index % 60 / 6);
            let (cement, early) = (300 + index % 2 * 40, 20.0 + 0.1 * f64::from(index));
            let late = random.random_range(38..45);
            (day, format!("{ticket},{year}-03-{day:02},{cement},170,{early:.1}"), late)
        }));
        let ids = |rows: &[(i32, String, i32)], is_late: bool| -> HashMap<String, SampleId> {
            let lines = rows.iter().map(|(_, row, late)| match is_late {
                true => format!("\n{row},{late}"),
                false => format!("\n{row},"),
            });
            let text = format!("{header},cement,water,7 d,28 d{}", String::from_iter(lines));
            let samples = register(&text).observations.into_iter();
            samples.map(|sample| (sample.tests[0].mean().to_string(), sample.id)).collect()
        };
        let whole = ids(&rows, true);
        assert_eq!(
            std::collections::HashSet::<_>::from_iter(whole.values()).len(),
            120,
            "{header}"
        );
        rows.shuffle(random);
        assert_eq!(ids(&rows, false), whole, "{header}");
        rows.retain(|(day, ..)| *day > 7);
        assert!(ids(&rows, true).iter().all(|(row, id)| whole[row] == *id), "{header}");
    }
}

#[test]
fn an_id_is_of_the_sample_and_not_of_its_spelling() {
    let id = |text: &str| register(text).observations[0].id;
    let plain = id("works,ticket,date,cement,water,strength\nNorth,41,2026-03-20,300,170,40");
    assert_eq!(id("Water;Docket;Plant;Date;Cement\n171;0041;NORTH;20.03.2026;300"), plain);
    assert_ne!(id("works,ticket,date,cement,water\nSouth,41,2026-03-20,300,170"), plain);
    assert_eq!(plain.to_string().parse(), Ok(plain));
    let ticket = |number: &str| id(&format!("ticket;cement;water\n{number};300;170"));
    assert_eq!(["70,041", "70.041", "70 041"].map(ticket), [ticket("70041"); 3]);
    assert_ne!(ticket("70.41"), ticket("7041"));
    // Each round of trials starts at T1.
    assert_ne!(id("batch,cement,water\nT1,300,170"), id("batch,cement,water\nT1,340,170"));
}

#[test]
fn a_suspect_is_kept_by_its_line_its_ticket_or_its_id() {
    let text = "ticket,cement,water,cube 1 MPa,cube 2 MPa\n3,320,170,30,41\n501,320,170,42,31\nB7,320,170,32,43";
    let id = register(text).observations[2].id.to_string();
    for (keep, strength) in
        [("3", 36.5), ("ticket=3", 35.5), ("501", 36.5), ("b7", 37.5), (&id, 37.5)]
    {
        let results = read(text, json!({ "keep": keep })).unwrap().results;
        assert_eq!(Vec::from_iter(results.iter().map(|each| each.strength)), [strength], "{keep}");
    }
}

#[test]
fn records_carry_what_a_model_needs_and_come_back_the_same() {
    let tests = json!([
        { "age": 1, "specimens": [30], "curing_temperature": 45 },
        { "age": 28, "specimens": [49, 51], "size": 100, "dry": true },
    ]);
    let register = from_json(json!({
        "specimen": "cube",
        "materials": { "c1": { "ingredient": "cement", "class": 52.5 } },
        "recipes": [
            { "mix": "A", "from": "2026-06-01", "masses": { "c1": 340, "water": 170 } },
            { "mix": "A", "from": "2026-01-01", "masses": { "c1": 335, "water": 170 }, "class": "C30/37" },
        ],
        "samples": [
            { "mix": "A", "date": "2026-05-31", "works": "North", "certificate": 58, "tests": tests,
              "fresh": { "slump": 120, "temperature": 24, "haul": 40 } },
            { "mix": "A", "date": "2026-06-01", "works": "South",
              "tests": [{ "age": 28, "specimens": [100], "dry": true }] },
        ],
    }))
    .unwrap();
    let usable = register.usable();
    let cements = usable.mixes.iter().map(|mix| mix.materials[0].kg);
    assert_eq!(Vec::from_iter(cements), [335.0, 340.0]);
    let (first, fresh) = (usable.details[0], usable.fresh[0]);
    assert_eq!(
        [first.temperature, first.haul, first.conditions.temperature, first.certificate],
        [24.0, 40.0, 45.0, 58.0].map(Some)
    );
    assert_eq!((fresh.works, fresh.measured.haul), (Some(0), Some(40.0)));
    assert_eq!(usable.works[usable.details[2].works.unwrap()], "South");
    // DIN 1045-2: 0.97 for the size, and 0.92 for dry curing or 0.95 from C55/67.
    assert_near(usable.results[1].strength, 44.62, 1e-9);
    assert_near(usable.results[2].strength, 95.0, 1e-9);

    let again = from_json(json!(Records::from(&register))).unwrap();
    assert_eq!((again.observations, again.revisions), (register.observations, register.revisions));
}

#[test]
fn a_fault_in_records_is_named_by_its_key() {
    for (sample, message) in [
        (
            json!({ "masses": { "watr": 170 } }),
            "samples[1].masses.watr: unknown material `watr`; did you mean `water`?",
        ),
        (json!({ "masses": { "water": -1 } }), "samples[1].masses.water: expected 0 to"),
        (json!({ "fresh": { "slump": 700 } }), "samples[1].fresh.slump: expected 0 to 300"),
        (json!({ "tests": [{ "age": 28, "specimens": [] }] }), "samples[1].tests[0].specimens"),
        (
            json!({ "tests": [{ "age": 28, "specimens": [4000] }] }),
            "expected 0.1 to 250, found 4000",
        ),
        (json!({ "id": "s0000000000000001" }), "samples[1].id: another sample has it"),
    ] {
        let error = from_json(json!({ "samples": [{ "id": "s0000000000000001" }, sample] }));
        assert_contains(&error.unwrap_err().to_string(), &[message]);
    }
}
