//! The requests that take a laboratory table, and their answers.

use std::path::PathBuf;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Engine, TableFile, TableSource};
use crate::control::{Control, ControlOptions};
use crate::error::{Error, Result};
use crate::lab::{LARGEST_TABLE, LabTable, Reading, TableOptions};
use crate::model::train::{Trained, Training};
use crate::model::{Calibrated, Evaluation, Model, RowPrediction};
use crate::spec::Document;
use crate::standards::Standard;
use crate::text::read_bytes;

/// What is to be done with a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TableTask {
    /// Say how it is read, with every question and every suspect result.
    Read,
    /// Adapt the model to it.
    Calibrate,
    /// Fit a new model to it.
    Train,
    /// Predict each row's strength.
    Predict,
    /// Measure the model's errors on it.
    Evaluate,
    /// Judge its conformity and drift.
    Control,
}

/// The path of a CSV file or a workbook, or the text of a table.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a path, or { \"text\": \"...\" } with the table itself")]
enum TableKey {
    Path(PathBuf),
    Text { text: String, name: Option<String> },
}

/// The path of a spec, or a spec.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected the path of a spec, or a spec")]
enum PlantKey {
    Path(PathBuf),
    Spec(Map<String, Value>),
}

/// A request that takes a laboratory table.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "TableRequest")]
struct Keys {
    /// Any value. The answer repeats it.
    id: Option<Value>,
    table: TableKey,
    /// What the table leaves open.
    #[serde(default)]
    options: TableOptions,
    /// The materials that the table may name. The default is those of the engine's base, if it has any.
    plant: Option<PlantKey>,
    /// A table with the masses of each mix code.
    recipes: Option<TableKey>,
    /// builtin, bolomey, feret, ziolkowski-2019, or a model file. The default is the engine's.
    model: Option<String>,
    /// For calibrate and train: name, data, credit, cement_class, method and seed.
    #[serde(default)]
    #[schemars(with = "Map<String, Value>")]
    training: Training,
    /// For control: how the results are judged.
    #[serde(default)]
    control: ControlOptions,
}

/// A piece of work on a table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TableRequest {
    /// What to do.
    pub task: TableTask,
    /// The table. Without a plant of its own it takes the engine's materials.
    pub source: TableSource,
    /// The model, in place of the engine's.
    pub model: Option<Model>,
    /// What to call a fitted model, and how to fit it.
    pub training: Training,
    /// How [`TableTask::Control`] judges the results.
    pub control: ControlOptions,
    /// Any value, for the answer to repeat.
    pub id: Option<Value>,
}

impl TableRequest {
    /// A request with nothing but its task and its table.
    pub fn new(task: TableTask, source: TableSource) -> Self {
        Self {
            task,
            source,
            model: None,
            training: Training::default(),
            control: ControlOptions::default(),
            id: None,
        }
    }

    pub(super) fn from_keys(task: TableTask, body: &Document) -> Result<Self> {
        let (keys, files) = (body.keys::<Keys>()?, body.resolver());
        let file = |key: TableKey, usual_name: &str| {
            Ok::<_, Error>(match key {
                // Messages name the file as the request does, and not by where it lies.
                TableKey::Path(name) => {
                    let bytes = read_bytes(&files.path(&name)?, LARGEST_TABLE as u64);
                    let bytes = bytes.map_err(|error| error.unplaced().in_file(&name))?;
                    TableFile::Bytes { name: name.display().to_string(), bytes }
                }
                TableKey::Text { text, name } => TableFile::Bytes {
                    name: name.unwrap_or(usual_name.to_owned()),
                    bytes: text.into(),
                },
            })
        };
        let plant = |key: PlantKey| match key {
            PlantKey::Path(name) => Document::read_with(name, files),
            PlantKey::Spec(spec) => Document::parse_with(&Value::Object(spec).to_string(), files),
        };
        let model = |name: String| {
            Model::load(if Model::is_named(&name) { name.into() } else { files.path(name)? })
        };
        let source = TableSource {
            table: file(keys.table, "the table")?,
            options: keys.options,
            plant: keys.plant.map(plant).transpose()?,
            recipes: keys.recipes.map(|key| file(key, "the recipes")).transpose()?,
        };
        let model = keys.model.map(model).transpose()?;
        let mut control = keys.control;
        if let Some(annex) = control.standard.as_mut().filter(|name| Standard::is_file(name)) {
            *annex = files.path(&*annex)?.display().to_string();
        }
        Ok(Self { model, training: keys.training, control, id: keys.id, ..Self::new(task, source) })
    }
}

