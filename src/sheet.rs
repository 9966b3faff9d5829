//! Rows of numbers and text for spreadsheets. Text stays text.

use std::io::{self, Write};

use crate::lab::is_number;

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
