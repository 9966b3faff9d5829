//! Recipes for a batching computer, as a template sees them.

use indexmap::IndexMap;
use serde::Serialize;

use crate::book::Recipe;
use crate::concrete::{Kind, Material};
use crate::design::{Design, Line};
use crate::error::{Error, Result};
use crate::units::{
    Dimension, LITRES_PER_FLUID_OUNCE, LITRES_PER_GALLON, M3_PER_YD3, Units, rounded,
};

/// A text that is not known is empty.
#[derive(Clone, Debug, Serialize)]
pub struct BatchRecipe {
    code: String,
    revision: usize,
    from: String,
    class: String,
    exposure: String,
    consistency: String,
    status: String,
    lines: Vec<BatchLine>,
    /// The same by id.
    materials: IndexMap<String, BatchLine>,
}

/// In a cubic metre or a cubic yard, with the aggregates saturated surface-dry.
#[derive(Clone, Debug, Serialize)]
struct BatchLine {
    id: String,
    /// The item's code, or else its id.
    code: String,
    name: String,
    kind: Kind,
    kg: f64,
    litres: f64,
    lb: f64,
    gal: f64,
    oz: f64,
}

impl BatchLine {
    fn new(id: &str, code: Option<&String>, name: &str, kind: Kind, kg: f64, litres: f64) -> Self {
        let [kg, litres, lb, gal, oz] = [
            kg,
            litres,
            kg / Dimension::Content.size(Units::Us),
            litres * M3_PER_YD3 / LITRES_PER_GALLON,
            litres * M3_PER_YD3 / LITRES_PER_FLUID_OUNCE,
        ]
        .map(|amount| rounded(amount, 4));
        let code = code.map_or(id, String::as_str).to_owned();
        Self { id: id.to_owned(), code, name: name.to_owned(), kind, kg, litres, lb, gal, oz }
    }
}

impl BatchRecipe {
    fn new(recipe: &Recipe, lines: Vec<BatchLine>) -> Self {
        let Recipe { code, revision, from, class, exposure, consistency, status, .. } =
            recipe.clone();
        Self {
            code,
            revision,
            from: from.map(|day| day.to_string()).unwrap_or_default(),
            class: class.unwrap_or_default(),
            exposure: exposure.unwrap_or_default(),
            consistency: consistency.map(|class| class.to_string()).unwrap_or_default(),
            status: status.unwrap_or_default(),
            materials: lines.iter().map(|line| (line.id.clone(), line.clone())).collect(),
            lines,
        }
    }

    /// # Errors
    /// The plant lacks one of its materials.
    pub fn of_revision(recipe: &Recipe, plant: &[Material]) -> Result<Self> {
        let line = |(id, &kg): (&String, &f64)| {
            let lacking = || {
                Error::invalid(
                    format_args!("materials.{id}"),
                    format!("the recipe {} has this, and the plant does not", recipe.code),
                )
            };
            let own = plant.iter().find(|material| material.id == *id).ok_or_else(lacking)?;
            Ok(BatchLine::new(
                id,
                own.code.as_ref(),
                own.label(),
                own.kind,
                kg,
                kg * own.litres_per_kg(),
            ))
        };
        Ok(Self::new(recipe, recipe.recipe.iter().map(line).collect::<Result<_>>()?))
    }

    /// It has revision 0, since no book holds it.
    pub fn of_design(code: String, design: &Design) -> Self {
        let recipe = Recipe {
            code,
            class: design.job.class.map(|class| class.to_string()),
            exposure: Some(design.job.exposure.join(" + ")),
            consistency: Some(design.job.consistency),
            status: Some(design.standing().to_owned()),
            ..Recipe::default()
        };
        let line = |Line { id, code, name, kind, kg, litres, .. }: &Line| {
            BatchLine::new(id, code.as_ref(), name, *kind, *kg, *litres)
        };
        Self::new(&recipe, design.recipe.iter().map(line).collect())
    }
}
