//! A recipe as the plant layer reads it.

use crate::concrete::{Ingredient, Mix};
use crate::model::identity::Known;

/// A mix as a table records it, with the kilograms of each of its materials but the water.
#[derive(Clone, Debug)]
pub struct Recipe {
    pub mix: Mix,
    pub parts: Vec<(Known, f64)>,
}

/// Where and how a recipe is cast and cured. The default is what a standard test assumes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Circumstances {
    /// By its index among the layer's works.
    pub works: Option<usize>,
    /// The fresh concrete's kelvins over 20 °C.
    pub warmth: f64,
    /// How much of its place on the age scale is owed to a curing temperature other than 20 °C.
    pub heat: f64,
    /// The % of air that is known to be entrained.
    pub entrained_air: f64,
}

impl Recipe {
    /// The same materials at the masses of one batch.
    pub fn as_batched(&self, mix: &Mix) -> Self {
        let weighed = |&(part, kg): &(Known, f64)| {
            (part, kg * mix[part.source.ingredient] / self.mix[part.source.ingredient])
        };
        Self { mix: *mix, parts: self.parts.iter().map(weighed).collect() }
    }

    /// Each with its share of all the cement.
    pub fn cements(&self) -> impl Iterator<Item = (Known, f64)> + Clone {
        let total = self.mix[Ingredient::Cement];
        let cements = self.parts.iter().filter(|(part, _)| part.is_cement());
        cements.map(move |&(cement, kg)| (cement, kg / total))
    }

    /// The kilograms of cement that its powders are worth.
    pub fn effective_binder(&self, k_values: &Mix) -> f64 {
        self.parts.iter().map(|(part, kg)| part.k(k_values) * kg).sum()
    }
}
