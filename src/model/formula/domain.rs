//! The mixes and ages that a model has data for.

use serde::{Deserialize, Serialize};

use super::quantity::Quantity;
use crate::concrete::Ingredient;
use crate::concrete::{Mix, TestResult};
use crate::statistics::range;

/// These are bounded only in their sum.
pub const NATURAL_AGGREGATES: [Ingredient; 2] =
    [Ingredient::CoarseAggregate, Ingredient::FineAggregate];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bounds {
    pub quantity: Quantity,
    pub min: f64,
    pub max: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Domain {
    /// The least and the most age, in days.
    pub age: [f64; 2],
    pub bounds: Vec<Bounds>,
}

impl Domain {
    /// Makes room for some results.
    pub fn widen(&mut self, results: &[TestResult]) {
        let theirs = Self::of(self.bounds.iter().map(|each| each.quantity.clone()), results);
        self.age = [self.age[0].min(theirs.age[0]), self.age[1].max(theirs.age[1])];
        for own in &mut self.bounds {
            if let Some(other) = theirs.bounds.iter().find(|each| each.quantity == own.quantity) {
                (own.min, own.max) = (own.min.min(other.min), own.max.max(other.max));
            }
        }
    }

    pub fn of(quantities: impl Iterator<Item = Quantity>, results: &[TestResult]) -> Self {
        let bounds = quantities.map(|quantity| {
            let (min, max) = quantity.range(results);
            // Outward to the precision of a weighed recipe.
            let steps = if quantity.over.is_empty() { 10.0 } else { 1000.0 };
            // What never varied still needs room to be weighed.
            let room = if max - min < 0.01 * max { 0.01 * max } else { 0.0 };
            let (min, max) = (min - room, max + room);
            Bounds {
                quantity,
                min: (min * steps + 1e-6).floor() / steps,
                max: (max * steps - 1e-6).ceil() / steps,
            }
        });
        let age = range(results.iter().map(|result| result.age)).into();
        Self { age, bounds: bounds.filter(|bounds| bounds.max > 0.0).collect() }
    }

    /// Whether the data holds any of an ingredient.
    pub fn knows(&self, ingredient: Ingredient) -> bool {
        let alone = |of: &[Ingredient]| {
            of == [ingredient]
                || of.starts_with(&NATURAL_AGGREGATES) && NATURAL_AGGREGATES.contains(&ingredient)
        };
        self.bounds.iter().any(|bounds| alone(&bounds.quantity.of))
    }

    /// Why a mix lies outside, if it does.
    pub fn objection(&self, mix: &Mix, age: f64) -> Option<String> {
        let masses = self.bounds.iter().map(|each| {
            (each.quantity.name.as_str(), each.quantity.value(mix), each.min, each.max)
        });
        let mut ranges = masses.chain([("age", age, self.age[0], self.age[1])]);
        // The same mix, printed to another precision, stays inside.
        let is_outside = |value: f64, min: f64, max: f64| {
            !(min * (1.0 - 1e-3)..=max * (1.0 + 1e-3)).contains(&value)
        };
        let (name, value, min, max) =
            ranges.find(|&(_, value, min, max)| is_outside(value, min, max))?;
        Some(format!("{name} {} is outside {min} to {max}", (value * 1000.0).round() / 1000.0))
    }
}
