//! From a recipe to its strength: the formula, then the cement and the air, then the plant layer.

use super::Model;
use super::curve::{self, AgeScale};
use super::file::Formula;
use super::grade::Grade;
use super::layer::matching::{Identity, Powder, is_powder};
use super::layer::terms::{Coordinate, Source};
use super::layer::{self, Features, scatter_base};
use crate::concrete::bolomey::{Bolomey, equivalent_cement};
use crate::concrete::{Ingredient, Mix, Shape, air};
use crate::record::TestedMix;

/// 95 % of a normal distribution lies above this many deviations below its mean.
pub const Z_95: f64 = 1.645;
/// What the layer counts additions for under a formula with no k-values of its own.
const USUAL_K: [f64; 4] = [1.0, 0.75, 0.4, 2.0];

/// What a recipe's masses do not say.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conditions {
    /// Of the coarse aggregate.
    pub shape: Shape,
    /// % of the volume, in all and above the entrapped.
    pub air: f64,
    pub extra_air: f64,
}

impl Conditions {
    pub const USUAL: Self = Self { shape: Shape::Rounded, air: air::USUAL, extra_air: 0.0 };
}

/// A mix as a table records it, with the kilograms of each of its powders.
#[derive(Clone, Debug)]
pub struct Recipe {
    pub mix: Mix,
    pub powders: Vec<(Powder, f64)>,
}

/// How φ · β acts on a strength: by the factor (1 − λ φ · β)^(−1/λ), which is exp(φ · β) at λ = 0.
/// With λ the power of strength that a network puts out, a required strength is then linear in both.
#[derive(Clone, Copy, Debug)]
pub struct Link(pub f64);

impl Link {
    pub fn factor(self, shift: f64) -> f64 {
        if self.0 == 0.0 {
            shift.exp()
        } else {
            (1.0 - self.0 * shift).max(0.01).powf(-self.0.recip())
        }
    }

    /// The shift that gives a factor.
    pub fn shift(self, factor: f64) -> f64 {
        if self.0 == 0.0 { factor.ln() } else { (1.0 - factor.powf(-self.0)) / self.0 }
    }
}

/// In MPa.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub mean: f64,
    /// The range of 90 % of results, if the model knows its doubt.
    pub interval: Option<[f64; 2]>,
}

impl Recipe {
    /// The same materials at the masses of one batch.
    pub fn as_batched(&self, mix: &Mix) -> Self {
        let weighed = |&(powder, kg): &(Powder, f64)| {
            (powder, kg * mix[powder.source.ingredient] / self.mix[powder.source.ingredient])
        };
        Self { mix: *mix, powders: self.powders.iter().map(weighed).collect() }
    }

    fn cements(&self) -> impl Iterator<Item = (Powder, f64)> + Clone {
        let total = self.mix[Ingredient::Cement];
        let cements =
            self.powders.iter().filter(|each| each.0.source.ingredient == Ingredient::Cement);
        cements.map(move |&(powder, kg)| (powder, kg / total))
    }
}

impl Model {
    /// The predicted mean strength in MPa, on the model's [specimen](Self::specimen), of a mix without
    /// entrained air. Its cement and additions are those that the model has most results of.
    pub fn strength(&self, mix: &Mix, age: f64) -> f64 {
        // As in its equation, what the model has never seen counts for nothing, not even as sand.
        let is_read =
            |&each: &Ingredient| self.knows(each) || self.has_correction() && is_powder(each);
        let read = Ingredient::ALL.into_iter().filter(is_read).map(|each| (each, mix[each]));
        self.estimate(&self.usual_recipe(&read.collect()), age).mean
    }

    pub(crate) fn usual_recipe(&self, mix: &Mix) -> Recipe {
        let used = Ingredient::ALL.into_iter().filter(|&each| is_powder(each) && mix[each] > 0.0);
        Recipe {
            mix: *mix,
            powders: used.map(|each| (self.usual_powder(each), mix[each])).collect(),
        }
    }

    pub(super) fn usual_powder(&self, ingredient: Ingredient) -> Powder {
        let source = Source { ingredient, tested: None };
        let mut powder = self.layer().map_or(Powder { source, grade: Grade::default() }, |layer| {
            layer.most_tested(ingredient)
        });
        let tested = self.layer().zip(powder.source.tested);
        if tested.is_none_or(|(layer, index)| layer.materials[index].grade.is_none()) {
            powder.grade.class = self.file().cement_class;
        }
        powder
    }

    /// How it knows each powder in a stock. None for other materials.
    pub(super) fn recognise(&self, stock: &[Option<Identity>]) -> Vec<Option<Powder>> {
        let untested = |identity: &Option<Identity>| {
            let &Identity { ingredient, grade, .. } = identity.as_ref()?;
            is_powder(ingredient)
                .then_some(Powder { source: Source { ingredient, tested: None }, grade })
        };
        self.layer()
            .map_or_else(|| stock.iter().map(untested).collect(), |layer| layer.recognise(stock))
    }

    /// The recipes of a table. A powder of which it says nothing is the model's usual one.
    pub(super) fn recipes_of(&self, mixes: &[TestedMix]) -> Vec<Recipe> {
        let (listed, by_mix) = super::calibrate::powders_of(mixes);
        let stock = Vec::from_iter(listed.iter().map(|mass| Some(Identity::of_mass(mass, None))));
        let powders = Vec::from_iter(self.recognise(&stock).into_iter().zip(&listed).map(
            |(powder, mass)| {
                let is_described = mass.name.is_some() || mass.cement_class.is_some();
                powder
                    .filter(|_| is_described)
                    .unwrap_or_else(|| self.usual_powder(mass.ingredient))
            },
        ));
        let recipe = |(tested, own): (&TestedMix, Vec<(usize, f64)>)| Recipe {
            mix: tested.mix,
            powders: own.into_iter().map(|(index, kg)| (powders[index], kg)).collect(),
        };
        mixes.iter().zip(by_mix).map(recipe).collect()
    }

