//! An ordinary spec's limits, by arithmetic done here.

use mixwright::{Design, Ingredient, Mix, Model};
use serde_json::Value;

use super::specs::EXPOSURES;
use crate::common::{kg, optimum};

pub fn broken_limit(spec: &Value, design: &Design) -> Option<&'static str> {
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
            * f64::from(["sand", "coarse"].contains(&material["kind"].as_str().unwrap()))
    });
    let mix = Mix::from_iter([
        (Ingredient::Cement, mass("cement")),
        (Ingredient::FlyAsh, mass("ash")),
        (Ingredient::Slag, mass("slag")),
        (Ingredient::Filler, mass("filler")),
        (Ingredient::Water, water),
        (Ingredient::Superplasticizer, mass("pce")),
        (Ingredient::CoarseAggregate, inert),
    ]);
    let prediction = Model::builtin().predict(&mix, design.strength.age);
    let entrapped = [(10.0, 3.0), (16.0, 2.0), (32.0, 1.5)]
        .into_iter()
        .find(|step| design.job.aggregate_size <= step.0);
    let extra_air = design.air - entrapped.unwrap().1;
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
    let is_weighable = |line: &mixwright::design::Line| {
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
            // A bare mix does not say that its cement is a CEM I, which moves the level a little.
            (prediction.predicted.unwrap() * (1.0 - 0.05 * extra_air)
                / design.strength.predicted.unwrap()
                - 1.0)
                .abs()
                < 0.05
                && design.strength.predicted.unwrap() >= design.strength.required - 1e-6,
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
