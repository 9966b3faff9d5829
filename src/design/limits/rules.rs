//! The limits that come from the job's standard.

use super::affine::Fraction;
use super::candidate::Candidate;
use super::definition::{Bound, Limit, LimitKind};
use super::id::LimitId;
use crate::concrete::Properties;
use crate::spec::Side::{Max, Min};
use crate::spec::{Quantity, Side};
use crate::standards::by_size;
use crate::units::Dimension;

/// What the standard, and the reducers' data, fix of the named quantities.
pub fn named<'a>(candidate: &Candidate<'a>) -> Vec<(Quantity, Side, Bound<'a>)> {
    let needs = &candidate.job.needs;
    let mut rules = Vec::new();
    let mut rule = |quantity: Quantity, side: Side, value: Option<f64>, source: &'a str| {
        rules.extend(value.map(|value| (quantity, side, Bound::rule(value, source))));
    };
    let for_size = by_size(&needs.standard.cement_by_size, candidate.size).unwrap_or(0.0);
    for (_, exposure) in needs.exposures.iter() {
        let source = &exposure.source;
        rule(Quantity::WaterCement, Max, exposure.water_cement, source);
        rule(
            Quantity::EquivalentCement,
            Min,
            exposure.cement.map(|least| least + for_size),
            source,
        );
        rule(Quantity::Cement, Min, exposure.cement_alone, source);
    }
    if let Some((most, source)) = &needs.standard.most_cement {
        rule(Quantity::Cement, Max, Some(*most), source);
    }

    let usable = candidate.job.materials().iter().filter(|material| needs.is_usable(material));
    let reductions = usable.filter_map(|material| match material.properties {
        Properties::Reducer { water_reduction, .. } => Some(water_reduction),
        _ => None,
    });
    let most = |most: f64| Bound::fixed(most, LimitKind::Equation, "the reducer's water_reduction");
    rules.extend(
        reductions.reduce(f64::max).map(|saving| (Quantity::WaterSaving, Max, most(saving))),
    );
    rules
}

/// Air is set, not chosen: this fails only where the job needs more than it can have.
pub fn air<'a>(candidate: &Candidate<'a>) -> Option<Limit<'a>> {
    let needs = &candidate.job.needs;
    let asked = needs.air.filter(|_| needs.needs_entrained_air()).map(|air| (air, "concrete.air"));
    let (least, source) = needs.least_air(candidate.size).or(asked)?;
    let id = LimitId::Air { has_entrainer: candidate.entrainer.is_some() };
    let limit = Limit::on(id, Dimension::Percent, candidate.constant(candidate.conditions.air));
    Some(limit.with(Min, Bound::rule(least, source)))
}

pub fn share_caps<'a>(candidate: &Candidate<'a>) -> Vec<Limit<'a>> {
    let mut limits = Vec::new();
    for (exposure, (_, rules)) in candidate.job.needs.exposures.iter().enumerate() {
        for (cap, share) in rules.shares.iter().enumerate() {
            let additions = candidate.sum(|material| match material.cement_type() {
                Some(cement_type) => cement_type.holds.total(&share.of),
                None => f64::from(
                    material.kind.ingredient().is_some_and(|each| share.of.contains(&each)),
                ),
            });
            let of_binder = Fraction::percent(additions, candidate.binder());
            let limit =
                Limit::on(LimitId::ShareCap { exposure, cap }, Dimension::Percent, of_binder);
            limits.push(limit.with(Max, Bound::rule(share.max, rules.source.as_str())));
        }
    }
    limits
}
