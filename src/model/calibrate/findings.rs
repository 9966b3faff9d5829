//! What a calibration found, in a technologist's terms: each material's worth, and the gain with age.

use schemars::JsonSchema;
use serde::Serialize;

use super::fit::LayerFit;
use crate::concrete::Ingredient::{self, Cement, FlyAsh, SilicaFume, Slag};
use crate::concrete::MATURE_AGE;
use crate::concrete::maturity::age_step;
use crate::model::estimate::Z_95;
use crate::model::identity::TestedMaterial;
use crate::model::loaded::Model;
use crate::model::strength::{Recipe, Term};
use crate::statistics::posterior::add_to;
use crate::units::rounded;

/// The ages that a report calls untested, if they are.
const USUAL_AGES: [f64; 3] = [7.0, MATURE_AGE, 90.0];

/// A best estimate, and the range that holds the truth nine times in ten.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Ranged {
    /// The best estimate.
    pub value: f64,
    /// The range's lower end.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
}

/// What a tested cement or addition is worth at 28 days.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Worth {
    /// Its name in the table, if it has one.
    pub name: Option<String>,
    /// Its kind.
    pub ingredient: Ingredient,
    /// The results of mixes that hold it.
    pub results: usize,
    /// The kilograms of cement that one of it replaces at equal strength. For a cement, that is of
    /// the cement with the most results.
    pub k: Ranged,
}

/// The strength at a tested age, as a share of that at 28 days.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Gain {
    /// Days.
    pub age: f64,
    /// For the mix with the most results at that age.
    pub share: Ranged,
}

impl Ranged {
    fn around(centre: f64, deviation: f64, shown: impl Fn(f64) -> f64) -> Self {
        let [value, low, high] =
            [0.0, -Z_95, Z_95].map(|z| rounded(shown(centre + z * deviation), 2));
        Self { value, low: low.min(high), high: high.max(low) }
    }
}

impl Model {
    /// The logarithm of one recipe's strength over another's, and its deviation.
    fn contrast(&self, (a, a_age): (&Recipe, f64), (b, b_age): (&Recipe, f64)) -> (f64, f64) {
        let mut difference = self.features(a, a_age, Default::default(), 0.0);
        self.features(b, b_age, Default::default(), 0.0)
            .into_iter()
            .for_each(|(term, weight)| add_to(&mut difference, term, -weight));
        let variance = self.layer().map_or(0.0, |layer| layer.project(&difference).variance());
        ((self.estimate(a, a_age).mean / self.estimate(b, b_age).mean).ln(), variance.sqrt())
    }

    pub(super) fn worths(&self, fit: &LayerFit) -> Vec<Worth> {
        let worth = |(index, material): (usize, &TestedMaterial)| {
            let kg_in = |recipe: &Recipe| {
                let own = recipe.parts.iter().filter(|each| each.0.source.tested == Some(index));
                own.map(|each| each.1).sum::<f64>()
            };
            let mut holding = Vec::from_iter(fit.recipes.iter().filter(|each| kg_in(each) > 0.0));
            let middle = holding.len().checked_sub(1)? / 2;
            let typical =
                *holding.select_nth_unstable_by(middle, |a, b| kg_in(a).total_cmp(&kg_in(b))).1;
            let k = self.k_value(typical, index, kg_in(typical))?;
            Some(Worth {
                name: material.name.clone(),
                ingredient: material.ingredient,
                results: material.results,
                k,
            })
        };
        let materials = fit
            .layer
            .materials
            .iter()
            .enumerate()
            .filter(|(_, each)| each.ingredient.is_powder() && !self.formula().is_classical());
        materials.filter_map(worth).collect()
    }

    /// Replaces the `kg` of a tested material by cement, and finds how much gives the same strength.
    fn k_value(&self, recipe: &Recipe, tested: usize, kg: f64) -> Option<Ranged> {
        let own = recipe.parts.iter().find(|each| each.0.source.tested == Some(tested))?.0;
        let cements = recipe.parts.iter().map(|each| each.0);
        let cement = match own.source.ingredient {
            Cement => self.usual_material(Cement),
            _ => cements.into_iter().find(|each| each.source.ingredient == Cement)?,
        };
        let replaced = |k: f64| {
            let mut other = recipe.clone();
            other.parts.retain(|each| each.0 != own);
            other.parts.push((cement, k * kg));
            other.mix[own.source.ingredient] -= kg;
            other.mix[Cement] += k * kg;
            other
        };
        let surplus = |k: f64| self.contrast((&replaced(k), MATURE_AGE), (recipe, MATURE_AGE));
        let k_for = |wanted: f64| {
            let (mut low, mut high) = (1e-6, 8.0);
            for _ in 0..30 {
                let k = (low + high) / 2.0;
                *if surplus(k).0 > wanted { &mut high } else { &mut low } = k;
            }
            low
        };
        Some(Ranged::around(0.0, surplus(k_for(0.0)).1, k_for))
    }

    pub(super) fn gains(&self, fit: &LayerFit) -> Vec<Gain> {
        let gain = |&age: &f64| {
            let groups = fit.groups.iter().map(|each| &each.group);
            let at_age = groups.filter(|group| age_step(group.age) == age_step(age));
            let recipe = &fit.recipes[at_age.max_by_key(|group| group.count)?.mix];
            let (log, deviation) = self.contrast((recipe, age), (recipe, MATURE_AGE));
            Some(Gain { age, share: Ranged::around(log, deviation, f64::exp) })
        };
        fit.layer.ages.iter().filter(|&&age| age_step(age) != 0).filter_map(gain).collect()
    }

    /// The kinds of material and the usual ages of which there is no result.
    pub(super) fn gaps(&self) -> Vec<String> {
        let Some(layer) = self.layer().filter(|_| !self.formula().is_classical()) else {
            return Vec::new();
        };
        let additions = [Cement, Slag, FlyAsh, SilicaFume].into_iter();
        let additions =
            additions.filter(|&kind| layer.materials.iter().all(|each| each.ingredient != kind));
        let recycled =
            layer.beliefs.belief(Term::Recycled).is_none().then_some(Ingredient::RecycledAggregate);
        let kinds = additions.chain(recycled).map(|kind| kind.name().replace('_', " "));
        let ages = USUAL_AGES.into_iter().filter(|&age| !layer.has_tested_age(age));
        kinds.chain(ages.map(|age| format!("{age} days"))).collect()
    }
}
