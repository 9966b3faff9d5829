//! What a spec's `[concrete]` and `[grading]` ask for, with every default settled.

use std::sync::Arc;

use super::materials::sieve;
use super::measured;
use super::schema::{ConcreteSpec, GradingSpec};
use crate::concrete::envelope::{Band, Curve};
use crate::concrete::{Consistency, MATURE_AGE, Material, StrengthClass, Wetness, air};
use crate::error::{Error, Result, ensure, within};
use crate::model::Model;
use crate::standards::{Exposure, Standard, by_size};
use crate::units::{Dimension, Units};

/// Air is aimed this far above a standard's minimum, and may lie this far from its target.
const AIR_MARGIN: f64 = 1.5;
const OUTRIGHT: &str = "concrete.mean_strength";
/// Inch sizes fall a hair above the metric ones that stand for them.
const SIZE_TOLERANCE: f64 = 1.02;
/// Stands for a mean that no margin can make safe.
const UNREACHABLE_STRENGTH: f64 = 1000.0;

#[derive(Clone, Debug)]
pub struct StrengthRequirement {
    pub name: &'static str,
    pub age: f64,
    /// All in MPa on the model's specimen.
    pub characteristic: Option<f64>,
    pub standard_mean: f64,
    pub mean: f64,
    pub source: String,
    /// The key that sets the mean outright, if one does.
    pub key: Option<&'static str>,
}

#[derive(Clone, Debug)]
pub struct Requirements {
    pub standard: Arc<Standard>,
    /// Raised to the exposures' least class.
    pub class: Option<StrengthClass>,
    pub exposures: Vec<(String, Exposure)>,
    pub consistency: Consistency,
    /// In mm, where the spec gives it in place of a class.
    pub slump: Option<f64>,
    pub max_aggregate: Option<f64>,
    /// The largest aggregate in stock that is allowed, in mm.
    pub size: f64,
    /// All in % of the volume.
    pub air: f64,
    pub entrapped_air: f64,
    /// The least air that the exposures allow, and where that is written.
    pub least_air: Option<(f64, String)>,
    pub strengths: Vec<StrengthRequirement>,
    pub envelope: Vec<(Band, &'static str)>,
    pub advice: bool,
    pub sulfates: bool,
    pub notes: Vec<String>,
}

impl Requirements {
    pub fn max_aggregate(spec: &ConcreteSpec, units: Units) -> Result<Option<f64>> {
        measured(
            "concrete.max_aggregate",
            spec.max_aggregate.as_ref(),
            (Dimension::Length, units),
            4.0..=150.0,
        )
    }

    pub fn new(
        spec: &ConcreteSpec,
        grading: &GradingSpec,
        units: Units,
        materials: &[Material],
        model: &Model,
    ) -> Result<Self> {
        ensure!(
            spec.class.is_some() || spec.mean_strength.is_some(),
            "concrete.class",
            "this key is missing; expected a class such as \"C30/37\""
        );
        let standard = spec
            .standard
            .as_deref()
            .map_or_else(|| Ok(Standard::implied_by(spec.class)), Standard::load)?;
        let slump = slump(spec, units)?;
        let mut needs = Self {
            exposures: exposures(spec, &standard)?,
            standard,
            class: spec.class,
            consistency: spec
                .consistency
                .or(slump.map(Consistency::of_slump))
                .unwrap_or(Consistency::S3),
            slump,
            max_aggregate: Self::max_aggregate(spec, units)?,
            size: 0.0,
            air: 0.0,
            entrapped_air: 0.0,
            least_air: None,
            strengths: Vec::new(),
            envelope: Vec::new(),
            advice: spec.advice.unwrap_or(true),
            sulfates: spec.sulfates.unwrap_or(true),
            notes: Vec::new(),
        };
        let usable = materials
            .iter()
            .filter(|material| needs.is_usable(material))
            .filter_map(Material::aggregate);
        needs.size =
            usable.map(|aggregate| aggregate.grading.size()).reduce(f64::max).unwrap_or(16.0);
        needs.raise_class(model);
        needs.settle_air(spec)?;
        needs.settle_strengths(spec, units, model)?;
        needs.settle_envelope(grading, units).map_err(|error| error.under("grading"))?;
        Ok(needs)
    }

