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

use crate::error::Result;
use crate::solver::Problem;
use crate::spec::Job;
use answer::Outcome;
use search::Formulation;

impl Job {
    /// The cheapest recipe, rounded to weighable steps, with its proof and its reasons. If there is
    /// none: the limits that clash, and changes that would give one.
    ///
    /// # Errors
    /// The job asks for a batch, and the aggregates bring more water than the mix takes.
    pub fn design(&self) -> Result<Design> {
        let job = self.ready();
        let formulations = Formulation::all(&job);
        let mut outcome = cheapest::solve(&formulations)?;
        match &mut outcome {
            Outcome::Designed(designed) if !job.labels.is_brief => {
                explanation::explain(&formulations, designed)
            }
            Outcome::Refused(refusal) => explanation::explain_refusal(&formulations, refusal),
            _ => {}
        }
        outcome.into_design(&formulations)
    }

    /// The problems that [`design`](Self::design) solves, one for each candidate. The least of their
    /// optima is the design's.
    pub fn problems(&self) -> Vec<Problem> {
        Formulation::all(&self.ready()).iter().map(Formulation::named_problem).collect()
    }
}
