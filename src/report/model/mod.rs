//! The layout of a model's card, and of what training, calibration, prediction and evaluation found.

mod card;
mod fitting;
mod judging;
mod procedure;
mod table;

pub(super) use table::column_blocks;

use super::chart::{Chart, Marks};
use super::{Block, Table, capitalised, fixed};
use crate::model::Model;
use crate::model::card::Correlations;
use crate::model::evaluate::misses;
use crate::model::evaluate::{ErrorSpread, Errors};
use crate::statistics::range;
use crate::text;
use crate::units::{Dimension, Units, trimmed};

const MOST_PLOTTED: usize = 2000;

/// Named facts, without those that are absent.
#[derive(Default)]
struct Facts(Vec<(String, String)>);

impl Facts {
    fn add(&mut self, name: &str, fact: impl Into<Option<String>>) {
        self.0.extend(fact.into().map(|fact| (name.to_owned(), fact)));
    }
}

impl From<Facts> for Block {
    fn from(facts: Facts) -> Self {
        Self::Facts(facts.0)
    }
}

fn percent(share: f64) -> String {
    format!("{} %", trimmed(100.0 * share, 1))
}

fn results_of_mixes(results: usize, mixes: usize) -> String {
    format!("{} of {}", text::count(results, "result"), text::count(mixes, "mix"))
}

fn fixed_or_empty(value: Option<f64>, decimals: usize) -> String {
    value.map(|value| fixed(value, decimals)).unwrap_or_default()
}

/// A strength in MPa with so many decimals, or in whole psi.
fn stress(mpa: Option<f64>, decimals: usize, units: Units) -> String {
    fixed_or_empty(
        mpa.map(|mpa| mpa / Dimension::Strength.size(units)),
        if units == Units::Si { decimals } else { 0 },
    )
}

/// A row of a table: a label, and then its cells.
fn row(label: &str, cells: impl Iterator<Item = String>) -> Vec<String> {
    [label.to_owned()].into_iter().chain(cells).collect()
}

fn warning(model: &Model) -> Block {
    Block::Warnings(Vec::from_iter(model.file().provenance.warning.clone()))
}

fn note(text: Option<&str>) -> Block {
    Block::Paragraphs(Vec::from_iter(text.map(str::to_owned)))
}

/// From pairs of a measured and a predicted strength.
fn fit_charts(pairs: &[(f64, f64)], units: Units) -> Vec<Chart> {
    if pairs.is_empty() {
        return Vec::new();
    }
    let (size, unit) = (Dimension::Strength.size(units), Dimension::Strength.symbol(units));
    let pairs = &Vec::from_iter(
        pairs.iter().map(|(measured, predicted)| (measured / size, predicted / size)),
    )[..];
    let (low, high) = range(pairs.iter().map(|(measured, _)| *measured));
    let plotted = pairs.iter().copied().step_by(pairs.len().div_ceil(MOST_PLOTTED));
    let scatter = Chart::new(
        "Predicted against measured",
        &format!("Measured, {unit}"),
        &format!("Predicted, {unit}"),
    )
    .with("", Marks::Points(plotted.collect()))
    .with("", Marks::Line(vec![(low, low), (high, high)]));
    let histogram = Chart::new("Errors", &format!("Predicted less measured, {unit}"), "Results")
        .with("", Marks::histogram(&Vec::from_iter(misses(pairs))));
    vec![scatter, histogram]
}

fn correlations(Correlations { names, matrix }: &Correlations) -> Block {
    let headers = row("", names.iter().map(|name| format!(">{name}")));
    let rows = names.iter().zip(matrix);
    let rows = rows.map(|(name, values)| row(name, values.iter().map(|&value| fixed(value, 2))));
    Block::Table(Table { shaded: true, ..Table::new(&headers, rows.collect()) })
}

/// A column for each set of results.
fn errors(sets: &[&Errors], units: Units) -> Block {
    let measure =
        |name: &str, show: &dyn Fn(&Errors) -> String| row(name, sets.iter().map(|set| show(set)));
    let (size, unit) = (Dimension::Strength.size(units), Dimension::Strength.symbol(units));
    let mut rows = vec![
        measure("Results", &|set| set.count.to_string()),
        measure(&format!("RMSE, {unit}"), &|set| stress(Some(set.rmse), 2, units)),
        measure(&format!("Bias, {unit}"), &|set| stress(Some(set.bias), 2, units)),
        measure("R²", &|set| share_of_variance(set.r2)),
    ];
    // The papers' measures, which have meaning only in their units.
    if units == Units::Si {
        rows.extend([
            measure("Sum squared", &|set| fixed(set.sum_squared, 0)),
            measure("Mean squared", &|set| fixed(set.mean_squared, 1)),
            measure("Normalised squared", &|set| share_of_variance(set.normalised_squared)),
            measure("Minkowski", &|set| fixed(set.minkowski, 0)),
        ]);
    }
    rows.push(measure(&format!("{unit}: least / mean / most"), &|set| {
        spread(set.absolute, size, usize::from(units == Units::Si))
    }));
    rows.push(measure("%: least / mean / most", &|set| spread(set.percentage, 1.0, 0)));
    let headers = measure("", &|set| format!(">{}", capitalised(&set.subset)));
    Block::Table(Table::new(&headers, rows))
}

/// Empty where the results do not vary.
fn share_of_variance(share: f64) -> String {
    fixed_or_empty(share.is_finite().then_some(share), 3)
}

fn spread(spread: ErrorSpread, size: f64, decimals: usize) -> String {
    let [min, mean, max, deviation] = [spread.min, spread.mean, spread.max, spread.deviation]
        .map(|value| fixed(value / size, decimals));
    format!("{min} / {mean} / {max} ± {deviation}")
}
