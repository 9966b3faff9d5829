//! The keys of a spec's `[submittal]`.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::text::text_or_number;

/// What the page for the client says of who made the recipe, and for whom.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct SubmittalSpec {
    /// The firm.
    pub producer: Option<String>,
    /// The plant that batches it.
    pub works: Option<String>,
    /// The default is the spec's `id`.
    #[serde(deserialize_with = "text_or_number")]
    #[schemars(extend("type" = ["string", "integer"]))]
    pub mix_code: Option<String>,
    /// Of the recipe.
    #[serde(deserialize_with = "text_or_number")]
    #[schemars(extend("type" = ["string", "integer"]))]
    pub revision: Option<String>,
    /// Of this revision, as it is to be printed.
    pub date: Option<String>,
    /// The job that it is for.
    pub project: Option<String>,
    /// Who ordered it.
    pub client: Option<String>,
    /// What the materials' `co2` covers. The default is their manufacture alone, module A1.
    pub co2_scope: Option<String>,
}
