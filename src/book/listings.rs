//! What a book is asked, and its answers as tables.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexSet;
use jiff::ToSpan;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::add::Added;
use super::approvals::Approved;
use super::decisions::{Decided, Undone};
use super::facts::{Action, Day, Decision, Laboratory, Recipe};
use super::handle::Book;
use super::merge::strengths_text;
use super::register::{in_order, latest};
use super::store::{Entry, Store};
use crate::concrete::{MATURE_AGE, Specimen};
use crate::error::{Result, within};
use crate::record::{SampleId, SampleRecord, code_key, today};
use crate::sheet::{Cell, Sheet};
use crate::text::text_or_number;
use crate::units::{Dimension, Units, age_text, rounded};

/// The samples of so many days show at which ages a mix is tested.
const DAYS_OF_HABIT: i64 = 200;
/// A specimen that is later than this many days is given up.
const MOST_DAYS_LATE: i64 = 28;

/// An answer that is a few tables. The first is its CSV.
pub trait Listing {
    /// With a line below it.
    fn title(&self) -> [String; 2];

    fn sheets(&self) -> Vec<Sheet> {
        Vec::new()
    }

    fn notes(&self) -> Vec<String> {
        Vec::new()
    }

    /// Why it did not succeed.
    fn shortfall(&self) -> Option<String> {
        None
    }
}

pub fn shown(dimension: Dimension, value: f64, units: Units) -> Cell {
    rounded(value / dimension.size(units), 2).into()
}

fn day_cell(day: Option<Date>) -> Cell {
    day.map(|day| day.to_string()).into()
}

/// Which recipes.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct RecipesOptions {
    /// The day on which they are in force [default: today]
    #[cfg_attr(feature = "cli", arg(long, value_name = "DATE"))]
    pub on: Option<Day>,
    /// Only this code
    #[cfg_attr(feature = "cli", arg(long))]
    #[serde(deserialize_with = "text_or_number")]
    pub code: Option<String>,
    /// Every revision, and not only those in force
    #[cfg_attr(feature = "cli", arg(long))]
    pub all: bool,
}

/// A book's recipes.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Recipes {
    /// The day on which they are in force. None if these are all the revisions.
    pub on: Option<Day>,
    /// In the order in which their codes came into the book.
    pub recipes: Vec<Recipe>,
    #[serde(skip)]
    units: Units,
}

/// A span of days.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct PeriodOptions {
    /// The first day
    #[cfg_attr(feature = "cli", arg(long, value_name = "DATE"))]
    pub from: Option<Day>,
    /// The last day
    #[cfg_attr(feature = "cli", arg(long, value_name = "DATE"))]
    pub until: Option<Day>,
}

impl PeriodOptions {
    pub(super) fn samples(&self, store: &Store) -> Result<Vec<SampleRecord>> {
        match [self.from, self.until].map(|end| end.map(|day| day.to_string())) {
            [None, None] => store.all(),
            [from, until] => store.such_that(
                "day BETWEEN ? AND ?",
                [from.unwrap_or_default(), until.unwrap_or("A".to_owned())],
            ),
        }
    }
}

/// Which samples.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct SamplesOptions {
    /// Those with this ticket
    #[cfg_attr(feature = "cli", arg(long))]
    #[serde(deserialize_with = "text_or_number")]
    pub ticket: Option<String>,
    /// Those of this mix
    #[cfg_attr(feature = "cli", arg(long, value_name = "CODE"))]
    #[serde(deserialize_with = "text_or_number")]
    pub mix: Option<String>,
    /// The one that a report on the book calls by this line
    #[cfg_attr(feature = "cli", arg(long))]
    pub line: Option<usize>,
    /// How many of the latest [default: 50]
    #[cfg_attr(feature = "cli", arg(long))]
    pub count: Option<usize>,
}

/// Some of a book's samples.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Samples {
    /// What the strengths are measured on, if a table has said.
    pub specimen: Option<Specimen>,
    /// Those that the laboratory reports in. The figures here are SI.
    pub units: Units,
    /// The latest first, with their results as they were corrected.
    pub samples: Vec<SampleRecord>,
    /// The decisions that stand on those.
    pub decisions: Vec<Decision>,
}

