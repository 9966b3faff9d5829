//! The parts of an answer.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::verdict::Verdict;
use crate::concrete::{Coating, Consistency, Kind, Specimen, StrengthClass};
use crate::design::limits::LimitKind;
use crate::spec::{Assurance, Goal, Use};
use crate::units::{Dimension, Units};

/// Which model gave the strengths.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ModelLabel {
    /// Its name.
    pub name: String,
    /// A fingerprint of all in it that can change a design.
    pub hash: String,
    /// What it was fitted to.
    pub data: String,
    /// The local results that it was calibrated to, if any.
    pub calibration: Option<String>,
    /// Its held-out error at 28 days, in MPa.
    pub rmse: Option<f64>,
}

/// A job with its defaults settled.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Summary {
    /// Raised to the exposures' least class.
    pub class: Option<StrengthClass>,
    /// The class that was asked for, if an exposure raised it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raised_from: Option<StrengthClass>,
    /// With its edition.
    pub standard: String,
    /// The exposure classes.
    pub exposure: Vec<String>,
    /// The consistency class.
    pub consistency: Consistency,
    /// In mm, if the job gave it in place of a class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slump: Option<f64>,
    /// In mm, if the job gave it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cover: Option<f64>,
    /// The recipe's largest aggregate in mm, or without a recipe the largest that is allowed.
    pub aggregate_size: f64,
    /// The % of results that must reach the class, or "trial".
    pub assurance: Assurance,
    /// The works that it is for, if the model knows several: the one named, or else the weakest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub works: Option<String>,
    /// What the concrete is for.
    #[serde(rename = "use", skip_serializing_if = "Vec::is_empty")]
    pub uses: Vec<Use>,
    /// The specimen that reports give strengths on.
    pub specimen: Specimen,
    /// What is minimised.
    pub objective: Goal,
    /// Currency for a tonne of CO2e, which the objective includes.
    pub carbon_price: Option<f64>,
    /// Whether the prices are the sample plant's.
    pub sample_prices: bool,
    /// The units that reports are printed in.
    pub units: Units,
}

/// One material of a recipe.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Line {
    /// Its key in the spec.
    pub id: String,
    /// What it is.
    pub kind: Kind,
    /// Its name, or else its id.
    pub name: String,
    /// The ERP's item code.
    pub code: Option<String>,
    /// Aggregates are saturated surface-dry.
    pub kg: f64,
    /// Its absolute volume.
    pub litres: f64,
    /// Its cost.
    pub cost: f64,
    /// kg of CO2e.
    pub co2: Option<f64>,
    /// Litres of water that each kilogram of it asks for, on average in this recipe.
    pub water_demand: f64,
    /// Its amount in `unit`.
    pub quantity: f64,
    /// The unit that it is stocked in: its `stock_unit`, or else that of its price.
    pub unit: String,
    #[serde(skip)]
    pub(crate) is_unit_stated: bool,
}

/// Strengths at one age, in MPa on the model's specimen.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Strength {
    /// The class: what the assured share of results must reach.
    pub characteristic: Option<f64>,
    /// The mean that the model must predict.
    pub required: f64,
    /// The mean that the standard alone asks for. The rest of `required` is our own margin.
    pub by_standard: Option<f64>,
    /// The mean that it predicts.
    pub predicted: Option<f64>,
    /// The range of 90 % of results, by the model's held-out error.
    pub interval: Option<[f64; 2]>,
    /// The % of results that are expected to reach the class, the model's doubt included.
    pub chance: Option<f64>,
    /// For a check that went by the recipe's own results, how many. `predicted` is then their mean.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub own_results: Option<usize>,
    /// What all of these refer to.
    pub specimen: Specimen,
    /// Days.
    pub age: f64,
}

/// What the search proved, in the objective's units.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Proof {
    /// The best recipe before rounding.
    pub optimum: f64,
    /// No recipe that meets the limits exactly does better.
    pub bound: f64,
    /// Their difference, as a share of the optimum.
    pub gap: f64,
    /// The nodes searched, over all candidates.
    pub nodes: u64,
    /// The recipes that the bound holds for.
    pub covers: Coverage,
}

