//! A mix by ingredient, as laboratory tables and strength models see it.

use std::ops::{Index, IndexMut};

use serde::de::{Error as _, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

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
        /// Natural pozzolan, such as trass or pumice.
        Pozzolan = "pozzolan",
        /// Common clay that was calcined.
        CalcinedClay = "calcined_clay",
        /// Pure calcined kaolin.
        Metakaolin = "metakaolin",
        /// A nearly inert powder, such as limestone.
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
    pub const ALL: [Self; 13] = [
        Self::Cement,
        Self::Slag,
        Self::FlyAsh,
        Self::SilicaFume,
        Self::Pozzolan,
        Self::CalcinedClay,
        Self::Metakaolin,
        Self::Filler,
        Self::Water,
        Self::Superplasticizer,
        Self::CoarseAggregate,
        Self::FineAggregate,
        Self::RecycledAggregate,
    ];
    pub(crate) const BINDERS: [Self; 7] = *Self::ALL.first_chunk().unwrap();
    /// The binders and the filler.
    pub(crate) const POWDERS: [Self; 8] = *Self::ALL.first_chunk().unwrap();
    pub(crate) const AGGREGATES: [Self; 3] =
        [Self::CoarseAggregate, Self::FineAggregate, Self::RecycledAggregate];

    pub(crate) fn is_powder(self) -> bool {
        self <= Self::Filler
    }

    /// A heading for a narrow column.
    pub fn short_label(self) -> &'static str {
        [
            "Cement",
            "Slag",
            "Fly ash",
            "Silica fume",
            "Pozzolan",
            "Calcined clay",
            "Metakaolin",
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
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mix([f64; Ingredient::ALL.len()]);

impl Serialize for Mix {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(Ingredient::ALL.into_iter().zip(self.0).filter(|(_, kg)| *kg != 0.0))
    }
}

impl<'de> Deserialize<'de> for Mix {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Mix {
    type Value = Self;

    fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("masses by ingredient")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut masses: A) -> Result<Self, A::Error> {
        while let Some((ingredient, kg)) = masses.next_entry()? {
            self[ingredient] = kg;
        }
        Ok(self)
    }

    /// The first two formats of model files list ten masses in order, of which the last may be missing.
    fn visit_seq<A: SeqAccess<'de>>(mut self, mut masses: A) -> Result<Self, A::Error> {
        let listed = Ingredient::ALL[..4].iter().chain(&Ingredient::ALL[7..]);
        for (place, &ingredient) in listed.enumerate() {
            let kg = masses.next_element()?.or((place == 9).then_some(0.0));
            self[ingredient] =
                kg.ok_or_else(|| A::Error::invalid_length(place, &"9 or 10 masses"))?;
        }
        Ok(self)
    }
}

impl Mix {
    pub(crate) fn total(&self, ingredients: &[Ingredient]) -> f64 {
        ingredients.iter().map(|&ingredient| self[ingredient]).sum()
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
