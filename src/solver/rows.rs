//! The rows of a node's linear programme.

use fearless_simd::{mask64x4, prelude::*};

use crate::lanes::{Block, Lanes, Matrix, WIDTH};

/// Covers the rounding in a form, relative to the size of its terms.
const ROUNDING: f64 = 1e-13;
/// A point may break a row by this much and still be handed out.
const TOLERATED_ROUNDING: f64 = 2e-7;
const RELEASED: f64 = 9.0;

/// Rows `low` ≤ a · y ≤ `high` on points y within ±1, each scaled so that Σ|a| = 1. So every row
/// has two finite bounds. The first rows are the coordinates themselves.
pub struct Rows<S: Simd> {
    pub a: Matrix<S>,
    pub low: Lanes<S>,
    pub high: Lanes<S>,
    /// A row's form is `offset` + `scale` × a · y, and is known to within `rounding`.
    offset: Lanes<S>,
    scale: Lanes<S>,
    rounding: Lanes<S>,
}

impl<S: Simd> ExtractToken for Rows<S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.low.token()
    }
}

impl<S: Simd> Rows<S> {
    #[inline(always)]
    pub fn new(simd: S, count: usize, dimensions: usize) -> Self {
        let mut rows = Self {
            a: Matrix::zeros(simd, count, dimensions),
            low: Lanes::zeros(simd, count),
            high: Lanes::zeros(simd, count),
            offset: Lanes::zeros(simd, count),
            scale: Lanes::zeros(simd, count),
            rounding: Lanes::zeros(simd, count),
        };
        for row in 0..rows.len() {
            rows.release(row);
        }
        rows
    }

    #[inline(always)]
    pub fn bands(&self) -> usize {
        self.low.blocks.len()
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.bands() * WIDTH
    }

    #[inline(always)]
    pub fn bounds(&self) -> impl Iterator<Item = (&Block<S>, &Block<S>)> {
        self.low.blocks.iter().zip(&self.high.blocks)
    }

    /// Gives a row bounds that nothing reaches, so that it never enters a basis.
    #[inline(always)]
    pub fn release(&mut self, row: usize) {
        (self.low[row], self.high[row]) = (-RELEASED, RELEASED);
    }

    #[inline(always)]
    pub fn in_use(&self, band: usize) -> mask64x4<S> {
        self.high.blocks[band].simd_lt(RELEASED)
    }

    /// Makes `form` a row with no bounds. `magnitude` is the size of the terms that it came from.
    #[inline(always)]
    pub fn set(&mut self, row: usize, form: &[f64], magnitude: f64) {
        let (coefficients, constant) = form.split_at(self.a.columns);
        let norm: f64 = coefficients.iter().map(|coefficient| coefficient.abs()).sum();
        let rounding = ROUNDING * (magnitude + norm + constant[0].abs());
        let scale = norm.max(rounding).max(1e-100);
        let inverse = 1.0 / scale;
        for (entry, coefficient) in self.a.row_mut(row).zip(coefficients) {
            *entry = coefficient * inverse;
        }
        (self.offset[row], self.scale[row], self.rounding[row]) = (constant[0], scale, rounding);
        (self.low[row], self.high[row]) = (-1.0 - ROUNDING, 1.0 + ROUNDING);
    }

    /// Requires `low` ≤ the row's form ≤ `high`, on top of its present bounds.
    #[inline(always)]
    pub fn narrow(&mut self, row: usize, low: f64, high: f64) {
        let (offset, inverse, rounding) =
            (self.offset[row], 1.0 / self.scale[row], self.rounding[row]);
        // Bounds far beyond ±1 say no more than near ones, and would swamp the arithmetic.
        self.low[row] = self.low[row].max((low - offset - rounding) * inverse).min(2.0);
        self.high[row] = self.high[row].min((high - offset + rounding) * inverse).max(-2.0);
    }

    /// Moves the bounds of very large rows from just outside their true place to just inside it, so
    /// that a vertex meets the rows as they were given. No bound may rest on the result.
    #[inline(always)]
    pub fn draw_in(&mut self, rows: std::ops::Range<usize>) {
        for row in rows {
            let margin = 2.0 * self.rounding[row] / self.scale[row];
            if self.rounding[row] > TOLERATED_ROUNDING
                && self.high[row] - self.low[row] > 4.0 * margin
            {
                self.low[row] += margin;
                self.high[row] -= margin;
            }
        }
    }

    /// The row's form at the scaled value `value`.
    #[inline(always)]
    pub fn unscaled(&self, row: usize, value: f64) -> f64 {
        self.offset[row] + self.scale[row] * value
    }

    /// The row's form is the first + the second × its scaled value, to within the third.
    #[inline(always)]
    pub fn scaling(&self, row: usize) -> [f64; 3] {
        [self.offset[row], self.scale[row], self.rounding[row]]
    }

    /// A sure bound of the row's form from one of its scaled value: lower for a `sign` of 1,
    /// upper for −1.
    #[inline(always)]
    pub fn unscaled_bound(&self, row: usize, sign: f64, value: f64) -> f64 {
        self.unscaled(row, value) - sign * self.rounding[row]
    }

    /// The bounds of the row's form.
    #[inline(always)]
    pub fn range(&self, row: usize) -> (f64, f64) {
        (
            self.unscaled_bound(row, 1.0, self.low[row]),
            self.unscaled_bound(row, -1.0, self.high[row]),
        )
    }

    #[inline(always)]
    pub fn state(&mut self) -> [&mut [Block<S>]; 6] {
        let Self { a, low, high, offset, scale, rounding } = self;
        [
            a.blocks.as_mut_slice(),
            &mut low.blocks,
            &mut high.blocks,
            &mut offset.blocks,
            &mut scale.blocks,
            &mut rounding.blocks,
        ]
    }

    #[inline(always)]
    pub fn copy_from(&mut self, other: &Self) {
        self.a.copy_from(&other.a);
        self.low.copy_from(&other.low);
        self.high.copy_from(&other.high);
        self.offset.copy_from(&other.offset);
        self.scale.copy_from(&other.scale);
        self.rounding.copy_from(&other.rounding);
    }
}
