//! The linear programme that is tangent to a formulation at a recipe, for rounding and shadow prices.

use super::formulation::{AT_THE_BEND, Formulation};
use crate::design::limits::{Affine, Expression, Fraction};
use crate::lanes::dot;
use crate::model::response::Demand;
use crate::spec::Side;

/// The step of a slope by differences, in MPa.
const NUDGE: f64 = 1e-4;

/// One side of a limit, in the materials alone, as `excess` ≤ 0, or ≥ 0 for a minimum.
pub struct LinearRow {
    /// None for a row that keeps the recipe on its side of a hinge.
    pub limit: Option<usize>,
    pub side: Side,
    pub excess: Affine,
    /// How much of `excess` one unit of the limit is, at the recipe.
    pub per_unit: f64,
}

impl Formulation<'_> {
    /// Every limit but those that count materials as linear rows, with a network by its tangent at `kg`.
    pub fn rows_at(&self, kg: &[f64]) -> Vec<LinearRow> {
        let (point, mut rows) = (self.candidate.point(kg), Vec::new());
        for (limit, each) in self.limits.iter().enumerate() {
            for (side, bound) in each.sides() {
                for (excess, per_unit) in self.excesses(&each.expression, bound.value, &point) {
                    rows.push(LinearRow {
                        limit: Some(limit),
                        side,
                        excess: self.without_hinges(excess, &point),
                        per_unit,
                    });
                }
            }
        }
        for (hinge, &above) in self.candidate.hinges.iter().zip(&point[kg.len()..]) {
            let side = if above > AT_THE_BEND { Side::Min } else { Side::Max };
            rows.push(LinearRow { limit: None, side, excess: hinge.excess.clone(), per_unit: 0.0 });
        }
        rows
    }

    /// Puts in each hinge's place the piece of it that holds at `point`.
    fn without_hinges(&self, mut function: Affine, point: &[f64]) -> Affine {
        let weights = function.terms.split_off(self.costs.len());
        let hinges = self.candidate.hinges.iter().zip(weights).zip(&point[self.costs.len()..]);
        hinges
            .filter(|(_, above)| **above > AT_THE_BEND)
            .fold(function, |function, ((hinge, weight), _)| function.plus(weight, &hinge.excess))
    }

    fn excesses(&self, expression: &Expression, bound: f64, kg: &[f64]) -> Vec<(Affine, f64)> {
        let of_fraction = |fraction: &Fraction| {
            let excesses = fraction.excesses(bound);
            excesses
                .map(|(excess, bottom)| (excess, bottom.map_or(1.0, |bottom| bottom.value(kg))))
                .collect()
        };
        match *expression {
            Expression::Fraction(ref fraction) => of_fraction(fraction),
            Expression::Distance(ref distance) => {
                vec![(distance.tangent(kg, self.candidate.constant(-bound)), 1.0)]
            }
            Expression::Greatest(ref all) => {
                all.iter().map(|each| (each.clone().shifted(-bound), 1.0)).collect()
            }
            Expression::Strength(index) => {
                self.strength_excesses(index, bound, &kg[..self.costs.len()])
            }
            Expression::UnlessUnused(index) if kg[index] > 0.0 => {
                of_fraction(&self.candidate.mass(index).into())
            }
            _ => Vec::new(),
        }
    }

    fn strength_excesses(&self, index: usize, bound: f64, kg: &[f64]) -> Vec<(Affine, f64)> {
        let strength = &self.candidate.strengths[index];
        if !self.candidate.job.model.formula().is_classical() {
            let tangent = |(value, terms): (f64, Vec<f64>)| {
                (Affine { constant: value - dot(&terms, kg) - bound, terms }, 1.0)
            };
            return strength.tangents(kg).map(tangent).collect();
        }
        // A formula's rows are exact, also where the credit of an addition ends.
        let [rows, nudged] = [bound, bound + NUDGE].map(|bound| {
            let rows = strength.demands(bound).flat_map(|demand| match demand {
                Demand::Rows(rows) => rows,
                Demand::Network(_) => Vec::new(),
            });
            Vec::from_iter(
                rows.map(|row| Affine { terms: row.a, constant: -row.min.unwrap_or(0.0) }),
            )
        });
        let with_unit = |(row, nudged): (Affine, Affine)| {
            let per_unit = (row.value(kg) - nudged.value(kg)) / NUDGE;
            (row, per_unit)
        };
        rows.into_iter().zip(nudged).map(with_unit).collect()
    }
}
