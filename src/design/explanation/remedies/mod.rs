//! Changes that turn a refused job into a recipe. Each is solved before it is offered.

mod attempt;
mod loosening;
mod materials;

use self::attempt::{attempt, first_success};
use super::threads::each;
use crate::concrete::{Kind, Specimen, StrengthClass};
use crate::design::answer::{Refusal, Remedy};
use crate::design::limits::{Candidate, Limit};
use crate::design::search::{Formulations, feasibility};
use crate::spec::{Assurance, BoundKey, Job, SpecEdit};
use crate::units::Dimension;

/// One line of search, which may run beside the others.
type Search<'a> = Box<dyn Fn() -> Vec<Remedy> + Sync + 'a>;

fn search<'a, R: IntoIterator<Item = Remedy>>(find: impl Fn() -> R + Sync + 'a) -> Search<'a> {
    Box::new(move || find().into_iter().collect())
}

/// `refusal` has its trial recipe and its highest class.
pub fn remedies(
    formulations: &Formulations<'_>,
    conflict: &[Limit<'_>],
    refusal: &Refusal,
) -> Vec<Remedy> {
    let job = formulations.job;
    let one = move |words: String, edit: SpecEdit| attempt(job, words, &[edit]);
    let only = |words: String, edit: SpecEdit| search(move || one(words.clone(), edit.clone()));
    let mut searches = Vec::new();
    for limit in conflict {
        let loosen =
            |(side, bound)| search(move || loosening::loosened(formulations, limit, side, bound));
        searches.extend(limit.sides().map(loosen));
    }
    searches.push(search(|| materials::added(job, conflict)));
    if conflict.iter().any(|limit| limit.id.is_against_sulfates()) {
        let words = "say that the attack is not by sulfates, if that is so";
        searches.push(only(words.to_owned(), SpecEdit::NoSulfates));
    }
    searches.push(search(|| {
        let mut stiffer = job.needs.consistency.stiffer();
        stiffer
            .find_map(|each| one(format!("make it stiffer: {each}"), SpecEdit::Consistency(each)))
    }));
    let blends = job.needs.cements + 1;
    if job.plant.of_kind(Kind::Cement).nth(blends - 1).is_some()
        && job.plant.blends_within_limit(blends) == blends
    {
        searches.push(only(format!("blend {blends} cements"), SpecEdit::Cements(blends)));
    }
    for (index, material) in job.materials().iter().enumerate() {
        if material.is_withheld && material.kind != Kind::Other {
            searches.push(only(format!("use {}", material.label()), SpecEdit::With(index)));
        }
    }
    let lower = |class| only(format!("lower the class to {class}"), SpecEdit::Class(class));
    searches.extend(refusal.highest_class.map(lower));
    searches.push(search(|| match &refusal.trial {
        Some(trial) => {
            let words = "cast the trial mix, and calibrate on its results".to_owned();
            attempt::offer(job, words, &[SpecEdit::Trial], trial.clone())
        }
        None => strongest_trial(&formulations.get(0).candidate),
    }));
    let mut remedies = each(&searches, |search| search()).concat();
    if remedies.is_empty() && job.needs.strength.assurance != Assurance::Trial {
        // No one change assures the class, but one may give a mix to cast and test.
        let mut as_trials = materials::added(&job.edited(&[SpecEdit::Trial]), conflict);
        for remedy in &mut as_trials {
            remedy.change += ", for a trial mix";
            remedy.set.extend([SpecEdit::Trial.as_key(job)]);
        }
        remedies.extend(as_trials);
    }
    if remedies.is_empty() {
        // Several conflicts at once: no single change helps.
        let sweeping = [
            ("remove the spec's [limits]", SpecEdit::NoLimits),
            ("drop the limits of its use", SpecEdit::NoUses),
            ("remove the grading envelope", SpecEdit::NoEnvelope),
            ("drop the advice on placeability and additions", SpecEdit::NoAdvice),
        ];
        remedies.extend(sweeping.into_iter().find_map(|(words, edit)| one(words.to_owned(), edit)));
    }
    remedies
}

/// The highest lower class that has a recipe, even if an exposure's least class rules it out.
pub fn highest_class(job: &Job) -> Option<StrengthClass> {
    let class = job.needs.class.filter(|_| job.needs.strength.mean.is_none())?;
    let mut classes = class.lower_classes();
    classes.retain(|lower| {
        job.needs.rating.is_none_or(|own| own.top(lower.on(Specimen::Cylinder)).is_some())
    });
    first_success(&classes, |&lower| {
        let mut weaker = job.variant();
        weaker.needs.class = Some(lower);
        feasibility::has_recipe(&weaker).then_some(lower)
    })
}

/// Where even the standard's target is out of reach, the strongest mix that is still predicted above the class.
fn strongest_trial(candidate: &Candidate<'_>) -> Option<Remedy> {
    let (job, strength) = (candidate.job, &candidate.strengths[0]);
    let floor = strength.characteristic.filter(|_| !strength.target.is_outright)?;
    let size = Dimension::Strength.size(job.labels.display_units);
    let means = (1..).map(|step| strength.target.mean - f64::from(step));
    first_success(&Vec::from_iter(means.take_while(|&mean| mean > floor)), |&mean| {
        let words = format!(
            "cast this trial mix, aimed at the highest mean in reach ({}), and calibrate on its results",
            job.show_strength(mean)
        );
        attempt(
            job,
            words,
            &[SpecEdit::Bound(BoundKey::MeanStrength, (10.0 * mean / size).ceil() / 10.0 * size)],
        )
    })
}
