//! What can be asked of an engine, and what it answers.

use schemars::{Schema, SchemaGenerator};
use serde::Serialize;
use serde_json::Value;

use super::{TableAnswer, TableRequest, TableTask};
use crate::design::Design;
use crate::error::Result;
use crate::model::Model;
use crate::spec::{Document, Spec};
use crate::study::StudyResult;
use crate::text::{Files, named, typed};
use crate::trials::{TrialOptions, TrialRequest, Trials};

named! {
    /// The name of a request: the `command` of a line in the stream, and the end of its HTTP path.
    Command, "command" {
        /// Find the cheapest recipe.
        Design = "design",
        /// Judge the spec's `recipe`.
        Check = "check",
        /// Correct the spec's `recipe` for what was `measured` on a batch of it.
        Adjust = "adjust",
        /// Run the spec's `study`.
        Study = "study",
        /// Choose the batches to cast next, by the options in the table `trials`.
        Trials = "trials",
        /// Say how a laboratory table is read, with every question and every suspect result.
        Table = "table",
        /// Adapt the model to a table of results.
        Calibrate = "calibrate",
        /// Fit a model to a table of results.
        Train = "train",
        /// Predict the strength of each mix in a table.
        Predict = "predict",
        /// Measure the model's errors on a table of results.
        Evaluate = "evaluate",
        /// Judge the conformity and the drift of a register of results.
        Control = "control",
    }
}

impl Command {
    /// Every command.
    pub const ALL: &[Self] = &[
        Self::Design,
        Self::Check,
        Self::Adjust,
        Self::Study,
        Self::Trials,
        Self::Table,
        Self::Calibrate,
        Self::Train,
        Self::Predict,
        Self::Evaluate,
        Self::Control,
    ];

    /// The JSON Schemas of its request and of its answer.
    pub fn schemas(
        self,
        input: &mut SchemaGenerator,
        output: &mut SchemaGenerator,
    ) -> (Schema, Schema) {
        match self {
            Self::Design | Self::Check | Self::Adjust => {
                (input.subschema_for::<Spec>(), output.subschema_for::<Design>())
            }
            Self::Table => TableTask::Read.schemas(input, output),
            Self::Calibrate => TableTask::Calibrate.schemas(input, output),
            Self::Train => TableTask::Train.schemas(input, output),
            Self::Predict => TableTask::Predict.schemas(input, output),
            Self::Control => TableTask::Control.schemas(input, output),
            Self::Evaluate => TableTask::Evaluate.schemas(input, output),
            Self::Trials => {
                (input.subschema_for::<TrialRequest>(), output.subschema_for::<Trials>())
            }
            Self::Study => (input.subschema_for::<Spec>(), output.subschema_for::<StudyResult>()),
        }
    }
}

/// A piece of work for an [`Engine`](super::Engine). A spec's keys go over those of the base.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Request {
    /// Find the cheapest recipe.
    Design(Document),
    /// Judge the spec's `recipe`.
    Check(Document),
    /// Correct the spec's `recipe` for what was `measured` on a batch of it.
    Adjust(Document),
    /// Run the spec's `study`, and keep its rows.
    Study(Document),
    /// Choose the batches to cast next, for the spec's job or those of its `study`.
    Trials(Document, TrialOptions),
    /// Read a laboratory table, fit a model to it, or judge it.
    Table(Box<TableRequest>),
}

impl Request {
    /// Reads a request from JSON or TOML. Without a `command` here, the text's own key of that name
    /// counts, and without either it is a design.
    ///
    /// # Errors
    /// The text is at fault, or a file that it names.
    pub fn parse(command: Option<Command>, text: &str, files: &Files) -> Result<Self> {
        let mut body = Document::parse_with(text, files)?;
        let own = body.get("command").map(typed::<Command>).transpose();
        let own = own.map_err(|error| body.locate(error.under("command")))?;
        if own.is_some() {
            body.set("command", Value::Null)?;
        }
        Self::new(command.or(own).unwrap_or(Command::Design), body)
    }

    /// The request of that name, from its keys.
    ///
    /// # Errors
    /// The keys do not suit the command.
    pub fn new(command: Command, body: Document) -> Result<Self> {
        let on_table = |task| TableRequest::from_keys(task, &body).map(Box::new);
        Ok(match command {
            Command::Design => Self::Design(body),
            Command::Check => Self::Check(body),
            Command::Adjust => Self::Adjust(body),
            Command::Study => Self::Study(body),
            Command::Trials => {
                let options = body.get("trials").map(typed::<TrialOptions>).transpose();
                let options = options.map_err(|error| body.locate(error.under("trials")))?;
                let mut spec = body;
                spec.set("trials", Value::Null)?;
                Self::Trials(spec, options.unwrap_or_default())
            }
            Command::Table => Self::Table(on_table(TableTask::Read)?),
            Command::Calibrate => Self::Table(on_table(TableTask::Calibrate)?),
            Command::Train => Self::Table(on_table(TableTask::Train)?),
            Command::Predict => Self::Table(on_table(TableTask::Predict)?),
            Command::Control => Self::Table(on_table(TableTask::Control)?),
            Command::Evaluate => Self::Table(on_table(TableTask::Evaluate)?),
        })
    }
}

/// The result of a [`Request`]. It serialises to the JSON that the command of that name prints.
#[derive(Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Answer {
    /// Of a design, a check or an adjustment.
    Design(Box<Design>),
    /// Of a study.
    Study(Box<StudyResult>),
    /// The batches to cast next.
    Trials(Box<Trials>),
    /// Of a request that takes a table.
    Table(Box<TableAnswer>),
}

impl Answer {
    /// False where the command line would exit with 1.
    pub fn succeeded(&self) -> bool {
        match self {
            Self::Design(design) => design.status.is_success(),
            Self::Trials(trials) => !trials.batches.is_empty(),
            Self::Study(result) => result.findings.succeeded,
            Self::Table(answer) => answer.outcome.succeeded(),
        }
    }

    /// The model that was calibrated or trained, for the caller to save.
    pub fn model(&self) -> Option<&Model> {
        match self {
            Self::Table(answer) => answer.outcome.model(),
            _ => None,
        }
    }

    /// Its rows as CSV, if it is one of predictions or of trial batches.
    pub fn to_csv(&self) -> Option<Vec<u8>> {
        match self {
            Self::Table(answer) => answer.outcome.to_csv(),
            Self::Trials(trials) => Some(trials.to_csv()),
            _ => None,
        }
    }

    /// One line of JSON.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("an answer has only text for keys")
    }

    /// Laid out for reading.
    #[cfg(feature = "report")]
    pub fn report(&self) -> crate::report::Report {
        match self {
            Self::Design(design) => design.as_ref().into(),
            Self::Study(result) => result.as_ref().into(),
            Self::Trials(trials) => trials.as_ref().into(),
            Self::Table(answer) => answer.outcome.report(),
        }
    }
}
