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
    /// The path of a table of today's recipes, or "book", to check and to redesign.
    pub audit: Option<String>,
    /// A list of products, each with its recipe and its selling price.
    pub catalogue: Option<CatalogueSpec>,
    /// Today's recipes, each redesigned within `limits.change`: true for the book's, or the path of a table.
    #[serde(deserialize_with = "revise")]
    #[schemars(extend("type" = ["object", "string", "boolean", "null"]), with = "Value")]
    pub revise: Option<ReviseSpec>,
    /// The % of change in each step from the spec's `recipe` to the optimum.
    pub path: Option<f64>,
    /// The powders and aggregates to keep.
    pub stock: Option<StockSpec>,
    /// The price at which each material that is left out would earn its place.
    pub offers: Option<StockSpec>,
}

/// Today's recipes, and what is worth a change.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct ReviseSpec {
    /// The path of a table, or a list of tables. The default is the book's recipes.
    pub recipes: Value,
    /// On one m³. The default is 0.5 % of the recipe's cost.
    pub least_saving: Option<f64>,
    /// On a recipe's volume.
    pub least_saving_a_year: Option<f64>,
    /// By the id of a material that goes, the one that takes its place.
    pub replace: IndexMap<String, String>,
}

fn revise<'de, D: serde::Deserializer<'de>>(source: D) -> Result<Option<ReviseSpec>, D::Error> {
    match Value::deserialize(source)? {
        Value::Null | Value::Bool(false) => Ok(None),
        keys @ Value::Object(_) => {
            ReviseSpec::deserialize(keys).map(Some).map_err(serde::de::Error::custom)
        }
        recipes => Ok(Some(ReviseSpec { recipes, ..ReviseSpec::default() })),
    }
}

/// A plant's room, and the products that it makes.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct StockSpec {
    /// The most powders. The default is no limit.
    pub silos: Option<usize>,
    /// The most aggregates. The default is no limit.
    pub bins: Option<usize>,
    /// The path of a table, or a list of tables: a `name`, a `volume` in m³, and spec keys. The default is the book's.
    pub products: Value,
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
