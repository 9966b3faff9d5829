//! One engine behind every interface: a plant and a model loaded once, and requests to them.

mod request;
mod table_request;
mod tables;

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

pub use request::{Answer, Command, Request};
pub use table_request::{TableAnswer, TableOutcome, TableRequest, TableTask};
pub use tables::{TableFile, TableSource};

use crate::design::Design;
use crate::error::{Error, ErrorKind, Result};
use crate::model::Model;
use crate::spec::{Allowance, Document, Job};
use crate::study::Study;
use crate::text::Files;
use crate::trials::Trials;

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
    files: Files,
    allowance: Allowance,
}

impl Engine {
    /// The base need not be a whole job: it may be a plant alone, or empty.
    ///
    /// # Errors
    /// A key of the base is at fault, or its model cannot be loaded.
    pub fn new(base: Document) -> Result<Self> {
        let model = base.spec()?.load_model().map_err(|error| base.locate(error))?;
        Ok(Self { base, model, files: Files::default(), allowance: Allowance::default() })
    }

    /// Resolves the paths in requests by `files`, and so keeps them to its folder.
    #[must_use]
    pub fn with_files(self, files: Files) -> Self {
        Self { files, ..self }
    }

    /// Stops the searches of any one request after this long, whatever its own `time_limit` says.
    #[must_use]
    pub fn with_time_limit(mut self, limit: Duration) -> Self {
        self.allowance.time_limit = Some(limit);
        self
    }

    /// Makes every search of its requests stop, as if out of budget, once `flag` is set.
    #[must_use]
    pub fn cancelled_by(mut self, flag: Arc<AtomicBool>) -> Self {
        self.allowance.cancel = Some(flag);
        self
    }

    /// A request's job, under `model` if one is given. A request that names a model loads it afresh.
    ///
    /// # Errors
    /// The request is at fault.
    pub fn job(&self, request: &Document, model: Option<&Model>) -> Result<Job> {
        self.base.require_same_units(request)?;
        let document = self.base.overlaid(request);
        let model = self.model_for(request, model);
        let job = model.map_or_else(|| document.job(), |model| document.job_with(model))?;
        Ok(job.limited_to(&self.allowance))
    }

    fn model_for<'a>(&'a self, request: &Document, given: Option<&'a Model>) -> Option<&'a Model> {
        given.or(Some(&self.model).filter(|_| request.get("model").is_none()))
    }

    /// A request's study, for a caller that wants its rows as they come.
    ///
    /// # Errors
    /// The request is at fault.
    pub fn study(&self, request: &Document) -> Result<Study> {
        self.base.require_same_units(request)?;
        Study::within(&self.base.overlaid(request), None, &self.allowance)
    }

    /// Does what is asked.
    ///
    /// # Errors
    /// The request is at fault. A job without a recipe is an answer.
    pub fn run(&self, request: &Request) -> Result<Answer> {
        let design = |spec: &Document, work: fn(&Job) -> Result<Design>| {
            let design = work(&self.job(spec, None)?).map_err(|error| spec.locate(error))?;
            Ok(Answer::Design(Box::new(design)))
        };
        match request {
            Request::Design(spec) => design(spec, Job::design),
            Request::Check(spec) => design(spec, Job::check),
            Request::Table(request) => Ok(Answer::Table(Box::new(self.run_on_table(request)?))),
            Request::Adjust(spec) => design(spec, Job::adjust),
            Request::Trials(spec, options) => {
                self.base.require_same_units(spec)?;
                let (whole, model) =
                    (self.base.overlaid(spec), self.model_for(spec, None).cloned());
                let trials = Trials::within(&whole, model, options, &self.allowance)?;
                Ok(Answer::Trials(Box::new(trials)))
            }
            Request::Study(spec) => {
                let started = Instant::now();
                let mut in_time = |_| match self.allowance.time_limit {
                    Some(limit) if started.elapsed() > limit => Err(io::Error::other(format!(
                        "the study takes over the limit of {} s",
                        limit.as_secs_f64()
                    ))),
                    _ => Ok(()),
                };
                Ok(Answer::Study(Box::new(self.study(spec)?.into_result(&mut in_time)?)))
            }
        }
    }

    /// [Parses](Request::parse) a request and [runs](Self::run) it. It never panics.
    ///
    /// # Errors
    /// The request is at fault.
    pub fn run_text(&self, command: Option<Command>, request: &str) -> Result<Answer> {
        guarded(|| self.run(&Request::parse(command, request, &self.files)?))
    }

    /// Designs for a request.
    ///
    /// # Errors
    /// The request is at fault.
    pub fn design(&self, request: &str) -> Result<Design> {
        self.job(&Document::parse_with(request, &self.files)?, None)?.design()
    }

    /// Checks a request's `recipe`.
    ///
    /// # Errors
    /// The request is at fault.
    pub fn check(&self, request: &str) -> Result<Design> {
        self.job(&Document::parse_with(request, &self.files)?, None)?.check()
    }

    /// A request's answer as one line of JSON, or its error as one. It never panics.
    pub fn answer(&self, request: &str) -> String {
        self.run_text(None, request)
            .map_or_else(|error| error.to_json(request).to_string(), |answer| answer.to_json())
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
