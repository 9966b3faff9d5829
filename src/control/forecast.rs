//! The strength at the class's age, foretold from an early result by the mix's own gain.

use std::collections::HashMap;

use jiff::ToSpan;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal};

use super::conformity::{Criterion, Requirement};
use super::series::{Early, Sampled, Series};
use crate::record::upper_median;
use crate::statistics::std_dev;

/// A gain is the median of at most so many of the latest pairs, and of at least so many.
const MOST_PAIRS: usize = 35;
const FEWEST_PAIRS: usize = 4;
/// The scatter of the logarithm of a gain: the least that is believed, and that of one that is assumed.
const LEAST_SCATTER: f64 = 0.03;
const ASSUMED_SCATTER: f64 = 0.15;
/// A failure is warned of from this chance, in %.
const LEAST_CHANCE: f64 = 10.0;

/// What a sample that is still curing is expected to give.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Forecast {
    /// The line of its early result.
    pub line: usize,
    /// When it was cast.
    #[schemars(with = "Option<String>")]
    pub date: Option<Date>,
    /// The early result's age in days.
    pub age: f64,
    /// The early result in MPa.
    pub early: f64,
    /// The strength to expect at the class's age.
    pub strength: f64,
    /// 90 % of results lie between this and `high`.
    pub low: f64,
    /// See `low`.
    pub high: f64,
    /// The samples of this mix, or else of its cement, whose gain it rests on. With none, the gain
    /// is that of an ordinary cement in EN 1992-1-1.
    pub pairs: usize,
    /// The failure that it threatens, if it does.
    pub warning: Option<String>,
}

/// The logarithm of late over early strength.
#[derive(Clone, Copy)]
struct Gain {
    mean: f64,
    scatter: f64,
    pairs: usize,
}

impl Gain {
    fn of(gains: &[f64]) -> Option<Self> {
        let latest = &gains[gains.len().saturating_sub(MOST_PAIRS)..];
        let pairs = Some(latest.len()).filter(|&pairs| pairs >= FEWEST_PAIRS)?;
        // Student's t for a new value, as a factor on the scatter.
        let widening =
            ((1.0 + 1.0 / pairs as f64) * (pairs as f64 - 1.0) / (pairs as f64 - 2.5)).sqrt();
        Some(Self {
            mean: upper_median(latest.to_vec())?,
            scatter: widening * std_dev(latest)?.max(LEAST_SCATTER),
            pairs,
        })
    }
}

/// Each cement's gains from each early age, in the order of its mixes.
pub struct Gains<'a> {
    class_age: f64,
    of_cements: HashMap<(Option<&'a str>, u64), Vec<f64>>,
    /// Samples cast before this day are no longer curing, though they have no result.
    since: Option<Date>,
}

fn gain(early: &Early) -> Option<f64> {
    Some((early.later? / early.strength).ln())
}

