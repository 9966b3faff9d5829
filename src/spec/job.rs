//! A validated spec.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::limits::{Quantity, UserLimit};
use super::materials::{self, sample_plant, unknown_material};
use super::measured;
use super::requirements::Requirements;
use super::schema::{Goal, Spec};
use crate::concrete::{Material, Spelling};
use crate::error::{Error, Result, ensure, within};
use crate::model::Model;
use crate::solver::Settings;
use crate::units::{Dimension, Units};

/// A batch, in m³.
#[derive(Clone, Copy, Debug)]
pub struct Batching {
    pub volume: f64,
    pub mixer: Option<f64>,
}

/// What a recipe that the plant makes today shows of its water.
#[derive(Clone, Copy, Debug)]
pub struct Practice {
    pub water: f64,
    /// That water over what the tables demand for the recipe.
    pub share_of_demand: f64,
}

/// A validated job with its materials and model, ready to [design](Self::design) or to
/// [check](Self::check). It can be shared between threads.
#[derive(Clone, Debug)]
pub struct Job {
    pub(crate) spec: Spec,
    pub(crate) model: Model,
    pub(crate) materials: Vec<Material>,
    /// What was assumed about a material, by its index.
    pub(crate) assumptions: Vec<(usize, String)>,
    pub(crate) needs: Requirements,
    pub(crate) limits: Vec<UserLimit>,
    /// What a kilogram of each material adds to the objective.
    pub(crate) objective: Vec<f64>,
    pub(crate) recipe: Option<Vec<f64>>,
    pub(crate) batch: Option<Batching>,
    pub(crate) settings: Settings,
    /// A factor on every water index, for a plant whose water demand is known.
    pub(crate) water_factor: f64,
    pub(crate) practice: Option<Practice>,
}

impl Spec {
    pub(crate) fn load_model(&self) -> Result<Model> {
        let model = self.model.as_ref().map_or_else(|| Ok(Model::builtin()), Model::load);
        model.map_err(
            |error| if error.location().file.is_none() { error.under("model") } else { error },
        )
    }
}

impl Job {
    /// Validates a spec, and loads the model that it names.
    ///
    /// # Errors
    /// A value is missing, out of range or at odds with another, or a file cannot be read.
    pub fn new(spec: Spec) -> Result<Self> {
        let model = spec.load_model()?;
        Self::with_model(spec, &model)
    }

    /// As [`new`](Self::new), with a model that is already loaded in place of the spec's.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn with_model(mut spec: Spec, model: &Model) -> Result<Self> {
        let units = spec.units.unwrap_or(Units::Si);
        ensure!(spec.prices.is_none(), "prices", "a price list is read through a `Document`");
        if spec.materials.is_none() {
            spec.origin.sample_prices = true;
            spec.origin.material_units = Some(Units::Si);
            spec.currency.get_or_insert_with(|| "EUR".to_owned());
        }
        let mut assumptions = Vec::new();
        let materials = materials::validate(
            spec.materials.as_ref().unwrap_or_else(|| sample_plant()),
            spec.origin.material_units.unwrap_or(units),
            Requirements::max_aggregate(&spec.concrete, units)?,
            &mut assumptions,
        )?;
        let limits = spec.limits.iter().map(|(name, limit)| UserLimit::new(name, limit, units));
        let limits = limits.collect::<Result<Vec<_>>>()?;
        if spec.limits.contains_key("co2") {
            require_co2(&materials, "limits.co2")?;
        }
        Ok(Self {
            needs: Requirements::new(&spec.concrete, &spec.grading, units, &materials, model)?,
            objective: objective(&spec, &materials)?,
            recipe: recipe(&spec, &materials)?,
            batch: batch(&spec)?,
            settings: settings(&spec).map_err(|error| error.under("solver"))?,
            water_factor: model.water_factor(&materials).unwrap_or(1.0),
            practice: None,
            model: model.clone(),
            materials,
            assumptions,
            limits,
            spec,
        })
    }

    /// Makes every search of this job stop, as if out of budget, once `flag` is set.
    #[must_use]
    pub fn cancelled_by(mut self, flag: Arc<AtomicBool>) -> Self {
        self.settings.cancel = Some(flag);
        self
    }

    /// The spec that it came from.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// The strength model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The same job under another model, or with its spec edited.
    pub(crate) fn variant(&self, model: &Model, edit: impl FnOnce(&mut Spec)) -> Result<Self> {
        let mut spec = Spec {
            brief: true,
            recipe: None,
            batch: Default::default(),
            study: None,
            ..self.spec.clone()
        };
        edit(&mut spec);
        Ok(Self {
            settings: self.settings.clone(),
            water_factor: self.water_factor,
            ..Self::with_model(spec, model)?
        })
    }

    /// The units that the spec's bare numbers are in.
    pub(crate) fn input_units(&self) -> Units {
        self.spec.units.unwrap_or(Units::Si)
    }

    /// The units to print in: a class in psi implies US units.
    pub(crate) fn display_units(&self) -> Units {
        let in_psi =
            self.spec.concrete.class.is_some_and(|class| class.spelling() == Spelling::Psi);
        self.spec.units.unwrap_or(if in_psi { Units::Us } else { Units::Si })
    }

    pub(crate) fn material_index(&self, key: &str, id: &str) -> Result<usize> {
        material_index(&self.materials, key, id)
    }

    /// The same job with at most this much of a material, in kg/m³.
    pub(crate) fn with_most_of(mut self, id: &str, kg: f64) -> Self {
        let material = self.materials.iter_mut().find(|material| material.id == id);
        material
            .into_iter()
            .for_each(|material| material.max = Some(material.max.unwrap_or(kg).min(kg)));
        self
    }

    pub(crate) fn with_most_co2(mut self, kg: f64) -> Self {
        self.limits.push(UserLimit { quantity: Quantity::Co2, bounds: [None, Some(kg)] });
        self
    }

    pub(crate) fn co2_of(&self, kg: &[f64]) -> f64 {
        self.materials.iter().zip(kg).map(|(material, kg)| material.co2.unwrap_or(0.0) * kg).sum()
    }

    /// The coarse aggregates that a recipe may use.
    pub(crate) fn usable_coarse(&self) -> impl Iterator<Item = &Material> {
        self.materials.iter().filter(|material| {
            material.kind == crate::concrete::Kind::Coarse && self.needs.is_usable(material)
        })
    }

    pub(crate) fn goal(&self) -> Goal {
        self.spec.objective.minimise.unwrap_or(Goal::Cost)
    }
}

