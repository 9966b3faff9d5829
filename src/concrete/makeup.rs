//! What a material is, apart from its name and its price.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::material::{Kind, Material, Properties, Recycled, Shape};

/// What a material is. When any of this changes it is another material, and the results of the old
/// one are no evidence for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Makeup {
    /// Its kind.
    pub kind: Kind,
    /// A cement's type, as it is written.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub cement_type: Option<String>,
    /// A cement's strength class, if it is stated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class: Option<f64>,
    /// The works or the quarry that it comes from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// An aggregate's size D, in mm.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<f64>,
    /// The shape of an aggregate's grains.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shape: Option<Shape>,
    /// An aggregate's type, if it is recycled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recycled: Option<Recycled>,
}

impl Material {
    pub fn makeup(&self) -> Makeup {
        let aggregate = self.aggregate();
        Makeup {
            kind: self.kind,
            cement_type: self.cement_type().map(ToString::to_string),
            class: match self.properties {
                Properties::Cement { class, is_class_stated: true, .. } => Some(class),
                _ => None,
            },
            source: self.source.clone(),
            size: aggregate.map(|aggregate| aggregate.grading.size()),
            shape: aggregate.map(|aggregate| aggregate.shape),
            recycled: aggregate.and_then(|aggregate| aggregate.recycled),
        }
    }
}
