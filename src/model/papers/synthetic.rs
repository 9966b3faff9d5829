//! Synthetic rows from a smoothed bootstrap, and how like the real ones they are.

use nalgebra::{DMatrix, DVector};
use rand::Rng;
use serde::Serialize;

use super::dataset::{covariance, principal_components};
use crate::model::evaluate::ErrorSpread;

/// The noise around each real row, as a share of the data's own spread.
const BANDWIDTH: f64 = 0.2;
const BINS: usize = 12;

/// How synthetic rows compare with the real rows that they were made from.
#[derive(Clone, Debug, Serialize)]
pub struct Likeness {
    /// For each column, the Jensen–Shannon divergence in bits: 0 for the same histogram, 1 for none shared.
    pub divergence: Vec<(String, f64)>,
    /// Each principal component's share of the variance, in the real and in the synthetic rows.
    pub components: Vec<(f64, f64)>,
}

/// Draws real columns with correlated noise, shrunk so that the means and the covariance stay.
pub fn generate(real: &DMatrix<f64>, count: usize, random: &mut impl Rng) -> DMatrix<f64> {
    let (means, rows) = (real.column_mean(), real.nrows());
    let decomposed = covariance(real).symmetric_eigen();
    let shape = decomposed.eigenvectors
        * DMatrix::from_diagonal(&decomposed.eigenvalues.map(|variance| variance.max(0.0).sqrt()));
    let spreads: Vec<ErrorSpread> =
        real.row_iter().map(|row| ErrorSpread::of(row.iter().copied())).collect();
    let mut made = DMatrix::zeros(rows, count);
    for mut sample in made.column_iter_mut() {
        let parent = real.column(random.random_range(..real.ncols())) - &means;
        let noise =
            &shape * DVector::from_fn(rows, |_, _| random.random_range(-1.0..1.0) * 3_f64.sqrt());
        let drawn = &means + parent * (1.0 - BANDWIDTH * BANDWIDTH).sqrt() + noise * BANDWIDTH;
        sample
            .copy_from(&drawn.map_with_location(|row, _, value| {
                value.clamp(spreads[row].min, spreads[row].max)
            }));
    }
    made
}

pub fn likeness(
    real: &DMatrix<f64>,
    made: &DMatrix<f64>,
    names: impl Iterator<Item = String>,
) -> Likeness {
    let spreads: Vec<ErrorSpread> =
        real.row_iter().map(|row| ErrorSpread::of(row.iter().copied())).collect();
    let histogram = |data: &DMatrix<f64>, row: usize| {
        let ErrorSpread { min, max, .. } = spreads[row];
        let mut shares = [0.0; BINS];
        for value in data.row(row).iter() {
            shares[(((value - min) / (max - min) * BINS as f64) as usize).min(BINS - 1)] +=
                1.0 / data.ncols() as f64;
        }
        shares
    };
    let divergence = names
        .enumerate()
        .map(|(row, name)| (name, jensen_shannon(&histogram(real, row), &histogram(made, row))));
    let shares = |data: &DMatrix<f64>| {
        principal_components(
            &data.map_with_location(|row, _, value| value / spreads[row].deviation.max(1e-9)),
        )
        .1
    };
    Likeness {
        divergence: divergence.collect(),
        components: shares(real).into_iter().zip(shares(made)).collect(),
    }
}

fn jensen_shannon(left: &[f64], right: &[f64]) -> f64 {
    let term = |own: f64, other: f64| {
        if own > 0.0 { own * (2.0 * own / (own + other)).log2() } else { 0.0 }
    };
    left.iter().zip(right).map(|(&a, &b)| (term(a, b) + term(b, a)) / 2.0).sum()
}

#[cfg(test)]
mod tests {
    use super::jensen_shannon;

    #[test]
    fn divergence_matches_hand_arithmetic() {
        assert_eq!(jensen_shannon(&[0.5, 0.5], &[0.5, 0.5]), 0.0);
        assert_eq!(jensen_shannon(&[1.0, 0.0], &[0.0, 1.0]), 1.0);
        // The entropy of (3/4, 1/4), less half a bit.
        assert!((jensen_shannon(&[1.0, 0.0], &[0.5, 0.5]) - 0.311_278).abs() < 1e-6);
    }
}
