//! The next safe step of a mix with a surplus: the first on its path to the cheapest recipe.

use std::sync::OnceLock;

use indexmap::IndexMap;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::series::Series;
use super::trim::Level;
use crate::concrete::{ChangeGroup, Ingredient, Kind, Material, USUAL_SIZE, air, convert};
use crate::design::{Verdict, first_step, most_change};
use crate::lanes::dot;
use crate::model::Model;
use crate::model::train::Training;
use crate::record::{NamedMass, Register, ingredient_of, today};
use crate::spec::{ConcreteSpec, Job, Plant, Spec};
use crate::statistics::mean;

use crate::text::fold;
use crate::units::rounded;

/// What is known of the plant beside its register.
pub struct PlantFacts<'a> {
    /// Its standard and its limits hold for every mix.
    pub spec: &'a Spec,
    pub materials: &'a [Material],
    /// The job of the book's recipe in force, by a mix's code.
    pub approved: &'a (dyn Fn(&str) -> Option<Job> + Sync),
}

/// The cheapest recipe near today's that the results assure, as `study.revise` and `study.path` find it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct NextStep {
    /// The mix's results at its present level.
    pub results: usize,
    /// Their mean, in MPa.
    pub mean: f64,
    /// The mean that the standard asks for at their scatter.
    pub target: f64,
    /// The new recipe: kg/m³ by id.
    pub recipe: IndexMap<String, f64>,
    /// The kg/m³ by which it differs from today's.
    pub changes: IndexMap<String, f64>,
    /// The mean to expect of it.
    pub expected_mean: f64,
    /// Whether the mix's exposure classes are known, whose limits it then keeps.
    pub exposure_checked: bool,
    /// For a cubic metre, if the plant's prices are known.
    pub saving: Option<f64>,
    /// The tonnes of cement saved in a year, if the recipes give the year's volume.
    pub tonnes_a_year: Option<f64>,
    /// The money saved in a year, if both are known.
    pub saving_a_year: Option<f64>,
    /// For a plant that changes nothing else: the kg/m³ of cement that can be taken out alone.
    pub cement: f64,
    /// The kg/m³ of sand that then keep the yield.
    pub sand: f64,
    /// The exposure class, or the other limit, that keeps that cut under the limit of change.
    pub limited_by: Option<String>,
}

/// Finds the steps of a register's mixes.
pub struct Steps<'a> {
    register: &'a Register,
    plant: &'a PlantFacts<'a>,
    class_age: f64,
    /// Calibrated on the register, once a mix needs it.
    model: OnceLock<Option<Model>>,
}

impl<'a> Steps<'a> {
    pub fn new(register: &'a Register, plant: &'a PlantFacts<'a>, class_age: f64) -> Self {
        Self { register, plant, class_age, model: OnceLock::new() }
    }

    /// The job that `check` would judge a mix by, and whether its prices are the plant's.
    pub fn job_of(&self, series: &Series<'_>) -> Option<(Job, bool)> {
        if let Some(job) = (self.plant.approved)(&series.code) {
            return Some((job, true));
        }
        let (weighed, is_priced) = self.weighed(series)?;
        let revision = self.register.revisions.of(&series.code).last();
        let airs = Vec::from_iter(series.entries.iter().filter_map(|entry| entry.sample.fresh.air));
        let own = &self.plant.spec.concrete;
        let concrete = ConcreteSpec {
            class: series.class,
            exposure: exposures(series).0.into_iter().map(str::to_owned).collect(),
            age: Some(self.class_age),
            consistency: revision.and_then(|own| own.consistency),
            slump: None,
            air: Some(rounded(mean(airs), 1)).filter(|&measured| air::entrained(measured) > 0.0),
            ..own.clone()
        };
        let calibrated = || {
            let mut usable = self.register.usable();
            usable.specimen.get_or_insert(series.specimen);
            Some(Model::builtin().calibrate(usable, &Training::default()).ok()?.model)
        };
        let model = self.model.get_or_init(calibrated).as_ref()?;
        let mut job = Job::of_recipe(self.plant.spec, concrete, weighed, model).ok()?;
        if !is_priced {
            fit_densities(&mut job)?;
        }
        Some((job, is_priced))
    }

    /// The day on which a mix was last revised, if `check` passes it as it now is.
    pub fn put_right_on(&self, series: &Series<'_>) -> Option<Date> {
        let revisions = &self.register.revisions;
        revisions.of(&series.code).get(1)?;
        let day = revisions.in_force(&series.code, Some(today()))?.from?;
        (self.job_of(series)?.0.judged().ok()?.status == Verdict::Pass).then_some(day)
    }

    /// The plant's materials at a mix's masses. If it has any other, then only its own, with typical ones
    /// at the sample plant's prices.
    fn weighed(&self, series: &Series<'_>) -> Option<(Vec<(Material, f64)>, bool)> {
        let (masses, stock) = (&series.recipe?.materials, self.plant.materials);
        let own = |mass: &NamedMass| {
            let mut of_kind =
                stock.iter().filter(|each| ingredient_of(each) == Some(mass.ingredient));
            match &mass.name {
                Some(name) => of_kind.find(|each| each.id == *name),
                None => of_kind.next().filter(|_| of_kind.next().is_none()),
            }
        };
        if masses.iter().all(|mass| own(mass).is_some()) {
            let revision = self.register.revisions.of(&series.code).last();
            let tested = masses.iter().filter_map(|mass| Some((&own(mass)?.id, mass.kg)));
            let others = revision.iter().flat_map(|own| &own.admixtures).map(|(id, kg)| (id, *kg));
            let kg = IndexMap::<_, _>::from_iter(tested.chain(others));
            let all =
                stock.iter().map(|each| (each.clone(), kg.get(&each.id).copied().unwrap_or(0.0)));
            return Some((all.collect(), true));
        }
        let samples = Plant::new(&Spec::default()).ok()?.materials;
        let typical = |mass: &NamedMass| {
            let cement =
                series.latest.cement.as_deref().filter(|_| mass.ingredient == Ingredient::Cement);
            let material = Material::typical(mass.ingredient, mass.name.as_deref().or(cement));
            let like = stock.iter().chain(&samples).find(|each| each.kind == material.kind);
            Material { price: like.unwrap_or(&samples[0]).price, ..material }
        };
        let each = masses
            .iter()
            .map(|mass| (own(mass).cloned().unwrap_or_else(|| typical(mass)), mass.kg));
        Some((each.collect(), false))
    }

