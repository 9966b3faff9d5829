//! What a user can tell the reader where a table does not say.

use std::fmt;
use std::str::FromStr;

use serde::de::{Deserialize, Deserializer, Error as _};
use serde_json::Value;

use super::dates::DateOrder;
use crate::concrete::Specimen;
use crate::record::Keep;
use crate::record::plausibility::CURING;
use crate::text::{Wording, fold, number, one_or_many, parse_number, spelled, text_or_number};

/// Settles what a table leaves open. The default settles nothing.
#[derive(Clone, Debug, Default, serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Reading the table", about = None, long_about = None))]
#[non_exhaustive]
pub struct TableOptions {
    /// What a column holds, by its header or its number: FA=fine_aggregate, 7=ignore; repeatable
    #[cfg_attr(feature = "cli", arg(long, value_name = "HEADER=NAME"))]
    #[serde(deserialize_with = "one_or_list")]
    pub column: Vec<String>,
    /// Names for all the columns of a table that has no header; - skips one
    #[cfg_attr(
        feature = "cli",
        arg(long, value_delimiter = ',', value_name = "NAMES", allow_hyphen_values = true)
    )]
    #[serde(deserialize_with = "one_or_many")]
    pub columns: Vec<String>,
    /// Units for columns whose headers give none: us, lb/yd3, psi, kg/cm2, in, or % for admixtures
    #[cfg_attr(feature = "cli", arg(long, value_delimiter = ','))]
    #[serde(deserialize_with = "one_or_many")]
    pub units: Vec<String>,
    /// The sheet of a workbook, by its name or its number, or all
    #[cfg_attr(feature = "cli", arg(long))]
    #[serde(deserialize_with = "text_or_number")]
    pub sheet: Option<String>,
    /// Keep only some rows: "Source=1", "age>=28", "date>=2026-09-15", "line!=44"; repeatable
    #[cfg_attr(
        feature = "cli",
        arg(long = "where", visible_alias = "filter", value_name = "CONDITION")
    )]
    #[serde(rename = "where", deserialize_with = "one_or_list")]
    pub filters: Vec<String>,
    /// What the strengths were measured on: cube or cylinder
    #[cfg_attr(feature = "cli", arg(long))]
    pub specimen: Option<Specimen>,
    /// The specimens' edge or diameter, for a table that gives none [default: 150]
    #[cfg_attr(feature = "cli", arg(long, value_name = "MM"))]
    #[serde(deserialize_with = "number")]
    #[schemars(with = "Option<f64>")]
    pub specimen_size: Option<f64>,
    /// How the specimens were kept, for a table that does not say: wet, dry, or a temperature in °C
    #[cfg_attr(feature = "cli", arg(long, allow_negative_numbers = true))]
    pub curing: Option<Curing>,
    /// The aggregate's moisture, if the water is only what was added: the sand's %, HEADER=%, or columns; 0 if the water is the effective water
    #[cfg_attr(feature = "cli", arg(long, value_name = "PERCENT"))]
    #[serde(deserialize_with = "one_or_list")]
    pub moisture: Vec<String>,
    /// The age in days of every result, for a table that gives none [default: 28]
    #[cfg_attr(feature = "cli", arg(long, value_name = "DAYS"))]
    #[serde(deserialize_with = "number")]
    #[schemars(with = "Option<f64>")]
    pub age: Option<f64>,
    /// The order of dates such as 01/02/2024: dmy or mdy
    #[cfg_attr(feature = "cli", arg(long, value_name = "ORDER"))]
    pub dates: Option<DateOrder>,
    /// Put suspect results back: their lines, their tickets as ticket=5001, or all
    #[cfg_attr(feature = "cli", arg(long, value_delimiter = ',', value_name = "LINES"))]
    #[serde(deserialize_with = "one_or_many")]
    pub keep: Vec<Keep>,
    #[cfg_attr(feature = "cli", arg(skip = Wording::Flags))]
    #[serde(skip)]
    pub(crate) wording: Wording,
}

impl TableOptions {
    /// The options that also hold for the list of recipes beside a table.
    pub(crate) fn for_recipes(&self) -> Self {
        let Self { wording, dates, .. } = *self;
        Self { units: self.units.clone(), dates, wording, ..Self::default() }
    }

    /// The same, with earlier answers to what these leave open.
    pub fn recalling(&self, answers: &Answers) -> Self {
        Self {
            column: [&answers.column[..], &self.column].concat(),
            units: [&self.units[..], &answers.units].concat(),
            specimen: self.specimen.or(answers.specimen),
            specimen_size: self.specimen_size.or(answers.specimen_size),
            curing: self.curing.or(answers.curing),
            moisture: if self.moisture.is_empty() { &answers.moisture } else { &self.moisture }
                .clone(),
            age: self.age.or(answers.age),
            dates: self.dates.or(answers.dates),
            ..self.clone()
        }
    }
}

/// A list, or one item, which may hold commas.
fn one_or_list<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<String>, D::Error> {
    match Value::deserialize(source)? {
        Value::String(one) => Ok(vec![one]),
        Value::Number(one) => Ok(vec![one.to_string()]),
        list => Vec::deserialize(list).map_err(D::Error::custom),
    }
}

/// What was settled for a table, and holds for the next one with its headers. Each key is the
/// [option](TableOptions) of that name.
#[derive(
    Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema,
)]
#[serde(deny_unknown_fields, default)]
pub struct Answers {
    pub(super) column: Vec<String>,
    pub(super) units: Vec<String>,
    pub(super) specimen: Option<Specimen>,
    pub(super) specimen_size: Option<f64>,
    pub(super) curing: Option<Curing>,
    pub(super) moisture: Vec<String>,
    pub(super) age: Option<f64>,
    pub(super) dates: Option<DateOrder>,
}

impl Answers {
    /// For a table whose columns are numbered on from those of others.
    pub(super) fn counted_from(&self, offset: Option<usize>) -> Self {
        let shifted = |answer: &String| {
            let (number, name) = answer.split_once('=')?;
            Some(format!("{}={name}", number.parse::<usize>().ok()?.checked_add(offset?)?))
        };
        let column = self.column.iter().map(|answer| shifted(answer).unwrap_or(answer.clone()));
        Self { column: column.collect(), ..self.clone() }
    }
}

/// How specimens were kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Curing {
    /// As the standard asks: in water or in fog, at about 20 °C.
    Wet,
    /// In air after their first week.
    Dry,
    /// Wet, at this many °C.
    At(f64),
}

impl FromStr for Curing {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match (fold(text).as_str(), parse_number(text)) {
            ("wet", _) => Ok(Self::Wet),
            ("dry", _) => Ok(Self::Dry),
            (_, Ok(celsius)) if CURING.contains(&celsius) => Ok(Self::At(celsius)),
            _ => Err(format!("expected wet, dry, or -20 to 100 °C, found `{text}`")),
        }
    }
}

impl fmt::Display for Curing {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Wet => out.write_str("wet"),
            Self::Dry => out.write_str("dry"),
            Self::At(celsius) => celsius.fmt(out),
        }
    }
}

spelled!(Curing, "wet, dry, or a temperature in °C.");
