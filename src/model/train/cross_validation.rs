//! Trains the monotone network, and measures it on mixes that it has not seen.

use rand::SeedableRng;
use rayon::prelude::*;

use super::folds::{Grouped, deal, group_by_mix};
use super::{Fit, Progress, Random, monotone};
use crate::concrete::TestResult;
use crate::error::{Result, ensure};
use crate::model::domain::Domain;
use crate::model::net::Net;

const FOLDS: usize = 10;
const FEWEST_RESULTS: usize = 30;
const FEWEST_MIXES: usize = 5;

pub fn run(results: &[TestResult], random: &mut Random, progress: Progress<'_>) -> Result<Fit> {
    let (grouped, mixes) = group_by_mix(results);
    ensure!(
        results.len() >= FEWEST_RESULTS && mixes >= FEWEST_MIXES,
        "results",
        "training needs {FEWEST_RESULTS} results of {FEWEST_MIXES} different mixes, and there are {} of {mixes}; use `calibrate` instead",
        results.len()
    );
    let count = FOLDS.min(mixes);
    let fold_of_group = deal(mixes, count, random);
    let streams: Vec<Random> = (0..=count).map(|_| Random::from_rng(random)).collect();

    // The last fit holds nothing out.
    let fit = |(fold, mut random): (usize, Random)| {
        let kept: Vec<Grouped> =
            grouped.iter().copied().filter(|each| fold_of_group[each.group] != fold).collect();
        let fitted = monotone::train(&kept, &mut random);
        progress(1.0 / (count + 1) as f64);
        fitted
    };
    let mut fits: Vec<(Net, Vec<f64>)> =
        streams.into_par_iter().enumerate().with_max_len(1).map(fit).collect();
    let (net, losses) = fits.remove(count);

    let folds: Vec<usize> = grouped.iter().map(|each| fold_of_group[each.group]).collect();
    let held_out = results
        .par_iter()
        .zip(&folds)
        .map(|(result, &fold)| fits[fold].0.strength(&result.mix, result.age))
        .collect();
    Ok(Fit {
        net,
        losses,
        domain: Domain::around(results),
        tested: results.to_vec(),
        held_out,
        folds,
        method: "a committee of monotone tanh networks, distilled into one layer".to_owned(),
        validation: format!("{count}-fold cross-validation by mix"),
        warning: None,
    })
}
