//! Which sample of the book a row is of, and what the two make together.

use std::fmt::Display;

use schemars::JsonSchema;
use serde::Serialize;

use super::facts::Decision;
use crate::record::{LATEST_TEST, Masses, SampleRecord, TestRecord, code_key, days_between};
use crate::units::{Dimension, Units, age_text};

/// kg/m³, and a share of any other value. Less is the rounding of a table.
const ROUNDING: [f64; 2] = [0.006, 1e-4];

/// A value that a table gives otherwise than the book has it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Change {
    /// The sample, recipe or material.
    pub of: String,
    /// Which of its values.
    pub what: String,
    /// In the book.
    pub was: String,
    /// In the table.
    pub now: String,
}

/// A sample of the book with a row taken in.
pub struct Merged {
    /// With the row's values where they differ, but for strengths.
    pub sample: SampleRecord,
    pub changes: Vec<Change>,
    /// The row's results that differ.
    pub corrections: Vec<TestRecord>,
    pub new_results: usize,
    /// Whether both have a result that is the same.
    pub shares_a_result: bool,
}

fn is_near(one: f64, other: f64) -> bool {
    (one - other).abs() <= ROUNDING[1] * one.abs()
}

pub fn are_alike(one: &[f64], other: &[f64]) -> bool {
    one.len() == other.len() && one.iter().zip(other).all(|(&one, &other)| is_near(one, other))
}

pub fn weigh_alike(one: &Masses, other: &Masses) -> bool {
    let is_in = |these: &Masses, those: &Masses| {
        these.iter().all(|(id, kg)| (those.get(id).unwrap_or(&0.0) - kg).abs() <= ROUNDING[0])
    };
    is_in(one, other) && is_in(other, one)
}

pub fn strengths_text(specimens: &[f64], units: Units) -> String {
    let each = specimens.iter().map(|&mpa| Dimension::Strength.number(mpa, units));
    format!("{} {}", Vec::from_iter(each).join(", "), Dimension::Strength.symbol(units))
}

pub fn masses_text(masses: &Masses, units: Units) -> String {
    let each =
        masses.iter().map(|(id, &kg)| format!("{id} {}", Dimension::Content.number(kg, units)));
    Vec::from_iter(each).join(", ")
}

impl SampleRecord {
    /// How messages call it.
    pub(super) fn label(&self) -> String {
        let name = self
            .ticket
            .as_ref()
            .map_or(self.id.unwrap_or_default().to_string(), |own| format!("ticket {own}"));
        let date = self.date.map(|date| format!(" of {date}"));
        let works = self.works.as_ref().map(|works| format!(" at {works}"));
        name + &date.unwrap_or_default() + &works.unwrap_or_default()
    }

    /// A trial batch that nobody has reported on.
    fn is_planned(&self) -> bool {
        !self.due.is_empty() && !self.is_tested()
    }

    pub(super) fn is_bare(&self) -> bool {
        self.mix.is_none() && self.masses.is_none()
    }

    /// Whether a row with its ticket can be of it. Tickets start again at each works, in each year
    /// and in each round of trials.
    pub(super) fn may_be(&self, row: &Self) -> bool {
        let agree = |own: &Option<String>, other: &Option<String>| {
            own.as_ref()
                .zip(other.as_ref())
                .is_none_or(|(own, other)| code_key(own) == code_key(other))
        };
        let leeway = if self.is_bare() || row.is_bare() { LATEST_TEST } else { 0.0 };
        let is_of_its_day = match self.date.zip(row.date) {
            Some((own, other)) => days_between(own, other).abs() <= leeway,
            None => {
                let masses = self.masses.as_ref().zip(row.masses.as_ref());
                let masses = masses.filter(|_| self.batched == row.batched);
                agree(&self.mix, &row.mix)
                    && masses.is_none_or(|(own, other)| weigh_alike(own, other))
            }
        };
        agree(&self.works, &row.works) && (is_of_its_day || self.is_planned())
    }

