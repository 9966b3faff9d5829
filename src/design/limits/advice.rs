//! Our defaults for a mix that can be placed. They are judgement from ready-mix practice, not a
//! standard. An optimiser sits on a band's edge, so both edges must be castable.

use super::candidate::Candidate;
use crate::concrete::{CementFamily, Kind, Material};
use crate::spec::Quantity;
use crate::spec::Side::{self, Max, Min};

struct Bands {
    /// The largest aggregate that the column serves, in mm.
    up_to: f64,
    sand_share: [f64; 2],
    mortar: [f64; 2],
    fines: [f64; 2],
    extra_least_water: f64,
    most_water: f64,
}

const fn bands(
    up_to: f64,
    sand_share: [f64; 2],
    mortar: [f64; 2],
    fines: [f64; 2],
    water: [f64; 2],
) -> Bands {
    Bands { up_to, sand_share, mortar, fines, extra_least_water: water[0], most_water: water[1] }
}

/// For aggregate of about 8, 16, 22 and 32 mm, and larger.
const BY_SIZE: [Bands; 5] = [
    bands(11.3, [42.0, 55.0], [590.0, 680.0], [300.0, 600.0], [15.0, 235.0]),
    bands(18.8, [32.0, 42.0], [530.0, 600.0], [260.0, 550.0], [0.0, 220.0]),
    bands(26.5, [30.0, 40.0], [510.0, 580.0], [250.0, 550.0], [-5.0, 220.0]),
    bands(35.0, [28.0, 38.0], [490.0, 570.0], [240.0, 550.0], [-10.0, 220.0]),
    bands(f64::INFINITY, [24.0, 36.0], [460.0, 560.0], [230.0, 550.0], [-15.0, 220.0]),
];
/// From K1 and K2, through S1, to S5.
const LEAST_WATER: [f64; 7] = [125.0, 135.0, 145.0, 155.0, 160.0, 165.0, 170.0];
const PASSING_HALF: [f64; 2] = [55.0, 78.0];
const PASSING_QUARTER: [f64; 2] = [38.0, 62.0];
/// Additions weaken the surface against frost and salt.
const MOST_ADDITIONS_IN_FROST: f64 = 30.0;
const MOST_SILICA_FUME: f64 = 11.0;
/// The least saving that makes S4 and S5 flow without bleeding.
const LEAST_SAVING_TO_FLOW: f64 = 12.0;

/// A quantity, a side, its value, and the reason.
pub type Advice = (Quantity, Side, f64, &'static str);

pub fn advice(candidate: &Candidate<'_>) -> Vec<Advice> {
    let needs = &candidate.job.needs;
    let mut advice = Vec::new();
    if needs.consistency.needs_reducer() {
        advice.push((
            Quantity::WaterSaving,
            Min,
            LEAST_SAVING_TO_FLOW,
            "S4 and S5 need a water reducer",
        ));
    }
    if !needs.advice {
        return advice;
    }

    let bands = &BY_SIZE[BY_SIZE.partition_point(|bands| bands.up_to < candidate.size)];
    let least_water = (needs.wetness().between(|step| LEAST_WATER[step]) + bands.extra_least_water)
        * candidate.water_factor();
    // A plant that places a drier mix today may go on doing so, but no drier.
    let least_water =
        candidate.job.practice.map_or(least_water, |today| today.water.min(least_water));
    let mut placeability = vec![
        (Quantity::Water, [least_water.round(), bands.most_water]),
        (Quantity::SandShare, bands.sand_share),
        (Quantity::Mortar, bands.mortar),
        (Quantity::Fines, bands.fines),
    ];
    if needs.envelope.is_empty() && has_several_coarse_sizes(candidate) {
        placeability.push((Quantity::PassingHalf, PASSING_HALF));
        placeability
            .extend((candidate.size > 16.0).then_some((Quantity::PassingQuarter, PASSING_QUARTER)));
    }
    for (quantity, [min, max]) in placeability {
        advice.extend([
            (quantity, Min, min, "advice on placeability"),
            (quantity, Max, max, "advice on placeability"),
        ]);
    }

    let has = |kinds: &[Kind]| {
        candidate.job.materials().iter().any(|material| kinds.contains(&material.kind))
    };
    let has_additions = has(&[Kind::FlyAsh, Kind::Slag, Kind::SilicaFume]);
    let is_blended = candidate.family() == CementFamily::Blended;
    let caps = [
        (Quantity::BlendAdditions, 0.0, is_blended && has_additions),
        (Quantity::Additions, 1.0, !is_blended && has(&[Kind::FlyAsh, Kind::Slag])),
        (Quantity::SilicaFumeCement, MOST_SILICA_FUME, !is_blended && has(&[Kind::SilicaFume])),
    ];
    for (quantity, most, _) in caps.into_iter().filter(|&(.., applies)| applies) {
        advice.push((quantity, Max, most, "advice on additions"));
    }
    if needs.is_in_frost() && has_additions {
        advice.push((
            Quantity::AdditionShare,
            Max,
            MOST_ADDITIONS_IN_FROST,
            "advice on additions in frost",
        ));
    }
    advice
}

fn has_several_coarse_sizes(candidate: &Candidate<'_>) -> bool {
    let job = candidate.job;
    let coarse = job
        .materials()
        .iter()
        .filter(|each| each.kind == Kind::Coarse && job.needs.is_usable(each));
    let mut coarse = coarse.filter_map(Material::aggregate);
    coarse.any(|aggregate| aggregate.grading.size() < 0.75 * candidate.size)
}
