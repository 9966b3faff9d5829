//! What a material is, apart from its name and its price.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cement::MaterialType;
use super::material::{Kind, Material, Properties, Recycled, Shape};
use crate::text::fold;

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
            cement_type: self
                .cement_type()
                .map(ToString::to_string)
                .or(self.is_high_calcium_ash().then(|| MaterialType::ClassC.to_string())),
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

impl Makeup {
    /// Whether results of the one count for the other. What only one of them states is no difference.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let types =
            [self, other].map(|each| each.cement_type.as_ref().and_then(|name| name.parse().ok()));
        let is_same_type = match types {
            [Some(MaterialType::Cement(own)), Some(MaterialType::Cement(other))] => {
                own.is_same_as(&other)
            }
            [own, other] => own == other,
        };
        let sources = self.source.as_ref().zip(other.source.as_ref());
        is_same_type
            && (self.kind, self.shape, self.recycled) == (other.kind, other.shape, other.recycled)
            && self.class.zip(other.class).is_none_or(|(own, other)| own == other)
            && sources.is_none_or(|(own, other)| fold(own) == fold(other))
            // A sand's nominal size moves by a whole sieve with a small change of its grading.
            && (self.kind == Kind::Sand || self.is_of_size(other))
    }

    /// Whether two aggregates are of one size, as 19 and 22.4 mm are.
    pub(crate) fn is_of_size(&self, other: &Self) -> bool {
        self.size.zip(other.size).is_none_or(|(own, other)| (own / other).ln().abs() < 0.2)
    }
}
