//! How a standard judges the results of production.

use serde::Deserialize;

use super::level::{ByClass, Level};
use crate::concrete::StrengthClass;
use crate::error::{Result, ensure, within};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct ConformityRules {
    pub criteria: Vec<CriterionRule>,
    /// A test is disregarded if its specimens range over, or lie from their mean by, more % than this.
    specimens_range: Option<f64>,
    specimens_from_mean: Option<f64>,
    /// Without it, production has no stages.
    pub continuous: Option<ContinuousRule>,
    /// In MPa.
    pub least_std_dev: ByClass,
    /// Without stages: the results from which a mix's own deviation replaces the usual one.
    pub own_std_dev_from: usize,
    pub families: Option<FamilyRule>,
}

/// The mean of every `of` consecutive results must reach the highest of `least`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct CriterionRule {
    /// In words.
    pub rule: String,
    pub clause: String,
    pub of: usize,
    pub overlapping: bool,
    pub least: Vec<Level>,
    /// The numbers of results that it is for. With a most, the last group may be short.
    pub fewest_results: usize,
    pub most_results: Option<usize>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ContinuousRule {
    /// The results that end initial production, and that a standard deviation is taken from.
    pub after: usize,
    /// After a longer pause, production is initial again.
    pub pause_months: i32,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FamilyRule {
    pub clause: String,
    /// The highest class that may join one.
    pub up_to: StrengthClass,
    /// The MPa over its class that a member's own mean must reach, from so many results up.
    pub member_margins: Vec<(usize, f64)>,
}

impl ConformityRules {
    /// Whether it disregards a test with these specimens.
    pub fn disregards(&self, (least, most): (f64, f64), mean: f64) -> bool {
        let is_over = |apart: f64, limit: Option<f64>| {
            limit.is_some_and(|percent| apart > percent / 100.0 * mean + 1e-9)
        };
        is_over(most - least, self.specimens_range)
            || is_over((most - mean).max(mean - least), self.specimens_from_mean)
    }

    pub fn validate(&self) -> Result<()> {
        ensure!(!self.criteria.is_empty(), "criteria", "expected at least one criterion");
        for criterion in &self.criteria {
            within("criteria.of", Some(criterion.of as f64), 1.0..=100.0)?;
            ensure!(!criterion.least.is_empty(), "criteria.least", "expected at least one level");
            criterion.least.iter().try_for_each(Level::validate)?;
        }
        within("continuous.after", self.continuous.map(|rule| rule.after as f64), 2.0..=1000.0)?;
        let pause = self.continuous.map(|rule| f64::from(rule.pause_months));
        within("continuous.pause_months", pause, 1.0..=120.0)
    }
}
