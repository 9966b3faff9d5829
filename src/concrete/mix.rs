//! A mix by ingredient, as laboratory tables and strength models see it.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use crate::text::named;

named! {
    /// A kind of ingredient that a strength model can know.
    Ingredient, "ingredient" {
        /// Cement of any type.
        Cement = "cement",
        /// Ground granulated blast-furnace slag.
        Slag = "slag",
        /// Fly ash.
        FlyAsh = "fly_ash",
        /// Silica fume.
        SilicaFume = "silica_fume",
        /// Inert powder, such as limestone.
        Filler = "filler",
        /// Effective water.
        Water = "water",
        /// Water reducers, as dosed.
        Superplasticizer = "superplasticizer",
        /// Aggregate over 2 mm.
        CoarseAggregate = "coarse_aggregate",
        /// Aggregate up to 2 mm.
        FineAggregate = "fine_aggregate",
        /// Aggregate of crushed concrete or masonry. It is not counted in the other two.
        RecycledAggregate = "recycled_aggregate",
    }
}

impl Ingredient {
    /// Every ingredient.
    pub const ALL: [Self; 10] = [
        Self::Cement,
        Self::Slag,
        Self::FlyAsh,
        Self::SilicaFume,
        Self::Filler,
        Self::Water,
        Self::Superplasticizer,
        Self::CoarseAggregate,
        Self::FineAggregate,
        Self::RecycledAggregate,
    ];
    pub(crate) const BINDERS: [Self; 4] =
        [Self::Cement, Self::Slag, Self::FlyAsh, Self::SilicaFume];
    pub(crate) const AGGREGATES: [Self; 3] =
        [Self::CoarseAggregate, Self::FineAggregate, Self::RecycledAggregate];

    /// A heading for a narrow column.
    pub fn short_label(self) -> &'static str {
        [
            "Cement",
            "Slag",
            "Fly ash",
            "Silica fume",
            "Filler",
            "Water",
            "Reducer",
            "Coarse",
            "Fine",
            "Recycled",
        ][self as usize]
    }
}

/// Kilograms of each [`Ingredient`] in a cubic metre.
///
/// ```
/// use mixwright::{Ingredient, Mix};
///
/// let mix = Mix::from_iter([(Ingredient::Cement, 300.0), (Ingredient::Water, 165.0)]);
/// assert_eq!(mix[Ingredient::Water], 165.0);
/// assert_eq!(mix[Ingredient::Slag], 0.0);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<f64>", into = "Vec<f64>")]
pub struct Mix([f64; Ingredient::ALL.len()]);

/// A file lists the masses in order, and leaves out the last, recycled aggregate, if there is none.
impl From<Mix> for Vec<f64> {
    fn from(mix: Mix) -> Self {
        mix.0[..mix.0.len() - usize::from(mix[Ingredient::RecycledAggregate] == 0.0)].to_vec()
    }
}

impl TryFrom<Vec<f64>> for Mix {
    type Error = String;

    fn try_from(masses: Vec<f64>) -> Result<Self, String> {
        let most = Ingredient::ALL.len();
        if !(most - 1..=most).contains(&masses.len()) {
            return Err(format!("expected {} or {most} masses, found {}", most - 1, masses.len()));
        }
        Ok(Ingredient::ALL.into_iter().zip(masses).collect())
    }
}

impl Mix {
    pub(crate) fn total(&self, ingredients: &[Ingredient]) -> f64 {
        ingredients.iter().map(|&ingredient| self[ingredient]).sum()
    }

    /// The cement that its binders are worth by typical k-values, where no model is at hand.
    pub(crate) fn rough_binder(&self) -> f64 {
        use Ingredient::{Cement, FlyAsh, SilicaFume, Slag};
        self[Cement] + 0.4 * self[FlyAsh] + 0.6 * self[Slag] + 2.0 * self[SilicaFume]
    }

    /// The most by which any ingredient differs.
    pub(crate) fn distance(&self, other: &Self) -> f64 {
        self.0.iter().zip(other.0).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
    }

    pub(crate) fn dot(&self, weights: &Self) -> f64 {
        crate::lanes::dot(&self.0, &weights.0)
    }

    pub(crate) fn add(&mut self, factor: f64, other: &Self) {
        crate::lanes::add_scaled(&mut self.0, factor, &other.0);
    }
}

impl FromIterator<(Ingredient, f64)> for Mix {
    fn from_iter<I: IntoIterator<Item = (Ingredient, f64)>>(masses: I) -> Self {
        let mut mix = Self::default();
        masses.into_iter().for_each(|(ingredient, kg)| mix[ingredient] += kg);
        mix
    }
}

impl Index<Ingredient> for Mix {
    type Output = f64;

    fn index(&self, ingredient: Ingredient) -> &f64 {
        &self.0[ingredient as usize]
    }
}

impl IndexMut<Ingredient> for Mix {
    fn index_mut(&mut self, ingredient: Ingredient) -> &mut f64 {
        &mut self.0[ingredient as usize]
    }
}

/// One measured compressive strength.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TestResult {
    /// What was cast.
    pub mix: Mix,
    /// Days at testing.
    pub age: f64,
    /// MPa.
    pub strength: f64,
}
