//! Moves a bound of the conflict just far enough.

use super::attempt::attempt;
use crate::design::answer::Remedy;
use crate::design::limits::{Bound, Limit};
use crate::design::search::Formulations;
use crate::design::search::feasibility::feasibility;
use crate::solver::Status;
use crate::spec::{Side, SpecEdit};
use crate::units::{Dimension, Units, rounded};

/// The least loosening of a bound that the spec can move, in steps that a person would type.
pub fn loosened(
    formulations: &Formulations<'_>,
    limit: &Limit<'_>,
    side: Side,
    bound: &Bound<'_>,
) -> Option<Remedy> {
    let (job, key) = (formulations.job, bound.key?);
    let units = job.labels.display_units;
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
    let clashes_at = |count: f64| {
        let moved = |_, own: &Limit<'_>| {
            let mut ends = own.ends();
            ends[side as usize]
                .iter_mut()
                .filter(|_| own.id == limit.id)
                .for_each(|end| *end = count * step);
            ends
        };
        formulations.iter().all(|each| feasibility(&each, &moved) == Status::Infeasible)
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
        let value = shown * limit.dimension.size(units);
        let direction = if side == Side::Min { "down to" } else { "up to" };
        let words = format!(
            "allow {} {direction} {}",
            limit.id.label(job),
            job.show(limit.dimension, value)
        );
        attempt(job, words, &[SpecEdit::Bound(key, value)])
    })
}
