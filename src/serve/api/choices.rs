//! What a form can offer, where the schema of a spec cannot say.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::concrete::{Specimen, Spelling, StrengthClass};
use crate::serve::reply::{Reply, json};
use crate::serve::store::SAMPLE_PLANT;
use crate::spec::Quantity;
use crate::standards::Standard;
use crate::text::Source;
use crate::units::{Dimension, Units};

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
    let standard = |name: &'static str| {
        let standard = Standard::named(name)?;
        // An everyday class in its spelling, and the class just above those that a form offers.
        let [usual_class, above] = match standard
            .exposure
            .values()
            .find_map(|own| own.class.first())
            .map(|class| class.spelling())
        {
            Some(Spelling::Psi) => ["4000 psi", "12500 psi"],
            Some(Spelling::Indian) => ["M25", "M85"],
            _ => ["C25/30", "C90/105"],
        };
        let mut classes = above.parse::<StrengthClass>().ok()?.lower_classes();
        let own = standard.exposure.values().filter_map(|own| own.class.first().copied());
        classes.extend(own);
        classes.sort_by(|a, b| a.on(Specimen::Cylinder).total_cmp(&b.on(Specimen::Cylinder)));
        classes.dedup_by_key(|class| class.to_string());
        let exposures = standard.exposure.keys().cloned().collect();
        Some(StandardChoices { name, classes, usual_class, exposures })
    };
    let limit = |quantity: Quantity| LimitChoice {
        name: quantity.name(),
        label: quantity.label(),
        units: [Units::Si, Units::Us].map(|units| {
            if quantity == Quantity::Co2 { Dimension::Content } else { quantity.dimension() }
                .symbol(units)
        }),
    };
    let mut names = Standard::shipped_names();
    names.sort_by_key(|name| *name != Standard::implied_by(None).short_name);
    json(&Choices {
        engine: env!("CARGO_PKG_VERSION"),
        standards: names.into_iter().filter_map(standard).collect(),
        limits: Quantity::all().map(limit).collect(),
        sample_plant: Source::new(None, SAMPLE_PLANT).tree().unwrap_or_default(),
    })
}
