//! Tries changes to a job.

use crate::design::answer::{Design, Remedy};
use crate::spec::{BoundKey, Job, SpecEdit};

/// The remedy, if the job has a recipe after these edits.
pub fn attempt(job: &Job, change: String, edits: &[SpecEdit]) -> Option<Remedy> {
    offer(job, change, edits, job.edited(edits).cheapest().ok()?)
}

/// The remedy, if the design that these edits lead to has a recipe.
pub fn offer(job: &Job, change: String, edits: &[SpecEdit], design: Design) -> Option<Remedy> {
    let set = edits.iter().map(|edit| edit.as_key(job)).collect();
    Some(Remedy {
        change,
        set,
        cost: design.cost?,
        recipe: design.recipe,
        is_lower_class: matches!(edits, [SpecEdit::Class(_)]),
        is_outright_mean: matches!(edits, [SpecEdit::Bound(BoundKey::MeanStrength, _)]),
    })
}

/// The result for the first of some ever easier options that has one, by bisection.
pub fn first_success<C, T>(options: &[C], attempt: impl Fn(&C) -> Option<T>) -> Option<T> {
    if options.is_empty() {
        return None;
    }
    let (harder, rest) = options.split_at(options.len() / 2);
    match attempt(&rest[0]) {
        Some(found) => first_success(harder, attempt).or(Some(found)),
        None => first_success(&rest[1..], attempt),
    }
}
