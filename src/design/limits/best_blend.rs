//! How near its target a job's stock can bring the blend. Only the limits on the aggregates alone count.

use std::sync::Arc;

use super::affine::{Affine, Distance};
use super::blend::most_distance;
use super::candidate::{Candidate, Common};
use super::choices::Choice;
use super::definition::Expression;
use super::{materials, named, provisions};
use crate::concrete::Kind;
use crate::solver::{self, Norm, Problem, Row, Variable};
use crate::spec::{Job, Quantity, Side};

/// The litres of aggregate and air in an ordinary mix.
const USUAL_SOLIDS: f64 = 715.0;

/// At any largest size. It may stop at any distance that needs no allowance.
pub fn least_distance(job: &Job, common: &Arc<Common>) -> f64 {
    let mut least = f64::INFINITY;
    let bins =
        job.needs.own_bound(Quantity::Bins, Side::Max).map_or(usize::MAX, |most| most as usize);
    for choice in Choice::one_of_each_size(job) {
        if most_distance(least) > 1.0 {
            let (problem, distance) = blending(&common.candidate(job, choice));
            search_bins(problem, &distance, bins, Vec::new(), &mut least);
        }
    }
    if least.is_finite() { least } else { 0.0 }
}

/// The problem in a candidate's aggregates, and its distance.
fn blending(candidate: &Candidate<'_>) -> (Problem, Norm) {
    let stock = candidate.indices(Kind::is_aggregate);
    let own = |function: &Affine| Affine {
        terms: stock.iter().map(|&index| function.terms[index]).collect(),
        constant: function.constant,
    };
    let row = |function: &Affine, sides: &[Side]| {
        let (Affine { terms: a, constant }, used) =
            (own(function), |terms: &[f64]| terms.iter().filter(|&&term| term != 0.0).count());
        let [min, max] = Side::BOTH.map(|side| sides.contains(&side).then_some(-constant));
        (used(&a) == used(&function.terms)).then(|| Row { name: String::new(), a, min, max })
    };
    let litres = candidate.litres(|each| f64::from(each.kind.is_aggregate()));
    let mut rows = Vec::from_iter(row(
        &litres.shifted(10.0 * candidate.conditions.air - USUAL_SOLIDS),
        &Side::BOTH,
    ));
    let of_materials =
        stock.iter().flat_map(|&index| materials::limits_on(candidate, index)).flatten();
    let limits = named::all(candidate, None).into_iter().chain(provisions::all(candidate));
    for limit in limits.chain(materials::true_to_choices(candidate)).chain(of_materials) {
        let Expression::Fraction(fraction) = &limit.expression else { continue };
        for (side, bound) in limit.sides() {
            rows.extend(
                fraction.excesses(bound.value).filter_map(|(excess, _)| row(&excess, &[side])),
            );
        }
    }
    let variables =
        vec![Variable { name: String::new(), min: 0.0, max: 6000.0, least: None }; stock.len()];
    let offsets = candidate.blend_distance().0;
    let distance = Distance(offsets.iter().map(|(offset, below)| (own(offset), *below)).collect());
    let problem =
        Problem { variables, objective: vec![0.0; stock.len()], rows, ..Problem::default() };
    (problem, distance.as_norm("", 1.0, stock.len()))
}

/// Lowers `least` to what so many bins can reach, of which some are `filled`, by branch and bound.
fn search_bins(
    mut problem: Problem,
    distance: &Norm,
    bins: usize,
    filled: Vec<usize>,
    least: &mut f64,
) {
    let open = Vec::from_iter((0..problem.variables.len()).filter(|index| !filled.contains(index)));
    if filled.len() == bins {
        open.iter().for_each(|&index| problem.variables[index].max = 0.0);
    }
    let nearest = solver::least_norm(&problem, distance).ok().flatten();
    let Some(nearest) =
        nearest.filter(|nearest| nearest.value < *least && most_distance(*least) > 1.0)
    else {
        return;
    };
    let used = open.into_iter().filter(|&index| nearest.x[index] > 1e-6);
    let largest = used.clone().max_by(|&a, &b| nearest.x[a].total_cmp(&nearest.x[b]));
    let Some(largest) = largest.filter(|_| filled.len() + used.count() > bins) else {
        *least = nearest.value;
        return;
    };
    search_bins(problem.clone(), distance, bins, [&filled[..], &[largest]].concat(), least);
    problem.variables[largest].max = 0.0;
    search_bins(problem, distance, bins, filled, least);
}
