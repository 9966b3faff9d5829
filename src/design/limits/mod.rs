//! Every limit on a recipe. The same list serves the optimiser, `check`, the shadow prices, the
//! refusal and the report.

mod advice;
mod affine;
mod best_blend;
mod blend;
mod candidate;
mod choices;
mod definition;
mod id;
mod materials;
mod named;
mod proving;
mod provisions;
mod quantities;
mod routes;
mod rules;
mod strength;
mod water;

pub use affine::{Affine, Fraction};
pub use best_blend::least_distance;
pub use candidate::{Bend, Candidate, Common};
pub use choices::Choice;
pub use definition::{Bound, Ends, Expression, Limit, LimitKind, is_at};
pub use id::{LimitId, Provision};
pub use proving::{ENOUGH_RESULTS, proving_mean, standards_mean};
pub use strength::StrengthCondition;

use crate::concrete::Kind;
use crate::spec::Side::{Max, Min};
use crate::spec::{BoundKey, Job, Quantity};
use crate::units::Dimension;

/// How far a recipe in weighable steps may miss the volume, in litres, and the water demand, in kg.
pub const VOLUME_TOLERANCE: f64 = 2.0;
const WATER_TOLERANCE: f64 = 1.5;
/// Room for the limits of most candidates, as a limit is large to move.
const USUAL_COUNT: usize = 48;

pub fn all<'a>(candidate: &Candidate<'a>) -> Vec<Limit<'a>> {
    let mut limits = Vec::with_capacity(USUAL_COUNT);
    limits.extend(equations(candidate));
    limits.extend(strengths(candidate));
    let blend = candidate
        .has_blend_advice()
        .then(|| blend::most_distance(candidate.least_blend(least_distance)));
    limits.extend(named::all(candidate, blend));
    limits.extend(rules::air(candidate));
    limits.extend(rules::share_caps(candidate));
    limits.extend(provisions::all(candidate));
    limits.extend(materials::true_to_choices(candidate));
    limits.extend(materials::proportions(candidate));
    limits.extend(advice::on_high_strength(candidate));
    limits.extend(envelope(candidate));
    for index in 0..candidate.job.materials().len() {
        limits.extend(materials::limits_on(candidate, index).into_iter().flatten());
    }
    limits.extend(domain(candidate));
    limits.retain(|limit| limit.sides().next().is_some());
    // A flow class may ask for just the saving that a reducer can give, which sets that exactly too.
    let saving = limits.iter().find(|limit| limit.id == LimitId::Named(Quantity::WaterSaving));
    let least_saving = saving.and_then(|limit| limit.bound(Min)).map(|min| min.value);
    let is_exact = |limit: &Limit<'_>| match limit.id {
        LimitId::Saving(_) => limit.bound(Max).map(|max| max.value) == least_saving,
        _ => limit.is_equality(),
    };
    for limit in limits.iter_mut().filter(|limit| is_exact(limit) && limit.tolerance == 0.0) {
        limit.tolerance = weighing_tolerance(candidate.job, limit);
    }
    limits
}

/// Each material's weighing step: a whole unit of mass, or a hundredth for admixtures.
pub fn weighing_steps(job: &Job) -> Vec<f64> {
    let unit = Dimension::Content.size(job.labels.input_units);
    let step = |kind: Kind| if kind.is_admixture() { unit / 100.0 } else { unit };
    job.materials().iter().map(|material| step(material.kind)).collect()
}

fn equations<'a>(candidate: &Candidate<'a>) -> Vec<Limit<'a>> {
    let surplus_water = candidate.mass_of(Kind::Water).plus(-1.0, &candidate.water.net());
    let volume = Limit::on(LimitId::Volume, Dimension::Share, candidate.volume());
    let water = Limit::on(LimitId::WaterDemand, Dimension::Content, surplus_water);
    vec![
        volume.equal_to(1000.0, VOLUME_TOLERANCE, "the volume equation"),
        water.equal_to(0.0, WATER_TOLERANCE, "the water demand"),
    ]
}

fn strengths<'a>(candidate: &Candidate<'a>) -> impl Iterator<Item = Limit<'a>> {
    candidate.strengths.iter().enumerate().map(|(index, StrengthCondition { target, .. })| {
        let bound = match target.is_outright {
            true => Bound::from_spec(target.mean, BoundKey::MeanStrength),
            false => {
                Bound::rule(target.mean, candidate.job.needs.standard.target().source.as_str())
            }
        };
        Limit::new(LimitId::Strength(index), Dimension::Strength, Expression::Strength(index))
            .with(Min, bound)
    })
}

fn envelope<'a>(candidate: &Candidate<'a>) -> Vec<Limit<'a>> {
    let mut limits: Vec<Limit<'a>> = Vec::new();
    for (band, source) in candidate.job.needs.envelope.bands(candidate.size()).unwrap_or_default() {
        let id =
            LimitId::Grading { sieve: crate::units::rounded(band.sieve, 3), above: band.above };
        let share = candidate.sum(|material| {
            material.passing(band.sieve) - band.above.map_or(0.0, |above| material.passing(above))
        });
        let twin = limits.iter().position(|limit| limit.id == id).map(|index| limits.remove(index));
        let share = Fraction::percent(share, candidate.aggregate());
        let limit = twin.unwrap_or_else(|| Limit::on(id, Dimension::Percent, share));
        limits.push(limit.between(band.min, band.max, LimitKind::Rule, source));
    }
    limits
}

/// Where the model holds.
fn domain<'a>(candidate: &Candidate<'a>) -> Vec<Limit<'a>> {
    let response = &candidate.strengths[0].response;
    let (mut limits, mut source) = (Vec::with_capacity(response.domain().len()), "");
    for range in response.domain() {
        source = range.source;
        let top = vec![candidate.weighted(|index| range.of[index])];
        if range.min.is_none() && top[0].is_zero() {
            continue;
        }
        let fraction = Fraction {
            top,
            bottom: Vec::from_iter(
                range.over.as_ref().map(|over| candidate.weighted(|index| over[index])),
            ),
        };
        let id = LimitId::Domain { name: range.name.clone(), label: range.label.clone() };
        let bounds =
            [range.min, range.max].map(|end| Some(Bound::fixed(end?, LimitKind::Domain, source)));
        limits.push(Limit { bounds, ..Limit::on(id, range.dimension, fraction) });
    }
    let [youngest, oldest] = response.ages();
    let mut ages = candidate.strengths.iter().map(|strength| strength.target.equivalent_age);
    limits.extend(ages.find(|age| !(youngest..=oldest).contains(age)).map(|age| {
        let id = LimitId::Domain { name: "age".into(), label: "age".into() };
        Limit::on(id, Dimension::Days, candidate.constant(age)).between(
            youngest,
            oldest,
            LimitKind::Domain,
            source,
        )
    }));
    limits
}

/// How near a recipe in weighable steps can be sure to come to a value that is set exactly.
fn weighing_tolerance(job: &Job, limit: &Limit<'_>) -> f64 {
    let Expression::Fraction(fraction) = &limit.expression else { return 0.0 };
    let half_steps = fraction.top[0].terms.iter().zip(weighing_steps(job));
    let half_step = half_steps.map(|(term, step)| term.abs() * step / 2.0).fold(0.0, f64::max);
    match limit.dimension {
        _ if limit.bound(Max).is_some_and(|max| max.value == 0.0) => 0.0,
        Dimension::Ratio if !fraction.bottom.is_empty() => 0.002,
        Dimension::Percent if !fraction.bottom.is_empty() => 0.15,
        _ => half_step,
    }
}
