//! Opens a file of format `mixwright-model/1`.
//!
//! Its predictions stay as they were. Its one relative error becomes the leftover of a plant layer
//! with no mean, whose covariance comes from the results that the file keeps. So it gains the doubt
//! about the materials, ages and ratios that those never held.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Model;
use super::calibrate::{teach, usable_of};
use super::file::{Calibration, FORMAT, ModelFile, Record};
use super::layer::PlantLayer;
use super::water::Slump;
use crate::concrete::bolomey::Bolomey;
use crate::error::{Error, ErrorKind, Result, within};
use crate::text::from_json;

pub const RELEASED_FORMAT: &str = "mixwright-model/1";

/// The keys that have changed.
#[derive(Deserialize)]
struct Changed {
    error: Option<Spreads>,
    calibration: Option<Line>,
}

#[derive(Deserialize)]
struct Spreads {
    mature: Option<Spread>,
    early: Option<Spread>,
}

/// A relative error, in all and without the scatter of testing.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
struct Spread {
    total: f64,
    own: f64,
}

/// Strength becomes `level` × `pivot` × (strength / `pivot`)^`slope`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    data: String,
    results: usize,
    mixes: usize,
    pivot: f64,
    level: f64,
    slope: f64,
    slope_error: f64,
    slumps: Vec<Slump>,
    bolomey: Option<Bolomey>,
    #[serde(default)]
    specimen_unstated: bool,
}

pub fn migrate(text: &str) -> Result<ModelFile> {
    let Changed { error, calibration: line } = from_json(text)?;
    let mut keys: Map<String, Value> = from_json(text)?;
    keys.insert("format".to_owned(), json!(FORMAT));
    keys.remove("calibration");
    if let Some(error) = keys.get_mut("error").and_then(Value::as_object_mut) {
        error.retain(|key, _| key != "mature" && key != "early");
    }
    let mut file: ModelFile = from_json(&Value::Object(keys).to_string())?;
    let spread = error.and_then(|error| error.mature.or(error.early));
    if spread.is_none() && line.is_none() {
        return Ok(file);
    }
    let mut layer = PlantLayer::usual();
    if let Some(Spread { total, own }) = spread {
        within("error", Some(total), 0.0..=100.0)?;
        within("error", Some(own), 0.0..=total)?;
        layer.leftover = own.max(1e-3);
    }
    if let Some(line) = line {
        line.validate()?;
        (layer.scale, layer.power) = (line.level * line.pivot.powf(1.0 - line.slope), line.slope);
        let Line { data, results, mixes, bolomey, .. } = line;
        let specimen = (!line.specimen_unstated).then_some(file.specimen);
        file.calibration = Some(Calibration { data, results, mixes, bolomey, specimen });
        file.slumps = line.slumps;
    }
    file.layer = Some(layer.clone());
    file.validate()?;
    // A copy of the released built-in model holds no results of the plant's.
    if file.records.is_empty() || file.calibration.is_none() && file.name == "builtin" {
        return Ok(file);
    }
    let table = usable_of(&Vec::from_iter(file.records.iter().map(Record::result)), None);
    let lesson = teach(&Model::new(file.clone()), &table, Some(file.cement_class), layer.leftover);
    let mut taught =
        lesson.map_err(|cause| Error::new(ErrorKind::Invalid, cause).under("records"))?.layer;
    taught.keep_only_doubt(&layer);
    taught.materials.iter_mut().for_each(|material| material.grade = None);
    Ok(ModelFile { layer: Some(taught), ..file })
}

impl Line {
    fn validate(&self) -> Result<()> {
        within("calibration.pivot", Some(self.pivot), 0.1..=500.0)?;
        within("calibration.level", Some(self.level), 0.01..=100.0)?;
        within("calibration.slope", Some(self.slope), 0.1..=10.0)?;
        within("calibration.slope_error", Some(self.slope_error), 0.0..=10.0)
    }
}
