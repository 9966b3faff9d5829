//! Which limit is which, and what users call it.

use crate::spec::{Job, Quantity};

/// The same limit has the same id in every candidate of a job.
#[derive(Clone, Debug, PartialEq)]
pub enum LimitId {
    Volume,
    WaterDemand,
    /// The job's first or second strength.
    Strength(usize),
    Named(Quantity),
    Air {
        has_entrainer: bool,
    },
    /// One of an exposure's caps on additions.
    ShareCap {
        exposure: usize,
        cap: usize,
    },
    /// What passes a sieve, or what of that stays on a finer one, in mm.
    Grading {
        sieve: f64,
        above: Option<f64>,
    },
    SulfateResistance,
    /// These three are of a material, by its index.
    Amount(usize),
    Dose(usize),
    Least(usize),
    Domain {
        name: String,
        label: String,
    },
}

impl LimitId {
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
            Self::Air { .. } => "air",
            Self::SulfateResistance => "sulfate_resistance",
            Self::ShareCap { exposure, cap } => {
                return format!(
                    "{}.{}",
                    job.needs.exposures[exposure].0,
                    capped(job, exposure, cap)
                );
            }
            Self::Grading { sieve, above: None } => return format!("grading.{sieve}"),
            Self::Grading { sieve, above: Some(above) } => {
                return format!("grading.{above}-{sieve}");
            }
            Self::Amount(index) => return of_material(index, ""),
            Self::Dose(index) => return of_material(index, ".dose"),
            Self::Least(index) => return of_material(index, ".least"),
            Self::Domain { ref name, .. } => return format!("domain.{name}"),
        };
        fixed.to_owned()
    }

    /// Its quantity in a user's words.
    pub fn label(&self, job: &Job) -> String {
        let material = |index: usize| job.materials()[index].label();
        let fixed = match *self {
            Self::Volume => "volume with air",
            Self::WaterDemand => "water minus its demand",
            Self::Named(quantity) => quantity.label(),
            Self::Air { has_entrainer: true } => "air",
            Self::Air { has_entrainer: false } => "air, without an air entrainer",
            Self::SulfateResistance => "cement that does not resist sulfates",
            Self::Amount(index) => material(index),
            Self::Domain { ref label, .. } => label,
            Self::Strength(index) => {
                return format!("mean strength at {} days", job.strength_targets()[index].age);
            }
            Self::ShareCap { exposure, cap } => {
                let names = capped(job, exposure, cap).replace('_', " ").replace('+', " + ");
                return format!("{names}, of the binder");
            }
            Self::Grading { sieve, above: None } => return format!("aggregate passing {sieve} mm"),
            Self::Grading { sieve, above: Some(above) } => {
                return format!("aggregate from {above} to {sieve} mm");
            }
            Self::Dose(index) => return format!("dose of {}", material(index)),
            Self::Least(index) => return format!("{}, if used", material(index)),
        };
        fixed.to_owned()
    }
}

fn capped(job: &Job, exposure: usize, cap: usize) -> String {
    let additions = &job.needs.exposures[exposure].1.shares[cap].of;
    Vec::from_iter(additions.iter().map(|addition| addition.name())).join("+")
}
