//! What can be settled before the search: narrower bounds, rows that they imply, and variables that
//! a cheaper twin makes needless.

use bumpalo::collections::Vec;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::problem::{Input, Problem};
use crate::lanes::{Arena, Block, Lanes, WIDTH, add_scaled, splat};

const MOST_PASSES: usize = 8;
/// Among fewer variables, looking for twins costs more than it saves.
const TWINS_FROM: usize = 24;

pub struct Presolved<'a> {
    pub bounds: &'a [(f64, f64)],
    /// The rows that the bounds do not imply, each with the width of its range within them.
    pub rows: Vec<'a, (usize, f64)>,
    /// Each variable that is held at zero for its twin, and that twin.
    pub twins: &'a [(usize, usize)],
}

struct Bounds<'a, S: Simd> {
    low: Lanes<'a, S>,
    high: Lanes<'a, S>,
}

#[derive(Clone, Copy)]
struct Coefficients<'r, S: Simd> {
    whole: &'r [[f64; WIDTH]],
    tail: Block<S>,
}

impl<S: Simd> Coefficients<'_, S> {
    #[inline(always)]
    fn band(self, band: usize) -> Block<S> {
        match self.whole.get(band) {
            Some(numbers) => Block::load_array_ref(self.tail.simd, numbers),
            None => self.tail,
        }
    }
}

/// The least and the most of a row within the bounds, and the widest range of one of its terms.
struct Activity {
    least: f64,
    most: f64,
    widest: f64,
}

/// Feasibility-based bound tightening: narrows the bounds by each row in turn, so that a generous
/// bound costs no precision.
#[simd]
pub fn presolve<'a, S: Simd>(arena: Arena<'a, S>, problem: &Problem) -> Presolved<'a> {
    let count = problem.variables.len();
    let mut bounds = Bounds { low: arena.lanes(count), high: arena.lanes(count) };
    for (index, variable) in problem.variables.iter().enumerate() {
        (bounds.low[index], bounds.high[index]) = (variable.min, variable.max);
    }
    let mut rows = Vec::from_iter_in((0..problem.rows.len()).map(|row| (row, 0.0)), arena.bump);
    // The coefficients of each row after its last whole block.
    let tails = arena.blocks(problem.rows.len());
    for (tail, row) in tails.iter_mut().zip(&problem.rows) {
        let rest = row.a.as_chunks::<WIDTH>().1;
        *tail = Block::from_fn(arena.simd, |lane| rest.get(lane).copied().unwrap_or(0.0));
    }
    let mut is_last = false;
    for pass in 1.. {
        let (mut kept, mut collapsed) = (0, false);
        for position in 0..rows.len() {
            let index = rows[position].0;
            let (row, (min, max)) = (&problem.rows[index], problem.rows[index].range());
            let coefficients = Coefficients { whole: row.a.as_chunks().0, tail: tails[index] };
            let activity = bounds.activity(coefficients);
            if min > activity.least || activity.most > max {
                (rows[kept], kept) = ((index, activity.most - activity.least), kept + 1);
                collapsed |= !is_last && bounds.narrow(coefficients, (min, max), &activity);
            }
        }
        rows.truncate(kept);
        if is_last {
            break;
        }
        is_last = !collapsed || pass == MOST_PASSES;
    }
    let bounds = arena.bump.alloc_slice_fill_with(count, |at| (bounds.low[at], bounds.high[at]));
    let twins = if count < TWINS_FROM { &[] } else { twins(arena.bump, problem, bounds) };
    twins.iter().for_each(|&(needless, _)| bounds[needless] = (0.0, 0.0));
    Presolved { bounds, rows, twins }
}

