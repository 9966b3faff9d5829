//! The cells of a CSV file or of a sheet, as text.

mod delimited;
#[cfg(feature = "spreadsheet")]
mod ods;
#[cfg(feature = "spreadsheet")]
mod workbook;

use super::header::vocabulary::{Meaning, meanings, transliterated};
use super::numbers::is_number;
use super::unclear;
use crate::error::{Error, ErrorKind, Result, ensure_at_most};
use crate::text::fold;

/// Bytes: of a file, and of the text in its cells.
pub const LARGEST_TABLE: usize = 256 << 20;
const MOST_ROWS: usize = 2_000_000;
const MOST_COLUMNS: usize = 1000;
const MOST_CELLS: usize = 30_000_000;
/// The header is looked for among this many rows.
pub const HEADER_SEARCH: usize = 60;
/// With this many known headers, a grid surely holds a table.
const SURE_SCORE: usize = 3;

/// Counts the known headers in a grid.
type Score<'a> = &'a dyn Fn(&Grid) -> usize;

/// Which sheet of a workbook to read.
#[derive(Clone, Copy)]
pub enum Sheet<'a> {
    /// By its name or its number.
    Named(&'a str),
    /// The one that holds a table, with what to tell the user if several do.
    Only { remedy: &'a str },
}

/// Rows that are not empty, stored end to end.
#[derive(Debug, Default)]
pub struct Grid {
    text: String,
    cell_ends: Vec<u32>,
    rows: Vec<Row>,
    is_split_at_commas: bool,
}

#[derive(Debug)]
struct Row {
    /// Where its cells end in `cell_ends`.
    end: u32,
    line: u32,
}

impl Grid {
    /// Of the ways to split a text, or the sheets of a workbook, takes that with the best `score`.
    pub fn from_bytes(bytes: &[u8], sheet: Sheet<'_>, score: Score<'_>) -> Result<Self> {
        ensure_at_most("bytes", bytes.len(), LARGEST_TABLE)?;
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            workbook::read(bytes, sheet, score)
        } else {
            delimited::read(bytes, score)
        }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// A row's line in the file.
    pub fn line(&self, row: usize) -> usize {
        self.rows[row].line as usize
    }

    pub fn is_split_at_commas(&self) -> bool {
        self.is_split_at_commas
    }

    pub fn width(&self, row: usize) -> usize {
        self.rows[row].end as usize - self.first_cell(row)
    }

    /// Trimmed, and empty beyond the end of the row.
    pub fn cell(&self, row: usize, column: usize) -> &str {
        if column >= self.width(row) {
            return "";
        }
        let index = self.first_cell(row) + column;
        let start = index.checked_sub(1).map_or(0, |before| self.cell_ends[before]);
        &self.text[start as usize..self.cell_ends[index] as usize]
    }

    pub fn cells(&self, row: usize) -> impl Iterator<Item = &str> {
        (0..self.width(row)).map(move |column| self.cell(row, column))
    }

    pub fn count_numbers(&self, row: usize) -> usize {
        self.cells(row).filter(|cell| is_number(cell)).count()
    }

    /// Whether two rows differ at most in letter case and spacing.
    pub fn are_alike(&self, row: usize, other: usize) -> bool {
        self.cells(row).map(fold).eq(self.cells(other).map(fold))
    }

    /// Whether a row is a total or an average of those above it.
    pub fn is_summary(&self, row: usize) -> bool {
        let label = self.cells(row).find(|cell| !cell.is_empty()).unwrap_or_default();
        if !label.starts_with(char::is_alphabetic) || label.len() >= 20 {
            return false;
        }
        !label.contains(|c: char| c.is_ascii_digit())
            && meanings(fold(&transliterated(label)).trim_end_matches(':')).has(Meaning::Summary)
    }

    /// The first of the top rows to reach the best `score`.
    pub fn best_row(&self, score: impl Fn(usize) -> usize) -> usize {
        (0..self.len().min(HEADER_SEARCH)).rev().max_by_key(|&row| score(row)).unwrap_or(0)
    }

    /// Refuses the later of two headers: its rows would be read under the columns of the other.
    pub fn second_table(&self, header: usize, other: usize) -> Error {
        let message = format!(
            "a second table starts here, with other columns than on line {}; give each table its own sheet or file",
            self.line(header.min(other))
        );
        unclear(message).on_line(self.line(header.max(other)))
    }

    fn first_cell(&self, row: usize) -> usize {
        row.checked_sub(1).map_or(0, |before| self.rows[before].end as usize)
    }

    fn push_row<'a>(&mut self, line: usize, cells: impl Iterator<Item = &'a str>) -> Result<()> {
        let first = self.cell_ends.len();
        let mut end = first;
        for cell in cells.map(str::trim) {
            ensure_no_more("bytes of text", self.text.len() + cell.len(), LARGEST_TABLE)?;
            self.text.push_str(cell);
            self.cell_ends.push(self.text.len() as u32);
            if !cell.is_empty() {
                end = self.cell_ends.len();
            }
        }
        self.cell_ends.truncate(end);
        ensure_width(end - first, line)?;
        if end > first {
            self.rows.push(Row { end: end as u32, line: line as u32 });
        }
        ensure_no_more("cells", end, MOST_CELLS)?;
        ensure_no_more("rows", self.rows.len(), MOST_ROWS)
    }
}

fn ensure_width(columns: usize, line: usize) -> Result<()> {
    ensure_at_most("columns", columns, MOST_COLUMNS).map_err(|error| error.on_line(line))
}

/// Refuses a count that has just passed its limit, and whose end is not known.
fn ensure_no_more(what: &str, count: usize, limit: usize) -> Result<()> {
    if count > limit {
        let message = format!("there are more {what} than the limit of {limit}");
        return Err(Error::new(ErrorKind::TooLarge, message));
    }
    Ok(())
}

#[cfg(not(feature = "spreadsheet"))]
mod workbook {
    use super::*;

    pub fn read(_: &[u8], _: Sheet<'_>, _: Score<'_>) -> Result<Grid> {
        let message =
            "this build reads no workbooks; turn on the feature `spreadsheet`, or save as CSV";
        Err(Error::new(ErrorKind::Syntax, message))
    }
}
