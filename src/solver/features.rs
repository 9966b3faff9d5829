//! What the networks read: each distinct input and denominator, once for all networks.

use bumpalo::Bump;
use bumpalo::collections::Vec;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::lp::{Cut, Lp};
use super::problem::Problem;
use super::space::Space;
use crate::error::{Result, ensure};
use crate::lanes::Arena;
use crate::network::{Extent, Region};

/// A point is outside a ratio's range if it passes an end by this share of the range.
const STRAYED: f64 = 0.01;

#[derive(Clone, Copy, PartialEq)]
pub struct Feature {
    /// The row of a linear feature, or of a ratio's numerator.
    pub row: usize,
    /// The feature that a ratio is divided by, which comes before it.
    pub over: Option<usize>,
}

/// Which features a problem has.
pub struct Layout<'a> {
    pub list: Vec<'a, Feature>,
    /// The coefficients of each row that the features need beyond the variables' own.
    pub sums: Vec<'a, &'a [f64]>,
    /// For each network, the feature of each input.
    pub inputs: Vec<'a, &'a [usize]>,
    /// For each norm, the programme's row for each of its own.
    pub norm_rows: Vec<'a, &'a [usize]>,
}

impl<'a> Layout<'a> {
    pub fn new(bump: &'a Bump, problem: &'a Problem, space: &Space<'_>) -> Self {
        let most =
            2 * problem.networks.iter().map(|network| network.inputs.len()).max().unwrap_or(0);
        let mut layout = Self {
            list: Vec::with_capacity_in(most, bump),
            sums: Vec::with_capacity_in(most, bump),
            inputs: Vec::with_capacity_in(problem.networks.len(), bump),
            norm_rows: Vec::with_capacity_in(problem.norms.len(), bump),
        };
        for network in &problem.networks {
            let features = network.inputs.iter().map(|input| {
                let over = input.over.as_ref().map(|over| layout.feature(space, over, None));
                layout.feature(space, &input.a, over)
            });
            let features = bump.alloc_slice_fill_iter(features);
            layout.inputs.push(features);
        }
        for norm in &problem.norms {
            let rows =
                bump.alloc_slice_fill_iter(norm.rows.iter().map(|row| layout.row(space, &row.a)));
            layout.norm_rows.push(rows);
        }
        layout
    }

    fn row(&mut self, space: &Space<'_>, sum: &'a [f64]) -> usize {
        match lone_variable(space, sum) {
            Some(variable) => space.variable_rows[variable],
            None => space.row_variables.len() + position_or_push(&mut self.sums, sum),
        }
    }

    fn feature(&mut self, space: &Space<'_>, sum: &'a [f64], over: Option<usize>) -> usize {
        let row = self.row(space, sum);
        position_or_push(&mut self.list, Feature { row, over })
    }
}

fn position_or_push<T: PartialEq>(items: &mut Vec<'_, T>, item: T) -> usize {
    items.iter().position(|known| *known == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}

/// The variable that a sum equals, apart from those that are fixed at zero.
fn lone_variable(space: &Space<'_>, sum: &[f64]) -> Option<usize> {
    let is_zero = |variable: usize| space.bounds[variable] == (0.0, 0.0);
    let mut terms = (0..sum.len()).filter(|&variable| sum[variable] != 0.0 && !is_zero(variable));
    match (terms.next(), terms.next()) {
        (Some(variable), None) if sum[variable] == 1.0 => Some(variable),
        (None, _) => (0..sum.len()).find(|&variable| is_zero(variable)),
        _ => None,
    }
}

/// The features at a node.
pub struct Features<'a, S: Simd> {
    pub list: &'a [Feature],
    /// It has a coordinate for each feature.
    pub region: Region<'a, S>,
    /// At the point last evaluated.
    pub values: &'a mut [f64],
    /// Each one's share of the error of the last cuts.
    pub blame: &'a mut [f64],
    /// Whether a neuron weighs it or a ratio is divided by it. The others only add to planes, so
    /// splitting them gains next to nothing.
    pub is_curved: &'a mut [bool],
    pub cut: Cut<'a>,
}

impl<S: Simd> ExtractToken for Features<'_, S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.region.token()
    }
}

