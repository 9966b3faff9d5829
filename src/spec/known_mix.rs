//! A recipe whose strength the plant knows, typed into the spec in place of a table of results.

use super::plant::Plant;
use super::schema::KnownMixSpec;
use super::{measured, recipe};
use crate::concrete::{MATURE_AGE, Specimen, air, convert};
use crate::error::{Error, Result, ensure, within};
use crate::model::Model;
use crate::units::{Dimension, Units};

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
