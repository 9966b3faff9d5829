//! A validated spec: a plant, requirements and an objective.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::fresh::Measurements;
use super::limits::{Quantity, Side};
use super::objective::Objective;
use super::plant::Plant;
use super::requirements::Requirements;
use super::schema::{ConcreteSpec, Spec};
use super::strength::StrengthTarget;
use super::{measured, recipe};
use crate::book::Book;
use crate::concrete::USUAL_SIZE;
use crate::concrete::water_demand::Placing;
use crate::concrete::{ChangeGroup, Material, Specimen, Spelling, StrengthClass, convert};
use crate::error::{Result, ensure, within};
use crate::lanes::dot;
use crate::model::Model;
use crate::model::response::{Conditions, Outlook, Response, Stock, Untested};
use crate::solver::Settings;
use crate::units::{Dimension, Units};

/// Of equally near recipes the cheaper wins: today's whole cost counts as this % of change.
const TIE_BREAK: f64 = 0.004;

/// A batch, in m³.
#[derive(Clone, Copy, Debug)]
pub struct Batching {
    pub volume: f64,
    pub mixer: Option<f64>,
}

/// What a recipe that the plant makes today shows to be castable.
#[derive(Clone, Debug, PartialEq)]
pub struct Practice {
    pub water: f64,
    /// That water over what the tables demand for the recipe.
    pub share_of_demand: f64,
    /// The advice that it lies outside of, with its own values.
    pub beyond_advice: Vec<(Quantity, Side, f64)>,
}

/// A validated job with its materials and model, ready to [design](Self::design) or to
/// [check](Self::check). It can be shared between threads.
//
// Nothing here is derived from anything else here, so a changed copy is a valid job.
#[derive(Clone, Debug)]
pub struct Job {
    pub(crate) plant: Plant,
    pub(crate) needs: Requirements,
    pub(crate) objective: Objective,
    pub(crate) model: Model,
    pub(crate) recipe: Option<Vec<f64>>,
    pub(crate) measured: Measurements,
    pub(crate) practice: Option<Practice>,
    /// What its recipe is made for today, where the book says that this is otherwise.
    pub(crate) made_for: Option<Arc<Requirements>>,
    /// The least distance of a blend, where that of a wider stock is to hold.
    pub(crate) least_blend: Option<f64>,
    /// An untested thing whose uncertainty is set aside, to see what it costs.
    pub(crate) trusted: Option<Untested>,
    pub(crate) batch: Option<Batching>,
    pub(crate) settings: Settings,
    pub(crate) labels: Labels,
    spec: Arc<Spec>,
}

/// What a job says of its answer's form.
#[derive(Clone, Debug)]
pub struct Labels {
    pub id: Option<serde_json::Value>,
    pub name: Option<String>,
    pub is_brief: bool,
    /// Of the spec's bare numbers.
    pub input_units: Units,
    /// To print in: a class in psi implies US units.
    pub display_units: Units,
}

impl Spec {
    pub(crate) fn open_book(&self) -> Option<Book> {
        self.origin.book.clone().or_else(|| Some(Book::new(self.book.as_ref()?.into())))
    }

    pub(crate) fn load_model(&self) -> Result<Model> {
        let model = match (&self.model, self.open_book()) {
            (Some(name), _) => Model::load(name),
            (None, Some(book)) => book.model(),
            (None, None) => Ok(Model::builtin()),
        };
        model.map_err(
            |error| if error.location().file.is_none() { error.under("model") } else { error },
        )
    }

