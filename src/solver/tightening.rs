//! Optimality-based bound tightening (OBBT): minimises and maximises features over a node's
//! polytope, which the cut-off closes (Gleixner and others, 2017).
//!
//! The ranges of the basis rows at each vertex that it reaches make a parallelotope around the
//! polytope. Mapped to the features these are zonotopes, which together bound every neuron almost
//! as well as a linear programme for each would, at the cost of a few dot products.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::features::{Feature, Features, quotient};
use super::lp::Lp;
use super::rows::{ROUNDING, Rows};
use super::simplex::{Goal, SPARSE_FROM, Vertex};
use crate::lanes::{Arena, Block, WIDTH, splat, unrolled};
use crate::network::Extent;

/// A feature is pushed on only while a step could gain this share of its range.
const SMALLEST_GAIN: f64 = 0.1;
/// A feature is left alone if it bears less than this share of the largest blame.
const SMALLEST_BLAME: f64 = 0.2;
/// A tableau that has drifted this far from its rows is built afresh.
const MOST_DRIFT: f64 = 1e-9;
/// Up to this many dimensions, a branch on the kind of a basis row costs more than it saves.
const DENSE_UP_TO: usize = 6;

pub struct Tightening<'a, S: Simd> {
    vertex: Vertex<'a, S>,
    /// How many vertices were reached, and the basis of each.
    reached: usize,
    bases: &'a mut [usize],
    /// Each feature's value at the vertices, in bundles as the region has them.
    values: &'a mut [Block<S>],
    /// The least and the most of those values.
    seen: &'a mut [[f64; 2]],
    /// How far any of their tableaus can be from a row's scaled value.
    error: f64,
    /// The middles, the radii and the coefficients of the basis rows.
    gathered: &'a mut [f64],
    residuals: &'a mut [Block<S>],
}

impl<S: Simd> ExtractToken for Tightening<'_, S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.vertex.token()
    }
}

impl<'a, S: Simd> Tightening<'a, S> {
    #[simd]
    pub fn new(arena: Arena<'a, S>, lp: &Lp<'_, S>, features: usize) -> Self {
        let (dimensions, most_vertices) = (lp.vertex.basis.len(), 2 * features + 1);
        Self {
            vertex: Vertex::new(arena, lp.capacity(), dimensions),
            reached: 0,
            bases: arena.filled(most_vertices * dimensions, 0),
            values: arena.blocks(most_vertices.div_ceil(WIDTH) * features),
            seen: arena.filled(features, [0.0; 2]),
            error: 0.0,
            gathered: arena.filled(dimensions * (dimensions + 2), 0.0),
            residuals: arena.blocks(dimensions),
        }
    }

    /// Narrows the rows of a solved programme, and the features' region.
    #[simd]
    pub fn run(&mut self, lp: &mut Lp<'a, S>, features: &mut Features<'_, S>) {
        (self.reached, self.error) = (0, 0.0);
        self.seen.fill([f64::INFINITY, f64::NEG_INFINITY]);
        lp.vertex.narrow_by_duals(&mut lp.rows, lp.cost);
        self.vertex.copy_from(&lp.vertex, lp.rows.bands());
        self.record(lp, features);
        let most_blame = features.blame.iter().fold(0.0, |most: f64, &blame| most.max(blame));
        for sign in [1.0, -1.0] {
            for index in 0..features.list.len() {
                let matters = if most_blame > 0.0 {
                    features.blame[index] >= SMALLEST_BLAME * most_blame
                } else {
                    features.is_curved[index]
                };
                if matters
                    && let Some(goal) = self.goal(lp, features, index, sign)
                    && self.vertex.improve(&lp.rows, goal)
                {
                    self.record(lp, features);
                }
            }
        }
        self.enclose_rows(lp, features);
        self.enclose_ratios(features);
        lp.is_seated = false;
        if self.error > MOST_DRIFT {
            self.vertex.basis.copy_from_slice(lp.vertex.basis);
            lp.vertex.rebuild(&lp.rows, self.vertex.basis);
        }
        lp.drop_implied_rows();
    }

    /// The least of `sign` × a feature, unless some vertex has already come close to its bound.
    #[inline(always)]
    fn goal(
        &self,
        lp: &Lp<'_, S>,
        features: &Features<'_, S>,
        index: usize,
        sign: f64,
    ) -> Option<Goal> {
        let Feature { row, over } = features.list[index];
        let (scaling, extent) = (lp.scaling(row), features.region.extents[index]);
        let ((low, high), per_unit, over) = match over {
            None => (lp.range(row), 1.0, None),
            Some(over) => {
                let (divisor, size) =
                    (features.list[over].row, features.region.extents[over].middle());
                let below = lp.scaling(divisor);
                let shifts = [scaling.offset / scaling.scale, below.offset / below.scale];
                ((extent.low, extent.high), size, Some((divisor, shifts)))
            }
        };
        let [least, most] = self.seen[index];
        let (room, enough) =
            (if sign > 0.0 { least - low } else { high - most }, SMALLEST_GAIN * (high - low));
        (room > 1.5 * enough).then(|| Goal {
            sign,
            row,
            over,
            enough: enough * per_unit / scaling.scale,
        })
    }

