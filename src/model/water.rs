//! Corrects the water demand by measured slumps.

use super::evaluate::mean;
use crate::concrete::{Consistency, Grading, Ingredient, Kind, Mix, water_demand};
use crate::lab::Usable;
use crate::spec::Job;

/// The slump in mm in the middle of each class.
const MIDDLES: [(f64, Consistency); 5] = [
    (25.0, Consistency::S1),
    (70.0, Consistency::S2),
    (125.0, Consistency::S3),
    (185.0, Consistency::S4),
    (240.0, Consistency::S5),
];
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
        .map(|(mix, slump)| (mix[Ingredient::Water] / demand_at_slump(mix, *slump, plant)).ln())
        .sum();
    let factor = (logarithms / (slumped.len() as f64 + WORTH_OF_TABLES)).exp();
    (!slumped.is_empty()).then(|| crate::units::rounded(factor.clamp(FACTORS[0], FACTORS[1]), 3))
}

fn demand_at_slump(mix: &Mix, slump: f64, plant: Option<&Job>) -> f64 {
    let above =
        MIDDLES.iter().position(|middle| middle.0 >= slump).unwrap_or(MIDDLES.len() - 1).max(1);
    let [(stiff, less), (wet, more)] =
        [above - 1, above].map(|class| (MIDDLES[class].0, demand(mix, MIDDLES[class].1, plant)));
    less + (more - less) * (slump - stiff) / (wet - stiff)
}

/// A table has one sand, one coarse aggregate and one reducer: each is the mean of the plant's.
fn demand(mix: &Mix, consistency: Consistency, plant: Option<&Job>) -> f64 {
    let index = |kind: Kind, typical: f64| {
        let own =
            plant.iter().flat_map(|job| &job.materials).filter(|material| material.kind == kind);
        Some(mean(own.map(|material| water_demand::index(material, consistency))))
            .filter(|index| index.is_finite())
            .unwrap_or(typical)
    };
    let powder = mix.total(&Ingredient::BINDERS) + mix[Ingredient::Filler];
    let gross = powder * index(Kind::Cement, water_demand::powder_index(consistency))
        + mix[Ingredient::FineAggregate]
            * index(Kind::Sand, water_demand::grading_index(&Grading::typical_sand(), consistency))
        + mix[Ingredient::CoarseAggregate]
            * index(
                Kind::Coarse,
                water_demand::grading_index(&Grading::of_size(4.0, 16.0), consistency),
            );
    let saving = -mix[Ingredient::Superplasticizer]
        * index(
            Kind::WaterReducer,
            water_demand::reducer_index(TYPICAL_REDUCER.0, TYPICAL_REDUCER.1),
        );
    gross - saving.min(gross * TYPICAL_REDUCER.1 / 100.0)
}
