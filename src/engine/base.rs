//! What an engine loads once. Work that requests can share belongs here.

use std::borrow::Cow;

use crate::error::Result;
use crate::model::Model;
use crate::spec::{Document, Job};

#[derive(Debug)]
pub struct BaseSpec {
    pub document: Document,
    pub model: Model,
}

impl BaseSpec {
    pub fn new(document: Document) -> Result<Self> {
        let model = document.spec()?.load_model().map_err(|error| document.locate(error))?;
        Ok(Self { document, model })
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
}
