//! The features φ of the plant layer, each with its prior deviation.
//!
//! At one age every feature is affine in a few [`Coordinate`]s, which are ratios of sums of masses.
//! That is what lets the solver hold the uncertainty exactly.

use serde::{Deserialize, Serialize};

use crate::concrete::Ingredient::{
    self, Cement, CoarseAggregate, FineAggregate, FlyAsh, RecycledAggregate, SilicaFume, Slag,
};
use crate::concrete::PowderKind;
use crate::concrete::maturity::WARMTH;
use crate::error::{Result, within};
use crate::model::formula::curve::AgeScale;
use crate::model::identity::{Known, Source};
use crate::statistics::posterior::{Features, add_to};

/// The water over effective binder about which the slope turns.
const MIDDLE: f64 = 0.5;
/// The ages that have a term of their own, in days. Those between share the two nearest.
pub const KNOTS: [f64; 11] = [0.5, 1.0, 2.0, 3.0, 7.0, 14.0, 28.0, 56.0, 90.0, 180.0, 365.0];
const MATURE_KNOT: usize = 6;

/// A number that the layer reads from a recipe.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Coordinate {
    /// Always 1.
    Constant,
    /// Over the effective binder.
    Water,
    /// Over the effective binder.
    Addition(Source),
    /// Over all cement.
    Cement { source: Source, is_declared: bool },
    /// Over the usual mass of its kind.
    Aggregate(Source),
    /// One that is its own term at every age.
    Plain(Term),
}

/// One entry of β.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Term {
    Level,
    /// What all cements without a class of EN 197 share.
    Undeclared,
    Slope,
    Recycled,
    Dilution,
    Early,
    Late,
    SlopeEarly,
    SlopeLate,
    /// By its index in [`KNOTS`].
    Age(usize),
    Kind(Ingredient),
    KindEarly(Ingredient),
    KindLate(Ingredient),
    Own(Source),
    OwnEarly(Source),
    OwnLate(Source),
    /// How a stone bends the top of the curve.
    Top(Source),
    SandShare,
    /// Of water reducer.
    Dose,
    Works(usize),
    /// For a kelvin of the fresh concrete.
    Warmth,
    /// For what a curing temperature is taken to be worth on the age scale.
    Heat,
    /// For a per cent of the volume that the masses leave unfilled. It is air that nobody recorded.
    Voids,
}

/// How far laboratories differ from the formula, as deviations of ln strength.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Priors {
    pub level: f64,
    pub undeclared: f64,
    pub cement: f64,
    /// For a unit of water over effective binder.
    pub slope: f64,
    /// For a unit of each share.
    pub slag: f64,
    pub fly_ash: f64,
    pub silica_fume: f64,
    pub recycled: f64,
    pub dilution: f64,
    /// For a unit of the [`AgeScale`].
    pub early: f64,
    pub late: f64,
    /// The parts of the level that are a stone's and a sand's. Zero in a layer that tells none apart.
    #[serde(default)]
    pub stone: f64,
    #[serde(default)]
    pub sand: f64,
}

/// φ for a recipe's coordinates at an age, below the top of the curve.
pub fn features(coordinates: &[(Coordinate, f64)], days: f64) -> Features<Term> {
    let mut features = Features::with_capacity(16);
    for &(coordinate, value) in coordinates.iter().filter(|(_, value)| *value != 0.0) {
        coordinate.terms(days, |term, weight| add_to(&mut features, term, weight * value));
    }
    features
}

/// What φ gains for each unit that the strength lies in the top of the curve.
pub fn top_features(coordinates: &[(Coordinate, f64)]) -> Features<Term> {
    let mut features = Features::new();
    for &(coordinate, value) in coordinates {
        match coordinate {
            Coordinate::Aggregate(source) if source.ingredient != FineAggregate => {
                add_to(&mut features, Term::Top(source), value)
            }
            _ => {}
        }
    }
    features
}

impl Coordinate {
    /// None for other materials.
    pub fn of_powder(Known { source, grade }: Known) -> Option<Self> {
        match source.ingredient {
            Cement => Some(Self::Cement { source, is_declared: grade.is_declared }),
            kind => kind.is_powder().then_some(Self::Addition(source)),
        }
    }

