//! Finds limits that clash, none of which can be left out.

use super::formulation::Formulation;
use crate::design::limits::{Bound, Limit, LimitId};
use crate::solver::{self, Settings};
use crate::spec::Side;

/// A search for any recipe at all stops here, and its limit then stays in the conflict.
const NODE_LIMIT: u64 = 5000;

/// One side of a limit.
pub type Member = (LimitId, Side);

/// Whether it is proven that no formulation has a recipe.
pub fn is_infeasible(formulations: &[Formulation<'_>]) -> bool {
    formulations.iter().all(|formulation| {
        let own = &formulation.candidate.job.settings;
        let settings = Settings { node_limit: NODE_LIMIT.min(own.node_limit), ..own.clone() };
        // Any recipe will do, so costs would only make the search go on.
        let mut problem = formulation.problem();
        problem.objective.fill(0.0);
        solver::solve(&problem, &settings)
            .is_ok_and(|outcome| outcome.status == solver::Status::Infeasible)
    })
}

/// Sets one side of a limit in every formulation that has the limit.
pub fn rebound<'a>(
    formulations: &mut [Formulation<'a>],
    (id, side): &Member,
    change: impl Fn(&mut Option<Bound<'a>>),
) {
    let limits = formulations.iter_mut().flat_map(|formulation| &mut formulation.limits);
    limits
        .filter(|limit| limit.id == *id)
        .for_each(|limit| change(&mut limit.bounds[*side as usize]));
}

/// The limits of an irreducible conflict, each with only the sides that take part, and
/// with the index of a formulation that has it.
///
/// Limits are dropped for as long as the rest still clash. Those that a user can do least about go
/// first, so that the ones left are the ones worth naming.
pub fn irreducible<'a>(formulations: &[Formulation<'a>]) -> Vec<(usize, Limit<'a>)> {
    let is_crossed = |limit: &&Limit<'_>| matches!(&limit.bounds, [Some(min), Some(max)] if min.value > max.value);
    let crossed = formulations[0].limits.iter().filter(is_crossed).find(|limit| {
        formulations
            .iter()
            .all(|each| each.limits.iter().filter(is_crossed).any(|own| own.id == limit.id))
    });
    if let Some(limit) = crossed {
        return vec![(0, limit.clone())];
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
            if members.iter().all(|((id, known), _)| (id, *known) != (&limit.id, side)) {
                members.push(((limit.id.clone(), side), (bound.kind, bound.key.is_some())));
            }
        }
    }
    members.sort_by_key(|(_, rank)| *rank);
    let members: Vec<Member> = members.into_iter().map(|(member, _)| member).collect();
    drop_needless(&mut kept, &members);

    let mut conflict: Vec<(usize, Limit<'a>)> = Vec::new();
    for (owner, formulation) in kept.into_iter().enumerate() {
        for limit in formulation.limits.into_iter().filter(|limit| limit.sides().next().is_some()) {
            if conflict.iter().all(|(_, known)| known.id != limit.id) {
                conflict.push((owner, limit));
            }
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
