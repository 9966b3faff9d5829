//! The formats that an answer can be written in.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::erp::Layout;
use crate::error::{Error, Result, ensure};
use crate::text::typed;

/// What an [`Answer`](crate::Answer) is written as. Each [`Command`](crate::Command) has some of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// Text for a terminal
    Table,
    /// Every figure, in SI
    Json,
    /// Rows for a spreadsheet
    Csv,
    /// A page to print
    Html,
    /// A page for the client, with no price in it
    Submittal,
    /// A page with the batch ticket alone
    Ticket,
    /// A workbook
    Xlsx,
    /// A bill of materials as plain CSV
    Bom,
    /// A bill of materials for Odoo up to version 19
    Odoo,
    /// The same from version 20 on
    Odoo20,
    /// A bill of materials for ERPNext
    Erpnext,
    /// The file of a fitted model
    Model,
    /// Recipes for a batching computer, through a template of your own
    Batch,
    /// The JSON with its report, for the web app
    View,
}

impl Format {
    /// As for HTTP's `Content-Type`.
    pub const fn media_type(self) -> &'static str {
        match self {
            Self::Table | Self::Batch => "text/plain; charset=utf-8",
            Self::Json | Self::Model | Self::View => "application/json",
            Self::Csv | Self::Bom | Self::Odoo | Self::Odoo20 | Self::Erpnext => {
                "text/csv; charset=utf-8"
            }
            Self::Html | Self::Submittal | Self::Ticket => "text/html; charset=utf-8",
            Self::Xlsx => "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        }
    }

    /// Its columns, if it is a bill of materials.
    pub(super) fn layout(self) -> Option<Layout> {
        match self {
            Self::Bom => Some(Layout::Plain),
            Self::Odoo => Some(Layout::Odoo { is_20: false }),
            Self::Odoo20 => Some(Layout::Odoo { is_20: true }),
            Self::Erpnext => Some(Layout::ErpNext),
            _ => None,
        }
    }

    pub(super) fn require_among(self, offered: &[Self]) -> Result<()> {
        let names = || Vec::from_iter(offered.iter().map(Self::to_string)).join(" or ");
        ensure!(offered.contains(&self), "format", "this command writes {}", names());
        Ok(())
    }

    pub(super) fn not_built(self) -> Error {
        Error::invalid("format", format!("`{self}` needs the features `report` and `spreadsheet`"))
    }
}

impl fmt::Display for Format {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        typed(&name.to_lowercase().into()).map_err(|error| error.under("format"))
    }
}
