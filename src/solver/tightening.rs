//! Optimality-based bound tightening (OBBT): minimises and maximises features over a node's
//! polytope, which the cut-off closes (Gleixner and others, 2017).
//!
//! The ranges of the columns at each vertex that it reaches make a parallelotope around the
//! polytope. Mapped to the features these are zonotopes, which together bound every neuron almost
//! as well as a linear programme for each would, at the cost of a few dot products.

use bumpalo::collections::Vec;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::features::{Features, quotient};
use super::layout::Feature;
use super::lp::Lp;
use super::scaling::ROUNDING;
use super::simplex::Goal;
use super::tableau::Tableau;
use crate::lanes::{Arena, Block, WIDTH, larger, nothing, splat, unrolled};
use crate::network::Extent;

/// A feature is pushed on only while a step could gain this share of its range.
const SMALLEST_GAIN: f64 = 0.1;
/// A feature is left alone if it bears less than this share of the largest blame.
const SMALLEST_BLAME: f64 = 0.35;

/// A feature to be narrowed, with its least and its most value at any vertex so far.
#[derive(Clone, Copy)]
struct Target {
    index: usize,
    least: f64,
    most: f64,
}

pub struct Tightening<'a, S: Simd> {
    tableau: Tableau<'a, S>,
    /// For each bundle of vertices that were reached, their rows in each column.
    columns: &'a mut [[usize; WIDTH]],
    /// Each tracked feature's value at the last of them.
    values: &'a mut [f64],
    targets: Vec<'a, Target>,
    /// Of each row, at the end.
    bounds: Vec<'a, [f64; 2]>,
    /// The middle and the radius of each column of a bundle.
    spans: &'a mut [[Block<S>; 2]],
}

impl<S: Simd> ExtractToken for Tightening<'_, S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.tableau.token()
    }
}

impl<'a, S: Simd> Tightening<'a, S> {
    #[simd]
    pub fn new(arena: Arena<'a, S>, lp: &Lp<'a, S>, features: usize) -> Self {
        let (dimensions, most_vertices) = (lp.tableau.dimensions, 2 * features + 1);
        Self {
            tableau: lp.blank_tableau(arena),
            columns: arena.filled(most_vertices.div_ceil(WIDTH) * dimensions, [0; WIDTH]),
            values: arena.filled(features, 0.0),
            targets: arena.vector(features),
            bounds: arena.vector(lp.tableau.places.capacity()),
            spans: arena.filled(dimensions, [splat(arena.simd, 0.0); 2]),
        }
    }

    /// Narrows the rows of a solved programme, and the features' region.
    #[simd]
    pub fn run(&mut self, lp: &mut Lp<'a, S>, features: &mut Features<'_, S>) {
        let most_blame = features.blame.iter().fold(0.0, |most, &blame| larger(most, blame));
        self.targets.clear();
        for (index, (&blame, &is_curved)) in
            features.blame.iter().zip(&*features.is_curved).enumerate()
        {
            if if most_blame > 0.0 { blame >= SMALLEST_BLAME * most_blame } else { is_curved } {
                self.targets.push(Target { index, least: f64::INFINITY, most: f64::NEG_INFINITY });
            }
        }
        lp.copy_closed(&mut self.tableau);
        self.tableau.narrow_columns(self.tableau.first_slot());
        self.record(lp, features);
        for sign in [1.0, -1.0] {
            for target in 0..self.targets.len() {
                if let Some(goal) = self.goal(lp, features, self.targets[target], sign)
                    && self.tableau.improve(self.token(), goal)
                {
                    self.record(lp, features);
                }
            }
        }
        self.bounds.resize(self.tableau.places.len(), [0.0; 2]);
        for (bounds, &place) in self.bounds.iter_mut().zip(&self.tableau.places) {
            if let Some(band) = self.tableau.bands.get(place / WIDTH) {
                *bounds = [band.low[place % WIDTH], band.high[place % WIDTH]];
            }
        }
        self.enclose(lp, features);
        lp.adopt(&self.bounds);
    }

