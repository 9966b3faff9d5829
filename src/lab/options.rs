//! What a user can tell the reader where a table does not say.

use serde::de::{Deserialize, Deserializer, Error as _};
use serde_json::Value;

use crate::concrete::Specimen;
use crate::record::Keep;
use crate::text::{Wording, named, one_or_many, text_or_number};

named! {
    /// How to read a date such as 01/02/2024.
    DateOrder, "order of dates" {
        /// Day, month, year.
        DayFirst = "dmy",
        /// Month, day, year.
        MonthFirst = "mdy",
    }
}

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
    /// The sheet of a workbook, by its name or its number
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
    /// The age in days of every result, for a table that gives none [default: 28]
    #[cfg_attr(feature = "cli", arg(long, value_name = "DAYS"))]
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
        Self { units: self.units.clone(), wording: self.wording, ..Self::default() }
    }
}

/// A list, or one item, which may hold commas.
fn one_or_list<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<String>, D::Error> {
    match Value::deserialize(source)? {
        Value::String(one) => Ok(vec![one]),
        list => Vec::deserialize(list).map_err(D::Error::custom),
    }
}
