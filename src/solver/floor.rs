//! A floor under a problem's costs from its root relaxation, with no cut-off and no branching.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::choices::Choices;
use super::node::Node;
use super::outcome::Floor;
use super::presolve::presolve;
use super::problem::Problem;
use super::simplex::Empty;
use super::space::Space;
use super::tightening::Tightening;
use crate::lanes::Arena;

const ROUNDS: usize = 2;

#[simd]
pub fn floor<'a, S: Simd>(
    arena: Arena<'a, S>,
    problem: &'a Problem,
) -> crate::error::Result<Option<Floor>> {
    let presolved = presolve(arena, problem);
    let space = &*arena.bump.alloc(Space::new(arena, problem, &presolved));
    let Some(mut node) = Node::root(arena, Choices::new(problem, space), f64::INFINITY)? else {
        return Ok(None);
    };
    if relax(arena, &mut node).is_err() {
        return Ok(None);
    }
    // The bound takes each column at its cheap end, and every step from there adds its dual.
    let (cost, lp, tableau) = (node.lp.least_cost(), &node.lp, &node.lp.tableau);
    let slope = |&row: &usize| {
        let scaling = lp.scaling(row);
        let is_from_zero = scaling.form(tableau.bounds(row)[0]) <= scaling.rounding;
        if is_from_zero { lp.dual(row).max(0.0) / scaling.scale } else { 0.0 }
    };
    let mut slopes = Vec::from_iter(space.variable_rows.iter().map(slope));
    // A variable's row is widened for rounding at its bound and in its value, which its slope prices.
    let roundings = space
        .variable_rows
        .iter()
        .zip(&slopes)
        .map(|(&row, slope)| 3.0 * slope * lp.scaling(row).rounding);
    let cost = cost - roundings.fold(0.0, f64::max);
    let mut most = Vec::from_iter(space.variable_rows.iter().map(|&row| lp.range(row).1));
    for &(needless, twin) in presolved.twins {
        slopes[needless] = slopes[twin] + problem.objective[needless] - problem.objective[twin];
        most[needless] = most[twin];
    }
    Ok(Some(Floor { cost, slopes, most }))
}

#[inline(always)]
fn relax<'a, S: Simd>(arena: Arena<'a, S>, node: &mut Node<'a, S>) -> Result<(), Empty> {
    let mut tightening = Tightening::new(arena, &node.lp, node.nonlinear.features.list.len());
    node.relax(f64::INFINITY)?;
    for _ in 0..ROUNDS {
        if !node.nonlinear.are_met() {
            node.tighten(&mut tightening);
            node.cut(f64::INFINITY)?;
        }
    }
    Ok(())
}
