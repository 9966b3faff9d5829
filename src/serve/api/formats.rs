//! An answer in the format that was asked for.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::design::Design;
use crate::engine::Answer;
use crate::erp::{Bill, Layout};
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::report::{Headline, Report};
use crate::serve::reply::{CSV, HTML, JSON, Reply, json, reply};

/// `json`, `html`, `csv`, `xlsx`, `submittal` and the three bills of materials are as on the command
/// line. `ticket` is a page with the batch ticket alone. `model` is the file of a fitted model.
/// `view` is what the app shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Json,
    View,
    Html,
    Ticket,
    Submittal,
    Csv,
    Xlsx,
    Bom,
    Odoo,
    Erpnext,
    Model,
}

impl Format {
    pub fn layout(self) -> Option<Layout> {
        match self {
            Self::Bom => Some(Layout::Plain),
            Self::Odoo => Some(Layout::Odoo),
            Self::Erpnext => Some(Layout::ErpNext),
            _ => None,
        }
    }
}

/// An answer with its report.
#[derive(Serialize, JsonSchema)]
pub struct View<'a> {
    /// The command's JSON. A study has none here, since it may be large.
    #[schemars(with = "serde_json::Value")]
    answer: Option<&'a Answer>,
    /// The report, as a part of a page.
    html: String,
    #[serde(flatten)]
    headline: Headline,
}

impl<'a> View<'a> {
    fn of(answer: &'a Answer) -> Self {
        let headline = match answer {
            Answer::Design(design) => design.headline(),
            _ => Headline::default(),
        };
        let html = answer.report().to_fragment();
        Self {
            answer: Some(answer).filter(|_| !matches!(answer, Answer::Study(_))),
            html,
            headline,
        }
    }
}

pub fn render(answer: &Answer, format: Format) -> Result<Reply> {
    let page = |report: Report| reply(HTML, report.to_html());
    Ok(match (format, answer) {
        (Format::Json, _) => reply(JSON, answer.to_json()),
        (Format::Html, _) => page(answer.report()),
        (Format::View, _) => json(&View::of(answer)),
        (_, Answer::Design(design)) => of_design(design, format)?,
        (Format::Csv, _) => reply(CSV, answer.to_csv().ok_or_else(not_offered)?),
        (Format::Model, _) => reply(JSON, answer.model().ok_or_else(not_offered)?.to_json()),
        _ => return Err(not_offered()),
    })
}

fn of_design(design: &Design, format: Format) -> Result<Reply> {
    // An empty bill or ticket would pass for a recipe that needs nothing.
    ensure!(design.status.is_success(), "format", "{}", design.shortfall());
    match (format, format.layout()) {
        (_, Some(layout)) => Ok(reply(CSV, Bill::new(&design.product(), design).to_csv(layout))),
        (Format::Ticket, _) => {
            ensure!(design.ticket.is_some(), "batch.volume", "a ticket needs this key");
            Ok(reply(HTML, Report::ticket(design).to_html()))
        }
        (Format::Submittal, _) => {
            let page = Report::submittal(design);
            Ok(reply(
                HTML,
                page.ok_or_else(|| Error::invalid("brief", "a submittal cannot be brief"))?
                    .to_html(),
            ))
        }
        (Format::Csv, _) => {
            let mut text = Vec::new();
            design.write_csv(&mut text).map_err(|error| Error::new(ErrorKind::Internal, error))?;
            Ok(reply(CSV, text))
        }
        _ => Err(not_offered()),
    }
}

pub fn not_offered() -> Error {
    Error::invalid("format", "this command does not write that format")
}
