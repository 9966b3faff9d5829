//! A job with its discrete choices made: what then follows for air, water demand and strength.

use super::strength::StrengthCondition;
use crate::concrete::{
    CementFamily, CementType, Dose, Kind, Material, Properties, Shape, air, water_demand,
};
use crate::model::response::Conditions;
use crate::spec::Job;

/// The air, in %, that an entrainer is taken to add where the job states none.
const UNASKED_AIR: f64 = 3.5;

#[derive(Clone)]
pub struct Candidate<'a> {
    pub job: &'a Job,
    /// One in a design. An existing recipe may blend several, and is judged by the weakest.
    pub cements: Vec<usize>,
    /// The largest aggregate, in mm.
    pub size: f64,
    /// The air entrainer in use, if the job needs one and has one.
    pub entrainer: Option<usize>,
    pub conditions: Conditions,
    /// Litres of water that a kilogram of each material asks for.
    pub water_indices: Vec<f64>,
    pub strengths: Vec<StrengthCondition>,
}

impl<'a> Candidate<'a> {
    /// One for each cement, with the entrainer whose dose costs least.
    pub fn all(job: &'a Job) -> Vec<Self> {
        let (materials, costs) = (job.materials(), job.unit_costs());
        let cost = |index: usize| match materials[index].properties {
            Properties::Dosed(Dose::OfBinder(dose)) => dose * costs[index],
            _ => f64::INFINITY,
        };
        let forced = |index: usize| materials[index].min > Some(0.0);
        let entrainers = job.plant.of_kind(Kind::AirEntrainer);
        let entrainer = entrainers
            .filter(|&index| job.needs.is_usable(&materials[index]))
            .min_by(|&a, &b| forced(b).cmp(&forced(a)).then(cost(a).total_cmp(&cost(b))))
            .filter(|&index| job.needs.needs_entrained_air() || forced(index));
        job.plant
            .of_kind(Kind::Cement)
            .map(|cement| Self::new(job, vec![cement], entrainer))
            .collect()
    }

    pub fn of_recipe(job: &'a Job, kg: &[f64]) -> Self {
        let used = |kind: Kind| job.plant.of_kind(kind).filter(|&index| kg[index] > 0.0);
        Self::new(job, used(Kind::Cement).collect(), used(Kind::AirEntrainer).next())
    }

    fn new(job: &'a Job, cements: Vec<usize>, entrainer: Option<usize>) -> Self {
        let needs = &job.needs;
        let size = needs.largest_size(&job.plant);
        let air = match entrainer {
            // An entrainer makes air whether or not the job asks for any.
            Some(_) if needs.air.is_none() && !needs.is_in_frost() => {
                air::entrapped(size) + UNASKED_AIR
            }
            None if needs.needs_entrained_air() => air::entrapped(size),
            _ => needs.target_air(size),
        };
        let coarse = job
            .materials()
            .iter()
            .filter(|each| each.kind == Kind::Coarse && needs.is_usable(each));
        let shape = coarse.filter_map(Material::aggregate).map(|each| each.shape).min();
        let extra_air = (air - air::entrapped(size)).max(0.0);
        let conditions = Conditions { shape: shape.unwrap_or(Shape::Rounded), air, extra_air };
        let strengths = job.strength_targets().into_iter().map(|target| {
            let response = job.model.response(job.materials(), &cements, target.age, &conditions);
            StrengthCondition::new(
                target,
                response,
                target.class.map(|class| class.on(job.model.specimen())),
            )
        });
        let strengths = strengths.collect();
        let mut candidate = Self {
            job,
            cements,
            size,
            entrainer,
            conditions,
            water_indices: Vec::new(),
            strengths,
        };
        let factor = candidate.water_factor()
            * job.practice.map_or(1.0, |practice| practice.share_of_demand);
        let index = |material: &Material| water_demand::index(material, needs.wetness()) * factor;
        candidate.water_indices = job.materials().iter().map(index).collect();
        candidate
    }

    /// Whether it leaves a material to the optimiser at all.
    pub fn may_use(&self, index: usize) -> bool {
        match self.job.materials()[index].kind {
            Kind::Cement => self.cements.contains(&index),
            Kind::AirEntrainer => self.entrainer == Some(index),
            _ => true,
        }
    }

    pub fn entrained_air(&self) -> f64 {
        if self.entrainer.is_some() { self.conditions.extra_air } else { 0.0 }
    }

    /// What entrained air, and the plant's measured slumps, do to every water figure.
    pub fn water_factor(&self) -> f64 {
        air::water_factor(self.entrained_air())
            * self.job.model.water_factors(self.job.materials())[self.cements[0]]
    }

    pub fn cement_types(&self) -> impl Iterator<Item = &'a CementType> {
        self.cements.iter().filter_map(|&index| self.job.materials()[index].cement_type())
    }

    pub fn family(&self) -> CementFamily {
        self.cement_types().map(|each| each.family).max().unwrap_or(CementFamily::Portland)
    }
}