/// The choices that a proof ranges over.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Coverage {
    /// The combinations of cements, aggregate and entrainer that were solved.
    pub candidates: usize,
    /// The most cements in one recipe.
    pub cements: usize,
    /// The largest sizes of aggregate that were tried, in mm.
    pub sizes: Vec<f64>,
}

/// A limit, and how the recipe stands against it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct LimitState {
    /// Its name.
    pub name: String,
    /// The quantity in words.
    pub label: String,
    /// Of the bound that is broken, binding or nearest.
    pub kind: LimitKind,
    /// Where that bound comes from.
    pub source: String,
    /// The unit of `value`, `min` and `max`.
    pub unit: Dimension,
    /// At the recipe.
    pub value: Option<f64>,
    /// The least allowed.
    pub min: Option<f64>,
    /// The most allowed.
    pub max: Option<f64>,
    /// Whether the recipe keeps to it.
    pub met: bool,
    /// Whether the optimum, before rounding, sits on it.
    pub binding: bool,
    /// What loosening it by one unit saves at the margin. None for equations and `brief` specs.
    pub price: Option<f64>,
    /// Whether tightening it costs at another rate than `price`.
    pub kink: bool,
}

/// Another recipe, for comparison.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Alternative {
    /// How its design ended.
    pub status: Verdict,
    /// Its materials; empty if there is no recipe.
    pub recipe: Vec<Line>,
    /// Its cost.
    pub cost: Option<f64>,
    /// Its water/cement ratio.
    pub water_cement: Option<f64>,
    /// Its air, in % of the volume.
    pub air: f64,
    /// Its largest aggregate, in mm.
    pub aggregate_size: f64,
    /// Its strengths, by its own model.
    pub strength: Strength,
}

/// A change that gives a recipe.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Remedy {
    /// What to do, in words.
    pub change: String,
    /// The spec keys that do it, with their values.
    pub set: serde_json::Map<String, Value>,
    /// The cost of the recipe that it gives.
    pub cost: f64,
    /// That recipe.
    pub recipe: Vec<Line>,
    #[serde(skip)]
    pub(crate) is_lower_class: bool,
    #[serde(skip)]
    pub(crate) is_outright_mean: bool,
}

/// The recipe that a design revises.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Revised {
    /// Its materials.
    pub recipe: Vec<Line>,
    /// Its cost.
    pub cost: f64,
    /// How far the design lies from it: the greatest % among powders, water and aggregates.
    pub change: f64,
}

/// How a recipe was corrected for a batch's measurements.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Adjustment {
    /// The recipe that was batched.
    pub as_cast: Vec<Line>,
    /// The litres that it really made.
    pub batch_yield: f64,
    /// The spec keys that go with the corrected recipe, such as an entrainer's new dose.
    pub set: serde_json::Map<String, Value>,
    /// Each correction, in words.
    pub steps: Vec<String>,
}

/// One material of a batch, as it is weighed today.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct BatchLine {
    /// Its key in the spec.
    pub id: String,
    /// For the whole batch.
    pub kg: f64,
    /// For each load.
    pub kg_per_load: f64,
    /// For an aggregate, the moisture that it is weighed with, in % of its dry mass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moisture: Option<f64>,
}

/// The size of a batch.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Ticket {
    /// m³ in all.
    pub volume: f64,
    /// The number of equal loads.
    pub loads: u64,
    /// kg of water that the aggregates bring, and that is withheld. Negative if they are dry.
    pub free_water: f64,
}

/// What to expect of the fresh concrete.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct FreshConcrete {
    /// None for earth-moist and self-compacting concrete.
    pub slump: Option<Slump>,
    /// The °C, and the minutes after mixing, that it holds for.
    pub temperature: f64,
    /// See `temperature`.
    pub haul: f64,
}

/// In mm.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Slump {
    /// The best estimate for this recipe.
    pub predicted: f64,
    /// The range of 90 % of its batches, the model's uncertainty included.
    pub interval: [f64; 2],
}

