//! The monotone network: a committee of small networks, distilled into one.
//!
//! An optimiser hunts for a network's mistakes, so the committee averages two views of a mix, by
//! masses and by ratios to water, over several starts. One small layer then learns that average,
//! which keeps the committee's accuracy and makes the proof of an optimum short.

use std::collections::HashMap;

use nalgebra::{DMatrix, DVector};
use rand::Rng;
use rand::seq::IndexedRandom;

use super::fit::{Samples, Shape, fit};
use super::folds::Grouped;
use crate::concrete::Ingredient::{self, Superplasticizer, Water};
use crate::concrete::TestResult;
use crate::model::net::{Net, Output};
use crate::model::quantity::Quantity;
use crate::statistics::range;

const MEMBERS: usize = 12;
const MEMBER_DECAY: f64 = 0.5;
const MEMBER_STEPS: usize = 30;
/// Each member sees at most this many results, drawn afresh, which bounds the time.
const MOST_MEMBER_RESULTS: usize = 20_000;
const LESSONS: usize = 2500;
const STUDENT_NEURONS: usize = 12;
const STUDENT_DECAY: f64 = 0.02;
const STUDENT_STEPS: usize = 60;

/// Inputs, each with the way that strength may go as it grows: 1, −1, or 0 for either.
type View = Vec<(Quantity, f64)>;

struct Example {
    result: TestResult,
    weight: f64,
}

/// Returns the network and the history of its loss.
pub fn train(results: &[Grouped], random: &mut impl Rng) -> (Net, Vec<f64>) {
    let examples = weighted(results);
    let plain: Vec<TestResult> = results.iter().map(|each| each.result).collect();
    let varies = |quantity: &Quantity| {
        let (min, max) = quantity.range(&plain);
        max > min
    };
    let (youngest, oldest) = range(plain.iter().map(|result| result.age));
    let log_age = oldest > youngest;

    let mut masses: View = Ingredient::BINDERS.map(|binder| (Quantity::mass(binder), 1.0)).into();
    masses.extend([(Quantity::mass(Ingredient::Filler), 0.0), (Quantity::aggregate(), 0.0)]);
    masses.push((Quantity::mass(Ingredient::RecycledAggregate), -1.0));
    masses.retain(|(quantity, _)| varies(quantity));
    masses.push((Quantity::mass(Water), -1.0));
    let mut ratios: View =
        Ingredient::BINDERS.map(|binder| (Quantity::new("", &[binder], &[Water]), 1.0)).into();
    ratios.retain(|(quantity, _)| quantity.of == [Ingredient::Cement] || varies(quantity));
    // The reducer's dose partly tells which laboratory cast a mix, so the members disagree on
    // purpose: it does nothing, it can only help, or it may do anything.
    let with_reducer = |view: &View, trend: f64| -> View {
        let reducer = Some(Quantity::mass(Superplasticizer)).filter(varies);
        view.iter().cloned().chain(reducer.map(|reducer| (reducer, trend))).collect()
    };
    let views =
        [(masses.clone(), 8), (with_reducer(&masses, 1.0), 8), (with_reducer(&ratios, 0.0), 6)];

    let mut committee = Vec::new();
    for (view, neurons) in views.iter().cycle().take(MEMBERS) {
        let drawn: Vec<&Example> = examples.choose_multiple(random, MOST_MEMBER_RESULTS).collect();
        let shape = Shape {
            trends: Vec::new(),
            restrained: None,
            neurons: *neurons,
            decay: MEMBER_DECAY,
            steps: MEMBER_STEPS,
        };
        committee.push(fit_view(&drawn, view, log_age, shape, random).0);
    }

    let ranges = Ingredient::ALL.map(|ingredient| Quantity::mass(ingredient).range(&plain));
    let lessons: Vec<Example> =
        (0..LESSONS).map(|_| lesson(&plain, &ranges, &committee, random)).collect();
    // Other plants' stone is denser or lighter, so the student must not bend sharply with its mass.
    let restrained = masses.iter().position(|(quantity, _)| *quantity == Quantity::aggregate());
    let shape = Shape {
        trends: Vec::new(),
        restrained,
        neurons: STUDENT_NEURONS,
        decay: STUDENT_DECAY,
        steps: STUDENT_STEPS,
    };
    let lessons: Vec<&Example> = lessons.iter().collect();
    fit_view(&lessons, &with_reducer(&masses, 0.0), log_age, shape, random)
}

/// A mix tested n times at one age weighs √n, between counting it once and n times.
fn weighted(results: &[Grouped]) -> Vec<Example> {
    let key = |each: &Grouped| (each.group, each.result.age.to_bits());
    let mut repeats: HashMap<(usize, u64), f64> = HashMap::new();
    results.iter().for_each(|each| *repeats.entry(key(each)).or_default() += 1.0);
    let example = |each: &Grouped| Example {
        result: each.result,
        weight: repeats[&key(each)].sqrt().recip(),
    };
    results.iter().map(example).collect()
}

/// The committee's answer for a made-up mix: near a real one, or anywhere between two.
fn lesson(
    results: &[TestResult],
    ranges: &[(f64, f64)],
    committee: &[Net],
    random: &mut impl Rng,
) -> Example {
    let [near, far] = [(); 2].map(|()| results[random.random_range(..results.len())]);
    let shared_step = random.random_bool(0.5).then(|| random.random_range(0.0..0.3));
    let mut mix = near.mix;
    for ingredient in Ingredient::ALL {
        mix[ingredient] += (far.mix[ingredient] - mix[ingredient])
            * shared_step.unwrap_or_else(|| random.random());
    }
    // The student must also follow the committee where results are few, as an optimiser goes there.
    for ingredient in
        [Ingredient::Cement, Ingredient::Slag, Ingredient::FlyAsh, Water, Superplasticizer]
    {
        let (min, max) = ranges[ingredient as usize];
        if random.random_bool(if ingredient == Water { 0.36 } else { 0.19 }) {
            mix[ingredient] = random.random_range(min..=max);
        }
    }
    let age = if random.random_bool(0.5) { near.age } else { far.age };
    let root = committee.iter().map(|member| member.raw_output(&mix, age)).sum::<f64>()
        / committee.len() as f64;
    Example { result: TestResult { mix, age, strength: root.max(0.0).powi(2) }, weight: 1.0 }
}

fn fit_view(
    examples: &[&Example],
    view: &View,
    log_age: bool,
    shape: Shape,
    random: &mut impl Rng,
) -> (Net, Vec<f64>) {
    let (inputs, mut trends): (Vec<Quantity>, Vec<f64>) = view.iter().cloned().unzip();
    trends.extend(log_age.then_some(1.0));
    let features = examples
        .iter()
        .flat_map(|each| Net::features(&inputs, log_age, &each.result.mix, each.result.age));
    let weights = DVector::from_iterator(examples.len(), examples.iter().map(|each| each.weight));
    let samples = Samples {
        inputs: DMatrix::from_iterator(trends.len(), examples.len(), features),
        targets: DVector::from_iterator(
            examples.len(),
            examples.iter().map(|each| each.result.strength.sqrt()),
        ),
        weights: &weights / weights.mean(),
    };
    let fitted = fit(&samples, &Shape { trends, ..shape }, random);
    (
        Net {
            inputs,
            log_age,
            layers: fitted.layers,
            skip: fitted.skip,
            output: Output::SquareRoot,
        },
        fitted.losses,
    )
}