    pub fn wetness(&self) -> Wetness {
        self.slump.map_or(self.consistency.into(), Wetness::of_slump)
    }

    pub fn is_oversize(&self, material: &Material) -> bool {
        let size = material.aggregate().map_or(0.0, |aggregate| aggregate.grading.size());
        self.max_aggregate.is_some_and(|most| size > most * SIZE_TOLERANCE)
    }

    pub fn is_usable(&self, material: &Material) -> bool {
        !self.is_oversize(material) && material.max != Some(0.0)
    }

    pub fn needs_entrainer(&self) -> bool {
        self.least_air.is_some() || self.air > air::MOST_ENTRAPPED
    }

    fn raise_class(&mut self, model: &Model) {
        let Some(asked) = self.class else { return };
        let strength = |class: StrengthClass| class.on(model.specimen());
        let (mut class, mut cause) = (asked, None);
        for (name, exposure) in &self.exposures {
            let same_spelling =
                exposure.class.iter().find(|least| least.spelling() == asked.spelling());
            if let Some(&least) = same_spelling
                .or(exposure.class.first())
                .filter(|&&least| strength(least) > strength(class))
            {
                (class, cause) = (least, Some(name));
            }
        }
        self.notes.extend(
            cause.map(|name| format!("Exposure {name} raises the class from {asked} to {class}.")),
        );
        self.class = Some(class);
    }

    fn settle_air(&mut self, spec: &ConcreteSpec) -> Result<()> {
        within("concrete.air", spec.air, 0.0..=12.0)?;
        if let Some(air) = spec.air.filter(|&air| air > 0.0 && air < 0.15) {
            return Err(Error::invalid(
                "concrete.air",
                format!("expected per cent, such as {:.0}, found {air}", 100.0 * air),
            ));
        }
        self.entrapped_air = air::entrapped(self.size);
        let least_of = |exposure: &Exposure| {
            let below_target =
                by_size(&exposure.target_air, self.size).map(|target| target - AIR_MARGIN);
            Some((
                by_size(&exposure.least_air, self.size).or(below_target)?,
                exposure.source.clone(),
            ))
        };
        let leasts = self.exposures.iter().filter_map(|(_, exposure)| least_of(exposure));
        self.least_air = leasts.max_by(|a, b| a.0.total_cmp(&b.0));
        let aim = self.least_air.as_ref().map(|least| least.0 + AIR_MARGIN);
        self.air = spec.air.or(aim).unwrap_or(self.entrapped_air);
        Ok(())
    }

    fn settle_strengths(&mut self, spec: &ConcreteSpec, units: Units, model: &Model) -> Result<()> {
        let stress = (Dimension::Strength, units);
        within("concrete.age", spec.age, 0.25..=3650.0)?;
        let age = spec.age.unwrap_or(MATURE_AGE);
        let given_std_dev =
            measured("concrete.std_dev", spec.std_dev.as_ref(), stress, 0.0..=15.0)?;
        let rule = self.standard.target();
        let requirement = |name: &'static str, class: StrengthClass, age: f64| {
            // Scatter shrinks with strength, so an early strength takes its share of the class's.
            let main = self.class.unwrap_or(class);
            let share = (class.on(model.specimen()) / main.on(model.specimen())).min(1.0);
            let std_dev = given_std_dev.unwrap_or(rule.usual_std_dev(main));
            let characteristic = class.on(model.specimen());
            let standard_mean = characteristic
                + share * (rule.mean(main, std_dev, model.specimen()) - main.on(model.specimen()));
            let standard_mean = if share < 1.0 {
                standard_mean
            } else {
                rule.mean(class, std_dev, model.specimen())
            };
            let safe = model
                .safe_mean(characteristic, share * std_dev, age)
                .unwrap_or(0.0)
                .min(UNREACHABLE_STRENGTH);
            let source = match safe > standard_mean {
                true => format!("{class}, with plant scatter and model error"),
                false => format!("{class}, {}", rule.source()),
            };
            StrengthRequirement {
                name,
                age,
                characteristic: Some(characteristic),
                standard_mean,
                mean: safe.max(standard_mean),
                source,
                key: None,
            }
        };
        let outright = measured(OUTRIGHT, spec.mean_strength.as_ref(), stress, 1.0..=200.0)?;
        let first = match outright {
            Some(mean) => {
                // A mean that is set outright makes the class safe only if it is high enough.
                let covered =
                    self.class.filter(|&class| mean >= requirement("strength", class, age).mean);
                let characteristic = covered.map(|class| class.on(model.specimen()));
                Some(StrengthRequirement {
                    name: "strength",
                    age,
                    characteristic,
                    standard_mean: mean,
                    mean,
                    source: OUTRIGHT.to_owned(),
                    key: Some(OUTRIGHT),
                })
            }
            None => self.class.map(|class| requirement("strength", class, age)),
        };
        within(
            "concrete.second_strength.age",
            spec.second_strength.as_ref().map(|second| second.age),
            0.25..=3650.0,
        )?;
        let second = spec
            .second_strength
            .as_ref()
            .map(|second| requirement("second_strength", second.class, second.age));
        self.strengths = first.into_iter().chain(second).collect();
        Ok(())
    }

