//! Takes tables into the book, whole or not at all.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::approvals::put_revision;
use super::contents::Contents;
use super::decisions::{decided, decision};
use super::facts::{Action, Analysis, Day, Laboratory, MaterialVersion, Recipe};
use super::handle::Book;
use super::materials::{History, follow_plant};
use super::merge::{Change, Merged, are_alike, strengths_text};
use super::register::records;
use super::store::{Entry, Fact, Store};
use crate::concrete::Material;
use crate::error::{Error, ErrorKind, Result};
use crate::record::{LeftOut, SampleId, SampleRecord, TestRecord, code_key, days_between, today};
use crate::statistics::{mean, range};
use crate::units::{Dimension, Units, age_text};

const MOST_DOUBTS: usize = 20;
/// The share of an earlier result, or of another specimen, under which a strength looks mistyped.
const LEAST_SHARE: f64 = 0.7;

/// How tables are taken in.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct AddOptions {
    /// Take the values that differ from the book's; without this, they are shown and nothing is added
    #[cfg_attr(feature = "cli", arg(long))]
    pub replace: bool,
    /// The day from which undated recipes, and materials that changed in the plant file, are in force
    #[cfg_attr(feature = "cli", arg(long, value_name = "DATE"))]
    pub from: Option<Day>,
    /// Who adds them [default: your login]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub by: Option<String>,
    /// Why, for the log
    #[cfg_attr(feature = "cli", arg(long, value_name = "TEXT"))]
    pub reason: Option<String>,
}

/// What an import did.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Added {
    /// Its number in the log. None if nothing was written.
    pub entry: Option<i64>,
    /// False if values differ from the book's, and so nothing was added.
    pub taken: bool,
    /// New samples.
    pub samples: usize,
    /// New results, of new samples and of earlier ones.
    pub results: usize,
    /// Loads whose batch weights are new.
    pub loads: usize,
    /// New revisions of recipes.
    pub recipes: usize,
    /// New certificates and gradings.
    pub analyses: usize,
    /// Rows that the book had already.
    pub known: usize,
    /// The values that differ from the book's.
    pub changes: Vec<Change>,
    /// The cells and rows that cannot be used.
    pub left_out: Vec<LeftOut>,
    /// The first samples that look mistyped. They are taken all the same.
    pub doubts: Vec<String>,
    /// What was assumed.
    pub notes: Vec<String>,
}

impl Added {
    /// Such as `12 samples, 20 results`.
    pub fn summary(&self) -> String {
        let counts = [
            (self.samples, "samples"),
            (self.results, "results"),
            (self.loads, "loads"),
            (self.recipes, "recipes"),
            (self.analyses, "analyses"),
            (self.changes.len(), "changes"),
        ];
        let each =
            counts.iter().filter(|each| each.0 > 0).map(|(count, what)| format!("{what}: {count}"));
        Some(Vec::from_iter(each).join(", "))
            .filter(|text| !text.is_empty())
            .unwrap_or("nothing new".to_owned())
    }
}

struct Import<'a> {
    store: &'a Store,
    entry: &'a Entry,
    units: Units,
    added: Added,
    /// What was written, to be validated together.
    written: Vec<SampleRecord>,
}

impl Book {
    pub fn add(
        &self,
        contents: Contents,
        plant: &[Material],
        options: &AddOptions,
    ) -> Result<Added> {
        let entry = Entry::new("add", options.by.as_deref(), options.reason.as_deref());
        let (added, entry) = Store::write(self.path(), entry, |store, entry| {
            let sources = contents.sources.join(", ");
            let mut added = Import::run(store, entry, contents, plant, options)?;
            added.taken = options.replace || added.changes.is_empty();
            entry.what = format!("{sources}; {}", added.summary());
            if !added.taken {
                store.discard();
            }
            Ok(added)
        })?;
        Ok(Added { entry, ..added })
    }

    /// Enters trial batches as samples whose specimens are due, under tickets that the book has not
    /// used. Returns those. A batch that is waiting already keeps its ticket.
    pub fn plan(&self, batches: Vec<SampleRecord>, plant: &[Material]) -> Result<Vec<String>> {
        let planned =
            Store::write(self.path(), Entry::new("trials", None, None), |store, entry| {
                follow_plant(store, plant, None)?;
                let earlier = store.such_that::<SampleRecord>("ticket GLOB 't[0-9]*'", [])?;
                let numbers = earlier
                    .iter()
                    .filter_map(|each| each.ticket.as_ref()?.get(1..)?.parse::<u64>().ok());
                let (mut last, mut tickets) = (numbers.max().unwrap_or(0), Vec::new());
                for mut batch in batches {
                    let waiting = earlier
                        .iter()
                        .find(|each| !each.is_tested() && each.masses == batch.masses);
                    if let Some(ticket) = waiting.and_then(|each| each.ticket.clone()) {
                        tickets.push(ticket);
                        continue;
                    }
                    last = last.saturating_add(1);
                    batch.ticket = Some(tickets.push_mut(format!("T{last}")).clone());
                    batch.id = Some(free_id(store, SampleId(last))?);
                    store.put(&batch)?;
                }
                entry.what = tickets.join(", ");
                Ok(tickets)
            });
        Ok(planned?.0)
    }
}

