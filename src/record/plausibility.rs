//! What no concrete can be.

use std::ops::RangeInclusive;

use crate::concrete::Ingredient::{self, Cement, Superplasticizer, Water};
use crate::concrete::{Mix, PowderKind};
use crate::units::trimmed;

/// Litres off a cubic metre at which a yield is flagged, and at which it is impossible.
const DOUBTFUL_YIELD: f64 = 50.0;
pub const IMPOSSIBLE_YIELD: f64 = 300.0;
/// Days.
pub const AGES: RangeInclusive<f64> = 0.1..=20_000.0;
/// MPa, of concrete and on a cement's certificate.
pub const STRENGTHS: RangeInclusive<f64> = 0.1..=250.0;
pub const CERTIFICATES: RangeInclusive<f64> = 20.0..=90.0;
/// °C.
pub const CURING: RangeInclusive<f64> = -20.0..=100.0;
const TYPICAL_AIR: f64 = 15.0;

/// The litres that a mass fills at its kind's typical density.
pub fn litres_of(ingredient: Ingredient, kg: f64) -> f64 {
    let density = match ingredient {
        Water => 1000.0,
        Superplasticizer => 1080.0,
        Ingredient::RecycledAggregate => 2400.0,
        _ => PowderKind::of(ingredient).map_or(2650.0, |powder| powder.density[1]),
    };
    1000.0 * kg / density
}

/// The litres that a mix fills at typical densities, without air.
pub fn litres(mix: &Mix) -> f64 {
    Ingredient::ALL.into_iter().map(|ingredient| litres_of(ingredient, mix[ingredient])).sum()
}

pub fn has_wrong_yield(mix: &Mix, entrained_air: f64) -> bool {
    (litres(mix) + TYPICAL_AIR + 10.0 * entrained_air - 1000.0).abs() > DOUBTFUL_YIELD
}

/// Why a mix cannot be, if it cannot. `complete` says whether its aggregate is known.
pub fn impossible_mix(mix: &Mix, complete: bool) -> Option<String> {
    if let Some(negative) = Ingredient::ALL.into_iter().find(|&ingredient| mix[ingredient] < 0.0) {
        return Some(format!("{negative} is negative"));
    }
    let binder = mix.total(&Ingredient::BINDERS);
    let dose = 100.0 * mix[Superplasticizer] / binder;
    let least_yield = if complete { 1000.0 - IMPOSSIBLE_YIELD } else { 0.0 };
    outside("cement", mix[Cement], 20.0..=1200.0, " kg/m³")
        .or_else(|| outside("water", mix[Water], 40.0..=500.0, " kg/m³"))
        .or_else(|| outside("water/binder", mix[Water] / binder, 0.1..=2.5, ""))
        .or_else(|| outside("superplasticizer", dose, 0.0..=12.0, " % of the binder"))
        .or_else(|| {
            outside("the yield", litres(mix), least_yield..=1000.0 + IMPOSSIBLE_YIELD, " L")
        })
}

pub fn impossible_age(days: f64) -> Option<String> {
    outside("the age", days, AGES, " days")
}

pub fn impossible_air(percent: f64) -> Option<String> {
    outside("the air", percent, 0.0..=15.0, " %")
}

pub fn impossible_strength(strength: f64) -> Option<String> {
    outside("the strength", strength, STRENGTHS, " MPa")
}

fn outside(name: &str, value: f64, possible: RangeInclusive<f64>, unit: &str) -> Option<String> {
    let decimals = if value < 10.0 { 2 } else { 0 };
    (!possible.contains(&value)).then(|| format!("{name} is {}{unit}", trimmed(value, decimals)))
}
