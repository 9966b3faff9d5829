//! The posterior of β, by generalised least squares with learned variances.
//!
//! A cell's miss is φ · β + u + ε. The leftover u is shared by all ages of a mix, and ε is the scatter
//! of the cell's mean. Both variances follow the Fellner–Schall update of the marginal likelihood.
//! Tails are heavy: a cell that lies far from what all the others predict of it has its variance
//! raised until it no longer does, so that a typo neither moves the fit nor widens it.

use std::collections::BTreeSet;

use nalgebra::{DMatrix, DVector};

use super::cells::Cell;
use super::terms::Term;
use super::{Belief, Features, PlantLayer, add_to, scatter_base};
use crate::model::curve::AgeScale;
use crate::statistics::median;

/// The mixes that the prior of the leftover is worth, and the results that the scatter's is.
const WORTH_OF_LEFTOVER: f64 = 3.0;
const WORTH_OF_SCATTER: f64 = 4.0;
/// No plant follows a formula more closely than this.
const LEAST_LEFTOVER: f64 = 0.02;
/// The deviation of ln strength that a mix has at one age alone, at 7 days, and after a year's drift.
const OF_AN_AGE: f64 = 0.03;
const DRIFT: f64 = 0.06;
/// In deviations from what the other cells predict: where a cell starts to count less, and where it is odd.
const DOUBTED: f64 = 2.5;
const ODD: f64 = 4.0;
/// Among few results a high one is doubted sooner, as believing it costs safety: from this many
/// deviations, and this many more for each cell.
const DOUBTED_IF_HIGH: (f64, f64) = (1.3, 0.05);
/// A cell with more results than this is no typo, however far off.
const MOST_DOUBTED: usize = 3;
/// At the start, a miss this far from the median is set aside.
const WILD: f64 = 0.9;
/// The variance that takes a cell out of the fit.
const SET_ASIDE: f64 = 1e3;
/// The variances wait this many rounds, for odd cells to be found.
const SETTLING_ROUNDS: usize = 2;

/// A cell against the formula.
pub struct Observation<'a> {
    pub cell: &'a Cell,
    pub features: Features,
    /// What φ · β would have to be for the model to give the cell's mean.
    pub miss: f64,
    /// The strength in MPa that is expected of it, roughly.
    pub expected: f64,
}

/// What the fit made of an observation.
#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    /// φ · β, with its mix left out of the fit.
    pub held_out: f64,
    pub is_odd: bool,
}

/// Weights by the index of the term.
type Sparse = Vec<(usize, f64)>;

struct Row {
    mix: usize,
    features: Sparse,
    /// Less the prior's mean.
    miss: f64,
    /// Its variance is `per_scatter` × scatter² + `fixed` + `added`.
    per_scatter: f64,
    fixed: f64,
    added: f64,
    /// The squared deviations within its cell, as of a strong mix, and their degrees of freedom.
    within: (f64, f64),
    may_be_typo: bool,
}

struct Fit {
    prior_precision: DMatrix<f64>,
    leftover: f64,
    scatter: f64,
    /// Of β less the prior's mean.
    mean: DVector<f64>,
    covariance: DMatrix<f64>,
}

/// The rows of one mix. Their covariance V is diagonal plus a constant, so by Sherman and Morrison
/// V⁻¹ = diag(w) − c w wᵀ.
struct Block {
    weights: Vec<f64>,
    c: f64,
}

