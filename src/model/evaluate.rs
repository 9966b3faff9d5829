//! A model's errors on test results, by the measures that the two papers use.

use rayon::prelude::*;
use serde::Serialize;

use super::formula::curve::AgeScale;
use super::loaded::Model;
use super::strength::{Circumstances, Recipe};
use crate::concrete::MATURE_AGE;
use crate::concrete::{Specimen, TestResult};
use crate::record::{Detail, Usable};
use crate::statistics::{mean, range, std_dev};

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

/// Predicted less measured, from pairs of a measured and a predicted strength.
pub fn misses(pairs: &[(f64, f64)]) -> impl Iterator<Item = f64> + Clone {
    pairs.iter().map(|(measured, predicted)| predicted - measured)
}

impl ErrorSpread {
    pub(crate) fn of(values: impl Iterator<Item = f64> + Clone) -> Self {
        let (min, max) = range(values.clone());
        let values = Vec::from_iter(values);
        Self { min, max, mean: mean(&values), deviation: std_dev(&values).unwrap_or(0.0) }
    }
}

impl Errors {
    /// From pairs of a measured and a predicted strength.
    pub(crate) fn of(subset: &str, pairs: &[(f64, f64)]) -> Self {
        let errors = || misses(pairs);
        let relative = pairs.iter().map(|(measured, predicted)| (predicted / measured - 1.0).abs());
        let sum_squared: f64 = errors().map(|error| error * error).sum();
        let level = mean(pairs.iter().map(|(measured, _)| *measured));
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

impl Model {
    /// The predicted strength of a result's mix, on the specimen that its table states.
    pub(crate) fn strength_on(&self, result: &TestResult, stated: Option<Specimen>) -> f64 {
        self.put_on(stated, self.estimate(&self.usual_recipe(&result.mix), result.age).mean)
    }

    /// The model's errors on a table's results.
    pub fn evaluate(&self, mut table: Usable) -> Evaluation {
        let recipes = self.recipes_of(&table.mixes);
        let judge = |(result, detail): (&TestResult, &Detail)| {
            self.judge(result, detail, &recipes[detail.mix], table.specimen)
        };
        let judged: Vec<Judged> = table.results.par_iter().zip(&table.details).map(judge).collect();
        let pairs_where = |chosen: fn(&Judged) -> bool| -> Vec<(f64, f64)> {
            let chosen = judged.iter().filter(|each| chosen(each));
            chosen.map(|each| (each.measured, each.predicted)).collect()
        };
        let subset = |name: &str, chosen: fn(&Judged) -> bool| {
            let pairs = pairs_where(chosen);
            (1..judged.len()).contains(&pairs.len()).then(|| Errors::of(name, &pairs))
        };
        let subsets = [
            subset("28 days", |each| each.age == MATURE_AGE),
            subset("in the domain", |each| each.in_domain),
        ];
        let covered: Option<Vec<bool>> = judged.iter().map(|each| each.in_interval).collect();
        let pairs = pairs_where(|_| true);
        table.notes.extend(self.scale_note(table.specimen));
        Evaluation {
            model: self.name().to_owned(),
            specimen: table.specimen.unwrap_or(self.specimen()),
            all: Errors::of("all", &pairs),
            subsets: subsets.into_iter().flatten().collect(),
            coverage: covered.map(|covered| mean(covered.into_iter().map(f64::from))),
            table,
            pairs,
        }
    }

    fn judge(
        &self,
        result: &TestResult,
        detail: &Detail,
        recipe: &Recipe,
        stated: Option<Specimen>,
    ) -> Judged {
        let (heat, entrained_air) =
            (AgeScale::gained(detail.age, result.age), detail.entrained_air);
        let circumstances = Circumstances { heat, entrained_air, ..Circumstances::default() };
        let answer =
            self.predict_recipe(&recipe.as_batched(&result.mix), result.age, circumstances);
        let on_table = |strength: f64| self.put_on(stated, strength);
        let interval =
            answer.low.zip(answer.high).map(|(low, high)| on_table(low)..=on_table(high));
        Judged {
            age: result.age,
            measured: result.strength,
            predicted: answer.predicted.map_or(f64::NAN, on_table),
            in_domain: answer.in_domain,
            in_interval: interval.map(|interval| interval.contains(&result.strength)),
        }
    }
}

/// A result beside its prediction, both on the table's specimen.
struct Judged {
    age: f64,
    measured: f64,
    predicted: f64,
    in_domain: bool,
    in_interval: Option<bool>,
}