/// Which specimens.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct DueOptions {
    /// The day to count from [default: today]
    #[cfg_attr(feature = "cli", arg(long, value_name = "DATE"))]
    pub on: Option<Day>,
    /// How many days to look ahead [default: 28]
    #[cfg_attr(feature = "cli", arg(long))]
    pub days: Option<u64>,
}

/// The specimens to test.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Due {
    /// The day that it counts from.
    pub on: Day,
    /// The earliest first.
    pub due: Vec<DueTest>,
}

/// One test that a sample lacks.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct DueTest {
    /// The day of the test.
    day: Day,
    /// Negative for a day that is still to come.
    days_late: i64,
    /// The id of its sample.
    sample: SampleId,
    ticket: Option<String>,
    works: Option<String>,
    mix: Option<String>,
    /// The day of casting.
    date: Day,
    /// Days.
    age: f64,
}

/// Who changed what.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Log {
    /// The oldest first. One that came with an export has the number 0.
    pub entries: Vec<Entry>,
}

impl Book {
    pub fn recipes(&self, options: &RecipesOptions, units: Units) -> Result<Recipes> {
        let on = Some(options.on.unwrap_or(Day(today()))).filter(|_| !options.all);
        let mut recipes: Vec<Recipe> = match on {
            Some(day) => self.in_force(day.0)?.cloned().collect(),
            None => self.revisions()?.flatten().cloned().collect(),
        };
        recipes.retain(|recipe| {
            options.code.as_deref().is_none_or(|code| code_key(code) == code_key(&recipe.code))
        });
        Ok(Recipes { on, recipes, units })
    }

    pub fn samples(&self, options: &SamplesOptions) -> Result<Samples> {
        let count = options.count.unwrap_or(50).min(1 << 30);
        Store::read(self.path(), |store| {
            let is_sample = "(is_tested OR body ->> 'batched' IS NULL)";
            let mut samples = in_order(match (&options.ticket, options.line, &options.mix) {
                (Some(ticket), ..) => store.such_that("ticket = ?", [code_key(ticket)])?,
                (_, Some(_), _) => store.such_that("is_tested", [])?,
                (.., Some(_)) => store.such_that(is_sample, [])?,
                _ => {
                    let latest =
                        format!("{is_sample} AND day IS NOT NULL ORDER BY day DESC LIMIT {count}");
                    [
                        store.such_that(&latest, [])?,
                        store.such_that(&format!("day IS NULL LIMIT {count}"), [])?,
                    ]
                    .concat()
                }
            });
            if let Some(line) = options.line.filter(|_| options.ticket.is_none()) {
                samples =
                    Vec::from_iter(line.checked_sub(1).and_then(|at| samples.get(at)).cloned());
            }
            samples.retain(|sample| {
                options
                    .mix
                    .as_deref()
                    .is_none_or(|mix| sample.mix.as_deref().map(code_key) == Some(code_key(mix)))
            });
            samples.reverse();
            samples.truncate(count);
            let (mut all, mut decisions) = (latest(store.all()?), Vec::new());
            for sample in &mut samples {
                for decision in all.remove(&sample.id.unwrap_or_default()).unwrap_or_default() {
                    let tests = sample.tests.iter_mut().filter(|test| test.age == decision.age);
                    tests.for_each(|test| test.specimens.clone_from(&decision.now));
                    decisions.push(decision);
                }
            }
            let Laboratory { specimen, units, .. } = store.get("")?.unwrap_or_default();
            Ok(Samples { specimen, units, samples, decisions })
        })
    }

