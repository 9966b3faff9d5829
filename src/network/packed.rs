//! A network laid out for vector instructions: hidden layers and a linear head.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::doubt::Doubt;
use super::layers::{Activation, Layer};
use super::region::ROUNDING;
use super::tanh::tanh;
use crate::lanes::{Arena, Block, Lanes, Matrix, WIDTH, combine, combine_blocks, splat};

/// A lone neuron is inverted only where its output is within this of zero.
const MOST_INVERTED: f64 = 0.999;
/// The slope of atanh there.
const STEEPEST_INVERSE: f64 = 501.0;

/// Weighted sums of some values, each with a bias.
pub struct Affine<'a, S: Simd> {
    pub weights: Matrix<'a, S>,
    pub transposed: Matrix<'a, S>,
    pub bias: Lanes<'a, S>,
}

impl<'a, S: Simd> Affine<'a, S> {
    #[inline(always)]
    pub fn new<'r>(
        arena: Arena<'a, S>,
        rows: impl ExactSizeIterator<Item = (&'r [f64], f64)>,
        entering: usize,
    ) -> Self {
        let count = rows.len();
        let mut weights = arena.matrix(count, entering.next_multiple_of(WIDTH));
        let mut transposed = arena.matrix(entering, count.next_multiple_of(WIDTH));
        let mut bias = arena.lanes(count);
        for (index, (row, constant)) in rows.enumerate() {
            bias[index] = constant;
            for (source, (entry, &weight)) in weights.row_mut(index).zip(row).enumerate() {
                (*entry, transposed[(source, index)]) = (weight, weight);
            }
        }
        Self { weights, transposed, bias }
    }

    #[inline(always)]
    pub fn bands(&self) -> usize {
        self.bias.blocks.len()
    }

    #[inline(always)]
    pub fn entering_bands(&self) -> usize {
        self.weights.columns / WIDTH
    }

    #[inline(always)]
    pub fn sums(&self, band: usize, entering: &[f64]) -> Block<S> {
        combine(self.bias.token(), self.weights.band(band), entering) + self.bias.blocks[band]
    }

    /// The size of the terms of four sums, which scales their rounding error.
    #[inline(always)]
    pub fn magnitudes(&self, band: usize, sizes: &[f64]) -> Block<S> {
        let mut magnitudes = self.bias.blocks[band].abs();
        for (weights, &size) in self.weights.band(band).iter().zip(sizes) {
            magnitudes += weights.abs() * size;
        }
        magnitudes
    }

    /// Turns factors on the weighted sums into factors on what enters them.
    #[inline(always)]
    pub fn pull_back(&self, on_sums: &Lanes<'_, S>, on_entering: &mut Lanes<'_, S>) {
        for band in 0..self.entering_bands() {
            on_entering.blocks[band] =
                combine_blocks(on_sums.token(), self.transposed.band(band), on_sums.blocks);
        }
    }
}

pub struct HiddenLayer<'a, S: Simd> {
    pub affine: Affine<'a, S>,
    pub activation: Activation,
    /// Each neuron's weighted sum and output at the point last evaluated.
    pub sums: Lanes<'a, S>,
    pub outputs: Lanes<'a, S>,
}

/// The function `head` · last layer + `skip` · inputs − `doubt` + `constant`, which must not be
/// negative.
pub struct Packed<'a, S: Simd> {
    pub layers: &'a mut [HiddenLayer<'a, S>],
    pub head: Lanes<'a, S>,
    pub skip: Lanes<'a, S>,
    pub doubt: Option<Doubt<'a, S>>,
    pub constant: f64,
    /// The most by which rounding has moved `constant`.
    pub rounding: f64,
    /// The most values that any layer takes or gives.
    pub widest: usize,
    on_sums: Lanes<'a, S>,
    on_outputs: Lanes<'a, S>,
}

impl<S: Simd> ExtractToken for Packed<'_, S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.head.token()
    }
}

impl<'a, S: Simd> Packed<'a, S> {
    /// Packs a function that is non-negative exactly where the network reaches `least`.
    #[simd]
    pub fn new(
        arena: Arena<'a, S>,
        source: &[Layer],
        skip_weights: &[f64],
        doubt: &[Vec<f64>],
        least: f64,
    ) -> Self {
        let inputs = source[0].weights[0].len();
        let is_alone = doubt.is_empty() && skip_weights.iter().all(|&weight| weight == 0.0);
        let (source, Head { weights, factor, constant, rounding }) =
            split_head(source, least, is_alone);
        let layers = arena.bump.alloc_slice_fill_iter(source.iter().map(|layer| {
            let rows = layer.weights.iter().map(Vec::as_slice).zip(layer.bias.iter().copied());
            HiddenLayer {
                affine: Affine::new(arena, rows, layer.weights[0].len()),
                activation: layer.activation,
                sums: arena.lanes(layer.bias.len()),
                outputs: arena.lanes(layer.bias.len()),
            }
        }));
        let widest = source.iter().map(|layer| layer.bias.len()).fold(inputs, usize::max);
        let (mut head, mut skip) = (arena.lanes(widest), arena.lanes(inputs));
        for (index, &weight) in skip_weights.iter().enumerate() {
            skip[index] = weight;
        }
        // With no hidden layer the head weighs the inputs, as the skip term does.
        let weighted = if layers.is_empty() { &mut skip } else { &mut head };
        for (index, weight) in weights.iter().enumerate() {
            weighted[index] += factor * weight;
        }
        let doubt = if doubt.is_empty() { None } else { Some(Doubt::new(arena, doubt, inputs)) };
        let (on_sums, on_outputs) = (arena.lanes(widest), arena.lanes(widest));
        Self { layers, head, skip, doubt, constant, rounding, widest, on_sums, on_outputs }
    }

