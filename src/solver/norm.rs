//! A norm during the search. It is convex, so each of its tangents is a cut that holds everywhere.
//!
//! With e = max(r, −below r) for each row r, and any u ≥ 0 with ‖u‖ ≤ 1, Cauchy–Schwarz gives
//! ‖e‖ ≥ u · e. Each e is at least r and at least −below r, so ‖e‖ ≥ v · r, where each v is u or
//! −below u.

use fearless_simd::prelude::*;

use super::cut::Cut;
use super::lp::Lp;
use super::problem::Norm;
use super::scaling::ROUNDING;
use crate::lanes::Arena;

pub struct NormConstraint<'a> {
    pub source: &'a Norm,
    /// The programme's row for each of the norm's, which leaves out the constant.
    rows: &'a [usize],
    /// The norm's slope in each row at the point last evaluated, a shade too small.
    slopes: &'a mut [f64],
}

impl<'a> NormConstraint<'a> {
    pub fn new<S: Simd>(arena: Arena<'a, S>, source: &'a Norm, rows: &'a [usize]) -> Self {
        Self { source, rows, slopes: arena.filled(rows.len(), 0.0) }
    }

    /// Keeps each row within what it may reach alone, which saves the first cuts.
    pub fn bound_rows<S: Simd>(&self, lp: &mut Lp<'_, S>) {
        let max = self.source.max;
        for (own, &row) in self.source.rows.iter().zip(self.rows) {
            let depth = if own.below > 0.0 { max / own.below } else { f64::INFINITY };
            let widened = |reach: f64| reach + ROUNDING * (reach + own.constant.abs());
            lp.narrow(row, -widened(depth) - own.constant, widened(max) - own.constant);
        }
    }

    /// Its value at a programme's point.
    #[inline(always)]
    pub fn evaluate<S: Simd>(&mut self, lp: &Lp<'_, S>) -> f64 {
        let mut squares = 0.0;
        for ((own, &row), slope) in self.source.rows.iter().zip(self.rows).zip(&mut *self.slopes) {
            let value = lp.value(row) + own.constant;
            let weight = own.weight(value);
            squares += (weight * value).powi(2);
            *slope = weight * weight * value;
        }
        let length = squares.sqrt();
        // The floor covers squares that underflow.
        let scale = (1.0 - ROUNDING) / length.max(1e-140);
        self.slopes.iter_mut().for_each(|slope| *slope *= scale);
        length
    }

    /// Makes `cut` require the tangent at the point last evaluated to be at most `most`.
    #[inline(always)]
    pub fn write_tangent(&self, cut: &mut Cut<'_>, most: f64) {
        cut.clear();
        cut.add_constant(most);
        for ((own, &row), &slope) in self.source.rows.iter().zip(self.rows).zip(&*self.slopes) {
            cut.add(row, -slope);
            cut.add_constant(-slope * own.constant);
        }
    }
}
