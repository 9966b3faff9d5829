//! What can be asked of an engine.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::commands::Command;
use super::definition::Progress;
use super::format::Format;
use super::tables::TableSource;
use crate::error::Result;
use crate::model::Model;
use crate::spec::Document;
use crate::text::Files;

/// A piece of work for an [`Engine`](crate::Engine).
#[derive(Clone)]
pub struct Request {
    /// What to do.
    pub command: Command,
    /// A spec, whose keys go over those of the engine's base, or the keys of a request on a table.
    pub keys: Document,
    /// The format that is wanted, so that one that the command lacks is refused before the work.
    pub format: Option<Format>,
    /// The file that lays out the format `batch`.
    pub template: Option<PathBuf>,
    /// A model that is already loaded, in place of the one that the keys or the base name.
    pub model: Option<Model>,
    /// A table, in place of the keys `table`, `options`, `plant` and `recipes`.
    pub table: Option<TableSource>,
    /// Is told each share of a study or of training as it is done, from any thread.
    pub progress: Option<Progress>,
    /// Once this is set, a design gives its best recipe so far, and a study an error. The engine
    /// sets it itself when a study passes the time limit.
    pub cancel: Option<Arc<AtomicBool>>,
    /// The time for a whole study, where that is more than the engine's limit for each design.
    pub(crate) longest_study: Option<Duration>,
}

impl Request {
    /// A request with nothing but its keys.
    pub fn new(command: Command, keys: Document) -> Self {
        Self {
            command,
            keys,
            format: None,
            template: None,
            model: None,
            table: None,
            progress: None,
            cancel: None,
            longest_study: None,
        }
    }

    /// Reads a request from JSON or TOML, which may have the keys `command`, `format` and `template`. A
    /// `command` that is given here goes before the text's, and without either it is a design.
    ///
    /// # Errors
    /// The text is at fault, or a file that it names.
    pub fn parse(command: Option<Command>, text: &str, files: &Files) -> Result<Self> {
        Self::from_keys(command, Document::parse_with(text, files)?)
    }

    pub(crate) fn from_keys(command: Option<Command>, mut keys: Document) -> Result<Self> {
        let (named, format) = (keys.take("command")?, keys.take("format")?);
        let template =
            keys.take::<PathBuf>("template")?.map(|name| keys.resolver().path(name)).transpose()?;
        Ok(Self {
            format,
            template,
            ..Self::new(command.or(named).unwrap_or(Command::Design), keys)
        })
    }

    /// The files that it names, which a result must not be written over. A study's cases may name
    /// [more](crate::Answer::files).
    pub fn files(&self) -> Vec<PathBuf> {
        let mut files = self.own_files();
        files.extend(self.plants().iter().flat_map(Document::files));
        files.into_iter().chain(self.keys.files()).chain(self.template.clone()).collect()
    }

    fn own_files(&self) -> Vec<PathBuf> {
        let of_key = self
            .keys
            .get("plant")
            .and_then(|plant| self.keys.resolver().path(plant.as_str()?).ok());
        self.table.iter().flat_map(TableSource::files).chain(of_key).collect()
    }

    /// Those that stand in a key, or in place of a table. Each may have a book.
    pub(super) fn plants(&self) -> Vec<Document> {
        let mut files = self.own_files();
        files.retain(|file| crate::standards::Standard::is_file(&file.to_string_lossy()));
        files.iter().filter_map(|file| Document::read(file).ok()).collect()
    }
}
