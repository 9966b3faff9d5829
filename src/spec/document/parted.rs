//! A document whose materials are read once, for many jobs that leave them as they are.

use serde_json::{Map, Value};

use super::Document;
use crate::model::Model;
use crate::spec::{Job, Plant, Spec};

/// The top-level keys that bear on a plant, or on its model.
const OF_THE_PLANT: [&str; 7] =
    ["materials", "units", "currency", "works_co2", "prices", "book", "model"];

#[derive(Debug)]
pub struct Parted {
    /// All but the materials.
    rest: Document,
    plant: Plant,
}

impl Parted {
    /// None where files, or the date, can change the materials between jobs.
    pub fn new(document: &Document, spec: &Spec) -> Option<Self> {
        let has_epd = spec.materials.as_ref()?.values().any(|material| material.epd.is_some());
        let is_fixed = !has_epd && document.book.is_none() && document.prices.is_none();
        let plant = is_fixed.then(|| Plant::for_any_job(spec))?.ok()?;
        Some(Self { rest: document.without_materials(), plant })
    }

    /// The job of a request, if that changes no more of the plant than its prices. None also for a fault,
    /// which only the whole document can place.
    pub fn under(&self, request: &Document, model: &Model) -> Option<Job> {
        let mut plant = self.plant.clone();
        let priced =
            request.get("materials").map_or(Some(None), |all| all.as_object().map(Some))?;
        for (id, keys) in priced.into_iter().flatten() {
            plant.set_price(
                id,
                keys.as_object().filter(|keys| keys.len() == 1)?.get("price")?.as_f64()?,
            )?;
        }
        let request = request.without_materials();
        let is_apart =
            request.book.is_none() && OF_THE_PLANT.iter().all(|key| request.get(key).is_none());
        is_apart.then(|| job(&self.rest.overlaid(&request), plant, model))?
    }

    /// The same for dotted keys.
    pub fn with(&self, changes: &[(&str, &Value)], model: &Model) -> Option<Job> {
        let (mut rest, mut plant) = (self.rest.clone(), self.plant.clone());
        for &(key, value) in changes {
            let is_apart =
                !OF_THE_PLANT.contains(&key.split('.').next()?) && !super::FILE_KEYS.contains(&key);
            match key.strip_prefix("materials.").and_then(|key| key.strip_suffix(".price")) {
                Some(id) => plant.set_price(id, value.as_f64()?)?,
                None => is_apart.then(|| rest.apply(key, value.clone()))?.ok()?,
            }
        }
        job(&rest, plant, model)
    }
}

fn job(rest: &Document, plant: Plant, model: &Model) -> Option<Job> {
    let spec = rest.spec().ok()?;
    let plant = plant.with(&spec.concrete.with).ok()?;
    Job::of_plant(spec, plant, model).ok()
}

impl Document {
    fn without_materials(&self) -> Self {
        let keys =
            self.tree.as_object().into_iter().flatten().filter(|(key, _)| *key != "materials");
        Self {
            tree: Map::from_iter(keys.map(|(key, value)| (key.clone(), value.clone()))).into(),
            source: self.source.clone(),
            files: self.files.clone(),
            plant: self.plant.clone(),
            prices: self.prices.clone(),
            book: self.book.clone(),
            overrides: self.overrides.clone(),
            beside_the_code: self.beside_the_code.clone(),
        }
    }
}
