//! Bayesian linear regression with learned variances and heavy tails.
//!
//! An observation is φ · β + u + ε. The residual u is shared by its group, and ε is its own scatter.
//! Both variances follow the Fellner–Schall update of the marginal likelihood, and are then widened
//! to those of Student's t, since few observations leave them in doubt too.
//!
//! The likelihood is normal up to a reach from what all the other observations predict. Beyond it an
//! observation counts as one at the reach whose variance is larger: it widens the scatter by a bounded
//! amount, and pulls the fit less the further off it is.

use std::collections::BTreeSet;

use nalgebra::{DMatrix, DVector};

use super::posterior::{Belief, Features, Posterior, add_to};

/// The observations that the priors of the two variances are worth.
const RESIDUAL_PRIOR_SIZE: f64 = 3.0;
const SCATTER_PRIOR_SIZE: f64 = 4.0;
/// The reach in deviations, for a single measurement. A mean of more is believed further off.
const REACH: f64 = 2.5;

pub struct Observation<T> {
    /// The observations of a group must be next to each other.
    pub group: usize,
    pub features: Features<T>,
    pub value: f64,
    /// How many measurements it is the mean of.
    pub count: f64,
    /// Its variance is `per_scatter` × scatter² + `fixed`.
    pub per_scatter: f64,
    pub fixed: f64,
    /// The squared deviations of its measurements from it, and their degrees of freedom.
    pub within: (f64, f64),
}

/// What is believed before the observations.
pub struct Prior<'a, T> {
    pub posterior: &'a Posterior<T>,
    /// The deviation of each term that `posterior` lacks.
    pub deviation: &'a dyn Fn(T) -> f64,
    /// The deviations of u and of ε, and the least that u's can be.
    pub residual: f64,
    pub scatter: f64,
    pub least_residual: f64,
    /// Each φ · β that cannot be above a value, whatever was observed.
    pub at_most: &'a [(Features<T>, f64)],
    /// Where believing a high observation is the costly mistake: from this many deviations on, what it
    /// alone contributes to β also counts as uncertain.
    pub suspect_high: Option<f64>,
}

pub struct Fitted<T> {
    pub posterior: Posterior<T>,
    pub residual: f64,
    pub scatter: f64,
    /// For each observation: φ · β with its group left out of the fit, and how many deviations it lies
    /// from what all the others predict.
    pub held_out: Vec<f64>,
    pub surprises: Vec<f64>,
}

/// Weights by the index of the term.
type Sparse = Vec<(usize, f64)>;

struct Row<'a, T> {
    seen: &'a Observation<T>,
    features: Sparse,
    /// Less the prior's mean.
    value: f64,
    /// The variance that its heavy tail adds.
    added: f64,
}

struct Fit {
    prior_precision: DMatrix<f64>,
    /// With the prior's mean taken out.
    at_most: Vec<(Sparse, f64)>,
    residual: f64,
    scatter: f64,
    /// Of β less the prior's mean.
    mean: DVector<f64>,
    covariance: DMatrix<f64>,
}

/// The rows of one group under the fit, with V their covariance and P = V⁻¹ − V⁻¹ Φ Σ Φᵀ V⁻¹.
struct Block {
    /// P y and P.
    pulls: DVector<f64>,
    projector: DMatrix<f64>,
    /// Σ Φᵀ V⁻¹: how β moves with each row.
    gains: DMatrix<f64>,
}