impl<S: Simd> Bounds<'_, S> {
    #[inline(always)]
    fn activity(&self, coefficients: Coefficients<'_, S>) -> Activity {
        let [mut least, mut most, mut widest] = [splat(coefficients.tail.simd, 0.0); 3];
        for (band, (low, high)) in self.low.blocks.iter().zip(&*self.high.blocks).enumerate() {
            let a = coefficients.band(band);
            let (small, large) = ((a * *low).min(a * *high), (a * *low).max(a * *high));
            (least, most, widest) = (least + small, most + large, widest.max(large - small));
        }
        let total = |sums: Block<S>| (sums[0] + sums[2]) + (sums[1] + sums[3]);
        Activity { least: total(least), most: total(most), widest: widest.reduce_max() }
    }

    /// Returns whether some bound shrank to a tenth, which makes another pass worth its cost.
    #[inline(always)]
    fn narrow(
        &mut self,
        coefficients: Coefficients<'_, S>,
        (min, max): (f64, f64),
        &Activity { least, most, widest }: &Activity,
    ) -> bool {
        let allowance = 1e-9 * (least.abs() + most.abs());
        let (room_above, room_below) = (max - least + allowance, most - min + allowance);
        // A row that cannot hold is left for the simplex method to prove so.
        let room = room_above.min(room_below);
        if room >= widest || room < 0.0 {
            return false;
        }
        let simd = coefficients.tail.simd;
        let (above, below, mut shrinkage) =
            (splat(simd, room_above), splat(simd, room_below), splat(simd, 0.0));
        for (band, (low, high)) in
            self.low.blocks.iter_mut().zip(&mut *self.high.blocks).enumerate()
        {
            let (a, width) = (coefficients.band(band), *high - *low);
            let (is_rising, inverse) = (a.simd_gt(0.0), 1.0 / a.abs().max(1e-200));
            let slack = (low.abs() + high.abs()) * 1e-9;
            let slack = (a.abs() * width).simd_gt(room).select(slack, splat(simd, f64::INFINITY));
            let least = low.max(*high - is_rising.select(below, above) * inverse - slack);
            *high = high.min(*low + is_rising.select(above, below) * inverse + slack).max(least);
            *low = least;
            shrinkage = shrinkage.max(width * 0.1 - (*high - *low));
        }
        shrinkage.reduce_max() > 0.0
    }
}

/// Duplicate columns, such as one stone from two suppliers. Moving all of a variable to a twin that
/// costs no more keeps every row and group. It keeps the twin's upper bound too, if that comes
/// from a row, since the row bounds the sum of the two.
fn twins<'a>(
    bump: &'a bumpalo::Bump,
    problem: &Problem,
    bounds: &[(f64, f64)],
) -> &'a [(usize, usize)] {
    let inputs = problem.networks.iter().flat_map(|network| &network.inputs);
    let norm_rows = problem.norms.iter().flat_map(|norm| &norm.rows).map(|row| &row.a);
    let sums = problem.rows.iter().map(|row| &row.a).chain(norm_rows);
    let sums = sums.chain(inputs.flat_map(Input::sums));
    // Twins have the same weighted total, so sorting by one brings them together.
    let totals = bump.alloc_slice_fill_copy(bounds.len(), 0.0);
    sums.clone().zip(1..).for_each(|(sum, rank)| add_scaled(totals, f64::from(rank).sqrt(), sum));
    let mut order = Vec::from_iter_in((0..bounds.len()).filter(|&at| bounds[at].1 > 0.0), bump);
    let key = |index: usize| (totals[index], problem.objective[index], index);
    order.sort_unstable_by(|&a, &b| key(a).partial_cmp(&key(b)).expect("the numbers are finite"));

    let takes_over = |cheaper: usize, other: usize| {
        let (own, variable) = (&problem.variables[cheaper], &problem.variables[other]);
        let mut groups = problem.groups.iter().map(|group| &group.variables);
        own.min >= 0.0
            && bounds[cheaper].1 < own.max
            && (variable.min, bounds[other].0) == (0.0, 0.0)
            && own.least <= variable.least
            && sums.clone().all(|sum| sum[cheaper] == sum[other])
            && groups.all(|group| !group.contains(&cheaper) || group.contains(&other))
    };
    let mut twins = Vec::new_in(bump);
    for alike in order.chunk_by(|&a, &b| totals[a] == totals[b]) {
        let others = alike[1..].iter().filter(|&&other| takes_over(alike[0], other));
        twins.extend(others.map(|&other| (other, alike[0])));
    }
    twins.into_bump_slice()
}
