//! A dense simplex method in inequality form, dual and primal, on [`Rows`].
//!
//! The first rows are the coordinates themselves. A vertex is as many rows as there are dimensions,
//! each at one of its bounds. As every row has two bounds, any basis is dual feasible once each of
//! its rows sits on the right side. No claim rests on the tableau: [`Vertex::bound`] recomputes it
//! from the rows.

use std::hint::select_unpredictable as select;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::rows::{ROUNDING, Rows};
use crate::lanes::{Arena, Block, Lanes, Largest, Matrix, WIDTH, combine, splat, unrolled};

/// A row may be broken by this much, on its scale of ±1.
pub const FEASIBILITY: f64 = 1e-11;
const SMALLEST_PIVOT: f64 = 1e-9;
/// With this many dimensions, enough of the tableau is zero to pay for looking.
pub const SPARSE_FROM: usize = 16;

/// Proof that no point meets the rows.
#[derive(Debug)]
pub struct Empty;

/// What the primal method minimises: `sign` × a row, or × the ratio of two shifted rows.
#[derive(Clone, Copy)]
pub struct Goal {
    pub sign: f64,
    pub row: usize,
    /// The denominator's row, and what is added to the numerator and to the denominator.
    pub over: Option<(usize, [f64; 2])>,
    /// A step that cannot lower the numerator by this much is not taken.
    pub enough: f64,
}

pub struct Vertex<'a, S: Simd> {
    /// Each row as a combination of the basis rows.
    pub tableau: Matrix<'a, S>,
    /// Each row's scaled value.
    pub values: Lanes<'a, S>,
    pub basis: &'a mut [usize],
    /// 1 where a basis row sits at its low bound, −1 at its high bound.
    sides: &'a mut [f64],
    factors: &'a mut [f64],
}

impl<S: Simd> ExtractToken for Vertex<'_, S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.values.token()
    }
}

impl<'a, S: Simd> Vertex<'a, S> {
    #[inline(always)]
    pub fn new(arena: Arena<'a, S>, capacity: usize, dimensions: usize) -> Self {
        Self {
            tableau: arena.matrix(capacity, dimensions),
            values: arena.lanes(capacity),
            basis: arena.filled(dimensions, 0),
            sides: arena.filled(dimensions, 1.0),
            factors: arena.filled(dimensions, 0.0),
        }
    }

    #[inline(always)]
    pub fn copy_from(&mut self, other: &Self, bands: usize) {
        self.tableau.copy_from(&other.tableau, bands);
        self.values.copy_from(&other.values, bands);
        self.basis.copy_from_slice(other.basis);
        self.sides.copy_from_slice(other.sides);
    }

    /// Builds the tableau afresh, on as many of the `wanted` rows as are independent.
    #[simd]
    pub fn rebuild(&mut self, rows: &Rows<'_, S>, wanted: &[usize]) {
        let dimensions = self.basis.len();
        self.tableau.copy_from(&rows.a, rows.bands());
        // Until the next solve, `sides` marks the columns that may still be exchanged.
        for (column, (row, free)) in self.basis.iter_mut().zip(&mut *self.sides).enumerate() {
            (*row, *free) = (column, 1.0);
        }
        for &row in wanted.iter().filter(|&&row| row < dimensions) {
            self.sides[row] = 0.0;
        }
        for &row in wanted.iter().filter(|&&row| row >= dimensions) {
            let mut best = (0, 0.0);
            for (column, (entry, free)) in self.tableau.row(row).zip(&*self.sides).enumerate() {
                best = larger(best, (column, entry.abs() * free));
            }
            if best.1 > 1e-7 {
                self.pivot(rows, row, best.0, 0.0);
                self.sides[best.0] = 0.0;
            }
        }
    }

    /// Follows [`Rows::push`].
    #[inline(always)]
    pub fn push(&mut self, row: usize) {
        if row.is_multiple_of(WIDTH) {
            let zero = splat(self.token(), 0.0);
            self.tableau.band_mut(row / WIDTH).fill(zero);
            self.values.blocks[row / WIDTH] = zero;
        }
    }

    /// Follows [`Rows::swap_remove`], for a row that is not in the basis.
    #[inline(always)]
    pub fn swap_remove(&mut self, row: usize, last: usize) {
        self.tableau.move_row(last, row);
        self.values[row] = self.values[last];
        self.values[last] = 0.0;
        self.basis.iter_mut().for_each(|basic| *basic = select(*basic == last, row, *basic));
    }

    /// Minimises the row `objective` by the dual method, from the present basis.
    ///
    /// Returns false if rounding stalls it at a point that breaks some row. Bounds stay valid.
    #[simd]
    pub fn minimise(&mut self, rows: &Rows<'_, S>, objective: usize) -> Result<bool, Empty> {
        self.seat(rows, objective)?;
        self.resume(rows, objective)
    }

