//! From a recipe to its strength: the formula, then the cement and the air, then the plant layer.

use super::formula::curve::{self, AgeScale};
use super::formula::{Formula, Link};
use super::grade::Grade;
use super::identity::{Identity, Known, Source, distinct_materials, recognise};
use super::loaded::Model;
use super::strength::{
    Circumstances, Coordinate, Recipe, Term, features, scatter_base, top_features,
};
use crate::concrete::bolomey::{Bolomey, equivalent_cement};
use crate::concrete::{Ingredient, Mix, Shape, air};
use crate::record::TestedMix;
use crate::statistics::posterior::Features;

/// 95 % of a normal distribution lies above this many deviations below its mean.
pub const Z_95: f64 = 1.645;

/// In MPa.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub mean: f64,
    /// The range of 90 % of results, if the model knows its uncertainty.
    pub interval: Option<[f64; 2]>,
}

impl Model {
    /// The predicted mean strength in MPa, on the model's [specimen](Self::specimen), of a mix without
    /// entrained air. Its materials are those that the model has most results of.
    pub fn strength(&self, mix: &Mix, age: f64) -> f64 {
        let read = Ingredient::ALL
            .into_iter()
            .filter(|&each| self.reads(each))
            .map(|each| (each, mix[each]));
        self.estimate(&self.usual_recipe(&read.collect()), age).mean
    }

    /// What a model has never seen counts for nothing in its equation, not even as sand.
    pub(super) fn reads(&self, ingredient: Ingredient) -> bool {
        self.knows(ingredient) || self.has_correction() && ingredient.is_powder()
    }

    /// Whether its layer moves any prediction.
    pub(super) fn has_correction(&self) -> bool {
        self.layer().is_some_and(|layer| layer.beliefs.0.iter().any(|belief| belief.mean != 0.0))
    }

    pub(crate) fn usual_recipe(&self, mix: &Mix) -> Recipe {
        let used = Ingredient::ALL
            .into_iter()
            .filter(|&each| each != Ingredient::Water && mix[each] > 0.0);
        Recipe {
            mix: *mix,
            parts: used.map(|each| (self.usual_material(each), mix[each])).collect(),
        }
    }

    pub(super) fn usual_material(&self, ingredient: Ingredient) -> Known {
        let untested = Known { source: Source { ingredient, tested: None }, grade: Grade::PLAIN };
        let mut usual = self.layer().map_or(untested, |layer| layer.most_tested(ingredient));
        let tested = self.layer().zip(usual.source.tested);
        if tested.is_none_or(|(layer, index)| layer.materials[index].grade.is_none()) {
            usual.grade.class = self.file().cement_class;
        }
        usual
    }

    /// How it knows each material in a stock. None for those that no table lists.
    pub(super) fn recognise(&self, stock: &[Option<Identity>]) -> Vec<Option<Known>> {
        let tested = self.layer().map_or(&[][..], |layer| &layer.materials);
        let has_early_results =
            self.layer().is_some_and(|layer| layer.ages.iter().any(|&age| age < 20.0));
        recognise(tested, stock, has_early_results)
    }

    /// The recipes of a table. A material of which it says nothing is the model's usual one.
    pub(super) fn recipes_of(&self, mixes: &[TestedMix]) -> Vec<Recipe> {
        let (listed, by_mix) = distinct_materials(mixes);
        let stock = Vec::from_iter(listed.iter().map(|mass| Some(Identity::of_mass(mass, None))));
        let parts =
            Vec::from_iter(self.recognise(&stock).into_iter().zip(&listed).map(|(known, mass)| {
                let is_described = mass.name.is_some() || mass.cement_class.is_some();
                known
                    .filter(|_| is_described)
                    .unwrap_or_else(|| self.usual_material(mass.ingredient))
            }));
        let recipe = |(tested, own): (&TestedMix, Vec<(usize, f64)>)| Recipe {
            mix: tested.mix,
            parts: own.into_iter().map(|(index, kg)| (parts[index], kg)).collect(),
        };
        mixes.iter().zip(by_mix).map(recipe).collect()
    }

    /// At 20 °C, and midway between the plant's works.
    pub(super) fn estimate(&self, recipe: &Recipe, age: f64) -> Estimate {
        self.estimate_in(recipe, age, Circumstances::default())
    }