impl<'a> Gains<'a> {
    pub fn new(series: &[Series<'a>], class_age: f64) -> Self {
        let mut of_cements: HashMap<_, Vec<f64>> = HashMap::new();
        for own in series {
            for early in &own.early {
                of_cements
                    .entry((own.latest.cement.as_deref(), early.age.to_bits()))
                    .or_default()
                    .extend(gain(early));
            }
        }
        let last = series.iter().filter_map(|own| own.latest.date).max();
        Self {
            class_age,
            of_cements,
            since: last.map(|last| last.saturating_sub((2 * class_age as i64).days())),
        }
    }

    /// A forecast for each of a mix's samples that are still curing.
    pub fn forecasts(
        &self,
        series: &Series<'a>,
        requirement: Option<&Requirement<'_>>,
    ) -> Vec<Forecast> {
        let pending =
            series.early.iter().filter(|early| early.is_pending && early.date >= self.since);
        let mut gains = HashMap::new();
        let mut forecasts = Vec::new();
        let mut scatters = Vec::new();
        for early in pending {
            let Gain { mean, scatter, pairs } = *gains
                .entry(early.age.to_bits())
                .or_insert_with(|| self.gain_from(early.age, series));
            let [low, strength, high] =
                [-1.645, 0.0, 1.645].map(|z| early.strength * (mean + z * scatter).exp());
            let &Early { line, date, age, .. } = early;
            forecasts.push(Forecast {
                line,
                date,
                age,
                early: early.strength,
                strength,
                low,
                high,
                pairs,
                warning: None,
            });
            scatters.push(scatter);
        }
        if let Some(requirement) = requirement.filter(|_| !forecasts.is_empty()) {
            warn(&mut forecasts, &scatters, series, requirement);
        }
        forecasts
    }

    fn gain_from(&self, age: f64, series: &Series<'a>) -> Gain {
        let own =
            Vec::from_iter(series.early.iter().filter(|early| early.age == age).filter_map(gain));
        let of_cement =
            || Gain::of(self.of_cements.get(&(series.latest.cement.as_deref(), age.to_bits()))?);
        let assumed = 0.25 * ((28.0 / age).sqrt() - (28.0 / self.class_age).sqrt());
        Gain::of(&own).or_else(of_cement).unwrap_or(Gain {
            mean: assumed,
            scatter: ASSUMED_SCATTER,
            pairs: 0,
        })
    }
}

/// Judges the mix as if the forecasts had come true, and each forecast by its chance of failing alone.
fn warn(
    forecasts: &mut [Forecast],
    scatters: &[f64],
    series: &Series<'_>,
    requirement: &Requirement<'_>,
) {
    let foretold = forecasts.iter().map(|&Forecast { line, date, strength, .. }| Sampled {
        sample: series.latest,
        line,
        date,
        strength,
        specimens: &[],
        is_trusted: true,
        revised: series.entries.last().and_then(|last| last.revised),
    });
    let mut entries = Vec::from_iter(series.entries.iter().copied().chain(foretold));
    entries.sort_by_key(|entry| entry.date);
    let verdicts = requirement.judge(&entries);
    let least = verdicts
        .iter()
        .find(|verdict| verdict.criterion == Criterion::Single)
        .map(|verdict| verdict.worst.limit);
    let mut of_means = HashMap::new();
    for verdict in verdicts.iter().filter(|verdict| verdict.criterion != Criterion::Single) {
        for failure in &verdict.failures {
            of_means.extend(failure.lines.iter().map(|&line| (line, failure)));
        }
    }
    for (forecast, scatter) in forecasts.iter_mut().zip(scatters) {
        let chance = least.map_or(0.0, |least| {
            100.0 * Normal::standard().cdf((least / forecast.strength).ln() / scatter)
        });
        forecast.warning = match of_means.get(&forecast.line) {
            _ if chance >= LEAST_CHANCE => {
                Some(format!("the chance that it fails by itself is {chance:.0} %"))
            }
            Some(failure) => Some(format!(
                "the mean of {} results with it is expected to fail",
                failure.lines.len()
            )),
            None => None,
        };
    }
}

/// For the chart of correlation: each result less its forecast by the gain of the mix's first
/// pairs, from the early age that it has most of.
pub fn misses(series: &Series<'_>) -> Vec<(usize, Option<Date>, f64)> {
    let mut ages = Vec::from_iter(
        series.early.iter().filter(|early| early.later.is_some()).map(|early| early.age),
    );
    ages.sort_by(f64::total_cmp);
    let commonest = ages.chunk_by(|a, b| a == b).max_by_key(|same| same.len()).map(|same| same[0]);
    let pairs = series.early.iter().filter(|early| Some(early.age) == commonest);
    let Some(first) = Gain::of(&Vec::from_iter(pairs.clone().filter_map(gain).take(MOST_PAIRS)))
    else {
        return Vec::new();
    };
    pairs
        .filter_map(|early| {
            Some((early.line, early.date, early.later? - early.strength * first.mean.exp()))
        })
        .collect()
}
