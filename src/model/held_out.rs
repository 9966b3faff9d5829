//! A model's error, from its predictions of results that it was not fitted to.

use super::file::HeldOutError;
use crate::concrete::MATURE_AGE;
use crate::concrete::TestResult;
use crate::statistics::root_mean_square;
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
        HeldOutError { method, rmse_28: self.rmse_28(), rmse: self.rmse() }
    }

    /// The relative error without the scatter of testing. Designs are for 28 days, and later results
    /// would flatter the error there.
    pub fn leftover(self) -> Option<f64> {
        self.leftover_at(|age| age == MATURE_AGE)
            .or_else(|| self.leftover_at(|age| age >= MATURE_AGE))
            .or_else(|| self.leftover_at(|_| true))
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

    fn leftover_at(self, ages: fn(f64) -> bool) -> Option<f64> {
        if self.pairs(ages).count() < FEWEST_FOR_A_SPREAD {
            return None;
        }
        // The floor keeps one prediction near zero from outweighing all the others.
        let relative = |(measured, predicted): (f64, f64)| {
            (measured - predicted) / predicted.max(0.25 * measured)
        };
        let total = root_mean_square(self.pairs(ages).map(relative))?;
        let strength = root_mean_square(self.pairs(ages).map(|(measured, _)| measured))?;
        // At least half of the error is put down to the model.
        Some(
            (total * total - (LABORATORY_SCATTER / strength).powi(2))
                .max(total * total / 4.0)
                .sqrt(),
        )
    }

    /// The measured and the predicted strengths at some ages.
    fn pairs(self, ages: fn(f64) -> bool) -> impl Iterator<Item = (f64, f64)> {
        let all = self.results.iter().zip(self.predictions);
        all.filter(move |(result, _)| ages(result.age))
            .map(|(result, &predicted)| (result.strength, predicted))
    }
}
