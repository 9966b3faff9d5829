//! The materials that the optimum leaves out, and the price at which each would enter.
//!
//! Duals are only local here, so each price is found by global re-solves. From free, each recipe that
//! uses the material and wins raises the price to where that recipe would tie (Dinkelbach's method).

use crate::concrete::Kind;
use crate::design::answer::Unused;
use crate::design::limits::{Expression, Limit};
use crate::design::search::{Formulation, Optimum};
use crate::solver::{self, Problem, Settings};
use crate::spec::{Job, Side};
use crate::units::rounded;

const MOST_STEPS: usize = 8;
/// A material's nodes times the square of the plant's materials, which a node's time grows with.
const EFFORT: u64 = 2_000_000;

pub fn unused(formulations: &[Formulation<'_>], optimum: &Optimum) -> Vec<Unused> {
    let job = formulations[0].candidate.job;
    // The chosen candidate goes first: at the price that it sets, the others are quickly ruled out.
    let mut rivals = Vec::from_iter(formulations.iter().map(|each| (each, each.problem())));
    rivals[..=optimum.chosen].rotate_right(1);
    let left_out = job.materials().iter().enumerate().filter(|&(index, material)| {
        optimum.kg[index] == 0.0
            && (material.kind != Kind::AirEntrainer
                || formulations.iter().any(|each| each.candidate.may_use(index)))
            && job.needs.is_usable(material)
    });
    left_out
        .map(|(index, material)| {
            let mut entry = Entry::new(job, index);
            for (_, problem) in rivals.iter_mut().filter(|(each, _)| each.candidate.may_use(index))
            {
                entry.raise(problem, job, optimum.objective);
            }
            let (kg_in_unit, unit) = (material.stock_unit.kg, material.stock_unit.name.clone());
            Unused {
                id: material.id.clone(),
                name: material.label().to_owned(),
                price: rounded(material.price * kg_in_unit, 9),
                entry_price: entry.price.map(|price| price.min(material.price) * kg_in_unit),
                proven: entry.is_proven,
                barred_by: barring_limit(formulations, index),
                unit,
            }
        })
        .collect()
}

/// The search for one material's entry price.
struct Entry {
    material: usize,
    /// A kilogram's price below which it is known to enter.
    price: Option<f64>,
    is_proven: bool,
    /// The node limit is what is left for this material.
    settings: Settings,
}

impl Entry {
    fn new(job: &Job, material: usize) -> Self {
        let node_limit =
            (EFFORT / job.materials().len().pow(2) as u64).min(job.settings.node_limit);
        Self {
            material,
            price: None,
            is_proven: true,
            settings: Settings { node_limit, ..job.settings.clone() },
        }
    }

    /// Raises the price for as long as the material wins in `problem`.
    fn raise(&mut self, problem: &mut Problem, job: &Job, cost: f64) {
        let index = self.material;
        let variable = &mut problem.variables[index];
        // A winner must use the material, which spares the search that choice.
        let (usual_min, usual_cost) = (variable.min, problem.objective[index]);
        variable.min = usual_min.max(variable.least.unwrap_or(0.0)).min(variable.max);
        for _ in 0..MOST_STEPS {
            let price = self.price.unwrap_or(0.0);
            problem.objective[index] = usual_cost - job.materials()[index].price + price;
            let Ok(outcome) = solver::solve_below(problem, &self.settings, Some(cost)) else {
                break;
            };
            self.settings.node_limit =
                self.settings.node_limit.saturating_sub(outcome.nodes).max(1);
            match outcome.x.zip(outcome.objective).map(|(kg, cheaper)| (kg[index], cost - cheaper))
            {
                Some((kg, saving)) if kg > 0.0 && saving > 1e-7 * cost => {
                    self.price = Some(price + saving / kg)
                }
                _ => {
                    self.is_proven &= outcome.status.is_proven();
                    break;
                }
            }
        }
        (problem.objective[index], problem.variables[index].min) = (usual_cost, usual_min);
    }
}

/// A limit that allows none of a material, if each formulation has one.
fn barring_limit(formulations: &[Formulation<'_>], material: usize) -> Option<String> {
    let bars = |limit: &&Limit<'_>| match (&limit.expression, limit.bound(Side::Max)) {
        (Expression::Fraction(fraction), Some(max)) if max.value == 0.0 && !limit.is_equality() => {
            fraction.top.iter().all(|form| form.terms[material] > 0.0)
        }
        _ => false,
    };
    let limits: Option<Vec<&Limit<'_>>> = formulations
        .iter()
        .filter(|each| each.candidate.may_use(material))
        .map(|each| each.limits.iter().find(bars))
        .collect();
    Some(limits?.first()?.id.name(formulations[0].candidate.job))
}
