//! The plant layer for water: a Bayesian linear correction ψ · γ, in litres, on the water demand.

use super::batches::{Batch, Batches};
use crate::concrete::blend::{BlendTarget, sand_excess, usual_mass};
use crate::concrete::maturity::STANDARD_TEMPERATURE;
use crate::concrete::water_demand::{DoseCurve, Placing, USUAL_POWDER, slump_at, slump_scale};
use crate::concrete::{Ingredient, Kind, Material, PowderKind, largest_size};
use crate::model::estimate::Z_95;
use crate::model::identity::{Identity, Source, claims, recognise};
use crate::statistics::posterior::{Features, Posterior, Projection, add_to};
use crate::statistics::regression::{Observation, Prior, regress};
use crate::statistics::{mean, median};

/// In litres, before any batch: how far a recipe lies from the plant's own formula, and a batch from
/// its recipe.
const RESIDUAL: f64 = 2.2;
const SCATTER: f64 = 3.0;
const LEAST_RESIDUAL: f64 = 1.2;
/// The kilograms of powder and of reducer within which recipes are alike.
const ALIKE: [f64; 2] = [50.0, 1.0];
/// How far a recipe's slump may lie from the middle of its stated consistency, in litres.
const OF_A_CLASS: f64 = 4.0;
/// The least by which the slumps that a plant aims at are taken to differ, in litres.
const LEAST_SPREAD: f64 = 4.5;
/// The samples that move the centre of the blend half of the way to the plant's own.
const HALFWAY_SAMPLES: f64 = 15.0;
/// The slump in mm of a batch that states none, and from which it may be self-compacting.
const USUAL_SLUMP: f64 = 110.0;
const SELF_COMPACTING: f64 = 235.0;
/// However the slumps fall, a reducer keeps this share of its saving, and slump this share of its thirst.
const LEAST_SAVING: f64 = 0.1;
const LEAST_SLOPE: f64 = 0.5;

/// One entry of γ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WaterTerm {
    Level,
    /// Litres for a kilogram of any powder.
    Powder,
    /// Litres for a kilogram of a powder or of an aggregate, or the share of its saving that a reducer lacks.
    Own(Source),
    /// The same share beyond the knee of a reducer's curve.
    BeyondKnee(Source),
    SandShare,
    /// As a share of what the formula gives for more slump.
    Slump,
    Warmth,
    Haul,
    /// Litres for a point of entrained air.
    Air,
    Works(usize),
    /// What the formula misses of all recipes with about so much powder and reducer. It keeps many
    /// alike recipes from counting as independent evidence, and no design reads it.
    Alike([u8; 2]),
}

impl WaterTerm {
    /// Judgements, checked against published series of slumps.
    fn deviation(self) -> f64 {
        match self {
            Self::Level => 9.0,
            Self::Powder => 0.08,
            Self::Own(Source { ingredient, .. }) => match (ingredient, usual_mass(ingredient)) {
                (Ingredient::FineAggregate, Some(kg)) => 6.0 / kg,
                (Ingredient::RecycledAggregate, Some(kg)) => 16.0 / kg,
                (_, Some(kg)) => 4.0 / kg,
                _ => PowderKind::of(ingredient).map_or(0.3, |powder| powder.thirst[1]),
            },
            Self::BeyondKnee(_) => 0.4,
            Self::SandShare => 60.0,
            Self::Slump => 0.2,
            Self::Warmth => 0.35,
            Self::Haul => 0.1,
            Self::Air => 1.2,
            Self::Works(_) => 3.0,
            Self::Alike(_) => RESIDUAL,
        }
    }
}

/// A plant's batches, fitted in terms of its materials.
#[derive(Clone, Debug)]
pub struct WaterLayer {
    posterior: Posterior<WaterTerm>,
    /// One for each material in stock.
    sources: Vec<Option<Source>>,
    works: Vec<String>,
    residual: f64,
    scatter: f64,
    /// The mean of the plant's slumps on their scale, and their spread in litres.
    usual: Option<(f64, f64)>,
    /// The litres by which its batches need more water than the formula gives, and their mean water.
    pub excess: Option<[f64; 2]>,
    blends: Vec<PlacedBlend>,
}

#[derive(Clone, Debug)]
struct PlacedBlend {
    size: f64,
    samples: f64,
    offsets: [f64; 4],
}