    fn settle_envelope(&mut self, spec: &GradingSpec, units: Units) -> Result<()> {
        within("band", spec.band, 1.0..=30.0)?;
        let banded = matches!(spec.envelope, Some(Curve::Fuller | Curve::Power045));
        ensure!(
            banded || spec.band.is_none(),
            "band",
            "this applies only to the envelopes `fuller` and `power-0.45`"
        );
        if let Some(curve) = spec.envelope {
            let bands = curve
                .bands(self.size, spec.band.unwrap_or(7.0))
                .map_err(|cause| Error::invalid("envelope", cause))?;
            self.envelope.extend(bands.into_iter().map(|band| (band, curve.source())));
        }
        crate::error::ensure_at_most("passing", spec.passing.len(), 50)?;
        for (name, &[min, max]) in &spec.passing {
            let sieve = sieve(name, units).map_err(|error| error.under("passing"))?;
            ensure!(
                0.0 <= min && min <= max && max <= 100.0,
                format!("passing.{name}"),
                "expected [least, most] within 0 to 100, found [{min}, {max}]"
            );
            self.envelope.push((Band { sieve, above: None, min, max }, "grading.passing"));
        }
        Ok(())
    }
}

fn exposures(spec: &ConcreteSpec, standard: &Standard) -> Result<Vec<(String, Exposure)>> {
    let names = spec
        .exposure
        .iter()
        .chain(standard.default_exposure.iter().filter(|_| spec.exposure.is_empty()));
    let mut exposures: Vec<(String, Exposure)> = Vec::new();
    for name in names {
        let (name, exposure) =
            standard.exposure(name).map_err(|cause| Error::invalid("concrete.exposure", cause))?;
        let plain = exposure.plain.as_deref().filter(|_| spec.reinforced == Some(false));
        if exposures.iter().all(|(known, _)| known != name) {
            exposures.push((name.to_owned(), plain.unwrap_or(exposure).clone()));
        }
    }
    Ok(exposures)
}

fn slump(spec: &ConcreteSpec, units: Units) -> Result<Option<f64>> {
    let slump =
        measured("concrete.slump", spec.slump.as_ref(), (Dimension::Length, units), 0.0..=300.0)?;
    ensure!(
        slump.is_none() || spec.consistency.is_none(),
        "concrete.slump",
        "give `consistency` or `slump`, not both"
    );
    if let Some(bare) =
        spec.slump.as_ref().and_then(|slump| slump.bare()).filter(|_| units == Units::Si)
    {
        ensure!(
            bare == 0.0 || bare >= 10.0,
            "concrete.slump",
            "a bare slump is in mm; write \"{bare} in\" or \"{bare} cm\" if you mean that"
        );
    }
    Ok(slump)
}
