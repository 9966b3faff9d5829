//! The papers' data: four inputs and the 28-day strength, cleaned, split and scaled.

use nalgebra::{DMatrix, DVector};
use rand::Rng;

use super::folds::group_by_mix;
use super::quasi_newton::Task;
use crate::concrete::TestResult;
use crate::model::evaluate::{ErrorSpread, Errors};
use crate::model::formula::net::{Net, Output};
use crate::model::formula::quantity::Quantity;
use crate::model::held_out::deal;
use crate::network::{Activation, Layer};

/// A value further than this many deviations from its column's mean is an outlier.
const OUTLIER: f64 = 3.0;
pub const SUBSETS: [&str; 3] = ["training", "selection", "testing"];

/// Drops each result that is an outlier in any one input or in its strength.
pub fn without_outliers(mut results: Vec<TestResult>, inputs: &[Quantity]) -> Vec<TestResult> {
    let data = columns(&results, inputs);
    let spreads: Vec<ErrorSpread> =
        data.row_iter().map(|row| ErrorSpread::of(row.iter().copied())).collect();
    let mut samples = data.column_iter();
    results.retain(|_| {
        samples.next().is_some_and(|sample| {
            sample
                .iter()
                .zip(&spreads)
                .all(|(value, spread)| (value - spread.mean).abs() <= OUTLIER * spread.deviation)
        })
    });
    results
}

/// 60, 20 and 20 % of the mixes.
pub fn split(results: &[TestResult], random: &mut impl Rng) -> [Vec<TestResult>; 3] {
    let (grouped, mixes) = group_by_mix(results);
    let fifths = deal(mixes, 5, random);
    [0, 1, 2].map(|subset| {
        grouped
            .iter()
            .filter(|each| fifths[each.group].saturating_sub(2) == subset)
            .map(|each| each.result)
            .collect()
    })
}

/// A column for each result: its inputs, then its strength.
pub fn columns(results: &[TestResult], inputs: &[Quantity]) -> DMatrix<f64> {
    let values = results.iter().flat_map(|result| {
        inputs.iter().map(|input| input.value(&result.mix)).chain([result.strength])
    });
    DMatrix::from_iterator(inputs.len() + 1, results.len(), values)
}

/// The covariance of the rows of `data`.
pub fn covariance(data: &DMatrix<f64>) -> DMatrix<f64> {
    let means = data.column_mean();
    let centred = data.map_with_location(|row, _, value| value - means[row]);
    &centred * centred.transpose() / (data.ncols() as f64 - 1.0).max(1.0)
}

/// The principal components of the rows of `data` as rows, largest first, with their shares of the variance.
pub fn principal_components(data: &DMatrix<f64>) -> (DMatrix<f64>, Vec<f64>) {
    let decomposed = covariance(data).svd(false, true);
    let shares = &decomposed.singular_values / decomposed.singular_values.sum().max(1e-300);
    (
        decomposed.v_t.unwrap_or_else(|| DMatrix::identity(data.nrows(), data.nrows())),
        shares.iter().copied().collect(),
    )
}

/// How a paper builds its network around the trained layers.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// Scaling to ±1, principal components, and a tanh output.
    Paper2019,
    /// Scaling by mean and deviation, a linear output, and bounds on it.
    Paper2023,
}

pub struct Fitted {
    pub net: Net,
    pub losses: Vec<f64>,
    /// Each principal component's share of the variance.
    pub components: Vec<f64>,
}

impl Fitted {
    pub fn errors(&self, subset: &str, results: &[TestResult]) -> Errors {
        Errors::of(
            subset,
            &Vec::from_iter(
                results
                    .iter()
                    .map(|result| (result.strength, self.net.strength(&result.mix, result.age))),
            ),
        )
    }
}

/// Trains on `data`, as [`columns`] lays it out.
pub fn fit(
    data: &DMatrix<f64>,
    inputs: &[Quantity],
    style: Style,
    hidden: &[usize],
    epochs: u64,
    random: &mut impl Rng,
) -> Fitted {
    let count = inputs.len();
    let spreads: Vec<ErrorSpread> =
        data.row_iter().map(|row| ErrorSpread::of(row.iter().copied())).collect();
    let scale = |spread: &ErrorSpread| match style {
        Style::Paper2019 => {
            ((spread.max + spread.min) / 2.0, ((spread.max - spread.min) / 2.0).max(1e-6))
        }
        Style::Paper2023 => (spread.mean, spread.deviation.max(1e-6)),
    };
    let (centres, reaches): (Vec<f64>, Vec<f64>) = spreads.iter().map(scale).unzip();
    let scaled = data.map_with_location(|row, _, value| (value - centres[row]) / reaches[row]);
    let (mut rotation, mut components) = (DMatrix::identity(count, count), Vec::new());
    if style == Style::Paper2019 {
        (rotation, components) = principal_components(&scaled.rows(0, count).into_owned());
    }

    let targets: Vec<f64> = scaled.row(count).iter().copied().collect();
    let output = if style == Style::Paper2019 { Activation::Tanh } else { Activation::Linear };
    let task =
        Task { inputs: &(&rotation * scaled.rows(0, count)), targets: &targets, hidden, output };
    let (trained, losses) = task.train(epochs, random);

    let scaling = rotation.map_with_location(|_, input, weight| weight / reaches[input]);
    let bias = -(&scaling * DVector::from_column_slice(&centres[..count]));
    let weights = scaling.row_iter().map(|row| row.iter().copied().collect()).collect();
    let first =
        Layer { weights, bias: bias.iter().copied().collect(), activation: Activation::Linear };
    let last = Layer {
        weights: vec![vec![reaches[count]]],
        bias: vec![centres[count]],
        activation: Activation::Linear,
    };
    let layers = [vec![first], trained, vec![last]].concat();
    let output = if style == Style::Paper2019 {
        Output::Strength
    } else {
        Output::Bounded(spreads[count].min, spreads[count].max)
    };
    Fitted {
        net: Net { inputs: inputs.to_vec(), log_age: false, layers, skip: Vec::new(), output },
        losses,
        components,
    }
}
