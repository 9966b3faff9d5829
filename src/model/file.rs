//! A model as its file holds it.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::domain::Domain;
use super::net::Net;
use super::water::Slump;
use crate::concrete::bolomey::Bolomey;
use crate::concrete::{Ingredient, Mix, Specimen, TestResult, USUAL_CEMENT_CLASS};
use crate::error::{Error, ErrorKind, Result, ensure, ensure_at_most};
use crate::text::from_json;
use crate::units::rounded;

const FORMAT: &str = "mixwright-model/1";
/// A model keeps at most this many results, evenly spread through its data.
const KEPT_RECORDS: usize = 2000;
/// Of the results, and of the losses, in a file that is read.
const MOST_RECORDS: usize = 20_000;
const MOST_BOUNDS: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Formula {
    Network(Net),
    Bolomey,
    /// Bolomey's formula with the air counted as water.
    Feret,
}

/// A model's error as a share of its prediction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spread {
    /// The deviation of single results about the prediction. It sets the intervals.
    pub total: f64,
    /// That part of it which is not the scatter of casting and testing. It sets the margin.
    pub own: f64,
}

/// How a model fares on results that it was not fitted to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HeldOutError {
    pub method: String,
    /// In MPa, at 28 days and over all ages.
    pub rmse_28: Option<f64>,
    pub rmse: f64,
    /// From 28 days on, and before. Without them a design has only its standard's margin.
    pub mature: Option<Spread>,
    pub early: Option<Spread>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Provenance {
    pub data: String,
    pub method: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub credit: Option<String>,
    /// Shown with every design that uses the model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
}

/// A correction to local results: strength becomes `level` × `pivot` × (strength / `pivot`)^`slope`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Calibration {
    pub data: String,
    pub results: usize,
    pub mixes: usize,
    pub pivot: f64,
    pub level: f64,
    pub slope: f64,
    /// How uncertain the slope is, which widens the error away from the pivot.
    pub slope_error: f64,
    pub slumps: Vec<Slump>,
    pub bolomey: Option<Bolomey>,
    /// Whether its results did not say cube or cylinder, and were fitted on their own scale.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub specimen_unstated: bool,
}

impl Calibration {
    pub fn apply(&self, strength: f64) -> f64 {
        self.level * self.pivot * (strength.max(0.0) / self.pivot).powf(self.slope)
    }

    pub fn invert(&self, strength: f64) -> f64 {
        self.pivot * (strength / (self.level * self.pivot)).powf(self.slope.recip())
    }
}

/// A result behind the model: the mix, the age, the strength, and the held-out prediction.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record(pub Mix, pub f64, pub f64, pub f64);

impl Record {
    /// Those to keep of some results and their held-out predictions.
    pub fn sample(results: &[TestResult], predictions: &[f64]) -> Vec<Self> {
        let record = |(result, &predicted): (&TestResult, &f64)| {
            Self(result.mix, result.age, result.strength, rounded(predicted, 2))
        };
        let step = results.len().div_ceil(KEPT_RECORDS).max(1);
        results.iter().zip(predictions).step_by(step).map(record).collect()
    }

    pub fn result(&self) -> TestResult {
        TestResult { mix: self.0, age: self.1, strength: self.2 }
    }

