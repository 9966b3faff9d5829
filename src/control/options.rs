//! How a register is to be judged.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::book::Day;
use crate::concrete::StrengthClass;
use crate::error::{Result, within};
use crate::record::{Observation, Register};
use crate::standards::{Production, Standard};
use crate::units::{Amount, Dimension, Units};

/// What a register does not say of how it is judged. The default suits most.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(about = None, long_about = None))]
#[non_exhaustive]
pub struct ControlOptions {
    /// "EN 206", "DIN 1045-2", "ACI 318", "IS 456", or the file of an annex [default: the plant's, or by the spelling of each class]
    #[cfg_attr(feature = "cli", arg(long))]
    #[schemars(extend("examples" = Standard::shipped_names()))]
    pub standard: Option<String>,
    /// The class of every mix that states none
    #[cfg_attr(feature = "cli", arg(long))]
    pub class: Option<StrengthClass>,
    /// The age at which the classes hold [default: 28]
    #[cfg_attr(feature = "cli", arg(long, value_name = "DAYS"))]
    pub class_age: Option<f64>,
    /// initial or continuous, for the whole table [default: initial for each mix's first 35 results]
    #[cfg_attr(feature = "cli", arg(long, value_name = "STAGE"))]
    pub production: Option<Production>,
    /// The standard deviation that was established before the table begins, in MPa or with its unit
    #[cfg_attr(feature = "cli", arg(long, value_name = "MPA"))]
    pub std_dev: Option<Amount>,
    /// Judge only the samples that were cast from this day on
    #[cfg_attr(feature = "cli", arg(long, value_name = "DATE"))]
    pub from: Option<Day>,
    /// Judge only those that were cast up to this day
    #[cfg_attr(feature = "cli", arg(long, value_name = "DATE"))]
    pub until: Option<Day>,
    /// Under EN 206 and DIN, judge every 3 or 15 consecutive results, and not only separate groups
    #[cfg_attr(feature = "cli", arg(long))]
    pub overlapping: bool,
}

impl ControlOptions {
    /// The samples to judge: those of the period, and of a book that has production, not the trials.
    pub(super) fn chosen<'a>(&self, register: &'a Register) -> Cow<'a, Register> {
        let is_sold = |sample: &Observation| sample.code.is_some() || sample.class.is_some();
        let drops_trials = register.is_book && register.observations.iter().any(is_sold);
        let is_chosen = |sample: &Observation| {
            (is_sold(sample) || !drops_trials)
                && self.from.is_none_or(|day| sample.date >= Some(day.0))
                && self.until.is_none_or(|day| sample.date.is_some_and(|own| own <= day.0))
        };
        let mut chosen = Cow::Borrowed(register);
        if !register.observations.iter().all(is_chosen) {
            let Register { observations, stray_dates, .. } = chosen.to_mut();
            observations.retain(is_chosen);
            stray_dates.retain(|(line, _)| observations.iter().any(|own| own.line == *line));
        }
        chosen
    }

    /// The established standard deviation in MPa.
    pub(super) fn established(&self) -> Result<Option<f64>> {
        let in_mpa = self.std_dev.as_ref().map(|amount| amount.si(Dimension::Strength, Units::Si));
        let in_mpa =
            in_mpa.transpose().map_err(|cause| crate::error::Error::invalid("std_dev", cause))?;
        within("std_dev", in_mpa, 0.1..=30.0).map(|()| in_mpa)
    }
}
