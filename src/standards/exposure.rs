//! What one exposure class, or one designated concrete, asks.

use indexmap::IndexMap;
use serde::Deserialize;

use crate::concrete::{Ingredient, StrengthClass};
use crate::error::{Result, ensure, ensure_at_most, within};

const MOST_WAYS: usize = 100;

/// The least and the most of some additions together, in % of the binder, counting what a blended cement holds.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ShareCap {
    pub of: Vec<Ingredient>,
    pub min: Option<f64>,
    pub max: Option<f64>,
}

impl ShareCap {
    pub fn validate(&self, key: &str) -> Result<()> {
        ensure!(self.min.or(self.max).is_some(), key, "expected a `min` or a `max`");
        within(key, self.max, 0.0..=100.0)?;
        within(key, self.min, 0.0..=self.max.unwrap_or(100.0))
    }
}

/// % of air by the largest aggregate: pairs of a size in mm and the air from that size up.
pub type AirBySize = Vec<(f64, f64)>;

/// One way to meet a class: limits that hold from a cover up, for some combinations.
#[derive(Clone, Debug, PartialEq, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Way {
    /// mm.
    pub cover: Option<f64>,
    /// None stands for any binder.
    pub combinations: Vec<String>,
    pub class: Option<StrengthClass>,
    pub water_cement: Option<f64>,
    pub cement: Option<f64>,
}

/// A way that is open to a job, for one combination.
#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    /// Empty for any binder.
    pub combination: String,
    pub shares: Vec<ShareCap>,
    pub way: Way,
}

#[derive(Clone, Debug, PartialEq, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Exposure {
    pub water_cement: Option<f64>,
    /// One class, or the same class in several spellings.
    #[serde(deserialize_with = "crate::text::one_or_many")]
    pub class: Vec<StrengthClass>,
    /// In its place where another exposure makes the concrete air-entrained.
    pub class_with_air: Option<StrengthClass>,
    /// The most cement, below high strength.
    pub most_cement: Option<f64>,
    /// % of the binder.
    pub chloride: Option<f64>,
    /// Additions that do not count as cement here.
    pub no_credit: Vec<Ingredient>,
    /// The least cement with additions counted, and the least cement by itself.
    pub cement: Option<f64>,
    pub cement_alone: Option<f64>,
    pub least_air: AirBySize,
    pub target_air: AirBySize,
    /// 1 for moderate and 2 for high resistance of the cement to sulfates.
    pub sulfate_resistance: u8,
    pub shares: Vec<ShareCap>,
    /// A recipe must also meet one of these.
    pub ways: Vec<Way>,
    /// Those that are open at a job's cover.
    #[serde(skip)]
    pub routes: Vec<Route>,
    /// Another class, without which its figures are not whole.
    pub with: Option<String>,
    /// Whether it names a whole concrete, so that a job needs no class beside it.
    pub designated: bool,
    /// Whether any of its figures has no source.
    pub unverified: bool,
    /// What the class asks that a recipe cannot show.
    pub note: Option<String>,
    /// The limits in place of these for concrete without reinforcement, and for prestressed concrete.
    pub plain: Option<Box<Exposure>>,
    pub prestressed: Option<Box<Exposure>>,
    /// The standard, edition and clause that the limits come from.
    pub source: String,
}

impl Exposure {
    pub fn variants(&self) -> impl Iterator<Item = &Self> {
        [Some(self), self.plain.as_deref(), self.prestressed.as_deref()].into_iter().flatten()
    }

    /// With the routes at a cover: for each combination, the way that asks for the most cover that there is.
    /// Otherwise the least cover that has any. A cover that decides nothing need not be given.
    pub fn at_cover(
        &self,
        cover: Option<f64>,
        combinations: &IndexMap<String, Vec<ShareCap>>,
    ) -> std::result::Result<Self, f64> {
        let least =
            self.ways.iter().map(|way| way.cover.unwrap_or(0.0)).reduce(f64::min).unwrap_or(0.0);
        let decides = self.ways.iter().any(|way| way.cover > Some(least));
        let cover =
            cover.or((!decides).then_some(least)).filter(|&cover| cover >= least).ok_or(least)?;
        let mut open =
            Vec::from_iter(self.ways.iter().filter(|way| way.cover.is_none_or(|own| own <= cover)));
        open.sort_by(|a, b| a.cover.unwrap_or(0.0).total_cmp(&b.cover.unwrap_or(0.0)));
        let mut ways = IndexMap::new();
        for way in open {
            let any = way.combinations.is_empty().then_some("");
            ways.extend(
                way.combinations.iter().map(String::as_str).chain(any).map(|name| (name, way)),
            );
        }
        let route = |(name, way): (&str, &Way)| Route {
            combination: name.to_owned(),
            shares: combinations.get(name).cloned().unwrap_or_default(),
            way: way.clone(),
        };
        Ok(Self { routes: ways.into_iter().map(route).collect(), ..self.clone() })
    }

    /// Whether some other classes ask for at least as low a w/c and as much cement.
    pub fn is_met_by_any<'a>(&self, mut others: impl Iterator<Item = &'a Self>) -> bool {
        let is_plain =
            self.routes.is_empty() && self.shares.is_empty() && self.sulfate_resistance == 0;
        let is_as_strict = |other: &Self| {
            self.water_cement
                .is_none_or(|own| other.water_cement.is_some_and(|theirs| theirs <= own))
                && self.cement <= other.cement
        };
        is_plain && self.water_cement.or(self.cement).is_none()
            || others.any(|other| other.source == self.source || is_plain && is_as_strict(other))
    }

    pub fn validate(&self) -> Result<()> {
        ensure_at_most("ways", self.ways.len(), MOST_WAYS)?;
        let of_ways = self.ways.iter().map(|way| (way.water_cement, way.cement, way.cover));
        for (water_cement, cement, cover) in of_ways.chain([(self.water_cement, self.cement, None)])
        {
            within("water_cement", water_cement, 0.2..=1.5)?;
            within("cement", cement, 0.0..=800.0)?;
            within("ways.cover", cover, 0.0..=300.0)?;
        }
        within("cement_alone", self.cement_alone, 0.0..=800.0)?;
        within("most_cement", self.most_cement, 100.0..=1000.0)?;
        within("chloride", self.chloride, 0.0..=10.0)?;
        for (key, table) in [("least_air", &self.least_air), ("target_air", &self.target_air)] {
            ensure!(table.is_sorted_by(|a, b| a.0 < b.0), key, "expected rising sizes");
            table.iter().try_for_each(|entry| within(key, Some(entry.1), 1.0..=10.0))?;
        }
        self.shares.iter().try_for_each(|share| share.validate("shares"))
    }
}
