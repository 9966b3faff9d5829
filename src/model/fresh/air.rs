//! What measured air contents say of a plant: the air that its plain mixes hold, and how much its
//! entrainer makes.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::concrete::{Ingredient, Material, air};
use crate::error::{Result, within};
use crate::record::Usable;
use crate::statistics::{mean, median};
use crate::units::rounded;

/// The tables are worth this many measured batches.
const WORTH_OF_TABLES: f64 = 0.5;
/// The air of the tables for 16 to 32 mm, which is what measured batches are taken to hold.
const OF_USUAL_SIZES: [f64; 2] = [1.5, 2.0];
/// What an entrainer's dose for 1 % of air may be, in % of the binder.
const DOSES: RangeInclusive<f64> = 1e-5..=10.0;

/// All in % of the volume.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct MeasuredAir {
    /// Of the batches without entrained air.
    pub entrapped: Option<f64>,
    pub entrainer: Option<Entrainer>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entrainer {
    pub name: String,
    /// The % of the binder that makes 1 % of air.
    pub dose_for_one_percent: f64,
}

impl MeasuredAir {
    pub fn of(table: &Usable) -> Self {
        let batches = table.fresh.iter().filter_map(|batch| {
            let binder = table.mixes[batch.mix].mix.total(&Ingredient::BINDERS);
            Some((batch.measured.air?, 100.0 * batch.measured.entrainer.unwrap_or(0.0) / binder))
        });
        let plain =
            batches.clone().filter(|&(air, dose)| dose == 0.0 && air <= air::MOST_ENTRAPPED);
        // Tables put a zero where nothing was measured.
        let plain = Vec::from_iter(plain.map(|batch| batch.0).filter(|&air| air > 0.0));
        let entrapped = (!plain.is_empty()).then(|| {
            let trust = plain.len() as f64 / (plain.len() as f64 + WORTH_OF_TABLES);
            rounded(air::USUAL + trust * (mean(&plain) - air::USUAL), 1)
        });
        let base = entrapped.unwrap_or(air::USUAL);
        let dosed = batches.filter(|&(air, dose)| dose > 0.0 && air > base);
        let dose = rounded(median(dosed.map(|(air, dose)| dose / (air - base))), 5);
        let name = table.entrainer.clone().filter(|_| DOSES.contains(&dose));
        Self {
            entrapped,
            entrainer: name.map(|name| Entrainer { name, dose_for_one_percent: dose }),
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn validate(&self) -> Result<()> {
        within("air.entrapped", self.entrapped, 0.0..=air::MOST_ENTRAPPED)?;
        let dose = self.entrainer.as_ref().map(|each| each.dose_for_one_percent);
        within("air.entrainer", dose, DOSES)
    }

    /// The air in compacted concrete with this largest aggregate. Finer and coarser mixes than the
    /// usual keep their distance from what was measured.
    pub fn entrapped_at(&self, size: f64) -> f64 {
        let ([least, most], by_table) = (OF_USUAL_SIZES, air::entrapped(size));
        let measured = self.entrapped;
        measured.map_or(by_table, |air| (air + (by_table - by_table.clamp(least, most))).max(0.5))
    }

    /// The dose of a material, in % of the binder, that entrains so much air, if it was measured.
    pub fn entrainer_dose(&self, material: &Material, air: f64) -> Option<f64> {
        let measured = self.entrainer.as_ref()?;
        let is_measured = material.names().any(|name| name == measured.name);
        is_measured.then(|| rounded(measured.dose_for_one_percent * air, 3))
    }
}
