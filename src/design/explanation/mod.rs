//! Why a recipe is as it is, or why there is none and what would give one.

mod comparisons;
mod prices;
mod remedies;
mod unused;

use super::answer::{self, Designed, Explanation, Reasons, Refusal};
use super::search::{Formulation, conflict};
use crate::spec::Goal;

pub fn explain(formulations: &[Formulation<'_>], designed: &mut Designed) {
    let (optimum, kg) = (&designed.optimum, &designed.rounded.kg);
    let chosen = &formulations[optimum.chosen];
    let job = chosen.candidate.job;
    let is_by_cost = job.objective.goal() == Goal::Cost;
    let trial = comparisons::trial(job);
    let reasons = Reasons {
        classical: comparisons::classical(job),
        margin: comparisons::margin(&chosen.candidate, optimum, trial.as_ref()),
        unused: if is_by_cost { unused::unused(formulations, optimum) } else { Vec::new() },
        untested: comparisons::untested(&chosen.candidate, optimum),
        neighbours: comparisons::neighbours(&chosen.candidate, kg),
        ages: comparisons::ages(&chosen.candidate, kg),
    };
    let prices = prices::shadow_prices(chosen, &optimum.kg);
    designed.explanation = Some(Explanation { prices, reasons, trial });
}

pub fn explain_refusal(formulations: &[Formulation<'_>], refusal: &mut Refusal) {
    let conflict::Conflict { limits: conflict, is_irreducible } =
        conflict::irreducible(formulations);
    refusal.is_irreducible = is_irreducible;
    let states = conflict.iter().map(|(owner, limit)| {
        answer::limit_state(&formulations[*owner].candidate, limit, None, None)
    });
    refusal.conflict = states.collect();
    if !formulations[0].candidate.job.labels.is_brief {
        let limits = Vec::from_iter(conflict.into_iter().map(|(_, limit)| limit));
        refusal.trial = comparisons::trial(formulations[0].candidate.job);
        remedies::add_remedies(formulations, &limits, refusal);
    }
}
