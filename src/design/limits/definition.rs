//! One limit: what it measures, its bounds, and why they exist.

use schemars::JsonSchema;
use serde::Serialize;

use super::affine::{Affine, Distance, Fraction};
use super::id::LimitId;
use crate::spec::{BoundKey, Job, Side};
use crate::units::Dimension;

/// Noise in arithmetic, which must not turn a limit that is exactly met into a broken one.
const NOISE: f64 = 1e-12;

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

/// Where a bound comes from. It is put into words only for a report.
#[derive(Clone, Copy, Debug)]
pub enum Source<'a> {
    Text(&'a str),
    Key(BoundKey),
    /// A material's index, and one of its keys.
    Material(usize, &'static str),
    /// A rule, and the exposure class that it holds in.
    InExposure(&'a str, &'a str),
}

impl<'a> From<&'a str> for Source<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text)
    }
}

impl Source<'_> {
    pub fn text(self, job: &Job) -> String {
        match self {
            Self::Text(text) => text.to_owned(),
            Self::Key(key) => key.name(job),
            Self::Material(index, key) => format!("materials.{}.{key}", job.materials()[index].id),
            Self::InExposure(rule, exposure) => format!("{rule} in {exposure}"),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Bound<'a> {
    pub value: f64,
    pub kind: LimitKind,
    pub source: Source<'a>,
    /// The key of the spec that can move it, if one can.
    pub key: Option<BoundKey>,
}

impl<'a> Bound<'a> {
    pub fn fixed(value: f64, kind: LimitKind, source: impl Into<Source<'a>>) -> Self {
        Self { value, kind, source: source.into(), key: None }
    }

    pub fn rule(value: f64, source: impl Into<Source<'a>>) -> Self {
        Self::fixed(value, LimitKind::Rule, source)
    }

    /// A rule that the spec sets at `key`.
    pub fn from_spec(value: f64, key: BoundKey) -> Self {
        Self { key: Some(key), ..Self::rule(value, Source::Key(key)) }
    }
}

/// The least and the most of a limit.
pub type Ends = [Option<f64>; 2];

/// What a limit measures of a recipe.
#[derive(Clone, Debug)]
pub enum Expression {
    Fraction(Fraction),
    Distance(Distance),
    /// The greatest of these, which takes only a most.
    Greatest(Vec<Affine>),
    /// One of the candidate's strength conditions.
    Strength(usize),
    /// How many of these materials are in use.
    InUse(Vec<usize>),
    /// A material's mass, which may also be zero.
    UnlessUnused(usize),
    /// The lesser of two sums of unknowns, which a limit keeps at zero.
    Apart(Vec<usize>, Vec<usize>),
}

#[derive(Clone, Debug)]
pub struct Limit<'a> {
    pub id: LimitId,
    pub dimension: Dimension,
    pub expression: Expression,
    pub bounds: [Option<Bound<'a>>; 2],
    /// How far a weighable recipe may miss an equation.
    pub tolerance: f64,
}

impl<'a> Limit<'a> {
    pub fn new(id: LimitId, dimension: Dimension, expression: Expression) -> Self {
        Self { id, dimension, expression, bounds: [None, None], tolerance: 0.0 }
    }

    pub fn on(id: LimitId, dimension: Dimension, fraction: impl Into<Fraction>) -> Self {
        Self::new(id, dimension, Expression::Fraction(fraction.into()))
    }

    pub fn bound(&self, side: Side) -> Option<&Bound<'a>> {
        self.bounds[side as usize].as_ref()
    }

    pub fn sides(&self) -> impl Iterator<Item = (Side, &Bound<'a>)> {
        Side::BOTH.into_iter().filter_map(|side| Some((side, self.bound(side)?)))
    }

    pub fn ends(&self) -> Ends {
        self.bounds.each_ref().map(|bound| bound.as_ref().map(|bound| bound.value))
    }

    /// Keeps the stricter of two bounds, and on a tie the one that came first.
    pub fn tighten(&mut self, side: Side, bound: Bound<'a>) {
        if self.bound(side).is_none_or(|old| (bound.value - old.value) * side.outward() < 0.0) {
            self.bounds[side as usize] = Some(bound);
        }
    }

    pub fn with(mut self, side: Side, bound: Bound<'a>) -> Self {
        self.tighten(side, bound);
        self
    }

    pub fn between(
        self,
        min: f64,
        max: f64,
        kind: LimitKind,
        source: impl Into<Source<'a>>,
    ) -> Self {
        let source = source.into();
        self.with(Side::Min, Bound::fixed(min, kind, source))
            .with(Side::Max, Bound::fixed(max, kind, source))
    }

    pub fn equal_to(self, value: f64, tolerance: f64, source: impl Into<Source<'a>>) -> Self {
        Self { tolerance, ..self.between(value, value, LimitKind::Equation, source) }
    }

    pub fn is_discrete(&self) -> bool {
        !matches!(
            self.expression,
            Expression::Fraction(_)
                | Expression::Distance(_)
                | Expression::Greatest(_)
                | Expression::Strength(_)
        )
    }

    /// The side that an optimum with this value sits on, if any.
    pub fn binding_side(&self, value: f64) -> Option<Side> {
        if matches!(self.expression, Expression::Apart(..)) {
            return None;
        }
        self.sides().find(|(_, bound)| is_at(value, bound.value)).map(|(side, _)| side)
    }

    pub fn is_equality(&self) -> bool {
        matches!(&self.bounds, [Some(min), Some(max)] if min.value == max.value)
    }

    /// The side that `value` breaks, if any.
    pub fn broken_side(&self, value: f64) -> Option<Side> {
        if matches!(self.expression, Expression::UnlessUnused(_)) && value == 0.0 {
            return None;
        }
        let holds = |side: Side, bound: &Bound<'_>| {
            (value - bound.value) * side.outward()
                <= self.tolerance + NOISE * bound.value.abs().max(1.0)
        };
        self.sides().find(|(side, bound)| !holds(*side, bound)).map(|(side, _)| side)
    }
}

/// Whether an optimum with this value sits on a bound.
pub fn is_at(value: f64, bound: f64) -> bool {
    (value - bound).abs() <= 2e-4 * bound.abs() + 1e-6
}
