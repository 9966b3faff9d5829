//! Everything that is found of one mix.

use indexmap::IndexMap;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::conformity::{Criterion, CriterionVerdict, OpenGroup, Requirement};
use super::drift::Drift;
use super::families::Family;
use super::forecast::{self, Forecast, Gains};
use super::series::{Sampled, Series};
use super::signals::{ChartKind, Charts, Direction, Plot, Signal};
use super::statistics::{Statistics, strengths};
use super::step::NextStep;
use super::trim::{self, DAMPING, Level};
use crate::concrete::{Specimen, StrengthClass};
use crate::record::days_between;

/// A signal belongs to a shared change if their starts are at most so many days apart.
const SAME_CHANGE: f64 = 60.0;
/// The days by which a chart may date a revision's own effect too late.
const DATED_LATE: f64 = 14.0;
const FEWEST_FOR_SCATTER: usize = 15;
/// A mix that failed within so many of its latest results is not trimmed.
const CLEAN_RECORD: usize = 35;
/// MPa. Less is not worth a step.
const LEAST_SURPLUS: f64 = 1.0;

/// One mix's results, conformity and drift. Strengths are in MPa on its `specimen`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct MixControl {
    /// Its code. In a table without codes: the first line of its masses, or else its class.
    pub code: String,
    /// The class that was ordered.
    pub class: Option<StrengthClass>,
    /// The class's characteristic strength.
    pub characteristic: Option<f64>,
    /// The standard that it is judged by.
    pub standard: Option<String>,
    /// What its strengths are taken to be measured on.
    pub specimen: Specimen,
    /// The cement of its latest sample.
    pub cement: Option<String>,
    /// The declared family that it is judged with.
    pub family: Option<String>,
    /// Of all the results that conformity counts.
    #[serde(flatten)]
    pub statistics: Statistics,
    /// Whether it meets every criterion, over the whole table. None without a class or a result, and
    /// while that hangs on the stage of production.
    pub conforms: Option<bool>,
    /// Whether it fails as a new mix, and conforms if the table begins in mid-production.
    pub is_stage_open: bool,
    /// Its latest results, if they are in no mean yet.
    pub open_group: Option<OpenGroup>,
    /// Each criterion that applies.
    pub verdicts: Vec<CriterionVerdict>,
    /// What its charts have found, by date.
    pub signals: Vec<Signal>,
    /// The same results by works.
    pub works: Vec<AtWorks>,
    /// Its samples that are still curing.
    pub forecasts: Vec<Forecast>,
    /// What its present level safely has over the standard's target. None with under 15 such results, a
    /// recent failure or a warning.
    pub surplus: Option<f64>,
    /// The step that a surplus allows, if the mix's masses are known.
    pub next_step: Option<NextStep>,
    #[serde(skip)]
    pub(super) level: Option<Level>,
    /// Each result with its date.
    #[serde(skip)]
    pub(crate) history: Vec<(Option<Date>, f64)>,
    #[serde(skip)]
    pub(crate) plots: Vec<Plot>,
}

/// One mix's results at one works.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct AtWorks {
    /// The works.
    pub name: String,
    /// Of those results.
    #[serde(flatten)]
    pub statistics: Statistics,
    /// Whether they conform by themselves.
    pub conforms: Option<bool>,
}

/// What is known of a mix beside its own results.
pub struct Surroundings<'a> {
    pub requirement: Option<&'a Requirement<'a>>,
    /// Its declared family, with its verdict of membership.
    pub family: Option<(&'a Family, Option<&'a CriterionVerdict>)>,
    pub drifts: Vec<&'a Drift>,
    pub gains: &'a Gains<'a>,
    /// When it was last revised, if it passes `check` as it now is.
    pub put_right: Option<Date>,
}

/// Whether a revision has caused a change of level or has answered it, and so leaves nothing to correct.
pub fn answers(revised: Option<Date>, start: Option<Date>) -> bool {
    revised.zip(start).is_some_and(|(revised, start)| days_between(revised, start) <= DATED_LATE)
}

fn all_pass(verdicts: &[CriterionVerdict]) -> Option<bool> {
    (!verdicts.is_empty()).then(|| verdicts.iter().all(|verdict| verdict.passed))
}

