//! Summaries of numbers, steps in their level, and linear regression. None of it knows concrete.

pub mod posterior;
pub mod regression;
pub mod steps;

use std::borrow::Borrow;

/// NaN if there are no values.
pub fn mean(values: impl IntoIterator<Item: Borrow<f64>>) -> f64 {
    let values = values.into_iter().map(|value| *value.borrow());
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// The sum of the squared deviations from the mean.
pub fn squares(values: &[f64]) -> f64 {
    let mean = mean(values);
    values.iter().map(|value| (value - mean).powi(2)).sum()
}

/// Of a sample, so with n − 1. None for fewer than two values.
pub fn std_dev(values: &[f64]) -> Option<f64> {
    (values.len() > 1).then(|| (squares(values) / (values.len() - 1) as f64).sqrt())
}

/// The least and the greatest.
pub fn range(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::INFINITY, f64::NEG_INFINITY), |(min, max), value| {
        (min.min(value), max.max(value))
    })
}

pub fn root_mean_square(values: impl Iterator<Item = f64>) -> Option<f64> {
    Some(mean(values.map(|value| value * value)).sqrt()).filter(|root| !root.is_nan())
}

/// Pearson's correlation, and zero where a side does not vary.
pub fn correlation(pairs: &[(f64, f64)]) -> f64 {
    let left = mean(pairs.iter().map(|pair| pair.0));
    let right = mean(pairs.iter().map(|pair| pair.1));
    let moment = |term: fn(f64, f64) -> f64| {
        pairs.iter().map(|pair| term(pair.0 - left, pair.1 - right)).sum::<f64>()
    };
    let scale = (moment(|a, _| a * a) * moment(|_, b| b * b)).sqrt();
    if scale > 0.0 { moment(|a, b| a * b) / scale } else { 0.0 }
}

/// Of an even number, the mean of the middle two. NaN if there are no values.
pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_unstable_by(f64::total_cmp);
    let middle = values.len().saturating_sub(1) / 2..(values.len() / 2 + 1).min(values.len());
    mean(&values[middle])
}

/// Straight between points that rise in x, and level beyond them.
pub fn interpolate(points: &[(f64, f64)], x: f64) -> Option<f64> {
    let gains = points.array_windows().map(|&[(from, low), (to, high)]| {
        ((x - from) / (to - from)).clamp(0.0, 1.0) * (high - low)
    });
    Some(points.first()?.1 + gains.sum::<f64>())
}
