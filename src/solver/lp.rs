//! A node's linear programme.
//!
//! Its fixed rows are the variables, the features and the cost. After them comes a pool of the
//! problem's own rows and of cuts. A row leaves the pool once the others imply it, and one of the
//! problem's comes back if a point breaks it. So the tableau holds little but what can bind.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::problem::Problem;
use super::rows::{ROUNDING, Rows, Scaling};
use super::simplex::{Empty, FEASIBILITY, Vertex};
use super::space::Space;
use crate::lanes::{Arena, Largest, WIDTH, combine, unrolled};

/// A row of the pool, with the scaled bounds that it came with.
#[derive(Clone, Copy, Default)]
pub struct Pooled {
    /// Its index among the problem's rows. A cut has none.
    given: Option<usize>,
    low: f64,
    high: f64,
}

/// What no node changes.
struct Statement<'a, S: Simd> {
    /// Of each fixed row.
    scalings: &'a [Scaling],
    given: Rows<'a, S>,
    given_scalings: &'a [Scaling],
    has_margins: bool,
    most_cuts: usize,
}

/// Σ weight × the form of a fixed row + `constant` ≥ 0.
pub struct Cut<'a> {
    terms: &'a mut [(usize, f64)],
    count: usize,
    constant: f64,
    /// The size of the terms that the constant came from.
    magnitude: f64,
}

impl<'a> Cut<'a> {
    pub fn new<S: Simd>(arena: Arena<'a, S>, most_terms: usize) -> Self {
        Self { terms: arena.filled(most_terms, (0, 0.0)), count: 0, constant: 0.0, magnitude: 0.0 }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        (self.count, self.constant, self.magnitude) = (0, 0.0, 0.0);
    }

    #[inline(always)]
    pub fn add(&mut self, row: usize, weight: f64) {
        self.terms[self.count] = (row, weight);
        self.count += usize::from(weight != 0.0);
    }

    #[inline(always)]
    pub fn add_constant(&mut self, constant: f64) {
        self.constant += constant;
        self.magnitude += constant.abs();
    }
}

pub struct Lp<'a, S: Simd> {
    pub rows: Rows<'a, S>,
    pub vertex: Vertex<'a, S>,
    /// The row of the objective, which is the last fixed one. Its upper bound is the cut-off.
    pub cost: usize,
    pub pool: &'a mut [Pooled],
    /// How many rows of the pool are cuts.
    pub cuts: usize,
    /// Whether the vertex was optimal when the bounds of its basis rows last changed.
    pub is_seated: bool,
    statement: &'a Statement<'a, S>,
    /// Room for a row's coefficients and for its entries in the tableau.
    sums: [&'a mut [f64]; 2],
}

impl<S: Simd> ExtractToken for Lp<'_, S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.vertex.token()
    }
}

impl<'a, S: Simd> Lp<'a, S> {
    /// `sums` are the coefficients on x of the fixed rows that follow the variables'.
    #[simd]
    pub fn new(
        arena: Arena<'a, S>,
        problem: &Problem,
        space: &Space<'_>,
        sums: &[&[f64]],
        most_cuts: usize,
    ) -> Self {
        let (dimensions, cost) = (space.dimensions(), space.row_variables.len() + sums.len());
        let capacity = cost + 1 + space.open_rows.len() + most_cuts;
        let (mut rows, scalings) =
            (Rows::new(arena, capacity, dimensions), arena.filled(cost + 1, Scaling::default()));
        let form = arena.filled(dimensions + 1, 0.0);
        for (scaling, &variable) in scalings.iter_mut().zip(space.row_variables) {
            let magnitude = space.express_variable(variable, form);
            *scaling = push_form(&mut rows, form, magnitude, space.bounds[variable]);
        }
        for (scaling, sum) in scalings[rows.count..]
            .iter_mut()
            .zip(sums.iter().chain([&problem.objective.as_slice()]))
        {
            let magnitude = space.express(sum, form);
            *scaling = push_form(&mut rows, form, magnitude, (f64::NEG_INFINITY, f64::INFINITY));
        }
        let mut given = Rows::new(arena, space.open_rows.len(), dimensions);
        let given_scalings = arena.filled(space.open_rows.len(), Scaling::default());
        for (scaling, &index) in given_scalings.iter_mut().zip(space.open_rows) {
            let magnitude = space.express(&problem.rows[index].a, form);
            *scaling = push_form(&mut given, form, magnitude, problem.rows[index].range());
        }
        let has_margins =
            scalings.iter().chain(&*given_scalings).any(|scaling| scaling.margin() > 0.0);
        let statement = Statement { scalings, given, given_scalings, has_margins, most_cuts };
        let mut lp = Self::with_rows(arena, rows, arena.bump.alloc(statement));
        for index in 0..space.open_rows.len() {
            let row = lp.rows.push();
            lp.copy_given(index, row);
        }
        lp.vertex.rebuild(&lp.rows, &[]);
        lp
    }

