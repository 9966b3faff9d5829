//! A job with its discrete choices made: what then follows for air, water demand and strength.
//!
//! Its unknowns are the kilograms of each material, and after them the value of each hinge.

use std::sync::Arc;

use super::affine::Affine;
use super::choices::{Aggregates, Choice};
use super::strength::StrengthCondition;
use super::{provisions, water};
use crate::concrete::{CementFamily, CementType, air};
use crate::model::response::{Conditions, Stock};
use crate::spec::{Job, StrengthTarget};

/// The air, in %, that is taken to be entrained where the job states none.
const UNASKED_AIR: f64 = 3.5;

/// Where a piecewise linear function bends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bend {
    /// A reducer, by its index, saves less beyond this dose.
    Reducer(usize),
    /// More cement than this allows more fines.
    Cement,
    /// There is more ash than may go with silica fume.
    Ash,
}

/// max(0, `excess`), as an unknown of its own so that every limit stays linear.
#[derive(Clone)]
pub struct Hinge {
    pub bend: Bend,
    /// Of the materials alone.
    pub excess: Affine,
    /// How far below and above zero it can be.
    pub reach: [f64; 2],
}

#[derive(Clone)]
pub struct Candidate<'a> {
    pub job: &'a Job,
    pub cements: Vec<usize>,
    pub aggregates: Aggregates,
    pub entrainer: Option<usize>,
    usable: Vec<bool>,
    pub(super) usable_indices: Vec<usize>,
    /// Whether its entrainer or its cement entrains air.
    pub entrains_air: bool,
    pub conditions: Conditions,
    pub hinges: Vec<Hinge>,
    pub water: water::WaterDemand,
    pub strengths: Arc<[StrengthCondition]>,
}

/// What the candidates of one job share, and so is worked out once.
pub struct Common<'a> {
    job: &'a Job,
    targets: Vec<StrengthTarget>,
    indices: water::Indices,
    stock: Arc<Stock>,
    /// By the cements and the conditions, which the aggregates often leave as they are.
    strengths: Vec<(Vec<usize>, Conditions, Arc<[StrengthCondition]>)>,
}

impl<'a> Common<'a> {
    pub fn new(job: &'a Job) -> Self {
        let (indices, stock) = (water::Indices::new(job), job.model.stock(job.materials()));
        Self { job, targets: job.strength_targets(), indices, stock, strengths: Vec::new() }
    }

    pub fn candidate(
        &mut self,
        Choice { cements, aggregates, entrainer, usable }: Choice,
    ) -> Candidate<'a> {
        let job = self.job;
        let (needs, materials) = (&job.needs, job.materials());
        let entrains_air =
            entrainer.is_some() || cements.iter().any(|&index| materials[index].entrains_air());
        let entrapped = job.model.entrapped_air(aggregates.size);
        let air = match (entrains_air, needs.needs_entrained_air()) {
            // Air is entrained whether or not the job asks for any.
            (true, false) if needs.air.is_none() || entrainer.is_none() => entrapped + UNASKED_AIR,
            (false, true) => entrapped,
            (false, false) => job.batch_air.unwrap_or(job.target_air(aggregates.size)),
            (true, _) => job.target_air(aggregates.size),
        };
        // The plant's own entrapped air is in its results, and entrained air was taken off them by the tables.
        let free = if entrains_air { air::entrapped(aggregates.size) } else { entrapped };
        let conditions =
            Conditions { shape: aggregates.shape, air, extra_air: (air - free).max(0.0) };
        let mut candidate = Candidate {
            job,
            strengths: self.strengths(&cements, conditions),
            cements,
            aggregates,
            entrainer,
            usable_indices: (0..usable.len()).filter(|&index| usable[index]).collect(),
            usable,
            entrains_air,
            conditions,
            hinges: Vec::new(),
            water: water::WaterDemand::default(),
        };
        candidate.hinges =
            self.indices.hinges(&candidate).chain(provisions::hinges(&candidate)).collect();
        candidate.water = self.indices.demand(&candidate);
        candidate
    }

    fn strengths(&mut self, cements: &[usize], conditions: Conditions) -> Arc<[StrengthCondition]> {
        if let Some(known) =
            self.strengths.iter().rfind(|each| each.1 == conditions && each.0 == cements)
        {
            return known.2.clone();
        }
        let model = &self.job.model;
        let strengths = Arc::from_iter(self.targets.iter().map(|&target| {
            let response = model.response(&self.stock, cements, target.equivalent_age, &conditions);
            StrengthCondition::new(
                target,
                response,
                target.class.map(|class| class.on(model.specimen())),
            )
        }));
        self.strengths.push((cements.to_vec(), conditions, strengths.clone()));
        strengths
    }
}

impl<'a> Candidate<'a> {
    pub fn all(job: &'a Job) -> Vec<Self> {
        Self::of_choices(job, Choice::all(job))
    }

    /// At least one.
    pub fn of_recipe(job: &'a Job, kg: &[f64]) -> Vec<Self> {
        Self::of_choices(job, Choice::of_recipe(job, kg))
    }

    fn of_choices(job: &'a Job, choices: Vec<Choice>) -> Vec<Self> {
        let mut common = Common::new(job);
        choices.into_iter().map(|choice| common.candidate(choice)).collect()
    }

    /// Whether a recipe of it may hold a material.
    pub fn may_use(&self, index: usize) -> bool {
        self.usable[index]
    }

    /// The place of a hinge among the unknowns.
    pub fn unknown_of(&self, bend: Bend) -> Option<usize> {
        self.hinges
            .iter()
            .position(|hinge| hinge.bend == bend)
            .map(|index| self.usable.len() + index)
    }

    /// All the unknowns at a recipe.
    pub fn point(&self, kg: &[f64]) -> Vec<f64> {
        let hinges = self.hinges.iter().map(|hinge| hinge.excess.value(kg).max(0.0));
        kg.iter().copied().chain(hinges).collect()
    }

    pub fn size(&self) -> f64 {
        self.aggregates.size
    }

    /// Its entrainer's dose by the plant's measured air, in % of the binder. It is an error where it
    /// is so far from the stated one that the table was likelier in another unit.
    pub fn measured_dose(&self) -> Option<Result<f64, f64>> {
        let (job, model) = (self.job, &self.job.model);
        let material = &job.materials()[self.entrainer.filter(|_| job.batch_air.is_none())?];
        let dose = model
            .entrainer_dose(material, self.conditions.air - model.entrapped_air(self.size()))?;
        // A share of the binder that was read as kilograms gives a third of the dose.
        let [least, most] = material.credible_dose()?;
        Some(if (1.5 * least..=most).contains(&dose) { Ok(dose) } else { Err(dose) })
    }

    pub fn entrained_air(&self) -> f64 {
        if self.entrains_air { self.conditions.extra_air } else { 0.0 }
    }

    pub fn cement_types(&self) -> impl Iterator<Item = &'a CementType> {
        self.cements.iter().filter_map(|&index| self.job.materials()[index].cement_type())
    }

    pub fn family(&self) -> CementFamily {
        self.cement_types().map(|each| each.family).max().unwrap_or(CementFamily::Portland)
    }
}
