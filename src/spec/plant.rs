//! A plant's materials, validated and in SI.

use std::sync::{Arc, Mutex, PoisonError};

use statrs::function::factorial::binomial;

use super::materials::{self, sample_plant, unknown_material};
use super::schema::Spec;
use crate::concrete::{Kind, Material};
use crate::error::{Error, Result};
use crate::model::Model;
use crate::model::response::View;
use crate::units::{Dimension, Units};

/// The sets of cements that one design may have to try.
pub const MOST_BLENDS: usize = 400;

/// A design with its reasons uses this many models at most.
const MOST_SEEN: usize = 4;

/// What a plant has in stock.
#[derive(Clone, Debug)]
pub struct Plant {
    pub materials: Vec<Material>,
    /// What was assumed about a material, by its index.
    pub assumptions: Vec<(usize, String)>,
    pub currency: Option<String>,
    /// kg of CO2e for the plant's own energy in a cubic metre.
    pub works_co2: Option<f64>,
    /// The units of the bare numbers in its materials' keys.
    pub units: Units,
    pub is_sample: bool,
    /// The materials whose codes the price list lacks.
    pub unlisted: Vec<String>,
    /// How the latest models saw these materials. Copies share it, as no price or limit changes that.
    seen: Arc<Mutex<Vec<Arc<View>>>>,
}

impl Plant {
    pub fn new(spec: &Spec) -> Result<Self> {
        Self::for_any_job(spec)?.with(&spec.concrete.with)
    }

    /// With all its optional materials withheld.
    pub fn for_any_job(spec: &Spec) -> Result<Self> {
        let is_built_in = spec.materials.is_none();
        let stated = spec.origin.material_units.or(spec.units).filter(|_| !is_built_in);
        let (units, mut assumptions) = (stated.unwrap_or(Units::Si), Vec::new());
        let specs = spec.materials.as_ref().unwrap_or_else(|| sample_plant());
        Ok(Self {
            materials: materials::validate(specs, units, &mut assumptions)?,
            assumptions,
            currency: spec.currency.clone().or(is_built_in.then(|| "EUR".to_owned())),
            works_co2: super::measured(
                "works_co2",
                spec.works_co2.as_ref(),
                (Dimension::Carbon, spec.input_units()),
                0.0..=500.0,
            )?,
            units,
            is_sample: is_built_in || spec.origin.sample_prices,
            unlisted: spec.origin.unlisted.clone(),
            seen: Arc::default(),
        })
    }

    /// The same with these optional materials allowed.
    pub fn with(mut self, optional: &[String]) -> Result<Self> {
        for id in optional {
            let index = self.index_of("concrete.with", id)?;
            self.materials[index].is_withheld = false;
        }
        Ok(self)
    }

    pub fn as_seen_by(&self, model: &Model, is_textbook: bool) -> Arc<View> {
        let seen = || self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        let is_it = |view: &&Arc<View>| view.model.is(model) && view.is_textbook == is_textbook;
        if let Some(view) = seen().iter().find(is_it) {
            return view.clone();
        }
        let (view, mut seen) = (Arc::new(View::new(model, &self.materials, is_textbook)), seen());
        seen.insert(0, view.clone());
        seen.truncate(MOST_SEEN);
        view
    }

    /// Takes over how models saw the same materials.
    pub fn see_as(&mut self, other: &Self) {
        self.seen = other.seen.clone();
    }

    pub fn add(&mut self, material: Material) {
        self.materials.push(material);
        self.seen = Arc::default();
    }

    /// Sets a material's price in its own `per`. None if a spec could not say that.
    pub fn set_price(&mut self, id: &str, price: f64) -> Option<()> {
        let material = self.materials.iter_mut().find(|material| material.id == id)?;
        material.price = materials::PRICES.contains(&price).then(|| price / material.kg_priced)?;
        Some(())
    }

    /// The most cements in a recipe, up to `wanted`, at which the sets to try stay few enough.
    pub fn blends_within_limit(&self, wanted: usize) -> usize {
        let stock =
            self.of_kind(Kind::Cement).filter(|&index| !self.materials[index].is_removed()).count();
        let sets = |most: usize| {
            (1..=most.min(stock)).map(|size| binomial(stock as u64, size as u64)).sum::<f64>()
        };
        (1..=wanted).rev().find(|&most| sets(most) <= MOST_BLENDS as f64).unwrap_or(1)
    }

    /// The place of the material that the spec names at `key`.
    pub fn index_of(&self, key: &str, id: &str) -> Result<usize> {
        let index = self.materials.iter().position(|material| material.id == id);
        index.ok_or_else(|| unknown_material(key, id, self.materials.iter().map(|each| &each.id)))
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = usize> + Clone + '_ {
        (0..self.materials.len()).filter(move |&index| self.materials[index].kind == kind)
    }

    pub fn co2_of(&self, kg: &[f64]) -> f64 {
        self.materials.iter().zip(kg).map(|(material, kg)| material.co2.unwrap_or(0.0) * kg).sum()
    }

    /// An unknown total must not pass for a small one.
    pub fn require_co2(&self, cause: &str) -> Result<()> {
        match self.materials.iter().find(|each| each.co2.is_none() && !each.is_removed()) {
            Some(material) => Err(Error::invalid(
                format_args!("materials.{}.co2", material.id),
                format!("this key is missing, and `{cause}` needs it for every material"),
            )),
            None => Ok(()),
        }
    }
}