    /// A sample is due at the ages that it was entered with, or else at those that most of its mix's have.
    pub fn due(&self, options: &DueOptions) -> Result<Due> {
        within("days", options.days.map(|days| days as f64), 0.0..=3650.0)?;
        let (on, ahead) =
            (options.on.map_or_else(today, |day| day.0), options.days.unwrap_or(28) as i64);
        let period = PeriodOptions {
            from: Some(Day(on.saturating_sub(DAYS_OF_HABIT.days()))),
            until: Some(Day(on)),
        };
        let mut samples = in_order(Store::read(self.path(), |store| period.samples(store))?);
        samples.retain(|sample| sample.is_tested() || !sample.batched);
        let days_old = |sample: &SampleRecord| {
            sample.date.map_or(0, |date| on.duration_since(date).as_hours() / 24)
        };
        let mut by_mix = HashMap::<_, Vec<&SampleRecord>>::new();
        samples.iter().for_each(|sample| by_mix.entry(&sample.mix).or_default().push(sample));
        let mut due = Vec::new();
        for own in by_mix.into_values() {
            let mut counts = BTreeMap::<_, usize>::new();
            own.iter()
                .flat_map(|sample| &sample.tests)
                .for_each(|test| *counts.entry(test.age.to_bits()).or_default() += 1);
            let is_usual = |age: f64, count: usize| {
                2 * count >= own.iter().filter(|each| days_old(each) as f64 >= age).count()
            };
            let mut usual = Vec::from_iter(
                counts
                    .into_iter()
                    .map(|(age, count)| (f64::from_bits(age), count))
                    .filter(|&(age, count)| is_usual(age, count))
                    .map(|each| each.0),
            );
            usual.extend(usual.iter().all(|&age| age < MATURE_AGE).then_some(MATURE_AGE));
            for (sample, date) in own.iter().filter_map(|sample| Some((sample, sample.date?))) {
                for &age in if sample.due.is_empty() { &usual } else { &sample.due } {
                    let days_late = days_old(sample) - age.ceil() as i64;
                    // A test a day or two off its age is still that test, and none is made after a later one.
                    let is_done = sample.tests.iter().any(|test| test.age >= 0.85 * age);
                    if !is_done && (-ahead..=MOST_DAYS_LATE).contains(&days_late) {
                        let SampleRecord { id, ticket, works, mix, .. } = (*sample).clone();
                        let day = Day(on.saturating_sub(days_late.days()));
                        due.push(DueTest {
                            day,
                            days_late,
                            sample: id.unwrap_or_default(),
                            ticket,
                            works,
                            mix,
                            date: Day(date),
                            age,
                        });
                    }
                }
            }
        }
        due.sort_by(|a, b| (a.day.0, &a.ticket, a.sample).cmp(&(b.day.0, &b.ticket, b.sample)));
        Ok(Due { on: Day(on), due })
    }

    pub fn log(&self) -> Result<Log> {
        Store::read(self.path(), |store| {
            let (mut entries, units) =
                (store.entries()?, store.get::<Laboratory>("")?.unwrap_or_default().units);
            // An import's corrections, and what came with an export, have no entry of their own.
            let of_decisions = store.all::<Decision>()?.into_iter().map(|each| {
                (each.action.name(), each.in_words(units), each.time, each.by, Some(each.reason))
            });
            let approved = store.all::<Recipe>()?.into_iter().filter(|each| each.status.is_some());
            let of_recipes = approved.map(|each| {
                (
                    "approve",
                    each.label(),
                    each.time.unwrap_or_default(),
                    each.by.unwrap_or_default(),
                    each.reason,
                )
            });
            let numbers = HashMap::<_, _>::from_iter(
                entries.iter().map(|each| (each.time.clone(), each.entry)),
            );
            let logged = IndexSet::<_>::from_iter(
                entries.iter().map(|each| (each.time.clone(), each.action.clone())),
            );
            for (action, what, time, by, reason) in of_decisions.chain(of_recipes) {
                if !logged.contains(&(time.clone(), action.to_owned())) {
                    let entry = numbers.get(&time).copied().unwrap_or(0);
                    entries.push(Entry {
                        entry,
                        time,
                        by,
                        action: action.to_owned(),
                        what,
                        reason,
                        undone_by: None,
                    });
                }
            }
            entries.sort_by(|a, b| (a.entry, &a.time).cmp(&(b.entry, &b.time)));
            Ok(Log { entries })
        })
    }
}

