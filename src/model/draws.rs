//! Models that might be the plant's truth: draws of β, for choosing what to test.

use std::collections::BTreeSet;

use rand::Rng;
use rand_distr::StandardNormal;

use super::Model;
use super::file::ModelFile;
use super::layer::matching::Powder;
use super::layer::terms::{Coordinate, Source};
use super::layer::{Belief, PlantLayer};
use crate::concrete::Material;
use crate::lanes::dot;

/// Draws are this share of their full size, since a wild one gives a recipe that no result would bear out.
const TEMPER: f64 = 0.6;

impl Model {
    /// The same predictions, with terms of its own for each powder in some stocks, so that a test of
    /// one untested cement is not taken for a test of all. None for a model with no plant layer.
    pub(crate) fn telling_apart<'a>(
        &self,
        stocks: impl Iterator<Item = &'a [Material]>,
    ) -> Option<Self> {
        let mut layer = self.layer()?.clone();
        stocks.for_each(|stock| layer.enlist(stock, |_| true, 0));
        layer.recipes.clear();
        Some(self.with_layer(layer))
    }

    /// The model as it would be if β were known, at one draw of it, for strengths at `ages`.
    pub(crate) fn drawn(&self, ages: &[f64], random: &mut impl Rng) -> Self {
        let Some(mut layer) = self.layer().cloned() else { return self.clone() };
        let powders = layer.materials.iter().enumerate().map(|(index, material)| {
            let source = Source { ingredient: material.ingredient, tested: Some(index) };
            Powder { source, grade: material.grade.unwrap_or_default() }.coordinate()
        });
        let common =
            [Coordinate::Constant, Coordinate::Water, Coordinate::Recycled, Coordinate::Dilution];
        let mut terms = BTreeSet::from_iter(layer.beliefs.iter().map(|belief| belief.term));
        for coordinate in powders.chain(common) {
            ages.iter().for_each(|&age| coordinate.terms(age, |term, _| _ = terms.insert(term)));
        }
        let mut normal = || TEMPER * random.sample::<f64, _>(StandardNormal);
        let shared = Vec::from_iter(layer.beliefs.iter().map(|_| normal()));
        let known = terms.into_iter().enumerate().map(|(index, term)| {
            let mean = match layer.belief(term) {
                Some(Belief { mean, loadings, .. }) => {
                    mean + dot(loadings, &shared[..loadings.len()])
                }
                None => layer.priors.deviation(term) * normal(),
            };
            Belief { term, mean, loadings: vec![0.0; index + 1] }
        });
        layer.beliefs = known.collect();
        self.with_layer(layer)
    }

    /// Without the results behind it, which only reports read.
    pub(super) fn with_layer(&self, layer: PlantLayer) -> Self {
        Self::new(ModelFile { layer: Some(layer), records: Vec::new(), ..self.file().clone() })
    }
}