    /// As [`Self::minimise`], where only rows outside the basis have changed since it last ran.
    #[simd]
    pub fn resume(&mut self, rows: &Rows<'_, S>, objective: usize) -> Result<bool, Empty> {
        for step in 0..self.most_pivots() {
            let Some(row) = self.broken_row(rows, objective, step) else { return Ok(true) };
            let rising = self.values[row] < rows.low[row];
            let (side, target) = select(rising, (1.0, rows.low[row]), (-1.0, rows.high[row]));
            let Some(column) = self.cheapest_column(row, side, objective) else {
                let unreachable = self.bound(rows, row, -side) * side < target * side;
                return if unreachable { Err(Empty) } else { Ok(false) };
            };
            self.pivot(rows, row, column, target - self.values[row]);
            self.sides[column] = side;
        }
        Ok(false)
    }

    /// The primal method, from a feasible vertex. A ratio is lowered by Martos's rule: as
    /// numerator − r × denominator, with r the ratio at each vertex. Returns whether it moved.
    #[simd]
    pub fn improve(&mut self, rows: &Rows<'_, S>, goal: Goal) -> bool {
        let simd = self.token();
        for step in 0..self.most_pivots() {
            let (over, ratio) = goal.over.map_or((goal.row, 0.0), |(over, shifts)| {
                (over, (self.values[goal.row] + shifts[0]) / (self.values[over] + shifts[1]))
            });
            let mut best = (usize::MAX, goal.enough);
            let entries = self.tableau.row(goal.row).zip(self.tableau.row(over));
            let columns = entries.zip(&*self.sides).zip(&*self.basis);
            for (column, (((above, below), side), &row)) in columns.enumerate() {
                let reach = goal.sign * side * (rows.high[row] - rows.low[row]);
                best = larger(best, (column, (ratio * below - above) * reach));
            }
            let column = best.0;
            let Some(&side) = self.sides.get(column) else { return step > 0 };

            let mut first = Largest::new(simd);
            for (band, (value, (low, high))) in
                self.values.blocks.iter().zip(rows.bounds()).enumerate()
            {
                let rate = self.tableau.blocks[band * self.tableau.columns + column] * side;
                let room = rate.simd_gt(0.0).select(*high - *value, *value - *low);
                let moving = rate.abs().simd_gt(SMALLEST_PIVOT);
                let nearness = rate.abs() / (room.max(0.0) + FEASIBILITY);
                first.offer(moving.select(nearness, splat(simd, 0.0)));
            }
            let (row, _) = first.finish();
            let rising = self.tableau[(row, column)] * side > 0.0;
            let (side, target) = select(rising, (-1.0, rows.high[row]), (1.0, rows.low[row]));
            self.pivot(rows, row, column, target - self.values[row]);
            self.sides[column] = side;
        }
        true
    }

    /// A safe bound of a row's scaled value (Neumaier and Shcherbina, 2004): lower for a `sign`
    /// of 1, upper for −1.
    ///
    /// For any multipliers λ on the basis rows B, a · y = λ · By + (a − λB) · y. The first term is
    /// bounded by the ranges of the basis rows, and the second by Σ|a − λB|, since |y| ≤ 1.
    #[simd]
    pub fn bound(&mut self, rows: &Rows<'_, S>, row: usize, sign: f64) -> f64 {
        for (residual, coefficient) in self.factors.iter_mut().zip(rows.a.row(row)) {
            *residual = coefficient;
        }
        let (mut least, mut size) = (0.0, 1.0);
        for (multiplier, &basic) in self.tableau.row(row).zip(&*self.basis) {
            let end = select(sign * multiplier > 0.0, rows.low[basic], rows.high[basic]);
            least += sign * multiplier * end;
            size += multiplier.abs();
            if basic < self.basis.len() {
                self.factors[basic] -= multiplier * rows.a[(basic, basic)];
                continue;
            }
            for (residual, coefficient) in self.factors.iter_mut().zip(rows.a.row(basic)) {
                *residual -= multiplier * coefficient;
            }
        }
        let residual: f64 = self.factors.iter().map(|residual| residual.abs()).sum();
        sign * (least - residual - ROUNDING * size)
    }

    /// Reduced-cost tightening. The objective is at least its bound plus |dual| × the distance of
    /// any one basis row from its cheap end, so that distance is at most room / |dual|.
    #[inline(always)]
    pub fn narrow_by_duals(&mut self, rows: &mut Rows<'_, S>, objective: usize) {
        let room = rows.high[objective] - self.bound(rows, objective, 1.0);
        for (dual, &row) in self.tableau.row(objective).zip(&*self.basis) {
            let reach = room.max(0.0) / dual.abs() * (1.0 + 1e-5) + 1e-9;
            let (low, high) = (rows.low[row], rows.high[row]);
            rows.high[row] = select(dual > 0.0, high.min(low + reach), high);
            rows.low[row] = select(dual < 0.0, low.max(high - reach), low);
        }
    }

    #[inline(always)]
    fn most_pivots(&self) -> usize {
        100 + 40 * self.basis.len()
    }

