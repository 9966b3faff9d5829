//! A model as its file holds it.

use std::collections::BTreeMap;

use crate::record::ListedSamples;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::formula::Formula;
use super::formula::domain::Domain;
use super::fresh::Batches;
use super::fresh::air::MeasuredAir;
use super::strength::PlantLayer;
use crate::concrete::bolomey::Bolomey;
use crate::concrete::{Mix, Specimen, TestResult, USUAL_CEMENT_CLASS};
use crate::error::{Result, ensure_at_most};
use crate::units::rounded;

pub const FORMAT: &str = "mixwright-model/3";
/// A model keeps at most this many results, evenly spread through its data.
const KEPT_RECORDS: usize = 2000;
/// Of the results, and of the losses, in a file that is read.
const MOST_RECORDS: usize = 20_000;
const MOST_BOUNDS: usize = 100;

/// How a model fares on results that it was not fitted to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HeldOutError {
    pub method: String,
    /// In MPa, at 28 days and over all ages.
    pub rmse_28: Option<f64>,
    pub rmse: f64,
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

/// Where the plant layer's results came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Calibration {
    pub data: String,
    pub results: usize,
    pub mixes: usize,
    pub bolomey: Option<Bolomey>,
    /// That of its results, and so of the model. None if they did not say.
    pub specimen: Option<Specimen>,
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
    /// The class of the cement in the data. A weaker cement scales down all formulas but the curve.
    pub cement_class: f64,
    pub error: Option<HeldOutError>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub calibration: Option<Calibration>,
    /// Bolomey's coefficients in place of the typical ones, for the comparison in a report.
    #[serde(skip)]
    pub coefficients: Option<Bolomey>,
    pub domain: Domain,
    pub formula: Formula,
    /// Without one, a design has only its standard's margin.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub layer: Option<PlantLayer>,
    #[serde(default, skip_serializing_if = "Batches::is_empty")]
    pub fresh: Batches,
    #[serde(default, skip_serializing_if = "MeasuredAir::is_empty")]
    pub air: MeasuredAir,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub losses: Vec<f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub records: Vec<Record>,
    /// The samples of the layer's recipes, for submittals.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tests: BTreeMap<usize, ListedSamples>,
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
            layer: None,
            fresh: Batches::default(),
            air: MeasuredAir::default(),
            losses: Vec::new(),
            records: Vec::new(),
            tests: BTreeMap::new(),
        }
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
        let decisive = (
            self.specimen,
            self.cement_class,
            &self.layer,
            (&self.fresh, &self.air),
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
        self.formula.validate(&self.domain)?;
        self.layer
            .iter()
            .try_for_each(PlantLayer::validate)
            .map_err(|error| error.under("layer"))?;
        self.air.validate()?;
        self.fresh.validate().map_err(|error| error.under("fresh"))?;
        let coefficients = self.calibration.iter().filter_map(|each| each.bolomey);
        for coefficient in coefficients.flat_map(|each| [each.a1, each.a2]) {
            within("calibration.bolomey", coefficient, 0.1, 500.0)?;
        }
        Ok(())
    }
}
