//! A recipe as the trade types it: masses, volumes of liquids, sacks of cement and doses.

use indexmap::IndexMap;

use super::percent_of_binder;
use super::plant::Plant;
use crate::concrete::{Dose, Kind, Material, Properties};
use crate::error::{Error, Result, ensure};
use crate::units::{Amount, Dimension, KG_PER_LB, M3_PER_YD3, Units};

const MOST_KG: f64 = 10_000.0;
const KG_PER_SACK: f64 = 94.0 * KG_PER_LB;

/// kg/m³ of each material. A US unit without a volume of concrete is for a cubic yard.
pub fn masses(
    table: &str,
    lines: &IndexMap<String, Amount>,
    plant: &Plant,
    units: Units,
) -> Result<Vec<f64>> {
    let mut masses = vec![0.0; plant.materials.len()];
    let mut doses = Vec::new();
    for (id, amount) in lines {
        let key = format!("{table}.{id}");
        let index = plant.index_of(&key, id)?;
        let material = &plant.materials[index];
        let is_dosed = material.kind.is_admixture() && amount.bare().is_none();
        let (value, most) =
            match percent_of_binder(amount, material.density).ok().filter(|_| is_dosed) {
                Some(percent) => {
                    doses.push(index);
                    (percent, 100.0)
                }
                None => (
                    mass(amount, material, units).map_err(|cause| Error::invalid(&key, cause))?,
                    MOST_KG,
                ),
            };
        let expected = Dimension::Content.show(MOST_KG, units);
        ensure!((0.0..=most).contains(&value), key, "expected 0 to {expected}, found {amount}");
        masses[index] = value;
    }
    let binders = plant.materials.iter().zip(&masses).filter(|(each, _)| each.kind.is_binder());
    let binder: f64 = binders.map(|(_, kg)| kg).sum();
    doses.into_iter().for_each(|index| masses[index] *= binder / 100.0);
    Ok(masses)
}

fn mass(amount: &Amount, material: &Material, units: Units) -> std::result::Result<f64, String> {
    let is_weighed = matches!(material.properties, Properties::Dosed(Dose::Mass(_)));
    if let Some(ounces) = amount.count_of(&["oz", "oz/yd3"]).filter(|_| is_weighed) {
        return Ok(ounces * KG_PER_LB / 16.0 / M3_PER_YD3);
    }
    let by_mass = amount.si(Dimension::Content, units);
    if material.kind == Kind::Water || material.kind.is_admixture() {
        let by_volume = |_| {
            amount.si(Dimension::Liquid, units).map(|litres| litres * material.density / 1000.0)
        };
        let expected = |_| {
            format!(
                "expected a mass, a volume such as \"4 oz\", \"31 gal\" or \"2 L\", or for an admixture a dose such as \"0.6 oz/cwt\", found `{amount}`"
            )
        };
        return by_mass.or_else(by_volume).map_err(expected);
    }
    let sacks = amount
        .count_of(&["sack", "sacks", "sk", "sacks/yd3"])
        .filter(|_| material.kind == Kind::Cement);
    sacks.map_or(by_mass, |sacks| Ok(sacks * KG_PER_SACK / M3_PER_YD3))
}
