//! The cheapest recipe and its proof alone, which the explanations and the studies ask for many times.

use super::answer::{Coverage, Design, Designed, Outcome, Proof};
use super::rounding;
use super::search::{Formulation, Search, optimise};
use crate::error::Result;
use crate::solver::Status;
use crate::spec::Job;

/// An optimum before rounding.
pub struct Exact {
    pub kg: Vec<f64>,
    pub objective: f64,
    pub bound: f64,
}

pub fn solve(formulations: &[Formulation<'_>]) -> Result<Outcome> {
    let settings = &formulations[0].candidate.job.settings;
    let sizes = formulations.iter().map(|each| each.candidate.size());
    let covers = Coverage::new(formulations[0].candidate.job, sizes);
    Ok(conclude(formulations, optimise(formulations, settings)?, covers))
}

impl Coverage {
    /// From each candidate's size, largest first.
    pub(super) fn new(job: &Job, sizes: impl DoubleEndedIterator<Item = f64>) -> Self {
        let mut sizes = Vec::from_iter(sizes.rev());
        let candidates = sizes.len();
        sizes.dedup();
        Self { candidates, cements: job.needs.cements, sizes }
    }
}

/// Rounds the optimum of a search, and states its proof.
pub fn conclude(formulations: &[Formulation<'_>], search: Search, covers: Coverage) -> Outcome {
    let Search { best, bound, status, nodes } = search;
    let Some(optimum) = best else {
        let is_proven = status == Status::Infeasible;
        return if is_proven { Outcome::Refused(Box::default()) } else { Outcome::OutOfBudget };
    };
    let Some(rounded) = rounding::round(&formulations[optimum.chosen], &optimum.kg) else {
        return Outcome::Unweighable;
    };
    let gap = (optimum.objective - bound) / optimum.objective.abs().max(1e-5);
    let proof = Proof { optimum: optimum.objective, bound, gap, nodes, covers };
    Outcome::Designed(Box::new(Designed { status, optimum, rounded, proof, explanation: None }))
}

impl Job {
    pub(crate) fn cheapest(&self) -> Result<Design> {
        let job = self.ready();
        let formulations = Formulation::all(&job);
        solve(&formulations)?.into_design(&formulations)
    }

    /// The optimum before rounding, if there is one.
    pub(crate) fn optimum(&self) -> Option<Exact> {
        let job = self.ready();
        let Search { best, bound, .. } = optimise(&Formulation::all(&job), &job.settings).ok()?;
        best.map(|best| Exact { kg: best.kg, objective: best.objective, bound })
    }

    /// A design's kilograms, in the order of this job's materials.
    pub(crate) fn masses_of(&self, design: &Design) -> Vec<f64> {
        let kg =
            |id: &str| design.recipe.iter().find(|line| line.id == id).map_or(0.0, |line| line.kg);
        self.materials().iter().map(|material| kg(&material.id)).collect()
    }
}
