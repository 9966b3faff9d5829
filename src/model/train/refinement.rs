//! A network for what a calibrated model still misses of a plant's results.
//!
//! A committee of small networks learns the misses, and one layer then learns the committee, which keeps
//! its accuracy and makes the proof of an optimum short. Away from the plant's mixes that layer is taught
//! to add nothing, so the calibrated model speaks there. It is kept only as far as mixes that it has not
//! seen bear it out.

use nalgebra::{DMatrix, DVector};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rayon::prelude::*;

use super::fit::{Samples, Shape, fit};
use crate::concrete::Ingredient::{self, Water};
use crate::concrete::Mix;
use crate::model::formula::net::{Net, Output};
use crate::model::formula::quantity::Quantity;
use crate::model::held_out::{Progress, Random, deal};
use crate::statistics::{range, std_dev};

pub const FOLDS: usize = 10;
const MEMBERS: usize = 8;
const MEMBER_NEURONS: usize = 16;
const MEMBER_DECAY: f64 = 0.3;
const MEMBER_STEPS: usize = 30;
/// Each member sees at most this many misses, drawn afresh, which bounds the time.
const MOST_MEMBER_MISSES: usize = 3000;
const LESSONS: usize = 2500;
const STUDENT_NEURONS: usize = 16;
const STUDENT_DECAY: f64 = 0.02;
const STUDENT_STEPS: usize = 50;
/// The networks work on this multiple of ln strength, for which their decay and their loss are set.
const GAIN: f64 = 3.0;
/// In deviations of the plant's own masses: how far from its nearest mix the committee is still believed.
const REACH: f64 = 1.5;
/// The share of the lessons that lie anywhere an optimiser may go.
const STRAYING: f64 = 0.2;
/// The standard errors that come off the network's worth on mixes left out.
const CAUTION: f64 = 1.5;

/// The ln strength that the calibrated model lacks for one mix at one age.
#[derive(Clone, Copy)]
pub struct Miss {
    /// Its index among the table's mixes.
    pub recipe: usize,
    pub mix: Mix,
    pub age: f64,
    pub weight: f64,
    /// With its mix in the calibration, and with it left out.
    pub fitted: f64,
    pub held_out: f64,
}

pub struct Refinement {
    /// None if mixes left out do not bear any out.
    pub net: Option<Net>,
    pub losses: Vec<f64>,
    /// Each recipe's fold, and for each miss what the network adds that never saw its recipe.
    pub folds: Vec<usize>,
    pub held_out: Vec<f64>,
}

/// `slack` is the most by which it may rise for a unit of water over binder.
pub fn refine(
    misses: &[Miss],
    recipes: usize,
    slack: f64,
    random: &mut Random,
    progress: Progress<'_>,
) -> Option<Refinement> {
    let count = FOLDS.min(recipes);
    let folds = deal(recipes, count, random);
    let streams = Vec::from_iter((0..=count).map(|_| Random::from_rng(random)));
    // The last fit holds nothing out.
    let without = |(fold, mut random): (usize, Random)| {
        let kept = Vec::from_iter(misses.iter().copied().filter(|miss| folds[miss.recipe] != fold));
        let fitted = distil(&kept, slack, &mut random);
        progress(1.0 / (count + 1) as f64).map(|()| fitted)
    };
    let mut fits: Vec<_> =
        streams.into_par_iter().enumerate().with_max_len(1).map(without).collect::<Option<_>>()?;
    let (net, losses) = fits.remove(count);
    let added = Vec::from_iter(
        misses.iter().map(|miss| fits[folds[miss.recipe]].0.raw_output(&miss.mix, miss.age)),
    );

    // The regression of the misses left out on what the networks add, with errors that go by recipe.
    let mut by_recipe = vec![[0.0; 2]; recipes];
    for (miss, added) in misses.iter().zip(&added) {
        by_recipe[miss.recipe][0] += miss.weight * added * miss.held_out;
        by_recipe[miss.recipe][1] += miss.weight * added * added;
    }
    let [products, squares] =
        [0, 1].map(|part| by_recipe.iter().map(|sums| sums[part]).sum::<f64>());
    let slope = products / squares.max(1e-12);
    let error = by_recipe
        .iter()
        .map(|[product, square]| (product - slope * square).powi(2))
        .sum::<f64>()
        .sqrt()
        / squares.max(1e-12);
    let trust = (slope.max(0.0) * (1.0 - (CAUTION * error / slope).powi(2))).clamp(0.0, 1.0);
    let trust = if trust.is_nan() { 0.0 } else { trust };
    // An optimiser finds the mix that the network likes most, so none may gain more than a real one does.
    let most_gain = |mixes: &mut dyn Iterator<Item = Miss>| {
        mixes.map(|each| net.raw_output(&each.mix, each.age)).fold(0.0, f64::max)
    };
    let of_real = most_gain(&mut misses.iter().copied());
    let of_any = most_gain(&mut (0..LESSONS).map(|_| strayed(misses, random)));
    let trust = if of_any > of_real { trust.min(of_real / of_any) } else { trust };
    let held_out = added.iter().map(|added| trust * added).collect();
    Some(Refinement { net: (trust > 0.0).then(|| scaled(net, trust)), losses, folds, held_out })
}

fn scaled(mut net: Net, factor: f64) -> Net {
    let output = &mut net.layers[1];
    output.weights[0]
        .iter_mut()
        .chain(&mut output.bias)
        .chain(&mut net.skip)
        .for_each(|weight| *weight *= factor);
    net
}

