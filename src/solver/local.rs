//! The search for a local optimum: sequential linear programming, with a second-order step where the
//! optimum is no vertex. That is the secant step of [`Tangents`], or in many directions a [`Descent`].

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::descent::Descent;
use super::incumbent::Incumbent;
use super::lp::Lp;
use super::node::Node;
use super::nonlinear::{Nonlinear, TOLERANCE};
use super::simplex::Empty;
use super::tangents::Tangents;
use crate::lanes::{Arena, dot, larger, smaller};

/// Each of the first so many dimensions allows two more, and so does each rounding.
const MOST_STEPS: usize = 10;
/// In so many last steps any feasible point will do, if there is none yet.
const LAST_STEPS: usize = 6;
const MOST_ROUNDINGS: usize = 24;
/// The search has converged once the cost moves by less than this share of the gap.
const CONVERGED: f64 = 0.3;
/// A descent ends once no column can gain this share of the gap.
const DESCENT: f64 = 0.1;
/// What a margin inside a constraint may cost, as a share of the gap.
const MARGIN: f64 = 0.03;
/// A broken `least` or group is rounded once the cost moves by less than this share of itself.
const ROUGHLY: f64 = 3e-3;
/// Aiming past the tangent by this share of the shortfall lands inside a constraint that curves
/// away from it.
const FIRST_OVERSHOOT: f64 = 0.02;
const MOST_OVERSHOOT: f64 = 2.0;

/// How far past its tangents a step aims.
#[derive(Clone, Copy)]
struct Aim {
    overshoot: f64,
    /// The most that this may cost.
    allowance: f64,
}

pub struct LocalSearch<'a, S: Simd> {
    trial: Lp<'a, S>,
    tangents: Tangents<'a>,
    descent: Descent<'a>,
    is_descending: bool,
    /// The cost of the last step's vertex.
    at_vertex: f64,
    /// At the last step, each constraint's surplus and what a unit of it cost.
    surpluses: &'a mut [f64],
    multipliers: &'a mut [f64],
    /// At the best point.
    best_multipliers: &'a mut [f64],
}

impl<'a, S: Simd> LocalSearch<'a, S> {
    pub fn new(arena: Arena<'a, S>, node: &Node<'a, S>) -> Self {
        let (count, dimensions) = (node.nonlinear.surpluses.len(), node.lp.tableau.dimensions);
        let (surpluses, rest) = arena.filled(3 * count, 0.0).split_at_mut(count);
        let (multipliers, best_multipliers) = rest.split_at_mut(count);
        Self {
            trial: node.lp.blank(arena),
            tangents: Tangents::new(arena, dimensions),
            descent: Descent::new(arena, dimensions),
            is_descending: false,
            at_vertex: 0.0,
            surpluses,
            multipliers,
            best_multipliers,
        }
    }

    /// Whether the node's vertex would still cost less than the cut-off, if its shortfalls were made
    /// up at the prices of the best point. No point of a convex basin around that one would.
    #[inline(always)]
    pub fn is_promising(&self, node: &Node<'a, S>) -> bool {
        -dot(self.best_multipliers, node.nonlinear.surpluses) < node.lp.room()
    }

    /// Whether the last search took a step, and so evaluated the constraints elsewhere.
    #[inline(always)]
    pub fn has_moved(&self) -> bool {
        self.at_vertex > f64::NEG_INFINITY || self.is_descending
    }

