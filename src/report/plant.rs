//! The layout of a plant: its grading curves, and what was assumed of its materials.

use super::chart::{Chart, Marks};
use super::{Block, Report};
use crate::concrete::Material;
use crate::spec::Plant;

/// Curves are drawn from 0.0625 to 64 mm, through this many points for each doubling.
const POINTS_AN_OCTAVE: i32 = 8;

impl Report {
    pub(crate) fn of_plant(plant: &Plant) -> Self {
        let mut report = Self::new("Plant".to_owned(), String::new());
        let aggregates = plant.materials.iter().filter(|material| material.aggregate().is_some());
        let chart = Chart::grading("Gradings", plant.units);
        let chart = aggregates.fold(chart, |chart, each| chart.with(each.label(), curve(each)));
        report.add("", [Block::Charts(vec![chart])]);
        let unlisted = plant.unlisted.iter().map(|each| format!("The price list has no {each}."));
        report.add("", [Block::Warnings(unlisted.collect())]);
        let assumed = plant.assumptions.iter().map(|(_, note)| note.clone());
        report.add("Assumed", [Block::List(assumed.collect())]);
        report
    }
}

fn curve(aggregate: &Material) -> Marks {
    let steps = -4 * POINTS_AN_OCTAVE..=6 * POINTS_AN_OCTAVE;
    let sieves = steps.map(|step| (f64::from(step) / f64::from(POINTS_AN_OCTAVE)).exp2());
    let points: Vec<(f64, f64)> =
        sieves.map(|sieve| (sieve, 100.0 * aggregate.passing(sieve))).collect();
    // Points are drawn to whole pixels, so those along a straight stretch would make it wobble.
    let is_corner = |&at: &usize| match points.get(at.wrapping_sub(1)).zip(points.get(at + 1)) {
        Some((before, after)) => (before.1 + after.1 - 2.0 * points[at].1).abs() > 1e-6,
        None => true,
    };
    Marks::Line((0..points.len()).filter(is_corner).map(|at| points[at]).collect())
}