/// What some of a sample's results say against themselves. `control` compares them with their mix.
fn odd_result(tests: &[TestRecord], sample: &SampleRecord, units: Units) -> Option<String> {
    let said = |test: &TestRecord| {
        format!("{} at {}", strengths_text(&test.specimens, units), age_text(test.age))
    };
    let falls = tests.array_windows().find(|[early, late]| {
        let [early, late] = [early, late].map(|test| mean(&test.specimens));
        late < LEAST_SHARE * early
    });
    let scatters = tests.iter().find(|test| {
        let (least, most) = range(test.specimens.iter().copied());
        least < LEAST_SHARE * most
    });
    let is_early = |test: &&TestRecord| {
        sample.date.is_some_and(|cast| days_between(cast, today()) + 1.0 < test.age)
    };
    let doubt = (falls.map(|[early, late]| format!("{}, after {}", said(late), said(early))))
        .or_else(|| scatters.map(said))
        .or_else(|| {
            tests
                .iter()
                .find(is_early)
                .map(|test| format!("{}, an age that it has not reached", said(test)))
        })?;
    Some(format!("it has {doubt}"))
}

fn free_id(store: &Store, mut id: SampleId) -> Result<SampleId> {
    while store.get::<SampleRecord>(&id.to_string())?.is_some() {
        id = SampleId(xxhash_rust::xxh3::xxh3_64(&id.0.to_le_bytes()));
    }
    Ok(id)
}

impl<'a> Import<'a> {
    fn run(
        store: &'a Store,
        entry: &'a Entry,
        mut contents: Contents,
        plant: &[Material],
        options: &AddOptions,
    ) -> Result<Added> {
        let from = options.from.map(|day| day.0);
        let units = laboratory(store, &contents.laboratories)?;
        for material in &contents.materials {
            if store.get::<MaterialVersion>(&material.key())?.is_none() {
                store.put(material)?;
            }
        }
        let added =
            Added { left_out: contents.left_out, notes: contents.notes, ..Added::default() };
        let mut import = Self { store, entry, units, added, written: Vec::new() };
        contents.analyses.iter().try_for_each(|analysis| import.analysis(analysis))?;
        import.added.notes.extend(follow_plant(store, plant, from)?);
        contents.layouts.iter().try_for_each(|layout| store.put(layout).map(drop))?;
        contents.decisions.iter().try_for_each(|decision| store.put(decision).map(drop))?;

        for Recipe { from: own, by, time, revision, .. } in &mut contents.recipes {
            if *revision == 0 {
                (*own, *by, *time) =
                    (own.or(from), Some(entry.by.clone()), Some(entry.time.clone()));
            }
        }
        contents.recipes.iter().try_for_each(|recipe| import.recipe(recipe))?;
        let history = History::of(store)?;
        for rows in contents.samples {
            let mut taken = HashSet::new();
            for mut row in rows {
                row.as_of = row.as_of.or(history.latest_change()).filter(|_| row.date.is_none());
                import.sample(row, &mut taken)?;
            }
        }
        // What cannot be read back must not get in.
        let mut seen = HashSet::new();
        import.written.retain(|sample| seen.insert(sample.id));
        records(&history, &contents.recipes, import.written).register()?;
        Ok(import.added)
    }

    /// The yearly volume is no part of a revision, and may be put right.
    fn recipe(&mut self, new: &Recipe) -> Result<()> {
        let (kept, is_new) = put_revision(self.store, new.clone())?;
        let Some(volume) =
            new.volume.filter(|&volume| !are_alike(&[volume], kept.volume.as_slice()))
        else {
            *(if is_new { &mut self.added.recipes } else { &mut self.added.known }) += 1;
            return Ok(());
        };
        let [was, now] = [kept.volume, Some(volume)].map(|own| {
            own.map_or("none".to_owned(), |own| Dimension::Volume.show(own, self.units))
        });
        self.added.changes.push(Change { of: kept.label(), what: "volume".to_owned(), was, now });
        self.store.put(&Recipe { volume: Some(volume), ..kept }).map(drop)
    }

    fn analysis(&mut self, new: &Analysis) -> Result<()> {
        let text = |each: &Analysis| match each.certificate {
            Some(mpa) => Dimension::Strength.show(mpa, self.units),
            None => Vec::from_iter(each.passing.iter().map(|(_, passing)| passing.to_string()))
                .join(", "),
        };
        match self.store.get::<Analysis>(&new.key())? {
            Some(old) if (old.certificate, &old.passing) == (new.certificate, &new.passing) => {
                self.added.known += 1;
                return Ok(());
            }
            Some(old) => {
                let (what, was, now) = ("analysis".to_owned(), text(&old), text(new));
                self.added.changes.push(Change { of: new.key(), what, was, now });
            }
            None => self.added.analyses += 1,
        }
        self.store.put(new).map(drop)
    }