/// The student, and the history of its loss.
fn distil(misses: &[Miss], slack: f64, random: &mut Random) -> (Net, Vec<f64>) {
    let values =
        |quantity: &Quantity| Vec::from_iter(misses.iter().map(|miss| quantity.value(&miss.mix)));
    let spread = |quantity: &Quantity| std_dev(&values(quantity)).filter(|&spread| spread > 1e-9);
    let (youngest, oldest) = range(misses.iter().map(|miss| miss.age));
    let log_age = oldest > youngest;

    let masses = Vec::from_iter(
        Ingredient::ALL.map(Quantity::mass).into_iter().filter(|each| spread(each).is_some()),
    );
    let over_binder =
        |of: Ingredient| Quantity::new(&format!("{of}_binder"), &[of], &Ingredient::BINDERS);
    let shares = Ingredient::BINDERS[1..].iter().map(|&addition| over_binder(addition));
    let others = masses.iter().filter(|mass| !Ingredient::BINDERS.contains(&mass.of[0])).cloned();
    let ratios = Vec::from_iter(
        [over_binder(Water)]
            .into_iter()
            .chain(shares.filter(|each| spread(each).is_some()))
            .chain(others),
    );

    // The members disagree on purpose: some see masses, and some ratios.
    let committee = Vec::from_iter(
        [&ratios, &masses].into_iter().filter(|view| !view.is_empty()).cycle().take(MEMBERS).map(
            |view| {
                let drawn =
                    Vec::from_iter(misses.choose_multiple(random, MOST_MEMBER_MISSES).copied());
                let shape = Shape {
                    trends: vec![0.0; view.len()],
                    neurons: MEMBER_NEURONS,
                    decay: MEMBER_DECAY,
                    steps: MEMBER_STEPS,
                };
                fit_view(&drawn, view, log_age, shape, random).0
            },
        ),
    );

    let scales = Vec::from_iter(masses.iter().filter_map(|mass| Some((mass.of[0], spread(mass)?))));
    let mut known = Vec::from_iter(
        misses.choose_multiple(random, MOST_MEMBER_MISSES).map(|miss| (miss.recipe, miss.mix)),
    );
    known.sort_by_key(|(recipe, _)| *recipe);
    known.dedup_by_key(|(recipe, _)| *recipe);
    let lessons = Vec::from_iter((0..LESSONS).map(|_| {
        let mut lesson = if random.random_bool(STRAYING) {
            strayed(misses, random)
        } else {
            made_up(misses, random)
        };
        let distance = |other: &Mix| {
            scales
                .iter()
                .map(|&(of, scale)| ((lesson.mix[of] - other[of]) / scale).powi(2))
                .sum::<f64>()
        };
        let nearest = known.iter().map(|(_, other)| distance(other)).fold(f64::INFINITY, f64::min);
        let opinion =
            committee.iter().map(|member| member.raw_output(&lesson.mix, lesson.age)).sum::<f64>()
                / committee.len() as f64;
        lesson.fitted = opinion * (-nearest / (2.0 * REACH * REACH)).exp()
            - slack * ratios[0].value(&lesson.mix);
        lesson
    }));
    // It cannot rise with water, and then gets the slack back.
    let trends = ratios.iter().map(|input| -f64::from(input.of == [Water])).collect();
    let shape =
        Shape { trends, neurons: STUDENT_NEURONS, decay: STUDENT_DECAY, steps: STUDENT_STEPS };
    let (mut student, losses) = fit_view(&lessons, &ratios, log_age, shape, random);
    student.skip[0] += slack;
    (student, losses)
}

/// A mix near a real one, or anywhere between two.
fn made_up(misses: &[Miss], random: &mut Random) -> Miss {
    let [near, far] = [(); 2].map(|()| misses[random.random_range(..misses.len())]);
    let shared_step = random.random_bool(0.6).then(|| random.random_range(0.0..0.15));
    let mut mix = near.mix;
    for ingredient in Ingredient::ALL {
        mix[ingredient] += (far.mix[ingredient] - mix[ingredient])
            * shared_step.unwrap_or_else(|| random.random());
    }
    let age = if random.random_bool(0.7) { near.age } else { far.age };
    Miss { mix, age, weight: 1.0, ..near }
}

/// A mix well away from a real one, which may lack its additions or its reducer.
fn strayed(misses: &[Miss], random: &mut Random) -> Miss {
    let mut miss = made_up(misses, random);
    for ingredient in Ingredient::ALL {
        let reach = match ingredient {
            Ingredient::Cement => 0.3,
            Water => 0.15,
            _ if Ingredient::AGGREGATES.contains(&ingredient) => 0.15,
            _ => 1.2,
        };
        miss.mix[ingredient] *= random.random_range(1.0 - reach..1.0_f64 + reach).max(0.0);
    }
    miss
}

fn fit_view(
    misses: &[Miss],
    inputs: &[Quantity],
    log_age: bool,
    mut shape: Shape,
    random: &mut Random,
) -> (Net, Vec<f64>) {
    shape.trends.extend(log_age.then_some(0.0));
    let features =
        misses.iter().flat_map(|miss| Net::features(inputs, log_age, &miss.mix, miss.age));
    let weights = DVector::from_iterator(misses.len(), misses.iter().map(|miss| miss.weight));
    let samples = Samples {
        inputs: DMatrix::from_iterator(shape.trends.len(), misses.len(), features),
        targets: DVector::from_iterator(misses.len(), misses.iter().map(|miss| GAIN * miss.fitted)),
        weights: &weights / weights.mean(),
    };
    let fitted = fit(&samples, &shape, random);
    let net = Net {
        inputs: inputs.to_vec(),
        log_age,
        layers: fitted.layers,
        skip: fitted.skip,
        output: Output::Logarithm,
    };
    (scaled(net, GAIN.recip()), fitted.losses)
}
