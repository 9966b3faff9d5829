//! Finds limits that clash, none of which can be left out.

use super::candidates::Formulations;
use super::feasibility::feasibility;
use crate::design::limits::{Limit, LimitId, LimitKind};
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
pub fn irreducible<'a>(formulations: &Formulations<'a>) -> Conflict<'a> {
    let is_crossed = |limit: &&Limit<'_>| matches!(&limit.bounds, [Some(min), Some(max)] if min.value > max.value);
    let first = formulations.get(0);
    let crossed = first.limits.iter().filter(is_crossed).find(|limit| {
        formulations
            .iter()
            .all(|each| each.limits.iter().filter(is_crossed).any(|own| own.id == limit.id))
    });
    if let Some(limit) = crossed {
        return Conflict { limits: vec![(0, limit.clone())], is_irreducible: true };
    }

    // Discrete choices make every proof dearer, and are seldom to blame.
    let (mut trials, ranks) = Trial::all(formulations);
    let mut at_first = Vec::from_iter(ranks.iter().map(|rank| !rank.is_discrete));
    if at_first.contains(&false)
        && trials.iter_mut().any(|each| each.status(&at_first) != Status::Infeasible)
    {
        at_first.fill(true);
    }
    let mut members = Vec::from_iter((0..ranks.len()).filter(|&member| at_first[member]));
    members.sort_by_key(|&member| (ranks[member].kind, ranks[member].has_key));
    // What is needed to rule out some candidates is needed to rule out all. So among many, only
    // those are asked that an earlier conflict let through.
    let mut asked = if trials.len() <= FEW_CANDIDATES { trials.len() } else { 1 };
    let (is_kept, is_irreducible) = loop {
        let mut is_kept = at_first.clone();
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
    for Trial { owner, members, .. } in trials {
        for (limit, own) in formulations.get(owner).limits.iter().zip(members) {
            let bounds = [0, 1].map(|side| {
                limit.bounds[side]
                    .filter(|_| own[side].is_some_and(|member| is_kept[member as usize]))
            });
            if bounds.iter().all(Option::is_none) {
                continue;
            }
            let limit = Limit { bounds, ..limit.clone() };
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

/// What a member is. A user can do least about those of the first kinds, and those without a key.
struct Rank {
    kind: LimitKind,
    has_key: bool,
    is_discrete: bool,
}

/// A formulation whose bounds can be dropped and put back.
struct Trial<'f, 'a> {
    formulations: &'f Formulations<'a>,
    owner: usize,
    /// For each side of each of its limits.
    members: Vec<[Option<u32>; 2]>,
    /// The members among them that it was last proven infeasible with.
    clashing: Option<Vec<u32>>,
}

impl<'f, 'a> Trial<'f, 'a> {
    /// Also numbers the members.
    fn all(formulations: &'f Formulations<'a>) -> (Vec<Self>, Vec<Rank>) {
        let (mut known, mut ranks, mut trials) = (Vec::<Member>::new(), Vec::new(), Vec::new());
        for (owner, formulation) in formulations.iter().enumerate() {
            let mut last = 0;
            let mut number = |limit: &Limit<'_>, side: Side| {
                let bound = limit.bound(side)?;
                // Formulations list their limits in much the same order.
                let mut order = (last..known.len()).chain(0..last);
                last = order
                    .find(|&at| known[at].1 == side && known[at].0 == limit.id)
                    .unwrap_or_else(|| {
                        known.push((limit.id.clone(), side));
                        ranks.push(Rank {
                            kind: bound.kind,
                            has_key: bound.key.is_some(),
                            is_discrete: limit.is_discrete(),
                        });
                        known.len() - 1
                    });
                Some(last as u32)
            };
            let members =
                formulation.limits.iter().map(|limit| Side::BOTH.map(|side| number(limit, side)));
            trials.push(Self { formulations, owner, members: members.collect(), clashing: None });
        }
        (trials, ranks)
    }

    fn status(&mut self, is_kept: &[bool]) -> Status {
        let keeps = |member: &u32| is_kept[*member as usize];
        if self.clashing.as_ref().is_some_and(|members| members.iter().all(keeps)) {
            return Status::Infeasible;
        }
        let status = feasibility(&self.formulations.get(self.owner), &|index, limit| {
            [0, 1].map(|side| self.members[index][side].filter(keeps).and(limit.ends()[side]))
        });
        if status == Status::Infeasible {
            self.clashing =
                Some(self.members.iter().flatten().flatten().copied().filter(keeps).collect());
        }
        status
    }
}

/// Drops all of `members` if the rest still clash, and otherwise tries each half. Returns whether
/// each one that stays is proven to be needed.
fn drop_needless(trials: &mut [Trial<'_, '_>], is_kept: &mut [bool], members: &[usize]) -> bool {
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
