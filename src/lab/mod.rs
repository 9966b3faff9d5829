//! Laboratory tables, as they are saved, into [records](crate::record).

mod condition;
mod context;
mod dates;
mod grid;
mod header;
mod mapping;
mod material_tests;
mod named;
mod numbers;
mod options;
mod question;
mod table;
mod titles;

pub(crate) use context::{Context, Purpose};
pub use dates::DateOrder;
pub(crate) use dates::date_in;
pub(crate) use grid::LARGEST_TABLE;
pub use material_tests::MaterialTest;
pub(crate) use named::NamedTable;
pub(crate) use numbers::is_number;
pub use options::{Answers, Curing, TableOptions};
pub use question::{Choice, Question};
pub(crate) use table::NO_STRENGTH;
pub use table::{LabRow, LabTable, LabTables, Reading, TableKind};

pub use crate::record::{
    ColumnUse, Detail, Fresh, FreshBatch, Keep, LeftOut, NamedMass, Observation, Register,
    StrengthTest, Suspicion, TestedMix, Usable,
};
