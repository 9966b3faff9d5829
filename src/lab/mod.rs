//! Laboratory tables, as they are saved, into test results.

mod condition;
pub(crate) mod context;
mod dates;
mod grid;
mod header;
mod mapping;
mod named;
mod numbers;
mod options;
mod plausibility;
mod question;
mod register;
mod table;
mod titles;

pub(crate) use context::{Context, Purpose};
pub(crate) use dates::days_between;
pub(crate) use grid::LARGEST_TABLE;
pub(crate) use named::NamedTable;
pub(crate) use numbers::{is_number, upper_median};
pub use options::{DateOrder, Keep, TableOptions};
pub use question::{Choice, Question};
pub(crate) use register::Suspect;
pub use register::{
    Detail, Fresh, FreshBatch, LeftOut, NamedMass, Observation, Register, StrengthTest, Suspicion,
    TestedMix, Usable,
};
pub use table::{ColumnUse, LabRow, LabTable, Reading};

use crate::error::{Error, ErrorKind};

/// A table that cannot be read with certainty.
fn unclear(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Invalid, message)
}
