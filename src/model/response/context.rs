//! What a model can say around a prediction: what is untested, and the results near it.

use super::stock::{DomainBound, Untested};
use super::value::{Level, Response};
use crate::concrete::maturity::age_step;
use crate::concrete::{Ingredient, Mix, TestResult};
use crate::model::file::Record;
use crate::model::formula::curve::{self, AgeScale};
use crate::model::identity::Source;
use crate::model::strength::{
    Circumstances, PlantLayer, Recipe, Summary, Term, TestedRecipe, scatter_base,
};
use crate::statistics::mean;
use crate::statistics::posterior::{Projection, add_to};

const NEIGHBOURS: usize = 3;
/// A recipe is a tested one if each powder agrees within this share of the binder, and water over
/// binder within this share of itself; the water within twice it; and each aggregate within three times
/// it of them all.
const SAME_RECIPE: f64 = 0.02;

/// The results of one recipe at one age, in MPa.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OwnResults {
    pub count: usize,
    pub mean: f64,
    /// None for a single result.
    pub std_dev: Option<f64>,
    /// The same two as they were measured: with their own air, and before any fall.
    pub measured: (f64, Option<f64>),
    /// The key of its samples among the model's `tests`.
    pub tests: Option<usize>,
}

impl OwnResults {
    /// `air` is the factor on strength of a job's air.
    fn of(own: &Summary, tests: Option<usize>, air: f64) -> Self {
        let measured = own.measured.unwrap_or((own.mean, own.std_dev));
        Self {
            count: own.count,
            mean: air * own.mean,
            std_dev: own.std_dev.map(|each| air * each),
            measured,
            tests,
        }
    }
}

impl Response {
    /// What a reader should know of this prediction.
    pub fn notes(&self, kg: &[f64]) -> Vec<String> {
        let (model, age) = (&self.model, self.age);
        let mut notes = self.stock.assumptions.clone();
        let used = self.stock.materials.iter().zip(kg).filter(|(_, kg)| **kg > 0.0);
        for (material, powder) in used.filter_map(|(each, _)| Some((&each.id, each.known?))) {
            let (ingredient, grade) = (powder.source.ingredient, powder.grade);
            if Ingredient::BINDERS.contains(&ingredient) && !model.knows(ingredient) {
                let kind = ingredient.name().replace('_', " ");
                notes.push(format!(
                    "The model's data has no {kind}, so {material} earns no strength."
                ));
            }
            if ingredient != Ingredient::Cement {
                continue;
            }
            let is_tested = powder.source.tested.is_some();
            let share = 100.0 * (grade.slowness * AgeScale::of(age).early).exp();
            if share < 100.0
                && !(is_tested && model.layer().is_some_and(|each| each.has_tested_age(age)))
            {
                notes.push(format!("Blended cement hardens slowly, so its strength at {age:.3} days is taken as {share:.0} % of a Portland cement's. Test it before you strike or lift.").replace(".000", ""));
            }
            let (class, known) = (grade.class, model.file().cement_class);
            notes.extend(match (model.formula().curve(), !model.formula().is_classical() && !is_tested) {
                (Some(_), true) if !grade.is_declared && !model.has_own_results() && grade.level == 1.0 => Some(format!("{material} states no strength class of EN 197, so the doubt is that between all laboratories.")),
                (None, true) if class < known => Some(format!("The prediction is scaled down for cement of class {class}, as the model's data is of {known}.")),
                (None, true) if class > known => Some(format!("Cement of class {class} earns no more strength than {known} until the model is calibrated to it.")),
                _ => None,
            });
        }
        notes.extend((self.of_record < 1.0).then(|| format!("A tested recipe of this grade is {:.0} % weaker than the model explains, so predictions are lowered by as much. Look for the cause.", 100.0 * (1.0 - self.of_record))));
        let slumps = model.file().fresh.recipes_with_slump();
        notes.extend((slumps > 0).then(|| {
            format!("The water demand follows the consistency of {slumps} of the plant's mixes.")
        }));
        notes
    }

