//! Shadow prices: what each binding limit costs.

use nalgebra::{DMatrix, DVector};

use crate::design::answer::ShadowPrice;
use crate::design::limits::{Expression, Limit, LimitKind, is_at};
use crate::design::search::{EndsOf, Formulation, LinearRow};
use crate::solver::{self, Settings};
use crate::spec::Side;

/// Two slopes that differ by more than this share mark a kink.
const AGREEMENT: f64 = 0.03;
/// A re-solve moves a bound by this share of itself.
const NUDGE: f64 = 5e-4;
/// Rows of unit length are dependent if some sum of them is shorter than this.
const DEPENDENT: f64 = 1e-4;
/// The share of the cost's slope that multipliers may leave unexplained.
const STATIONARY: f64 = 1e-3;

/// Prices each limit by its Lagrange multiplier. Where the limits that bind leave that open, it solves
/// again with the limit moved each way.
pub fn shadow_prices(formulation: &Formulation<'_>, optimum: &[f64]) -> Vec<ShadowPrice> {
    let mut prices = vec![ShadowPrice::default(); formulation.limits.len()];
    let Some((base, exact)) = local_optimum(formulation, optimum, &|_, limit| limit.ends()) else {
        return prices;
    };
    let multipliers = multipliers(formulation, &exact[..optimum.len()]);
    let point = formulation.candidate.point(optimum);
    for (index, (limit, price)) in formulation.limits.iter().zip(&mut prices).enumerate() {
        let side = limit.binding_side(formulation.value(limit, &point));
        let Some((side, bound)) = side.and_then(|side| Some((side, limit.bound(side)?))) else {
            price.saving = Some(0.0);
            continue;
        };
        if limit.is_equality() && bound.kind == LimitKind::Equation
            || matches!(limit.expression, Expression::InUse(_))
        {
            continue;
        }
        let step = NUDGE * if bound.value == 0.0 { 1.0 } else { bound.value.abs() };
        let noise = 1e-7 * base.abs() / step;
        let slope = |direction: f64| {
            let mut ends = limit.ends();
            match limit.is_equality() {
                true => ends = [Some(bound.value + direction * step); 2],
                false => {
                    ends[side as usize] = Some(bound.value + direction * step * side.outward())
                }
            }
            let moved = |at, own: &Limit<'_>| if at == index { ends } else { own.ends() };
            local_optimum(formulation, optimum, &moved)
                .map(|(cost, _)| (base - cost) / step * direction)
        };
        let multiplier = multipliers.as_ref().and_then(|all| all[index]);
        let saving = multiplier.filter(|&own| limit.is_equality() || own > -noise).or_else(|| {
            let slopes = [1.0, -1.0].map(slope);
            price.is_at_kink = !matches!(slopes, [Some(loosening), Some(tightening)]
                if (loosening - tightening).abs() <= AGREEMENT * loosening.abs() + noise);
            slopes[0]
        });
        price.saving = saving.map(|price| if price.abs() < noise { 0.0 } else { price });
    }
    prices
}

/// The optimum near `kg` with the same materials in or out, which is quick to prove closely.
fn local_optimum(
    formulation: &Formulation<'_>,
    kg: &[f64],
    ends_of: EndsOf<'_>,
) -> Option<(f64, Vec<f64>)> {
    let mut problem = formulation.problem_within(ends_of);
    let counted = Vec::from_iter(problem.groups.iter().flat_map(|group| group.variables.clone()));
    for (index, (variable, &kg)) in problem.variables.iter_mut().zip(kg).enumerate() {
        let stays_out = kg == 0.0 && (variable.least.is_some() || counted.contains(&index));
        let reach = if stays_out { 0.0 } else { 8.0 + 0.02 * kg };
        let least = variable.least.take().filter(|_| kg > 0.0).unwrap_or(0.0);
        variable.min = variable.min.max(kg - reach).max(least);
        variable.max = variable.max.min(kg + reach);
    }
    let settings = Settings { gap: 3e-8, node_limit: 200, ..Settings::default() };
    let outcome = solver::solve(&problem, &settings).ok()?;
    outcome.objective.zip(outcome.x)
}

/// For each limit, what loosening it by one unit saves, if the rows that bind at an optimum settle that.
/// They are the weights with which those rows add up to the slope of the cost.
fn multipliers(formulation: &Formulation<'_>, kg: &[f64]) -> Option<Vec<Option<f64>>> {
    let used = Vec::from_iter((0..kg.len()).filter(|&index| kg[index] > 0.0));
    // In the money of each material, so that a kilogram of admixture does not outweigh the rest.
    let scaled = |terms: &[f64]| {
        DVector::from_iterator(used.len(), used.iter().map(|&index| terms[index] * kg[index]))
    };
    let binds = |row: &LinearRow| match row.limit.map(|index| &formulation.limits[index]) {
        Some(limit) if limit.is_equality() => row.side == Side::Max,
        Some(limit) => limit.ends()[row.side as usize]
            .is_some_and(|end| is_at(end + row.excess.value(kg) / row.per_unit, end)),
        None => is_at(row.excess.value(kg) - row.excess.constant, -row.excess.constant),
    };
    let (mut settled, mut rows, mut columns) =
        (vec![Some(0.0); formulation.limits.len()], Vec::new(), Vec::new());
    for row in formulation.rows_at(kg).into_iter().filter(binds) {
        let column = scaled(&row.excess.terms) * row.side.outward();
        match (column.norm(), row.limit) {
            // It holds a material at zero.
            (0.0, limit) => limit.into_iter().for_each(|limit| settled[limit] = None),
            (length, limit) => {
                rows.push((limit, row.per_unit / length));
                columns.push(column / length);
            }
        }
    }
    let matrix =
        Some(&columns).filter(|all| !all.is_empty()).map(|all| DMatrix::from_columns(all))?;
    let (slope, parts) =
        (-scaled(&formulation.slopes_at(kg)), matrix.tr_mul(&matrix).symmetric_eigen());
    let (along, mut weights) = (matrix.tr_mul(&slope), DVector::zeros(rows.len()));
    for (direction, &square) in parts.eigenvectors.column_iter().zip(&parts.eigenvalues) {
        if square > DEPENDENT * DEPENDENT {
            weights += direction * (direction.dot(&along) / square);
            continue;
        }
        let open = rows.iter().zip(&direction).filter(|(_, share)| share.abs() > DEPENDENT);
        open.filter_map(|((limit, _), _)| *limit).for_each(|limit| settled[limit] = None);
    }
    for (&(limit, unit), weight) in rows.iter().zip(&weights) {
        limit
            .and_then(|limit| settled[limit].as_mut())
            .into_iter()
            .for_each(|own| *own += weight * unit);
    }
    ((matrix * weights - &slope).norm() <= STATIONARY * slope.norm()).then_some(settled)
}
