//! One small step from today's recipe, which a revision, a path and production control all take alike.

use super::answer::Design;
use super::limits::Candidate;
use crate::error::Result;
use crate::lanes::dot;
use crate::spec::{Job, Objective, Quantity, Side};

/// In %, where the spec sets no `limits.change`.
pub const USUAL_CHANGE: f64 = 5.0;
/// A smaller share of a recipe's cost is not worth a change, unless the spec says so.
pub const NOTABLE_SAVING: f64 = 0.005;
/// In kg, what rounding may add to the water.
const WATER_STEP: f64 = 1.0;

/// In %.
pub fn most_change(job: &Job) -> f64 {
    job.needs.own_bound(Quantity::Change, Side::Max).unwrap_or(USUAL_CHANGE)
}

/// The cheapest recipe within a job's limit of change that adds no water beyond the optimum's, unless it must.
/// Where that limit holds the cement up, water in the reducer's place would only have to come out again.
pub fn step(job: &Job) -> Result<Design> {
    let job = job.ready();
    let cheapest = job.cheapest()?;
    let water = |kg: &[f64]| Candidate::of_recipe(&job, kg).mixing_water().value(kg);
    let today = job
        .recipe
        .as_deref()
        .filter(|_| cheapest.succeeded() && !matches!(job.objective, Objective::Change));
    let Some(today) = today.map(water) else { return Ok(cheapest) };
    let wetter = water(&job.masses_of(&cheapest));
    if wetter <= today {
        return Ok(cheapest);
    }
    let most = job
        .with_any_change()
        .optimum()
        .map_or(today, |best| today.max(water(&best.kg) + WATER_STEP));
    if wetter <= most {
        return Ok(cheapest);
    }
    let mut drier = job.variant();
    drier.needs.own_limit(Quantity::Water)[Side::Max as usize] = Some(most);
    Ok(drier.cheapest().ok().filter(Design::succeeded).unwrap_or(cheapest))
}

impl Job {
    pub(crate) fn with_any_change(&self) -> Self {
        let mut job = self.variant();
        job.needs.limits.retain(|limit| limit.quantity != Quantity::Change);
        job
    }
}

/// The step from a job's recipe that is assured today, if it is worth a change.
pub fn first_step(job: &Job) -> Option<Design> {
    let mut job = job.variant();
    job.needs.own_limit(Quantity::Change)[Side::Max as usize] = Some(most_change(&job));
    let (costs, design) = (job.unit_costs(), step(&job).ok().filter(Design::succeeded)?);
    let (before, after) =
        (dot(&costs, job.recipe.as_deref()?), dot(&costs, &job.masses_of(&design)));
    (before - after > NOTABLE_SAVING * before).then_some(design)
}
