//! The least value of a norm over a problem's bounds and rows, by Kelley's cutting planes.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::cut::Cut;
use super::lp::Lp;
use super::norm::NormConstraint;
use super::outcome::Nearest;
use super::presolve::presolve;
use super::problem::{Norm, Problem, Variable};
use super::space::Space;
use super::statement::Statement;
use crate::lanes::Arena;

const ACCURACY: f64 = 2e-4;
const MOST_CUTS: usize = 5000;

#[simd]
pub fn nearest<S: Simd>(arena: Arena<'_, S>, problem: &Problem, norm: &Norm) -> Option<Nearest> {
    // A last variable lies above every tangent of the norm, and is minimised.
    let count = problem.variables.len();
    let mut lifted = Problem {
        variables: problem.variables.clone(),
        objective: vec![0.0; count],
        rows: problem.rows.clone(),
        norms: vec![norm.clone()],
        ..Problem::default()
    };
    lifted.variables.iter_mut().for_each(|variable| variable.least = None);
    let max = 1.0 + norm.value(&Vec::from_iter(problem.variables.iter().map(|each| each.min)));
    let reach = norm.rows.iter().flat_map(|row| {
        let terms = row.a.iter().zip(&problem.variables);
        terms.map(|(a, variable)| (a * (variable.max - variable.min)).abs() * row.below.max(1.0))
    });
    lifted.push(
        Variable { name: String::new(), min: 0.0, max: max + reach.sum::<f64>(), least: None },
        1.0,
    );

    let space = Space::new(arena, &lifted, &presolve(arena, &lifted));
    let sums = Vec::from_iter(lifted.norms[0].rows.iter().map(|row| row.a.as_slice()));
    let rows = Vec::from_iter((0..sums.len()).map(|index| space.first_sum() + index));
    let statement = Statement::new(arena, &lifted, &space, &sums);
    let mut lp = Lp::new(arena, &statement, 4 * sums.len() + 2);
    let mut constraint = NormConstraint::new(arena, norm, &rows);
    let mut cut = Cut::new(arena, sums.len() + 1);
    let (mut best, mut least) = (vec![0.0; space.dimensions()], f64::INFINITY);
    for _ in 0..MOST_CUTS {
        lp.solve(f64::INFINITY).ok()?;
        let value = constraint.evaluate(&lp);
        if value < least {
            least = value;
            lp.point(&mut best);
        }
        if least - lp.value(lp.cost()) <= ACCURACY {
            break;
        }
        constraint.write_tangent(&mut cut, 0.0);
        cut.add(lp.cost(), 1.0);
        lp.add_cut(&mut cut, f64::INFINITY);
    }
    let mut x = vec![0.0; count + 1];
    space.restore(&best, &mut x);
    x.truncate(count);
    Some(Nearest { value: norm.value(&x), x })
}