    #[inline(always)]
    fn with_rows(arena: Arena<'a, S>, rows: Rows<'a, S>, statement: &'a Statement<'a, S>) -> Self {
        let (dimensions, pooled) = (rows.a.columns, statement.given.count + statement.most_cuts);
        Self {
            vertex: Vertex::new(arena, statement.scalings.len() + pooled, dimensions),
            rows,
            cost: statement.scalings.len() - 1,
            pool: arena.filled(pooled, Pooled::default()),
            cuts: 0,
            is_seated: false,
            statement,
            sums: [arena.filled(dimensions, 0.0), arena.filled(dimensions, 0.0)],
        }
    }

    /// A programme of the same shape, to be filled by [`Self::copy_for_trial`].
    #[inline(always)]
    pub fn blank(&self, arena: Arena<'a, S>) -> Self {
        Self::with_rows(
            arena,
            Rows::new(arena, self.capacity(), self.rows.a.columns),
            self.statement,
        )
    }

    #[inline(always)]
    pub fn capacity(&self) -> usize {
        self.cost + 1 + self.pool.len()
    }

    #[inline(always)]
    pub fn pooled(&self) -> usize {
        self.rows.count - self.cost - 1
    }

    /// Becomes a copy of `other` whose vertices meet even very large rows as they were given.
    #[simd]
    pub fn copy_for_trial(&mut self, other: &Self) {
        self.rows.copy_from(&other.rows);
        self.vertex.copy_from(&other.vertex, other.rows.bands());
        self.pool[..other.pooled()].copy_from_slice(&other.pool[..other.pooled()]);
        (self.cuts, self.is_seated) = (other.cuts, other.is_seated && !self.statement.has_margins);
        if self.statement.has_margins {
            for row in 0..self.cost {
                self.rows.draw_in(row, self.scaling(row).margin());
            }
            for (row, pooled) in (self.cost + 1..self.rows.count).zip(&*self.pool) {
                let margin =
                    pooled.given.map(|index| self.statement.given_scalings[index].margin());
                self.rows.draw_in(row, margin.unwrap_or(0.0));
            }
        }
    }

    /// Minimises the cost up to `cutoff`.
    pub fn solve(&mut self, cutoff: f64) -> Result<(), Empty> {
        let (_, most) = self.scaling(self.cost).scaled(f64::NEG_INFINITY, cutoff);
        if most < self.rows.high[self.cost] {
            self.rows.high[self.cost] = most;
            self.is_seated = false;
        }
        loop {
            let is_optimal = if std::mem::take(&mut self.is_seated) {
                self.vertex.resume(&self.rows, self.cost)?
            } else {
                self.vertex.minimise(&self.rows, self.cost)?
            };
            if !is_optimal {
                // A small pivot can spoil the tableau for good.
                self.vertex.rebuild(&self.rows, &[]);
                self.vertex.minimise(&self.rows, self.cost)?;
            }
            if !self.recall_broken_row(self.token()) {
                self.is_seated = true;
                return Ok(());
            }
        }
    }

