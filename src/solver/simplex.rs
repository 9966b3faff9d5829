//! A dense simplex method in inequality form, dual and primal, on [`Rows`].
//!
//! A vertex is as many rows as there are dimensions, each at one of its bounds. As every row has
//! two bounds, any basis is dual feasible once each of its rows sits on the right side.
//! No claim rests on the tableau: [`Vertex::bound`] recomputes it from the rows.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::rows::Rows;
use crate::lanes::{Block, Lanes, Largest, Matrix, combine, splat};

/// A row may be broken by this much, on its scale of ±1.
const FEASIBILITY: f64 = 1e-11;
const SMALLEST_PIVOT: f64 = 1e-9;
/// Covers the rounding in a bound, relative to the size of its multipliers.
const ROUNDING: f64 = 1e-13;
/// With this many dimensions, enough of the tableau is zero to pay for looking.
const SPARSE_FROM: usize = 16;

/// Proof that no point meets the rows.
#[derive(Debug)]
pub struct Empty;

pub struct Vertex<S: Simd> {
    simd: S,
    /// Each row as a combination of the basis rows.
    pub tableau: Matrix<S>,
    /// Each row's scaled value.
    pub values: Lanes<S>,
    pub basis: Vec<usize>,
    /// 1 where a basis row sits at its low bound, −1 at its high bound.
    sides: Vec<f64>,
    factors: Vec<f64>,
    gathered: Vec<f64>,
    residuals: Vec<Block<S>>,
}

impl<S: Simd> ExtractToken for Vertex<S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.simd
    }
}

impl<S: Simd> Vertex<S> {
    #[inline(always)]
    pub fn new(simd: S, count: usize, dimensions: usize) -> Self {
        Self {
            simd,
            tableau: Matrix::zeros(simd, count, dimensions),
            values: Lanes::zeros(simd, count),
            basis: (0..dimensions).collect(),
            sides: vec![1.0; dimensions],
            factors: vec![0.0; dimensions],
            gathered: vec![0.0; dimensions * (dimensions + 2)],
            residuals: vec![splat(simd, 0.0); dimensions],
        }
    }

    #[inline(always)]
    pub fn copy_from(&mut self, other: &Self) {
        self.tableau.copy_from(&other.tableau);
        self.values.copy_from(&other.values);
        self.basis.copy_from_slice(&other.basis);
        self.sides.copy_from_slice(&other.sides);
    }

    /// Writes the point, with a trailing 1.
    #[inline(always)]
    pub fn point(&self, point: &mut [f64]) {
        let dimensions = self.basis.len();
        for (coordinate, value) in point[..dimensions].iter_mut().enumerate() {
            *value = self.values[coordinate];
        }
        point[dimensions] = 1.0;
    }

    /// Builds the tableau afresh, on as many of the `wanted` rows as are independent.
    #[simd]
    pub fn rebuild(&mut self, rows: &Rows<S>, wanted: &[usize]) {
        let dimensions = self.basis.len();
        self.tableau.copy_from(&rows.a);
        // Until the next solve, `sides` marks the columns that may still be exchanged.
        for (column, (row, free)) in self.basis.iter_mut().zip(&mut self.sides).enumerate() {
            (*row, *free) = (column, 1.0);
        }
        for &row in wanted.iter().filter(|&&row| row < dimensions) {
            self.sides[row] = 0.0;
        }
        for &row in wanted.iter().filter(|&&row| row >= dimensions) {
            let mut best = (0, 0.0);
            for (column, (entry, free)) in self.tableau.row(row).zip(&self.sides).enumerate() {
                if entry.abs() * free > best.1 {
                    best = (column, entry.abs());
                }
            }
            if best.1 > 1e-7 {
                self.pivot(row, best.0, 0.0);
                self.sides[best.0] = 0.0;
            }
        }
    }

    /// Brings the tableau up to date after `row`, which is not in the basis, was set anew.
    #[inline(always)]
    pub fn refresh(&mut self, rows: &Rows<S>, row: usize) {
        self.factors.fill(0.0);
        let mut value = 0.0;
        for (coordinate, coefficient) in rows.a.row(row).enumerate() {
            for (sum, entry) in self.factors.iter_mut().zip(self.tableau.row(coordinate)) {
                *sum += coefficient * entry;
            }
            value += coefficient * self.values[coordinate];
        }
        for (entry, sum) in self.tableau.row_mut(row).zip(&self.factors) {
            *entry = *sum;
        }
        self.values[row] = value;
    }

    /// Minimises the row `objective` by the dual method, from the present basis.
    ///
    /// If rounding stalls it, it stops at a point that breaks some row. Bounds stay valid.
    #[simd]
    pub fn minimise(&mut self, rows: &Rows<S>, objective: usize) -> Result<(), Empty> {
        self.seat(rows, objective)?;
        for step in 0..self.most_pivots() {
            let Some(row) = self.broken_row(rows, objective, step) else { break };
            let rising = self.values[row] < rows.low[row];
            let (side, target) = if rising { (1.0, rows.low[row]) } else { (-1.0, rows.high[row]) };
            let Some(column) = self.cheapest_column(row, side, objective) else {
                let unreachable = self.bound(rows, row, -side) * side < target * side;
                return if unreachable { Err(Empty) } else { Ok(()) };
            };
            self.pivot(row, column, target - self.values[row]);
            self.sides[column] = side;
        }
        Ok(())
    }

