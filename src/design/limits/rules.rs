//! The limits that come from the job's standard.

use super::affine::Fraction;
use super::candidate::Candidate;
use super::definition::{Bound, Limit, LimitKind};
use super::id::LimitId;
use super::provisions::most_recycled;
use crate::concrete::{Kind, Material, Recycled};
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
    let for_size = by_size(&needs.standard.cement_by_size, candidate.size()).unwrap_or(0.0);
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
        rule(
            Quantity::Cement,
            Max,
            exposure.most_cement.filter(|_| !needs.is_high_strength()),
            source,
        );
    }
    if let Some((most, source)) = &needs.standard.most_cement {
        rule(Quantity::Cement, Max, Some(*most), source);
    }
    if let Some(additions) =
        needs.standard.additions.as_ref().filter(|_| candidate.has(Kind::SilicaFume))
    {
        rule(Quantity::SilicaFumeCement, Max, additions.most_fume, &additions.source);
    }
    let has_recycled = candidate.may_use_any(Material::is_recycled);
    if let Some(recycled) =
        needs.standard.recycled.as_ref().filter(|rule| has_recycled && !rule.by_volume)
    {
        rule(Quantity::RecycledShare, Max, most_recycled(candidate, Recycled::A), &recycled.source);
    }
    if candidate.may_use_any(|each| each.chloride.is_some()) {
        needs
            .chloride_limits()
            .for_each(|(most, source)| rule(Quantity::Chloride, Max, Some(most), source));
    }

    let most = |most: f64| Bound::fixed(most, LimitKind::Equation, "the reducer's water_reduction");
    rules.extend(
        candidate.best_reduction().map(|saving| (Quantity::WaterSaving, Max, most(saving))),
    );
    rules
}

/// Air is set, not chosen: this fails only where the job needs more than it can have.
pub fn air<'a>(candidate: &Candidate<'a>) -> Option<Limit<'a>> {
    let needs = &candidate.job.needs;
    let asked = needs.air.filter(|_| needs.needs_entrained_air()).map(|air| (air, "concrete.air"));
    let (least, source) = needs.least_air(candidate.size()).or(asked)?;
    let id = LimitId::Air;
    let limit = Limit::on(id, Dimension::Percent, candidate.constant(candidate.conditions.air));
    let range = needs.standard.air.as_ref().filter(|_| needs.is_in_frost());
    let most = range.map(|rule| Bound::rule(least + rule.range, source));
    Some(Limit { bounds: [Some(Bound::rule(least, source)), most], ..limit })
}

pub fn share_caps<'a>(candidate: &Candidate<'a>) -> Vec<Limit<'a>> {
    let mut limits = Vec::new();
    for (exposure, (_, rules)) in candidate.job.needs.exposures.iter().enumerate() {
        for (cap, share) in rules.shares.iter().enumerate() {
            let additions = candidate.sum(|material| match material.cement_type() {
                Some(cement_type) => cement_type.holds(&share.of),
                None => f64::from(
                    material.kind.powder().is_some_and(|each| each.is_capped_with(&share.of)),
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
