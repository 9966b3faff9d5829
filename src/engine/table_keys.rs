//! The keys of the requests that take a laboratory table or a model.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::definition::Call;
use super::tables::{TableFile, TableSource};
use crate::book::Book;
use crate::control::ControlOptions;
use crate::error::{Result, ensure};
use crate::lab::{LARGEST_TABLE, TableOptions};
use crate::model::Model;
use crate::model::train::Training;
use crate::record::Records;
use crate::spec::Document;
use crate::standards::Standard;
use crate::text::{Files, read_bytes};

/// The path of a CSV file or a workbook, or the text of a table.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a path, or { \"text\": \"...\" } with the table itself")]
enum TableKey {
    Path(PathBuf),
    Text { text: String, name: Option<String> },
}

/// A table, or a list of tables that are read as one register.
#[derive(Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected a path, or { \"text\": \"...\" } with the table itself, or a list of these"
)]
enum TablesKey {
    One(TableKey),
    Several(Vec<TableKey>),
}

/// The path of a spec, or a spec.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected the path of a spec, or a spec")]
pub enum PlantKey {
    Path(PathBuf),
    Spec(Map<String, Value>),
}

/// A request that takes a laboratory table.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[schemars(rename = "TableRequest")]
pub struct TableKeys {
    /// Any value. The answer repeats it.
    id: Option<Value>,
    /// The default is the plant's book.
    table: Option<TablesKey>,
    /// Samples and results as data, in place of `table` and `recipes`. Of the options, they take only `keep`.
    records: Option<Records>,
    /// What the table leaves open.
    options: TableOptions,
    /// The materials that the table may name. The default is those of the engine's base, if it has any.
    plant: Option<PlantKey>,
    /// A table with the masses of each mix code.
    recipes: Option<TableKey>,
    /// builtin, bolomey, feret, ziolkowski-2019, or a model file. The default is the engine's.
    model: Option<String>,
    /// For calibrate and train: name, data, credit, cement_class, method and seed.
    #[schemars(with = "Map<String, Value>")]
    training: Training,
    /// For control: how the results are judged.
    control: ControlOptions,
}

/// A request for a model's card.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[schemars(rename = "ModelRequest")]
pub struct ModelKeys {
    /// Any value. The answer repeats it.
    id: Option<Value>,
    /// builtin, bolomey, feret, ziolkowski-2019, or a model file. The default is the engine's.
    model: Option<String>,
}

/// [`TableKeys`], with what they name loaded and what they leave out taken from the engine.
pub struct TableRequest {
    pub source: TableSource,
    model: Option<String>,
    pub training: Training,
    pub control: ControlOptions,
}

impl TableRequest {
    pub fn new(call: &Call<'_>) -> Result<Self> {
        let (mut keys, files) = (call.keys.keys::<TableKeys>()?, call.keys.resolver());
        let tables = match (keys.table, keys.records) {
            (None, None) => Vec::new(),
            (Some(TablesKey::One(table)), None) => vec![table.load("the table", files)?],
            (Some(TablesKey::Several(tables)), None) => {
                let load = |(table, number): (TableKey, usize)| {
                    table.load(&format!("table {number}"), files)
                };
                tables.into_iter().zip(1..).map(load).collect::<Result<_>>()?
            }
            (table, Some(records)) => {
                let options = call.keys.get("options").and_then(Value::as_object);
                let reads = options.is_some_and(|given| given.keys().any(|key| key != "keep"));
                ensure!(
                    table.is_none() && keys.recipes.is_none() && !reads,
                    "records",
                    "these take the place of `table`, `recipes` and all `options` but `keep`"
                );
                vec![TableFile::Records(records)]
            }
        };
        let mut tables = tables.into_iter();
        let mut source = match call.table {
            Some(source) => source.clone(),
            None => TableSource {
                table: tables.next().unwrap_or(TableFile::Book),
                more: tables.collect(),
                options: keys.options,
                plant: keys.plant.map(|plant| plant.load(files)).transpose()?,
                recipes: keys.recipes.map(|table| table.load("the recipes", files)).transpose()?,
            },
        };
        if let Some(annex) = keys.control.standard.as_mut().filter(|name| Standard::is_file(name)) {
            *annex = files.path(&*annex)?.display().to_string();
        }
        let base = &call.base.document;
        if let Some(name) = source.table.plant_name() {
            (source.plant, source.table) =
                (Some(Document::read_with(name, files)?), TableFile::Book);
        }
        source.plant = source.plant.or_else(|| base.get("materials").map(|_| base.clone()));
        Ok(Self { source, model: keys.model, training: keys.training, control: keys.control })
    }

    /// The model to predict with.
    pub fn model(&self, call: &Call<'_>) -> Result<Model> {
        model_for(call, self.model.as_deref(), self.source.book())
    }

    /// The model to calibrate, which is never a book's own calibration.
    pub fn uncalibrated(&self, call: &Call<'_>) -> Result<Model> {
        model_for(call, self.model.as_deref(), None)
    }
}

impl ModelKeys {
    pub fn model(call: &Call<'_>) -> Result<Model> {
        let book = call.base.document.book().map(Book::reopened);
        model_for(call, call.keys.keys::<Self>()?.model.as_deref(), book)
    }
}

fn model_for(call: &Call<'_>, name: Option<&str>, book: Option<Book>) -> Result<Model> {
    match (call.model, name, call.base.named_model()) {
        (None, Some(name), _) if Model::is_named(name) => Model::load(name),
        (None, Some(name), _) => Model::load(call.keys.resolver().path(name)?),
        (Some(model), ..) | (.., Some(model)) => Ok(model.clone()),
        _ => book.map_or_else(|| Ok(Model::builtin()), |book| book.model()),
    }
}

impl TableKey {
    fn load(self, usual_name: &str, files: &Files) -> Result<TableFile> {
        let (name, bytes) = match self {
            // Messages name the file as the request does, and not by where it lies.
            Self::Path(name) => {
                let bytes = read_bytes(&files.path(&name)?, LARGEST_TABLE as u64);
                (name.display().to_string(), bytes.map_err(|error| error.unplaced().in_file(name))?)
            }
            Self::Text { text, name } => (name.unwrap_or(usual_name.to_owned()), text.into()),
        };
        Ok(TableFile::Bytes { name, bytes })
    }
}

impl PlantKey {
    pub fn load(self, files: &Files) -> Result<Document> {
        match self {
            Self::Path(name) => Document::read_with(name, files),
            Self::Spec(spec) => Document::parse_with(&Value::Object(spec).to_string(), files),
        }
    }
}
