//! Seeded random specs, whose recipes must hold by arithmetic done here.

use mixwright::{Design, Document, Ingredient, Mix, Model, Verdict};
use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use rayon::prelude::*;
use serde_json::{Map, Value, json};

use crate::common::{Random, kg, optimum, random, recheck};

/// EN 206's most w/c and least cement.
const EXPOSURES: [(&str, f64, f64); 6] = [
    ("X0", 9.0, 0.0),
    ("XC1", 0.65, 260.0),
    ("XC2", 0.6, 280.0),
    ("XC4", 0.5, 300.0),
    ("XS2", 0.45, 320.0),
    ("XF3", 0.5, 320.0),
];

fn spec(random: &mut Random) -> Value {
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
    add("water", 1.0, json!({ "kind": "water" }), 1000.0, 2.0);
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

fn design(spec: &Value) -> (Document, Design) {
    let document = Document::parse(&spec.to_string()).unwrap();
    let design = document
        .job()
        .and_then(|job| job.design())
        .unwrap_or_else(|error| panic!("{error} in {spec}"));
    (document, design)
}

fn broken_by_hand(spec: &Value, design: &Design) -> Option<&'static str> {
    let mass = |id: &str| kg(design, id);
    let total = |key: &dyn Fn(&Value) -> f64| {
        design.recipe.iter().map(|line| line.kg * key(&spec["materials"][&line.id])).sum::<f64>()
    };
    let litres = |material: &Value| 1000.0 / material["density"].as_f64().unwrap();
    let (binder, water) =
        (mass("cement") + mass("ash") + mass("slag"), mass("water") + 0.6 * mass("pce"));
    let credited = mass("cement")
        + 0.4 * mass("ash").min(0.33 * mass("cement"))
        + 0.6 * mass("slag").min(mass("cement"));
    let (_, most_ratio, least_cement) = EXPOSURES
        .into_iter()
        .find(|exposure| spec["concrete"]["exposure"][0] == exposure.0)
        .unwrap();
    let inert = total(&|material| {
        2.65 * litres(material)
            * f64::from(["sand", "coarse", "filler"].contains(&material["kind"].as_str().unwrap()))
    });
    let mix = Mix::from_iter([
        (Ingredient::Cement, mass("cement")),
        (Ingredient::FlyAsh, mass("ash")),
        (Ingredient::Slag, mass("slag")),
        (Ingredient::Water, water),
        (Ingredient::Superplasticizer, mass("pce")),
        (Ingredient::CoarseAggregate, inert),
    ]);
    let prediction = Model::builtin().predict(&mix, design.strength.age);
    let extra_air = design.air - if design.job.aggregate_size == 32.0 { 1.5 } else { 2.0 };
    let keeps = |bounds: &Value, value: f64| {
        bounds["min"].as_f64().is_none_or(|min| value >= min - 1e-9)
            && bounds["max"].as_f64().is_none_or(|max| value <= max + 1e-9)
    };
    let limits = [
        ("cement", mass("cement")),
        ("binder", binder),
        ("water", mass("water")),
        ("water_binder", water / binder),
        ("co2", total(&|each| each["co2"].as_f64().unwrap() / 1000.0)),
    ];
    let is_weighable = |line: &mixwright::Line| {
        (line.kg
            * if line.kg < 20.0 && ["pce", "aea"].contains(&line.id.as_str()) {
                100.0
            } else {
                1.0
            }
            + 1e-9)
            .fract()
            < 2e-9
    };
    let cost = total(&|material| material["price"].as_f64().unwrap() / 1000.0);
    let checks = [
        ("volume", (total(&litres) + 10.0 * design.air - 1000.0).abs() <= 2.0 + 1e-9),
        (
            "water demand",
            (design.recipe.iter().map(|line| line.kg * line.water_demand).sum::<f64>()
                - mass("water"))
            .abs()
                <= 1.5 + 1e-9,
        ),
        ("w/c", water / credited <= most_ratio + 1e-9),
        ("least cement", credited >= least_cement - 1e-9),
        ("dose", mass("pce") <= 0.012 * binder + 1e-9),
        (
            "strength",
            prediction.predicted.unwrap() * (1.0 - 0.05 * extra_air)
                >= design.strength.required - 1e-9,
        ),
        ("domain", prediction.in_domain),
        ("limits", limits.iter().all(|(name, value)| keeps(&spec["limits"][name], *value))),
        (
            "materials",
            spec["materials"].as_object().unwrap().iter().all(|(id, each)| {
                keeps(each, mass(id))
                    && (mass(id) == 0.0 || each["least"].as_f64() <= Some(mass(id)))
            }),
        ),
        (
            "steps",
            design.recipe.iter().all(is_weighable)
                || design.notes.iter().any(|note| note.contains("finer steps")),
        ),
        ("cost", (cost - design.cost.unwrap()).abs() < 1e-6),
        ("rounding's cost", cost <= 1.01 * optimum(design) + 0.05),
    ];
    checks.into_iter().find(|(_, holds)| !holds).map(|(name, _)| name)
}

fn objective(design: &Design) -> f64 {
    design.proof.as_ref().map_or(f64::INFINITY, |proof| proof.optimum)
}

#[test]
fn random_specs_give_recipes_that_hold() {
    let count: u64 = std::env::var("MIXWRIGHT_CASES").map_or(1500, |count| count.parse().unwrap());
    let run = |seed: u64| {
        let mut random = random(seed);
        let spec = spec(&mut random);
        let (document, first) = design(&spec);
        assert!(
            matches!(first.status, Verdict::Optimal | Verdict::Infeasible),
            "{:?} for {spec}",
            first.status
        );
        if first.status == Verdict::Optimal {
            assert_eq!(broken_by_hand(&spec, &first), None, "{spec}");
            assert_eq!(recheck(&document, &first).status, Verdict::Pass, "{spec}");
        }

        let mut materials = Vec::from_iter(
            spec["materials"]
                .as_object()
                .unwrap()
                .iter()
                .map(|(id, keys)| (format!("{id}_2"), keys.clone())),
        );
        materials.shuffle(&mut random);
        let (mut renamed, mut dearer, mut tighter) = (spec.clone(), spec.clone(), spec.clone());
        renamed["materials"] = Value::Object(materials.into_iter().collect());
        dearer["materials"]["cement"]["price"] =
            json!(spec["materials"]["cement"]["price"].as_f64().unwrap() + 5.0);
        tighter["limits"]["paste"] = json!({ "max": random.random_range(250.0..350.0) });
        let [renamed, dearer, tighter] = [renamed, dearer, tighter]
            .map(|spec| objective(&design(&spec).1) * (1.0 + 1.1e-4) + 1e-8);
        let base = objective(&first);
        assert!(
            renamed >= base
                && renamed <= base * (1.0 + 2.3e-4) + 1e-7
                && dearer >= base
                && tighter >= base,
            "{spec}"
        );
        u64::from(first.status == Verdict::Optimal)
    };
    let optimal: u64 = (0..count).into_par_iter().map(run).sum();
    assert!((count / 3..count * 9 / 10).contains(&optimal), "{optimal} of {count}");
}
