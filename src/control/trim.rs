//! How much cement a change of strength is worth, and the next safe cut for a mix with a surplus.

use schemars::JsonSchema;
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::conformity::Requirement;
use super::series::Series;
use crate::concrete::Ingredient::{self, Cement, FineAggregate, Water};
use crate::concrete::{CementType, Material, Mix};
use crate::record::TestedMix;
use crate::standards::Standard;
use crate::statistics::{mean, std_dev};

/// Only this share of a correction is made, so that the level does not swing (CEN/TR 16369).
pub const DAMPING: f64 = 0.75;
/// kg/m³ of cement for a megapascal, where the masses are not known.
const USUAL_KG_PER_MPA: f64 = 5.5;
const FEWEST_RESULTS: usize = 15;
/// One step takes at most this share of the cement and these kg/m³, and at least these.
const MOST_SHARE: f64 = 0.05;
const MOST_CUT: f64 = 15.0;
const LEAST_CUT: f64 = 3.0;
/// MPa. A plant's scatter is not counted on to stay below this.
const LEAST_STD_DEV: f64 = 3.0;
/// The kilograms of sand that fill the volume of a kilogram of cement.
const SAND_FOR_CEMENT: f64 = 2.65 / 3.1;

/// A small cut of the cement, with the same materials and the same water.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct NextStep {
    /// The results at the present level, which it rests on.
    pub results: usize,
    /// Their mean, in MPa.
    pub mean: f64,
    /// The mean that the standard asks for at their scatter.
    pub target: f64,
    /// The kg/m³ of cement to take out. Zero if an exposure class allows no cut.
    pub cement: f64,
    /// The kg/m³ of sand that keep the yield.
    pub sand: f64,
    /// The mean to expect afterwards.
    pub expected_mean: f64,
    /// Whether the table gives the masses and the exposure classes, whose limits the cut then keeps.
    pub exposure_checked: bool,
    /// The exposure class that keeps the cut smaller than the strength would allow.
    pub limited_by: Option<String>,
    /// For a cubic metre, if the plant's prices are known.
    pub saving: Option<f64>,
    /// The tonnes of cement saved in a year, if the recipes give the year's volume.
    pub tonnes_a_year: Option<f64>,
    /// The money saved in a year, if both are known.
    pub saving_a_year: Option<f64>,
}

/// By Bolomey's f = A (c/w − 0.5), a megapascal takes (c − w/2) / f of cement.
pub fn kg_per_mpa(recipe: Option<&TestedMix>, strength: f64) -> f64 {
    recipe.map_or(USUAL_KG_PER_MPA, |TestedMix { mix, .. }| {
        ((mix.rough_binder() - 0.5 * mix[Water]) / strength).clamp(2.0, 12.0)
    })
}

