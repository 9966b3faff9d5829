//! Random specs: ordinary ones, and ones with every key pushed about.

use rand::Rng;
use rand::seq::IndexedRandom;
use serde_json::{Map, Value, json};

use crate::common::Random;

/// EN 206's most w/c and least cement.
pub const EXPOSURES: [(&str, f64, f64); 6] = [
    ("X0", 9.0, 0.0),
    ("XC1", 0.65, 260.0),
    ("XC2", 0.6, 280.0),
    ("XC4", 0.5, 300.0),
    ("XS2", 0.45, 320.0),
    ("XF3", 0.5, 320.0),
];

pub fn ordinary(random: &mut Random) -> Value {
    let mut materials = Map::new();
    let mut add = |id: &str, chance: f64, mut keys: Value, density: f64, price: f64| {
        keys["density"] = json!((density * random.random_range(0.98..1.05)).round());
        keys["price"] = json!(
            price
                * [0.0, 0.5, 1.0, 1.0, 1.0, 1.5, 8.0].choose(random).unwrap()
                * random.random_range(0.8..1.2)
        );
        keys["co2"] = json!(price * random.random_range(0.2..5.0));
        if random.random_bool(0.08) && id != "aea" {
            keys[["min", "max", "least"][random.random_range(0..3)]] =
                json!(random.random_range(0.0..if id == "pce" { 4.0 } else { 250.0 }));
        }
        if random.random_bool(chance) {
            materials.insert(id.to_owned(), keys);
        }
    };
    add("cement", 1.0, json!({ "kind": "cement", "type": "CEM I" }), 3100.0, 150.0);
    add("ash", 0.7, json!({ "kind": "fly_ash" }), 2200.0, 45.0);
    add("slag", 0.6, json!({ "kind": "slag" }), 2900.0, 90.0);
    add("filler", 0.2, json!({ "kind": "filler" }), 2700.0, 40.0);
    add("water", 1.0, json!({ "kind": "water", "solids": 0 }), 1000.0, 2.0);
    add("sand", 1.0, json!({ "kind": "sand" }), 2640.0, 12.0);
    add("fine", 0.3, json!({ "kind": "sand", "size": [0, 1] }), 2640.0, 9.0);
    add(
        "small",
        0.5,
        json!({ "kind": "coarse", "size": [2, 8], "shape": "crushed" }),
        2700.0,
        21.0,
    );
    add("large", 1.0, json!({ "kind": "coarse", "size": [4, 16] }), 2650.0, 19.0);
    add("huge", 0.2, json!({ "kind": "coarse", "size": [16, 32] }), 2650.0, 17.0);
    add(
        "pce",
        0.8,
        json!({ "kind": "water_reducer", "max_dose": 1.2, "water_reduction": 25, "solids": 40 }),
        1080.0,
        1500.0,
    );
    add("aea", 0.7, json!({ "kind": "air_entrainer" }), 1020.0, 1200.0);

    let mut limits = Map::new();
    let ranges = [
        ("cement", 150.0..450.0),
        ("binder", 250.0..500.0),
        ("water", 140.0..210.0),
        ("water_binder", 0.35..0.7),
        ("sand_share", 30.0..45.0),
        ("co2", 100.0..400.0),
    ];
    for (name, range) in ranges {
        if random.random_bool(0.07) {
            limits.insert(
                name.to_owned(),
                json!({ (["min", "max"][random.random_range(0..2)]): random.random_range(range) }),
            );
        }
    }
    if random.random_bool(0.2) {
        limits.insert("bins".to_owned(), json!({ "max": random.random_range(2..4) }));
    }
    let concrete = json!({
        "class": (["C8/10", "C12/15", "C16/20", "C20/25", "C25/30", "C30/37", "C35/45", "C45/55"].choose(random)),
        "exposure": [EXPOSURES[if random.random_bool(0.4) { 0 } else { random.random_range(0..6) }].0],
        "consistency": (["K2", "S1", "S2", "S3", "S4", "S5"].choose(random)),
        "std_dev": random.random_range(1.0..6.0),
        "age": ([7, 28, 28, 28, 56].choose(random)),
        "advice": random.random_bool(0.85),
    });
    json!({ "brief": true, "concrete": concrete, "materials": materials, "limits": limits })
}

