//! The candidates of a job. Each is formulated when it is asked for, so that memory does not grow with their number.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use super::formulation::Formulation;
use super::{Optimum, Search};
use crate::design::limits::{Choice, Common};
use crate::error::Result;
use crate::solver::{self, Problem, Status};
use crate::spec::Job;

/// So many problems are searched at once.
const PROBLEMS_AT_ONCE: usize = 16;
/// So many problems, or formulations, are kept for their next use.
const MOST_KEPT: usize = 160;

/// No price changes them, so they serve any job that [is limited as](Job::is_limited_as) the first.
pub struct Candidates {
    common: Arc<Common>,
    pub choices: Vec<Choice>,
    /// Each has the objective of the job that last asked for it.
    problems: Vec<OnceLock<Problem>>,
}

impl Candidates {
    pub fn new(job: &Job) -> Self {
        let choices = Choice::all(job);
        let problems = vec![OnceLock::new(); choices.len().min(MOST_KEPT)];
        Self { common: Common::new(job), choices, problems }
    }

    pub fn indices(&self) -> std::ops::Range<usize> {
        0..self.choices.len()
    }

    /// About what they take.
    pub fn bytes(&self) -> usize {
        let of_problem =
            |problem: &Problem| 16 * (problem.variables.len() + 8) * (problem.rows.len() + 24);
        let of_choices = self.choices.len() * (self.choices[0].usable.len() + 200);
        of_choices + self.problems.iter().filter_map(OnceLock::get).map(of_problem).sum::<usize>()
    }

    /// The least distance of a blend, if a candidate has needed it.
    pub fn least_blend(&self) -> Option<f64> {
        self.common.least_blend()
    }

    /// The first has the largest aggregate.
    pub fn formulation<'a>(&self, job: &'a Job, index: usize) -> Formulation<'a> {
        Formulation::new(self.common.candidate(job, self.choices[index].clone()))
    }

    /// That of an optimum, with its cements settled.
    pub fn formulation_of<'a>(&self, job: &'a Job, optimum: &Optimum) -> Formulation<'a> {
        let choice = self.choices[optimum.chosen].clone().settled_by(job, &optimum.kg);
        Formulation::new(self.common.candidate(job, choice))
    }

    fn kept(&self, job: &Job, index: usize) -> Cow<'_, Problem> {
        let write = || self.formulation(job, index).problem();
        self.problems
            .get(index)
            .map_or_else(|| Cow::Owned(write()), |kept| Cow::Borrowed(kept.get_or_init(write)))
    }

    /// Frees the other problems, which are written again if they are asked for.
    pub fn keep_only(&mut self, is_likely: impl Fn(usize) -> bool) {
        for (_, problem) in
            self.problems.iter_mut().enumerate().filter(|(index, _)| !is_likely(*index))
        {
            problem.take();
        }
    }

    /// At these unit costs.
    pub fn problem(&self, job: &Job, index: usize, costs: &[f64]) -> Problem {
        let mut problem = self.kept(job, index).into_owned();
        problem.objective[..costs.len()].copy_from_slice(costs);
        problem
    }

    /// Solves each, with the best so far as a cut-off.
    pub fn optimise(&mut self, job: &Job) -> Result<Search> {
        let costs = job.unit_costs();
        for problem in self.problems.iter_mut().filter_map(OnceLock::get_mut) {
            problem.objective[..costs.len()].copy_from_slice(&costs);
        }
        let (mut best, mut bound, mut proven, mut nodes) = (None, f64::INFINITY, true, 0);
        let mut rival = None;
        for first in self.indices().step_by(PROBLEMS_AT_ONCE) {
            let some = self.indices().skip(first).take(PROBLEMS_AT_ONCE);
            let problems = Vec::from_iter(some.map(|index| self.kept(job, index)));
            let problems = Vec::from_iter(problems.iter().map(AsRef::as_ref));
            let (index, outcome) = solver::solve_cheapest(&problems, &job.settings, rival)?;
            bound = bound.min(outcome.bound.unwrap_or(f64::INFINITY));
            proven &= outcome.status.is_proven();
            nodes += outcome.nodes;
            if let Some((mut kg, objective)) = outcome.x.zip(outcome.objective)
                && rival.is_none_or(|rival| objective < rival)
            {
                kg.truncate(costs.len());
                (best, rival) =
                    (Some(Optimum { chosen: first + index, kg, objective }), Some(objective));
                bound = bound.min(objective);
            }
        }
        Ok(Search { status: Status::new(best.is_some(), proven), best, bound, nodes })
    }
}

/// For work that goes through all the candidates many times.
pub struct Formulations<'a> {
    pub job: &'a Job,
    candidates: &'a Candidates,
    kept: Vec<Formulation<'a>>,
}

impl<'a> Formulations<'a> {
    pub fn new(job: &'a Job, candidates: &'a Candidates) -> Self {
        let kept =
            candidates.indices().take(MOST_KEPT).map(|index| candidates.formulation(job, index));
        Self { job, candidates, kept: kept.collect() }
    }

    pub fn get(&self, index: usize) -> Cow<'_, Formulation<'a>> {
        let anew = || Cow::Owned(self.candidates.formulation(self.job, index));
        self.kept.get(index).map_or_else(anew, Cow::Borrowed)
    }

    pub fn iter(&self) -> impl Iterator<Item = Cow<'_, Formulation<'a>>> {
        self.candidates.indices().map(|index| self.get(index))
    }
}
