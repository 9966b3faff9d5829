//! The keys of a spec, as Rust types. Each field's documentation is also its JSON Schema's.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::assurance::Assurance;
use crate::concrete::envelope::Curve;
use crate::concrete::{Consistency, Kind, MaterialType, Recycled, Shape, Specimen, StrengthClass};
use crate::text::{named, number, numbers, one_or_many, text_or_number};
use crate::units::{Amount, KG_PER_LB, LITRES_PER_GALLON, Units, days};

/// A job to design for, with the same keys as a spec file.
///
/// ```
/// use mixwright::{Consistency, Job, Spec, Verdict};
///
/// let mut spec = Spec::default();
/// spec.concrete.class = "C30/37".parse().ok();
/// spec.concrete.exposure = vec!["XC4".into()];
/// spec.concrete.consistency = Some(Consistency::S3);
/// assert_eq!(Job::new(spec)?.design()?.status, Verdict::Optimal);
/// # Ok::<(), mixwright::Error>(())
/// ```
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[schemars(description = "A mixwright spec: a job, and the materials to make it from.")]
pub struct Spec {
    /// A label.
    pub name: Option<String>,
    /// A label for the prices.
    pub currency: Option<String>,
    /// Anything; it is echoed in the result.
    pub id: Option<Value>,
    /// The units of bare numbers, and of the printed report.
    pub units: Option<Units>,
    /// A model's name or file. The default is the book's calibration, or else `builtin`.
    pub model: Option<String>,
    /// Leave out the reasons (prices of limits, entry prices, comparisons), which is faster.
    pub brief: bool,
    /// Show Bolomey's recipe and the nearest published mixes in a terminal too.
    pub details: bool,
    /// The plant's own energy for a volume of concrete (module A3): kg of CO2e for a m³, or in US units a yd³.
    pub works_co2: Option<Amount>,
    /// What the concrete must be.
    pub concrete: ConcreteSpec,
    /// What to minimise.
    pub objective: ObjectiveSpec,
    /// Limits by name, on top of the standard's and in place of the default advice.
    pub limits: IndexMap<String, LimitSpec>,
    /// An envelope for the blend of aggregates.
    pub grading: GradingSpec,
    /// The materials by id, or in a spec file the path of a file that holds them. The default is
    /// the sample plant.
    #[schemars(extend("type" = ["object", "string"]))]
    pub materials: Option<IndexMap<String, MaterialSpec>>,
    /// The path of an ERP's price list. It sets the price of each material whose `code` it has.
    pub prices: Option<String>,
    /// The path of the plant's book. A job has that of its file of materials.
    pub book: Option<String>,
    /// An existing recipe: kg/m³ by material id, or in a spec file the code of one in the book.
    #[schemars(extend("type" = ["object", "string", "null"]))]
    pub recipe: Option<IndexMap<String, Amount>>,
    /// A recipe whose mean strength is known, to calibrate the model to.
    pub known_mix: Option<KnownMixSpec>,
    /// What was measured on a batch of `recipe`, for `adjust`.
    pub measured: MeasuredSpec,
    /// The heading of the page for the client.
    pub submittal: super::SubmittalSpec,
    /// A batch to weigh out.
    pub batch: BatchSpec,
    /// The gap and the budgets of the search.
    pub solver: SolverSpec,
    /// Many designs at once.
    pub study: Option<super::StudySpec>,
    #[doc(hidden)]
    #[serde(skip)]
    pub origin: Origin,
}

/// What is known of the materials beyond their keys.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub(crate) material_units: Option<Units>,
    pub(crate) sample_prices: bool,
    /// The materials whose codes the price list lacks.
    pub(crate) unlisted: Vec<String>,
    /// The book, once its path is resolved.
    pub(crate) book: Option<crate::book::Book>,
    /// What the book's recipe was approved for.
    pub(crate) made_for: Option<Box<ConcreteSpec>>,
}

