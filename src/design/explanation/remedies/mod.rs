//! Changes that turn a refused job into a recipe. Each is solved before it is offered.

mod attempt;
mod loosening;
mod materials;

use self::attempt::{attempt, first_success};
use super::sizes::smaller_sizes;
use crate::concrete::StrengthClass;
use crate::design::answer::{Refusal, Remedy};
use crate::design::limits::{Candidate, Limit, LimitId};
use crate::design::search::Formulation;
use crate::spec::{BoundKey, Job, SpecEdit};
use crate::units::{Dimension, Units};

pub fn add_remedies(
    formulations: &[Formulation<'_>],
    conflict: &[Limit<'_>],
    refusal: &mut Refusal,
) {
    let job = formulations[0].candidate.job;
    let one = |words: String, edit: SpecEdit| attempt(job, words, &[edit]);
    let is_by_sulfates = conflict.iter().any(|limit| limit.id == LimitId::SulfateResistance);
    let remedies = &mut refusal.remedies;
    for limit in conflict {
        remedies.extend(
            limit
                .sides()
                .filter_map(|(side, bound)| loosening::loosened(formulations, limit, side, bound)),
        );
    }
    remedies.extend(materials::added(job, is_by_sulfates));
    if is_by_sulfates {
        let words = "set concrete.sulfates = false, if the attack is not by sulfates";
        remedies.extend(one(words.to_owned(), SpecEdit::NoSulfates));
    }
    remedies.extend(job.needs.consistency.stiffer().find_map(|stiffer| {
        one(format!("make it stiffer: {stiffer}"), SpecEdit::Consistency(stiffer))
    }));
    remedies.extend(smaller_sizes(job).into_iter().find_map(|size| {
        let words = format!("use aggregate to {} only", Dimension::Length.show(size, Units::Si));
        one(words, SpecEdit::MaxAggregate(size))
    }));
    refusal.highest_class = highest_class(job);
    remedies.extend(
        refusal
            .highest_class
            .and_then(|class| one(format!("lower the class to {class}"), SpecEdit::Class(class))),
    );
    remedies.extend(trial_mix(&formulations[0].candidate));
    if remedies.is_empty() {
        // Several conflicts at once: no single change helps.
        let sweeping = [
            ("remove the spec's [limits]", SpecEdit::NoLimits),
            ("remove the grading envelope", SpecEdit::NoEnvelope),
            ("drop the advice on placeability and additions", SpecEdit::NoAdvice),
        ];
        remedies.extend(sweeping.into_iter().find_map(|(words, edit)| one(words.to_owned(), edit)));
    }
}

/// The highest lower class that has a recipe, even if an exposure's least class rules it out.
fn highest_class(job: &Job) -> Option<StrengthClass> {
    let class = job.needs.class.filter(|_| job.needs.strength.mean.is_none())?;
    first_success(&class.lower_classes(), |&lower| {
        let mut weaker = job.variant();
        weaker.needs.class = Some(lower);
        weaker.cheapest().ok()?.cost.map(|_| lower)
    })
}

/// A mix at the standard's own target mean, without the margin for the model's error. If even that
/// is out of reach, the strongest mix that is still predicted above the characteristic strength.
fn trial_mix(candidate: &Candidate<'_>) -> Option<Remedy> {
    let (job, strength) = (candidate.job, &candidate.strengths[0]);
    let target = Some(strength.target.mean).filter(|&mean| mean < strength.required_mean(None))?;
    let (size, floor) =
        (Dimension::Strength.size(job.labels.display_units), strength.characteristic?);
    let means = (0..).map(|step| target - f64::from(step));
    first_success(&Vec::from_iter(means.take_while(|&mean| mean > floor)), |&mean| {
        let aim = if mean == target {
            "the standard's own target mean"
        } else {
            "the highest mean in reach"
        };
        let (shown, specimen) = (job.show(Dimension::Strength, mean), job.model.specimen());
        let words = format!(
            "cast this trial mix, aimed at {aim} ({shown} on {specimen}s), and calibrate on its results"
        );
        attempt(
            job,
            words,
            &[SpecEdit::Bound(BoundKey::MeanStrength, (10.0 * mean / size).ceil() / 10.0 * size)],
        )
    })
}
