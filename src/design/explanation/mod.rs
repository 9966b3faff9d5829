//! Why a recipe is as it is, or why there is none and what would give one.

mod comparisons;
mod prices;
mod remedies;
mod unused;

use rayon::{ThreadPoolBuilder, join};

use super::answer::{self, Designed, Explanation, Reasons, Refusal};
use super::search::{Formulation, conflict};
use crate::spec::Goal;

/// More threads than this take longer to start than they save.
const MOST_THREADS: usize = 4;

/// Runs parallel work on threads that end with it. A shared pool may be busy with a study, and has
/// no threads at all in a forked process.
fn on_own_threads<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let builder =
        || ThreadPoolBuilder::new().num_threads(rayon::current_num_threads().min(MOST_THREADS));
    match rayon::current_thread_index().is_none().then(|| builder().build()) {
        Some(Ok(threads)) => threads.install(work),
        _ => work(),
    }
}

pub fn explain(formulations: &[Formulation<'_>], designed: &mut Designed) {
    let (optimum, kg) = (&designed.optimum, &designed.rounded.kg);
    let chosen = &formulations[optimum.chosen];
    let job = chosen.candidate.job;
    let is_by_cost = job.objective.goal() == Goal::Cost;
    let other_jobs = || {
        let (trial, classical) = join(|| comparisons::trial(job), || comparisons::classical(job));
        (comparisons::margin(&chosen.candidate, optimum, trial.as_ref()), trial, classical)
    };
    let unused = || if is_by_cost { unused::unused(formulations, optimum) } else { Vec::new() };
    let this_job = || join(unused, || prices::shadow_prices(chosen, &optimum.kg));
    let of_recipe = || {
        let candidate = &chosen.candidate;
        let neighbours = comparisons::neighbours(candidate, kg);
        (comparisons::untested(candidate, optimum), neighbours, comparisons::ages(candidate, kg))
    };
    let ((unused, prices), ((margin, trial, classical), (untested, neighbours, ages))) =
        on_own_threads(|| join(this_job, || join(other_jobs, of_recipe)));
    let conformity = comparisons::conformity(&chosen.candidate, kg);
    let reasons = Reasons { classical, margin, unused, untested, neighbours, ages, conformity };
    designed.explanation = Some(Explanation { prices, reasons, trial });
}

pub fn explain_refusal(formulations: &[Formulation<'_>], refusal: &mut Refusal) {
    let job = formulations[0].candidate.job;
    let find_conflict = || conflict::irreducible(formulations);
    let conflict = match job.labels.is_brief {
        true => find_conflict(),
        false => on_own_threads(|| {
            let fallbacks = || join(|| comparisons::trial(job), || remedies::highest_class(job));
            let conflict;
            (conflict, (refusal.trial, refusal.highest_class)) = join(find_conflict, fallbacks);
            let limits = Vec::from_iter(conflict.limits.iter().map(|(_, limit)| limit.clone()));
            refusal.remedies = remedies::remedies(formulations, &limits, refusal);
            conflict
        }),
    };
    refusal.is_irreducible = conflict.is_irreducible;
    let states = conflict.limits.iter().map(|(owner, limit)| {
        answer::limit_state(&formulations[*owner].candidate, limit, None, None)
    });
    refusal.conflict = states.collect();
}
