//! A model's error, from its predictions of results that it was not fitted to.

use rand::Rng;
use rand::seq::SliceRandom;

use super::file::HeldOutError;
use crate::concrete::MATURE_AGE;
use crate::concrete::TestResult;
use crate::error::{Error, ErrorKind};
use crate::statistics::root_mean_square;
use crate::units::rounded;

/// The scatter in MPa that casting and testing usually give.
const LABORATORY_SCATTER: f64 = 4.0;
const FEWEST_FOR_A_SPREAD: usize = 5;

pub type Random = rand_xoshiro::Xoshiro256PlusPlus;
/// Told the share of the whole work that has just been finished. It gives None to stop the work.
pub type Progress<'a> = &'a (dyn Fn(f64) -> Option<()> + Sync);

/// Deals the groups at random into `folds` folds. Returns each group's fold.
pub fn deal(groups: usize, folds: usize, random: &mut impl Rng) -> Vec<usize> {
    let mut dealt: Vec<usize> = (0..groups).map(|group| group % folds).collect();
    dealt.shuffle(random);
    dealt
}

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
    pub fn residual(self) -> Option<f64> {
        self.residual_at(|age| age == MATURE_AGE)
            .or_else(|| self.residual_at(|age| age >= MATURE_AGE))
            .or_else(|| self.residual_at(|_| true))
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

    fn residual_at(self, ages: fn(f64) -> bool) -> Option<f64> {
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

/// What work ends with that its [`Progress`] has stopped.
pub fn stopped() -> Error {
    Error::new(ErrorKind::Cancelled, "training was cancelled")
}
