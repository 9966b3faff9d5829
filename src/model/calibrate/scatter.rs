//! A plant's standard deviation, from the results that repeat a recipe.

use crate::concrete::maturity::age_step;
use crate::model::strength::{Growth, Summary};
use crate::units::rounded;

/// Repeated results give the plant's standard deviation from these degrees of freedom on.
const LEAST_FREEDOM: f64 = 14.0;
/// Specimens of one batch differ by up to about this share (ACI 214R). Less scatter than that is
/// believed of production only where dates show that the results are of many days.
const WITHIN_A_TEST: f64 = 0.045;
/// In MPa. Rows that repeat one figure measure nothing.
const LEAST_STD_DEV: f64 = 0.5;
/// Plants lie between a constant deviation and a constant share: the prior mean of the power,
/// and its deviation.
const POWER: (f64, f64) = (0.5, 0.35);

/// The pooled deviation in MPa and its growth, if the results measure production. Each summary comes
/// with the number of days on which its results were cast.
pub fn measure(summaries: &[(Summary, usize)]) -> Option<(f64, Growth)> {
    // Early results scatter less.
    let mature = summaries.iter().filter(|(summary, _)| age_step(summary.age) >= 0);
    let repeated = Vec::from_iter(
        mature.filter_map(|(summary, days)| Some((summary, summary.std_dev?, days))),
    );
    let total = |term: &dyn Fn(f64, f64) -> f64| -> f64 {
        repeated
            .iter()
            .map(|&(summary, own, _)| (summary.count as f64 - 1.0) * term(summary.mean, own))
            .sum()
    };
    let freedom = Some(total(&|_, _| 1.0)).filter(|&freedom| freedom >= LEAST_FREEDOM)?;
    let pooled = (total(&|_, own| own * own) / freedom).sqrt();
    let mean = (total(&|mean, _| mean.ln()) / freedom).exp();
    let between_days: usize = repeated.iter().map(|(.., days)| days.saturating_sub(1)).sum();
    let least = if between_days as f64 >= LEAST_FREEDOM { 0.0 } else { WITHIN_A_TEST * mean };
    if pooled <= least.max(LEAST_STD_DEV) {
        return None;
    }
    // One step of Fisher's scoring from a constant deviation, with the prior.
    let score = total(&|level, own| (level / mean).ln() * ((own / pooled).powi(2) - 1.0));
    let (information, prior) =
        (2.0 * total(&|level, _| (level / mean).ln().powi(2)), POWER.1.powi(-2));
    let power = ((score + prior * POWER.0) / (information + prior)).clamp(0.0, 1.0);
    // Variances were pooled, so the strong mixes weigh more in the strength that this deviation is of.
    let mean = (total(&|mean, _| mean * mean) / freedom).sqrt();
    Some((rounded(pooled, 2), Growth { mean: rounded(mean, 1), power: rounded(power, 2) }))
}
