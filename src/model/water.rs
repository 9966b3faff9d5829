//! Corrects the water demand by measured slumps and flows.
//!
//! Each measured mix shows by what factor the tables miss its water. That factor goes to the
//! materials that were in it, and to no others. A material that the table does not name is reckoned
//! as a typical one, so that nothing depends on what else is in stock.

use serde::{Deserialize, Serialize};

use super::Model;
use super::layer::matching::{Identity, is_powder};
use crate::concrete::Ingredient::{
    self, CoarseAggregate, FineAggregate, RecycledAggregate, Superplasticizer, Water,
};
use crate::concrete::water_demand::{self, DoseCurve, USUAL_POWDER};
use crate::concrete::{Grading, Material, Mix, Wetness, air, slump_of_flow};
use crate::error::{Result, ensure, ensure_at_most};
use crate::record::Usable;
use crate::units::rounded;

/// The tables are worth this many measured mixes.
const WORTH_OF_TABLES: f64 = 0.5;
const FACTORS: [f64; 2] = [0.7, 1.4];
const MOST_SLUMPS: usize = 50;
const MOST_NAMES: usize = 30;
/// A typical superplasticiser's most dose and the water that this saves, in %.
const TYPICAL_REDUCER: (f64, f64) = (1.5, 30.0);
/// Coarse aggregate of which more than this share passes 8 mm is a fine fraction, and not a mix's stone.
const FINE_FRACTION: f64 = 0.6;

/// A mix with its mean slump.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Slump {
    mix: Mix,
    mm: f64,
    entrained_air: f64,
    /// The materials of the mix that its table named, in kg/m³.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    named: Vec<(String, Ingredient, f64)>,
}

impl Slump {
    /// The mixes of a table that tell of the water demand, evenly thinned.
    pub fn sample(table: &Usable) -> Vec<Self> {
        let mut sums = vec![[0.0; 3]; table.mixes.len()];
        for batch in &table.fresh {
            let fresh = batch.measured;
            if let Some(mm) = fresh.slump.or(fresh.flow.map(slump_of_flow)) {
                let entrained = fresh.air.map_or(0.0, air::entrained);
                crate::lanes::add_scaled(&mut sums[batch.mix], 1.0, &[1.0, mm, entrained]);
            }
        }
        let measured = Vec::from_iter(table.mixes.iter().zip(sums).filter(|each| each.1[0] > 0.0));
        let thinned = measured.iter().step_by(measured.len().div_ceil(MOST_SLUMPS).max(1));
        let slumps = thinned.map(|&(tested, [count, mm, entrained])| {
            let named = tested
                .materials
                .iter()
                .filter_map(|each| Some((each.name.clone()?, each.ingredient, each.kg)));
            Self {
                mix: tested.mix,
                mm: mm / count,
                entrained_air: entrained / count,
                named: named.collect(),
            }
        });
        slumps.filter(Self::is_telling).collect()
    }

    pub fn validate(slumps: &[Self]) -> Result<()> {
        ensure!(
            slumps.iter().all(Self::is_telling),
            "slumps",
            "one of them is of no real concrete"
        );
        ensure_at_most("slumps", slumps.len(), MOST_SLUMPS)
    }

    fn is_telling(&self) -> bool {
        let masses = Ingredient::ALL.map(|each| self.mix[each]).into_iter();
        (5.0..=290.0).contains(&self.mm)
            && (0.0..=15.0).contains(&self.entrained_air)
            && [Ingredient::Cement, Water].into_iter().all(|each| self.mix[each] > 0.0)
            && self.mix.total(&[CoarseAggregate, RecycledAggregate]) > 0.0
            && self.named.len() <= MOST_NAMES
            && masses.chain(self.named.iter().map(|each| each.2)).all(|kg| (0.0..1e4).contains(&kg))
    }

