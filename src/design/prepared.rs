//! Solves one job again and again at other prices, or with less of a material.
//!
//! It keeps a proven floor under each candidate's cost. Masses are never negative, so where no unit
//! cost has fallen below the share s of what it was, s × the floor is still a floor. A candidate
//! whose floor is above the best recipe so far is not even formulated.

use super::answer::{Design, Outcome as Ending};
use super::cheapest::{self, Exact};
use super::search::{Candidates, Optimum, Search};
use crate::error::Result;
use crate::solver::{self, Outcome, Row, Settings, Status};
use crate::spec::Job;

/// A candidate's floor is proven up to this share above the best cost, so that it lasts.
const HEADROOM: f64 = 0.15;
/// Where costs will only rise, a floor loses nothing, and need outlast only the rise of the best cost.
const HEADROOM_FOR_RISES: f64 = 0.03;

/// Every job that it is given must have the limits of the first, or stricter ones.
#[derive(Default)]
pub struct Prepared {
    floors: Floors,
    /// Of the job last designed.
    candidates: Option<Candidates>,
}

#[derive(Clone, Default)]
struct Floors {
    /// The unit costs at which they were proven.
    costs: Vec<f64>,
    of_candidates: Vec<f64>,
}

impl Floors {
    fn at(&self, costs: Vec<f64>, candidates: usize) -> Self {
        let is_comparable = self.of_candidates.len() == candidates
            && costs.iter().chain(&self.costs).all(|&cost| cost >= 0.0);
        if !is_comparable {
            return Self { costs, of_candidates: vec![f64::NEG_INFINITY; candidates] };
        }
        let priced = costs.iter().zip(&self.costs).filter(|(_, old)| **old > 0.0);
        let share = priced.map(|(new, old)| new / old).fold(1.0, f64::min);
        let scaled = |&floor: &f64| if floor.is_finite() { floor * share } else { floor };
        Self { costs, of_candidates: self.of_candidates.iter().map(scaled).collect() }
    }

    /// Solves the candidates that can win, lowest floor first, and raises their floors.
    fn search(
        &mut self,
        headroom: f64,
        mut solve: impl FnMut(usize, Option<f64>) -> Result<Outcome>,
    ) -> Result<Search> {
        let floors = &mut self.of_candidates;
        let mut order = Vec::from_iter(0..floors.len());
        order.sort_by(|&a, &b| floors[a].total_cmp(&floors[b]));
        let (mut best, mut proven, mut nodes) = (None::<Optimum>, true, 0);
        for chosen in order {
            let cost = best.as_ref().map(|best| best.objective);
            if floors[chosen] >= cost.unwrap_or(f64::INFINITY) {
                break;
            }
            let outcome = solve(chosen, cost.map(|cost| cost + headroom * cost.abs()))?;
            floors[chosen] = outcome.bound.unwrap_or(f64::INFINITY);
            proven &= outcome.status.is_proven();
            nodes += outcome.nodes;
            if let Some((mut kg, objective)) = outcome.x.zip(outcome.objective)
                && cost.is_none_or(|cost| objective < cost)
            {
                kg.truncate(self.costs.len());
                best = Some(Optimum { chosen, kg, objective });
            }
        }
        let bound = floors.iter().copied().fold(f64::INFINITY, f64::min);
        Ok(Search { status: Status::new(best.is_some(), proven), best, bound, nodes })
    }

    /// The same at a job's own costs.
    fn optimise(&mut self, job: &Job, candidates: &Candidates, headroom: f64) -> Result<Search> {
        let costs = job.unit_costs();
        *self = self.at(costs.clone(), candidates.choices.len());
        self.search(headroom, |index, rival| {
            solver::solve_below(&candidates.problem(job, index, &costs), &job.settings, rival)
        })
    }

    /// The brief design, if there is a recipe.
    fn design(
        &mut self,
        job: &Job,
        candidates: &Candidates,
        headroom: f64,
    ) -> Result<Option<Design>> {
        let search = self.optimise(job, candidates, headroom)?;
        let (outcome, formulation) = cheapest::conclude(job, candidates, search);
        Ok(Some(outcome.into_design(&formulation)?).filter(|design| design.cost.is_some()))
    }
}

impl Prepared {
    /// As [`Job::design`], and keeps what it proves for the next job, which may differ only in its prices.
    pub fn design(&mut self, job: &Job) -> Result<Design> {
        let job = job.ready();
        let kept = self.candidates.take().filter(|_| !job.has_budget());
        let candidates = self.candidates.insert(kept.unwrap_or_else(|| Candidates::new(&job)));
        let has_floors = job.labels.is_brief && !job.has_budget() && !job.is_revision();
        let design =
            if has_floors { self.floors.design(&job, candidates, HEADROOM)? } else { None };
        design.map_or_else(|| job.design_among(candidates), Ok)
    }

    /// For a job whose costs will only rise, if it has a weighable recipe. Else gives its design, which says why not.
    pub fn for_rises(job: &Job) -> std::result::Result<Self, Box<Result<Design>>> {
        let job = job.ready();
        let (mut floors, mut candidates) = (Floors::default(), Candidates::new(&job));
        let search = floors
            .optimise(&job, &candidates, HEADROOM_FOR_RISES)
            .map_err(|error| Box::new(Err(error)))?;
        let cost = search.best.as_ref().map_or(f64::INFINITY, |best| best.objective);
        if !matches!(cheapest::conclude(&job, &candidates, search).0, Ending::Designed(_)) {
            return Err(Box::new(job.design_among(&mut candidates)));
        }
        candidates.keep_only(|index| {
            floors.of_candidates[index] < cost + 0.9 * HEADROOM_FOR_RISES * cost.abs()
        });
        Ok(Self { floors, candidates: Some(candidates) })
    }

    /// The brief design of a job with stricter limits or other costs, if it has a recipe.
    /// Its blend must stay as good as the first job's.
    pub fn variant(&self, job: &Job) -> Option<Design> {
        let mut job = job.ready().into_owned();
        job.least_blend = job.least_blend.or(self.candidates.as_ref()?.least_blend());
        self.floors.clone().design(&job, &Candidates::new(&job), 0.0).ok().flatten()
    }

    /// The optimum of the job last designed, at other unit costs and with more rows on its
    /// materials. If there is none, gives a bound of it.
    pub fn optimum(
        &self,
        job: &Job,
        costs: Vec<f64>,
        rows: &[Row],
        least_gap: f64,
    ) -> std::result::Result<Exact, f64> {
        let settings = Settings { gap: job.settings.gap.max(least_gap), ..job.settings.clone() };
        let (job, candidates) = (&*job.ready(), self.candidates.as_ref().ok_or(f64::NEG_INFINITY)?);
        let solve = |index: usize, rival: Option<f64>| {
            let mut problem = candidates.problem(job, index, &costs);
            for mut row in rows.iter().cloned() {
                row.a.resize(problem.variables.len(), 0.0);
                problem.rows.push(row);
            }
            solver::solve_below(&problem, &settings, rival)
        };
        let search = self.floors.at(costs.clone(), candidates.choices.len()).search(0.0, solve);
        let Search { best, bound, .. } = search.map_err(|_| f64::NEG_INFINITY)?;
        best.map(|best| Exact { kg: best.kg, objective: best.objective, bound }).ok_or(bound)
    }
}
