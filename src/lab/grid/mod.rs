//! Opens a CSV file or a workbook as grids of text.

mod cells;
mod delimited;
#[cfg(feature = "spreadsheet")]
mod ods;
#[cfg(feature = "spreadsheet")]
mod workbook;

pub use cells::{ALL_SHEETS, Grid, HEADER_SEARCH, LARGEST_TABLE, Part, several_sheets};

use crate::error::{Result, ensure_at_most};
use cells::Score;

impl Grid {
    /// A text, split in the way with the best `score`; or the sheet that is named, or else each
    /// visible sheet that holds a table.
    pub fn from_bytes(
        name: &str,
        bytes: &[u8],
        sheet: Option<&str>,
        score: Score<'_>,
    ) -> Result<Vec<Self>> {
        ensure_at_most("bytes", bytes.len(), LARGEST_TABLE)?;
        let is_workbook =
            bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0");
        let mut grids = match is_workbook {
            true => workbook::read(bytes, sheet, score)?,
            false => vec![Self { parts: vec![Part::default()], ..delimited::read(bytes, score)? }],
        };
        grids.iter_mut().for_each(|grid| grid.parts[0].file = name.to_owned());
        Ok(grids)
    }
}

#[cfg(not(feature = "spreadsheet"))]
mod workbook {
    use super::{Grid, Result, Score};
    use crate::error::{Error, ErrorKind};

    pub fn read(_: &[u8], _: Option<&str>, _: Score<'_>) -> Result<Vec<Grid>> {
        let message =
            "this build reads no workbooks; turn on the feature `spreadsheet`, or save as CSV";
        Err(Error::new(ErrorKind::Syntax, message))
    }
}
