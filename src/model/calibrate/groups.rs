//! Results gathered by recipe, age and circumstances. Their number narrows a group's mean, and nothing else.

use crate::concrete::maturity::{STANDARD_TEMPERATURE, age_step};
use crate::concrete::{Mix, air};
use crate::model::formula::curve::AgeScale;
use crate::model::strength::{Circumstances, Summary};
use crate::record::{Usable, days_between};
use crate::statistics::{mean, median, range, std_dev};
use crate::units::rounded;

/// A result counts half as much as one that is this many days newer.
const HALF_LIFE: f64 = 90.0;
const YEAR: f64 = 365.0;
/// Results are taken together within so many kelvins of fresh concrete.
const TEMPERATURE_STEP: f64 = 8.0;
/// A result counts as at most this many times the median of its recipe's. A low one counts in full.
const HIGHEST: f64 = 1.25;
/// The deviation of ln strength that seasons and deliveries give a plant, and the days over which they last.
const SEASON: f64 = 0.04;
const SEASON_DAYS: f64 = 90.0;
/// Results without dates are taken to have been cast this many days apart.
const PACE: f64 = 3.0;

/// A table's results at the plant's present level.
pub struct Results<'a> {
    pub table: &'a Usable,
    strengths: Vec<f64>,
    /// How many days before the newest each was cast.
    days_old: Vec<f64>,
    /// The indices of the results of each recipe at each age, in the order of the recipes.
    pub by_age: Vec<Vec<usize>>,
}

/// The results of one recipe at one age that were cast and cured alike.
#[derive(Clone, Debug)]
pub struct Group {
    /// Its index among the table's mixes.
    pub mix: usize,
    /// The indices of its results in the table.
    pub members: Vec<usize>,
    pub age: f64,
    pub circumstances: Circumstances,
    /// The means of its masses and of its strengths, with the newest weighing most.
    pub masses: Mix,
    pub mean: f64,
    pub count: usize,
    pub effective_size: f64,
    pub std_dev: Option<f64>,
    /// How long before the table's newest result its own newest lies.
    pub years_old: f64,
}

impl<'a> Results<'a> {
    /// `present` is what a result's strength would be today, over what it was.
    pub fn new(
        table: &'a Usable,
        present: impl Fn(usize) -> f64,
        is_wanted: impl Fn(f64) -> bool,
    ) -> Self {
        let (results, details) = (&table.results, &table.details);
        let key = |&index: &usize| (details[index].mix, age_step(results[index].age));
        let mut order =
            Vec::from_iter((0..results.len()).filter(|&index| is_wanted(results[index].age)));
        order.sort_by_cached_key(key);
        let by_age = Vec::from_iter(order.chunk_by(|a, b| key(a) == key(b)).map(<[usize]>::to_vec));
        let mut strengths = Vec::from_iter(
            (0..results.len()).map(|index| results[index].strength * present(index)),
        );
        for members in by_age.iter().filter(|members| members.len() > 2) {
            let most = HIGHEST * median(members.iter().map(|&index| strengths[index]));
            members.iter().for_each(|&index| strengths[index] = strengths[index].min(most));
        }
        let newest = details.iter().filter_map(|detail| detail.date).max();
        let days_old = details.iter().map(|detail| {
            detail.date.zip(newest).map_or(0.0, |(date, newest)| days_between(date, newest))
        });
        Self { table, strengths, days_old: days_old.collect(), by_age }
    }

    /// In the order of their recipes. Works are told apart if `by_works`.
    pub fn groups(&self, by_works: bool) -> Vec<Group> {
        let key = |&index: &usize| {
            let detail = &self.table.details[index];
            let step = |celsius: Option<f64>| {
                celsius.map(|celsius| (celsius / TEMPERATURE_STEP).floor() as i32)
            };
            (
                detail.works.filter(|_| by_works),
                step(detail.temperature),
                step(detail.conditions.temperature),
            )
        };
        let mut groups = Vec::new();
        for mut members in self.by_age.iter().cloned() {
            members.sort_by_cached_key(key);
            groups.extend(
                members
                    .chunk_by(|a, b| key(a) == key(b))
                    .map(|own| self.group(own, key(&own[0]).0)),
            );
        }
        groups
    }

