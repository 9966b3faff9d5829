//! Bolomey's strength formula, for 150 mm cubes at 28 days. The coefficients are typical values.

use serde::{Deserialize, Serialize};

use super::material::Shape;
use super::mix::{Ingredient, Mix};
use super::powder::POWDERS;

/// The cement/water ratio at which the formula changes branch.
pub const BRANCH: f64 = 2.5;

/// Each addition that counts, as k times its mass of cement, up to a share of the cement.
pub fn credits() -> impl Iterator<Item = (Ingredient, f64, f64)> {
    POWDERS.iter().filter_map(|each| each.classical.map(|(k, cap)| (each.ingredient, k, cap)))
}

/// Bolomey's coefficients in MPa: strength is `a1` (C/W − 0.5) below C/W = 2.5, and
/// `a2` (C/W + 0.5) from there on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bolomey {
    /// For the lean branch.
    pub a1: f64,
    /// For the rich branch.
    pub a2: f64,
}

impl Bolomey {
    pub(crate) fn typical(cement_class: f64, shape: Shape) -> Self {
        let by_class = match shape {
            Shape::Rounded => [(18.0, 12.0), (21.0, 14.5), (23.0, 15.0)],
            Shape::Crushed => [(20.0, 13.5), (24.0, 16.0), (26.0, 17.5)],
        };
        let (a1, a2) =
            by_class[usize::from(cement_class >= 42.5) + usize::from(cement_class >= 52.5)];
        Self { a1, a2 }
    }

    pub(crate) fn strength(self, cement_water: f64) -> f64 {
        // The margin keeps a ratio that was set to the branch point on the branch meant.
        if cement_water < BRANCH - 1e-9 {
            self.a1 * (cement_water - 0.5)
        } else {
            self.a2 * (cement_water + 0.5)
        }
    }

    /// The cement/water ratio for a strength. The branches do not quite meet: where both or
    /// neither applies, the larger ratio is the safe one.
    pub(crate) fn cement_water(self, strength: f64) -> f64 {
        let (lean, rich) = (strength / self.a1 + 0.5, strength / self.a2 - 0.5);
        match (lean < BRANCH, rich >= BRANCH) {
            (true, false) => lean,
            (false, true) => rich,
            _ => lean.max(rich),
        }
    }
}

/// The cement, plus what the additions count for.
pub fn equivalent_cement(mix: &Mix) -> f64 {
    let cement = mix[Ingredient::Cement];
    cement + credits().map(|(addition, k, cap)| k * mix[addition].min(cap * cement)).sum::<f64>()
}
