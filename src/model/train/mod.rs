//! Training a strength model, and measuring it on mixes that it has not seen.

mod fit;
pub(crate) mod folds;
mod monotone;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::Model;
use super::domain::Domain;
use super::file::{FORMAT, Formula, HeldOutError, ModelFile, Provenance, Record, Spread};
use super::net::Net;
use super::strength::MATURE_AGE;
use crate::concrete::{Specimen, TestResult};
use crate::error::{Result, ensure, ensure_at_most};
use crate::units::rounded;
use folds::Grouped;

pub type Random = Xoshiro256PlusPlus;

const FOLDS: usize = 10;
const FEWEST_RESULTS: usize = 30;
const MOST_RESULTS: usize = 1_000_000;
/// A model file keeps at most this many results, evenly spread through the data.
const MOST_RECORDS: usize = 2000;
/// The scatter in MPa that casting and testing give even in a good laboratory.
const LABORATORY_SCATTER: f64 = 3.5;

/// What to train, and how to describe it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Training {
    /// The model's name.
    pub name: String,
    /// Where the results come from.
    pub data: String,
    /// Who must be credited for them.
    pub credit: Option<String>,
    /// What the strengths were measured on.
    pub specimen: Specimen,
    /// The strength class of the cement in the results.
    pub cement_class: f64,
    /// The same results and seed give the same model.
    pub seed: u64,
}

impl Training {
    /// The defaults, for a model of this name.
    pub fn new(name: &str, specimen: Specimen) -> Self {
        Self {
            name: name.to_owned(),
            data: String::new(),
            credit: None,
            specimen,
            cement_class: 42.5,
            seed: 1,
        }
    }
}

/// A model, and how it did on each result while that result's mix was held out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trained {
    /// The model, fitted to all the results.
    pub model: Model,
    /// For each result, the fold that held it out.
    pub folds: Vec<usize>,
    /// For each result, the prediction of the model trained without its fold.
    pub held_out: Vec<f64>,
}

/// Trains the monotone network, and cross-validates it in ten folds by mix. `progress` is told
/// the share of the work that each finished fit makes up.
///
/// # Errors
/// There are fewer than 30 results or 10 different mixes, or a result is impossible.
pub fn train(
    results: &[TestResult],
    training: &Training,
    progress: &(dyn Fn(f64) + Sync),
) -> Result<Trained> {
    ensure_at_most("results", results.len(), MOST_RESULTS)?;
    let (grouped, mixes) = folds::group_by_mix(results);
    ensure!(
        results.len() >= FEWEST_RESULTS && mixes >= FOLDS,
        "results",
        "training needs {FEWEST_RESULTS} results of {FOLDS} different mixes, and there are {} of {mixes}; calibrate on them instead",
        results.len()
    );
    let mut random = Random::seed_from_u64(training.seed);
    let fold_of_group = folds::deal(mixes, FOLDS, &mut random);
    let streams: Vec<Random> = (0..=FOLDS).map(|_| Random::from_rng(&mut random)).collect();

    // The last fit holds nothing out.
    let fit = |(fold, mut random): (usize, Random)| {
        let kept: Vec<Grouped> =
            grouped.iter().copied().filter(|each| fold_of_group[each.group] != fold).collect();
        let fitted = monotone::train(&kept, &mut random);
        progress(1.0 / (FOLDS + 1) as f64);
        fitted
    };
    let mut fits: Vec<(Net, Vec<f64>)> =
        streams.into_par_iter().enumerate().with_max_len(1).map(fit).collect();
    let (net, losses) = fits.remove(FOLDS);

    let folds: Vec<usize> = grouped.iter().map(|each| fold_of_group[each.group]).collect();
    let predict =
        |(result, &fold): (&TestResult, &usize)| fits[fold].0.strength(&result.mix, result.age);
    let held_out: Vec<f64> = results.par_iter().zip(&folds).map(predict).collect();
    let method = format!(
        "a committee of monotone tanh networks distilled into one layer, seed {}",
        training.seed
    );
    let file = ModelFile {
        format: FORMAT.to_owned(),
        name: training.name.clone(),
        provenance: Provenance {
            data: format!("{} ({} results, {mixes} mixes)", training.data, results.len()),
            method,
            credit: training.credit.clone(),
            warning: None,
        },
        specimen: training.specimen,
        cement_class: training.cement_class,
        error: Some(held_out_error(
            results,
            &held_out,
            format!("{FOLDS}-fold cross-validation by mix"),
        )),
        calibration: None,
        domain: Domain::around(results),
        formula: Formula::Network(net),
        losses: losses.iter().map(|&loss| rounded(loss, 6)).collect(),
        records: records(results, &held_out),
    };
    Ok(Trained { model: Model::new(file), folds, held_out })
}

pub fn records(results: &[TestResult], predictions: &[f64]) -> Vec<Record> {
    let kept = results.iter().zip(predictions).step_by(results.len().div_ceil(MOST_RECORDS));
    kept.map(|(result, &predicted)| {
        Record(result.mix, result.age, result.strength, rounded(predicted, 2))
    })
    .collect()
}

pub fn root_mean_square(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) =
        values.fold((0.0, 0.0), |(sum, count), value| (sum + value * value, count + 1.0));
    (count > 0.0).then(|| f64::sqrt(sum / count))
}

pub fn held_out_error(results: &[TestResult], predictions: &[f64], method: String) -> HeldOutError {
    let pairs = |ages: fn(f64) -> bool| {
        let chosen = results.iter().zip(predictions).filter(move |(result, _)| ages(result.age));
        chosen.map(|(result, &predicted)| (result.strength, predicted))
    };
    let rmse =
        |ages| root_mean_square(pairs(ages).map(|(measured, predicted)| measured - predicted));
    let spread = |ages| {
        let relative = |(measured, predicted): (f64, f64)| {
            (measured - predicted) / predicted.max(0.25 * measured)
        };
        let total =
            root_mean_square(pairs(ages).map(relative)).filter(|_| pairs(ages).count() >= FOLDS)?;
        let scatter =
            LABORATORY_SCATTER / root_mean_square(pairs(ages).map(|(measured, _)| measured))?;
        Some(Spread {
            total: rounded(total, 3),
            own: rounded(own_share(total, scatter), 2).min(rounded(total, 3)),
        })
    };
    // Designs are for 28 days, and later results would flatter the error there.
    let mature = spread(|age| age == MATURE_AGE).or_else(|| spread(|age| age >= MATURE_AGE));
    let early = spread(|age| age < MATURE_AGE);
    HeldOutError {
        method,
        rmse_28: rmse(|age| age == MATURE_AGE).map(|rmse| rounded(rmse, 2)),
        rmse: rounded(rmse(|_| true).unwrap_or(0.0), 2),
        mature,
        early,
    }
}

/// What is left of a relative error without the relative scatter of testing: at least half.
pub fn own_share(total: f64, scatter: f64) -> f64 {
    (total * total - scatter * scatter).max(total * total / 4.0).sqrt()
}
