//! Finds limits that clash, none of which can be left out.

use super::feasibility::{feasibility, is_infeasible};
use super::formulation::Formulation;
use crate::design::limits::{Bound, Limit, LimitId, LimitKind};
use crate::solver::Status;
use crate::spec::Side;

const FEW_CANDIDATES: usize = 4;
const MOST_RESTARTS: usize = 4;

/// One side of a limit.
pub type Member = (LimitId, Side);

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

    let (mut trials, ranks) = Trial::all(kept);
    let mut members = Vec::from_iter(0..ranks.len());
    members.sort_by_key(|&member| ranks[member]);
    // What is needed to rule out some candidates is needed to rule out all. So among many, only
    // those are asked that an earlier conflict let through.
    let mut asked = if trials.len() <= FEW_CANDIDATES { trials.len() } else { 1 };
    let (is_kept, is_irreducible) = loop {
        let mut is_kept = vec![true; members.len()];
        let is_irreducible = drop_needless(&mut trials[..asked], &mut is_kept, &members);
        let through =
            trials[asked..].iter_mut().position(|each| each.status(&is_kept) != Status::Infeasible);
        let Some(offset) = through else { break (is_kept, is_irreducible) };
        trials[..=asked + offset].rotate_right(1);
        // Starting again for each of very many would cost more than asking all.
        asked = if asked < MOST_RESTARTS { asked + 1 } else { trials.len() };
    };
    trials.sort_by_key(|trial| trial.owner);

    let mut conflict: Vec<(usize, Limit<'a>)> = Vec::new();
    for mut trial in trials {
        trial.keep(&is_kept);
        let Trial { owner, formulation, .. } = trial;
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

/// A formulation whose bounds can be dropped and put back.
struct Trial<'a> {
    owner: usize,
    formulation: Formulation<'a>,
    /// For each bound: its member, its limit, its side, and itself.
    bounds: Vec<(usize, usize, Side, Bound<'a>)>,
    /// The members among them that it was last proven infeasible with.
    clashing: Option<Vec<usize>>,
}

impl<'a> Trial<'a> {
    /// Also numbers the members, and gives for each how much a user can do about it.
    fn all(formulations: Vec<Formulation<'a>>) -> (Vec<Self>, Vec<(LimitKind, bool)>) {
        let (mut members, mut ranks, mut trials) = (Vec::<Member>::new(), Vec::new(), Vec::new());
        for (owner, formulation) in formulations.into_iter().enumerate() {
            let (mut bounds, mut last) = (Vec::new(), 0);
            for (index, limit) in formulation.limits.iter().enumerate() {
                for (side, bound) in limit.sides() {
                    // Formulations list their limits in much the same order.
                    let mut order = (last..members.len()).chain(0..last);
                    let known =
                        order.find(|&at| members[at].1 == side && members[at].0 == limit.id);
                    last = known.unwrap_or_else(|| {
                        members.push((limit.id.clone(), side));
                        ranks.push((bound.kind, bound.key.is_some()));
                        members.len() - 1
                    });
                    bounds.push((last, index, side, *bound));
                }
            }
            trials.push(Self { owner, formulation, bounds, clashing: None });
        }
        (trials, ranks)
    }

    fn keep(&mut self, is_kept: &[bool]) {
        for &(member, limit, side, bound) in &self.bounds {
            self.formulation.limits[limit].bounds[side as usize] = is_kept[member].then_some(bound);
        }
    }

    fn status(&mut self, is_kept: &[bool]) -> Status {
        if self
            .clashing
            .as_ref()
            .is_some_and(|members| members.iter().all(|&member| is_kept[member]))
        {
            return Status::Infeasible;
        }
        self.keep(is_kept);
        let status = feasibility(&self.formulation);
        if status == Status::Infeasible {
            let members = self.bounds.iter().map(|&(member, ..)| member);
            self.clashing = Some(members.filter(|&member| is_kept[member]).collect());
        }
        status
    }
}

/// Drops all of `members` if the rest still clash, and otherwise tries each half. Returns whether
/// each one that stays is proven to be needed.
fn drop_needless(trials: &mut [Trial<'_>], is_kept: &mut [bool], members: &[usize]) -> bool {
    members.iter().for_each(|&member| is_kept[member] = false);
    let mut statuses = trials.iter_mut().map(|trial| trial.status(is_kept)).enumerate();
    let Some((position, status)) = statuses.find(|&(_, status)| status != Status::Infeasible)
    else {
        return true;
    };
    // The candidate that came through is the likeliest to do so again.
    trials[..=position].rotate_right(1);
    members.iter().for_each(|&member| is_kept[member] = true);
    if members.len() <= 1 {
        return status != Status::Unknown;
    }
    let (first, second) = members.split_at(members.len() / 2);
    drop_needless(trials, is_kept, first) & drop_needless(trials, is_kept, second)
}
