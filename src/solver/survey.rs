//! Measures a node's polytope as the networks see it.
//!
//! It walks to the vertex that minimises, and to the one that maximises, each input. The basis of
//! each such vertex is a parallelotope around the polytope. Together they bound every neuron
//! almost as well as a linear programme for each would, at the cost of a few dot products.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::constraint::Constraint;
use super::lp::Lp;
use super::simplex::Vertex;
use crate::lanes::{Block, Lanes, Matrix, WIDTH, combine, splat};

/// A walk ends once no step could gain this share of the feature's range.
const SMALLEST_GAIN: f64 = 0.06;

pub struct Survey<S: Simd> {
    walker: Vertex<S>,
    /// For each vertex visited, its basis, and the coordinates in terms of that basis.
    bases: Vec<usize>,
    inverses: Vec<Block<S>>,
    cones: usize,
    /// How far any of the inverses can misplace a coordinate.
    error: f64,
    /// Each feature of the constraint at hand, as a linear function of the coordinates.
    planes: Matrix<S>,
    constants: Lanes<S>,
    form: Vec<f64>,
    middle: Vec<f64>,
}

impl<S: Simd> ExtractToken for Survey<S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.walker.token()
    }
}

impl<S: Simd> Survey<S> {
    #[simd]
    pub fn new(lp: &Lp<S>, most_features: usize, most_cones: usize) -> Self {
        let (simd, dimensions) = (lp.token(), lp.vertex.basis.len());
        Self {
            walker: Vertex::new(simd, lp.rows.len(), dimensions),
            bases: Vec::with_capacity(most_cones * dimensions),
            inverses: Vec::with_capacity(most_cones * dimensions * dimensions.div_ceil(WIDTH)),
            cones: 0,
            error: 0.0,
            planes: Matrix::zeros(simd, most_features, dimensions),
            constants: Lanes::zeros(simd, most_features),
            form: vec![0.0; dimensions + 1],
            middle: vec![0.0; dimensions],
        }
    }

    /// Narrows the rows of a solved programme, and gives each constraint its region.
    #[simd]
    pub fn measure(&mut self, lp: &mut Lp<S>, constraints: &mut [Constraint<S>]) {
        self.bases.clear();
        self.inverses.clear();
        (self.cones, self.error) = (0, 0.0);
        lp.vertex.narrow_by_duals(&mut lp.rows, lp.cost);
        self.walker.copy_from(&lp.vertex);
        self.record(lp);
        for sign in [1.0, -1.0] {
            for constraint in constraints.iter_mut() {
                for feature in 0..constraint.inputs.len() {
                    self.push_to_extreme(lp, constraint, feature, sign);
                }
            }
        }
        for constraint in constraints {
            self.linearise(lp, constraint);
            self.add_zonotopes(lp, constraint);
            constraint.bound_neurons();
        }
    }

    /// Walks to the least of `sign` × a feature.
    #[inline(always)]
    fn push_to_extreme(
        &mut self,
        lp: &mut Lp<S>,
        constraint: &mut Constraint<S>,
        feature: usize,
        sign: f64,
    ) {
        let Constraint { inputs, region, .. } = constraint;
        let over = inputs.features[feature].over;
        let row = inputs.features[feature].row + usize::from(over.is_some() && sign < 0.0);
        let enough = SMALLEST_GAIN * (lp.rows.high[row] - lp.rows.low[row]);
        let mut moved = self.walker.walk(&lp.rows, row, sign, enough);
        if let Some(over) = over {
            // Dinkelbach's step: with r the ratio here, the ratio is r + (numerator − r w) / w.
            self.walker.point(&mut self.form);
            let ratio = inputs
                .value(feature, &self.form)
                .max(region.low[feature])
                .min(region.high[feature]);
            inputs.set_row(&mut lp.rows, lp.probe, feature, ratio, &mut self.form);
            lp.rows.release(lp.probe);
            self.walker.refresh(&lp.rows, lp.probe);
            moved |= self.walker.walk(&lp.rows, lp.probe, sign, enough);
            let scaled = self.walker.bound(&lp.rows, lp.probe, sign);
            let excess = lp.rows.unscaled_bound(lp.probe, sign, scaled);
            let ends = [ratio + excess / region.low[over], ratio + excess / region.high[over]];
            if sign > 0.0 {
                region.low[feature] = region.low[feature].max(ends[0].min(ends[1]));
            } else {
                region.high[feature] = region.high[feature].min(ends[0].max(ends[1]));
            }
        }
        if moved {
            self.record(lp);
        }
    }

