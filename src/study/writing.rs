//! A study's rows as files. CSV and JSON are written as the rows come, always in whole rows.

use std::io::{self, Write};

use schemars::JsonSchema;
use serde_json::{Map, Value, json};

use super::Study;
use super::figures::{Column, Figure, Findings, Key, Unit};
use super::plan::StudyRow;
use crate::erp::Layout;
use crate::sheet::{Cell, CsvRows, SI_UNITS};
use crate::units::rounded;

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
        let (headers, cells) = self.as_table(&self.outline.columns);
        out.write_all(&CsvRows::of([headers.into_iter().map(Cell::from)]))?;
        self.stream(out, on_progress, |rows| {
            CsvRows::of(rows.into_iter().map(|row| cells(row.cells)))
        })
    }

    /// The headers for a spreadsheet, and what makes its row of some cells. The columns stay SI. A US study
    /// repeats them in its own units, and every row ends with the units and the currency.
    fn as_table(
        &self,
        columns: &[Column],
    ) -> (Vec<String>, impl Fn(Vec<Cell>) -> Vec<Cell> + use<'_>) {
        let units = self.units();
        let twins =
            Vec::from_iter(columns.iter().enumerate().filter_map(
                |(at, column)| match column.unit {
                    Unit::Of(dimension) if dimension.size(units) != 1.0 => Some((at, dimension)),
                    _ => None,
                },
            ));
        let of_twins = twins.iter().map(|&(at, dimension)| {
            format!("{} ({})", columns[at].name, dimension.symbol(units).replace('³', "3"))
        });
        let headers = columns.iter().map(|column| column.name.clone()).chain(of_twins);
        let headers = headers.chain(["units", "currency"].map(str::to_owned)).collect();
        let cells = move |mut cells: Vec<Cell>| {
            for &(at, dimension) in &twins {
                let Cell::Number(value) = cells[at] else {
                    cells.push(Cell::Empty);
                    continue;
                };
                cells.push(rounded(value / dimension.size(units), 4).into());
            }
            cells.extend([SI_UNITS.into(), self.currency.as_deref().into()]);
            cells
        };
        (headers, cells)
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
        use crate::sheet::{Sheet, workbook};

        const MOST_ROWS: usize = 1_048_575;
        if self.cases() > MOST_ROWS {
            let cases = self.cases();
            let message =
                format!("a sheet holds {MOST_ROWS} rows, and the study has {cases}; write CSV");
            return Err(io::Error::other(message));
        }
        let (headers, cells) = self.as_table(&self.outline.columns);
        let mut cases = Sheet::new("Cases", &headers, []);
        let findings = self.run(&mut |rows, share| {
            cases.rows.extend(rows.into_iter().map(|row| cells(row.cells)));
            on_progress(share)
        })?;
        let labels = [
            ("units".to_owned(), SI_UNITS.into()),
            ("currency".to_owned(), self.currency.clone().into()),
        ];
        let figures = findings
            .flat()
            .into_iter()
            .chain(labels)
            .map(|(name, figure)| vec![name.into(), figure]);
        let asides = findings.asides.iter().map(|aside| {
            let (headers, cells) = self.as_table(&aside.columns);
            Sheet::new(aside.name, &headers, aside.rows.iter().cloned().map(cells))
        });
        let sheets = [cases, Sheet::new("Summary", &[""; 0], figures)].into_iter().chain(asides);
        out.write_all(&workbook(sheets)?).map(|()| findings)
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
