//! A candidate's limits as a problem for the solver, and their values at a recipe.

use crate::concrete::ChangeGroup;
use crate::design::limits::{self, Affine, Bend, Candidate, Ends, Expression, Limit};
use crate::lanes::dot;
use crate::model::response::Demand;
use crate::solver::{Group, NetworkConstraint, Problem, Row, Variable};
use crate::spec::{Goal, Side};

/// In kg. Nearer than this is noise.
pub const AT_THE_BEND: f64 = 1e-7;

pub type EndsOf<'a> = &'a dyn Fn(usize, &Limit<'_>) -> Ends;

#[derive(Clone)]
pub struct Formulation<'a> {
    pub candidate: Candidate<'a>,
    pub limits: Vec<Limit<'a>>,
    /// What a kilogram of each material adds to the objective.
    pub costs: Vec<f64>,
}

impl<'a> Formulation<'a> {
    pub fn new(candidate: Candidate<'a>) -> Self {
        Self { limits: limits::all(&candidate), costs: candidate.job.unit_costs(), candidate }
    }

    /// At a [point](Candidate::point).
    pub fn value(&self, limit: &Limit<'_>, point: &[f64]) -> f64 {
        let total = |unknowns: &[usize]| unknowns.iter().map(|&index| point[index]).sum::<f64>();
        match limit.expression {
            Expression::Fraction(ref fraction) => fraction.value(point),
            Expression::Distance(ref distance) => distance.value(point),
            Expression::Greatest(ref all) => {
                all.iter().map(|each| each.value(point)).fold(0.0, f64::max)
            }
            Expression::Strength(index) => {
                self.candidate.strengths[index].value(&point[..self.costs.len()])
            }
            Expression::InUse(ref materials) => {
                materials.iter().filter(|&&index| point[index] > 0.0).count() as f64
            }
            Expression::UnlessUnused(index) => point[index],
            Expression::Apart(ref these, ref those) => total(these).min(total(those)),
        }
    }

    /// For each material, what a kilogram more or less than the job's recipe has adds to the objective
    /// beside its cost. Empty unless the change is minimised.
    fn weights_of_change(&self) -> Vec<f64> {
        let job = self.candidate.job;
        let Some(today) = job.recipe.as_ref().filter(|_| job.objective.goal() == Goal::Change)
        else {
            return Vec::new();
        };
        let weights = ChangeGroup::weights(job.materials(), today).into_iter().zip(today);
        weights.map(|(weight, &kg)| if kg > 0.0 { weight } else { 0.0 }).collect()
    }

    /// The objective's slope in each material.
    pub fn slopes_at(&self, kg: &[f64]) -> Vec<f64> {
        let (mut slopes, today) = (self.costs.clone(), self.candidate.job.recipe.iter().flatten());
        for (index, (weight, today)) in self.weights_of_change().into_iter().zip(today).enumerate()
        {
            slopes[index] += if kg[index] > today + AT_THE_BEND { weight } else { -weight };
        }
        slopes
    }

    /// What rounding should add little to. A change counts on top of the 100 % that it starts from.
    pub fn worth(&self, kg: &[f64]) -> f64 {
        let (weights, today) =
            (self.weights_of_change(), self.candidate.job.recipe.iter().flatten());
        let change: f64 = weights
            .iter()
            .zip(today)
            .zip(kg)
            .map(|((weight, today), kg)| weight * (kg - today).abs())
            .sum();
        dot(&self.costs, kg) + if weights.is_empty() { 0.0 } else { 100.0 + change }
    }

    pub fn is_met_by(&self, kg: &[f64]) -> bool {
        let point = self.candidate.point(kg);
        self.limits.iter().all(|limit| limit.broken_side(self.value(limit, &point)).is_none())
    }

    /// Without names, which only an exported problem needs.
    pub fn problem(&self) -> Problem {
        self.problem_within(&|_, limit| limit.ends())
    }

    /// With other ends for its limits, which come with their indices.
    pub fn problem_within(&self, ends_of: EndsOf<'_>) -> Problem {
        self.build(&|_| String::new(), ends_of)
    }

    pub fn named_problem(&self) -> Problem {
        let job = self.candidate.job;
        let mut problem = self.build(&|limit| limit.id.name(job), &|_, limit| limit.ends());
        let hinges = ["above", "below"].into_iter().flat_map(|side| {
            (1..=self.candidate.hinges.len()).map(move |number| format!("{side} bend {number}"))
        });
        let names = job.materials().iter().map(|material| material.id.clone()).chain(hinges);
        problem.variables.iter_mut().zip(names).for_each(|(variable, name)| variable.name = name);
        let id = |&index: &usize| job.materials()[index].id.as_str();
        let [cements, entrainer] =
            [&self.candidate.cements[..], self.candidate.entrainer.as_slice()]
                .map(|each| Vec::from_iter(each.iter().map(id)).join("+"));
        problem.name =
            format!("{cements}, {} mm {entrainer}", self.candidate.size()).trim_end().to_owned();
        problem
    }

