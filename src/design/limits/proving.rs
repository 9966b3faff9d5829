//! What a recipe's own results must show, and what it means for a design if they do not.

use crate::model::response::{Level, Response};
use crate::spec::{Job, StrengthTarget};

/// EN 206 judges continuous production on this many results, and ACI 301 takes a deviation from them.
pub const ENOUGH_RESULTS: usize = 15;

/// The mean that the standard asks of so many results with this deviation.
pub fn standards_mean(job: &Job, target: &StrengthTarget, count: usize, std_dev: f64) -> f64 {
    let Some(class) = target.class.filter(|_| !target.is_outright) else { return target.mean };
    job.needs.standard.target().mean_in_production(class, std_dev, count, job.model.specimen())
}

/// The mean with which they also assure the class.
pub fn proving_mean(job: &Job, target: &StrengthTarget, count: usize, std_dev: f64) -> f64 {
    let by_standard = standards_mean(job, target, count, std_dev);
    let Some(class) = target.class.filter(|_| !target.is_outright) else { return by_standard };
    // The next result scatters about a mean that is itself known only from these.
    let spread = std_dev * (1.0 + 1.0 / count as f64).sqrt();
    by_standard.max(class.on(job.model.specimen()) + target.z.unwrap_or(0.0) * spread)
}

/// The margin takes each recipe's miss for chance. But a recipe that the model would offer for this
/// target, or that is being revised, tells what its neighbours will do. Gives the least share of their
/// prediction that such recipes reach, of those whose miss a predicted mean of `required` does not cover.
pub fn share_reached(
    job: &Job,
    target: &StrengthTarget,
    response: &Response,
    required: f64,
) -> Option<f64> {
    let today = job.recipe.as_deref().filter(|_| job.is_revision());
    let today =
        today.and_then(|kg| Some((response.own_results(kg)?, response.value(Level::Mean, kg))));
    let offered = response.tested_recipes().filter(|&(_, predicted)| predicted >= target.mean);
    let shares = offered.chain(today).filter_map(|(own, predicted)| {
        let std_dev =
            own.std_dev.filter(|_| own.count >= ENOUGH_RESULTS && own.mean < predicted)?;
        let share = own.mean / predicted;
        (own.mean.max(share * required) < proving_mean(job, target, own.count, std_dev))
            .then_some(share)
    });
    shares.reduce(f64::min)
}
