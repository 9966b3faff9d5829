//! A study's rows as files. CSV and JSON are written as the rows come, always in whole rows.

use std::io::{self, Write};

use schemars::JsonSchema;
use serde_json::{Map, Value, json};

use super::Study;
use super::figures::{Figure, Findings, Key};
use super::plan::StudyRow;
use crate::erp::Layout;
use crate::sheet::{Cell, CsvRows};

const FORMAT: &str = "mixwright-study/1";

/// Is told the share of the work that each batch was, after it is written. An error ends the study.
pub type OnProgress<'a> = &'a mut dyn FnMut(f64) -> io::Result<()>;

impl Study {
    /// Runs the study, and writes the `text` of each batch of rows.
    fn stream(
        &self,
        out: &mut dyn Write,
        on_progress: OnProgress<'_>,
        mut text: impl FnMut(Vec<StudyRow>) -> Vec<u8>,
    ) -> io::Result<Findings> {
        self.run(&mut |rows, share| {
            out.write_all(&text(rows))?;
            out.flush()?;
            on_progress(share)
        })
    }

    /// A header, then a line for each case.
    pub(crate) fn write_csv(
        &self,
        out: &mut dyn Write,
        on_progress: OnProgress<'_>,
    ) -> io::Result<Findings> {
        out.write_all(&CsvRows::of([self.columns().into_iter().map(Cell::from)]))?;
        self.stream(out, on_progress, |rows| CsvRows::of(rows.into_iter().map(|row| row.cells)))
    }

    /// An object with the `rows`, one to a line, and the `summary`.
    pub(crate) fn write_json(
        &self,
        out: &mut dyn Write,
        on_progress: OnProgress<'_>,
    ) -> io::Result<Findings> {
        let (kind, columns, mut lead) = (self.kind(), self.columns(), "");
        let names = json!(columns);
        writeln!(out, r#"{{"format":"{FORMAT}","kind":"{kind}","columns":{names},"rows":["#)?;
        let mut line = |row: StudyRow| {
            let cells = columns.iter().cloned().zip(row.cells.iter().map(|cell| json!(cell)));
            format!("{}{}\n", std::mem::replace(&mut lead, ","), Value::from(Map::from_iter(cells)))
        };
        let text = |rows: Vec<_>| rows.into_iter().map(&mut line).collect::<String>().into_bytes();
        let findings = self.stream(out, on_progress, text)?;
        writeln!(out, r#"],"summary":{}}}"#, json!(findings))?;
        Ok(findings)
    }

    /// A bill of materials for each case that has a recipe. Without any, not even the header.
    pub(crate) fn write_bills(
        &self,
        layout: Layout,
        out: &mut dyn Write,
        on_progress: OnProgress<'_>,
    ) -> io::Result<Findings> {
        let (mut header, mut omitted, mut first) = (Some(layout.headers()), 0, None);
        let mut bill = |StudyRow { label, design, .. }: StudyRow| {
            let mut lines = design.map_or(Vec::new(), |each| each.bill(&label, layout));
            if lines.is_empty() {
                omitted += 1;
                first.get_or_insert(label);
            } else {
                lines.splice(..0, header.take());
            }
            lines
        };
        let text = |rows: Vec<_>| CsvRows::of(rows.into_iter().flat_map(&mut bill));
        let mut findings = self.stream(out, on_progress, text)?;
        let figures =
            first.map(|first| [Figure::plain("cases", omitted), Figure::plain("first", first)]);
        let figures = figures.into_iter().flatten();
        findings.figures.extend(figures.map(|figure| figure.under(Key::Word("without_a_bill"))));
        Ok(Findings { without_a_bill: omitted, has_no_bill: header.is_some(), ..findings })
    }

    /// A workbook with the rows and the summary.
    #[cfg(feature = "spreadsheet")]
    pub(crate) fn write_workbook(
        &self,
        out: &mut dyn Write,
        on_progress: OnProgress<'_>,
    ) -> io::Result<Findings> {
        use rust_xlsxwriter::{Format, Workbook, Worksheet};

        const MOST_ROWS: usize = 1_048_575;
        const LONGEST_TEXT: usize = 32_767;
        if self.cases() > MOST_ROWS {
            let cases = self.cases();
            let message =
                format!("a sheet holds {MOST_ROWS} rows, and the study has {cases}; write CSV");
            return Err(io::Error::other(message));
        }
        // A string cell is never run as a formula, so text needs no apostrophe here.
        let put = |sheet: &mut Worksheet, row: u32, cells: Vec<Cell>| {
            let cut = |text: &str| text[..text.floor_char_boundary(LONGEST_TEXT)].to_owned();
            let written = (0..).zip(cells).try_for_each(|(column, cell)| match cell {
                Cell::Empty => Ok(()),
                Cell::Number(number) => sheet.write_number(row, column, number).map(drop),
                Cell::Text(text) => sheet.write_string(row, column, cut(&text)).map(drop),
            });
            written.map_err(io::Error::other)
        };
        let (mut cases, mut summary, mut lines) = (Worksheet::new(), Worksheet::new(), 1..);
        put(&mut cases, 0, self.columns().into_iter().map(Cell::from).collect())?;
        let findings = self.run(&mut |rows, share| {
            let mut numbered = rows.into_iter().zip(&mut lines);
            numbered.try_for_each(|(row, line)| put(&mut cases, line, row.cells))?;
            on_progress(share)
        })?;
        for (line, (name, figure)) in (0..).zip(findings.flat()) {
            put(&mut summary, line, vec![name.into(), figure])?;
        }
        let saved = || {
            cases.set_name("Cases")?.set_freeze_panes(1, 0)?;
            cases.set_row_format(0, &Format::new().set_bold())?.autofit();
            summary.set_name("Summary")?.autofit();
            let mut workbook = Workbook::new();
            [cases, summary].into_iter().for_each(|sheet| workbook.push_worksheet(sheet));
            workbook.save_to_buffer()
        };
        out.write_all(&saved().map_err(io::Error::other)?).map(|()| findings)
    }
}

/// A study, whose columns and figures differ by its kind.
#[derive(JsonSchema)]
#[schemars(rename = "Study")]
#[expect(dead_code, reason = "only its schema is used")]
pub struct StudyJson {
    #[schemars(extend("const" = FORMAT))]
    format: String,
    kind: String,
    columns: Vec<String>,
    /// Each case, by column.
    rows: Vec<Map<String, Value>>,
    /// What it found as a whole.
    summary: Map<String, Value>,
}
