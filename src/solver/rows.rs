//! The rows of a node's linear programme, and their scaling.

use fearless_simd::prelude::*;

use crate::lanes::{Arena, Block, Lanes, Matrix, WIDTH};

/// Covers the rounding in a form, relative to the size of its terms.
pub const ROUNDING: f64 = 1e-13;
/// A point may break a row by this much and still be handed out.
const TOLERATED_ROUNDING: f64 = 2e-7;

/// A form is `offset` + `scale` × its row's value, to within `rounding`.
#[derive(Clone, Copy, Default)]
pub struct Scaling {
    pub offset: f64,
    pub scale: f64,
    pub rounding: f64,
}

impl Scaling {
    /// For a form whose terms were known to within `rounding`.
    #[inline(always)]
    pub fn new(coefficients: &[f64], offset: f64, rounding: f64) -> Self {
        let norm: f64 = coefficients.iter().map(|coefficient| coefficient.abs()).sum();
        let rounding = rounding + ROUNDING * (norm + offset.abs());
        Self { offset, scale: norm.max(rounding).max(1e-100), rounding }
    }

    #[inline(always)]
    pub fn form(self, value: f64) -> f64 {
        self.offset + self.scale * value
    }

    /// Bounds of the row's value that hold wherever the form is between `low` and `high`.
    #[inline(always)]
    pub fn scaled(self, low: f64, high: f64) -> (f64, f64) {
        let inverse = 1.0 / self.scale;
        // Bounds far beyond ±1 say no more than near ones, and would swamp the arithmetic.
        (
            ((low - self.offset - self.rounding) * inverse).clamp(-2.0, 2.0),
            ((high - self.offset + self.rounding) * inverse).clamp(-2.0, 2.0),
        )
    }

    /// For a very large row, the step from just outside its true bounds to just inside them.
    #[inline(always)]
    pub fn margin(self) -> f64 {
        if self.rounding > TOLERATED_ROUNDING { 2.0 * self.rounding / self.scale } else { 0.0 }
    }
}

/// Rows `low` ≤ a · y ≤ `high` on points y within ±1, each scaled so that Σ|a| = 1. So every row
/// has two finite bounds. The rest of the last band is rows of zeros.
pub struct Rows<'a, S: Simd> {
    pub a: Matrix<'a, S>,
    pub low: Lanes<'a, S>,
    pub high: Lanes<'a, S>,
    pub count: usize,
}

impl<S: Simd> ExtractToken for Rows<'_, S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.low.token()
    }
}

impl<'a, S: Simd> Rows<'a, S> {
    #[inline(always)]
    pub fn new(arena: Arena<'a, S>, capacity: usize, dimensions: usize) -> Self {
        let a = arena.matrix(capacity, dimensions);
        Self { a, low: arena.lanes(capacity), high: arena.lanes(capacity), count: 0 }
    }

    #[inline(always)]
    pub fn bands(&self) -> usize {
        self.count.div_ceil(WIDTH)
    }

    #[inline(always)]
    pub fn bounds(&self) -> impl Iterator<Item = (&Block<S>, &Block<S>)> {
        self.low.blocks[..self.bands()].iter().zip(&*self.high.blocks)
    }

    /// Adds a row of zeros, and returns it.
    #[inline(always)]
    pub fn push(&mut self) -> usize {
        if self.count.is_multiple_of(WIDTH) {
            let (band, zero) = (self.bands(), Block::splat(self.token(), 0.0));
            self.a.band_mut(band).fill(zero);
            (self.low.blocks[band], self.high.blocks[band]) = (zero - 1.0, zero + 1.0);
        }
        self.count += 1;
        self.count - 1
    }

    /// Moves the last row into the place of `row`.
    #[inline(always)]
    pub fn swap_remove(&mut self, row: usize) {
        self.count -= 1;
        let last = self.count;
        self.a.move_row(last, row);
        (self.low[row], self.high[row]) = (self.low[last], self.high[last]);
        (self.low[last], self.high[last]) = (-1.0, 1.0);
    }

    /// Makes `row` the `coefficients` over `scale`, with no bounds but ±1.
    #[inline(always)]
    pub fn set(&mut self, row: usize, coefficients: &[f64], scale: f64) {
        let inverse = 1.0 / scale;
        for (entry, coefficient) in self.a.row_mut(row).zip(coefficients) {
            *entry = coefficient * inverse;
        }
        (self.low[row], self.high[row]) = (-1.0 - ROUNDING, 1.0 + ROUNDING);
    }

    #[inline(always)]
    pub fn narrow(&mut self, row: usize, (low, high): (f64, f64)) {
        self.low[row] = self.low[row].max(low);
        self.high[row] = self.high[row].min(high);
    }

    /// Moves both bounds inward, if there is room. No proof may rest on the result.
    #[inline(always)]
    pub fn draw_in(&mut self, row: usize, margin: f64) {
        if self.high[row] - self.low[row] > 4.0 * margin {
            self.low[row] += margin;
            self.high[row] -= margin;
        }
    }

    #[inline(always)]
    pub fn copy_from(&mut self, other: &Self) {
        self.count = other.count;
        self.a.copy_from(&other.a, other.bands());
        self.low.copy_from(&other.low, other.bands());
        self.high.copy_from(&other.high, other.bands());
    }
}
