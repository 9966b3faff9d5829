//! Whether limits allow any recipe at all, whatever it costs.

use super::candidates::Candidates;
use super::formulation::{EndsOf, Formulation};
use crate::solver::{self, Settings, Status};
use crate::spec::Job;

/// A search that needs more nodes than this ends unknown.
const NODE_LIMIT: u64 = 5000;

/// Whether some candidate is found to have a recipe, at any cost.
pub fn has_recipe(job: &Job) -> bool {
    let candidates = Candidates::new(job);
    let status = |index| feasibility(&candidates.formulation(job, index), &|_, limit| limit.ends());
    candidates.indices().any(|index| matches!(status(index), Status::Optimal | Status::Feasible))
}

pub fn feasibility(formulation: &Formulation<'_>, ends_of: EndsOf<'_>) -> Status {
    let own = &formulation.candidate.job.settings;
    let settings = Settings { node_limit: NODE_LIMIT.min(own.node_limit), ..own.clone() };
    // Any recipe will do, so costs would only make the search go on.
    let mut problem = formulation.problem_within(ends_of);
    problem.objective.fill(0.0);
    // Without its limits a recipe could have no binder at all, and the network's ratios no value.
    let divisors = problem
        .networks
        .iter()
        .flat_map(|network| &network.inputs)
        .filter_map(|input| input.over.clone());
    let mut floors = Vec::from_iter(divisors.map(|a| solver::Row {
        name: String::new(),
        a,
        min: Some(1.0),
        max: None,
    }));
    floors.dedup();
    problem.rows.extend(floors);
    solver::solve(&problem, &settings).map_or(Status::Unknown, |outcome| outcome.status)
}
