//! A network laid out for vector instructions: tanh layers and a linear head.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::doubt::Doubt;
use super::layers::{Activation, Layer};
use super::tanh::tanh;
use crate::lanes::{Block, Lanes, Matrix, WIDTH, combine_blocks, dot, splat};

/// Weighted sums of some values, each with a bias.
pub struct Affine<S: Simd> {
    pub weights: Matrix<S>,
    pub transposed: Matrix<S>,
    pub bias: Lanes<S>,
}

impl<S: Simd> Affine<S> {
    #[inline(always)]
    pub fn new<'a>(
        simd: S,
        rows: impl ExactSizeIterator<Item = (&'a [f64], f64)>,
        entering: usize,
    ) -> Self {
        let count = rows.len();
        let mut weights = Matrix::zeros(simd, count, entering.next_multiple_of(WIDTH));
        let mut transposed = Matrix::zeros(simd, entering, count.next_multiple_of(WIDTH));
        let mut bias = Lanes::zeros(simd, count);
        for (index, (row, constant)) in rows.enumerate() {
            bias[index] = constant;
            for (source, &weight) in row.iter().enumerate() {
                weights[(index, source)] = weight;
                transposed[(source, index)] = weight;
            }
        }
        Self { weights, transposed, bias }
    }

    #[inline(always)]
    pub fn sums(&self, simd: S, band: usize, entering: &Lanes<S>) -> Block<S> {
        combine_blocks(simd, self.weights.band(band), &entering.blocks) + self.bias.blocks[band]
    }

    #[inline(always)]
    pub fn bands(&self) -> usize {
        self.bias.blocks.len()
    }

    #[inline(always)]
    pub fn entering_bands(&self) -> usize {
        self.weights.columns / WIDTH
    }

    /// Turns factors on this layer's weighted sums into factors on what enters it.
    #[inline(always)]
    pub fn pull_back(&self, simd: S, on_sums: &Lanes<S>, on_entering: &mut Lanes<S>) {
        for band in 0..self.entering_bands() {
            on_entering.blocks[band] =
                combine_blocks(simd, self.transposed.band(band), &on_sums.blocks);
        }
    }
}

pub struct TanhLayer<S: Simd> {
    pub affine: Affine<S>,
    /// Each neuron's weighted sum and output at the point last evaluated.
    pub sums: Lanes<S>,
    pub outputs: Lanes<S>,
}

impl<S: Simd> TanhLayer<S> {
    #[inline(always)]
    fn new(simd: S, layer: &Layer, entering: usize) -> Self {
        let rows = layer.weights.iter().map(Vec::as_slice).zip(layer.bias.iter().copied());
        let neurons = rows.len();
        let (sums, outputs) = (Lanes::zeros(simd, neurons), Lanes::zeros(simd, neurons));
        Self { affine: Affine::new(simd, rows, entering), sums, outputs }
    }
}

/// The function `head` · last layer + `skip` · inputs − `doubt` + `constant`, which must not be negative.
pub struct Packed<S: Simd> {
    simd: S,
    pub layers: Vec<TanhLayer<S>>,
    pub head: Lanes<S>,
    pub skip: Lanes<S>,
    pub doubt: Option<Doubt<S>>,
    pub constant: f64,
    /// The most values that any layer takes or gives.
    pub widest: usize,
    on_sums: Lanes<S>,
    on_outputs: Lanes<S>,
}

impl<S: Simd> ExtractToken for Packed<S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.simd
    }
}

impl<S: Simd> Packed<S> {
    /// Packs a function that is non-negative exactly where the network reaches `least`. Inputs
    /// beyond those that the first layer takes have no effect.
    #[simd]
    pub fn new(
        simd: S,
        source: &[Layer],
        skip_weights: &[f64],
        doubt: &[Vec<f64>],
        inputs: usize,
        least: f64,
    ) -> Self {
        let mut tanh_layers: Vec<Layer> = Vec::new();
        let mut source = source;
        if source[..source.len() - 1].iter().any(|layer| layer.activation == Activation::Linear) {
            tanh_layers = without_inner_linear_layers(source);
        }
        if !tanh_layers.is_empty() {
            source = &tanh_layers;
        }
        let invertible = doubt.is_empty() && skip_weights.iter().all(|&weight| weight == 0.0);
        let (source, head_weights, constant) = split_head(source, least, invertible);

        let mut entering = inputs;
        let mut widest = inputs;
        let mut layers = Vec::with_capacity(source.len());
        for layer in source {
            layers.push(TanhLayer::new(simd, layer, entering));
            entering = layer.bias.len();
            widest = widest.max(entering);
        }
        let mut head = Lanes::zeros(simd, widest);
        let mut skip = Lanes::zeros(simd, inputs);
        for (index, weight) in head_weights.into_iter().enumerate() {
            head[index] = weight;
        }
        for (index, &weight) in skip_weights.iter().enumerate() {
            skip[index] = weight;
        }
        let (on_sums, on_outputs) = (Lanes::zeros(simd, widest), Lanes::zeros(simd, widest));
        let doubt = if doubt.is_empty() { None } else { Some(Doubt::new(simd, doubt, inputs)) };
        Self { simd, layers, head, skip, doubt, constant, widest, on_sums, on_outputs }
    }