/// Each limit with the range of values to try, and the sides that it takes.
const LIMITS: [(&str, f64, f64, &[&str]); 18] = [
    ("cement", 0.0, 600.0, BOTH),
    ("binder", 150.0, 650.0, BOTH),
    ("water", 100.0, 260.0, BOTH),
    ("water_binder", 0.2, 1.1, BOTH),
    ("water_cement", 0.25, 1.0, &["max"]),
    ("equivalent_cement", 150.0, 500.0, &["min"]),
    ("additions", 0.0, 3.0, BOTH),
    ("addition_share", 1.0, 80.0, BOTH),
    ("fly_ash_share", 1.0, 50.0, BOTH),
    ("water_saving", 1.0, 30.0, BOTH),
    ("sand_share", 15.0, 70.0, BOTH),
    ("passing_half", 30.0, 95.0, BOTH),
    ("fineness_modulus", 3.5, 6.5, BOTH),
    ("mortar", 400.0, 750.0, BOTH),
    ("paste", 200.0, 400.0, BOTH),
    ("fines", 200.0, 700.0, BOTH),
    ("co2", 20.0, 500.0, BOTH),
    ("cost", 20.0, 300.0, BOTH),
];
const BOTH: &[&str] = &["min", "max"];

fn one_of(random: &mut Random, values: Value) -> Value {
    values.as_array().unwrap().choose(random).unwrap().clone()
}

