//! Which rows of the linear programme the networks and the norms read.
//!
//! A *feature* is an input that a neuron weighs, a ratio, or a denominator. The search bounds and
//! splits each distinct one once for all networks. Any other input is *straight*: it only adds to
//! planes, which are exact in it.
//!
//! Where a network is one layer of neurons on linear inputs, each neuron's sum is itself a row. Those
//! rows are then its features, and all its inputs are straight. Narrowing and splitting the very
//! sums that cause the error takes a third of the nodes.

use bumpalo::Bump;
use bumpalo::collections::Vec;

use super::problem::{NetworkConstraint, Problem};
use super::space::Space;
use crate::lanes::add_scaled;
use crate::network::{Activation, InputOrder, Layer};

/// In all networks together, as each one slows every pivot.
const MOST_NEURON_ROWS: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub struct Feature {
    /// The row of a linear feature, or of a ratio's numerator.
    pub row: usize,
    /// The feature that a ratio is divided by, which comes before it.
    pub over: Option<usize>,
}

/// An input that is `factor` × the form of a row.
#[derive(Clone, Copy)]
pub struct Straight {
    pub row: usize,
    pub factor: f64,
}

/// What one network reads. In its `order` the features come first, and then the straight inputs.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub order: InputOrder<'a>,
    pub features: &'a [usize],
    pub straight: &'a [Straight],
    /// Where its neurons start among the layout's, if they are rows.
    pub first_neuron: Option<usize>,
}

pub struct Layout<'a> {
    /// The features that are inputs or denominators, and after them those that are neurons.
    pub features: Vec<'a, Feature>,
    pub neurons: Vec<'a, Feature>,
    /// The coefficients of each row that is needed beyond the variables' own.
    pub sums: Vec<'a, &'a [f64]>,
    pub networks: Vec<'a, Inputs<'a>>,
    /// For each norm, the programme's row for each of its own.
    pub norms: Vec<'a, &'a [usize]>,
    space: &'a Space<'a>,
}

impl<'a> Layout<'a> {
    pub fn new(bump: &'a Bump, problem: &'a Problem, space: &'a Space<'a>) -> Self {
        let most = 2 * problem.networks.first().map_or(0, |network| network.inputs.len());
        let mut layout = Self {
            features: Vec::with_capacity_in(most, bump),
            neurons: Vec::new_in(bump),
            sums: Vec::with_capacity_in(most, bump),
            networks: Vec::with_capacity_in(problem.networks.len(), bump),
            norms: Vec::with_capacity_in(problem.norms.len(), bump),
            space,
        };
        for network in &problem.networks {
            let inputs = layout.inputs(bump, network);
            layout.networks.push(inputs);
        }
        for norm in &problem.norms {
            let rows = bump.alloc_slice_fill_iter(norm.rows.iter().map(|row| layout.row(&row.a)));
            layout.norms.push(rows);
        }
        layout
    }

    /// The most terms that a cut can have.
    pub fn most_terms(&self) -> usize {
        let networks =
            self.networks.iter().map(|each| 2 * each.features.len() + each.straight.len());
        networks.chain(self.norms.iter().map(|rows| rows.len())).max().unwrap_or(0) + 1
    }

    /// Where in the problem a ratio's denominator is first given.
    pub fn key_of(&self, feature: usize) -> String {
        let mut keys = self.networks.iter().enumerate().filter_map(|(network, inputs)| {
            let input =
                inputs.order.inputs[inputs.features.iter().position(|&each| each == feature)?];
            Some(format!("networks[{network}].inputs[{input}].over"))
        });
        keys.next().unwrap_or_default()
    }

    fn inputs(&mut self, bump: &'a Bump, network: &'a NetworkConstraint) -> Inputs<'a> {
        let (inputs, first_layer) = (&network.inputs, &network.layers[0].weights);
        let (mut order, mut others) =
            (Vec::with_capacity_in(inputs.len(), bump), Vec::new_in(bump));
        for (index, input) in inputs.iter().enumerate() {
            if input.over.is_none() && self.space.terms(&input.a)[0].is_none() {
                continue;
            }
            let is_weighed = first_layer.iter().any(|weights| weights[index] != 0.0);
            if is_weighed { order.push(index) } else { others.push(index) }
        }
        let (weighed, is_ratio) = (order.len(), |index: &&usize| inputs[**index].over.is_some());
        order.extend(others.iter().filter(is_ratio));
        let is_linear = weighed > 1 && !order.iter().any(|index| is_ratio(&index));
        let first_neuron = if is_linear { self.add_neurons(bump, network) } else { None };
        let tracked = if first_neuron.is_some() { 0 } else { order.len() };
        order.extend(others.iter().filter(|index| !is_ratio(index)));

        let features = bump.alloc_slice_fill_iter(order[..tracked].iter().map(|&index| {
            let over = inputs[index].over.as_ref().map(|over| self.feature(over, None));
            self.feature(&inputs[index].a, over)
        }));
        let straight = bump.alloc_slice_fill_iter(order[tracked..].iter().map(|&index| {
            let sum = &inputs[index].a;
            match self.space.terms(sum) {
                [Some(variable), None] => {
                    Straight { row: self.space.variable_rows[variable], factor: sum[variable] }
                }
                _ => Straight { row: self.row(sum), factor: 1.0 },
            }
        }));
        let order = InputOrder { inputs: order.into_bump_slice(), weighed };
        Inputs { order, features, straight, first_neuron }
    }

    /// Gives each neuron of the first tanh layer a row for its sum without the bias, unless a later
    /// layer has several neurons, whose bounds need a region of the inputs.
    fn add_neurons(&mut self, bump: &'a Bump, network: &'a NetworkConstraint) -> Option<usize> {
        let is_tanh = |layer: &Layer| layer.activation == Activation::Tanh;
        let (layers, later) = network.layers.split_at(network.layers.iter().position(is_tanh)? + 1);
        let (first, count) = (self.neurons.len(), layers[layers.len() - 1].bias.len());
        if later.iter().any(|layer| is_tanh(layer) && layer.bias.len() > 1)
            || first + count > MOST_NEURON_ROWS
        {
            return None;
        }
        let mut sums: &[&[f64]] =
            bump.alloc_slice_fill_iter(network.inputs.iter().map(|input| &input.a[..]));
        for layer in layers {
            sums = bump.alloc_slice_fill_iter(layer.weights.iter().map(|weights| {
                let total = bump.alloc_slice_fill_copy(sums[0].len(), 0.0);
                weights.iter().zip(sums).for_each(|(&weight, sum)| add_scaled(total, weight, sum));
                &*total
            }));
        }
        let first_row = self.space.first_sum() + self.sums.len();
        self.neurons.extend((first_row..first_row + count).map(|row| Feature { row, over: None }));
        self.sums.extend_from_slice_copy(sums);
        Some(first)
    }

    fn feature(&mut self, sum: &'a [f64], over: Option<usize>) -> usize {
        let row = self.row(sum);
        position_or_push(&mut self.features, Feature { row, over })
    }

    fn row(&mut self, sum: &'a [f64]) -> usize {
        match self.space.terms(sum) {
            [Some(variable), None] if sum[variable] == 1.0 => self.space.variable_rows[variable],
            [None, _] if let Some(row) = self.space.zero_row => row,
            _ => self.space.first_sum() + position_or_push(&mut self.sums, sum),
        }
    }
}

fn position_or_push<T: PartialEq>(items: &mut Vec<'_, T>, item: T) -> usize {
    items.iter().position(|known| *known == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}
