//! Cumulative sums (Page, 1954), in the tabular form that equals the V-mask of CEN/TR 16369.
//!
//! A register states no target, so it is the mean of the results before each run of the sum. It is
//! frozen while the sum is above zero, so a drift does not move it. A mean of m results is itself
//! uncertain, which would raise false alarms: a sum of n deviations from it has the variance
//! n σ² (1 + n/m), and is scaled back by that. The run lengths are then those of a known target.

use crate::statistics::steps::likeliest_start;

/// Results before a chart begins, which give its first target.
const FEWEST_FOR_TARGET: usize = 8;
const FEWEST_FOR_LEVEL: usize = 4;
/// Results after a signal, which show whether the new level lasted.
const HINDSIGHT: usize = 15;

/// A V-mask, in standard deviations.
#[derive(Clone, Copy, Debug)]
pub struct Mask {
    pub decision_interval: f64,
    pub slope: f64,
}

pub const OF_MEAN: Mask = Mask { decision_interval: 8.1, slope: 1.0 / 6.0 };
pub const OF_RANGE: Mask = Mask { decision_interval: 8.5, slope: 1.0 / 10.0 };

/// A change that the mask has found. Places are indices among the values.
#[derive(Clone, Copy, Debug)]
pub struct Alarm {
    pub fired: usize,
    /// The likeliest first value of the new level.
    pub start: usize,
    pub before: f64,
    pub after: f64,
    /// How many values `after` is the mean of.
    pub count: usize,
    /// Whether the values that follow stayed nearer to the new level. True if none follow.
    pub lasted: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Chart {
    pub alarms: Vec<Alarm>,
    /// For each value, the sums for a rise and for a fall, in standard deviations.
    pub sums: Vec<[f32; 2]>,
}

/// Means of any stretch of some values.
struct Totals(Vec<f64>);

impl Totals {
    fn new(values: &[f64]) -> Self {
        let running = values.iter().scan(0.0, |sum, value| {
            *sum += value;
            Some(*sum)
        });
        Self([0.0].into_iter().chain(running).collect())
    }

    fn mean(&self, start: usize, end: usize) -> f64 {
        (self.0[end] - self.0[start]) / (end - start) as f64
    }
}

/// Charts some values. `sigma` gives their standard deviation while the target is as given.
pub fn chart(values: &[f64], mask: Mask, sigma: impl Fn(f64) -> f64) -> Chart {
    let totals = Totals::new(values);
    let mut chart = Chart { alarms: Vec::new(), sums: vec![[0.0; 2]; values.len()] };
    // Where the present level began, and where each side's sum last left zero.
    let (mut level, mut runs) = (0, [FEWEST_FOR_TARGET; 2]);
    for index in FEWEST_FOR_TARGET..values.len() {
        for (side, sign) in [1.0, -1.0].into_iter().enumerate() {
            let (run, end) = (runs[side], index + 1);
            if run > index {
                continue;
            }
            let (known, count) = ((run - level) as f64, (end - run) as f64);
            let target = totals.mean(level, run);
            let deviations = sign * count * (totals.mean(run, end) - target) / sigma(target);
            let sum = deviations / (1.0 + count / known).sqrt() - mask.slope * count;
            if sum.is_nan() || sum <= 0.0 {
                runs[side] = end;
                continue;
            }
            chart.sums[index][side] = sum as f32;
            if sum > mask.decision_interval {
                let alarm = alarm(values, &totals, level, run, index, sign);
                level = if alarm.lasted { alarm.start } else { level };
                runs = [end; 2];
                chart.alarms.push(alarm);
            }
        }
    }
    chart
}

fn alarm(
    values: &[f64],
    totals: &Totals,
    level: usize,
    run: usize,
    fired: usize,
    sign: f64,
) -> Alarm {
    let next = (fired + 1 + HINDSIGHT).min(totals.0.len() - 1);
    let (old, new) = (totals.mean(level, run), totals.mean(run, fired + 1));
    let lasted =
        next == fired + 1 || sign * (totals.mean(fired + 1, next) - (old + new) / 2.0) > 0.0;
    let end = if lasted { next } else { fired + 1 };
    // One odd value is no level, so a new one is given a few.
    let earliest = run.saturating_sub(HINDSIGHT).max(level + 1);
    let starts = earliest - level..fired.min(end - FEWEST_FOR_LEVEL).max(earliest) + 1 - level;
    let start = likeliest_start(&values[level..end], starts).map_or(run, |start| level + start);
    Alarm {
        fired,
        start,
        before: totals.mean(level, start),
        after: totals.mean(start, end),
        count: end - start,
        lasted,
    }
}
