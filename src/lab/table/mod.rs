//! Tables whose columns are settled, and their rows as records.

mod cells;
mod dates;
mod layout;
mod mixes;
mod reading;
mod rows;
mod samples;
mod several;
mod specimens;
mod water;
mod weighing;

use std::path::Path;

pub use layout::{LabTable, TableKind};
pub use mixes::LabRow;
pub use reading::Reading;
pub(crate) use samples::NO_STRENGTH;
pub use several::LabTables;

use super::context::Context;
use super::grid::LARGEST_TABLE;
use super::options::TableOptions;
use crate::error::Result;
use crate::record::{Register, Usable};
use crate::text::read_bytes;

impl LabTable {
    /// Reads a file.
    ///
    /// # Errors
    /// It cannot be read, or it is not certain what a column holds. The message has every
    /// question, each with the option that settles it.
    pub fn read(path: impl AsRef<Path>, options: &TableOptions) -> Result<Self> {
        let path = path.as_ref();
        let bytes = read_bytes(path, LARGEST_TABLE as u64)?;
        Self::from_bytes(&path.display().to_string(), &bytes, options)
    }

    /// Reads the bytes of a file. `name` stands for it in messages.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn from_bytes(name: &str, bytes: &[u8], options: &TableOptions) -> Result<Self> {
        LabTables::examine(&[(name, bytes)], options, &Context::default())?.certain()?.only()
    }

    /// Every sample, as it was recorded.
    pub fn register(&self) -> Register {
        samples::register(std::slice::from_ref(self))
    }

    /// The results that can be used, and the rows that cannot, each with its reason.
    ///
    /// # Errors
    /// The table has neither a strength nor a measurement of fresh concrete that can be used.
    pub fn usable(&self) -> Result<Usable> {
        reading::certainly_usable(std::slice::from_ref(self))
    }
}
