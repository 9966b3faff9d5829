//! What a spec asks of the strength, and the targets that follow under a standard and a model.

use super::assurance::Assurance;
use super::measured;
use super::schema::ConcreteSpec;
use crate::concrete::{MATURE_AGE, StrengthClass, maturity};
use crate::error::{Result, within};
use crate::model::Model;
use crate::standards::TargetRule;
use crate::units::{Dimension, Units};

/// Without records, a high class is taken to scatter by this share of itself: good control in ACI 214R.
const LEAST_SCATTER: f64 = 0.09;

#[derive(Clone, Debug, PartialEq)]
pub struct StrengthNeeds {
    /// Days.
    pub age: f64,
    pub std_dev: Option<f64>,
    pub assurance: Assurance,
    /// The mean, where the spec sets it outright in place of any margin.
    pub mean: Option<f64>,
    pub second: Option<SecondNeed>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SecondNeed {
    /// Days, and °C if the concrete is not cured at 20.
    pub age: f64,
    pub temperature: Option<f64>,
    pub class: StrengthClass,
}

/// What a recipe must reach at one age, in MPa on the model's specimen.
#[derive(Clone, Copy, Debug)]
pub struct StrengthTarget {
    pub age: f64,
    /// The days at 20 °C that the age is sure to be worth.
    pub equivalent_age: f64,
    pub class: Option<StrengthClass>,
    /// The standard's target mean, or the one set outright.
    pub mean: f64,
    pub is_outright: bool,
    /// Whether the standard deviation is the plant's own.
    pub has_records: bool,
    pub std_dev: f64,
    /// The class must lie this many deviations, the model's doubt included, below the prediction.
    pub z: Option<f64>,
}

impl StrengthNeeds {
    pub fn new(spec: &ConcreteSpec, units: Units) -> Result<Self> {
        let stress = (Dimension::Strength, units);
        within("concrete.age", spec.age, 0.25..=3650.0)?;
        let second = spec.second_strength.as_ref().map(|second| {
            within("age", Some(second.age), 0.125..=3650.0)?;
            let curing = (Dimension::Temperature, units);
            let temperature =
                measured("temperature", second.temperature.as_ref(), curing, 0.0..=80.0)?;
            Ok(SecondNeed { age: second.age, temperature, class: second.class })
        });
        Ok(Self {
            age: spec.age.unwrap_or(MATURE_AGE),
            std_dev: measured("concrete.std_dev", spec.std_dev.as_ref(), stress, 0.0..=15.0)?,
            assurance: spec.assurance.unwrap_or_default(),
            mean: measured(
                "concrete.mean_strength",
                spec.mean_strength.as_ref(),
                stress,
                1.0..=200.0,
            )?,
            second: second
                .transpose()
                .map_err(|error: crate::error::Error| error.under("concrete.second_strength"))?,
        })
    }

    /// The target at the age of the class, and then any second one.
    pub fn targets(
        &self,
        main: Option<StrengthClass>,
        rule: &TargetRule,
        model: &Model,
    ) -> Vec<StrengthTarget> {
        let specimen = model.specimen();
        let to_model = main.map_or(1.0, |class| rule.scatter_scale(class, specimen));
        let measured = model.std_dev().map(|pooled| {
            pooled
                * main.map_or(1.0, |class| model.scatter_growth(class.on(specimen) + 2.0 * pooled))
        });
        let records = self.std_dev.map(|typed| typed * to_model).or(measured);
        let outright = StrengthTarget {
            age: self.age,
            equivalent_age: self.age,
            class: None,
            mean: self.mean.unwrap_or_default(),
            is_outright: true,
            has_records: records.is_some(),
            std_dev: 0.0,
            z: self.assurance.z(),
        };
        let of_class = |class: StrengthClass| {
            // Scatter shrinks with strength, so an early strength takes its share of the class's.
            let scale = main.filter(|main| main.on(specimen) > class.on(specimen)).unwrap_or(class);
            let share = class.on(specimen) / scale.on(specimen);
            let usual = rule.usual_std_dev(scale, specimen).max(LEAST_SCATTER * scale.on(specimen));
            let usual = usual.max(model.suggested_scatter().unwrap_or(0.0));
            StrengthTarget {
                class: Some(class),
                mean: share * rule.mean(scale, records, specimen),
                is_outright: false,
                std_dev: share * records.unwrap_or(usual),
                ..outright
            }
        };
        let first = match (main.map(of_class), self.mean) {
            (Some(target), Some(mean)) => StrengthTarget { mean, is_outright: true, ..target },
            (target, _) => target.unwrap_or(outright),
        };
        let second = self.second.map(|SecondNeed { age, temperature, class }| StrengthTarget {
            age,
            equivalent_age: temperature.map_or(age, |celsius| maturity::sure_age(age, celsius)),
            ..of_class(class)
        });
        [first].into_iter().chain(second).collect()
    }
}
