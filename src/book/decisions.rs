//! Correcting, voiding and keeping a result, and undoing an entry.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::facts::{Action, Day, Decision, Laboratory, MaterialVersion};
use super::handle::Book;
use super::merge::{are_alike, strengths_text};
use super::register::latest;
use super::store::{Entry, Fact, Store};
use crate::error::{Error, Result, ensure, within};
use crate::record::plausibility::STRENGTHS;
use crate::record::{SampleId, SampleRecord, code_key};
use crate::text::{one_or_many, text_or_number};
use crate::units::{Amount, Dimension, Units, age_text};

/// Which result, and why.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct DecisionOptions {
    /// The sample's ticket, or its id
    #[cfg_attr(feature = "cli", arg(long))]
    #[serde(deserialize_with = "text_or_number")]
    pub ticket: Option<String>,
    /// The result's age in days, or such as "16 h" [default: the sample's only one]
    #[cfg_attr(feature = "cli", arg(long, value_name = "DAYS"))]
    pub age: Option<Amount>,
    /// The day of casting, if several samples have the ticket
    #[cfg_attr(feature = "cli", arg(long, value_name = "DATE"))]
    pub date: Option<Day>,
    /// The works, if several samples have the ticket
    #[cfg_attr(feature = "cli", arg(long))]
    pub works: Option<String>,
    /// For a correction, each specimen's true strength, in the laboratory's unit or with its own
    #[cfg_attr(feature = "cli", arg(long, value_delimiter = ',', value_name = "STRENGTHS"))]
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(extend("type" = ["array", "string", "number"]))]
    pub strength: Vec<Amount>,
    /// Why; a submittal shows it beside a voided result
    #[cfg_attr(feature = "cli", arg(long, value_name = "TEXT"))]
    pub reason: Option<String>,
    /// Who decides [default: your login]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub by: Option<String>,
}

/// A decision as it was entered.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Decided {
    /// Its number in the log. None if the result stood so already.
    pub entry: Option<i64>,
    /// The same in words.
    pub what: String,
    #[serde(flatten)]
    pub(super) decision: Decision,
}

/// Which entry to undo.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct UndoOptions {
    /// Its number in the log [default: the latest that stands]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NUMBER"))]
    pub entry: Option<u64>,
    /// Why, for the log
    #[cfg_attr(feature = "cli", arg(long, value_name = "TEXT"))]
    pub reason: Option<String>,
    /// Who undoes it [default: your login]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub by: Option<String>,
}

/// An entry that no longer counts.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Undone {
    /// The number in the log of the undoing. None if it was undone already.
    pub entry: Option<i64>,
    /// What was undone.
    pub undone: Entry,
}

impl Decision {
    pub(super) fn in_words(&self, units: Units) -> String {
        let name =
            self.ticket.as_ref().map_or(self.sample.to_string(), |own| format!("ticket {own}"));
        let [was, now] = [&self.was, &self.now].map(|each| strengths_text(each, units));
        let values = if self.action == Action::Correct { format!("{was} → {now}") } else { now };
        format!("{name} at {}: {values}", age_text(self.age))
    }
}

/// The latest decision on each of a sample's results.
pub fn decided(store: &Store, sample: &SampleRecord) -> Result<Vec<Decision>> {
    Ok(latest(store.such_that("ticket = ?", [sample.key()])?).into_values().flatten().collect())
}

/// The next decision on one of a sample's results. Without strengths, it keeps those that stand.
pub fn decision(
    store: &Store,
    sample: &SampleRecord,
    age: f64,
    action: Action,
    now: Option<Vec<f64>>,
    entry: &Entry,
    reason: &str,
) -> Result<Decision> {
    let last = decided(store, sample)?.into_iter().find(|each| each.age == age);
    let entered =
        sample.tests.iter().filter(|test| test.age == age).flat_map(|test| test.specimens.clone());
    let (number, was) = last.map_or((1, entered.collect()), |last| (last.number + 1, last.now));
    Ok(Decision {
        sample: sample.id.unwrap_or_default(),
        ticket: sample.ticket.clone(),
        age,
        number,
        action,
        now: now.unwrap_or(was.clone()),
        was,
        by: entry.by.clone(),
        time: entry.time.clone(),
        reason: reason.to_owned(),
    })
}

impl DecisionOptions {
    fn sample(&self, store: &Store) -> Result<SampleRecord> {
        let ticket =
            self.ticket.as_deref().ok_or_else(|| Error::invalid("ticket", "this is missing"))?;
        let mut found: Vec<SampleRecord> = match ticket.parse::<SampleId>() {
            Ok(id) => Vec::from_iter(store.get(&id.to_string())?),
            Err(_) => store.such_that("ticket = ?", [code_key(ticket)])?,
        };
        found.retain(|sample| {
            self.date.is_none_or(|day| sample.date == Some(day.0))
                && self.works.as_deref().is_none_or(|works| {
                    sample.works.as_deref().map(code_key) == Some(code_key(works))
                })
        });
        let all = found.iter().take(8).map(|each| format!("{} ({})", each.label(), each.key()));
        let all = Vec::from_iter(all).join("; ");
        ensure!(
            found.len() < 2,
            "ticket",
            "several samples have it: {all}; give `date`, `works`, or the id in its place"
        );
        found
            .pop()
            .ok_or_else(|| Error::invalid("ticket", format!("no sample has the ticket `{ticket}`")))
    }

