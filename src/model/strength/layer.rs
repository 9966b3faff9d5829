//! What a model has learned of one plant's strengths.
//!
//! A term that no result has touched keeps its prior. So an untested material or age carries its full
//! uncertainty with no special case.

use serde::{Deserialize, Serialize};

use super::terms::{Coordinate, Priors, Term};
use crate::concrete::Ingredient::{self, CoarseAggregate, FineAggregate, Superplasticizer};
use crate::concrete::blend::{sand_excess, usual_mass};
use crate::concrete::{Mix, PowderKind};
use crate::error::{Result, ensure, ensure_at_most, within};
use crate::model::grade::Grade;
use crate::model::identity::{Known, MOST_MATERIALS, Source, TestedMaterial};
use crate::statistics::posterior::{Posterior, Projection};

/// The recipes whose own results a model keeps.
pub const MOST_RECIPES: usize = 500;
const MOST_TERMS: usize = 4 * MOST_MATERIALS + 300;
/// Below this many MPa, the scatter of results shrinks with their strength.
const WEAK: f64 = 20.0;
/// Ages within this factor of each other test each other.
const SIMILAR_AGE: f64 = 1.35;
/// The kg/m³ of reducer that are one unit of dose: 1 % of a usual binder.
const UNIT_DOSE: f64 = 3.5;
/// How much weaker an untested stone and an untested sand are presumed to be than the plant's own, in
/// ln strength. For an addition it is this share of its kind's deviation.
const PRESUMED_STONE: f64 = 0.12;
const PRESUMED_SAND: f64 = 0.08;
const PRESUMED_ADDITION: f64 = 0.85;
/// The results that halve that presumption.
const HALVING_RESULTS: f64 = 1.0;

/// A recipe with results of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TestedRecipe {
    pub mix: Mix,
    /// kg by the index of the tested material.
    #[serde(alias = "powders")]
    pub masses: Vec<(usize, f64)>,
    pub results: Vec<Summary>,
    /// Its key among the model's `tests`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tests: Option<usize>,
}

/// The results of one recipe at one age, in MPa without entrained air and at the present level.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Summary {
    pub age: f64,
    pub count: usize,
    pub mean: f64,
    pub std_dev: Option<f64>,
    /// The mean and the deviation as they were measured, where that differs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub measured: Option<(f64, Option<f64>)>,
    /// What the model predicted for them. Where it predicts less for a job, their mean follows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub predicted: Option<f64>,
}

/// Above `mean`, the standard deviation grows with this power of the strength.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Growth {
    pub mean: f64,
    pub power: f64,
}

