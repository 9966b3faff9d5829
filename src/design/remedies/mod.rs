//! Changes that turn a refused job into a recipe. Each is solved before it is offered.

mod loosening;
mod materials;

use serde_json::{Map, Value, json};

use self::loosening::loosened;
use super::answer::{Design, Remedy};
use super::formulation::Formulation;
use super::limit::Limit;
use super::sizes::{size_text, smaller_sizes};
use crate::concrete::StrengthClass;
use crate::spec::{Job, MaterialSpec, Spec, sample_plant};
use crate::units::Dimension;

/// A change in words, and as spec keys.
type Change = (String, Vec<(String, Value)>);

pub fn add_remedies(formulations: &[Formulation<'_>], conflict: &[Limit], design: &mut Design) {
    let job = formulations[0].setting.job;
    let is_by_sulfates = conflict.iter().any(|limit| limit.name == "sulfate_resistance");
    let mut remedies = Vec::new();
    for limit in conflict {
        remedies.extend(
            limit.sides().filter_map(|(side, bound)| loosened(formulations, limit, side, bound)),
        );
    }
    remedies.extend(materials::added(job, is_by_sulfates));
    if is_by_sulfates {
        let change = "set concrete.sulfates = false, if the attack is not by sulfates".to_owned();
        remedies.extend(attempt(
            job,
            (change, vec![("concrete.sulfates".into(), false.into())]),
            |spec| spec.concrete.sulfates = Some(false),
        ));
    }
    remedies.extend(job.needs.consistency.stiffer().find_map(|stiffer| {
        let change = (
            format!("make it stiffer: {stiffer}"),
            vec![("concrete.consistency".into(), stiffer.name().into())],
        );
        attempt(job, change, |spec| {
            (spec.concrete.consistency, spec.concrete.slump) = (Some(stiffer), None)
        })
    }));
    remedies.extend(smaller_sizes(job).into_iter().find_map(|size| {
        let text = size_text(size);
        let amount = text.parse().ok()?;
        let change = (
            format!("use aggregate to {text} only"),
            vec![("concrete.max_aggregate".into(), text.into())],
        );
        attempt(job, change, |spec| spec.concrete.max_aggregate = Some(amount))
    }));
    if let Some(class) = highest_class(job) {
        design.highest_class = Some(class);
        let change =
            (format!("lower the class to {class}"), vec![("concrete.class".into(), json!(class))]);
        remedies.extend(attempt(job, change, |spec| spec.concrete.class = Some(class)));
    }
    remedies.extend(trial_mix(job));
    if remedies.is_empty() {
        remedies.extend(without_own_limits(job));
    }
    design.remedies = remedies;
}

fn attempt(job: &Job, (change, set): Change, edit: impl FnOnce(&mut Spec)) -> Option<Remedy> {
    let design = job.variant(&job.model, edit).and_then(|job| job.cheapest()).ok()?;
    Some(Remedy { change, set: Map::from_iter(set), cost: design.cost?, recipe: design.recipe })
}

fn own_materials(spec: &mut Spec) -> &mut indexmap::IndexMap<String, MaterialSpec> {
    spec.materials.get_or_insert_with(|| sample_plant().clone())
}

/// The result for the first of some ever easier candidates that has one, by bisection.
fn first_success<C, T>(candidates: &[C], attempt: impl Fn(&C) -> Option<T>) -> Option<T> {
    if candidates.is_empty() {
        return None;
    }
    let (harder, rest) = candidates.split_at(candidates.len() / 2);
    match attempt(&rest[0]) {
        Some(found) => first_success(harder, attempt).or(Some(found)),
        None => first_success(&rest[1..], attempt),
    }
}

/// The highest lower class that has a recipe, even if an exposure's least class rules it out.
fn highest_class(job: &Job) -> Option<StrengthClass> {
    let class = job.needs.class.filter(|_| job.spec.concrete.mean_strength.is_none())?;
    let classes = class.lower_classes();
    first_success(&classes, |&lower| {
        let mut trial = job.clone();
        let margin_only = job.variant(&job.model, |spec| {
            (spec.concrete.class, spec.concrete.exposure) = (Some(lower), Vec::new());
            spec.concrete.reinforced = Some(false);
        });
        trial.needs.strengths =
            margin_only.map_or(trial.needs.strengths, |other| other.needs.strengths);
        trial.cheapest().ok()?.cost.map(|_| lower)
    })
}

/// A mix at the standard's own target mean, without the margin for the model's error. If even that
/// is out of reach, the strongest mix that is still predicted above the characteristic strength.
fn trial_mix(job: &Job) -> Option<Remedy> {
    let strength =
        job.needs.strengths.first().filter(|strength| strength.standard_mean < strength.mean)?;
    let (size, floor) = (Dimension::Strength.size(job.input_units()), strength.characteristic?);
    let means = (0..).map(|step| strength.standard_mean - f64::from(step));
    first_success(&Vec::from_iter(means.take_while(|&mean| mean > floor)), |&mean| {
        let shown = Dimension::Strength.show(mean, job.display_units());
        let aim = if mean == strength.standard_mean {
            "the standard's own target mean"
        } else {
            "the highest mean in reach"
        };
        let words = format!(
            "cast this trial mix, aimed at {aim} ({shown} on {}s), and calibrate on its results",
            job.model.specimen()
        );
        let mean = (10.0 * mean / size).ceil() / 10.0;
        attempt(job, (words, vec![("concrete.mean_strength".into(), mean.into())]), |spec| {
            spec.concrete.mean_strength = Some(mean.into())
        })
    })
}

/// Several conflicts at once: no single change helps.
fn without_own_limits(job: &Job) -> Option<Remedy> {
    let limits = ("remove the spec's [limits]".to_owned(), vec![("limits".to_owned(), json!({}))]);
    let advice = (
        "drop the advice on placeability and additions".to_owned(),
        vec![("concrete.advice".to_owned(), false.into())],
    );
    let grading =
        ("remove the grading envelope".to_owned(), vec![("grading".to_owned(), json!({}))]);
    attempt(job, limits, |spec| spec.limits.clear())
        .or_else(|| attempt(job, grading, |spec| spec.grading = Default::default()))
        .or_else(|| attempt(job, advice, |spec| spec.concrete.advice = Some(false)))
}
