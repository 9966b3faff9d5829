//! One network constraint during the search: its value, its cuts and its share of the blame.

use std::ops::Range;

use bumpalo::collections::Vec;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::cut::Cut;
use super::features::Features;
use super::layout::Inputs;
use super::lp::Lp;
use super::problem::NetworkConstraint;
use super::scaling::ROUNDING;
use crate::lanes::{Arena, Lanes, WIDTH, larger, smaller};
use crate::network::{Packed, Relaxation};

/// An input that is a feature, with that feature's row.
#[derive(Clone, Copy)]
struct Link {
    input: usize,
    feature: usize,
    row: usize,
}

/// A feature that some of a network's inputs are divided by.
struct Denominator {
    feature: usize,
    row: usize,
    /// Where those inputs are among the links.
    ratios: Range<usize>,
    /// What its McCormick plane added to the last cut, at the point.
    error: f64,
}

pub struct Constraint<'a, S: Simd> {
    /// Whether the neurons were bounded on the present region.
    pub is_bounded: bool,
    network: Packed<'a, S>,
    relaxation: Relaxation<'a, S>,
    inputs: Inputs<'a>,
    /// So many `linear` ones, and then the ratios of each denominator in turn.
    links: &'a [Link],
    linear: usize,
    denominators: Vec<'a, Denominator>,
    /// Each input's value at the point last evaluated, and its slope in the last plane.
    values: &'a mut [f64],
    slopes: Lanes<'a, S>,
    /// Each link's feature and slope, twice over, so that all but a run of them are a run too.
    terms: &'a mut [(usize, f64)],
}

impl<S: Simd> ExtractToken for Constraint<'_, S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.network.token()
    }
}