    pub(super) fn estimate_in(
        &self,
        recipe: &Recipe,
        age: f64,
        circumstances: Circumstances,
    ) -> Estimate {
        let (strength, factor) = self.before_layer(recipe, age);
        let Some(layer) = self.layer() else {
            return Estimate { mean: self.bounded(strength) * factor, interval: None };
        };
        let coordinates = self.coordinates(recipe, age, circumstances);
        let (mut features, bend) = (features(&coordinates, age), top_features(&coordinates));
        let unbent = strength * self.link().factor(layer.beliefs.expect(&features));
        let mean = self.bounded(layer.bent(unbent, layer.beliefs.expect(&bend)));
        features.extend(bend.into_iter().map(|(term, weight)| (term, weight * layer.top(mean))));
        let variance = layer.project(&features).variance() + layer.own_variance();
        Estimate { mean: mean * factor, interval: self.interval(mean * factor, variance) }
    }

    /// The range of 90 % of results about a mean whose logarithm has this variance.
    pub(super) fn interval(&self, mean: f64, variance: f64) -> Option<[f64; 2]> {
        let reach = Z_95 * variance.sqrt().hypot(self.layer()?.scatter / scatter_base(mean));
        Some([-reach, reach].map(|shift| mean * shift.exp()))
    }

    /// A recipe's strength by the formula on the layer's scale, and the factor for its cement.
    pub(super) fn before_layer(&self, recipe: &Recipe, age: f64) -> (f64, f64) {
        let grades = recipe.cements().map(|(cement, _)| cement.grade);
        let seen = || self.as_seen(&recipe.mix).0;
        let strength = match self.formula() {
            Formula::Curve(curve) => {
                let of_cements =
                    recipe.cements().map(|(each, share)| share * each.grade.log_factor(age));
                let effective = recipe.effective_binder(&curve.k_values(age));
                (curve.log_strength(&recipe.mix, effective, age) + of_cements.sum::<f64>()).exp()
            }
            Formula::Network(net) => net.strength_of(net.raw_output(&seen(), age)),
            Formula::Bolomey | Formula::Feret => self.classical(
                &seen(),
                self.coefficients(grades.clone(), Shape::Rounded),
                air::USUAL,
            ),
        };
        (self.rescaled(strength), self.cement_factor(grades, age))
    }

    /// φ, for a recipe that lies this far in the [top](super::strength::PlantLayer::top) of the curve.
    pub(super) fn features(
        &self,
        recipe: &Recipe,
        age: f64,
        circumstances: Circumstances,
        top: f64,
    ) -> Features<Term> {
        let coordinates = self.coordinates(recipe, age, circumstances);
        let bend = top_features(&coordinates).into_iter().filter(|_| top > 0.0);
        features(&coordinates, age)
            .into_iter()
            .chain(bend.map(|(term, weight)| (term, weight * top)))
            .collect()
    }

    /// What the layer reads of any recipe. A classical formula has only this, so that its constraints stay linear.
    pub(super) fn common_coordinates(
        &self,
        circumstances: Circumstances,
    ) -> Vec<(Coordinate, f64)> {
        let Circumstances { works, warmth, heat, entrained_air } = circumstances;
        let filled = self.layer().and_then(|layer| layer.filled);
        let terms = [(Term::Warmth, warmth), (Term::Heat, heat)]
            .into_iter()
            .chain(filled.map(|usual| (Term::Voids, usual - entrained_air)))
            .chain(works.map(|index| (Term::Works(index), 1.0)));
        let undeclared = self.formula().is_classical().then_some((Term::Undeclared, 1.0));
        let plain = terms.chain(undeclared).map(|(term, weight)| (Coordinate::Plain(term), weight));
        let level = self.layer().into_iter().flat_map(|layer| layer.constant());
        let level = level.map(|(coordinate, weight)| match coordinate {
            Coordinate::Constant if undeclared.is_some() => {
                (Coordinate::Plain(Term::Level), weight)
            }
            _ => (coordinate, weight),
        });
        level.chain(plain).collect()
    }

