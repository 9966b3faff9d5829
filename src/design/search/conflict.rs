//! Finds limits that clash, none of which can be left out.

use super::formulation::Formulation;
use crate::design::limits::{Bound, Limit, LimitId};
use crate::solver::{self, Settings, Status};
use crate::spec::Side;

/// A search for any recipe at all stops here, and its limit then stays in the conflict.
const NODE_LIMIT: u64 = 5000;

/// One side of a limit.
pub type Member = (LimitId, Side);

/// Whether it is proven that no formulation has a recipe.
pub fn is_infeasible(formulations: &[Formulation<'_>]) -> bool {
    feasibility(formulations) == Status::Infeasible
}

/// The first status that is not `Infeasible`, if there is one.
fn feasibility(formulations: &[Formulation<'_>]) -> Status {
    let status = |formulation: &Formulation<'_>| {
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
    };
    formulations
        .iter()
        .map(status)
        .find(|&status| status != Status::Infeasible)
        .unwrap_or(Status::Infeasible)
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

pub struct Conflict<'a> {
    /// Each with only the sides that take part, and with the index of a formulation that has it.
    /// Where the candidates' bounds differ, it has the loosest.
    pub limits: Vec<(usize, Limit<'a>)>,
    /// False if a search ran out of budget, so that a limit may be in it needlessly.
    pub is_irreducible: bool,
}

/// An irreducible infeasible subset, by Junker's QuickXplain.
///
/// Limits are dropped for as long as the rest still clash. Those that a user can do least about go
/// first, so that the ones left are the ones worth naming.
pub fn irreducible<'a>(formulations: &[Formulation<'a>]) -> Conflict<'a> {
    let is_crossed = |limit: &&Limit<'_>| matches!(&limit.bounds, [Some(min), Some(max)] if min.value > max.value);
    let crossed = formulations[0].limits.iter().filter(is_crossed).find(|limit| {
        formulations
            .iter()
            .all(|each| each.limits.iter().filter(is_crossed).any(|own| own.id == limit.id))
    });
    if let Some(limit) = crossed {
        return Conflict { limits: vec![(0, limit.clone())], is_irreducible: true };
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
    let is_irreducible = drop_needless(&mut kept, &members);

    let mut conflict: Vec<(usize, Limit<'a>)> = Vec::new();
    for (owner, formulation) in kept.into_iter().enumerate() {
        for limit in formulation.limits.into_iter().filter(|limit| limit.sides().next().is_some()) {
            let Some((_, known)) = conflict.iter_mut().find(|(_, known)| known.id == limit.id)
            else {
                conflict.push((owner, limit));
                continue;
            };
            for (side, bound) in limit.sides() {
                if known
                    .bound(side)
                    .is_none_or(|old| (bound.value - old.value) * side.outward() > 0.0)
                {
                    known.bounds[side as usize] = Some(*bound);
                }
            }
        }
    }
    Conflict { limits: conflict, is_irreducible }
}

/// Drops all of `members` if the rest still clash, and otherwise tries each half. Returns whether
/// each one that stays is proven to be needed.
fn drop_needless(kept: &mut Vec<Formulation<'_>>, members: &[Member]) -> bool {
    let mut without = kept.clone();
    members.iter().for_each(|member| rebound(&mut without, member, |bound| *bound = None));
    match feasibility(&without) {
        Status::Infeasible => {
            *kept = without;
            true
        }
        status if members.len() <= 1 => status != Status::Unknown,
        _ => {
            let (first, second) = members.split_at(members.len() / 2);
            drop_needless(kept, first) & drop_needless(kept, second)
        }
    }
}