    #[inline(always)]
    pub fn scaling(&self, row: usize) -> Scaling {
        self.statement.scalings[row]
    }

    /// A fixed row's form at the present vertex.
    #[inline(always)]
    pub fn value(&self, row: usize) -> f64 {
        self.scaling(row).form(self.vertex.values[row])
    }

    /// The bounds of a fixed row's form.
    #[inline(always)]
    pub fn range(&self, row: usize) -> (f64, f64) {
        let scaling = self.scaling(row);
        (
            scaling.form(self.rows.low[row]) - scaling.rounding,
            scaling.form(self.rows.high[row]) + scaling.rounding,
        )
    }

    /// Requires `low` ≤ a fixed row's form ≤ `high`, on top of its present bounds.
    #[inline(always)]
    pub fn narrow(&mut self, row: usize, low: f64, high: f64) {
        self.rows.narrow(row, self.scaling(row).scaled(low, high));
        self.is_seated = false;
    }

    /// No point of the programme has less of a fixed row's form.
    #[inline(always)]
    pub fn least(&mut self, row: usize) -> f64 {
        let scaling = self.scaling(row);
        scaling.form(self.vertex.bound(&self.rows, row, 1.0)) - scaling.rounding
    }

    /// Writes the coordinates of the vertex.
    #[inline(always)]
    pub fn point(&self, point: &mut [f64]) {
        for (coordinate, value) in point.iter_mut().enumerate() {
            *value = self.vertex.values[coordinate];
        }
    }

    /// By how much the vertex meets a cut.
    #[inline(always)]
    pub fn surplus(&self, cut: &Cut<'_>) -> f64 {
        let terms = cut.terms[..cut.count].iter();
        terms.fold(cut.constant, |sum, &(row, weight)| sum + weight * self.value(row))
    }

    /// Adds a cut. Once there are enough, it replaces the one that is furthest from binding.
    pub fn add_cut(&mut self, cut: &Cut<'_>) {
        let Some(row) = self.room_for_cut() else { return };
        let [coefficients, entries] = std::mem::take(&mut self.sums);
        unrolled!(coefficients.len(), dimensions => {
            self.write_cut(row, cut, &mut coefficients[..dimensions], &mut entries[..dimensions])
        });
        self.sums = [coefficients, entries];
    }

    /// Makes `row` the cut, in the rows and in the tableau. The slices are room for the two.
    #[inline(always)]
    fn write_cut(
        &mut self,
        row: usize,
        cut: &Cut<'_>,
        coefficients: &mut [f64],
        entries: &mut [f64],
    ) {
        let dimensions = coefficients.len();
        let (mut offset, mut rounding, mut value) = (cut.constant, ROUNDING * cut.magnitude, 0.0);
        coefficients.fill(0.0);
        entries.fill(0.0);
        for &(source, weight) in &cut.terms[..cut.count] {
            let scaling = self.statement.scalings[source];
            let (factor, start, lane) =
                (weight * scaling.scale, source / WIDTH * dimensions, source % WIDTH);
            offset += weight * scaling.offset;
            rounding += weight.abs() * scaling.rounding;
            value += factor * self.vertex.values[source];
            for (sums, matrix) in
                [(&mut *coefficients, &self.rows.a), (&mut *entries, &self.vertex.tableau)]
            {
                for (sum, block) in sums.iter_mut().zip(&matrix.blocks[start..start + dimensions]) {
                    *sum += factor * block[lane];
                }
            }
        }
        let scaling = Scaling::new(coefficients, offset, rounding);
        let (inverse, (low, high)) = (1.0 / scaling.scale, scaling.scaled(0.0, f64::INFINITY));
        self.rows.set(row, coefficients, scaling.scale);
        self.rows.narrow(row, (low, high));
        for (entry, sum) in self.vertex.tableau.row_mut(row).zip(&*entries) {
            *entry = sum * inverse;
        }
        self.vertex.values[row] = value * inverse;
        self.pool[row - self.cost - 1] = Pooled { given: None, low, high };
        // Crossed bounds are found when the vertex is seated.
        self.is_seated &= low <= 1.0;
    }

