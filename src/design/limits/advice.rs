//! Our defaults for a mix that can be placed. They are judgement from ready-mix practice, not a
//! standard. An optimiser sits on a band's edge, so both edges must be castable.

use indexmap::IndexMap;

use super::affine::Affine;
use super::candidate::Candidate;
use super::definition::{Bound, Limit, LimitKind};
use super::id::{LimitId, Provision};
use super::provisions::most_recycled;
use crate::concrete::{
    CementFamily, Consistency, Ingredient, Kind, Material, PowderKind, Recycled,
};
use crate::spec::Quantity;
use crate::spec::Side::{self, Max, Min};
use crate::units::Dimension;

/// By the largest aggregate, up to each size in mm: the least and the most fines in kg, what joins the
/// least water, and the most water.
const BY_SIZE: [(f64, [f64; 2], f64, f64); 5] = [
    (11.3, [300.0, 650.0], 15.0, 250.0),
    (18.8, [260.0, 600.0], 0.0, 240.0),
    (26.5, [250.0, 600.0], -5.0, 235.0),
    (35.0, [240.0, 600.0], -10.0, 225.0),
    (f64::INFINITY, [230.0, 600.0], -15.0, 220.0),
];
/// From K1 and K2, through S1, to S5.
const LEAST_WATER: [f64; 7] = [125.0, 135.0, 145.0, 155.0, 160.0, 165.0, 170.0];
/// A paste with less water than this over its binder is too stiff for any slump, unless a reducer makes
/// up for it: at no slump, and for each mm of it.
const LEAST_PASTE_FLOW: [f64; 2] = [0.33, 0.0004];
/// In mm. Larger stone weakens high-strength concrete.
const ONE_INCH: f64 = 26.5;
/// From the first class strength to the second, in MPa, the paste grows rich enough to flow on less
/// water, and needs more fines: by these kilograms in all.
const HIGH_STRENGTH: [f64; 2] = [30.0, 70.0];
const HIGH_STRENGTH_WATER: f64 = 25.0;
const HIGH_STRENGTH_FINES: f64 = 100.0;
/// Such a paste is mixed and dosed with more care, which is worth this much water over binder.
const HIGH_STRENGTH_FLOW: f64 = 0.06;
/// In kg. More strength than this binder gives should come from silica fume, not from more paste.
const MOST_BINDER_WITHOUT_FUME: f64 = 580.0;
/// Additions weaken the surface against frost and salt.
const MOST_ADDITIONS_IN_FROST: f64 = 30.0;
const MOST_ADDITIONS_TO_A_BLEND: f64 = 20.0;
/// Where a standard asks for more additions than we advise, the advice lies so many points over its least share.
const OVER_A_LEAST_SHARE: f64 = 4.0;
const MOST_SILICA_FUME: f64 = 11.0;
/// % of the coarse aggregate, where no standard says.
const MOST_RECYCLED: f64 = 30.0;

/// A quantity, a side, its value, and the reason.
pub type Advice = (Quantity, Side, f64, &'static str);

pub fn advice(candidate: &Candidate<'_>) -> Vec<Advice> {
    let needs = &candidate.job.needs;
    let flow = needs.consistency.least_saving();
    let mut advice =
        Vec::from_iter(flow.map(|least| {
            (Quantity::WaterSaving, Min, least, "flow beyond S3 needs a water reducer")
        }));
    let reducers = candidate.indices(|kind| kind == Kind::WaterReducer);
    let forced =
        reducers.iter().filter(|&&index| candidate.job.materials()[index].is_forced()).count();
    if reducers.len() > forced + 1 {
        advice.push((
            Quantity::Reducers,
            Max,
            forced as f64 + 1.0,
            "savings of two reducers do not add up",
        ));
    }
    if !needs.advice {
        return advice;
    }

    let (bands, source) = match needs.consistency.is_self_compacting() {
        true => (self_compacting(needs.consistency), "advice on self-compacting concrete"),
        false => (placeability(candidate), "advice on placeability"),
    };
    for (quantity, [min, max]) in bands {
        let sides = [(Min, min), (Max, max)].into_iter().filter(|side| side.1.is_finite());
        advice.extend(sides.map(|(side, value)| (quantity, side, value, source)));
    }
    advice.extend(additions(candidate));
    let has_recycled = candidate.may_use_any(Material::is_recycled);
    if has_recycled && most_recycled(candidate, Recycled::A).is_none() {
        advice.push((Quantity::RecycledShare, Max, MOST_RECYCLED, "advice on recycled aggregate"));
    }
    advice
}

/// What keeps the strongest mixes castable, beside the named quantities.
pub fn on_high_strength<'a>(candidate: &Candidate<'a>) -> Vec<Limit<'a>> {
    let (needs, mut limits) = (&candidate.job.needs, Vec::new());
    let mut at_most = |provision: Provision, mass: Affine, kg: f64, source: &'a str| {
        let limit = Limit::on(LimitId::Provision(provision), Dimension::Content, mass);
        limits.extend(
            needs.advice.then(|| limit.with(Max, Bound::fixed(kg, LimitKind::Advice, source))),
        );
    };
    if needs.is_high_strength() && needs.max_aggregate.is_none() && candidate.size() > ONE_INCH {
        let coarsest = candidate.sum(|each| f64::from(each.size() > ONE_INCH && !each.is_forced()));
        at_most(
            Provision::CoarsestStone,
            coarsest,
            0.0,
            "advice, unless concrete.max_aggregate is given",
        );
    }
    if needs.class_strength() > HIGH_STRENGTH[0] && needs.own_bound(Quantity::Binder, Max).is_none()
    {
        let without_fume = candidate.binder().plus(-4.0, &candidate.mass_of(Kind::SilicaFume));
        at_most(
            Provision::BinderWithoutFume,
            without_fume,
            MOST_BINDER_WITHOUT_FUME,
            "advice, unless limits.binder.max is given",
        );
    }
    limits
}

