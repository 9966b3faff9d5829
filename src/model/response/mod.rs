//! A model at one age, as a function of the kilograms of a plant's materials: its value, its
//! gradient and its constraint. A design uses the model through this alone.
//!
//! With β ~ N(m, Σ), the share Φ(z) of results reach the strength L where
//!
//! ```text
//! g + φ · m − √(z² (φᵀ Σ φ + leftover²) + ln²(1 + z σ / L)) ≥ ln L
//! ```
//!
//! Without any doubt this is exactly the familiar mean ≥ L + z σ. The root is the length of a vector
//! that is affine in the inputs, which is the solver's `doubt`.

mod build;
mod context;

use std::sync::Arc;

use statrs::distribution::{ContinuousCDF, Normal};

use super::Model;
use super::file::Formula;
use super::layer::matching::Powder;
pub use super::strength::Conditions;
use crate::concrete::bolomey::{Bolomey, CREDITS};
use crate::concrete::{Ingredient, Mix};
use crate::lanes::dot;
use crate::network;
use crate::solver::{Input, Layer, NetworkConstraint, Row};
use context::DomainBound;
pub use context::{OwnResults, Untested};

/// The step in kg of a central difference.
const STEP: f64 = 1e-3;
/// The lowest φ · m that a lower bound allows for. A level this far off would have rescaled the layer.
const LOWEST_SHIFT: f64 = -1.0;

/// Which strength of a recipe is meant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Level {
    /// The best estimate of the mean.
    Mean,
    /// What the share Φ(`z`) of results reach, given the model's doubt and the plant's scatter in MPa.
    /// A model whose error was never measured assures nothing, and takes this for the mean.
    Assured { z: f64, std_dev: f64 },
}

/// What a strength asks of a recipe. The constraints have no names.
pub enum Demand {
    Network(NetworkConstraint),
    Rows(Vec<Row>),
}

/// All vectors are kg of each material, and strengths are MPa on the model's specimen.
#[derive(Clone, Debug)]
pub struct Response {
    model: Model,
    age: f64,
    conditions: Conditions,
    stock: Arc<Stock>,
    /// The formula's own, and then any that only the layer reads.
    inputs: Vec<Input>,
    kernel: Kernel,
    /// For the air, and for the cement where the formula does not hold it.
    factor: f64,
    /// φ · m, as a weight for each input and then a constant.
    shift: Vec<f64>,
    /// Upper triangular rows of that form, whose length is √(φᵀ Σ φ + leftover²). Empty without a layer.
    doubt: Vec<Vec<f64>>,
}

/// A plant's materials as a model sees them, whatever the age and the cement.
#[derive(Debug)]
pub struct Stock {
    materials: Vec<Stocked>,
    domain: Vec<DomainBound>,
    /// What was assumed of the plant's cements.
    assumption: Option<String>,
}

/// A kilogram of a material.
#[derive(Clone, Debug)]
struct Stocked {
    id: String,
    /// As a table would record it, and as the formula sees it.
    recorded: Mix,
    seen: Mix,
    powder: Option<Powder>,
    aggregate_litres: f64,
}

/// The formula at this age.
#[derive(Clone, Debug)]
enum Kernel {
    /// Its output is `layers` + `skip` · inputs + `offset`.
    Network {
        layers: Vec<Layer>,
        skip: Vec<f64>,
        offset: f64,
    },
    Classical(Bolomey),
}

/// A recipe before a level is chosen.
struct Reading {
    /// The formula's strength, on the layer's scale.
    strength: f64,
    shift: f64,
    doubt: f64,
}

impl Response {
    pub fn stock(&self) -> &Arc<Stock> {
        &self.stock
    }

    pub fn value(&self, level: Level, kg: &[f64]) -> f64 {
        let reading = self.read(kg);
        let mean = self.shifted(&reading, 0.0);
        let Some((z, std_dev)) = self.assurance(level) else { return mean };
        // The margin depends on the strength that it assures. The excess below is convex and rising
        // in ln L, so the secant method falls to its root from the mean.
        let excess = |log: f64| {
            log - self.shifted(&reading, self.margin(z, std_dev, log.exp(), reading.doubt)).ln()
        };
        let mut before = (mean.ln(), excess(mean.ln()));
        let mut log = before.0 - before.1;
        for _ in 0..50 {
            let now = excess(log);
            if now.abs() < 1e-13 {
                break;
            }
            (before, log) = ((log, now), log - now * (log - before.0) / (now - before.1));
        }
        // No strength is assured of a mix that is weaker than its scatter.
        if excess(log).abs() < 1e-9 { log.exp() } else { 0.0 }
    }

