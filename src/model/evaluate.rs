//! A model's errors on test results, by the measures that the two papers use.

use serde::Serialize;

use super::Model;
use super::quantity::range;
use super::strength::MATURE_AGE;
use crate::concrete::{Specimen, TestResult, convert};
use crate::lab::Usable;

const MINKOWSKI_POWER: f64 = 1.5;

/// The least, most, mean and standard deviation of some errors.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct ErrorSpread {
    /// The least.
    pub min: f64,
    /// The most.
    pub max: f64,
    /// The mean.
    pub mean: f64,
    /// The standard deviation.
    pub deviation: f64,
}

/// Errors over a set of results. Strengths are in MPa.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Errors {
    /// Which results.
    pub subset: String,
    /// How many.
    pub count: usize,
    /// The root of the mean squared error.
    pub rmse: f64,
    /// The mean of predicted less measured.
    pub bias: f64,
    /// One less the normalised squared error.
    pub r2: f64,
    /// The sum of squared errors.
    pub sum_squared: f64,
    /// The mean squared error.
    pub mean_squared: f64,
    /// The sum of squared errors over that about the mean.
    pub normalised_squared: f64,
    /// The sum of the errors' sizes to the power 1.5.
    pub minkowski: f64,
    /// The errors' sizes.
    pub absolute: ErrorSpread,
    /// The sizes as shares of the measured strength.
    pub relative: ErrorSpread,
    /// The same in per cent.
    pub percentage: ErrorSpread,
}

/// How a model does on a table of results.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The model's name.
    pub model: String,
    /// The specimen that the errors refer to: the table's if it states one, else the model's.
    pub specimen: Specimen,
    /// Over all results.
    #[serde(flatten)]
    pub all: Errors,
    /// At 28 days, and inside the model's domain, where those are not all or none.
    pub subsets: Vec<Errors>,
    /// The share of results inside their 90 % interval.
    pub coverage: Option<f64>,
    /// How the table was read.
    pub table: Usable,
    /// Pairs of a measured and a predicted strength.
    #[serde(skip)]
    pub pairs: Vec<(f64, f64)>,
}

pub fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

impl ErrorSpread {
    pub(crate) fn of(values: impl Iterator<Item = f64> + Clone) -> Self {
        let (mean_value, (min, max)) = (mean(values.clone()), range(values.clone()));
        let count = values.clone().count() as f64;
        let variance =
            values.map(|value| (value - mean_value).powi(2)).sum::<f64>() / (count - 1.0).max(1.0);
        Self { min, max, mean: mean_value, deviation: variance.sqrt() }
    }
}

impl Errors {
    /// From pairs of a measured and a predicted strength.
    pub(crate) fn of(subset: &str, pairs: &[(f64, f64)]) -> Self {
        let errors = || pairs.iter().map(|(measured, predicted)| predicted - measured);
        let relative = pairs.iter().map(|(measured, predicted)| (predicted / measured - 1.0).abs());
        let (sum_squared, level) = (
            errors().map(|error| error * error).sum::<f64>(),
            mean(pairs.iter().map(|pair| pair.0)),
        );
        let normalised_squared =
            sum_squared / pairs.iter().map(|pair| (pair.0 - level).powi(2)).sum::<f64>();
        let mean_squared = sum_squared / pairs.len() as f64;
        Self {
            subset: subset.to_owned(),
            count: pairs.len(),
            rmse: mean_squared.sqrt(),
            bias: mean(errors()),
            r2: 1.0 - normalised_squared,
            sum_squared,
            mean_squared,
            normalised_squared,
            minkowski: errors().map(|error| error.abs().powf(MINKOWSKI_POWER)).sum(),
            absolute: ErrorSpread::of(errors().map(f64::abs)),
            relative: ErrorSpread::of(relative.clone()),
            percentage: ErrorSpread::of(relative.map(|share| 100.0 * share)),
        }
    }
}

/// Pearson's correlation, and zero where a side does not vary.
pub fn correlation(pairs: &[(f64, f64)]) -> f64 {
    let (left, right) =
        (mean(pairs.iter().map(|pair| pair.0)), mean(pairs.iter().map(|pair| pair.1)));
    let moment = |term: &dyn Fn(f64, f64) -> f64| {
        pairs.iter().map(|pair| term(pair.0 - left, pair.1 - right)).sum::<f64>()
    };
    let scale = (moment(&|a, _| a * a) * moment(&|_, b| b * b)).sqrt();
    if scale > 0.0 { moment(&|a, b| a * b) / scale } else { 0.0 }
}

impl Model {
    /// The predicted strength of a result's mix, on `specimen`.
    pub(crate) fn strength_on(&self, result: &TestResult, specimen: Specimen) -> f64 {
        convert(self.strength(&self.as_seen(&result.mix).0, result.age), self.specimen(), specimen)
    }

    /// The model's errors on a table's results.
    pub fn evaluate(&self, table: Usable) -> Evaluation {
        let specimen = table.specimen.unwrap_or(self.specimen());
        let pairs: Vec<(f64, f64)> = table
            .results
            .iter()
            .map(|result| (result.strength, self.strength_on(result, specimen)))
            .collect();
        let predictions: Vec<_> =
            table.results.iter().map(|result| self.predict(&result.mix, result.age)).collect();
        let subset = |name: &str, chosen: &dyn Fn(usize) -> bool| {
            let chosen: Vec<(f64, f64)> =
                (0..pairs.len()).filter(|&index| chosen(index)).map(|index| pairs[index]).collect();
            (1..pairs.len()).contains(&chosen.len()).then(|| Errors::of(name, &chosen))
        };
        let subsets = [
            subset("28 days", &|index| table.results[index].age == MATURE_AGE),
            subset("in the domain", &|index| predictions[index].in_domain),
        ];
        let covered = table.results.iter().zip(&predictions).map(|(result, prediction)| {
            let measured = convert(result.strength, specimen, self.specimen());
            Some(f64::from((prediction.low?..=prediction.high?).contains(&measured)))
        });
        let coverage =
            covered.collect::<Option<Vec<f64>>>().map(|covered| mean(covered.into_iter()));
        let (all, subsets) = (Errors::of("all", &pairs), subsets.into_iter().flatten().collect());
        Evaluation { model: self.name().to_owned(), specimen, all, subsets, coverage, table, pairs }
    }
}