pub fn extreme(random: &mut Random) -> Value {
    let mut spec = ordinary(random);
    spec["limits"] = json!({});
    let more_materials = json!({
        "blended": { "kind": "cement", "type": one_of(random, json!(["CEM II/A-LL 42.5", "CEM III/B 32.5 SR", "Type V", "PPC", "CEM I 52.5"])), "density": 3000, "price": 135, "co2": 500 },
        "fume": { "kind": "silica_fume", "density": 2200, "price": 400, "co2": 20 },
        "heavy": { "kind": "coarse", "size": one_of(random, json!([[4, 11], [8, 22], [20, 40], [32, 63]])), "density": random.random_range(2000..5500), "price": 15, "co2": 9, "least": 100 },
        "all_in": { "kind": "sand", "size": [0, 16], "density": 2600, "price": 10, "co2": 4, "water_demand": random.random_range(0.0..0.15) },
        "lignin": { "kind": "water_reducer", "max_dose": random.random_range(0.05..6.0), "water_reduction": random.random_range(1..45), "density": 1150, "price": 600, "co2": 200 },
        "fibres": { "kind": "other", "kg": one_of(random, json!([0.6, 0.905, 35, 160])), "density": 7850, "price": 1100, "co2": 900 },
        "pigment": { "kind": "other", "dose": random.random_range(0.001..8.0), "density": 4500, "price": 900, "co2": -50 },
        "grey": { "kind": "water", "density": 1040, "price": 0, "co2": 0, "max": 60 },
    });
    for (id, keys) in more_materials.as_object().unwrap() {
        if random.random_bool(0.2) {
            spec["materials"][id] = keys.clone();
        }
    }
    let currency = *[1.0, 1.0, 1.0, 0.0, 1e-4, 2e4].choose(random).unwrap();
    for keys in spec["materials"].as_object_mut().unwrap().values_mut() {
        let whim =
            if random.random_bool(0.04) { *[1e-4, 300.0].choose(random).unwrap() } else { 1.0 };
        keys["price"] = json!((keys["price"].as_f64().unwrap() * currency * whim).min(1e10));
        keys["co2"] = json!(keys["co2"].as_f64().unwrap() + 2.0);
    }

    let standards = json!([
        [
            "EN 206",
            ["C8/10", "C20/25", "C30/37", "C40/50", "C100/115"],
            ["X0", "XC3", "XD3", "XF2", "XF4", "XA2"]
        ],
        ["DIN 1045-2", ["C12/15", "C25/30", "C35/45"], ["XC1", "XC4", "XF4", "XM2", "XS1"]],
        ["ACI 318", ["300 psi", "3000 psi", "4000 psi", "28 MPa"], ["F0", "F1", "F3", "S1", "W2"]],
        ["IS 456", ["M10", "M25", "M40"], ["mild", "moderate", "extreme"]],
    ]);
    let standard = one_of(random, standards);
    spec["concrete"]["standard"] = standard[0].clone();
    spec["concrete"]["class"] = one_of(random, standard[1].clone());
    spec["concrete"]["exposure"] = one_of(random, standard[2].clone());
    let options = [
        ("concrete", "air", json!([0, 1, 3.5, 6, 12])),
        ("concrete", "age", json!([0.25, 1, 3, 90, 365, 3650])),
        ("concrete", "std_dev", json!([0, 15])),
        ("concrete", "max_aggregate", json!([4, 8, 16, 22, 150])),
        ("concrete", "mean_strength", json!([1, 15, 33.3, 60, 200])),
        ("concrete", "reinforced", json!([false])),
        (
            "concrete",
            "second_strength",
            json!([{ "age": 3, "class": "12 MPa" }, { "age": 90, "class": "C35/45" }]),
        ),
        ("grading", "envelope", json!(["fuller", "power-0.45", "tarantula"])),
        ("limits", "bins", json!([{ "max": 1 }, { "max": 2 }, { "max": 3 }, { "max": 4 }])),
    ];
    for (table, key, values) in options {
        if random.random_bool(0.1) {
            spec[table][key] = one_of(random, values);
        }
    }
    if random.random_bool(0.2) {
        spec["concrete"]["consistency"] = Value::Null;
        spec["concrete"]["slump"] = json!(random.random_range(10..300));
    }
    for (name, low, high, sides) in LIMITS {
        if random.random_bool(0.04) {
            let value = json!(random.random_range(low..high));
            spec["limits"][name][sides.choose(random).unwrap()] = value.clone();
            if random.random_bool(0.1) {
                sides.iter().for_each(|side| spec["limits"][name][side] = value.clone());
            }
        }
    }
    spec["objective"] =
        one_of(random, json!([{}, {}, {}, { "minimise": "co2" }, { "carbon_price": 90 }]));
    spec["model"] = one_of(
        random,
        json!([
            "builtin",
            "builtin",
            "builtin",
            "builtin",
            "builtin",
            "bolomey",
            "feret",
            "ziolkowski-2019"
        ]),
    );
    spec["brief"] = json!(random.random_bool(0.9));
    spec
}

/// The same spec with one entry of its limits tighter, or with a new one that replaces no advice.
pub fn tighter(spec: &Value, random: &mut Random) -> Value {
    let mut tighter = spec.clone();
    let limits = spec["limits"].as_object().unwrap().iter();
    let one_sided =
        Vec::from_iter(limits.filter(|(_, sides)| sides.as_object().unwrap().len() == 1));
    let Some(&(name, sides)) = one_sided.choose(random) else {
        tighter["limits"]["slag_share"] = json!({ "max": random.random_range(1.0..40.0) });
        return tighter;
    };
    let (side, value) = sides.as_object().unwrap().iter().next().unwrap();
    let (value, factor) = (value.as_f64().unwrap(), random.random_range(1.0..1.2));
    tighter["limits"][name][side] = json!(match (name.as_str(), side.as_str()) {
        ("bins", _) => value - 1.0,
        // A share in per cent must stay within 1 and 100.
        (_, "max") if value > 1.2 || name.starts_with("water_") && value < 1.0 => value / factor,
        (_, "min") if !(80.0..=100.0).contains(&value) => value * factor,
        _ => value,
    });
    tighter
}
