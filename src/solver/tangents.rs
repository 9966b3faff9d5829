//! The tangent planes of a local search, and the second-order step that they give for nothing.
//!
//! Where several tangents of one constraint meet at the vertex, their duals μ mix their gradients
//! into the one that the optimum needs. If the constraint is quadratic, that is its gradient at
//! Σ μ x, the same mixture of the points x at which they touch. With D(t, u) for how far tangent t
//! lies above the constraint at the point of u, tangent t has a slack there of
//!
//! Σᵤ μᵤ D(t, u) − ½ Σᵤ Σᵥ μᵤ μᵥ D(u, v).
//!
//! The tangents are columns of the tableau, so giving them these slacks moves the point to the
//! optimum. For any other constraint this is a secant method.

use bumpalo::collections::Vec;
use fearless_simd::prelude::*;

use super::cut::Cut;
use super::lp::Lp;
use super::scaling::Scaling;
use crate::lanes::Arena;

/// A tangent that lies less than this above its constraint tells nothing of its curvature.
const FLAT: f64 = 1e-10;

#[derive(Clone, Copy)]
pub struct Tangent {
    constraint: usize,
    pub row: usize,
    pub scaling: Scaling,
    /// What its row was lowered by.
    margin: f64,
    /// Where its heights start: one for each earlier tangent, by its `rank`.
    heights: usize,
    rank: usize,
}

impl Tangent {
    /// The surplus that it foretells for its constraint at a programme's point.
    pub fn surplus<S: Simd>(&self, lp: &Lp<'_, S>) -> f64 {
        self.scaling.form(lp.tableau.value(self.row)) + self.margin
    }
}

pub struct Tangents<'a> {
    live: Vec<'a, Tangent>,
    heights: Vec<'a, f64>,
    /// How many have been added.
    count: usize,
    /// One constraint's tangents that are columns, with their duals.
    binding: Vec<'a, (Tangent, f64)>,
    /// What each column is to gain.
    pub step: &'a mut [f64],
}

impl<'a> Tangents<'a> {
    pub fn new<S: Simd>(arena: Arena<'a, S>, dimensions: usize) -> Self {
        let few = 12;
        Self {
            live: arena.vector(few),
            heights: arena.vector(few * few / 2),
            count: 0,
            binding: arena.vector(4),
            step: arena.filled(dimensions, 0.0),
        }
    }

    pub fn clear(&mut self) {
        self.live.clear();
        self.heights.clear();
        self.count = 0;
    }

    /// Adds the tangent `cut`, which asks `margin` of a constraint that has `surplus` at the
    /// programme's point. An earlier one that is no looser there would cut off feasible points, and is
    /// lifted.
    #[inline(always)]
    pub fn add<S: Simd>(
        &mut self,
        lp: &mut Lp<'_, S>,
        cut: &mut Cut<'_>,
        constraint: usize,
        surplus: f64,
        margin: f64,
    ) {
        let (heights, rank) = (self.heights.len(), self.count);
        self.heights.resize(heights + rank, 0.0);
        self.live.retain(|earlier| {
            let height = earlier.scaling.form(lp.tableau.value(earlier.row)) - (surplus - margin);
            self.heights[heights + earlier.rank] = height;
            let stays = earlier.constraint != constraint || height > FLAT;
            if !stays {
                lp.lift(earlier.row);
            }
            stays
        });
        if let Some((row, scaling)) = lp.add_cut(cut, f64::INFINITY).added {
            self.live.retain(|earlier| earlier.row != row);
            self.live.push(Tangent { constraint, row, scaling, heights, rank, margin });
            self.count += 1;
        }
    }

    pub fn last_of(&self, constraint: usize) -> Option<&Tangent> {
        self.live.iter().rfind(|tangent| tangent.constraint == constraint)
    }

    /// Writes what a unit of each constraint costs at the vertex of a solved programme, and finds
    /// the step from there to the optimum. Returns false if the vertex is that optimum.
    #[inline(always)]
    pub fn find_step<S: Simd>(&mut self, lp: &Lp<'_, S>, multipliers: &mut [f64]) -> bool {
        let mut is_curved = false;
        self.step.fill(0.0);
        for (constraint, multiplier) in multipliers.iter_mut().enumerate() {
            self.binding.clear();
            *multiplier = 0.0;
            for &tangent in self.live.iter().filter(|tangent| tangent.constraint == constraint) {
                let dual = lp.dual(tangent.row) / tangent.scaling.scale;
                if dual > 0.0 {
                    self.binding.push((tangent, dual));
                    *multiplier += dual;
                }
            }
            if self.binding.len() < 2 {
                continue;
            }
            is_curved = true;
            let mut mean = 0.0;
            for (own, dual) in &self.binding {
                let mut height = 0.0;
                for (other, weight) in
                    self.binding.iter().filter(|(other, _)| other.rank != own.rank)
                {
                    let (earlier, later) =
                        if own.rank < other.rank { (own, other) } else { (other, own) };
                    height += weight * self.heights[later.heights + earlier.rank];
                }
                self.step[lp.tableau.places[own.row]] = height / *multiplier;
                mean += dual * height;
            }
            let mean = mean / (*multiplier * *multiplier);
            for (own, _) in &self.binding {
                let gain = &mut self.step[lp.tableau.places[own.row]];
                *gain = (*gain - 0.5 * mean) / own.scaling.scale;
            }
        }
        is_curved
    }
}
