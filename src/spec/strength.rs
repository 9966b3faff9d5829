//! What a spec asks of the strength, and the targets that follow under a standard and a model.

use super::measured;
use super::schema::ConcreteSpec;
use crate::concrete::{MATURE_AGE, StrengthClass};
use crate::error::{Result, within};
use crate::model::Model;
use crate::standards::TargetRule;
use crate::units::{Dimension, Units};

/// 95 % of a normal distribution lies above this many deviations below its mean.
const Z_95: f64 = 1.645;

#[derive(Clone, Debug)]
pub struct StrengthNeeds {
    /// Days.
    pub age: f64,
    pub std_dev: Option<f64>,
    /// The mean, where the spec sets it outright in place of any margin.
    pub mean: Option<f64>,
    pub second: Option<(f64, StrengthClass)>,
}

/// What a recipe must reach at one age, in MPa on the model's specimen.
#[derive(Clone, Copy, Debug)]
pub struct StrengthTarget {
    pub age: f64,
    pub class: Option<StrengthClass>,
    /// The standard's target mean, or the one set outright.
    pub mean: f64,
    pub is_outright: bool,
    pub std_dev: f64,
    /// The class must lie this many deviations, the model's doubt included, below the prediction.
    pub z: f64,
}

impl StrengthNeeds {
    pub fn new(spec: &ConcreteSpec, units: Units) -> Result<Self> {
        let stress = (Dimension::Strength, units);
        let second = spec.second_strength.as_ref().map(|second| (second.age, second.class));
        within("concrete.age", spec.age, 0.25..=3650.0)?;
        within("concrete.second_strength.age", second.map(|second| second.0), 0.25..=3650.0)?;
        Ok(Self {
            age: spec.age.unwrap_or(MATURE_AGE),
            std_dev: measured("concrete.std_dev", spec.std_dev.as_ref(), stress, 0.0..=15.0)?,
            mean: measured(
                "concrete.mean_strength",
                spec.mean_strength.as_ref(),
                stress,
                1.0..=200.0,
            )?,
            second,
        })
    }

    /// The target at the age of the class, and then any second one.
    pub fn targets(
        &self,
        main: Option<StrengthClass>,
        rule: TargetRule,
        model: &Model,
    ) -> Vec<StrengthTarget> {
        let specimen = model.specimen();
        let of_class = |class: StrengthClass, age: f64| {
            // Scatter shrinks with strength, so an early strength takes its share of the class's.
            let main = main.unwrap_or(class);
            let share = (class.on(specimen) / main.on(specimen)).min(1.0);
            let std_dev = self.std_dev.unwrap_or(rule.usual_std_dev(main));
            let mean = share * rule.mean(if share < 1.0 { main } else { class }, std_dev, specimen);
            let class = Some(class);
            StrengthTarget {
                age,
                class,
                mean,
                is_outright: false,
                std_dev: share * std_dev,
                z: Z_95,
            }
        };
        let by_class = main.map(|class| of_class(class, self.age));
        let outright = self.mean.map(|mean| StrengthTarget {
            age: self.age,
            class: main,
            mean,
            is_outright: true,
            std_dev: by_class.map_or(0.0, |target| target.std_dev),
            z: Z_95,
        });
        let second = self.second.map(|(age, class)| of_class(class, age));
        outright.or(by_class).into_iter().chain(second).collect()
    }
}