impl PlantLayer {
    /// Updates β, the leftover and the scatter by observations that are in the order of their mixes.
    /// None if the numbers are too extreme for that.
    pub fn learn(&mut self, seen: &[Observation<'_>], least_leftover: f64) -> Option<Vec<Verdict>> {
        let features = seen.iter().flat_map(|each| &each.features).map(|feature| feature.0);
        let mut terms = BTreeSet::from_iter(self.beliefs.iter().map(|belief| belief.term));
        terms.extend(features);
        let terms = Vec::from_iter(terms);
        let priors = Vec::from_iter(terms.iter().map(|&term| self.project(&[(term, 1.0)])));
        let means = Vec::from_iter(priors.iter().map(|prior| prior.mean));
        let mut rows = Vec::from_iter(seen.iter().map(|each| Row::new(each, &terms, &means)));

        let count = terms.len();
        let mut covariance =
            DMatrix::from_fn(count, count, |a, b| priors[a].covariance(&priors[b]));
        let centre = median(rows.iter().map(|row| row.miss));
        // The level has a heavy tail on the weak side: results far below the prior are believed.
        let level = terms.binary_search(&Term::Level).ok()?;
        let expected = quadratic(&covariance, &rows.first()?.features, &rows[0].features);
        covariance[(level, level)] += (centre.min(0.0).powi(2) - expected).max(0.0);
        for row in rows.iter_mut().filter(|row| row.may_be_typo) {
            row.added = if (row.miss - centre).abs() > WILD { SET_ASIDE } else { 0.0 };
        }

        let least_leftover = least_leftover.max(LEAST_LEFTOVER);
        let mut fit = Fit {
            prior_precision: covariance.clone().cholesky()?.inverse(),
            leftover: self.leftover.max(least_leftover),
            scatter: self.scatter,
            mean: DVector::zeros(count),
            covariance,
        };
        // Many rows settle in few rounds.
        for round in 0..(300_000 / rows.len()).clamp(5, 24) {
            fit.solve(&rows)?;
            let (leftover, scatter) = fit.reweigh(&mut rows, self, DOUBTED);
            if round >= SETTLING_ROUNDS {
                (fit.leftover, fit.scatter) = (leftover.max(least_leftover), scatter);
            }
        }
        fit.solve(&rows)?;
        // High results are doubted only now, so that they still widen the variances.
        let if_high = DOUBTED_IF_HIGH.0 + DOUBTED_IF_HIGH.1 * rows.len() as f64;
        for _ in 0..if if_high < DOUBTED { SETTLING_ROUNDS } else { 0 } {
            fit.reweigh(&mut rows, self, if_high);
            fit.solve(&rows)?;
        }

        let root = fit.covariance.clone().cholesky()?.unpack();
        let belief = |(index, &term): (usize, &Term)| Belief {
            term,
            mean: means[index] + fit.mean[index],
            loadings: (0..=index).map(|column| root[(index, column)]).collect(),
        };
        self.beliefs = terms.iter().enumerate().map(belief).collect();
        (self.leftover, self.scatter) = (fit.leftover, fit.scatter);
        let errors = rows.chunk_by(Row::is_same_mix).flat_map(|mix| fit.held_out_errors(mix));
        let verdict = |((seen, row), error): ((&Observation<'_>, &Row), f64)| Verdict {
            held_out: seen.miss - error,
            is_odd: row.is_odd(),
        };
        Some(seen.iter().zip(&rows).zip(errors).map(verdict).collect())
    }
}

impl Row {
    fn new(seen: &Observation<'_>, terms: &[Term], means: &[f64]) -> Self {
        let index =
            |&(term, weight): &(Term, f64)| (terms.partition_point(|&each| each < term), weight);
        let features = Sparse::from_iter(seen.features.iter().map(index));
        let (cell, base) = (seen.cell, scatter_base(seen.expected));
        let age = AgeScale::of(cell.summary.age);
        let freedom = cell.summary.std_dev.map_or(0.0, |_| cell.summary.count as f64 - 1.0);
        let std_dev = cell.summary.std_dev.unwrap_or(0.0) * base / seen.expected;
        Self {
            mix: cell.mix,
            miss: seen.miss - along(&features, means),
            features,
            per_scatter: (cell.worth * base * base).recip(),
            fixed: OF_AN_AGE.powi(2) * (age.late - age.early) + DRIFT.powi(2) * cell.years_old,
            added: 0.0,
            within: (freedom * std_dev * std_dev, freedom),
            may_be_typo: cell.summary.count <= MOST_DOUBTED,
        }
    }

    fn is_same_mix(&self, other: &Self) -> bool {
        self.mix == other.mix
    }

    fn is_odd(&self) -> bool {
        self.added >= SET_ASIDE
    }
}

impl Fit {
    fn block(&self, rows: &[Row]) -> Block {
        let weight =
            |row: &Row| (row.per_scatter * self.scatter.powi(2) + row.fixed + row.added).recip();
        let weights = Vec::from_iter(rows.iter().map(weight));
        let c = (self.leftover.powi(-2) + weights.iter().sum::<f64>()).recip();
        Block { weights, c }
    }

    fn solve(&mut self, rows: &[Row]) -> Option<()> {
        let mut precision = self.prior_precision.clone();
        let mut pull = DVector::zeros(precision.nrows());
        let mut add = |features: &Sparse, weight: f64, miss: f64| {
            for &(a, of_a) in features {
                pull[a] += weight * of_a * miss;
                features.iter().for_each(|&(b, of_b)| precision[(b, a)] += weight * of_a * of_b);
            }
        };
        for mix in rows.chunk_by(Row::is_same_mix) {
            let block = self.block(mix);
            if let ([row], &[weight]) = (mix, &block.weights[..]) {
                add(&row.features, weight * (1.0 - block.c * weight), row.miss);
                continue;
            }
            let weighted = mix.iter().zip(&block.weights);
            weighted.clone().for_each(|(row, &weight)| add(&row.features, weight, row.miss));
            add(&block.total(mix), -block.c, weighted.map(|(row, weight)| weight * row.miss).sum());
        }
        self.covariance = precision.cholesky()?.inverse();
        self.mean = &self.covariance * pull;
        Some(())
    }

    /// For the rows y of one mix, P y and that block of P = V⁻¹ − V⁻¹ Φ Σ Φᵀ V⁻¹.
    fn residuals(&self, mix: &[Row]) -> (DVector<f64>, DMatrix<f64>) {
        let Block { weights, c } = self.block(mix);
        let count = mix.len();
        let inverse = DMatrix::from_fn(count, count, |a, b| {
            weights[a] * (f64::from(a == b) - c * weights[b])
        });
        let misses = mix.iter().map(|row| row.miss - along(&row.features, self.mean.as_slice()));
        let fitted = DMatrix::from_fn(count, count, |a, b| {
            quadratic(&self.covariance, &mix[a].features, &mix[b].features)
        });
        (&inverse * DVector::from_iterator(count, misses), &inverse - &inverse * fitted * &inverse)
    }

    /// Judges each row by the others, and doubts a high one from `if_high` deviations. Returns the next leftover and scatter.
    fn reweigh(&self, rows: &mut [Row], prior: &PlantLayer, if_high: f64) -> (f64, f64) {
        let (shared, own) = (self.leftover.powi(2), self.scatter.powi(2));
        let mut leftover = [WORTH_OF_LEFTOVER * prior.leftover.powi(2), WORTH_OF_LEFTOVER];
        let mut scatter = [WORTH_OF_SCATTER * prior.scatter.powi(2), WORTH_OF_SCATTER];
        for mix in rows.chunk_by_mut(Row::is_same_mix) {
            let (pulls, projector) = self.residuals(mix);
            leftover[0] += (shared * pulls.sum()).powi(2);
            leftover[1] += shared * projector.sum();
            for (index, row) in mix.iter_mut().enumerate() {
                let (pull, precision) = (pulls[index], projector[(index, index)]);
                if !row.is_odd() {
                    scatter[0] += row.per_scatter * (own * pull).powi(2) + row.within.0;
                    scatter[1] += row.per_scatter * own * precision + row.within.1;
                }
                // The leave-one-out residual is Py / P, and its variance 1 / P.
                let (square, variance) =
                    ((pull / precision).powi(2), precision.recip() - row.added);
                let doubted = if pull > 0.0 { if_high } else { DOUBTED };
                row.added = match row.may_be_typo {
                    true if square > ODD * ODD * variance => SET_ASIDE,
                    true => (square / (doubted * doubted) - variance).max(0.0),
                    false => 0.0,
                };
            }
        }
        ((leftover[0] / leftover[1]).sqrt(), (scatter[0] / scatter[1]).sqrt())
    }

    /// Each row's miss less what the other mixes predict of it.
    fn held_out_errors(&self, mix: &[Row]) -> Vec<f64> {
        let (pulls, projector) = self.residuals(mix);
        let errors = projector.lu().solve(&pulls);
        errors.map_or_else(|| mix.iter().map(|row| row.miss).collect(), |each| each.data.into())
    }
}

impl Block {
    /// Σ w φ.
    fn total(&self, rows: &[Row]) -> Sparse {
        let mut total = Sparse::new();
        for (row, weight) in rows.iter().zip(&self.weights) {
            row.features.iter().for_each(|&(term, of)| add_to(&mut total, term, weight * of));
        }
        total
    }
}

fn along(features: &Sparse, values: &[f64]) -> f64 {
    features.iter().map(|&(term, weight)| weight * values[term]).sum()
}

fn quadratic(matrix: &DMatrix<f64>, left: &Sparse, right: &Sparse) -> f64 {
    let column = |index: usize| &matrix.as_slice()[index * matrix.nrows()..];
    left.iter().map(|&(term, weight)| weight * along(right, column(term))).sum()
}
