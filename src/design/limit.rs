//! One named limit. The same list serves the optimiser, `check`, the prices, the refusal and the
//! report.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::Serialize;

use super::form::Fraction;
use crate::spec::Side;
use crate::units::Dimension;

/// Noise in arithmetic, which must not turn a limit that is exactly met into a broken one.
const NOISE: f64 = 1e-12;

pub type Text = Cow<'static, str>;

/// Why a limit exists, which decides what may loosen it and whether `check` fails on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LimitKind {
    /// What the strength model was trained on.
    Domain,
    /// The volume, the water demand or a fixed dose.
    Equation,
    /// Our default for a castable mix. The spec may loosen it, and `check` only warns.
    Advice,
    /// From the standard, the spec or the required strength.
    Rule,
}

#[derive(Clone, Debug)]
pub struct Bound {
    pub value: f64,
    pub kind: LimitKind,
    pub source: Text,
    /// The key of the spec that can move it, if one can.
    pub key: Option<String>,
}

impl Bound {
    pub fn fixed(value: f64, kind: LimitKind, source: impl Into<Text>) -> Self {
        Self { value, kind, source: source.into(), key: None }
    }

    /// A rule that the spec sets at `key`.
    pub fn from_spec(value: f64, key: String) -> Self {
        Self { value, kind: LimitKind::Rule, source: key.clone().into(), key: Some(key) }
    }
}

#[derive(Clone, Debug)]
pub enum Measure {
    Fraction(Fraction),
    /// The predicted strength at an age.
    Strength(f64),
    /// How many aggregates are in use.
    Bins,
    /// A material's mass, which may also be zero.
    UnlessUnused(usize),
}

#[derive(Clone, Debug)]
pub struct Limit {
    pub name: Text,
    /// The quantity in a user's words.
    pub label: Text,
    pub dimension: Dimension,
    pub measure: Measure,
    pub bounds: [Option<Bound>; 2],
    /// How far a weighable recipe may miss an equation.
    pub tolerance: f64,
}

impl Limit {
    pub fn new(
        name: impl Into<Text>,
        label: impl Into<Text>,
        dimension: Dimension,
        measure: Measure,
    ) -> Self {
        Self {
            name: name.into(),
            label: label.into(),
            dimension,
            measure,
            bounds: [None, None],
            tolerance: 0.0,
        }
    }

    pub fn on(
        name: impl Into<Text>,
        label: impl Into<Text>,
        dimension: Dimension,
        fraction: impl Into<Fraction>,
    ) -> Self {
        Self::new(name, label, dimension, Measure::Fraction(fraction.into()))
    }

    pub fn bound(&self, side: Side) -> Option<&Bound> {
        self.bounds[side as usize].as_ref()
    }

    pub fn sides(&self) -> impl Iterator<Item = (Side, &Bound)> {
        Side::BOTH.into_iter().filter_map(|side| Some((side, self.bound(side)?)))
    }

    /// Keeps the stricter of two bounds, and on a tie the one that came first.
    pub fn tighten(&mut self, side: Side, bound: Bound) {
        if self.bound(side).is_none_or(|old| (bound.value - old.value) * side.outward() < 0.0) {
            self.bounds[side as usize] = Some(bound);
        }
    }

    pub fn with(mut self, side: Side, bound: Bound) -> Self {
        self.tighten(side, bound);
        self
    }

    pub fn between(self, min: f64, max: f64, kind: LimitKind, source: impl Into<Text>) -> Self {
        let source = source.into();
        self.with(Side::Min, Bound::fixed(min, kind, source.clone()))
            .with(Side::Max, Bound::fixed(max, kind, source))
    }

    pub fn equal_to(self, value: f64, tolerance: f64, source: impl Into<Text>) -> Self {
        Self { tolerance, ..self.between(value, value, LimitKind::Equation, source) }
    }

    pub fn is_discrete(&self) -> bool {
        matches!(self.measure, Measure::Bins | Measure::UnlessUnused(_))
    }

    pub fn is_equality(&self) -> bool {
        matches!(&self.bounds, [Some(min), Some(max)] if min.value == max.value)
    }

    /// The side that `value` breaks, if any.
    pub fn broken_side(&self, value: f64) -> Option<Side> {
        if matches!(self.measure, Measure::UnlessUnused(_)) && value == 0.0 {
            return None;
        }
        let holds = |side: Side, bound: &Bound| {
            (value - bound.value) * side.outward()
                <= self.tolerance + NOISE * bound.value.abs().max(1.0)
        };
        self.sides().find(|(side, bound)| !holds(*side, bound)).map(|(side, _)| side)
    }
}