    #[inline(always)]
    fn record(&mut self, lp: &mut Lp<S>) {
        let dimensions = self.middle.len();
        self.error = self.error.max(self.walker.narrow_all(&mut lp.rows));
        self.bases.extend_from_slice(&self.walker.basis);
        self.inverses.extend_from_slice(
            &self.walker.tableau.blocks[..dimensions * dimensions.div_ceil(WIDTH)],
        );
        self.cones += 1;
    }

    /// Writes each feature as a plane, and its distance from that plane as the region's slack.
    #[inline(always)]
    fn linearise(&mut self, lp: &Lp<S>, constraint: &mut Constraint<S>) {
        let Constraint { inputs, region, .. } = constraint;
        for (index, feature) in inputs.features.iter().enumerate() {
            if feature.over.is_none() {
                let (low, high) = lp.rows.range(feature.row);
                region.low[index] = region.low[index].max(low);
                region.high[index] = region.high[index].min(high).max(region.low[index]);
            }
        }
        for (index, feature) in inputs.features.iter().enumerate() {
            // A ratio u is r + (numerator − r w) / w₀ − (u − r)(w − w₀) / w₀, for any r and w₀.
            let (mut ratio, mut factor, mut slack) = (0.0, 1.0, 0.0);
            if let Some(over) = feature.over {
                region.high[index] = region.high[index].max(region.low[index]);
                ratio = (region.low[index] + region.high[index]) * 0.5;
                factor = 2.0 / (region.low[over] + region.high[over]);
                slack = (region.high[index] - ratio) * (region.high[over] * factor - 1.0);
            }
            self.form.fill(0.0);
            let magnitude = inputs.add_to(&mut self.form, factor, index, ratio) + ratio.abs();
            for (entry, coefficient) in self.planes.row_mut(index).zip(&self.form) {
                *entry = *coefficient;
            }
            self.constants[index] = ratio + self.form[self.middle.len()];
            region.slack[index] = slack + magnitude * self.error;
        }
    }

    #[inline(always)]
    fn add_zonotopes(&mut self, lp: &Lp<S>, constraint: &mut Constraint<S>) {
        let (simd, dimensions) = (self.token(), self.middle.len());
        let bands = constraint.region.low.blocks.len();
        let inverse_len = dimensions * dimensions.div_ceil(WIDTH);
        constraint.region.clear_zonotopes();
        for cone in 0..self.cones {
            let inverse = &self.inverses[cone * inverse_len..][..inverse_len];
            let basis = &self.bases[cone * dimensions..][..dimensions];
            let (centre, generators) = constraint.region.add_zonotope();
            centre.copy_from_slice(&self.constants.blocks[..bands]);
            for (column, &row) in basis.iter().enumerate() {
                let (low, high) = (lp.rows.low[row], lp.rows.high[row]);
                for (coordinate, entry) in self.middle.iter_mut().enumerate() {
                    *entry = inverse[coordinate / WIDTH * dimensions + column][coordinate % WIDTH];
                }
                for band in 0..bands {
                    let direction = combine(simd, self.planes.band(band), &self.middle);
                    centre[band] += direction * splat(simd, (low + high) * 0.5);
                    generators[column * bands + band] = direction * ((high - low) * 0.5);
                }
            }
        }
    }
}
