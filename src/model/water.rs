//! Corrects the water demand by measured slumps.

use super::evaluate::mean;
use crate::concrete::{Grading, Ingredient, Kind, Mix, Wetness, water_demand};
use crate::lab::Usable;
use crate::spec::Job;

/// The tables are worth this many measured mixes.
const WORTH_OF_TABLES: f64 = 1.0;
const FACTORS: [f64; 2] = [0.7, 1.4];
/// A typical superplasticiser's most dose and the water that this saves, in %.
const TYPICAL_REDUCER: (f64, f64) = (1.5, 30.0);

/// The factor on every water index that best gives the mixes their water at their slumps.
pub fn water_factor(table: &Usable, plant: Option<&Job>) -> Option<f64> {
    let slumped = table
        .results
        .iter()
        .zip(&table.details)
        .filter_map(|(result, (_, slump))| Some((result.mix, (*slump)?)));
    let mut slumped: Vec<(Mix, f64)> = slumped
        .filter(|(mix, slump)| {
            (5.0..=290.0).contains(slump) && mix[Ingredient::CoarseAggregate] > 0.0
        })
        .collect();
    slumped.dedup();
    let logarithms: f64 = slumped
        .iter()
        .map(|(mix, slump)| {
            (mix[Ingredient::Water] / demand(mix, Wetness::of_slump(*slump), plant)).ln()
        })
        .sum();
    let factor = (logarithms / (slumped.len() as f64 + WORTH_OF_TABLES)).exp();
    (!slumped.is_empty()).then(|| crate::units::rounded(factor.clamp(FACTORS[0], FACTORS[1]), 3))
}

/// A table has one sand, one coarse aggregate and one reducer: each is the mean of the plant's.
fn demand(mix: &Mix, wetness: Wetness, plant: Option<&Job>) -> f64 {
    let index = |kind: Kind, typical: f64| {
        let own =
            plant.iter().flat_map(|job| &job.materials).filter(|material| material.kind == kind);
        Some(mean(own.map(|material| water_demand::index(material, wetness))))
            .filter(|index| index.is_finite())
            .unwrap_or(typical)
    };
    let powder = mix.total(&Ingredient::BINDERS) + mix[Ingredient::Filler];
    let gross = powder * index(Kind::Cement, water_demand::powder_index(wetness))
        + mix[Ingredient::FineAggregate]
            * index(Kind::Sand, water_demand::grading_index(&Grading::typical_sand(), wetness))
        + mix[Ingredient::CoarseAggregate]
            * index(
                Kind::Coarse,
                water_demand::grading_index(&Grading::of_size(4.0, 16.0), wetness),
            );
    let saving = -mix[Ingredient::Superplasticizer]
        * index(
            Kind::WaterReducer,
            water_demand::reducer_index(TYPICAL_REDUCER.0, TYPICAL_REDUCER.1),
        );
    gross - saving.min(gross * TYPICAL_REDUCER.1 / 100.0)
}