impl<'a, S: Simd> Features<'a, S> {
    #[inline(always)]
    pub fn new(arena: Arena<'a, S>, layout: &Layout<'a>, dimensions: usize) -> Self {
        let count = layout.list.len();
        let is_curved = arena.filled(count, false);
        layout
            .list
            .iter()
            .filter_map(|feature| feature.over)
            .for_each(|over| is_curved[over] = true);
        let most_inputs = layout
            .inputs
            .iter()
            .chain(&layout.norm_rows)
            .map(|inputs| inputs.len())
            .max()
            .unwrap_or(0);
        Self {
            list: arena.bump.alloc_slice_copy(&layout.list),
            region: Region::new(arena, count, dimensions, 2 * count + 1),
            values: arena.filled(count, 0.0),
            blame: arena.filled(count, 0.0),
            is_curved,
            cut: Cut::new(arena, 2 * most_inputs + 1),
        }
    }

    /// Gives each feature its first range. Returns false if the rows cannot hold.
    #[simd]
    pub fn find_ranges(&mut self, lp: &mut Lp<'_, S>, layout: &Layout<'_>) -> Result<bool> {
        for (index, feature) in self.list.iter().enumerate() {
            let (mut low, mut high) = lp.range(feature.row);
            if let Some(over) = feature.over {
                let (row, divisor) = (self.list[over].row, &mut self.region.extents[over]);
                let smallest = 1e-9 * divisor.high.abs();
                if divisor.low <= smallest {
                    lp.is_seated = false;
                    if lp.vertex.minimise(&lp.rows, row).is_err() {
                        return Ok(false);
                    }
                    divisor.low = lp.least(row);
                    ensure!(
                        divisor.low > smallest,
                        key_of(layout, index),
                        "the ratio is unbounded: the bounds and rows let its denominator fall to {:.3}",
                        divisor.low
                    );
                }
                (low, high) = quotient((low, high), *divisor);
            }
            self.region.extents[index] = Extent { low, high, slack: 0.0 };
        }
        Ok(true)
    }

    #[inline(always)]
    pub fn evaluate(&mut self, lp: &Lp<'_, S>) {
        for (index, feature) in self.list.iter().enumerate() {
            let value = lp.value(feature.row);
            self.values[index] = feature.over.map_or(value, |over| value / self.values[over]);
        }
    }

    /// Confines a feature to the side of `at` that `sign` gives: 1 for above it, −1 for below.
    #[simd]
    pub fn confine(&mut self, lp: &mut Lp<'_, S>, index: usize, at: f64, sign: f64) {
        let (low, high) = if sign > 0.0 { (at, f64::INFINITY) } else { (f64::NEG_INFINITY, at) };
        self.region.extents[index].narrow(low, high);
        let Feature { row, over } = self.list[index];
        let Some(over) = over else { return lp.narrow(row, low, high) };
        // The denominator is positive, so u ≥ r is numerator − r × denominator ≥ 0.
        self.cut.clear();
        self.cut.add(row, sign);
        self.cut.add(self.list[over].row, -sign * at);
        lp.add_cut(&self.cut);
    }

    /// A ratio's range is held by cuts, which can leave the pool. This puts back those that the
    /// point last evaluated breaks, and returns whether there were any.
    #[inline(always)]
    pub fn confine_strays(&mut self, lp: &mut Lp<'_, S>) -> bool {
        let mut any = false;
        for index in 0..self.list.len() {
            let (value, extent) = (self.values[index], self.region.extents[index]);
            let (offset, room) =
                (value - extent.middle(), extent.width() * (0.5 + STRAYED) + 1e-9 * extent.size());
            if self.list[index].over.is_some() && offset.abs() > room {
                self.confine(lp, index, value.clamp(extent.low, extent.high), -offset.signum());
                any = true;
            }
        }
        any
    }
}

/// The range of a numerator over a positive divisor.
#[inline(always)]
pub fn quotient((low, high): (f64, f64), divisor: Extent) -> (f64, f64) {
    ((low / divisor.low).min(low / divisor.high), (high / divisor.low).max(high / divisor.high))
}

/// Where in the problem a ratio's denominator is first given.
fn key_of(layout: &Layout<'_>, feature: usize) -> String {
    let mut places = layout.inputs.iter().enumerate().filter_map(|(network, inputs)| {
        Some(format!(
            "networks[{network}].inputs[{}].over",
            inputs.iter().position(|&each| each == feature)?
        ))
    });
    places.next().unwrap_or_default()
}
