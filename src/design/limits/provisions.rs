//! The limits from a standard's rules on cements, additions, fines and recycled aggregate.

use super::affine::{Affine, Fraction};
use super::candidate::{Bend, Candidate};
use super::definition::{Bound, Expression, Limit, Source};
use super::id::{LimitId, Provision};
use crate::concrete::{CementType, Kind, Material, Recycled, Specimen};
use crate::spec::Side::{Max, Min};
use crate::units::Dimension;

/// In mm. Up to this size, concrete needs more fines.
const FINE_GRAINED: f64 = 8.2;

pub fn all<'a>(candidate: &Candidate<'a>) -> impl Iterator<Item = Limit<'a>> {
    cements(candidate)
        .into_iter()
        .chain(calcium_ash(candidate))
        .chain(additions(candidate))
        .chain(fines(candidate))
        .chain(recycled(candidate))
}

/// None of a cement that an exposure does not allow.
fn cements<'a>(candidate: &Candidate<'a>) -> Vec<Limit<'a>> {
    let needs = &candidate.job.needs;
    let none_of = |provision: Provision, cause: &dyn Fn(&CementType) -> Option<Source<'a>>| {
        let source = candidate.cement_types().find_map(cause)?;
        let barred = candidate.sum(|each| f64::from(each.cement_type().and_then(cause).is_some()));
        Some(
            Limit::on(LimitId::Provision(provision), Dimension::Content, barred)
                .with(Max, Bound::rule(0.0, source)),
        )
    };
    let by_sulfates = |cement: &CementType| {
        let mut exposures = needs.exposures.iter().filter(|_| needs.sulfates);
        let (name, _) =
            exposures.find(|(_, each)| each.sulfate_resistance > cement.sulfate_resistance)?;
        Some(Source::InExposure("sulfate attack", name))
    };
    let by_type = |cement: &CementType| {
        needs.exposures.iter().find_map(|(name, _)| {
            let rule = needs.standard.cement_use.iter().find(|rule| rule.bars(cement, name))?;
            Some(Source::InExposure(&rule.source, name))
        })
    };
    let against_sulfates = none_of(Provision::SulfateResistance, &by_sulfates).map(|barred| {
        let weak = candidate.cement_types().filter(|each| by_sulfates(each).is_some());
        ash_for_sulfates(candidate, weak).unwrap_or(barred)
    });
    against_sulfates.into_iter().chain(none_of(Provision::CementType, &by_type)).collect()
}

/// Ash with lime of its own can undo a cement's resistance to sulfates.
fn calcium_ash<'a>(candidate: &Candidate<'a>) -> Option<Limit<'a>> {
    let needs = &candidate.job.needs;
    needs.exposures.iter().find(|(_, each)| needs.sulfates && each.sulfate_resistance > 0)?;
    let untested =
        candidate.sum(|each| f64::from(each.is_high_calcium_ash() && !each.is_sulfate_tested));
    let bound = Bound::rule(
        0.0,
        "sulfate attack, unless a test by ASTM C1012 allows `sulfate_resisting = true`",
    );
    (!untested.is_zero()).then(|| {
        Limit::on(LimitId::Provision(Provision::CalciumAsh), Dimension::Content, untested)
            .with(Max, bound)
    })
}

/// The fly ash that makes these cements resist sulfates, if the standard allows that.
fn ash_for_sulfates<'a>(
    candidate: &Candidate<'a>,
    cements: impl Iterator<Item = &'a CementType>,
) -> Option<Limit<'a>> {
    let needs = &candidate.job.needs;
    let rule = needs.standard.ash_for_sulfates.as_ref()?;
    needs.sulfate_in_water.filter(|&sulfate| sulfate <= rule.most_sulfate)?;
    let mut shares = cements.map(|cement| rule.least_share.least_of([cement].into_iter()));
    let least =
        shares.try_fold(0.0, |most: f64, share| (share > 0.0).then_some(most.max(share)))?;
    let share = Fraction::percent(candidate.mass_of(Kind::FlyAsh), candidate.binder());
    let limit = Limit::on(LimitId::Provision(Provision::AshForSulfates), Dimension::Percent, share);
    Some(limit.with(Min, Bound::rule(100.0 * least, rule.source.as_str())))
}

