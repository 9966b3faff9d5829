//! What a spec asks of the concrete, whatever it is made from.

use std::sync::Arc;

use super::envelope::Envelope;
use super::limits::{Quantity, Side, UserLimit};
use super::measured;
use super::plant::{MOST_BLENDS, Plant};
use super::schema::Use;
use super::schema::{ConcreteSpec, Spec};
use super::strength::StrengthNeeds;
use crate::concrete::maturity::STANDARD_TEMPERATURE;
use crate::concrete::{Consistency, Kind, Material, Rating, Specimen, StrengthClass, Wetness, air};
use crate::error::{Error, Result, ensure, ensure_at_most, within};
use crate::standards::{Exposure, FinesRule, Standard, by_size, covers};
use crate::units::{Amount, Dimension, Units};

/// Air is aimed this far above a standard's minimum, and may lie this far from its target.
pub const AIR_MARGIN: f64 = 1.5;
/// Inch sizes fall a hair above the metric ones that stand for them.
const SIZE_TOLERANCE: f64 = 1.02;
/// In mm, unless the job says otherwise. Larger stone blocks between the bars.
const LARGEST_IN_SELF_COMPACTING: f64 = 22.4;
const MOST_CEMENTS: usize = 4;
const MOST_ROUTES: usize = 1000;

#[derive(Clone, Debug, PartialEq)]
pub struct Requirements {
    pub standard: Arc<Standard>,
    /// Raised to the exposures' least class.
    pub class: Option<StrengthClass>,
    /// The class that was asked for, and the exposure that raised it.
    pub raised: Option<(StrengthClass, String)>,
    pub exposures: Arc<[(String, Exposure)]>,
    pub strength: StrengthNeeds,
    pub consistency: Consistency,
    /// In mm, where the spec gives it in place of a class.
    pub slump: Option<f64>,
    pub is_consistency_stated: bool,
    /// °C of the fresh concrete, and the minutes from mixing to where the slump counts.
    pub temperature: f64,
    pub haul: f64,
    pub works: Option<String>,
    /// mm.
    pub cover: Option<f64>,
    pub rating: Option<Rating>,
    /// % of the volume, in place of the model's.
    pub entrapped_air: Option<f64>,
    /// Whether a batch has just shown the entrainer's dose, so that the model's does not count.
    pub is_dose_settled: bool,
    pub max_aggregate: Option<f64>,
    /// % of the volume, where the spec gives it.
    pub air: Option<f64>,
    /// The most in one recipe.
    pub cements: usize,
    pub uses: Vec<Use>,
    pub is_reinforced: bool,
    pub is_prestressed: bool,
    pub envelope: Envelope,
    pub limits: Vec<UserLimit>,
    /// In a family, a powder's % of the powders or a stone's of the stones, by its index.
    pub proportions: Vec<(usize, f64)>,
    pub advice: bool,
    pub sulfates: bool,
    /// mg/L.
    pub sulfate_in_water: Option<f64>,
}

