//! A strength that a standard derives from a class, such as fck + 1.48 σ or 0.9 f'c.

use serde::Deserialize;

use crate::concrete::{Specimen, Spelling, StrengthClass};
use crate::error::{Error, Result, within};
use crate::text::named;
use crate::units::{Amount, Dimension, Units};

named! {
    /// EN 206's two stages of production.
    Production, "stage of production" {
        /// Until there are 35 results: judged in groups of three.
        Initial = "initial",
        /// From then on: judged in periods of 15 results.
        Continuous = "continuous",
    }
}

/// `share` × the class + `plus` + `deviations` × the standard deviation.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Level {
    share: Option<f64>,
    plus: Option<Amount>,
    pub deviations: f64,
    /// The step in MPa that the deviations' part is rounded to.
    round_to: Option<f64>,
    /// The classes that it holds for. One in psi speaks only of classes in psi, and one in MPa of the others.
    above: Option<StrengthClass>,
    up_to: Option<StrengthClass>,
    pub stage: Option<Production>,
}

/// A figure by class: each holds from its class up, and the first also below.
pub type ByClass = Vec<(StrengthClass, f64)>;

pub fn by_class(table: &ByClass, class: StrengthClass) -> Option<f64> {
    let reached = table.iter().rfind(|(from, _)| !from.exceeds(class));
    reached.or(table.first()).map(|(_, figure)| *figure)
}

/// The highest of some levels, in MPa on `specimen`. None if there are none.
pub fn highest<'a>(
    levels: impl IntoIterator<Item = &'a Level>,
    class: StrengthClass,
    specimen: Specimen,
    std_dev: f64,
) -> Option<f64> {
    let levels = levels.into_iter().filter(|level| level.holds_for(class));
    levels.map(|level| level.value(class.on(specimen), std_dev)).reduce(f64::max)
}

impl Level {
    pub fn holds_for(&self, class: StrengthClass) -> bool {
        let speaks_of_it = |end: StrengthClass| match end.spelling() {
            Spelling::Psi => class.spelling() == Spelling::Psi,
            Spelling::Megapascal => class.spelling() != Spelling::Psi,
            _ => true,
        };
        self.above.is_none_or(|end| speaks_of_it(end) && class.exceeds(end))
            && self.up_to.is_none_or(|end| speaks_of_it(end) && !class.exceeds(end))
    }

    fn value(&self, characteristic: f64, std_dev: f64) -> f64 {
        let margin = self.deviations * std_dev;
        self.share.unwrap_or(1.0) * characteristic
            + self.plus().unwrap_or(0.0)
            + self.round_to.map_or(margin, |step| (margin / step).round() * step)
    }

    fn plus(&self) -> std::result::Result<f64, String> {
        self.plus.as_ref().map_or(Ok(0.0), |plus| plus.si(Dimension::Strength, Units::Si))
    }

    pub fn validate(&self) -> Result<()> {
        let plus = self.plus().map_err(|cause| Error::invalid("plus", cause))?;
        within("plus", Some(plus), -20.0..=30.0)?;
        within("share", self.share, 0.5..=2.0)?;
        within("deviations", Some(self.deviations), 0.0..=5.0)?;
        within("round_to", self.round_to, 0.01..=5.0)
    }
}
