//! What an engine loads once. Work that requests can share belongs here.

use std::borrow::Cow;

use crate::error::Result;
use crate::model::Model;
use crate::spec::{Document, Job, Spec};

#[derive(Debug)]
pub struct BaseSpec {
    pub document: Document,
    /// The same, typed, for orders.
    pub spec: Spec,
    pub model: Model,
}

impl BaseSpec {
    pub fn new(document: Document) -> Result<Self> {
        let spec = document.spec()?;
        let model = spec.load_model().map_err(|error| document.locate(error))?;
        Ok(Self { document, spec, model })
    }

    /// The whole spec: a request's keys over the base's.
    pub fn under<'a>(&self, keys: &'a Document) -> Result<Cow<'a, Document>> {
        self.document.require_same_units(keys)?;
        Ok(self.document.overlaid(keys))
    }

    /// The job of a request's keys, under `model` if one is given. Keys that name a model load it afresh.
    pub fn job(&self, keys: &Document, model: Option<&Model>) -> Result<Job> {
        let whole = self.under(keys)?;
        let model = model.or(Some(&self.model).filter(|_| keys.get("model").is_none()));
        model.map_or_else(|| whole.job(), |model| whole.job_with(model))
    }

    /// The job of a changed copy of `spec`. Only its materials are still as the document has them.
    pub fn typed_job(&self, spec: Spec) -> Result<Job> {
        Job::with_model(spec, &self.model).map_err(|error| match &error.location().key {
            Some(key) if key.starts_with("materials") => self.document.locate(error),
            _ => error,
        })
    }
}