/// None if the numbers are too extreme.
pub fn regress<T: Copy + Ord>(prior: &Prior<'_, T>, seen: &[Observation<T>]) -> Option<Fitted<T>> {
    let observed = seen.iter().flat_map(|each| &each.features).map(|&(term, _)| term);
    let mut terms = BTreeSet::from_iter(observed.filter(|&term| (prior.deviation)(term) > 0.0));
    terms.extend(prior.posterior.0.iter().map(|belief| belief.term));
    let terms = Vec::from_iter(terms);
    let sparse = |features: &Features<T>| {
        let indexed =
            features.iter().map(|&(term, weight)| Some((terms.binary_search(&term).ok()?, weight)));
        Sparse::from_iter(indexed.flatten())
    };
    let mut rows = Vec::from_iter(seen.iter().map(|seen| Row {
        seen,
        features: sparse(&seen.features),
        value: seen.value - prior.posterior.expect(&seen.features),
        added: 0.0,
    }));

    let count = terms.len();
    let units = Vec::from_iter(
        terms.iter().map(|&term| prior.posterior.project(&[(term, 1.0)], prior.deviation)),
    );
    let covariance = DMatrix::from_fn(count, count, |a, b| units[a].covariance(&units[b]));
    let bound = |(features, most): &(Features<T>, f64)| {
        (sparse(features), most - prior.posterior.expect(features))
    };
    let mut fit = Fit {
        prior_precision: covariance.clone().cholesky()?.inverse(),
        at_most: prior.at_most.iter().map(bound).collect(),
        residual: prior.residual.max(prior.least_residual),
        scatter: prior.scatter,
        mean: DVector::zeros(count),
        covariance,
    };
    // Many rows settle in few rounds.
    let mut freedom = 0.0;
    for _ in 0..(100_000 / rows.len().max(1)).clamp(5, 24) {
        fit.solve(&rows)?;
        let before = [fit.residual, fit.scatter];
        let has_tails = fit.reweigh(&mut rows, prior, &mut freedom);
        if !has_tails
            && (before[0] / fit.residual - 1.0).abs() + (before[1] / fit.scatter - 1.0).abs() < 2e-3
        {
            break;
        }
    }
    let student = (freedom / (freedom - 2.0)).sqrt();
    (fit.residual, fit.scatter) = (student * fit.residual, student * fit.scatter);
    fit.solve(&rows)?;

    let (mut held_out, mut surprises, mut covariance) =
        (Vec::new(), Vec::new(), fit.covariance.clone());
    for group in rows.chunk_by(Row::is_same_group) {
        let Block { pulls, projector, gains } = fit.block(group);
        for (index, row) in group.iter().enumerate() {
            let (error, variance) = row.left_out(pulls[index], projector[(index, index)]);
            surprises.push(error / variance.sqrt());
            let excess = prior
                .suspect_high
                .map_or(0.0, |from| error.max(0.0).powi(2) - from * from * variance);
            let gain = gains.column(index);
            covariance.ger(excess.max(0.0) / row.seen.count.powi(2), &gain, &gain, 1.0);
        }
        let errors = projector.lu().solve(&pulls)?;
        held_out.extend(group.iter().zip(&errors).map(|(row, error)| row.seen.value - error));
    }
    let root = covariance.cholesky()?.unpack();
    let belief = |(index, &term): (usize, &T)| Belief {
        term,
        mean: units[index].mean + fit.mean[index],
        loadings: (0..=index).map(|column| root[(index, column)]).collect(),
    };
    let posterior = Posterior(terms.iter().enumerate().map(belief).collect());
    Some(Fitted { posterior, residual: fit.residual, scatter: fit.scatter, held_out, surprises })
}

impl<T> Row<'_, T> {
    fn is_same_group(&self, other: &Self) -> bool {
        self.seen.group == other.seen.group
    }

    /// Its error if it alone is left out, and that error's variance without the heavy tail.
    fn left_out(&self, pull: f64, precision: f64) -> (f64, f64) {
        (pull / precision, (precision.recip() - self.added).max(1e-12))
    }
}

impl Fit {
    /// V is diagonal plus a constant, so by Sherman and Morrison V⁻¹ = diag(w) − c w wᵀ. Returns w and c.
    fn inverse<T>(&self, group: &[Row<'_, T>]) -> (Vec<f64>, f64) {
        let variance = |row: &Row<'_, T>| {
            row.seen.per_scatter * self.scatter.powi(2) + row.seen.fixed + row.added
        };
        let weights = Vec::from_iter(group.iter().map(|row| variance(row).recip()));
        let shared = (self.residual.powi(-2) + weights.iter().sum::<f64>()).recip();
        (weights, shared)
    }