/// What the concrete must be.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct ConcreteSpec {
    /// The strength class. Its spelling implies the standard.
    pub class: Option<StrengthClass>,
    /// `EN 206`, `DIN 1045-2`, `ACI 318`, `IS 456`, `BS 8500`, `NEN 8005`, `Codigo Estructural`, or the path of an annex.
    pub standard: Option<String>,
    /// The standard's exposure classes.
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(extend("type" = ["array", "string"]))]
    pub exposure: Vec<String>,
    /// The default is S3.
    pub consistency: Option<Consistency>,
    /// In place of `consistency`: mm.
    pub slump: Option<Amount>,
    /// Of the fresh concrete: °C. The default is 20.
    pub temperature: Option<Amount>,
    /// The minutes from mixing to where the slump counts. The default is 0.
    #[serde(deserialize_with = "number")]
    pub haul: Option<f64>,
    /// The works that will make it, as the model's results name it. The default is the weakest.
    pub works: Option<String>,
    /// The least cover to the steel, before the allowance for deviation, for annexes that ask: mm.
    pub cover: Option<Amount>,
    /// The worst GCCA rating allowed.
    pub gcca: Option<crate::concrete::Rating>,
    /// The % of air that the plant's concrete holds without an entrainer. The default is the model's.
    #[serde(deserialize_with = "number")]
    pub entrapped_air: Option<f64>,
    /// The largest aggregate allowed: mm.
    pub max_aggregate: Option<Amount>,
    /// % of the volume. The default follows the exposure and the aggregate.
    #[serde(deserialize_with = "number")]
    pub air: Option<f64>,
    /// The days at which the class must be reached. The default is 28.
    #[serde(deserialize_with = "days")]
    pub age: Option<f64>,
    /// The plant's standard deviation: MPa. Without it, the standard's target for a plant without records holds.
    pub std_dev: Option<Amount>,
    /// The % of results that must reach the class, the model's doubt included, or "trial". The default is 95.
    pub assurance: Option<Assurance>,
    /// What it is for. Each use adds a few limits.
    #[serde(rename = "use", deserialize_with = "one_or_many")]
    #[schemars(extend("type" = ["array", "string"]))]
    pub uses: Vec<Use>,
    /// The most cements in one recipe. The default is 1.
    #[serde(deserialize_with = "number")]
    pub cements: Option<f64>,
    /// The ids of the optional materials that this job uses.
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(extend("type" = ["array", "string"]))]
    pub with: Vec<String>,
    /// The default is true.
    pub reinforced: Option<bool>,
    /// Prestressed concrete may hold less chloride. The default is false.
    pub prestressed: Option<bool>,
    /// Whether chemical attack is by sulfates, and so needs a resisting cement. The default is true.
    pub sulfates: Option<bool>,
    /// The sulfate in the attacking water, in mg/L. Up to 1500, DIN lets fly ash stand in for a resisting cement.
    pub sulfate_in_water: Option<f64>,
    /// The required mean strength outright, on the model's specimen, in place of any margin: MPa.
    pub mean_strength: Option<Amount>,
    /// False drops the default limits on placeability and additions.
    pub advice: Option<bool>,
    /// A strength at another age.
    pub second_strength: Option<SecondStrength>,
}

/// A characteristic strength at another age, such as for stripping formwork.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SecondStrength {
    /// Days, or a string such as "16 h".
    #[serde(deserialize_with = "days")]
    #[schemars(extend("type" = ["number", "string"]))]
    pub age: f64,
    /// Of the concrete until then, in °C. The default is 20.
    #[serde(default)]
    pub temperature: Option<Amount>,
    /// A class, or a strength such as "15 MPa" on cylinders or "20 MPa cube".
    pub class: StrengthClass,
}

named! {
    /// What a design minimises.
    Goal, "objective" {
        /// The cost of the materials, with their carbon at `carbon_price`.
        Cost = "cost",
        /// Their embodied CO2e.
        Co2 = "co2",
        /// The change from the spec's `recipe`.
        Change = "change",
    }
}

/// What to minimise.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct ObjectiveSpec {
    /// The default is `cost`.
    #[serde(alias = "minimize")]
    pub minimise: Option<Goal>,
    /// Currency for a tonne of CO2e.
    #[serde(deserialize_with = "number")]
    pub carbon_price: Option<f64>,
}

/// The least and the most of a named quantity.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct LimitSpec {
    /// The least.
    pub min: Option<Amount>,
    /// The most.
    pub max: Option<Amount>,
}

/// An envelope for the blend of aggregates.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct GradingSpec {
    /// A well-known envelope.
    pub envelope: Option<Curve>,
    /// How far the blend may lie to each side of Fuller's or the 0.45 power curve: %. The default is 7.
    #[serde(deserialize_with = "number")]
    pub band: Option<f64>,
    /// An envelope of your own: the least and the most % passing, by sieve.
    pub passing: IndexMap<String, [f64; 2]>,
}