impl<'a, S: Simd> Constraint<'a, S> {
    #[simd]
    pub fn new(
        arena: Arena<'a, S>,
        source: &NetworkConstraint,
        inputs: Inputs<'a>,
        features: &mut Features<'_, S>,
        lp: &Lp<'_, S>,
    ) -> Self {
        let NetworkConstraint { layers, skip, doubt, min, .. } = source;
        let network = Packed::new(arena, layers, skip, doubt, *min, inputs.order);
        let weighed = &inputs.features[..inputs.order.weighed.min(inputs.features.len())];
        let first_neuron = inputs.first_neuron.map(|first| features.region.tracked + first);
        let relaxation = Relaxation::new(arena, &network, weighed, first_neuron);
        if let Some(layer) = network.layers.first() {
            let neurons = first_neuron.map_or(0..0, |first| first..first + layer.affine.count);
            weighed
                .iter()
                .copied()
                .chain(neurons)
                .for_each(|feature| features.is_curved[feature] = true);
        }
        // The size of an input's terms, which also scales the rounding in the neurons' rows.
        for (size, straight) in
            relaxation.sizes[inputs.features.len()..].iter_mut().zip(inputs.straight)
        {
            *size = straight.factor.abs() * lp.scaling(straight.row).rounding / ROUNDING;
        }

        let (list, mut links) = (features.list, arena.vector(inputs.features.len()));
        let link_all = |links: &mut Vec<'_, Link>, over: Option<usize>| {
            for (input, &feature) in inputs.features.iter().enumerate() {
                if list[feature].over == over {
                    links.push(Link { input, feature, row: list[feature].row });
                }
            }
        };
        link_all(&mut links, None);
        let (linear, mut denominators) = (links.len(), arena.vector::<Denominator>(0));
        for feature in inputs.features.iter().filter_map(|&feature| list[feature].over) {
            if denominators.iter().all(|known| known.feature != feature) {
                let (start, row) = (links.len(), list[feature].row);
                link_all(&mut links, Some(feature));
                denominators.push(Denominator {
                    feature,
                    row,
                    ratios: start..links.len(),
                    error: 0.0,
                });
            }
        }
        let count = inputs.order.inputs.len();
        Self {
            is_bounded: false,
            network,
            relaxation,
            inputs,
            terms: arena.filled(2 * links.len(), (0, 0.0)),
            links: links.into_bump_slice(),
            linear,
            denominators,
            values: arena.filled(count.next_multiple_of(WIDTH), 0.0),
            slopes: arena.lanes(count),
        }
    }

    /// By how much the network exceeds its minimum at a programme's point.
    #[inline(always)]
    pub fn evaluate(&mut self, features: &Features<'_, S>, lp: &Lp<'_, S>) -> f64 {
        let (linked, rest) = self.values.split_at_mut(self.inputs.features.len());
        for (value, &feature) in linked.iter_mut().zip(self.inputs.features) {
            *value = features.values[feature];
        }
        for (value, straight) in rest.iter_mut().zip(self.inputs.straight) {
            *value = straight.factor * lp.value(straight.row);
        }
        self.network.evaluate(self.token(), self.values)
    }

    /// Makes `features.cut` the tangent plane at the point last evaluated, moved to have `surplus`
    /// there.
    #[simd]
    pub fn write_tangent(&mut self, features: &mut Features<'_, S>, surplus: f64) {
        self.network.gradient(&mut self.slopes);
        let (Features { values, cut, .. }, mut constant) = (features, surplus);
        self.start_cut(cut);
        let straight = self.links.len()..self.inputs.order.inputs.len();
        for input in self.links[..self.linear].iter().map(|link| link.input).chain(straight) {
            constant -= self.slopes[input] * self.values[input];
        }
        // Near u = r and w = w₀, a ratio u = n / w is r + (n − r w) / w₀.
        for denominator in &self.denominators {
            let (inverse, mut total) = (1.0 / values[denominator.feature], 0.0);
            for link in &self.links[denominator.ratios.clone()] {
                cut.add(link.row, self.slopes[link.input] * inverse);
                total += self.slopes[link.input] * self.values[link.input];
            }
            cut.add(denominator.row, -total * inverse);
        }
        cut.add_constant(constant);
    }

    /// Makes `features.cut` a row that every feasible point of the region meets, and that is tight
    /// near the point last evaluated.
    #[simd]
    pub fn write_cut(&mut self, features: &mut Features<'_, S>, lp: &Lp<'_, S>) {
        if !std::mem::replace(&mut self.is_bounded, true) {
            for (size, &feature) in self.relaxation.sizes.iter_mut().zip(self.inputs.features) {
                *size = features.region.extents[feature].size();
            }
            self.relaxation.bound_neurons(&self.network, &features.region);
        }
        let constant = self.relaxation.plane_above(&self.network, &mut self.slopes);
        self.start_cut(&mut features.cut);
        features.cut.add_constant(constant);
        if self.denominators.is_empty() {
            return;
        }
        let (first, second) = self.terms.split_at_mut(self.links.len());
        for ((first, second), link) in first.iter_mut().zip(second).zip(self.links) {
            *first = (link.feature, self.slopes[link.input]);
            *second = *first;
        }
        let mut rest = (constant, constant);
        for (input, straight) in (self.links.len()..).zip(self.inputs.straight) {
            let (slope, (low, high)) =
                (self.slopes[input] * straight.factor, lp.range(straight.row));
            rest.0 += smaller(slope * low, slope * high);
            rest.1 += larger(slope * low, slope * high);
        }
        for position in 0..self.denominators.len() {
            self.add_ratios(features, position, rest);
        }
    }

    /// Starts a cut with the last plane's terms in the inputs that are linear.
    #[inline(always)]
    fn start_cut(&self, cut: &mut Cut<'_>) {
        cut.clear();
        for link in &self.links[..self.linear] {
            cut.add(link.row, self.slopes[link.input]);
        }
        for (input, straight) in (self.links.len()..).zip(self.inputs.straight) {
            cut.add(straight.row, self.slopes[input] * straight.factor);
        }
    }

    /// Adds to the cut a McCormick plane for R, the plane's terms that share a denominator w.
    ///
    /// The plane asks R + Q ≥ 0, with Q all its other terms. R w is linear, and if R ≥ r and
    /// w ≥ w₀, or R ≤ r and w ≤ w₀, then (R − r)(w − w₀) ≥ 0, which is R ≤ r + (R − r) w / w₀.
    ///
    /// Feasible points have R ≥ −max Q, so the lower r may be raised to that. The upper r may be
    /// lowered to −min Q: where R is above it the plane for R is still above r, and r + Q ≥ 0.
    /// That needs the cut's other terms to be at least Q, so only one denominator may use it.
    /// `rest` is the range of the part of Q that is no feature.
    #[inline(always)]
    fn add_ratios(&mut self, features: &mut Features<'_, S>, position: usize, rest: (f64, f64)) {
        let (simd, denominator) = (self.token(), &mut self.denominators[position]);
        let (Range { start, end }, region) = (denominator.ratios.clone(), &mut features.region);
        let (least, most) = region.range(simd, &self.terms[start..end]);
        let (least_others, most_others) =
            region.range(simd, &self.terms[end..start + self.links.len()]);
        let low = larger(least, -rest.1 - most_others);
        let high = if position == 0 { smaller(most, -rest.0 - least_others) } else { most };

        let own = &self.links[start..end];
        let at_point: f64 =
            own.iter().map(|link| self.slopes[link.input] * self.values[link.input]).sum();
        let (divisor, value) =
            (region.extents[denominator.feature], features.values[denominator.feature]);
        let corners = [(low, 1.0 / divisor.low), (larger(high, low), 1.0 / divisor.high)];
        let errors = [0, 1].map(|end| (at_point - corners[end].0) * (value * corners[end].1 - 1.0));
        let corner = usize::from(errors[1] < errors[0]);
        let (ratio, inverse) = corners[corner];
        features.cut.add_constant(ratio);
        features.cut.add(denominator.row, -ratio * inverse);
        for link in own {
            features.cut.add(link.row, self.slopes[link.input] * inverse);
        }
        denominator.error = larger(errors[corner], 0.0);
    }

    /// Adds the error of the last cut to the blame of the features that caused it.
    #[simd]
    pub fn blame(&mut self, features: &mut Features<'_, S>, lp: &Lp<'_, S>) {
        if !self.is_bounded {
            self.write_cut(features, lp);
        }
        let Features { region, blame, .. } = features;
        self.relaxation.blame_inputs(&self.network, region, blame);
        for denominator in &self.denominators {
            blame[denominator.feature] += denominator.error;
            // The error is a product of two widths, and the ratios make up the other one.
            let widths = self.links[denominator.ratios.clone()].iter().map(|link| {
                (link.feature, self.slopes[link.input].abs() * region.extents[link.feature].width())
            });
            let per_width = 0.5 * denominator.error
                / widths.clone().fold(1e-100, |sum, (_, width)| sum + width);
            widths.for_each(|(feature, width)| blame[feature] += per_width * width);
        }
    }
}
