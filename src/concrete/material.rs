//! A material in stock, validated and in SI.

use super::cement::CementType;
use super::grading::Grading;
use super::mix::{Ingredient, Mix};
use super::powder::PowderKind;
use crate::text::named;

/// Strength models and water indices assume aggregate of this density, in kg/m³.
pub const USUAL_AGGREGATE_DENSITY: f64 = 2650.0;

named! {
    /// What a material is.
    Kind, "kind" {
        /// A recipe uses one cement, unless the job allows a blend.
        Cement = "cement",
        /// Fly ash.
        FlyAsh = "fly_ash",
        /// Ground granulated blast-furnace slag.
        Slag = "slag",
        /// Silica fume.
        SilicaFume = "silica_fume",
        /// Natural pozzolan, such as trass or pumice.
        Pozzolan = "pozzolan",
        /// Common clay that was calcined.
        CalcinedClay = "calcined_clay",
        /// Pure calcined kaolin.
        Metakaolin = "metakaolin",
        /// A nearly inert powder, such as limestone.
        Filler = "filler",
        /// Mixing water.
        Water = "water",
        /// Fine aggregate.
        Sand = "sand",
        /// Gravel or crushed stone.
        Coarse = "coarse",
        /// A plasticiser or superplasticiser.
        WaterReducer = "water_reducer",
        /// Used only where the job needs entrained air.
        AirEntrainer = "air_entrainer",
        /// Fibres, pigment or retarder, at a fixed amount.
        Other = "other",
    }
}

named! {
    /// The shape of an aggregate's grains.
    Shape, "shape" {
        /// Natural sand and gravel.
        Rounded = "rounded",
        /// Crushed stone, which needs more water.
        Crushed = "crushed",
    }
}

named! {
    /// The types of recycled aggregate in EN 206, Annex E.
    Recycled, "type of recycled aggregate" {
        /// At least 90 % crushed concrete.
        A = "A",
        /// At least 50 % crushed concrete, with up to 30 % masonry.
        B = "B",
    }
}

impl Recycled {
    /// What a name such as `Recycled 4/16 type B` or `RC-Splitt` says.
    pub(crate) fn in_name(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        let words = Vec::from_iter(name.split(|c: char| !c.is_alphanumeric()));
        let stems = ["recycl", "rezykl", "recicl", "ricicl"];
        let says_so = words.iter().any(|word| {
            ["rc", "rca", "rcm"].contains(word) || stems.iter().any(|stem| word.contains(stem))
        }) || name.contains("crushed concrete");
        let is_mixed =
            words.array_windows().any(|pair| matches!(pair, ["type" | "typ", "b" | "2"]))
                || words.iter().any(|word| ["mixed", "masonry", "brick", "rcm"].contains(word));
        says_so.then_some(if is_mixed { Self::B } else { Self::A })
    }
}

impl Kind {
    /// The ingredient that it is, unless that depends on its grading or models do not know it.
    pub(crate) fn ingredient(self) -> Option<Ingredient> {
        Some(match self {
            Self::Cement => Ingredient::Cement,
            Self::FlyAsh => Ingredient::FlyAsh,
            Self::Slag => Ingredient::Slag,
            Self::SilicaFume => Ingredient::SilicaFume,
            Self::Pozzolan => Ingredient::Pozzolan,
            Self::CalcinedClay => Ingredient::CalcinedClay,
            Self::Metakaolin => Ingredient::Metakaolin,
            Self::Filler => Ingredient::Filler,
            Self::Water => Ingredient::Water,
            Self::WaterReducer => Ingredient::Superplasticizer,
            Self::Sand | Self::Coarse | Self::AirEntrainer | Self::Other => return None,
        })
    }

