//! What each kind of study has in common: it hands over its rows, a batch at a time.

use std::io;

use rayon::prelude::*;

use super::cases::{Stock, reason};
use super::figures::{Column, Findings};
use super::products::Product;
use crate::design::Design;
use crate::error::Result;
use crate::sheet::Cell;

/// Cases are solved this many at a time, and then handed over in order.
pub const BATCH: usize = 512;

/// One case of a study.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StudyRow {
    /// What sets it apart, in words.
    pub label: String,
    /// A cell for each of the study's [columns](crate::Study::columns).
    pub cells: Vec<Cell>,
    /// Its design, unless its spec was at fault.
    pub design: Option<Design>,
}

/// Takes each batch of rows in order, with the share of the work that it was. An error ends the study.
pub type Sink<'a> = &'a mut dyn FnMut(Vec<StudyRow>, f64) -> io::Result<()>;

/// A kind of study, validated.
pub trait Plan: Send + Sync {
    fn outline(&self) -> Outline;
    fn run(&self, sink: Sink<'_>) -> io::Result<Findings>;
    /// Those whose recipes may be approved, one for each row.
    fn products(&self) -> &[Product] {
        &[]
    }
}

/// What is known of a study before it runs.
pub struct Outline {
    pub kind: &'static str,
    pub cases: usize,
    pub columns: Vec<Column>,
    pub stock: Stock,
}

impl Stock {
    /// The outline of a study on these materials, with its columns in groups.
    pub fn outline(&self, kind: &'static str, cases: usize, columns: &[&[Column]]) -> Outline {
        Outline { kind, cases, columns: columns.concat(), stock: self.clone() }
    }

    /// A design's cells between a study's own, and then its reason.
    pub fn row(
        &self,
        label: String,
        before: &[Cell],
        design: Result<Design>,
        after: &[Cell],
    ) -> StudyRow {
        let (reason, design) = (reason(&design), design.ok());
        let cells =
            self.cells(design.as_ref().map_or("error", |own| own.status.name()), design.as_ref());
        StudyRow { label, cells: [before, &cells, after, &[reason]].concat(), design }
    }
}

/// Solves `0..count` in parallel, a batch at a time. `to_row` then gets each case in order.
pub fn in_batches<T: Send>(
    count: usize,
    sink: Sink<'_>,
    solve: impl Fn(usize) -> T + Sync + Send,
    mut to_row: impl FnMut(T) -> StudyRow,
) -> io::Result<()> {
    (0..count).step_by(BATCH).try_for_each(|start| {
        let cases = (start..count.min(start + BATCH)).into_par_iter().with_max_len(8);
        let solved: Vec<T> = cases.map(&solve).collect();
        let share = solved.len() as f64 / count as f64;
        sink(solved.into_iter().map(&mut to_row).collect(), share)
    })
}
