//! A material as records know it.

use std::sync::Arc;

use serde::Serialize;

use crate::concrete::{Ingredient, Kind, Makeup, Material, Properties};

/// The mass of one material in a cubic metre.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NamedMass {
    /// The plant's id, the cement's name in the table, or the column's own name where a kind has
    /// several columns. None if the table gives the kind alone.
    pub name: Option<String>,
    /// Its kind.
    pub ingredient: Ingredient,
    /// kg/m³.
    pub kg: f64,
    /// A cement's strength class, if the table or the plant says.
    pub cement_class: Option<f64>,
    /// A cement's 28-day strength on its certificate, in MPa.
    pub certificate: Option<f64>,
    /// What it was, if it is one of the plant's materials.
    #[serde(skip)]
    pub makeup: Option<Arc<Makeup>>,
    /// Its code and its name at the plant.
    #[serde(skip)]
    pub other_names: Arc<[String]>,
}

impl NamedMass {
    /// A mass of which no more is known.
    pub fn new(name: Option<&str>, ingredient: Ingredient, kg: f64) -> Self {
        Self {
            name: name.map(str::to_owned),
            ingredient,
            kg,
            cement_class: None,
            certificate: None,
            makeup: None,
            other_names: Arc::default(),
        }
    }

    /// A plant's material with no mass. None for one that no model knows.
    pub(crate) fn of(material: &Material) -> Option<Self> {
        let makeup = material.makeup();
        Some(Self {
            cement_class: makeup.class,
            certificate: match material.properties {
                Properties::Cement { certificate, .. } => certificate,
                _ => None,
            },
            makeup: Some(makeup.into()),
            other_names: material.names().skip(1).map(str::to_owned).collect(),
            ..Self::new(Some(&material.id), ingredient_of(material)?, 0.0)
        })
    }

    /// Its name, or else that of its kind.
    pub fn id(&self) -> &str {
        self.name.as_deref().unwrap_or(self.ingredient.name())
    }

    pub(super) fn is_same_material(&self, other: &Self) -> bool {
        self.name == other.name && self.ingredient == other.ingredient
    }
}

/// The ingredient that a plant's material is. None for one that no model knows, such as a retarder.
pub fn ingredient_of(material: &Material) -> Option<Ingredient> {
    match material.kind {
        _ if material.is_recycled() => Some(Ingredient::RecycledAggregate),
        Kind::Sand => Some(Ingredient::FineAggregate),
        Kind::Coarse => Some(Ingredient::CoarseAggregate),
        other => other.ingredient(),
    }
}
