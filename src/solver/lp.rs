//! A node's linear programme: the problem's rows, the cost, and a pool of cuts.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::problem::Problem;
use super::rows::Rows;
use super::simplex::{Empty, Vertex};
use super::space::Space;

pub struct Lp<S: Simd> {
    pub rows: Rows<S>,
    pub vertex: Vertex<S>,
    /// The row of the objective. Its upper bound is the cut-off.
    pub cost: usize,
    /// A released row for any objective of the moment.
    pub probe: usize,
    cuts: Range<usize>,
}

impl<S: Simd> ExtractToken for Lp<S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.vertex.token()
    }
}

impl<S: Simd> Lp<S> {
    /// `extra` rows, from [`Self::first_extra_row`] on, are left for the caller to set before it
    /// builds the first vertex.
    #[simd]
    pub fn new(simd: S, problem: &Problem, space: &Space, extra: usize, cuts: usize) -> Self {
        let cost = Self::first_extra_row(problem, space) + extra;
        let count = cost + 2 + cuts;
        let mut rows = Rows::new(simd, count, space.dimensions);
        for (index, (&row, &(low, high))) in
            space.variable_rows.iter().zip(&space.bounds).enumerate()
        {
            rows.set(row, space.variable(index), space.sizes[index]);
            rows.narrow(row, low, high);
        }
        let mut form = vec![0.0; space.dimensions + 1];
        for (row, &index) in (problem.variables.len()..).zip(&space.open_rows) {
            let source = &problem.rows[index];
            space.express(&source.a, &mut form);
            rows.set(row, &form, space.magnitude(&source.a));
            rows.narrow(row, source.range().0, source.range().1);
        }
        space.express(&problem.objective, &mut form);
        rows.set(cost, &form, space.magnitude(&problem.objective));
        let cuts = cost + 2..rows.len();
        Self {
            vertex: Vertex::new(simd, count, space.dimensions),
            rows,
            cost,
            probe: cost + 1,
            cuts,
        }
    }

    pub fn first_extra_row(problem: &Problem, space: &Space) -> usize {
        problem.variables.len() + space.open_rows.len()
    }

    /// A programme of the same shape, to be filled by [`Self::copy_from`].
    #[inline(always)]
    pub fn blank(&self) -> Self {
        let (simd, count, dimensions) = (self.token(), self.rows.len(), self.vertex.basis.len());
        let (rows, vertex) =
            (Rows::new(simd, count, dimensions), Vertex::new(simd, count, dimensions));
        Self { rows, vertex, cost: self.cost, probe: self.probe, cuts: self.cuts.clone() }
    }

    #[inline(always)]
    pub fn copy_from(&mut self, other: &Self) {
        self.rows.copy_from(&other.rows);
        self.vertex.copy_from(&other.vertex);
    }

    /// Becomes a copy of `other` whose vertices are fit to hand out.
    #[inline(always)]
    pub fn copy_for_trial(&mut self, other: &Self) {
        self.copy_from(other);
        self.rows.draw_in(0..self.cost);
    }

    /// Minimises the cost up to `cutoff`, and writes the point with a trailing 1.
    #[inline(always)]
    pub fn solve(&mut self, cutoff: f64, point: &mut [f64]) -> Result<(), Empty> {
        self.rows.narrow(self.cost, f64::NEG_INFINITY, cutoff);
        self.vertex.minimise(&self.rows, self.cost)?;
        self.vertex.point(point);
        Ok(())
    }

    /// A row's form at the present vertex.
    #[inline(always)]
    pub fn value(&self, row: usize) -> f64 {
        self.rows.unscaled(row, self.vertex.values[row])
    }

    /// No point of the programme costs less.
    #[inline(always)]
    pub fn cost_bound(&mut self) -> f64 {
        let scaled = self.vertex.bound(&self.rows, self.cost, 1.0);
        self.rows.unscaled_bound(self.cost, 1.0, scaled)
    }

    /// Requires `form` ≥ 0, in place of the cut that is furthest from binding.
    #[inline(always)]
    pub fn add_cut(&mut self, form: &[f64], magnitude: f64) {
        let mut loosest = (None, f64::NEG_INFINITY);
        for row in self.cuts.clone() {
            let slack = self.vertex.values[row] - self.rows.low[row];
            if slack > loosest.1 && !self.vertex.basis.contains(&row) {
                loosest = (Some(row), slack);
            }
        }
        if let Some(row) = loosest.0 {
            self.rows.set(row, form, magnitude);
            self.rows.narrow(row, 0.0, f64::INFINITY);
            self.vertex.refresh(&self.rows, row);
        }
    }
}
