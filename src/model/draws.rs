//! Models that might be the plant's truth: draws of β, for choosing what to test.

use rand::Rng;
use rand_distr::StandardNormal;

use super::file::ModelFile;
use super::grade::Grade;
use super::identity::{Identity, Known, Source, TestedMaterial};
use super::loaded::Model;
use super::strength::{Coordinate, PlantLayer, Term, features, top_features};
use crate::concrete::Material;

/// Draws are this share of their full size, since a wild one gives a recipe that no result would bear out.
const TEMPER: f64 = 0.6;

impl Model {
    /// Gives each chosen material in a stock terms of its own in `layer`, if it has none, and counts
    /// some results for it.
    pub(super) fn enlist(
        &self,
        layer: &mut PlantLayer,
        materials: &[Material],
        is_chosen: impl Fn(usize) -> bool,
        results: usize,
    ) {
        let stock = Vec::from_iter(materials.iter().map(Identity::of_material));
        let known = self.without_records(layer.clone()).recognise(&stock).into_iter().zip(&stock);
        for (_, (known, identity)) in known.enumerate().filter(|&(index, _)| is_chosen(index)) {
            let Some((Known { source, grade }, identity)) = known.zip(identity.as_ref()) else {
                continue;
            };
            match source.tested {
                Some(tested) => layer.materials[tested].results += results,
                None => layer.materials.push(TestedMaterial::new(identity, grade, results)),
            }
        }
    }

    /// The same predictions, with terms of its own for each material in some stocks, so that a test of
    /// one untested cement is not taken for a test of all. None for a model that tells none apart.
    pub(crate) fn telling_apart<'a>(
        &self,
        stocks: impl Iterator<Item = &'a [Material]>,
    ) -> Option<Self> {
        let mut layer = self.layer().filter(|_| !self.formula().is_classical())?.clone();
        layer.recipes.clear();
        stocks.for_each(|stock| self.enlist(&mut layer, stock, |_| true, 0));
        Some(self.without_records(layer))
    }

    /// The model as it would be if β were known, at one draw of it, for strengths at `ages`.
    pub(crate) fn drawn(&self, ages: &[f64], random: &mut impl Rng) -> Self {
        let Some(mut layer) = self.layer().cloned() else { return self.clone() };
        let plain = [Term::Recycled, Term::Dilution].map(Coordinate::Plain);
        let mut coordinates = vec![Coordinate::Constant, Coordinate::Water, plain[0], plain[1]];
        for (index, material) in layer.materials.iter().enumerate() {
            let source = Source { ingredient: material.ingredient, tested: Some(index) };
            coordinates.extend(Coordinate::of_powder(Known {
                source,
                grade: material.grade.unwrap_or(Grade::PLAIN),
            }));
            coordinates.extend(layer.per_kg(source).into_iter().map(|(coordinate, _)| coordinate));
        }
        let terms = coordinates.into_iter().flat_map(|coordinate| {
            let unit = [(coordinate, 1.0)];
            ages.iter().flat_map(move |&age| features(&unit, age)).chain(top_features(&unit))
        });
        let normal = || TEMPER * random.sample::<f64, _>(StandardNormal);
        layer.beliefs = layer.beliefs.drawn(
            terms.map(|(term, _)| term),
            |term| layer.priors.deviation(term),
            normal,
        );
        // What is known needs no presumption.
        layer.materials.iter_mut().for_each(|material| material.results += 100);
        self.without_records(layer)
    }

    /// With another layer, and without the results behind it, which only reports read.
    fn without_records(&self, layer: PlantLayer) -> Self {
        Self::new(ModelFile { layer: Some(layer), records: Vec::new(), ..self.file().clone() })
    }
}
