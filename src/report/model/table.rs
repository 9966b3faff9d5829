//! How a laboratory table was read.

use crate::lab::{ColumnUse, Usable};
use crate::report::{Block, Report, Table};

/// More rows than this are counted, and listed only in JSON.
const MOST_LISTED: usize = 12;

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

        let count = table.left_out.len();
        let listed = table.left_out.iter().take(MOST_LISTED);
        let mut listed =
            Vec::from_iter(listed.map(|row| format!("line {}: {}", row.line, row.reason)));
        if count > MOST_LISTED {
            listed.push(format!("and {} more, which --format json lists", count - MOST_LISTED));
        }
        self.add(&format!("Rows left out: {count}"), [Block::List(listed)]);

        let notes = yield_note(&table.wrong_yield).into_iter().chain(table.notes.iter().cloned());
        self.add("Notes", [Block::List(notes.collect())]);
    }
}

fn column_blocks(columns: &[ColumnUse]) -> [Block; 2] {
    let (mut used, mut unused) = (Vec::new(), Vec::new());
    for ColumnUse { header, used_as } in columns {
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