    /// Minimises `sign` × the row `objective` by the primal method, from a feasible vertex.
    /// Stops once no single step could gain `enough`. Returns whether it moved.
    #[simd]
    pub fn walk(&mut self, rows: &Rows<S>, objective: usize, sign: f64, enough: f64) -> bool {
        for step in 0..self.most_pivots() {
            let mut best = (usize::MAX, enough);
            let columns = self.tableau.row(objective).zip(&self.sides).zip(&self.basis);
            for (column, ((entry, side), &row)) in columns.enumerate() {
                let gain = -sign * entry * side * (rows.high[row] - rows.low[row]);
                if gain > best.1 {
                    best = (column, gain);
                }
            }
            let column = best.0;
            let Some(&side) = self.sides.get(column) else { return step > 0 };

            let mut first = Largest::new(self.simd);
            for (band, (value, (low, high))) in
                self.values.blocks.iter().zip(rows.bounds()).enumerate()
            {
                let rate = self.tableau.band(band)[column] * side;
                let room = rate.simd_gt(0.0).select(*high - *value, *value - *low);
                let moving = rate.abs().simd_gt(SMALLEST_PIVOT);
                let nearness = rate.abs() / (room.max(0.0) + FEASIBILITY);
                first.offer(moving.select(nearness, splat(self.simd, 0.0)));
            }
            let (row, _) = first.finish();
            let rising = self.tableau[(row, column)] * side > 0.0;
            let target = if rising { rows.high[row] } else { rows.low[row] };
            self.pivot(row, column, target - self.values[row]);
            self.sides[column] = if rising { -1.0 } else { 1.0 };
        }
        true
    }

