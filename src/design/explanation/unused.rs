//! The materials that the optimum leaves out, and the price at which each would enter.
//!
//! Duals are only local here, so each price is found by global re-solves. From free, each recipe that
//! uses the material and wins raises the price to where that recipe would tie (Dinkelbach's method).
//! Any winner will do for a step, so only the last search is a proof.
//! A floor under each candidate's costs rules most candidates out without a solve.

use super::threads::each;
use crate::concrete::Kind;
use crate::design::answer::Unused;
use crate::design::limits::{Expression, Limit};
use crate::design::search::{Candidates, Optimum};
use crate::solver::{self, Floor, Problem, Settings};
use crate::spec::{Job, Side};
use crate::units::rounded;

const MOST_STEPS: usize = 20;
/// A material's nodes times the square of the plant's materials, which a node's time grows with.
const EFFORT: u64 = 2_000_000;

pub fn unused(job: &Job, candidates: &Candidates, optimum: &Optimum) -> Vec<Unused> {
    let costs = job.unit_costs();
    let (problem, may_use) = (
        |candidate: usize| candidates.problem(job, candidate, &costs),
        |candidate: usize, index: usize| candidates.choices[candidate].usable[index],
    );
    let rivals =
        each(&Vec::from_iter(candidates.indices()), |&index| Rival::new(index, &problem(index)));
    let rivals = Vec::from_iter(rivals.into_iter().flatten());
    let left_out = job.materials().iter().enumerate().filter(|&(index, material)| {
        optimum.kg[index] == 0.0
            && (material.kind != Kind::AirEntrainer
                || candidates.indices().any(|each| may_use(each, index)))
            && job.needs.is_usable(material)
    });
    each(&Vec::from_iter(left_out), |&(index, material)| {
        let mut entry = Entry::new(job, index);
        let able = rivals.iter().filter(|rival| may_use(rival.candidate, index));
        let mut able = Vec::from_iter(able.map(|rival| {
            (material.price - rival.least_discount(index, optimum.objective), rival.candidate)
        }));
        able.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (highest, candidate) in able {
            if highest <= entry.price.unwrap_or(0.0) {
                break;
            }
            let mut problem = problem(candidate);
            if entry.price.is_none()
                && let Some(mut near) = near(&problem, job, optimum, index)
            {
                entry.raise(&mut near, job, optimum.objective);
                (entry.is_proven, entry.settings.expects_none) = (true, true);
            }
            entry.raise(&mut problem, job, optimum.objective);
        }
        let (kg_in_unit, unit) = (material.stock_unit.kg, material.stock_unit.name.clone());
        Unused {
            id: material.id.clone(),
            name: material.label().to_owned(),
            price: rounded(material.price * kg_in_unit, 9),
            entry_price: entry.price.map(|price| price.min(material.price) * kg_in_unit),
            proven: entry.is_proven,
            barred_by: entry
                .price
                .is_none()
                .then(|| barring_limit(job, candidates, index))
                .flatten(),
            unit,
        }
    })
}

/// The problem without the other materials that the optimum leaves out, where those are most of it.
/// Steps in it are far quicker, and leave the whole problem little but the proof.
fn near(problem: &Problem, job: &Job, optimum: &Optimum, material: usize) -> Option<Problem> {
    let is_idle = |&index: &usize| {
        let variable = &problem.variables[index];
        let is_needed =
            index == material || job.materials()[index].kind == Kind::Cement || variable.min > 0.0;
        optimum.kg[index] == 0.0 && variable.max > 0.0 && !is_needed
    };
    let idle = Vec::from_iter((0..optimum.kg.len()).filter(is_idle));
    let mut near = (2 * idle.len() > optimum.kg.len()).then(|| problem.clone())?;
    idle.into_iter()
        .for_each(|index| (near.variables[index].max, near.variables[index].least) = (0.0, None));
    Some(near)
}

/// A candidate that may have a recipe.
struct Rival {
    candidate: usize,
    leasts: Vec<f64>,
    floor: Option<Floor>,
}

impl Rival {
    fn new(candidate: usize, problem: &Problem) -> Option<Self> {
        // A problem that has no floor for an error is left to the search.
        let floor = solver::floor(problem).transpose()?.ok();
        let leasts = problem.variables.iter().map(|variable| variable.least.unwrap_or(0.0));
        Some(Self { candidate, leasts: leasts.collect(), floor })
    }

    /// With x kg of a material a recipe costs floor + slope × x or more. So to beat `cost` it needs
    /// a discount of slope + (floor − `cost`) / x on each.
    fn least_discount(&self, material: usize, cost: f64) -> f64 {
        let Some(floor) = &self.floor else { return f64::NEG_INFINITY };
        let kg = if floor.cost > cost { floor.most[material] } else { self.leasts[material] };
        floor.slopes[material] + (floor.cost - cost) / kg.max(1e-9)
    }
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
            settings: Settings { node_limit, stops_at_first: true, ..job.settings.clone() },
        }
    }

    /// Raises the price for as long as the material wins in `problem`.
    fn raise(&mut self, problem: &mut Problem, job: &Job, cost: f64) {
        let index = self.material;
        let variable = &mut problem.variables[index];
        // A winner must use the material, which spares the search that choice.
        variable.min = variable.min.max(variable.least.unwrap_or(0.0)).min(variable.max);
        let usual_cost = problem.objective[index];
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
                    return;
                }
            }
        }
        self.is_proven = false;
    }
}

/// A limit that allows none of a material, if each formulation has one.
fn barring_limit(job: &Job, candidates: &Candidates, material: usize) -> Option<String> {
    let bars = |limit: &&Limit<'_>| match (&limit.expression, limit.bound(Side::Max)) {
        (Expression::Fraction(fraction), Some(max)) if max.value == 0.0 && !limit.is_equality() => {
            fraction.top.iter().all(|form| form.terms[material] > 0.0)
        }
        _ => false,
    };
    let able = candidates.indices().filter(|&index| candidates.choices[index].usable[material]);
    let name =
        |index| Some(candidates.formulation(job, index).limits.iter().find(bars)?.id.name(job));
    Option::<Vec<_>>::from_iter(able.map(name))?.into_iter().next()
}