    /// Takes out of the pool each row whose own bounds the others have been found to imply.
    pub fn drop_implied_rows(&mut self) {
        for position in (0..self.pooled()).rev() {
            let (row, pooled) = (self.cost + 1 + position, self.pool[position]);
            let is_implied =
                (self.rows.low[row] > pooled.low) & (self.rows.high[row] < pooled.high);
            if is_implied
                && self.rows.low[row] <= self.rows.high[row]
                && !self.vertex.basis.contains(&row)
            {
                self.cuts -= usize::from(pooled.given.is_none());
                self.pool[position] = self.pool[self.pooled() - 1];
                self.rows.swap_remove(row);
                self.vertex.swap_remove(row, self.rows.count);
            }
        }
    }

    #[inline(always)]
    fn room_for_cut(&mut self) -> Option<usize> {
        if self.cuts < self.statement.most_cuts {
            self.cuts += 1;
            return Some(self.push());
        }
        let mut loosest = (None, f64::NEG_INFINITY);
        for (row, pooled) in (self.cost + 1..self.rows.count).zip(&*self.pool) {
            let slack = self.vertex.values[row] - self.rows.low[row];
            if pooled.given.is_none() && slack > loosest.1 && !self.vertex.basis.contains(&row) {
                loosest = (Some(row), slack);
            }
        }
        loosest.0
    }

    #[inline(always)]
    fn push(&mut self) -> usize {
        let row = self.rows.push();
        self.vertex.push(row);
        row
    }

    #[inline(always)]
    fn copy_given(&mut self, index: usize, row: usize) {
        let given = &self.statement.given;
        for (entry, coefficient) in self.rows.a.row_mut(row).zip(given.a.row(index)) {
            *entry = coefficient;
        }
        let (low, high) = (given.low[index], given.high[index]);
        (self.rows.low[row], self.rows.high[row]) = (low, high);
        // A bound that the whole space meets is implied from the start.
        let open = |bound: f64| if bound.abs() > 1.0 { 2.0 * bound } else { bound };
        self.pool[row - self.cost - 1] =
            Pooled { given: Some(index), low: open(low), high: open(high) };
    }

    /// Brings back the row of the problem that the vertex breaks most, if it has left the pool.
    #[simd]
    fn recall_broken_row(&mut self, simd: S) -> bool {
        let given = &self.statement.given;
        if self.pooled() - self.cuts == given.count {
            return false;
        }
        let mut worst = Largest::new(simd);
        for (coordinate, value) in self.sums[0].iter_mut().enumerate() {
            *value = self.vertex.values[coordinate];
        }
        for (band, (low, high)) in given.bounds().enumerate() {
            let values = combine(simd, given.a.band(band), self.sums[0]);
            worst.offer((*low - values).max(values - *high));
        }
        let (index, violation) = worst.finish();
        if violation <= FEASIBILITY
            || self.pool[..self.pooled()].iter().any(|pooled| pooled.given == Some(index))
        {
            return false;
        }
        let row = self.push();
        self.copy_given(index, row);
        for column in 0..self.rows.a.columns {
            let terms = given.a.row(index).enumerate();
            self.vertex.tableau[(row, column)] =
                terms.map(|(coordinate, a)| a * self.vertex.tableau[(coordinate, column)]).sum();
        }
        true
    }
}

/// Adds a form as a row within bounds. `magnitude` is the size of the terms that it came from.
#[simd]
fn push_form<S: Simd>(
    rows: &mut Rows<'_, S>,
    form: &[f64],
    magnitude: f64,
    (low, high): (f64, f64),
) -> Scaling {
    let (coefficients, constant) = form.split_at(form.len() - 1);
    let (row, scaling) =
        (rows.push(), Scaling::new(coefficients, constant[0], ROUNDING * magnitude));
    rows.set(row, coefficients, scaling.scale);
    rows.narrow(row, scaling.scaled(low, high));
    scaling
}
