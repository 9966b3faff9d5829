//! Sorts a table's rows into results and rows that give none.

use std::path::Path;

use super::{LabRow, LabTable};
use crate::concrete::Ingredient;
use crate::error::Result;
use crate::lab::grid::ensure_no_more;
use crate::lab::plausibility::has_wrong_yield;
use crate::lab::{LeftOut, NamedMass, Register, StrengthTest, Usable, unclear};

const MOST_RESULTS: usize = 1_000_000;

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
        let mut register = Register::default();
        for row in self.batches().flatten() {
            self.sort_row(row, &mut usable, &mut register);
            ensure_no_more("results", register.observations.len(), MOST_RESULTS)?;
        }
        let Usable { results, details, mixes, fresh, .. } = register.usable();
        usable = Usable { results, details, mixes, fresh, ..usable };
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

    fn sort_row(&self, row: LabRow, usable: &mut Usable, register: &mut Register) {
        let mut leave_out =
            |reason: String| usable.left_out.push(LeftOut { line: row.line, reason });
        match (row.test, row.impossible.or(row.mistyped), row.strength) {
            (Err(reason), ..) | (_, Some(reason), _) => leave_out(reason),
            // A mix need not have been tested at every age.
            (.., None) if self.has_several_ages_in_a_row() => {}
            (.., None) => leave_out("there is no strength".to_owned()),
            (Ok((mix, age)), None, Some(strength)) => {
                let LabRow { line, slump, air, entrained_air, .. } = row;
                let sample =
                    register.record(&Ingredient::ALL.map(|of| NamedMass::new(None, of, mix[of])));
                sample.tests.push(StrengthTest { age, specimens: vec![strength] });
                (sample.line, sample.fresh.slump, sample.fresh.air) = (line, slump, air);
                if self.has_aggregate() && has_wrong_yield(&mix, entrained_air) {
                    usable.wrong_yield.push(row.line);
                }
            }
        }
    }
}
