//! One network constraint during the search: its value, its cuts and its share of the blame.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::features::Features;
use super::lp::Lp;
use super::problem::NetworkConstraint;
use crate::lanes::{Arena, Lanes};
use crate::network::{Packed, Relaxation};

/// A network this far below its minimum counts as met.
const TOLERANCE: f64 = 1e-7;

/// A feature that some of a network's inputs are divided by.
#[derive(Clone, Copy, Default)]
struct Denominator {
    feature: usize,
    /// What its McCormick plane added to the last cut, at the point.
    error: f64,
}

pub struct Constraint<'a, S: Simd> {
    /// By how much the network exceeds its minimum at the point last evaluated.
    pub surplus: f64,
    /// Whether the neurons were bounded on the present region.
    pub is_bounded: bool,
    network: Packed<'a, S>,
    relaxation: Relaxation<'a, S>,
    denominators: &'a mut [Denominator],
    /// Each input's value at the point last evaluated, and its slope in the last plane.
    inputs: &'a mut [f64],
    slopes: Lanes<'a, S>,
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
    /// `inputs` has the feature of each input.
    #[simd]
    pub fn new(
        arena: Arena<'a, S>,
        source: &NetworkConstraint,
        inputs: &'a [usize],
        features: &mut Features<'_, S>,
    ) -> Self {
        let network = Packed::new(arena, &source.layers, &source.skip, &source.doubt, source.min);
        let relaxation = Relaxation::new(arena, &network, inputs);
        relaxation.links.iter().for_each(|link| features.is_curved[link.coordinate] = true);
        let (denominators, mut count) = (arena.filled(inputs.len(), Denominator::default()), 0);
        for over in inputs.iter().filter_map(|&feature| features.list[feature].over) {
            denominators[count].feature = over;
            count += usize::from(denominators[..count].iter().all(|known| known.feature != over));
        }
        Self {
            surplus: 0.0,
            is_bounded: false,
            network,
            relaxation,
            denominators: &mut denominators[..count],
            inputs: arena.filled(inputs.len(), 0.0),
            slopes: arena.lanes(inputs.len()),
            terms: arena.filled(inputs.len(), (0, 0.0)),
        }
    }

    #[inline(always)]
    pub fn evaluate(&mut self, features: &Features<'_, S>) {
        for (value, &feature) in self.inputs.iter_mut().zip(self.relaxation.coordinates) {
            *value = features.values[feature];
        }
        self.surplus = self.network.evaluate(self.token(), self.inputs);
    }

    #[inline(always)]
    pub fn is_met(&self) -> bool {
        self.surplus >= -TOLERANCE
    }

    /// Requires the tangent plane at the point last evaluated to reach `margin`. That is a guess
    /// at the constraint, for finding good points: it may cut off feasible ones.
    #[simd]
    pub fn add_tangent(&mut self, lp: &mut Lp<'_, S>, features: &mut Features<'_, S>, margin: f64) {
        self.network.gradient(&mut self.slopes);
        let Features { list, values, cut, .. } = features;
        cut.clear();
        let mut constant = self.surplus - margin;
        for (input, &feature) in self.relaxation.coordinates.iter().enumerate() {
            if list[feature].over.is_none() {
                cut.add(list[feature].row, self.slopes[input]);
                constant -= self.slopes[input] * values[feature];
            }
        }
        // Near u = r and w = w₀, a ratio u = n / w is r + (n − r w) / w₀.
        for &Denominator { feature: over, .. } in &*self.denominators {
            let (inverse, mut total) = (1.0 / values[over], 0.0);
            for (input, &feature) in self.relaxation.coordinates.iter().enumerate() {
                if list[feature].over == Some(over) {
                    cut.add(list[feature].row, self.slopes[input] * inverse);
                    total += self.slopes[input] * values[feature];
                }
            }
            cut.add(list[over].row, -total * inverse);
        }
        cut.add_constant(constant);
        lp.add_cut(cut);
    }

    /// Makes `features.cut` a row that every feasible point of the region meets, and that is tight
    /// near the point last evaluated.
    #[simd]
    pub fn write_cut(&mut self, features: &mut Features<'_, S>) {
        if !std::mem::replace(&mut self.is_bounded, true) {
            self.relaxation.bound_neurons(&self.network, &features.region);
        }
        let constant = self.relaxation.plane_above(&self.network, &mut self.slopes);
        features.cut.clear();
        features.cut.add_constant(constant);
        for (input, &feature) in self.relaxation.coordinates.iter().enumerate() {
            if features.list[feature].over.is_none() {
                features.cut.add(features.list[feature].row, self.slopes[input]);
            }
        }
        for position in 0..self.denominators.len() {
            self.add_ratios(features, position, constant);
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
    #[inline(always)]
    fn add_ratios(&mut self, features: &mut Features<'_, S>, position: usize, constant: f64) {
        let over = self.denominators[position].feature;
        let (mut own, mut rest, mut at_point) = (0, self.terms.len(), 0.0);
        for (input, &feature) in self.relaxation.coordinates.iter().enumerate() {
            if features.list[feature].over == Some(over) {
                self.terms[own] = (feature, self.slopes[input]);
                at_point += self.slopes[input] * features.values[feature];
                own += 1;
            } else {
                rest -= 1;
                self.terms[rest] = (feature, self.slopes[input]);
            }
        }
        let (own, rest) = self.terms.split_at(own);
        let ((least, most), (least_rest, most_rest)) =
            (features.region.range(self.token(), own), features.region.range(self.token(), rest));
        let low = least.max(-constant - most_rest);
        let high = if position == 0 { most.min(-constant - least_rest) } else { most }.max(low);

        let (divisor, value) = (features.region.extents[over], features.values[over]);
        let corners = [(low, 1.0 / divisor.low), (high, 1.0 / divisor.high)];
        let errors = [0, 1].map(|end| (at_point - corners[end].0) * (value * corners[end].1 - 1.0));
        let corner = usize::from(errors[1] < errors[0]);
        let (ratio, inverse) = corners[corner];
        features.cut.add_constant(ratio);
        features.cut.add(features.list[over].row, -ratio * inverse);
        for &(feature, slope) in own {
            features.cut.add(features.list[feature].row, slope * inverse);
        }
        self.denominators[position].error = errors[corner].max(0.0);
    }

    /// Adds the error of the last cut to the blame of the features that caused it.
    #[simd]
    pub fn blame(&mut self, features: &mut Features<'_, S>) {
        if !self.is_bounded {
            self.write_cut(features);
        }
        let Features { list, region, blame, .. } = features;
        self.relaxation.blame_inputs(&self.network, region, blame);
        for denominator in &*self.denominators {
            blame[denominator.feature] += denominator.error;
            // The error is a product of two widths, and the ratios make up the other one.
            let inputs = self.relaxation.coordinates.iter().enumerate();
            let widths = inputs
                .filter(|&(_, &feature)| list[feature].over == Some(denominator.feature))
                .map(|(input, &feature)| {
                    (feature, self.slopes[input].abs() * region.extents[feature].width())
                });
            let per_width = 0.5 * denominator.error
                / widths.clone().fold(1e-100, |sum, (_, width)| sum + width);
            widths.for_each(|(feature, width)| blame[feature] += per_width * width);
        }
    }
}
