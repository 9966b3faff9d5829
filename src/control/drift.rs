//! A register's changes of strength, with the mixes that each touches and what would make up for it.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::cusum::{self, OF_MEAN};
use super::series::Series;
use super::signals::Direction;
use super::statistics::{short_term_std_dev, strengths};
use super::trim::{DAMPING, kg_per_mpa};
use crate::record::{Change, Register, Shared};
use crate::statistics::mean;

/// A change of strength that is beyond chance.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Drift {
    /// What the results that moved have in common.
    pub shared: Shared,
    /// Which way.
    pub direction: Direction,
    /// When the first sample of the new level was cast.
    #[schemars(with = "Option<String>")]
    pub start: Option<Date>,
    /// That sample's line.
    pub start_line: usize,
    /// When the last was, if the level has since gone back.
    #[schemars(with = "Option<String>")]
    pub end: Option<Date>,
    /// When the sample was cast at which a chart of all those results signalled it.
    #[schemars(with = "Option<String>")]
    pub date: Option<Date>,
    /// The change, in % of the strength.
    pub percent: f64,
    /// How many results show it.
    pub results: usize,
    /// The codes of their mixes.
    pub mixes: Vec<String>,
    /// For each of them, the kg/m³ of cement to add. Zero for a mix that still has a surplus or was
    /// put right since, and empty unless it is a fall that goes on.
    pub corrections: Vec<f64>,
    /// The mixes as indices.
    #[serde(skip)]
    pub(super) members: Vec<usize>,
}

impl Drift {
    /// `series_of` has each sample's mix, and `dates` its day.
    pub(super) fn new(
        change: &Change,
        register: &Register,
        dates: &[Option<Date>],
        series: &[Series<'_>],
        series_of: &[Option<usize>],
    ) -> Self {
        let (samples, values): (Vec<usize>, Vec<f64>) = change.samples.iter().copied().unzip();
        let (within, size) = (&change.within, change.factor - 1.0);
        let sigma = short_term_std_dev(&values).unwrap_or(1.0);
        let mut alarms = cusum::chart(&values, OF_MEAN, |_| sigma).alarms.into_iter();
        let alarm = alarms.find(|alarm| {
            within.contains(&alarm.fired) && (alarm.after - alarm.before) * size > 0.0
        });

        let mut mixes =
            Vec::from_iter(samples[within.clone()].iter().filter_map(|&sample| series_of[sample]));
        mixes.sort_unstable();
        mixes.dedup();
        let correction = |&mix: &usize| {
            let level = mean(strengths(&series[mix].trusted()));
            (DAMPING * -size * level * kg_per_mpa(series[mix].recipe, level)).round().max(0.0)
        };
        Self {
            shared: change.shared.clone(),
            direction: Direction::of(size),
            start: dates[samples[within.start]],
            start_line: register.observations[samples[within.start]].line,
            end: dates[samples[within.end - 1]].filter(|_| !change.goes_on()),
            date: alarm.and_then(|alarm| dates[samples[alarm.fired]]),
            percent: 100.0 * size,
            results: within.len(),
            mixes: mixes.iter().map(|&mix| series[mix].code.clone()).collect(),
            corrections: mixes
                .iter()
                .filter(|_| change.is_lasting_fall())
                .map(correction)
                .collect(),
            members: mixes,
        }
    }
}
