//! What no concrete can be.

use crate::concrete::Ingredient::{self, Cement, Superplasticizer, Water};
use crate::concrete::Mix;
use crate::units::trimmed;

/// Typical particle densities in kg/L, in the order of [`Ingredient::ALL`].
const DENSITIES: [f64; 9] = [3.15, 2.9, 2.3, 2.2, 2.7, 1.0, 1.08, 2.65, 2.65];
/// A yield further off than the first is flagged, and further than the second is impossible.
const YIELD_TOLERANCES: [f64; 2] = [50.0, 300.0];
const TYPICAL_AIR: f64 = 15.0;

/// The litres that a mix fills at typical densities, without air.
pub fn litres(mix: &Mix) -> f64 {
    Ingredient::ALL
        .into_iter()
        .zip(DENSITIES)
        .map(|(ingredient, density)| mix[ingredient] / density)
        .sum()
}

pub fn has_wrong_yield(mix: &Mix) -> bool {
    (litres(mix) + TYPICAL_AIR - 1000.0).abs() > YIELD_TOLERANCES[0]
}

/// Why a mix cannot be, if it cannot. `complete` says whether its aggregate is known.
pub fn impossibility(mix: &Mix, complete: bool) -> Option<String> {
    if let Some(negative) = Ingredient::ALL.into_iter().find(|&ingredient| mix[ingredient] < 0.0) {
        return Some(format!("{negative} is negative"));
    }
    let binder = mix.total(&Ingredient::BINDERS);
    let ranges = [
        ("cement", mix[Cement], 20.0, 1200.0, " kg/m³"),
        ("water", mix[Water], 40.0, 500.0, " kg/m³"),
        ("water/binder", mix[Water] / binder, 0.1, 2.5, ""),
        ("superplasticizer", 100.0 * mix[Superplasticizer] / binder, 0.0, 12.0, " % of the binder"),
        (
            "the yield",
            litres(mix),
            if complete { 1000.0 - YIELD_TOLERANCES[1] } else { 0.0 },
            1000.0 + YIELD_TOLERANCES[1],
            " L",
        ),
    ];
    let (name, value, .., unit) =
        ranges.into_iter().find(|(_, value, min, max, _)| !(min..=max).contains(&value))?;
    Some(format!("{name} is {}{unit}", trimmed(value, if value < 10.0 { 2 } else { 0 })))
}

/// Why an age in days or a strength in MPa cannot be, if it cannot.
pub fn impossible_test(age: f64, strength: Option<f64>) -> Option<String> {
    match strength {
        _ if !(0.1..=20_000.0).contains(&age) => {
            Some(format!("the age is {} days", trimmed(age, 2)))
        }
        Some(strength) if !(0.1..=250.0).contains(&strength) => {
            Some(format!("the strength is {} MPa", trimmed(strength, 1)))
        }
        _ => None,
    }
}
