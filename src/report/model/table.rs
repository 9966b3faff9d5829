//! How a laboratory table was read.

use crate::lab::{ColumnUse, LeftOut, Reading, Usable};
use crate::report::{Block, Report, Table};

/// More rows than this are counted, and listed only in JSON.
const MOST_LISTED: usize = 12;
const MOST_SUSPECTS_LISTED: usize = 40;

impl Report {
    /// What each column of a table was taken for.
    pub fn of_columns(source: &str, columns: &[ColumnUse], notes: &[String]) -> Self {
        let mut report = Self::new(format!("Columns of {source}"), String::new());
        report.add("", column_blocks(columns));
        report.add("", [Block::List(notes.to_vec())]);
        report
    }

    pub(super) fn add_table(&mut self, table: &Usable) {
        self.add(&format!("Columns of {}", table.source), column_blocks(&table.columns));

        self.add_left_out(&table.left_out, &table.wording.option("keep", "LINES"));
        let notes = yield_note(&table.wrong_yield).into_iter().chain(table.notes.iter().cloned());
        self.add("Notes", [Block::List(notes.collect())]);
    }

    fn add_left_out(&mut self, rows: &[LeftOut], keep: &str) {
        let (suspects, others): (Vec<_>, Vec<_>) =
            rows.iter().partition(|row| row.suspect.is_some());
        let advice = format!("Correct them in the table, or put them back with {keep}.");
        let advice = super::note(Some(advice.as_str()).filter(|_| !suspects.is_empty()));
        let heading = format!("Suspect results, left out: {}", suspects.len());
        self.add(&heading, [Block::lines(&suspects, MOST_SUSPECTS_LISTED), advice]);
        self.add(&format!("Rows left out: {}", others.len()), [Block::lines(&others, MOST_LISTED)]);
    }
}

impl From<&Reading> for Report {
    fn from(reading: &Reading) -> Self {
        let Reading { rows, results, mixes, .. } = reading;
        let counts = match reading.questions.len() {
            0 => format!("{rows} rows, with {}", super::results_of_mixes(*results, *mixes)),
            _ => format!("{rows} rows, which cannot be read yet"),
        };
        let mut report = Self::new(format!("Columns of {}", reading.source), counts);
        let questions = reading.questions.iter().map(|question| question.text.clone());
        report.add("Questions", [Block::Warnings(questions.collect())]);
        report.add("", column_blocks(&reading.columns));
        report.add_left_out(&reading.left_out, "the option `keep`");
        report.add("Notes", [Block::List(reading.notes.clone())]);
        report
    }
}

impl Block {
    /// The first of some lines of a table, each with its reason.
    pub(in crate::report) fn lines(rows: &[&LeftOut], most: usize) -> Self {
        let listed = rows.iter().take(most).map(ToString::to_string);
        let more = rows.len().saturating_sub(most);
        let more = (more > 0).then(|| format!("and {more} more, which the JSON lists"));
        Self::List(listed.chain(more).collect())
    }
}

pub fn column_blocks(columns: &[ColumnUse]) -> [Block; 2] {
    let (mut used, mut unused) = (Vec::new(), Vec::new());
    for ColumnUse { header, used_as, .. } in columns {
        match used_as {
            Some(used_as) => used.push(vec![header.clone(), used_as.clone()]),
            None if header.is_empty() => {}
            None => unused.push(header.as_str()),
        }
    }
    let unused = (!unused.is_empty()).then(|| format!("Not used: {}.", unused.join("; ")));
    [Block::Table(Table::new(&["Column", "Read as"], used)), super::note(unused.as_deref())]
}

fn yield_note(lines: &[usize]) -> Option<String> {
    let count = lines.len();
    let listed = Vec::from_iter(lines.iter().take(MOST_LISTED).map(usize::to_string)).join(", ");
    let more = if count > MOST_LISTED { ", …" } else { "" };
    (count > 0).then(|| {
        format!("{count} rows yield over 5 % more or less than a cubic metre at typical densities, and are kept: lines {listed}{more}")
    })
}
