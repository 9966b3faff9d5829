//! How a linear form is scaled to a row of the programme, whose value lies within ±1.

use crate::lanes::larger;

/// Covers the rounding in a form, relative to the size of its terms.
pub const ROUNDING: f64 = 1e-13;
/// No row's value is further from zero.
pub const WHOLE: f64 = 1.0 + ROUNDING;
/// A point may break a row by this much and still be handed out.
const TOLERATED_ROUNDING: f64 = 2e-7;

/// A form is `offset` + `scale` × its row's value, to within `rounding`.
#[derive(Clone, Copy, Default)]
pub struct Scaling {
    pub offset: f64,
    pub scale: f64,
    pub rounding: f64,
}

impl Scaling {
    /// For a form that is within `reach` of its `offset`, with terms known to within `rounding`.
    #[inline(always)]
    pub fn new(offset: f64, reach: f64, rounding: f64) -> Self {
        let rounding = rounding + ROUNDING * (reach + offset.abs());
        Self { offset, scale: larger(reach, rounding + 1e-100), rounding }
    }

    #[inline(always)]
    pub fn form(self, value: f64) -> f64 {
        self.offset + self.scale * value
    }

    /// Bounds of the form that hold wherever the row's value is between `low` and `high`.
    #[inline(always)]
    pub fn range(self, [low, high]: [f64; 2]) -> (f64, f64) {
        (self.form(low) - self.rounding, self.form(high) + self.rounding)
    }

    /// Bounds of the row's value that hold wherever the form is between `low` and `high`.
    #[inline(always)]
    pub fn scaled(self, low: f64, high: f64) -> [f64; 2] {
        let inverse = 1.0 / self.scale;
        // Bounds far beyond ±1 say no more than near ones, and would swamp the arithmetic.
        [
            ((low - self.offset - self.rounding) * inverse).clamp(-WHOLE, 2.0),
            ((high - self.offset + self.rounding) * inverse).clamp(-2.0, WHOLE),
        ]
    }

    /// For a very large row, the step from just outside its true bounds to just inside them.
    #[inline(always)]
    pub fn margin(self) -> f64 {
        if self.rounding > TOLERATED_ROUNDING { 2.0 * self.rounding / self.scale } else { 0.0 }
    }
}
