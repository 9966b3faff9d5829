//! A region in only the coordinates that one network's neurons weigh, packed for bounding many sums.

use bumpalo::Bump;
use bumpalo::collections::Vec;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::region::{ROUNDING, Region};
use crate::lanes::{Block, WIDTH, combine, nothing, unrolled};

pub struct Projection<'a> {
    pub coordinates: &'a [usize],
    /// Vectors with an entry for each of those: the box's middle, its radius and the slack, and
    /// then the centre and the generators of each zonotope.
    vectors: Vec<'a, f64>,
    zonotopes: usize,
    generators: usize,
}

impl<'a> Projection<'a> {
    pub fn new(bump: &'a Bump, coordinates: &'a [usize]) -> Self {
        Self { coordinates, vectors: Vec::new_in(bump), zonotopes: 0, generators: 0 }
    }

    #[simd]
    pub fn take<S: Simd>(&mut self, _simd: S, region: &Region<'_, S>) {
        let count = self.coordinates.len();
        // The box is exact for a single coordinate.
        self.zonotopes = if count > 1 { region.zonotopes } else { 0 };
        self.generators = region.generators;
        let (bundles, each) = (self.zonotopes.div_ceil(WIDTH), (region.generators + 1) * count);
        if self.vectors.len() < 3 * count + bundles * WIDTH * each {
            self.vectors.resize(3 * count + bundles * WIDTH * each, 0.0);
        }
        let (the_box, mut rest) = self.vectors.split_at_mut(3 * count);
        for (input, &coordinate) in self.coordinates.iter().enumerate() {
            let extent = region.extents[coordinate];
            the_box[input] = extent.middle();
            the_box[count + input] = extent.width() * 0.5;
            the_box[2 * count + input] = extent.slack;
        }
        for bundle in 0..bundles {
            let bundle = &region.bundles[bundle * region.bundle_len()..];
            let (first, after) = rest.split_at_mut(each);
            let (second, after) = after.split_at_mut(each);
            let (third, after) = after.split_at_mut(each);
            let (fourth, after) = after.split_at_mut(each);
            rest = after;
            for (input, &coordinate) in self.coordinates.iter().enumerate() {
                let mut at = input;
                for entry in &bundle[coordinate * (region.generators + 1)..][..=region.generators] {
                    [first[at], second[at], third[at], fourth[at]] = entry.to_array();
                    at += count;
                }
            }
        }
    }

    /// The least and the most of four linear functions, with no allowance for rounding. `factors`
    /// has a block for each coordinate.
    #[simd]
    pub fn ranges<S: Simd>(&self, simd: S, factors: &[Block<S>]) -> (Block<S>, Block<S>) {
        unrolled!(self.coordinates.len(), count => {
            let (factors, (the_box, mut rest)) = (&factors[..count], self.vectors.split_at(3 * count));
            let centre = combine(simd, factors, the_box);
            let (mut radius, mut slack) = (nothing(simd), nothing(simd));
            for (input, factor) in factors.iter().enumerate() {
                radius += factor.abs() * the_box[count + input];
                slack += factor.abs() * the_box[2 * count + input];
            }
            let (mut least, mut most) = (centre - radius, centre + radius);
            for _ in 0..self.zonotopes {
                let zonotope;
                (zonotope, rest) = rest.split_at((self.generators + 1) * count);
                let (centre, generators) = zonotope.split_at(count);
                let (centre, mut radius) = (combine(simd, factors, centre), slack);
                for generator in generators.chunks_exact(count) {
                    radius += combine(simd, factors, generator).abs();
                }
                let radius = radius * (1.0 + ROUNDING);
                (least, most) = (least.max(centre - radius), most.min(centre + radius));
            }
            (least, most)
        })
    }
}
