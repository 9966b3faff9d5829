//! A job with its discrete choices made: what then follows for air, water demand and strength.
//!
//! Its unknowns are the kilograms of each material, and after them the value of each hinge.

use std::sync::{Arc, OnceLock};

use super::affine::Affine;
use super::choices::{Aggregates, Choice};
use super::routes::{self, Routes};
use super::strength::StrengthCondition;
use super::water::{Unknown, WaterDemand};
use crate::concrete::water_demand::{DoseCurve, Placing};
use crate::concrete::{CementFamily, CementType, Kind, StrengthClass, air};
use crate::model::fresh::WaterLayer;
use crate::model::response::{Conditions, Stock};
use crate::spec::{Job, StrengthTarget};
use crate::standards::Route;

/// No recipe has more of any powder than this, in kg.
const MOST_POWDER: f64 = 3400.0;
/// No recipe has more binder than this, in kg.
const MOST_BINDER: f64 = 1500.0;

/// Where a piecewise linear function bends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bend {
    /// A reducer, by its index, saves less beyond this dose.
    Reducer(usize),
    /// More cement than this allows more fines.
    Cement,
    /// There is more ash than may go with silica fume.
    Ash,
    /// There is more of a material, by its index, than today's recipe has. Only convex limits use this.
    Change(usize),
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
    pub most_cements: usize,
    pub aggregates: Aggregates,
    pub entrainer: Option<usize>,
    routes: Routes,
    usable: Vec<bool>,
    pub(super) usable_indices: Vec<usize>,
    /// Whether its entrainer or its cement entrains air.
    pub entrains_air: bool,
    pub conditions: Conditions,
    pub hinges: Vec<Hinge>,
    pub water: WaterDemand,
    pub placing: Placing,
    common: Arc<Common>,
    pub strengths: Vec<StrengthCondition>,
}

/// What the candidates of one job share, and so is worked out once. No price changes it.
pub struct Common {
    targets: Vec<StrengthTarget>,
    /// The least distance that any blend of the job's stock can have, once it is asked for.
    least_blend: OnceLock<f64>,
    stock: Arc<Stock>,
}

impl Common {
    pub fn new(job: &Job) -> Arc<Self> {
        let least_blend = job.least_blend.map_or_else(OnceLock::new, OnceLock::from);
        Arc::new(Self { targets: job.strength_targets(), least_blend, stock: job.stock() })
    }

    pub fn least_blend(&self) -> Option<f64> {
        self.least_blend.get().copied()
    }

    pub fn candidate<'a>(
        self: &Arc<Self>,
        job: &'a Job,
        Choice { cements, most_cements, aggregates, entrainer, usable, routes }: Choice,
    ) -> Candidate<'a> {
        let (needs, materials) = (&job.needs, job.materials());
        let entrains_air =
            entrainer.is_some() || cements.iter().any(|&index| materials[index].entrains_air());
        let entrapped = job.entrapped_air(aggregates.size);
        let air = match (entrains_air, needs.needs_entrained_air()) {
            // Air is entrained whether or not the job asks for any.
            (true, false) if needs.air.is_none() || entrainer.is_none() => {
                entrapped + air::USUALLY_ENTRAINED
            }
            (false, true) => entrapped,
            (false, false) => job.target_air(aggregates.size),
            (true, _) => job.target_air(aggregates.size),
        };
        // The plant's own entrapped air is in its results, and entrained air was taken off them by the tables.
        let usual = job.model.file().air.entrapped_at(aggregates.size);
        let free = if entrains_air { air::entrapped(aggregates.size) } else { usual };
        let conditions =
            Conditions { shape: aggregates.shape, air, extra_air: (air - free).max(0.0) };
        let entrained_air = if entrains_air { conditions.extra_air } else { 0.0 };
        let placing = Placing { entrained_air, ..job.placing(aggregates.size) };
        let mut candidate = Candidate {
            placing: placing.of_materials(cements.iter().map(|&index| &materials[index])),
            common: self.clone(),
            job,
            strengths: self.strengths(
                job,
                &cements,
                conditions,
                routes::raised_class(job, &routes).map(|raised| raised.0),
            ),
            routes,
            cements,
            most_cements,
            aggregates,
            entrainer,
            usable_indices: (0..usable.len()).filter(|&index| usable[index]).collect(),
            usable,
            entrains_air,
            conditions,
            hinges: Vec::new(),
            water: WaterDemand::default(),
        };
        candidate.hinges = candidate
            .knees()
            .chain(candidate.bends_of_rules())
            .chain(candidate.changes())
            .collect();
        let scale = job.practice.as_ref().map_or(1.0, |practice| practice.share_of_demand);
        let (zero, works) = (candidate.constant(0.0), job.works());
        candidate.water = WaterDemand::new(
            zero,
            candidate.unknowns(),
            &candidate.placing,
            &self.stock.water,
            works,
            scale,
        );
        candidate
    }

    /// `raised` is a class in place of the job's.
    fn strengths(
        &self,
        job: &Job,
        cements: &[usize],
        conditions: Conditions,
        raised: Option<StrengthClass>,
    ) -> Vec<StrengthCondition> {
        let of_raised = raised.map(|class| job.targets_for(Some(class)));
        Vec::from_iter(of_raised.as_ref().unwrap_or(&self.targets).iter().map(|&target| {
            let response = job.response(cements, &conditions, target.age, target.equivalent_age);
            StrengthCondition::new(job, target, response)
        }))
    }
}

impl<'a> Candidate<'a> {
    pub fn of_recipe(job: &'a Job, kg: &[f64]) -> Self {
        Common::new(job).candidate(job, Choice::of_recipe(job, kg))
    }