/// A batch to weigh out.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct BatchSpec {
    /// The concrete to make: m³.
    pub volume: Option<Amount>,
    /// The most that the mixer takes: m³.
    pub mixer: Option<Amount>,
}

/// The gap and the budgets of the search.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct SolverSpec {
    /// The relative gap to prove. The default is 1e-4.
    #[serde(deserialize_with = "number")]
    pub gap: Option<f64>,
    /// The most nodes for one candidate. The default is two million.
    pub node_limit: Option<u64>,
    /// The most seconds for all the searches of a design.
    #[serde(deserialize_with = "number")]
    pub time_limit: Option<f64>,
}

named! {
    /// The quantity that a price is for.
    PriceUnit, "unit" {
        /// 1000 kg.
        Tonne = "t" | "tonne" | "tonnes" | "metric ton",
        /// A kilogram.
        Kilogram = "kg" | "kilogram" | "kgs",
        /// A litre of the material itself.
        Litre = "l" | "litre" | "liter" | "ltr",
        /// A cubic metre of a liquid.
        CubicMetre = "m3" | "cubic meter",
        /// A pound.
        Pound = "lb" | "pound" | "lbs",
        /// A US gallon of the material itself.
        Gallon = "gal" | "gallon",
        /// 2000 lb.
        ShortTon = "short_ton",
    }
}

impl PriceUnit {
    /// The kilograms in one, of a material of this density.
    pub(super) fn kg(self, density: f64) -> f64 {
        match self {
            Self::Tonne => 1000.0,
            Self::Kilogram => 1.0,
            Self::Litre => density / 1000.0,
            Self::CubicMetre => density,
            Self::Pound => KG_PER_LB,
            Self::Gallon => LITRES_PER_GALLON * density / 1000.0,
            Self::ShortTon => 2000.0 * KG_PER_LB,
        }
    }

    pub(super) fn must_suit(self, kind: Kind) -> Result<(), String> {
        if self == Self::CubicMetre && kind != Kind::Water && !kind.is_admixture() {
            return Err("a price per m3 is only for liquids, as a heap is partly air".to_owned());
        }
        Ok(())
    }
}

/// One material. `kind`, `density` and `price` are enough for any but a water reducer.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[schemars(extend("required" = ["kind", "density", "price"]))]
pub struct MaterialSpec {
    /// What it is.
    pub kind: Option<Kind>,
    /// A label.
    pub name: Option<String>,
    /// The ERP's item code.
    #[serde(deserialize_with = "text_or_number")]
    #[schemars(extend("type" = ["string", "integer"]))]
    pub code: Option<String>,
    /// Particle density in kg/m³, saturated surface-dry for aggregates. Under 10, a specific gravity.
    pub density: Option<Amount>,
    /// For one `per`.
    #[serde(deserialize_with = "number")]
    pub price: Option<f64>,
    /// The default is a tonne, or in US units a short ton.
    pub per: Option<PriceUnit>,
    /// The unit that the ERP stocks it in, under the ERP's own name, for bills of materials.
    pub stock_unit: Option<String>,
    /// kg of CO2e for a tonne.
    #[serde(deserialize_with = "number")]
    pub co2: Option<f64>,
    /// Its supplier or quarry, for the submittal.
    pub source: Option<String>,
    /// Where `co2` is from, such as the number of an EPD.
    pub co2_source: Option<String>,
    /// The path of its declaration in openEPD's JSON, in place of `co2`.
    pub epd: Option<String>,
    /// How far it is brought to the works: km, or in US units miles.
    pub distance: Option<Amount>,
    /// kg of CO2e for a tonne and a kilometre of that. The default is a lorry's 0.1.
    #[serde(deserialize_with = "number")]
    pub transport_co2: Option<f64>,
    /// The least to use: kg/m³.
    pub min: Option<Amount>,
    /// The most to use: kg/m³. Zero removes it.
    pub max: Option<Amount>,
    /// Use none, or at least this: kg/m³.
    pub least: Option<Amount>,
    /// Whether it is used only in the jobs that name it in `concrete.with`.
    pub optional: Option<bool>,
    /// Chloride, as % of its mass.
    #[serde(deserialize_with = "number")]
    pub chloride: Option<f64>,
    /// Na₂O equivalent, as % of its mass.
    #[serde(deserialize_with = "number")]
    pub alkali: Option<f64>,
    /// Litres for a kilogram, in place of the table's index.
    #[serde(deserialize_with = "number")]
    pub water_demand: Option<f64>,
    /// Cement: 32.5, 42.5 or 52.5. The default is what its type or name says, or 42.5.
    #[serde(deserialize_with = "number")]
    pub strength_class: Option<f64>,
    /// Cement: the 28-day strength on its certificate, in MPa.
    pub strength: Option<Amount>,
    /// Cement: its type. Fly ash: "Class C" or "Class F".
    #[serde(rename = "type")]
    pub cement_type: Option<MaterialType>,
    /// Cement: whether it resists sulfates; the default is what its type says. Class C ash: whether a test has shown that.
    pub sulfate_resisting: Option<bool>,
    /// Aggregate: the sieves d and D, in mm.
    pub size: Option<[Amount; 2]>,
    /// Aggregate: % passing by sieve, in mm or as "3/8 in" or "No. 4".
    #[serde(deserialize_with = "numbers")]
    pub passing: Option<IndexMap<String, f64>>,
    /// Aggregate: the default is rounded, unless its name says "crushed".
    pub shape: Option<Shape>,
    /// Aggregate: "A" or "B" of EN 206 if it is recycled, or false. The default is what its name says.
    pub recycled: Option<RecycledSpec>,
    /// Aggregate: % of its dry mass.
    #[serde(deserialize_with = "number")]
    pub absorption: Option<f64>,
    /// Aggregate: all the water in it today, as % of its dry mass. The default is its absorption.
    #[serde(deserialize_with = "number")]
    pub moisture: Option<f64>,
    /// Water reducer: the most to use, as % of the binder, or in "oz/cwt" or "mL/100 kg".
    pub max_dose: Option<Amount>,
    /// Water reducer: % of the water saved at `max_dose`.
    #[serde(deserialize_with = "number")]
    pub water_reduction: Option<f64>,
    /// A liquid admixture or wash water: the % of its mass that is not water. A reducer's default is 30.
    #[serde(deserialize_with = "number")]
    pub solids: Option<f64>,
    /// Air entrainer or other: as `max_dose`. An entrainer's default is 0.2 %.
    pub dose: Option<Amount>,
    /// Other: a fixed amount in kg/m³.
    pub kg: Option<Amount>,
    #[doc(hidden)]
    #[serde(skip)]
    pub listing: Listing,
}

