//! What each kind of powder is typically like. Every other part of the crate reads this one table.
//!
//! Slag, fly ash and silica fume have published results behind them. The figures for the other
//! powders are judgements from the literature, and their deviations are wide for that reason.

use super::mix::{Ingredient, Mix};

#[derive(Clone, Copy, Debug)]
pub struct PowderKind {
    pub ingredient: Ingredient,
    /// The kilograms of cement that a kilogram is worth at 28 days, and the slopes of that figure's
    /// logarithm before and after.
    pub k: f64,
    pub k_by_age: [f64; 2],
    /// How far sources differ: the deviation of ln strength for a unit share of the effective binder.
    pub deviation: f64,
    /// Its k-value in Bolomey's formula, and the share of the cement up to which it counts there.
    pub classical: Option<(f64, f64)>,
    /// The litres that a kilogram asks for beyond what cement does, and how far sources differ in that.
    pub thirst: [f64; 2],
    /// The least, the typical and the most particle density, in kg/m³.
    pub density: [f64; 3],
    /// Less than these kg/m³ is lost in a plant's weighing, and not worth a silo.
    pub least: f64,
    /// The share of a Portland cement, and of any other, at which it has used up the cement's lime.
    pub carried: Option<[f64; 2]>,
    /// As a share of Portland cement's, after Gajda.
    pub heat: f64,
    /// Whether standards' caps on fly ash take it in.
    pub is_capped_as_ash: bool,
}

const CEMENT: PowderKind = PowderKind {
    ingredient: Ingredient::Cement,
    k: 1.0,
    k_by_age: [0.0; 2],
    deviation: 0.12,
    classical: None,
    thirst: [0.0, 0.012],
    density: [2600.0, 3100.0, 3400.0],
    least: 30.0,
    carried: None,
    heat: 1.0,
    is_capped_as_ash: false,
};

const FLY_ASH: PowderKind = PowderKind {
    ingredient: Ingredient::FlyAsh,
    k: 0.4,
    k_by_age: [0.25, 1.0],
    deviation: 0.36,
    classical: Some((0.4, 0.33)),
    thirst: [0.0, 0.05],
    density: [1800.0, 2300.0, 3000.0],
    least: 20.0,
    carried: Some([0.33, 0.25]),
    heat: 0.5,
    is_capped_as_ash: true,
};

/// In the order of [`Ingredient::POWDERS`].
pub const POWDERS: [PowderKind; 8] = [
    CEMENT,
    PowderKind {
        ingredient: Ingredient::Slag,
        k: 0.75,
        k_by_age: [0.33, 0.4],
        deviation: 0.31,
        classical: Some((0.6, 1.0)),
        thirst: [0.0, 0.03],
        density: [2500.0, 2900.0, 3300.0],
        carried: Some([1.0, 1.0]),
        heat: 0.9,
        is_capped_as_ash: false,
        ..FLY_ASH
    },
    FLY_ASH,
    PowderKind {
        ingredient: Ingredient::SilicaFume,
        k: 2.0,
        k_by_age: [0.2, 0.1],
        deviation: 0.75,
        classical: Some((1.0, 0.11)),
        thirst: [0.0, 0.25],
        density: [2000.0, 2200.0, 2500.0],
        least: 10.0,
        heat: 1.2,
        ..CEMENT
    },
    PowderKind {
        ingredient: Ingredient::Pozzolan,
        k: 0.35,
        k_by_age: [0.25, 0.8],
        deviation: 0.45,
        classical: None,
        thirst: [0.06, 0.07],
        density: [1900.0, 2450.0, 3000.0],
        ..FLY_ASH
    },
    PowderKind {
        ingredient: Ingredient::CalcinedClay,
        k: 0.8,
        k_by_age: [0.3, 0.2],
        deviation: 0.5,
        classical: None,
        thirst: [0.12, 0.09],
        density: [2300.0, 2600.0, 2900.0],
        carried: Some([0.6, 0.45]),
        heat: 0.9,
        ..FLY_ASH
    },
    PowderKind {
        ingredient: Ingredient::Metakaolin,
        k: 1.5,
        k_by_age: [0.2, 0.0],
        deviation: 0.8,
        classical: None,
        thirst: [0.25, 0.2],
        density: [2200.0, 2550.0, 2800.0],
        least: 10.0,
        carried: Some([0.25, 0.2]),
        heat: 1.2,
        ..FLY_ASH
    },
    PowderKind {
        ingredient: Ingredient::Filler,
        k: 0.1,
        deviation: 0.2,
        thirst: [0.0, 0.04],
        density: [2000.0, 2700.0, 4500.0],
        least: 20.0,
        heat: 0.0,
        ..CEMENT
    },
];

/// Class C ash has lime of its own, and is worth this many times what Class F is.
pub const HIGH_CALCIUM_ASH: f64 = 1.6;

impl PowderKind {
    pub fn of(ingredient: Ingredient) -> Option<&'static Self> {
        POWDERS.get(ingredient as usize)
    }

    /// The typical k-value of each binder.
    pub fn k_values() -> Mix {
        POWDERS[..Ingredient::BINDERS.len()].iter().map(|each| (each.ingredient, each.k)).collect()
    }

    /// Whether a standard's cap on some additions takes it in.
    pub fn is_capped_with(&self, additions: &[Ingredient]) -> bool {
        additions.contains(&self.ingredient)
            || self.is_capped_as_ash && additions.contains(&Ingredient::FlyAsh)
    }
}

impl Mix {
    /// The cement that its binders are worth by typical k-values, where no model is at hand.
    pub(crate) fn rough_binder(&self) -> f64 {
        self.dot(&PowderKind::k_values())
    }
}
