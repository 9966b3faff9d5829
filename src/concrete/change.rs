//! How far one recipe lies from another.

use super::material::{Kind, Material};

/// A tenth of the admixtures' dose counts as 1 % of another group, and none as this many kg/m³.
const ADMIXTURE_WEIGHT: f64 = 0.1;
const LEAST_MASS: f64 = 2.0;

/// Materials whose changes are added up, as a share of their mass together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeGroup {
    Powders,
    Water,
    Aggregates,
    Admixtures,
}

impl ChangeGroup {
    /// Those that a limit of change holds for.
    pub const LIMITED: [Self; 3] = [Self::Powders, Self::Water, Self::Aggregates];

    pub fn of(kind: Kind) -> Self {
        match kind {
            Kind::Water => Self::Water,
            _ if kind.is_powder() => Self::Powders,
            _ if kind.is_aggregate() => Self::Aggregates,
            _ => Self::Admixtures,
        }
    }

    /// The % of change that a kilogram of each material is, in a recipe.
    pub fn weights(materials: &[Material], recipe: &[f64]) -> Vec<f64> {
        let mut masses = [0.0; 4];
        materials
            .iter()
            .zip(recipe)
            .for_each(|(each, kg)| masses[Self::of(each.kind) as usize] += kg);
        let weight = |each: &Material| {
            let group = Self::of(each.kind);
            let worth = if group == Self::Admixtures { ADMIXTURE_WEIGHT } else { 1.0 };
            100.0 * worth / masses[group as usize].max(LEAST_MASS)
        };
        materials.iter().map(weight).collect()
    }

    /// The greatest change of a limited group, in %.
    pub fn greatest(materials: &[Material], from: &[f64], to: &[f64]) -> f64 {
        let (weights, mut changes) = (Self::weights(materials, from), [0.0; 4]);
        for (index, material) in materials.iter().enumerate() {
            changes[Self::of(material.kind) as usize] +=
                weights[index] * (to[index] - from[index]).abs();
        }
        Self::LIMITED.map(|group| changes[group as usize]).into_iter().fold(0.0, f64::max)
    }
}
