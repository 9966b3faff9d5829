//! The advice on the blend of aggregates: its distance from a target, which the plant's own recipes move.

use super::affine::{Affine, Distance};
use super::candidate::Candidate;
use crate::concrete::blend::{BlendTarget, Measure};
use crate::spec::Quantity;
use crate::spec::Side::{self, Max, Min};

/// What a stock that cannot reach a distance of 1 may add to the square of its least.
const ROOM: f64 = 0.5;
/// Further off than this is no concrete, but mortar or bare stone. Sand with 8/16 alone reaches about 4.
const WORST: f64 = 6.0;

/// The spec's limits that take the place of a measure: each with the side on which it speaks of too
/// coarse a blend.
fn spoken_of_by(measure: Measure) -> &'static [(Quantity, Side)] {
    const OF_SAND: [(Quantity, Side); 5] = [
        (Quantity::SandShare, Min),
        (Quantity::Mortar, Min),
        (Quantity::FinenessModulus, Max),
        (Quantity::Stone, Max),
        (Quantity::PassingQuarter, Min),
    ];
    match measure {
        Measure::Sand => &OF_SAND[..4],
        Measure::Stone => &OF_SAND,
        Measure::TopSize | Measure::Gap => &[(Quantity::PassingHalf, Min)],
    }
}

/// The most distance that is advised, from the least that the stock can reach.
pub fn most_distance(least: f64) -> f64 {
    crate::units::rounded((least * least + ROOM).sqrt(), 2).clamp(1.0, WORST)
}

/// The advice at that distance.
pub fn advice(most: f64) -> (Quantity, Side, f64, &'static str) {
    let source = if most > 1.0 {
        "advice on the blend, eased for this stock"
    } else {
        "advice on the blend"
    };
    (Quantity::Blend, Max, most, source)
}

impl Candidate<'_> {
    /// Whether the advice on the blend holds. Self-compacting concrete has bands of its own.
    pub fn has_blend_advice(&self) -> bool {
        let needs = &self.job.needs;
        needs.advice && needs.envelope.is_empty() && !needs.consistency.is_self_compacting()
    }

    pub fn blend_distance(&self) -> Distance {
        let needs = &self.job.needs;
        let target = BlendTarget::new(self.size(), self.placing.slump, needs.is_pumped());
        let centre = self.water_layer().blend_centre(self.size());
        let offset = |measure: Measure| -> Option<(Affine, f64)> {
            let offset = self.sum(|material| target.per_kg(measure, material));
            let offset = offset.shifted(target.constant(measure) - centre[measure as usize]);
            let is_spoken_of = |is_coarse: bool| {
                let mut limits = spoken_of_by(measure).iter();
                limits.any(|&(quantity, side)| {
                    needs.own_bound(quantity, if is_coarse { side } else { side.other() }).is_some()
                })
            };
            match [true, false].map(is_spoken_of) {
                [true, true] => None,
                [true, false] => Some((offset.times(-measure.below()), 0.0)),
                [false, true] => Some((offset, 0.0)),
                [false, false] => Some((offset, measure.below())),
            }
        };
        Distance(Measure::ALL.into_iter().filter_map(offset).collect())
    }
}