    /// The value at `inputs`. The layers and the doubt remember the point.
    #[simd]
    pub fn evaluate(&mut self, simd: S, inputs: &[f64]) -> f64 {
        let mut entering: &[Block<S>] = &[];
        for (depth, layer) in self.layers.iter_mut().enumerate() {
            let HiddenLayer { affine, activation, sums, outputs } = layer;
            for (band, (sum, output)) in
                sums.blocks.iter_mut().zip(&mut *outputs.blocks).enumerate()
            {
                *sum = if depth == 0 {
                    affine.sums(band, inputs)
                } else {
                    combine_blocks(simd, affine.weights.band(band), entering)
                        + affine.bias.blocks[band]
                };
                *output = if *activation == Activation::Tanh { tanh(*sum) } else { *sum };
            }
            entering = outputs.blocks;
        }
        let mut value = self.constant;
        for (index, input) in inputs.iter().enumerate() {
            value += self.skip[index] * input;
        }
        if let Some(doubt) = &mut self.doubt {
            value -= doubt.evaluate(inputs);
        }
        let mut total = splat(simd, 0.0);
        for (weight, output) in self.head.blocks.iter().zip(entering) {
            total += *weight * *output;
        }
        value + total.reduce_sum()
    }

    /// The gradient at the point last evaluated.
    #[simd]
    pub fn gradient(&mut self, gradient: &mut Lanes<'_, S>) {
        let mut on_outputs = &self.head;
        for layer in self.layers.iter().rev() {
            for (band, &output) in layer.outputs.blocks.iter().enumerate() {
                self.on_sums.blocks[band] = match layer.activation {
                    Activation::Tanh => on_outputs.blocks[band] * (1.0 - output * output),
                    Activation::Linear => on_outputs.blocks[band],
                };
            }
            layer.affine.pull_back(&self.on_sums, &mut self.on_outputs);
            on_outputs = &self.on_outputs;
        }
        self.add_direct_slopes(&self.on_outputs, gradient);
    }

    /// Writes the slopes `through_layers` plus those of the skip term and of the doubt's tangent.
    #[inline(always)]
    pub fn add_direct_slopes(&self, through_layers: &Lanes<'_, S>, slopes: &mut Lanes<'_, S>) {
        for (band, slope) in slopes.blocks.iter_mut().enumerate() {
            *slope = through_layers.blocks[band] + self.skip.blocks[band];
        }
        if let Some(doubt) = &self.doubt {
            doubt.subtract_gradient(slopes);
        }
    }
}

/// `factor` × `weights` · values + `constant`, the last known to within `rounding`.
struct Head<'l> {
    weights: &'l [f64],
    factor: f64,
    constant: f64,
    rounding: f64,
}

/// Splits off the linear head, with `least` moved into its constant.
///
/// A lone last neuron is monotone. So where nothing is added to it, it is inverted in place of
/// being relaxed: w tanh(z) + c ≥ 0 exactly where w (z − atanh(−c / w)) ≥ 0.
fn split_head(source: &[Layer], least: f64, is_alone: bool) -> (&[Layer], Head<'_>) {
    let (mut layers, weights, constant) = match source {
        [rest @ .., last] if last.activation == Activation::Linear => {
            (rest, last.weights[0].as_slice(), last.bias[0] - least)
        }
        _ => (source, [1.0].as_slice(), -least),
    };
    let mut head = Head { weights, factor: 1.0, constant, rounding: constant.abs() * ROUNDING };
    while is_alone
        && let ([rest @ .., last], &[weight]) = (layers, head.weights)
        && last.activation == Activation::Tanh
        && head.constant.abs() + head.rounding < MOST_INVERTED * (head.factor * weight).abs()
    {
        let factor = head.factor * weight;
        let sum = (-head.constant / factor).atanh();
        head = Head {
            weights: &last.weights[0],
            factor,
            constant: factor * (last.bias[0] - sum),
            rounding: STEEPEST_INVERSE * head.rounding
                + ROUNDING * factor.abs() * (last.bias[0].abs() + sum.abs()),
        };
        layers = rest;
    }
    (layers, head)
}
