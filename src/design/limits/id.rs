//! Which limit is which, and what users call it.

use std::sync::Arc;

use crate::concrete::{Ingredient, Kind};
use crate::spec::{Job, Quantity};
use crate::units::{sieve_name, with_sieve_named};

/// The same limit has the same id in every candidate of a job.
#[derive(Clone, Debug, PartialEq)]
pub enum LimitId {
    Volume,
    WaterDemand,
    /// The job's first or second strength.
    Strength(usize),
    Named(Quantity),
    Air,
    /// The share of some additions in the binder, under one of the job's exposures.
    ShareCap {
        exposure: usize,
        of: Arc<[Ingredient]>,
    },
    /// What passes a sieve, or what of that stays on a finer one, in mm.
    Grading {
        sieve: f64,
        above: Option<f64>,
    },
    Provision(Provision),
    /// These five are of a material, by its index.
    Amount(usize),
    Dose(usize),
    Least(usize),
    Saving(usize),
    Proportion(usize),
    Domain {
        name: Arc<str>,
        label: Arc<str>,
    },
}

/// The limits that are one of a kind, and that a spec's `[limits]` cannot name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provision {
    SulfateResistance,
    AshForSulfates,
    CementType,
    CalciumAsh,
    SlagAlone,
    AshWithFume,
    Fines,
    RecycledVolume,
    RecycledB,
    LargestSize,
    LargerStone,
    ForcedStone,
    CoarsestStone,
    BinderWithoutFume,
    UnaskedAir,
}

impl Provision {
    /// Its name and its label.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::SulfateResistance => {
                ("sulfate_resistance", "cement that does not resist sulfates")
            }
            Self::AshForSulfates => ("ash_for_sulfates", "fly ash in place of a resisting cement"),
            Self::CementType => ("cement_type", "cement that the exposure does not allow"),
            Self::CalciumAsh => ("class_c_ash", "Class C ash that was not tested against sulfates"),
            Self::SlagAlone => ("slag_alone", "slag together with ash or silica fume"),
            Self::AshWithFume => ("ash_with_fume", "ash beyond what may go with silica fume"),
            Self::Fines => ("fines_allowed", "fines, of the most that the standard allows"),
            Self::RecycledVolume => ("recycled_volume", "recycled aggregate, of all by volume"),
            Self::RecycledB => ("recycled_type_b", "share of recycled aggregate of type B"),
            Self::LargestSize => ("largest_size", "aggregate of the largest size"),
            Self::LargerStone => ("larger_stone", "larger stone, too little to count"),
            Self::ForcedStone => ("larger_stone_required", "larger stone that has a `min`"),
            Self::CoarsestStone => ("coarsest_stone", "stone over 26 mm"),
            Self::BinderWithoutFume => {
                ("binder_without_fume", "binder less four times the silica fume")
            }
            Self::UnaskedAir => ("unasked_air", "entraining agent that the job does not call for"),
        }
    }
}

impl LimitId {
    pub fn is_against_sulfates(&self) -> bool {
        matches!(self, Self::Provision(Provision::SulfateResistance | Provision::AshForSulfates))
    }

    /// Its name in JSON.
    pub fn name(&self, job: &Job) -> String {
        let of_material =
            |index: usize, end: &str| format!("materials.{}{end}", job.materials()[index].id);
        let fixed = match *self {
            Self::Volume => "volume",
            Self::WaterDemand => "water_demand",
            Self::Strength(0) => "strength",
            Self::Strength(_) => "second_strength",
            Self::Named(quantity) => quantity.name(),
            Self::Air => "air",
            Self::Provision(provision) => provision.words().0,
            Self::Saving(index) => return of_material(index, ".water_reduction"),
            Self::ShareCap { exposure, ref of } => {
                return format!("{}.{}", job.needs.exposures[exposure].0, joined(of));
            }
            Self::Grading { sieve, above: None } => return format!("grading.{sieve}"),
            Self::Grading { sieve, above: Some(above) } => {
                return format!("grading.{above}-{sieve}");
            }
            Self::Amount(index) => return of_material(index, ""),
            Self::Dose(index) => return of_material(index, ".dose"),
            Self::Least(index) => return of_material(index, ".least"),
            Self::Proportion(index) => return of_material(index, ".share"),
            Self::Domain { ref name, .. } => return format!("domain.{name}"),
        };
        fixed.to_owned()
    }

    /// Its quantity in a user's words.
    pub fn label(&self, job: &Job) -> String {
        let (material, units) =
            (|index: usize| job.materials()[index].label(), job.labels.display_units);
        let fixed = match *self {
            Self::Volume => "volume with air",
            Self::WaterDemand => "water minus its demand",
            Self::Named(quantity) => return with_sieve_named(quantity.label(), units),
            Self::Air
                if job.materials().iter().any(|each| {
                    !each.is_removed() && (each.kind == Kind::AirEntrainer || each.entrains_air())
                }) =>
            {
                "air"
            }
            Self::Air => "air, without an air entrainer",
            Self::Provision(provision) => return with_sieve_named(provision.words().1, units),
            Self::Amount(index) => material(index),
            Self::Domain { ref label, .. } => label,
            Self::Strength(index) => {
                return format!(
                    "mean strength at {}",
                    crate::units::age_text(job.strength_targets()[index].age)
                );
            }
            Self::ShareCap { ref of, .. } => {
                let names = joined(of).replace('_', " ").replace('+', " + ");
                return format!("{names}, of the binder");
            }
            Self::Grading { sieve, above: None } => {
                return format!("aggregate passing {}", sieve_name(sieve, units));
            }
            Self::Grading { sieve, above: Some(above) } => {
                return format!(
                    "aggregate from {} to {}",
                    sieve_name(above, units).trim_end_matches(" mm"),
                    sieve_name(sieve, units)
                );
            }
            Self::Saving(index) => return format!("water saved by {}", material(index)),
            Self::Dose(index) => return format!("dose of {}", material(index)),
            Self::Proportion(index) => return format!("share of {}", material(index)),
            Self::Least(index) => return format!("{}, if used", material(index)),
        };
        fixed.to_owned()
    }
}

fn joined(additions: &[Ingredient]) -> String {
    Vec::from_iter(additions.iter().map(|addition| addition.name())).join("+")
}