    /// None unless `check` passes today's recipe, and a step from it is worth a change.
    pub fn next(
        &self,
        series: &Series<'_>,
        level: Level,
        (job, is_priced): &(Job, bool),
    ) -> Option<NextStep> {
        job.judged().ok().filter(|today| today.status == Verdict::Pass)?;
        let design = first_step(job)?;
        let (materials, today, new) =
            (job.materials(), job.recipe.as_deref()?, job.masses_of(&design));
        let changes = Vec::from_iter(new.iter().zip(today).map(|(new, old)| new - old));
        let by_id = |kg: &[f64]| {
            let each =
                materials.iter().zip(kg).map(|(each, &kg)| (each.id.clone(), rounded(kg, 2)));
            each.filter(|(_, kg)| *kg != 0.0).collect()
        };
        let less = |worth: fn(&Material) -> f64| {
            -dot(&Vec::from_iter(materials.iter().map(worth)), &changes)
        };
        let saving = is_priced.then(|| less(|each| each.price));
        let cut = less(|each| f64::from(each.kind == Kind::Cement));
        let (cement, sand, limited_by) = cement_alone(job)?;
        let volume = self.register.revisions.of(&series.code).last().and_then(|own| own.volume);
        let expected =
            convert(design.strength.predicted?, design.strength.specimen, series.specimen);
        Some(NextStep {
            results: level.results,
            mean: level.mean,
            target: level.target,
            recipe: by_id(&new),
            changes: by_id(&changes),
            expected_mean: expected,
            exposure_checked: !job.needs.exposures.is_empty() && exposures(series).1.is_empty(),
            saving,
            tonnes_a_year: volume.map(|volume| cut * volume / 1000.0),
            saving_a_year: saving.zip(volume).map(|(saving, volume)| saving * volume),
            cement,
            sand,
            limited_by,
        })
    }
}

/// A recipe in production fills its cubic metre, which tells the density of typical aggregates.
fn fit_densities(job: &mut Job) -> Option<()> {
    let litres = |is_chosen: fn(Kind) -> bool| {
        let each = job.materials().iter().zip(job.recipe.iter().flatten());
        each.filter(|(own, _)| is_chosen(own.kind))
            .map(|(own, kg)| own.litres_per_kg() * kg)
            .sum::<f64>()
    };
    let room = 1000.0 - 10.0 * job.target_air(USUAL_SIZE) - litres(|kind| !kind.is_aggregate());
    let factor =
        Some(litres(Kind::is_aggregate) / room).filter(|factor| (0.9..1.1).contains(factor))?;
    let aggregates = job.plant.materials.iter_mut().filter(|each| each.kind.is_aggregate());
    aggregates.for_each(|each| each.density *= factor);
    Some(())
}

/// A mix's exposure classes: those that its standard knows, and the others.
fn exposures<'a>(series: &Series<'a>) -> (Vec<&'a str>, Vec<&'a str>) {
    let is_known = |name: &str| series.standard.exposure(name).is_ok();
    // A name may hold a stroke or a hyphen, as RC28/35 does, and those may also part names.
    let listed = series.latest.exposure.as_deref().unwrap_or_default().split([' ', ',', ';', '+']);
    let names = listed.flat_map(|name| {
        let is_whole = is_known(name);
        name.split(move |letter: char| !is_whole && !letter.is_alphanumeric())
    });
    names.filter(|name| !name.is_empty()).partition(|name| is_known(name))
}

/// The largest cut within the limit of change that `check` passes, with sand in the cement's place. Then that
/// sand, and what stops a larger cut.
fn cement_alone(job: &Job) -> Option<(f64, f64, Option<String>)> {
    let (materials, today) = (job.materials(), job.recipe.as_deref()?);
    let main = |kind: Kind| job.plant.of_kind(kind).max_by(|&a, &b| today[a].total_cmp(&today[b]));
    let (cement, sand, mut limited_by) = (main(Kind::Cement)?, main(Kind::Sand)?, None);
    let most = most_change(job) / ChangeGroup::weights(materials, today)[cement] + 1e-9;
    for cut in (1..=most as u32).rev().map(f64::from) {
        let (mut job, mut kg) = (job.variant(), today.to_vec());
        let filling = (cut * materials[sand].density / materials[cement].density).round();
        (kg[cement], kg[sand]) = (kg[cement] - cut, kg[sand] + filling);
        job.recipe = Some(kg);
        let Some(broken) = job.judged().ok()?.limits.into_iter().find(|limit| limit.fails()) else {
            return Some((cut, filling, limited_by));
        };
        let mut names = job.needs.exposures.iter().map(|(name, _)| name.clone());
        limited_by =
            names.find(|name| fold(&broken.source).ends_with(&fold(name))).or(Some(broken.label));
    }
    Some((0.0, 0.0, limited_by))
}