impl Requirements {
    pub fn new(spec: &Spec, plant: &Plant) -> Result<Self> {
        let (concrete, units) = (&spec.concrete, spec.input_units());
        let limits = spec.limits.iter().map(|(name, limit)| UserLimit::new(name, limit, units));
        let limits = limits.collect::<Result<Vec<_>>>()?;
        if limits.iter().any(|limit| limit.quantity == Quantity::Co2) {
            plant.require_co2("limits.co2")?;
        }

        let named = concrete.standard.as_deref();
        let standard =
            named.map_or_else(|| Ok(Standard::implied_by(concrete.class)), Standard::load)?;
        let cover = measured(
            "concrete.cover",
            concrete.cover.as_ref(),
            (Dimension::Length, units),
            5.0..=300.0,
        )?;
        let exposures = exposures(concrete, &standard, cover)?;
        let designated = exposures
            .iter()
            .filter(|(_, each)| each.designated)
            .find_map(|(_, each)| each.class.first().copied());
        let class = concrete.class.or(designated);
        ensure!(
            class.is_some() || concrete.mean_strength.is_some(),
            "concrete.class",
            "this key is missing; expected a class such as \"C30/37\""
        );
        let slump = slump("concrete.slump", concrete.slump.as_ref(), units)?;
        ensure!(
            slump.is_none() || concrete.consistency.is_none(),
            "concrete.slump",
            "give `consistency` or `slump`, not both"
        );
        let consistency = concrete.consistency.or(slump.map(Consistency::of_slump));
        let by_use = || concrete.uses.iter().find_map(|each| each.consistency());
        let consistency = consistency.or_else(by_use).unwrap_or(Consistency::S3);
        let length = (Dimension::Length, units);
        let max_aggregate = measured(
            "concrete.max_aggregate",
            concrete.max_aggregate.as_ref(),
            length,
            4.0..=150.0,
        )?;
        let temperature = measured(
            "concrete.temperature",
            concrete.temperature.as_ref(),
            (Dimension::Temperature, units),
            2.0..=45.0,
        )?;
        within("concrete.haul", concrete.haul, 0.0..=240.0)?;
        within("concrete.entrapped_air", concrete.entrapped_air, 0.0..=20.0)?;
        within("concrete.sulfate_in_water", concrete.sulfate_in_water, 0.0..=1e5)?;
        let mut needs = Self {
            exposures: exposures.into(),
            cover,
            rating: concrete.gcca,
            standard,
            class: None,
            raised: None,
            consistency,
            slump,
            is_consistency_stated: slump.is_some() || concrete.consistency.is_some(),
            temperature: temperature.unwrap_or(STANDARD_TEMPERATURE),
            haul: concrete.haul.unwrap_or(0.0),
            works: concrete.works.clone(),
            entrapped_air: concrete.entrapped_air,
            is_dose_settled: false,
            max_aggregate: max_aggregate
                .or(consistency.is_self_compacting().then_some(LARGEST_IN_SELF_COMPACTING)),
            cements: most_cements(concrete, plant)?,
            uses: concrete.uses.clone(),
            is_reinforced: concrete.reinforced.unwrap_or(true),
            is_prestressed: concrete.prestressed.unwrap_or(false),
            air: stated_air(concrete)?,
            strength: StrengthNeeds::new(concrete, units)?,
            envelope: Envelope::new(&spec.grading, units)
                .map_err(|error| error.under("grading"))?,
            limits,
            proportions: Vec::new(),
            advice: concrete.advice.unwrap_or(true),
            sulfates: concrete.sulfates.unwrap_or(true),
            sulfate_in_water: concrete.sulfate_in_water,
        };
        class.into_iter().for_each(|class| needs.ask_for(class));
        if let Some(rating) = needs.rating {
            let key = "concrete.gcca";
            plant.require_co2(key)?;
            ensure!(
                plant.works_co2.is_some(),
                key,
                "a rating covers the plant's own energy too; give `works_co2`"
            );
            ensure!(
                rating.top(needs.class_strength()).is_some(),
                key,
                "only classes from C20/25 or 3000 psi up are rated"
            );
        }
        // An envelope that is built in for some sizes only must suit one in stock.
        let stock = plant
            .materials
            .iter()
            .filter(|each| needs.is_usable(each))
            .filter_map(Material::aggregate);
        let mut sizes = Vec::from_iter(stock.map(|aggregate| aggregate.grading.size()));
        sizes.sort_by(f64::total_cmp);
        let fits = sizes.into_iter().map(|size| needs.envelope.bands(size).map(drop));
        fits.reduce(|smaller, larger| smaller.or(larger)).transpose()?;
        Ok(needs)
    }

    /// The class in MPa on cylinders, or what an outright mean suggests of it.
    pub fn class_strength(&self) -> f64 {
        let by_mean = || self.strength.mean.unwrap_or_default() - 8.0;
        self.class.map_or_else(by_mean, |class| class.on(Specimen::Cylinder))
    }

    /// The standard's limit on fines for this concrete.
    pub fn fines_rule(&self) -> Option<&FinesRule> {
        // Self-compacting concrete lives on its fines, and has rules of its own.
        let mut rules =
            self.standard.fines.iter().filter(|_| !self.consistency.is_self_compacting());
        rules.find(|rule| {
            let is_strong_enough = rule
                .from_class
                .is_none_or(|least| self.class_strength() >= least.on(Specimen::Cylinder));
            is_strong_enough
                && (rule.exposures.is_empty()
                    || self.exposures.iter().any(|(name, _)| covers(&rule.exposures, name)))
        })
    }

