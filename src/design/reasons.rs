//! Puts a recipe beside others: Bolomey's, one without the model's margin, and real mixes.

use super::answer::{Design, MarginCost, Neighbour, Reasons, Strength};
use super::describe;
use super::formulation::Formulation;
use super::prices;
use super::setting::Setting;
use crate::concrete::{Ingredient, MATURE_AGE, Mix};
use crate::model::Model;
use crate::model::file::Record;
use crate::spec::{Goal, Job};

const NEIGHBOURS: usize = 3;
const AGES: [f64; 7] = [1.0, 3.0, 7.0, 14.0, 28.0, 56.0, 90.0];

pub struct Solved<'a> {
    pub formulations: &'a [Formulation<'a>],
    pub chosen: &'a Formulation<'a>,
    pub optimum: &'a [f64],
    pub objective: f64,
    pub rounded: &'a [f64],
}

pub fn explain(solved: &Solved<'_>, design: &mut Design) {
    let setting = &solved.chosen.setting;
    let job = setting.job;
    prices::price_limits(solved.chosen, solved.optimum, &mut design.limits);
    let [youngest, oldest] = job.model.file().domain.age;
    let at_age = |age: f64| {
        let mut strength = Strength { age, ..design.strength.clone() };
        describe::predict(setting, solved.rounded, &mut strength);
        strength
    };
    design.reasons = Some(Reasons {
        classical: classical(job),
        margin: margin(job, solved.objective),
        unused: if job.goal() == Goal::Cost { super::unused::unused(solved) } else { Vec::new() },
        neighbours: neighbours(setting, solved.rounded, design.strength.age),
        ages: AGES
            .into_iter()
            .filter(|age| (youngest..=oldest).contains(age))
            .map(at_age)
            .collect(),
    });
}

fn classical(job: &Job) -> Option<super::Alternative> {
    let bolomey = job.model.classical_counterpart();
    let in_cubes = crate::concrete::convert(
        job.needs.strengths[0].mean,
        job.model.specimen(),
        bolomey.specimen(),
    );
    let in_cubes = in_cubes / crate::units::Dimension::Strength.size(job.input_units());
    let job = job
        .variant(&bolomey, |spec| {
            spec.concrete.mean_strength.iter_mut().for_each(|mean| *mean = in_cubes.into())
        })
        .ok()
        .filter(|classical| {
            job.model.is_network()
                && classical.needs.strengths.iter().all(|strength| strength.age == MATURE_AGE)
        })?;
    job.cheapest().ok().map(Into::into)
}

fn margin(job: &Job, objective: f64) -> Option<MarginCost> {
    let strength = &job.needs.strengths[0];
    let optimum_at = |mean: f64| {
        let mut job = job.clone();
        job.needs.strengths[0].mean = mean;
        job.optimum().map(|optimum| optimum.objective)
    };
    let calibrated = job.model.file().calibration.is_some();
    if strength.mean <= strength.standard_mean && !calibrated {
        return None;
    }
    let uncalibrated = calibrated.then(|| job.variant(&Model::builtin(), |_| {}).ok()).flatten();
    let uncalibrated_mean = uncalibrated.map(|other| {
        crate::concrete::convert(
            other.needs.strengths[0].mean,
            other.model.specimen(),
            job.model.specimen(),
        )
    });
    Some(MarginCost {
        standard_mean: strength.standard_mean,
        possible_saving: (objective - optimum_at(strength.standard_mean)?).max(0.0),
        uncalibrated_mean,
        saved: uncalibrated_mean.and_then(optimum_at).map(|dearer| dearer - objective),
    })
}

/// The nearest mixes tested at the same age, with each ingredient scaled by its range in the data.
fn neighbours(setting: &Setting<'_>, kg: &[f64], age: f64) -> Vec<Neighbour> {
    let (file, recipe) = (setting.job.model.file(), setting.mix(kg));
    let masses: Vec<_> =
        file.domain.bounds.iter().filter(|bounds| bounds.quantity.over.is_empty()).collect();
    let distance = |mix: &Mix| -> f64 {
        let apart = masses.iter().map(|bounds| {
            (bounds.quantity.value(mix) - bounds.quantity.value(&recipe))
                / (bounds.max - bounds.min).max(1.0)
        });
        apart.map(|apart| apart * apart).sum()
    };
    let tested = file.records.iter().map(Record::result).filter(|result| result.age == age);
    let mut tested: Vec<_> = tested.map(|result| (distance(&result.mix), result)).collect();
    tested.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut neighbours = Vec::new();
    while let Some(&(_, nearest)) = tested.first().filter(|_| neighbours.len() < NEIGHBOURS) {
        let twins: Vec<f64> = tested
            .extract_if(.., |(_, other)| other.mix.distance(&nearest.mix) <= 1.0)
            .map(|(_, twin)| twin.strength)
            .collect();
        let mix = Ingredient::ALL
            .into_iter()
            .map(|ingredient| (ingredient, nearest.mix[ingredient]))
            .filter(|(_, kg)| *kg > 0.0);
        neighbours.push(Neighbour {
            mix: mix.collect(),
            age,
            strength: twins.iter().sum::<f64>() / twins.len() as f64,
        });
    }
    neighbours
}