    /// Puts each basis row on the side that lowers `objective`, and computes every row's value.
    #[inline(always)]
    fn seat(&mut self, rows: &Rows<'_, S>, objective: usize) -> Result<(), Empty> {
        let simd = self.token();
        let columns = self.sides.iter_mut().zip(&mut *self.factors).zip(&*self.basis);
        for (((side, end), &row), dual) in columns.zip(self.tableau.row(objective)) {
            let at_low = (dual > 0.0) | (dual == 0.0) & (*side >= 0.0);
            (*side, *end) = select(at_low, (1.0, rows.low[row]), (-1.0, rows.high[row]));
        }
        let mut overlap: Block<S> = splat(simd, 0.0);
        for (band, (value, (low, high))) in
            self.values.blocks.iter_mut().zip(rows.bounds()).enumerate()
        {
            *value = combine(simd, self.tableau.band(band), self.factors);
            overlap = overlap.max(*low - *high);
        }
        if overlap.reduce_max() > 0.0 { Err(Empty) } else { Ok(()) }
    }

    /// The row to bring into the basis: the most broken. The objective only rises, so its lower
    /// bound is passed over. Once the steps suggest a cycle, the choice goes round the broken rows.
    #[inline(always)]
    fn broken_row(&self, rows: &Rows<'_, S>, objective: usize, step: usize) -> Option<usize> {
        let mut worst = Largest::new(self.token());
        for (value, (low, high)) in self.values.blocks.iter().zip(rows.bounds()) {
            worst.offer((*low - *value).max(*value - *high));
        }
        let (row, most) = worst.finish();
        if most <= FEASIBILITY {
            return None;
        }
        let is_cycling = step > self.most_pivots() / 4;
        if !is_cycling && (row != objective || self.values[row] > rows.high[row]) {
            return Some(row);
        }
        let violation = |row: usize| {
            let below = if row == objective { 0.0 } else { rows.low[row] - self.values[row] };
            below.max(self.values[row] - rows.high[row])
        };
        let start = if is_cycling { step * step * 7919 } else { 0 };
        let mut broken = (0..rows.count)
            .map(|offset| (start + offset) % rows.count)
            .filter(|&row| violation(row) > FEASIBILITY);
        if is_cycling {
            broken.next()
        } else {
            broken.max_by(|&a, &b| violation(a).total_cmp(&violation(b)))
        }
    }

    /// The dual ratio test: the basis row whose release moves `row` by `side` at the least cost.
    #[inline(always)]
    fn cheapest_column(&self, row: usize, side: f64, objective: usize) -> Option<usize> {
        let mut best = (usize::MAX, 0.0);
        let columns = self.tableau.row(row).zip(self.tableau.row(objective)).zip(&*self.sides);
        for (column, ((entry, dual), basic_side)) in columns.enumerate() {
            let rate = entry * basic_side * side;
            // The small addition breaks ties in favour of the larger pivot.
            let gain = select(rate > SMALLEST_PIVOT, rate, 0.0) / (dual.abs() + 1e-13);
            best = larger(best, (column, gain));
        }
        (best.0 != usize::MAX).then_some(best.0)
    }

    /// Exchanges the basis row of `column` for `row`, whose value changes by `change`.
    #[simd]
    fn pivot(&mut self, rows: &Rows<'_, S>, row: usize, column: usize, change: f64) {
        let Self { tableau, values, basis, factors, .. } = self;
        let values = &mut values.blocks[..rows.bands()];
        unrolled!(basis.len(), dimensions => {
            eliminate(tableau.blocks, values, &mut factors[..dimensions], (row, column), change)
        });
        basis[column] = row;
    }
}

/// Gauss–Jordan elimination on one entry of a tableau, which is as wide as `factors`.
#[inline(always)]
fn eliminate<S: Simd>(
    tableau: &mut [Block<S>],
    values: &mut [Block<S>],
    factors: &mut [f64],
    (row, column): (usize, usize),
    change: f64,
) {
    let dimensions = factors.len();
    let band = &tableau[row / WIDTH * dimensions..][..dimensions];
    let inverse = 1.0 / band[column][row % WIDTH];
    for (factor, entries) in factors.iter_mut().zip(band) {
        *factor = entries[row % WIDTH];
    }
    for (band, value) in values.iter_mut().enumerate() {
        let entries = &mut tableau[band * dimensions..][..dimensions];
        let direction = entries[column] * inverse;
        if dimensions >= SPARSE_FROM && direction.simd_eq(0.0).all_true() {
            continue;
        }
        for (entry, factor) in entries.iter_mut().zip(&*factors) {
            *entry -= direction * *factor;
        }
        entries[column] = direction;
        *value += direction * change;
    }
}

/// Of two columns with their scores, the one with the larger score, or else the first.
#[inline(always)]
fn larger(first: (usize, f64), second: (usize, f64)) -> (usize, f64) {
    let is_second = second.1 > first.1;
    (select(is_second, second.0, first.0), if is_second { second.1 } else { first.1 })
}