    /// Empty for a model that has none of the plant's results.
    pub fn untested(&self, kg: &[f64]) -> Vec<Untested> {
        let layer = self
            .model
            .layer()
            .filter(|layer| layer.is_local() && !self.model.formula().is_classical());
        let is_untested = |&index: &usize| {
            let Some(source) = self.stock.materials[index].known.map(|part| part.source) else {
                return false;
            };
            let (kind, water) = (source.ingredient, &self.stock.water);
            let for_water = !kind.is_powder() && water.is_local() && !water.has_tested(index);
            // Results that give no aggregate are taken to be of whatever is in stock.
            let is_told_apart = |layer: &PlantLayer| match kind {
                Ingredient::RecycledAggregate => {
                    layer.beliefs.belief(Term::Recycled).is_none() || layer.priors.stone > 0.0
                }
                Ingredient::CoarseAggregate | Ingredient::FineAggregate => {
                    layer.most_tested(kind).source.tested.is_some()
                }
                _ => kind.is_powder() || layer.priors.stone > 0.0,
            };
            kg[index] > 0.0
                && (for_water || source.tested.is_none() && layer.is_some_and(is_told_apart))
        };
        let materials = (0..self.stock.materials.len()).filter(is_untested).map(Untested::Material);
        materials
            .chain(layer.filter(|layer| !layer.has_tested_age(self.age)).map(|_| Untested::Age))
            .collect()
    }

    /// The results of this very recipe at this age. Their mean falls with whatever the model knows to be
    /// weaker now, such as a cement's certificate, but rises only for a stronger works.
    pub fn own_results(&self, kg: &[f64]) -> Option<OwnResults> {
        let (recipe, layer) = (self.stock.recipe(kg), self.model.layer()?);
        let same = layer.recipes.iter().filter(|tested| is_same(&recipe, tested, layer));
        let results =
            same.flat_map(|tested| tested.results.iter().map(|each| (each, tested.tests)));
        let (own, tests) = results
            .filter(|(each, _)| age_step(each.age) == age_step(self.age))
            .max_by_key(|(each, _)| each.count)?;
        let air = self.model.air_factor(&self.conditions);
        let today = own.predicted.map_or(air, |then| {
            (air * self.of_works.max(1.0)).min(self.value(Level::Mean, kg) / self.of_record / then)
        });
        Some(OwnResults { mean: today * own.mean, ..OwnResults::of(own, tests, air) })
    }

    /// The results of each tested recipe at this age and with this air, and the mean that the model gave it.
    pub fn tested_recipes(&self) -> impl Iterator<Item = (OwnResults, f64)> {
        let (air, step) = (self.model.air_factor(&self.conditions), age_step(self.age));
        self.model.layer().into_iter().flat_map(|layer| &layer.recipes).filter_map(move |tested| {
            let own = tested.results.iter().find(|each| age_step(each.age) == step)?;
            Some((OwnResults::of(own, tested.tests, air), air * own.predicted?))
        })
    }

    /// The tested recipes of the same powders in nearly the same shares: each one's water over its
    /// binder, its mean as measured, and its number of results.
    pub fn related_results(&self, kg: &[f64]) -> Vec<(f64, f64, usize)> {
        /// Of the binder.
        const SAME_SHARE: f64 = 0.1;
        let (recipe, Some(layer)) = (self.stock.recipe(kg), self.model.layer()) else {
            return Vec::new();
        };
        let binder = |mix: &Mix| mix.total(&Ingredient::BINDERS);
        let is_related = |tested: &&TestedRecipe| {
            let source = |index: usize| Source {
                ingredient: layer.materials[index].ingredient,
                tested: Some(index),
            };
            let theirs = Vec::from_iter(
                tested.masses.iter().map(|&(index, kg)| (source(index), kg / binder(&tested.mix))),
            );
            let own = Vec::from_iter(
                recipe.parts.iter().map(|(part, kg)| (part.source, kg / binder(&recipe.mix))),
            );
            let is_in = |these: &[(Source, f64)], those: &[(Source, f64)]| {
                let mut powders = these.iter().filter(|(source, _)| source.ingredient.is_powder());
                powders.all(|(source, share)| {
                    those
                        .iter()
                        .any(|other| other.0 == *source && (other.1 - share).abs() <= SAME_SHARE)
                })
            };
            is_in(&own, &theirs) && is_in(&theirs, &own)
        };
        Vec::from_iter(layer.recipes.iter().filter(is_related).filter_map(|tested| {
            let own =
                tested.results.iter().find(|each| age_step(each.age) == age_step(self.age))?;
            Some((
                curve::water(&tested.mix) / binder(&tested.mix),
                own.measured.map_or(own.mean, |measured| measured.0),
                own.count,
            ))
        }))
    }

