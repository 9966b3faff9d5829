//! The best point so far.

use fearless_simd::prelude::*;

use super::choices::Choices;
use super::lp::Lp;
use crate::lanes::{Arena, dot};

/// A point that is handed out breaks nothing by more than this.
const MOST_VIOLATION: f64 = 5e-7;
/// The gap that is closed when the optimum is so near zero that a relative one means nothing.
const ABSOLUTE_GAP: f64 = 1e-9;

pub struct Incumbent<'a> {
    pub x: &'a mut [f64],
    /// The cost of `x`, or infinity while there is none.
    pub cost: f64,
    /// Only points cheaper than this are still sought.
    pub cutoff: f64,
    /// The x of the point last read.
    pub candidate: &'a mut [f64],
    /// The coordinates of a point that is yet to be offered.
    pub pending: &'a mut [f64],
    pub choices: Choices<'a>,
    gap: f64,
    point: &'a mut [f64],
}

/// By how much a point must cost less than `cost` to beat it by the relative `gap`.
pub fn gap_at(cost: f64, gap: f64) -> f64 {
    // A shade less than the gap, so that rounding never reports more than was asked for.
    (0.999 * gap * cost.abs()).max(ABSOLUTE_GAP)
}

impl<'a> Incumbent<'a> {
    pub fn new<S: Simd>(arena: Arena<'a, S>, choices: Choices<'a>, gap: f64, cutoff: f64) -> Self {
        let (variables, dimensions) = (choices.problem.variables.len(), choices.space.dimensions());
        let (x, candidate) = arena.filled(2 * variables, 0.0).split_at_mut(variables);
        let (pending, point) = arena.filled(2 * dimensions, 0.0).split_at_mut(dimensions);
        Self { x, cost: f64::INFINITY, cutoff, candidate, pending, choices, gap, point }
    }

    #[inline(always)]
    pub fn gap_at(&self, cost: f64) -> f64 {
        gap_at(cost, self.gap)
    }

    /// Makes a programme's point the candidate.
    pub fn read<S: Simd>(&mut self, lp: &Lp<'_, S>) {
        lp.point(self.point);
        self.choices.restore(self.point, self.candidate);
    }

    /// The decision that is nearest to a programme's point, if that breaks a group or a `least`.
    pub fn rounding<S: Simd>(&mut self, lp: &Lp<'_, S>, counted: &[bool]) -> Option<(usize, bool)> {
        self.read(lp);
        self.choices.rounding(self.candidate, counted)
    }

    /// Keeps the candidate if it is the best so far and meets the problem as it was given.
    pub fn offer(&mut self) -> bool {
        let (problem, x) = (self.choices.problem, &*self.candidate);
        let cost = dot(&problem.objective, x);
        let better = cost < self.cost
            && self.choices.crowded(x).next().is_none()
            && problem.violation(x) <= MOST_VIOLATION;
        if better {
            std::mem::swap(&mut self.x, &mut self.candidate);
            self.cost = cost;
            self.cutoff = self.cutoff.min(cost - self.gap_at(cost));
        }
        better
    }

    pub fn offer_pending(&mut self) -> bool {
        self.choices.restore(self.pending, self.candidate);
        self.offer()
    }
}