fn additions<'a>(candidate: &Candidate<'a>) -> Vec<Limit<'a>> {
    let Some(rule) = &candidate.job.needs.standard.additions else { return Vec::new() };
    let apart = |provision: Provision, these: Vec<usize>, those: Vec<usize>| {
        let applies = !these.is_empty() && !those.is_empty();
        let limit = Limit::new(
            LimitId::Provision(provision),
            Dimension::Content,
            Expression::Apart(these, those),
        );
        applies.then(|| limit.with(Max, Bound::rule(0.0, rule.source.as_str())))
    };
    let slags = candidate.indices(|kind| rule.slag_alone && kind == Kind::Slag);
    let pozzolans = candidate.indices(|kind| matches!(kind, Kind::FlyAsh | Kind::SilicaFume));
    let (excess_ash, fumes) = (
        Vec::from_iter(candidate.unknown_of(Bend::Ash)),
        candidate.indices(|kind| kind == Kind::SilicaFume),
    );
    apart(Provision::SlagAlone, slags, pozzolans)
        .into_iter()
        .chain(apart(Provision::AshWithFume, excess_ash, fumes))
        .collect()
}

fn fines<'a>(candidate: &Candidate<'a>) -> Option<Limit<'a>> {
    let rule = candidate.job.needs.fines_rule()?;
    let more = if candidate.size() <= FINE_GRAINED { rule.fine_grained } else { 0.0 };
    let mut allowances = vec![candidate.constant(rule.most + more)];
    if let Some((base, extra_cement)) = rule.base.zip(candidate.unknown_of(Bend::Cement)) {
        let by_cement = candidate.mass(extra_cement).shifted(base + more);
        let pozzolans =
            candidate.sum(|each| f64::from(matches!(each.kind, Kind::FlyAsh | Kind::SilicaFume)));
        allowances
            .extend([by_cement.clone().plus(1.0, &pozzolans), by_cement.shifted(rule.pozzolan)]);
    }
    let share = Fraction { top: vec![candidate.fines(0.125).times(100.0)], bottom: allowances };
    let limit = Limit::on(LimitId::Provision(Provision::Fines), Dimension::Percent, share);
    Some(limit.with(Max, Bound::rule(100.0, rule.source.as_str())))
}

/// The most recycled aggregate of a type, or of a better one, that the standard allows in this job.
pub fn most_recycled(candidate: &Candidate<'_>, kind: Recycled) -> Option<f64> {
    let (needs, rule) = (&candidate.job.needs, candidate.job.needs.standard.recycled.as_ref()?);
    let is_too_strong = rule
        .up_to
        .get(&kind)
        .is_some_and(|most| needs.class_strength() > most.on(Specimen::Cylinder));
    let shares = needs.exposures.iter().map(|(name, _)| rule.share(name, kind));
    shares.chain(is_too_strong.then_some(0.0)).reduce(f64::min)
}

/// Beside the named limit on the share of the coarse aggregate's mass.
fn recycled<'a>(candidate: &Candidate<'a>) -> Vec<Limit<'a>> {
    let rule = candidate.job.needs.standard.recycled.as_ref();
    let Some(rule) = rule.filter(|_| candidate.may_use_any(Material::is_recycled)) else {
        return Vec::new();
    };
    let limit = |provision: Provision, kind: Recycled| {
        let share = |each: &Material| {
            f64::from(each.aggregate().is_some_and(|each| each.recycled >= Some(kind)))
        };
        let (top, bottom): (Affine, Affine) = match rule.by_volume {
            true => (
                candidate.litres(share),
                candidate.litres(|each| f64::from(each.kind.is_aggregate())),
            ),
            false => (candidate.sum(share), candidate.mass_of(Kind::Coarse)),
        };
        let most = most_recycled(candidate, kind).filter(|_| !top.is_zero())?;
        let limit = Limit::on(
            LimitId::Provision(provision),
            Dimension::Percent,
            Fraction::percent(top, bottom),
        );
        Some(limit.with(Max, Bound::rule(most, rule.source.as_str())))
    };
    let by_volume = rule.by_volume.then(|| limit(Provision::RecycledVolume, Recycled::A)).flatten();
    by_volume.into_iter().chain(limit(Provision::RecycledB, Recycled::B)).collect()
}
