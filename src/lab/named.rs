//! A table whose columns go by name, such as a price list or a list of products.

use std::path::Path;

use jiff::civil::Date;

use super::dates;
use super::grid::{ALL_SHEETS, Grid, HEADER_SEARCH, LARGEST_TABLE, several_sheets};
use super::header::Unit;
use super::numbers::{Marks, is_blank};
use super::question::unclear;
use crate::error::{Error, ErrorKind, Result};
use crate::text::read_bytes;

#[derive(Debug)]
pub struct NamedTable {
    grid: Grid,
    header: usize,
    headers: Vec<String>,
    rows: Vec<usize>,
    marks: Marks,
}

impl NamedTable {
    /// The header is the row with the most cells that `is_known`.
    pub fn read(path: &Path, is_known: impl Fn(&str) -> bool) -> Result<Self> {
        let bytes = read_bytes(path, LARGEST_TABLE as u64)?;
        Self::from_bytes(&path.display().to_string(), &bytes, &is_known)
            .map_err(|error| error.in_file(path))
    }

    pub(super) fn from_bytes(
        name: &str,
        bytes: &[u8],
        is_known: &dyn Fn(&str) -> bool,
    ) -> Result<Self> {
        let [grid] =
            Self::grids(name, bytes, None, is_known)?.try_into().map_err(|grids: Vec<_>| {
                several_sheets(&grids, "save the one to read as a file of its own")
            })?;
        Self::of_grid(grid, is_known)
    }

    /// Each sheet of a file that has such a header.
    pub fn headed_by(
        name: &str,
        bytes: &[u8],
        is_known: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<Self>> {
        let grids = Self::grids(name, bytes, Some(ALL_SHEETS), is_known).unwrap_or_default();
        let is_headed = |grid: &Grid| {
            (0..grid.len().min(HEADER_SEARCH)).any(|row| grid.cells(row).any(is_known))
        };
        grids.into_iter().filter(is_headed).map(|grid| Self::of_grid(grid, is_known)).collect()
    }

    fn grids(
        name: &str,
        bytes: &[u8],
        sheet: Option<&str>,
        is_known: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<Grid>> {
        let known = |grid: &Grid, row: usize| grid.cells(row).filter(|cell| is_known(cell)).count();
        let score = |grid: &Grid| {
            (0..grid.len().min(HEADER_SEARCH)).map(|row| known(grid, row)).max().unwrap_or(0)
        };
        Grid::from_bytes(name, bytes, sheet, &score)
    }

    fn of_grid(grid: Grid, is_known: &dyn Fn(&str) -> bool) -> Result<Self> {
        if grid.len() == 0 {
            return Err(unclear("the table is empty"));
        }
        let known = |grid: &Grid, row: usize| grid.cells(row).filter(|cell| is_known(cell)).count();
        let header = grid.best_row(|row| known(&grid, row));
        let heads_another = |&row: &usize| {
            grid.count_numbers(row) == 0 && known(&grid, row) >= 2 && !grid.are_alike(row, header)
        };
        let has_data_below = |&row: &usize| grid.count_numbers(row + 1) > 0;
        if let Some(other) = (0..grid.len() - 1).filter(heads_another).find(has_data_below) {
            return Err(grid.second_table(header, other));
        }

        let units = Some(header + 1).filter(|&row| row < grid.len() && holds_units(&grid, row));
        let title = |(column, name): (usize, &str)| match units.map(|row| grid.cell(row, column)) {
            Some(unit) if !is_blank(unit) => format!("{name} ({})", unbracketed(unit)),
            _ => name.to_owned(),
        };
        let headers: Vec<String> = grid.cells(header).enumerate().map(title).collect();
        // Repeats of the header, totals and footnotes are no data.
        let is_data = |&row: &usize| {
            let filled = grid.cells(row).filter(|cell| !is_blank(cell)).count();
            let is_repeat = units.into_iter().chain([header]).any(|top| grid.are_alike(row, top));
            filled >= headers.len().min(2) && !is_repeat && !grid.is_summary(row)
        };
        let rows: Vec<usize> = (header + 1..grid.len()).filter(is_data).collect();
        if let Some(&row) = rows.iter().find(|&&row| grid.width(row) > headers.len()) {
            let message = "the row has more cells than there are headers";
            return Err(Error::new(ErrorKind::Syntax, message).on_line(grid.line(row)));
        }

        let mut marks = Marks::default();
        rows.iter().flat_map(|&row| grid.cells(row)).for_each(|cell| marks.observe(cell));
        if grid.is_split_at_commas() {
            marks.presume_point();
        }
        Ok(Self { grid, header, headers, rows, marks })
    }

    pub fn headers(&self) -> &[String] {
        &self.headers
    }

    pub fn header_line(&self) -> usize {
        self.grid.line(self.header)
    }

    /// The rows of data.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        self.rows.iter().copied()
    }

    pub fn line(&self, row: usize) -> usize {
        self.grid.line(row)
    }

    pub fn cell(&self, row: usize, column: usize) -> Option<&str> {
        Some(self.grid.cell(row, column)).filter(|cell| !is_blank(cell))
    }

    /// As it is written, even if that is a mark for nothing.
    pub fn text(&self, row: usize, column: usize) -> &str {
        self.grid.cell(row, column)
    }

    /// A cell's number. `large` says whether the column's values run into thousands.
    pub fn number(&self, row: usize, column: usize, large: bool) -> Option<f64> {
        self.marks.read(self.grid.cell(row, column), large)
    }

    /// Each row's date in a column. None if it has none, or if the column leaves the order of day and month open.
    pub fn dates(&self, column: usize) -> impl Fn(usize) -> Option<Date> {
        let order = dates::order_of(self.rows().map(|row| [self.grid.cell(row, column)]));
        move |row| self.grid.date(row, column, order)
    }

    /// What its numbers show of its decimal mark.
    pub fn marks(&self) -> Marks {
        self.marks
    }
}

fn unbracketed(cell: &str) -> &str {
    cell.trim_matches(['(', ')', '[', ']'])
}

/// Whether a row has no name at its start, and no digit but that of a unit such as m3.
fn holds_units(grid: &Grid, row: usize) -> bool {
    let first = unbracketed(grid.cell(row, 0));
    let has_digit = |cell: &str| {
        cell.replace("m3", "").replace("yd3", "").contains(|c: char| c.is_ascii_digit())
    };
    (is_blank(first) || Unit::read(first).is_some()) && !grid.cells(row).any(has_digit)
}