    pub(super) fn input_units(&self) -> Units {
        self.units.unwrap_or(Units::Si)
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
    pub fn with_model(spec: Spec, model: &Model) -> Result<Self> {
        let spec = spec.priced()?;
        let mut plant = Plant::new(&spec)?;
        if let Some(book) = spec.open_book() {
            plant.assumptions.extend(book.update(&mut plant.materials)?);
        }
        Self::of_plant(spec, plant, model)
    }

    /// With a plant in place of the spec's materials.
    pub(crate) fn of_plant(spec: Spec, plant: Plant, model: &Model) -> Result<Self> {
        let in_psi = spec.concrete.class.is_some_and(|class| class.spelling() == Spelling::Psi);
        let mut job = Self {
            needs: Requirements::new(&spec, &plant)?,
            objective: Objective::new(&spec.objective, &plant)?,
            recipe: spec
                .recipe
                .as_ref()
                .map(|lines| recipe::masses("recipe", lines, &plant, spec.input_units()))
                .transpose()?,
            measured: Measurements::new(&spec.measured, spec.input_units())?,
            practice: None,
            made_for: made_for(&spec, &plant)?,
            least_blend: None,
            trusted: None,
            batch: batch(&spec)?,
            settings: settings(&spec).map_err(|error| error.under("solver"))?,
            model: model.clone(),
            labels: Labels {
                id: spec.id.clone(),
                name: spec.name.clone(),
                is_brief: spec.brief,
                input_units: spec.input_units(),
                display_units: spec.units.unwrap_or(if in_psi { Units::Us } else { Units::Si }),
            },
            plant,
            spec: Arc::new(spec),
        };
        let is_held = job.needs.own_bound(Quantity::Change, Side::Max).is_some();
        ensure!(
            job.recipe.is_some() || !is_held,
            "limits.change",
            "this needs a `recipe` to start from"
        );
        let is_nearest = matches!(job.objective, Objective::Change);
        ensure!(
            job.recipe.is_some() || !is_nearest,
            "objective.minimise",
            "`change` needs a `recipe` to start from"
        );
        if let Some(known) = &job.spec.known_mix {
            let (own, units) = (job.recipe.as_deref(), job.labels.input_units);
            let calibrated =
                known.calibrate(model, &job.plant, own, job.needs.standard.specimen, units);
            job.model = calibrated.map_err(|error| error.under("known_mix"))?;
        }
        if let Some(name) = job.needs.works.as_deref().filter(|_| !job.model.works().is_empty()) {
            let known = job.model.works();
            ensure!(
                known.iter().any(|own| own.eq_ignore_ascii_case(name)),
                "concrete.works",
                "{}",
                crate::text::unknown("works", name, known)
            );
        }
        Ok(job)
    }

    /// The job of a register's mix: a plant's limits, and these materials at these masses.
    pub(crate) fn of_recipe(
        plant: &Spec,
        concrete: ConcreteSpec,
        weighed: Vec<(Material, f64)>,
        model: &Model,
    ) -> Result<Self> {
        let concrete = ConcreteSpec { with: Vec::new(), ..concrete };
        let mut spec =
            Spec { units: plant.units, limits: plant.limits.clone(), concrete, ..Spec::default() };
        spec.limits.shift_remove("change");
        let mut job = Self::with_model(spec, model)?;
        let (materials, kg) = weighed.into_iter().unzip();
        (job.plant.materials, job.plant.assumptions, job.recipe) =
            (materials, Vec::new(), Some(kg));
        Ok(job)
    }

    /// Makes every search of this job stop, as if out of budget, once `flag` is set.
    #[must_use]
    pub fn cancelled_by(mut self, flag: Arc<AtomicBool>) -> Self {
        self.settings.cancel = Some(flag);
        self
    }

    /// The job with the shorter of its own time limit and the one allowed.
    pub(crate) fn limited_to(mut self, allowed: &super::Allowance) -> Self {
        self.settings.time_limit =
            self.settings.time_limit.into_iter().chain(allowed.time_limit).min();
        self.settings.cancel = allowed.cancel.clone().or(self.settings.cancel);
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

    /// Whether it has the limits of another job. It takes that one's prices, unless a limit is on them.
    pub(crate) fn is_limited_as(&mut self, other: &Self) -> bool {
        let Self { plant, needs, objective, model, recipe, practice, least_blend, trusted, .. } =
            other;
        let is_asked_alike = self.needs == *needs
            && self.model.is(model)
            && (self.objective.goal(), self.trusted) == (objective.goal(), *trusted)
            && (&self.recipe, &self.practice) == (recipe, practice)
            && (self.least_blend, self.plant.works_co2) == (*least_blend, plant.works_co2);
        if is_asked_alike && !self.has_budget() {
            let pairs = self.plant.materials.iter_mut().zip(&plant.materials);
            pairs.for_each(|(own, theirs)| own.price = theirs.price);
        }
        is_asked_alike && self.plant.materials == plant.materials
    }

    /// Whether it has a limit on the cost, which moves with the prices.
    pub(crate) fn has_budget(&self) -> bool {
        self.needs.limits.iter().any(|limit| limit.quantity == Quantity::Cost)
    }

    /// A copy to change and solve beside this one: no reasons, no ticket.
    pub(crate) fn variant(&self) -> Self {
        let mut job = Self { batch: None, ..self.clone() };
        job.labels.is_brief = true;
        job
    }

    /// The job with its time limit running, so that all the searches that follow share it.
    pub(crate) fn on_the_clock(&self) -> Cow<'_, Self> {
        let Some(limit) = self.settings.time_limit.filter(|_| self.settings.deadline.is_none())
        else {
            return Cow::Borrowed(self);
        };
        let mut job = self.clone();
        job.settings.deadline = Some(Instant::now() + limit);
        Cow::Owned(job)
    }

    pub(crate) fn materials(&self) -> &[Material] {
        &self.plant.materials
    }

    /// What a kilogram of each material adds to the objective. A change also counts for what the recipe has.
    pub(crate) fn unit_costs(&self) -> Vec<f64> {
        let costs = self.objective.unit_costs(&self.plant);
        let (Objective::Change, Some(recipe)) = (&self.objective, &self.recipe) else {
            return costs;
        };
        let tie_break = TIE_BREAK / dot(&costs, recipe).max(1e-9);
        let each = costs.iter().zip(recipe).zip(ChangeGroup::weights(self.materials(), recipe));
        each.map(|((cost, kg), weight)| tie_break * cost + if *kg > 0.0 { 0.0 } else { weight })
            .collect()
    }

    /// Whether its design stays near its recipe.
    pub(crate) fn is_revision(&self) -> bool {
        matches!(self.objective, Objective::Change)
            || self.needs.own_bound(Quantity::Change, Side::Max).is_some()
    }

    /// The air to aim at with a largest aggregate, in % of the volume.
    pub(crate) fn target_air(&self, size: f64) -> f64 {
        self.needs.asked_air(size).unwrap_or_else(|| self.entrapped_air(size))
    }

    pub(crate) fn entrapped_air(&self, size: f64) -> f64 {
        self.needs.entrapped_air.unwrap_or_else(|| self.model.file().air.entrapped_at(size))
    }

    /// Whether its water goes by Stern's indices alone.
    fn is_textbook(&self) -> bool {
        self.needs.consistency.is_textbook() || self.model.formula().is_classical()
    }

    /// With a largest aggregate, and without entrained air.
    pub(crate) fn placing(&self, size: f64) -> Placing {
        let needs = &self.needs;
        let usual = Placing::new(
            needs.slump.unwrap_or(needs.consistency.nominal_slump()),
            size,
            self.is_textbook(),
        );
        Placing {
            wetness: needs.wetness(),
            temperature: needs.temperature,
            haul: needs.haul,
            ..usual
        }
    }

    /// Its materials as its model sees them.
    pub(crate) fn stock(&self) -> Arc<Stock> {
        self.plant.as_seen_by(&self.model, self.is_textbook()).stock.clone()
    }

    /// The works that it is for, if its model knows several.
    pub(crate) fn works(&self) -> Option<&str> {
        Some(&self.model.works()[self.model.layer()?.works_called(self.needs.works.as_deref())?])
    }

    /// Its model at an age in days, which is worth `equivalent_age` at 20 °C.
    pub(crate) fn response(
        &self,
        cements: &[usize],
        conditions: &Conditions,
        age: f64,
        equivalent_age: f64,
    ) -> Response {
        // By Abrams' law, a lean mix loses more of its strength to a litre of water than a rich one.
        let per_litre =
            ((1.15 + (34.0 / self.needs.class_strength().max(8.0)).ln()) / 170.0).max(0.004);
        let placing = self.placing(USUAL_SIZE);
        let works =
            self.model.layer().and_then(|layer| layer.works_called(self.needs.works.as_deref()));
        let outlook =
            Outlook { age, equivalent_age, placing, works, per_litre, trusted: self.trusted };
        self.plant
            .as_seen_by(&self.model, self.is_textbook())
            .response(cements, conditions, &outlook)
    }

    pub(crate) fn strength_targets(&self) -> Vec<StrengthTarget> {
        self.targets_for(self.needs.class)
    }

    pub(crate) fn targets_for(&self, class: Option<StrengthClass>) -> Vec<StrengthTarget> {
        self.needs.strength.targets(class, self.needs.standard.target(), &self.model)
    }

    /// The specimen that its reports give strengths on.
    pub(crate) fn display_specimen(&self) -> Specimen {
        let of_class =
            self.needs.class.map(|class| class.specimen()).filter(|&each| each == Specimen::Cube);
        of_class.or(self.needs.standard.specimen).unwrap_or(self.model.specimen())
    }

    /// A strength on the model's specimen as the job's reports print it.
    pub(crate) fn show_strength(&self, strength: f64) -> String {
        let specimen = self.display_specimen();
        format!(
            "{} on {specimen}s",
            self.show(Dimension::Strength, convert(strength, self.model.specimen(), specimen))
        )
    }

    /// An SI value as the job's reports print it.
    pub(crate) fn show(&self, dimension: Dimension, value: f64) -> String {
        dimension.show(value, self.labels.display_units)
    }
}

fn made_for(spec: &Spec, plant: &Plant) -> Result<Option<Arc<Requirements>>> {
    let placing = |own: &ConcreteSpec| {
        (own.consistency, own.slump.clone(), own.temperature.clone(), own.haul)
    };
    let Some(own) =
        spec.origin.made_for.as_deref().filter(|own| placing(own) != placing(&spec.concrete))
    else {
        return Ok(None);
    };
    let mut theirs = Spec { units: spec.units, concrete: spec.concrete.clone(), ..Spec::default() };
    let concrete = &mut theirs.concrete;
    (concrete.temperature, concrete.haul) = (own.temperature.clone(), own.haul);
    if own.consistency.is_some() || own.slump.is_some() {
        (concrete.consistency, concrete.slump) = (own.consistency, own.slump.clone());
    }
    Ok(Some(Arc::new(Requirements::new(&theirs, plant)?)))
}

fn batch(spec: &Spec) -> Result<Option<Batching>> {
    let units = (Dimension::Volume, spec.input_units());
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
        ..usual
    };
    settings.validate().map(|()| settings)
}
