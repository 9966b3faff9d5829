//! How sure a recipe must be to reach its class.

use std::fmt;
use std::str::FromStr;

use statrs::distribution::{ContinuousCDF, Normal};

use crate::text::{fold, spelled};
use crate::units::{Amount, Dimension, Units, rounded};

/// How sure a recipe must be to reach its class.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Assurance {
    /// This % of results reach the class, the model's doubt included.
    Percent(f64),
    /// The best estimate of the mean reaches the standard's target: a mix to cast and test.
    Trial,
}

impl Default for Assurance {
    fn default() -> Self {
        Self::Percent(95.0)
    }
}

impl Assurance {
    /// The normal deviate of its share.
    pub(crate) fn z(self) -> Option<f64> {
        let Self::Percent(percent) = self else { return None };
        Some(rounded(Normal::standard().inverse_cdf(percent / 100.0), 3))
    }
}

impl FromStr for Assurance {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let percent =
            text.parse::<Amount>().and_then(|amount| amount.si(Dimension::Percent, Units::Si));
        match percent {
            Ok(percent) if (50.0..=99.9).contains(&percent) => Ok(Self::Percent(percent)),
            _ if fold(text) == "trial" => Ok(Self::Trial),
            _ => Err(format!("expected a per cent from 50 to 99.9, or \"trial\", found `{text}`")),
        }
    }
}

impl fmt::Display for Assurance {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Percent(percent) => percent.fmt(out),
            Self::Trial => out.write_str("trial"),
        }
    }
}

spelled!(Assurance, "The % of results that must reach the class, or \"trial\".", "95", "trial");
