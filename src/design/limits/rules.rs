//! The limits that come from the job's standard.

use super::affine::Fraction;
use super::candidate::Candidate;
use super::definition::{Bound, Limit, LimitKind};
use super::id::LimitId;
use super::provisions::most_recycled;
use super::routes::counted;
use crate::concrete::{Kind, Material, Recycled, Specimen};
use crate::spec::Side::{Max, Min};
use crate::spec::{Quantity, Side};
use crate::standards::{ShareCap, by_size};
use crate::units::Dimension;

/// What the standard, and the reducers' data, fix of the named quantities.
pub fn named<'a>(candidate: &Candidate<'a>) -> Vec<(Quantity, Side, Bound<'a>)> {
    let needs = &candidate.job.needs;
    let mut rules = Vec::new();
    let mut rule = |quantity: Quantity, side: Side, value: Option<f64>, source: &'a str| {
        rules.extend(value.map(|value| (quantity, side, Bound::rule(value, source))));
    };
    let standard = &needs.standard;
    let for_size = by_size(&standard.cement_by_size, candidate.size()).unwrap_or(0.0);
    let of_routes = candidate
        .routes()
        .map(|(exposure, route)| (exposure, route.way.water_cement, route.way.cement));
    let own = needs
        .exposures
        .iter()
        .enumerate()
        .map(|(exposure, (_, own))| (exposure, own.water_cement, own.cement));
    for (exposure, water_cement, cement) in own.chain(of_routes) {
        let source = &needs.exposures[exposure].1.source;
        rule(Quantity::WaterCement, Max, water_cement, source);
        match &standard.cement_by_size_up_to {
            Some((most, of_raise)) => {
                rule(
                    Quantity::EquivalentCement,
                    Min,
                    cement.map(|least| least + for_size.min(0.0)),
                    source,
                );
                rule(
                    Quantity::EquivalentCement,
                    Min,
                    cement.map(|least| most.min(least + for_size)),
                    of_raise,
                );
            }
            None => {
                rule(Quantity::EquivalentCement, Min, cement.map(|least| least + for_size), source)
            }
        }
    }
    let class =
        candidate.class().map_or(needs.class_strength(), |class| class.on(Specimen::Cylinder));
    let rated =
        needs.rating.and_then(|rating| Some(rating.top(class)? - candidate.job.plant.works_co2?));
    rule(Quantity::Co2, Max, rated, "the GCCA rating, less the plant's own energy");
    for (_, exposure) in needs.exposures.iter() {
        let source = &exposure.source;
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
    let exposures = &candidate.job.needs.exposures;
    let own = exposures.iter().enumerate().map(|(exposure, (_, rules))| (exposure, &rules.shares));
    let of_routes = candidate.routes().map(|(exposure, route)| (exposure, &route.shares));
    let limits = |(exposure, share): (usize, &ShareCap)| {
        let ends = Side::BOTH.into_iter().zip([share.min, share.max]);
        Vec::from_iter(ends.filter_map(|(side, end)| {
            let bound = Bound::rule(end?, exposures[exposure].1.source.as_str());
            let of_binder = Fraction::percent(
                candidate.sum(|each| counted(each, share, side)),
                candidate.binder(),
            );
            let id = LimitId::ShareCap { exposure, of: share.of.as_slice().into() };
            Some(Limit::on(id, Dimension::Percent, of_binder).with(side, bound))
        }))
    };
    own.chain(of_routes)
        .flat_map(|(exposure, shares)| shares.iter().map(move |share| (exposure, share)))
        .flat_map(limits)
        .collect()
}
