//! Weighted sums with a bias, four at a time.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::lanes::{Arena, Block, Lanes, Matrix, WIDTH, combine, dot, splat};

pub struct Affine<'a, S: Simd> {
    /// Its columns are padded with zeros to whole blocks.
    pub weights: Matrix<'a, S>,
    pub bias: Lanes<'a, S>,
    pub count: usize,
    /// No sum weighs an entering value by more. With the next, it scales the rounding error.
    largest_weights: &'a mut [f64],
    largest_bias: f64,
}

impl<'a, S: Simd> Affine<'a, S> {
    /// The entering values are those of `columns`, in that order.
    #[simd]
    pub fn new(
        arena: Arena<'a, S>,
        rows: &[Vec<f64>],
        columns: impl ExactSizeIterator<Item = usize> + Clone,
        bias_of: impl Fn(usize) -> f64,
    ) -> Self {
        let (simd, count) = (arena.simd, rows.len());
        let mut weights = arena.matrix(count, columns.len().next_multiple_of(WIDTH));
        let (bias, largest_weights) = (arena.lanes(count), arena.filled(columns.len(), 0.0_f64));
        let mut largest_bias = splat(simd, 0.0);
        for (band, bias) in bias.blocks.iter_mut().enumerate() {
            let indices: [usize; WIDTH] =
                std::array::from_fn(|lane| (band * WIDTH + lane).min(count - 1));
            let present = Block::from_fn(simd, |lane| f64::from(band * WIDTH + lane < count));
            let rows: [&[f64]; WIDTH] = std::array::from_fn(|lane| &*rows[indices[lane]]);
            let targets = weights.band_mut(band).iter_mut().zip(&mut *largest_weights);
            for ((block, largest), column) in targets.zip(columns.clone()) {
                *block = Block::from_fn(simd, |lane| rows[lane][column]) * present;
                *largest = block.abs().max(*largest).reduce_max();
            }
            *bias = Block::from_fn(simd, |lane| bias_of(indices[lane])) * present;
            largest_bias = largest_bias.max(bias.abs());
        }
        Self { weights, bias, count, largest_weights, largest_bias: largest_bias.reduce_max() }
    }

    /// These sums of the sums of `before`, as one step.
    #[simd]
    pub fn after(self, arena: Arena<'a, S>, before: Self) -> Self {
        let mut weights = arena.matrix(self.count, before.weights.columns);
        for (band, bias) in self.bias.blocks.iter_mut().enumerate() {
            for (middle, &own) in self.weights.band(band)[..before.count].iter().enumerate() {
                *bias += own * before.bias[middle];
                let earlier = before.weights.band(middle / WIDTH);
                for (weight, earlier) in weights.band_mut(band).iter_mut().zip(earlier) {
                    *weight += own * earlier[middle % WIDTH];
                }
            }
        }
        // Twice the most that the products can reach, which covers their own rounding too.
        let gain = 2.0 * self.largest_weights.iter().sum::<f64>();
        before.largest_weights.iter_mut().for_each(|largest| *largest *= gain);
        let largest_bias = 2.0 * self.largest_bias + gain * before.largest_bias;
        Self { weights, largest_weights: before.largest_weights, largest_bias, ..self }
    }

    /// The weights with a row for each entering value.
    #[inline(always)]
    pub fn transposed(&self, arena: Arena<'a, S>) -> Matrix<'a, S> {
        let mut transposed = arena.matrix(self.weights.columns, self.bands() * WIDTH);
        for band in 0..self.bands() {
            for (own, square) in self.weights.band(band).as_chunks::<WIDTH>().0.iter().enumerate() {
                let turned = &mut transposed.band_mut(own)[band * WIDTH..][..WIDTH];
                for (lane, block) in turned.iter_mut().enumerate() {
                    *block = Block::from_fn(arena.simd, |column| square[column][lane]);
                }
            }
        }
        transposed
    }

    #[inline(always)]
    pub fn bands(&self) -> usize {
        self.bias.blocks.len()
    }

    #[inline(always)]
    pub fn entering(&self) -> usize {
        self.largest_weights.len()
    }

    #[inline(always)]
    pub fn entering_bands(&self) -> usize {
        self.weights.columns / WIDTH
    }

    #[inline(always)]
    pub fn sums(&self, band: usize, entering: &[f64]) -> Block<S> {
        let weights = &self.weights.blocks[band * self.weights.columns..][..entering.len()];
        combine(self.bias.token(), weights, entering) + self.bias.blocks[band]
    }

    /// The most that the terms of a sum add up to, for entering values of at most these sizes.
    #[inline(always)]
    pub fn magnitude(&self, sizes: &[f64]) -> f64 {
        dot(self.largest_weights, sizes) + self.largest_bias
    }

    /// The same where a tanh gives the entering values.
    #[inline(always)]
    pub fn magnitude_after_tanh(&self) -> f64 {
        self.largest_weights.iter().sum::<f64>() + self.largest_bias
    }
}
