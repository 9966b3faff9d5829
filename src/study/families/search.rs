//! The shared choices that make a family's volume cheapest.
//!
//! Each cement and reducer has a bound: its members' optima with free shares. Where that can still win, a
//! pattern search moves the shares. It is a local search, from the members' own optima.

use rayon::prelude::*;

use super::shared::{Shared, with_only};
use crate::concrete::{Kind, Material};
use crate::spec::Job;

/// Points of a share. A material enters only by the large ones, since traces are not allowed.
const STEPS: [f64; 7] = [16.0, 8.0, 4.0, 2.0, 1.0, 0.5, 0.25];
const LEAST_ENTRY: f64 = 8.0;
/// The members whose own optima are tried as a start, and the starts that are searched from.
const MOST_STARTS: usize = 8;
const SEARCHES: usize = 2;
/// A smaller share of the cost is the solver's noise.
const LEAST_GAIN: f64 = 2e-5;

/// The members without a recipe, and the cost of the others.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Score(usize, f64);

impl Score {
    const WORST: Self = Self(usize::MAX, 0.0);

    fn of(costs: impl Iterator<Item = Option<f64>>) -> Self {
        costs.fold(Self(0, 0.0), |Self(missing, sum), cost| {
            cost.map_or(Self(missing + 1, sum), |cost| Self(missing, sum + cost))
        })
    }

    fn beats(self, other: Self) -> bool {
        Self(self.0, self.1 + LEAST_GAIN * self.1.abs()) < other
    }
}

/// One cement with one reducer.
struct Pairing {
    /// Each member's cost for its volume, with free shares.
    floors: Vec<Option<f64>>,
    starts: Vec<Shared>,
}

/// `members` has each one's volume and job.
pub fn best(members: &[(f64, &Job)]) -> Option<Shared> {
    let mut stock = Vec::<&Material>::new();
    for material in members
        .iter()
        .flat_map(|(_, job)| job.materials().iter().filter(|each| job.needs.is_usable(each)))
    {
        stock.extend(stock.iter().all(|known| known.id != material.id).then_some(material));
    }
    let ids = |kind: Kind| {
        stock.iter().filter(move |each| each.kind == kind).map(|each| each.id.as_str())
    };
    let mut reducers = Vec::from_iter(ids(Kind::WaterReducer).map(Some));
    reducers.extend(reducers.is_empty().then_some(None));
    let pairs = Vec::from_iter(
        ids(Kind::Cement).flat_map(|cement| reducers.iter().map(move |&reducer| (cement, reducer))),
    );
    let mut pairings: Vec<Pairing> = pairs
        .par_iter()
        .map(|&(cement, reducer)| Pairing::new(members, &stock, cement, reducer))
        .collect();
    pairings.sort_by(|a, b| a.bound().partial_cmp(&b.bound()).unwrap_or(std::cmp::Ordering::Equal));

    let mut best = (Score::WORST, None);
    for pairing in pairings {
        let score = |start: &Shared| (pairing.score(members, start, Score::WORST), start.clone());
        let is_open = pairing.bound().beats(best.0);
        let mut starts: Vec<_> = pairing.starts.par_iter().filter(|_| is_open).map(score).collect();
        starts.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(std::cmp::Ordering::Equal));
        // Starts with the same materials lead to the same place.
        let mut seen = Vec::new();
        starts.retain(|(_, start)| {
            let used = Vec::from_iter(start.groups.iter().flatten().map(|own| own.1 > 0.0));
            !seen.contains(&used) && !seen.push_mut(used).is_empty()
        });
        for (score, shared) in
            starts.into_iter().take(SEARCHES).map(|start| pairing.descend(members, start))
        {
            if score.beats(best.0) {
                best = (score, Some(shared));
            }
        }
    }
    best.1
}

impl Pairing {
    fn new(
        members: &[(f64, &Job)],
        stock: &[&Material],
        cement: &str,
        reducer: Option<&str>,
    ) -> Self {
        let optima = Vec::from_iter(
            members.iter().map(|(_, job)| with_only(job, cement, reducer).optimum()),
        );
        let kg = |member: usize, id: &str| {
            let index = members[member].1.plant.index_of("", id).ok();
            optima[member].as_ref().zip(index).map_or(0.0, |(best, index)| best.kg[index])
        };
        let made = Vec::from_iter((0..members.len()).filter(|&member| optima[member].is_some()));
        let in_all =
            |id: &str| made.iter().map(|&member| members[member].0 * kg(member, id)).sum::<f64>();
        let is_addition = |id: &str| {
            stock.iter().any(|each| each.id == id && each.kind.is_powder() && id != cement)
        };
        let of = |kg: &dyn Fn(&str) -> f64| Shared::of(stock, cement, reducer, kg);
        let mut starts =
            vec![of(&in_all), of(&|id| if is_addition(id) { 0.0 } else { in_all(id) })];
        let some = made.iter().rev().step_by(made.len().div_ceil(MOST_STARTS).max(1));
        starts.extend(some.map(|&member| of(&|id| kg(member, id))));
        starts.retain(|_| !made.is_empty());
        let floors = optima
            .iter()
            .zip(members)
            .map(|(best, (volume, _))| Some(volume * best.as_ref()?.bound));
        Self { floors: floors.collect(), starts }
    }

    fn bound(&self) -> Score {
        Score::of(self.floors.iter().copied())
    }

    /// It may stop as soon as the choices cannot beat a rival.
    fn score(&self, members: &[(f64, &Job)], shared: &Shared, rival: Score) -> Score {
        let mut costs = self.floors.clone();
        for (member, (volume, job)) in
            members.iter().enumerate().filter(|(member, _)| self.floors[*member].is_some())
        {
            costs[member] = shared.applied_to(job).optimum().map(|best| volume * best.objective);
            if !Score::of(costs.iter().copied()).beats(rival) {
                return Score::WORST;
            }
        }
        Score::of(costs.into_iter())
    }

    fn descend(
        &self,
        members: &[(f64, &Job)],
        (mut score, mut shared): (Score, Shared),
    ) -> (Score, Shared) {
        let mut tried = vec![shared.clone()];
        for step in STEPS {
            loop {
                let mut around = shared.neighbours(step, step >= LEAST_ENTRY);
                around.retain(|each| !tried.contains(each));
                let scores: Vec<Score> =
                    around.par_iter().map(|each| self.score(members, each, score)).collect();
                let better = scores
                    .into_iter()
                    .zip(&around)
                    .reduce(|best, each| if each.0 < best.0 { each } else { best });
                let better = better
                    .filter(|(own, _)| own.beats(score))
                    .map(|(own, each)| (own, each.clone()));
                tried.extend(around);
                let Some(found) = better else { break };
                (score, shared) = found;
            }
        }
        (score, shared)
    }
}
