//! What each kind of study has in common: it hands over its rows, a batch at a time.

use std::io;

use rayon::prelude::*;

use super::cases::Stock;
use super::figures::{Column, Findings};
use crate::design::Design;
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

/// What each kind of study can do.
pub trait Plan: Send + Sync {
    fn kind(&self) -> &'static str;
    fn columns(&self) -> Vec<Column>;
    fn cases(&self) -> usize;
    fn run(&self, sink: Sink<'_>) -> io::Result<Findings>;
    fn stock(&self) -> &Stock;
}

/// Works on `0..count` in parallel, a batch at a time, and hands over each batch in order with its share.
pub fn in_batches<T: Send>(
    count: usize,
    work: impl Fn(usize) -> T + Sync + Send,
    mut take: impl FnMut(usize, Vec<T>, f64) -> io::Result<()>,
) -> io::Result<()> {
    (0..count).step_by(BATCH).try_for_each(|start| {
        let done: Vec<T> =
            (start..count.min(start + BATCH)).into_par_iter().with_max_len(8).map(&work).collect();
        let share = done.len() as f64 / count as f64;
        take(start, done, share)
    })
}