    /// The route that it takes under each exposure that has any, after that exposure's index.
    pub fn routes(&self) -> impl Iterator<Item = (usize, &'a Route)> {
        routes::taken(self.job, &self.routes)
    }

    /// The job's class, or a route's if that is higher.
    pub fn class(&self) -> Option<StrengthClass> {
        self.strengths[0].target.class
    }

    /// The class that was asked for and the exposure that raised it, if one did.
    pub fn raised(&self) -> Option<(StrengthClass, &'a str)> {
        let needs = &self.job.needs;
        let by_the_job = needs.raised.as_ref().map(|(asked, name)| (*asked, name.as_str()));
        match routes::raised_class(self.job, &self.routes) {
            Some((_, exposure)) => {
                Some((by_the_job.map(|own| own.0).or(needs.class)?, &needs.exposures[exposure].0))
            }
            None => by_the_job,
        }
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
        let material = &job.materials()[self.entrainer.filter(|_| !job.needs.is_dose_settled)?];
        let dose = model.file().air.entrainer_dose(
            material,
            self.conditions.air - model.file().air.entrapped_at(self.size()),
        )?;
        // A share of the binder that was read as kilograms gives a third of the dose.
        let [least, most] = material.credible_dose()?;
        Some(if (1.5 * least..=most).contains(&dose) { Ok(dose) } else { Err(dose) })
    }

    /// The materials that it may use.
    pub fn unknowns(&self) -> impl Iterator<Item = Unknown<'a>> + Clone {
        self.usable_indices.iter().map(|&index| {
            let material = &self.job.materials()[index];
            let is_reducer = material.water_reduction().is_some();
            Unknown {
                material,
                index,
                beyond: is_reducer.then(|| self.unknown_of(Bend::Reducer(index))).flatten(),
            }
        })
    }

    fn knees(&self) -> impl Iterator<Item = Hinge> {
        self.usable_indices.iter().filter_map(|&index| {
            let DoseCurve { knee, max_dose, .. } = DoseCurve::of(&self.job.materials()[index])?;
            let reach = [knee, max_dose / 100.0 * MOST_BINDER];
            Some(Hinge {
                bend: Bend::Reducer(index),
                excess: self.mass(index).shifted(-knee),
                reach,
            })
        })
    }

    /// Those of the standard's rules on fines, and on ash with silica fume.
    fn bends_of_rules(&self) -> impl Iterator<Item = Hinge> {
        let cement = || self.mass_of(Kind::Cement);
        let rising = self.job.needs.fines_rule().filter(|rule| rule.base.is_some());
        let of_cement = rising.map(|rule| Hinge {
            bend: Bend::Cement,
            excess: cement().shifted(-rule.from_cement),
            reach: [rule.from_cement, MOST_POWDER],
        });
        let has_both = self.has(Kind::FlyAsh) && self.has(Kind::SilicaFume);
        let rule = self.job.needs.standard.additions.as_ref().filter(|_| has_both);
        let of_ash = rule.and_then(|rule| rule.ash_with_fume.as_ref()).map(|shares| {
            let load = self.mass_of(Kind::FlyAsh).plus(3.0, &self.mass_of(Kind::SilicaFume));
            let excess = load.plus(-shares.least_of(self.cement_types()), &cement());
            Hinge { bend: Bend::Ash, excess, reach: [MOST_POWDER; 2] }
        });
        of_cement.into_iter().chain(of_ash)
    }

    fn changes(&self) -> impl Iterator<Item = Hinge> {
        let today = self.job.recipe.iter().filter(|_| self.job.is_revision()).flatten().enumerate();
        today.filter(|(_, kg)| **kg > 0.0).map(|(index, &kg)| Hinge {
            bend: Bend::Change(index),
            excess: self.mass(index).shifted(-kg),
            reach: [kg, self.job.materials()[index].density],
        })
    }

    pub fn water_layer(&self) -> &WaterLayer {
        &self.common.stock.water
    }

    /// The slump in mm to expect of a recipe, and the range of 90 % of its batches. None for concrete
    /// that the cone cannot measure.
    pub fn slump(&self, kg: &[f64]) -> Option<(f64, [f64; 2])> {
        let (needs, point) = (&self.job.needs, self.point(kg));
        needs.consistency.slump()?;
        let features = WaterDemand::features(
            self.unknowns(),
            &point,
            &self.placing,
            self.water_layer(),
            self.job.works(),
        );
        let demand = self.placing.demand(
            self.job.materials().iter().zip(kg.iter().copied()).filter(|(_, kg)| *kg > 0.0),
        );
        let practice = self.job.practice.as_ref();
        let demand = practice.map_or(1.0, |own| own.share_of_demand)
            * (demand + self.water_layer().correction(&features));
        let surplus = self.mass_of(Kind::Water).value(kg) - demand;
        Some(self.water_layer().slump(
            &self.placing,
            &features,
            surplus,
            needs.is_consistency_stated,
        ))
    }

    /// The least distance that any blend of the job's stock can have from its target, by `find` if it is
    /// the first candidate to ask.
    pub fn least_blend(&self, find: impl FnOnce(&Job, &Arc<Common>) -> f64) -> f64 {
        *self.common.least_blend.get_or_init(|| find(self.job, &self.common))
    }

    /// Whether a recipe of it may hold several cements.
    pub fn blends_cements(&self) -> bool {
        self.cements.len().min(self.most_cements) > 1
    }

    pub fn cement_types(&self) -> impl Iterator<Item = &'a CementType> {
        self.cements.iter().filter_map(|&index| self.job.materials()[index].cement_type())
    }

    pub fn family(&self) -> CementFamily {
        self.cement_types().map(|each| each.family).max().unwrap_or(CementFamily::Portland)
    }
}
