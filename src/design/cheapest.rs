//! The cheapest recipe and its proof alone, which the explanations and the studies ask for many times.

use super::answer::{Coverage, Design, Designed, Outcome, Proof};
use super::rounding;
use super::search::{Candidates, Formulation, Search};
use crate::error::Result;
use crate::solver::Status;
use crate::spec::Job;

/// An optimum before rounding.
pub struct Exact {
    pub kg: Vec<f64>,
    pub objective: f64,
    pub bound: f64,
}

/// Rounds the optimum of a search, and states its proof. Gives the formulation that the outcome is told by.
pub fn conclude<'a>(
    job: &'a Job,
    candidates: &Candidates,
    search: Search,
) -> (Outcome, Formulation<'a>) {
    let Search { best, bound, status, nodes } = search;
    let Some(optimum) = best else {
        let is_proven = status == Status::Infeasible;
        let outcome =
            if is_proven { Outcome::Refused(Box::default()) } else { Outcome::OutOfBudget };
        return (outcome, candidates.formulation(job, 0));
    };
    let chosen = candidates.formulation_of(job, &optimum);
    let Some(rounded) = rounding::round(&chosen, &optimum.kg) else {
        return (Outcome::Unweighable, chosen);
    };
    let mut sizes =
        Vec::from_iter(candidates.choices.iter().rev().map(|each| each.aggregates.size));
    sizes.dedup();
    let covers =
        Coverage { candidates: candidates.choices.len(), cements: job.needs.cements, sizes };
    let gap = (optimum.objective - bound) / optimum.objective.abs().max(1e-5);
    let proof = Proof { optimum: optimum.objective, bound, gap, nodes, covers };
    let designed = Designed { status, optimum, rounded, proof, explanation: None };
    (Outcome::Designed(Box::new(designed)), chosen)
}

impl Job {
    pub(crate) fn cheapest(&self) -> Result<Design> {
        let job = self.ready();
        let mut candidates = Candidates::new(&job);
        let search = candidates.optimise(&job)?;
        let (outcome, formulation) = conclude(&job, &candidates, search);
        outcome.into_design(&formulation)
    }

    /// The optimum before rounding, if there is one.
    pub(crate) fn optimum(&self) -> Option<Exact> {
        let job = self.ready();
        let Search { best, bound, .. } = Candidates::new(&job).optimise(&job).ok()?;
        best.map(|best| Exact { kg: best.kg, objective: best.objective, bound })
    }

    /// A design's kilograms, in the order of this job's materials.
    pub(crate) fn masses_of(&self, design: &Design) -> Vec<f64> {
        let kg =
            |id: &str| design.recipe.iter().find(|line| line.id == id).map_or(0.0, |line| line.kg);
        self.materials().iter().map(|material| kg(&material.id)).collect()
    }
}
