//! A fast tanh with a known error, and lines that lie above tanh on an interval.

use fearless_simd::{Level, dispatch, prelude::*};

use crate::lanes::{Block, WIDTH, splat};

/// No result of [`tanh`] is further than this from the true value.
pub const TANH_ERROR: f64 = 2e-12;

/// Takes e^(±z/8) from a Padé approximant and squares it three times.
#[inline(always)]
pub fn tanh<S: Simd>(z: Block<S>) -> Block<S> {
    let eighth = z.max(-16.0).min(16.0) * 0.125;
    let square = eighth * eighth;
    let odd = eighth * (square * (square + 105.0) + 945.0);
    let even = square * (square * 15.0 + 420.0) + 945.0;
    let (mut rising, mut falling) = (even + odd, even - odd);
    for _ in 0..3 {
        rising *= rising;
        falling *= falling;
    }
    (rising - falling) / (rising + falling)
}

/// The ranges of four neurons' weighted sums, and [`tanh`] at their ends.
#[derive(Clone, Copy)]
pub struct Span<S: Simd> {
    pub low: Block<S>,
    pub high: Block<S>,
    pub tanh_low: Block<S>,
    pub tanh_high: Block<S>,
    /// What each line is moved outward by, for the rounding in the sums that it will enter.
    pub rounding: Block<S>,
}

#[derive(Clone, Copy)]
pub struct Line<S: Simd> {
    pub slope: Block<S>,
    pub intercept: Block<S>,
}

/// What lies within `radius` of the line `slope` × z + `intercept`.
#[derive(Clone, Copy)]
pub struct Strip<S: Simd> {
    pub slope: Block<S>,
    pub intercept: Block<S>,
    pub radius: Block<S>,
}

impl<S: Simd> Span<S> {
    #[inline(always)]
    pub fn new(low: Block<S>, high: Block<S>, rounding: Block<S>) -> Self {
        Self { low, high, tanh_low: tanh(low), tanh_high: tanh(high), rounding }
    }

    /// The span of `sign` × z, for signs of ±1. As tanh is odd, a line above it on the mirrored
    /// span is a line below it on this one.
    #[inline(always)]
    pub fn mirrored(self, sign: Block<S>) -> Self {
        let flip = sign.simd_lt(0.0);
        Self {
            low: flip.select(-self.high, self.low),
            high: flip.select(-self.low, self.high),
            tanh_low: flip.select(-self.tanh_high, self.tanh_low),
            tanh_high: flip.select(-self.tanh_low, self.tanh_high),
            rounding: self.rounding,
        }
    }

    /// The line that lies above tanh on the whole span and is lowest at `point`: the tangent of
    /// tanh's concave envelope (Schweidtmann and Mitsos, 2019).
    #[inline(always)]
    pub fn line_above(self, point: Block<S>) -> Line<S> {
        let Self { low, high, tanh_low, tanh_high, rounding } = self;
        let chord = self.chord();
        let slope_at_high = 1.0 - tanh_high * tanh_high;

        // Where the slope is at most tanh's at the high end, tanh − slope × z peaks at an end.
        let by_ends = chord.simd_le(slope_at_high) | high.simd_le(0.0);
        // Otherwise it peaks at the low end or where the line touches the concave side. So a
        // poor touching point costs tightness, never soundness.
        let touch = point.max(touching_point((-low).max(0.0))).max(low).min(high);
        let tanh_touch = tanh(touch);

        let slope = by_ends.select(chord.min(slope_at_high), 1.0 - tanh_touch * tanh_touch);
        let peak = by_ends.select(tanh_high - slope * high, tanh_touch - slope * touch);
        // The slope is off by up to twice tanh's error, which adds up along the span.
        let allowance = (high - low + 1.0) * (2.0 * TANH_ERROR) + rounding;
        Line { slope, intercept: peak.max(tanh_low - slope * low) + allowance }
    }

    /// A strip along the chord that holds tanh on the whole span (Singh and others, 2018).
    ///
    /// Tanh rises above its chord by at most width² / 8 × the most of −tanh″, which is 2t (1 − t²)
    /// at t = tanh z. That is sharp on a short span. On a long one, tanh z − slope × z peaks at an
    /// end, or else at t − slope × atanh t, with t² = 1 − slope. The lower side is the mirror image.
    #[inline(always)]
    pub fn strip(self) -> Strip<S> {
        let Self { low, high, tanh_low, tanh_high, rounding } = self;
        let (slope, width) = (self.chord(), high - low);
        let (at_low, at_high) = (tanh_low - slope * low, tanh_high - slope * high);
        let square = 1.0 - slope;
        // A convergent of the continued fraction of atanh t / t, which lies below it.
        let quotient = (105.0 - square * 55.0) / (square * (square * 9.0 - 90.0) + 105.0);
        let peak = square.sqrt() * (1.0 - slope * quotient);
        let (ends, area) = ([at_low.max(at_high), -at_low.min(at_high)], width * width * 0.25);
        let above = highest(ends[0], [tanh_low, tanh_high], area, peak);
        let below = highest(ends[1], [-tanh_high, -tanh_low], area, peak);
        let allowance = (area + 1.0) * (4.0 * TANH_ERROR) + rounding;
        Strip { slope, intercept: (above - below) * 0.5, radius: (above + below) * 0.5 + allowance }
    }

    #[inline(always)]
    fn chord(self) -> Block<S> {
        ((self.tanh_high - self.tanh_low) / (self.high - self.low).max(1e-300)).max(0.0).min(1.0)
    }
}

/// One side of [`Span::strip`], for a span whose tanh runs from `from` to `to`.
#[inline(always)]
fn highest<S: Simd>(
    at_ends: Block<S>,
    [from, to]: [Block<S>; 2],
    area: Block<S>,
    peak: Block<S>,
) -> Block<S> {
    let most_curved = from.max(1.0 / 3_f64.sqrt()).min(to).max(0.0);
    (at_ends + area * most_curved * (1.0 - most_curved * most_curved)).min(peak.max(at_ends))
}

/// Where the tangent to tanh that passes through the curve at −`depth` touches it. A fit: within
/// 0.3 % up to a depth of 12.
#[inline(always)]
fn touching_point<S: Simd>(depth: Block<S>) -> Block<S> {
    let depth = depth.min(1e3);
    let above = depth * (depth * (depth * 0.018_912_77 + 0.234_906_55) + 0.5);
    above / (depth * (depth * (depth * 0.006_016_95 + 0.191_728_71) + 0.450_948_56) + 1.0)
}

/// Replaces each value by its [`tanh`].
pub fn tanh_in_place(values: &mut [f64]) {
    dispatch!(Level::new(), simd => {
        let (blocks, rest) = values.as_chunks_mut::<WIDTH>();
        for block in blocks {
            *block = tanh(Block::load_array(simd, *block)).into();
        }
        for value in rest {
            *value = tanh(splat(simd, *value))[0];
        }
    });
}