    /// From C55/67 on, as EN 206 has it.
    pub fn is_high_strength(&self) -> bool {
        self.class_strength() >= 55.0
    }

    pub fn own_bound(&self, quantity: Quantity, side: Side) -> Option<f64> {
        self.limits.iter().find(|limit| limit.quantity == quantity)?.bounds[side as usize]
    }

    /// Sets the class, or the exposures' least class if that is higher.
    pub fn ask_for(&mut self, asked: StrengthClass) {
        let strength = |class: StrengthClass| class.on(Specimen::Cylinder);
        let (mut class, mut cause) = (asked, None);
        for (name, exposure) in self.exposures.iter() {
            let with_air = exposure.class_with_air.as_slice();
            let leasts =
                if with_air.is_empty() || !self.is_in_frost() { &exposure.class } else { with_air };
            let same_spelling = leasts.iter().find(|least| least.spelling() == asked.spelling());
            if let Some(&least) = same_spelling.or(leasts.first())
                && strength(least) > strength(class)
            {
                (class, cause) = (least, Some(name));
            }
        }
        (self.class, self.raised) = (Some(class), cause.map(|name| (asked, name.clone())));
    }

    /// The spec's own bounds on a quantity, to be changed.
    pub fn own_limit(&mut self, quantity: Quantity) -> &mut [Option<f64>; 2] {
        let known = self.limits.iter().position(|limit| limit.quantity == quantity);
        let index = known.unwrap_or_else(|| {
            self.limits.push(UserLimit { quantity, bounds: [None, None] });
            self.limits.len() - 1
        });
        &mut self.limits[index].bounds
    }

    pub fn is_pumped(&self) -> bool {
        self.uses.iter().any(|each| each.is_pumped())
    }

    pub fn wetness(&self) -> Wetness {
        self.slump.map_or(self.consistency.into(), Wetness::of_slump)
    }

    pub fn is_oversize(&self, material: &Material) -> bool {
        let size = material.aggregate().map_or(0.0, |aggregate| aggregate.grading.size());
        self.max_aggregate.is_some_and(|most| size > most * SIZE_TOLERANCE)
    }

    pub fn is_usable(&self, material: &Material) -> bool {
        !self.is_oversize(material) && !material.is_removed()
    }

    /// Whether an exposure asks for entrained air.
    pub fn is_in_frost(&self) -> bool {
        let mut exposures = self.exposures.iter();
        exposures.any(|(_, each)| !each.least_air.is_empty() || !each.target_air.is_empty())
    }

    pub fn needs_entrained_air(&self) -> bool {
        self.is_in_frost() || self.air > Some(air::MOST_ENTRAPPED)
    }

    /// The least air that the exposures allow with a largest aggregate, and where that is written.
    pub fn least_air(&self, size: f64) -> Option<(f64, &str)> {
        let leasts = self.exposures.iter().filter_map(|(_, exposure)| {
            let below_target =
                by_size(&exposure.target_air, size).map(|target| target - AIR_MARGIN);
            Some((by_size(&exposure.least_air, size).or(below_target)?, exposure.source.as_str()))
        });
        let flowing =
            self.standard.air.as_ref().filter(|_| self.consistency.least_saving().is_some());
        let (least, source) = leasts.max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some((least + flowing.map_or(0.0, |rule| rule.when_flowing), source))
    }

    /// The standard's limits on chloride in this job, each with its source.
    pub fn chloride_limits(&self) -> impl Iterator<Item = (f64, &str)> {
        let by_steel = self.standard.chloride.iter().filter_map(|rule| {
            let unstressed = if self.is_reinforced { rule.reinforced } else { rule.plain };
            Some((
                rule.prestressed.filter(|_| self.is_prestressed).or(unstressed)?,
                rule.source.as_str(),
            ))
        });
        by_steel.chain(
            self.exposures
                .iter()
                .filter_map(|(_, each)| Some((each.chloride?, each.source.as_str()))),
        )
    }

