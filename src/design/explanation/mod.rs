//! Why a recipe is as it is, or why there is none and what would give one.

mod comparisons;
mod prices;
mod remedies;
mod threads;
mod unused;

use super::answer::{self, Designed, Explanation, Reasons, Refusal};
use super::search::{Candidates, Formulation, Formulations, conflict};
use crate::spec::{Goal, Job};
use threads::both;

/// From so many materials times candidates on, the reasons take several milliseconds.
const LONG: usize = 300;

pub fn explain(candidates: &Candidates, chosen: &Formulation<'_>, designed: &mut Designed) {
    let (optimum, kg, candidate) = (&designed.optimum, &designed.rounded.kg, &chosen.candidate);
    let (job, is_by_cost) = (candidate.job, candidate.job.objective.goal() == Goal::Cost);
    // No question of strength moves the blend.
    let mut like = job.variant();
    like.least_blend = candidates.least_blend();
    let other_jobs = || {
        let (trial, classical) = both(|| comparisons::trial(&like), || comparisons::classical(job));
        (comparisons::margin(&like, candidate, optimum, trial.as_ref()), trial, classical)
    };
    let unused = || if is_by_cost { unused::unused(job, candidates, optimum) } else { Vec::new() };
    let this_job = || both(unused, || prices::shadow_prices(chosen, &optimum.kg));
    let untested = || comparisons::untested(&like, candidate, optimum);
    let is_long = job.materials().len() * candidates.choices.len() >= LONG;
    let ((unused, prices), ((margin, trial, classical), untested)) =
        threads::with_own(is_long, || both(this_job, || both(other_jobs, untested)));
    let (neighbours, ages) =
        (comparisons::neighbours(candidate, kg), comparisons::ages(candidate, kg));
    let conformity = comparisons::conformity(candidate, kg);
    let reasons = Reasons { classical, margin, unused, untested, neighbours, ages, conformity };
    designed.explanation = Some(Explanation { prices, reasons, trial });
}

pub fn explain_refusal(job: &Job, candidates: &Candidates, refusal: &mut Refusal) {
    let formulations = &Formulations::new(job, candidates);
    let find_conflict = || conflict::irreducible(formulations);
    let conflict = match job.labels.is_brief {
        true => find_conflict(),
        false => threads::with_own(true, || {
            let fallbacks = || both(|| comparisons::trial(job), || remedies::highest_class(job));
            let conflict;
            (conflict, (refusal.trial, refusal.highest_class)) = both(find_conflict, fallbacks);
            let limits = Vec::from_iter(conflict.limits.iter().map(|(_, limit)| limit.clone()));
            refusal.remedies = remedies::remedies(formulations, &limits, refusal);
            conflict
        }),
    };
    refusal.is_irreducible = conflict.is_irreducible;
    let states = conflict.limits.iter().map(|(owner, limit)| {
        answer::limit_state(&formulations.get(*owner).candidate, limit, None, None)
    });
    refusal.conflict = states.collect();
}
