//! A plant's materials as a model sees them, whatever the age and the cement.

use std::sync::Arc;

use crate::concrete::water_demand::Placing;
use crate::concrete::{Ingredient, Material, Mix};
use crate::model::fresh::{WaterLayer, WaterTerm};
use crate::model::identity::{Identity, Known, assumptions};
use crate::model::loaded::Model;
use crate::model::strength::Recipe;
use crate::record::ingredient_of;
use crate::statistics::posterior::Features;
use crate::units::Dimension;

/// Litres in a cubic metre.
const LEAST_AGGREGATE: f64 = 400.0;

#[derive(Debug)]
pub struct Stock {
    pub(super) materials: Vec<Stocked>,
    pub domain: Vec<DomainBound>,
    /// What was assumed of results that name no material.
    pub(super) assumptions: Vec<String>,
    pub water: WaterLayer,
}

/// A kilogram of a material.
#[derive(Clone, Debug)]
pub(super) struct Stocked {
    pub id: String,
    /// As a table would record it, and as the formula sees it.
    pub recorded: Mix,
    pub seen: Mix,
    pub known: Option<Known>,
    /// Its features in the layer for water, if any batch has told of that.
    pub thirst: Features<WaterTerm>,
}

/// What a recipe rests on that the model's own results have not tested.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Untested {
    /// By its index.
    Material(usize),
    Age,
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

/// The sum of some ingredients as the formula sees them, as a weight for each material.
pub(super) fn seen_sum(stock: &[Stocked], ingredients: &[Ingredient]) -> Vec<f64> {
    stock.iter().map(|each| each.seen.total(ingredients)).collect()
}

impl Model {
    /// How it sees a plant's materials. `is_textbook` says that the job goes by Stern's indices alone.
    pub(crate) fn stock(&self, materials: &[Material], is_textbook: bool) -> Stock {
        let identities = Vec::from_iter(materials.iter().map(Identity::of_material));
        let batches = &self.file().fresh;
        let water = WaterLayer::new(batches, materials, &identities, is_textbook);
        let placing = Placing::new(90.0, 20.0, is_textbook);
        let stocked = materials.iter().zip(self.recognise(&identities)).enumerate().map(
            |(index, (material, known))| {
                let [thirst, _] = water.unit_features(index, material, &placing);
                Stocked {
                    id: material.id.clone(),
                    recorded: ingredient_of(material).map(|each| (each, 1.0)).into_iter().collect(),
                    seen: material.as_mix(|ingredient| self.knows(ingredient)),
                    known,
                    thirst: if water.is_local() { thirst } else { Vec::new() },
                }
            },
        );
        let stocked = Vec::from_iter(stocked);
        let tested = self
            .layer()
            .filter(|layer| layer.is_local())
            .map_or(&batches.materials, |layer| &layer.materials);
        Stock {
            domain: self.domain_over(&stocked, materials),
            assumptions: assumptions(tested, &identities, |index| {
                materials[index].label().to_owned()
            }),
            materials: stocked,
            water,
        }
    }

    fn domain_over(&self, stock: &[Stocked], materials: &[Material]) -> Vec<DomainBound> {
        let is_classical = self.formula().is_classical();
        let source = if is_classical { "the formula's range" } else { "the model's data" };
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
        // A classical formula sees only the paste, and would call a grout concrete.
        domain.extend(is_classical.then(|| {
            DomainBound {
                name: "aggregate".into(),
                label: "aggregate".into(),
                dimension: Dimension::Share,
                of: materials
                    .iter()
                    .map(|each| each.litres_per_kg() * f64::from(each.kind.is_aggregate()))
                    .collect(),
                over: None,
                min: Some(LEAST_AGGREGATE),
                max: None,
                source,
            }
        }));
        domain
    }
}

impl Stock {
    /// Whether the model gives two materials the same strength.
    pub fn takes_as_one(&self, one: usize, other: usize) -> bool {
        self.materials[one].known == self.materials[other].known
    }

    pub(in crate::model) fn recipe(&self, kg: &[f64]) -> Recipe {
        let weighed = self.materials.iter().zip(kg).filter(|(_, kg)| **kg > 0.0);
        let mut mix = Mix::default();
        weighed.clone().for_each(|(each, &kg)| mix.add(kg, &each.recorded));
        Recipe { mix, parts: weighed.filter_map(|(each, &kg)| Some((each.known?, kg))).collect() }
    }
}
