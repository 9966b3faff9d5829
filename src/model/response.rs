//! A model at one age, as a function of the kilograms of a plant's materials: its value, its
//! gradient and its constraint. A design uses the model through this alone.
#![allow(dead_code)]

use statrs::distribution::{ContinuousCDF, Normal};

use super::Model;
use super::file::Record;
use super::strength;
use crate::concrete::bolomey::CREDITS;
use crate::concrete::{
    CementFamily, Ingredient, Kind, MATURE_AGE, Material, Mix, Properties, Shape, TestResult,
    USUAL_CEMENT_CLASS,
};
use crate::solver::{Input, NetworkConstraint, Row};
use crate::units::Dimension;

/// The exponent s of EN 1992-1-1, 3.1.2 (6) for slow cements, less that for normal ones.
const SLOWER_HARDENING: f64 = 0.38 - 0.25;
const NEIGHBOURS: usize = 3;
/// Litres in a cubic metre.
const LEAST_AGGREGATE: f64 = 400.0;
const STRONGEST: f64 = 1000.0;

/// What a recipe's masses do not say.
#[derive(Clone, Copy, Debug)]
pub struct Conditions {
    /// Of the coarse aggregate.
    pub shape: Shape,
    /// % of the volume, in all and above the entrapped.
    pub air: f64,
    pub extra_air: f64,
}

/// Which strength of a recipe is meant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Level {
    /// The best estimate of the mean.
    Mean,
    /// What the share Φ(`z`) of results reach, given the model's doubt and the plant's scatter in MPa.
    Assured { z: f64, std_dev: f64 },
}

/// What a strength asks of a recipe. The constraints have no names.
pub enum Demand {
    Network(NetworkConstraint),
    Rows(Vec<Row>),
}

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
}

/// The range of `of` · kg, or of `of` · kg / `over` · kg, in which the model holds.
#[derive(Clone, Debug)]
pub struct DomainBound {
    /// Such as `water_binder`.
    pub name: String,
    pub label: String,
    pub dimension: Dimension,
    pub of: Vec<f64>,
    pub over: Option<Vec<f64>>,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub source: &'static str,
}

/// All vectors are kg of each material, and strengths are MPa on the model's specimen.
#[derive(Clone, Debug)]
pub struct Response {
    model: Model,
    age: f64,
    conditions: strength::Conditions,
    slowness: f64,
    mixes: Vec<Mix>,
    aggregate_litres: Vec<f64>,
}

impl Model {
    /// Its response at an age in days, for recipes that may hold the materials `cements`.
    pub(crate) fn response(
        &self,
        materials: &[Material],
        cements: &[usize],
        age: f64,
        conditions: &Conditions,
    ) -> Response {
        let cements = cements.iter().filter_map(|&index| match &materials[index].properties {
            Properties::Cement { class, cement_type, .. } => Some((*class, cement_type.family)),
            _ => None,
        });
        let is_slow =
            age < MATURE_AGE && cements.clone().any(|each| each.1 == CementFamily::Blended);
        let slowness = (SLOWER_HARDENING * (1.0 - (MATURE_AGE / age).sqrt())).exp();
        let cement_class = cements.map(|each| each.0).reduce(f64::min);
        let Conditions { shape, air, extra_air } = *conditions;
        let litres = |each: &Material| each.litres_per_kg() * f64::from(each.kind.is_aggregate());
        Response {
            model: self.clone(),
            age,
            conditions: strength::Conditions {
                cement_class: cement_class.unwrap_or(USUAL_CEMENT_CLASS),
                shape,
                air,
                extra_air,
            },
            slowness: if is_slow { slowness } else { 1.0 },
            mixes: materials.iter().map(|each| each.as_mix(|part| self.knows(part))).collect(),
            aggregate_litres: materials.iter().map(litres).collect(),
        }
    }

    /// The standard deviation of the plant's results in MPa, where they give one.
    pub fn std_dev(&self) -> Option<f64> {
        None
    }

    /// Whether it was adapted to a plant's own results.
    pub fn is_calibrated(&self) -> bool {
        self.file().calibration.is_some()
    }

    /// The factor that measured slumps and flows put on each material's water index.
    pub(crate) fn water_factors(&self, materials: &[Material]) -> Vec<f64> {
        let factor = self.water_factor(materials).unwrap_or(1.0);
        materials.iter().map(|each| if each.kind == Kind::Water { 1.0 } else { factor }).collect()
    }
}

impl Response {
    pub fn value(&self, level: Level, kg: &[f64]) -> f64 {
        let mean = self.model.strength_under(&self.mix(kg), self.age, &self.conditions);
        self.at_level(level, mean * self.slowness)
    }

    pub fn gradient(&self, level: Level, kg: &[f64]) -> Vec<f64> {
        let (value, mut moved) = (self.value(level, kg), kg.to_vec());
        let slope = |index: usize| {
            moved[index] += 1e-4;
            let slope = (self.value(level, &moved) - value) / 1e-4;
            moved[index] = kg[index];
            slope
        };
        (0..kg.len()).map(slope).collect()
    }

