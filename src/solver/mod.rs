//! From a problem to a proven outcome. Knows no concrete.

mod choices;
mod constraint;
mod frontier;
mod incumbent;
mod inputs;
mod lp;
mod node;
mod outcome;
mod problem;
mod rows;
mod search;
mod simplex;
mod space;
mod survey;
#[cfg(test)]
mod tests;

use fearless_simd::{Level, dispatch};

pub use outcome::{Outcome, Settings, Status};
pub use problem::{Group, Input, NetworkConstraint, Problem, ProblemFormat, Row, Variable};

use crate::error::Result;
pub use crate::network::{Activation, Layer};

/// Finds the global minimum of a problem, or proves that it has no solution.
///
/// # Errors
/// The problem is malformed, past a limit of size, or has a ratio whose denominator can reach zero.
pub fn solve(problem: &Problem, settings: &Settings) -> Result<Outcome> {
    solve_below(problem, settings, None)
}

/// As [`solve`], but looks only for what beats the cost `rival` by more than the gap.
/// `Infeasible` then means that nothing does.
pub(crate) fn solve_below(
    problem: &Problem,
    settings: &Settings,
    rival: Option<f64>,
) -> Result<Outcome> {
    settings.validate()?;
    problem.validate()?;
    let cutoff = rival.map_or(f64::INFINITY, |cost| incumbent::cutoff(cost, settings.gap));
    dispatch!(Level::new(), simd => search::search(simd, problem, settings, cutoff))
}
