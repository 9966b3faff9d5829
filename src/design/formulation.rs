//! A setting's limits as a problem for the solver, and their values at a recipe.

use std::borrow::Cow;

use super::form::{Form, Fraction};
use super::limit::{Limit, Measure};
use super::limits;
use super::setting::{Setting, of_kind};
use crate::concrete::{Ingredient, Kind, bolomey};
use crate::error::Result;
use crate::model::Demand;
use crate::solver::{
    self, Group, Input, NetworkConstraint, Problem, Row, Settings, Status, Variable,
};
use crate::spec::{Job, Side};

/// The step of a slope by differences, in kg or MPa.
const NUDGE: f64 = 1e-4;

#[derive(Clone)]
pub struct Formulation<'a> {
    pub setting: Setting<'a>,
    pub limits: Vec<Limit>,
    /// What a kilogram of each material adds to the objective.
    pub objective: Vec<f64>,
}

/// One side of a limit as `excess` ≤ 0, or ≥ 0 for a minimum.
pub struct LinearRow {
    pub limit: usize,
    pub side: Side,
    pub excess: Form,
    /// How much of `excess` one unit of the limit is, at the recipe.
    pub per_unit: f64,
}

/// The cheapest recipe over several formulations, before rounding.
pub struct Optimum {
    /// The formulation's index, the kilograms, and the objective.
    pub best: Option<(usize, Vec<f64>, f64)>,
    pub bound: f64,
    pub status: Status,
    pub nodes: u64,
}

impl<'a> Formulation<'a> {
    pub fn new(setting: Setting<'a>) -> Self {
        Self { limits: limits::all(&setting), objective: setting.job.objective.clone(), setting }
    }

    /// One for each cement, as a recipe uses one.
    pub fn for_each_cement(job: &'a Job) -> Vec<Self> {
        of_kind(job, Kind::Cement)
            .map(|cement| Self::new(Setting::for_design(job, cement)))
            .collect()
    }

    pub fn value(&self, limit: &Limit, kg: &[f64]) -> f64 {
        match limit.measure {
            Measure::Fraction(ref fraction) => fraction.value(kg),
            Measure::Strength(age) => self.setting.strength(kg, age),
            Measure::Bins => self.aggregates().filter(|&index| kg[index] > 0.0).count() as f64,
            Measure::UnlessUnused(index) => kg[index],
        }
    }

    pub fn is_met_by(&self, kg: &[f64]) -> bool {
        self.limits.iter().all(|limit| limit.broken_side(self.value(limit, kg)).is_none())
    }

    /// Whether the setting leaves a material to the optimiser at all.
    pub fn may_use(&self, index: usize) -> bool {
        match self.setting.job.materials[index].kind {
            Kind::Cement => self.setting.cements.contains(&index),
            Kind::AirEntrainer => self.setting.entrainer == Some(index),
            _ => true,
        }
    }

    pub fn problem(&self) -> Problem {
        let materials = &self.setting.job.materials;
        let variables = materials.iter().enumerate().map(|(index, material)| {
            let max = if self.may_use(index) { material.density } else { 0.0 };
            Variable { name: material.id.clone(), min: 0.0, max, least: None }
        });
        let mut problem = Problem {
            name: Vec::from_iter(
                self.setting.cements.iter().map(|&index| materials[index].id.as_str()),
            )
            .join("+"),
            variables: variables.collect(),
            objective: self.objective.clone(),
            ..Problem::default()
        };
        for limit in &self.limits {
            let name = limit.name.as_ref();
            for (side, bound) in limit.sides() {
                match limit.measure {
                    Measure::Fraction(_) if limit.is_equality() && side == Side::Max => {}
                    Measure::Fraction(ref fraction) => {
                        let sides = if limit.is_equality() { &Side::BOTH[..] } else { &[side] };
                        fraction
                            .excesses(bound.value)
                            .for_each(|(excess, _)| add_row(&mut problem, name, excess, sides));
                    }
                    Measure::Strength(age) => {
                        self.add_strength(&mut problem, name, age, bound.value)
                    }
                    Measure::Bins => {
                        let variables = self.aggregates().collect();
                        problem.groups.push(Group {
                            name: name.to_owned(),
                            variables,
                            at_most: bound.value as usize,
                        });
                    }
                    Measure::UnlessUnused(index) => {
                        problem.variables[index].least = Some(bound.value)
                    }
                }
            }
        }
        problem
    }

    /// Every limit but the count of bins as linear rows, with a network by its tangent at `kg`.
    pub fn rows_at(&self, kg: &[f64]) -> Vec<LinearRow> {
        let mut rows = Vec::new();
        for (index, limit) in self.limits.iter().enumerate() {
            for (side, bound) in limit.sides() {
                let Some((fraction, edge, slope)) = self.linear_at(limit, bound.value, kg) else {
                    continue;
                };
                rows.extend(fraction.excesses(edge).map(|(excess, bottom)| LinearRow {
                    limit: index,
                    side,
                    excess,
                    per_unit: slope * bottom.map_or(1.0, |bottom| bottom.value(kg)),
                }));
            }
        }
        rows
    }

