//! The correction itself, as a straight line in logarithms.
//!
//! The logarithm of measured over predicted strength is fitted by a level and a slope, both shrunk
//! towards no change. The error is the Bayesian predictive one: it starts from a prior worth a few
//! mixes, and allows for how little is known of the level and of the scatter itself.

use crate::model::strength::Z_95;
use crate::model::train::folds::Grouped;

/// How far another plant's level and slope are expected to lie from the model's.
const LEVEL_PRIOR: f64 = 0.3;
const SLOPE_PRIOR: f64 = 0.25;
/// The scatter between mixes that is expected after calibration, and the mixes that this is worth.
const SCATTER_PRIOR: f64 = 0.13;
pub const PRIOR_WORTH: f64 = 4.0;
/// Keeps the correction increasing, and so the model monotone.
const SLOPES: [f64; 2] = [0.3, 2.0];

/// A result, in logarithms.
pub struct Point {
    predicted: f64,
    /// Measured over predicted.
    pub miss: f64,
    mix: usize,
    /// The results of one mix share one unit of weight, since they share its error.
    weight: f64,
}

pub struct Line {
    pub centre: f64,
    pub level: f64,
    pub slope: f64,
    pub slope_error: f64,
    /// The deviation of a new result at the centre, widened so that ±1.645 of it holds 90 %.
    pub error: f64,
}

/// Weighted sums of 1, x, y, x², xy and y², where x is the prediction and y the miss.
#[derive(Clone, Copy, Default)]
struct Sums([f64; 6]);

impl Point {
    pub fn all(results: &[Grouped], mixes: usize, predictions: &[f64]) -> Vec<Self> {
        let mut repeats = vec![0.0_f64; mixes];
        results.iter().for_each(|each| repeats[each.group] += 1.0);
        let point = |(each, predicted): (&Grouped, &f64)| Self {
            predicted: predicted.ln(),
            miss: each.result.strength.ln() - predicted.ln(),
            mix: each.group,
            weight: repeats[each.group].recip(),
        };
        results.iter().zip(predictions).map(point).collect()
    }
}

impl Line {
    pub fn through(points: &[Point]) -> Self {
        Sums::of(points).line()
    }

    /// In MPa, from the logarithm of the model's prediction.
    pub fn strength(&self, predicted: f64) -> f64 {
        (predicted + self.level + self.slope * (predicted - self.centre)).exp()
    }
}

/// Each point's strength by the line through the other mixes.
pub fn held_out(points: &[Point], mixes: usize) -> Vec<f64> {
    let mut without = vec![Sums::of(points); mixes];
    points.iter().for_each(|point| without[point.mix].add(point, -1.0));
    points.iter().map(|point| without[point.mix].line().strength(point.predicted)).collect()
}

impl Sums {
    fn of(points: &[Point]) -> Self {
        let mut sums = Self::default();
        points.iter().for_each(|point| sums.add(point, 1.0));
        sums
    }

    fn add(&mut self, point: &Point, sign: f64) {
        let (x, y) = (point.predicted, point.miss);
        crate::lanes::add_scaled(
            &mut self.0,
            sign * point.weight,
            &[1.0, x, y, x * x, x * y, y * y],
        );
    }

    fn line(self) -> Line {
        let [count, x, y, xx, xy, yy] = self.0;
        let (centre, level) = (x / count, y / count);
        let (xx, xy, yy) = ((xx - x * centre).max(0.0), xy - x * level, (yy - y * level).max(0.0));
        let prior_squares = PRIOR_WORTH * SCATTER_PRIOR * SCATTER_PRIOR;
        let (mut variance, mut slope, mut freedom) = (SCATTER_PRIOR.powi(2), 0.0, PRIOR_WORTH);
        // The slope's shrinkage and the scatter depend on each other, and settle in a few rounds.
        for _ in 0..5 {
            let precision = xx + variance / SLOPE_PRIOR.powi(2);
            slope = (xy / precision).clamp(SLOPES[0] - 1.0, SLOPES[1] - 1.0);
            freedom = PRIOR_WORTH + count - 1.0 - xx / precision;
            variance = (prior_squares + yy - 2.0 * slope * xy + slope * slope * xx) / freedom;
        }
        let level_precision = count + variance / LEVEL_PRIOR.powi(2);
        let widening = student_over_normal(freedom);
        Line {
            centre,
            level: level * count / level_precision,
            slope,
            slope_error: widening * (variance / (xx + variance / SLOPE_PRIOR.powi(2))).sqrt(),
            error: widening * (variance * (1.0 + level_precision.recip())).sqrt(),
        }
    }
}

/// Student's 95 % quantile over the normal one, by its series in the degrees of freedom.
fn student_over_normal(freedom: f64) -> f64 {
    let square = Z_95 * Z_95;
    1.0 + (square + 1.0) / (4.0 * freedom)
        + (5.0 * square * square + 16.0 * square + 3.0) / (96.0 * freedom * freedom)
}
