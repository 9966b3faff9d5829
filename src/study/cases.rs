//! What all studies share: a base spec with some keys changed, and a design as cells.

use std::collections::HashMap;
use std::sync::Mutex;

use serde_json::{Map, Value};

use crate::design::Design;
use crate::error::{Error, Result};
use crate::model::Model;
use crate::sheet::Cell;
use crate::spec::{Document, Job};
use crate::units::rounded;

/// Dotted spec keys with their values.
pub type Changes = Vec<(String, Value)>;

const ORIGIN: &str = "the study";

pub struct Base {
    pub document: Document,
    /// A model for every case, in place of those that are named and loaded once each.
    fixed: Option<Model>,
    models: Mutex<HashMap<String, Model>>,
}

impl Base {
    pub fn new(document: Document, fixed: Option<Model>) -> Self {
        Self { document, fixed, models: Mutex::default() }
    }

    /// The job with some keys changed. A fault in a change is reported without a file.
    pub fn job<'a>(&self, changes: impl IntoIterator<Item = (&'a str, &'a Value)>) -> Result<Job> {
        let mut document = self.document.clone();
        let job = || {
            changes
                .into_iter()
                .try_for_each(|(key, value)| document.set_from(key, value.clone(), ORIGIN))?;
            let spec = document.spec()?;
            let name = spec.model.clone().unwrap_or_default();
            let known = self.fixed.clone().or_else(|| self.models.lock().ok()?.get(&name).cloned());
            let job = match known {
                Some(model) => Job::with_model(spec, &model),
                None => Job::new(spec).inspect(|job| {
                    drop(
                        self.models
                            .lock()
                            .map(|mut models| models.insert(name, job.model().clone())),
                    )
                }),
            };
            job.map_err(|error| document.locate(error))
        };
        job().map_err(|error: Error| {
            if error.location().file.as_deref() == Some(ORIGIN) { error.unplaced() } else { error }
        })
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
        match value.as_object().filter(|inner| !inner.is_empty() && !is_leaf(inner)) {
            Some(inner) => flatten(inner, is_leaf)
                .into_iter()
                .map(|(rest, value)| (format!("{key}.{rest}"), value))
                .collect(),
            None => vec![(key.clone(), value.clone())],
        }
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
    let of_concrete = [
        "class",
        "exposure",
        "consistency",
        "slump",
        "max_aggregate",
        "air",
        "age",
        "std_dev",
        "standard",
        "reinforced",
        "mean_strength",
    ];
    if of_concrete.contains(&key) { format!("concrete.{key}") } else { key.to_owned() }
}

/// The ids of all materials that any case can use, in order.
#[derive(Default)]
pub struct Stock(pub Vec<String>);

impl Stock {
    pub fn add(&mut self, job: &Job) {
        let new: Vec<String> = job
            .materials
            .iter()
            .map(|material| material.id.clone())
            .filter(|id| !self.0.contains(id))
            .collect();
        self.0.extend(new);
    }

    pub fn of(job: &Job) -> Self {
        let mut stock = Self::default();
        stock.add(job);
        stock
    }

    /// `before`, the columns of a design, then `after`.
    pub fn columns(&self, before: impl IntoIterator<Item = String>, after: &[&str]) -> Vec<String> {
        let outcome = ["status", "cost", "optimum", "co2"].map(str::to_owned);
        before
            .into_iter()
            .chain(outcome)
            .chain(self.0.iter().cloned())
            .chain(after.iter().map(|&name| name.to_owned()))
            .collect()
    }

    /// The cells under a design's columns.
    pub fn cells(&self, design: Option<&Design>) -> Vec<Cell> {
        let numbers = [
            design.and_then(|each| each.cost),
            design.and_then(|each| each.proof.as_ref()).map(|proof| proof.optimum),
            design.and_then(|each| each.co2),
        ];
        let recipe = design.map(|design| &design.recipe).filter(|recipe| !recipe.is_empty());
        let masses = self.0.iter().map(|id| {
            recipe
                .map(|recipe| recipe.iter().find(|line| line.id == *id).map_or(0.0, |line| line.kg))
        });
        let status = Cell::from(design.map_or("error", |design| design.status.name()));
        [status].into_iter().chain(numbers.into_iter().chain(masses).map(number)).collect()
    }
}

/// A number without the noise of arithmetic.
pub fn number(value: Option<f64>) -> Cell {
    value.map(|value| rounded(value, 6)).into()
}

/// Why a case has no recipe, or has one of a higher class than it names.
pub fn reason(design: &Result<Design>) -> Cell {
    let explain = |design: &Design| {
        let raised = design
            .notes
            .iter()
            .find(|note| design.cost.is_some() && note.contains(crate::spec::RAISES_THE_CLASS));
        raised.cloned().unwrap_or_else(|| design.shortfall())
    };
    Some(design.as_ref().map_or_else(Error::to_string, explain))
        .filter(|reason| !reason.is_empty())
        .into()
}

pub fn words(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(words).collect::<Vec<_>>().join("+"),
        other => other.as_f64().map_or_else(|| other.to_string(), |number| number.to_string()),
    }
}