    fn build(&self, name_of: &dyn Fn(&Limit<'_>) -> String, ends_of: EndsOf<'_>) -> Problem {
        let variables =
            self.candidate.job.materials().iter().enumerate().map(|(index, material)| {
                let max = if self.candidate.may_use(index) { material.density } else { 0.0 };
                Variable { name: String::new(), min: 0.0, max, least: None }
            });
        let mut problem = Problem {
            variables: variables.collect(),
            objective: self.costs.clone(),
            rows: Vec::with_capacity(self.limits.len()),
            ..Problem::default()
        };
        self.add_hinges(&mut problem);
        let Candidate { cements, most_cements, .. } = &self.candidate;
        if cements.len() > *most_cements {
            let (name, variables) = (String::new(), cements.clone());
            problem.groups.push(Group { name, variables, at_most: *most_cements });
        }
        for (index, limit) in self.limits.iter().enumerate() {
            let ends = ends_of(index, limit);
            for (side, end) in Side::BOTH.into_iter().zip(ends) {
                let Some(end) = end else { continue };
                self.add_bound(
                    &mut problem,
                    &name_of(limit),
                    limit,
                    (side, ends[0] == ends[1]),
                    end,
                );
            }
        }
        problem
    }

    /// A hinge is the positive part of its excess: excess = above − below, with one of the two at zero.
    fn add_hinges(&self, problem: &mut Problem) {
        let (hinges, first) = (&self.candidate.hinges, self.costs.len());
        let weights = self.weights_of_change();
        for side in [1, 0] {
            let variable = |max: f64| Variable { name: String::new(), min: 0.0, max, least: None };
            problem.variables.extend(hinges.iter().map(|hinge| variable(hinge.reach[side])));
        }
        problem.objective.resize(problem.variables.len(), 0.0);
        for (index, hinge) in hinges.iter().enumerate() {
            let (above, below, mut balance) =
                (first + index, first + hinges.len() + index, hinge.excess.clone());
            balance.terms.resize(problem.variables.len(), 0.0);
            (balance.terms[above], balance.terms[below]) = (-1.0, 1.0);
            add_row(problem, "", balance, &Side::BOTH);
            match hinge.bend {
                Bend::Change(material) => {
                    let weight = weights.get(material).copied().unwrap_or(0.0);
                    (problem.objective[above], problem.objective[below]) = (weight, weight);
                }
                _ => problem.groups.push(Group {
                    name: String::new(),
                    variables: vec![above, below],
                    at_most: 1,
                }),
            }
        }
    }

    fn add_bound(
        &self,
        problem: &mut Problem,
        name: &str,
        limit: &Limit<'_>,
        (side, is_equality): (Side, bool),
        bound: f64,
    ) {
        match limit.expression {
            Expression::Fraction(_) if is_equality && side == Side::Max => {}
            Expression::Fraction(ref fraction) => {
                let sides = if is_equality { &Side::BOTH[..] } else { &[side] };
                fraction
                    .excesses(bound)
                    .for_each(|(excess, _)| add_row(problem, name, excess, sides));
            }
            Expression::Strength(index) => {
                for demand in self.candidate.strengths[index].demands(bound) {
                    add_demand(problem, name, demand);
                }
            }
            Expression::Greatest(ref all) => all
                .iter()
                .for_each(|each| add_row(problem, name, each.clone().shifted(-bound), &[side])),
            Expression::Distance(ref distance) if distance.0.is_empty() => {}
            Expression::Distance(ref distance) => {
                problem.norms.push(distance.as_norm(name, bound, problem.variables.len()))
            }
            Expression::InUse(ref materials) => problem.groups.push(Group {
                name: name.to_owned(),
                variables: materials.clone(),
                at_most: bound as usize,
            }),
            Expression::Apart(ref these, ref those) => {
                let pairs =
                    these.iter().flat_map(|&one| those.iter().map(move |&other| vec![one, other]));
                problem.groups.extend(pairs.map(|variables| Group {
                    name: name.to_owned(),
                    variables,
                    at_most: 1,
                }));
            }
            Expression::UnlessUnused(index) => problem.variables[index].least = Some(bound),
        }
    }
}

fn add_demand(problem: &mut Problem, name: &str, demand: Demand) {
    match demand {
        Demand::Network(mut network) => {
            network.inputs.iter_mut().for_each(|input| input.widen(problem.variables.len()));
            problem.networks.push(NetworkConstraint { name: name.to_owned(), ..network });
        }
        Demand::Rows(rows) => {
            for row in rows {
                let excess = Affine { terms: row.a, constant: -row.min.unwrap_or(0.0) };
                add_row(problem, name, excess, &[Side::Min]);
            }
        }
    }
}

/// Requires `excess` ≥ 0 for a minimum and ≤ 0 for a maximum. A row on one material that agrees
/// with that material's bounds becomes a bound.
fn add_row(problem: &mut Problem, name: &str, mut excess: Affine, sides: &[Side]) {
    excess.terms.resize(problem.variables.len(), 0.0);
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
