//! The space that the search works in: what is left of x after the equalities, scaled to ±1.
//!
//! A *form* is an affine function on that space: its coefficients, then its constant.

use bumpalo::Bump;
use bumpalo::collections::Vec;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::presolve::Presolved;
use super::problem::{Problem, Row};
use crate::lanes::{Arena, Block, WIDTH, add_scaled, dot, splat};

/// An equality with less than this share left after the earlier ones stays an ordinary row.
const SMALLEST_PIVOT: f64 = 1e-3;

/// A variable is its `centre` + `radius` × its own coordinate, unless an equality gives it a form.
#[derive(Clone, Copy)]
struct Placement {
    centre: f64,
    radius: f64,
    /// The size of the terms that its value comes from, which scales its rounding error.
    size: f64,
}

pub struct Space<'a> {
    /// The bounds of each variable, narrowed by what the rows imply.
    pub bounds: &'a [(f64, f64)],
    /// The variable of each coordinate.
    pub coordinates: Vec<'a, usize>,
    /// The other variables that have a row in the linear programme.
    pub dependents: &'a [usize],
    /// Each variable's row. The coordinates come first, then the cost, and then the dependents.
    pub variable_rows: &'a [usize],
    /// The row that all variables share which are fixed at zero.
    pub zero_row: Option<usize>,
    /// The rows that neither were eliminated nor follow from the bounds.
    pub open_rows: &'a [usize],
    placements: &'a mut [Placement],
    /// The variables that are not fixed at zero.
    live: &'a [usize],
    /// Those of them that are fixed at another value.
    constants: &'a [usize],
    /// The variables that an equality was solved for, with their forms.
    eliminated: Vec<'a, (usize, Vec<'a, f64>)>,
}

impl<'a> Space<'a> {
    pub fn new<S: Simd>(arena: Arena<'a, S>, problem: &Problem, presolved: &Presolved<'a>) -> Self {
        let (bump, bounds) = (arena.bump, presolved.bounds);
        let placements = bounds.iter().map(|&(low, high)| Placement {
            centre: (high + low) / 2.0,
            radius: (high - low) / 2.0,
            size: low.abs().max(high.abs()),
        });
        let (mut live, mut coordinates, mut constants) =
            (arena.vector(bounds.len()), arena.vector(bounds.len()), arena.vector(0));
        for (variable, &(low, high)) in
            bounds.iter().enumerate().filter(|(_, ends)| **ends != (0.0, 0.0))
        {
            live.push(variable);
            if high > low { coordinates.push(variable) } else { constants.push(variable) }
        }
        let mut space = Self {
            placements: bump.alloc_slice_fill_iter(placements),
            live: live.into_bump_slice(),
            bounds,
            constants: constants.into_bump_slice(),
            dependents: &[],
            zero_row: None,
            variable_rows: &[],
            open_rows: &[],
            coordinates,
            eliminated: Vec::new_in(bump),
        };
        let forms = arena.blocks(space.dimensions());
        let mut open_rows = Vec::with_capacity_in(problem.rows.len(), bump);
        for &(index, spread) in &presolved.rows {
            let row = &problem.rows[index];
            if !(row.min == row.max && space.eliminate(arena, forms, row, spread)) {
                open_rows.push(index);
            }
        }
        space.open_rows = open_rows.into_bump_slice();
        space.assign_rows(bump);
        space
    }

    pub fn dimensions(&self) -> usize {
        self.coordinates.len()
    }

    /// The first row of the linear programme after those of the variables and the cost.
    pub fn first_sum(&self) -> usize {
        self.dimensions() + 1 + self.dependents.len()
    }

    /// The first two variables that a sum weighs, apart from those that are fixed at zero.
    pub fn terms(&self, sum: &[f64]) -> [Option<usize>; 2] {
        let mut terms = self.live.iter().copied().filter(|&variable| sum[variable] != 0.0);
        [terms.next(), terms.next()]
    }