    /// A sure bound of a row's scaled value: lower for a `sign` of 1, upper for −1.
    ///
    /// It combines the basis rows with the tableau's multipliers, and charges in full for
    /// whatever that combination leaves of the row.
    #[inline(always)]
    pub fn bound(&mut self, rows: &Rows<S>, row: usize, sign: f64) -> f64 {
        for (residual, coefficient) in self.factors.iter_mut().zip(rows.a.row(row)) {
            *residual = coefficient;
        }
        let (mut least, mut size) = (0.0, 1.0);
        for (multiplier, &basic) in self.tableau.row(row).zip(&self.basis) {
            let end = if sign * multiplier > 0.0 { rows.low[basic] } else { rows.high[basic] };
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

    /// Narrows every row to what the ranges of the basis rows imply. Returns how far a row of
    /// the tableau can be from the true one, anywhere in the space.
    #[simd]
    pub fn narrow_all(&mut self, rows: &mut Rows<S>) -> f64 {
        let simd = self.simd;
        let dimensions = self.basis.len();
        let (middles, rest) = self.gathered.split_at_mut(dimensions);
        let (radii, coefficients) = rest.split_at_mut(dimensions);
        for (position, &row) in self.basis.iter().enumerate() {
            middles[position] = (rows.high[row] + rows.low[row]) * 0.5;
            radii[position] = (rows.high[row] - rows.low[row]) * 0.5 + ROUNDING;
            let gathered = &mut coefficients[position * dimensions..];
            if row < dimensions {
                gathered[row] = rows.a[(row, row)];
            } else {
                gathered
                    .iter_mut()
                    .zip(rows.a.row(row))
                    .for_each(|(gathered, coefficient)| *gathered = coefficient);
            }
        }
        let residuals = &mut self.residuals[..dimensions];
        let mut worst = splat(simd, 0.0);
        for band in 0..rows.bands() {
            let entries = self.tableau.band(band);
            let (mut middle, mut radius) = (splat(simd, 0.0), splat(simd, 0.0));
            for (residual, coefficient) in residuals.iter_mut().zip(rows.a.band(band)) {
                *residual = *coefficient;
            }
            for (position, (&entry, &row)) in entries.iter().zip(&self.basis).enumerate() {
                middle += entry * middles[position];
                radius += entry.abs() * radii[position];
                let coefficients = &coefficients[position * dimensions..][..dimensions];
                // With many variables, most basis rows are single coordinates at a bound.
                if row < dimensions {
                    residuals[row] -= entry * coefficients[row];
                } else if dimensions < SPARSE_FROM || !entry.simd_eq(0.0).all_true() {
                    for (residual, coefficient) in residuals.iter_mut().zip(coefficients) {
                        *residual -= entry * *coefficient;
                    }
                }
            }
            let mut error = splat(simd, ROUNDING);
            for (residual, entry) in residuals.iter().zip(entries) {
                error += residual.abs() + entry.abs() * ROUNDING;
            }
            worst = worst.max(error);
            // The margin keeps an implied bound from standing in for the rows that imply it.
            let radius = radius * (1.0 + 1e-5) + error + 1e-9;
            let in_use = rows.in_use(band);
            let (low, high) = (rows.low.blocks[band], rows.high.blocks[band]);
            rows.low.blocks[band] = in_use.select(low.max(middle - radius), low);
            rows.high.blocks[band] = in_use.select(high.min(middle + radius), high);
        }
        worst.reduce_max()
    }

    /// Narrows each basis row to how far it can move before `objective` passes its upper bound.
    #[inline(always)]
    pub fn narrow_by_duals(&mut self, rows: &mut Rows<S>, objective: usize) {
        let room = rows.high[objective] - self.bound(rows, objective, 1.0);
        for (dual, &row) in self.tableau.row(objective).zip(&self.basis) {
            let reach = room.max(0.0) / dual.abs() * (1.0 + 1e-5) + 1e-9;
            if dual > 0.0 {
                rows.high[row] = rows.high[row].min(rows.low[row] + reach);
            } else if dual < 0.0 {
                rows.low[row] = rows.low[row].max(rows.high[row] - reach);
            }
        }
    }

    #[inline(always)]
    fn most_pivots(&self) -> usize {
        100 + 40 * self.basis.len()
    }

    /// Puts each basis row on the side that lowers `objective`, and computes every row's value.
    #[inline(always)]
    fn seat(&mut self, rows: &Rows<S>, objective: usize) -> Result<(), Empty> {
        for (column, (dual, &row)) in self.tableau.row(objective).zip(&self.basis).enumerate() {
            let at_low = dual > 0.0 || dual == 0.0 && self.sides[column] >= 0.0;
            (self.sides[column], self.factors[column]) =
                if at_low { (1.0, rows.low[row]) } else { (-1.0, rows.high[row]) };
        }
        let mut overlap: Block<S> = splat(self.simd, 0.0);
        for (band, (value, (low, high))) in
            self.values.blocks.iter_mut().zip(rows.bounds()).enumerate()
        {
            *value = combine(self.simd, self.tableau.band(band), &self.factors);
            overlap = overlap.max(*low - *high);
        }
        if overlap.reduce_max() > 0.0 { Err(Empty) } else { Ok(()) }
    }

    /// The row to bring into the basis: the most broken. The objective only rises, so its lower
    /// bound is passed over. Once the steps suggest a cycle, the choice goes round the broken rows.
    #[inline(always)]
    fn broken_row(&self, rows: &Rows<S>, objective: usize, step: usize) -> Option<usize> {
        let violation = |row: usize| {
            let below = if row == objective { 0.0 } else { rows.low[row] - self.values[row] };
            below.max(self.values[row] - rows.high[row])
        };
        let mut worst = Largest::new(self.simd);
        for (value, (low, high)) in self.values.blocks.iter().zip(rows.bounds()) {
            worst.offer((*low - *value).max(*value - *high));
        }
        let mut row = worst.finish().0;
        if violation(row) <= FEASIBILITY && row != objective {
            return None;
        }
        if step > self.most_pivots() / 4 {
            let start = step * step * 7919;
            return (0..rows.len())
                .map(|offset| (start + offset) % rows.len())
                .find(|&row| violation(row) > FEASIBILITY);
        }
        if violation(row) <= FEASIBILITY {
            row = (0..rows.len()).max_by(|&a, &b| violation(a).total_cmp(&violation(b)))?;
        }
        (violation(row) > FEASIBILITY).then_some(row)
    }

    /// The dual ratio test: the basis row whose release moves `row` by `side` at the least cost.
    #[inline(always)]
    fn cheapest_column(&self, row: usize, side: f64, objective: usize) -> Option<usize> {
        let mut best = (None, f64::INFINITY);
        let columns = self.tableau.row(row).zip(self.tableau.row(objective)).zip(&self.sides);
        for (column, ((entry, dual), basic_side)) in columns.enumerate() {
            let rate = entry * basic_side * side;
            // The small addition breaks ties in favour of the larger pivot.
            let ratio = (dual.abs() + 1e-13) / rate;
            if rate > SMALLEST_PIVOT && ratio < best.1 {
                best = (Some(column), ratio);
            }
        }
        best.0
    }

    /// Exchanges the basis row of `column` for `row`, whose value changes by `change`.
    #[inline(always)]
    fn pivot(&mut self, row: usize, column: usize, change: f64) {
        let inverse = 1.0 / self.tableau[(row, column)];
        for (factor, entry) in self.factors.iter_mut().zip(self.tableau.row(row)) {
            *factor = entry;
        }
        for (band, value) in self.values.blocks.iter_mut().enumerate() {
            let entries = self.tableau.band_mut(band);
            let direction = entries[column] * inverse;
            if self.basis.len() >= SPARSE_FROM && direction.simd_eq(0.0).all_true() {
                continue;
            }
            for (entry, factor) in entries.iter_mut().zip(&self.factors) {
                *entry -= direction * *factor;
            }
            entries[column] = direction;
            *value += direction * change;
        }
        self.basis[column] = row;
    }
}
