//! Summaries of numbers.

/// NaN if there are no values.
pub fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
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
    mean(values[middle].iter().copied())
}