/// A batch's materials as the plant has them, or else typical ones.
type Weighed<'a> = Vec<(&'a Material, Source, f64)>;

impl WaterLayer {
    /// `is_textbook` says that the job goes by Stern's indices alone.
    pub fn new(
        record: &Batches,
        materials: &[Material],
        stock: &[Option<Identity>],
        is_textbook: bool,
    ) -> Self {
        let known = recognise(&record.materials, stock, false);
        let mut layer = Self {
            posterior: Posterior::default(),
            sources: known.iter().map(|known| known.map(|known| known.source)).collect(),
            works: record.works.clone(),
            residual: RESIDUAL,
            scatter: SCATTER,
            usual: None,
            excess: None,
            blends: Vec::new(),
        };
        let typical = Vec::from_iter(
            record.materials.iter().map(|each| Material::typical(each.ingredient, None)),
        );
        let claims = claims(&record.materials, stock);
        let weighed = |batch: &Batch| {
            let mut weighed = Weighed::new();
            for &(index, kg) in &batch.masses {
                let own =
                    Source { ingredient: record.materials[index].ingredient, tested: Some(index) };
                let granted = &claims[index].granted;
                // One column for stones of several sizes is shared out as gradings usually run.
                let share = |&each: &usize| materials[each].size().max(1.0);
                let total: f64 = granted.iter().map(share).sum();
                weighed.extend(granted.iter().map(|each| {
                    (
                        &materials[*each],
                        layer.sources[*each].unwrap_or(own),
                        kg * share(each) / total,
                    )
                }));
                weighed.extend(granted.is_empty().then_some((&typical[index], own, kg)));
            }
            weighed
        };
        let batches = Vec::from_iter(record.batches.iter().map(|batch| (batch, weighed(batch))));
        layer.blends =
            batches.iter().filter_map(|(batch, weighed)| PlacedBlend::of(batch, weighed)).collect();
        layer.fit(&batches, is_textbook);
        layer
    }

