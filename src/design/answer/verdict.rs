//! How a design or a check ended.

use schemars::JsonSchema;
use serde::Serialize;

use crate::solver::Status;

/// How a design or a check ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// A recipe, and a proof that none is cheaper by more than the gap.
    Optimal,
    /// A recipe that is not proven cheapest.
    Feasible,
    /// A proof that no recipe meets the limits.
    Infeasible,
    /// No recipe was found, and none was ruled out.
    Unknown,
    /// The checked recipe meets every rule.
    Pass,
    /// The checked recipe breaks a rule, misses its yield or lies outside the model's domain.
    Fail,
    /// The checked recipe meets every rule and, by our best estimate, the standard's target, but
    /// too little is known to assure its class.
    Unproven,
}

impl Verdict {
    /// Whether there is a recipe that meets the rules.
    pub fn is_success(self) -> bool {
        matches!(self, Self::Optimal | Self::Feasible | Self::Pass)
    }

    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        ["optimal", "feasible", "infeasible", "unknown", "pass", "fail", "unproven"][self as usize]
    }
}

impl From<Status> for Verdict {
    fn from(status: Status) -> Self {
        match status {
            Status::Optimal => Self::Optimal,
            Status::Feasible => Self::Feasible,
            Status::Infeasible => Self::Infeasible,
            Status::Unknown => Self::Unknown,
        }
    }
}
