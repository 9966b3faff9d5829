//! The doubt of a network: the length of an affine vector of its inputs, taken off its output.
//!
//! For any direction v with ‖v‖ ≤ 1, Cauchy–Schwarz gives −‖d‖ ≤ −v · d. So each direction is a
//! plane above the doubt's term everywhere, and d / ‖d‖ is the one that touches it at d.

use fearless_simd::prelude::*;

use super::affine::Affine;
use super::region::ROUNDING;
use crate::lanes::{Arena, Lanes, Matrix, combine_blocks, dot, nothing};

/// The doubt at `inputs`, for rows of a weight for each input and then a constant.
pub fn length(rows: &[Vec<f64>], inputs: &[f64]) -> f64 {
    rows.iter().map(|row| (dot(row, inputs) + row[inputs.len()]).powi(2)).sum::<f64>().sqrt()
}

pub struct Doubt<'a, S: Simd> {
    rows: Affine<'a, S>,
    transposed: Matrix<'a, S>,
    /// The direction of the vector at the point last evaluated, a shade shorter than 1.
    direction: Lanes<'a, S>,
}

impl<'a, S: Simd> Doubt<'a, S> {
    /// It reads the given `inputs`, in that order.
    #[inline(always)]
    pub fn new(arena: Arena<'a, S>, rows: &[Vec<f64>], inputs: &[usize]) -> Self {
        let constant = |row: usize| rows[row][rows[row].len() - 1];
        let rows = Affine::new(arena, rows, inputs.iter().copied(), constant);
        Self { transposed: rows.transposed(arena), direction: arena.lanes(rows.count), rows }
    }

    #[inline(always)]
    pub fn evaluate(&mut self, inputs: &[f64]) -> f64 {
        let mut squares = nothing(self.direction.token());
        for (band, entry) in self.direction.blocks.iter_mut().enumerate() {
            *entry = self.rows.sums(band, inputs);
            squares += *entry * *entry;
        }
        let length = squares.reduce_sum().sqrt();
        // The floor covers squares that underflow.
        let scale = (1.0 - ROUNDING) / length.max(1e-140);
        self.direction.blocks.iter_mut().for_each(|entry| *entry *= scale);
        length
    }

    /// Takes the slopes of the tangent at the point last evaluated off `slopes`.
    #[inline(always)]
    pub fn subtract_gradient(&self, slopes: &mut Lanes<'_, S>) {
        let simd = slopes.token();
        for (band, slope) in slopes.blocks.iter_mut().enumerate() {
            *slope -= combine_blocks(simd, self.transposed.band(band), self.direction.blocks);
        }
    }

    /// The constant of that tangent, lowered by what rounding can add to it where no input is
    /// larger than its entry in `sizes`.
    #[inline(always)]
    pub fn tangent_constant(&self, sizes: &[f64]) -> f64 {
        let (mut constant, allowance) =
            (nothing(self.direction.token()), self.rows.magnitude(sizes) * ROUNDING);
        for (&direction, &bias) in self.direction.blocks.iter().zip(&*self.rows.bias.blocks) {
            constant += direction * bias - direction.abs() * allowance;
        }
        constant.reduce_sum()
    }
}