    /// Writes the coefficients of the forms of four sums. Returns their constants, and the sizes of
    /// their terms.
    #[simd]
    pub fn express<S: Simd>(
        &self,
        simd: S,
        sums: [&[f64]; WIDTH],
        forms: &mut [Block<S>],
    ) -> (Block<S>, Block<S>) {
        let count = self.placements.len();
        let sums = [&sums[0][..count], &sums[1][..count], &sums[2][..count], &sums[3][..count]];
        let (mut constant, mut magnitude) = (splat(simd, 0.0), splat(simd, 0.0));
        for (term, &variable) in forms.iter_mut().zip(&self.coordinates) {
            let placement = self.placements[variable];
            let coefficient = Block::from_fn(simd, |lane| sums[lane][variable]);
            *term = coefficient * placement.radius;
            constant += coefficient * placement.centre;
            magnitude += coefficient.abs() * placement.size;
        }
        for &variable in self.constants {
            let term = Block::from_fn(simd, |lane| sums[lane][variable])
                * self.placements[variable].centre;
            (constant, magnitude) = (constant + term, magnitude + term.abs());
        }
        for (variable, own) in &self.eliminated {
            let coefficient = Block::from_fn(simd, |lane| sums[lane][*variable]);
            if coefficient.simd_eq(0.0).all_true() {
                continue;
            }
            for (term, &factor) in forms[..self.dimensions()].iter_mut().zip(own) {
                *term += coefficient * factor;
            }
            constant += coefficient * own[self.dimensions()];
            magnitude += coefficient.abs() * self.placements[*variable].size;
        }
        (constant, magnitude)
    }

    /// Writes the x of a point.
    pub fn restore(&self, point: &[f64], x: &mut [f64]) {
        for (value, placement) in x.iter_mut().zip(&*self.placements) {
            *value = placement.centre;
        }
        for (coordinate, &variable) in point.iter().zip(&self.coordinates) {
            x[variable] += coordinate * self.placements[variable].radius;
        }
        for (variable, form) in &self.eliminated {
            x[*variable] = dot(form, point) + form[point.len()];
        }
        for (value, (low, high)) in x.iter_mut().zip(self.bounds) {
            *value = value.clamp(*low, *high);
        }
    }

    /// Solves an equality for its largest coordinate and substitutes that everywhere.
    fn eliminate<S: Simd>(
        &mut self,
        arena: Arena<'a, S>,
        forms: &mut [Block<S>],
        row: &Row,
        spread: f64,
    ) -> bool {
        let (bump, count) = (arena.bump, self.dimensions());
        let (constant, magnitude) = self.express(arena.simd, [&row.a; WIDTH], forms);
        let (form, magnitude) =
            (arena.filled(count + 1, constant[0] - row.range().0), magnitude[0]);
        form.iter_mut().zip(&forms[..count]).for_each(|(term, block)| *term = block[0]);
        let largest = (0..count).max_by(|&a, &b| form[a].abs().total_cmp(&form[b].abs()));
        let Some(pivot) = largest.filter(|&pivot| form[pivot].abs() > SMALLEST_PIVOT * spread)
        else {
            return false;
        };
        let variable = self.coordinates.remove(pivot);
        let (placement, mut own) =
            (&mut self.placements[variable], bumpalo::vec![in bump; 0.0; count + 1]);
        (own[pivot], own[count]) = (placement.radius, placement.centre);
        (placement.radius, placement.centre) = (0.0, 0.0);
        self.eliminated.push((variable, own));
        for (variable, own) in &mut self.eliminated {
            let (factor, size) = (-own[pivot] / form[pivot], &mut self.placements[*variable].size);
            // A variable near zero inherits the rounding of the larger ones in its equality.
            *size = size.max(factor.abs() * magnitude);
            add_scaled(own, factor, form);
            own.remove(pivot);
        }
        true
    }

    fn assign_rows(&mut self, bump: &'a Bump) {
        let (count, first) = (self.bounds.len(), self.dimensions() + 1);
        let (rows, mut dependents) =
            (bump.alloc_slice_fill_copy(count, usize::MAX), Vec::with_capacity_in(count, bump));
        self.coordinates.iter().enumerate().for_each(|(row, &variable)| rows[variable] = row);
        for (variable, row) in rows.iter_mut().enumerate().filter(|(_, row)| **row == usize::MAX) {
            let (next, is_zero) = (first + dependents.len(), self.bounds[variable] == (0.0, 0.0));
            *row = if is_zero { *self.zero_row.get_or_insert(next) } else { next };
            if *row == next {
                dependents.push(variable);
            }
        }
        (self.dependents, self.variable_rows) = (dependents.into_bump_slice(), rows);
    }
}
