//! Finds the recipe in weighable steps that is nearest to a centre and meets every limit.

use crate::design::search::{Formulation, LinearRow};

/// An admixture's step is so fine that it must move further to make up for the others'.
const ADMIXTURE_REACH: i32 = 4;
/// A recipe can cost less than the optimum only by falling short of the equations, within their
/// tolerance. That counts as this many squared steps of distance.
const UNDERCUTTING: f64 = 3.0;
const MOST_VISITS: usize = 50_000;

/// A depth-first search over the materials in use, pruned by what the rest can still do to each row.
pub struct NearestSearch<'a> {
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

impl<'a> NearestSearch<'a> {
    pub fn new(
        formulation: &'a Formulation<'a>,
        rows: &[LinearRow],
        centre: &[f64],
        steps: &[f64],
        reach: i32,
    ) -> Self {
        let materials = &formulation.candidate.job.materials();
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
        // The last test is of the limits themselves, so a recipe may cross a hinge.
        for (row, limit) in rows.iter().filter_map(|row| Some((row, row.limit?))) {
            let outward = row.side.outward();
            let allowance = formulation.limits[limit].tolerance * row.per_unit + 1e-9;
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

    pub fn nearest(mut self, optimum: f64) -> Option<Vec<f64>> {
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
            let undercuts = self.formulation.worth(&self.kg) < self.optimum;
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
    let ends = amounts.iter().map(|amount| term * amount.0);
    (ends.clone().fold(f64::INFINITY, f64::min), ends.fold(f64::NEG_INFINITY, f64::max))
}