    /// A fraction that stands for a limit near `kg`, its value at `bound`, and its slope there.
    fn linear_at<'l>(
        &self,
        limit: &'l Limit,
        bound: f64,
        kg: &[f64],
    ) -> Option<(Cow<'l, Fraction>, f64, f64)> {
        let form = match limit.measure {
            Measure::Fraction(ref fraction) => return Some((Cow::Borrowed(fraction), bound, 1.0)),
            Measure::Strength(age) => {
                match [bound, bound + NUDGE].map(|strength| self.demand(strength, age)) {
                    [
                        Demand::CementWater { least, air_litres },
                        Demand::CementWater { least: more, .. },
                    ] => {
                        return Some((
                            Cow::Owned(self.cement_water(air_litres)),
                            least,
                            (more - least) / NUDGE,
                        ));
                    }
                    _ => self.strength_tangent(kg, age),
                }
            }
            Measure::UnlessUnused(material) if kg[material] > 0.0 => {
                Form::single(&self.setting.job.materials, material)
            }
            Measure::UnlessUnused(_) | Measure::Bins => return None,
        };
        Some((Cow::Owned(form.into()), bound, 1.0))
    }

    fn demand(&self, strength: f64, age: f64) -> Demand<'a> {
        self.setting
            .job
            .model
            .demand(strength / self.setting.slowness(age), &self.setting.conditions)
    }

    /// The ratio in Bolomey's and Feret's formulas.
    fn cement_water(&self, air_litres: f64) -> Fraction {
        let credits =
            bolomey::CREDITS.into_iter().map(|(addition, k, cap)| (addition, k, Some(cap), None));
        let water = self.setting.sum_of(&[Ingredient::Water]).shifted(air_litres);
        Fraction { top: self.setting.cement_with(credits), bottom: vec![water] }
    }

    fn aggregates(&self) -> impl Iterator<Item = usize> {
        let materials = self.setting.job.materials.iter().enumerate();
        materials.filter(|(_, material)| material.kind.is_aggregate()).map(|(index, _)| index)
    }

    fn add_strength(&self, problem: &mut Problem, name: &str, age: f64, strength: f64) {
        let setting = &self.setting;
        match self.demand(strength, age) {
            Demand::Output { net, least } => {
                let inputs = net.inputs.iter().map(|quantity| Input {
                    a: setting.sum_of(&quantity.of).terms,
                    over: (!quantity.over.is_empty()).then(|| setting.sum_of(&quantity.over).terms),
                });
                let folded = net.at_age(age);
                let (layers, skip, min) = (folded.layers, folded.skip, least - folded.offset);
                problem.networks.push(NetworkConstraint {
                    name: name.to_owned(),
                    min,
                    inputs: inputs.collect(),
                    layers,
                    skip,
                    doubt: Vec::new(),
                });
            }
            Demand::CementWater { least, air_litres } => {
                self.cement_water(air_litres)
                    .excesses(least)
                    .for_each(|(excess, _)| add_row(problem, name, excess, &[Side::Min]));
            }
        }
    }

    fn strength_tangent(&self, kg: &[f64], age: f64) -> Form {
        let strength = self.setting.strength(kg, age);
        let mut moved = kg.to_vec();
        let slope = |index: usize| {
            moved[index] += NUDGE;
            let slope = (self.setting.strength(&moved, age) - strength) / NUDGE;
            moved[index] = kg[index];
            slope
        };
        let tangent = Form { terms: (0..kg.len()).map(slope).collect(), constant: 0.0 };
        let at_recipe = tangent.value(kg);
        tangent.shifted(strength - at_recipe)
    }
}

/// Requires `excess` ≥ 0 for a minimum and ≤ 0 for a maximum. A row on one material that agrees
/// with that material's bounds becomes a bound.
fn add_row(problem: &mut Problem, name: &str, mut excess: Form, sides: &[Side]) {
    for (term, variable) in excess.terms.iter_mut().zip(&problem.variables) {
        *term = if variable.max == 0.0 { 0.0 } else { *term + 0.0 };
    }
    let [min, max] = Side::BOTH.map(|side| sides.contains(&side).then_some(0.0 - excess.constant));
    let mut used = excess.terms.iter().enumerate().filter(|(_, term)| **term != 0.0);
    if let (Some((index, 1.0)), None) = (used.next(), used.next()) {
        let variable = &mut problem.variables[index];
        let (low, high) =
            (variable.min.max(min.unwrap_or(0.0)), variable.max.min(max.unwrap_or(f64::INFINITY)));
        if low <= high {
            (variable.min, variable.max) = (low, high);
            return;
        }
    }
    problem.rows.push(Row { name: name.to_owned(), a: excess.terms, min, max });
}

/// Solves each formulation, with the best so far as a cut-off. With a `rival`, only what beats that
/// cost is sought.
pub fn optimise(
    formulations: &[Formulation<'_>],
    settings: &Settings,
    rival: Option<f64>,
) -> Result<Optimum> {
    let (mut best, mut bound, mut proven, mut nodes) = (None, f64::INFINITY, true, 0);
    let mut rival = rival;
    for (index, formulation) in formulations.iter().enumerate() {
        let outcome = solver::solve_below(&formulation.problem(), settings, rival)?;
        bound = bound.min(outcome.bound.unwrap_or(f64::INFINITY));
        proven &= outcome.status.is_proven();
        nodes += outcome.nodes;
        if let Some((kg, cost)) = outcome
            .x
            .zip(outcome.objective)
            .filter(|(_, cost)| rival.is_none_or(|rival| *cost < rival))
        {
            (best, rival) = (Some((index, kg, cost)), Some(cost));
        }
    }
    Ok(Optimum { status: Status::new(best.is_some(), proven), best, bound, nodes })
}
