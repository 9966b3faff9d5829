//! The plant layer: a Bayesian linear correction φ · β on a formula, with β ~ N(m, Σ).
//!
//! A term that no result has touched is absent, and keeps its prior. So an untested material or age
//! carries its full doubt with no special case.

pub mod cells;
pub mod fall;
pub mod fit;
pub mod matching;
pub mod scatter;
pub mod terms;

use serde::{Deserialize, Serialize};

use super::grade::Grade;
use crate::concrete::{Ingredient, Mix};
use crate::error::{Result, ensure, ensure_at_most, within};
use crate::lanes::{add_scaled, dot};
use crate::network::ensure_numbers;
use terms::{Coordinate, Priors, Term};

/// Named powders in one calibration.
pub const MOST_MATERIALS: usize = 100;
/// The recipes whose own results a model keeps.
pub const MOST_RECIPES: usize = 500;
const MOST_TERMS: usize = 3 * MOST_MATERIALS + 100;
/// Below this many MPa, the scatter of results shrinks with their strength.
const WEAK: f64 = 20.0;
/// Ages within this factor of each other test each other.
const SIMILAR_AGE: f64 = 1.35;

/// φ, as pairs of a term and its weight. A term appears once.
pub type Features = Vec<(Term, f64)>;

/// What is known of one entry of β.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Belief {
    pub term: Term,
    pub mean: f64,
    /// Its row of a Cholesky factor of Σ, without the zeros at its end.
    pub loadings: Vec<f64>,
}

/// A powder that was in the plant's tested mixes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TestedMaterial {
    /// None if the table gave its kind alone.
    pub name: Option<String>,
    pub ingredient: Ingredient,
    /// What a cement was taken for in the fit. None leaves that to the spec.
    pub grade: Option<Grade>,
    pub results: usize,
}

