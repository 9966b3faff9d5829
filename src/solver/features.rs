//! The features at a node: their values, their region, and their share of the cuts' error.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::cut::Cut;
use super::layout::{Feature, Layout};
use super::lp::Lp;
use super::simplex::Goal;
use crate::error::{Result, ensure};
use crate::lanes::{Arena, larger, smaller};
use crate::network::{Extent, Region};

/// A point is outside a ratio's range if it passes an end by this share of the range.
const STRAYED: f64 = 0.01;
const NARROW: f64 = 3.0;

pub struct Features<'a, S: Simd> {
    pub list: &'a [Feature],
    /// It has a coordinate for each feature.
    pub region: Region<'a, S>,
    /// Of the tracked ones, at the point last evaluated.
    pub values: &'a mut [f64],
    /// Each one's share of the error of the last cuts.
    pub blame: &'a mut [f64],
    /// Whether a tanh weighs it or a ratio is divided by it. Splitting the others gains next to
    /// nothing.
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
    /// Gives each feature its first range, on a programme that was solved.
    #[simd]
    pub fn new(arena: Arena<'a, S>, layout: &Layout<'a>, lp: &Lp<'a, S>) -> Result<Self> {
        let count = layout.features.len() + layout.neurons.len();
        let mut list = arena.vector(count);
        list.extend(layout.features.iter().chain(&layout.neurons));
        let list: &[Feature] = list.into_bump_slice();
        let region = Region::new(arena, count, layout.features.len(), lp.tableau.dimensions);
        let is_curved = arena.filled(count, false);
        for (index, feature) in list.iter().enumerate() {
            let (mut low, mut high) = lp.range(feature.row);
            if let Some(over) = feature.over {
                let divisor = &mut region.extents[over];
                let smallest = 1e-9 * divisor.high.abs();
                if divisor.low <= smallest {
                    divisor.low = least(arena, lp, list[over].row);
                    ensure!(
                        divisor.low > smallest,
                        layout.key_of(index),
                        "the ratio is unbounded: the bounds and rows let its denominator fall to {:.3}",
                        divisor.low
                    );
                }
                ((low, high), is_curved[over]) = (quotient((low, high), *divisor), true);
            }
            region.extents[index] = Extent { low, high, slack: 0.0 };
        }
        let (values, blame) = arena.filled(2 * count, 0.0).split_at_mut(count);
        Ok(Self {
            list,
            region,
            values,
            blame,
            is_curved,
            cut: Cut::new(arena, layout.most_terms()),
        })
    }

    /// Those that the region's zonotopes hold, which are all but the neurons.
    #[inline(always)]
    pub fn tracked(&self) -> &'a [Feature] {
        &self.list[..self.region.tracked]
    }

    #[inline(always)]
    pub fn evaluate(&mut self, lp: &Lp<'_, S>) {
        for (index, feature) in self.tracked().iter().enumerate() {
            let value = lp.value(feature.row);
            self.values[index] = feature.over.map_or(value, |over| value / self.values[over]);
        }
    }

    /// Whether McCormick planes on the denominators' present ranges are close enough to cut.
    pub fn are_divisors_narrow(&self) -> bool {
        let mut divisors =
            self.tracked().iter().filter_map(|feature| Some(self.region.extents[feature.over?]));
        divisors.all(|divisor| divisor.high < NARROW * divisor.low)
    }

    /// Confines a feature to the side of `at` that `sign` gives: 1 for above it, −1 for below.
    pub fn confine(&mut self, lp: &mut Lp<'_, S>, index: usize, at: f64, sign: f64) {
        let (low, high) = if sign > 0.0 { (at, f64::INFINITY) } else { (f64::NEG_INFINITY, at) };
        self.region.extents[index].narrow(low, high);
        let Feature { row, over } = self.list[index];
        let Some(over) = over else { return lp.narrow(row, low, high) };
        // The denominator is positive, so u ≥ r is numerator − r × denominator ≥ 0.
        self.cut.clear();
        self.cut.add(row, sign);
        self.cut.add(self.list[over].row, -sign * at);
        lp.add_cut(&mut self.cut, f64::INFINITY);
    }

    /// A ratio's range is held by cuts, which can leave the pool. This puts back those that the
    /// point last evaluated breaks, and returns whether there were any.
    #[inline(always)]
    pub fn confine_strays(&mut self, lp: &mut Lp<'_, S>) -> bool {
        let mut any = false;
        let list = self.tracked();
        for index in (0..list.len()).filter(|&index| list[index].over.is_some()) {
            let (value, extent) = (self.values[index], self.region.extents[index]);
            let offset = value - extent.middle();
            if offset.abs() > extent.width() * (0.5 + STRAYED) + 1e-9 * extent.size() {
                self.confine(
                    lp,
                    index,
                    if offset > 0.0 { extent.high } else { extent.low },
                    -offset.signum(),
                );
                any = true;
            }
        }
        any
    }
}

/// The range of a numerator over a positive divisor.
#[inline(always)]
pub fn quotient((low, high): (f64, f64), divisor: Extent) -> (f64, f64) {
    (
        smaller(low / divisor.low, low / divisor.high),
        larger(high / divisor.low, high / divisor.high),
    )
}

/// No point of a solved programme has less of a fixed row's form.
fn least<'a, S: Simd>(arena: Arena<'a, S>, lp: &Lp<'a, S>, row: usize) -> f64 {
    let mut tableau = lp.tableau.blank(arena, 0);
    lp.copy_closed(&mut tableau);
    tableau.improve(arena.simd, Goal { sign: 1.0, row, over: None, enough: 1e-13 });
    lp.scaling(row).range([tableau.least_at(arena.simd, tableau.places[row], 1.0), 0.0]).0
}
