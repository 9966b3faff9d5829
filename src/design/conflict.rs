//! Finds limits that clash, none of which can be left out.

use super::formulation::Formulation;
use super::limit::{Bound, Limit, Text};
use crate::solver::{self, Settings};
use crate::spec::Side;

/// A search for any recipe at all stops here, and its limit then stays in the conflict.
const NODE_LIMIT: u64 = 5000;

/// One side of a limit, by name.
pub type Member = (Text, Side);

/// Whether it is proven that no formulation has a recipe.
pub fn is_infeasible(formulations: &[Formulation<'_>]) -> bool {
    formulations.iter().all(|formulation| {
        let own = &formulation.setting.job.settings;
        let settings = Settings { node_limit: NODE_LIMIT.min(own.node_limit), ..own.clone() };
        // Any recipe will do, so costs would only make the search go on.
        let mut problem = formulation.problem();
        problem.objective.fill(0.0);
        solver::solve(&problem, &settings)
            .is_ok_and(|outcome| outcome.status == solver::Status::Infeasible)
    })
}

/// Sets one side of a limit in every formulation that has the limit.
pub fn rebound(
    formulations: &mut [Formulation<'_>],
    (name, side): &Member,
    change: impl Fn(&mut Option<Bound>),
) {
    let limits = formulations.iter_mut().flat_map(|formulation| &mut formulation.limits);
    limits
        .filter(|limit| limit.name == *name)
        .for_each(|limit| change(&mut limit.bounds[*side as usize]));
}

/// The limits of an irreducible conflict, each with only the sides that take part.
///
/// Limits are dropped for as long as the rest still clash. Those that a user can do least about go
/// first, so that the ones left are the ones worth naming.
pub fn irreducible(formulations: &[Formulation<'_>]) -> Vec<Limit> {
    let is_crossed =
        |limit: &&Limit| matches!(&limit.bounds, [Some(min), Some(max)] if min.value > max.value);
    let crossed = formulations[0].limits.iter().filter(is_crossed).find(|limit| {
        formulations
            .iter()
            .all(|each| each.limits.iter().filter(is_crossed).any(|own| own.name == limit.name))
    });
    if let Some(limit) = crossed {
        return vec![limit.clone()];
    }

    // Discrete choices make every proof dearer, and are seldom to blame.
    let mut kept = formulations.to_vec();
    if formulations.iter().flat_map(|each| &each.limits).any(Limit::is_discrete) {
        kept.iter_mut().for_each(|each| each.limits.retain(|limit| !limit.is_discrete()));
        if !is_infeasible(&kept) {
            kept = formulations.to_vec();
        }
    }

    let mut members: Vec<(Member, _)> = Vec::new();
    for limit in kept.iter().flat_map(|formulation| &formulation.limits) {
        for (side, bound) in limit.sides() {
            if members.iter().all(|((name, known), _)| (name, *known) != (&limit.name, side)) {
                members.push(((limit.name.clone(), side), (bound.kind, bound.key.is_some())));
            }
        }
    }
    members.sort_by_key(|(_, rank)| *rank);
    let members: Vec<Member> = members.into_iter().map(|(member, _)| member).collect();
    drop_needless(&mut kept, &members);

    let mut conflict: Vec<Limit> = Vec::new();
    for limit in kept.into_iter().flat_map(|formulation| formulation.limits) {
        if limit.sides().next().is_some() && conflict.iter().all(|known| known.name != limit.name) {
            conflict.push(limit);
        }
    }
    conflict
}

/// Drops all of `members` if the rest still clash, and otherwise tries each half.
fn drop_needless<'a>(kept: &mut Vec<Formulation<'a>>, members: &[Member]) {
    let mut without = kept.clone();
    members.iter().for_each(|member| rebound(&mut without, member, |bound| *bound = None));
    if is_infeasible(&without) {
        *kept = without;
    } else if members.len() > 1 {
        let (first, second) = members.split_at(members.len() / 2);
        drop_needless(kept, first);
        drop_needless(kept, second);
    }
}
