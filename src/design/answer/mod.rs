//! The answer to a job. It serialises to the JSON that every interface prints: SI, for one m³.

mod assembly;
mod limit_states;
mod outcome;
mod paperwork;
mod parts;
mod remarks;
mod test_record;
mod ticket;
mod verdict;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

pub(super) use assembly::{lines, predicted_strength};
pub(super) use limit_states::{limit_state, limit_states};
pub(super) use outcome::{Checked, Designed, Explanation, Outcome, Refusal, ShadowPrice};
pub(crate) use paperwork::Paperwork;
pub use parts::{
    Adjustment, Alternative, BatchLine, Blend, Carbon, ChanceOfConforming, Coverage, FreshConcrete,
    LimitState, Line, MarginCost, ModelLabel, Neighbour, Proof, Reasons, Remedy, Revised, Slump,
    Strength, Summary, Ticket, Untested, Unused,
};
#[cfg(feature = "report")]
pub(crate) use test_record::{CurvePoint, TestRecord};
pub(crate) use ticket::add_ticket;
pub use verdict::Verdict;

use crate::concrete::StrengthClass;

/// A designed or checked recipe, or the reasons why there is none.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Design {
    /// `"mixwright-design/1"`.
    pub format: &'static str,
    /// The version of mixwright.
    pub engine: &'static str,
    /// The spec's `id`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Value>,
    /// The spec's `name`.
    pub name: Option<String>,
    /// The spec's `currency`.
    pub currency: Option<String>,
    /// How it ended.
    pub status: Verdict,
    /// The strength model.
    pub model: ModelLabel,
    /// The job, with its defaults settled.
    pub job: Summary,
    /// The materials in use.
    pub recipe: Vec<Line>,
    /// Of the materials.
    pub cost: Option<f64>,
    /// kg of CO2e. None if any material in use has no figure.
    pub co2: Option<f64>,
    /// The same by module, with the rating.
    pub carbon: Option<Carbon>,
    /// % of the volume.
    pub air: f64,
    /// Litres, with the air. For a check, before the recipe was scaled.
    #[serde(rename = "yield")]
    pub yield_litres: Option<f64>,
    /// All water, over the cement with the additions that the standard credits.
    pub water_cement: Option<f64>,
    /// At the age of the class.
    pub strength: Strength,
    /// At the second age, if the job has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub second_strength: Option<Strength>,
    /// The cheapest recipe whose mean, by our best estimate, reaches the standard's target: the one to
    /// cast and test first. None for a `brief` spec, and where the job's own recipe is that one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trial: Option<Alternative>,
    /// What is proven of the objective. For a check, of the cheapest recipe for the same job.
    pub proof: Option<Proof>,
    /// Every limit. When infeasible, those of the conflict.
    pub limits: Vec<LimitState>,
    /// When infeasible, the names of limits that clash.
    pub conflict: Vec<String>,
    /// When infeasible, whether it is proven that none of them can be left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conflict_is_irreducible: Option<bool>,
    /// When infeasible, changes that were each solved and shown to give a recipe.
    pub remedies: Vec<Remedy>,
    /// When the strength is out of reach, the highest class that is not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub highest_class: Option<StrengthClass>,
    /// For a check, its cost less that of the cheapest recipe.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) saving: Option<Option<f64>>,
    /// For a check, the cheapest recipe at the checked recipe's own water demand.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cheapest: Option<Alternative>,
    /// For a revision, the recipe that it starts from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revised: Option<Revised>,
    /// For `adjust`, the batch that was measured and what was changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adjustment: Option<Adjustment>,
    /// What to weigh for the whole batch, corrected for moisture.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub batch: Vec<BatchLine>,
    /// The batch's volume and loads.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticket: Option<Ticket>,
    /// The slump to expect.
    pub fresh: Option<FreshConcrete>,
    /// The blend of aggregates.
    pub grading: Option<Blend>,
    /// Why the recipe is as it is. None for a `brief` spec.
    #[serde(flatten)]
    pub reasons: Option<Reasons>,
    /// What must be heeded before casting.
    pub warnings: Vec<String>,
    /// What was assumed or changed.
    pub notes: Vec<String>,
    /// None for a `brief` spec.
    #[serde(skip)]
    pub(crate) paperwork: Option<Box<Paperwork>>,
    /// The company of a bill of materials.
    #[serde(skip)]
    pub(crate) producer: Option<String>,
    /// Whether its report in a terminal has the comparisons too.
    #[serde(skip)]
    pub(crate) has_details: bool,
}

impl Design {
    /// The design as one line of JSON.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a design has only text for keys")
    }

    /// For a check, its cost less that of the cheapest recipe, if there is one.
    pub fn saving(&self) -> Option<f64> {
        self.saving.flatten()
    }

    /// Whether it has the recipe that was asked for. A corrected trial mix is still unproven, and is
    /// what `adjust` is for.
    pub fn succeeded(&self) -> bool {
        self.status.is_success() || self.adjustment.is_some() && self.status == Verdict::Unproven
    }

    /// How sure its class is: `assured`, `unproven` or `trial`.
    pub(crate) fn standing(&self) -> &'static str {
        match (self.status, self.job.assurance) {
            (Verdict::Unproven, _) => "unproven",
            (_, crate::spec::Assurance::Trial) => "trial",
            _ => "assured",
        }
    }

    /// One line on why there is no recipe, or on why the checked one fails. Empty on success.
    pub fn shortfall(&self) -> String {
        match (self.status, self.highest_class) {
            (Verdict::Infeasible, _) if self.trial.is_some() => "no recipe can be assured yet: cast the trial recipe, and calibrate on its results".to_owned(),
            (Verdict::Unproven, _) => "the recipe meets the standard's target by our best estimate, but its class is not assured".to_owned(),
            (Verdict::Infeasible, Some(class)) => {
                format!("no recipe: the highest class in reach is {class}")
            }
            (Verdict::Infeasible, None) => {
                format!("no recipe meets these limits: {}", self.conflict.join(", "))
            }
            (Verdict::Unknown, _) => "no recipe was found, and none was ruled out".to_owned(),
            (Verdict::Fail, _) => {
                let failed = self.limits.iter().filter(|limit| limit.fails());
                format!(
                    "the recipe fails on {}",
                    Vec::from_iter(failed.map(|limit| limit.name.as_str())).join(", ")
                )
            }
            _ => String::new(),
        }
    }
}

impl From<Design> for Alternative {
    fn from(design: Design) -> Self {
        let Design { status, recipe, cost, water_cement, air, strength, job, .. } = design;
        Self {
            status,
            recipe,
            cost,
            water_cement,
            air,
            aggregate_size: job.aggregate_size,
            strength,
        }
    }
}
