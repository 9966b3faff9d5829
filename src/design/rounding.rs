//! Rounds an optimum to weighable steps, so that it still meets every limit.
//!
//! It searches the steps around a centre for the nearest recipe that holds. The optimum sits in a
//! corner of the limits, where there may be none, so the centre then backs away from the corner.

use super::formulation::{Formulation, LinearRow};
use crate::concrete::Material;
use crate::lanes::dot;
use crate::solver::{self, Problem, Row, Settings, Variable};
use crate::spec::Job;
use crate::units::Dimension;

/// How far each attempt backs away, in worst-case rounding errors, and how many steps it looks
/// to each side.
const ATTEMPTS: [(f64, i32); 7] =
    [(0.0, 1), (0.0, 2), (0.3, 1), (0.6, 2), (1.0, 1), (2.0, 2), (0.0, 6)];
/// Without one fraction, two grading limits can meet. These attempts may bring that fraction in.
const WIDER_ATTEMPTS: [(f64, i32); 2] = [(0.6, 2), (1.5, 2)];
/// An admixture's step is so fine that it must move further to make up for the others'.
const ADMIXTURE_REACH: i32 = 4;
/// A recipe can cost less than the optimum only by falling short of the equations, within their
/// tolerance. That counts as this many squared steps of distance.
const UNDERCUTTING: f64 = 3.0;
/// As a share of the optimum.
const MOST_EXTRA_COST: f64 = 0.01;
const MOST_VISITS: usize = 50_000;
/// The most steps that backing away may move a material, within which the tangents hold.
const TRUST: f64 = 40.0;

/// Each material's weighing step: a whole unit of mass, or a hundredth for admixtures.
pub fn steps(job: &Job) -> Vec<f64> {
    let unit = Dimension::Content.size(job.input_units());
    job.materials
        .iter()
        .map(|material| if material.kind.is_admixture() { unit / 100.0 } else { unit })
        .collect()
}

/// The rounded recipe, and whether the limits left room for it only in finer steps.
pub fn round(formulation: &Formulation<'_>, optimum: &[f64]) -> Option<(Vec<f64>, bool)> {
    let rows = formulation.rows_at(optimum);
    let cost = dot(&formulation.objective, optimum);
    let each = || {
        ATTEMPTS
            .map(|attempt| (attempt, false))
            .into_iter()
            .chain(WIDER_ATTEMPTS.map(|attempt| (attempt, true)))
    };
    let attempts = [1.0, 10.0, 100.0]
        .into_iter()
        .flat_map(|fineness| each().map(move |attempt| (fineness, attempt)));
    let recipes = attempts.filter_map(|(fineness, ((margin, reach), wider))| {
        let steps: Vec<f64> =
            steps(formulation.setting.job).iter().map(|step| step / fineness).collect();
        let centre = if margin == 0.0 {
            optimum.to_vec()
        } else {
            backed_away(formulation, &rows, optimum, &steps, margin, wider)?
        };
        Some((
            Lattice::new(formulation, &rows, &centre, &steps, reach).nearest(cost)?,
            fineness > 1.0,
        ))
    });
    let mut first = None;
    for recipe in recipes {
        if dot(&formulation.objective, &recipe.0) <= cost + MOST_EXTRA_COST * cost.abs() {
            return Some(recipe);
        }
        first.get_or_insert(recipe);
    }
    first
}

/// The cheapest point near the optimum with room to round in each inequality.
fn backed_away(
    formulation: &Formulation<'_>,
    rows: &[LinearRow],
    optimum: &[f64],
    steps: &[f64],
    margin: f64,
    wider: bool,
) -> Option<Vec<f64>> {
    let job = formulation.setting.job;
    let may_enter = |material: &Material| {
        material.kind.is_aggregate() && job.needs.is_usable(material) && material.least.is_none()
    };
    let moves: Vec<bool> = job
        .materials
        .iter()
        .zip(optimum)
        .map(|(material, &kg)| kg > 0.0 || wider && may_enter(material))
        .collect();
    let variable = |((&kg, &step), &moves): ((&f64, &f64), &bool)| {
        let reach = if moves { (TRUST * step).max(0.3 * kg.min(10.0)) } else { 0.0 };
        Variable { name: String::new(), min: (kg - reach).max(0.0), max: kg + reach, least: None }
    };
    let row = |row: &LinearRow| {
        let limit = &formulation.limits[row.limit];
        let moving = row.excess.terms.iter().zip(steps).zip(&moves).filter(|(_, moves)| **moves);
        let worst: f64 = moving.map(|((term, step), _)| term.abs() * step / 2.0).sum();
        let width = match &limit.bounds {
            [Some(min), Some(max)] => (max.value - min.value) * row.per_unit,
            _ => f64::INFINITY,
        };
        let room = (margin * worst).min(width / 2.0);
        let a = row.excess.terms.iter().map(|term| term * row.side.outward()).collect();
        Row {
            name: String::new(),
            a,
            min: None,
            max: Some(-row.excess.constant * row.side.outward() - room + 1e-7),
        }
    };
    let problem = Problem {
        variables: optimum.iter().zip(steps).zip(&moves).map(variable).collect(),
        objective: formulation.objective.clone(),
        rows: rows.iter().map(row).collect(),
        ..Problem::default()
    };
    solver::solve(&problem, &Settings::default()).ok()?.x
}

