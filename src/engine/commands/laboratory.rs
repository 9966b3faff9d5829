//! The commands on a laboratory table, and a model's card.

use schemars::{JsonSchema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::book::Both;
use crate::control::Control;
use crate::engine::content::{Content, Output};
use crate::engine::definition::{Call, Definition, Subject};
#[cfg(feature = "cli")]
use crate::engine::flags;
use crate::engine::format::Format::{self, Csv, Html, Json, Table, View};
use crate::engine::table_keys::{ModelKeys, TableKeys, TableRequest};
use crate::error::Result;
use crate::lab::{LabTable, Purpose, Reading};
use crate::model::{Model, RowPrediction};
#[cfg(feature = "report")]
use crate::report::Report;

crate::text::named! {
    /// What a table is read for.
    ReadingPurpose, "purpose" {
        /// A model, which needs masses.
        Calibration = "calibration",
        /// Production control.
        Control = "control",
        /// The plant's book, which takes whatever it holds.
        Book = "book",
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
struct ReadingOptions {
    /// Ask what calibration, control or book would ask [default: calibration]
    #[cfg_attr(feature = "cli", arg(long))]
    purpose: Option<ReadingPurpose>,
}

pub const TABLE: Definition = Definition {
    subject: Subject::Table,
    #[cfg(feature = "cli")]
    flags: flags::at_top::<ReadingOptions>,
    formats: &[Table, Json, Html, View],
    is_quick: false,
    request_schema: SchemaGenerator::subschema_for::<Both<TableKeys, ReadingOptions>>,
    answer_schema: SchemaGenerator::subschema_for::<Reading>,
    example: r#"table.text = "class,cement,water,sand,gravel,cube strength\nC25/30,320,175,760,1090,41.5""#,
    run: |call| {
        let mut keys = call.keys.clone();
        let purpose = match keys.take_keys_of::<ReadingOptions>()?.purpose {
            None | Some(ReadingPurpose::Calibration) => Purpose::Results,
            Some(ReadingPurpose::Control) => Purpose::Control,
            Some(ReadingPurpose::Book) => Purpose::Records,
        };
        let source = TableRequest::new(&Call { keys: &keys, ..call.clone() })?.source;
        Found::new(call, source.reading_for(purpose)?).boxed()
    },
};

pub const EVALUATE: Definition = Definition {
    #[cfg(feature = "cli")]
    flags: flags::model,
    request_schema: SchemaGenerator::subschema_for::<TableKeys>,
    answer_schema: SchemaGenerator::subschema_for::<Map<String, Value>>,
    run: |call| {
        let request = TableRequest::new(call)?;
        Found::new(call, request.source.evaluate(&request.model(call)?)?).boxed()
    },
    ..TABLE
};

pub const PREDICT: Definition = Definition {
    formats: &[Table, Json, Csv, Html, View],
    run: |call| {
        let request = TableRequest::new(call)?;
        let model = request.model(call)?;
        let table = request.source.mixes(&model)?;
        model.require_columns(&table)?;
        Ok(Box::new(Predictions { id: call.keys.get("id").cloned(), table, model }))
    },
    ..EVALUATE
};

pub const CALIBRATE: Definition = Definition {
    #[cfg(feature = "cli")]
    flags: || [flags::model(), flags::provenance()].concat(),
    formats: &[Table, Json, Html, Format::Model, View],
    run: |call| {
        let request = TableRequest::new(call)?;
        let calibrated =
            request.source.calibrate(&request.uncalibrated(call)?, &request.training)?;
        Found { model: Some(calibrated.model.clone()), ..Found::new(call, calibrated) }.boxed()
    },
    ..EVALUATE
};

pub const TRAIN: Definition = Definition {
    #[cfg(feature = "cli")]
    flags: || [flags::method(), flags::provenance()].concat(),
    example: "",
    run: |call| {
        let TableRequest { source, training, .. } = TableRequest::new(call)?;
        let allowance = call.allowance.stoppable();
        let progress = |share: f64| {
            (call.progress)(share);
            (!allowance.is_cancelled()).then_some(())
        };
        let train = || source.train_while(&training, &progress);
        let trained = allowance.keep_to(call.longest_study, "training", train)?;
        Found { model: Some(trained.model.clone()), ..Found::new(call, trained) }.boxed()
    },
    ..CALIBRATE
};

pub const CONTROL: Definition = Definition {
    #[cfg(feature = "cli")]
    flags: || flags::of::<crate::control::ControlOptions>("control"),
    answer_schema: SchemaGenerator::subschema_for::<Control>,
    run: |call| {
        let TableRequest { source, control: options, .. } = TableRequest::new(call)?;
        let control = source.control(&options)?;
        let has_failure = control.mixes.iter().any(|mix| mix.conforms == Some(false));
        let cause = if has_failure {
            "a mix does not conform"
        } else {
            "conformity hangs on the stage of production"
        };
        let shortfall = (!control.conforms).then_some(cause);
        Found { shortfall, ..Found::new(call, control) }.boxed()
    },
    ..EVALUATE
};

pub const MODEL: Definition = Definition {
    subject: Subject::Model,
    request_schema: SchemaGenerator::subschema_for::<ModelKeys>,
    example: "model = 'bolomey'",
    run: |call| Found::new(call, ModelKeys::model(call)?.card()).boxed(),
    ..EVALUATE
};

/// What was found, for a command that has no format but its JSON, its report and a model's file.
#[derive(Serialize)]
struct Found<T> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Value>,
    #[serde(flatten)]
    value: T,
    /// The engine writes no file, so a reply holds the fitted model.
    #[serde(rename = "model_file", skip_serializing_if = "Option::is_none")]
    #[serde(serialize_with = "as_its_file")]
    model: Option<Model>,
    #[serde(skip)]
    shortfall: Option<&'static str>,
}

fn as_its_file<S: serde::Serializer>(
    model: &Option<Model>,
    out: S,
) -> std::result::Result<S::Ok, S::Error> {
    model.iter().find_map(|model| model.to_json().parse::<Value>().ok()).serialize(out)
}

impl<T> Found<T> {
    fn new(call: &Call<'_>, value: T) -> Self {
        Self { id: call.keys.get("id").cloned(), value, model: None, shortfall: None }
    }

    fn boxed(self) -> Result<Box<dyn Content>>
    where
        Self: Content,
    {
        Ok(Box::new(self))
    }
}

/// Stands in for the report in a build that has none.
#[cfg(not(feature = "report"))]
struct Report;

#[cfg(not(feature = "report"))]
impl<T> From<&T> for Report {
    fn from(_: &T) -> Self {
        Self
    }
}

impl<T: Serialize + Send + Sync + 'static> Content for Found<T>
where
    for<'a> &'a T: Into<Report>,
{
    fn write(&self, format: Format, output: Output<'_>) -> Result<()> {
        match (format, &self.model) {
            (Json, _) if output.is_printed => output.json(&self.value),
            (Json, _) => output.json(self),
            (Format::Model, Some(model)) => output.bytes(model.to_json()),
            _ => Err(format.not_built()),
        }
    }

    #[cfg(feature = "report")]
    fn report(&self) -> Result<Report> {
        Ok((&self.value).into())
    }

    fn shortfall(&self) -> Option<String> {
        self.shortfall.map(str::to_owned)
    }

    fn model(&self) -> Option<&Model> {
        self.model.as_ref()
    }
}

/// A table whose strengths are predicted as it is written.
pub struct Predictions {
    id: Option<Value>,
    table: LabTable,
    model: Model,
}

impl Predictions {
    pub fn rows(&self) -> Result<Vec<RowPrediction>> {
        self.model.predict_table(&self.table)
    }
}

impl Content for Predictions {
    fn write(&self, format: Format, output: Output<'_>) -> Result<()> {
        #[derive(Serialize)]
        struct Reply<'a> {
            #[serde(skip_serializing_if = "Option::is_none")]
            id: &'a Option<Value>,
            predictions: Vec<RowPrediction>,
        }
        match format {
            Csv => Ok(self.model.write_predictions(&self.table, output.to)?),
            Json if output.is_printed => output.json(&self.rows()?),
            Json => output.json(&Reply { id: &self.id, predictions: self.rows()? }),
            _ => Err(format.not_built()),
        }
    }

    #[cfg(feature = "report")]
    fn report(&self) -> Result<Report> {
        use crate::error::{Error, ErrorKind};
        /// A table or a page is laid out in memory, at over a kilobyte a row.
        const MOST_SHOWN: usize = 250_000;
        let rows = self.rows()?;
        if rows.len() > MOST_SHOWN {
            let count = rows.len();
            let message = format!(
                "there are {count} rows, and a table or page shows {MOST_SHOWN}; use --format csv"
            );
            return Err(Error::new(ErrorKind::TooLarge, message).in_file(self.table.name()));
        }
        Ok(Report::of_predictions(&self.model, &rows, self.table.units()))
    }

    /// How the table was read, which no format of predictions says.
    #[cfg(feature = "report")]
    fn remarks(&self, _: Format, _: bool) -> Vec<String> {
        let mut notes = self.table.notes();
        notes.extend(self.model.scale_note(self.table.specimen()));
        vec![Report::of_columns(self.table.name(), &self.table.columns(), &notes).to_text()]
    }
}
