//! The plant layer for strength: a Bayesian linear correction φ · β on a formula.

mod layer;
mod recipe;
mod terms;

pub use layer::{Growth, MOST_RECIPES, PlantLayer, Summary, TestedRecipe, scatter_base};
pub use recipe::{Circumstances, Recipe};
pub use terms::{Coordinate, KNOTS, Term, features, top_features};
