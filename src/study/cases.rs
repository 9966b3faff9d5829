//! What all studies share: a base spec with some keys changed, and a design as cells.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use schemars::{Schema, schema_for};
use serde_json::{Map, Value};

use super::figures::{CARBON, CONTENT, COST, Column, Role, Unit};
use crate::design::{Design, Line};
use crate::error::{Error, Result, ensure_at_most};
use crate::model::Model;
use crate::sheet::Cell;
use crate::spec::{Allowance, ConcreteSpec, Document, FILE_KEYS, Goal, Job, Parted, Spec};
use crate::units::{Dimension, Units, rounded};

/// Dotted spec keys with their values.
pub type Changes = Vec<(String, Value)>;

/// In all cases together, as each has a column.
const MOST_MATERIALS: usize = 500;
const ORIGIN: &str = "the study";

/// Its copies share their models and their list of files.
#[derive(Clone)]
pub struct Base {
    pub document: Document,
    /// A model for every case, in place of those that are named and loaded once each.
    fixed: Option<Model>,
    allowance: Allowance,
    loaded: Arc<Mutex<Loaded>>,
    parted: Option<Arc<(Parted, Model)>>,
}

#[derive(Default)]
struct Loaded {
    models: HashMap<Option<String>, Model>,
    files: BTreeSet<PathBuf>,
}

impl Base {
    pub fn new(document: Document, fixed: Option<Model>, allowance: &Allowance) -> Self {
        let loaded = Loaded { files: document.files().into_iter().collect(), ..Loaded::default() };
        let (allowance, loaded) = (allowance.clone(), Arc::new(Mutex::new(loaded)));
        let base = Self { document, fixed, allowance, loaded, parted: None };
        let part = |spec: Spec| {
            Some((Parted::new(&base.document, &spec)?, base.model(&spec).ok()?).into())
        };
        Self { parted: base.document.spec().ok().and_then(part), ..base }
    }

    /// The job with some keys changed. A fault in a change is reported without a file.
    pub fn job<'a>(&self, changes: impl IntoIterator<Item = (&'a str, &'a Value)>) -> Result<Job> {
        let changes = Vec::from_iter(changes);
        if let Some(job) =
            self.parted.as_deref().and_then(|(parted, model)| parted.with(&changes, model))
        {
            return Ok(job.limited_to(&self.allowance));
        }
        let mut document = self.document.clone();
        let job = || -> Result<Job> {
            for (key, value) in changes {
                document.set_from(key, value.clone(), ORIGIN)?;
                if FILE_KEYS.contains(&key) {
                    self.loaded().files.extend(document.files());
                }
            }
            let spec = document.spec()?;
            let job = self.model(&spec).and_then(|model| Job::with_model(spec, &model));
            job.map(|job| job.limited_to(&self.allowance)).map_err(|error| document.locate(error))
        };
        let is_ours = |error: &Error| error.location().file.as_deref() == Some(ORIGIN);
        job().map_err(|error| if is_ours(&error) { error.unplaced() } else { error })
    }

    pub fn document_with(&self, changes: &Changes) -> Result<Document> {
        let mut document = self.document.clone();
        pairs(changes)
            .try_for_each(|(key, value)| document.set_from(key, value.clone(), ORIGIN))?;
        Ok(document)
    }

    fn model(&self, spec: &Spec) -> Result<Model> {
        if spec.model.is_none() && self.fixed.is_none() {
            return spec.load_model();
        }
        let known = self.fixed.clone().or_else(|| self.loaded().models.get(&spec.model).cloned());
        let keep =
            |model: &Model| drop(self.loaded().models.insert(spec.model.clone(), model.clone()));
        known.map_or_else(|| spec.load_model().inspect(keep), Ok)
    }

    /// The path of a table that the spec names.
    pub fn table(&self, name: impl AsRef<Path>) -> Result<PathBuf> {
        let path = self.document.resolver().path(name)?;
        self.loaded().files.insert(path.clone());
        Ok(path)
    }

    /// The files that the cases so far have read.
    pub fn files(&self) -> Vec<PathBuf> {
        self.loaded().files.iter().cloned().collect()
    }

    fn loaded(&self) -> MutexGuard<'_, Loaded> {
        self.loaded.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn pairs(changes: &Changes) -> impl Iterator<Item = (&str, &Value)> {
    changes.iter().map(|(key, value)| (key.as_str(), value))
}

/// Nested tables as dotted keys, so that a case changes only the keys that it names.
pub fn flatten(
    table: &Map<String, Value>,
    is_leaf: &dyn Fn(&Map<String, Value>) -> bool,
) -> Changes {
    let entries = table.iter().flat_map(|(key, value)| {
        let inner = value.as_object().filter(|inner| !inner.is_empty() && !is_leaf(inner));
        let Some(inner) = inner else { return vec![(key.clone(), value.clone())] };
        let nested = flatten(inner, is_leaf).into_iter();
        nested.map(|(rest, value)| (format!("{key}.{rest}"), value)).collect()
    });
    entries.collect()
}

