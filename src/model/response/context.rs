//! What a model can say around a prediction: its domain, what is untested, and results near it.

use std::sync::Arc;

use super::{Level, Response, Stocked, seen_sum};
use crate::concrete::{Ingredient, Material, Mix, TestResult};
use crate::model::Model;
use crate::model::curve::{self, AgeScale};
use crate::model::file::Record;
use crate::model::layer::cells::age_step;
use crate::model::layer::terms::Term;
use crate::model::layer::{Projection, TestedRecipe, Trusted, add_to, scatter_base};
use crate::model::strength::Recipe;
use crate::record::ingredient_of;
use crate::statistics::mean;
use crate::units::Dimension;

const NEIGHBOURS: usize = 3;
/// Litres in a cubic metre.
const LEAST_AGGREGATE: f64 = 400.0;
/// A recipe is a tested one if each powder agrees within this share of the binder, and water over
/// binder within this share of itself; the water within twice it; and the recycled share within it.
const SAME_RECIPE: f64 = 0.025;

/// What a recipe rests on that the model's own results have not tested.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Untested {
    /// By its index.
    Material(usize),
    Age,
}

/// The results of one recipe at one age, in MPa.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OwnResults {
    pub count: usize,
    pub mean: f64,
    /// None for a single result.
    pub std_dev: Option<f64>,
    /// The same two as they were measured: with their own air, and before any fall.
    pub measured: (f64, Option<f64>),
}

/// The range of `of` · kg, or of `of` · kg / `over` · kg, in which the model holds.
#[derive(Clone, Debug)]
pub struct DomainBound {
    /// Such as `water_binder`.
    pub name: Arc<str>,
    pub label: Arc<str>,
    pub dimension: Dimension,
    pub of: Vec<f64>,
    pub over: Option<Vec<f64>>,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub source: &'static str,
}

impl Model {
    /// The same best estimates, without the doubt that comes from one untested thing.
    pub(crate) fn having_tested(&self, materials: &[Material], untested: Untested) -> Self {
        let Some(mut layer) = self.layer().cloned() else { return self.clone() };
        let trusted = match untested {
            Untested::Material(index) => ingredient_of(&materials[index]).map(Trusted::Kind),
            Untested::Age => Some(Trusted::Ages),
        };
        layer.trusted.extend(trusted);
        self.with_layer(layer)
    }

    pub(super) fn domain_over(&self, stock: &[Stocked]) -> Vec<DomainBound> {
        let is_network = self.is_network();
        let source = if is_network { "the model's data" } else { "the formula's range" };
        let mut domain = Vec::new();
        for bounds in &self.file().domain.bounds {
            let (quantity, of) = (&bounds.quantity, seen_sum(stock, &bounds.quantity.of));
            if bounds.min == 0.0 && of.iter().all(|&term| term == 0.0) {
                continue;
            }
            let is_ratio = !quantity.over.is_empty();
            let is_share = quantity.of.iter().all(|part| quantity.over.contains(part));
            let label = quantity.name.replace("water_", "water/").replace("_water", "/water");
            domain.push(DomainBound {
                name: quantity.name.as_str().into(),
                label: label.replace('_', " ").into(),
                dimension: if is_ratio { Dimension::Ratio } else { Dimension::Content },
                of,
                over: is_ratio.then(|| seen_sum(stock, &quantity.over)),
                min: Some(bounds.min).filter(|&min| min > 0.0),
                max: Some(bounds.max).filter(|&max| !is_share || max < 1.0),
                source,
            });
        }
        // A formula sees only the paste, and would call a grout concrete.
        domain.extend((!is_network).then(|| DomainBound {
            name: "aggregate".into(),
            label: "aggregate".into(),
            dimension: Dimension::Share,
            of: stock.iter().map(|each| each.aggregate_litres).collect(),
            over: None,
            min: Some(LEAST_AGGREGATE),
            max: None,
            source,
        }));
        domain
    }
}

