//! The step of a local search whose optimum is curved in many directions, where tangents alone would
//! take hundreds of steps.
//!
//! It minimises the Lagrangian within the rows and the tangents (Robinson, 1972), by conjugate
//! gradients in the tableau's columns, which leave their bounds for it.

use bumpalo::collections::Vec;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::lp::Lp;
use super::nonlinear::Nonlinear;
use super::simplex::FEASIBILITY;
use super::tableau::ABSENT;
use super::tangents::{Tangent, Tangents};
use crate::lanes::{Arena, dot};

/// Each dimension allows two more.
const MOST_STEPS: usize = 20;

pub struct Descent<'a> {
    /// The Lagrangian's slope in each column.
    gradient: &'a mut [f64],
    /// The steepest way down within the columns' bounds, at the last step.
    downhill: &'a mut [f64],
    direction: &'a mut [f64],
    /// Each row's value at the point that the next descent starts near.
    start: Vec<'a, f64>,
}

impl<'a> Descent<'a> {
    pub fn new<S: Simd>(arena: Arena<'a, S>, dimensions: usize) -> Self {
        let (gradient, rest) = arena.filled(3 * dimensions, 0.0).split_at_mut(dimensions);
        let (downhill, direction) = rest.split_at_mut(dimensions);
        Self { gradient, downhill, direction, start: arena.vector(0) }
    }

    /// Remembers the point of a programme that is about to be solved.
    pub fn start_from<S: Simd>(&mut self, lp: &Lp<'_, S>) {
        let value = |&place: &usize| if place == ABSENT { 0.0 } else { lp.tableau.value_at(place) };
        self.start.clear();
        self.start.extend(lp.tableau.places.iter().map(value));
    }

    /// Moves the point of a solved programme until no column could gain more than `tolerance`, and
    /// updates the multipliers.
    #[simd]
    pub fn run<S: Simd>(
        &mut self,
        lp: &mut Lp<'_, S>,
        nonlinear: &mut Nonlinear<'_, S>,
        tangents: &Tangents<'_>,
        multipliers: &mut [f64],
        tolerance: f64,
    ) {
        for (column, way) in self.direction.iter_mut().enumerate() {
            let ([low, high], row) = (lp.tableau.bounds_at(column), lp.tableau.row_at(column));
            // The tangents stay where they bind, and the other columns go back to the start.
            let stays = row >= lp.statement.scalings.len();
            *way = if stays {
                0.0
            } else {
                self.start[row].max(low).min(high) - lp.tableau.value_at(column)
            };
        }
        lp.advance(self.direction, lp.tableau.longest_step(lp.token(), self.direction).0.min(1.0));
        let (mut is_fresh, mut length) = (true, f64::INFINITY);
        self.find_gradient(lp, nonlinear, tangents, multipliers);
        for _ in 0..MOST_STEPS + 2 * self.gradient.len() {
            if self.turn(lp, is_fresh) <= tolerance {
                break;
            }
            let (longest, blocking) = lp.tableau.longest_step(lp.token(), self.direction);
            let (slope, trial) = (dot(self.gradient, self.direction), longest.min(2.0 * length));
            lp.advance(self.direction, trial);
            self.find_gradient(lp, nonlinear, tangents, multipliers);
            // The slope is taken to be linear along the line, as it is in a quadratic.
            let rise = dot(self.gradient, self.direction) - slope;
            let best = if rise > 0.0 { longest.min(trial * -slope / rise) } else { longest };
            lp.advance(self.direction, best - trial);
            is_fresh = best == longest;
            let has_pivoted = is_fresh
                && blocking.is_some_and(|slot| lp.tableau.hold(lp.token(), slot, self.direction));
            if best != trial || has_pivoted {
                self.find_gradient(lp, nonlinear, tangents, multipliers);
            }
            length = if is_fresh { length } else { best };
        }
        for (index, multiplier) in multipliers.iter_mut().enumerate() {
            let price = |tangent: &Tangent| {
                Some(self.gradient.get(lp.tableau.places[tangent.row])? / tangent.scaling.scale)
            };
            *multiplier = tangents.last_of(index).and_then(price).unwrap_or(0.0).max(0.0);
        }
    }

    /// Chooses the next direction by Polak and Ribière's rule. Returns the most that any one column
    /// could gain.
    fn turn<S: Simd>(&mut self, lp: &Lp<'_, S>, is_fresh: bool) -> f64 {
        let room = |column: usize, way: f64| {
            let ([low, high], value) = (lp.tableau.bounds_at(column), lp.tableau.value_at(column));
            if way > 0.0 { high - value } else { value - low }
        };
        let (before, mut novelty, mut gain) = (dot(self.downhill, self.downhill), 0.0, 0.0_f64);
        for (column, (downhill, &slope)) in
            self.downhill.iter_mut().zip(&*self.gradient).enumerate()
        {
            let way = if room(column, -slope) > FEASIBILITY { -slope } else { 0.0 };
            novelty += way * (way - std::mem::replace(downhill, way));
            gain = gain.max(way.abs() * room(column, way));
        }
        let momentum = if is_fresh { 0.0 } else { (novelty / before).max(0.0) };
        for (column, (way, downhill)) in self.direction.iter_mut().zip(&*self.downhill).enumerate()
        {
            *way = downhill + momentum * *way;
            *way = if room(column, *way) > FEASIBILITY { *way } else { 0.0 };
        }
        if dot(self.direction, self.gradient) >= 0.0 {
            self.direction.copy_from_slice(self.downhill);
        }
        gain
    }

    /// Of the cost, plus each constraint's multiplier × how far it falls short of its last tangent.
    fn find_gradient<S: Simd>(
        &mut self,
        lp: &Lp<'_, S>,
        nonlinear: &mut Nonlinear<'_, S>,
        tangents: &Tangents<'_>,
        multipliers: &[f64],
    ) {
        nonlinear.evaluate(lp);
        self.gradient.fill(0.0);
        lp.tableau.add_entries(self.gradient, lp.cost(), lp.scaling(lp.cost()).scale);
        for (index, &multiplier) in multipliers.iter().enumerate().filter(|(_, each)| **each > 0.0)
        {
            let Some(tangent) = tangents.last_of(index) else { continue };
            // Where a network bends the other way, a reward for that would lead far off.
            if nonlinear.surpluses[index] > tangent.surplus(lp) {
                continue;
            }
            lp.tableau.add_entries(self.gradient, tangent.row, multiplier * tangent.scaling.scale);
            nonlinear.write_tangent(index, 0.0);
            for &mut (row, weight) in nonlinear.features.cut.terms() {
                lp.tableau.add_entries(
                    self.gradient,
                    row,
                    -multiplier * weight * lp.scaling(row).scale,
                );
            }
        }
    }
}
