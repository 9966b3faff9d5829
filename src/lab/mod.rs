//! Laboratory tables, as they are saved, into test results.

mod ages;
mod condition;
mod grid;
mod header;
mod mapping;
mod named;
mod numbers;
mod options;
mod plausibility;
mod register;
mod table;
mod titles;

pub(crate) use named::NamedTable;
pub(crate) use numbers::is_number;
pub use options::{DateOrder, TableOptions};
pub use register::{
    Detail, Fresh, FreshBatch, LeftOut, NamedMass, Observation, Register, StrengthTest, TestedMix,
    Usable,
};
pub use table::{ColumnUse, LabRow, LabTable};

use crate::error::{Error, ErrorKind};

/// A table that cannot be read with certainty.
fn unclear(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Invalid, message)
}
