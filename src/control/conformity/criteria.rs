//! Applies a standard's criteria to consecutive results.

use jiff::ToSpan;

use super::verdict::{Criterion, CriterionVerdict, Tally};
use crate::concrete::{Specimen, StrengthClass};
use crate::control::series::Sampled;
use crate::control::statistics::strengths;
use crate::standards::{ConformityRules, CriterionRule, Production, Standard, by_class, highest};
use crate::statistics::std_dev;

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
        let pause = self.rules.continuous.filter(|_| self.production.is_none());
        let is_unbroken = |a: &Sampled<'_>, b: &Sampled<'_>| {
            pause.is_none_or(|rule| months_apart(a, b, rule.pause_months) != Some(true))
        };
        let applies = |rule: &&CriterionRule| {
            rule.least.iter().any(|level| level.holds_for(self.class))
                && (rule.fewest_results..=rule.most_results.unwrap_or(usize::MAX))
                    .contains(&results.len())
        };
        let verdict = |rule: &CriterionRule| {
            let mut tally = Tally::new(kind_of(rule), &rule.rule, &rule.clause);
            for run in results.chunk_by(is_unbroken) {
                match kind_of(rule) {
                    Criterion::Period => self.judge_periods(rule, run, &mut tally),
                    _ => self.judge_groups(rule, run, &mut tally),
                }
            }
            tally.verdict()
        };
        self.rules.criteria.iter().filter(applies).filter_map(verdict).collect()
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
        let own = std_dev(&strengths(run)).filter(|_| run.len() >= self.rules.own_std_dev_from);
        let usual = self.standard.target().usual_std_dev(self.class, self.specimen);
        let sigma = self.established.or(own).unwrap_or(usual);
        let size =
            if rule.most_results.is_some() { rule.of.min(run.len()).max(1) } else { rule.of };
        let overlaps = rule.overlapping || self.overlapping && self.rules.continuous.is_some();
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
        let (initial, values) = (self.initial_results(run), strengths(run));
        let Some(stages) = self.rules.continuous.filter(|_| initial < run.len()) else { return };
        let before = |end: usize, count: usize| {
            std_dev(&values[end.saturating_sub(count)..end]).unwrap_or(0.0)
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
