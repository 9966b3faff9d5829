//! A study's rows as files. CSV and JSON are written as the rows come, always in whole rows.

use std::borrow::Cow;
use std::io::{self, Write};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

use super::Study;
use super::figures::{Figure, Findings, Key};
use super::plan::StudyRow;
use crate::erp::{Bill, Layout};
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
            let mut lines = design.map_or(Vec::new(), |each| Bill::new(&label, &each).rows(layout));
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

/// That of its JSON, whose columns and figures differ by its kind.
impl JsonSchema for Study {
    fn schema_name() -> Cow<'static, str> {
        "Study".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let row = json_schema!({
            "type": "object", "additionalProperties": { "type": ["number", "string", "null"] },
        });
        json_schema!({
            "type": "object",
            "properties": {
                "format": { "const": FORMAT },
                "kind": { "type": "string" },
                "columns": { "type": "array", "items": { "type": "string" } },
                "rows": { "type": "array", "items": row, "description": "Each case, by column." },
                "summary": { "type": "object", "description": "What it found as a whole." },
            },
            "required": ["format", "kind", "columns", "rows", "summary"],
        })
    }
}
