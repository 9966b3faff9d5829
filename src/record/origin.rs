//! What is remembered of the table that records came from.

use schemars::JsonSchema;
use serde::Serialize;

use crate::text::named;

named! {
    /// Why a result is not trusted.
    Suspicion, "kind of suspect" {
        /// Its specimens range over more than 15 % of their mean.
        Specimens = "specimens_disagree",
        /// An earlier row has its ticket, and a result at the same age.
        RepeatedTicket = "repeated_ticket",
        /// It is ten times what it should be, or a tenth.
        DecimalPoint = "decimal_point",
        /// It is far from the other results of its mix.
        Outlier = "far_from_its_mix",
        /// Its masses are far from those of its code.
        Masses = "masses_of_another_mix",
    }
}

/// A row that gives no result, or a result that is not trusted.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct LeftOut {
    /// Its file or sheet, where several are read as one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<String>,
    /// Its line there.
    pub line: usize,
    /// In a book, its ticket or else its id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticket: Option<String>,
    /// Why.
    pub reason: String,
    /// What is suspect about it, if it is a result that the option `keep` would put back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suspect: Option<Suspicion>,
}

impl LeftOut {
    pub(crate) fn new(line: usize, reason: impl Into<String>) -> Self {
        Self { part: None, line, ticket: None, reason: reason.into(), suspect: None }
    }

    /// Its line, with its file or sheet if there are several.
    pub fn place(&self) -> String {
        if let Some(ticket) = &self.ticket {
            return format!("ticket {ticket}");
        }
        let part = self.part.as_ref().map(|part| format!(" of {part}"));
        format!("line {}{}", self.line, part.unwrap_or_default())
    }
}

impl std::fmt::Display for LeftOut {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}: {}", self.place(), self.reason)
    }
}

/// What one column was taken for.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ColumnUse {
    /// Its header.
    pub header: String,
    /// What it holds, with its unit. None if it is not used.
    pub used_as: Option<String>,
    /// The same as the option `column` would say it: `fly_ash`, `strength`, `ignore`.
    pub name: String,
    /// Its first few cells that are not empty.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<String>,
}
