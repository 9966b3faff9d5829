//! What a design minimises.

use super::plant::Plant;
use super::schema::{Goal, ObjectiveSpec};
use crate::error::{Result, ensure, within};

#[derive(Clone, Debug)]
pub enum Objective {
    /// With currency for a tonne of CO2e.
    Cost {
        carbon_price: f64,
    },
    Co2,
    /// From the job's recipe.
    Change,
    /// A figure for a kilogram of each material, such as its price with a charge for being scarce.
    Weighted(Vec<f64>),
}

impl Objective {
    pub fn new(spec: &ObjectiveSpec, plant: &Plant) -> Result<Self> {
        let key = "objective.carbon_price";
        within(key, spec.carbon_price, 0.0..=1e10)?;
        let carbon_price = spec.carbon_price.unwrap_or(0.0);
        if spec.minimise == Some(Goal::Change) {
            ensure!(
                carbon_price == 0.0,
                key,
                "a carbon price has no effect when minimising `change`"
            );
            return Ok(Self::Change);
        }
        if spec.minimise == Some(Goal::Co2) {
            ensure!(carbon_price == 0.0, key, "a carbon price has no effect when minimising `co2`");
            return plant.require_co2("objective.minimise").map(|()| Self::Co2);
        }
        if carbon_price > 0.0 {
            plant.require_co2(key)?;
        }
        Ok(Self::Cost { carbon_price })
    }

    pub fn goal(&self) -> Goal {
        match self {
            Self::Co2 => Goal::Co2,
            Self::Change => Goal::Change,
            _ => Goal::Cost,
        }
    }

    pub fn carbon_price(&self) -> Option<f64> {
        match *self {
            Self::Cost { carbon_price } if carbon_price > 0.0 => Some(carbon_price),
            _ => None,
        }
    }

    pub(super) fn unit_costs(&self, plant: &Plant) -> Vec<f64> {
        let (money, carbon) = match self {
            Self::Cost { carbon_price } => (1.0, carbon_price / 1000.0),
            Self::Co2 => (0.0, 1.0),
            Self::Change => (1.0, 0.0),
            Self::Weighted(weights) => return weights.clone(),
        };
        let costs = plant.materials.iter();
        costs.map(|each| money * each.price + carbon * each.co2.unwrap_or(0.0)).collect()
    }
}
