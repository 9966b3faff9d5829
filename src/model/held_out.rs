//! A model's error, from its predictions of results that it was not fitted to.

use super::file::{HeldOutError, Spread};
use super::statistics::root_mean_square;
use crate::concrete::MATURE_AGE;
use crate::concrete::TestResult;
use crate::units::rounded;

/// The scatter in MPa that casting and testing usually give.
const LABORATORY_SCATTER: f64 = 4.0;
const FEWEST_FOR_A_SPREAD: usize = 5;

/// Results, each with its prediction.
#[derive(Clone, Copy)]
pub struct Tested<'a> {
    pub results: &'a [TestResult],
    pub predictions: &'a [f64],
}

impl Tested<'_> {
    pub fn error(self, method: String) -> HeldOutError {
        // Designs are for 28 days, and later results would flatter the error there.
        let mature = self
            .spread(|age| age == MATURE_AGE)
            .or_else(|| self.spread(|age| age >= MATURE_AGE))
            .or_else(|| self.spread(|_| true));
        HeldOutError {
            method,
            rmse_28: self.rmse_28(),
            rmse: self.rmse(),
            mature,
            early: self.spread(|age| age < MATURE_AGE),
        }
    }

    /// In MPa, to two decimals.
    pub fn rmse(self) -> f64 {
        self.rmse_at(|_| true).unwrap_or(0.0)
    }

    pub fn rmse_28(self) -> Option<f64> {
        self.rmse_at(|age| age == MATURE_AGE)
    }

    fn rmse_at(self, ages: fn(f64) -> bool) -> Option<f64> {
        let misses = self.pairs(ages).map(|(measured, predicted)| measured - predicted);
        root_mean_square(misses).map(|rmse| rounded(rmse, 2))
    }

    fn spread(self, ages: fn(f64) -> bool) -> Option<Spread> {
        if self.pairs(ages).count() < FEWEST_FOR_A_SPREAD {
            return None;
        }
        // The floor keeps one prediction near zero from outweighing all the others.
        let relative = |(measured, predicted): (f64, f64)| {
            (measured - predicted) / predicted.max(0.25 * measured)
        };
        let total = root_mean_square(self.pairs(ages).map(relative))?;
        let own =
            own_share(total, root_mean_square(self.pairs(ages).map(|(measured, _)| measured))?);
        Some(Spread { total: rounded(total, 3), own: rounded(own, 2).min(rounded(total, 3)) })
    }

    /// The measured and the predicted strengths at some ages.
    fn pairs(self, ages: fn(f64) -> bool) -> impl Iterator<Item = (f64, f64)> {
        let all = self.results.iter().zip(self.predictions);
        all.filter(move |(result, _)| ages(result.age))
            .map(|(result, &predicted)| (result.strength, predicted))
    }
}

/// What is left of a relative error at some strength without the scatter of testing: at least half.
pub fn own_share(total: f64, strength: f64) -> f64 {
    (total * total - (LABORATORY_SCATTER / strength).powi(2)).max(total * total / 4.0).sqrt()
}