impl Growth {
    pub fn factor(self, mean: f64) -> f64 {
        (mean / self.mean).max(1.0).powf(self.power)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlantLayer {
    pub priors: Priors,
    /// The deviation of ln strength between mixes that β does not explain.
    #[serde(alias = "leftover")]
    pub residual: f64,
    /// The same for what the coming months may bring that the record was too short to show.
    #[serde(default)]
    pub season: f64,
    /// The deviation between results of one mix, in MPa.
    pub scatter: f64,
    /// The same, where repeated results measure it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub std_dev: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub growth: Option<Growth>,
    /// β corrects `scale` × the formula's strength ^ `power`.
    #[serde(default = "one")]
    pub scale: f64,
    #[serde(default = "one")]
    pub power: f64,
    /// The MPa above which a stone may bend the curve.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub top_from: Option<f64>,
    /// The % of the volume that its results' masses and entrained air usually fill, if they differ in that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub filled: Option<f64>,
    #[serde(default, skip_serializing_if = "Posterior::is_empty")]
    pub beliefs: Posterior<Term>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub materials: Vec<TestedMaterial>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub works: Vec<String>,
    /// The ages that were tested, in days.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ages: Vec<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub recipes: Vec<TestedRecipe>,
}

fn one() -> f64 {
    1.0
}

/// The strength in MPa that a plant's scatter is a share of, for a mix of this mean.
pub fn scatter_base(mean: f64) -> f64 {
    mean.max(WEAK)
}

impl PlantLayer {
    /// Whether it holds a plant's own results.
    pub fn is_local(&self) -> bool {
        !self.ages.is_empty()
    }

    pub fn has_tested_age(&self, days: f64) -> bool {
        self.ages.iter().any(|age| (age / days).max(days / age) < SIMILAR_AGE)
    }

    pub fn project(&self, features: &[(Term, f64)]) -> Projection<Term> {
        self.beliefs.project(features, |term| self.priors.deviation(term))
    }

    /// The variance of ln strength that no result of other mixes can take away.
    pub fn own_variance(&self) -> f64 {
        self.residual.powi(2) + self.season.powi(2)
    }

    /// The material of a kind with the most results, which stands in where a mix names none.
    pub fn most_tested(&self, ingredient: Ingredient) -> Known {
        let of_kind =
            self.materials.iter().enumerate().filter(|(_, each)| each.ingredient == ingredient);
        let usual = of_kind.max_by_key(|(_, each)| each.results);
        Known {
            source: Source { ingredient, tested: usual.map(|(index, _)| index) },
            grade: usual.and_then(|(_, each)| each.grade).unwrap_or(Grade::PLAIN),
        }
    }

    /// The works of that name, or else the weakest.
    pub fn works_called(&self, name: Option<&str>) -> Option<usize> {
        let level = |&index: &usize| self.beliefs.mean(Term::Works(index));
        let named =
            name.and_then(|name| self.works.iter().position(|own| own.eq_ignore_ascii_case(name)));
        named.or_else(|| (0..self.works.len()).min_by(|a, b| level(a).total_cmp(&level(b))))
    }

    /// What every recipe has: the level, and the plant's usual stone and sand.
    pub fn constant(&self) -> [(Coordinate, f64); 3] {
        let usual = |kind: Ingredient| (Coordinate::Aggregate(self.most_tested(kind).source), 1.0);
        [(Coordinate::Constant, 1.0), usual(CoarseAggregate), usual(FineAggregate)]
    }

    /// What a kilogram of an aggregate or of a reducer adds to that. A layer that has told no materials
    /// apart has nothing here, since the spread between laboratories holds theirs.
    pub fn per_kg(&self, source: Source) -> Vec<(Coordinate, f64)> {
        let kind = source.ingredient;
        match usual_mass(kind) {
            _ if self.materials.is_empty() || self.priors.stone == 0.0 => Vec::new(),
            Some(kg) => {
                let usual =
                    self.most_tested(if kind == FineAggregate { kind } else { CoarseAggregate });
                vec![
                    (Coordinate::Aggregate(source), kg.recip()),
                    (Coordinate::Aggregate(usual.source), -kg.recip()),
                    (Coordinate::Plain(Term::SandShare), sand_excess(kind)),
                ]
            }
            None if kind == Superplasticizer => {
                vec![(Coordinate::Plain(Term::Dose), UNIT_DOSE.recip())]
            }
            None => Vec::new(),
        }
    }

    /// What the assurance takes off ln strength for a material with fewer results than the plant's usual
    /// one of its kind: for a kilogram of an aggregate, and for a unit share of an addition.
    ///
    /// Such a material's error is the same in every cube, and an optimiser picks it for being cheap. So
    /// it counts in full, where a root of squares would let a part of it in for almost nothing.
    pub fn presumption(&self, source: Source) -> f64 {
        let kind = source.ingredient;
        let presumed = match (kind, usual_mass(kind), PowderKind::of(kind)) {
            (Ingredient::Cement, ..) => 0.0,
            (FineAggregate, Some(kg), _) => PRESUMED_SAND / kg,
            (_, Some(kg), _) => PRESUMED_STONE / kg,
            (.., powder) => powder.map_or(0.0, |powder| PRESUMED_ADDITION * powder.deviation),
        };
        let left = |source: Source| {
            let results = source.tested.map_or(0, |index| self.materials[index].results);
            HALVING_RESULTS / (HALVING_RESULTS + results as f64)
        };
        presumed * (left(source) - left(self.most_tested(kind).source))
    }

    /// How far a strength in MPa lies in the part of the curve that a stone may bend.
    pub fn top(&self, strength: f64) -> f64 {
        self.top_from.map_or(0.0, |from| (strength / from).ln().max(0.0))
    }

    /// The strength f with ln f = ln `unbent` + `bend` × [`top`](Self::top)(f).
    pub fn bent(&self, unbent: f64, bend: f64) -> f64 {
        unbent * (self.top(unbent) * bend / (1.0 - bend).max(0.1)).exp()
    }

    pub fn validate(&self) -> Result<()> {
        self.priors.validate()?;
        within("residual", Some(self.residual), 1e-3..=100.0)?;
        within("season", Some(self.season), 0.0..=1.0)?;
        within("scatter", Some(self.scatter), 1e-3..=1e3)?;
        within("std_dev", self.std_dev, 0.0..=1e3)?;
        within("growth.mean", self.growth.map(|each| each.mean), 1e-3..=1e4)?;
        within("growth.power", self.growth.map(|each| each.power), 0.0..=1.0)?;
        within("scale", Some(self.scale), 1e-30..=1e30)?;
        within("power", Some(self.power), 0.1..=10.0)?;
        within("filled", self.filled, 0.0..=1e3)?;
        within("top_from", self.top_from, 1.0..=1e3)?;
        ensure_at_most("beliefs", self.beliefs.0.len(), MOST_TERMS)?;
        ensure_at_most("works", self.works.len(), MOST_MATERIALS)?;
        ensure_at_most("recipes", self.recipes.len(), MOST_RECIPES)?;
        ensure_at_most("ages", self.ages.len(), MOST_RECIPES)?;
        self.beliefs.validate()?;
        TestedMaterial::validate(&self.materials)?;
        for recipe in &self.recipes {
            let is_listed = recipe.masses.iter().all(|&(index, _)| index < self.materials.len());
            ensure!(is_listed, "recipes", "one of them has a material that is not listed");
            for summary in &recipe.results {
                within("recipes", Some(summary.mean), 1e-3..=1e4)?;
                within("recipes", summary.predicted, 1e-3..=1e4)?;
                within("recipes", summary.std_dev, 0.0..=1e4)?;
            }
        }
        Ok(())
    }
}
