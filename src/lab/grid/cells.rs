//! The cells of a CSV file or of a sheet, as text.

use jiff::ToSpan;
use jiff::civil::Date;

use crate::error::{Error, ErrorKind, Result, ensure_at_most};
use crate::lab::dates::{self, DateOrder};
use crate::lab::header::vocabulary::{Meaning, meanings, transliterated};
use crate::lab::numbers::is_number;
use crate::lab::question::unclear;
use crate::text::fold;

/// Bytes: of a file, and of the text in its cells.
pub const LARGEST_TABLE: usize = 256 << 20;
const MOST_ROWS: usize = 2_000_000;
const MOST_COLUMNS: usize = 1000;
const MOST_CELLS: usize = 30_000_000;
/// What the option `sheet` says to read every sheet that holds a table.
pub const ALL_SHEETS: &str = "all";
/// The header is looked for among this many rows.
pub const HEADER_SEARCH: usize = 60;
/// With this many known headers, a grid surely holds a table.
pub(super) const SURE_SCORE: usize = 3;

/// Counts the known headers in a grid.
pub type Score<'a> = &'a dyn Fn(&Grid) -> usize;

/// Marks the end of a cell that only continues a merged cell above. No text is this long.
const CONTINUES: u32 = 1 << 31;

/// A file or a sheet that rows came from.
#[derive(Clone, Debug, Default)]
pub struct Part {
    pub file: String,
    /// None for a file of text, and for a workbook's only table.
    pub sheet: Option<String>,
    /// Whether it counts its days from 1904, as old Macs did, and not from 1900.
    pub has_late_epoch: bool,
}

/// Rows that are not empty, stored end to end.
#[derive(Debug, Default)]
pub struct Grid {
    /// At least one, once it is read.
    pub parts: Vec<Part>,
    pub(super) text: String,
    pub(super) cell_ends: Vec<u32>,
    pub(super) rows: Vec<Row>,
    pub(super) is_split_at_commas: bool,
}

#[derive(Debug)]
pub(super) struct Row {
    /// Where its cells end in `cell_ends`.
    end: u32,
    line: u32,
    part: u32,
}

impl Part {
    pub fn name(&self) -> String {
        self.sheet.as_ref().map_or(self.file.clone(), |sheet| format!("{} [{sheet}]", self.file))
    }
}

impl Grid {
    /// Adds the rows of another file or sheet, from `first_row` on.
    pub fn append(&mut self, other: &Self, first_row: usize) -> Result<()> {
        self.parts.extend_from_slice(&other.parts);
        (first_row..other.len()).try_for_each(|row| {
            let cells = other.cells(row).enumerate();
            self.push_row(other.line(row), cells.map(|(at, cell)| (cell, other.continues(row, at))))
        })
    }

    /// The index of a row's part.
    pub fn part(&self, row: usize) -> usize {
        self.rows[row].part as usize
    }

    /// Puts an error on a row's line.
    pub fn place(&self, row: usize, error: Error) -> Error {
        error.on_line(self.line(row)).in_file(self.parts[self.part(row)].name())
    }

    /// Whether a cell is a later row of a merged cell.
    pub fn continues(&self, row: usize, column: usize) -> bool {
        column < self.width(row) && self.cell_ends[self.first_cell(row) + column] >= CONTINUES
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
        &self.text[(start & !CONTINUES) as usize..(self.cell_ends[index] & !CONTINUES) as usize]
    }

    pub fn cells(&self, row: usize) -> impl Iterator<Item = &str> {
        (0..self.width(row)).map(move |column| self.cell(row, column))
    }

    /// A cell's date, in a known order or else if it reads alike in both.
    pub fn date(&self, row: usize, column: usize, order: Option<DateOrder>) -> Option<Date> {
        let cell = self.cell(row, column);
        let is_late =
            self.parts[self.part(row)].has_late_epoch && dates::serial_day(cell).is_some();
        let date = dates::date_in(cell, order)?;
        if is_late { date.checked_add(1462.days()).ok() } else { Some(date) }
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
        self.place(header.max(other), unclear(message))
    }

    fn first_cell(&self, row: usize) -> usize {
        row.checked_sub(1).map_or(0, |before| self.rows[before].end as usize)
    }

    /// Each cell comes with whether it continues a merged one.
    pub(super) fn push_row<'a>(
        &mut self,
        line: usize,
        cells: impl Iterator<Item = (&'a str, bool)>,
    ) -> Result<()> {
        let first = self.cell_ends.len();
        let mut end = first;
        for (cell, continues) in cells {
            let cell = cell.trim();
            ensure_no_more("bytes of text", self.text.len() + cell.len(), LARGEST_TABLE)?;
            self.text.push_str(cell);
            self.cell_ends.push(self.text.len() as u32 | if continues { CONTINUES } else { 0 });
            if !cell.is_empty() {
                end = self.cell_ends.len();
            }
        }
        self.cell_ends.truncate(end);
        ensure_width(end - first, line)?;
        if end > first {
            let part = self.parts.len().saturating_sub(1) as u32;
            self.rows.push(Row { end: end as u32, line: line as u32, part });
        }
        ensure_no_more("cells", end, MOST_CELLS)?;
        ensure_no_more("rows", self.rows.len(), MOST_ROWS)
    }
}

pub fn several_sheets(grids: &[Grid], remedy: &str) -> Error {
    let names = Vec::from_iter(grids.iter().filter_map(|grid| grid.parts[0].sheet.as_deref()));
    unclear(format!("several sheets hold tables ({}); {remedy}", names.join(", ")))
}

pub(super) fn ensure_width(columns: usize, line: usize) -> Result<()> {
    ensure_at_most("columns", columns, MOST_COLUMNS).map_err(|error| error.on_line(line))
}

/// Refuses a count that has just passed its limit, and whose end is not known.
pub(super) fn ensure_no_more(what: &str, count: usize, limit: usize) -> Result<()> {
    if count > limit {
        let message = format!("there are more {what} than the limit of {limit}");
        return Err(Error::new(ErrorKind::TooLarge, message));
    }
    Ok(())
}
