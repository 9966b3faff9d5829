//! One engine behind every door: a plant and a model loaded once, and requests as text.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::{Value, json};

use crate::design::Design;
use crate::error::{Error, ErrorKind, Result};
use crate::model::Model;
use crate::spec::{Document, Job};

/// A base spec and its model, loaded once, that answer any number of requests from any threads.
///
/// A request is a spec, in JSON or TOML, whose keys go over the base's.
///
/// ```
/// use mixwright::{Document, Engine};
///
/// let engine = Engine::new(Document::read("specs/sample-plant.toml")?)?;
/// let design = engine.design(r#"{ "id": 7, "concrete": { "class": "C25/30" } }"#)?;
/// assert_eq!(design.id, Some(7.into()));
/// # Ok::<(), mixwright::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Engine {
    base: Document,
    model: Model,
}

impl Engine {
    /// The base need not be a whole job: it may be a plant alone, or empty.
    ///
    /// # Errors
    /// A key of the base is at fault, or its model cannot be loaded.
    pub fn new(base: Document) -> Result<Self> {
        let model = base.spec()?.load_model().map_err(|error| base.locate(error))?;
        Ok(Self { base, model })
    }

    /// A request's job, under `model` if one is given. A request that names a model loads it afresh.
    ///
    /// # Errors
    /// The request is at fault.
    pub fn job(&self, request: &Document, model: Option<&Model>) -> Result<Job> {
        self.base.require_same_units(request)?;
        let document = self.base.overlaid(request);
        model
            .or(Some(&self.model).filter(|_| request.get("model").is_none()))
            .map_or_else(|| document.job(), |model| document.job_with(model))
    }

    /// Designs for a request.
    ///
    /// # Errors
    /// The request is at fault.
    pub fn design(&self, request: &str) -> Result<Design> {
        self.job(&Document::parse(request)?, None)?.design()
    }

    /// Checks a request's `recipe`.
    ///
    /// # Errors
    /// The request is at fault.
    pub fn check(&self, request: &str) -> Result<Design> {
        self.job(&Document::parse(request)?, None)?.check()
    }

    /// A request's design as one line of JSON, or its error as one. It never panics.
    pub fn answer(&self, request: &str) -> String {
        guarded(|| self.design(request))
            .map_or_else(|error| error.to_json(request).to_string(), |design| design.to_json())
    }
}

/// Runs some work for a foreign caller, turning a panic into an error.
pub(crate) fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let cause = panic
            .downcast_ref::<&str>()
            .copied()
            .or(panic.downcast_ref::<String>().map(String::as_str));
        Err(Error::new(
            ErrorKind::Internal,
            format!("a fault in mixwright itself: {}", cause.unwrap_or("unknown")),
        ))
    })
}

impl Error {
    /// The error as the JSON that stands in place of a design. The request's `id` is echoed if it
    /// can be read.
    pub fn to_json(&self, request: &str) -> Value {
        #[derive(serde::Deserialize)]
        struct Labelled {
            id: Value,
        }
        let id = serde_json::from_str(request.trim_start_matches('\u{feff}'))
            .ok()
            .or_else(|| toml::from_str(request).ok())
            .map(|Labelled { id }| id);
        let crate::error::Location { file, line, key } = self.location();
        json!({
            "format": "mixwright-design/1", "id": id, "status": "error", "error": self.to_string(),
            "kind": self.kind(), "file": file, "line": line, "key": key,
        })
    }
}