/// The keys of a scenario or a product. One of `[concrete]` may go without its table: `class`.
pub fn changes_of(table: &Map<String, Value>) -> Changes {
    let is_whole = |inner: &Map<String, Value>| {
        inner.contains_key("kind")
            || inner.keys().all(|key| key.starts_with(|c: char| c.is_ascii_digit()))
    };
    flatten(table, &is_whole).into_iter().map(|(key, value)| (full_key(&key), value)).collect()
}

pub fn full_key(key: &str) -> String {
    static CONCRETE: LazyLock<Schema> = LazyLock::new(|| schema_for!(ConcreteSpec));
    let is_of_concrete = CONCRETE.as_value()["properties"].get(key).is_some();
    if is_of_concrete { format!("concrete.{key}") } else { key.to_owned() }
}

/// What the cases have in common.
#[derive(Clone, Default)]
pub struct Stock {
    /// The ids of all materials that any case can use, in order.
    pub ids: Vec<String>,
    /// What people call each of them.
    pub names: Vec<String>,
    /// The first case's units to print in, and what it minimises.
    pub units: Option<Units>,
    goal: Option<Goal>,
}

impl Stock {
    pub fn add(&mut self, job: &Job) -> Result<()> {
        self.units.get_or_insert(job.labels.display_units);
        self.goal.get_or_insert(job.objective.goal());
        for material in job.materials() {
            if !self.ids.contains(&material.id) {
                self.ids.push(material.id.clone());
                self.names.push(material.label().to_owned());
            }
        }
        ensure_at_most("study", self.ids.len(), MOST_MATERIALS)
            .map_err(|error| error.because("too many materials"))
    }

    pub fn of<'a>(jobs: impl IntoIterator<Item = &'a Job>) -> Result<Self> {
        let mut stock = Self::default();
        jobs.into_iter().try_for_each(|job| stock.add(job))?;
        Ok(stock)
    }

    /// The columns of a design, with the roles of `cost`, `optimum` and `co2` in the plot.
    pub fn columns(&self, roles: [Option<Role>; 3]) -> Vec<Column> {
        let objective = match self.goal {
            Some(Goal::Co2) => CARBON,
            Some(Goal::Change) => Unit::Of(Dimension::Percent),
            _ => COST,
        };
        let figures =
            [("cost", COST), ("optimum", objective), ("co2", CARBON)].into_iter().zip(roles);
        let figures = figures.map(|((name, unit), role)| Column::new(name, unit).plotted(role));
        let masses = self.ids.iter().map(|id| Column::new(id, CONTENT));
        [Column::plain("status")].into_iter().chain(figures).chain(masses).collect()
    }

    /// The cells under a design's columns.
    pub fn cells(&self, status: &str, design: Option<&Design>) -> Vec<Cell> {
        let numbers = [
            design.and_then(|each| each.cost),
            design.and_then(|each| each.proof.as_ref()).map(|proof| proof.optimum),
            design.and_then(|each| each.co2),
        ];
        let masses = self.masses(design.map_or(&[], |design| &design.recipe));
        [status.into()].into_iter().chain(numbers.map(number)).chain(masses).collect()
    }

    /// The kilograms of each material, or empty cells if there is no recipe.
    pub fn masses(&self, recipe: &[Line]) -> impl Iterator<Item = Cell> {
        let kg =
            |id: &String| recipe.iter().find(|line| line.id == *id).map_or(0.0, |line| line.kg);
        self.ids.iter().map(move |id| number((!recipe.is_empty()).then(|| kg(id))))
    }
}

/// A number without the noise of arithmetic.
pub fn number(value: Option<f64>) -> Cell {
    value.map(|value| rounded(value, 6)).into()
}

/// Why a case has no recipe, or has one of a higher class than it names.
pub fn reason(design: &Result<Design>) -> Cell {
    let explain = |design: &Design| match (design.cost, design.job.raised_from, design.job.class) {
        (Some(_), Some(asked), Some(class)) => {
            format!("the exposure raises the class from {asked} to {class}")
        }
        _ => design.shortfall(),
    };
    text(design.as_ref().map_or_else(Error::to_string, explain))
}

/// An empty text is an empty cell.
pub fn text(text: String) -> Cell {
    Some(text).filter(|text| !text.is_empty()).into()
}

pub fn words(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(words).collect::<Vec<_>>().join("+"),
        other => other.as_f64().map_or_else(|| other.to_string(), |number| number.to_string()),
    }
}
