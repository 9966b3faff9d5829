//! A network laid out for vector instructions: layers of tanh, and a linear head. A linear layer
//! is multiplied into the one after it.

use bumpalo::collections::Vec;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::affine::Affine;
use super::doubt::Doubt;
use super::layers::{Activation, Layer};
use super::region::ROUNDING;
use super::tanh::tanh;
use crate::lanes::{Arena, Block, Lanes, Matrix, combine_blocks, nothing, unrolled};

/// A lone neuron is inverted only where its output is within this of zero.
const MOST_INVERTED: f64 = 0.999;

/// The inputs that a packed network takes, as indices among those of its layers. Any that is left
/// out must be zero.
#[derive(Clone, Copy)]
pub struct InputOrder<'a> {
    pub inputs: &'a [usize],
    /// The first layer weighs none but so many at the front.
    pub weighed: usize,
}

pub struct HiddenLayer<'a, S: Simd> {
    pub affine: Affine<'a, S>,
    pub transposed: Matrix<'a, S>,
    /// Each neuron's weighted sum and output at the point last evaluated.
    pub sums: Lanes<'a, S>,
    pub outputs: Lanes<'a, S>,
}

impl<S: Simd> HiddenLayer<'_, S> {
    /// Turns factors on the weighted sums into factors on what enters them.
    #[inline(always)]
    pub fn pull_back(&self, on_sums: &Lanes<'_, S>, on_entering: &mut Lanes<'_, S>) {
        for (band, factor) in
            on_entering.blocks[..self.affine.entering_bands()].iter_mut().enumerate()
        {
            *factor = combine_blocks(on_sums.token(), self.transposed.band(band), on_sums.blocks);
        }
    }
}

