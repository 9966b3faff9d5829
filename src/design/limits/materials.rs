//! The limits on single materials: amounts, doses, and those that keep a recipe true to its choices.

use super::affine::Fraction;
use super::candidate::Candidate;
use super::definition::{Bound, Expression, Limit, LimitKind, Source};
use super::id::{LimitId, Provision};
use crate::concrete::{Dose, Kind, Material, Properties, REAL_SHARE};
use crate::spec::BoundKey;
use crate::spec::Side::{Max, Min};
use crate::units::Dimension;

/// A dose in % of the binder may be off by what one step of 0.01 kg is of a lean mix.
const DOSE_TOLERANCE: f64 = 0.005;

pub fn limits_on<'a>(candidate: &Candidate<'a>, index: usize) -> [Option<Limit<'a>>; 4] {
    let material = &candidate.job.materials()[index];
    let is_required =
        material.is_forced() || material.kind == Kind::Other && !material.is_removed();
    if !candidate.may_use(index) && !is_required {
        return Default::default();
    }
    [
        amount(candidate, index),
        dose(candidate, index),
        least(candidate, index),
        saving(candidate, index),
    ]
}

fn amount<'a>(candidate: &Candidate<'a>, index: usize) -> Option<Limit<'a>> {
    let material = &candidate.job.materials()[index];
    let min = material.min.filter(|_| material.is_forced());
    let mut bounds =
        Vec::from_iter([(Min, min), (Max, material.max)].into_iter().filter_map(|(side, kg)| {
            Some((side, Bound::from_spec(kg?, BoundKey::Amount(index, side))))
        }));
    if candidate.job.needs.is_oversize(material) {
        bounds.push((Max, Bound::rule(0.0, "concrete.max_aggregate")));
    }
    if material.is_withheld {
        bounds.push((
            Max,
            Bound::fixed(0.0, LimitKind::Advice, "optional, and not in concrete.with"),
        ));
    } else if let Properties::Dosed(Dose::Mass(kg)) = material.properties {
        bounds
            .extend([Min, Max].map(|side| (side, Bound::rule(kg, Source::Material(index, "kg")))));
    }
    let limit = (!bounds.is_empty())
        .then(|| Limit::on(LimitId::Amount(index), Dimension::Content, candidate.mass(index)))?;
    Some(bounds.into_iter().fold(limit, |limit, (side, bound)| limit.with(side, bound)))
}

fn dose<'a>(candidate: &Candidate<'a>, index: usize) -> Option<Limit<'a>> {
    let limit = || {
        let share = Fraction::percent(candidate.mass(index), candidate.binder());
        Limit::on(LimitId::Dose(index), Dimension::Percent, share)
    };
    match candidate.job.materials()[index].properties {
        Properties::Reducer { max_dose, .. } => {
            Some(limit().with(Max, Bound::rule(max_dose, Source::Material(index, "max_dose"))))
        }
        Properties::Dosed(dose) => {
            let measured = candidate.measured_dose().filter(|_| candidate.entrainer == Some(index));
            let (dose, source) = match measured {
                Some(Ok(measured)) => (measured, Source::Text("the plant's measured air")),
                _ => (dose.of_binder()?, Source::Material(index, "dose")),
            };
            Some(limit().equal_to(dose, DOSE_TOLERANCE, source))
        }
        _ => None,
    }
}

fn least<'a>(candidate: &Candidate<'a>, index: usize) -> Option<Limit<'a>> {
    let (material, key) = (&candidate.job.materials()[index], BoundKey::Least(index));
    let advised = || {
        let kg = least_worth_weighing(material, candidate.blends_cements())
            .filter(|_| candidate.job.needs.advice && !material.is_forced())?;
        let today = candidate.job.recipe.as_ref().filter(|_| candidate.job.is_revision());
        let kg =
            today.map(|today| today[index]).filter(|&own| own > 0.0).map_or(kg, |own| own.min(kg));
        Some(Bound {
            key: Some(key),
            ..Bound::fixed(kg, LimitKind::Advice, "advice against traces")
        })
    };
    let bound = material
        .least
        .map(|kg| Bound::from_spec(kg, key))
        .or_else(advised)
        .filter(|bound| bound.value > 0.0)?;
    Some(
        Limit::new(LimitId::Least(index), Dimension::Content, Expression::UnlessUnused(index))
            .with(Min, bound),
    )
}

