//! A model at one age: its value at a recipe, its gradient and its constraint.
//!
//! With β ~ N(m, Σ), the share Φ(z) of results reach the strength L where
//!
//! ```text
//! g + φ · m − presumption − √(z² (φᵀ Σ φ + residual²) + ln²(1 + z σ / L)) ≥ ln L
//! ```
//!
//! Without any uncertainty this is exactly the familiar mean ≥ L + z σ. For a given L, the root is the
//! length of a vector that is affine in the inputs, which is the solver's `doubt`.

use std::sync::Arc;

use statrs::distribution::{ContinuousCDF, Normal};

use super::stock::{Stock, seen_sum};
use crate::concrete::bolomey::{Bolomey, credits};
use crate::concrete::{Ingredient, Mix, Shape};
use crate::lanes::{add_scaled, dot};
use crate::model::estimate::Z_95;
use crate::model::loaded::Model;
use crate::network;
use crate::solver::{Input, Layer, NetworkConstraint, Row};

/// The step of a central difference, in an input or in ln strength.
const STEP: f64 = 1e-6;
/// The lowest φ · m that a lower bound allows for. A level this far off would have rescaled the layer.
const LOWEST_SHIFT: f64 = -1.0;

/// What a recipe's masses do not say.
#[derive(Clone, Copy, Debug, PartialEq)]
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
    /// What the share Φ(`z`) of results reach, given the model's uncertainty and the plant's scatter in MPa.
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
    pub(super) model: Model,
    pub(super) age: f64,
    pub(super) conditions: Conditions,
    pub(super) stock: Arc<Stock>,
    /// The formula's own, and then any that only the layers read.
    pub(super) inputs: Arc<[Input]>,
    pub(super) kernel: Arc<Kernel>,
    /// For the air, and for the cement where the formula does not hold it.
    pub(super) factor: f64,
    pub(super) of_cement: f64,
    /// The share of their prediction that tested recipes of its grade reach, where that is held against it.
    pub(super) of_record: f64,
    /// The strength at its works, over that midway between them all.
    pub(super) of_works: f64,
    pub(super) correction: Option<Arc<Correction>>,
}

/// The formula at this age.
#[derive(Clone, Debug)]
pub(super) enum Kernel {
    /// Its output is `layers` + `skip` · inputs + `offset`.
    Network {
        layers: Vec<Layer>,
        skip: Vec<f64>,
        offset: f64,
    },
    Classical(Bolomey),
}

/// The plant layers. Each vector has a weight for each input, and then a constant.
#[derive(Clone, Debug)]
pub(super) struct Correction {
    /// φ · m is `shift`, plus `bend` for each unit that the strength lies in the top of the curve.
    pub shift: Vec<f64>,
    pub bend: Vec<f64>,
    pub presumption: Vec<f64>,
    /// A vector whose length is √(φᵀ Σ φ + residual²), and what a unit of the top adds to its first rows.
    pub rows: Vec<Vec<f64>>,
    pub top_rows: Vec<Vec<f64>>,
}

/// A recipe before a level is chosen.
#[derive(Default)]
pub(super) struct Reading {
    /// The formula's strength, on the layer's scale.
    strength: f64,
    shift: f64,
    bend: f64,
    presumption: f64,
    /// The variance of ln strength, as a polynomial in the top.
    variance: [f64; 3],
}

impl Kernel {
    /// Widens a network to all the inputs, of which `slopes` has one for each.
    pub(super) fn network(
        mut layers: Vec<Layer>,
        own_skip: &[f64],
        slopes: &[f64],
        offset: f64,
    ) -> Self {
        let mut skip = slopes.to_vec();
        add_scaled(&mut skip[..own_skip.len()], 1.0, own_skip);
        layers[0].weights.iter_mut().for_each(|row| row.resize(skip.len(), 0.0));
        Self::Network { layers, skip, offset }
    }
}

impl Reading {
    fn variance(&self, top: f64) -> f64 {
        (self.variance[0] + top * (self.variance[1] + top * self.variance[2])).max(0.0)
    }
}