    /// Holds exactly where `value(level, kg) >= least`.
    pub fn demand(&self, level: Level, least: f64) -> Demand {
        let mean = self.required_mean(level, least, None) / self.slowness;
        match self.model.demand(mean, &self.conditions) {
            strength::Demand::Output { net, least } => {
                let inputs = net.inputs.iter().map(|quantity| Input {
                    a: self.sum_of(&quantity.of),
                    over: (!quantity.over.is_empty()).then(|| self.sum_of(&quantity.over)),
                });
                let folded = net.at_age(self.age);
                Demand::Network(NetworkConstraint {
                    name: String::new(),
                    min: least - folded.offset,
                    inputs: inputs.collect(),
                    layers: folded.layers,
                    skip: folded.skip,
                    doubt: Vec::new(),
                })
            }
            strength::Demand::CementWater { least, air_litres } => {
                let plus = |sum: &[f64], k: f64, part: &[f64]| {
                    Vec::from_iter(sum.iter().zip(part).map(|(sum, part)| sum + k * part))
                };
                let cement = self.sum_of(&[Ingredient::Cement]);
                let mut sums = vec![plus(&cement, -least, &self.sum_of(&[Ingredient::Water]))];
                for (addition, k, cap) in CREDITS {
                    let mass = self.sum_of(&[addition]);
                    if mass.iter().any(|&term| term != 0.0) {
                        let both =
                            |sum: &Vec<f64>| [plus(sum, k, &mass), plus(sum, k * cap, &cement)];
                        sums = sums.iter().flat_map(both).collect();
                    }
                }
                let row =
                    |a| Row { name: String::new(), a, min: Some(least * air_litres), max: None };
                Demand::Rows(sums.into_iter().map(row).collect())
            }
        }
    }

    /// The mean at which a recipe just reaches `least`. Without a recipe, a lower bound for all.
    pub fn required_mean(&self, level: Level, least: f64, _kg: Option<&[f64]>) -> f64 {
        if level == Level::Mean {
            return least;
        }
        let (mut low, mut high) = (0.0, STRONGEST);
        for _ in 0..60 {
            let middle = (low + high) / 2.0;
            *if self.at_level(level, middle) < least { &mut low } else { &mut high } = middle;
        }
        high
    }

    /// The % of results that reach a strength, if the model's error was measured.
    pub fn chance(&self, kg: &[f64], strength: f64, std_dev: f64) -> Option<f64> {
        let mean = self.value(Level::Mean, kg);
        let deviation = (self.model.spread(mean, self.age)?.own * mean).hypot(std_dev);
        Some(100.0 * Normal::standard().cdf((mean - strength) / deviation))
    }

    /// The range of 90 % of results, if the model's error was measured.
    pub fn interval(&self, kg: &[f64]) -> Option<[f64; 2]> {
        self.model.interval(self.value(Level::Mean, kg), self.age)
    }

    /// What a reader should know of this prediction.
    pub fn notes(&self, _kg: &[f64]) -> Vec<String> {
        let (age, share) = (self.age, 100.0 * self.slowness);
        Vec::from_iter((self.slowness < 1.0).then(|| format!("Blended cement hardens slowly, so the strength at {age} days is taken as {share:.0} % of the model's. Test it before you strike or lift.")))
    }

    /// Empty for a model that has none of the plant's results.
    pub fn untested(&self, _kg: &[f64]) -> Vec<Untested> {
        Vec::new()
    }

    /// The results of this very recipe at this age.
    pub fn own_results(&self, _kg: &[f64]) -> Option<OwnResults> {
        None
    }

    /// The nearest mixes that were tested at this age, each with its mean strength.
    pub fn neighbours(&self, kg: &[f64]) -> Vec<TestResult> {
        let (file, recipe) = (self.model.file(), self.mix(kg));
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
            let strength = super::statistics::mean(twins.map(|(_, twin)| twin.strength));
            neighbours.push(TestResult { strength, ..nearest });
        }
        neighbours
    }

    /// The least and the most age at which the model holds, in days.
    pub fn ages(&self) -> [f64; 2] {
        self.model.file().domain.age
    }

    pub fn domain(&self) -> Vec<DomainBound> {
        let is_network = self.model.is_network();
        let source = if is_network { "the model's data" } else { "the formula's range" };
        let mut domain = Vec::new();
        for bounds in &self.model.file().domain.bounds {
            let (quantity, of) = (&bounds.quantity, self.sum_of(&bounds.quantity.of));
            if bounds.min == 0.0 && of.iter().all(|&term| term == 0.0) {
                continue;
            }
            let is_ratio = !quantity.over.is_empty();
            let is_share = quantity.of.iter().all(|part| quantity.over.contains(part));
            let label = quantity.name.replace("water_", "water/").replace("_water", "/water");
            domain.push(DomainBound {
                name: quantity.name.clone(),
                label: label.replace('_', " "),
                dimension: if is_ratio { Dimension::Ratio } else { Dimension::Content },
                of,
                over: is_ratio.then(|| self.sum_of(&quantity.over)),
                min: Some(bounds.min).filter(|&min| min > 0.0),
                max: Some(bounds.max).filter(|&max| !is_share || max < 1.0),
                source,
            });
        }
        // A formula sees only the paste, and would call a grout concrete.
        domain.extend((!is_network).then(|| DomainBound {
            name: "aggregate".to_owned(),
            label: "aggregate".to_owned(),
            dimension: Dimension::Share,
            of: self.aggregate_litres.clone(),
            over: None,
            min: Some(LEAST_AGGREGATE),
            max: None,
            source,
        }));
        domain
    }

    fn at_level(&self, level: Level, mean: f64) -> f64 {
        let Level::Assured { z, std_dev } = level else { return mean };
        let error = self.model.spread(mean, self.age).map_or(0.0, |spread| spread.own);
        mean - z * (error * mean).hypot(std_dev)
    }

    fn mix(&self, kg: &[f64]) -> Mix {
        let mut mix = Mix::default();
        kg.iter().zip(&self.mixes).for_each(|(&kg, unit)| mix.add(kg, unit));
        mix
    }

    fn sum_of(&self, ingredients: &[Ingredient]) -> Vec<f64> {
        self.mixes.iter().map(|mix| mix.total(ingredients)).collect()
    }
}
