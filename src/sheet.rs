//! Rows of numbers and text for spreadsheets. Text stays text.

use std::io::{self, Write};

use crate::design::Design;

/// One cell of a row.
#[derive(Clone, Debug, PartialEq)]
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

/// Appends one CSV row. Text that a spreadsheet would take for a formula gets an apostrophe.
pub fn write_csv_row(out: &mut Vec<u8>, cells: impl IntoIterator<Item = Cell>) -> io::Result<()> {
    let mut writer = csv::WriterBuilder::new().buffer_capacity(256).from_writer(out);
    writer.write_record(cells.into_iter().map(|cell| match cell {
        Cell::Empty => String::new(),
        Cell::Number(number) => number.to_string(),
        Cell::Text(text)
            if text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r']) =>
        {
            format!("'{text}")
        }
        Cell::Text(text) => text,
    }))?;
    writer.flush()
}

impl Design {
    /// Writes the recipe as CSV, a row for each material. `quantity` is in the unit of its price.
    ///
    /// # Errors
    /// Writing fails.
    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut text = Vec::new();
        let batch = (!self.batch.is_empty()).then_some("batch_kg");
        let headers =
            ["id", "code", "name", "kind", "kg", "litres", "cost", "co2", "quantity", "unit"];
        write_csv_row(&mut text, headers.into_iter().chain(batch).map(Cell::from))?;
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
                .chain([line.unit.into()]);
            write_csv_row(
                &mut text,
                cells.chain(self.batch.get(index).map(|batch| batch.kg.into())),
            )?;
        }
        out.write_all(&text)
    }
}
