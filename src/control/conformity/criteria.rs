//! Applies a standard's criteria to consecutive results.

use jiff::ToSpan;

use super::verdict::{Criterion, CriterionVerdict, OpenGroup, Tally};
use crate::concrete::{Specimen, StrengthClass};
use crate::control::series::Sampled;
use crate::control::statistics::{std_dev_within_revisions, strengths};
use crate::standards::{ConformityRules, CriterionRule, Production, Standard, by_class, highest};
use crate::statistics::mean;

/// A standard deviation stands while that of the last period is within these shares of it.
const STILL_VALID: std::ops::RangeInclusive<f64> = 0.63..=1.37;

/// What some results are judged against.
#[derive(Clone, Copy, Debug)]
pub struct Requirement<'a> {
    pub standard: &'a Standard,
    pub rules: &'a ConformityRules,
    pub class: StrengthClass,
    pub specimen: Specimen,
    pub production: Option<Production>,
    /// The standard deviation from before the first result.
    pub established: Option<f64>,
    pub overlapping: bool,
}

fn kind_of(rule: &CriterionRule) -> Criterion {
    match rule.of {
        1 => Criterion::Single,
        _ if rule.least.iter().all(|level| level.stage == Some(Production::Continuous)) => {
            Criterion::Period
        }
        _ => Criterion::Group,
    }
}

/// Whether more than some months lie between two castings, if both have dates.
fn months_apart(earlier: &Sampled<'_>, later: &Sampled<'_>, months: i32) -> Option<bool> {
    Some(earlier.date?.saturating_add(months.months()) < later.date?)
}