/// A recipe with results of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TestedRecipe {
    pub mix: Mix,
    /// kg by the index of the tested material.
    pub powders: Vec<(usize, f64)>,
    pub results: Vec<Summary>,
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
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlantLayer {
    pub priors: Priors,
    /// The deviation of ln strength between mixes that β does not explain.
    pub leftover: f64,
    /// The deviation between results of one mix, in MPa.
    pub scatter: f64,
    /// The same, where repeated results measure it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub std_dev: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub growth: Option<scatter::Growth>,
    /// β corrects `scale` × the formula's strength ^ `power`.
    #[serde(default = "one")]
    pub scale: f64,
    #[serde(default = "one")]
    pub power: f64,
    /// In the order of their terms.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub beliefs: Vec<Belief>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub materials: Vec<TestedMaterial>,
    /// The ages that were tested, in days.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ages: Vec<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub recipes: Vec<TestedRecipe>,
    /// Untested things whose doubt is set aside, to see what it costs.
    #[serde(skip)]
    pub trusted: Vec<Trusted>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trusted {
    Kind(Ingredient),
    Ages,
}

/// The normal distribution of φ · β: its mean, and its loadings on independent unit normals.
#[derive(Clone, Debug, Default)]
pub struct Projection {
    pub mean: f64,
    learned: Vec<f64>,
    /// On the terms that still have their priors.
    unlearned: Features,
}

fn one() -> f64 {
    1.0
}

/// φ for a recipe's coordinates at an age.
pub fn features(coordinates: impl IntoIterator<Item = (Coordinate, f64)>, days: f64) -> Features {
    let mut features = Features::with_capacity(12);
    for (coordinate, value) in coordinates.into_iter().filter(|each| each.1 != 0.0) {
        coordinate.terms(days, |term, weight| add_to(&mut features, term, weight * value));
    }
    features
}

/// Adds to the entry of `key` in a short list, or starts one.
pub fn add_to<K: PartialEq>(entries: &mut Vec<(K, f64)>, key: K, value: f64) {
    match entries.iter_mut().find(|entry| entry.0 == key) {
        Some(entry) => entry.1 += value,
        None => entries.push((key, value)),
    }
}

/// The strength in MPa that a plant's scatter is a share of, for a mix of this mean.
pub fn scatter_base(mean: f64) -> f64 {
    mean.max(WEAK)
}

impl PlantLayer {
    /// The built-in model's priors, with nothing learned.
    pub fn usual() -> Self {
        super::Model::builtin().layer().expect("the shipped model is tested").clone()
    }

    /// The same priors, with nothing learned.
    pub fn untaught(&self) -> Self {
        Self {
            priors: self.priors,
            leftover: self.leftover,
            scatter: self.scatter,
            std_dev: None,
            growth: None,
            scale: 1.0,
            power: 1.0,
            beliefs: Vec::new(),
            materials: Vec::new(),
            ages: Vec::new(),
            recipes: Vec::new(),
            trusted: Vec::new(),
        }
    }

    /// Whether it holds a plant's own results.
    pub fn is_local(&self) -> bool {
        !self.ages.is_empty()
    }

    pub fn belief(&self, term: Term) -> Option<&Belief> {
        let found = self.beliefs.binary_search_by_key(&term, |belief| belief.term);
        found.ok().map(|index| &self.beliefs[index])
    }

    pub fn has_tested_age(&self, days: f64) -> bool {
        self.ages.iter().any(|age| (age / days).max(days / age) < SIMILAR_AGE)
    }

    pub fn project(&self, features: &[(Term, f64)]) -> Projection {
        let mut projection =
            Projection { learned: vec![0.0; self.beliefs.len()], ..Projection::default() };
        for &(term, weight) in features {
            if let Some(Belief { mean, loadings, .. }) = self.belief(term) {
                projection.mean += weight * mean;
                add_scaled(&mut projection.learned[..loadings.len()], weight, loadings);
            } else if !self.trusts(term) {
                projection.unlearned.push((term, weight * self.priors.deviation(term)));
            }
        }
        projection
    }

    fn trusts(&self, term: Term) -> bool {
        self.trusted.iter().any(|&trusted| match trusted {
            Trusted::Kind(kind) => term.is_of_untested(kind),
            Trusted::Ages => term.is_of_age(),
        })
    }

    pub fn validate(&self) -> Result<()> {
        self.priors.validate()?;
        within("leftover", Some(self.leftover), 1e-3..=100.0)?;
        within("scatter", Some(self.scatter), 1e-3..=1e3)?;
        within("std_dev", self.std_dev, 0.0..=1e3)?;
        within("growth.mean", self.growth.map(|each| each.mean), 1e-3..=1e4)?;
        within("growth.power", self.growth.map(|each| each.power), 0.0..=1.0)?;
        within("scale", Some(self.scale), 1e-30..=1e30)?;
        within("power", Some(self.power), 0.1..=10.0)?;
        ensure_at_most("beliefs", self.beliefs.len(), MOST_TERMS)?;
        ensure_at_most("materials", self.materials.len(), MOST_MATERIALS)?;
        ensure_at_most("recipes", self.recipes.len(), MOST_RECIPES)?;
        ensure_at_most("ages", self.ages.len(), MOST_RECIPES)?;
        let is_sorted = self.beliefs.is_sorted_by(|a, b| a.term < b.term);
        ensure!(is_sorted, "beliefs", "the terms are out of order");
        for (index, Belief { mean, loadings, .. }) in self.beliefs.iter().enumerate() {
            ensure_numbers("beliefs", loadings, index + 1)?;
            let mut all = loadings.iter().chain([mean]);
            all.try_for_each(|&each| within("beliefs", Some(each), -1e3..=1e3))?;
        }
        self.materials.iter().filter_map(|each| each.grade).try_for_each(|each| each.validate())?;
        for summary in self.recipes.iter().flat_map(|recipe| &recipe.results) {
            within("recipes", Some(summary.mean), 1e-3..=1e4)?;
            within("recipes", summary.std_dev, 0.0..=1e4)?;
        }
        Ok(())
    }
}

impl Projection {
    pub fn covariance(&self, other: &Self) -> f64 {
        let shared = self.unlearned.iter().filter_map(|(term, loading)| {
            other.unlearned.iter().find(|each| each.0 == *term).map(|each| each.1 * loading)
        });
        dot(&self.learned, &other.learned) + shared.sum::<f64>()
    }

    pub fn variance(&self) -> f64 {
        self.covariance(self)
    }
}
