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
    /// A part of ln strength.
    Logarithm,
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

impl Output {
    /// The power of strength that it is.
    pub fn power(self) -> f64 {
        if self == Self::SquareRoot { 0.5 } else { 1.0 }
    }

    pub fn range(self) -> Option<[f64; 2]> {
        match self {
            Self::Bounded(low, high) => Some([low, high]),
            _ => None,
        }
    }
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
        let strength = self.strength_of(self.raw_output(mix, age));
        self.output.range().map_or(strength, |[low, high]| strength.max(low).min(high))
    }

    /// The strength that an output stands for, before it is kept within any range.
    pub fn strength_of(&self, output: f64) -> f64 {
        if self.output == Output::SquareRoot { output.max(0.0).powi(2) } else { output }
    }

    /// The output at which the network predicts `strength`.
    pub fn output_for(&self, strength: f64) -> f64 {
        match self.output {
            Output::Bounded(_, high) if strength > high => OUT_OF_REACH,
            Output::Strength | Output::Logarithm | Output::Bounded(..) => strength,
            Output::SquareRoot => strength.max(0.0).sqrt(),
        }
    }

    /// The layers and the skip weights with the age folded into the biases, and a constant to add.
    pub fn at_age(&self, age: f64) -> (Vec<Layer>, Vec<f64>, f64) {
        let (mut layers, mut skip, mut offset) = (self.layers.clone(), self.skip.clone(), 0.0);
        if self.log_age {
            let first = &mut layers[0];
            for (row, bias) in first.weights.iter_mut().zip(&mut first.bias) {
                *bias += row.pop().unwrap_or(0.0) * age.ln();
            }
            offset = skip.pop().unwrap_or(0.0) * age.ln();
        }
        (layers, skip, offset)
    }
}