impl Requirement<'_> {
    pub fn characteristic(&self) -> f64 {
        self.class.on(self.specimen)
    }

    /// A verdict for each criterion that applies to these consecutive results.
    pub fn judge(&self, results: &[Sampled<'_>]) -> Vec<CriterionVerdict> {
        let verdict = |rule: &CriterionRule| {
            let mut tally = Tally::new(kind_of(rule), &rule.rule, &rule.clause);
            for run in self.runs(results) {
                match kind_of(rule) {
                    Criterion::Period => self.judge_periods(rule, run, &mut tally),
                    _ => self.judge_groups(rule, run, &mut tally),
                }
            }
            tally.verdict()
        };
        self.criteria(results.len()).filter_map(verdict).collect()
    }

    fn criteria(&self, count: usize) -> impl Iterator<Item = &CriterionRule> {
        self.rules.criteria.iter().filter(move |rule| {
            rule.least.iter().any(|level| level.holds_for(self.class))
                && (rule.fewest_results..=rule.most_results.unwrap_or(usize::MAX)).contains(&count)
        })
    }

    /// Production starts again after a long pause.
    fn runs<'a, 'b>(
        &self,
        results: &'b [Sampled<'a>],
    ) -> impl Iterator<Item = &'b [Sampled<'a>]> + use<'a, 'b> {
        let pause = self.rules.continuous.filter(|_| self.production.is_none());
        results.chunk_by(move |a, b| {
            pause.is_none_or(|rule| months_apart(a, b, rule.pause_months) != Some(true))
        })
    }

    /// The latest results, if they are in no mean yet.
    pub fn open_group(&self, results: &[Sampled<'_>]) -> Option<OpenGroup> {
        let run = self.runs(results).last().filter(|run| self.initial_results(run) == run.len())?;
        let rule = self
            .criteria(results.len())
            .find(|rule| kind_of(rule) == Criterion::Group && rule.most_results.is_none())?;
        let start = if self.overlaps(rule) && run.len() >= rule.of {
            run.len()
        } else {
            run.len() - run.len() % rule.of
        };
        let open = Some(strengths(&run[start..])).filter(|open| !open.is_empty())?;
        let levels = rule.least.iter().filter(|level| level.stage != Some(Production::Continuous));
        let limit = highest(levels, self.class, self.specimen, self.floored(self.sigma_of(run)))?;
        let (mean, lacking) = (mean(&open), rule.of - open.len());
        let needed = (rule.of as f64 * limit - open.iter().sum::<f64>()) / lacking as f64;
        Some(OpenGroup {
            rule: rule.rule.clone(),
            results: open.len(),
            lacking,
            mean,
            limit,
            needed,
            is_heading_to_fail: mean < limit,
        })
    }

    /// Whether results fail only because their first ones are taken for initial production.
    pub fn hinges_on_its_stage(
        &self,
        results: &[Sampled<'_>],
        verdicts: &[CriterionVerdict],
    ) -> bool {
        let in_mid_production = Self { production: Some(Production::Continuous), ..*self };
        let is_open = self.production.is_none()
            && self.rules.continuous.is_some_and(|stages| results.len() >= stages.after);
        is_open
            && verdicts.iter().any(|verdict| !verdict.passed)
            && in_mid_production.judge(results).iter().all(|verdict| verdict.passed)
    }

    fn overlaps(&self, rule: &CriterionRule) -> bool {
        rule.overlapping || self.overlapping && self.rules.continuous.is_some()
    }

    /// The standard deviation for a criterion on groups.
    fn sigma_of(&self, run: &[Sampled<'_>]) -> f64 {
        let own =
            std_dev_within_revisions(run).filter(|_| run.len() >= self.rules.own_std_dev_from);
        self.established
            .or(own)
            .unwrap_or(self.standard.target().usual_std_dev(self.class, self.specimen))
    }

    /// Whether a mix's own mean keeps it in its family, whose standard deviation is `sigma`.
    pub fn membership(&self, results: &[Sampled<'_>], sigma: f64) -> Option<CriterionVerdict> {
        let (families, count) = (self.rules.families.as_ref()?, results.len());
        let period = self.period().filter(|rule| count >= rule.of);
        let sigma = period.map(|_| self.floored(sigma));
        let least = match period.zip(sigma) {
            Some((rule, sigma)) => highest(&rule.least, self.class, self.specimen, sigma)?,
            None => {
                self.characteristic()
                    + families.member_margins.iter().rfind(|(from, _)| *from <= count)?.1
            }
        };
        let rule =
            format!("a member's own mean of {count} ≥ fck {:+.1}", least - self.characteristic());
        let mut tally = Tally::new(Criterion::Membership, &rule, &families.clause);
        tally.compare(results, least, sigma);
        tally.verdict()
    }

    fn period(&self) -> Option<&CriterionRule> {
        self.rules.criteria.iter().find(|rule| kind_of(rule) == Criterion::Period)
    }

    fn floored(&self, std_dev: f64) -> f64 {
        std_dev.max(by_class(&self.rules.least_std_dev, self.class).unwrap_or(0.0))
    }

    /// Compares a mean with the levels of a stage, if the rule has any.
    fn compare(
        &self,
        rule: &CriterionRule,
        stage: Production,
        group: &[Sampled<'_>],
        sigma: f64,
        tally: &mut Tally,
    ) {
        let levels = rule.least.iter().filter(|level| level.stage.is_none_or(|own| own == stage));
        let sigma = self.floored(sigma);
        let rests_on_sigma = levels.clone().any(|level| level.deviations > 0.0);
        if let Some(least) = highest(levels, self.class, self.specimen, sigma) {
            tally.compare(group, least, rests_on_sigma.then_some(sigma));
        }
    }

    /// Production is initial until there are enough results within 12 months, and results over more than 3.
    fn initial_results(&self, run: &[Sampled<'_>]) -> usize {
        let Some((stages, period)) = self.rules.continuous.zip(self.period()) else {
            return run.len();
        };
        let is_established = |&count: &usize| {
            let last = &run[count - 1];
            months_apart(&run[count - stages.after], last, 12) != Some(true)
                && months_apart(&run[0], last, 3) != Some(false)
        };
        match self.production {
            // Fewer results than a period are still judged somehow.
            Some(Production::Continuous) if run.len() >= period.of => 0,
            Some(_) => run.len(),
            None => (stages.after..=run.len()).find(is_established).unwrap_or(run.len()),
        }
    }

    /// A group belongs to the stage that it begins in, so that no result escapes a mean.
    fn judge_groups(&self, rule: &CriterionRule, run: &[Sampled<'_>], tally: &mut Tally) {
        let (sigma, overlaps) = (self.sigma_of(run), self.overlaps(rule));
        let size =
            if rule.most_results.is_some() { rule.of.min(run.len()).max(1) } else { rule.of };

        let initial = self.initial_results(run);
        for (start, group) in run.windows(size).enumerate().step_by(if overlaps { 1 } else { size })
        {
            let is_initial = start + if overlaps { size } else { 1 } <= initial;
            let stage = if is_initial { Production::Initial } else { Production::Continuous };
            self.compare(rule, stage, group, sigma, tally);
        }
    }

    /// The results after the initial ones, a period at a time. A last, short period reaches back.
    fn judge_periods(&self, rule: &CriterionRule, run: &[Sampled<'_>], tally: &mut Tally) {
        let initial = self.initial_results(run);
        let Some(stages) = self.rules.continuous.filter(|_| initial < run.len()) else { return };
        let before = |end: usize, count: usize| {
            std_dev_within_revisions(&run[end.saturating_sub(count)..end]).unwrap_or(0.0)
        };
        let mut sigma = match initial {
            0 => self
                .established
                .unwrap_or_else(|| before(stages.after.min(run.len()), stages.after)),
            _ => before(initial, initial),
        };
        for end in (initial + 1).max(rule.of)..=run.len() {
            let ends_a_period = (end - initial).is_multiple_of(rule.of);
            if ends_a_period || end == run.len() || self.overlapping {
                self.compare(rule, Production::Continuous, &run[end - rule.of..end], sigma, tally);
            }
            if ends_a_period && !STILL_VALID.contains(&(before(end, rule.of) / sigma)) {
                sigma = before(end, stages.after);
            }
        }
    }
}
