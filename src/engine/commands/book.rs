//! The commands on a plant's book.

use indexmap::IndexMap;
use schemars::{JsonSchema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::book::{
    Action, AddOptions, Added, Batching, Book, Decided, DecisionOptions, Due, DueOptions, Listing,
    Log, PeriodOptions, Recipes, RecipesOptions, Samples, SamplesOptions, UndoOptions, Undone,
};
use crate::engine::content::{Content, Output};
use crate::engine::definition::{Call, Definition, Subject};
#[cfg(feature = "cli")]
use crate::engine::flags;
use crate::engine::format::Format::{self, Batch, Csv, Html, Json, Table, View, Xlsx};
use crate::engine::table_keys::{PlantKey, TableKeys, TableRequest};
use crate::engine::tables::TableFile;
use crate::erp::BatchRecipe;
use crate::error::{Error, Result, ensure};
#[cfg(feature = "report")]
use crate::report::Report;
use crate::sheet::{CsvRows, Sheet};
use crate::spec::{Document, Plant};

/// What every request on a book may have.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
struct BookKeys {
    /// Any value. The answer repeats it.
    id: Option<Value>,
    /// A plant with a `book`. The default is the engine's base.
    plant: Option<PlantKey>,
}

/// A request: what its subject takes, and the command's own keys.
#[derive(JsonSchema)]
#[schemars(rename = "{Own}Request")]
#[expect(dead_code, reason = "only its schema is used")]
pub struct Both<Subject, Own> {
    #[serde(flatten)]
    subject: Subject,
    #[serde(flatten)]
    own: Own,
}

#[derive(Deserialize, JsonSchema)]
struct NoOptions {}

pub const LOG: Definition = Definition {
    subject: Subject::Book,
    #[cfg(feature = "cli")]
    flags: Vec::new,
    formats: &[Table, Json, Csv, Html, View],
    is_quick: true,
    request_schema: SchemaGenerator::subschema_for::<BookKeys>,
    answer_schema: SchemaGenerator::subschema_for::<Log>,
    example: "",
    run: |call| listed(call, open::<NoOptions>(call)?.0.log()?),
};

macro_rules! on_book {
    ($options:ty => $answer:ty, $formats:expr, $run:expr) => {
        Definition {
            #[cfg(feature = "cli")]
            flags: flags::at_top::<$options>,
            formats: $formats,
            request_schema: SchemaGenerator::subschema_for::<Both<BookKeys, $options>>,
            answer_schema: SchemaGenerator::subschema_for::<$answer>,
            run: $run,
            ..LOG
        }
    };
}

const WITHOUT_ROWS: &[Format] = &[Table, Json, Html, View];

pub const ADD: Definition = Definition {
    subject: Subject::BookAndTables,
    is_quick: false,
    request_schema: SchemaGenerator::subschema_for::<Both<TableKeys, AddOptions>>,
    ..on_book!(AddOptions => Added, WITHOUT_ROWS, |call| {
        let mut keys = call.keys.clone();
        let options: AddOptions = keys.take_keys_of()?;
        let source = TableRequest::new(&Call { keys: &keys, ..call.clone() })?.source;
        let is_table = !matches!(source.table, TableFile::Book);
        ensure!(is_table, "table", "expected a CSV file or a workbook; `book export` writes both");
        let book = book_of(source.plant.as_ref().unwrap_or(&keys))?;
        listed(call, book.add(source.contents()?, &source.materials()?, &options)?)
    })
};

pub const RECIPES: Definition = on_book!(RecipesOptions => Recipes, &[Table, Json, Csv, Html, Batch, View], |call| {
    let (book, plant, options) = open(call)?;
    let recipes = book.recipes(&options, plant.units)?;
    let for_batching = recipes.recipes.iter().map(|each| BatchRecipe::of_revision(each, &plant.materials));
    let for_batching = for_batching.collect();
    Ok(Box::new(Listed { id: call.keys.get("id").cloned(), value: recipes, for_batching }))
});

pub const SAMPLES: Definition = on_book!(SamplesOptions => Samples, LOG.formats, |call| {
    let (book, _, options) = open(call)?;
    listed(call, book.samples(&options)?)
});

pub const DUE: Definition = on_book!(DueOptions => Due, LOG.formats, |call| {
    let (book, _, options) = open(call)?;
    listed(call, book.due(&options)?)
});

pub const WEIGHTS: Definition = Definition {
    is_quick: false,
    ..on_book!(PeriodOptions => Batching, LOG.formats, |call| {
        let (book, Plant { materials, currency, units, .. }, period) = open(call)?;
        listed(call, book.batching(&period, &materials, currency, units)?)
    })
};

pub const CORRECT: Definition =
    on_book!(DecisionOptions => Decided, WITHOUT_ROWS, |call| decide(call, Action::Correct));
pub const VOID: Definition = Definition { run: |call| decide(call, Action::Void), ..CORRECT };
pub const KEEP: Definition = Definition { run: |call| decide(call, Action::Keep), ..CORRECT };

pub const UNDO: Definition = on_book!(UndoOptions => Undone, WITHOUT_ROWS, |call| {
    let (book, _, options) = open(call)?;
    listed(call, book.undo(&options)?)
});

pub const EXPORT: Definition = Definition {
    formats: &[Csv, Xlsx, Json],
    is_quick: false,
    answer_schema: SchemaGenerator::subschema_for::<IndexMap<String, Vec<IndexMap<String, Value>>>>,
    run: |call| Ok(Box::new(Export(open::<NoOptions>(call)?.0))),
    ..LOG
};

fn decide(call: &Call<'_>, action: Action) -> Result<Box<dyn Content>> {
    let (book, _, options) = open(call)?;
    listed(call, book.decide(action, &options)?)
}

pub fn book_of(plant: &Document) -> Result<Book> {
    let missing = || {
        plant.locate(Error::invalid(
            "book",
            "the plant has none; add `book = \"plant.db\"` at the top of its file",
        ))
    };
    plant.book().map(Book::reopened).ok_or_else(missing)
}

fn open<Options: DeserializeOwned + JsonSchema>(call: &Call<'_>) -> Result<(Book, Plant, Options)> {
    let mut keys = call.keys.clone();
    let options = keys.take_keys_of()?;
    let own =
        keys.keys::<BookKeys>()?.plant.map(|plant| plant.load(keys.resolver())).transpose()?;
    let plant = own.as_ref().unwrap_or(&call.base.document);
    Ok((book_of(plant)?, plant.plant()?, options))
}

#[derive(Serialize)]
struct Listed<T> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Value>,
    #[serde(flatten)]
    value: T,
    #[serde(skip)]
    for_batching: Result<Vec<BatchRecipe>>,
}

