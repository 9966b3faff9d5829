//! From a candidate's limits to problems for the solver, and from their outcomes to one optimum.

mod candidates;
pub mod conflict;
pub mod feasibility;
mod formulation;
mod projection;
mod tangent;

pub use candidates::{Candidates, Formulations};
pub use formulation::{EndsOf, Formulation};
pub use tangent::LinearRow;

use crate::solver::Status;

/// The cheapest recipe of one formulation, before rounding.
#[derive(Clone)]
pub struct Optimum {
    /// The candidate's index.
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
