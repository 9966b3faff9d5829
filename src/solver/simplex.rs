//! The dual and the primal simplex method on a [`Tableau`].
//!
//! As every row has two bounds, any vertex is dual feasible once each column sits on the right side.

use std::hint::select_unpredictable as select;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::tableau::{Band, Tableau};
use crate::lanes::{Block, Largest, WIDTH, combine, nothing, splat, unrolled};

/// A row may be broken by this much, on its scale of ±1.
pub const FEASIBILITY: f64 = 1e-11;
const SMALLEST_PIVOT: f64 = 1e-9;
/// Past this drift a tableau is of no use until it is built afresh.
const SPOILT: f64 = 1e-3;

/// Proof that no point meets the rows.
#[derive(Debug)]
pub struct Empty;

/// What the primal method minimises: `sign` × a row, or × the ratio of two shifted rows.
#[derive(Clone, Copy)]
pub struct Goal {
    pub sign: f64,
    pub row: usize,
    /// The denominator's row, and what is added to the numerator and to the denominator.
    pub over: Option<(usize, [f64; 2])>,
    /// A step that cannot lower the numerator by this much is not taken.
    pub enough: f64,
}

impl<S: Simd> Band<S> {
    /// A change of the values, as a multiple of the room that they have for it.
    #[inline(always)]
    fn overrun(&self, change: Block<S>) -> Block<S> {
        let room = change.simd_gt(0.0).select(self.high - self.value, self.value - self.low);
        change.abs() / (room.max(0.0) + FEASIBILITY)
    }
}