    /// `taken` has the samples that earlier rows of its table are of.
    fn sample(
        &mut self,
        mut row: SampleRecord,
        taken: &mut HashSet<Option<SampleId>>,
    ) -> Result<()> {
        row.tests.sort_by(|one, other| one.age.total_cmp(&other.age));
        let namesakes: Vec<SampleRecord> = match &row.ticket {
            Some(ticket) => self.store.such_that("ticket = ?", [code_key(ticket)])?,
            None => Vec::from_iter(self.store.get(&row.key())?),
        };
        let sample = match self.best_match(&row, &namesakes, taken)? {
            Some((old, merged)) => {
                self.added.known += usize::from(merged.sample == old && merged.changes.is_empty());
                self.added.samples += usize::from(merged.sample.is_tested() && !old.is_tested());
                self.added.loads += usize::from(merged.sample.batched && !old.batched);
                self.added.results += merged.new_results;
                self.added.changes.extend(merged.changes);
                let reason = self.entry.reason.as_deref().unwrap_or("a later table gives this");
                for test in merged.corrections {
                    let now = Some(test.specimens);
                    self.store.put(&decision(
                        self.store,
                        &old,
                        test.age,
                        Action::Correct,
                        now,
                        self.entry,
                        reason,
                    )?)?;
                }
                merged.sample
            }
            None => {
                self.added.samples += usize::from(row.is_tested() || !row.batched);
                self.added.loads += usize::from(row.batched);
                self.added.results += row.tests.len();
                SampleRecord { id: Some(free_id(self.store, row.id.unwrap_or_default())?), ..row }
            }
        };
        taken.insert(sample.id);
        if self.store.put(&sample)? {
            if self.added.doubts.len() < MOST_DOUBTS {
                let doubt = self.doubt(&sample, &namesakes)?;
                self.added
                    .doubts
                    .extend(doubt.map(|doubt| format!("Check {}: {doubt}.", sample.label())));
            }
            self.written.push(sample);
        }
        Ok(())
    }

    /// `namesakes` are the samples that had its ticket before it was written.
    fn doubt(&self, sample: &SampleRecord, namesakes: &[SampleRecord]) -> Result<Option<String>> {
        if sample.is_bare()
            && sample.date.is_none()
            && sample.class.is_none()
            && sample.ticket.is_some()
        {
            return Ok(Some(
                "the book has no sample with this ticket yet, so its results count for no mix"
                    .to_owned(),
            ));
        }
        if let [other] = namesakes
            && other.id != sample.id
            && other.is_redated_as(sample)
        {
            return Ok(Some(format!(
                "the book also has {}. If they are one sample, `book undo`",
                other.label()
            )));
        }
        if odd_result(&sample.tests, sample, self.units).is_none() {
            return Ok(None);
        }
        let (decided, mut open) = (decided(self.store, sample)?, sample.tests.clone());
        open.retain(|test| decided.iter().all(|decision| decision.age != test.age));
        Ok(odd_result(&open, sample, self.units))
    }

    fn best_match(
        &self,
        row: &SampleRecord,
        namesakes: &[SampleRecord],
        taken: &HashSet<Option<SampleId>>,
    ) -> Result<Option<(SampleRecord, Merged)>> {
        let mut ranked = Vec::new();
        for old in namesakes.iter().filter(|old| !taken.contains(&old.id) && old.may_be(row)) {
            let merged = old.merged(row, &decided(self.store, old)?, self.units);
            let is_it = old.id == row.id;
            ranked.push(((merged.changes.is_empty(), merged.shares_a_result, is_it), old, merged));
        }
        ranked.sort_by_key(|(rank, ..)| *rank);
        if let [.., (rank, one, _), (same, other, _)] = &ranked[..]
            && rank == same
            && (one.date, &one.works) != (other.date, &other.works)
        {
            let [one, other] = [one, other].map(|sample| sample.label());
            let message = format!(
                "a row could be of {one} or of {other}; give its date of casting or its works"
            );
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        Ok(ranked.pop().map(|(_, old, merged)| (old.clone(), merged)))
    }
}

/// Records what the tables say of the laboratory, and returns its units.
fn laboratory(store: &Store, said: &[Laboratory]) -> Result<Units> {
    let has_samples = store.has_any::<SampleRecord>()?;
    let mut known: Laboratory = store.get("")?.filter(|_| has_samples).unwrap_or_default();
    for Laboratory { specimen, units, entrainer } in said {
        if let Some((own, other)) =
            known.specimen.zip(*specimen).filter(|(own, other)| own != other)
        {
            let message = format!(
                "the book is of {own}s, and this table is of {other}s; keep a book for each"
            );
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        known = Laboratory {
            specimen: known.specimen.or(*specimen),
            units: known.units.max(*units),
            entrainer: entrainer.clone().or(known.entrainer),
        };
    }
    if !said.is_empty() {
        store.put(&known)?;
    }
    Ok(known.units)
}
