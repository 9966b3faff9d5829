//! The advice follows the largest aggregate in stock, and so calls for some of it. This finds out
//! whether the job would be cheaper without that size.

use crate::spec::Job;
use crate::units::{Dimension, trimmed};

/// A smaller saving is not worth a word.
const NOTABLE_SAVING: f64 = 0.005;

/// The sizes of coarse aggregate in stock below the largest, from the top.
pub fn smaller_sizes(job: &Job) -> Vec<f64> {
    let coarse = job.materials().iter().filter(|each| each.kind == crate::concrete::Kind::Coarse);
    let sizes = coarse
        .filter(|each| job.needs.is_usable(each))
        .filter_map(|each| Some(each.aggregate()?.grading.size()));
    let mut sizes = Vec::from_iter(sizes.filter(|&size| size < job.needs.largest_size(&job.plant)));
    sizes.sort_by(|a, b| b.total_cmp(a));
    sizes.dedup();
    sizes
}

pub fn size_text(size: f64) -> String {
    format!("{} mm", trimmed(size, 2))
}

/// A warning, if stone of a smaller size would give a cheaper recipe.
pub fn cheaper_size(job: &Job, objective: f64) -> Option<String> {
    let cheaper = smaller_sizes(job).into_iter().filter_map(|size| {
        let smaller = job.edited(&[crate::spec::SpecEdit::MaxAggregate(size)]);
        Some((size, smaller.optimum_below(Some(objective * (1.0 - NOTABLE_SAVING)))?.objective))
    });
    let (size, least) = cheaper.min_by(|a, b| a.1.total_cmp(&b.1))?;
    Some(format!(
        "This is the optimum for aggregate to {}. With concrete.max_aggregate = \"{}\" it would be {:.1} % lower.",
        Dimension::Length.show(job.needs.largest_size(&job.plant), job.labels.display_units),
        size_text(size),
        100.0 * (1.0 - least / objective)
    ))
}
