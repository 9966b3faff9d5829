//! The changes of strength that a register shows, and what the results that moved have in common.
//! Calibration and production control both take them from here.

use indexmap::{IndexMap, IndexSet};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::register::Register;
use super::sample::Observation;
use super::suspects::Suspect;
use crate::concrete::maturity::{WARMTH, age_step};
use crate::statistics::mean;
use crate::statistics::steps::{Point, find_steps};

/// What the results that change together have in common.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case", tag = "kind", content = "name")]
#[non_exhaustive]
pub enum Shared {
    /// A cement, by its name.
    Cement(String),
    /// A works.
    Works(String),
    /// One mix, by its code.
    Mix(String),
    /// Nothing that the table records: all results moved, as with the weather or the press.
    Everything,
}

impl std::fmt::Display for Shared {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Cement(name) => write!(out, "the cement {name}"),
            Self::Works(name) => write!(out, "the works {name}"),
            Self::Mix(code) => write!(out, "the mix {code}"),
            Self::Everything => out.write_str("all mixes"),
        }
    }
}

impl Shared {
    pub(crate) fn holds(&self, sample: &Observation) -> bool {
        match self {
            Self::Cement(name) => sample.cement.as_deref() == Some(name),
            Self::Works(name) => sample.works.as_deref() == Some(name),
            Self::Mix(code) => sample.code.as_ref() == Some(code),
            Self::Everything => true,
        }
    }
}

/// A step in the strength of some samples that neither chance nor their temperature explains.
#[derive(Clone, Debug)]
pub struct Change {
    pub shared: Shared,
    /// The new level over the old.
    pub factor: f64,
    /// All the samples that have this in common, in the order of casting: each one's index, and the
    /// logarithm of its strength over its recipe's usual one.
    pub samples: Vec<(usize, f64)>,
    /// The places among them that have the new level.
    pub within: std::ops::Range<usize>,
}

impl Change {
    pub fn goes_on(&self) -> bool {
        self.within.end == self.samples.len()
    }

    pub fn is_lasting_fall(&self) -> bool {
        self.factor < 1.0 && self.goes_on()
    }
}

impl Register {
    /// Each sample's day of casting or, if it has none, that of the row above.
    pub(crate) fn dates_in_order(&self) -> Vec<Option<Date>> {
        let mut last = self.observations.iter().find_map(|sample| sample.date);
        Vec::from_iter(self.observations.iter().map(|sample| {
            last = sample.date.or(last);
            last
        }))
    }

    /// By their first day. `recipe_of` has each sample's recipe, and `slips` the results to leave out, in order.
    pub(crate) fn changes(&self, recipe_of: &[Option<usize>], slips: &[Suspect]) -> Vec<Change> {
        let (samples, dates) = (&self.observations, self.dates_in_order());
        let (series_of, levels) = self.levels(recipe_of, slips);
        let mut order = Vec::from_iter((0..samples.len()).filter(|&index| levels[index].is_some()));
        // Samples of one day go by their ids, so that the order of the rows changes nothing.
        order.sort_by_key(|&index| (dates[index], samples[index].date.map(|_| samples[index].id)));

        let mut temperatures = order.iter().filter_map(|&index| samples[index].fresh.temperature);
        let mut temperature = temperatures.next().unwrap_or(0.0);
        let points = Vec::from_iter(order.iter().map(|&index| {
            temperature = samples[index].fresh.temperature.unwrap_or(temperature);
            Point {
                series: series_of[index],
                value: levels[index].unwrap_or(0.0),
                covariate: temperature,
            }
        }));

        let by = |name: fn(&Observation) -> Option<&str>, shared: fn(String) -> Shared| {
            let mut groups: IndexMap<&str, Vec<usize>> = IndexMap::new();
            for (place, &index) in order.iter().enumerate() {
                name(&samples[index])
                    .into_iter()
                    .for_each(|name| groups.entry(name).or_default().push(place));
            }
            groups.sort_unstable_keys();
            groups.into_iter().map(move |(name, members)| (shared(name.to_owned()), members))
        };
        // Of groups with the same samples, the first stays.
        let groups = [(Shared::Everything, Vec::from_iter(0..order.len()))]
            .into_iter()
            .chain(by(|sample| sample.code.as_deref(), Shared::Mix))
            .chain(by(|sample| sample.cement.as_deref(), Shared::Cement))
            .chain(by(|sample| sample.works.as_deref(), Shared::Works));
        let mut distinct = IndexMap::new();
        groups.for_each(|(shared, members)| _ = distinct.entry(members).or_insert(shared));
        let (groups, names): (Vec<_>, Vec<_>) = distinct.into_iter().unzip();

        let mut changes = Vec::new();
        find_steps(points, &groups, WARMTH, |step, points| {
            changes.push(Change {
                shared: names[step.group].clone(),
                factor: step.size.exp(),
                samples: groups[step.group]
                    .iter()
                    .map(|&place| (order[place], points[place].value))
                    .collect(),
                within: step.within.clone(),
            });
        });
        changes.sort_by_key(|change| dates[change.samples[change.within.start].0]);
        changes
    }

    /// Each sample's series, which is its recipe at its works, and the logarithm of its strengths over
    /// that series' means at their ages. So an early result counts until the later one has come.
    fn levels(
        &self,
        recipe_of: &[Option<usize>],
        slips: &[Suspect],
    ) -> (Vec<usize>, Vec<Option<f64>>) {
        let (mut all_series, mut sums) = (IndexSet::new(), IndexMap::<_, [f64; 2]>::new());
        let (mut series_of, mut logs) = (Vec::new(), Vec::new());
        for (index, sample) in self.observations.iter().enumerate() {
            let class = sample.class.as_deref().filter(|_| recipe_of[index].is_none());
            let series = all_series
                .insert_full((
                    recipe_of[index],
                    sample.code.as_deref(),
                    class,
                    sample.works.as_deref(),
                ))
                .0;
            series_of.push(series);
            for (number, test) in sample.tests.iter().enumerate() {
                if slips
                    .binary_search_by_key(&(index, number), |slip| (slip.sample, slip.test))
                    .is_err()
                {
                    let (entry, log) = (sums.entry((series, age_step(test.age))), test.mean().ln());
                    logs.push((index, entry.index(), log));
                    let [sum, count] = entry.or_default();
                    (*sum, *count) = (*sum + log, *count + 1.0);
                }
            }
        }
        logs.retain(|&(_, group, log)| sums[group][1] > 1.0 && log.is_finite());
        let mut levels = vec![None; self.observations.len()];
        for own in logs.chunk_by(|a, b| a.0 == b.0) {
            levels[own[0].0] = Some(mean(
                own.iter().map(|&(_, group, log)| log - sums[group][0] / sums[group][1]),
            ));
        }
        (series_of, levels)
    }
}
