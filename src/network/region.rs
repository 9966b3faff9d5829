//! A set of points: a box, cut down by any number of zonotopes.

use std::slice::ChunksExactMut;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::lanes::{Arena, Block, WIDTH, splat};

/// Covers the rounding of a sum of a thousand products, relative to the sum of their magnitudes.
pub const ROUNDING: f64 = 2e-13;

/// The range of one coordinate.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub low: f64,
    pub high: f64,
    /// How far the coordinate may lie outside a zonotope.
    pub slack: f64,
}

impl Extent {
    #[inline(always)]
    pub fn middle(self) -> f64 {
        (self.low + self.high) * 0.5
    }

    #[inline(always)]
    pub fn width(self) -> f64 {
        self.high - self.low
    }

    #[inline(always)]
    pub fn size(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }

    /// Crossed ends mean an empty region, on which any bound holds. They are closed to a point.
    #[inline(always)]
    pub fn narrow(&mut self, low: f64, high: f64) {
        self.low = self.low.max(low).min(self.high);
        self.high = self.high.min(high).max(self.low);
    }
}

/// A network's input, and the coordinate of the region that it reads.
#[derive(Clone, Copy, Default)]
pub struct Link {
    pub input: usize,
    pub coordinate: usize,
}

/// Every point lies in the box and, within each coordinate's slack, in every zonotope. A zonotope
/// is a centre plus up to ±1 of each of its generators, so on it a linear function w lies within
/// w · centre ± Σ |w · generator|.
pub struct Region<'a, S: Simd> {
    simd: S,
    pub extents: &'a mut [Extent],
    /// Bundles of four zonotopes, one in each lane: the centre and then each generator, all with a
    /// block for each coordinate.
    zonotopes: &'a mut [Block<S>],
    bundle_len: usize,
    in_use: usize,
}

impl<S: Simd> ExtractToken for Region<'_, S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.simd
    }
}

impl<'a, S: Simd> Region<'a, S> {
    #[inline(always)]
    pub fn new(
        arena: Arena<'a, S>,
        coordinates: usize,
        generators: usize,
        most_zonotopes: usize,
    ) -> Self {
        let bundle_len = (generators + 1) * coordinates;
        Self {
            simd: arena.simd,
            extents: arena.filled(coordinates, Extent::default()),
            zonotopes: arena.blocks(most_zonotopes.div_ceil(WIDTH) * bundle_len),
            bundle_len: bundle_len.max(1),
            in_use: 0,
        }
    }

    /// Makes `count` zonotopes the ones in use, and gives their bundles for the caller to fill.
    /// The spare lanes of the last bundle must repeat one of its zonotopes.
    #[inline(always)]
    pub fn bundles_mut(&mut self, count: usize) -> (ChunksExactMut<'_, Block<S>>, &mut [Extent]) {
        self.in_use = count.div_ceil(WIDTH) * self.bundle_len;
        (self.zonotopes[..self.in_use].chunks_exact_mut(self.bundle_len), self.extents)
    }

    /// The least and the most of four linear functions, with no allowance for rounding.
    /// `factors` has a block for each input, and is zero for those that have no link.
    #[simd]
    pub fn ranges(&self, simd: S, factors: &[Block<S>], links: &[Link]) -> (Block<S>, Block<S>) {
        let zero = splat(simd, 0.0);
        let (mut centre, mut radius, mut slack) = (zero, zero, zero);
        for link in links {
            let (factor, extent) = (factors[link.input], self.extents[link.coordinate]);
            centre += factor * extent.middle();
            radius += factor.abs() * (extent.width() * 0.5);
            slack += factor.abs() * extent.slack;
        }
        let (mut least, mut most) = (centre - radius, centre + radius);
        let mut rest = &self.zonotopes[..self.in_use];
        while let Some((bundle, after)) = rest.split_at_checked(self.bundle_len) {
            rest = after;
            let (centre, mut generators) = bundle.split_at(self.extents.len());
            let (centres, mut radii) = (images(zero, factors, links, centre), [slack; WIDTH]);
            while let Some((generator, after)) = generators.split_at_checked(centre.len()) {
                generators = after;
                for (radius, image) in radii.iter_mut().zip(images(zero, factors, links, generator))
                {
                    *radius += image.abs();
                }
            }
            for (centre, radius) in centres.into_iter().zip(radii) {
                let radius = radius * (1.0 + ROUNDING);
                (least, most) = (least.max(centre - radius), most.min(centre + radius));
            }
        }
        (least, most)
    }

    /// The least and the most of one linear function, given as weights on coordinates.
    #[simd]
    pub fn range(&self, simd: S, terms: &[(usize, f64)]) -> (f64, f64) {
        let (mut centre, mut radius, mut slack, mut magnitude) = (0.0, 0.0, 0.0, 0.0);
        for &(coordinate, weight) in terms {
            let extent = self.extents[coordinate];
            centre += weight * extent.middle();
            radius += weight.abs() * (extent.width() * 0.5);
            slack += weight.abs() * extent.slack;
            magnitude += weight.abs() * extent.size();
        }
        let (mut least, mut most) = (splat(simd, centre - radius), splat(simd, centre + radius));
        // The box is exact for a single term.
        let mut rest = &self.zonotopes[..if terms.len() > 1 { self.in_use } else { 0 }];
        while let Some((bundle, after)) = rest.split_at_checked(self.bundle_len) {
            rest = after;
            let (centre, mut generators) = bundle.split_at(self.extents.len());
            let mut radius = splat(simd, slack);
            while let Some((generator, after)) = generators.split_at_checked(centre.len()) {
                generators = after;
                radius += image(simd, terms, generator).abs();
            }
            let (centre, radius) = (image(simd, terms, centre), radius * (1.0 + ROUNDING));
            (least, most) = (least.max(centre - radius), most.min(centre + radius));
        }
        (least.reduce_max() - magnitude * ROUNDING, most.reduce_min() + magnitude * ROUNDING)
    }
}

/// Four functions of each of four vectors: a block of functions for each vector.
#[inline(always)]
fn images<S: Simd>(
    zero: Block<S>,
    factors: &[Block<S>],
    links: &[Link],
    vectors: &[Block<S>],
) -> [Block<S>; WIDTH] {
    let mut images = [zero; WIDTH];
    for link in links {
        let (factor, entries) = (factors[link.input], &vectors[link.coordinate]);
        for (lane, image) in images.iter_mut().enumerate() {
            *image += factor * entries[lane];
        }
    }
    images
}

/// One function of four vectors.
#[inline(always)]
fn image<S: Simd>(simd: S, terms: &[(usize, f64)], vectors: &[Block<S>]) -> Block<S> {
    let mut image = splat(simd, 0.0);
    for &(coordinate, weight) in terms {
        image += vectors[coordinate] * weight;
    }
    image
}