pub fn listed<T: Listing + Serialize + Send + Sync + 'static>(
    call: &Call<'_>,
    value: T,
) -> Result<Box<dyn Content>> {
    Ok(Box::new(Listed { id: call.keys.get("id").cloned(), value, for_batching: Ok(Vec::new()) }))
}

impl<T: Listing + Serialize + Send + Sync + 'static> Content for Listed<T> {
    fn write(&self, format: Format, output: Output<'_>) -> Result<()> {
        match format {
            Json => output.json(self),
            Csv => output.bytes(CsvRows::of(
                self.value.sheets().into_iter().take(1).flat_map(Sheet::into_rows),
            )),
            _ => Err(format.not_built()),
        }
    }

    #[cfg(feature = "report")]
    fn report(&self) -> Result<Report> {
        Ok(Report::of_listing(&self.value))
    }

    fn shortfall(&self) -> Option<String> {
        self.value.shortfall()
    }

    fn for_batching(&self) -> Result<Vec<BatchRecipe>> {
        self.for_batching.clone()
    }
}

/// A book that is read as it is written out.
struct Export(Book);

impl Content for Export {
    fn write(&self, format: Format, output: Output<'_>) -> Result<()> {
        let sheets = self.0.export(format == Csv)?;
        match format {
            Csv => output.bytes(CsvRows::of(sheets.into_iter().flat_map(Sheet::into_rows))),
            Json => output.json(&IndexMap::<_, _>::from_iter(
                sheets.iter().map(|sheet| (sheet.name.to_lowercase(), sheet.objects())),
            )),
            #[cfg(feature = "spreadsheet")]
            Xlsx => output.bytes(crate::sheet::workbook(sheets)?),
            _ => Err(format.not_built()),
        }
    }

    #[cfg(feature = "report")]
    fn report(&self) -> Result<Report> {
        Err(Table.not_built())
    }
}
