//! One job's optimum for any part of its stock, with all that earlier parts have proven.
//!
//! Less stock never costs less. So a candidate's bound holds for every part of the stock that it was proven
//! on, and its optimum stays the optimum for as long as its materials are there.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::limits::{Choice, Common};
use super::search::Formulation;
use crate::solver::{self, Problem};
use crate::spec::Job;

/// A candidate is searched up to this share above the best cost, so that its bound lasts.
const HEADROOM: f64 = 0.03;

/// A set of materials, with a bit for each.
pub type Materials = u128;

/// The cheapest recipe from some materials. Both figures are infinite if there is none.
#[derive(Clone, Copy, Debug)]
pub struct Cheapest {
    pub cost: f64,
    pub bound: f64,
    pub used: Materials,
}

pub struct Offered<'a> {
    job: &'a Job,
    /// Each material's bit. None is set for one that is always there.
    bits: Vec<Materials>,
    candidates: Mutex<Vec<Memory>>,
}

struct Memory {
    choice: Choice,
    needs: Materials,
    may_use: Materials,
    problem: Option<Problem>,
    /// Each with the materials that were allowed.
    proven: Vec<(Materials, Cheapest)>,
}

const NONE: Cheapest = Cheapest { cost: f64::INFINITY, bound: f64::INFINITY, used: 0 };

impl Memory {
    /// Its optimum if that is known, and else a bound.
    fn known(&self, allowed: Materials) -> Result<Cheapest, f64> {
        if self.needs & !allowed != 0 {
            return Ok(NONE);
        }
        let (allowed, mut floor) = (allowed & self.may_use, f64::NEG_INFINITY);
        for &(_, found) in self.proven.iter().filter(|(then, _)| allowed & !then == 0) {
            if found.bound == f64::INFINITY || found.cost.is_finite() && found.used & !allowed == 0
            {
                return Ok(found);
            }
            floor = floor.max(found.bound);
        }
        Err(floor)
    }
}

fn union(bits: &[Materials], is_in: impl Fn(usize) -> bool) -> Materials {
    (0..bits.len()).filter(|&index| is_in(index)).fold(0, |all, index| all | bits[index])
}

impl<'a> Offered<'a> {
    /// The job must [hold its blend](Job::holding_its_blend).
    pub fn new(job: &'a Job, bits: Vec<Materials>) -> Self {
        let memory = |choice: Choice| Memory {
            needs: union(&bits, |index| {
                choice.cements.contains(&index) || job.materials()[index].is_forced()
            }),
            may_use: union(&bits, |index| choice.usable[index]),
            choice,
            problem: None,
            proven: Vec::new(),
        };
        Self {
            job,
            candidates: Mutex::new(Choice::all_apart(job).into_iter().map(memory).collect()),
            bits,
        }
    }

    fn candidates(&self) -> MutexGuard<'_, Vec<Memory>> {
        self.candidates.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A bound that takes no search.
    pub fn floor(&self, allowed: Materials) -> f64 {
        let floor =
            |memory: &Memory| memory.known(allowed).map_or_else(|floor| floor, |found| found.bound);
        self.candidates().iter().map(floor).fold(f64::INFINITY, f64::min)
    }

    pub fn cheapest(&self, allowed: Materials) -> Cheapest {
        let (mut candidates, mut best, mut open) = (self.candidates(), NONE, Vec::new());
        let take = |best: &mut Cheapest, found: Cheapest| {
            *best = Cheapest {
                bound: best.bound.min(found.bound),
                ..if found.cost < best.cost { found } else { *best }
            };
        };
        for (index, memory) in candidates.iter().enumerate() {
            memory
                .known(allowed)
                .map_or_else(|floor| open.push((floor, index)), |found| take(&mut best, found));
        }
        open.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut common = None;
        for (floor, index) in open {
            if floor >= best.cost {
                break;
            }
            let memory = &mut candidates[index];
            let write = || {
                let common = common.get_or_insert_with(|| Common::new(self.job));
                Formulation::new(common.candidate(self.job, memory.choice.clone())).problem()
            };
            let mut problem = memory.problem.get_or_insert_with(write).clone();
            for (variable, _) in problem
                .variables
                .iter_mut()
                .zip(&self.bits)
                .filter(|(_, bit)| **bit & !allowed != 0)
            {
                (variable.max, variable.least) = (0.0, None);
            }
            let rival =
                Some(best.cost + HEADROOM * best.cost.abs()).filter(|cost| cost.is_finite());
            let found = solver::solve_below(&problem, &self.job.settings, rival).map_or(
                Cheapest { bound: floor, ..NONE },
                |outcome| Cheapest {
                    cost: outcome.objective.unwrap_or(f64::INFINITY),
                    bound: outcome.bound.unwrap_or(f64::INFINITY),
                    used: outcome.x.map_or(0, |kg| union(&self.bits, |index| kg[index] > 0.0)),
                },
            );
            memory.proven.push((allowed & memory.may_use, found));
            take(&mut best, found);
        }
        best
    }
}