    pub(super) fn estimate(&self, recipe: &Recipe, age: f64) -> Estimate {
        let (strength, factor) = self.before_layer(recipe, age);
        let Some(layer) = self.layer() else {
            return Estimate { mean: self.bounded(strength) * factor, interval: None };
        };
        let projection = layer.project(&self.features(recipe, age));
        let mean = self.bounded(strength * self.link().factor(projection.mean)) * factor;
        Estimate {
            mean,
            interval: self.interval(mean, projection.variance() + layer.leftover.powi(2)),
        }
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
        let strength = match &self.file().formula {
            Formula::Curve(curve) => {
                let of_cements =
                    recipe.cements().map(|(each, share)| share * each.grade.log_factor(age));
                (curve.log_strength(&recipe.mix, age) + of_cements.sum::<f64>()).exp()
            }
            Formula::Network(net) => net.strength_of(net.raw_output(&seen(), age)),
            Formula::Bolomey | Formula::Feret => {
                let coefficients = self.coefficients(grades.clone(), Shape::Rounded);
                self.classical(&seen(), coefficients, air::USUAL)
            }
        };
        (self.rescaled(strength), self.cement_factor(grades, age))
    }

    /// φ. A classical formula has only a level, so that its constraints stay linear.
    pub(super) fn features(&self, recipe: &Recipe, age: f64) -> Features {
        if !self.is_network() {
            return classical_features();
        }
        let effective = recipe.mix.dot(&self.k_values(age));
        let of_powder = |&(powder, kg): &(Powder, f64)| match powder.source.ingredient {
            Ingredient::Cement => (powder.coordinate(), kg / recipe.mix[Ingredient::Cement]),
            _ => (powder.coordinate(), kg / effective),
        };
        let common = [
            (Coordinate::Constant, 1.0),
            (Coordinate::Water, curve::water(&recipe.mix) / effective),
            (Coordinate::Recycled, curve::recycled(&recipe.mix)),
            (Coordinate::Dilution, curve::dilution(&recipe.mix, effective)),
        ];
        layer::features(common.into_iter().chain(recipe.powders.iter().map(of_powder)), age)
    }

    pub(super) fn k_values(&self, age: f64) -> Mix {
        match &self.file().formula {
            Formula::Curve(curve) => curve.k_values(age),
            _ => Ingredient::BINDERS.into_iter().zip(USUAL_K).collect(),
        }
    }

    pub(super) fn link(&self) -> Link {
        match (&self.file().formula, self.layer()) {
            (Formula::Network(net), Some(layer)) => Link(net.output.power() / layer.power),
            _ => Link(0.0),
        }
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
        match &self.file().formula {
            Formula::Network(net) => net.output.range().map_or(strength, |[low, high]| {
                strength.max(self.rescaled(low)).min(self.rescaled(high))
            }),
            _ => strength,
        }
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
        coefficients
            .strength(equivalent_cement(mix) / (mix[Ingredient::Water] + self.air_as_water(air)))
    }

    pub(super) fn air_as_water(&self, air: f64) -> f64 {
        if self.file().formula == Formula::Feret { 10.0 * air } else { 0.0 }
    }

    /// What the weakest and the slowest cement take from a formula that knows only one cement. A
    /// strong cement earns nothing there that was not measured.
    pub(super) fn cement_factor(
        &self,
        cements: impl Iterator<Item = Grade> + Clone,
        age: f64,
    ) -> f64 {
        let file = self.file();
        if matches!(file.formula, Formula::Curve(_)) {
            return 1.0;
        }
        let slowness = cements.clone().map(|grade| grade.slowness).fold(0.0, f64::max);
        let coefficient = |class: f64| Bolomey::typical(class, Shape::Rounded).a1;
        let weaker = coefficient(self.weakest_class(cements)) / coefficient(file.cement_class);
        let is_in_coefficients =
            !self.is_network() && file.coefficients.is_none() && file.layer.is_none();
        (slowness * AgeScale::of(age).early).exp()
            * if is_in_coefficients { 1.0 } else { weaker.min(1.0) }
    }

    fn weakest_class(&self, cements: impl Iterator<Item = Grade>) -> f64 {
        cements.map(|grade| grade.class).reduce(f64::min).unwrap_or(self.file().cement_class)
    }

    pub(super) fn air_factor(&self, conditions: &Conditions) -> f64 {
        if self.file().formula == Formula::Feret {
            return 1.0;
        }
        // No less comes off than was put back on results that had this much air.
        let measured = if self.has_own_results() { air::entrained(conditions.air) } else { 0.0 };
        air::strength_factor(conditions.extra_air.max(measured))
    }

    /// Whether an ingredient can earn strength.
    pub(crate) fn knows(&self, ingredient: Ingredient) -> bool {
        match self.is_network() {
            true => self.file().domain.knows(ingredient),
            false => ingredient != Ingredient::RecycledAggregate,
        }
    }

    pub(crate) fn is_network(&self) -> bool {
        matches!(self.file().formula, Formula::Network(_) | Formula::Curve(_))
    }
}

impl Powder {
    pub(super) fn coordinate(&self) -> Coordinate {
        match self.source.ingredient {
            Ingredient::Cement => {
                Coordinate::Cement { source: self.source, is_declared: self.grade.is_declared }
            }
            _ => Coordinate::Addition(self.source),
        }
    }
}

pub fn classical_features() -> Features {
    vec![(layer::terms::Term::Level, 1.0), (layer::terms::Term::Undeclared, 1.0)]
}