    /// Whether another sample with its ticket could be this one under a mistyped date.
    pub(super) fn is_redated_as(&self, other: &Self) -> bool {
        let is_near = self
            .date
            .zip(other.date)
            .is_some_and(|(own, other)| days_between(own, other).abs() <= LATEST_TEST);
        is_near && self.may_be(&Self { date: None, ..other.clone() })
    }

    /// A row may repeat a result as it was entered, or as it was `decided` to be.
    pub(super) fn merged(&self, row: &Self, decided: &[Decision], units: Units) -> Merged {
        let (mut sample, mut changes) = (self.clone(), Vec::new());
        let mut differs = |what: &str, was: &dyn Display, now: &dyn Display| {
            let [what, was, now] = [&what, was, now].map(|each| each.to_string());
            changes.extend((!self.is_planned()).then(|| Change {
                of: self.label(),
                what,
                was,
                now,
            }));
        };
        if self.is_planned() || self.is_bare() && !row.is_bare() || self.date.is_none() {
            sample.date = row.date.or(self.date);
        }
        for (what, own, other) in [
            ("works", &mut sample.works, &row.works),
            ("mix", &mut sample.mix, &row.mix),
            ("class", &mut sample.class, &row.class),
            ("family", &mut sample.family, &row.family),
            ("exposure", &mut sample.exposure, &row.exposure),
            ("cement", &mut sample.cement, &row.cement),
        ] {
            match (&*own, other) {
                (Some(was), Some(now)) if code_key(was) == code_key(now) => continue,
                (Some(was), Some(now)) => differs(what, was, now),
                _ => {}
            }
            *own = other.clone().or(own.take());
        }
        let (mut fresh, mut other) =
            (self.fresh.unwrap_or_default(), row.fresh.unwrap_or_default());
        fresh.consistency = other.consistency.or(fresh.consistency);
        let measured =
            fresh.each().into_iter().zip(other.each()).map(|(own, other)| (own.0, own.1, *other.1));
        for (what, own, other) in measured.chain([
            ("certificate", &mut sample.certificate, row.certificate),
            ("volume", &mut sample.volume, row.volume),
        ]) {
            match (*own, other) {
                (Some(was), Some(now)) if is_near(was, now) => continue,
                (Some(was), Some(now)) => differs(what, &was, &now),
                _ => {}
            }
            *own = other.or(*own);
        }
        sample.fresh = Some(fresh).filter(|fresh| *fresh != Default::default());

        // What was weighed goes before what was meant.
        let is_weighed = row.masses.is_some() || row.flaw.is_some();
        if is_weighed && row.batched >= self.batched {
            let same_source = self.masses.as_ref().filter(|_| row.batched == self.batched);
            let now = row.masses.clone().unwrap_or_default();
            if same_source.is_none_or(|was| !weigh_alike(was, &now)) {
                same_source.inspect(|was| {
                    differs("masses", &masses_text(was, units), &masses_text(&now, units))
                });
                (sample.masses, sample.flaw) = (row.masses.clone(), row.flaw.clone());
                sample.batched = row.batched;
            }
        }

        let (mut corrections, mut shares_a_result) = (Vec::new(), false);
        for test in &row.tests {
            let Some(own) = self.tests.iter().find(|own| own.age == test.age) else {
                sample.tests.push(test.clone());
                continue;
            };
            let now = decided
                .iter()
                .find(|each| each.age == test.age)
                .map_or(&own.specimens, |each| &each.now);
            if are_alike(&own.specimens, &test.specimens) || are_alike(now, &test.specimens) {
                shares_a_result = true;
            } else {
                let [was, now] = [now, &test.specimens].map(|each| strengths_text(each, units));
                differs(&format!("strength at {}", age_text(test.age)), &was, &now);
                corrections.push(test.clone());
            }
        }
        sample.tests.sort_by(|one, other| one.age.total_cmp(&other.age));
        let new_results = sample.tests.len() - self.tests.len();
        Merged { sample, changes, corrections, new_results, shares_a_result }
    }
}
