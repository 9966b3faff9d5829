//! Sorts a table's rows into results and rows that give none.

use std::path::Path;

use serde::Serialize;

use super::{ColumnUse, LabRow, LabTable};
use crate::concrete::{Specimen, TestResult, air};
use crate::error::Result;
use crate::lab::grid::ensure_no_more;
use crate::lab::plausibility::has_wrong_yield;
use crate::lab::unclear;

const MOST_RESULTS: usize = 1_000_000;

/// A row that gives no result.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LeftOut {
    /// Its line in the file.
    pub line: usize,
    /// Why.
    pub reason: String,
}

/// What a table says of a result besides its mix, age and strength.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Detail {
    /// Its line in the file.
    pub line: usize,
    /// mm.
    pub slump: Option<f64>,
    /// The % of air above what a mix entraps.
    pub entrained_air: f64,
}

/// The rows of a table that a model can learn from or be judged on.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Usable {
    /// The table's name.
    pub source: String,
    /// What each column was taken for.
    pub columns: Vec<ColumnUse>,
    /// What the strengths were measured on, if the table or the options say.
    pub specimen: Option<Specimen>,
    /// The strength class of the cement, if the table says; of several, the highest.
    pub cement_class: Option<f64>,
    /// The results, each with the strength that it would have had without entrained air.
    #[serde(skip)]
    pub results: Vec<TestResult>,
    /// One for each result.
    #[serde(skip)]
    pub details: Vec<Detail>,
    /// Rows that are impossible, unreadable or without a strength.
    pub left_out: Vec<LeftOut>,
    /// The lines of results that are kept, though their mix is over 5 % off a cubic metre.
    pub wrong_yield: Vec<usize>,
    /// What was assumed.
    pub notes: Vec<String>,
}

impl LabTable {
    /// The results that can be used, and the rows that cannot, each with its reason.
    ///
    /// # Errors
    /// The table has no strengths, none that can be used, or more than a million.
    pub fn usable(&self) -> Result<Usable> {
        self.sort_rows().map_err(|error| error.in_file(&self.name))
    }

    fn sort_rows(&self) -> Result<Usable> {
        if self.mapping.strengths.is_empty() {
            return Err(unclear(
                "no column gives the strength; if one does, name it: --column \"HEADER=strength\"",
            ));
        }
        let file_name = Path::new(&self.name).file_name().and_then(|name| name.to_str());
        let mut usable = Usable {
            source: file_name.unwrap_or(&self.name).to_owned(),
            columns: self.columns(),
            specimen: self.specimen,
            notes: self.notes(),
            ..Usable::default()
        };
        for row in self.batches().flatten() {
            self.sort_row(row, &mut usable);
            ensure_no_more("results", usable.results.len(), MOST_RESULTS)?;
        }
        let classes = self.cement_classes();
        usable.cement_class = classes.last().copied();
        if let [weakest, .., strongest] = classes[..] {
            usable.notes.push(format!("The cements are of classes {weakest} to {strongest}. All count as {strongest}, which is safe; --where keeps one."));
        }
        if usable.details.iter().any(|detail| detail.entrained_air > 0.0) {
            usable.notes.push("Strengths are raised to what they would be without entrained air, since each design allows for its own.".to_owned());
        }
        usable.wrong_yield.dedup();
        usable.left_out.dedup_by(|a, b| a.line == b.line && a.reason == b.reason);
        if !usable.results.is_empty() {
            return Ok(usable);
        }
        Err(unclear(match usable.left_out.first() {
            Some(LeftOut { line, reason }) => {
                format!("no row can be used; on line {line}, {reason}")
            }
            None => "no row has a strength".to_owned(),
        }))
    }

    fn sort_row(&self, row: LabRow, usable: &mut Usable) {
        let mut leave_out =
            |reason: String| usable.left_out.push(LeftOut { line: row.line, reason });
        match (row.test, row.impossible.or(row.mistyped), row.strength) {
            (Err(reason), ..) | (_, Some(reason), _) => leave_out(reason),
            // A mix need not have been tested at every age.
            (.., None) if self.has_several_ages_in_a_row() => {}
            (.., None) => leave_out("there is no strength".to_owned()),
            (Ok((mix, age)), None, Some(strength)) => {
                let LabRow { line, slump, entrained_air, .. } = row;
                let strength = strength / air::strength_factor(entrained_air);
                usable.results.push(TestResult { mix, age, strength });
                usable.details.push(Detail { line, slump, entrained_air });
                if self.has_aggregate() && has_wrong_yield(&mix, entrained_air) {
                    usable.wrong_yield.push(row.line);
                }
            }
        }
    }
}