/// A depth-first search over the materials in use, pruned by what the rest can still do to each row.
struct Lattice<'a> {
    formulation: &'a Formulation<'a>,
    /// For each material in use: its index, and its amounts, nearest first, each with its distance.
    choices: Vec<(usize, Vec<(f64, f64)>)>,
    /// Each row that some choice could break, as `terms` · kg ≤ 0 apart from a constant.
    terms: Vec<Vec<f64>>,
    /// For each depth and row, the least that the row can come to. Depths not yet reached hold
    /// only what their material and the later ones add at least.
    floors: Vec<Vec<f64>>,
    kg: Vec<f64>,
    best: Option<(Vec<f64>, f64)>,
    optimum: f64,
    visits: usize,
}

impl<'a> Lattice<'a> {
    fn new(
        formulation: &'a Formulation<'a>,
        rows: &[LinearRow],
        centre: &[f64],
        steps: &[f64],
        reach: i32,
    ) -> Self {
        let materials = &formulation.setting.job.materials;
        let amounts = |index: usize| {
            let (position, step) = (centre[index] / steps[index], steps[index]);
            let (reach, weight) = if materials[index].kind.is_admixture() {
                (reach * ADMIXTURE_REACH, 0.02)
            } else {
                (reach, 1.0)
            };
            let counts = (1 - reach..=reach)
                .map(|offset| position.floor() + f64::from(offset))
                .filter(|&count| count >= 0.0);
            // Dividing gives 4.35 where multiplying gives 4.3500000000000005.
            let mut amounts: Vec<(f64, f64)> = counts
                .map(|count| (count / step.recip(), weight * (count - position).powi(2)))
                .collect();
            amounts.sort_by(|a, b| a.1.total_cmp(&b.1));
            (index, amounts)
        };
        let mut choices: Vec<_> =
            (0..centre.len()).filter(|&index| centre[index] > 0.0).map(amounts).collect();
        choices.sort_by_key(|(index, _)| materials[*index].kind.is_admixture());

        let (mut terms, mut floor) = (Vec::new(), Vec::new());
        for row in rows {
            let outward = row.side.outward();
            let allowance = formulation.limits[row.limit].tolerance * row.per_unit + 1e-9;
            let (mut least, mut most) = (
                outward * row.excess.constant - allowance,
                outward * row.excess.constant - allowance,
            );
            for (index, amounts) in &choices {
                let (low, high) = span(outward * row.excess.terms[*index], amounts);
                (least, most) = (least + low, most + high);
            }
            if most > 0.0 {
                terms.push(row.excess.terms.iter().map(|term| outward * term).collect());
                floor.push(least);
            }
        }
        let floors = vec![floor; choices.len() + 1];
        Self {
            formulation,
            choices,
            terms,
            floors,
            kg: vec![0.0; centre.len()],
            best: None,
            optimum: 0.0,
            visits: 0,
        }
    }

    fn nearest(mut self, optimum: f64) -> Option<Vec<f64>> {
        self.optimum = optimum;
        self.visit(0, 0.0);
        self.best.map(|(kg, _)| kg)
    }

    fn visit(&mut self, depth: usize, distance: f64) {
        self.visits += 1;
        if self.visits > MOST_VISITS || self.floors[depth].iter().any(|&floor| floor > 0.0) {
            return;
        }
        let Some(&(index, ref amounts)) = self.choices.get(depth) else {
            let undercuts = dot(&self.formulation.objective, &self.kg) < self.optimum;
            let distance = distance + if undercuts { UNDERCUTTING } else { 0.0 };
            if self.best.as_ref().is_none_or(|best| distance < best.1)
                && self.formulation.is_met_by(&self.kg)
            {
                self.best = Some((self.kg.clone(), distance));
            }
            return;
        };
        let (smallest, largest) = span(1.0, amounts);
        for position in 0..amounts.len() {
            let (kg, further) = self.choices[depth].1[position];
            if self.best.as_ref().is_some_and(|best| distance + further >= best.1) {
                break;
            }
            self.kg[index] = kg;
            for (row, terms) in self.terms.iter().enumerate() {
                let kindest = if terms[index] > 0.0 { smallest } else { largest };
                self.floors[depth + 1][row] =
                    self.floors[depth][row] + terms[index] * (kg - kindest);
            }
            self.visit(depth + 1, distance + further);
        }
    }
}

/// The least and the most of `term` × an amount.
fn span(term: f64, amounts: &[(f64, f64)]) -> (f64, f64) {
    crate::model::quantity::range(amounts.iter().map(|amount| term * amount.0))
}
