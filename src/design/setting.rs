//! A job with its cement chosen: what then follows for air, water demand and strength.

use crate::concrete::{
    CementFamily, CementType, Dose, Kind, MATURE_AGE, Material, Mix, Shape, Traits,
    USUAL_CEMENT_CLASS, air, water_demand,
};
use crate::model::Conditions;
use crate::spec::Job;

/// The air, in %, that an entrainer is taken to add where the job states none.
const UNASKED_AIR: f64 = 3.5;
/// The exponent s of EN 1992-1-1, 3.1.2 (6) for slow cements, less that for normal ones.
const SLOWER_HARDENING: f64 = 0.38 - 0.25;

#[derive(Clone)]
pub struct Setting<'a> {
    pub job: &'a Job,
    /// One in a design. An existing recipe may blend several, and is judged by the weakest.
    pub cements: Vec<usize>,
    /// The air entrainer in use, if the job needs one and has one.
    pub entrainer: Option<usize>,
    pub conditions: Conditions,
    /// Litres of water that a kilogram of each material asks for.
    pub water_indices: Vec<f64>,
    /// A kilogram of each material, as the model sees it.
    pub mixes: Vec<Mix>,
}

impl<'a> Setting<'a> {
    /// The setting for designing with one cement, and with the entrainer whose dose costs least.
    pub fn for_design(job: &'a Job, cement: usize) -> Self {
        let cost = |index: usize| match job.materials[index].traits {
            Traits::Dosed(Dose::OfBinder(dose)) => dose * job.objective[index],
            _ => f64::INFINITY,
        };
        let forced = |index: usize| job.materials[index].min > Some(0.0);
        let entrainers = of_kind(job, Kind::AirEntrainer)
            .filter(|&index| job.needs.is_usable(&job.materials[index]));
        let cheapest =
            entrainers.min_by(|&a, &b| forced(b).cmp(&forced(a)).then(cost(a).total_cmp(&cost(b))));
        Self::new(
            job,
            vec![cement],
            cheapest.filter(|&index| job.needs.needs_entrainer() || forced(index)),
        )
    }

    pub fn for_recipe(job: &'a Job, kg: &[f64]) -> Self {
        let used = |kind: Kind| of_kind(job, kind).filter(|&index| kg[index] > 0.0);
        Self::new(job, used(Kind::Cement).collect(), used(Kind::AirEntrainer).next())
    }

    fn new(job: &'a Job, cements: Vec<usize>, entrainer: Option<usize>) -> Self {
        let needs = &job.needs;
        let air = match entrainer {
            // An entrainer makes air whether or not the job asks for any.
            Some(_) if job.spec.concrete.air.is_none() && !needs.needs_entrainer() => {
                needs.air + UNASKED_AIR
            }
            None if needs.needs_entrainer() => needs.entrapped_air,
            _ => needs.air,
        };
        let classes = cements.iter().filter_map(|&index| match job.materials[index].traits {
            Traits::Cement { class, .. } => Some(class),
            _ => None,
        });
        let shape = job
            .usable_coarse()
            .filter_map(Material::aggregate)
            .map(|aggregate| aggregate.shape)
            .min()
            .unwrap_or(Shape::Rounded);
        let conditions = Conditions {
            cement_class: classes.reduce(f64::min).unwrap_or(USUAL_CEMENT_CLASS),
            shape,
            air,
            extra_air: (air - needs.entrapped_air).max(0.0),
        };
        let mixes = job
            .materials
            .iter()
            .map(|material| material.as_mix(|ingredient| job.model.knows(ingredient)))
            .collect();
        let mut setting =
            Self { job, cements, entrainer, conditions, water_indices: Vec::new(), mixes };
        let factor =
            setting.water_factor() * job.practice.map_or(1.0, |practice| practice.share_of_demand);
        let index = |material: &Material| water_demand::index(material, needs.wetness()) * factor;
        setting.water_indices = job.materials.iter().map(index).collect();
        setting
    }

    pub fn entrained_air(&self) -> f64 {
        if self.entrainer.is_some() { self.conditions.extra_air } else { 0.0 }
    }

    /// What entrained air, and the plant's measured slumps, do to every water figure.
    pub fn water_factor(&self) -> f64 {
        air::water_factor(self.entrained_air()) * self.job.water_factor
    }

    pub fn cement_types(&self) -> impl Iterator<Item = (usize, &CementType)> {
        self.cements.iter().filter_map(|&index| match &self.job.materials[index].traits {
            Traits::Cement { cement_type, .. } => Some((index, cement_type)),
            _ => None,
        })
    }

    pub fn family(&self) -> CementFamily {
        self.cement_types()
            .map(|(_, cement_type)| cement_type.family)
            .max()
            .unwrap_or(CementFamily::Portland)
    }

    /// A recipe as the model sees it.
    pub fn mix(&self, kg: &[f64]) -> Mix {
        let mut mix = Mix::default();
        kg.iter().zip(&self.mixes).for_each(|(&kg, unit)| mix.add(kg, unit));
        mix
    }

    pub fn strength(&self, kg: &[f64], age: f64) -> f64 {
        self.job.model.strength_under(&self.mix(kg), age, &self.conditions) * self.slowness(age)
    }

    /// The share of the model's early strength that the cement reaches.
    pub fn slowness(&self, age: f64) -> f64 {
        let is_slow = self.family() == CementFamily::Blended && age < MATURE_AGE;
        if is_slow { (SLOWER_HARDENING * (1.0 - (MATURE_AGE / age).sqrt())).exp() } else { 1.0 }
    }
}

pub fn of_kind(job: &Job, kind: Kind) -> impl Iterator<Item = usize> + '_ {
    (0..job.materials.len()).filter(move |&index| job.materials[index].kind == kind)
}
