//! A table whose columns go by name, such as a price list or a list of products.

use std::path::Path;

use super::grid::{Grid, HEADER_SEARCH};
use super::numbers::{Marks, is_blank};
use crate::error::{Error, ErrorKind, Result};
use crate::text::read_bytes;

const LARGEST_FILE: u64 = 256 << 20;

#[derive(Debug)]
pub struct NamedTable {
    grid: Grid,
    header: usize,
    headers: Vec<String>,
    marks: Marks,
}

impl NamedTable {
    /// The header is the row with the most cells that `is_known`.
    pub fn read(path: &Path, is_known: impl Fn(&str) -> bool) -> Result<Self> {
        let best_row = |grid: &Grid| {
            let score = |row: usize| (row, grid.cells(row).filter(|cell| is_known(cell)).count());
            (0..grid.len().min(HEADER_SEARCH))
                .rev()
                .map(score)
                .max_by_key(|(_, score)| *score)
                .unwrap_or((0, 0))
        };
        let grid =
            Grid::from_bytes(&read_bytes(path, LARGEST_FILE)?, None, |grid| best_row(grid).1)
                .map_err(|error| error.in_file(path))?;
        if grid.len() == 0 {
            return Err(Error::new(ErrorKind::Invalid, "the table is empty").in_file(path));
        }
        let (header, mut marks) = (best_row(&grid).0, Marks::default());
        (header + 1..grid.len())
            .flat_map(|row| grid.cells(row))
            .for_each(|cell| marks.observe(cell));
        let table =
            Self { headers: grid.cells(header).map(str::to_owned).collect(), grid, header, marks };
        let too_wide = table.rows().find(|&row| table.grid.width(row) > table.headers.len());
        match too_wide {
            Some(row) => {
                Err(Error::new(ErrorKind::Syntax, "the row has more cells than there are headers")
                    .in_file(path)
                    .on_line(table.line(row)))
            }
            None => Ok(table),
        }
    }

    pub fn headers(&self) -> &[String] {
        &self.headers
    }

    pub fn header_line(&self) -> usize {
        self.grid.line(self.header)
    }

    /// The rows of data, without repeats of the header, totals and footnotes.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        let is_data = |&row: &usize| {
            let filled = self.grid.cells(row).filter(|cell| !cell.is_empty()).count();
            filled >= self.headers.len().min(2)
                && !self.grid.is_summary(row)
                && !self.grid.cells(row).eq(self.grid.cells(self.header))
        };
        (self.header + 1..self.grid.len()).filter(is_data)
    }

    pub fn line(&self, row: usize) -> usize {
        self.grid.line(row)
    }

    pub fn cell(&self, row: usize, column: usize) -> Option<&str> {
        Some(self.grid.cell(row, column)).filter(|cell| !is_blank(cell))
    }

    /// A cell's number. `large` says whether the column's values run into thousands.
    pub fn number(&self, row: usize, column: usize, large: bool) -> Option<f64> {
        self.read_number(self.grid.cell(row, column), large)
    }

    pub fn read_number(&self, text: &str, large: bool) -> Option<f64> {
        self.marks.read(text, large)
    }
}