    /// Gives `add` each term that a unit of it bears on, with the weight.
    fn terms(self, days: f64, mut add: impl FnMut(Term, f64)) {
        let AgeScale { early, late } = AgeScale::of(days);
        let mut add = |term: Term, weight: f64| {
            if weight != 0.0 {
                add(term, weight);
            }
        };
        match self {
            Self::Constant => {
                add(Term::Level, 1.0);
                add(Term::Slope, -MIDDLE);
                add(Term::Early, early);
                add(Term::Late, late);
                add(Term::SlopeEarly, -MIDDLE * early);
                add(Term::SlopeLate, -MIDDLE * late);
                let above = KNOTS.partition_point(|&knot| knot < days).clamp(1, KNOTS.len() - 1);
                let (from, to) = (KNOTS[above - 1], KNOTS[above]);
                let along = ((days / from).ln() / (to / from).ln()).clamp(0.0, 1.0);
                for (knot, weight) in [(above - 1, 1.0 - along), (above, along)] {
                    add(Term::Age(knot), weight * f64::from(knot != MATURE_KNOT));
                }
            }
            Self::Water => {
                add(Term::Slope, 1.0);
                add(Term::SlopeEarly, early);
                add(Term::SlopeLate, late);
            }
            Self::Addition(source) => {
                add(Term::Kind(source.ingredient), 1.0);
                add(Term::KindEarly(source.ingredient), early);
                add(Term::KindLate(source.ingredient), late);
                add(Term::Own(source), 1.0);
            }
            Self::Cement { source, is_declared } => {
                add(Term::Undeclared, f64::from(!is_declared));
                add(Term::Own(source), 1.0);
                add(Term::OwnEarly(source), early);
                add(Term::OwnLate(source), late);
            }
            Self::Aggregate(source) => add(Term::Own(source), 1.0),
            Self::Plain(term) => add(term, 1.0),
        }
    }
}

impl Term {
    pub fn is_of_age(self) -> bool {
        use Term::{
            Age, Early, Heat, KindEarly, KindLate, Late, OwnEarly, OwnLate, SlopeEarly, SlopeLate,
        };
        matches!(
            self,
            Early
                | Late
                | SlopeEarly
                | SlopeLate
                | Age(_)
                | KindEarly(_)
                | KindLate(_)
                | OwnEarly(_)
                | OwnLate(_)
                | Heat
        )
    }

    /// Whether it is what an untested material of this kind adds.
    pub fn is_of_untested(self, kind: Ingredient) -> bool {
        match self {
            Self::Kind(of) | Self::KindEarly(of) | Self::KindLate(of) => of == kind,
            Self::Own(source)
            | Self::OwnEarly(source)
            | Self::OwnLate(source)
            | Self::Top(source) => source == Source { ingredient: kind, tested: None },
            Self::Undeclared => kind == Cement,
            Self::Recycled => kind == RecycledAggregate,
            Self::Dose => kind == Ingredient::Superplasticizer,
            _ => false,
        }
    }
}

impl Priors {
    /// Published results seldom name two cements or two ashes of one laboratory, or test many ages.
    /// So the splits of a measured variance, and the terms for single ages, are judgements.
    pub fn deviation(&self, term: Term) -> f64 {
        let of_kind = |kind: Ingredient| match kind {
            Slag => self.slag,
            FlyAsh => self.fly_ash,
            SilicaFume => self.silica_fume,
            _ => PowderKind::of(kind).map_or(0.0, |powder| powder.deviation),
        };
        match term {
            Term::Level => self.level,
            Term::Undeclared => self.undeclared,
            Term::Slope => self.slope,
            Term::Recycled => self.recycled,
            Term::Early | Term::OwnEarly(_) => 0.7 * self.early,
            Term::Dilution => self.dilution,
            // Some plants gain next to nothing after 28 days, which the few sources of late results do not show.
            Term::Late => 1.5 * self.late,
            Term::OwnLate(_) => 0.7 * self.late,
            Term::SlopeEarly | Term::KindEarly(_) => 1.5 * self.early,
            Term::SlopeLate | Term::KindLate(_) => 3.5 * self.late,
            // The curve of hardening is known less well the younger the concrete, whatever later ages have shown.
            Term::Age(knot) => {
                0.045 * KNOTS.get(knot).map_or(1.0, |&days| -AgeScale::of(days).early).max(0.9)
            }
            Term::Kind(kind) => 0.8 * of_kind(kind),
            Term::Own(source) => match source.ingredient {
                Cement => self.cement,
                CoarseAggregate | RecycledAggregate => self.stone,
                FineAggregate => self.sand,
                kind => 0.6 * of_kind(kind),
            },
            Term::Top(_) => 3.0 * self.stone,
            Term::SandShare => 8.0 * self.sand,
            Term::Dose => 0.03,
            Term::Works(_) => 0.05,
            Term::Warmth => WARMTH,
            Term::Heat => 0.15,
            Term::Voids => 0.04,
        }
    }

    /// For a formula whose shape is less sure than the built-in one's.
    pub fn widened(self, by: f64) -> Self {
        Self {
            slope: by * self.slope,
            slag: by * self.slag,
            fly_ash: by * self.fly_ash,
            silica_fume: by * self.silica_fume,
            recycled: by * self.recycled,
            dilution: by * self.dilution,
            early: by * self.early,
            late: by * self.late,
            ..self
        }
    }

    pub fn validate(&self) -> Result<()> {
        let Self { level, undeclared, cement, slope, slag, fly_ash, silica_fume, recycled, .. } =
            *self;
        let shape =
            [slope, slag, fly_ash, silica_fume, recycled, self.dilution, self.early, self.late];
        [self.stone, self.sand]
            .into_iter()
            .try_for_each(|each| within("priors", Some(each), 0.0..=1.0))?;
        let mut all = [level, undeclared, cement].into_iter().chain(shape);
        all.try_for_each(|each| within("priors", Some(each), 1e-3..=100.0))
    }
}