    fn fit(&mut self, batches: &[(&Batch, Weighed<'_>)], is_textbook: bool) {
        let slumps =
            Vec::from_iter(batches.iter().filter_map(|(batch, _)| Some(batch.slumps?.mean)));
        let (usual, mut spreads, mut waters) = (mean(&slumps), Vec::new(), Vec::new());
        let seen = Vec::from_iter(batches.iter().filter_map(|(batch, weighed)| {
            let (slumps, masses) =
                (batch.slumps?, weighed.iter().map(|&(material, _, kg)| (material, kg)));
            let placing = Placing {
                entrained_air: batch.entrained_air,
                temperature: batch.temperature.unwrap_or(STANDARD_TEMPERATURE),
                haul: batch.haul.unwrap_or(0.0),
                ..Placing::new(slump_at(slumps.mean), largest_size(masses.clone()), is_textbook)
            }
            .of_materials(masses.clone().map(|(material, _)| material));
            // The noise of a single slump would flatten the slope in slump, so it counts by its reliability.
            let (count, litres) = (slumps.count as f64, placing.slump_slope());
            let mut features =
                constant(&placing, batch.works, (slumps.mean - usual) * count / (count + 3.0));
            for &(material, source, kg) in weighed {
                let beyond =
                    DoseCurve::of(material).map_or(0.0, |curve| (kg - curve.knee).max(0.0));
                for (unit, kg) in
                    unit_features(material, source, &placing).into_iter().zip([kg, beyond])
                {
                    unit.into_iter()
                        .for_each(|(term, weight)| add_to(&mut features, term, weight * kg));
                }
            }
            let total = |is_chosen: fn(Kind) -> bool| {
                masses
                    .clone()
                    .filter(|(each, _)| is_chosen(each.kind))
                    .map(|(_, kg)| kg)
                    .sum::<f64>()
            };
            let steps = [
                total(Kind::is_powder) / ALIKE[0],
                total(|kind| kind == Kind::WaterReducer) / ALIKE[1],
            ];
            features.push((WaterTerm::Alike(steps.map(|step| step.ceil() as u8)), 1.0));
            spreads.push((litres * (slumps.mean - usual)).powi(2));
            waters.push(batch.water);
            let freedom = (count - 1.0).max(0.0);
            Some(Observation {
                group: batch.recipe,
                features,
                value: batch.water - placing.demand(masses),
                count: count.max(1.0),
                per_scatter: count.max(1.0).recip(),
                fixed: if slumps.count == 0 { OF_A_CLASS * OF_A_CLASS } else { 0.0 },
                within: (freedom * (litres * slumps.std_dev).powi(2), freedom),
            })
        }));
        if seen.is_empty() {
            return;
        }
        let mut at_most = vec![(vec![(WaterTerm::Slump, -1.0)], 1.0 - LEAST_SLOPE)];
        let mut reducers = Vec::from_iter(
            batches.iter().flat_map(|(_, weighed)| weighed).map(|&(_, source, _)| source),
        );
        reducers.retain(|source| source.ingredient == Ingredient::Superplasticizer);
        reducers.sort_unstable();
        reducers.dedup();
        for source in reducers {
            let own = (WaterTerm::Own(source), 1.0);
            at_most.extend([
                (vec![own], 1.0 - LEAST_SAVING),
                (vec![own, (WaterTerm::BeyondKnee(source), 1.0)], 1.0),
            ]);
        }
        // Laboratories lie far from the tables more often than a normal distribution would have it.
        let excess = median(seen.iter().map(|each| each.value));
        let deviation = |term: WaterTerm| {
            term.deviation().max(if term == WaterTerm::Level { excess.abs() } else { 0.0 })
        };
        let prior = Prior {
            posterior: &Posterior::default(),
            deviation: &deviation,
            residual: RESIDUAL,
            scatter: SCATTER,
            least_residual: LEAST_RESIDUAL,
            at_most: &at_most,
            suspect_high: None,
        };
        if let Some(fitted) = regress(&prior, &seen) {
            (self.posterior, self.residual, self.scatter) =
                (fitted.posterior, fitted.residual, fitted.scatter);
            self.usual = Some((usual, mean(spreads).sqrt().max(LEAST_SPREAD)));
            self.excess = Some([excess, mean(waters)]);
        }
    }

    /// Whether any batch has told of the water.
    pub fn is_local(&self) -> bool {
        self.usual.is_some()
    }

    /// Whether a batch with a slump held a material in stock.
    pub fn has_tested(&self, index: usize) -> bool {
        self.sources[index]
            .is_some_and(|source| self.posterior.belief(WaterTerm::Own(source)).is_some())
    }

    /// ψ for a kilogram of a material in stock, and for each one beyond the knee of a reducer's curve.
    pub fn unit_features(
        &self,
        index: usize,
        material: &Material,
        placing: &Placing,
    ) -> [Features<WaterTerm>; 2] {
        self.sources[index]
            .map(|source| unit_features(material, source, placing))
            .unwrap_or_default()
    }

    /// The part of ψ that no mass changes.
    pub fn constant_features(&self, placing: &Placing, works: Option<&str>) -> Features<WaterTerm> {
        let works =
            works.and_then(|name| self.works.iter().position(|own| own.eq_ignore_ascii_case(name)));
        constant(
            placing,
            works,
            slump_scale(placing.slump) - self.usual.map_or(0.0, |(usual, _)| usual),
        )
    }

    /// ψ · γ at the best estimate.
    pub fn correction(&self, features: &[(WaterTerm, f64)]) -> f64 {
        self.posterior.expect(features)
    }

    /// The terms that `is_trusted` count as known if no batch has touched them.
    pub fn project(
        &self,
        features: &[(WaterTerm, f64)],
        is_trusted: impl Fn(WaterTerm) -> bool,
    ) -> Projection<WaterTerm> {
        self.posterior
            .project(features, |term| if is_trusted(term) { 0.0 } else { term.deviation() })
    }

    /// The slump in mm, and the range of 90 % of batches, of a recipe with these features and this
    /// much water over its demand. `is_aimed` says that the job states the slump of `placing`.
    ///
    /// Recipes are made for some slump. So where the water balance is uncertain, a slump beyond both the
    /// plant's usual one and the job's is more likely an error of the balance, and is drawn towards them.
    pub fn slump(
        &self,
        placing: &Placing,
        features: &[(WaterTerm, f64)],
        surplus: f64,
        is_aimed: bool,
    ) -> (f64, [f64; 2]) {
        let litres = placing.slump_slope() * (1.0 + self.posterior.mean(WaterTerm::Slump));
        let aim = slump_scale(placing.slump);
        let mut place = aim + surplus / litres;
        let at_any_slump =
            Vec::from_iter(features.iter().copied().filter(|(term, _)| *term != WaterTerm::Slump));
        let mut variance = self.project(&at_any_slump, |_| false).variance()
            + self.residual.powi(2)
            + WaterTerm::Alike([0; 2]).deviation().powi(2);
        let mut from_usual = 0.0;
        if let Some((usual, spread)) = self.usual {
            let other = if is_aimed { aim } else { usual };
            let (nearest, trust) = (
                place.clamp(usual.min(other), usual.max(other)),
                spread.powi(2) / (spread.powi(2) + variance),
            );
            place = nearest + trust * (place - nearest);
            variance *= trust.sqrt();
            from_usual = place - usual;
        }
        variance += self.project(&[(WaterTerm::Slump, litres * from_usual)], |_| false).variance();
        let reach = Z_95 * (variance + self.scatter.powi(2)).sqrt() / litres;
        let [low, high] = [place - reach, place + reach].map(slump_at);
        // Slumps crowd at both ends of the cone, so a vague one's mean lies nearer the middle than its median.
        let ends = if self.is_local() { 0.5 / (Z_95 * Z_95) } else { 0.0 };
        (ends * (low + high) + (1.0 - 2.0 * ends) * slump_at(place), [low, high])
    }

    /// How far the plant's own blends with this largest size move the target, in each of its measures.
    pub fn blend_centre(&self, size: f64) -> [f64; 4] {
        let own = self.blends.iter().filter(|blend| (blend.size / size).ln().abs() < 0.15);
        let samples: f64 = own.clone().map(|blend| blend.samples).sum();
        std::array::from_fn(|measure| {
            own.clone().map(|blend| blend.samples * blend.offsets[measure]).sum::<f64>()
                / (samples + HALFWAY_SAMPLES)
        })
    }
}

impl PlacedBlend {
    fn of(batch: &Batch, weighed: &Weighed<'_>) -> Option<Self> {
        let slump = batch.slumps.map_or(USUAL_SLUMP, |slumps| slump_at(slumps.mean));
        let masses = weighed.iter().map(|&(material, _, kg)| (material, kg));
        let size = largest_size(masses.clone());
        let offsets = BlendTarget::new(size, slump, false).offsets(masses);
        (slump < SELF_COMPACTING && !batch.is_revised).then_some(Self {
            size,
            samples: batch.samples as f64,
            offsets,
        })
    }
}

/// `wetter` is how far the slump lies above the plant's usual one, on its scale.
fn constant(placing: &Placing, works: Option<usize>, wetter: f64) -> Features<WaterTerm> {
    let mut features = vec![
        (WaterTerm::Level, 1.0),
        (WaterTerm::Powder, -USUAL_POWDER),
        (WaterTerm::Slump, placing.slump_slope() * wetter),
        (WaterTerm::Warmth, placing.temperature - STANDARD_TEMPERATURE),
        (WaterTerm::Haul, placing.haul),
    ];
    features
        .extend((placing.entrained_air > 0.0).then_some((WaterTerm::Air, placing.entrained_air)));
    features.extend(works.map(|index| (WaterTerm::Works(index), 1.0)));
    features
}

fn unit_features(
    material: &Material,
    source: Source,
    placing: &Placing,
) -> [Features<WaterTerm>; 2] {
    let own = WaterTerm::Own(source);
    match (DoseCurve::of(material), source.ingredient) {
        (Some(DoseCurve { at_first, beyond, .. }), _) => [
            vec![(own, at_first)],
            vec![(own, beyond - at_first), (WaterTerm::BeyondKnee(source), beyond)],
        ],
        (None, Ingredient::Superplasticizer) => [vec![(own, -placing.index(material))], Vec::new()],
        (None, kind) if kind.is_powder() => {
            [vec![(own, 1.0), (WaterTerm::Powder, 1.0)], Vec::new()]
        }
        (None, kind) => [vec![(own, 1.0), (WaterTerm::SandShare, sand_excess(kind))], Vec::new()],
    }
}
