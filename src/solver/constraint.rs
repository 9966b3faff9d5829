//! One network constraint during the search: its value, its cuts and its share of the blame.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::inputs::Inputs;
use super::lp::Lp;
use super::problem::NetworkConstraint;
use super::rows::Rows;
use crate::lanes::{Block, Lanes, WIDTH, add_scaled, dot, splat};
use crate::network::{Packed, Region, Relaxation};

pub struct Constraint<S: Simd> {
    pub inputs: Inputs,
    pub region: Region<S>,
    /// By how much the network exceeds its minimum at the point last evaluated.
    pub surplus: f64,
    /// Each feature's share of the last cut's error.
    pub blame: Lanes<S>,
    /// Each feature at the point last evaluated.
    pub values: Lanes<S>,
    network: Packed<S>,
    relaxation: Relaxation<S>,
    slopes: Lanes<S>,
    factors: Vec<Block<S>>,
    form: Vec<f64>,
}

impl<S: Simd> ExtractToken for Constraint<S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.network.token()
    }
}

impl<S: Simd> Constraint<S> {
    #[simd]
    pub fn new(
        simd: S,
        source: &NetworkConstraint,
        inputs: Inputs,
        dimensions: usize,
        cones: usize,
    ) -> Self {
        let count = inputs.len();
        let network =
            Packed::new(simd, &source.layers, &source.skip, &source.doubt, count, source.min);
        Self {
            inputs,
            region: Region::new(simd, count, dimensions, cones),
            surplus: 0.0,
            blame: Lanes::zeros(simd, count),
            values: Lanes::zeros(simd, count),
            relaxation: Relaxation::new(&network),
            network,
            slopes: Lanes::zeros(simd, count),
            factors: vec![splat(simd, 0.0); count.next_multiple_of(WIDTH)],
            form: vec![0.0; dimensions + 1],
        }
    }

    #[inline(always)]
    pub fn evaluate(&mut self, point: &[f64]) {
        for feature in 0..self.inputs.len() {
            self.values[feature] = self.inputs.value(feature, point);
        }
        self.surplus = self.network.evaluate(&self.values);
    }

    /// Confines a feature to a range. For a ratio this changes rows, so the vertex must be rebuilt.
    #[inline(always)]
    pub fn confine(&mut self, rows: &mut Rows<S>, feature: usize, low: f64, high: f64) {
        let (own_row, row) =
            (self.inputs.features[feature].row, self.inputs.features[feature].bounds_row);
        (self.region.low[feature], self.region.high[feature]) = (low, high);
        if self.inputs.features[feature].over.is_none() {
            rows.narrow(own_row, low, high);
        } else {
            self.inputs.set_row(rows, row, feature, low, &mut self.form);
            rows.narrow(row, 0.0, f64::INFINITY);
            self.inputs.set_row(rows, row + 1, feature, high, &mut self.form);
            rows.narrow(row + 1, f64::NEG_INFINITY, 0.0);
        }
    }

    #[inline(always)]
    pub fn bound_neurons(&mut self) {
        self.relaxation.bound_neurons(&self.network, &self.region);
    }

    /// Requires the tangent plane at the point last evaluated to reach `margin`. That is a guess
    /// at the constraint, for finding good points: it may cut off feasible ones.
    #[simd]
    pub fn add_tangent(&mut self, lp: &mut Lp<S>, point: &[f64], margin: f64) {
        self.network.gradient(&mut self.slopes);
        self.form.fill(0.0);
        for (index, feature) in self.inputs.features.iter().enumerate() {
            let denominator = feature.over.map_or(1.0, |over| self.values[over]);
            self.inputs.add_to(
                &mut self.form,
                self.slopes[index] / denominator,
                index,
                self.values[index],
            );
        }
        let shift = self.surplus - margin - dot(&self.form, point);
        self.form[point.len() - 1] += shift;
        lp.add_cut(&self.form, 0.0);
    }

    /// Adds a row that every feasible point of the region meets and that is tight near the point
    /// last evaluated. Returns by how much that point breaks it.
    #[simd]
    pub fn add_cut(&mut self, lp: &mut Lp<S>, point: &[f64]) -> f64 {
        let constant = self.relaxation.plane_above(&self.network, &self.region, &mut self.slopes);
        self.form.fill(0.0);
        self.blame.blocks.fill(splat(lp.token(), 0.0));
        self.form[point.len() - 1] = constant;
        let mut magnitude = constant.abs();
        for (index, feature) in self.inputs.features.iter().enumerate() {
            if feature.over.is_none() {
                magnitude += self.inputs.add_to(&mut self.form, self.slopes[index], index, 0.0);
            }
        }
        for position in 0..self.inputs.denominators.len() {
            magnitude += self.add_ratios(self.inputs.denominators[position], constant);
        }
        let depth = -dot(&self.form, point);
        if depth > 0.0 {
            lp.add_cut(&self.form, magnitude);
        }
        depth
    }

    /// Adds to the cut a McCormick plane above R, the plane's terms that share a denominator w.
    ///
    /// Only the values of R matter at which the rest of the plane decides the constraint. So R's
    /// range shrinks to the rest's, and the cut is exact when the rest is constant.
    #[inline(always)]
    fn add_ratios(&mut self, over: usize, constant: f64) -> f64 {
        let simd = self.token();
        let mut at_point = 0.0;
        for (index, feature) in self.inputs.features.iter().enumerate() {
            let slope = self.slopes[index];
            let own = if feature.over == Some(over) { slope } else { 0.0 };
            self.factors[index] = [own, slope - own, 0.0, 0.0].simd_into(simd);
            at_point += own * self.values[index];
        }
        let (least, most) = self.region.range(&self.factors);
        let low = least[0].max(-constant - most[1]);
        // Clipping from above lets the plane fall below R, which the rest makes up for only
        // if no other plane falls short too.
        let may_clip = over == self.inputs.denominators[0];
        let high = if may_clip { most[0].min(-constant - least[1]) } else { most[0] }.max(low);

        // R ≤ r + (R − r) w / w₀ holds for (r, w₀) at both lower or at both upper ends.
        let corners = [(low, self.region.low[over]), (high, self.region.high[over])];
        let errors = corners.map(|(r, w)| (at_point - r) * (self.values[over] / w - 1.0));
        let corner = usize::from(errors[1] < errors[0]);
        let (ratio, denominator) = corners[corner];

        add_scaled(&mut self.form, -ratio / denominator, self.inputs.form(over));
        *self.form.last_mut().expect("a form has a constant") += ratio;
        let mut magnitude =
            ratio.abs() * (1.0 + self.inputs.features[over].magnitude / denominator);
        for (index, feature) in self.inputs.features.iter().enumerate() {
            if feature.over == Some(over) {
                magnitude += self.inputs.add_to(
                    &mut self.form,
                    self.slopes[index] / denominator,
                    index,
                    0.0,
                );
            }
        }
        self.blame[over] += errors[corner].max(0.0);
        magnitude
    }

    /// Completes [`Self::blame`] for the last cut.
    #[inline(always)]
    pub fn assign_blame(&mut self) {
        self.relaxation.blame_inputs(&self.network, &self.region, &mut self.blame);
    }
}
