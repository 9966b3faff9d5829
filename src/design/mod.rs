//! From a job to its limits, to problems, to a rounded and explained recipe.
//!
//! Each folder uses only those before it: `limits`, `search`, `rounding`, `answer`, `explanation`.

mod adjust;
mod answer;
mod cheapest;
mod check;
mod explanation;
mod limits;
mod offered;
mod practice;
mod prepared;
mod record;
mod rounding;
mod search;
mod shelf;
mod step;

pub(crate) use answer::add_ticket;
pub use answer::{
    Adjustment, Alternative, BatchLine, Blend, Carbon, ChanceOfConforming, Coverage, Design,
    FreshConcrete, LimitState, Line, MarginCost, ModelLabel, Neighbour, Proof, Reasons, Remedy,
    Revised, Slump, Strength, Summary, Ticket, Untested, Unused, Verdict,
};
#[cfg(feature = "report")]
pub(crate) use answer::{CurvePoint, Paperwork, TestRecord};
pub(crate) use limits::Candidate;
pub use limits::LimitKind;
pub(crate) use offered::{Materials, Offered};
pub(crate) use prepared::Prepared;
pub(crate) use shelf::Shelf;
pub(crate) use step::{NOTABLE_SAVING, USUAL_CHANGE, first_step, most_change, step};

use crate::error::Result;
use crate::solver::Problem;
use crate::spec::Job;
use answer::Outcome;
use search::Candidates;

impl Job {
    /// The cheapest recipe, rounded to weighable steps, with its proof and its reasons. If there is
    /// none: the limits that clash, and changes that would give one.
    ///
    /// # Errors
    /// The job asks for a batch, and the aggregates bring more water than the mix takes.
    pub fn design(&self) -> Result<Design> {
        let job = self.ready();
        job.design_among(&mut Candidates::new(&job))
    }

    fn design_among(&self, candidates: &mut Candidates) -> Result<Design> {
        let search = candidates.optimise(self)?;
        let (mut outcome, formulation) = cheapest::conclude(self, candidates, search);
        match &mut outcome {
            Outcome::Designed(designed) if !self.labels.is_brief => {
                explanation::explain(candidates, &formulation, designed)
            }
            Outcome::Refused(refusal) => explanation::explain_refusal(self, candidates, refusal),
            _ => {}
        }
        outcome.into_design(&formulation)
    }

    /// The problems that [`design`](Self::design) solves, one for each candidate. The least of their
    /// optima is the design's.
    pub fn problems(&self) -> Vec<Problem> {
        let job = self.ready();
        let candidates = Candidates::new(&job);
        candidates
            .indices()
            .map(|index| candidates.formulation(&job, index).named_problem())
            .collect()
    }
}
