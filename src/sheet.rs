//! Rows of numbers and text for spreadsheets. Text stays text.

use std::io::{self, Write};

use crate::lab::is_number;

/// What a row says of those of its figures whose headers state no unit.
pub const SI_UNITS: &str = "kg m3 MPa mm";

/// One cell of a row.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(untagged)]
pub enum Cell {
    /// Nothing.
    Empty,
    /// A number.
    Number(f64),
    /// Text, which a spreadsheet must not run.
    Text(String),
}

impl From<f64> for Cell {
    fn from(number: f64) -> Self {
        if number.is_finite() { Self::Number(number) } else { Self::Empty }
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl<T: Into<Self>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

/// A table with its name.
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    pub name: String,
    pub headers: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

impl Sheet {
    pub fn new(
        name: &str,
        headers: &[impl AsRef<str>],
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) -> Self {
        let headers = headers.iter().map(|header| header.as_ref().to_owned()).collect();
        Self { name: name.to_owned(), headers, rows: rows.into_iter().collect() }
    }

    /// Each row's cells by their headers, without the empty ones.
    pub fn objects(&self) -> Vec<indexmap::IndexMap<&str, &Cell>> {
        let named = self.rows.iter().map(|row| self.headers.iter().map(String::as_str).zip(row));
        named.map(|cells| cells.filter(|(_, cell)| **cell != Cell::Empty).collect()).collect()
    }

    pub fn into_rows(self) -> impl Iterator<Item = Vec<Cell>> {
        [self.headers.into_iter().map(Cell::from).collect()].into_iter().chain(self.rows)
    }
}

/// Writes sheets as a workbook. A string cell is never run as a formula, so text needs no apostrophe.
#[cfg(feature = "spreadsheet")]
pub fn workbook(sheets: impl IntoIterator<Item = Sheet>) -> io::Result<Vec<u8>> {
    use rust_xlsxwriter::{Format, Workbook};

    const LONGEST_TEXT: usize = 32_767;
    let write = || {
        let mut workbook = Workbook::new();
        for sheet in sheets {
            let page = workbook.add_worksheet().set_name(&sheet.name)?;
            let has_headers = !sheet.headers.is_empty();
            if has_headers {
                page.set_freeze_panes(1, 0)?.set_row_format(0, &Format::new().set_bold())?;
            }
            for (row, cells) in (0..).zip(sheet.into_rows().skip(usize::from(!has_headers))) {
                for (column, cell) in (0..).zip(cells) {
                    match cell {
                        Cell::Empty => continue,
                        Cell::Number(number) => page.write_number(row, column, number)?,
                        Cell::Text(text) => page.write_string(
                            row,
                            column,
                            &text[..text.floor_char_boundary(LONGEST_TEXT)],
                        )?,
                    };
                }
            }
            page.autofit();
        }
        workbook.save_to_buffer()
    };
    write().map_err(io::Error::other)
}

/// CSV in memory. Text that a spreadsheet would take for a formula gets an apostrophe.
pub struct CsvRows {
    writer: csv::Writer<Vec<u8>>,
    field: Vec<u8>,
}

impl Default for CsvRows {
    fn default() -> Self {
        Self {
            writer: csv::WriterBuilder::new().flexible(true).from_writer(Vec::new()),
            field: Vec::new(),
        }
    }
}

impl CsvRows {
    pub fn push(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.write(cells).expect("writing to memory cannot fail");
    }

    fn write(&mut self, cells: impl IntoIterator<Item = Cell>) -> io::Result<()> {
        for cell in cells {
            self.field.clear();
            match cell {
                Cell::Empty => {}
                Cell::Number(number) => write_number(&mut self.field, number)?,
                Cell::Text(text) if would_run(&text) => write!(self.field, "'{text}")?,
                Cell::Text(text) => self.field.extend(text.as_bytes()),
            }
            self.writer.write_field(&self.field)?;
        }
        Ok(self.writer.write_record(None::<&[u8]>)?)
    }

    pub fn of<R: IntoIterator<Item = Cell>>(rows: impl IntoIterator<Item = R>) -> Vec<u8> {
        let mut text = Self::default();
        rows.into_iter().for_each(|row| text.push(row));
        text.into_bytes()
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.writer.into_inner().unwrap_or_default()
    }
}

/// JSON's writer is much the faster, but pads whole numbers and gives tiny ones an exponent.
fn write_number(out: &mut Vec<u8>, number: f64) -> io::Result<()> {
    if number.fract() == 0.0 && number.abs() < 1e15 {
        Ok(serde_json::to_writer(out, &(number as i64))?)
    } else if (1e-4..1e15).contains(&number.abs()) {
        Ok(serde_json::to_writer(out, &number)?)
    } else {
        write!(out, "{number}")
    }
}

fn would_run(text: &str) -> bool {
    text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r']) && !is_number(text)
}

/// A text without the apostrophe that [`CsvRows`] gave it.
pub fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| would_run(rest)).unwrap_or(text)
}
