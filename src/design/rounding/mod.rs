//! Rounds an optimum to weighable steps, so that it still meets every limit.
//!
//! It searches the steps around a centre for the nearest recipe that holds. The optimum sits in a
//! corner of the limits, where there may be none, so the centre then backs away from the corner.

mod nearest;

use self::Freedom::{LooserEquations, MoreAggregates, SameMaterials};
use self::nearest::NearestSearch;
use super::limits::{LimitId, weighing_steps};
use super::search::{Formulation, LinearRow};

use crate::solver::{self, Problem, Row, Settings, Variable};
use crate::spec::Side;

pub struct Rounded {
    pub kg: Vec<f64>,
    /// Whether the limits left room for it only in fractions of the usual steps.
    pub is_in_finer_steps: bool,
    /// The share by which it costs more than the optimum, if that is over 1 %.
    pub notable_excess: Option<f64>,
}

/// One search of the steps around a centre.
#[derive(Clone, Copy)]
struct Attempt {
    /// How far the centre backs away from each limit, in worst-case rounding errors.
    margin: f64,
    /// How many steps it looks to each side.
    reach: i32,
    freedom: Freedom,
}

/// What the centre may do as it backs away.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Freedom {
    SameMaterials,
    /// Without one fraction, two grading limits can meet.
    MoreAggregates,
    /// Where the limits leave a sliver, only the equations' tolerance has room to give.
    LooserEquations,
}

const fn attempt(margin: f64, reach: i32, freedom: Freedom) -> Attempt {
    Attempt { margin, reach, freedom }
}

const ATTEMPTS: [Attempt; 11] = [
    attempt(0.0, 1, SameMaterials),
    attempt(0.0, 2, SameMaterials),
    attempt(0.3, 1, SameMaterials),
    attempt(0.6, 2, SameMaterials),
    attempt(1.0, 1, SameMaterials),
    attempt(2.0, 2, SameMaterials),
    attempt(0.0, 6, SameMaterials),
    attempt(0.6, 2, MoreAggregates),
    attempt(1.5, 2, MoreAggregates),
    attempt(0.3, 2, LooserEquations),
    attempt(1.0, 2, LooserEquations),
];
/// The share of an equation's tolerance that a centre may use.
const LOOSENING: f64 = 0.7;
/// As a share of the optimum.
const MOST_EXTRA_COST: f64 = 0.01;
/// The most whole steps that backing away may move a material, within which the tangents hold.
const TRUST: f64 = 40.0;
/// Aggregates hardly bend the strength, and must make way for one that enters at its least amount.
const AGGREGATE_TRUST: f64 = 250.0;

pub fn round(formulation: &Formulation<'_>, optimum: &[f64]) -> Option<Rounded> {
    let rows = formulation.rows_at(optimum);
    let cost = formulation.worth(optimum);
    let attempts = [1.0, 10.0, 100.0]
        .into_iter()
        .flat_map(|fineness| ATTEMPTS.map(|attempt| (fineness, attempt)));
    let recipes = attempts.filter_map(|(fineness, attempt)| {
        let steps: Vec<f64> =
            weighing_steps(formulation.candidate.job).iter().map(|step| step / fineness).collect();
        let centre = if attempt.margin == 0.0 {
            optimum.to_vec()
        } else {
            backed_away(formulation, &rows, optimum, &steps, attempt)?
        };
        let recipe =
            NearestSearch::new(formulation, &rows, &centre, &steps, attempt.reach).nearest(cost)?;
        let excess = (formulation.worth(&recipe) - cost) / cost.abs().max(1e-9);
        let notable_excess = Some(excess).filter(|&excess| excess > MOST_EXTRA_COST);
        Some(Rounded { kg: recipe, is_in_finer_steps: fineness > 1.0, notable_excess })
    });
    let mut least_dear: Option<Rounded> = None;
    for recipe in recipes {
        if recipe.notable_excess.is_none() {
            return Some(recipe);
        }
        if least_dear.as_ref().is_none_or(|best| recipe.notable_excess < best.notable_excess) {
            least_dear = Some(recipe);
        }
    }
    least_dear
}

/// The cheapest point near the optimum with room to round in each inequality.
fn backed_away(
    formulation: &Formulation<'_>,
    rows: &[LinearRow],
    optimum: &[f64],
    steps: &[f64],
    Attempt { margin, freedom, .. }: Attempt,
) -> Option<Vec<f64>> {
    let job = formulation.candidate.job;
    let is_aggregate = |index: usize| job.materials()[index].kind.is_aggregate();
    let may_enter = |index: usize| {
        freedom >= MoreAggregates && is_aggregate(index) && formulation.candidate.may_use(index)
    };
    let moves =
        Vec::from_iter((0..optimum.len()).map(|index| optimum[index] > 0.0 || may_enter(index)));
    let variable = |(index, whole_step): (usize, f64)| {
        let kg = optimum[index];
        let trust = if may_enter(index) { AGGREGATE_TRUST } else { TRUST };
        let reach = if moves[index] { (trust * whole_step).max(0.3 * kg.min(10.0)) } else { 0.0 };
        let least =
            formulation.limits.iter().find(|limit| kg == 0.0 && limit.id == LimitId::Least(index));
        let least =
            least.and_then(|limit| limit.bound(Side::Min)).map(|least| least.value + whole_step);
        Variable { name: String::new(), min: (kg - reach).max(0.0), max: kg + reach, least }
    };
    let row = |row: &LinearRow| {
        let limit = row.limit.map(|index| &formulation.limits[index]);
        let moving = row.excess.terms.iter().zip(steps).zip(&moves).filter(|(_, moves)| **moves);
        let worst: f64 = moving.map(|((term, step), _)| term.abs() * step / 2.0).sum();
        let width = match limit.map(|limit| limit.bounds) {
            None => 0.0,
            Some([Some(min), Some(max)]) => (max.value - min.value) * row.per_unit,
            _ => f64::INFINITY,
        };
        let give = if freedom == LooserEquations {
            LOOSENING * limit.map_or(0.0, |limit| limit.tolerance) * row.per_unit
        } else {
            0.0
        };
        let room = (margin * worst).min(width / 2.0) - give;
        let a = row.excess.terms.iter().map(|term| term * row.side.outward()).collect();
        Row {
            name: String::new(),
            a,
            min: None,
            max: Some(-row.excess.constant * row.side.outward() - room + 1e-7),
        }
    };
    let problem = Problem {
        variables: weighing_steps(job).into_iter().enumerate().map(variable).collect(),
        objective: formulation.slopes_at(optimum),
        rows: rows.iter().map(row).collect(),
        ..Problem::default()
    };
    solver::solve(&problem, &Settings::default()).ok()?.x
}
