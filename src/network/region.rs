//! A set of points: a box, cut down by any number of zonotopes.

use bumpalo::collections::Vec;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::lanes::{Arena, Block, Lanes, WIDTH, larger, nothing, smaller, splat, unrolled};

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
        larger(-self.low, self.high)
    }

    /// Crossed ends mean an empty region, on which any bound holds. They are closed to a point.
    #[inline(always)]
    pub fn narrow(&mut self, low: f64, high: f64) {
        self.low = smaller(larger(low, self.low), self.high);
        self.high = larger(smaller(high, self.high), self.low);
    }
}

/// Every point lies in the box and, within each coordinate's slack, in every zonotope. A zonotope
/// is a centre plus up to ±1 of each of its generators, so on it a linear function w lies within
/// w · centre ± Σ |w · generator|. The slack also covers the rounding of those sums.
pub struct Region<'a, S: Simd> {
    pub extents: &'a mut [Extent],
    /// The zonotopes have only so many of the first coordinates.
    pub tracked: usize,
    /// Bundles of four zonotopes, one in each lane. For each coordinate in turn, a bundle has the
    /// centre and then each generator. The spare lanes of the last one repeat its first zonotope.
    pub bundles: Vec<'a, Block<S>>,
    pub zonotopes: usize,
    pub generators: usize,
    /// Room for one function's value at a centre and on each generator.
    images: Lanes<'a, S>,
}

impl<S: Simd> ExtractToken for Region<'_, S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.images.token()
    }
}

impl<'a, S: Simd> Region<'a, S> {
    #[inline(always)]
    pub fn new(arena: Arena<'a, S>, coordinates: usize, tracked: usize, generators: usize) -> Self {
        Self {
            extents: arena.filled(coordinates, Extent::default()),
            bundles: arena.vector(0),
            tracked,
            zonotopes: 0,
            generators,
            images: arena.lanes((generators + 1) * WIDTH),
        }
    }

    #[inline(always)]
    pub fn bundle_len(&self) -> usize {
        self.tracked * (self.generators + 1)
    }

    /// Takes one more zonotope into use, and gives its bundle for the caller to fill.
    #[inline(always)]
    pub fn push(&mut self) -> &mut [Block<S>] {
        let (start, len) = (self.zonotopes / WIDTH * self.bundle_len(), self.bundle_len());
        if self.bundles.len() < start + len {
            self.bundles.resize(start + len, splat(self.token(), 0.0));
        }
        self.zonotopes += 1;
        &mut self.bundles[start..][..len]
    }

    /// The least and the most of one linear function, given as weights on coordinates.
    #[simd]
    pub fn range(&mut self, simd: S, terms: &[(usize, f64)]) -> (f64, f64) {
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
        for bundle in 0..if terms.len() > 1 { self.zonotopes.div_ceil(WIDTH) } else { 0 } {
            let bundle = &self.bundles[bundle * self.bundle_len()..];
            let (centre, radius) = unrolled!(self.generators, generators => {
                image(simd, terms, bundle, &mut self.images.blocks[..=generators])
            });
            let radius = (radius + slack) * (1.0 + ROUNDING);
            (least, most) = (least.max(centre - radius), most.min(centre + radius));
        }
        (least.reduce_max() - magnitude * ROUNDING, most.reduce_min() + magnitude * ROUNDING)
    }
}

/// The centre and the radius of one function on each zonotope of a bundle.
#[inline(always)]
fn image<S: Simd>(
    simd: S,
    terms: &[(usize, f64)],
    bundle: &[Block<S>],
    images: &mut [Block<S>],
) -> (Block<S>, Block<S>) {
    images.fill(splat(simd, 0.0));
    for &(coordinate, weight) in terms {
        let entries = &bundle[coordinate * images.len()..][..images.len()];
        for (image, entry) in images.iter_mut().zip(entries) {
            *image += *entry * weight;
        }
    }
    let mut radius = nothing(simd);
    for image in &images[1..] {
        radius += image.abs();
    }
    (images[0], radius)
}