impl MixControl {
    pub(super) fn new<'a>(series: &Series<'a>, around: &Surroundings<'a>) -> Self {
        let judge = |entries: &[Sampled<'_>]| {
            around.requirement.map(|of| of.judge(entries)).unwrap_or_default()
        };
        let (mut verdicts, mut family) = (judge(&series.entries), None);
        if let Some((own, membership)) =
            around.family.filter(|(_, verdict)| verdict.is_none_or(|verdict| verdict.passed))
        {
            verdicts.retain(|verdict| verdict.criterion == Criterion::Single);
            verdicts.extend(membership.into_iter().chain(&own.verdicts).cloned());
            family = Some(own.name.clone());
        }
        let alone = around.requirement.filter(|_| family.is_none());
        let is_stage_open = match around.family.filter(|_| family.is_some()) {
            Some((own, _)) => {
                own.is_stage_open
                    && verdicts.iter().all(|each| each.passed || each.criterion == Criterion::Group)
            }
            None => alone.is_some_and(|of| of.hinges_on_its_stage(&series.entries, &verdicts)),
        };
        let trusted = series.trusted();
        let Charts { signals, plots, present } = Charts::new(&trusted, &forecast::misses(series));
        let mut mix = Self {
            code: series.code.clone(),
            class: series.class,
            characteristic: series.characteristic(),
            standard: series.class.map(|_| series.standard.short_name.clone()),
            specimen: series.specimen,
            cement: series.latest.cement.as_deref().map(str::to_owned),
            family,
            statistics: Statistics::of(&series.entries),
            conforms: all_pass(&verdicts).filter(|_| !is_stage_open),
            is_stage_open,
            open_group: alone.and_then(|of| of.open_group(&series.entries)),
            verdicts,
            signals,
            works: by_works(&series.entries, |entries| all_pass(&judge(entries))),
            forecasts: around.gains.forecasts(series, around.requirement),
            surplus: None,
            next_step: None,
            level: None,
            history: series.entries.iter().map(|entry| (entry.date, entry.strength)).collect(),
            plots,
        };
        // A shared change counts for a mix even before its own chart has shown it.
        let since = around.drifts.iter().filter_map(|drift| drift.end.or(drift.start)).max();
        let present = present.max(trusted.partition_point(|entry| entry.date < since));
        if let Some(requirement) = around.requirement.filter(|_| mix.has_a_clean_record(series)) {
            let present = strengths(&trusted[present..]);
            let foretold = Vec::from_iter(mix.forecasts.iter().map(|each| each.strength));
            mix.level = Level::new(requirement, &present, &foretold);
            mix.surplus = mix.level.map(|level| level.surplus);
        }
        mix.explain_signals(series, around);
        mix
    }

    pub(crate) fn has_a_surplus(&self) -> bool {
        self.surplus > Some(LEAST_SURPLUS)
    }

    pub(super) fn keep_cuts_within_the_step(&mut self) {
        let most = self.next_step.as_ref().map_or(0.0, |step| step.cement);
        let corrections = self.signals.iter_mut().filter_map(|signal| signal.correction.as_mut());
        corrections.for_each(|kg| *kg = kg.max(-most) + 0.0);
    }

    fn has_a_clean_record(&self, series: &Series<'_>) -> bool {
        let latest = &series.entries[series.entries.len().saturating_sub(CLEAN_RECORD)..];
        let mut failures = self.verdicts.iter().flat_map(|verdict| &verdict.failures);
        !failures.any(|failure| latest.iter().any(|entry| failure.lines.contains(&entry.line)))
            && self.open_group.as_ref().is_none_or(|group| !group.is_heading_to_fail)
            && self.forecasts.iter().all(|forecast| forecast.warning.is_none())
    }

    fn explain_signals(&mut self, series: &Series<'_>, around: &Surroundings<'_>) {
        let (mean, drifts) = (self.statistics.mean.unwrap_or(1.0), &around.drifts);

        let most_added = if self.has_a_surplus() { 0.0 } else { f64::INFINITY };
        let is_of_level = |signal: &Signal| signal.chart == ChartKind::Mean && signal.lasted;
        let latest = self.signals.iter().rposition(is_of_level);
        for (place, signal) in self.signals.iter_mut().enumerate() {
            // A level that has moved again since needs no correction today.
            let (mut shared_correction, mut is_past) =
                (None, is_of_level(signal) && Some(place) != latest);
            let is_its_cause = |drift: &&&Drift| {
                let apart = |(own, shared): (Date, Date)| days_between(own, shared).abs();
                drift.direction == signal.direction
                    && signal.date >= drift.start
                    && signal
                        .start
                        .zip(drift.start)
                        .is_none_or(|starts| apart(starts) <= SAME_CHANGE)
            };
            if let Some(drift) =
                drifts.iter().filter(|_| signal.chart == ChartKind::Mean).rfind(is_its_cause)
            {
                // All the mixes together date it better than one does.
                (signal.shared, signal.start) =
                    (Some(drift.shared.clone()).filter(|_| drift.mixes.len() > 1), drift.start);
                let own =
                    drift.mixes.iter().zip(&drift.corrections).find(|each| *each.0 == series.code);
                shared_correction = own.map(|each| *each.1);
                is_past |= drift.end.is_some();
                let first = series
                    .entries
                    .iter()
                    .find(|entry| entry.date >= drift.start && drift.start.is_some());
                signal.start_line = first.map_or(signal.start_line, |entry| entry.line);
            }
            is_past |= answers(around.put_right, signal.start);
            let lacking = match (signal.chart, signal.direction) {
                (ChartKind::Mean, _) => Some(-signal.size),
                // The margin over the class is about twice the standard deviation.
                (ChartKind::Range, Direction::Up) if signal.results >= FEWEST_FOR_SCATTER => {
                    Some(2.0 * signal.size)
                }
                _ => None,
            };
            let kg = |lacking: f64| {
                let own = (DAMPING * lacking * trim::kg_per_mpa(series.recipe, mean)).round();
                shared_correction.unwrap_or(own).min(most_added)
            };
            signal.correction = lacking.filter(|_| signal.lasted && !is_past).map(kg);
        }
    }
}

fn by_works(
    entries: &[Sampled<'_>],
    conforms: impl Fn(&[Sampled<'_>]) -> Option<bool>,
) -> Vec<AtWorks> {
    let mut works: IndexMap<&str, Vec<Sampled<'_>>> = IndexMap::new();
    for entry in entries {
        entry.sample.works.iter().for_each(|name| works.entry(name).or_default().push(*entry));
    }
    works.sort_unstable_keys();
    let at_works = |(name, own): (&str, Vec<Sampled<'_>>)| AtWorks {
        name: name.to_owned(),
        statistics: Statistics::of(&own),
        conforms: conforms(&own),
    };
    works.into_iter().map(at_works).collect()
}
