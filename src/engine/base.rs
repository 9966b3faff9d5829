//! What an engine loads once. Work that requests can share belongs here.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use crate::design::Shelf;
use crate::error::Result;
use crate::model::Model;
use crate::spec::{Document, Job, Parted, Spec};

#[derive(Debug)]
pub struct BaseSpec {
    pub document: Document,
    /// The same, typed, for orders.
    pub spec: Spec,
    /// None where it is the book's, which may change between requests.
    model: Option<Model>,
    parted: OnceLock<Option<Parted>>,
    pub shelf: Arc<Shelf>,
}

impl BaseSpec {
    pub fn new(document: Document, shelf: Arc<Shelf>) -> Result<Self> {
        let spec = document.spec()?;
        let is_the_books = spec.model.is_none() && document.book().is_some();
        let model = (!is_the_books).then(|| spec.load_model()).transpose();
        let model = model.map_err(|error| document.locate(error))?;
        Ok(Self { document, spec, model, parted: OnceLock::new(), shelf })
    }

    /// The model that it names, if it names one.
    pub fn named_model(&self) -> Option<&Model> {
        self.model.as_ref().filter(|_| self.spec.model.is_some())
    }

    /// The whole spec: a request's keys over the base's.
    pub fn under<'a>(&self, keys: &'a Document) -> Result<Cow<'a, Document>> {
        self.document.require_same_units(keys)?;
        Ok(self.document.overlaid(keys))
    }

    /// The job of a request's keys, under `model` if one is given. Keys that name a model load it afresh.
    pub fn job(&self, keys: &Document, model: Option<&Model>) -> Result<Job> {
        let parted = self.parted.get_or_init(|| Parted::new(&self.document, &self.spec)).as_ref();
        if let Some(job) =
            parted.and_then(|parted| parted.under(keys, model.or(self.model.as_ref())?))
        {
            return Ok(job);
        }
        let whole = self.under(keys)?;
        let is_the_bases =
            keys.get("model").is_none() && (self.spec.model.is_some() || whole.book().is_none());
        let model = model.or(self.model.as_ref().filter(|_| is_the_bases));
        model.map_or_else(|| whole.job(), |model| whole.job_with(model))
    }

    /// The job of a changed copy of `spec`. Only its materials are still as the document has them.
    pub fn typed_job(&self, mut spec: Spec) -> Result<Job> {
        spec.origin.book = spec.origin.book.map(|book| book.reopened());
        let model = self.model.clone().map_or_else(|| spec.load_model(), Ok)?;
        Job::with_model(spec, &model).map_err(|error| match &error.location().key {
            Some(key) if key.starts_with("materials") => self.document.locate(error),
            _ => error,
        })
    }
}
