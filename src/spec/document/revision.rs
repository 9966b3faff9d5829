//! A book's recipe as a spec's, and a spec's job as a book keeps it.

use std::path::Path;

use serde_json::{Map, Value};

use super::{ALTERNATIVES, Document};
use crate::book::Recipe;
use crate::error::{Error, Result};
use crate::record::today;
use crate::spec::Assurance;
use crate::spec::schema::{ConcreteSpec, Spec};
use crate::standards::Standard;
use crate::text::tree::{self, after};
use crate::text::{typed, unknown};

/// The keys that tell of the day and of the plant, and not of the concrete that was approved.
const CIRCUMSTANCES: [&str; 7] = [
    "units",
    "objective",
    "concrete.temperature",
    "concrete.haul",
    "concrete.works",
    "concrete.std_dev",
    "concrete.assurance",
];

impl Document {
    fn at(&self, key: &str) -> Option<&Value> {
        at(&self.tree, key)
    }

    /// Whether a key goes before that of a book's recipe. The job in a file says nothing of a recipe that
    /// a flag, a study or a request then names, or that would be judged and revised as another concrete.
    fn insists_on(&self, key: &str) -> bool {
        let is_set = |key: &str| {
            self.overrides
                .iter()
                .any(|(set, _)| after(key, set).is_some() || after(set, key).is_some())
        };
        let is_in = |tree: &Value| at(tree, key).is_some_and(|value| !value.is_null());
        match &self.beside_the_code {
            _ if !is_in(&self.tree) => false,
            _ if is_set(key) || CIRCUMSTANCES.iter().any(|own| after(key, own).is_some()) => true,
            _ if is_set("recipe") => false,
            beside => beside.as_deref().is_none_or(is_in),
        }
    }

    /// The spec with a code's revision in force, or else its coming one.
    pub(super) fn with_revision(&self, code: &str) -> Result<Spec> {
        let no_book =
            "a code needs a plant with a `book`; else give the mass of each material by its id";
        let book = self.book().ok_or_else(|| Error::invalid("recipe", no_book))?;
        let Some(recipe) = book.revision(code, Some(today()))?.or(book.revision(code, None)?)
        else {
            let codes = Vec::from_iter(book.revisions()?.take(40).map(|own| &own[0].code));
            let cause = if codes.is_empty() {
                "the book has no recipes".to_owned()
            } else {
                unknown("recipe", code, &codes)
            };
            return Err(Error::invalid("recipe", cause));
        };
        let mut whole = self.clone();
        whole.tree["recipe"] = Value::Null;
        whole.adopt(recipe)?;
        let mut spec = whole.spec()?;
        let own = recipe.job.iter().filter_map(|(key, value)| {
            Some((key.strip_prefix("concrete.")?.to_owned(), value.clone()))
        });
        let mut own: ConcreteSpec = typed(&Value::Object(own.collect()))?;
        own.consistency = recipe.consistency.filter(|_| own.slump.is_none());
        spec.origin.made_for = Some(Box::new(own));
        let heading = &mut spec.submittal;
        heading.mix_code.get_or_insert(recipe.code.clone());
        heading.revision.get_or_insert(recipe.revision.to_string());
        heading.date = heading.date.take().or(recipe.from.map(|day| day.to_string()));
        spec.id.get_or_insert(recipe.code.clone().into());
        Ok(spec)
    }

    /// Takes a revision's masses, and of its job what this spec leaves unsaid.
    pub(crate) fn adopt(&mut self, recipe: &Recipe) -> Result<()> {
        let (keys, mut job) = (recipe.keys(), Self::default());
        for (key, value) in &keys {
            tree::set(&mut job.tree, key, value.clone())
                .map_err(|cause| Error::invalid(key, cause))?;
        }
        job.require_same_units(self).and_then(|()| self.require_same_units(&job))?;
        // Once it is in the book, a trial recipe is to be assured like any other.
        let is_trial = |(key, value): &(String, Value)| {
            key == "concrete.assurance"
                && typed::<Assurance>(value).is_ok_and(|own| own == Assurance::Trial)
        };
        for (key, mut value) in keys.into_iter().filter(|own| !is_trial(own)) {
            let pair = ALTERNATIVES.iter().find(|pair| pair.contains(&key.as_str()));
            let is_said = |key: &str| self.insists_on(key);
            let is_gone = key
                .strip_prefix("materials.")
                .and_then(|rest| rest.rsplit_once('.'))
                .is_some_and(|(id, _)| self.tree["materials"].get(id).is_none());
            if is_gone || pair.map_or(is_said(&key), |pair| pair.iter().any(|key| is_said(key))) {
                continue;
            }
            if let Some((annex, folder)) = value
                .as_str()
                .filter(|name| key == "concrete.standard" && Standard::is_file(name))
                .zip(self.book_folder())
            {
                value = folder.join(annex).to_string_lossy().into();
            }
            self.set_from(&key, value, &format!("the book's recipe {}", recipe.code))?;
        }
        Ok(())
    }

    fn book_folder(&self) -> Option<&Path> {
        self.book()?.path().parent()
    }

    /// The dotted keys that say what concrete it asks for, whatever the plant and its prices.
    pub(crate) fn job_keys(&self) -> Result<Map<String, Value>> {
        let mut whole = self.clone();
        if let Some((code, book)) = self.tree["recipe"].as_str().zip(self.book()) {
            book.revision(code, Some(today()))?
                .into_iter()
                .try_for_each(|recipe| whole.adopt(recipe))?;
        }
        let mut keys =
            Map::from_iter(whole.at("units").map(|units| ("units".to_owned(), units.clone())));
        for table in ["concrete", "limits", "grading", "objective"] {
            let own = whole.tree[table].as_object().into_iter().flatten();
            keys.extend(own.map(|(key, value)| (format!("{table}.{key}"), value.clone())));
        }
        let is_amount = |key: &str| {
            key.starts_with("materials.")
                && [".min", ".max", ".least"].iter().any(|end| key.ends_with(end))
        };
        let amounts = whole.overrides.iter().filter(|(key, _)| is_amount(key));
        keys.extend(amounts.filter_map(|(key, _)| Some((key.clone(), whole.at(key)?.clone()))));
        // These are about the way to the recipe, and not about the concrete.
        keys.retain(|key, value| key != "limits.change" && *value != "change");
        // The folder may move.
        if let Some(annex) = keys.get_mut("concrete.standard")
            && let Some(name) = annex.as_str().filter(|name| Standard::is_file(name))
        {
            let path = std::path::absolute(self.files.path(name)?)?;
            let relative = self.book_folder().and_then(|folder| path.strip_prefix(folder).ok());
            *annex = relative.unwrap_or(&path).to_string_lossy().into();
        }
        keys.sort_keys();
        Ok(keys)
    }
}

fn at<'a>(tree: &'a Value, key: &str) -> Option<&'a Value> {
    key.split('.').try_fold(tree, |tree, part| tree.get(part))
}