/// The function `head` · last layer + `skip` · inputs − `doubt` + `constant`, which must not be
/// negative.
pub struct Packed<'a, S: Simd> {
    pub layers: Vec<'a, HiddenLayer<'a, S>>,
    pub head: Lanes<'a, S>,
    pub skip: Lanes<'a, S>,
    pub doubt: Option<Doubt<'a, S>>,
    pub constant: f64,
    /// The most values that any layer takes or gives.
    pub widest: usize,
    last: Head<'a, S>,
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
        doubt: &[std::vec::Vec<f64>],
        least: f64,
        order: InputOrder<'_>,
    ) -> Self {
        let (mut layers, mut linear, mut widest) =
            (arena.vector(source.len()), None, order.weighed);
        for (depth, layer) in source.iter().enumerate() {
            let columns = 0..if depth == 0 { order.weighed } else { source[depth - 1].bias.len() };
            let columns = columns.map(|at| if depth == 0 { order.inputs[at] } else { at });
            let mut affine = Affine::new(arena, &layer.weights, columns, |row| layer.bias[row]);
            if let Some(before) = linear.take() {
                affine = affine.after(arena, before);
            }
            widest = widest.max(affine.count);
            if layer.activation == Activation::Linear {
                linear = Some(affine);
                continue;
            }
            let (sums, outputs) = (arena.lanes(affine.count), arena.lanes(affine.count));
            layers.push(HiddenLayer {
                transposed: affine.transposed(arena),
                affine,
                sums,
                outputs,
            });
        }
        let sum = linear.unwrap_or_else(|| Affine::new(arena, &[vec![1.0]], 0..1, |_| 0.0));
        let mut last = Head { sum, factor: 1.0, shift: -least, rounding: least.abs() * ROUNDING };
        if doubt.is_empty() && skip_weights.iter().all(|&weight| weight == 0.0) {
            last.invert_lone_neurons(&mut layers);
        }

        let (mut head, mut skip) = (arena.lanes(widest), arena.lanes(order.inputs.len()));
        for (position, &input) in order.inputs.iter().enumerate() {
            skip[position] = skip_weights.get(input).copied().unwrap_or(0.0);
        }
        // With no hidden layer the head weighs the inputs, as the skip term does.
        let weighted = if layers.is_empty() { &mut skip } else { &mut head };
        for (index, weight) in last.sum.weights.blocks[..last.sum.entering()].iter().enumerate() {
            weighted[index] += last.factor * weight[0];
        }
        let doubt =
            if doubt.is_empty() { None } else { Some(Doubt::new(arena, doubt, order.inputs)) };
        let (on_sums, on_outputs) = (arena.lanes(widest), arena.lanes(widest));
        let constant = last.constant();
        Self { layers, head, skip, doubt, constant, widest, last, on_sums, on_outputs }
    }

    /// The most by which rounding has moved the head, where no input is larger than its size.
    #[inline(always)]
    pub fn rounding(&self, sizes: &[f64]) -> f64 {
        let sum = &self.last.sum;
        self.last.rounding(if self.layers.is_empty() {
            sum.magnitude(sizes)
        } else {
            sum.magnitude_after_tanh()
        })
    }

    /// The value at `inputs`, which are padded with zeros to whole blocks. The layers and the doubt remember the point.
    #[simd]
    pub fn evaluate(&mut self, simd: S, inputs: &[f64]) -> f64 {
        let (mut entering, mut total): (&[Block<S>], _) = (&[], nothing(simd));
        for (depth, layer) in self.layers.iter_mut().enumerate() {
            let HiddenLayer { affine, sums, outputs, .. } = layer;
            let bands = sums.blocks.iter_mut().enumerate();
            if depth == 0 {
                unrolled!(affine.entering(), weighed => for (band, sum) in bands {
                    *sum = affine.sums(band, &inputs[..weighed]);
                });
            } else {
                for ((band, sum), bias) in bands.zip(&*affine.bias.blocks) {
                    *sum = combine_blocks(simd, affine.weights.band(band), entering) + *bias;
                }
            }
            for (output, sum) in outputs.blocks.iter_mut().zip(&*sums.blocks) {
                *output = tanh(*sum);
            }
            entering = outputs.blocks;
        }
        for (weight, output) in self.head.blocks.iter().zip(entering) {
            total += *weight * *output;
        }
        for (weights, inputs) in self.skip.blocks.iter().zip(inputs.as_chunks().0) {
            total += *weights * Block::load_array_ref(simd, inputs);
        }
        let doubt = match &mut self.doubt {
            Some(doubt) => doubt.evaluate(inputs),
            None => 0.0,
        };
        self.constant - doubt + total.reduce_sum()
    }

    /// The gradient at the point last evaluated.
    #[simd]
    pub fn gradient(&mut self, gradient: &mut Lanes<'_, S>) {
        let mut on_outputs = &self.head;
        for layer in self.layers.iter().rev() {
            let neurons = on_outputs.blocks.iter().zip(&*layer.outputs.blocks);
            for (on_sum, (&factor, &output)) in self.on_sums.blocks.iter_mut().zip(neurons) {
                *on_sum = factor * (1.0 - output * output);
            }
            layer.pull_back(&self.on_sums, &mut self.on_outputs);
            on_outputs = &self.on_outputs;
        }
        self.add_direct_slopes(&self.on_outputs, gradient);
    }

    /// Writes the slopes `through_layers` plus those of the skip term and of the doubt's tangent.
    #[inline(always)]
    pub fn add_direct_slopes(&self, through_layers: &Lanes<'_, S>, slopes: &mut Lanes<'_, S>) {
        let weighed = self.layers.first().map_or(0, |layer| layer.affine.entering_bands());
        for (band, (slope, &skip)) in slopes.blocks.iter_mut().zip(&*self.skip.blocks).enumerate() {
            *slope = if band < weighed { through_layers.blocks[band] + skip } else { skip };
        }
        if let Some(doubt) = &self.doubt {
            doubt.subtract_gradient(slopes);
        }
    }
}

/// `factor` × the one `sum` + `shift`, the last known to within `rounding`.
struct Head<'a, S: Simd> {
    sum: Affine<'a, S>,
    factor: f64,
    shift: f64,
    rounding: f64,
}

impl<'a, S: Simd> Head<'a, S> {
    fn constant(&self) -> f64 {
        self.factor * self.sum.bias[0] + self.shift
    }

    #[inline(always)]
    fn rounding(&self, magnitude: f64) -> f64 {
        self.rounding + ROUNDING * self.factor.abs() * magnitude
    }

    /// A lone last neuron is monotone. So where nothing is added to it, it is inverted in place of
    /// being relaxed: w tanh(z) + c ≥ 0 exactly where w (z − atanh(−c / w)) ≥ 0.
    fn invert_lone_neurons(&mut self, layers: &mut Vec<'a, HiddenLayer<'a, S>>) {
        while layers.last().is_some_and(|layer| layer.affine.count == 1) {
            let (factor, constant) = (self.factor * self.sum.weights[(0, 0)], self.constant());
            let rounding = self.rounding(self.sum.magnitude_after_tanh());
            let furthest = (constant.abs() + rounding) / factor.abs();
            if furthest.is_nan() || furthest >= MOST_INVERTED {
                break;
            }
            let shift = -factor * (-constant / factor).atanh();
            // The slope of atanh t is 1 / (1 − t²).
            let rounding = rounding / (1.0 - furthest * furthest) + ROUNDING * shift.abs();
            let Some(HiddenLayer { affine: sum, .. }) = layers.pop() else { break };
            *self = Self { sum, factor, shift, rounding };
        }
    }
}
