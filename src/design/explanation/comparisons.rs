//! Puts a recipe beside others: the trial recipe, Bolomey's, and real mixes.

use crate::concrete::{Ingredient, MATURE_AGE, TestResult, convert};
use crate::design::answer::{
    self, Alternative, ChanceOfConforming, Design, MarginCost, Neighbour, Strength, Untested,
};
use crate::design::limits::Candidate;
use crate::design::search::Optimum;
use crate::model::Model;
use crate::model::response::{self, Level};
use crate::spec::{BoundKey, Job, SpecEdit};
use crate::standards::{Standard, by_class, highest};
use crate::units::age_text;

const AGES: [f64; 7] = [1.0, 3.0, 7.0, 14.0, 28.0, 56.0, 90.0];

/// The recipe at the standard's own target by our best estimate, unless the job asks for just that.
pub fn trial(job: &Job) -> Option<Design> {
    let has_assurance =
        job.strength_targets().iter().any(|each| each.z.is_some() && !each.is_outright);
    has_assurance
        .then(|| job.edited(&[SpecEdit::Trial]).cheapest().ok())
        .flatten()
        .filter(|trial| trial.cost.is_some())
}

pub fn classical(job: &Job) -> Option<Alternative> {
    if job.model.formula().is_classical()
        || job.strength_targets().iter().any(|each| each.age != MATURE_AGE)
    {
        return None;
    }
    if job.is_revision() {
        return None;
    }
    let mut classical = job.variant();
    classical.model = job.model.classical_counterpart();
    let in_cubes = |mean: f64| convert(mean, job.model.specimen(), classical.model.specimen());
    classical.needs.strength.mean = job.needs.strength.mean.map(in_cubes);
    classical.cheapest().ok().map(Into::into)
}

pub fn margin(
    job: &Job,
    candidate: &Candidate<'_>,
    optimum: &Optimum,
    trial: Option<&Design>,
) -> Option<MarginCost> {
    let strength = &candidate.strengths[0];
    let optimum_at = |mean: f64| {
        let job = job.edited(&[SpecEdit::Bound(BoundKey::MeanStrength, mean)]);
        job.optimum().map(|optimum| optimum.objective)
    };
    let standard_mean = strength.target.mean;
    if strength.required_mean(Some(&optimum.kg)) <= standard_mean && !job.model.is_calibrated() {
        return None;
    }
    let uncalibrated_mean = job.model.is_calibrated().then(|| {
        let mut other = job.variant();
        other.model = Model::builtin();
        let mean =
            Candidate::of_recipe(&other, &optimum.kg).strengths[0].required_mean(Some(&optimum.kg));
        convert(mean, other.model.specimen(), job.model.specimen())
    });
    Some(MarginCost {
        standard_mean,
        possible_saving: (optimum.objective - trial?.proof.as_ref()?.optimum).max(0.0),
        uncalibrated_mean,
        saved: uncalibrated_mean.and_then(optimum_at).map(|dearer| dearer - optimum.objective),
    })
}

/// What the plant's results have not tested of a recipe, and what the doubt about each costs.
pub fn untested(job: &Job, candidate: &Candidate<'_>, optimum: &Optimum) -> Vec<Untested> {
    let mut listed: Vec<Untested> = Vec::new();
    for strength in candidate.strengths.iter() {
        for thing in strength.response.untested(&optimum.kg) {
            let (id, name) = match thing {
                response::Untested::Material(index) => (
                    Some(job.materials()[index].id.clone()),
                    job.materials()[index].label().to_owned(),
                ),
                response::Untested::Age => {
                    (None, format!("the age of {}", age_text(strength.target.equivalent_age)))
                }
            };
            if listed.iter().all(|each| (&each.id, &each.name) != (&id, &name)) {
                let mut tested = job.variant();
                tested.trusted = Some(thing);
                let cost = tested
                    .optimum()
                    .map(|cheaper| (optimum.objective - cheaper.objective).max(0.0));
                listed.push(Untested { id, name, cost });
            }
        }
    }
    listed
}

pub fn neighbours(candidate: &Candidate<'_>, kg: &[f64]) -> Vec<Neighbour> {
    let neighbour = |TestResult { mix, age, strength }: TestResult| {
        let masses = Ingredient::ALL.into_iter().map(|ingredient| (ingredient, mix[ingredient]));
        Neighbour { mix: masses.filter(|(_, kg)| *kg > 0.0).collect(), age, strength }
    };
    candidate.strengths[0].response.neighbours(kg).into_iter().map(neighbour).collect()
}

pub fn ages(candidate: &Candidate<'_>, kg: &[f64]) -> Vec<Strength> {
    let (job, first) = (candidate.job, &candidate.strengths[0]);
    let ([youngest, oldest], main) =
        (first.response.ages(), answer::predicted_strength(candidate, first, Some(kg)));
    let at_age = |age: f64| {
        let response = job.response(&candidate.cements, &candidate.conditions, age, age);
        let (predicted, interval) = (Some(response.value(Level::Mean, kg)), response.interval(kg));
        Strength { age, predicted, interval, chance: None, ..main.clone() }
    };
    AGES.into_iter().filter(|age| (youngest..=oldest).contains(age)).map(at_age).collect()
}

pub fn conformity(candidate: &Candidate<'_>, kg: &[f64]) -> Vec<ChanceOfConforming> {
    let (job, strength) = (candidate.job, &candidate.strengths[0]);
    let Some(class) = candidate.class() else { return Vec::new() };
    let (usual, own, shown) =
        (Standard::implied_by(Some(class)), job.model.specimen(), job.display_specimen());
    let Some(rules) = job.needs.standard.conformity.as_ref().or(usual.conformity.as_ref()) else {
        return Vec::new();
    };
    let std_dev = strength.target.std_dev;
    let judged_with = (std_dev * class.on(shown) / class.on(own))
        .max(by_class(&rules.least_std_dev, class).unwrap_or(0.0));
    let of_means = rules.criteria.iter().filter(|rule| rule.of > 1 && rule.most_results.is_none());
    Vec::from_iter(of_means.filter_map(|rule| {
        let least = convert(highest(&rule.least, class, shown, judged_with)?, shown, own);
        let chance = strength.response.chance(kg, least, std_dev / (rule.of as f64).sqrt())?;
        Some(ChanceOfConforming { rule: rule.rule.clone(), results: rule.of, chance })
    }))
}