/// In kg/m³. Less than this is lost in a plant's weighing, and not worth a silo or a bin.
fn least_worth_weighing(material: &Material, blends_cements: bool) -> Option<f64> {
    match (material.kind, &material.properties) {
        (Kind::Sand | Kind::Coarse, _) => Some(75.0),
        (Kind::Cement, _) if !blends_cements => None,
        // A sixth of the largest dose, on 300 kg of binder.
        (_, Properties::Reducer { max_dose, .. }) => Some(crate::units::rounded(max_dose / 2.0, 2)),
        (kind, _) => kind.powder().map(|powder| powder.least),
    }
}

/// A reducer saves no more than its data says. The named limit on all of them holds the best one to that.
fn saving<'a>(candidate: &Candidate<'a>, index: usize) -> Option<Limit<'a>> {
    let most = candidate.job.materials()[index]
        .water_reduction()
        .filter(|&own| Some(own) < candidate.best_reduction())?;
    let (_, saving) = candidate.water.savings.iter().find(|(reducer, _)| *reducer == index)?;
    let share = Fraction::percent(saving.clone(), candidate.water.gross.clone());
    let bound = Bound::fixed(most, LimitKind::Equation, Source::Material(index, "water_reduction"));
    Some(Limit::on(LimitId::Saving(index), Dimension::Percent, share).with(Max, bound))
}

/// A recipe has a real share of its largest size and none above it, and entrains air only if asked to.
pub fn true_to_choices<'a>(candidate: &Candidate<'a>) -> Vec<Limit<'a>> {
    let (size, needs) = (candidate.size(), &candidate.job.needs);
    let mut limits = Vec::new();
    let mut share = |provision: Provision, (side, percent), chosen: &dyn Fn(&Material) -> bool| {
        let (top, all) = (candidate.sum(|each| f64::from(chosen(each))), candidate.aggregate());
        let is_trivial = if side == Min { top == all } else { top.is_zero() };
        let bound = Bound::fixed(percent, LimitKind::Advice, "what counts as the largest size");
        limits.extend((!is_trivial).then(|| {
            Limit::on(
                LimitId::Provision(provision),
                Dimension::Percent,
                Fraction::percent(top, all),
            )
            .with(side, bound)
        }));
    };
    let is_larger = |each: &Material| each.size() > size && !needs.is_oversize(each);
    share(Provision::LargestSize, (Min, REAL_SHARE), &|each| each.size() >= size);
    share(Provision::LargerStone, (Max, 0.0), &|each| is_larger(each) && !each.is_forced());
    share(Provision::ForcedStone, (Max, REAL_SHARE - 0.01), &|each| {
        is_larger(each) && each.is_forced()
    });

    let materials = candidate.job.materials();
    let by_cement = candidate.cements.iter().all(|&index| materials[index].entrains_air());
    let wanted = candidate
        .entrainer
        .filter(|_| needs.needs_entrained_air() && !by_cement)
        .map(|index| &materials[index].id);
    let unasked = candidate.sum(|each| {
        let makes_air = each.kind == Kind::AirEntrainer && Some(&each.id) != wanted
            || each.entrains_air() && !by_cement;
        f64::from(makes_air && !each.is_forced())
    });
    if !unasked.is_zero() {
        let bound = Bound::fixed(0.0, LimitKind::Advice, "the job's air");
        limits.push(
            Limit::on(LimitId::Provision(Provision::UnaskedAir), Dimension::Content, unasked)
                .with(Max, bound),
        );
    }
    limits
}

/// The shares that a family's members have in common.
pub fn proportions<'a>(candidate: &Candidate<'a>) -> impl Iterator<Item = Limit<'a>> {
    /// Points. A kilogram is about so much of a lean mix's powder.
    const TOLERANCE: f64 = 0.5;
    candidate.job.needs.proportions.iter().map(|&(index, percent)| {
        let is_powder = candidate.job.materials()[index].kind.is_powder();
        let all = candidate.sum(|each| {
            f64::from(if is_powder { each.kind.is_powder() } else { each.kind == Kind::Coarse })
        });
        let share = Fraction::percent(candidate.mass(index), all);
        Limit::on(LimitId::Proportion(index), Dimension::Percent, share).equal_to(
            percent,
            TOLERANCE,
            "its family",
        )
    })
}
