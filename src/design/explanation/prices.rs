//! Shadow prices: what each binding limit costs.

use good_lp::solvers::DualValues;
use good_lp::{
    Expression, ProblemVariables, SolutionWithDual, SolverModel, constraint, microlp, variable,
};

use crate::design::answer::ShadowPrice;
use crate::design::limits::{Expression as Measured, Limit, LimitKind};
use crate::design::search::{Formulation, LinearRow};
use crate::solver::{self, Settings};
use crate::spec::Side;

/// A dual and a re-solve that differ by more than this share mark a kink.
const AGREEMENT: f64 = 0.03;
/// A re-solve moves a bound by this share of itself.
const NUDGE: f64 = 5e-4;

/// Prices each limit by its dual in the linear programme tangent at the optimum, and checks that
/// against re-solves with the limit moved each way.
pub fn shadow_prices(formulation: &Formulation<'_>, optimum: &[f64]) -> Vec<ShadowPrice> {
    let mut prices = vec![ShadowPrice::default(); formulation.limits.len()];
    let Some(base) = local_cost(formulation, optimum) else { return prices };
    let duals = duals(formulation, optimum);
    let (mut moved, point) = (formulation.clone(), formulation.candidate.point(optimum));
    for (index, (limit, price)) in formulation.limits.iter().zip(&mut prices).enumerate() {
        let side = limit.binding_side(formulation.value(limit, &point));
        let Some((side, bound)) = side.and_then(|side| Some((side, limit.bound(side)?))) else {
            price.saving = Some(0.0);
            continue;
        };
        if limit.is_equality() && bound.kind == LimitKind::Equation
            || matches!(limit.expression, Measured::InUse(_))
        {
            continue;
        }
        let step = NUDGE * if bound.value == 0.0 { 1.0 } else { bound.value.abs() };
        let [loosening, tightening] = [1.0, -1.0].map(|direction: f64| {
            for (side, bound) in
                limit.sides().filter(|(other, _)| *other == side || limit.is_equality())
            {
                let outward = if limit.is_equality() { 1.0 } else { side.outward() };
                moved.limits[index].bounds[side as usize]
                    .iter_mut()
                    .for_each(|each| each.value = bound.value + direction * step * outward);
            }
            local_cost(&moved, optimum).map(|cost| (base - cost) / step * direction)
        });
        moved.limits[index] = limit.clone();
        let dual = duals.as_ref().map(|duals| duals[index]);
        let noise = 1e-7 * base.abs() / step;
        let agrees = |slope: Option<f64>| {
            dual.zip(slope)
                .is_some_and(|(dual, slope)| (dual - slope).abs() <= AGREEMENT * dual.abs() + noise)
        };
        price.is_at_kink = !(agrees(loosening) && agrees(tightening));
        price.saving = if price.is_at_kink { loosening } else { dual }
            .map(|price| if price.abs() < noise { 0.0 } else { price });
    }
    prices
}

/// The optimum near `kg` with the same materials in or out, which is quick to prove closely.
fn local_cost(formulation: &Formulation<'_>, kg: &[f64]) -> Option<f64> {
    let mut problem = formulation.problem();
    let counted = Vec::from_iter(problem.groups.iter().flat_map(|group| group.variables.clone()));
    for (index, (variable, &kg)) in problem.variables.iter_mut().zip(kg).enumerate() {
        let stays_out = kg == 0.0 && (variable.least.is_some() || counted.contains(&index));
        let reach = if stays_out { 0.0 } else { 8.0 + 0.02 * kg };
        let least = variable.least.take().filter(|_| kg > 0.0).unwrap_or(0.0);
        variable.min = variable.min.max(kg - reach).max(least);
        variable.max = variable.max.min(kg + reach);
    }
    let settings = Settings { gap: 3e-8, node_limit: 200, ..Settings::default() };
    solver::solve(&problem, &settings).ok()?.objective
}

/// For each limit, what loosening it by one unit saves.
fn duals(formulation: &Formulation<'_>, kg: &[f64]) -> Option<Vec<f64>> {
    let discrete = formulation.limits.iter().any(Limit::is_discrete);
    let free = |index: usize| kg[index] > 0.0 || !discrete && formulation.candidate.may_use(index);
    let mut variables = ProblemVariables::new();
    let masses: Vec<_> = (0..kg.len())
        .filter(|&index| free(index))
        .map(|index| (index, variables.add(variable().min(0.0))))
        .collect();
    let total =
        |terms: &[f64]| masses.iter().map(|&(index, mass)| terms[index] * mass).sum::<Expression>();
    let mut model = variables.minimise(total(&formulation.slopes_at(kg))).using(microlp);

    let mut rows = formulation.rows_at(kg);
    let is_equality =
        |row: &LinearRow| row.limit.is_some_and(|index| formulation.limits[index].is_equality());
    rows.retain(|row| !(is_equality(row) && row.side == Side::Min));
    let handles: Vec<_> = rows
        .iter()
        .map(|row| {
            let excess = (total(&row.excess.terms) + row.excess.constant) * row.side.outward();
            model.add_constraint(if is_equality(row) {
                constraint::eq(excess, 0.0)
            } else {
                constraint::leq(excess, 0.0)
            })
        })
        .collect();
    let mut solution = model.solve().ok()?;
    let values = solution.compute_dual();
    let mut duals = vec![0.0; formulation.limits.len()];
    for (row, handle) in rows.iter().zip(handles) {
        if let Some(limit) = row.limit {
            duals[limit] -= values.dual(handle) * row.per_unit;
        }
    }
    Some(duals)
}
