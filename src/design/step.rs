//! One small step from today's recipe, which a revision, a path and production control all take alike.

use super::answer::Design;
use crate::lanes::dot;
use crate::spec::{Job, Quantity, Side};

/// In %, where the spec sets no `limits.change`.
pub const USUAL_CHANGE: f64 = 5.0;
/// A smaller share of a recipe's cost is not worth a change, unless the spec says so.
pub const NOTABLE_SAVING: f64 = 0.005;

/// In %.
pub fn most_change(job: &Job) -> f64 {
    job.needs.own_bound(Quantity::Change, Side::Max).unwrap_or(USUAL_CHANGE)
}

/// The cheapest recipe near a job's own that is assured today, if it is worth a change.
pub fn first_step(job: &Job) -> Option<Design> {
    let mut job = job.variant();
    job.needs.own_limit(Quantity::Change)[Side::Max as usize] = Some(most_change(&job));
    let (costs, design) = (job.unit_costs(), job.cheapest().ok().filter(Design::succeeded)?);
    let (before, after) =
        (dot(&costs, job.recipe.as_deref()?), dot(&costs, &job.masses_of(&design)));
    (before - after > NOTABLE_SAVING * before).then_some(design)
}
