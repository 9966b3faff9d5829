//! A study's rows as files. CSV and JSON are written as the rows come, always in whole rows.

use std::io::{self, Write};

use serde_json::json;

use super::figures::{Figure, Key};
use super::result::{FORMAT, row_as_json};
use super::{Findings, Study, StudyRow};
use crate::erp::{Bill, Layout};
use crate::sheet::{Cell, CsvRows};

/// How to write a study.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RowFormat {
    /// A header, then a line for each case.
    Csv,
    /// An object with the `rows`, one to a line, and the `summary`.
    Json,
    /// A bill of materials for each case that has a recipe.
    Bill(Layout),
    /// A workbook with the rows and the summary.
    #[cfg(feature = "spreadsheet")]
    Xlsx,
}

impl Study {
    /// Runs the study and writes it. `on_progress` is told the share of the work that each batch was,
    /// after the batch is written; an error from it ends the study there.
    ///
    /// # Errors
    /// Writing fails, `on_progress` does, or the rows do not fit a workbook.
    pub fn write(
        &self,
        format: RowFormat,
        out: &mut dyn Write,
        on_progress: &mut dyn FnMut(f64) -> io::Result<()>,
    ) -> io::Result<Findings> {
        let columns = self.columns();
        let mut stream =
            |head: Vec<u8>, text: &mut dyn FnMut(Vec<StudyRow>) -> Vec<u8>, out: &mut dyn Write| {
                out.write_all(&head)?;
                self.run(&mut |rows, share| {
                    out.write_all(&text(rows))
                        .and_then(|()| out.flush())
                        .and_then(|()| on_progress(share))
                })
            };
        match format {
            RowFormat::Csv => stream(
                CsvRows::of([columns.into_iter().map(Cell::from)]),
                &mut |rows| CsvRows::of(rows.into_iter().map(|row| row.cells)),
                out,
            ),
            RowFormat::Bill(layout) => {
                let lines = |row: &StudyRow| {
                    row.design
                        .iter()
                        .flat_map(|design| Bill::new(&row.label, design).rows(layout))
                        .collect::<Vec<_>>()
                };
                let (mut omitted, mut first) = (0, None);
                let mut text = |rows: Vec<StudyRow>| {
                    CsvRows::of(rows.into_iter().flat_map(|row| {
                        let bill = lines(&row);
                        if bill.is_empty() {
                            omitted += 1;
                            first.get_or_insert(row.label);
                        }
                        bill
                    }))
                };
                let mut findings = stream(CsvRows::of([layout.headers()]), &mut text, out)?;
                let figures = first
                    .map(|first| [Figure::plain("cases", omitted), Figure::plain("first", first)]);
                let figures = figures.into_iter().flatten();
                findings
                    .figures
                    .extend(figures.map(|figure| figure.under(Key::Word("without_a_bill"))));
                findings.without_a_bill = omitted;
                Ok(findings)
            }
            RowFormat::Json => {
                let head = format!(
                    "{{\"format\":\"{FORMAT}\",\"kind\":\"{}\",\"columns\":{},\"rows\":[\n",
                    self.kind(),
                    json!(columns)
                );
                let mut lead = "";
                let mut line = |row: StudyRow| {
                    let cells = row_as_json(&columns, &row.cells);
                    format!("{}{cells}\n", std::mem::replace(&mut lead, ","))
                };
                let findings = stream(
                    head.into_bytes(),
                    &mut |rows| rows.into_iter().map(&mut line).collect::<String>().into_bytes(),
                    out,
                )?;
                writeln!(out, "],\"summary\":{}}}", json!(findings))?;
                Ok(findings)
            }
            #[cfg(feature = "spreadsheet")]
            RowFormat::Xlsx => self.write_workbook(out, on_progress),
        }
    }

    #[cfg(feature = "spreadsheet")]
    fn write_workbook(
        &self,
        out: &mut dyn Write,
        on_progress: &mut dyn FnMut(f64) -> io::Result<()>,
    ) -> io::Result<Findings> {
        use rust_xlsxwriter::{Format, Workbook, Worksheet};

        const MOST_ROWS: usize = 1_048_575;
        const LONGEST_TEXT: usize = 32_767;
        if self.cases() > MOST_ROWS {
            return Err(io::Error::other(format!(
                "a sheet holds {MOST_ROWS} rows, and the study has {}; write CSV",
                self.cases()
            )));
        }
        // A string cell is never run as a formula, so text needs no apostrophe here.
        let put = |sheet: &mut Worksheet, row: u32, cells: Vec<Cell>| {
            (0..)
                .zip(cells)
                .try_for_each(|(column, cell)| match cell {
                    Cell::Empty => Ok(()),
                    Cell::Number(number) => sheet.write_number(row, column, number).map(drop),
                    Cell::Text(text) => sheet
                        .write_string(row, column, &text[..text.floor_char_boundary(LONGEST_TEXT)])
                        .map(drop),
                })
                .map_err(io::Error::other)
        };
        let (mut cases, mut summary, mut written) = (Worksheet::new(), Worksheet::new(), 0);
        put(&mut cases, 0, self.columns().into_iter().map(Cell::from).collect())?;
        let findings = self.run(&mut |rows, share| {
            for row in rows {
                written += 1;
                put(&mut cases, written, row.cells)?;
            }
            on_progress(share)
        })?;
        (0..).zip(findings.flat()).try_for_each(|(row, (name, figure))| {
            put(&mut summary, row, vec![name.into(), figure])
        })?;
        cases
            .set_name("Cases")
            .and_then(|sheet| {
                sheet.set_freeze_panes(1, 0)?.set_row_format(0, &Format::new().set_bold())
            })
            .map_err(io::Error::other)?
            .autofit();
        summary.set_name("Summary").map_err(io::Error::other)?.autofit();
        let mut workbook = Workbook::new();
        [cases, summary].into_iter().for_each(|sheet| workbook.push_worksheet(sheet));
        out.write_all(&workbook.save_to_buffer().map_err(io::Error::other)?)?;
        Ok(findings)
    }
}
