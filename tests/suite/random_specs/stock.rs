//! More stock never costs more unless it betters a poor blend, and `check` judges a recipe and not the stock.

use mixwright::{Design, Document, Verdict};
use rand::Rng;
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::{cases, design, has_eased_blend, require, specs};
use crate::common::{Random, random};

fn another_material(random: &mut Random) -> Value {
    let size =
        *[[2, 8], [4, 11], [8, 16], [4, 22], [16, 22], [16, 32], [20, 40]].choose(random).unwrap();
    let cement = *["CEM I 52.5", "CEM II/A-LL 42.5", "CEM III/B 32.5", "Type IA", "PPC"]
        .choose(random)
        .unwrap();
    let kinds = [
        json!({ "kind": "cement", "type": cement, "density": 3050, "price": 140 }),
        json!({ "kind": "coarse", "size": size, "density": 2650, "price": 18 }),
        json!({ "kind": "coarse", "size": size, "shape": "crushed", "density": 2900, "price": 18 }),
        json!({ "kind": "coarse", "size": size, "recycled": "B", "density": 2350, "price": 10 }),
        json!({ "kind": "sand", "size": [0, *[1, 2, 4, 16].choose(random).unwrap()], "density": 2630, "price": 12, "chloride": 0.02 }),
        json!({ "kind": "fly_ash", "density": 2300, "price": 50 }),
        json!({ "kind": "slag", "density": 2900, "price": 90 }),
        json!({ "kind": "silica_fume", "density": 2200, "price": 400 }),
        json!({ "kind": "filler", "density": 2700, "price": 35 }),
        json!({ "kind": "water", "density": 1020, "price": 1 }),
        json!({ "kind": "water_reducer", "max_dose": random.random_range(0.3..2.5), "water_reduction": random.random_range(5..40), "density": 1100, "price": 1000 }),
        json!({ "kind": "air_entrainer", "dose": random.random_range(0.02..0.5), "density": 1020, "price": 1200 }),
        json!({ "kind": "other", "kg": 25, "optional": true, "density": 7850, "price": 1100 }),
        json!({ "kind": "other", "dose": 0.4, "max": 0, "density": 1150, "price": 900 }),
    ];
    let mut keys = kinds.choose(random).unwrap().clone();
    keys["price"] =
        json!(keys["price"].as_f64().unwrap() * [0.3, 1.0, 1.0, 3.0].choose(random).unwrap());
    keys["co2"] = json!(random.random_range(5.0..900.0));
    if random.random_bool(0.15) && keys["kind"] != "other" {
        keys["max"] = json!(random.random_range(1.0..200.0));
    }
    keys
}

fn check(spec: &Value, recipe: &Value) -> Option<Design> {
    let mut spec = spec.clone();
    spec["recipe"] = recipe.clone();
    Document::parse(&spec.to_string()).unwrap().job().unwrap().check().ok()
}

/// Whether a recipe near the optimum met every limit.
fn case(seed: u64) -> Result<bool, String> {
    let mut random = random(seed);
    let mut spec = if seed.is_multiple_of(2) {
        specs::ordinary(&mut random)
    } else {
        specs::extreme(&mut random)
    };
    spec["brief"] = json!(true);
    spec["concrete"]["cements"] = json!(if random.random_bool(0.15) { 2 } else { 1 });
    spec["concrete"]["assurance"] = json!(if random.random_bool(0.5) { "trial" } else { "95" });
    let mut larger = spec.clone();
    larger["materials"]["another"] = another_material(&mut random);
    let blame = |fault: String| format!("seed {seed}: {fault}\n  {larger}");

    let ((_, before), (_, after)) =
        (design(&spec).map_err(blame)?, design(&larger).map_err(blame)?);
    let Some(proof) = &before.proof else { return Ok(false) };
    let bound = after.proof.as_ref().map_or(f64::INFINITY, |proof| proof.bound);
    require(bound <= proof.optimum + 1e-9 || has_eased_blend(&before), "more stock costs more")
        .map_err(blame)?;

    let shake = [0.0, 0.004, 0.3].choose(&mut random).unwrap();
    let shaken = before.recipe.iter().map(|line| {
        let factor =
            if line.kg < 20.0 { 1.0 } else { 1.0 + shake * random.random_range(-1.0..1.0) };
        (line.id.clone(), json!(line.kg * factor))
    });
    let recipe = Value::Object(shaken.collect());
    let (checked, rechecked) = (check(&spec, &recipe), check(&larger, &recipe));
    let verdict = |checked: &Design| {
        (
            checked.status,
            checked.strength.predicted,
            Vec::from_iter(
                checked
                    .limits
                    .iter()
                    .map(|limit| (limit.name.clone(), limit.met || limit.name == "blend")),
            ),
        )
    };
    require(
        checked.as_ref().map(verdict) == rechecked.as_ref().map(verdict),
        "unused stock changes the check",
    )
    .map_err(blame)?;

    let Some(sound) = rechecked
        .filter(|each| each.status == Verdict::Pass && each.limits.iter().all(|limit| limit.met))
    else {
        return Ok(false);
    };
    // The equations' tolerances, 2 L and 1.5 kg of water, are worth this much of a recipe.
    let is_by_cost = spec["objective"].as_object().is_none_or(|keys| keys.is_empty());
    let dearest = sound
        .recipe
        .iter()
        .filter(|line| line.kg > 20.0)
        .map(|line| line.cost / line.kg)
        .fold(0.0, f64::max);
    let allowance = 0.015 * bound + 12.0 * dearest;
    require(
        !is_by_cost || sound.cost.unwrap() >= bound - allowance,
        "a sound recipe beats the bound",
    )
    .map_err(blame)?;
    Ok(true)
}

#[test]
fn one_more_material_never_costs_more_and_never_changes_a_check() {
    let endings: Vec<_> = (1 << 32..(1 << 32) + cases()).into_par_iter().map(case).collect();
    let faults = Vec::from_iter(endings.iter().filter_map(|ending| ending.clone().err()));
    let sound = endings.iter().filter(|ending| **ending == Ok(true)).count() as u64;
    println!("{sound} recipes met every limit");
    assert!(
        faults.is_empty(),
        "{} faults:\n{}",
        faults.len(),
        faults[..faults.len().min(20)].join("\n")
    );
    assert!(sound > cases() / 8);
}