    pub fn predicted(&self) -> f64 {
        self.3
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModelFile {
    pub format: String,
    pub name: String,
    pub provenance: Provenance,
    /// Of the formula, before any calibration.
    pub specimen: Specimen,
    /// Whether the results that it was trained on did not say so themselves.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub specimen_unstated: bool,
    /// The class of the cement in the data. A weaker cement scales strength down.
    pub cement_class: f64,
    pub error: Option<HeldOutError>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub calibration: Option<Calibration>,
    /// Bolomey's coefficients in place of the typical ones, for the comparison in a report.
    #[serde(skip)]
    pub coefficients: Option<Bolomey>,
    pub domain: Domain,
    pub formula: Formula,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub losses: Vec<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub records: Vec<Record>,
}

impl ModelFile {
    /// A model with no measured error and no results behind it.
    pub fn new(
        name: &str,
        provenance: Provenance,
        specimen: Specimen,
        domain: Domain,
        formula: Formula,
    ) -> Self {
        Self {
            format: FORMAT.to_owned(),
            name: name.to_owned(),
            provenance,
            specimen,
            specimen_unstated: false,
            cement_class: USUAL_CEMENT_CLASS,
            error: None,
            calibration: None,
            coefficients: None,
            domain,
            formula,
            losses: Vec::new(),
            records: Vec::new(),
        }
    }

    pub fn from_json(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: String,
        }
        let check_format = |format: &str| {
            let later = format.starts_with("mixwright-model/");
            let cause = if later { "; it is from a later mixwright, so upgrade" } else { "" };
            ensure!(
                format == FORMAT,
                "format",
                "expected a model of format `{FORMAT}`, found `{format}`{cause}"
            );
            Ok(())
        };
        let file: Self = from_json(text).map_err(|error: Error| {
            let header = serde_json::from_str::<Header>(text).ok();
            let other_format = header.and_then(|header| check_format(&header.format).err());
            other_format.unwrap_or_else(|| error.because("the model file is damaged"))
        })?;
        check_format(&file.format)?;
        file.validate().map_err(|error| match error.kind() {
            ErrorKind::TooLarge => error,
            _ => error.because("the model file is damaged"),
        })?;
        Ok(file)
    }

    /// One line for each top-level key: short enough to read, and stable under version control.
    pub fn to_json(&self) -> String {
        let value = serde_json::json!(self);
        let entries = value.as_object().into_iter().flatten();
        let lines: Vec<String> =
            entries.map(|(key, value)| format!("  \"{key}\": {value}")).collect();
        format!("{{\n{}\n}}\n", lines.join(",\n"))
    }

    /// Twelve hexadecimal digits of the SHA-256 of all that can change a design.
    pub fn hash(&self) -> String {
        let spreads = self.error.as_ref().map(|error| (error.mature, error.early));
        let decisive = (
            self.specimen,
            self.cement_class,
            spreads,
            &self.calibration,
            &self.domain,
            &self.formula,
        );
        let digest = Sha256::digest(serde_json::to_vec(&decisive).unwrap_or_default());
        digest[..6].iter().map(|byte| format!("{byte:02x}")).collect()
    }

    pub fn validate(&self) -> Result<()> {
        let within = |key: &str, value: f64, min: f64, max: f64| {
            crate::error::within(key, Some(value), min..=max)
        };
        within("cement_class", self.cement_class, 32.5, 52.5)?;
        within("domain.age", self.domain.age[0], 1e-3, self.domain.age[1])?;
        ensure_at_most("domain.bounds", self.domain.bounds.len(), MOST_BOUNDS)?;
        ensure_at_most("records", self.records.len(), MOST_RECORDS)?;
        ensure_at_most("losses", self.losses.len(), MOST_RECORDS)?;
        for bounds in &self.domain.bounds {
            bounds.quantity.validate().map_err(|error| error.under("domain.bounds"))?;
            within("domain.bounds", bounds.max, 0.0, 1e5)?;
            within("domain.bounds", bounds.min, 0.0, bounds.max)?;
        }
        if let Formula::Network(net) = &self.formula {
            net.validate().map_err(|error| error.under("formula.network"))?;
            for ingredient in [Ingredient::Cement, Ingredient::Water] {
                ensure!(
                    self.domain.knows(ingredient),
                    "domain.bounds",
                    "the range of {ingredient} is missing"
                );
            }
        }
        for spread in self.error.iter().flat_map(|error| [error.mature, error.early]).flatten() {
            within("error", spread.total, 0.0, 100.0)?;
            within("error", spread.own, 0.0, spread.total)?;
        }
        if let Some(calibration) = &self.calibration {
            within("calibration.pivot", calibration.pivot, 0.1, 500.0)?;
            within("calibration.level", calibration.level, 0.01, 100.0)?;
            within("calibration.slope", calibration.slope, 0.1, 10.0)?;
            within("calibration.slope_error", calibration.slope_error, 0.0, 10.0)?;
            Slump::validate(&calibration.slumps)?;
            for coefficient in calibration.bolomey.iter().flat_map(|each| [each.a1, each.a2]) {
                within("calibration.bolomey", coefficient, 0.1, 500.0)?;
            }
        }
        Ok(())
    }
}