    fn coordinates(
        &self,
        recipe: &Recipe,
        age: f64,
        circumstances: Circumstances,
    ) -> Vec<(Coordinate, f64)> {
        let mut coordinates = self.common_coordinates(circumstances);
        let Some(layer) = self.layer().filter(|_| !self.formula().is_classical()) else {
            return coordinates;
        };
        let (effective, cement) = (
            recipe.effective_binder(&self.formula().k_values(age)),
            recipe.mix[Ingredient::Cement],
        );
        coordinates.extend([
            (Coordinate::Water, curve::water(&recipe.mix) / effective),
            (Coordinate::Plain(Term::Recycled), curve::recycled(&recipe.mix)),
            (Coordinate::Plain(Term::Dilution), curve::dilution(cement, effective)),
        ]);
        coordinates
            .extend(layer.filled.map(|_| (Coordinate::Plain(Term::Voids), -recipe.mix.filled())));
        for &(part, kg) in &recipe.parts {
            match Coordinate::of_powder(part) {
                Some(own) => {
                    coordinates.push((own, kg / if part.is_cement() { cement } else { effective }))
                }
                None => coordinates.extend(
                    layer.per_kg(part.source).into_iter().map(|(own, weight)| (own, weight * kg)),
                ),
            }
        }
        coordinates
    }

    pub(super) fn link(&self) -> Link {
        let of_network = self.formula().network().zip(self.layer());
        Link(of_network.map_or(0.0, |(net, layer)| net.output.power() / layer.power))
    }

    /// A strength by the formula, on the scale that the layer corrects.
    pub(super) fn rescaled(&self, strength: f64) -> f64 {
        self.layer().map_or(strength, |layer| layer.scale * strength.max(0.0).powf(layer.power))
    }

    /// The inverse of [`rescaled`](Self::rescaled).
    pub(super) fn unscaled(&self, strength: f64) -> f64 {
        self.layer().map_or(strength, |layer| (strength / layer.scale).powf(layer.power.recip()))
    }

    /// Keeps a rescaled strength within the range that a network's output is held to, if it has one.
    pub(super) fn bounded(&self, strength: f64) -> f64 {
        let range = self.formula().network().and_then(|net| net.output.range());
        range.map_or(strength, |[low, high]| {
            strength.max(self.rescaled(low)).min(self.rescaled(high))
        })
    }

    /// Coefficients that were fitted, or calibrated from, already hold the plant's cement and stone.
    pub(super) fn coefficients(
        &self,
        cements: impl Iterator<Item = Grade>,
        shape: Shape,
    ) -> Bolomey {
        match (self.file().coefficients, self.layer()) {
            (Some(own), _) => own,
            (None, Some(_)) => Bolomey::typical(self.file().cement_class, Shape::Rounded),
            (None, None) => Bolomey::typical(self.weakest_class(cements), shape),
        }
    }

    pub(super) fn classical(&self, mix: &Mix, coefficients: Bolomey, air: f64) -> f64 {
        let water = mix[Ingredient::Water] + self.formula().air_as_water(air);
        coefficients.strength(equivalent_cement(mix) / water)
    }

    /// What the weakest and the slowest cement take from a formula that knows only one cement. A
    /// strong cement earns nothing there that was not measured.
    pub(super) fn cement_factor(
        &self,
        cements: impl Iterator<Item = Grade> + Clone,
        age: f64,
    ) -> f64 {
        let file = self.file();
        if file.formula.curve().is_some() {
            return 1.0;
        }
        let slowness = cements.clone().map(|grade| grade.slowness).fold(0.0, f64::max);
        let coefficient = |class: f64| Bolomey::typical(class, Shape::Rounded).a1;
        let weaker = coefficient(self.weakest_class(cements)) / coefficient(file.cement_class);
        let is_in_coefficients =
            file.formula.is_classical() && file.coefficients.is_none() && file.layer.is_none();
        (slowness * AgeScale::of(age).early).exp()
            * if is_in_coefficients { 1.0 } else { weaker.min(1.0) }
    }

    fn weakest_class(&self, cements: impl Iterator<Item = Grade>) -> f64 {
        cements.map(|grade| grade.class).reduce(f64::min).unwrap_or(self.file().cement_class)
    }
}
