//! What the rest of a model asks of its formula.

use serde::{Deserialize, Serialize};

use super::curve::BinderCurve;
use super::domain::Domain;
use super::net::{Net, Output};
use crate::concrete::{Ingredient, Mix, PowderKind};
use crate::error::{Result, ensure};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Formula {
    Curve(BinderCurve),
    Network(Net),
    Bolomey,
    /// Bolomey's formula with the air counted as water.
    Feret,
}

impl Formula {
    /// Whether it belongs to the textbook method: linear in the masses, for 28 days alone, with one
    /// level to calibrate, and with Stern's indices for the water.
    pub fn is_classical(&self) -> bool {
        matches!(self, Self::Bolomey | Self::Feret)
    }

    pub fn curve(&self) -> Option<&BinderCurve> {
        if let Self::Curve(curve) = self { Some(curve) } else { None }
    }

    pub fn network(&self) -> Option<&Net> {
        if let Self::Network(net) = self { Some(net) } else { None }
    }

    /// Whether an ingredient can earn strength.
    pub fn knows(&self, ingredient: Ingredient, domain: &Domain) -> bool {
        match PowderKind::of(ingredient) {
            _ if !self.is_classical() => domain.knows(ingredient),
            Some(powder) => {
                powder.classical.is_some()
                    || matches!(ingredient, Ingredient::Cement | Ingredient::Filler)
            }
            None => ingredient != Ingredient::RecycledAggregate,
        }
    }

    /// What a kilogram of each ingredient counts for at an age, in kilograms of cement.
    pub fn k_values(&self, days: f64) -> Mix {
        self.curve().map_or_else(PowderKind::k_values, |curve| curve.k_values(days))
    }

    /// The litres of water that this % of air counts as.
    pub fn air_as_water(&self, air: f64) -> f64 {
        if *self == Self::Feret { 10.0 * air } else { 0.0 }
    }

    pub fn validate(&self, domain: &Domain) -> Result<()> {
        match self {
            Self::Curve(curve) => curve.validate().map_err(|error| error.under("formula.curve"))?,
            Self::Network(net) => {
                net.validate().map_err(|error| error.under("formula.network"))?;
                ensure!(
                    net.output != Output::Logarithm,
                    "formula.network",
                    "expected a strength as its output"
                );
            }
            Self::Bolomey | Self::Feret => {}
        }
        for ingredient in [Ingredient::Cement, Ingredient::Water] {
            ensure!(
                self.knows(ingredient, domain),
                "domain.bounds",
                "the range of {ingredient} is missing"
            );
        }
        Ok(())
    }
}

/// How φ · β acts on a strength: by the factor (1 − λ φ · β)^(−1/λ), which is exp(φ · β) at λ = 0.
/// With λ the power of strength that a network puts out, a required strength is then linear in both.
#[derive(Clone, Copy, Debug)]
pub struct Link(pub f64);

impl Link {
    pub fn factor(self, shift: f64) -> f64 {
        if self.0 == 0.0 {
            shift.exp()
        } else {
            (1.0 - self.0 * shift).max(0.01).powf(-self.0.recip())
        }
    }

    /// The shift that gives a factor.
    pub fn shift(self, factor: f64) -> f64 {
        if self.0 == 0.0 { factor.ln() } else { (1.0 - factor.powf(-self.0)) / self.0 }
    }
}
