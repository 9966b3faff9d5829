//! A lasting fall of strength, such as a cement that has grown weaker.
//!
//! A mean over the year would hide it for months. So the likeliest change point is sought in all the
//! results together, and those before it are scaled to the level after it. A rise is not followed so
//! quickly, since a mistake there would cost safety.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use crate::concrete::Ingredient::Cement;
use crate::lab::Usable;
use crate::statistics::{Totals, mean, std_dev};
use crate::units::rounded;

/// Chance alone takes the largest t of a few hundred splits this high in about one register of a hundred.
const LEAST_EVIDENCE: f64 = 3.6;
/// A mix needs so many results at an age to show a change, and a level so many samples.
const FEWEST: usize = 4;
/// Only the last year counts.
const HOURS: i64 = 365 * 24;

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
    let named = by_cement.chunk_by(|a, b| a.0 == b.0).filter(|own| own[0].0.is_some());
    let groups = named.map(|own| (own[0].0, own)).chain([(None, &by_cement[..])]);

    let mut falls = Vec::new();
    for (cement, group) in groups {
        let cells = group.iter().map(|each| each.1);
        let Some((start, factor)) = find(table, &strengths, cells.clone()) else { continue };
        for &index in cells.flatten() {
            if table.details[index].date.is_some_and(|date| date < start) {
                strengths[index] *= factor;
            }
        }
        falls.push(Fall { cement: cement.map(str::to_owned), start, factor: rounded(factor, 3) });
    }
    (strengths, falls)
}

/// The start and the factor of a fall in some cells.
fn find<'a>(
    table: &Usable,
    strengths: &[f64],
    cells: impl Iterator<Item = &'a [usize]>,
) -> Option<(Date, f64)> {
    let mut shares = Vec::new();
    for cell in cells.filter(|cell| cell.len() >= FEWEST) {
        let level = mean(cell.iter().map(|&index| strengths[index]));
        shares.extend(cell.iter().filter_map(|&index| {
            let detail = &table.details[index];
            Some(((detail.date?, detail.mix), strengths[index] / level))
        }));
    }
    let newest = shares.iter().map(|each| each.0.0).max()?;
    shares.retain(|each| newest.duration_since(each.0.0).as_hours() <= HOURS);
    shares.sort_unstable_by_key(|each| each.0);
    // The specimens and the ages of one day's mix are one piece of evidence.
    let samples = shares.chunk_by(|a, b| a.0 == b.0);
    let (dates, values): (Vec<Date>, Vec<f64>) =
        samples.map(|own| (own[0].0.0, mean(own.iter().map(|each| each.1)))).unzip();

    let (totals, end) = (Totals::new(&values), values.len());
    let evidence = |start: usize| -totals.contrast(0, start, end);
    let starts = (FEWEST..=end.checked_sub(FEWEST)?).filter(|&at| dates[at - 1] < dates[at]);
    let start = starts.max_by(|&a, &b| evidence(a).total_cmp(&evidence(b)))?;
    (evidence(start) > LEAST_EVIDENCE * std_dev(&values)?.max(1e-3))
        .then(|| (dates[start], totals.mean(start, end) / totals.mean(0, start)))
}