/// Whether an aggregate is recycled.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(untagged, expecting = "expected \"A\", \"B\" or false")]
pub enum RecycledSpec {
    /// True is type A.
    Flag(bool),
    /// Its type.
    Type(Recycled),
}

/// What a price list says of a material. The spec's own `price` and `per` stay as they are.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub(super) price: Option<f64>,
    pub(super) per: Option<PriceUnit>,
    pub(super) unit_name: Option<String>,
    /// The unit of its stock with that unit's name, if the list has a column for it.
    pub(super) stock: Option<(PriceUnit, String)>,
}

/// What was measured on a batch of the spec's `recipe`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct MeasuredSpec {
    /// mm.
    pub slump: Option<Amount>,
    /// In place of `slump`, on the flow table: mm.
    pub flow: Option<Amount>,
    /// % of the volume.
    #[serde(deserialize_with = "number")]
    pub air: Option<f64>,
    /// Of the fresh concrete: kg/m³.
    pub density: Option<Amount>,
}

/// A recipe whose mean strength is known. The model is calibrated to it.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct KnownMixSpec {
    /// kg/m³ by material id. The default is the spec's own `recipe`.
    pub recipe: Option<IndexMap<String, Amount>>,
    /// The mean of its results: MPa.
    pub mean: Option<Amount>,
    /// What they were measured on. The default is the specimen of the job's standard, where it has one.
    pub specimen: Option<Specimen>,
    /// How many results the mean is of. The default is 1.
    #[serde(deserialize_with = "number")]
    pub results: Option<f64>,
    /// Their standard deviation: MPa.
    pub std_dev: Option<Amount>,
    /// Days. The default is 28.
    #[serde(deserialize_with = "days")]
    pub age: Option<f64>,
    /// Its air, in % of the volume. The default is none entrained.
    #[serde(deserialize_with = "number")]
    pub air: Option<f64>,
}

named! {
    /// What a concrete is for.
    Use, "use" {
        /// Enough fine mortar to be pumped.
        Pump = "pump",
        /// Little water and paste, for a floor that is trowelled.
        Floor = "floor",
        /// A bored pile, cast in the dry.
        Pile = "pile",
        /// Dense, and low in shrinkage.
        Watertight = "watertight",
        /// Low in heat.
        Mass = "mass",
    }
}