fn recipes_sheet(recipes: &[Recipe], units: Units) -> Sheet {
    let ids = IndexSet::<_>::from_iter(recipes.iter().flat_map(|recipe| recipe.recipe.keys()));
    let own =
        ["mix", "revision", "valid from", "class", "exposure", "consistency"].map(str::to_owned);
    let masses = ids.iter().map(|id| format!("{id} ({})", Dimension::Content.symbol(units)));
    let headers =
        own.into_iter().chain(masses).chain(["status", "approved by", "reason"].map(str::to_owned));
    let rows = recipes.iter().map(|recipe| {
        let Recipe {
            code, revision, from, class, exposure, consistency, status, by, reason, ..
        } = recipe.clone();
        let own = [
            code.into(),
            (revision as f64).into(),
            day_cell(from),
            class.into(),
            exposure.into(),
            consistency.map(|each| each.name()).into(),
        ];
        let masses = ids.iter().map(|id| {
            recipe.recipe.get(*id).map_or(Cell::Empty, |&kg| shown(Dimension::Content, kg, units))
        });
        own.into_iter().chain(masses).chain([status, by, reason].map(Cell::from)).collect()
    });
    Sheet::new("", &Vec::from_iter(headers), rows)
}

impl Listing for Recipes {
    fn title(&self) -> [String; 2] {
        let when = self.on.map_or("revisions".to_owned(), |day| format!("in force on {day}"));
        ["Recipes".to_owned(), format!("{} {when}", self.recipes.len())]
    }

    fn sheets(&self) -> Vec<Sheet> {
        vec![recipes_sheet(&self.recipes, self.units)]
    }
}

impl Listing for Samples {
    fn title(&self) -> [String; 2] {
        ["Samples".to_owned(), format!("{}, the latest first", self.samples.len())]
    }

    fn sheets(&self) -> Vec<Sheet> {
        let rows = self.samples.iter().map(|sample| {
            let results = sample.tests.iter().map(|test| {
                let is_on_it =
                    |each: &&Decision| Some(each.sample) == sample.id && each.age == test.age;
                let decided =
                    self.decisions.iter().find(is_on_it).map_or("", |each| match each.action {
                        Action::Correct => " (corrected)",
                        Action::Void => " (void)",
                        Action::Keep => " (kept)",
                    });
                format!(
                    "{}: {}{decided}",
                    age_text(test.age),
                    strengths_text(&test.specimens, self.units)
                )
            });
            let slump = sample
                .fresh
                .and_then(|fresh| fresh.slump)
                .map_or(Cell::Empty, |mm| shown(Dimension::Length, mm, self.units));
            let SampleRecord { id, ticket, date, works, mix, .. } = sample.clone();
            let ticket = ticket.or(id.map(|id| id.to_string()));
            vec![
                ticket.into(),
                day_cell(date),
                works.into(),
                mix.into(),
                slump,
                Vec::from_iter(results).join("; ").into(),
            ]
        });
        let slump = format!("slump ({})", Dimension::Length.symbol(self.units));
        vec![Sheet::new("", &["ticket", "date", "works", "mix", &slump, "results"], rows)]
    }
}

impl Listing for Due {
    fn title(&self) -> [String; 2] {
        let count =
            |wanted: fn(i64) -> bool| self.due.iter().filter(|each| wanted(each.days_late)).count();
        let [late, now, coming] =
            [count(|days| days > 0), count(|days| days == 0), count(|days| days < 0)];
        [
            "Specimens to test".to_owned(),
            format!("On {}: {now} due, {late} late, {coming} to come", self.on),
        ]
    }