    pub fn gradient(&self, level: Level, kg: &[f64]) -> Vec<f64> {
        let mut moved = kg.to_vec();
        let is_read = |index: usize| {
            let mut sums = self.inputs.iter().flat_map(Input::sums);
            matches!(self.kernel, Kernel::Classical(_)) || sums.any(|sum| sum[index] != 0.0)
        };
        let slope = |index: usize| {
            if !is_read(index) {
                return 0.0;
            }
            // Bolomey's caps bend at zero, so only one side of it counts.
            let ends = [(kg[index] - STEP).max(0.0), kg[index] + STEP];
            let [low, high] = ends.map(|end| {
                moved[index] = end;
                self.value(level, &moved)
            });
            moved[index] = kg[index];
            (high - low) / (ends[1] - ends[0])
        };
        (0..kg.len()).map(slope).collect()
    }

    /// Holds exactly where `value(level, kg) >= least`.
    pub fn demand(&self, level: Level, least: f64) -> Demand {
        let least = least.max(1e-6);
        let needed = |factor: f64| self.model.unscaled(least / (self.factor * factor));
        let assurance = self.assurance(level);
        let (layers, skip, offset) = match &self.kernel {
            Kernel::Network { layers, skip, offset } => (layers, skip, offset),
            Kernel::Classical(coefficients) => {
                let doubt = self.least_doubt();
                let margin =
                    assurance.map_or(0.0, |(z, std_dev)| self.margin(z, std_dev, least, doubt));
                let strength = needed(self.model.link().factor(self.shift[0] - margin));
                return Demand::Rows(self.classical_rows(coefficients.cement_water(strength)));
            }
        };
        // output ≥ threshold − rate (φ · m − margin), by the definition of the link.
        let (threshold, rate) = match &self.model.file().formula {
            Formula::Network(net) => {
                let threshold = net.output_for(needed(1.0));
                (threshold, threshold * self.model.link().0)
            }
            _ => (needed(1.0).ln(), self.model.layer().map_or(1.0, |layer| layer.power.recip())),
        };
        let count = self.inputs.len();
        let mut doubt = Vec::new();
        if let Some((z, std_dev)) = assurance {
            let scaled =
                |row: &Vec<f64>| Vec::from_iter(row.iter().map(|weight| rate * z * weight));
            doubt.extend(self.doubt.iter().map(scaled));
            doubt[count][count] = rate * self.margin(z, std_dev, least, self.least_doubt());
        }
        Demand::Network(NetworkConstraint {
            name: String::new(),
            min: threshold - offset - rate * self.shift[count],
            inputs: self.inputs.clone(),
            layers: layers.clone(),
            skip: skip.iter().zip(&self.shift).map(|(own, shift)| own + rate * shift).collect(),
            doubt,
        })
    }

    /// The mean at which a recipe just reaches `least`. Without a recipe, a lower bound for all.
    pub fn required_mean(&self, level: Level, least: f64, kg: Option<&[f64]>) -> f64 {
        let Some((z, std_dev)) = self.assurance(level) else { return least };
        let (shift, doubt) = match (kg.map(|kg| self.read(kg)), self.shift.split_last()) {
            (Some(reading), _) => (reading.shift, reading.doubt),
            (None, Some((&constant, slopes))) if slopes.iter().all(|&slope| slope == 0.0) => {
                (constant, self.least_doubt())
            }
            (None, _) => (LOWEST_SHIFT, self.least_doubt()),
        };
        let link = self.model.link();
        least * link.factor(shift) / link.factor(shift - self.margin(z, std_dev, least, doubt))
    }