impl Response {
    /// What a reader should know of this prediction.
    pub fn notes(&self, kg: &[f64]) -> Vec<String> {
        let (model, age) = (&self.model, self.age);
        let mut notes = Vec::from_iter(self.stock.assumption.clone());
        let used = self.stock.materials.iter().zip(kg).filter(|(_, kg)| **kg > 0.0);
        for (material, powder) in used.filter_map(|(each, _)| Some((&each.id, each.powder?))) {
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
            notes.extend(match (model.curve(), model.is_network() && !is_tested) {
                (Some(_), true) if !grade.is_declared && !model.has_own_results() && grade.level == 1.0 => Some(format!("{material} states no strength class of EN 197, so the doubt is that between all laboratories.")),
                (None, true) if class < known => Some(format!("The prediction is scaled down for cement of class {class}, as the model's data is of {known}.")),
                (None, true) if class > known => Some(format!("Cement of class {class} earns no more strength than {known} until the model is calibrated to it.")),
                _ => None,
            });
        }
        let slumps = model.file().slumps.len();
        notes.extend((slumps > 0).then(|| {
            format!("The water demand follows the slumps or flows that were measured on {slumps} of the plant's mixes.")
        }));
        notes
    }

    /// Empty for a model that has none of the plant's results.
    pub fn untested(&self, kg: &[f64]) -> Vec<Untested> {
        let layer = self.model.layer().filter(|layer| layer.is_local() && self.model.is_network());
        let Some(layer) = layer else { return Vec::new() };
        let is_untested = |&index: &usize| {
            let material = &self.stock.materials[index];
            let is_recycled = curve::recycled(&material.recorded) > 0.0;
            kg[index] > 0.0
                && (material.powder.is_some_and(|powder| powder.source.tested.is_none())
                    || is_recycled && layer.belief(Term::Recycled).is_none())
        };
        let materials = (0..self.stock.materials.len()).filter(is_untested).map(Untested::Material);
        materials.chain((!layer.has_tested_age(self.age)).then_some(Untested::Age)).collect()
    }

    /// The results of this very recipe at this age.
    pub fn own_results(&self, kg: &[f64]) -> Option<OwnResults> {
        let recipe = self.recipe(kg);
        let same = self.model.layer()?.recipes.iter().filter(|tested| is_same(&recipe, tested));
        let results = same.flat_map(|tested| &tested.results);
        let at_age = results.filter(|each| age_step(each.age) == age_step(self.age));
        let own = at_age.max_by_key(|each| each.count)?;
        let air = self.model.air_factor(&self.conditions);
        let (mean, std_dev) = (air * own.mean, own.std_dev.map(|each| air * each));
        let measured = own.measured.unwrap_or((mean, std_dev));
        Some(OwnResults { count: own.count, mean, std_dev, measured })
    }

    /// The distribution of the layer's correction to a recipe.
    pub fn projection(&self, kg: &[f64]) -> Option<Projection> {
        Some(self.model.layer()?.project(&self.model.features(&self.recipe(kg), self.age)))
    }

    /// The deviations of ln strength that β does not hold: a mix's own, and that of one result of it.
    pub fn noise(&self, kg: &[f64]) -> Option<[f64; 2]> {
        let layer = self.model.layer()?;
        Some([layer.leftover, layer.scatter / scatter_base(self.value(Level::Mean, kg))])
    }

    pub(in crate::model) fn recipe(&self, kg: &[f64]) -> Recipe {
        let powders =
            self.stock.materials.iter().zip(kg).filter_map(|(each, &kg)| Some((each.powder?, kg)));
        Recipe {
            mix: self.mix(kg, |each| &each.recorded),
            powders: powders.filter(|each| each.1 > 0.0).collect(),
        }
    }

    /// The nearest mixes that were tested at this age, each with its mean strength.
    pub fn neighbours(&self, kg: &[f64]) -> Vec<TestResult> {
        let (file, recipe) = (self.model.file(), self.mix(kg, |each| &each.seen));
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

fn is_same(recipe: &Recipe, tested: &TestedRecipe) -> bool {
    let mut differences =
        Vec::from_iter(tested.powders.iter().map(|&(index, kg)| (Some(index), -kg)));
    for (powder, kg) in &recipe.powders {
        add_to(&mut differences, powder.source.tested, *kg);
    }
    let binder = |mix: &Mix| mix.total(&Ingredient::BINDERS);
    let water = curve::water(&recipe.mix) / curve::water(&tested.mix);
    let water_binder = water * binder(&tested.mix) / binder(&recipe.mix);
    differences.iter().all(|each| each.1.abs() <= SAME_RECIPE * binder(&tested.mix))
        && (water_binder - 1.0).abs() <= SAME_RECIPE
        && (water - 1.0).abs() <= 2.0 * SAME_RECIPE
        && (curve::recycled(&recipe.mix) - curve::recycled(&tested.mix)).abs() <= SAME_RECIPE
}
