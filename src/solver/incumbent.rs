//! The best point so far, and the local search that improves it.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::choices;
use super::constraint::Constraint;
use super::lp::Lp;
use super::problem::Problem;
use super::space::Space;
use crate::lanes::dot;

/// A point that is handed out breaks nothing by more than this.
const MOST_VIOLATION: f64 = 5e-7;
/// A network this far below its minimum counts as met.
pub const NETWORK_TOLERANCE: f64 = 1e-7;
/// The gap that is closed when the optimum is so near zero that a relative one means nothing.
const ABSOLUTE_GAP: f64 = 1e-9;
const MOST_STEPS: usize = 12;
const FIRST_OVERSHOOT: f64 = 0.004;
const OVERSHOOT_GROWTH: f64 = 2.0;
/// Once it has beaten the cut-off, the local search goes on while it gains this share of the gap.
const POLISH: f64 = 0.01;

pub struct Incumbent<S: Simd> {
    pub x: Vec<f64>,
    /// The cost of `x`, or infinity while there is none.
    pub cost: f64,
    /// Only points cheaper than this are still sought.
    pub cutoff: f64,
    gap: f64,
    trial: Lp<S>,
    point: Vec<f64>,
    candidate: Vec<f64>,
}

/// The cost below which a point would beat `cost` by more than the relative `gap`.
pub fn cutoff(cost: f64, gap: f64) -> f64 {
    // A shade less than the gap, so that rounding never reports more than was asked for.
    cost - (0.999 * gap * cost.abs()).max(ABSOLUTE_GAP)
}

impl<S: Simd> Incumbent<S> {
    pub fn new(lp: &Lp<S>, variables: usize, gap: f64, cutoff: f64) -> Self {
        Self {
            x: vec![0.0; variables],
            cost: f64::INFINITY,
            cutoff,
            gap,
            trial: lp.blank(),
            point: vec![0.0; lp.vertex.basis.len() + 1],
            candidate: vec![0.0; variables],
        }
    }

    /// Keeps `point` if it is the best so far and meets the problem as it was given.
    pub fn offer(&mut self, problem: &Problem, space: &Space, point: &[f64]) -> bool {
        choices::restore(problem, space, point, &mut self.candidate);
        let x = &self.candidate;
        let cost = dot(&problem.objective, x);
        let fits = |group: &super::Group| {
            group.variables.iter().filter(|&&index| x[index] != 0.0).count() <= group.at_most
        };
        let better = cost < self.cost
            && problem.groups.iter().all(fits)
            && problem.violation(x) <= MOST_VIOLATION;
        if better {
            std::mem::swap(&mut self.x, &mut self.candidate);
            self.cost = cost;
            self.cutoff = self.cutoff.min(cutoff(cost, self.gap));
        }
        better
    }

    /// Sequential linear programming from the node's vertex, at which the constraints were last
    /// evaluated. Tangent planes pile up until a point is feasible; then it starts afresh there.
    #[simd]
    pub fn descend(
        &mut self,
        lp: &Lp<S>,
        constraints: &mut [Constraint<S>],
        problem: &Problem,
        space: &Space,
    ) -> bool {
        let mut point = std::mem::take(&mut self.point);
        lp.vertex.point(&mut point);
        self.trial.copy_for_trial(lp);
        let mut improved = false;
        // Aiming a little past the tangent lands inside a constraint that curves away from it.
        let mut overshoot = FIRST_OVERSHOOT;
        for _ in 0..MOST_STEPS {
            for constraint in constraints.iter_mut() {
                constraint.add_tangent(
                    &mut self.trial,
                    &point,
                    (-constraint.surplus).max(0.0) * overshoot,
                );
            }
            overshoot *= OVERSHOOT_GROWTH;
            let sought = if improved { cutoff(self.cost, POLISH * self.gap) } else { self.cutoff };
            if self.trial.solve(sought, &mut point).is_err() {
                break;
            }
            let mut feasible = true;
            for constraint in constraints.iter_mut() {
                constraint.evaluate(&point);
                feasible &= constraint.surplus >= -NETWORK_TOLERANCE;
            }
            if feasible {
                if !self.offer(problem, space, &point) {
                    break;
                }
                improved = true;
                overshoot = FIRST_OVERSHOOT;
                self.trial.copy_for_trial(lp);
            }
        }
        self.point = point;
        improved
    }
}
