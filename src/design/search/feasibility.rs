//! Whether limits allow any recipe at all, whatever it costs.

use super::formulation::Formulation;
use crate::design::limits::{Choice, Common};
use crate::solver::{self, Settings, Status};
use crate::spec::Job;

/// A search that needs more nodes than this ends unknown.
const NODE_LIMIT: u64 = 5000;

/// Whether it is proven that no formulation has a recipe.
pub fn is_infeasible(formulations: &[Formulation<'_>]) -> bool {
    formulations.iter().all(|each| feasibility(each) == Status::Infeasible)
}

/// Whether some candidate is found to have a recipe, at any cost.
pub fn has_recipe(job: &Job) -> bool {
    let mut common = Common::new(job);
    let mut formulations =
        Choice::all(job).into_iter().map(|each| Formulation::new(common.candidate(each)));
    formulations.any(|each| matches!(feasibility(&each), Status::Optimal | Status::Feasible))
}

pub fn feasibility(formulation: &Formulation<'_>) -> Status {
    let own = &formulation.candidate.job.settings;
    let settings = Settings { node_limit: NODE_LIMIT.min(own.node_limit), ..own.clone() };
    // Any recipe will do, so costs would only make the search go on.
    let mut problem = formulation.problem();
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