/// An unknown total must not pass for a small one.
pub fn require_co2(materials: &[Material], cause: &str) -> Result<()> {
    match materials.iter().find(|material| material.co2.is_none() && material.max != Some(0.0)) {
        Some(material) => Err(Error::invalid(
            format_args!("materials.{}.co2", material.id),
            format!("this key is missing, and `{cause}` needs it for every material"),
        )),
        None => Ok(()),
    }
}

fn objective(spec: &Spec, materials: &[Material]) -> Result<Vec<f64>> {
    within("objective.carbon_price", spec.objective.carbon_price, 0.0..=1e10)?;
    let carbon_price = spec.objective.carbon_price.unwrap_or(0.0);
    let (money, carbon) = if spec.objective.minimise == Some(Goal::Co2) {
        ensure!(
            carbon_price == 0.0,
            "objective.carbon_price",
            "a carbon price has no effect when minimising `co2`"
        );
        require_co2(materials, "objective.minimise")?;
        (0.0, 1.0)
    } else {
        if carbon_price > 0.0 {
            require_co2(materials, "objective.carbon_price")?;
        }
        (1.0, carbon_price / 1000.0)
    };
    Ok(materials
        .iter()
        .map(|material| money * material.price + carbon * material.co2.unwrap_or(0.0))
        .collect())
}

fn material_index(materials: &[Material], key: &str, id: &str) -> Result<usize> {
    let index = materials.iter().position(|material| material.id == id);
    index.ok_or_else(|| unknown_material(key, id, materials.iter().map(|material| &material.id)))
}

fn recipe(spec: &Spec, materials: &[Material]) -> Result<Option<Vec<f64>>> {
    let Some(lines) = &spec.recipe else { return Ok(None) };
    let mut masses = vec![0.0; materials.len()];
    for (id, amount) in lines {
        let key = format!("recipe.{id}");
        let index = material_index(materials, &key, id)?;
        let units = (Dimension::Content, spec.units.unwrap_or(Units::Si));
        masses[index] = measured(&key, Some(amount), units, 0.0..=10_000.0)?.unwrap_or(0.0);
    }
    Ok(Some(masses))
}

fn batch(spec: &Spec) -> Result<Option<Batching>> {
    let units = (Dimension::Volume, spec.units.unwrap_or(Units::Si));
    let volume = measured("batch.volume", spec.batch.volume.as_ref(), units, 0.001..=100_000.0)?;
    let mixer = measured("batch.mixer", spec.batch.mixer.as_ref(), units, 0.001..=100.0)?;
    // A mixer alone asks for one full load.
    Ok(volume.or(mixer).map(|volume| Batching { volume, mixer }))
}

fn settings(spec: &Spec) -> Result<Settings> {
    within("time_limit", spec.solver.time_limit, 0.0..=1e6)?;
    let usual = Settings::default();
    let settings = Settings {
        gap: spec.solver.gap.unwrap_or(usual.gap),
        node_limit: spec.solver.node_limit.unwrap_or(usual.node_limit),
        time_limit: spec.solver.time_limit.map(Duration::from_secs_f64),
        cancel: None,
    };
    settings.validate().map(|()| settings)
}
