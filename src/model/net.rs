//! A network as a strength model: its inputs are quantities of a mix, and its age.

use serde::{Deserialize, Serialize};

use super::quantity::Quantity;
use crate::concrete::Mix;
use crate::error::{Result, ensure, ensure_at_most};
use crate::network::{self, Layer};

const MOST_INPUTS: usize = 100;
/// Above the output of any network.
const OUT_OF_REACH: f64 = 1e9;

/// What the network's output stands for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Output {
    Strength,
    /// The strength, kept between these.
    Bounded(f64, f64),
    SquareRoot,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Net {
    pub inputs: Vec<Quantity>,
    /// Whether the natural logarithm of the age in days follows as a last input.
    pub log_age: bool,
    pub layers: Vec<Layer>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skip: Vec<f64>,
    pub output: Output,
}

/// A network at one age: `layers` + `skip` · inputs + `offset`.
pub struct AtAge {
    pub layers: Vec<Layer>,
    pub skip: Vec<f64>,
    pub offset: f64,
}

impl Net {
    pub fn validate(&self) -> Result<()> {
        ensure!(!self.inputs.is_empty(), "inputs", "a model needs at least one input");
        ensure_at_most("inputs", self.inputs.len(), MOST_INPUTS)?;
        self.inputs
            .iter()
            .try_for_each(Quantity::validate)
            .map_err(|error| error.under("inputs"))?;
        network::validate(&self.layers, &self.skip, self.inputs.len() + usize::from(self.log_age))
    }

    pub fn features(inputs: &[Quantity], log_age: bool, mix: &Mix, age: f64) -> Vec<f64> {
        inputs.iter().map(|input| input.value(mix)).chain(log_age.then(|| age.ln())).collect()
    }

    pub fn raw_output(&self, mix: &Mix, age: f64) -> f64 {
        network::output(
            &self.layers,
            &self.skip,
            &Self::features(&self.inputs, self.log_age, mix, age),
        )
    }

    pub fn strength(&self, mix: &Mix, age: f64) -> f64 {
        let output = self.raw_output(mix, age);
        match self.output {
            Output::Strength => output,
            Output::Bounded(low, high) => output.max(low).min(high),
            Output::SquareRoot => output.max(0.0).powi(2),
        }
    }

    /// The output at which the network predicts `strength`.
    pub fn output_for(&self, strength: f64) -> f64 {
        match self.output {
            Output::Bounded(_, high) if strength > high => OUT_OF_REACH,
            Output::Strength | Output::Bounded(..) => strength,
            Output::SquareRoot => strength.max(0.0).sqrt(),
        }
    }

    /// Folds the age into the biases.
    pub fn at_age(&self, age: f64) -> AtAge {
        let mut folded =
            AtAge { layers: self.layers.clone(), skip: self.skip.clone(), offset: 0.0 };
        if self.log_age {
            let first = &mut folded.layers[0];
            for (row, bias) in first.weights.iter_mut().zip(&mut first.bias) {
                *bias += row.pop().unwrap_or(0.0) * age.ln();
            }
            folded.offset = folded.skip.pop().unwrap_or(0.0) * age.ln();
        }
        folded
    }
}
