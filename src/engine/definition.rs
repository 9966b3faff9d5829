//! All that the interfaces need to know of a command, and all that a command is given.

use std::sync::Arc;
use std::time::Duration;

use schemars::{Schema, SchemaGenerator};

use super::base::BaseSpec;
use super::content::Content;
use super::format::Format;
use super::tables::TableSource;
use crate::error::Result;
use crate::model::Model;
use crate::spec::{Allowance, Document};

/// Is told each share of the whole work as it is done, from any thread.
pub type Progress = Arc<dyn Fn(f64) + Send + Sync>;

/// What a command works on, and so what its first argument is on the command line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// A spec.
    Spec,
    /// A laboratory table.
    Table,
    /// A model.
    Model,
    /// A plant with a book.
    Book,
    /// A plant with a book, and tables.
    BookAndTables,
}

pub struct Definition {
    pub subject: Subject,
    /// Its own flags, beside those of its subject. The id of each is the key that it sets.
    #[cfg(feature = "cli")]
    pub flags: fn() -> Vec<clap::Arg>,
    pub formats: &'static [Format],
    /// Whether it takes milliseconds, so that a server does not queue it behind long work.
    pub is_quick: bool,
    pub request_schema: fn(&mut SchemaGenerator) -> Schema,
    pub answer_schema: fn(&mut SchemaGenerator) -> Schema,
    /// A request in TOML that is answered in any folder. Empty where none is short.
    pub example: &'static str,
    pub run: fn(&Call<'_>) -> Result<Box<dyn Content>>,
}

/// A request, with what its engine adds to it.
#[derive(Clone)]
pub struct Call<'a> {
    pub base: &'a BaseSpec,
    pub keys: &'a Document,
    pub format: Option<Format>,
    pub model: Option<&'a Model>,
    pub table: Option<&'a TableSource>,
    pub allowance: Allowance,
    pub longest_study: Option<Duration>,
    pub progress: Progress,
}
