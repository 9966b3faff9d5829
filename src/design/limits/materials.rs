//! The limits on one material's amount and dose.

use super::affine::Fraction;
use super::candidate::Candidate;
use super::definition::{Bound, Expression, Limit, LimitKind, Source};
use super::id::LimitId;
use crate::concrete::{Dose, Kind, Properties};
use crate::spec::BoundKey;
use crate::spec::Side::{Max, Min};
use crate::units::Dimension;

/// A dose in % of the binder may be off by what one step of 0.01 kg is of a lean mix.
const DOSE_TOLERANCE: f64 = 0.005;

pub fn limits_on<'a>(candidate: &Candidate<'a>, index: usize) -> impl Iterator<Item = Limit<'a>> {
    let (needs, material) = (&candidate.job.needs, &candidate.job.materials()[index]);
    let dose = || {
        let share = Fraction::percent(candidate.mass(index), candidate.binder());
        Limit::on(LimitId::Dose(index), Dimension::Percent, share)
    };

    let mut amount = Limit::on(LimitId::Amount(index), Dimension::Content, candidate.mass(index));
    amount.bounds = [(Min, material.min.filter(|&min| min > 0.0)), (Max, material.max)]
        .map(|(side, kg)| Some(Bound::from_spec(kg?, BoundKey::Amount(index, side))));
    if needs.is_oversize(material) {
        amount.tighten(Max, Bound::rule(0.0, "concrete.max_aggregate"));
    }
    let mut more = None;
    match material.properties {
        Properties::Cement { ref cement_type, .. }
            if needs.sulfates && candidate.may_use(index) =>
        {
            let mut exposures = needs.exposures.iter();
            let unmet = exposures
                .find(|(_, each)| each.sulfate_resistance > cement_type.sulfate_resistance);
            more = unmet.map(|(name, _)| {
                Limit::on(LimitId::SulfateResistance, Dimension::Content, candidate.mass(index))
                    .with(Max, Bound::rule(0.0, Source::Sulfates(name)))
            });
        }
        Properties::Reducer { max_dose, .. } => {
            more =
                Some(dose().with(Max, Bound::rule(max_dose, Source::Material(index, "max_dose"))));
        }
        Properties::Dosed(Dose::OfBinder(share))
            if material.kind == Kind::Other || candidate.entrainer == Some(index) =>
        {
            more = Some(dose().equal_to(share, DOSE_TOLERANCE, Source::Material(index, "dose")));
        }
        Properties::Dosed(Dose::Mass(kg)) => {
            amount = amount.between(kg, kg, LimitKind::Rule, Source::Material(index, "kg"));
        }
        _ => {}
    }
    let least = material.least.filter(|&least| least > 0.0).map(|least| {
        Limit::new(LimitId::Least(index), Dimension::Content, Expression::UnlessUnused(index))
            .with(Min, Bound::from_spec(least, BoundKey::Least(index)))
    });
    [Some(amount), more, least].into_iter().flatten()
}