    pub(crate) fn powder(self) -> Option<&'static PowderKind> {
        PowderKind::of(self.ingredient()?)
    }

    pub(crate) fn is_binder(self) -> bool {
        self < Self::Filler
    }

    pub(crate) fn is_powder(self) -> bool {
        self <= Self::Filler
    }

    pub(crate) fn is_aggregate(self) -> bool {
        matches!(self, Self::Sand | Self::Coarse)
    }

    /// Whether it is dosed finely, where the others are weighed to whole units.
    pub(crate) fn is_admixture(self) -> bool {
        matches!(self, Self::WaterReducer | Self::AirEntrainer | Self::Other)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Aggregate {
    pub grading: Grading,
    pub shape: Shape,
    pub recycled: Option<Recycled>,
    /// As shares of the dry mass.
    pub absorption: f64,
    pub moisture: f64,
}

impl Aggregate {
    /// What to weigh today for a kilogram of saturated surface-dry aggregate.
    pub fn as_weighed(&self) -> f64 {
        (1.0 + self.moisture) / (1.0 + self.absorption)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dose {
    /// kg/m³.
    Mass(f64),
    /// % of the binder.
    OfBinder(f64),
    /// An entrainer's that the spec does not state.
    Typical,
}

impl Dose {
    /// In % of the binder, unless it is a mass.
    pub fn of_binder(self) -> Option<f64> {
        match self {
            Self::Mass(_) => None,
            Self::OfBinder(percent) => Some(percent),
            Self::Typical => Some(0.2),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Properties {
    Plain,
    Cement {
        class: f64,
        /// Whether the spec states the class, or it is only assumed.
        is_class_stated: bool,
        /// The 28-day strength on its certificate, in MPa.
        certificate: Option<f64>,
        cement_type: CementType,
    },
    /// Fly ash of ASTM's Class C.
    HighCalciumAsh,
    Aggregate(Aggregate),
    /// All in %: the most of the binder, the water saved at that dose, and the solids.
    Reducer {
        max_dose: f64,
        water_reduction: f64,
        solids: f64,
    },
    Dosed(Dose),
}

/// The unit that a material is stocked in: as stated, or else that of its price.
#[derive(Clone, Debug, PartialEq)]
pub struct StockUnit {
    pub kg: f64,
    pub name: String,
    pub is_stated: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    pub id: String,
    pub name: Option<String>,
    pub code: Option<String>,
    pub source: Option<String>,
    pub co2_source: Option<String>,
    pub kind: Kind,
    pub density: f64,
    /// For a kilogram.
    pub price: f64,
    pub co2: Option<f64>,
    /// The part of that which its haulage to the works makes.
    pub co2_of_transport: Option<f64>,
    /// The kilograms that the spec's own price is for.
    pub kg_priced: f64,
    pub stock_unit: StockUnit,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub least: Option<f64>,
    /// Whether a job must ask for it, and whether this one does not.
    pub is_optional: bool,
    pub is_withheld: bool,
    pub water_demand: Option<f64>,
    /// % of its mass. Alkali is as Na₂O equivalent.
    pub chloride: Option<f64>,
    pub alkali: Option<f64>,
    /// The % of an admixture or of wash water that is not water. A reducer has its own.
    pub solids: Option<f64>,
    /// For an ash, whether a test has shown that it does no harm against sulfates.
    pub is_sulfate_tested: bool,
    /// What every job that may use it is warned of.
    pub caution: Option<String>,
    pub properties: Properties,
}

impl Material {
    pub fn label(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.id)
    }

    pub fn litres_per_kg(&self) -> f64 {
        1000.0 / self.density
    }

    pub fn aggregate(&self) -> Option<&Aggregate> {
        match &self.properties {
            Properties::Aggregate(aggregate) => Some(aggregate),
            _ => None,
        }
    }

    /// An aggregate's nominal largest size in mm. Zero for other materials.
    pub fn size(&self) -> f64 {
        self.aggregate().map_or(0.0, |aggregate| aggregate.grading.size())
    }

    pub fn cement_type(&self) -> Option<&CementType> {
        match &self.properties {
            Properties::Cement { cement_type, .. } => Some(cement_type),
            _ => None,
        }
    }

    /// Whether the job is as if the plant did not have it.
    pub fn is_removed(&self) -> bool {
        self.max == Some(0.0) || self.is_withheld
    }

    pub fn is_forced(&self) -> bool {
        self.min > Some(0.0) && !self.is_withheld
    }

    /// Whether it is a cement that entrains air.
    pub fn entrains_air(&self) -> bool {
        self.cement_type().is_some_and(|cement_type| cement_type.entrains_air)
    }

    /// The % of the water that a reducer saves at its largest dose.
    pub fn water_reduction(&self) -> Option<f64> {
        match self.properties {
            Properties::Reducer { water_reduction, .. } => Some(water_reduction),
            _ => None,
        }
    }

    /// The doses, in % of the binder, at which it can still be doing what the stated one does.
    /// An entrainer's is set by trial, and varies widely with the ash and the weather.
    pub fn credible_dose(&self) -> Option<[f64; 2]> {
        let factor = if self.kind == Kind::AirEntrainer { 3.0 } else { 2.0 };
        match self.properties {
            Properties::Dosed(Dose::OfBinder(dose)) => Some([dose / factor, dose * factor]),
            Properties::Dosed(Dose::Typical) => Some([0.005, 1.0]),
            _ => None,
        }
    }

    /// Its id, code and name.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        [Some(&self.id), self.code.as_ref(), self.name.as_ref()]
            .into_iter()
            .flatten()
            .map(String::as_str)
    }

    /// Whether it is a cement below the usual class.
    pub fn is_weak_cement(&self) -> bool {
        matches!(self.properties, Properties::Cement { class, .. } if class < super::USUAL_CEMENT_CLASS)
    }

    pub fn is_high_calcium_ash(&self) -> bool {
        matches!(self.properties, Properties::HighCalciumAsh)
    }

    pub fn is_recycled(&self) -> bool {
        self.aggregate().is_some_and(|aggregate| aggregate.recycled.is_some())
    }

    /// The share of an aggregate that passes a sieve. Zero for other materials.
    pub fn passing(&self, sieve: f64) -> f64 {
        self.aggregate().map_or(0.0, |aggregate| aggregate.grading.passing(sieve) / 100.0)
    }

    /// The share that counts as water in the water/cement ratio.
    pub fn water_share(&self) -> f64 {
        match self.properties {
            Properties::Reducer { solids, .. } => 1.0 - solids / 100.0,
            _ => self
                .solids
                .map_or(f64::from(self.kind == Kind::Water), |solids| 1.0 - solids / 100.0),
        }
    }

    /// The share that is powder, or as fine as a sieve.
    pub fn fines(&self, sieve: f64) -> f64 {
        match self.kind {
            Kind::Water => 1.0 - self.water_share(),
            _ => f64::from(self.kind.is_powder()) + self.passing(sieve),
        }
    }

    /// A kilogram of it, as seen by a model that `knows` some ingredients. A powder that the model
    /// has not seen earns no strength: it is taken for sand of its volume.
    pub fn as_mix(&self, knows: impl Fn(Ingredient) -> bool) -> Mix {
        let by_volume = USUAL_AGGREGATE_DENSITY / self.density;
        let mut mix = Mix::from_iter([(Ingredient::Water, self.water_share())]);
        match self.kind.ingredient() {
            Some(Ingredient::Water) => {}
            Some(ingredient) if knows(ingredient) => mix[ingredient] = 1.0,
            _ if self.kind.is_powder() => mix[Ingredient::FineAggregate] = by_volume,
            _ if self.is_recycled() && knows(Ingredient::RecycledAggregate) => {
                mix[Ingredient::RecycledAggregate] = by_volume;
            }
            _ if self.kind.is_aggregate() => {
                mix[Ingredient::FineAggregate] = by_volume * self.passing(2.0);
                mix[Ingredient::CoarseAggregate] = by_volume - mix[Ingredient::FineAggregate];
            }
            _ => {}
        }
        mix
    }
}

/// A size counts as a recipe's largest only if this % of the aggregate is of that size or above.
pub const REAL_SHARE: f64 = 20.0;
/// The size that stands in where there is no aggregate at all, in mm.
pub const USUAL_SIZE: f64 = 16.0;

/// The largest size of a recipe, in mm.
pub fn largest_size<'a>(masses: impl Iterator<Item = (&'a Material, f64)> + Clone) -> f64 {
    let aggregates = masses.filter(|(material, kg)| material.kind.is_aggregate() && *kg > 0.0);
    let from = |size: f64| {
        aggregates.clone().filter(|(each, _)| each.size() >= size).map(|(_, kg)| kg).sum::<f64>()
    };
    let least = (REAL_SHARE / 100.0 - 1e-12) * from(0.0);
    let real = aggregates.clone().map(|(each, _)| each.size()).filter(|&size| from(size) >= least);
    real.reduce(f64::max).unwrap_or(USUAL_SIZE)
}
