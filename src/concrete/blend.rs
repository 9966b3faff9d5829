//! How far a blend of aggregates lies from one that is easily placed, as one convex distance.
//!
//! Each of four measures is in litres of aggregate in a cubic metre, so more paste displaces sand by
//! itself. Their targets move with the largest size and the slump. They are fitted to the mean of four
//! handbooks' methods, and their tolerances are judgements.

use super::material::Material;
use super::mix::Ingredient;

/// The sieves whose mean residue measures the sand, in mm.
const SAND_SIEVES: [f64; 5] = [0.25, 0.5, 1.0, 2.0, 4.0];
/// In mm. Beyond it the flow comes from the reducer, and needs no more sand.
const WETTEST: f64 = 180.0;
/// The kg/m³ of sand and of stone in an ordinary mix.
const USUAL_SAND: f64 = 760.0;
const USUAL_STONE: f64 = 1080.0;

/// A measure is too high where the blend is too coarse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Sand,
    /// What stays on half the largest size.
    TopSize,
    /// What stays on a quarter of it.
    Stone,
    /// The lack of what lies between those two.
    Gap,
}

impl Measure {
    pub const ALL: [Self; 4] = [Self::Sand, Self::TopSize, Self::Stone, Self::Gap];

    /// How much an offset to the fine side counts. Too much sand matters, but too little stone hardly.
    pub fn below(self) -> f64 {
        if self == Self::Sand { 1.0 } else { 0.25 }
    }

    /// The litres that are one unit of distance.
    fn tolerance(self) -> f64 {
        [10.5, 30.0, 30.0, 25.0][self as usize]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct BlendTarget {
    size: f64,
    litres: [f64; 4],
}

impl BlendTarget {
    /// From the largest size and the slump, in mm.
    pub fn new(size: f64, slump: f64, is_pumped: bool) -> Self {
        let (coarser, wetter) = ((size / 20.0).log2(), (slump.min(WETTEST) - 90.0) / 100.0);
        let pumped = f64::from(is_pumped);
        let litres = [
            172.0 + 42.0 * coarser - 10.6 * wetter - 11.0 * pumped,
            278.0 - 31.0 * coarser - 14.0 * wetter - 20.0 * pumped,
            370.0 + 22.0 * coarser - 21.0 * wetter - 20.0 * pumped,
            -(91.0 + 55.0 * coarser - 6.0 * wetter),
        ];
        Self { size, litres }
    }

    /// A measure's offset is this, plus [`per_kg`](Self::per_kg) for each kilogram.
    pub fn constant(&self, measure: Measure) -> f64 {
        -self.litres[measure as usize] / measure.tolerance()
    }

    pub fn per_kg(&self, measure: Measure, material: &Material) -> f64 {
        let retained = |sieve: f64| 1.0 - material.passing(sieve);
        let share = match measure {
            _ if !material.kind.is_aggregate() => 0.0,
            Measure::Sand => SAND_SIEVES.into_iter().map(retained).sum::<f64>() / 5.0 - 0.496,
            Measure::TopSize => retained(self.size / 2.0),
            Measure::Stone => retained(self.size / 4.0),
            Measure::Gap => retained(self.size / 2.0) - retained(self.size / 4.0),
        };
        share * material.litres_per_kg() / measure.tolerance()
    }

    pub fn offsets<'a>(
        &self,
        masses: impl Iterator<Item = (&'a Material, f64)> + Clone,
    ) -> [f64; 4] {
        Measure::ALL.map(|measure| {
            self.constant(measure)
                + masses
                    .clone()
                    .map(|(material, kg)| kg * self.per_kg(measure, material))
                    .sum::<f64>()
        })
    }
}

/// The kg/m³ of a kind of aggregate in an ordinary mix. None for other ingredients.
pub fn usual_mass(kind: Ingredient) -> Option<f64> {
    let kg = if kind == Ingredient::FineAggregate { USUAL_SAND } else { USUAL_STONE };
    Ingredient::AGGREGATES.contains(&kind).then_some(kg)
}

/// What a kilogram of an aggregate adds to the sand's share of them all, near an ordinary mix.
pub fn sand_excess(kind: Ingredient) -> f64 {
    let all = USUAL_SAND + USUAL_STONE;
    (f64::from(kind == Ingredient::FineAggregate) - USUAL_SAND / all) / all
}
