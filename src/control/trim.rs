//! How much cement a change of strength is worth, and the next safe cut for a mix with a surplus.

use schemars::JsonSchema;
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::conformity::Requirement;
use super::series::Series;
use crate::concrete::Ingredient::{self, Cement, FineAggregate, Water};
use crate::concrete::Material;
use crate::record::TestedMix;
use crate::spec::{Job, Spec};
use crate::statistics::{mean, std_dev};
use crate::text::fold;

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

/// What is known of the plant beside its register.
pub struct PlantFacts<'a> {
    /// Its standard and its limits hold for every mix.
    pub spec: &'a Spec,
    pub materials: &'a [Material],
    /// The m³ of a year, by a mix's code.
    pub volume_of: &'a (dyn Fn(&str) -> Option<f64> + Sync),
}

impl PlantFacts<'_> {
    fn material(&self, id: Option<&str>) -> Option<&Material> {
        self.materials.iter().find(|material| Some(material.id.as_str()) == id)
    }
}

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
    /// The exposure class, or the other rule, that keeps the cut smaller than the strength would allow.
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
/// that are still curing.
pub fn next_step(
    series: &Series<'_>,
    of: &Requirement<'_>,
    present: &[f64],
    foretold: &[f64],
    plant: &PlantFacts<'_>,
) -> Option<NextStep> {
    let count = Some(present.len()).filter(|&count| count >= FEWEST_RESULTS)?;
    let scatter = std_dev(present)?.max(LEAST_STD_DEV);
    // Early results show a fall three weeks sooner. They count where they lie over a standard error lower.
    let coming =
        (!foretold.is_empty()).then(|| mean(foretold) + scatter / (foretold.len() as f64).sqrt());
    let mean = mean(present);
    let level = coming.map_or(mean, |coming| mean.min(coming));
    let target = of.standard.target().mean(of.class, Some(scatter), of.specimen);
    let t = StudentsT::new(0.0, 1.0, count as f64 - 1.0).ok()?.inverse_cdf(0.95);
    let surplus = level - t * scatter / (count as f64).sqrt() - target;
    let kg_per_mpa = kg_per_mpa(series.recipe, mean);
    let most =
        series.recipe.map_or(MOST_CUT, |recipe| (MOST_SHARE * recipe.mix[Cement]).min(MOST_CUT));
    let mut cut =
        Some((DAMPING * surplus * kg_per_mpa).min(most).floor()).filter(|&cut| cut >= LEAST_CUT)?;

    let main = |ingredient: Ingredient| {
        let masses = series.recipe?.materials.iter().enumerate();
        masses
            .filter(|(_, mass)| mass.ingredient == ingredient)
            .max_by(|a, b| a.1.kg.total_cmp(&b.1.kg))
    };
    let material = |ingredient: Ingredient| plant.material(main(ingredient)?.1.name.as_deref());
    let listed = series.latest.exposure.as_deref().unwrap_or_default();
    // A name may hold a stroke or a hyphen, as RC28/35 does, and those may also part names.
    let listed = listed.split([' ', ',', ';', '+']).flat_map(|name| {
        let is_whole = of.standard.exposure(name).is_ok();
        name.split(move |letter: char| !is_whole && !letter.is_alphanumeric())
    });
    let listed = listed.filter(|name| !name.is_empty());
    let (exposures, unknown): (Vec<&str>, Vec<&str>) =
        listed.partition(|name| of.standard.exposure(name).is_ok());
    let (job, mut limited_by) = (job_of(series, &exposures, plant), None);
    if let Some((job, (cement, _))) = job.as_ref().zip(main(Cement)) {
        let broken_by = |cut: f64| {
            let sand =
                main(FineAggregate).map(|(index, _)| (index, (SAND_FOR_CEMENT * cut).round()));
            job.rule_broken_by(&Vec::from_iter([(cement, -cut)].into_iter().chain(sand)))
        };
        while let Some(source) = broken_by(cut).filter(|_| cut > 0.0) {
            let exposure = exposures.iter().find(|name| fold(&source).ends_with(&fold(name)));
            limited_by = Some(exposure.map_or(source, |name| name.to_string()));
            cut = if cut > LEAST_CUT { cut - 1.0 } else { 0.0 };
        }
    }
    let volume = (plant.volume_of)(&series.code);

    let sand = (SAND_FOR_CEMENT * cut).round();
    let sands =
        plant.materials.iter().filter(|material| material.kind == crate::concrete::Kind::Sand);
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
        exposure_checked: job.is_some() && !exposures.is_empty() && unknown.is_empty(),
        limited_by,
        saving,
        tonnes_a_year: volume.map(|volume| cut * volume / 1000.0),
        saving_a_year: saving.zip(volume).map(|(saving, volume)| saving * volume),
    })
}

/// The job that `check` would judge the mix by, with the mix as its recipe.
fn job_of(series: &Series<'_>, exposures: &[&str], plant: &PlantFacts<'_>) -> Option<Job> {
    let weighed = series.recipe?.materials.iter().map(|mass| {
        let name = mass.name.as_deref();
        let name = name.or(series.latest.cement.as_deref().filter(|_| mass.ingredient == Cement));
        let own = plant.material(mass.name.as_deref()).cloned();
        (own.unwrap_or_else(|| Material::typical(mass.ingredient, name)), mass.kg)
    });
    Job::of_recipe(plant.spec, series.class?, exposures, weighed.collect()).ok()
}