impl Response {
    /// The same with every strength at a share of what the model says.
    pub fn lowered_to(self, share: f64) -> Self {
        Self { factor: self.factor * share, of_record: self.of_record * share, ..self }
    }

    /// The same with another amount of entrapped air, which changes only a factor.
    pub fn with_air(&self, air: f64) -> Self {
        let conditions = Conditions { air, ..self.conditions };
        Self {
            conditions,
            factor: self.model.air_factor(&conditions) * self.of_cement * self.of_record,
            ..self.clone()
        }
    }

    pub fn value(&self, level: Level, kg: &[f64]) -> f64 {
        let reading = self.read(kg);
        let mean = self.mean(&reading);
        if self.assurance(level).0 == 0.0 {
            return mean;
        }
        // The margin depends on the strength that it assures. The excess rises with ln L, so the
        // secant method falls to its root from the mean.
        let excess = |log: f64| self.excess(&reading, level, log);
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

    /// The value and its slope in each material, by the implicit function theorem. A classical formula has
    /// exact [rows](Self::demand) instead, and no slopes here.
    pub fn tangent(&self, level: Level, kg: &[f64]) -> (f64, Vec<f64>) {
        let (value, mut point, mut slopes) =
            (self.value(level, kg), self.inputs_at(kg), vec![0.0; kg.len()]);
        if value <= 0.0 {
            return (value, slopes);
        }
        let excess =
            |point: &[f64], log: f64| self.excess(&self.read_inputs(point, kg), level, log);
        let rise = excess(&point, value.ln() + STEP) - excess(&point, value.ln() - STEP);
        for (index, input) in self.inputs.iter().enumerate() {
            let at = point[index];
            let [low, high] = [-STEP, STEP].map(|step| {
                point[index] = at + step;
                excess(&point, value.ln())
            });
            point[index] = at;
            let per_unit =
                value * (low - high) / rise / input.over.as_ref().map_or(1.0, |over| dot(over, kg));
            add_scaled(&mut slopes, per_unit, &input.a);
            input.over.iter().for_each(|over| add_scaled(&mut slopes, -per_unit * at, over));
        }
        (value, slopes)
    }

    /// Holds exactly where `value(level, kg) >= least`.
    pub fn demand(&self, level: Level, least: f64) -> Demand {
        let (least, (z, std_dev)) = (least.max(1e-6), self.assurance(level));
        let needed = |factor: f64| self.model.unscaled(least / (self.factor * factor));
        let (layers, skip, offset) = match &*self.kernel {
            Kernel::Network { layers, skip, offset } => (layers, skip, offset),
            Kernel::Classical(coefficients) => {
                let reading = self.read_inputs(&[1.0], &[]);
                let shift = reading.shift - self.margin(&reading, z, std_dev, least);
                return Demand::Rows(self.classical_rows(
                    coefficients.cement_water(needed(self.model.link().factor(shift))),
                ));
            }
        };
        // output ≥ threshold − rate (φ · m − margin), by the definition of the link.
        let (threshold, rate) = match self.model.formula().network() {
            Some(net) => {
                let threshold = net.output_for(needed(1.0));
                (threshold, threshold * self.model.link().0)
            }
            None => (needed(1.0).ln(), self.model.layer().map_or(1.0, |layer| layer.power.recip())),
        };
        let (mut linear, mut doubt) =
            (Vec::from_iter(skip.iter().copied().chain([*offset])), Vec::new());
        if let Some(Correction { shift, bend, presumption, rows, top_rows }) =
            self.correction.as_deref()
        {
            let top = self.top(least + z * std_dev);
            for (weight, part) in [(1.0, shift), (top, bend), (-z / Z_95, presumption)] {
                add_scaled(&mut linear, rate * weight, part);
            }
            if z > 0.0 {
                doubt.extend(
                    rows.iter()
                        .map(|row| Vec::from_iter(row.iter().map(|weight| rate * z * weight))),
                );
                doubt
                    .iter_mut()
                    .zip(top_rows)
                    .for_each(|(row, more)| add_scaled(row, rate * z * top, more));
                let scatter = rate * self.model.link().shift(least / (least + z * std_dev));
                doubt
                    .last_mut()
                    .and_then(|row| row.last_mut())
                    .into_iter()
                    .for_each(|own| *own = own.hypot(scatter));
            }
        }
        let constant = linear.pop().unwrap_or(0.0);
        Demand::Network(NetworkConstraint {
            name: String::new(),
            min: threshold - constant,
            inputs: self.inputs.to_vec(),
            layers: layers.clone(),
            skip: linear,
            doubt,
        })
    }

    /// The mean at which a recipe just reaches `least`. Without a recipe, a lower bound for all.
    pub fn required_mean(&self, level: Level, least: f64, kg: Option<&[f64]>) -> f64 {
        let ((z, std_dev), Some(correction)) = (self.assurance(level), &self.correction) else {
            return least;
        };
        let reading = kg.map_or_else(|| self.best_known(correction, least), |kg| self.read(kg));
        let (link, margin) = (self.model.link(), self.margin(&reading, z, std_dev, least));
        self.bent(
            least * link.factor(reading.shift) / link.factor(reading.shift - margin),
            &reading,
        )
    }

    /// A reading that needs no more margin than any recipe does.
    fn best_known(&self, correction: &Correction, least: f64) -> Reading {
        let (constant, slopes) = correction.shift.split_last().expect("there is a constant");
        // The last row has only a constant, and some inputs make all the others zero. Where a stone may
        // bend the curve, only the scatter is sure to count.
        let least_deviation = correction
            .rows
            .last()
            .and_then(|row| row.last())
            .filter(|_| self.top(1.5 * least) == 0.0);
        Reading {
            shift: if slopes.iter().all(|&slope| slope == 0.0) { *constant } else { LOWEST_SHIFT },
            variance: [least_deviation.map_or(0.0, |deviation| deviation * deviation), 0.0, 0.0],
            ..Reading::default()
        }
    }

    /// The % of results that reach a strength, if the model's error was measured.
    pub fn chance(&self, kg: &[f64], strength: f64, std_dev: f64) -> Option<f64> {
        self.correction.as_ref()?;
        let reading = self.read(kg);
        let surplus =
            reading.shift - self.model.link().shift(strength / (reading.strength * self.factor));
        let (mut low, mut high) = (-8.0, 8.0);
        for _ in 0..40 {
            let z = (low + high) / 2.0;
            *if self.margin(&reading, z, std_dev, strength) <= surplus {
                &mut low
            } else {
                &mut high
            } = z;
        }
        Some(100.0 * Normal::standard().cdf(low))
    }

    /// The range of 90 % of results, if the model's error was measured.
    pub fn interval(&self, kg: &[f64]) -> Option<[f64; 2]> {
        let reading = self.read(kg);
        let mean = self.mean(&reading);
        self.model.interval(mean, reading.variance(self.top(mean)))
    }

    /// The variance of a recipe's ln strength, and what the assurance presumes it to lack.
    pub fn uncertainty(&self, kg: &[f64]) -> (f64, f64) {
        let reading = self.read(kg);
        (reading.variance(self.top(self.mean(&reading))), reading.presumption)
    }

    /// z and σ, which are zero for the mean.
    fn assurance(&self, level: Level) -> (f64, f64) {
        match level {
            Level::Assured { z, std_dev } if self.correction.is_some() => (z, std_dev),
            _ => (0.0, 0.0),
        }
    }

    pub(super) fn top(&self, strength: f64) -> f64 {
        self.model.layer().map_or(0.0, |layer| layer.top(strength / self.factor))
    }

    /// What comes off the shift for the share Φ(z) of results to reach `strength`.
    fn margin(&self, reading: &Reading, z: f64, std_dev: f64, strength: f64) -> f64 {
        let top = self.top(strength + z.max(0.0) * std_dev);
        let scatter = self.model.link().shift(strength / (strength + z.abs() * std_dev));
        (z * reading.variance(top).sqrt()).hypot(scatter).copysign(z)
            + z.max(0.0) / Z_95 * reading.presumption
            - top * reading.bend
    }

    /// By how much a ln strength is above what a recipe reaches with the margin that it would need for it.
    fn excess(&self, reading: &Reading, level: Level, log: f64) -> f64 {
        let (z, std_dev) = self.assurance(level);
        log - self.shifted(reading, self.margin(reading, z, std_dev, log.exp())).ln()
    }

    fn mean(&self, reading: &Reading) -> f64 {
        self.bent(self.shifted(reading, 0.0), reading)
    }

    fn bent(&self, strength: f64, reading: &Reading) -> f64 {
        self.model.layer().map_or(strength, |layer| {
            self.factor * layer.bent(strength / self.factor, reading.bend)
        })
    }

    fn shifted(&self, reading: &Reading, margin: f64) -> f64 {
        let strength = reading.strength * self.model.link().factor(reading.shift - margin);
        if strength.is_nan() { 0.0 } else { self.model.bounded(strength) * self.factor }
    }

    fn inputs_at(&self, kg: &[f64]) -> Vec<f64> {
        self.inputs.iter().map(|input| input.value(kg)).chain([1.0]).collect()
    }

    fn read(&self, kg: &[f64]) -> Reading {
        self.read_inputs(&self.inputs_at(kg), kg)
    }

    fn read_inputs(&self, inputs: &[f64], kg: &[f64]) -> Reading {
        let strength = match &*self.kernel {
            Kernel::Network { layers, skip, offset } => {
                let output = network::output(layers, skip, &inputs[..skip.len()]) + offset;
                self.model
                    .formula()
                    .network()
                    .map_or_else(|| output.exp(), |net| net.strength_of(output))
            }
            Kernel::Classical(coefficients) => {
                self.model.classical(&self.seen(kg), *coefficients, self.conditions.air)
            }
        };
        let mut reading = Reading { strength: self.model.rescaled(strength), ..Reading::default() };
        if let Some(Correction { shift, bend, presumption, rows, top_rows }) =
            self.correction.as_deref()
        {
            [reading.shift, reading.bend, reading.presumption] =
                [shift, bend, presumption].map(|part| dot(part, inputs));
            for (index, row) in rows.iter().enumerate() {
                let (own, of_top) =
                    (dot(row, inputs), top_rows.get(index).map_or(0.0, |row| dot(row, inputs)));
                add_scaled(
                    &mut reading.variance,
                    1.0,
                    &[own * own, 2.0 * own * of_top, of_top * of_top],
                );
            }
        }
        reading
    }

    /// Equivalent cement over water ≥ `least`. An addition counts by its mass or its cap, whichever
    /// is less, so there is a row for each choice.
    fn classical_rows(&self, least: f64) -> Vec<Row> {
        let plus = |sum: &[f64], k: f64, part: &[f64]| {
            Vec::from_iter(sum.iter().zip(part).map(|(sum, part)| sum + k * part))
        };
        let seen = |ingredient: Ingredient| seen_sum(&self.stock.materials, &[ingredient]);
        let cement = seen(Ingredient::Cement);
        let mut sums = vec![plus(&cement, -least, &seen(Ingredient::Water))];
        for (addition, k, cap) in credits() {
            let mass = seen(addition);
            if mass.iter().any(|&term| term != 0.0) {
                let both = |sum: &Vec<f64>| [plus(sum, k, &mass), plus(sum, k * cap, &cement)];
                sums = sums.iter().flat_map(both).collect();
            }
        }
        let min = Some(least * self.model.formula().air_as_water(self.conditions.air));
        sums.into_iter().map(|a| Row { name: String::new(), a, min, max: None }).collect()
    }

    /// A recipe as the formula sees it.
    pub(super) fn seen(&self, kg: &[f64]) -> Mix {
        let mut mix = Mix::default();
        kg.iter().zip(&self.stock.materials).for_each(|(&kg, each)| mix.add(kg, &each.seen));
        mix
    }
}