impl<S: Simd> Tableau<'_, S> {
    /// Puts each column on the side that lowers the first slot, and computes every slot's value.
    #[simd]
    pub fn seat(&mut self, simd: S) -> Result<(), Empty> {
        let (dimensions, first) = (self.dimensions, self.first_slot());
        let (mut overlap, mut size) = (splat(simd, 0.0), splat(simd, 1.0));
        for index in 0..first / WIDTH {
            let dual = self.entries_at(first, dimensions).band(simd, index);
            let band = &mut self.bands[index];
            let at_low = dual.simd_gt(0.0) | dual.simd_eq(0.0) & band.reach().simd_ge(0.0);
            band.value = at_low.select(band.low, band.high);
            band.value.store_array(&mut self.spare[0][index]);
            overlap = overlap.max(band.low - band.high);
        }
        unrolled!(dimensions, dimensions => {
            let (ends, mut entries) = (&self.spare[0].as_flattened()[..dimensions], &self.entries[..]);
            for band in &mut self.bands[first / WIDTH..] {
                let (own, mut value, mut own_size);
                ((own, entries), value, own_size) = (entries.split_at(dimensions), nothing(simd), nothing(simd));
                for (entry, end) in own.iter().zip(ends) {
                    value += *entry * *end;
                    own_size += entry.abs();
                }
                band.value = value;
                (overlap, size) = (overlap.max(band.low - band.high), size.max(own_size));
            }
        });
        self.size = size.reduce_max();
        if overlap.reduce_max() > 0.0 { Err(Empty) } else { Ok(()) }
    }

    /// Minimises the first slot up to `ceiling` by the dual method, from a vertex that was seated.
    /// That slot's own bounds must be out of reach.
    ///
    /// Returns false if rounding stalls it at a point that breaks some row. Bounds stay valid.
    #[simd]
    pub fn minimise(&mut self, simd: S, ceiling: f64) -> Result<bool, Empty> {
        unrolled!(self.dimensions, dimensions => {
            let cost = dimensions.next_multiple_of(WIDTH);
            for step in 0..most_pivots(dimensions) {
                let is_dear = self.value_at(cost) > ceiling;
                if is_dear && self.least_at(simd, cost, 1.0) > ceiling {
                    return Err(Empty);
                }
                let Some(slot) = self.broken_slot(dimensions, step) else { return Ok(!is_dear) };
                let [low, high] = self.bounds_at(slot);
                let (side, target) = select(self.value_at(slot) < low, (1.0, low), (-1.0, high));
                let Some(column) = self.cheapest_column(dimensions, slot, side) else {
                    let is_unreachable = -self.least_at(simd, slot, -side) < target * side;
                    return if is_unreachable { Err(Empty) } else { Ok(false) };
                };
                if self.drift > SPOILT {
                    break;
                }
                self.pivot(dimensions, slot, column, target);
            }
        });
        Ok(false)
    }

    /// The primal method, from a feasible vertex. Returns whether it moved.
    #[simd]
    pub fn improve(&mut self, _simd: S, goal: Goal) -> bool {
        unrolled!(self.dimensions, dimensions => for step in 0..most_pivots(dimensions) {
            let column = self.best_column(dimensions, goal).filter(|_| self.drift <= SPOILT);
            let Some(column) = column else { return step > 0 };
            let ([low, high], value) = (self.bounds_at(column), self.value_at(column));
            let end = select(value - low < high - value, high, low);
            let Some(slot) = self.blocking_slot(dimensions, column, end - value) else {
                self.move_column(dimensions, column, end);
                continue;
            };
            let entry = self.entries[slot / WIDTH * dimensions - dimensions.div_ceil(WIDTH) * dimensions + column];
            let [low, high] = self.bounds_at(slot);
            let target = select(entry[slot % WIDTH] * (end - value) > 0.0, high, low);
            self.pivot(dimensions, slot, column, target);
        });
        true
    }

    /// The least that the first slot gains if the row of a place must move to `target`, by the
    /// first step of the dual method (Driebeek, 1966).
    #[simd]
    pub fn penalty(&self, _simd: S, place: usize, target: f64) -> f64 {
        let (dimensions, change) = (self.dimensions, target - self.value_at(place));
        let entries = self.entries_at(place, dimensions);
        self.cheapest_column(dimensions, place, change.signum()).map_or(f64::INFINITY, |column| {
            (change * self.entries[column][0] / entries.blocks[column][entries.lane]).abs()
        })
    }

    /// How far the columns can go in a `direction`, and the slot that stops them, if it is one.
    #[simd]
    pub fn longest_step(&self, simd: S, direction: &[f64]) -> (f64, Option<usize>) {
        let (dimensions, first) = (self.dimensions, self.first_slot());
        let (mut nearest, mut overrun) = (Largest::new(simd), splat(simd, 1e-100));
        for (index, band) in self.bands.iter().enumerate() {
            let rate = match index.checked_sub(first / WIDTH) {
                Some(index) => combine(simd, &self.entries[index * dimensions..], direction),
                None => columns_of(simd, direction, index),
            };
            nearest.offer(band.overrun(rate));
            overrun = overrun.max(band.overrun(rate));
        }
        (1.0 / overrun.reduce_max(), nearest.above(1e-100).filter(|&place| place >= first))
    }

    /// Moves the columns by `length` × `direction`.
    #[simd]
    pub fn advance(&mut self, simd: S, direction: &[f64], length: f64) {
        let (dimensions, front) = (self.dimensions, self.first_slot() / WIDTH);
        for (index, band) in self.bands.iter_mut().enumerate() {
            band.value += match index.checked_sub(front) {
                Some(index) => combine(simd, &self.entries[index * dimensions..], direction),
                None => columns_of(simd, direction, index),
            } * length;
        }
    }

    /// Makes a slot that a `direction` has brought to its bound a column, in place of the one that
    /// moved it most. Returns false if none is fit for that.
    #[simd]
    pub fn hold(&mut self, simd: S, slot: usize, direction: &[f64]) -> bool {
        let (entries, mut most) = (self.entries_at(slot, self.dimensions), Largest::new(simd));
        for index in 0..self.first_slot() / WIDTH {
            let entry = entries.band(simd, index).abs();
            most.offer(
                entry
                    .simd_gt(SMALLEST_PIVOT)
                    .select(entry * columns_of(simd, direction, index).abs(), splat(simd, 0.0)),
            );
        }
        let Some(column) = most.above(1e-300) else { return false };
        self.pivot(self.dimensions, slot, column, self.value_at(slot));
        true
    }

    /// The most broken slot. Once the steps suggest a cycle, the choice goes round the broken ones.
    #[inline(always)]
    fn broken_slot(&self, dimensions: usize, step: usize) -> Option<usize> {
        let (first, mut worst) = (dimensions.next_multiple_of(WIDTH), Largest::new(self.token()));
        for band in &self.bands[first / WIDTH..] {
            worst.offer((band.low - band.value).max(band.value - band.high));
        }
        let slot = first + worst.above(FEASIBILITY)?;
        if step > most_pivots(dimensions) / 4 { self.some_broken_slot(step) } else { Some(slot) }
    }

    #[cold]
    fn some_broken_slot(&self, step: usize) -> Option<usize> {
        let (first, count) = (self.first_slot(), self.end - self.first_slot());
        (0..count).map(|offset| first + (step * step * 7919 + offset) % count).find(|&slot| {
            let ([low, high], value) = (self.bounds_at(slot), self.value_at(slot));
            (low - value).max(value - high) > FEASIBILITY
        })
    }

    /// The dual ratio test: the column whose release moves `slot` by `side` at the least cost.
    #[inline(always)]
    fn cheapest_column(&self, dimensions: usize, slot: usize, side: f64) -> Option<usize> {
        let (simd, front) = (self.token(), dimensions.div_ceil(WIDTH));
        let (entries, duals) =
            (self.entries_at(slot, dimensions), self.entries_at(front * WIDTH, dimensions));
        let mut best = Largest::new(simd);
        for (index, band) in self.bands[..front].iter().enumerate() {
            let (entry, reach) = (entries.band(simd, index), band.reach());
            let rate = entry * splat(simd, 1.0).copysign(reach) * side;
            let is_fit = rate.simd_gt(SMALLEST_PIVOT) & reach.abs().simd_gt(FEASIBILITY);
            // The small addition breaks ties in favour of the larger pivot.
            let gain = rate / (duals.band(simd, index).abs() + 1e-13);
            best.offer(is_fit.select(gain, splat(simd, 0.0)));
        }
        best.above(1e-300)
    }

    /// The column whose whole range gains the most. A ratio is lowered by Martos's rule: as
    /// numerator − r × denominator, with r the ratio at the vertex.
    #[inline(always)]
    fn best_column(&self, dimensions: usize, goal: Goal) -> Option<usize> {
        let (simd, place) = (self.token(), self.places[goal.row]);
        let (above, mut best) = (self.entries_at(place, dimensions), Largest::new(simd));
        let columns = self.bands[..dimensions.div_ceil(WIDTH)].iter().enumerate();
        if let Some((over, shifts)) = goal.over {
            let ratio = (self.value_at(place) + shifts[0]) / (self.value(over) + shifts[1]);
            let below = self.entries_at(self.places[over], dimensions);
            for (index, band) in columns {
                let slope = below.band(simd, index) * ratio - above.band(simd, index);
                best.offer(slope * band.reach() * goal.sign);
            }
        } else {
            for (index, band) in columns {
                best.offer(above.band(simd, index) * band.reach() * -goal.sign);
            }
        }
        best.above(goal.enough + 1e-300)
    }

    /// The primal ratio test: the first slot to meet a bound as a column changes by `change`.
    #[inline(always)]
    fn blocking_slot(&self, dimensions: usize, column: usize, change: f64) -> Option<usize> {
        let (simd, front) = (self.token(), dimensions.div_ceil(WIDTH));
        let (mut first, mut at) = (Largest::new(simd), column);
        for band in &self.bands[front..] {
            let entry = self.entries[at];
            let overrun = band.overrun(entry * change);
            first.offer(entry.abs().simd_gt(SMALLEST_PIVOT).select(overrun, splat(simd, 0.0)));
            at += dimensions;
        }
        Some(front * WIDTH + first.above(1.0)?)
    }

    #[inline(always)]
    fn move_column(&mut self, dimensions: usize, column: usize, value: f64) {
        let change =
            value - std::mem::replace(&mut self.bands[column / WIDTH].value[column % WIDTH], value);
        for (index, band) in self.bands[dimensions.div_ceil(WIDTH)..].iter_mut().enumerate() {
            band.value += self.entries[index * dimensions + column] * change;
        }
    }
}

#[inline(always)]
fn columns_of<S: Simd>(simd: S, direction: &[f64], band: usize) -> Block<S> {
    Block::from_fn(simd, |lane| direction.get(band * WIDTH + lane).copied().unwrap_or(0.0))
}

#[inline(always)]
fn most_pivots(dimensions: usize) -> usize {
    100 + 40 * dimensions
}
