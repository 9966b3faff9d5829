//! The suspect results that a user vouches for.

use std::fmt;
use std::str::FromStr;

use super::sample::SampleId;
use crate::text::{fold, spelled};

/// Suspect results that are to be used all the same.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Keep {
    /// Every one.
    All,
    /// Those on a line of the file or, if no sample stands there, of the ticket with that number.
    Line(usize),
    /// Those of a ticket. One that is a number is written `ticket=5001`.
    Ticket(String),
    /// Those of one sample.
    Sample(SampleId),
    /// One of those, by the bits of its age. Only a book says so.
    Result(SampleId, u64),
    /// Those that contradict the recipe of a code, written `recipe=RC35`.
    Recipe(String),
}

impl FromStr for Keep {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let ticket = text.strip_prefix("ticket=").unwrap_or(text);
        match (text.parse(), text.parse()) {
            (Ok(line), _) => Ok(Self::Line(line)),
            (_, Ok(id)) => Ok(Self::Sample(id)),
            _ if let Some(code) = text.strip_prefix("recipe=") => Ok(Self::Recipe(code.to_owned())),
            _ if fold(text) == "all" => Ok(Self::All),
            _ if ticket.is_empty() => Err("expected a line, a ticket, an id or all".to_owned()),
            _ => Ok(Self::Ticket(ticket.to_owned())),
        }
    }
}

impl fmt::Display for Keep {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::All => out.write_str("all"),
            Self::Line(line) => line.fmt(out),
            Self::Ticket(ticket) => write!(out, "ticket={ticket}"),
            Self::Sample(id) | Self::Result(id, _) => id.fmt(out),
            Self::Recipe(code) => write!(out, "recipe={code}"),
        }
    }
}

spelled!(
    Keep,
    "The number of a line, \"ticket=5001\", a sample's id, \"recipe=CODE\", or \"all\"."
);
