//! A whole study in memory, for a page or a reply.

use std::io;

use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use super::{Findings, Study};
use crate::error::{Error, ErrorKind, Result};
use crate::sheet::Cell;

pub(super) const FORMAT: &str = "mixwright-study/1";
/// Nobody reads more rows than this on a screen or a page.
const MOST_KEPT: usize = 100_000;

/// A study that has been run. It serialises to the JSON of [`RowFormat::Json`](super::RowFormat).
#[non_exhaustive]
pub struct StudyResult {
    /// What was run.
    pub study: Study,
    /// Each case's label, with a cell for each of the study's columns.
    pub rows: Vec<(String, Vec<Cell>)>,
    /// What it found as a whole.
    pub findings: Findings,
}

impl Study {
    /// Runs it and keeps its cells. `on_progress` is as for [`write`](Self::write).
    ///
    /// # Errors
    /// It has over 100,000 cases, or `on_progress` ends it.
    pub fn into_result(
        self,
        on_progress: &mut dyn FnMut(f64) -> io::Result<()>,
    ) -> Result<StudyResult> {
        if self.cases() > MOST_KEPT {
            let message = format!("{} cases are too many to show; write them as CSV", self.cases());
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        let mut rows = Vec::new();
        let findings = self.run(&mut |batch, share| {
            rows.extend(batch.into_iter().map(|row| (row.label, row.cells)));
            on_progress(share)
        });
        let findings = findings.map_err(|error| Error::new(ErrorKind::TooLarge, error))?;
        Ok(StudyResult { study: self, rows, findings })
    }
}

pub(super) fn row_as_json(columns: &[String], cells: &[Cell]) -> Value {
    Map::from_iter(columns.iter().cloned().zip(cells.iter().map(|cell| json!(cell)))).into()
}

impl Serialize for StudyResult {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        let columns = self.study.columns();
        let rows = Vec::from_iter(self.rows.iter().map(|(_, cells)| row_as_json(&columns, cells)));
        let (kind, summary) = (self.study.kind(), &self.findings);
        json!({ "format": FORMAT, "kind": kind, "columns": columns, "rows": rows, "summary": summary })
            .serialize(out)
    }
}
