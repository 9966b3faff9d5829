//! Moves a bound of the conflict just far enough.

use serde_json::json;

use super::{attempt, own_materials};
use crate::design::answer::Remedy;
use crate::design::conflict::{Member, is_infeasible, rebound};
use crate::design::formulation::Formulation;
use crate::design::limit::{Bound, Limit};
use crate::spec::{Side, Spec};
use crate::units::{Amount, Dimension, Units, rounded};

/// The least loosening of a bound that the spec can move, in steps that a person would type.
pub fn loosened(
    formulations: &[Formulation<'_>],
    limit: &Limit,
    side: Side,
    bound: &Bound,
) -> Option<Remedy> {
    let (job, key) = (formulations[0].setting.job, bound.key.as_ref()?);
    let units = job.display_units();
    let (decimals, farthest): (usize, f64) = match limit.dimension {
        Dimension::Ratio => (2, 10.0),
        Dimension::Percent => (0, 100.0),
        Dimension::Cost => (2, 100.0 * bound.value.max(1e4)),
        Dimension::Share => (if units == Units::Us { 1 } else { 0 }, 1000.0),
        _ if bound.value > 0.0 && bound.value < 10.0 && limit.dimension == Dimension::Content => {
            (2, 3000.0)
        }
        _ => (0, if limit.dimension == Dimension::Count { 100.0 } else { 3000.0 }),
    };
    let step = limit.dimension.size(units) / 10_f64.powi(decimals as i32);
    let member: Member = (limit.name.clone(), side);
    let mut trial = formulations.to_vec();
    let mut clashes_at = |count: f64| {
        rebound(&mut trial, &member, |bound| {
            bound.iter_mut().for_each(|bound| bound.value = count * step)
        });
        is_infeasible(&trial)
    };
    let (mut clashing, mut free) = match side {
        Side::Min => ((bound.value / step).ceil(), 0.0),
        Side::Max => ((bound.value / step).floor(), (farthest / step).floor()),
    };
    if clashes_at(free) {
        return None;
    }
    while (clashing - free).abs() > 1.0 {
        let middle = ((clashing + free) / 2.0).floor();
        *(if clashes_at(middle) { &mut clashing } else { &mut free }) = middle;
    }
    // Whole kilograms may need a little more room than the exact optimum does.
    [0.0, 1.0, 2.0, 4.0].into_iter().find_map(|more| {
        let shown = rounded(
            (free + more * side.outward()).max(0.0) * step / limit.dimension.size(units),
            decimals,
        );
        let text = format!("{shown} {}", limit.dimension.symbol(units));
        let bare = units == job.input_units()
            && job.spec.origin.material_units.is_none_or(|own| own == units);
        let amount: Amount = if bare { shown.into() } else { text.parse().ok()? };
        let words = format!(
            "allow {} {} {}",
            limit.label,
            if side == Side::Min { "down to" } else { "up to" },
            text.trim_end()
        );
        let value = if bare { json!(shown) } else { json!(amount) };
        attempt(job, (words, vec![(key.clone(), value)]), |spec| {
            set_bound(spec, key, amount).unwrap_or_default()
        })
    })
}

fn set_bound(spec: &mut Spec, key: &str, amount: Amount) -> Option<()> {
    let (path, field) = key.rsplit_once('.')?;
    let bound = match (path.split_once('.'), field) {
        (None, _) => &mut spec.concrete.mean_strength,
        (Some(("limits", name)), "min") => &mut spec.limits.entry(name.to_owned()).or_default().min,
        (Some(("limits", name)), _) => &mut spec.limits.entry(name.to_owned()).or_default().max,
        (Some((_, id)), "min") => &mut own_materials(spec).get_mut(id)?.min,
        (Some((_, id)), "max") => &mut own_materials(spec).get_mut(id)?.max,
        (Some((_, id)), _) => &mut own_materials(spec).get_mut(id)?.least,
    };
    *bound = Some(amount);
    Some(())
}
