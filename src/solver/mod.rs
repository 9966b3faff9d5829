//! From a problem to a proven outcome. Knows no concrete.

mod branching;
mod choices;
mod constraint;
mod cut;
mod descent;
mod features;
mod floor;
mod frontier;
mod incumbent;
mod layout;
mod local;
mod lp;
mod nearest;
mod node;
mod nonlinear;
mod norm;
mod outcome;
mod pool;
mod presolve;
mod problem;
mod scaling;
mod simplex;
mod space;
mod statement;
mod tableau;
mod tangents;
#[cfg(test)]
mod tests;
mod tightening;

use bumpalo::Bump;
use fearless_simd::Simd;

pub(crate) use outcome::Floor;
pub use outcome::{Nearest, Outcome, Settings, Status};
pub use problem::{
    Group, Input, NetworkConstraint, Norm, NormRow, Problem, ProblemFormat, Row, Variable,
};

use crate::error::Result;
use crate::lanes::{Arena, with_simd};
pub use crate::network::{Activation, Layer};
use branching::BranchAndBound;

/// Enough for most problems, so that they allocate once.
const FIRST_ARENA_BYTES: usize = 48 << 10;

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
    Ok(solve_cheapest(&[problem], settings, rival)?.1)
}

/// As [`solve_below`], for the least of several problems. Gives the index of the one that holds
/// the solution, if there is one.
pub(crate) fn solve_cheapest(
    problems: &[&Problem],
    settings: &Settings,
    rival: Option<f64>,
) -> Result<(usize, Outcome)> {
    settings.validate()?;
    problems.iter().try_for_each(|problem| problem.validate())?;
    let cutoff = rival.map_or(f64::INFINITY, |cost| cost - incumbent::gap_at(cost, settings.gap));
    with_simd!(simd => search_all(simd, problems, settings, cutoff))
}

/// A quick floor under the costs of a problem, or nothing if it is found to have no solution.
pub(crate) fn floor(problem: &Problem) -> Result<Option<Floor>> {
    problem.validate()?;
    let bump = Bump::with_capacity(FIRST_ARENA_BYTES);
    with_simd!(simd => floor::floor(Arena { simd, bump: &bump }, problem))
}

/// The least value of `norm` within a problem's bounds and rows, to within 1e-3, or nothing if they
/// leave no point. The problem's objective, networks, norms, groups and `least` amounts play no
/// part, and nor does the `max` of `norm`.
///
/// # Errors
/// The problem or the norm is malformed, or past a limit of size.
pub fn least_norm(problem: &Problem, norm: &Norm) -> Result<Option<Nearest>> {
    problem.validate()?;
    norm.validate(problem.variables.len()).map_err(|error| error.under("norm"))?;
    let bump = Bump::with_capacity(FIRST_ARENA_BYTES);
    Ok(with_simd!(simd => nearest::nearest(Arena { simd, bump: &bump }, problem, norm)))
}

/// Searches every problem locally before it proves any, so that each proof has the best cut-off.
fn search_all<S: Simd>(
    simd: S,
    problems: &[&Problem],
    settings: &Settings,
    mut cutoff: f64,
) -> Result<(usize, Outcome)> {
    let deadline = settings.stop_at();
    let bump = Bump::with_capacity(FIRST_ARENA_BYTES * problems.len().min(2));
    let mut searches = bumpalo::collections::Vec::with_capacity_in(problems.len(), &bump);
    for (index, problem) in problems.iter().enumerate() {
        if let Some(search) =
            BranchAndBound::start(Arena { simd, bump: &bump }, problem, settings, cutoff)?
        {
            cutoff = search.incumbent.cutoff;
            searches.push((index, search));
        }
    }
    let mut cheapest = (0, Outcome::new(None, cutoff, true, 0));
    // The last to find a point holds the best one, and so is likeliest to improve on it.
    let leader = searches.iter().rposition(|(_, search)| search.incumbent.cost.is_finite());
    searches[..leader.map_or(0, |leader| leader + 1)].reverse();
    for (index, search) in &mut searches {
        search.incumbent.cutoff = cutoff;
        if cheapest.1.absorb(search.finish(settings, deadline)) {
            cheapest.0 = *index;
        }
        cutoff = search.incumbent.cutoff;
    }
    Ok(cheapest)
}