/// The grading of all the aggregate together.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Blend {
    /// Pairs of a sieve in mm and the % passing it.
    pub passing: Vec<[f64; 2]>,
    /// Triples of a sieve in mm and the least and most % passing that an envelope allows.
    pub envelope: Vec<[f64; 3]>,
    /// % passing 2 mm.
    pub sand_point: f64,
    /// How far it lies from the advised blend, where up to 1 is good. None where that advice does not hold.
    pub distance: Option<f64>,
    /// The mortar around the stones, and the paste around the sand.
    pub coating: Option<Coating>,
    /// On ASTM's sieves.
    pub fineness_modulus: f64,
    /// Shilstone's: of what stays on 2.36 mm, the % that stays on 9.5 mm.
    pub coarseness_factor: f64,
    /// Shilstone's: % passing 2.36 mm, adjusted for the binder.
    pub workability_factor: f64,
}

/// Why a recipe is as it is.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Reasons {
    /// What Bolomey's method gives for the same job.
    pub classical: Option<Alternative>,
    /// What the model's doubt costs, and what calibration has saved of that.
    pub margin: Option<MarginCost>,
    /// The materials left out.
    pub unused: Vec<Unused>,
    /// What the plant's own results have not tested of the recipe.
    pub untested: Vec<Untested>,
    /// The nearest mixes in the model's data.
    pub neighbours: Vec<Neighbour>,
    /// The predicted strength at other ages.
    pub ages: Vec<Strength>,
    /// For each of the standard's criteria on a mean, the chance of meeting it.
    pub conformity: Vec<ChanceOfConforming>,
}

/// How likely production is to meet one criterion of conformity.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ChanceOfConforming {
    /// The criterion in words.
    pub rule: String,
    /// The results in one group or period.
    pub results: usize,
    /// The % of those groups that are expected to meet it, the model's doubt included.
    pub chance: f64,
}

/// kg of CO2e by the modules of an environmental declaration.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Carbon {
    /// A1: making the materials.
    pub materials: f64,
    /// A2: bringing those to the works that state a `distance`.
    pub transport: Option<f64>,
    /// A3: the plant's own energy, if it states `works_co2`.
    pub works: Option<f64>,
    /// A1 to A3, if A3 is stated.
    pub total: Option<f64>,
    /// The GCCA's global rating of that total.
    pub gcca: Option<crate::concrete::Rating>,
}

/// What the model's uncertainty costs.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct MarginCost {
    /// The mean strength that the standard alone asks for.
    pub standard_mean: f64,
    /// What a model without error would save.
    pub possible_saving: f64,
    /// For a calibrated model, the mean that would be required at the built-in model's error.
    pub uncalibrated_mean: Option<f64>,
    /// What the smaller margin saves against that. None if the larger one leaves no recipe.
    pub saved: Option<f64>,
}

/// A material that the optimum leaves out.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Unused {
    /// Its key in the spec.
    pub id: String,
    /// Its name, or else its id.
    pub name: String,
    /// Its price, for one `unit`.
    pub price: f64,
    /// The price below which it enters. None if it would not even for free.
    pub entry_price: Option<f64>,
    /// False if the search ran out of budget, so that it may enter at a higher price too.
    pub proven: bool,
    /// The name of a limit that allows none of it, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub barred_by: Option<String>,
    /// The unit that its price is for.
    pub unit: String,
}

/// A material or an age that the plant's own results say nothing of.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Untested {
    /// The material's key in the spec. None for an age.
    pub id: Option<String>,
    /// In words.
    pub name: String,
    /// What the doubt about it adds to the objective.
    pub cost: Option<f64>,
}

/// A real mix from the model's data.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Neighbour {
    /// kg by ingredient.
    pub mix: indexmap::IndexMap<crate::concrete::Ingredient, f64>,
    /// Days.
    pub age: f64,
    /// The mean of its measured strengths, in MPa.
    pub strength: f64,
}

impl LimitState {
    /// Whether it makes a check fail. Other limits that are not met only warn.
    pub fn fails(&self) -> bool {
        !self.met && matches!(self.kind, LimitKind::Rule | LimitKind::Domain)
    }
}