    fn sheets(&self) -> Vec<Sheet> {
        let rows = self.due.iter().cloned().map(
            |DueTest { day, days_late, sample, ticket, works, mix, date, age }| {
                let late = Some(days_late as f64).filter(|&days| days > 0.0);
                let ticket = ticket.unwrap_or(sample.to_string());
                vec![
                    day_cell(Some(day.0)),
                    ticket.into(),
                    works.into(),
                    mix.into(),
                    day_cell(Some(date.0)),
                    age.into(),
                    late.into(),
                ]
            },
        );
        vec![Sheet::new(
            "",
            &["test on", "ticket", "works", "mix", "date cast", "age (days)", "days late"],
            rows,
        )]
    }
}

impl Listing for Log {
    fn title(&self) -> [String; 2] {
        ["The book's log".to_owned(), "Times are in UTC".to_owned()]
    }

    fn sheets(&self) -> Vec<Sheet> {
        let rows = self.entries.iter().cloned().map(
            |Entry { entry, time, by, action, what, reason, undone_by }| {
                let [entry, undone_by] = [Some(entry), undone_by]
                    .map(|each| each.filter(|&each| each > 0).map(|each| each as f64).into());
                vec![
                    entry,
                    time.replace('T', " ").replace('Z', "").into(),
                    by.into(),
                    action.into(),
                    what.into(),
                    reason.into(),
                    undone_by,
                ]
            },
        );
        vec![Sheet::new(
            "",
            &["entry", "time", "by", "action", "what", "reason", "undone by"],
            rows,
        )]
    }
}

fn in_entry(entry: Option<i64>) -> String {
    entry.map_or("The book is unchanged".to_owned(), |entry| format!("Entry {entry}"))
}

impl Listing for Added {
    fn title(&self) -> [String; 2] {
        let known = if self.known > 0 {
            format!("; rows that it had already: {}", self.known)
        } else {
            String::new()
        };
        match self.shortfall() {
            Some(shortfall) => ["Nothing was added".to_owned(), shortfall],
            None => [
                "Added to the book".to_owned(),
                format!("{}: {}{known}", in_entry(self.entry), self.summary()),
            ],
        }
    }

    fn sheets(&self) -> Vec<Sheet> {
        let rows = self
            .changes
            .iter()
            .cloned()
            .map(|each| [each.of, each.what, each.was, each.now].map(Cell::from).into());
        let left_out =
            self.left_out.iter().map(|row| vec![row.place().into(), row.reason.as_str().into()]);
        vec![
            Sheet::new("Values that differ", &["of", "what", "in the book", "in the table"], rows),
            Sheet::new("Not used", &["where", "why"], left_out),
        ]
    }

    fn notes(&self) -> Vec<String> {
        [&self.doubts[..], &self.notes].concat()
    }

    fn shortfall(&self) -> Option<String> {
        let count = self.changes.len();
        (!self.taken).then(|| format!("values that differ from the book's: {count}; to take them, add again with the option `replace`"))
    }
}

impl Listing for Approved {
    fn title(&self) -> [String; 2] {
        let (new, same) = (self.recipes.len(), self.unchanged.len());
        [
            "Approval".to_owned(),
            format!("{}: new revisions: {new}; unchanged: {same}", in_entry(self.entry)),
        ]
    }

    fn sheets(&self) -> Vec<Sheet> {
        vec![recipes_sheet(&self.recipes, self.units)]
    }

    fn notes(&self) -> Vec<String> {
        [&self.refused[..], &self.notes].concat()
    }

    fn shortfall(&self) -> Option<String> {
        self.refused
            .first()
            .filter(|_| self.recipes.is_empty() && self.unchanged.is_empty())
            .cloned()
    }
}

impl Listing for Decided {
    fn title(&self) -> [String; 2] {
        let done = match self.decision.action {
            Action::Correct => "Corrected",
            Action::Void => "Voided, so that it counts nowhere",
            Action::Keep => "Kept, so that it counts",
        };
        [done.to_owned(), format!("{}: {}", in_entry(self.entry), self.what)]
    }
}

impl Listing for Undone {
    fn title(&self) -> [String; 2] {
        let Entry { entry, action, what, .. } = &self.undone;
        [format!("Entry {entry} is undone"), format!("{action}: {what}")]
    }
}