    /// The least of `sign` × a feature, unless some vertex has already come close to its bound.
    #[inline(always)]
    fn goal(
        &self,
        lp: &Lp<'_, S>,
        features: &Features<'_, S>,
        target: Target,
        sign: f64,
    ) -> Option<Goal> {
        let Target { index, least, most } = target;
        let Feature { row, over } = features.list[index];
        let (scaling, extent) = (lp.scaling(row), features.region.extents[index]);
        let (low, high) = if over.is_some() {
            (extent.low, extent.high)
        } else {
            scaling.range(self.tableau.bounds(row))
        };
        let (room, enough) =
            (if sign > 0.0 { least - low } else { high - most }, SMALLEST_GAIN * (high - low));
        if room <= 1.5 * enough {
            return None;
        }
        let mut goal = Goal { sign, row, over: None, enough: enough / scaling.scale };
        if let Some(over) = over {
            let divisor = features.list[over].row;
            let below = lp.scaling(divisor);
            goal.over =
                Some((divisor, [scaling.offset / scaling.scale, below.offset / below.scale]));
            goal.enough *= features.region.extents[over].middle();
        }
        Some(goal)
    }

    /// Narrows the rows by the present vertex, and starts a zonotope. For now its centre is each
    /// feature's value at the vertex, and its generators are their entries in the tableau.
    #[simd]
    fn record(&mut self, lp: &Lp<'_, S>, features: &mut Features<'_, S>) {
        let (simd, reached) = (self.token(), features.region.zonotopes);
        let lane = reached % WIDTH;
        let (list, tracked) = (features.list, features.tracked());
        let mut bundle = features.region.push();
        unrolled!(self.tableau.dimensions, dimensions => {
            self.tableau.narrow_slots(dimensions);
            let columns = &mut self.columns[reached / WIDTH * dimensions..][..dimensions];
            let bands = &self.tableau.bands[..dimensions.div_ceil(WIDTH)];
            for (column, rows) in columns.iter_mut().enumerate() {
                rows[lane] = bands[column / WIDTH].rows[column % WIDTH];
            }
            for (index, feature) in tracked.iter().enumerate() {
                let (place, own) = (self.tableau.places[feature.row], bundle.split_off_mut(..=dimensions));
                let Some((centre, generators)) = own.and_then(<[_]>::split_first_mut) else { break };
                let mut value = lp.scaling(feature.row).form(self.tableau.value_at(place));
                if let Some(over) = feature.over {
                    value /= self.values[over];
                }
                self.values[index] = value;
                let entries = self.tableau.entries_at(place, dimensions);
                let generators = generators.iter_mut().zip(entries.blocks);
                if lane == 0 {
                    *centre = splat(simd, value);
                    generators.for_each(|(generator, block)| *generator = splat(simd, block[entries.lane]));
                } else {
                    centre[lane] = value;
                    generators.for_each(|(generator, block)| generator[lane] = block[entries.lane]);
                }
            }
        });
        for target in &mut self.targets {
            let row = list[target.index].row;
            let value = if target.index < tracked.len() {
                self.values[target.index]
            } else {
                lp.scaling(row).form(self.tableau.value(row))
            };
            (target.least, target.most) = (target.least.min(value), target.most.max(value));
        }
    }

