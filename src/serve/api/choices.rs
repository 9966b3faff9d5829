//! What a form can offer, where the schema of a spec cannot say.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::concrete::StrengthClass;
use crate::serve::reply::{Reply, json};
use crate::serve::store::SAMPLE_PLANT;
use crate::spec::Quantity;
use crate::standards::Standard;
use crate::text::Source;
use crate::units::Units;

/// Each standard with an everyday class, and the class just above those that a form offers.
const STANDARDS: [[&str; 3]; 4] = [
    ["EN 206", "C25/30", "C90/105"],
    ["DIN 1045-2", "C25/30", "C90/105"],
    ["ACI 318", "4000 psi", "12500 psi"],
    ["IS 456", "M25", "M85"],
];

/// The classes of the standards, and the names of limits.
#[derive(Serialize, JsonSchema)]
pub struct Choices {
    /// The version of mixwright.
    engine: &'static str,
    standards: Vec<StandardChoices>,
    limits: Vec<LimitChoice>,
    /// The keys of the plant that a spec without `materials` has.
    sample_plant: Value,
}

#[derive(Serialize, JsonSchema)]
struct StandardChoices {
    /// As `concrete.standard` has it.
    name: &'static str,
    /// The usual strength classes, weakest first.
    classes: Vec<StrengthClass>,
    usual_class: &'static str,
    exposures: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct LimitChoice {
    /// Its key under `limits`.
    name: &'static str,
    /// The quantity in words.
    label: &'static str,
    /// The unit of a bare number, in SI and in US units.
    units: [&'static str; 2],
}

pub async fn list() -> Reply {
    let standard = |[name, usual_class, above]: [&'static str; 3]| {
        let classes =
            above.parse::<StrengthClass>().ok()?.lower_classes().into_iter().rev().collect();
        let exposures = Standard::named(name)?.exposure.keys().cloned().collect();
        Some(StandardChoices { name, classes, usual_class, exposures })
    };
    let limit = |quantity: Quantity| LimitChoice {
        name: quantity.name(),
        label: quantity.label(),
        units: [Units::Si, Units::Us].map(|units| quantity.dimension().symbol(units)),
    };
    json(&Choices {
        engine: env!("CARGO_PKG_VERSION"),
        standards: STANDARDS.into_iter().filter_map(standard).collect(),
        limits: Quantity::all().map(limit).collect(),
        sample_plant: Source::new(None, SAMPLE_PLANT).tree().unwrap_or_default(),
    })
}
