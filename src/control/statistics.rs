//! The mean and the scatter of some results.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::series::Sampled;
use crate::statistics::{mean, squares, std_dev};

/// The mean difference of two results of a normal distribution, in standard deviations.
pub const MEAN_RANGE: f64 = 1.128;

/// Of some results, in MPa on the table's specimen.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Statistics {
    /// How many there are.
    pub results: usize,
    /// Their mean.
    pub mean: Option<f64>,
    /// Their standard deviation, with n − 1.
    pub std_dev: Option<f64>,
    /// The lowest.
    pub least: Option<f64>,
    /// The pooled standard deviation of the specimens of one test, which testing alone causes.
    pub within_test: Option<f64>,
}

impl Statistics {
    pub(super) fn of(entries: &[Sampled<'_>]) -> Self {
        let strengths = strengths(entries);
        let tests = entries.iter().filter(|entry| entry.specimens.len() > 1);
        let freedom: usize = tests.clone().map(|entry| entry.specimens.len() - 1).sum();
        let squares: f64 = tests.map(|entry| squares(entry.specimens)).sum();
        Self {
            results: entries.len(),
            mean: (!entries.is_empty()).then(|| mean(&strengths)),
            std_dev: std_dev(&strengths),
            least: strengths.iter().copied().reduce(f64::min),
            within_test: (freedom > 0).then(|| (squares / freedom as f64).sqrt()),
        }
    }
}

pub fn strengths(entries: &[Sampled<'_>]) -> Vec<f64> {
    entries.iter().map(|entry| entry.strength).collect()
}

/// About the mean of each revision, since a planned change of the recipe is no scatter. Where revisions
/// have too few results to show any, about the mean of all.
pub fn std_dev_within_revisions(entries: &[Sampled<'_>]) -> Option<f64> {
    let mut revisions = IndexMap::<_, Vec<f64>>::new();
    entries
        .iter()
        .for_each(|entry| revisions.entry(entry.revised).or_default().push(entry.strength));
    let freedom = entries.len() - revisions.len();
    match freedom >= revisions.len().max(1) {
        true => {
            Some((revisions.values().map(|own| squares(own)).sum::<f64>() / freedom as f64).sqrt())
        }
        false => std_dev(&strengths(entries)),
    }
}

/// The differences of consecutive values, without their signs.
pub fn ranges(values: &[f64]) -> Vec<f64> {
    values.array_windows().map(|[a, b]| (a - b).abs()).collect()
}

/// The standard deviation that the differences of consecutive values show. A shift of the mean
/// enters only one of them.
pub fn short_term_std_dev(values: &[f64]) -> Option<f64> {
    (values.len() > 1).then(|| mean(ranges(values)) / MEAN_RANGE)
}