    /// The air that the spec or the exposures ask for, in % of the volume.
    pub fn asked_air(&self, size: f64) -> Option<f64> {
        self.air.or_else(|| self.least_air(size).map(|least| least.0 + AIR_MARGIN))
    }
}

fn most_cements(spec: &ConcreteSpec, plant: &Plant) -> Result<usize> {
    let (key, given) = ("concrete.cements", spec.cements.unwrap_or(1.0));
    let most = given as usize;
    ensure!(
        given.fract() == 0.0 && (1..=MOST_CEMENTS).contains(&most),
        key,
        "expected a whole number from 1 to {MOST_CEMENTS}, found {given}"
    );
    ensure!(
        plant.blends_within_limit(most) == most,
        key,
        "the plant's cements make more than {MOST_BLENDS} such blends; allow fewer, or remove some with `max = 0`"
    );
    let cements = plant.of_kind(Kind::Cement).map(|index| &plant.materials[index]);
    if let Some(extra) = cements.filter(|cement| cement.is_forced()).nth(most) {
        let message = format!(
            "a recipe uses at most {most} cement(s), and more than that have a `min`; see `{key}`"
        );
        return Err(Error::invalid(format_args!("materials.{}.min", extra.id), message));
    }
    Ok(most)
}

fn stated_air(spec: &ConcreteSpec) -> Result<Option<f64>> {
    within("concrete.air", spec.air, 0.0..=12.0)?;
    if let Some(air) = spec.air.filter(|&air| air > 0.0 && air < 0.15) {
        let message = format!("expected per cent, such as {:.0}, found {air}", 100.0 * air);
        return Err(Error::invalid("concrete.air", message));
    }
    Ok(spec.air)
}

fn exposures(
    spec: &ConcreteSpec,
    standard: &Standard,
    cover: Option<f64>,
) -> Result<Vec<(String, Exposure)>> {
    let names = spec
        .exposure
        .iter()
        .chain(standard.default_exposure.iter().filter(|_| spec.exposure.is_empty()));
    // Tables often part them by spaces alone, but one name may hold a space too: "very severe".
    let names = names.flat_map(|name| {
        let is_list = standard.exposure(name).is_err()
            && name.split_whitespace().all(|part| standard.exposure(part).is_ok());
        name.split(move |letter: char| is_list && letter.is_whitespace())
            .filter(move |part| !is_list || !part.is_empty())
    });
    let mut exposures: Vec<(String, Exposure)> = Vec::new();
    for name in names {
        let (name, exposure) =
            standard.exposure(name).map_err(|cause| Error::invalid("concrete.exposure", cause))?;
        let plain = exposure.plain.as_deref().filter(|_| spec.reinforced == Some(false));
        let prestressed =
            exposure.prestressed.as_deref().filter(|_| spec.prestressed == Some(true));
        let own = prestressed.or(plain).unwrap_or(exposure).at_cover(cover, &standard.combination).map_err(|least| {
let cause = format!("{name} of {} takes its limits from the cover, which must be at least {least} mm", standard.short_name);
Error::invalid("concrete.cover", cause)
})?;
        if exposures.iter().all(|(known, _)| known != name) {
            exposures.push((name.to_owned(), own));
        }
    }
    for (name, other) in exposures.iter().filter_map(|(name, own)| Some((name, own.with.as_ref()?)))
    {
        let is_there = exposures.iter().any(|(known, _)| known == other);
        ensure!(
            is_there,
            "concrete.exposure",
            "the limits of {name} are known here only together with {other}"
        );
    }
    let routes =
        exposures.iter().map(|(_, own)| own.routes.len().max(1)).fold(1, usize::saturating_mul);
    ensure_at_most("concrete.exposure", routes, MOST_ROUTES)
        .map_err(|error| error.because("too many ways to meet these together"))?;
    Ok(exposures)
}

pub fn slump(key: &str, given: Option<&Amount>, units: Units) -> Result<Option<f64>> {
    if let Some(bare) = given.and_then(Amount::bare).filter(|_| units == Units::Si) {
        ensure!(
            bare <= 0.0 || bare >= 10.0,
            key,
            "a bare slump is in mm; write \"{bare} mm\", \"{bare} cm\" or \"{bare} in\""
        );
    }
    measured(key, given, (Dimension::Length, units), 0.0..=300.0)
}
