//! What to train or calibrate.

use std::ops::RangeInclusive;

use crate::concrete::{CEMENT_CLASSES, USUAL_CEMENT_CLASS};
use crate::error::{Result, ensure};
use crate::record::Usable;
use crate::text::named;

named! {
    /// How to train.
    Method, "method" {
        /// Our monotone network, cross-validated by mix.
        Monotone = "monotone",
        /// The 2019 paper's procedure.
        Paper2019 = "2019" | "ziolkowski-2019",
        /// The 2023 paper's network of one hidden layer.
        Mlm1 = "mlm1",
        /// Of two.
        Mlm2 = "mlm2",
        /// Of three.
        Mlm3 = "mlm3",
        /// Of four.
        Mlm4 = "mlm4",
        /// Of five.
        Mlm5 = "mlm5",
        /// The 2023 paper's study of all five depths.
        Paper2023 = "2023" | "depth-study",
    }
}

impl Method {
    /// The numbers of hidden layers that the 2023 paper's procedure is to try.
    pub(crate) fn depths(self) -> Option<RangeInclusive<usize>> {
        match self {
            Self::Monotone | Self::Paper2019 => None,
            Self::Mlm1 => Some(1..=1),
            Self::Mlm2 => Some(2..=2),
            Self::Mlm3 => Some(3..=3),
            Self::Mlm4 => Some(4..=4),
            Self::Mlm5 => Some(5..=5),
            Self::Paper2023 => Some(1..=5),
        }
    }
}

/// What to train or calibrate, and how to describe it.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(deny_unknown_fields, default)]
#[non_exhaustive]
pub struct Training {
    /// The model's name.
    pub name: String,
    /// Where the results come from. The default is the table's name.
    pub data: Option<String>,
    /// Who must be credited for them.
    pub credit: Option<String>,
    /// The strength class of the cement in the results. The default is what the table says,
    /// or else that of the model being calibrated, or 42.5.
    pub cement_class: Option<f64>,
    /// How to train.
    pub method: Method,
    /// The same results and seed give the same model.
    pub seed: u64,
}

impl Default for Training {
    fn default() -> Self {
        Self {
            name: "plant".to_owned(),
            data: None,
            credit: None,
            cement_class: None,
            method: Method::Monotone,
            seed: 1,
        }
    }
}

impl Training {
    pub(crate) fn describe(&self, table: &Usable) -> String {
        self.data.clone().unwrap_or_else(|| table.source.clone())
    }

    pub(crate) fn class_of(&self, table: &Usable) -> Option<f64> {
        self.cement_class.or(table.cement_class)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let class = self.cement_class.unwrap_or(USUAL_CEMENT_CLASS);
        ensure!(
            CEMENT_CLASSES.contains(&class),
            "cement_class",
            "expected 32.5, 42.5 or 52.5, found {class}"
        );
        Ok(())
    }
}