    /// Narrows the rows by the present vertex, and starts a zonotope with each feature's row of the
    /// tableau for generators.
    #[simd]
    fn record(&mut self, lp: &mut Lp<'_, S>, features: &mut Features<'_, S>) {
        let Self { vertex, gathered, residuals, .. } = self;
        let error = unrolled!(vertex.basis.len(), dimensions => {
            narrow_rows(vertex, &mut lp.rows, gathered, &mut residuals[..dimensions])
        });
        self.error = self.error.max(error);
        let (count, dimensions) = (features.list.len(), vertex.basis.len());
        let (bundle, lane) = (self.reached / WIDTH, self.reached % WIDTH);
        self.bases[self.reached * dimensions..][..dimensions].copy_from_slice(vertex.basis);
        self.reached += 1;
        let Some(zonotopes) = features.region.bundles_mut(self.reached).0.next_back() else {
            return;
        };
        let values = &mut self.values[bundle * count..][..count];
        for (index, feature) in features.list.iter().enumerate() {
            let mut value = lp.scaling(feature.row).form(vertex.values[feature.row]);
            if let Some(over) = feature.over {
                value /= values[over][lane];
            }
            values[index][lane] = value;
            self.seen[index] = [self.seen[index][0].min(value), self.seen[index][1].max(value)];
            for (column, entry) in vertex.tableau.row(feature.row).enumerate() {
                zonotopes[(column + 1) * count + index][lane] = entry;
            }
        }
    }

    /// Sizes the zonotopes by the final ranges of their basis rows, in the units of the features'
    /// rows, and narrows the linear features.
    #[inline(always)]
    fn enclose_rows(&mut self, lp: &Lp<'_, S>, features: &mut Features<'_, S>) {
        let (simd, list, dimensions) = (self.token(), features.list, self.vertex.basis.len());
        let (bundles, extents) = features.region.bundles_mut(self.reached);
        for (bundle, zonotopes) in bundles.enumerate() {
            // A spare lane holds what an earlier round left, and takes the first lane's in its place.
            let lanes = Block::load_array(simd, [0.0, 1.0, 2.0, 3.0]);
            let filled = self.reached - bundle * WIDTH;
            let is_filled = lanes.simd_lt(filled as f64);
            let (centres, generators) = zonotopes.split_at_mut(list.len());
            centres.fill(splat(simd, 0.0));
            for column in 0..dimensions {
                let (mut low, mut high) = ([0.0; WIDTH], [0.0; WIDTH]);
                for lane in 0..WIDTH {
                    let row = self.bases[(bundle * WIDTH + if lane < filled { lane } else { 0 })
                        * dimensions
                        + column];
                    (low[lane], high[lane]) = (lp.rows.low[row], lp.rows.high[row]);
                }
                let (low, high) = (Block::load_array(simd, low), Block::load_array(simd, high));
                let (middle, radius) = ((low + high) * 0.5, (high - low) * 0.5);
                let entries = generators[column * list.len()..].iter_mut();
                for ((entry, centre), feature) in entries.zip(&mut *centres).zip(list) {
                    let direction = is_filled.select(*entry, splat(simd, entry[0]))
                        * lp.scaling(feature.row).scale;
                    *centre += direction * middle;
                    *entry = direction * radius;
                }
            }
            let values = &mut self.values[bundle * list.len()..];
            for ((centre, value), feature) in centres.iter_mut().zip(values).zip(list) {
                *centre += lp.scaling(feature.row).offset;
                *value = is_filled.select(*value, splat(simd, value[0]));
            }
        }
        for (index, feature) in list.iter().enumerate() {
            let (scaling, range) = (lp.scaling(feature.row), lp.range(feature.row));
            let (low, high) = feature.over.map_or(range, |over| quotient(range, extents[over]));
            extents[index].narrow(low, high);
            extents[index].slack = scaling.rounding + scaling.scale * self.error;
        }
    }