    fn solve<T>(&mut self, rows: &[Row<'_, T>]) -> Option<()> {
        let mut precision = self.prior_precision.clone();
        let mut pull = DVector::zeros(precision.nrows());
        let mut add = |features: &Sparse, weight: f64, value: f64| {
            for &(a, of_a) in features {
                pull[a] += weight * of_a * value;
                let mut column = precision.column_mut(a);
                features.iter().for_each(|&(b, of_b)| column[b] += weight * of_a * of_b);
            }
        };
        for group in rows.chunk_by(Row::is_same_group) {
            let (weights, shared) = self.inverse(group);
            if let ([row], &[weight]) = (group, &weights[..]) {
                add(&row.features, weight * (1.0 - shared * weight), row.value);
                continue;
            }
            let (mut total, mut value) = (Sparse::new(), 0.0);
            for (row, &weight) in group.iter().zip(&weights) {
                add(&row.features, weight, row.value);
                row.features.iter().for_each(|&(term, of)| add_to(&mut total, term, weight * of));
                value += weight * row.value;
            }
            add(&total, -shared, value);
        }
        self.covariance = precision.cholesky()?.inverse();
        self.mean = &self.covariance * pull;
        self.keep_bounds();
        Some(())
    }

    /// Moves the mean to the likeliest point within the bounds, by Hildreth's method.
    fn keep_bounds(&mut self) {
        let directions = Vec::from_iter(
            self.at_most.iter().map(|(features, _)| self.times_covariance(features)),
        );
        let mut multipliers = vec![0.0; directions.len()];
        for _ in 0..100 {
            let mut is_settled = true;
            for (((features, most), direction), multiplier) in
                self.at_most.iter().zip(&directions).zip(&mut multipliers)
            {
                let excess = along(features, self.mean.as_slice()) - most;
                let step =
                    (excess / along(features, direction.as_slice()).max(1e-300)).max(-*multiplier);
                *multiplier += step;
                self.mean.axpy(-step, direction, 1.0);
                is_settled &= step == 0.0 || excess.abs() < 1e-9;
            }
            if is_settled {
                break;
            }
        }
    }

    fn times_covariance(&self, features: &Sparse) -> DVector<f64> {
        let mut product = DVector::zeros(self.mean.len());
        features
            .iter()
            .for_each(|&(term, weight)| product.axpy(weight, &self.covariance.column(term), 1.0));
        product
    }

    fn block<T>(&self, group: &[Row<'_, T>]) -> Block {
        let ((weights, shared), count) = (self.inverse(group), group.len());
        let inverse = DMatrix::from_fn(count, count, |a, b| {
            weights[a] * (f64::from(a == b) - shared * weights[b])
        });
        let misses = group.iter().map(|row| row.value - along(&row.features, self.mean.as_slice()));
        let spread = Vec::from_iter(group.iter().map(|row| self.times_covariance(&row.features)));
        let fitted =
            DMatrix::from_fn(count, count, |a, b| along(&group[a].features, spread[b].as_slice()));
        Block {
            pulls: &inverse * DVector::from_iterator(count, misses),
            projector: &inverse - &inverse * fitted * &inverse,
            gains: DMatrix::from_columns(&spread) * inverse,
        }
    }

    /// Judges each row by the others, and updates the variances and their degrees of freedom. Returns
    /// whether any row's tail is still changing.
    fn reweigh<T>(
        &mut self,
        rows: &mut [Row<'_, T>],
        prior: &Prior<'_, T>,
        freedom: &mut f64,
    ) -> bool {
        let (shared, own) = (self.residual.powi(2), self.scatter.powi(2));
        let mut residual = [RESIDUAL_PRIOR_SIZE * prior.residual.powi(2), RESIDUAL_PRIOR_SIZE];
        let mut scatter = [SCATTER_PRIOR_SIZE * prior.scatter.powi(2), SCATTER_PRIOR_SIZE];
        let mut is_changing = false;
        for group in rows.chunk_by_mut(Row::is_same_group) {
            let Block { pulls, projector, .. } = self.block(group);
            residual[0] += (shared * pulls.sum()).powi(2);
            residual[1] += shared * projector.sum();
            for (index, row) in group.iter_mut().enumerate() {
                let (error, variance) = row.left_out(pulls[index], projector[(index, index)]);
                let reach = REACH * REACH * row.seen.count;
                let share = row.seen.per_scatter * own / variance;
                scatter[0] +=
                    share * own * (error * error / variance).min(reach) + row.seen.within.0;
                scatter[1] += share + row.seen.within.1;
                let added = (error * error / reach - variance).max(0.0);
                is_changing |= (added - row.added).abs() > 0.02 * (variance + added);
                row.added = added;
            }
        }
        self.residual = (residual[0] / residual[1]).sqrt().max(prior.least_residual);
        self.scatter = (scatter[0] / scatter[1]).sqrt();
        *freedom = residual[1] + scatter[1];
        is_changing
    }
}

fn along(features: &Sparse, values: &[f64]) -> f64 {
    features.iter().map(|&(term, weight)| weight * values[term]).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(values: &[f64], at_most: &[(Features<u8>, f64)]) -> Fitted<u8> {
        let seen = Vec::from_iter(values.iter().enumerate().map(|(group, &value)| Observation {
            group,
            features: vec![(0, 1.0), (1, group as f64)],
            value,
            count: 1.0,
            per_scatter: 1.0,
            fixed: 0.0,
            within: (0.0, 0.0),
        }));
        let posterior = &Posterior::default();
        let (residual, scatter, least_residual) = (0.1, 0.5, 0.01);
        let deviation = &|_| 1e3;
        regress(
            &Prior {
                posterior,
                deviation,
                residual,
                scatter,
                least_residual,
                at_most,
                suspect_high: None,
            },
            &seen,
        )
        .unwrap()
    }

    #[test]
    fn a_wide_prior_gives_least_squares_and_its_errors_left_out() {
        // By hand: slope 19.5 / 10, intercept 5.05 − 2 × 1.95. Without the last point: 1.1 + 2 x.
        let fitted = line(&[1.0, 3.5, 4.6, 7.3, 8.85], &[]);
        assert!((fitted.posterior.mean(1) - 1.95).abs() < 1e-4);
        assert!((fitted.posterior.mean(0) - (5.05 - 3.9)).abs() < 1e-4);
        assert!((fitted.held_out[4] - 9.1).abs() < 1e-4);
    }

    #[test]
    fn a_wild_observation_hardly_moves_the_fit_and_a_bound_holds() {
        let mut values =
            Vec::from_iter((0..12).map(|x| 2.0 * f64::from(x) + [0.3, -0.3][x as usize % 2]));
        values[10] = 90.0;
        let fitted = line(&values, &[]);
        assert!((fitted.posterior.mean(1) - 2.0).abs() < 0.06 && fitted.surprises[10] > 20.0);

        let bounded = line(&[0.0, 2.0, 4.0], &[(vec![(1, 1.0)], 1.9)]).posterior;
        assert!((bounded.mean(1) - 1.9).abs() < 1e-6 && (bounded.mean(0) - 0.1).abs() < 1e-3);
    }
}
