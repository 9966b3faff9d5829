//! A standard's rules on materials that cut across its exposure classes. Each names its source.

use indexmap::IndexMap;
use serde::Deserialize;

use crate::concrete::{CementFamily, CementType, Recycled, StrengthClass};
use crate::text::fold;

/// Whether one of `names`, such as `XF` or `XF2`, is the start of an exposure class's name.
pub fn covers(names: &[String], exposure: &str) -> bool {
    names.iter().any(|name| fold(exposure).starts_with(&fold(name)))
}

/// A figure by cement. A key is a type, or one of the families `CEM I`, `CEM II/A` and `other`, which
/// take in their ASTM and Indian equivalents. The first key that fits counts.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "IndexMap<String, f64>")]
pub struct ByCement(Vec<(Cements, f64)>);

#[derive(Clone, Debug)]
enum Cements {
    Family(CementFamily),
    Type(CementType),
}

impl TryFrom<IndexMap<String, f64>> for ByCement {
    type Error = String;

    fn try_from(table: IndexMap<String, f64>) -> std::result::Result<Self, String> {
        let entry = |(key, figure): (String, f64)| {
            let cements = match fold(&key).as_str() {
                "cemi" => Cements::Family(CementFamily::Portland),
                "cemii/a" => Cements::Family(CementFamily::LightlyBlended),
                "other" => Cements::Family(CementFamily::Blended),
                _ => Cements::Type(key.parse()?),
            };
            match (0.0..=4.0).contains(&figure) {
                true => Ok((cements, figure)),
                false => Err(format!("expected 0 to 4 for `{key}`, found {figure}")),
            }
        };
        table.into_iter().map(entry).collect::<std::result::Result<_, _>>().map(Self)
    }
}

impl ByCement {
    /// The least figure of these cements. One that no key fits has zero.
    pub fn least_of<'a>(&self, cements: impl Iterator<Item = &'a CementType>) -> f64 {
        let figure = |cement: &CementType| {
            let fitting = self.0.iter().find(|(cements, _)| match cements {
                Cements::Family(family) => cement.family == *family,
                Cements::Type(pattern) => cement.is_a(pattern),
            });
            fitting.map_or(0.0, |entry| entry.1)
        };
        cements.map(figure).reduce(f64::min).unwrap_or(0.0)
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RecycledRule {
    pub source: String,
    /// Whether the shares are of all the aggregate's volume, and not of the coarse aggregate's mass.
    #[serde(default)]
    pub by_volume: bool,
    /// The most of types A and B in %, by the start of an exposure's name. Other classes take none.
    pub shares: IndexMap<String, [f64; 2]>,
    /// The highest class for each type.
    #[serde(default)]
    pub up_to: IndexMap<Recycled, StrengthClass>,
}

impl RecycledRule {
    /// The most of a type in an exposure class.
    pub fn share(&self, exposure: &str, kind: Recycled) -> f64 {
        let row = self.shares.iter().find(|(name, _)| covers(std::slice::from_ref(name), exposure));
        row.map_or(0.0, |(_, shares)| shares[kind as usize])
    }
}

/// Fly ash in place of a cement that resists sulfates.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AshForSulfates {
    pub source: String,
    /// In mg/L of the attacking water.
    pub most_sulfate: f64,
    /// The least share of the binder. A cement that is not named cannot be made to resist so.
    pub least_share: ByCement,
}

/// The most chloride, in % of the cement with the additions that count.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChlorideRule {
    pub source: String,
    pub plain: Option<f64>,
    pub reinforced: Option<f64>,
    pub prestressed: Option<f64>,
}

/// Cements that some exposure classes do not allow.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CementUse {
    pub source: String,
    pub types: Vec<CementType>,
    /// The only classes that allow them, or the classes that do not.
    #[serde(default)]
    only: Vec<String>,
    #[serde(default)]
    never: Vec<String>,
}

impl CementUse {
    pub fn bars(&self, cement: &CementType, exposure: &str) -> bool {
        let is_outside =
            !self.only.is_empty() && !covers(&self.only, exposure) || covers(&self.never, exposure);
        is_outside && !cement.is_approved && self.types.iter().any(|pattern| cement.is_a(pattern))
    }
}

/// The most fines in kg/m³: `base`, and a kilogram more for each of cement over `from_cement` and for
/// each of the first `pozzolan` of ash and fume, up to `most`. The first rule that fits a job counts.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FinesRule {
    pub source: String,
    /// It fits from this class up, and in these exposures; left out, in all.
    pub from_class: Option<StrengthClass>,
    #[serde(default)]
    pub exposures: Vec<String>,
    pub most: f64,
    pub base: Option<f64>,
    #[serde(default)]
    pub from_cement: f64,
    #[serde(default)]
    pub pozzolan: f64,
    /// Added to every figure with aggregate of 8 mm.
    #[serde(default)]
    pub fine_grained: f64,
}

/// How additions may be combined.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AdditionRule {
    pub source: String,
    /// % of the cement.
    pub most_fume: Option<f64>,
    /// With silica fume, ash + 3 × fume is at most this share of the cement.
    pub ash_with_fume: Option<ByCement>,
    /// Whether slag shuts out ash and fume.
    #[serde(default)]
    pub slag_alone: bool,
}

/// What goes with the exposures' least air, in % of the volume.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AirRule {
    /// Added from flow class F4 on.
    pub when_flowing: f64,
    /// The most air lies this far above the least.
    pub range: f64,
}
