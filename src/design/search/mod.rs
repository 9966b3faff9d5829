//! From a candidate's limits to problems for the solver, and from their outcomes to one optimum.

pub mod conflict;
pub mod feasibility;
mod formulation;
mod projection;
mod tangent;

pub use formulation::Formulation;
pub use tangent::LinearRow;

use crate::error::Result;
use crate::solver::{self, Settings, Status};

/// So many problems are set up at once, which bounds the memory that they take.
const PROBLEMS_AT_ONCE: usize = 16;

/// The cheapest recipe of one formulation, before rounding.
#[derive(Clone)]
pub struct Optimum {
    /// The formulation's index.
    pub chosen: usize,
    pub kg: Vec<f64>,
    pub objective: f64,
}

/// What the search of several formulations found and proved.
pub struct Search {
    pub best: Option<Optimum>,
    pub bound: f64,
    pub status: Status,
    pub nodes: u64,
}

/// Solves each formulation, with the best so far as a cut-off.
pub fn optimise(formulations: &[Formulation<'_>], settings: &Settings) -> Result<Search> {
    let (mut best, mut bound, mut proven, mut nodes) = (None, f64::INFINITY, true, 0);
    let mut rival = None;
    for (batch, some) in formulations.chunks(PROBLEMS_AT_ONCE).enumerate() {
        let problems = Vec::from_iter(some.iter().map(Formulation::problem));
        let (index, outcome) = solver::solve_cheapest(&problems, settings, rival)?;
        let chosen = batch * PROBLEMS_AT_ONCE + index;
        bound = bound.min(outcome.bound.unwrap_or(f64::INFINITY));
        proven &= outcome.status.is_proven();
        nodes += outcome.nodes;
        if let Some((mut kg, objective)) = outcome.x.zip(outcome.objective)
            && rival.is_none_or(|rival| objective < rival)
        {
            kg.truncate(formulations[chosen].costs.len());
            (best, rival) = (Some(Optimum { chosen, kg, objective }), Some(objective));
            bound = bound.min(objective);
        }
    }
    Ok(Search { status: Status::new(best.is_some(), proven), best, bound, nodes })
}
