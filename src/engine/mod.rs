//! One engine behind every interface: [`Request`] → [`Engine::run`] → [`Answer`] → a [`Format`].

mod answer;
mod base;
mod commands;
mod content;
mod definition;
#[cfg(feature = "cli")]
mod flags;
mod format;
mod names;
#[cfg(feature = "serve")]
mod need;
mod order;
mod quote;
mod request;
mod table_keys;
mod tables;

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

pub use answer::Answer;
#[cfg(feature = "serve")]
pub(crate) use answer::View;
pub use commands::Command;
#[cfg(feature = "python")]
pub(crate) use commands::laboratory::Predictions;
pub use definition::Subject;
pub use format::Format;
pub use names::{ExposureClass, StandardName};
#[cfg(feature = "serve")]
pub(crate) use need::Need;
pub use order::Order;
pub use quote::{Quote, QuoteRefusal, QuotedRecipe};
pub use request::Request;
pub use tables::{TableFile, TableSource};

use crate::concrete::StrengthClass;
use crate::design::Design;
use crate::error::{Result, guarded};
use crate::spec::{Allowance, Document};
use crate::text::Files;
use base::BaseSpec;
use definition::Call;

/// A base spec and its model, loaded once, that answer any number of requests from any threads.
/// Cloning it is cheap.
///
/// ```
/// use mixwright::{Document, Engine, Format};
///
/// let engine = Engine::new(Document::read("specs/sample-plant.toml")?)?;
/// let answer = engine.run_text(None, r#"{ "id": "RMC-25", "concrete": { "class": "C25/30" } }"#)?;
/// assert!(answer.succeeded());
/// assert!(answer.render(Format::Bom)?.starts_with(b"product,item_code"));
/// # Ok::<(), mixwright::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Engine {
    base: Arc<BaseSpec>,
    files: Files,
    time_limit: Option<Duration>,
}

impl Engine {
    /// The base need not be a whole job: it may be a plant alone, or empty.
    ///
    /// # Errors
    /// A key of the base is at fault, or its model cannot be loaded.
    pub fn new(base: Document) -> Result<Self> {
        let base = Arc::new(BaseSpec::new(base, Arc::default())?);
        Ok(Self { base, files: Files::default(), time_limit: None })
    }

    /// The same engine on another base. They share what they have prepared.
    #[cfg(feature = "serve")]
    pub(crate) fn on(&self, base: Document) -> Result<Self> {
        Ok(Self { base: Arc::new(BaseSpec::new(base, self.base.shelf.clone())?), ..self.clone() })
    }

    /// Resolves the paths in requests by `files`, and so keeps them to its folder.
    #[must_use]
    pub fn with_files(self, files: Files) -> Self {
        Self { files, ..self }
    }

    /// Stops the searches of any one request after this long, whatever its own `time_limit` says.
    /// A design then gives its best recipe so far, and a study an error.
    #[must_use]
    pub fn with_time_limit(self, limit: Duration) -> Self {
        Self { time_limit: Some(limit), ..self }
    }

    /// Starts a typed request for the cheapest recipe of a class.
    pub fn order(&self, class: StrengthClass) -> Order {
        Order::new(
            self.base.clone(),
            Allowance { time_limit: self.time_limit, cancel: None },
            class,
        )
    }

    /// Does what is asked. A study is only validated here, and solved as its answer is written.
    ///
    /// # Errors
    /// The request is at fault. A job without a recipe is an answer.
    pub fn run(&self, request: &Request) -> Result<Answer> {
        let Request { command, keys, format, .. } = request;
        format.iter().try_for_each(|format| format.require_among(command.formats()))?;
        let content = (command.definition().run)(&Call {
            base: &self.base,
            keys,
            format: *format,
            model: request.model.as_ref(),
            table: request.table.as_ref(),
            allowance: Allowance { time_limit: self.time_limit, cancel: request.cancel.clone() },
            longest_study: request.longest_study.or(self.time_limit),
            progress: request.progress.clone().unwrap_or_else(|| Arc::new(|_| {})),
        })?;
        Ok(Answer {
            content,
            formats: command.formats(),
            format: *format,
            id: keys.get("id").cloned(),
            template: request.template.clone(),
        })
    }

    /// [Parses](Request::parse) a request and [runs](Self::run) it. It never panics.
    ///
    /// # Errors
    /// The request is at fault.
    pub fn run_text(&self, command: Option<Command>, request: &str) -> Result<Answer> {
        guarded(|| self.run(&Request::parse(command, request, &self.files)?))
    }

    /// Designs for a spec in JSON or TOML.
    ///
    /// # Errors
    /// The spec is at fault.
    pub fn design(&self, request: &str) -> Result<Design> {
        let keys = Document::parse_with(request, &self.files)?;
        let answer = self.run(&Request::new(Command::Design, keys))?;
        Ok(*(answer.content as Box<dyn Any>).downcast().expect("`design` answers with one"))
    }

    /// A request's answer or its error, as the line of JSON that the stream gives. It never panics.
    pub fn answer(&self, request: &str) -> String {
        guarded(|| self.run_text(None, request)?.to_line())
            .unwrap_or_else(|error| error.to_json(request).to_string())
    }
}
