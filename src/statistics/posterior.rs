//! What is known of the coefficients β of a linear model: β ~ N(m, Σ), by named terms.
//!
//! A term that no observation has touched is absent, and keeps its prior with a mean of zero.

use serde::{Deserialize, Serialize};

use crate::error::{Result, ensure, within};
use crate::lanes::{add_scaled, dot};

/// φ, as pairs of a term and its weight. A term appears once.
pub type Features<T> = Vec<(T, f64)>;

/// Adds to the entry of `key` in a short list, or starts one.
pub fn add_to<K: PartialEq>(entries: &mut Vec<(K, f64)>, key: K, value: f64) {
    match entries.iter_mut().find(|(own, _)| *own == key) {
        Some((_, sum)) => *sum += value,
        None if value != 0.0 => entries.push((key, value)),
        None => {}
    }
}

/// One entry of β.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Belief<T> {
    pub term: T,
    pub mean: f64,
    /// Its row of a Cholesky factor of Σ, without the zeros at its end.
    pub loadings: Vec<f64>,
}

/// In the order of their terms.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Posterior<T>(pub Vec<Belief<T>>);

/// The normal distribution of φ · β: its mean, and its loadings on independent unit normals.
#[derive(Clone, Debug)]
pub struct Projection<T> {
    pub mean: f64,
    learned: Vec<f64>,
    /// On the terms that still have their priors.
    unlearned: Features<T>,
}

impl<T> Default for Posterior<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy + Ord> Posterior<T> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn belief(&self, term: T) -> Option<&Belief<T>> {
        let found = self.0.binary_search_by_key(&term, |belief| belief.term);
        found.ok().map(|index| &self.0[index])
    }

    pub fn mean(&self, term: T) -> f64 {
        self.belief(term).map_or(0.0, |belief| belief.mean)
    }

    /// φ · m.
    pub fn expect(&self, features: &[(T, f64)]) -> f64 {
        features.iter().map(|&(term, weight)| weight * self.mean(term)).sum()
    }

    /// `prior` gives the deviation of each term that is absent.
    pub fn project(&self, features: &[(T, f64)], prior: impl Fn(T) -> f64) -> Projection<T> {
        let (mut mean, mut learned, mut unlearned) = (0.0, vec![0.0; self.0.len()], Vec::new());
        for &(term, weight) in features {
            match self.belief(term) {
                Some(belief) => {
                    mean += weight * belief.mean;
                    add_scaled(&mut learned[..belief.loadings.len()], weight, &belief.loadings);
                }
                None => unlearned.push((term, weight * prior(term))),
            }
        }
        Projection { mean, learned, unlearned }
    }

    /// One draw of these terms, as if they were then known. `normal` gives the random numbers.
    pub fn drawn(
        &self,
        terms: impl Iterator<Item = T>,
        prior: impl Fn(T) -> f64,
        mut normal: impl FnMut() -> f64,
    ) -> Self {
        let shared = Vec::from_iter(self.0.iter().map(|_| normal()));
        let all =
            std::collections::BTreeSet::from_iter(terms.chain(self.0.iter().map(|each| each.term)));
        let known = all.into_iter().map(|term| {
            let mean = match self.belief(term) {
                Some(own) => own.mean + dot(&own.loadings, &shared[..own.loadings.len()]),
                None => prior(term) * normal(),
            };
            Belief { term, mean, loadings: Vec::new() }
        });
        Self(known.collect())
    }

    pub fn validate(&self) -> Result<()> {
        ensure!(
            self.0.is_sorted_by(|a, b| a.term < b.term),
            "beliefs",
            "the terms are out of order"
        );
        for (index, Belief { mean, loadings, .. }) in self.0.iter().enumerate() {
            ensure!(loadings.len() == index + 1, "beliefs", "expected {} loadings", index + 1);
            let mut all = loadings.iter().chain([mean]);
            all.try_for_each(|&each| within("beliefs", Some(each), -1e3..=1e3))?;
        }
        Ok(())
    }
}

impl<T: PartialEq> Projection<T> {
    pub fn covariance(&self, other: &Self) -> f64 {
        let shared = self.unlearned.iter().filter_map(|(term, loading)| {
            other.unlearned.iter().find(|(own, _)| own == term).map(|(_, own)| own * loading)
        });
        dot(&self.learned, &other.learned) + shared.sum::<f64>()
    }

    pub fn variance(&self) -> f64 {
        self.covariance(self)
    }
}