fn placeability(candidate: &Candidate<'_>) -> Vec<(Quantity, [f64; 2])> {
    let needs = &candidate.job.needs;
    let (_, [least_fines, most_fines], more_water, most_water) =
        BY_SIZE[BY_SIZE.partition_point(|&(up_to, ..)| up_to < candidate.size())];
    let [from, to] = HIGH_STRENGTH;
    let richness = ((needs.class_strength() - from) / (to - from)).clamp(0.0, 1.0);
    let least_water = needs.wetness().between(|step| LEAST_WATER[step]) + more_water;
    // Air stands in for only half of the water that it saves, as a drier paste grows sticky.
    let by_air = (1.0 + candidate.placing.air_factor()) / 2.0;
    let drier = candidate.water_layer().excess.map_or(0.0, |[excess, _]| excess.min(0.0));
    let least_water = (least_water - richness * HIGH_STRENGTH_WATER) * by_air + drier;
    // A plant that places a drier mix today may go on doing so, but no drier.
    let least_water =
        candidate.job.practice.as_ref().map_or(least_water, |today| today.water.min(least_water));

    let flow = LEAST_PASTE_FLOW[0] + LEAST_PASTE_FLOW[1] * candidate.placing.slump.min(150.0)
        - richness * HIGH_STRENGTH_FLOW;
    vec![
        (Quantity::Water, [least_water.round(), most_water]),
        (Quantity::Fines, [least_fines, (most_fines + richness * HIGH_STRENGTH_FINES).round()]),
        (Quantity::PasteFlow, [crate::units::rounded(flow * by_air, 2), f64::INFINITY]),
    ]
}

/// The middle of EFNARC's typical ranges (2005), with more powder and less stone for more flow.
fn self_compacting(class: Consistency) -> Vec<(Quantity, [f64; 2])> {
    let step = f64::from(class as u8 - Consistency::SF1 as u8);
    vec![
        (Quantity::Water, [160.0, 210.0]),
        (Quantity::Fines, [450.0 + 30.0 * step, 600.0]),
        (Quantity::Paste, [320.0 + 10.0 * step, 380.0]),
        (Quantity::WaterPowder, [0.85, 1.1]),
        (Quantity::Stone, [270.0, 340.0 - 10.0 * step]),
        (Quantity::SandShare, [40.0, 55.0]),
        (Quantity::PassingHalf, [60.0, f64::INFINITY]),
    ]
}

fn additions(candidate: &Candidate<'_>) -> Vec<Advice> {
    let needs = &candidate.job.needs;
    let (asked_share, asked_load) = asked_additions(candidate);
    let is_blended = candidate.family() == CementFamily::Blended;
    let has_slow_additions = candidate
        .may_use_any(|each| each.kind.powder().is_some_and(|powder| powder.carried.is_some()));
    let has_additions = has_slow_additions || candidate.has(Kind::SilicaFume);
    // A blended cement takes additions only where the standard counts them.
    let is_credited = [Ingredient::FlyAsh, Ingredient::Slag]
        .into_iter()
        .any(|each| candidate.credit_cap(each) != Some(0.0));
    let is_self_compacting = needs.consistency.is_self_compacting();
    let to_a_blend =
        if is_credited || is_self_compacting { MOST_ADDITIONS_TO_A_BLEND } else { 0.0 };
    let caps = [
        (Quantity::BlendAdditions, to_a_blend, is_blended && has_additions),
        (
            Quantity::Additions,
            asked_load.max(if is_self_compacting { 1.5 } else { 1.0 }),
            has_slow_additions,
        ),
        (Quantity::SilicaFumeCement, MOST_SILICA_FUME, candidate.has(Kind::SilicaFume)),
    ];
    let caps = caps.into_iter().filter(|&(.., applies)| applies);
    let mut advice = Vec::from_iter(
        caps.map(|(quantity, most, _)| (quantity, Max, most, "advice on additions")),
    );
    if needs.is_in_frost() && has_additions {
        advice.push((
            Quantity::AdditionShare,
            Max,
            asked_share.max(MOST_ADDITIONS_IN_FROST),
            "advice on additions in frost",
        ));
    }
    advice
}

/// A little over the additions that the standard asks for: as % of the binder, and over what the cement carries.
fn asked_additions(candidate: &Candidate<'_>) -> (f64, f64) {
    let of_routes = candidate.routes().flat_map(|(_, route)| &route.shares);
    let shares =
        candidate.job.needs.exposures.iter().flat_map(|(_, own)| &own.shares).chain(of_routes);
    let mut asked = IndexMap::<&[Ingredient], f64>::new();
    for (of, least) in
        shares.filter_map(|share| Some((&share.of[..], share.min.filter(|&least| least > 0.0)?)))
    {
        let share = asked.entry(of).or_default();
        *share = share.max(least + OVER_A_LEAST_SHARE);
    }
    let (total, column) =
        (asked.values().sum::<f64>(), usize::from(candidate.family() != CementFamily::Portland));
    let load = |(of, share): (&&[Ingredient], &f64)| {
        let carried = of.iter().filter_map(|&each| Some(PowderKind::of(each)?.carried?[column]));
        share / carried.fold(f64::INFINITY, f64::min)
    };
    (total, asked.iter().map(load).sum::<f64>() / (100.0 - total).max(1.0))
}