    /// Searches from the node's vertex, at which its constraints were last evaluated, and returns
    /// whether it found a better point. After a descent the node gets the cuts at its end, which
    /// save it as many of its own as the descent saved tangents.
    #[simd]
    pub fn run(&mut self, node: &mut Node<'a, S>, incumbent: &mut Incumbent<'a>) -> bool {
        self.trial.copy_for_trial(&node.lp);
        self.tangents.clear();
        self.surpluses.fill(0.0);
        self.multipliers.fill(0.0);
        (self.is_descending, self.at_vertex) = (false, f64::NEG_INFINITY);
        let mut aim = Aim { overshoot: FIRST_OVERSHOOT, allowance: 0.0 };
        let (mut best, mut estimate, mut roundings) = (incumbent.cost, f64::NEG_INFINITY, 0);
        let mut steps_left = MOST_STEPS + 2 * node.lp.tableau.dimensions.min(MOST_STEPS);
        while steps_left > 0 && self.step(&mut node.nonlinear, aim, incumbent).is_ok() {
            steps_left -= 1;
            let (cost, spare) = (
                self.trial.value(self.trial.cost()),
                dot(self.multipliers, node.nonlinear.surpluses),
            );
            let change = (std::mem::replace(&mut estimate, cost - spare) - estimate).abs();
            let (gap, is_met) = (incumbent.gap_at(cost), node.nonlinear.are_met());
            let has_converged = change <= CONVERGED * gap;
            if has_converged && estimate > incumbent.cutoff {
                break;
            }
            let is_desperate = steps_left < LAST_STEPS && best == incumbent.cost;
            aim.allowance = if is_desperate { f64::INFINITY } else { MARGIN * gap };
            if !is_met && (has_converged || is_desperate) {
                aim.overshoot = smaller(4.0 * aim.overshoot, MOST_OVERSHOOT);
            }

            let is_near = if self.is_descending && roundings == 0 {
                has_converged
            } else {
                change <= ROUGHLY * cost.abs()
            };
            let may_round = incumbent.choices.exist && (is_met || is_near);
            if !(is_met || may_round) || self.trial.recall_broken_row(self.trial.token()) {
                continue;
            }
            if may_round
                && let Some((variable, used)) = incumbent.rounding(&self.trial, node.counted)
            {
                if self.is_descending && roundings == 0 {
                    node.add_cuts();
                }
                incumbent.choices.restrict(&mut self.trial, variable, used);
                (roundings, estimate) = (roundings + 1, f64::NEG_INFINITY);
                steps_left = if roundings < MOST_ROUNDINGS { steps_left + 2 } else { 0 };
            } else if is_met {
                if cost < best {
                    best = cost;
                    self.trial.point(incumbent.pending);
                }
                if has_converged && spare <= 2.0 * MARGIN * gap {
                    break;
                }
            }
        }
        if self.is_descending && roundings == 0 {
            node.add_cuts();
        }
        let is_better = best < incumbent.cost && incumbent.offer_pending();
        if is_better || !incumbent.cost.is_finite() {
            self.best_multipliers.copy_from_slice(self.multipliers);
        }
        is_better
    }

    /// Moves to the cheapest point that the tangents allow, and evaluates the constraints there.
    #[inline(always)]
    fn step(
        &mut self,
        nonlinear: &mut Nonlinear<'a, S>,
        aim: Aim,
        incumbent: &Incumbent<'_>,
    ) -> Result<(), Empty> {
        self.is_descending |= nonlinear.is_curved_widely(&self.trial);
        if self.is_descending {
            // Cuts that are nearly parallel make poor columns for conjugate gradients.
            self.trial.lift_all_cuts();
            self.tangents.clear();
        }
        self.add_tangents(nonlinear, aim);
        let Self { trial, tangents, multipliers, .. } = self;
        if self.is_descending {
            self.descent.start_from(trial);
        }
        trial.solve(incumbent.cutoff)?;
        let before = std::mem::replace(&mut self.at_vertex, trial.value(trial.cost()));
        if self.is_descending {
            let tolerance = DESCENT * incumbent.gap_at(self.at_vertex);
            self.descent.run(trial, nonlinear, tangents, multipliers, tolerance);
        } else if tangents.find_step(trial, multipliers) && self.at_vertex != before {
            // A tangent that gained nothing may have missed the vertex, and one from there cannot.
            let (longest, _) = trial.tableau.longest_step(trial.token(), tangents.step);
            trial.advance(tangents.step, smaller(longest, 1.0));
        }
        nonlinear.evaluate(trial);
        Ok(())
    }

    /// For each constraint that binds or is broken.
    #[inline(always)]
    fn add_tangents(&mut self, nonlinear: &mut Nonlinear<'a, S>, aim: Aim) {
        for (index, &multiplier) in self.multipliers.iter().enumerate() {
            let surplus = nonlinear.surpluses[index];
            let before = std::mem::replace(&mut self.surpluses[index], surplus);
            if multiplier > 0.0 || surplus < -TOLERANCE || self.is_descending {
                let margin = if surplus > 0.0 && before < 0.0 {
                    // Undamped, Newton's method can leap to and fro across a sigmoid for ever.
                    surplus * smaller(1.5 * surplus / (surplus - before), 0.75)
                } else {
                    smaller(
                        aim.overshoot * larger(-surplus, 0.0),
                        aim.allowance / (multiplier + 1e-100),
                    )
                };
                nonlinear.write_tangent(index, margin);
                self.tangents.add(
                    &mut self.trial,
                    &mut nonlinear.features.cut,
                    index,
                    surplus,
                    margin,
                );
            }
        }
    }
}