    fn age(&self, sample: &SampleRecord) -> Result<f64> {
        let wanted = self.age.as_ref().map(|age| age.si(Dimension::Days, Units::Si)).transpose();
        let wanted = wanted.map_err(|cause| Error::invalid("age", cause))?;
        let ages = sample.tests.iter().map(|test| test.age);
        match Vec::from_iter(
            ages.clone().filter(|age| wanted.is_none_or(|wanted| (age - wanted).abs() < 0.01)),
        )[..]
        {
            [only] => Ok(only),
            _ if sample.tests.is_empty() => {
                Err(Error::invalid("age", format!("{} has no result", sample.label())))
            }
            _ => {
                let ages = Vec::from_iter(ages.map(age_text)).join(", ");
                Err(Error::invalid(
                    "age",
                    format!("{} has results at {ages}; expected one of those", sample.label()),
                ))
            }
        }
    }

    fn strengths(&self, action: Action, units: Units) -> Result<Option<Vec<f64>>> {
        let is_correction = action == Action::Correct;
        ensure!(
            !is_correction || !self.strength.is_empty(),
            "strength",
            "a correction needs each specimen's strength"
        );
        ensure!(
            is_correction || self.strength.is_empty(),
            "strength",
            "only a correction takes this"
        );
        let read = |amount: &Amount| {
            let mpa = amount
                .si(Dimension::Strength, units)
                .map_err(|cause| Error::invalid("strength", cause))?;
            within("strength", Some(mpa), STRENGTHS).map(|()| mpa)
        };
        is_correction.then(|| self.strength.iter().map(read).collect()).transpose()
    }
}

impl Book {
    pub fn decide(&self, action: Action, options: &DecisionOptions) -> Result<Decided> {
        let reason = options.reason.as_deref().map(str::trim).unwrap_or_default();
        ensure!(!reason.is_empty(), "reason", "a decision needs its reason");
        // So that a mistyped plant makes no file.
        Store::read(self.path(), |store| options.sample(store))?;
        let entry = Entry::new(action.name(), options.by.as_deref(), Some(reason));
        let ((decision, what), entry) = Store::write(self.path(), entry, |store, entry| {
            let (sample, units) =
                (options.sample(store)?, store.get::<Laboratory>("")?.unwrap_or_default().units);
            let (age, now) = (options.age(&sample)?, options.strengths(action, units)?);
            let new = decision(store, &sample, age, action, now, entry, reason)?;
            // 41,5 is read as two specimens.
            let is_split = new.now.len() > new.was.len()
                && new.now.iter().any(|&each| each < 0.5 * new.now[0]);
            ensure!(
                !is_split,
                "strength",
                "expected a decimal point in each strength, and commas between specimens"
            );
            let stands = |last: &Decision| {
                (last.age, last.action) == (age, action) && are_alike(&last.now, &new.now)
            };
            let standing = decided(store, &sample)?.into_iter().find(stands).unwrap_or(new);
            store.put(&standing)?;
            entry.what = standing.in_words(units);
            Ok((standing, entry.what.clone()))
        })?;
        Ok(Decided { entry, what, decision })
    }

    pub fn undo(&self, options: &UndoOptions) -> Result<Undone> {
        let chosen = |store: &Store| {
            let is_wanted = |each: &Entry| {
                options.entry.map_or(each.undone_by.is_none(), |number| number as i64 == each.entry)
            };
            let found =
                store.entries()?.into_iter().rfind(|each| each.action != "undo" && is_wanted(each));
            found.ok_or_else(|| {
                Error::invalid("entry", "the log has no such entry that can be undone")
            })
        };
        Store::read(self.path(), chosen)?;
        let entry = Entry::new("undo", options.by.as_deref(), options.reason.as_deref());
        let (undone, entry) = Store::write(self.path(), entry, |store, entry| {
            let undone = chosen(store)?;
            if undone.undone_by.is_some() {
                return Ok(undone);
            }
            entry.what = format!("entry {}: {}", undone.entry, undone.what);
            // Later samples may rest on these.
            match store.undo(undone.entry, [MaterialVersion::KIND, Laboratory::KIND])? {
                Some(later) => Err(Error::invalid(
                    "entry",
                    format!("entry {later} builds on it; undo that first"),
                )),
                None => Ok(undone),
            }
        })?;
        Ok(Undone { entry, undone: Entry { undone_by: undone.undone_by.or(entry), ..undone } })
    }
}