/// `present` has the results since the mean last changed, `foretold` the forecasts of the samples
/// that are still curing, and `volume` the m³ of a year.
pub fn next_step(
    series: &Series<'_>,
    of: &Requirement,
    present: &[f64],
    foretold: &[f64],
    plant: &[Material],
    volume: Option<f64>,
) -> Option<NextStep> {
    let count = Some(present.len()).filter(|&count| count >= FEWEST_RESULTS)?;
    let scatter = std_dev(present)?.max(LEAST_STD_DEV);
    // Early results show a fall three weeks sooner. They count where they lie over a standard error lower.
    let coming =
        (!foretold.is_empty()).then(|| mean(foretold) + scatter / (foretold.len() as f64).sqrt());
    let mean = mean(present);
    let level = coming.map_or(mean, |coming| mean.min(coming));
    let standard = Standard::named(of.rules.name())?;
    let target = standard.target().mean(of.class, Some(scatter), of.specimen);
    let t = StudentsT::new(0.0, 1.0, count as f64 - 1.0).ok()?.inverse_cdf(0.95);
    let surplus = level - t * scatter / (count as f64).sqrt() - target;
    let kg_per_mpa = kg_per_mpa(series.recipe, mean);
    let most =
        series.recipe.map_or(MOST_CUT, |recipe| (MOST_SHARE * recipe.mix[Cement]).min(MOST_CUT));
    let mut cut =
        Some((DAMPING * surplus * kg_per_mpa).min(most).floor()).filter(|&cut| cut >= LEAST_CUT)?;

    let material = |ingredient: Ingredient| {
        let masses = series.recipe?.materials.iter().filter(|mass| mass.ingredient == ingredient);
        let name = masses.max_by(|a, b| a.kg.total_cmp(&b.kg))?.name.as_deref();
        plant.iter().find(|material| Some(material.id.as_str()) == name)
    };
    let exposures =
        series.latest.exposure.as_deref().unwrap_or_default().split(|c: char| !c.is_alphanumeric());
    let exposures = Vec::from_iter(exposures.filter(|name| !name.is_empty()));
    let cement_type = material(Cement).and_then(Material::cement_type).cloned();
    let cement_type = cement_type.or_else(|| series.latest.cement.as_deref()?.parse().ok());
    let mut limited_by = None;
    if let Some(recipe) = series.recipe {
        let bars = |cut: f64| {
            let mut mix = recipe.mix;
            mix[Cement] -= cut;
            exposures
                .iter()
                .find(|name| meets(&standard, name, &mix, cement_type.as_ref()) == Some(false))
        };
        while let Some(exposure) = bars(cut).filter(|_| cut > 0.0) {
            (cut, limited_by) =
                (if cut > LEAST_CUT { cut - 1.0 } else { 0.0 }, Some(exposure.to_string()));
        }
    }
    let sand = (SAND_FOR_CEMENT * cut).round();
    let sands = plant.iter().filter(|material| material.kind == crate::concrete::Kind::Sand);
    let sand_price = material(FineAggregate)
        .map(|own| own.price)
        .or(sands.map(|each| each.price).reduce(f64::max));
    let saving =
        material(Cement).map(|cement| cut * cement.price - sand * sand_price.unwrap_or(0.0));
    Some(NextStep {
        results: count,
        mean,
        target,
        cement: cut,
        sand,
        expected_mean: level - cut / kg_per_mpa,
        exposure_checked: series.recipe.is_some()
            && !exposures.is_empty()
            && exposures.iter().all(|name| standard.exposure(name).is_ok()),
        limited_by,
        saving,
        tonnes_a_year: volume.map(|volume| cut * volume / 1000.0),
        saving_a_year: saving.zip(volume).map(|(saving, volume)| saving * volume),
    })
}

/// Whether a mix keeps an exposure class's water/cement ratio and least cement. None if the
/// standard has no such class. Only one addition is credited, as not every standard allows two.
fn meets(
    standard: &Standard,
    exposure: &str,
    mix: &Mix,
    cement: Option<&CementType>,
) -> Option<bool> {
    let (_, limits) = standard.exposure(exposure).ok()?;
    let credited = |for_content: bool| {
        let credits =
            standard.credit.iter().filter(|(addition, _)| !limits.no_credit.contains(addition));
        let kg = credits.map(|(addition, credit)| {
            let cap = credit
                .cap
                .as_ref()
                .map(|cap| cement.map_or(0.0, |cement| cap.least_of([cement].into_iter())));
            let counted = mix[*addition]
                .min(cap.map_or(f64::MAX, |cap| cap * mix[Cement]))
                .min(credit.most.unwrap_or(f64::MAX));
            counted * credit.k_for_content.filter(|_| for_content).unwrap_or(credit.k)
        });
        mix[Cement] + kg.fold(0.0, f64::max)
    };
    Some(
        limits.water_cement.is_none_or(|most| mix[Water] / credited(false) <= most)
            && limits.cement.is_none_or(|least| credited(true) >= least)
            && limits.cement_alone.is_none_or(|least| mix[Cement] >= least),
    )
}
