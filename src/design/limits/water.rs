//! The water that a recipe demands, as a function of its masses.

use super::affine::Affine;
use super::candidate::{Bend, Candidate, Hinge};
use crate::concrete::water_demand::{self, DoseCurve, USUAL_POWDER};
use crate::concrete::{Kind, air};
use crate::spec::Job;

/// No recipe has more binder than this, in kg.
const MOST_BINDER: f64 = 1500.0;

/// The demand is `gross` less the reducers' `savings`, in litres.
#[derive(Clone, Default)]
pub struct WaterDemand {
    pub gross: Affine,
    pub savings: Vec<(usize, Affine)>,
    /// What entrained air and the plant's measured slumps do to the advice on water. Air stands
    /// in for only half of the water that it saves, as a drier paste grows sticky.
    pub factor: f64,
}

/// What all the candidates of a job share: each material's litres for a kilogram.
pub struct Indices {
    of_materials: Vec<f64>,
    /// From the plant's measured slumps.
    corrections: Vec<f64>,
    curves: Vec<Option<DoseCurve>>,
}

impl Indices {
    pub fn new(job: &Job) -> Self {
        let materials = job.materials();
        Self {
            of_materials: materials
                .iter()
                .map(|each| water_demand::index(each, job.needs.wetness()))
                .collect(),
            corrections: job.model.water_factors(materials),
            curves: materials.iter().map(DoseCurve::of).collect(),
        }
    }

    pub fn hinges(&self, candidate: &Candidate<'_>) -> impl Iterator<Item = Hinge> {
        let curves = self.curves.iter().enumerate().filter(|&(index, _)| candidate.may_use(index));
        curves.filter_map(|(index, curve)| {
            let DoseCurve { knee, max_dose, .. } = (*curve)?;
            let reach = [knee, max_dose / 100.0 * MOST_BINDER];
            Some(Hinge {
                bend: Bend::Reducer(index),
                excess: candidate.mass(index).shifted(-knee),
                reach,
            })
        })
    }

    pub fn demand(&self, candidate: &Candidate<'_>) -> WaterDemand {
        let (job, materials) = (candidate.job, candidate.job.materials());
        let by_air = air::water_factor(candidate.entrained_air());
        let common = by_air * job.practice.map_or(1.0, |practice| practice.share_of_demand);
        let factor = |index: usize| common * self.corrections[index];
        // A blend goes by its thirstier cement.
        let of_cement =
            candidate.cements.iter().map(|&index| self.corrections[index]).fold(0.0, f64::max);

        let has_own_index =
            candidate.cements.iter().any(|&index| materials[index].water_demand.is_some());
        let is_stern =
            job.needs.consistency.is_textbook() || !job.model.is_network() || has_own_index;
        let relief = if is_stern { 0.0 } else { water_demand::powder_relief(job.needs.wetness()) };
        let mut gross = candidate.constant(common * of_cement * relief * USUAL_POWDER);
        let mut savings = Vec::new();
        for (index, material) in
            materials.iter().enumerate().filter(|&(index, _)| candidate.may_use(index))
        {
            let own = factor(index) * self.of_materials[index];
            if material.kind != Kind::WaterReducer {
                gross.terms[index] =
                    own - if material.kind.is_powder() { common * of_cement * relief } else { 0.0 };
                continue;
            }
            let mut saving = candidate.mass(index).times(-own);
            if let Some((curve, beyond)) =
                self.curves[index].zip(candidate.unknown_of(Bend::Reducer(index)))
            {
                saving.terms[index] = factor(index) * curve.at_first;
                saving.terms[beyond] = factor(index) * (curve.beyond - curve.at_first);
            }
            savings.push((index, saving));
        }
        WaterDemand { gross, savings, factor: (1.0 + by_air) / 2.0 * of_cement }
    }
}

impl WaterDemand {
    pub fn saving(&self) -> Affine {
        self.savings
            .iter()
            .fold(self.gross.clone().times(0.0), |total, (_, each)| total.plus(1.0, each))
    }

    pub fn net(&self) -> Affine {
        self.gross.clone().plus(-1.0, &self.saving())
    }

    /// The litres that each kilogram of a material asks for in a recipe, which add up to its demand.
    pub fn index_at(&self, candidate: &Candidate<'_>, index: usize, point: &[f64]) -> f64 {
        if let Some((_, saving)) = self.savings.iter().find(|(reducer, _)| *reducer == index) {
            return -saving.value(point) / point[index];
        }
        let is_powder = candidate.job.materials()[index].kind.is_powder();
        let powder = candidate.sum(|each| f64::from(each.kind.is_powder()));
        self.gross.terms[index]
            + if is_powder { self.gross.constant / powder.value(point) } else { 0.0 }
    }
}
