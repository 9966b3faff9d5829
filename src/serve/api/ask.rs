//! From a call's parameters and body to a request for an engine.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::engine::{Engine, Format};
use crate::error::Result;
use crate::serve::context::Context;
use crate::spec::Document;

/// The parameters of every call that takes a request.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Options {
    /// What to answer with. The default is the body's `format`, or else `json`.
    pub format: Option<Format>,
    /// A spec in the folder, such as a plant, that the body's keys go over.
    pub base: Option<String>,
    /// The folder, inside the server's, where the paths in the body start.
    pub folder: Option<String>,
}

impl Options {
    /// The base is read for each call, so that an answer never rests on yesterday's prices.
    pub fn base(&self, context: &Context) -> Result<Option<Document>> {
        self.base.as_ref().map(|name| Document::read_with(name, context.store.files())).transpose()
    }

    pub fn engine(&self, context: &Context) -> Result<Engine> {
        let Some(base) = self.base(context)? else { return Ok(context.engine.clone()) };
        context.engine.on(base)
    }

    pub fn document(&self, context: &Context, body: &str) -> Result<Document> {
        let files = context.store.files_from(self.folder.as_deref().unwrap_or_default())?;
        let mut document = Document::parse_with(body, &files)?;
        document.adopt_draft_plant()?;
        Ok(document)
    }
}
