//! The candidates of the latest jobs, for the next that differs only in its prices.
//!
//! Nothing that a search has found is kept, so an answer is the same to the last bit whatever was asked before.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::answer::Design;
use super::search::Candidates;
use crate::error::Result;
use crate::spec::Job;

const MOST_JOBS: usize = 128;
const MOST_BYTES: usize = 24 << 20;

/// The latest first.
#[derive(Default)]
pub struct Shelf(Mutex<VecDeque<Kept>>);

struct Kept {
    job: Job,
    candidates: Candidates,
    bytes: usize,
}

impl Shelf {
    /// As [`Job::design`]. A job takes its candidates off the shelf while it works, so threads share none.
    pub fn design(&self, job: Job) -> Result<Design> {
        let ready = if let Cow::Owned(ready) = job.ready() { Some(ready) } else { None };
        let mut job = ready.unwrap_or(job);
        let taken = {
            let mut shelf = self.locked();
            let place = shelf.iter_mut().position(|kept| kept.job.is_limited_as(&job));
            place.and_then(|place| shelf.remove(place))
        };
        let mut candidates = match taken {
            Some(kept) => {
                job.plant.see_as(&kept.job.plant);
                kept.candidates
            }
            None => Candidates::new(&job),
        };
        let design = job.design_among(&mut candidates);

        // The job and its responses take about 4 kB for each material.
        let (bytes, mut shelf) =
            (candidates.bytes() + (job.materials().len() << 12), self.locked());
        shelf.push_front(Kept { job, candidates, bytes });
        let mut total = 0;
        let fitting = shelf.iter().take(MOST_JOBS).take_while(|kept| {
            total += kept.bytes;
            total <= MOST_BYTES
        });
        let fitting = fitting.count();
        shelf.truncate(fitting);
        design
    }

    fn locked(&self) -> MutexGuard<'_, VecDeque<Kept>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl std::fmt::Debug for Shelf {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Shelf").finish_non_exhaustive()
    }
}