    /// Sizes the zonotopes by the final bounds of their columns, and narrows the features.
    #[simd]
    fn enclose(&mut self, lp: &Lp<'_, S>, features: &mut Features<'_, S>) {
        let (simd, list, region) = (self.token(), features.list, &mut features.region);
        let (drift, count, bundle_len) =
            (self.tableau.drift, region.zonotopes, region.bundle_len());
        let (extents, error) = (&mut *region.extents, drift + 2.0 * ROUNDING * self.tableau.size);
        for (index, feature) in list.iter().enumerate() {
            let scaling = lp.scaling(feature.row);
            let range = scaling.range(self.bounds[feature.row]);
            let (low, high) = feature.over.map_or(range, |over| quotient(range, extents[over]));
            extents[index].narrow(low, high);
            extents[index].slack = scaling.rounding + scaling.scale * error;
        }
        let list = &list[..region.tracked];
        if list.is_empty() {
            return;
        }
        unrolled!(self.tableau.dimensions, dimensions => {
            let (spans, each) = (&mut self.spans[..dimensions], dimensions + 1);
            for bundle in 0..count.div_ceil(WIDTH) {
                let last = count - 1 - bundle * WIDTH;
                for (span, rows) in spans.iter_mut().zip(&self.columns[bundle * dimensions..][..dimensions]) {
                    let bounds: [_; WIDTH] = std::array::from_fn(|lane| self.bounds[rows[if lane <= last { lane } else { 0 }]]);
                    let low = Block::from_fn(simd, |lane| bounds[lane][0]);
                    let high = Block::from_fn(simd, |lane| bounds[lane][1]);
                    *span = [(low + high) * 0.5, (high - low) * 0.5 + drift];
                }
                let bundle = &mut region.bundles[bundle * bundle_len..];
                for (index, feature) in list.iter().enumerate() {
                    let (before, own) = bundle.split_at_mut(index * each);
                    let (own, scaling) = (&mut own[..each], lp.scaling(feature.row));
                    let (at_vertices, mut centre) = (own[0], splat(simd, scaling.offset));
                    for (generator, [middle, radius]) in own[1..].iter_mut().zip(&*spans) {
                        let direction = *generator * scaling.scale;
                        centre += direction * *middle;
                        *generator = direction * *radius;
                    }
                    own[0] = centre;
                    if let Some(over) = feature.over {
                        let divisor = (extents[over], &before[over * each..][..each]);
                        narrow_ratio(&mut extents[index], at_vertices, own, divisor);
                    }
                }
            }

            // u = r + (n − r w) / w₀ − (u − r)(w − w₀) / w₀ for any r and w₀. The last term is slack.
            for (index, feature) in list.iter().enumerate() {
                let Some(over) = feature.over else { continue };
                let (divisor, extent) = (extents[over], &mut extents[index]);
                let (ratio, factor) = (extent.middle(), 1.0 / divisor.middle());
                let curvature = extent.width() * divisor.width() * 0.25;
                extent.slack = factor * (curvature + extent.slack + ratio.abs() * divisor.slack);
                for bundle in 0..count.div_ceil(WIDTH) {
                    let (before, own) = region.bundles[bundle * bundle_len..].split_at_mut(index * each);
                    for (above, below) in own[..each].iter_mut().zip(&before[over * each..][..each]) {
                        *above = (*above - *below * ratio) * factor;
                    }
                    own[0] += ratio;
                }
            }
        });
    }
}

/// Narrows a ratio u = n / w by the zonotopes of n and w. For any r it is r + (n − r w) / w, and
/// its value at a vertex is the sharpest r (Dinkelbach, 1967).
#[inline(always)]
fn narrow_ratio<S: Simd>(
    extent: &mut Extent,
    at_vertices: Block<S>,
    numerator: &[Block<S>],
    (divisor, denominator): (Extent, &[Block<S>]),
) {
    let ratio = at_vertices.max(extent.low).min(extent.high);
    let (centre, mut radius) = (numerator[0] - ratio * denominator[0], nothing(ratio.simd));
    for (above, below) in numerator[1..].iter().zip(&denominator[1..]) {
        radius += (*above - ratio * *below).abs();
    }
    radius += ratio.abs() * divisor.slack + extent.slack;
    let (least, most, inverses) =
        (centre - radius, centre + radius, [1.0 / divisor.low, 1.0 / divisor.high]);
    let low = ratio + (least * inverses[0]).min(least * inverses[1]);
    let high = ratio + (most * inverses[0]).max(most * inverses[1]);
    extent.narrow(low.reduce_max(), high.reduce_min());
}
