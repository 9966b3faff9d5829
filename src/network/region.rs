//! A set of network inputs: a box, cut down by any number of zonotopes.

use fearless_simd::prelude::*;

use crate::lanes::{Block, Lanes, WIDTH, combine_blocks, combine_magnitudes, splat};

/// Covers the rounding of a sum of a thousand products, relative to the sum of their magnitudes.
pub const ROUNDING: f64 = 2e-13;

/// Every point lies in the box and, within `slack` in each input, in every zonotope. A zonotope
/// is a centre plus up to ±1 of each of its generators.
pub struct Region<S: Simd> {
    simd: S,
    pub low: Lanes<S>,
    pub high: Lanes<S>,
    pub slack: Lanes<S>,
    generators: usize,
    /// For each zonotope its centre and then its generators, each as long as `low`.
    zonotopes: Vec<Block<S>>,
    in_use: usize,
}

impl<S: Simd> Region<S> {
    #[inline(always)]
    pub fn new(simd: S, inputs: usize, generators: usize, most_zonotopes: usize) -> Self {
        let capacity = most_zonotopes * (generators + 1) * inputs.div_ceil(WIDTH);
        Self {
            simd,
            low: Lanes::zeros(simd, inputs),
            high: Lanes::zeros(simd, inputs),
            slack: Lanes::zeros(simd, inputs),
            generators,
            zonotopes: vec![splat(simd, 0.0); capacity],
            in_use: 0,
        }
    }

    pub fn clear_zonotopes(&mut self) {
        self.in_use = 0;
    }

    /// Room for one more zonotope's centre and generators, which the caller must fill.
    #[inline(always)]
    pub fn add_zonotope(&mut self) -> (&mut [Block<S>], &mut [Block<S>]) {
        let (start, bands) = (self.in_use, self.low.blocks.len());
        self.in_use += (self.generators + 1) * bands;
        self.zonotopes[start..self.in_use].split_at_mut(bands)
    }

    /// The size of the terms of four linear functions, which scales their rounding error.
    #[inline(always)]
    pub fn magnitude(&self, factors: &[Block<S>]) -> Block<S> {
        let mut magnitude = splat(self.simd, 0.0);
        let ends = self.low.blocks.iter().zip(&self.high.blocks);
        for (factors, (low, high)) in factors.as_chunks::<WIDTH>().0.iter().zip(ends) {
            magnitude += combine_magnitudes(self.simd, factors, &[low.abs().max(high.abs())]);
        }
        magnitude
    }

    /// The least and the most of four linear functions. `factors` has a block for each input.
    #[inline(always)]
    pub fn range(&self, factors: &[Block<S>]) -> (Block<S>, Block<S>) {
        let simd = self.simd;
        let bands = self.low.blocks.len();
        let factors = &factors[..bands * WIDTH];
        let zero = splat(simd, 0.0);
        let (mut centre, mut radius, magnitude) = (zero, zero, self.magnitude(factors));
        for (band, factors) in factors.as_chunks::<WIDTH>().0.iter().enumerate() {
            let (low, high) = (self.low.blocks[band], self.high.blocks[band]);
            centre += combine_blocks(simd, factors, &[(low + high) * 0.5]);
            radius += combine_magnitudes(simd, factors, &[(high - low) * 0.5]);
        }
        let (mut least, mut most) = (centre - radius, centre + radius);

        let slack = combine_magnitudes(simd, factors, &self.slack.blocks);
        let mut rest = &self.zonotopes[..self.in_use];
        while let Some((centre, after)) = rest.split_at_checked(bands) {
            rest = after;
            let centre = combine_blocks(simd, factors, centre);
            let mut radius = slack;
            for _ in 0..self.generators {
                let (generator, after) = rest.split_at(bands);
                radius += combine_blocks(simd, factors, generator).abs();
                rest = after;
            }
            radius *= 1.0 + ROUNDING;
            least = least.max(centre - radius);
            most = most.min(centre + radius);
        }
        (least - magnitude * ROUNDING, most + magnitude * ROUNDING)
    }
}
