//! The best point so far, and the local search that improves it.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::choices::Choices;
use super::lp::Lp;
use super::node::Node;
use crate::lanes::{Arena, dot};

/// A point that is handed out breaks nothing by more than this.
const MOST_VIOLATION: f64 = 5e-7;
/// The gap that is closed when the optimum is so near zero that a relative one means nothing.
const ABSOLUTE_GAP: f64 = 1e-9;
const MOST_STEPS: usize = 12;
const MOST_ROUNDINGS: usize = 12;
const FIRST_OVERSHOOT: f64 = 0.004;
const OVERSHOOT_GROWTH: f64 = 2.0;
/// Once it has beaten the cut-off, the local search goes on while it gains this share of the gap.
const POLISH: f64 = 0.01;

pub struct Incumbent<'a, S: Simd> {
    pub x: &'a mut [f64],
    /// The cost of `x`, or infinity while there is none.
    pub cost: f64,
    /// Only points cheaper than this are still sought.
    pub cutoff: f64,
    /// The x of the vertex last read.
    pub candidate: &'a mut [f64],
    choices: Choices<'a>,
    gap: f64,
    trial: Lp<'a, S>,
    point: &'a mut [f64],
}

impl<S: Simd> ExtractToken for Incumbent<'_, S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.trial.token()
    }
}

/// The cost below which a point would beat `cost` by more than the relative `gap`.
pub fn cutoff(cost: f64, gap: f64) -> f64 {
    // A shade less than the gap, so that rounding never reports more than was asked for.
    cost - (0.999 * gap * cost.abs()).max(ABSOLUTE_GAP)
}

impl<'a, S: Simd> Incumbent<'a, S> {
    #[simd]
    pub fn new(
        arena: Arena<'a, S>,
        lp: &Lp<'a, S>,
        choices: Choices<'a>,
        gap: f64,
        cutoff: f64,
    ) -> Self {
        let variables = choices.problem.variables.len();
        Self {
            x: arena.filled(variables, 0.0),
            cost: f64::INFINITY,
            cutoff,
            candidate: arena.filled(variables, 0.0),
            choices,
            gap,
            trial: lp.blank(arena),
            point: arena.filled(choices.space.dimensions(), 0.0),
        }
    }

    /// Makes a programme's vertex the candidate.
    pub fn read(&mut self, lp: &Lp<'_, S>) {
        lp.point(self.point);
        self.choices.restore(self.point, self.candidate);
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
            self.cutoff = self.cutoff.min(cutoff(cost, self.gap));
        }
        better
    }

    /// Sequential linear programming from the node's vertex, at which the networks were last
    /// evaluated. Tangent planes pile up until a point is feasible; then it starts afresh there.
    /// A broken group or `least` is rounded on the way. Returns whether it found a better point.
    #[simd]
    pub fn search_locally(&mut self, node: &mut Node<'a, S>) -> bool {
        let Node { lp, networks, counted, .. } = node;
        self.trial.copy_for_trial(lp);
        let (mut improved, mut is_fresh) = (false, true);
        let (mut roundings, mut rounded) = ([(0, false); MOST_ROUNDINGS], 0);
        // Aiming a little past the tangent lands inside a constraint that curves away from it.
        let (mut overshoot, mut steps) = (FIRST_OVERSHOOT, 0);
        while steps < MOST_STEPS + rounded {
            steps += 1;
            for constraint in
                networks.constraints.iter_mut().filter(|each| is_fresh || !each.is_met())
            {
                let margin = (-constraint.surplus).max(0.0) * overshoot;
                constraint.add_tangent(&mut self.trial, &mut networks.features, margin);
            }
            for norm in networks.norms.iter().filter(|each| is_fresh || !each.is_met()) {
                let margin = ((-norm.surplus).max(0.0) * overshoot).min(0.1 * norm.source.max);
                norm.write_tangent(&mut networks.features.cut, norm.source.max - margin);
                self.trial.add_cut(&networks.features.cut);
            }
            (overshoot, is_fresh) = (overshoot * OVERSHOOT_GROWTH, false);
            let sought = if improved { cutoff(self.cost, POLISH * self.gap) } else { self.cutoff };
            if self.trial.solve(sought).is_err() {
                break;
            }
            networks.evaluate(&self.trial);
            if !networks.are_met() {
                continue;
            }
            self.trial.point(self.point);
            self.choices.restore(self.point, self.candidate);
            if let Some(rounding) = self.choices.rounding(self.candidate, counted) {
                let Some(next) = roundings.get_mut(rounded) else { break };
                (*next, rounded) = (rounding, rounded + 1);
            } else if self.offer() {
                improved = true;
            } else {
                break;
            }
            (overshoot, is_fresh) = (FIRST_OVERSHOOT, true);
            self.trial.copy_for_trial(lp);
            for &(variable, used) in &roundings[..rounded] {
                self.choices.restrict(&mut self.trial, variable, used);
            }
        }
        improved
    }
}
