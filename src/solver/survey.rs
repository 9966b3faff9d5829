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
use crate::lanes::{Lanes, WIDTH, splat};

/// A walk ends once no step could gain this share of the feature's range.
const SMALLEST_GAIN: f64 = 0.08;

pub struct Survey<S: Simd> {
    walker: Vertex<S>,
    /// The basis of each vertex visited.
    bases: Vec<usize>,
    cones: usize,
    /// How far any of their tableaus can be from a row's scaled value.
    error: f64,
    form: Vec<f64>,
    /// For the constraint at hand, each feature is `constants` + `scales` × its row's scaled value,
    /// and for a ratio + `couplings` × its denominator's.
    constants: Lanes<S>,
    scales: Lanes<S>,
    couplings: Lanes<S>,
    coupled: Lanes<S>,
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
            cones: 0,
            error: 0.0,
            form: vec![0.0; dimensions + 1],
            constants: Lanes::zeros(simd, most_features),
            scales: Lanes::zeros(simd, most_features),
            couplings: Lanes::zeros(simd, most_features),
            coupled: Lanes::zeros(simd, most_features),
        }
    }

    /// Narrows the rows of a solved programme, and gives each constraint its region.
    #[simd]
    pub fn measure(&mut self, lp: &mut Lp<S>, constraints: &mut [Constraint<S>]) {
        self.bases.clear();
        (self.cones, self.error) = (0, 0.0);
        constraints.iter_mut().for_each(|constraint| constraint.region.clear_zonotopes());
        lp.vertex.narrow_by_duals(&mut lp.rows, lp.cost);
        self.walker.copy_from(&lp.vertex);
        self.record(lp, constraints);
        for sign in [1.0, -1.0] {
            for index in 0..constraints.len() {
                for feature in 0..constraints[index].inputs.len() {
                    if self.push_to_extreme(lp, &mut constraints[index], feature, sign) {
                        self.record(lp, constraints);
                    }
                }
            }
        }
        for constraint in constraints {
            self.linearise(lp, constraint);
            self.finish_zonotopes(lp, constraint);
            constraint.bound_neurons();
        }
    }

    /// Walks to the least of `sign` × a feature. Returns whether that is a new vertex.
    #[inline(always)]
    fn push_to_extreme(
        &mut self,
        lp: &mut Lp<S>,
        constraint: &mut Constraint<S>,
        feature: usize,
        sign: f64,
    ) -> bool {
        let Constraint { inputs, region, .. } = constraint;
        let over = inputs.features[feature].over;
        let row = match over {
            Some(_) => inputs.features[feature].bounds_row + usize::from(sign < 0.0),
            None => inputs.features[feature].row,
        };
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
        moved
    }

    /// Starts a zonotope in each region, with each feature's row of the tableau for generators.
    #[inline(always)]
    fn record(&mut self, lp: &mut Lp<S>, constraints: &mut [Constraint<S>]) {
        self.error = self.error.max(self.walker.narrow_all(&mut lp.rows));
        self.bases.extend_from_slice(&self.walker.basis);
        self.cones += 1;
        for Constraint { inputs, region, .. } in constraints {
            let bands = region.low.blocks.len();
            let (_, generators) = region.add_zonotope();
            for (index, feature) in inputs.features.iter().enumerate() {
                for (column, entry) in self.walker.tableau.row(feature.row).enumerate() {
                    generators[column * bands + index / WIDTH][index % WIDTH] = entry;
                }
            }
        }
    }

    /// Writes each feature as a plane in its rows, and its distance from that as the region's slack.
    #[inline(always)]
    fn linearise(&mut self, lp: &Lp<S>, constraint: &mut Constraint<S>) {
        let Constraint { inputs, region, .. } = constraint;
        for lanes in [&mut self.constants, &mut self.scales, &mut self.coupled] {
            lanes.blocks.fill(splat(lp.token(), 0.0));
        }
        for (index, feature) in inputs.features.iter().enumerate() {
            let [offset, scale, rounding] = lp.rows.scaling(feature.row);
            (self.constants[index], self.scales[index]) = (offset, scale);
            region.slack[index] = rounding + scale * self.error;
            if feature.over.is_none() {
                let (low, high) = lp.rows.range(feature.row);
                region.low[index] = region.low[index].max(low);
                region.high[index] = region.high[index].min(high);
            }
            region.high[index] = region.high[index].max(region.low[index]);
        }
        for &(index, over) in &inputs.ratios {
            // A ratio u is r + (numerator − r w) / w₀ − (u − r)(w − w₀) / w₀, for any r and w₀.
            let ratio = (region.low[index] + region.high[index]) * 0.5;
            let factor = 2.0 / (region.low[over] + region.high[over]);
            let curvature = (region.high[index] - ratio) * (region.high[over] * factor - 1.0);
            region.slack[index] =
                curvature + factor * (region.slack[index] + ratio.abs() * region.slack[over]);
            self.constants[index] =
                ratio + factor * (self.constants[index] - ratio * self.constants[over]);
            self.scales[index] *= factor;
            self.couplings[index] = -factor * ratio * self.scales[over];
        }
    }

    /// Puts the generators into the features' units, and sizes them by their rows' final ranges.
    #[inline(always)]
    fn finish_zonotopes(&mut self, lp: &Lp<S>, constraint: &mut Constraint<S>) {
        let Constraint { inputs, region, .. } = constraint;
        let (dimensions, bands) = (self.walker.basis.len(), region.low.blocks.len());
        region.clear_zonotopes();
        for cone in 0..self.cones {
            let (centre, generators) = region.add_zonotope();
            centre.copy_from_slice(&self.constants.blocks[..bands]);
            for (column, &row) in self.bases[cone * dimensions..][..dimensions].iter().enumerate() {
                let generator = &mut generators[column * bands..][..bands];
                let coupled = &mut self.coupled.blocks[..bands];
                for &(index, over) in &inputs.ratios {
                    coupled[index / WIDTH][index % WIDTH] =
                        self.couplings[index] * generator[over / WIDTH][over % WIDTH];
                }
                let (low, high) = (lp.rows.low[row], lp.rows.high[row]);
                for (band, entries) in generator.iter_mut().enumerate() {
                    let direction = *entries * self.scales.blocks[band] + coupled[band];
                    centre[band] += direction * ((low + high) * 0.5);
                    *entries = direction * ((high - low) * 0.5);
                }
            }
        }
    }
}
