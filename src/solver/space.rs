//! The space that the search works in: what is left of x after the equalities, scaled to ±1.
//!
//! A *form* is an affine function on that space: its coefficients, then its constant.

use bumpalo::Bump;
use bumpalo::collections::Vec;

use super::presolve::Presolved;
use super::problem::{Problem, Row};
use crate::lanes::{add_scaled, dot};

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
    /// The variable of each of the first rows of the linear programme: those that are coordinates,
    /// and then the others. All that are fixed at zero share one row.
    pub row_variables: &'a [usize],
    pub variable_rows: &'a [usize],
    /// The rows that neither were eliminated nor follow from the bounds.
    pub open_rows: &'a [usize],
    placements: &'a mut [Placement],
    /// The variables that are not fixed at zero.
    live: &'a [usize],
    /// The variable of each coordinate.
    coordinates: Vec<'a, usize>,
    /// The variables that an equality was solved for, with their forms.
    eliminated: Vec<'a, (usize, Vec<'a, f64>)>,
}

impl<'a> Space<'a> {
    pub fn new(bump: &'a Bump, problem: &Problem, presolved: &Presolved<'a>) -> Self {
        let bounds = presolved.bounds;
        let placements = bounds.iter().map(|&(low, high)| Placement {
            centre: (high + low) / 2.0,
            radius: (high - low) / 2.0,
            size: low.abs().max(high.abs()),
        });
        let mut live = Vec::with_capacity_in(bounds.len(), bump);
        live.extend((0..bounds.len()).filter(|&index| bounds[index] != (0.0, 0.0)));
        let mut space = Self {
            placements: bump.alloc_slice_fill_iter(placements),
            live: live.into_bump_slice(),
            bounds,
            row_variables: &[],
            variable_rows: &[],
            open_rows: &[],
            coordinates: Vec::with_capacity_in(bounds.len(), bump),
            eliminated: Vec::new_in(bump),
        };
        space
            .coordinates
            .extend((0..bounds.len()).filter(|&index| space.placements[index].radius > 0.0));
        let mut open_rows = Vec::with_capacity_in(problem.rows.len(), bump);
        for &(index, spread) in &presolved.rows {
            let row = &problem.rows[index];
            if !(row.min == row.max && space.eliminate(bump, row, spread)) {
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

    /// Writes the form of `coefficients` · x, and returns the size of its terms.
    pub fn express(&self, coefficients: &[f64], form: &mut [f64]) -> f64 {
        let (mut constant, mut magnitude) = (0.0, 0.0);
        for &variable in self.live {
            let (coefficient, placement) = (coefficients[variable], &self.placements[variable]);
            constant += coefficient * placement.centre;
            magnitude += coefficient.abs() * placement.size;
        }
        for (term, &variable) in form.iter_mut().zip(&self.coordinates) {
            *term = coefficients[variable] * self.placements[variable].radius;
        }
        form[self.dimensions()] = constant;
        for (variable, own) in &self.eliminated {
            add_scaled(form, coefficients[*variable], own);
        }
        magnitude
    }

    /// As [`Self::express`], for one variable.
    pub fn express_variable(&self, variable: usize, form: &mut [f64]) -> f64 {
        let (placement, row) = (self.placements[variable], self.variable_rows[variable]);
        if let Some((_, own)) = self.eliminated.iter().find(|(index, _)| *index == variable) {
            form.copy_from_slice(own);
        } else {
            form.fill(0.0);
            form[row.min(self.dimensions())] = placement.radius;
            form[self.dimensions()] = placement.centre;
        }
        placement.size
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
    fn eliminate(&mut self, bump: &'a Bump, row: &Row, spread: f64) -> bool {
        let count = self.dimensions();
        let mut form = bumpalo::vec![in bump; 0.0; count + 1];
        let magnitude = self.express(&row.a, &mut form);
        form[count] -= row.range().0;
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
            add_scaled(own, factor, &form);
            own.remove(pivot);
        }
        true
    }

    fn assign_rows(&mut self, bump: &'a Bump) {
        let count = self.bounds.len();
        let mut variables = Vec::with_capacity_in(count, bump);
        variables.extend_from_slice_copy(&self.coordinates);
        let (rows, mut zero_row) = (bump.alloc_slice_fill_copy(count, usize::MAX), None);
        variables.iter().enumerate().for_each(|(row, &variable)| rows[variable] = row);
        for (variable, row) in rows.iter_mut().enumerate().filter(|(_, row)| **row == usize::MAX) {
            let is_zero = self.bounds[variable] == (0.0, 0.0);
            *row = if is_zero { *zero_row.get_or_insert(variables.len()) } else { variables.len() };
            if *row == variables.len() {
                variables.push(variable);
            }
        }
        (self.row_variables, self.variable_rows) = (variables.into_bump_slice(), rows);
    }
}
