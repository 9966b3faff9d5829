//! Laboratory tables, as they are saved, into test results.

mod condition;
mod context;
mod dates;
mod grid;
mod header;
mod mapping;
mod named;
mod numbers;
mod options;

mod question;

mod table;
mod titles;

pub(crate) use context::{Context, Purpose};

pub(crate) use grid::LARGEST_TABLE;
pub(crate) use named::NamedTable;
pub(crate) use numbers::is_number;
pub use options::{DateOrder, TableOptions};
pub use question::{Choice, Question};
pub use table::{LabRow, LabTable, Reading};

pub use crate::record::{
    ColumnUse, Detail, Fresh, FreshBatch, Keep, LeftOut, NamedMass, Observation, Register,
    StrengthTest, Suspicion, TestedMix, Usable,
};

use crate::error::{Error, ErrorKind};

/// A table that cannot be read with certainty.
fn unclear(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Invalid, message)
}
