//! The keys of a spec's `[study]`.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::units::Amount;

/// Many designs at once: a sweep (`vary` and `scenarios`), or one of the other kinds.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct StudySpec {
    /// Spec keys, each with a list of values or `{ from, to, step }`. Several make a grid.
    pub vary: Map<String, Value>,
    /// Named cases, each a table of spec keys: a table by name, or a list of tables with a `name`.
    pub scenarios: Option<Value>,
    /// The number of points on the front of cost against CO2e.
    pub pareto: Option<usize>,
    /// Uncertain prices.
    pub risk: Option<RiskSpec>,
    /// Products that share scarce materials.
    pub order_book: Option<OrderBookSpec>,
    /// The path of a table of today's recipes, to check and to redesign.
    pub audit: Option<String>,
    /// A list of products, each with its recipe and its selling price.
    pub catalogue: Option<CatalogueSpec>,
}

/// A list of products, each with its recipe and its selling price.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CatalogueSpec {
    /// The path of a table, or a list of tables: a `name`, and spec keys. A list of classes or of
    /// consistencies stands for a product of each.
    pub products: Value,
    /// The cost of batching one m³.
    pub production: Option<f64>,
    /// The cost of delivering one m³.
    pub haulage: Option<f64>,
    /// % of the selling price.
    pub margin: Option<f64>,
}

/// Uncertain prices.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RiskSpec {
    /// How many markets to draw. The default is 1000.
    pub samples: Option<usize>,
    /// The same seed gives the same markets. The default is 1.
    pub seed: Option<u64>,
    /// By material id, in the unit of its price.
    pub prices: IndexMap<String, PriceRange>,
}

/// `min` and `max` for an even spread, with `mode` for a triangular one; or a normal one's `std_dev`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct PriceRange {
    /// The lowest price.
    pub min: Option<f64>,
    /// The highest price.
    pub max: Option<f64>,
    /// The likeliest price.
    pub mode: Option<f64>,
    /// The default is today's price.
    pub mean: Option<f64>,
    /// The standard deviation about `mean`.
    pub std_dev: Option<f64>,
}

/// Products that share scarce materials.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OrderBookSpec {
    /// The path of a table, or a list of tables: a `name`, a `volume` in m³, and spec keys.
    pub products: Value,
    /// What is available, by material id: tonnes, or in US units short tons.
    #[serde(default)]
    pub supply: IndexMap<String, Amount>,
    /// The CO2e of all the products together, in the same unit.
    pub carbon_budget: Option<Amount>,
}
