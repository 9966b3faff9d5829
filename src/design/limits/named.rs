//! The limits on the quantities that a spec's `[limits]` can name.

use super::candidate::Candidate;
use super::definition::{Bound, Limit, LimitKind};
use super::id::LimitId;
use super::{advice, blend, rules};
use crate::spec::{BoundKey, Quantity, Side, UserLimit};

/// A use replaces advice, and the spec replaces both, but can only tighten a standard's rule.
pub fn all<'a>(candidate: &Candidate<'a>, most_blend: Option<f64>) -> Vec<Limit<'a>> {
    let mut bounds = Vec::with_capacity(48);
    bounds.extend(rules::named(candidate));
    let needs = &candidate.job.needs;
    let own = needs.limits.iter().flat_map(|&UserLimit { quantity, bounds }| {
        Side::BOTH.into_iter().zip(bounds).filter_map(move |(side, value)| {
            Some((quantity, side, Bound::from_spec(value?, BoundKey::Limit(quantity, side))))
        })
    });
    let movable = |kind: LimitKind| {
        move |(quantity, side, value, source): advice::Advice| {
            (
                quantity,
                side,
                Bound {
                    value,
                    kind,
                    source: source.into(),
                    key: Some(BoundKey::Limit(quantity, side)),
                },
            )
        }
    };
    let of_uses = needs
        .uses
        .iter()
        .flat_map(|each| each.bounds(candidate.size()))
        .map(movable(LimitKind::Rule));
    let advised = advice::advice(candidate)
        .into_iter()
        .chain(most_blend.map(blend::advice))
        .map(|advice| eased(candidate, advice))
        .map(movable(LimitKind::Advice));
    let mut chosen = Vec::with_capacity(24);
    chosen.extend(own);
    for defaults in [Vec::from_iter(of_uses), Vec::from_iter(advised)] {
        let is_open = |default: &(Quantity, Side, Bound<'a>)| {
            chosen.iter().all(|each| (each.0, each.1) != (default.0, default.1))
        };
        chosen.extend(Vec::from_iter(defaults.into_iter().filter(is_open)));
    }
    bounds.extend(chosen);
    bounds.sort_by_key(|bound| bound.0 as usize);
    let limit = |own: &[(Quantity, Side, Bound<'a>)]| {
        let quantity = own[0].0;
        let limit = Limit::new(
            LimitId::Named(quantity),
            quantity.dimension(),
            candidate.expression(quantity),
        );
        own.iter().fold(limit, |limit, &(_, side, bound)| limit.with(side, bound))
    };
    bounds.chunk_by(|a, b| a.0 == b.0).map(limit).collect()
}

/// What a plant makes every day is castable, so a revision may lie as far outside the advice as that does.
fn eased(candidate: &Candidate<'_>, advice: advice::Advice) -> advice::Advice {
    let (quantity, side, value, _) = advice;
    let mut beyond = candidate.job.practice.iter().flat_map(|today| &today.beyond_advice);
    match beyond
        .find(|own| (own.0, own.1) == (quantity, side) && (own.2 - value) * side.outward() > 0.0)
    {
        Some(&(.., own)) => (quantity, side, own, "today's recipe"),
        None => advice,
    }
}
