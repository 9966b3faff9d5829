//! Corrects the water demand by measured slumps.
//!
//! A table does not say how its aggregate is graded or shaped. So the model keeps the slumps, and
//! each design compares them with what the tables demand for its own plant's materials.

use serde::{Deserialize, Serialize};

use super::Model;
use super::statistics::mean;
use crate::concrete::{Grading, Ingredient, Kind, Material, Mix, Wetness, air, water_demand};
use crate::error::{Result, ensure, ensure_at_most};
use crate::lab::Usable;

/// The tables are worth this many measured mixes.
const WORTH_OF_TABLES: f64 = 1.0;
const FACTORS: [f64; 2] = [0.7, 1.4];
const MOST_SLUMPS: usize = 50;
/// A typical superplasticiser's most dose and the water that this saves, in %.
const TYPICAL_REDUCER: (f64, f64) = (1.5, 30.0);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Slump {
    mix: Mix,
    mm: f64,
    entrained_air: f64,
}

impl Slump {
    /// Those of a table that tell of the water demand, evenly thinned.
    pub fn sample(table: &Usable) -> Vec<Self> {
        let measured = table.results.iter().zip(&table.details).filter_map(|(result, detail)| {
            Some(Self { mix: result.mix, mm: detail.slump?, entrained_air: detail.entrained_air })
        });
        let mut slumps = Vec::from_iter(measured.filter(Self::is_telling));
        slumps.dedup();
        let step = slumps.len().div_ceil(MOST_SLUMPS).max(1);
        slumps.into_iter().step_by(step).collect()
    }

    pub fn validate(slumps: &[Self]) -> Result<()> {
        let key = "calibration.slumps";
        ensure!(slumps.iter().all(Self::is_telling), key, "one of them is of no real concrete");
        ensure_at_most(key, slumps.len(), MOST_SLUMPS)
    }

    fn is_telling(&self) -> bool {
        let needed = [Ingredient::Cement, Ingredient::Water, Ingredient::CoarseAggregate];
        (5.0..=290.0).contains(&self.mm)
            && (0.0..=15.0).contains(&self.entrained_air)
            && needed.into_iter().all(|each| self.mix[each] > 0.0)
            && Ingredient::ALL.into_iter().all(|each| (0.0..1e4).contains(&self.mix[each]))
    }
}

/// A table has one sand, one coarse aggregate and one reducer: each is the mean of the plant's.
struct Indices {
    powder: f64,
    sand: f64,
    coarse: f64,
    reducer: f64,
}

impl Indices {
    fn new(plant: &[Material], wetness: Wetness) -> Self {
        let index = |kind: Kind, typical: f64| {
            let own = plant.iter().filter(|material| material.kind == kind);
            let own = mean(own.map(|material| water_demand::index(material, wetness)));
            if own.is_nan() { typical } else { own }
        };
        let of_grading = |grading: Grading| water_demand::grading_index(&grading, wetness);
        Self {
            powder: index(Kind::Cement, water_demand::powder_index(wetness)),
            sand: index(Kind::Sand, of_grading(Grading::typical_sand())),
            coarse: index(Kind::Coarse, of_grading(Grading::of_size(4.0, 16.0))),
            reducer: index(
                Kind::WaterReducer,
                water_demand::reducer_index(TYPICAL_REDUCER.0, TYPICAL_REDUCER.1),
            ),
        }
    }

    fn demand(&self, mix: &Mix) -> f64 {
        let gross = (mix.total(&Ingredient::BINDERS) + mix[Ingredient::Filler]) * self.powder
            + mix[Ingredient::FineAggregate] * self.sand
            + mix[Ingredient::CoarseAggregate] * self.coarse;
        let saving = -mix[Ingredient::Superplasticizer] * self.reducer;
        gross - saving.min(gross * TYPICAL_REDUCER.1 / 100.0)
    }
}

impl Model {
    /// The factor on a plant's water indices that best gives the measured mixes their water at their
    /// slumps. Typical materials stand in for those that the plant lacks.
    pub(crate) fn water_factor(&self, plant: &[Material]) -> Option<f64> {
        let slumps =
            Some(&self.file().calibration.as_ref()?.slumps).filter(|slumps| !slumps.is_empty())?;
        let by_step = Vec::from_iter(Wetness::steps().map(|wetness| Indices::new(plant, wetness)));
        let miss = |slump: &Slump| {
            let demand =
                Wetness::of_slump(slump.mm).between(|step| by_step[step].demand(&slump.mix));
            (slump.mix[Ingredient::Water] / (demand * air::water_factor(slump.entrained_air))).ln()
        };
        let factor =
            (slumps.iter().map(miss).sum::<f64>() / (slumps.len() as f64 + WORTH_OF_TABLES)).exp();
        Some(crate::units::rounded(factor.clamp(FACTORS[0], FACTORS[1]), 3))
    }
}
