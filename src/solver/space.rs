//! The space that the search works in: what is left of x after the equalities, scaled to ±1.
//!
//! A *form* is an affine function on that space: its coefficients, then its constant.

use super::problem::{Problem, Row};
use crate::lanes::{add_scaled, dot};

/// An equality with less than this share left after the earlier ones stays an ordinary row.
const SMALLEST_PIVOT: f64 = 1e-3;

pub struct Space {
    pub dimensions: usize,
    /// The bounds of each variable, narrowed by what the rows imply.
    pub bounds: Vec<(f64, f64)>,
    /// The size of the terms that each variable's form came from, which scales its rounding error.
    pub sizes: Vec<f64>,
    /// The row of each variable in the linear programme. Those that became coordinates are first.
    pub variable_rows: Vec<usize>,
    /// The rows that neither were eliminated nor follow from the bounds.
    pub open_rows: Vec<usize>,
    /// The form of each variable, end to end.
    forms: Vec<f64>,
}

impl Space {
    pub fn new(problem: &Problem) -> Self {
        let bounds = narrowed_bounds(problem);
        let count = bounds.len();
        let mut space = Self {
            dimensions: count,
            variable_rows: vec![0; count],
            open_rows: Vec::with_capacity(problem.rows.len()),
            forms: vec![0.0; count * (count + 1)],
            sizes: bounds.iter().map(|(low, high)| low.abs().max(high.abs())).collect(),
            bounds,
        };
        for (index, &(low, high)) in space.bounds.iter().enumerate() {
            space.forms[index * (count + 1) + index] = (high - low) / 2.0;
            space.forms[index * (count + 1) + count] = (high + low) / 2.0;
        }
        let mut form = vec![0.0; count + 1];
        for (index, row) in problem.rows.iter().enumerate() {
            let (min, max) = row.range();
            let (least, most) = activity(row, &space.bounds);
            let implied = min <= least && most <= max;
            if !(implied || min == max && space.eliminate(row, most - least, &mut form)) {
                space.open_rows.push(index);
            }
        }
        space.drop_unused_coordinates();
        space
    }

    pub fn variable(&self, index: usize) -> &[f64] {
        &self.forms[index * (self.dimensions + 1)..][..=self.dimensions]
    }

    /// Writes the form of `coefficients` · x.
    pub fn express(&self, coefficients: &[f64], form: &mut [f64]) {
        form.fill(0.0);
        for (index, &coefficient) in coefficients.iter().enumerate() {
            if coefficient != 0.0 {
                add_scaled(form, coefficient, self.variable(index));
            }
        }
    }

    /// The size of the terms of `coefficients` · x, which scales its rounding error.
    pub fn magnitude(&self, coefficients: &[f64]) -> f64 {
        coefficients
            .iter()
            .zip(&self.sizes)
            .map(|(coefficient, size)| coefficient.abs() * size)
            .sum()
    }

    /// Writes the x of a point, given with a trailing 1.
    pub fn restore(&self, point: &[f64], x: &mut [f64]) {
        for (index, (value, (low, high))) in x.iter_mut().zip(&self.bounds).enumerate() {
            *value = dot(self.variable(index), point).clamp(*low, *high);
        }
    }

    /// Solves an equality for its largest coordinate and substitutes that everywhere.
    fn eliminate(&mut self, row: &Row, spread: f64, form: &mut [f64]) -> bool {
        let count = self.dimensions;
        self.express(&row.a, form);
        form[count] -= row.range().0;
        let largest = (0..count).max_by(|&a, &b| form[a].abs().total_cmp(&form[b].abs()));
        let Some(pivot) = largest.filter(|&pivot| form[pivot].abs() > SMALLEST_PIVOT * spread)
        else {
            return false;
        };
        let magnitude = self.magnitude(&row.a);
        for (variable, size) in self.forms.chunks_exact_mut(count + 1).zip(&mut self.sizes) {
            if variable[pivot] != 0.0 {
                let factor = -variable[pivot] / form[pivot];
                // A variable near zero inherits the rounding of the larger ones in its equality.
                *size = size.max(factor.abs() * magnitude);
                add_scaled(variable, factor, form);
                variable[pivot] = 0.0;
            }
        }
        true
    }

    /// A fixed or eliminated variable no longer depends on its own coordinate.
    fn drop_unused_coordinates(&mut self) {
        let count = self.dimensions;
        let in_use: Vec<bool> =
            (0..count).map(|index| self.variable(index)[index] != 0.0).collect();
        self.dimensions = in_use.iter().filter(|&&used| used).count();
        let mut next_row = [self.dimensions, 0];
        for (row, &used) in self.variable_rows.iter_mut().zip(&in_use) {
            *row = next_row[usize::from(used)];
            next_row[usize::from(used)] += 1;
        }
        let mut kept = in_use.iter().chain(&[true]).cycle();
        self.forms.retain(|_| kept.next() == Some(&true));
    }
}

/// The least and the most of a row within the bounds.
fn activity(row: &Row, bounds: &[(f64, f64)]) -> (f64, f64) {
    row.a.iter().zip(bounds).fold((0.0, 0.0), |(least, most), (a, (low, high))| {
        let ends = (a * low, a * high);
        let (small, large) = if ends.0 < ends.1 { ends } else { (ends.1, ends.0) };
        (least + small, most + large)
    })
}

/// Narrows the bounds by each row in turn, so that a generous bound costs no precision.
fn narrowed_bounds(problem: &Problem) -> Vec<(f64, f64)> {
    const MOST_PASSES: usize = 8;
    let mut bounds: Vec<_> = problem.variables.iter().map(|v| (v.min, v.max)).collect();
    for _ in 0..MOST_PASSES {
        let mut collapsed = false;
        for row in &problem.rows {
            let (min, max) = row.range();
            let (least, most) = activity(row, &bounds);
            let allowance = 1e-9 * (least.abs() + most.abs());
            let (room_above, room_below) = (max - least + allowance, most - min + allowance);
            for (&a, (low, high)) in row.a.iter().zip(&mut bounds) {
                let width = *high - *low;
                let (up, down) =
                    if a > 0.0 { (room_above, room_below) } else { (room_below, room_above) };
                // A row that cannot hold is left for the simplex method to prove so.
                if up.min(down) < a.abs() * width && up.min(down) >= 0.0 {
                    let size = 1e-9 * (low.abs() + high.abs());
                    let new_low = low.max(*high - down / a.abs() - size);
                    *high = high.min(*low + up / a.abs() + size).max(new_low);
                    *low = new_low;
                    collapsed |= *high - *low < 0.1 * width;
                }
            }
        }
        if !collapsed {
            break;
        }
    }
    bounds
}