impl TableTask {
    pub(super) fn schemas(
        self,
        input: &mut SchemaGenerator,
        output: &mut SchemaGenerator,
    ) -> (Schema, Schema) {
        let answer = match self {
            Self::Read => output.subschema_for::<Reading>(),
            Self::Control => output.subschema_for::<Control>(),
            _ => output.subschema_for::<Map<String, Value>>(),
        };
        (input.subschema_for::<Keys>(), answer)
    }
}

/// The answer to a [`TableRequest`].
#[derive(Serialize)]
#[non_exhaustive]
pub struct TableAnswer {
    /// The request's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Value>,
    /// What came of it.
    #[serde(flatten)]
    pub outcome: TableOutcome,
    /// A fitted model, as the content of its file. The engine writes no file.
    #[serde(skip_serializing_if = "Option::is_none")]
    model_file: Option<Value>,
}

/// What came of each [`TableTask`].
#[derive(Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum TableOutcome {
    /// How the table was read.
    Read(Reading),
    /// The calibrated model.
    Calibrated(Box<Calibrated>),
    /// The trained model.
    Trained(Box<Trained>),
    /// The predictions.
    Predicted {
        /// One for each row and age.
        predictions: Vec<RowPrediction>,
        /// The table that they are of.
        #[serde(skip)]
        table: Box<LabTable>,
        /// The model that made them.
        #[serde(skip)]
        model: Model,
    },
    /// The model's errors.
    Evaluated(Box<Evaluation>),
    /// Conformity and drift.
    Controlled(Box<Control>),
}

impl TableOutcome {
    /// False if a mix does not conform.
    pub fn succeeded(&self) -> bool {
        !matches!(self, Self::Controlled(control) if !control.conforms)
    }

    /// The model that was fitted, if one was.
    pub fn model(&self) -> Option<&Model> {
        match self {
            Self::Calibrated(calibrated) => Some(&calibrated.model),
            Self::Trained(trained) => Some(&trained.model),
            _ => None,
        }
    }

    /// The table again with its predictions, if it has any.
    pub fn to_csv(&self) -> Option<Vec<u8>> {
        let Self::Predicted { table, model, .. } = self else { return None };
        let mut text = Vec::new();
        model.write_predictions(table, &mut text).ok().map(|()| text)
    }

    /// Laid out for reading.
    #[cfg(feature = "report")]
    pub fn report(&self) -> crate::report::Report {
        match self {
            Self::Read(reading) => reading.into(),
            Self::Calibrated(calibrated) => calibrated.as_ref().into(),
            Self::Trained(trained) => trained.as_ref().into(),
            Self::Predicted { predictions, model, .. } => {
                crate::report::Report::of_predictions(model, predictions)
            }
            Self::Evaluated(evaluation) => evaluation.as_ref().into(),
            Self::Controlled(control) => control.as_ref().into(),
        }
    }
}

impl Engine {
    pub(super) fn run_on_table(&self, request: &TableRequest) -> Result<TableAnswer> {
        let mut source = request.source.clone();
        source.plant =
            source.plant.or_else(|| self.base.get("materials").map(|_| self.base.clone()));
        let (model, training) = (request.model.as_ref().unwrap_or(&self.model), &request.training);
        let outcome = match request.task {
            TableTask::Read => TableOutcome::Read(source.reading()?),
            TableTask::Calibrate => {
                TableOutcome::Calibrated(source.calibrate(model, training)?.into())
            }
            TableTask::Train => TableOutcome::Trained(source.train(training, &|_| {})?.into()),
            TableTask::Evaluate => TableOutcome::Evaluated(source.evaluate(model)?.into()),
            TableTask::Control => {
                TableOutcome::Controlled(source.control(&request.control)?.into())
            }
            TableTask::Predict => {
                let table = Box::new(source.mixes(model)?);
                TableOutcome::Predicted {
                    predictions: model.predict_table(&table)?,
                    table,
                    model: model.clone(),
                }
            }
        };
        let model_file =
            outcome.model().and_then(|model| serde_json::from_str(&model.to_json()).ok());
        Ok(TableAnswer { id: request.id.clone(), outcome, model_file })
    }
}