    /// The % of results that reach a strength, if the model's error was measured.
    pub fn chance(&self, kg: &[f64], strength: f64, std_dev: f64) -> Option<f64> {
        self.model.layer()?;
        let reading = self.read(kg);
        let surplus =
            reading.shift - self.model.link().shift(strength / (reading.strength * self.factor));
        let (mut low, mut high) = (0.0, 8.0);
        for _ in 0..40 {
            let z = (low + high) / 2.0;
            let is_met = self.margin(z, std_dev, strength, reading.doubt) <= surplus.abs();
            *if is_met { &mut low } else { &mut high } = z;
        }
        Some(100.0 * Normal::standard().cdf(low.copysign(surplus)))
    }

    /// The range of 90 % of results, if the model's error was measured.
    pub fn interval(&self, kg: &[f64]) -> Option<[f64; 2]> {
        let reading = self.read(kg);
        self.model.interval(self.shifted(&reading, 0.0), reading.doubt.powi(2))
    }

    fn assurance(&self, level: Level) -> Option<(f64, f64)> {
        match level {
            Level::Assured { z, std_dev } if !self.doubt.is_empty() => Some((z, std_dev)),
            _ => None,
        }
    }

    /// What comes off φ · m for the share Φ(z) of results to reach `strength`.
    fn margin(&self, z: f64, std_dev: f64, strength: f64, doubt: f64) -> f64 {
        (z * doubt).hypot(self.model.link().shift(strength / (strength + z * std_dev)))
    }

    /// The last row has only a constant, and some inputs make all the others zero.
    fn least_doubt(&self) -> f64 {
        self.doubt.last().and_then(|row| row.last()).copied().unwrap_or(0.0)
    }

    fn shifted(&self, reading: &Reading, margin: f64) -> f64 {
        let strength = reading.strength * self.model.link().factor(reading.shift - margin);
        if strength.is_nan() { 0.0 } else { self.model.bounded(strength) * self.factor }
    }

    fn read(&self, kg: &[f64]) -> Reading {
        let inputs = Vec::from_iter(self.inputs.iter().map(|input| input.value(kg)).chain([1.0]));
        let strength = match &self.kernel {
            Kernel::Network { layers, skip, offset } => {
                let output = network::output(layers, skip, &inputs[..skip.len()]) + offset;
                match &self.model.file().formula {
                    Formula::Network(net) => net.strength_of(output),
                    _ => output.exp(),
                }
            }
            Kernel::Classical(coefficients) => self.model.classical(
                &self.mix(kg, |each| &each.seen),
                *coefficients,
                self.conditions.air,
            ),
        };
        Reading {
            strength: self.model.rescaled(strength),
            shift: dot(&self.shift, &inputs),
            doubt: self.doubt.iter().map(|row| dot(row, &inputs).powi(2)).sum::<f64>().sqrt(),
        }
    }

    /// Equivalent cement over water ≥ `least`. An addition counts by its mass or its cap, whichever
    /// is less, so there is a row for each choice.
    fn classical_rows(&self, least: f64) -> Vec<Row> {
        let plus = |sum: &[f64], k: f64, part: &[f64]| {
            Vec::from_iter(sum.iter().zip(part).map(|(sum, part)| sum + k * part))
        };
        let cement = seen_sum(&self.stock.materials, &[Ingredient::Cement]);
        let mut sums =
            vec![plus(&cement, -least, &seen_sum(&self.stock.materials, &[Ingredient::Water]))];
        for (addition, k, cap) in CREDITS {
            let mass = seen_sum(&self.stock.materials, &[addition]);
            if mass.iter().any(|&term| term != 0.0) {
                let both = |sum: &Vec<f64>| [plus(sum, k, &mass), plus(sum, k * cap, &cement)];
                sums = sums.iter().flat_map(both).collect();
            }
        }
        let min = Some(least * self.model.air_as_water(self.conditions.air));
        sums.into_iter().map(|a| Row { name: String::new(), a, min, max: None }).collect()
    }

    fn mix(&self, kg: &[f64], unit: fn(&Stocked) -> &Mix) -> Mix {
        let mut mix = Mix::default();
        kg.iter().zip(&self.stock.materials).for_each(|(&kg, each)| mix.add(kg, unit(each)));
        mix
    }
}

/// The sum of some ingredients as the formula sees them, as a weight for each material.
fn seen_sum(stock: &[Stocked], ingredients: &[Ingredient]) -> Vec<f64> {
    stock.iter().map(|each| each.seen.total(ingredients)).collect()
}
