//! A network as files hold it, and its exact value.

use std::fmt::Display;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, ensure, ensure_at_most};
use crate::lanes::dot;

const MOST_LAYERS: usize = 16;
const MOST_NEURONS: usize = 1024;
/// Products of such numbers along the deepest network stay far from overflow.
const LARGEST_NUMBER: f64 = 1e12;

/// What a layer applies to each neuron's weighted sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Activation {
    /// The hyperbolic tangent.
    Tanh,
    /// Nothing.
    Linear,
}

/// One fully connected layer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Layer {
    /// A row for each neuron, with a weight for each value that enters the layer.
    pub weights: Vec<Vec<f64>>,
    /// A bias for each neuron.
    pub bias: Vec<f64>,
    /// The function applied to each neuron.
    pub activation: Activation,
}

impl Layer {
    fn apply(&self, inputs: &[f64], outputs: &mut [f64]) {
        for (output, (row, bias)) in outputs.iter_mut().zip(self.weights.iter().zip(&self.bias)) {
            let sum = dot(row, inputs) + bias;
            *output = if self.activation == Activation::Tanh { sum.tanh() } else { sum };
        }
    }
}

/// The last layer's one output plus `skip` · `inputs`, for layers that passed [`validate`].
pub fn output(layers: &[Layer], skip: &[f64], inputs: &[f64]) -> f64 {
    let mut values = vec![0.0; layers.iter().map(|layer| layer.bias.len()).sum()];
    let (mut entering, mut rest) = (inputs, &mut values[..]);
    for layer in layers {
        let outputs;
        (outputs, rest) = rest.split_at_mut(layer.bias.len());
        layer.apply(entering, outputs);
        entering = outputs;
    }
    entering[0] + dot(skip, inputs)
}

pub fn validate(layers: &[Layer], skip: &[f64], inputs: usize) -> Result<()> {
    ensure!(inputs > 0, "inputs", "a network needs at least one input");
    ensure!(!layers.is_empty(), "layers", "a network needs at least one layer");
    ensure_at_most("layers", layers.len(), MOST_LAYERS)?;
    if !skip.is_empty() {
        ensure_numbers("skip", skip, inputs)?;
    }
    let mut entering = inputs;
    for (index, layer) in layers.iter().enumerate() {
        validate_layer(layer, entering).map_err(|error| error.under(format!("layers[{index}]")))?;
        entering = layer.bias.len();
    }
    ensure!(entering == 1, "layers", "the last layer must have one neuron, not {entering}");
    Ok(())
}

fn validate_layer(layer: &Layer, entering: usize) -> Result<()> {
    ensure!(!layer.weights.is_empty(), "weights", "a layer needs at least one neuron");
    ensure_at_most("weights", layer.weights.len(), MOST_NEURONS)?;
    for (neuron, row) in layer.weights.iter().enumerate() {
        ensure_numbers(format_args!("weights[{neuron}]"), row, entering)?;
    }
    ensure_numbers("bias", &layer.bias, layer.weights.len())
}

/// Requires exactly `expected` numbers, each of a size that the arithmetic can carry.
#[inline]
pub fn ensure_numbers(key: impl Display, numbers: &[f64], expected: usize) -> Result<()> {
    if numbers.len() == expected && numbers.iter().fold(true, |all, number| all & fits(number)) {
        return Ok(());
    }
    Err(misfit(&key, numbers, expected))
}

#[inline]
fn fits(number: &f64) -> bool {
    number.abs() <= LARGEST_NUMBER
}

#[cold]
fn misfit(key: &dyn Display, numbers: &[f64], expected: usize) -> Error {
    match numbers.iter().find(|number| !fits(number)).filter(|_| numbers.len() == expected) {
        Some(found) => Error::invalid(
            key,
            format!("expected a finite number within ±{LARGEST_NUMBER:e}, found {found:e}"),
        ),
        None => {
            Error::invalid(key, format!("expected {expected} numbers, found {}", numbers.len()))
        }
    }
}
