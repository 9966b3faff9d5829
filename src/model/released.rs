//! Opens files of the formats `mixwright-model/1` and `/2`. Their strengths stay as they were.
//!
//! The first format's one relative error becomes the residual of a plant layer with no mean, whose
//! covariance comes from the results that the file keeps. So it gains the uncertainty about the materials,
//! ages and ratios that those never held.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::calibrate::{fit_layer, usable_of};
use super::file::{Calibration, FORMAT, ModelFile, Record};
use super::fresh::{Batch, Batches, Slumps};
use super::identity::{Identity, TestedMaterial};
use super::loaded::Model;
use crate::concrete::bolomey::Bolomey;
use crate::concrete::water_demand::slump_scale;
use crate::concrete::{Ingredient, Mix};
use crate::error::{Error, ErrorKind, Result, within};
use crate::record::NamedMass;
use crate::text::from_json;

/// A mix with its mean slump, and those of its materials that the table named.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Slump {
    mix: Mix,
    mm: f64,
    entrained_air: f64,
    #[serde(default)]
    named: Vec<(String, Ingredient, f64)>,
}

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

pub fn second_format(text: &str) -> Result<ModelFile> {
    #[derive(Deserialize)]
    struct Changed {
        #[serde(default)]
        slumps: Vec<Slump>,
    }
    let (Changed { slumps }, mut keys): (_, Map<String, Value>) =
        (from_json(text)?, from_json(text)?);
    keys.insert("format".to_owned(), json!(FORMAT));
    keys.remove("slumps");
    Ok(ModelFile { fresh: batches_of(slumps), ..from_json(&Value::Object(keys).to_string())? })
}

fn batches_of(slumps: Vec<Slump>) -> Batches {
    let mut all = Batches::default();
    for (recipe, Slump { mut mix, mm, entrained_air, named }) in slumps.into_iter().enumerate() {
        let water = std::mem::take(&mut mix[Ingredient::Water]);
        named.iter().for_each(|(_, kind, kg)| mix[*kind] -= kg);
        let named = named.iter().map(|(name, kind, kg)| NamedMass::new(Some(name), *kind, *kg));
        let weighed =
            named.chain(Ingredient::ALL.map(|kind| NamedMass::new(None, kind, mix[kind])));
        let masses = weighed
            .filter(|mass| mass.kg > 1e-6 && mass.ingredient != Ingredient::Water)
            .map(|mass| {
                let known = all
                    .materials
                    .iter()
                    .position(|each| each.name == mass.name && each.ingredient == mass.ingredient);
                let index = known.unwrap_or_else(|| {
                    let identity = Identity::of_mass(&mass, None);
                    all.materials.push(TestedMaterial::new(&identity, identity.grade, 1));
                    all.materials.len() - 1
                });
                (index, mass.kg)
            });
        let (masses, slumps) =
            (masses.collect(), Some(Slumps { mean: slump_scale(mm), std_dev: 0.0, count: 1 }));
        all.batches.push(Batch {
            recipe,
            samples: 1,
            masses,
            water,
            slumps,
            entrained_air,
            ..Batch::default()
        });
    }
    all
}

pub fn first_format(text: &str) -> Result<ModelFile> {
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
    let mut layer = Model::usual_layer();
    if let Some(Spread { total, own }) = spread {
        within("error", Some(total), 0.0..=100.0)?;
        within("error", Some(own), 0.0..=total)?;
        layer.residual = own.max(1e-3);
    }
    if let Some(line) = line {
        line.validate()?;
        (layer.scale, layer.power) = (line.level * line.pivot.powf(1.0 - line.slope), line.slope);
        let Line { data, results, mixes, bolomey, .. } = line;
        let specimen = (!line.specimen_unstated).then_some(file.specimen);
        file.calibration = Some(Calibration { data, results, mixes, bolomey, specimen });
        file.fresh = batches_of(line.slumps);
    }
    file.layer = Some(layer.clone());
    file.validate()?;
    // A copy of the released built-in model holds no results of the plant's.
    if file.records.is_empty() || file.calibration.is_none() && file.name == "builtin" {
        return Ok(file);
    }
    let table = usable_of(&Vec::from_iter(file.records.iter().map(Record::result)), None);
    let fit = fit_layer(&Model::new(file.clone()), &table, Some(file.cement_class), layer.residual);
    let mut fitted =
        fit.map_err(|cause| Error::new(ErrorKind::Invalid, cause).under("records"))?.layer;
    fitted.keep_only_uncertainty(&layer);
    fitted.materials.iter_mut().for_each(|material| material.grade = None);
    Ok(ModelFile { layer: Some(fitted), ..file })
}

impl Line {
    fn validate(&self) -> Result<()> {
        within("calibration.pivot", Some(self.pivot), 0.1..=500.0)?;
        within("calibration.level", Some(self.level), 0.01..=100.0)?;
        within("calibration.slope", Some(self.slope), 0.1..=10.0)?;
        within("calibration.slope_error", Some(self.slope_error), 0.0..=10.0)
    }
}
