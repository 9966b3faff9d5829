//! How results stand against one criterion of conformity.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use crate::control::series::Sampled;
use crate::statistics::mean;
use crate::text::named;

/// Earlier failures of one criterion are only counted.
const MOST_FAILURES: usize = 50;
/// A mean that equals its limit must not fail by the rounding of a sum or of a unit.
const ROUNDING: f64 = 1e-9;

named! {
    /// What a verdict is about.
    Criterion, "criterion" {
        /// Each result by itself.
        Single = "single",
        /// The mean of three or four consecutive results.
        Group = "group_mean",
        /// The mean of a period of continuous production.
        Period = "period_mean",
        /// The mean of one member of a family.
        Membership = "membership",
    }
}

/// One comparison of a result, or of a mean, with its limit.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Comparison {
    /// MPa.
    pub value: f64,
    /// The least that is allowed.
    pub limit: f64,
    /// The standard deviation that the limit rests on, if it rests on one.
    pub std_dev: Option<f64>,
    /// The lines of the results.
    pub lines: Vec<usize>,
    /// When the last of them was cast.
    #[schemars(with = "Option<String>")]
    pub date: Option<Date>,
}

/// One criterion, applied to all the results that it covers.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct CriterionVerdict {
    /// What is compared.
    pub criterion: Criterion,
    /// The rule in words.
    pub rule: String,
    /// The standard and the clause.
    pub clause: String,
    /// Whether no comparison failed.
    pub passed: bool,
    /// How many were made.
    pub comparisons: usize,
    /// How many failed.
    pub failed: usize,
    /// The one that came out worst.
    pub worst: Comparison,
    /// The latest 50 that failed.
    pub failures: Vec<Comparison>,
}

/// The latest results, which are too few to make a group.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct OpenGroup {
    /// The rule that it will be judged by.
    pub rule: String,
    /// How many results it has.
    pub results: usize,
    /// How many it lacks.
    pub lacking: usize,
    /// Of those that it has, in MPa.
    pub mean: f64,
    /// What the whole group's must reach.
    pub limit: f64,
    /// What the lacking results must average for that.
    pub needed: f64,
    /// Whether its mean so far is under the limit.
    pub is_heading_to_fail: bool,
}

/// The comparisons of one criterion so far.
pub struct Tally {
    criterion: Criterion,
    rule: String,
    clause: String,
    comparisons: usize,
    failed: usize,
    worst: Option<Comparison>,
    failures: Vec<Comparison>,
}

impl Tally {
    pub fn new(criterion: Criterion, rule: &str, clause: &str) -> Self {
        Self {
            criterion,
            rule: rule.to_owned(),
            clause: clause.to_owned(),
            comparisons: 0,
            failed: 0,
            worst: None,
            failures: Vec::new(),
        }
    }

    /// Compares the mean of some results with a limit.
    pub fn compare(&mut self, entries: &[Sampled<'_>], limit: f64, std_dev: Option<f64>) {
        let value = mean(entries.iter().map(|entry| entry.strength));
        let comparison = || {
            let lines = entries.iter().map(|entry| entry.line).collect();
            Comparison {
                value,
                limit,
                std_dev,
                lines,
                date: entries.last().and_then(|entry| entry.date),
            }
        };
        self.comparisons += 1;
        if value < limit - ROUNDING {
            self.failed += 1;
            if self.failures.len() == MOST_FAILURES {
                self.failures.remove(0);
            }
            self.failures.push(comparison());
        }
        if self.worst.as_ref().is_none_or(|worst| value - limit < worst.value - worst.limit) {
            self.worst = Some(comparison());
        }
    }

    pub fn verdict(self) -> Option<CriterionVerdict> {
        let Self { criterion, rule, clause, comparisons, failed, worst, failures } = self;
        Some(CriterionVerdict {
            criterion,
            rule,
            clause,
            passed: failed == 0,
            comparisons,
            failed,
            worst: worst?,
            failures,
        })
    }
}
