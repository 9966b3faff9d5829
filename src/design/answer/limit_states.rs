//! Where a recipe stands against each limit.

use super::parts::LimitState;
use crate::design::limits::{Bound, Candidate, Expression, Limit, LimitKind};
use crate::design::search::Formulation;
use crate::spec::Side;

pub fn limit_states(
    formulation: &Formulation<'_>,
    kg: &[f64],
    optimum: Option<&[f64]>,
) -> Vec<LimitState> {
    let point = formulation.candidate.point(kg);
    let optimum = optimum.map(|optimum| formulation.candidate.point(optimum));
    let state = |limit: &Limit<'_>| {
        let binding = optimum
            .as_ref()
            .and_then(|optimum| limit.binding_side(formulation.value(limit, optimum)));
        limit_state(
            &formulation.candidate,
            limit,
            Some((kg, formulation.value(limit, &point))),
            binding,
        )
    };
    formulation.limits.iter().map(state).collect()
}

/// `at` is a recipe, and the limit's value there.
pub fn limit_state(
    candidate: &Candidate<'_>,
    limit: &Limit<'_>,
    at: Option<(&[f64], f64)>,
    binding: Option<Side>,
) -> LimitState {
    let (job, (kg, value)) = (candidate.job, at.unzip());
    let broken = value.and_then(|value| limit.broken_side(value));
    let distance = |bound: &Bound<'_>| (bound.value - value.unwrap_or(bound.value)).abs();
    let nearest =
        limit.sides().map(|(_, bound)| bound).min_by(|a, b| distance(a).total_cmp(&distance(b)));
    let telling = broken.or(binding).and_then(|side| limit.bound(side)).or(nearest);
    let mut state = LimitState {
        name: limit.id.name(job),
        label: limit.id.label(job),
        kind: telling.map_or(LimitKind::Rule, |bound| bound.kind),
        source: telling.map(|bound| bound.source.text(job)).unwrap_or_default(),
        unit: limit.dimension,
        value,
        min: limit.bound(Side::Min).map(|bound| bound.value),
        max: limit.bound(Side::Max).map(|bound| bound.value),
        met: value.is_some() && broken.is_none(),
        binding: binding.is_some(),
        price: None,
        kink: false,
    };
    // Users think of a strength as a mean, and of the assurance as a margin on it.
    if let Expression::Strength(index) = limit.expression {
        let condition = &candidate.strengths[index];
        let required = condition.required_mean(kg);
        (state.value, state.min) = (kg.map(|kg| condition.mean(kg)), Some(required));
        if let Some(class) = condition.target.class.filter(|_| !condition.target.is_outright) {
            state.source = match required > condition.target.mean {
                true => format!("{class}, with plant scatter and model error"),
                false => format!("{class}, {}", state.source),
            };
        }
    }
    state
}
