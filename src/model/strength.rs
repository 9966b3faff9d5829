//! From a mix to its strength, and from a required strength back to what the mix must do.

use super::Model;
use super::file::{Formula, Spread};
use super::net::Net;
use crate::concrete::bolomey::{Bolomey, equivalent_cement};
use crate::concrete::{Ingredient, MATURE_AGE, Mix, Shape, air};

/// 95 % of a normal distribution lies above this many deviations below its mean.
pub const Z_95: f64 = 1.645;

/// What a mix's masses do not say.
#[derive(Clone, Copy, Debug)]
pub struct Conditions {
    pub cement_class: f64,
    /// Of the coarse aggregate.
    pub shape: Shape,
    /// % of the volume, in all and above the entrapped.
    pub air: f64,
    pub extra_air: f64,
}

/// What a strength asks of a mix.
pub enum Demand<'a> {
    Output {
        net: &'a Net,
        least: f64,
    },
    /// Equivalent cement / (water + `air_litres`) ≥ `least`.
    CementWater {
        least: f64,
        air_litres: f64,
    },
}

impl Model {
    /// The predicted mean strength in MPa, on the model's [specimen](Self::specimen), of a mix of
    /// cement like that in its data and without entrained air.
    pub fn strength(&self, mix: &Mix, age: f64) -> f64 {
        self.strength_under(mix, age, &self.usual_conditions())
    }

    pub(super) fn usual_conditions(&self) -> Conditions {
        Conditions {
            cement_class: self.file().cement_class,
            shape: Shape::Rounded,
            air: air::USUAL,
            extra_air: 0.0,
        }
    }

    /// Coefficients that were fitted, or calibrated from, already hold the plant's cement and stone.
    pub(super) fn coefficients(&self, conditions: &Conditions) -> Bolomey {
        match (self.file().coefficients, &self.file().calibration) {
            (Some(own), _) => own,
            (None, Some(_)) => Bolomey::typical(self.file().cement_class, Shape::Rounded),
            (None, None) => Bolomey::typical(conditions.cement_class, conditions.shape),
        }
    }

    pub(crate) fn strength_under(&self, mix: &Mix, age: f64, conditions: &Conditions) -> f64 {
        let strength = match &self.file().formula {
            Formula::Network(net) => net.strength(mix, age),
            _ => {
                let water = mix[Ingredient::Water] + self.air_as_water(conditions);
                self.coefficients(conditions).strength(equivalent_cement(mix) / water)
            }
        };
        let calibrated =
            self.file().calibration.as_ref().map_or(strength, |each| each.apply(strength));
        calibrated * self.factor(conditions)
    }

    pub(crate) fn demand(&self, strength: f64, conditions: &Conditions) -> Demand<'_> {
        let strength = strength / self.factor(conditions);
        let strength =
            self.file().calibration.as_ref().map_or(strength, |each| each.invert(strength));
        match &self.file().formula {
            Formula::Network(net) => Demand::Output { net, least: net.output_for(strength) },
            _ => Demand::CementWater {
                least: self.coefficients(conditions).cement_water(strength),
                air_litres: self.air_as_water(conditions),
            },
        }
    }

    /// Whether an ingredient can earn strength.
    pub(crate) fn knows(&self, ingredient: Ingredient) -> bool {
        !self.is_network() || self.file().domain.knows(ingredient)
    }

    pub(crate) fn is_network(&self) -> bool {
        matches!(self.file().formula, Formula::Network(_))
    }

    /// The relative error of a prediction, if it was measured.
    pub(crate) fn spread(&self, predicted: f64, age: f64) -> Option<Spread> {
        let error = self.file().error.as_ref()?;
        let spread = error.early.filter(|_| age < MATURE_AGE).or(error.mature).or(error.early)?;
        let drift = self.file().calibration.as_ref().map_or(0.0, |each| {
            each.slope_error * (each.invert(predicted.max(1.0)) / each.pivot).ln()
        });
        Some(Spread { total: spread.total.hypot(drift), own: spread.own.hypot(drift) })
    }

    /// The range that holds 90 % of single results, if the model's error was measured.
    pub(crate) fn interval(&self, predicted: f64, age: f64) -> Option<[f64; 2]> {
        let reach = Z_95 * self.spread(predicted, age)?.total * predicted.abs();
        Some([(predicted - reach).max(0.0), predicted + reach])
    }

    /// The prediction at which 95 % of results still reach `characteristic`, given the plant's
    /// scatter and the model's own error. Infinite if the error is too large for any.
    pub(crate) fn safe_mean(&self, characteristic: f64, std_dev: f64, age: f64) -> Option<f64> {
        // A plant's own results already hold its scatter, so there the total error is a floor.
        let is_local = self.is_local();
        // Solves f − z √(σ² + (e f)²) = characteristic for f.
        let solved = |error: f64, std_dev: f64| {
            let keep = 1.0 - (Z_95 * error).powi(2);
            let root = characteristic.powi(2) * (1.0 - keep) + keep * (Z_95 * std_dev).powi(2);
            if keep > 0.0 { (characteristic + root.sqrt()) / keep } else { f64::INFINITY }
        };
        let mut mean = characteristic;
        // The error of a calibrated model depends a little on the prediction itself.
        for _ in 0..4 {
            let spread = self.spread(mean.min(1e3), age)?;
            let floor = if is_local { solved(spread.total, 0.0) } else { 0.0 };
            mean = solved(spread.own, std_dev).max(floor);
        }
        Some(mean)
    }

    /// Whether it was fitted to a user's own results.
    fn is_local(&self) -> bool {
        self.file().error.is_some() && self.hash() != Self::builtin().hash()
    }

    fn air_as_water(&self, conditions: &Conditions) -> f64 {
        if self.file().formula == Formula::Feret { 10.0 * conditions.air } else { 0.0 }
    }

    /// What air and a weak cement take away. A strong cement earns nothing that was not measured.
    fn factor(&self, conditions: &Conditions) -> f64 {
        let file = self.file();
        let air = if file.formula == Formula::Feret {
            1.0
        } else {
            // No less comes off than was put back on results that had this much air.
            let measured = if self.is_local() { air::entrained(conditions.air) } else { 0.0 };
            air::strength_factor(conditions.extra_air.max(measured))
        };
        let coefficient = |class: f64| Bolomey::typical(class, Shape::Rounded).a1;
        let class_is_in_coefficients =
            !self.is_network() && file.coefficients.is_none() && file.calibration.is_none();
        let weaker = coefficient(conditions.cement_class) / coefficient(file.cement_class);
        if class_is_in_coefficients { air } else { air * weaker.min(1.0) }
    }
}