    /// A recipe's own water over its binder, counted as for [those](Self::related_results).
    pub fn water_binder(&self, kg: &[f64]) -> f64 {
        let mix = self.stock.recipe(kg).mix;
        curve::water(&mix) / mix.total(&Ingredient::BINDERS)
    }

    /// The distribution of the layer's correction to a recipe.
    pub fn projection(&self, kg: &[f64]) -> Option<Projection<Term>> {
        let top = self.top(self.value(Level::Mean, kg));
        Some(self.model.layer()?.project(&self.model.features(
            &self.stock.recipe(kg),
            self.age,
            Circumstances { entrained_air: self.conditions.extra_air, ..Circumstances::default() },
            top,
        )))
    }

    /// The deviations of ln strength that β does not hold: a mix's own, and that of one result of it.
    pub fn noise(&self, kg: &[f64]) -> Option<[f64; 2]> {
        let layer = self.model.layer()?;
        Some([layer.residual, layer.scatter / scatter_base(self.value(Level::Mean, kg))])
    }

    /// The nearest mixes that were tested at this age, each with its mean strength.
    pub fn neighbours(&self, kg: &[f64]) -> Vec<TestResult> {
        let (file, recipe) = (self.model.file(), self.seen(kg));
        let masses = file.domain.bounds.iter().filter(|bounds| bounds.quantity.over.is_empty());
        let distance = |mix: &Mix| -> f64 {
            let apart = masses.clone().map(|bounds| {
                (bounds.quantity.value(mix) - bounds.quantity.value(&recipe))
                    / (bounds.max - bounds.min).max(1.0)
            });
            apart.map(|apart| apart * apart).sum()
        };
        let tested = file.records.iter().map(Record::result).filter(|each| each.age == self.age);
        let mut tested: Vec<_> = tested.map(|result| (distance(&result.mix), result)).collect();
        tested.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut neighbours = Vec::new();
        while let Some(&(_, nearest)) = tested.first().filter(|_| neighbours.len() < NEIGHBOURS) {
            let twins = tested.extract_if(.., |(_, other)| other.mix.distance(&nearest.mix) <= 1.0);
            neighbours.push(TestResult {
                strength: mean(twins.map(|(_, twin)| twin.strength)),
                ..nearest
            });
        }
        neighbours
    }

    /// The least and the most age at which the model holds, in days.
    pub fn ages(&self) -> [f64; 2] {
        self.model.file().domain.age
    }

    pub fn domain(&self) -> &[DomainBound] {
        &self.stock.domain
    }
}

fn is_same(recipe: &Recipe, tested: &TestedRecipe, layer: &PlantLayer) -> bool {
    let source = |index: usize| Source {
        ingredient: layer.materials[index].ingredient,
        tested: Some(index),
    };
    let mut differences =
        Vec::from_iter(tested.masses.iter().map(|&(index, kg)| (source(index), -kg)));
    let lists_aggregate =
        differences.iter().any(|(source, _)| Ingredient::AGGREGATES.contains(&source.ingredient));
    recipe.parts.iter().for_each(|(part, kg)| add_to(&mut differences, part.source, *kg));
    let binder = |mix: &Mix| mix.total(&Ingredient::BINDERS);
    let is_near = |&(source, difference): &(Source, f64)| match source.ingredient {
        kind if kind.is_powder() => difference.abs() <= SAME_RECIPE * binder(&tested.mix),
        // A reducer's dose follows the weather.
        Ingredient::Superplasticizer => true,
        _ => {
            !lists_aggregate
                || difference.abs() <= 3.0 * SAME_RECIPE * tested.mix.total(&Ingredient::AGGREGATES)
        }
    };
    let water = curve::water(&recipe.mix) / curve::water(&tested.mix);
    let water_binder = water * binder(&tested.mix) / binder(&recipe.mix);
    differences.iter().all(is_near)
        && (water_binder - 1.0).abs() <= SAME_RECIPE
        && (water - 1.0).abs() <= 2.0 * SAME_RECIPE
        && (curve::recycled(&recipe.mix) - curve::recycled(&tested.mix)).abs() <= SAME_RECIPE
}
