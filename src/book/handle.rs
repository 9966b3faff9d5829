//! A book by its path, and what jobs need of it, which is kept until the book changes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use indexmap::IndexMap;
use jiff::civil::Date;

use super::facts::{Layout, Recipe};
use super::materials::History;
use super::register::register_in;
use super::store::Store;
use crate::concrete::{Ingredient, Material};
use crate::error::Result;
use crate::lab::Answers;
use crate::model::Model;
use crate::model::train::Training;
use crate::record::{Register, code_key};

/// The states of books that a process remembers.
const MOST_REMEMBERED: usize = 8;

static REMEMBERED: Mutex<Vec<Arc<State>>> = Mutex::new(Vec::new());

/// A plant's book. It and its clones see the file as it was when one of them first looked.
#[derive(Clone, Debug)]
pub struct Book {
    path: Arc<PathBuf>,
    state: Arc<OnceLock<Result<Arc<State>>>>,
}

#[derive(Debug)]
struct State {
    token: i64,
    /// By the key of their code, the oldest first.
    recipes: IndexMap<String, Vec<Recipe>>,
    history: History,
    model: OnceLock<Result<Model>>,
}

/// Another version may calibrate otherwise.
fn stamp(token: i64) -> String {
    format!("{token} {}", env!("CARGO_PKG_VERSION"))
}

impl Book {
    pub fn new(path: PathBuf) -> Self {
        Self { path: Arc::new(path), state: Arc::default() }
    }

    /// The same book, looked at afresh.
    pub fn reopened(&self) -> Self {
        Self { path: self.path.clone(), state: Arc::default() }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A number that changes with each entry.
    #[cfg(feature = "serve")]
    pub fn token(&self) -> Result<i64> {
        Store::token_at(&self.path)
    }

    fn state(&self) -> Result<&State> {
        self.state.get_or_init(|| self.look()).as_deref().map_err(Clone::clone)
    }

    fn look(&self) -> Result<Arc<State>> {
        let remembered = || REMEMBERED.lock().unwrap_or_else(PoisonError::into_inner);
        let token = Store::token_at(&self.path)?;
        if let Some(known) = remembered().iter().find(|state| state.token == token) {
            return Ok(known.clone());
        }
        let state = Arc::new(Store::read(&self.path, |store| {
            let mut recipes = IndexMap::<_, Vec<Recipe>>::new();
            for recipe in store.all::<Recipe>()? {
                recipes.entry(code_key(&recipe.code).into_owned()).or_default().push(recipe);
            }
            recipes.values_mut().for_each(|own| own.sort_by_key(|recipe| recipe.from));
            let (token, history) = (store.token()?, History::of(store)?);
            Ok(State { token, recipes, history, model: OnceLock::new() })
        })?);
        let mut remembered = remembered();
        remembered.insert(0, state.clone());
        remembered.truncate(MOST_REMEMBERED);
        Ok(state)
    }

    /// The built-in model, calibrated to the book's results if it has any.
    pub fn model(&self) -> Result<Model> {
        self.state()?.model.get_or_init(|| self.calibrated()).clone()
    }

    fn calibrated(&self) -> Result<Model> {
        let (stamp, known) = Store::read(&self.path, |store| {
            let stamp = stamp(store.token()?);
            let cached = store.cached(&stamp)?.and_then(|text| Model::from_json(&text).ok());
            Ok((stamp, cached.map_or_else(|| register_in(store).map(Err), |model| Ok(Ok(model)))?))
        })?;
        let usable = match known {
            Ok(model) => return Ok(model),
            Err(register) => self.named(register).usable(),
        };
        let measures = |batch: &crate::record::FreshBatch| {
            batch.masses.total(&Ingredient::AGGREGATES) > 0.0 || batch.measured.air.is_some()
        };
        if usable.results.is_empty() && !usable.fresh.iter().any(measures) {
            return Ok(Model::builtin());
        }
        let model = Model::builtin().calibrate(usable, &Training::default())?.model;
        // A book that may only be read is calibrated each time.
        Store::cache(&self.path, &stamp, &model.to_json()).ok();
        Ok(model)
    }

    /// Its tested samples, with its decisions applied.
    pub fn register(&self) -> Result<Register> {
        Store::read(&self.path, register_in).map(|register| self.named(register))
    }

    fn named(&self, register: Register) -> Register {
        let source = self.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Register { source, ..register }
    }

    /// Each code's revisions, the oldest first.
    pub fn revisions(&self) -> Result<impl Iterator<Item = &[Recipe]>> {
        Ok(self.state()?.recipes.values().map(Vec::as_slice))
    }

    /// Each code's revision on a day.
    pub fn in_force(&self, day: Date) -> Result<impl Iterator<Item = &Recipe>> {
        Ok(self.revisions()?.filter_map(move |own| on(own, Some(day))))
    }

    /// One code's revision on a day or, without a day, its latest.
    pub fn revision(&self, code: &str, day: Option<Date>) -> Result<Option<&Recipe>> {
        Ok(self.state()?.recipes.get(&*code_key(code)).and_then(|own| on(own, day)))
    }

    /// Gives a plant's materials their newest certificates and gradings. Returns a note for each.
    pub fn update(&self, materials: &mut [Material]) -> Result<Vec<(usize, String)>> {
        let history = &self.state()?.history;
        let notes = materials.iter_mut().map(|material| history.update(material));
        Ok(notes.enumerate().filter_map(|(index, note)| Some((index, note?))).collect())
    }

    /// What was settled for tables, by the fingerprint of their headers.
    pub fn answers(&self) -> Result<HashMap<String, Answers>> {
        let layouts = Store::read(&self.path, Store::all::<Layout>)?;
        Ok(layouts.into_iter().map(|layout| (layout.headers, layout.answers)).collect())
    }
}

fn on(revisions: &[Recipe], day: Option<Date>) -> Option<&Recipe> {
    revisions.iter().rfind(|recipe| day.is_none() || recipe.from <= day)
}
