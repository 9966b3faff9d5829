//! A recipe whose strength the plant knows, typed into the spec in place of a table of results.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::plant::Plant;
use super::{measured, recipe};
use crate::concrete::{MATURE_AGE, Specimen, air, convert};
use crate::error::{Error, Result, ensure, within};
use crate::model::Model;
use crate::text::number;
use crate::units::{Amount, Dimension, Units, days};

/// A recipe whose mean strength is known. The model is calibrated to it.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct KnownMixSpec {
    /// kg/m³ by material id. The default is the spec's own `recipe`.
    pub recipe: Option<IndexMap<String, Amount>>,
    /// The mean of its results: MPa.
    pub mean: Option<Amount>,
    /// What they were measured on. The default is the specimen of the job's standard, where it has one.
    pub specimen: Option<Specimen>,
    /// How many results the mean is of. The default is 1.
    #[serde(deserialize_with = "number")]
    pub results: Option<f64>,
    /// Their standard deviation: MPa.
    pub std_dev: Option<Amount>,
    /// Days. The default is 28.
    #[serde(deserialize_with = "days")]
    pub age: Option<f64>,
    /// Its air, in % of the volume. The default is none entrained.
    #[serde(deserialize_with = "number")]
    pub air: Option<f64>,
}

impl KnownMixSpec {
    /// `own` is the spec's recipe, and `usual` the specimen of its standard.
    pub(super) fn calibrate(
        &self,
        model: &Model,
        plant: &Plant,
        own: Option<&[f64]>,
        usual: Option<Specimen>,
        units: Units,
    ) -> Result<Model> {
        let missing = |key: &str, expected: &str| {
            Error::invalid(key, format!("this key is missing; expected {expected}"))
        };
        let typed = self
            .recipe
            .as_ref()
            .map(|lines| recipe::masses("recipe", lines, plant, units))
            .transpose()?;
        let kg = typed
            .as_deref()
            .or(own)
            .ok_or_else(|| missing("recipe", "the mass of each material by its id"))?;
        let stress = (Dimension::Strength, units);
        let mean = measured("mean", self.mean.as_ref(), stress, 1.0..=200.0)?
            .ok_or_else(|| missing("mean", "the mean strength"))?;
        // Cubes taken for cylinders would overrate the plant by a quarter.
        let specimen = self
            .specimen
            .or(usual)
            .ok_or_else(|| missing("specimen", "\"cube\" or \"cylinder\""))?;
        let std_dev = measured("std_dev", self.std_dev.as_ref(), stress, 0.1..=20.0)?;
        let results = self.results.unwrap_or(1.0);
        ensure!(
            results.fract() == 0.0 && (1.0..=1e6).contains(&results),
            "results",
            "expected a whole number from 1 to a million, found {results}"
        );
        within("age", self.age, 0.25..=3650.0)?;
        within("air", self.air, 0.0..=12.0)?;

        let without_air = mean / air::strength_factor(self.air.map_or(0.0, air::entrained));
        let on_its_specimen = convert(without_air, specimen, model.specimen());
        let std_dev = std_dev.map(|std_dev| std_dev * on_its_specimen / mean);
        model.with_known_mix(
            &plant.materials,
            kg,
            on_its_specimen,
            self.age.unwrap_or(MATURE_AGE),
            results as usize,
            std_dev,
        )
    }
}
