//! A book's answers, and other plain tables.

use super::{Block, Report, Table, capitalised};
use crate::book::Listing;
use crate::sheet::{Cell, Sheet};

/// More columns than this need a page on its side.
const MOST_UPRIGHT: usize = 9;

impl Report {
    pub(crate) fn of_listing(listing: &dyn Listing) -> Self {
        let [title, subtitle] = listing.title();
        let mut report = Self::new(title, capitalised(&subtitle));
        listing
            .sheets()
            .iter()
            .for_each(|sheet| report.add(&sheet.name, [Block::Table(sheet.into())]));
        report.add("Notes", [Block::List(listing.notes())]);
        report
    }
}

impl From<&Sheet> for Table {
    fn from(sheet: &Sheet) -> Self {
        let headers = Vec::from_iter(sheet.headers.iter().enumerate().map(|(column, header)| {
            let is_numeric = sheet.rows.iter().any(|row| matches!(row[column], Cell::Number(_)));
            format!("{}{header}", if is_numeric { ">" } else { "" })
        }));
        let text = |cell: &Cell| match cell {
            Cell::Empty => String::new(),
            Cell::Number(number) => number.to_string(),
            Cell::Text(text) => text.clone(),
        };
        let table = Self::new(
            &headers,
            sheet.rows.iter().map(|row| row.iter().map(text).collect()).collect(),
        )
        .without_empty_columns();
        Self { wide: table.headers.len() > MOST_UPRIGHT, ..table }
    }
}
