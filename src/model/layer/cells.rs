//! Results gathered by mix and age. Their number narrows a cell's mean, and nothing else.

use jiff::civil::Date;

use super::Summary;
use super::fall::{self, Fall};
use crate::concrete::{MATURE_AGE, air};
use crate::record::{Usable, days_between};
use crate::statistics::{mean, std_dev};
use crate::units::rounded;

/// Ages within half this of each other in their logarithms are one: 27 to 30 days, say.
const AGE_STEP: f64 = 0.14;
/// A result counts half as much as one that is this many days newer.
const HALF_LIFE: f64 = 90.0;
pub const YEAR: f64 = 365.0;

#[derive(Clone, Debug)]
pub struct Cell {
    /// Its index among the table's mixes.
    pub mix: usize,
    /// The indices of its results in the table.
    pub members: Vec<usize>,
    /// Of the last year's results.
    pub summary: Summary,
    /// On how many days those were cast, as far as dates show.
    pub days: usize,
    /// The mean in MPa with the newest results weighing most, and how many results that is worth.
    pub recent_mean: f64,
    pub worth: f64,
    /// How long before the table's newest result that mean lies.
    pub years_old: f64,
}

pub fn age_step(days: f64) -> i32 {
    ((days / MATURE_AGE).ln() / AGE_STEP).round() as i32
}

impl Cell {
    /// The cells of a table, in the order of their mixes, at the level after any falls.
    pub fn all(table: &Usable) -> (Vec<Self>, Vec<Fall>) {
        let newest = table.details.iter().filter_map(|detail| detail.date).max();
        let results = table.results.iter().zip(&table.details).enumerate();
        let keys =
            results.map(|(index, (result, detail))| (detail.mix, age_step(result.age), index));
        let mut keys = Vec::from_iter(keys);
        keys.sort_unstable();
        let cells = keys.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1));
        let cells = Vec::from_iter(cells.map(|cell| Vec::from_iter(cell.iter().map(|key| key.2))));
        let (strengths, falls) = fall::at_present_level(table, &cells);
        (cells.into_iter().map(|cell| Self::of(table, &strengths, cell, newest)).collect(), falls)
    }

    fn of(table: &Usable, strengths: &[f64], members: Vec<usize>, newest: Option<Date>) -> Self {
        let days_old = |index: usize| {
            let dates = newest.zip(table.details[index].date);
            dates.map_or(0.0, |(newest, date)| days_between(date, newest))
        };
        let dated = members.iter().map(|&index| (index, days_old(index)));
        let dated = Vec::from_iter(dated);
        let youngest = dated.iter().map(|each| each.1).fold(f64::INFINITY, f64::min);
        let (mut weights, mut squares, mut strength, mut days) = (0.0, 0.0, 0.0, 0.0);
        for &(index, own_days) in &dated {
            let weight = ((youngest - own_days) / HALF_LIFE).exp2();
            (weights, squares) = (weights + weight, squares + weight * weight);
            (strength, days) = (strength + weight * strengths[index], days + weight * own_days);
        }
        let last_year = dated.iter().filter(|each| each.1 <= youngest + YEAR);
        let (last_year, mut cast): (Vec<usize>, Vec<f64>) = last_year.copied().unzip();
        let present = Vec::from_iter(last_year.iter().map(|&index| strengths[index]));
        let recorded = Vec::from_iter(last_year.iter().map(|&index| {
            table.results[index].strength * air::strength_factor(table.details[index].entrained_air)
        }));
        cast.sort_unstable_by(f64::total_cmp);
        cast.dedup();
        Self {
            mix: table.details[members[0]].mix,
            summary: Summary {
                age: rounded(mean(members.iter().map(|&index| table.results[index].age)), 3),
                count: last_year.len(),
                mean: mean(&present),
                std_dev: std_dev(&present),
                measured: (recorded != present).then(|| (mean(&recorded), std_dev(&recorded))),
            },
            days: cast.len(),
            members,
            recent_mean: strength / weights,
            worth: weights * weights / squares,
            years_old: days / weights / YEAR,
        }
    }

    /// Of the only mix, from its summary alone.
    pub fn of_summary(summary: Summary) -> Self {
        let (recent_mean, worth) = (summary.mean, summary.count as f64);
        Self {
            mix: 0,
            members: Vec::new(),
            summary,
            days: summary.count,
            recent_mean,
            worth,
            years_old: 0.0,
        }
    }
}