    /// The value at `inputs`. The layers remember the point.
    #[simd]
    pub fn evaluate(&mut self, inputs: &Lanes<S>) -> f64 {
        let simd = self.simd;
        let mut entering = inputs;
        for layer in &mut self.layers {
            for band in 0..layer.affine.bands() {
                let sum = layer.affine.sums(simd, band, entering);
                layer.sums.blocks[band] = sum;
                layer.outputs.blocks[band] = tanh(sum);
            }
            entering = &layer.outputs;
        }
        let total = products(simd, &self.head, entering) + products(simd, &self.skip, inputs);
        let mut value = total.reduce_sum() + self.constant;
        if let Some(doubt) = &mut self.doubt {
            value -= doubt.evaluate(inputs);
        }
        value
    }

    /// The gradient at the point last evaluated.
    #[simd]
    pub fn gradient(&mut self, gradient: &mut Lanes<S>) {
        self.on_outputs.copy_from(&self.head);
        for layer in self.layers.iter().rev() {
            for (band, &output) in layer.outputs.blocks.iter().enumerate() {
                self.on_sums.blocks[band] = self.on_outputs.blocks[band] * (1.0 - output * output);
            }
            layer.affine.pull_back(self.simd, &self.on_sums, &mut self.on_outputs);
        }
        for (band, block) in gradient.blocks.iter_mut().enumerate() {
            *block = self.on_outputs.blocks[band] + self.skip.blocks[band];
        }
        if let Some(doubt) = &self.doubt {
            doubt.subtract_gradient(gradient);
        }
    }
}

#[inline(always)]
fn products<S: Simd>(simd: S, left: &Lanes<S>, right: &Lanes<S>) -> Block<S> {
    let mut sum = splat(simd, 0.0);
    for (a, b) in left.blocks.iter().zip(&right.blocks) {
        sum += *a * *b;
    }
    sum
}

/// Multiplies each linear layer but the last into the layer after it.
fn without_inner_linear_layers(source: &[Layer]) -> Vec<Layer> {
    let mut layers: Vec<Layer> = Vec::new();
    for layer in source {
        let mut layer = layer.clone();
        if let Some(linear) = layers.pop_if(|before| before.activation == Activation::Linear) {
            for (row, bias) in layer.weights.iter_mut().zip(&mut layer.bias) {
                *bias += dot(row, &linear.bias);
                let mut merged = vec![0.0; linear.weights[0].len()];
                for (factor, before) in row.iter().zip(&linear.weights) {
                    crate::lanes::add_scaled(&mut merged, *factor, before);
                }
                *row = merged;
            }
        }
        layers.push(layer);
    }
    layers
}

/// Splits off the linear head, with `least` moved into its constant. A lone last neuron is
/// monotone, so without a skip term it is inverted exactly in place of being relaxed.
fn split_head(source: &[Layer], least: f64, invertible: bool) -> (&[Layer], Vec<f64>, f64) {
    let (mut layers, mut head, mut constant) = match source {
        [rest @ .., last] if last.activation == Activation::Linear => {
            (rest, last.weights[0].clone(), last.bias[0] - least)
        }
        _ => (source, vec![1.0], -least),
    };
    while invertible
        && let ([rest @ .., last], &[weight]) = (layers, head.as_slice())
        && constant.abs() < 0.999 * weight.abs()
    {
        constant = weight * (last.bias[0] - (-constant / weight).atanh());
        head = last.weights[0].iter().map(|inner| weight * inner).collect();
        layers = rest;
    }
    (layers, head, constant)
}
