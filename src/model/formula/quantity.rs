//! Sums and ratios of ingredients: what a network takes in, and what its domain bounds.

use serde::{Deserialize, Serialize};

use crate::concrete::{Ingredient, Mix, TestResult};
use crate::error::{Result, ensure, ensure_at_most};
use crate::statistics::range;

/// The sum of `of`, divided by the sum of `over` if that is not empty.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Quantity {
    pub name: String,
    pub of: Vec<Ingredient>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub over: Vec<Ingredient>,
}

impl Quantity {
    pub fn new(name: &str, of: &[Ingredient], over: &[Ingredient]) -> Self {
        Self { name: name.to_owned(), of: of.to_vec(), over: over.to_vec() }
    }

    pub fn mass(ingredient: Ingredient) -> Self {
        Self::new(ingredient.name(), &[ingredient], &[])
    }

    pub fn validate(&self) -> Result<()> {
        ensure!(!self.of.is_empty(), "of", "expected at least one ingredient");
        ensure_at_most("of", self.of.len(), Ingredient::ALL.len())?;
        ensure_at_most("over", self.over.len(), Ingredient::ALL.len())
    }

    pub fn value(&self, mix: &Mix) -> f64 {
        mix.total(&self.of) / if self.over.is_empty() { 1.0 } else { mix.total(&self.over) }
    }

    pub fn range(&self, results: &[TestResult]) -> (f64, f64) {
        range(results.iter().map(|result| self.value(&result.mix)))
    }
}