    /// Narrows each ratio u = n / w, and turns its numerator's zonotopes into its own.
    #[inline(always)]
    fn enclose_ratios(&mut self, features: &mut Features<'_, S>) {
        let count = features.list.len();
        for (index, feature) in features.list.iter().enumerate() {
            let Some(over) = feature.over else { continue };
            let (bundles, extents) = features.region.bundles_mut(self.reached);
            let (divisor, extent) = (extents[over], &mut extents[index]);
            let inverses = [1.0 / divisor.low, 1.0 / divisor.high];
            for (bundle, zonotopes) in bundles.enumerate() {
                // u = r + (n − r w) / w for any r, and r at a vertex is sharpest (Dinkelbach, 1967).
                let ratio = self.values[bundle * count + index].max(extent.low).min(extent.high);
                let centre = zonotopes[index] - ratio * zonotopes[over];
                let mut radius = ratio.abs() * divisor.slack + extent.slack;
                for start in (count..zonotopes.len()).step_by(count) {
                    radius += (zonotopes[start + index] - ratio * zonotopes[start + over]).abs();
                }
                let (least, most) = (centre - radius, centre + radius);
                let low = ratio + (least * inverses[0]).min(least * inverses[1]);
                let high = ratio + (most * inverses[0]).max(most * inverses[1]);
                extent.narrow(low.reduce_max(), high.reduce_min());
            }

            // u = r + (n − r w) / w₀ − (u − r)(w − w₀) / w₀ for any r and w₀. The last term is slack.
            let (ratio, factor) = (extent.middle(), 1.0 / divisor.middle());
            let curvature = extent.width() * divisor.width() * 0.25;
            let slack = factor * (curvature + extent.slack + ratio.abs() * divisor.slack);
            *extent = Extent { slack, ..*extent };
            for zonotopes in features.region.bundles_mut(self.reached).0 {
                for start in (0..zonotopes.len()).step_by(count) {
                    zonotopes[start + index] =
                        (zonotopes[start + index] - zonotopes[start + over] * ratio) * factor;
                }
                zonotopes[index] += ratio;
            }
        }
    }
}

/// Narrows every row to what the ranges of the basis rows B imply, as [`Vertex::bound`] would: with
/// λ its row of the tableau, a · y lies within λ · middles ± (|λ| · radii + Σ|a − λB|). Returns the
/// largest last term. `residuals` has a block for each dimension.
#[inline(always)]
fn narrow_rows<S: Simd>(
    vertex: &Vertex<'_, S>,
    rows: &mut Rows<'_, S>,
    gathered: &mut [f64],
    residuals: &mut [Block<S>],
) -> f64 {
    let (simd, dimensions) = (vertex.token(), residuals.len());
    let is_unit = |row: usize| dimensions > DENSE_UP_TO && row < dimensions;
    let basis = &vertex.basis[..dimensions];
    let (middles, rest) = gathered.split_at_mut(dimensions);
    let (radii, coefficients) = rest.split_at_mut(dimensions);
    let coefficients = &mut coefficients[..dimensions * dimensions];
    for (position, &row) in basis.iter().enumerate() {
        middles[position] = (rows.high[row] + rows.low[row]) * 0.5;
        // The margin keeps an implied bound from standing in for the rows that imply it.
        radii[position] = (rows.high[row] - rows.low[row]) * (0.5 + 5e-6);
        let gathered = &mut coefficients[position * dimensions..][..dimensions];
        if is_unit(row) {
            gathered[0] = rows.a[(row, row)];
        } else {
            for (gathered, block) in
                gathered.iter_mut().zip(&rows.a.band(row / WIDTH)[..dimensions])
            {
                *gathered = block[row % WIDTH];
            }
        }
    }
    let mut worst = splat(simd, 0.0);
    for band in 0..rows.bands() {
        let entries = &vertex.tableau.blocks[band * dimensions..][..dimensions];
        let (mut middle, mut radius, mut size) =
            (splat(simd, 0.0), splat(simd, 0.0), splat(simd, 1.0));
        for (residual, coefficient) in
            residuals.iter_mut().zip(&rows.a.blocks[band * dimensions..][..dimensions])
        {
            *residual = *coefficient;
        }
        for (position, (&entry, &row)) in entries.iter().zip(basis).enumerate() {
            middle += entry * middles[position];
            radius += entry.abs() * radii[position];
            size += entry.abs();
            let coefficients = &coefficients[position * dimensions..][..dimensions];
            if is_unit(row) {
                residuals[row] -= entry * coefficients[0];
            } else if dimensions < SPARSE_FROM || !entry.simd_eq(0.0).all_true() {
                for (residual, coefficient) in residuals.iter_mut().zip(coefficients) {
                    *residual -= entry * *coefficient;
                }
            }
        }
        let mut error = size * (2.0 * ROUNDING);
        for residual in &*residuals {
            error += residual.abs();
        }
        worst = worst.max(error);
        let radius = radius + error + 1e-9;
        rows.low.blocks[band] = rows.low.blocks[band].max(middle - radius);
        rows.high.blocks[band] = rows.high.blocks[band].min(middle + radius);
    }
    worst.reduce_max()
}
