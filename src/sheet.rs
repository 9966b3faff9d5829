//! Rows of numbers and text for spreadsheets. Text stays text.

use std::io::{self, Write};

use crate::design::Design;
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
        let written = cells.into_iter().try_for_each(|cell| {
            self.field.clear();
            match cell {
                Cell::Empty => {}
                // JSON's writer is much the faster, but pads whole numbers and gives tiny ones an exponent.
                Cell::Number(number) if number.fract() == 0.0 && number.abs() < 1e15 => {
                    serde_json::to_writer(&mut self.field, &(number as i64))
                        .map_err(io::Error::from)?
                }
                Cell::Number(number) if (1e-4..1e15).contains(&number.abs()) => {
                    serde_json::to_writer(&mut self.field, &number).map_err(io::Error::from)?
                }
                Cell::Number(number) => write!(self.field, "{number}")?,
                Cell::Text(text) => {
                    let runs =
                        text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r'])
                            && !is_number(&text);
                    write!(self.field, "{}{text}", if runs { "'" } else { "" })?;
                }
            }
            self.writer.write_field(&self.field)
        });
        written
            .and_then(|()| self.writer.write_record(None::<&[u8]>))
            .expect("writing to memory cannot fail");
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

impl Design {
    /// Writes the recipe as CSV, a row for each material. `quantity` is in the unit of its price.
    ///
    /// # Errors
    /// Writing fails.
    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut text = CsvRows::default();
        let batch = (!self.batch.is_empty()).then_some("batch_kg");
        let headers =
            ["id", "code", "name", "kind", "kg", "litres", "cost", "co2", "quantity", "unit"];
        text.push(headers.into_iter().chain(batch).map(Cell::from));
        for (index, line) in self.recipe.iter().enumerate() {
            let labels = [
                Some(line.id.as_str()),
                line.code.as_deref(),
                Some(&line.name),
                Some(line.kind.name()),
            ];
            let numbers = [
                Some(line.kg),
                Some(crate::units::rounded(line.litres, 4)),
                Some(line.cost),
                line.co2,
                Some(line.quantity),
            ];
            let cells = labels
                .map(Cell::from)
                .into_iter()
                .chain(numbers.map(Cell::from))
                .chain([line.unit.as_str().into()]);
            text.push(cells.chain(self.batch.get(index).map(|batch| batch.kg.into())));
        }
        out.write_all(&text.into_bytes())
    }
}
