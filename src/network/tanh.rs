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
        let chord = (tanh_high - tanh_low) / (high - low).max(1e-300);
        let chord = chord.max(0.0).min(1.0);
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

    /// Lines above and below tanh that are tightest in the middle of the span.
    #[inline(always)]
    pub fn enclosing_lines(self) -> [Line<S>; 2] {
        let middle = (self.low + self.high) * 0.5;
        let mirror = self.mirrored(splat(middle.simd, -1.0)).line_above(-middle);
        [self.line_above(middle), Line { slope: mirror.slope, intercept: -mirror.intercept }]
    }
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
