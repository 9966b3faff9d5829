//! The recipe within a formulation's limits that is nearest to a given one.

use super::formulation::Formulation;
use crate::solver::{self, Row, Variable};

/// A kilogram of an admixture does as much as this many of anything else.
const ADMIXTURE_WEIGHT: f64 = 50.0;

impl Formulation<'_> {
    /// Least in the sum of absolute differences, with no material left out.
    pub fn nearest_to(&self, wanted: &[f64]) -> Option<Vec<f64>> {
        let (job, mut problem) = (self.candidate.job, self.problem());
        let used = Vec::from_iter((0..wanted.len()).filter(|&index| wanted[index] > 0.0));
        problem.objective.fill(0.0);
        for (distance, index) in (problem.variables.len()..).zip(used) {
            let material = &job.materials()[index];
            let variable =
                Variable { name: String::new(), min: 0.0, max: material.density, least: None };
            problem
                .push(variable, if material.kind.is_admixture() { ADMIXTURE_WEIGHT } else { 1.0 });
            // distance ≥ ±(kg − wanted)
            problem.rows.extend([1.0, -1.0].map(|sign: f64| {
                let mut a = vec![0.0; distance + 1];
                (a[distance], a[index]) = (1.0, -sign);
                Row { name: String::new(), a, min: Some(-sign * wanted[index]), max: None }
            }));
        }
        let mut kg = solver::solve(&problem, &job.settings).ok()?.x?;
        kg.truncate(wanted.len());
        Some(kg)
    }
}
