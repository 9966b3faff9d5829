//! A lasting fall of strength, such as a cement that has grown weaker.
//!
//! A mean over the year would hide it for months. So the likeliest change point is sought in all the
//! results together, and those before it are scaled to the level after it. A rise is not followed so
//! quickly, since a mistake there would cost safety.

use std::collections::HashMap;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::cells::YEAR;
use crate::concrete::Ingredient::Cement;
use crate::record::{Usable, days_between};
use crate::statistics::mean;
use crate::units::rounded;

/// Chance alone takes the largest t of a few hundred splits this high in about one register of a hundred.
const LEAST_EVIDENCE: f64 = 3.6;
const AT_A_KNOWN_DATE: f64 = 2.0;
/// A mix needs so many results at an age to show a change, and a new level so many days.
const FEWEST: usize = 4;

/// A fall of strength that has lasted to the end of a table.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Fall {
    /// The cement whose mixes fell. None if all fell together.
    pub cement: Option<String>,
    /// The first day of the lower level.
    #[schemars(with = "String")]
    pub start: Date,
    /// The strength since then, as a share of that before.
    pub factor: f64,
}

/// Each result's strength at the present level, and the falls that led there. A cell lists the
/// results of one mix at one age.
pub fn at_present_level(table: &Usable, cells: &[Vec<usize>]) -> (Vec<f64>, Vec<Fall>) {
    let mut strengths = Vec::from_iter(table.results.iter().map(|result| result.strength));
    let cement_of = |cell: &[usize]| {
        let materials = table.mixes[table.details[cell[0]].mix].materials.iter();
        let cements = materials.filter(|each| each.ingredient == Cement);
        cements.max_by(|a, b| a.kg.total_cmp(&b.kg))?.name.as_deref()
    };
    let mut by_cement = Vec::from_iter(cells.iter().map(|cell| (cement_of(cell), &cell[..])));
    by_cement.sort_by_key(|each| each.0);
    let named = by_cement.chunk_by(|a, b| a.0 == b.0).filter_map(|own| Some((own[0].0?, own)));

    let mut follow = |cement: Option<&str>, group: &[(_, &[usize])], known: Option<Date>| {
        let cells = group.iter().map(|each| each.1);
        let splits = splits(&samples(table, &strengths, cells.clone()));
        let &Split { start, factor, .. } = proven(&splits, known)?;
        for &index in cells.flatten() {
            if table.details[index].date.is_some_and(|date| date < start) {
                strengths[index] *= factor;
            }
        }
        Some(Fall { cement: cement.map(str::to_owned), start, factor: rounded(factor, 3) })
    };
    let mut falls: Vec<Fall> = Vec::new();
    for (cement, own) in named.clone() {
        falls.extend(follow(Some(cement), own, falls.first().map(|first| first.start)));
    }
    // A cement with few results may show a fall only at the date that a later one has given.
    if let Some(first) = falls.first().cloned() {
        let earlier = named.take_while(|each| Some(each.0) != first.cement.as_deref());
        falls.extend(earlier.filter_map(|(name, own)| follow(Some(name), own, Some(first.start))));
    }
    falls.extend(follow(None, &by_cement, None));
    (strengths, falls)
}

/// The likeliest split if it is beyond chance, or else that at a known fall's date, which needs less.
fn proven(splits: &[Split], known: Option<Date>) -> Option<&Split> {
    let likeliest = splits.iter().max_by(|a, b| a.evidence.total_cmp(&b.evidence));
    likeliest.filter(|split| split.evidence > LEAST_EVIDENCE).or_else(|| {
        let known = known?;
        let then = splits.iter().rfind(|split| split.start >= known);
        then.filter(|split| split.evidence > AT_A_KNOWN_DATE)
    })
}

/// One day's results of one mix. Its specimens and ages are one piece of evidence.
struct Sample {
    date: Date,
    mix: usize,
    /// The logarithm of its strengths, less that of their cells.
    level: f64,
}

/// The last year's samples, by date.
fn samples<'a>(
    table: &Usable,
    strengths: &[f64],
    cells: impl Iterator<Item = &'a [usize]>,
) -> Vec<Sample> {
    let mut results = Vec::new();
    for cell in cells.filter(|cell| cell.len() >= FEWEST) {
        let level = mean(cell.iter().map(|&index| strengths[index]));
        results.extend(cell.iter().filter_map(|&index| {
            let detail = &table.details[index];
            Some(((detail.date?, detail.mix), (strengths[index] / level).ln()))
        }));
    }
    results.sort_unstable_by_key(|each| each.0);
    let Some(&((newest, _), _)) = results.last() else { return Vec::new() };
    results.retain(|each| days_between(each.0.0, newest) <= YEAR);
    let sample = |own: &[((Date, usize), f64)]| {
        let (date, mix) = own[0].0;
        Sample { date, mix, level: mean(own.iter().map(|each| each.1)) }
    };
    results.chunk_by(|a, b| a.0 == b.0).map(sample).collect()
}

/// A day on which the level may have fallen.
struct Split {
    start: Date,
    factor: f64,
    /// The fall over its standard error.
    evidence: f64,
}

/// Fits a step at each day, latest first, with a level for each mix. So only a mix that has samples
/// on both sides of a day tells of it, by the weight before × after / (before + after).
fn splits(samples: &[Sample]) -> Vec<Split> {
    // For each mix: its samples, the sum of their levels, and how many are after the split.
    let mut mixes: HashMap<usize, [f64; 3]> = HashMap::new();
    for sample in samples {
        let [count, sum, _] = mixes.entry(sample.mix).or_default();
        (*count, *sum) = (*count + 1.0, *sum + sample.level);
    }
    let residuals =
        samples.iter().map(|each| each.level - mixes[&each.mix][1] / mixes[&each.mix][0]);
    let freedom = (samples.len() - mixes.len()).max(1) as f64;
    let scatter = (residuals.map(|each| each * each).sum::<f64>() / freedom).sqrt().max(1e-3);

    let (mut total, mut weight, mut splits) = (0.0, 0.0, Vec::new());
    for (days, day) in (1..).zip(samples.chunk_by(|a, b| a.date == b.date).rev()) {
        for sample in day {
            let [count, sum, after] = mixes.entry(sample.mix).or_default();
            total += sample.level - *sum / *count;
            weight += (*count - 2.0 * *after - 1.0) / *count;
            *after += 1.0;
        }
        if days >= FEWEST && weight >= 1.0 {
            let (factor, evidence) = ((total / weight).exp(), -total / (scatter * weight.sqrt()));
            splits.push(Split { start: day[0].date, factor, evidence });
        }
    }
    splits
}