    /// The logarithm of its water over its demand. `stock` gives the materials that it names.
    fn miss(&self, stock: &[(&Material, Identity)]) -> f64 {
        let wetness = Wetness::of_slump(self.mm);
        let typical_curve = DoseCurve::new(TYPICAL_REDUCER.0, TYPICAL_REDUCER.1);
        let saved = |curve: DoseCurve, kg: f64| {
            curve.at_first * kg.min(curve.knee) + curve.beyond * (kg - curve.knee).max(0.0)
        };
        let (mut unnamed, mut gross, mut saving) = (self.mix, 0.0, 0.0);
        for (name, ingredient, kg) in &self.named {
            let known = stock
                .iter()
                .find(|each| each.1.ingredient == *ingredient && each.1.is_called(name));
            let Some((material, _)) = known else { continue };
            unnamed[*ingredient] -= kg;
            match DoseCurve::of(material) {
                Some(curve) => saving += saved(curve, *kg),
                None => gross += kg * water_demand::index(material, wetness),
            }
        }
        gross += Ingredient::ALL
            .into_iter()
            .map(|each| unnamed[each] * typical_index(each, wetness))
            .sum::<f64>();
        let powder: f64 = Ingredient::ALL
            .into_iter()
            .filter(|&each| is_powder(each))
            .map(|each| self.mix[each])
            .sum();
        gross -= water_demand::powder_relief(wetness) * (powder - USUAL_POWDER);
        saving += saved(typical_curve, unnamed[Superplasticizer]);
        let demand = (gross - saving.min(0.4 * gross)) * air::water_factor(self.entrained_air);
        (self.mix[Water] / demand.max(1.0)).ln()
    }

    /// None if a material was not in it. Otherwise the logarithm of the index that the mix was
    /// reckoned with over the material's own: any of a plant's sands may be the unnamed one.
    fn holds(
        &self,
        material: &Material,
        identity: &Identity,
        stock: &[(&Material, Identity)],
    ) -> Option<f64> {
        let kind = identity.ingredient;
        let named = self.named.iter().filter(|each| each.1 == kind);
        if named.clone().any(|each| identity.is_called(&each.0) || identity.is_of_type(&each.0)) {
            return Some(0.0);
        }
        // Headers such as `Gravel 8/16` tell a table's columns apart, and need not be a spec's names.
        let is_in_stock =
            |name: &str| is_powder(kind) || stock.iter().any(|each| each.1.is_called(name));
        let of_others: f64 = named.filter(|each| is_in_stock(&each.0)).map(|each| each.2).sum();
        let wetness = Wetness::of_slump(self.mm);
        let is_whole_kind = material.kind.is_aggregate()
            && (kind == FineAggregate || material.passing(8.0) < FINE_FRACTION);
        let own = water_demand::index(material, wetness);
        (self.mix[kind] - of_others > 1e-6).then(|| {
            if is_whole_kind && own > 0.0 { (typical_index(kind, wetness) / own).ln() } else { 0.0 }
        })
    }
}

fn typical_index(ingredient: Ingredient, wetness: Wetness) -> f64 {
    match ingredient {
        FineAggregate => water_demand::grading_index(&Grading::typical_sand(), wetness),
        CoarseAggregate | RecycledAggregate => {
            water_demand::grading_index(&Grading::of_size(4.0, 16.0), wetness)
        }
        Water | Superplasticizer => 0.0,
        _ => water_demand::powder_index(wetness),
    }
}

/// The factor that some logarithms of one give, shrunk towards the tables.
fn shrunk(misses: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) =
        misses.fold((0.0, WORTH_OF_TABLES), |(sum, count), miss| (sum + miss, count + 1.0));
    (sum / count).exp()
}

impl Model {
    /// The factor that measured slumps and flows put on each material's water index.
    pub(crate) fn water_factors(&self, materials: &[Material]) -> Vec<f64> {
        let slumps = &self.file().slumps;
        if slumps.is_empty() {
            return vec![1.0; materials.len()];
        }
        let stock = Vec::from_iter(
            materials.iter().filter_map(|each| Some((each, Identity::of_material(each)?))),
        );
        let [least, most] = FACTORS.map(f64::ln);
        let misses =
            Vec::from_iter(slumps.iter().map(|slump| slump.miss(&stock).clamp(least, most)));
        let factor = |material: &Material| {
            let Some(identity) = Identity::of_material(material) else { return 1.0 };
            let held = slumps.iter().zip(&misses);
            rounded(
                shrunk(held.filter_map(|(slump, miss)| {
                    Some(miss + slump.holds(material, &identity, &stock)?)
                })),
                3,
            )
        };
        materials.iter().map(factor).collect()
    }

    /// The factor on the water demand of typical materials, if any slump or flow was measured.
    pub(super) fn typical_water_factor(&self) -> Option<f64> {
        let slumps = Some(&self.file().slumps).filter(|slumps| !slumps.is_empty())?;
        Some(rounded(
            shrunk(slumps.iter().map(|slump| slump.miss(&[]))).clamp(FACTORS[0], FACTORS[1]),
            3,
        ))
    }
}
