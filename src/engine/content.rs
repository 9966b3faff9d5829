//! What a command found, as an answer needs it.

use std::any::Any;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use serde::Serialize;

use super::format::Format;
use crate::error::Result;
use crate::model::Model;
#[cfg(feature = "report")]
use crate::report::Report;

/// The methods that [`Answer`](crate::Answer) shares with this are described there.
pub trait Content: Any + Send + Sync {
    /// Writes JSON, or a format of its command that is not made from the report.
    fn write(&self, format: Format, output: Output<'_>) -> Result<()>;

    #[cfg(feature = "report")]
    fn report(&self) -> Result<Report>;

    fn shortfall(&self) -> Option<String> {
        None
    }

    fn remarks(&self, _format: Format, _is_on_screen: bool) -> Vec<String> {
        Vec::new()
    }

    fn files(&self) -> &[PathBuf] {
        &[]
    }

    fn cases(&self) -> Option<usize> {
        None
    }

    /// Its recipes, for the format `batch`.
    fn for_batching(&self) -> Result<Vec<crate::erp::BatchRecipe>> {
        Ok(Vec::new())
    }

    fn model(&self) -> Option<&Model> {
        None
    }
}

pub struct Output<'a> {
    pub to: &'a mut dyn Write,
    /// Whether it is for the command line, and not a reply to a program.
    pub is_printed: bool,
}

impl Output<'_> {
    pub fn bytes(self, bytes: impl AsRef<[u8]>) -> Result<()> {
        Ok(self.to.write_all(bytes.as_ref())?)
    }

    pub fn json(self, value: &impl Serialize) -> Result<()> {
        let mut to = BufWriter::new(self.to);
        if self.is_printed {
            serde_json::to_writer_pretty(&mut to, value).map_err(io::Error::from)?;
            writeln!(to)?;
        } else {
            serde_json::to_writer(&mut to, value).map_err(io::Error::from)?;
        }
        // A flush would tell the command line that whole rows have been written.
        Ok(to.into_inner().map(drop).map_err(io::IntoInnerError::into_error)?)
    }
}
