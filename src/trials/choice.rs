//! Picks batches one at a time, by what each one's result is expected to save.
//!
//! A result narrows the doubt about each contender by a known amount, and moves its best estimate by
//! a normal one: a step of a Cholesky factorisation of their covariance. The expected cost is the
//! mean, over seeded outcomes, of each product's cheapest contender.

use nalgebra::{DMatrix, DVector};
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rayon::prelude::*;

use super::candidates::Pool;
use crate::model::train::Random;

/// They come in opposite pairs, so that their mean is exactly zero.
const OUTCOMES: usize = 256;

/// One batch, by its index in the pool, and what it lowers the expected cost of a cubic metre by.
#[derive(Clone, Copy)]
pub struct Step {
    pub contender: usize,
    pub saving: f64,
}

/// What would be known after some batches.
pub struct Knowledge<'a> {
    pool: &'a Pool,
    /// Of φ · β between the contenders.
    covariance: DMatrix<f64>,
    /// How far each contender's ln strength has moved: a column for each, and a row for each outcome.
    moves: DMatrix<f64>,
}

impl<'a> Knowledge<'a> {
    pub fn new(pool: &'a Pool) -> Self {
        let (all, count) = (&pool.contenders, pool.contenders.len());
        let covariance =
            DMatrix::from_fn(count, count, |a, b| all[a].projection.covariance(&all[b].projection));
        Self { pool, covariance, moves: DMatrix::zeros(OUTCOMES, count) }
    }

    /// For a cubic metre. None if no product can be made.
    pub fn expected_cost(&self) -> Option<f64> {
        let count = self.pool.contenders.len();
        (count > 0).then(|| self.cost_after(&DVector::zeros(count), &DVector::zeros(OUTCOMES)))
    }

    /// Fewer than `count` if the pool runs out.
    pub fn choose(mut self, count: usize) -> Vec<Step> {
        let (mut steps, mut random) = (Vec::<Step>::new(), Random::seed_from_u64(0));
        let mut cost = self.expected_cost().unwrap_or_default();
        while steps.len() < count {
            let half =
                DVector::from_fn(OUTCOMES / 2, |_, _| random.sample::<f64, _>(StandardNormal));
            let surprises =
                DVector::from_fn(OUTCOMES, |row, _| half[row / 2] * [1.0, -1.0][row % 2]);
            let all = &self.pool.contenders;
            let is_new =
                |&index: &usize| steps.iter().all(|step| all[step.contender].kg != all[index].kg);
            let costs = (0..all.len())
                .into_par_iter()
                .filter(is_new)
                .map(|index| (self.cost_after(&self.loadings(index), &surprises), index));
            let Some((after, contender)) =
                costs.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))
            else {
                break;
            };
            let loadings = self.loadings(contender);
            self.covariance -= &loadings * loadings.transpose();
            self.moves += surprises * loadings.transpose();
            steps.push(Step { contender, saving: (cost - after).max(0.0) });
            cost = after;
        }
        steps
    }

    /// How far each contender moves for one deviation of a batch's result.
    fn loadings(&self, batch: usize) -> DVector<f64> {
        let [leftover, scatter] = self.pool.contenders[batch].noise;
        let variance =
            self.covariance[(batch, batch)].max(0.0) + leftover.powi(2) + scatter.powi(2);
        self.covariance.column(batch) / variance.sqrt()
    }

    fn cost_after(&self, loadings: &DVector<f64>, surprises: &DVector<f64>) -> f64 {
        let (mut total, mut index) = (0.0, 0);
        for own in self.pool.contenders.chunk_by(|a, b| a.product == b.product) {
            let mut cheapest = [f64::INFINITY; OUTCOMES];
            for contender in own {
                let loading = loadings[index];
                let centre = contender.cost_at(self.covariance[(index, index)] - loading * loading);
                let moves = &self.moves.as_slice()[index * OUTCOMES..];
                for ((cheapest, moved), surprise) in
                    cheapest.iter_mut().zip(moves).zip(surprises.as_slice())
                {
                    let cost = centre - contender.price_of_strength * (moved + loading * surprise);
                    *cheapest = cheapest.min(cost.max(contender.least_cost));
                }
                index += 1;
            }
            total += self.pool.weights[own[0].product] * cheapest.iter().sum::<f64>();
        }
        total / OUTCOMES as f64
    }
}