    fn group(&self, members: &[usize], works: Option<usize>) -> Group {
        let (results, details) = (&self.table.results, &self.table.details);
        let (youngest, _) = range(members.iter().map(|&index| self.days_old[index]));
        let weights = Vec::from_iter(
            members.iter().map(|&index| ((youngest - self.days_old[index]) / HALF_LIFE).exp2()),
        );
        let (total, weighted) = (weights.iter().sum::<f64>(), members.iter().zip(&weights));
        let mean_of = |value: &dyn Fn(usize) -> f64| {
            weighted.clone().map(|(&index, weight)| weight * value(index)).sum::<f64>() / total
        };
        let mut masses = Mix::default();
        weighted
            .clone()
            .for_each(|(&index, weight)| masses.add(weight / total, &results[index].mix));
        let warmth = mean_of(&|index| {
            details[index].temperature.map_or(0.0, |celsius| celsius - STANDARD_TEMPERATURE)
        });
        let heat = AgeScale::gained(details[members[0]].age, results[members[0]].age);
        let recent = Vec::from_iter(self.last_year(members).map(|index| self.strengths[index]));
        Group {
            mix: details[members[0]].mix,
            members: members.to_vec(),
            age: rounded(mean(members.iter().map(|&index| results[index].age)), 3),
            circumstances: Circumstances {
                works,
                warmth,
                heat,
                entrained_air: mean_of(&|index| details[index].entrained_air),
            },
            masses,
            mean: mean_of(&|index| self.strengths[index]),
            count: recent.len(),
            effective_size: total * total
                / weights.iter().map(|weight| weight * weight).sum::<f64>(),
            std_dev: std_dev(&recent),
            years_old: youngest / YEAR,
        }
    }

    fn last_year<'m>(&'m self, members: &'m [usize]) -> impl Iterator<Item = usize> + Clone + 'm {
        let (youngest, _) = range(members.iter().map(|&index| self.days_old[index]));
        members.iter().copied().filter(move |&index| self.days_old[index] <= youngest + YEAR)
    }

    /// The last year's results of one recipe at one age, and on how many days they were cast. `level`
    /// is the logarithm of what a works gives, which is no part of the scatter. Also gives its mean.
    pub fn summary(
        &self,
        members: &[usize],
        level: impl Fn(Option<usize>) -> f64,
    ) -> (Summary, usize, f64) {
        let (results, details, recent) =
            (&self.table.results, &self.table.details, self.last_year(members));
        let usual = mean(recent.clone().map(|index| level(details[index].works)));
        let present = Vec::from_iter(
            recent
                .clone()
                .map(|index| self.strengths[index] * (usual - level(details[index].works)).exp()),
        );
        let recorded = Vec::from_iter(recent.clone().map(|index| {
            results[index].strength * air::strength_factor(details[index].entrained_air)
        }));
        let mut days = Vec::from_iter(recent.map(|index| details[index].date));
        days.sort_unstable();
        days.dedup();
        let summary = Summary {
            age: rounded(mean(members.iter().map(|&index| results[index].age)), 3),
            count: present.len(),
            mean: mean(&present),
            std_dev: std_dev(&present),
            measured: (recorded != present).then(|| (mean(&recorded), std_dev(&recorded))),
            predicted: None,
        };
        (summary, days.len(), usual)
    }

    /// The deviation of ln strength that the record is too short to have seen. The level wanders as an
    /// Ornstein–Uhlenbeck process, and this is the deviation of its mean over the record's span.
    pub fn season(&self) -> f64 {
        let undated = self
            .table
            .details
            .chunk_by(|a, b| a.line == b.line)
            .filter(|own| own[0].date.is_none())
            .count();
        // A stray early date makes no long record, so the span is that of evenly spread days with this deviation.
        let span = 12_f64.sqrt() * std_dev(&self.days_old).unwrap_or(0.0);
        let spans = span.max(PACE * undated as f64).max(1.0) / SEASON_DAYS;
        rounded(SEASON * (2.0 * (spans + (-spans).exp_m1())).sqrt() / spans, 4)
    }
}
