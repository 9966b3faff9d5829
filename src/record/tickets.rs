//! Rows that are of one sample: its ages, its specimens, its weights, or a row entered twice.

use std::collections::HashMap;

use super::register::Register;
use super::revisions::code_key;
use super::sample::{Observation, Repeat, StrengthTest};
use super::{days_between, upper_median};

/// No sample has more specimens at one age.
const MOST_SPECIMENS: usize = 6;
/// Specimens of one sample typically differ by less than this share.
const USUAL_DIFFERENCE: f64 = 0.1;

/// A ticket that comes again after this many days has started a new year.
const LONGEST_TICKET: f64 = 180.0;
/// A day of casting that is counted back from a test may be this many days off.
pub const LATEST_TEST: f64 = 3.0;
/// A row is compared with this many of the latest samples that have its ticket.
const MOST_CANDIDATES: usize = 64;

/// A row, and the first one with its ticket and its age.
struct Overlap {
    row: usize,
    first: usize,
    is_copy: bool,
    is_same_sample: bool,
}

impl Register {
    /// Within each file or sheet, joins the rows of each sample, and marks those that repeat a ticket.
    pub(super) fn join_tickets(&mut self) {
        let (mut joins, overlaps) = self.shared_tickets();
        let rows = &mut self.observations;
        let differing = Vec::from_iter(overlaps.iter().filter(|overlap| !overlap.is_copy));
        let has_a_row_for_each_specimen = are_specimens(rows, &differing);
        // Numbers that repeat all the time are no tickets, but count a day's samples, say.
        let are_tickets = 10 * differing.len() <= rows.len();
        for &Overlap { row, first, is_copy, is_same_sample } in &overlaps {
            if has_a_row_for_each_specimen && is_same_sample {
                joins[row] = joins[first];
            } else if are_tickets || is_copy && is_same_sample {
                rows[row].repeats = Some(Repeat { line: rows[first].line, is_copy });
            }
        }
        for (row, &host) in joins.iter().enumerate().filter(|(row, host)| row != *host) {
            let joining = std::mem::take(&mut rows[row]);
            rows[host].take_in(joining);
        }
        let mut is_host = joins.iter().enumerate().map(|(row, &host)| row == host);
        rows.retain(|_| is_host.next() == Some(true));
    }

    /// Joins the rows of a sample that stand in several files or sheets: its weights, its later
    /// results, or the same row again where two exports overlap.
    pub(super) fn join_parts(&mut self) {
        if self.parts.len() < 2 {
            return;
        }
        let mut is_host = vec![true; self.observations.len()];
        let mut hosts: HashMap<_, Vec<usize>> = HashMap::new();
        // The last part that each row was found again in.
        let mut found_in = Vec::from_iter(self.observations.iter().map(|sample| sample.part));
        for (row, is_host) in is_host.iter_mut().enumerate() {
            let sample = &self.observations[row];
            let key = sample
                .ticket
                .as_deref()
                .map(|ticket| code_key(ticket).into_owned())
                .ok_or_else(|| self.hash_of(sample));
            let hosts = hosts.entry(key).or_default();
            let mut candidates =
                hosts.iter().rev().take(MOST_CANDIDATES).copied().filter(|&host| {
                    found_in[host] != sample.part && sample.is_same_sample(&self.observations[host])
                });
            let fits = |host: &usize| {
                let tests = &self.observations[*host].tests;
                let is_clash = |own: &StrengthTest| {
                    tests.iter().any(|other| other.age == own.age && other != own)
                };
                let is_shared =
                    tests.is_empty() || sample.tests.iter().any(|own| tests.contains(own));
                !sample.tests.iter().any(is_clash) && (sample.ticket.is_some() || is_shared)
            };
            if let Some(host) = candidates.clone().find(fits) {
                (*is_host, found_in[host]) = (false, sample.part);
                let joining = std::mem::take(&mut self.observations[row]);
                self.observations[host].take_in(joining);
                continue;
            }
            let changed = candidates.next().filter(|_| {
                sample.ticket.is_some() && (sample.date.is_some() || sample.masses.is_empty())
            });
            let repeat =
                changed.map(|host| Repeat { line: self.observations[host].line, is_copy: false });
            self.observations[row].repeats = sample.repeats.or(repeat);
            hosts.push(row);
        }
        let mut is_host = is_host.into_iter();
        self.observations.retain(|_| is_host.next() == Some(true));
    }

    /// For each row, the row that it adds another age to, or itself; and the rows that add none.
    fn shared_tickets(&self) -> (Vec<usize>, Vec<Overlap>) {
        let rows = &self.observations;
        let (mut joins, mut overlaps) = (Vec::from_iter(0..rows.len()), Vec::new());
        let tickets = rows.iter().filter(|sample| sample.ticket.is_some()).count();
        let mut first_of_ticket = HashMap::with_capacity(tickets);
        let mut first_at_age = HashMap::new();
        for (row, sample) in rows.iter().enumerate() {
            let Some(ticket) = &sample.ticket else { continue };
            let host = first_of_ticket.entry((ticket, &sample.works, sample.part)).or_insert(row);
            if sample.days_from(&rows[*host]) > LONGEST_TICKET {
                *host = row;
            }
            let host = *host;
            if host == row {
                continue;
            }
            let at_same_age = sample.tests.iter().find_map(|test| {
                let in_host = rows[host].tests.iter().any(|own| own.age == test.age);
                let first = if in_host {
                    host
                } else {
                    *first_at_age.entry((host, test.age.to_bits())).or_insert(row)
                };
                (first != row).then_some(first)
            });
            match at_same_age {
                Some(first) => overlaps.push(Overlap {
                    row,
                    first,
                    is_copy: sample.tests.iter().all(|test| rows[first].tests.contains(test)),
                    is_same_sample: sample.is_same_sample(&rows[first]),
                }),
                None if sample.is_same_sample(&rows[host]) => joins[row] = host,
                None => {}
            }
        }
        (joins, overlaps)
    }
}

/// Whether so many rows repeat a sample with nearly its strength that each row must be a specimen.
fn are_specimens(rows: &[Observation], differing: &[&Overlap]) -> bool {
    let same = Vec::from_iter(differing.iter().filter(|overlap| overlap.is_same_sample));
    let mut counts: HashMap<usize, usize> = HashMap::new();
    same.iter().for_each(|overlap| *counts.entry(overlap.first).or_default() += 1);
    let difference = |overlap: &&&Overlap| {
        let own = rows[overlap.row].tests.first()?;
        let other = rows[overlap.first].tests.iter().find(|test| test.age == own.age)?;
        Some((own.mean() / other.mean() - 1.0).abs())
    };
    10 * same.len() > rows.len()
        && upper_median(counts.into_values().map(|count| count as f64).collect())
            < Some(MOST_SPECIMENS as f64)
        && upper_median(same.iter().filter_map(difference).collect()) < Some(USUAL_DIFFERENCE)
}

impl Observation {
    /// Whether two rows agree in all that both state of the sample.
    fn is_same_sample(&self, other: &Self) -> bool {
        fn agree<T: PartialEq>(one: &Option<T>, other: &Option<T>) -> bool {
            one.is_none() || other.is_none() || one == other
        }
        let is_weighed = |sample: &Self| !sample.masses.is_empty() && !sample.has_recipe_masses;
        let is_bare = |sample: &Self| sample.code.is_none() && sample.masses.is_empty();
        let has_same_masses = || {
            self.masses.len() == other.masses.len()
                && self.masses.iter().all(|mass| other.masses.contains(mass))
        };
        self.days_from(other) <= if is_bare(self) != is_bare(other) { LATEST_TEST } else { 0.0 }
            && agree(&self.works, &other.works)
            && agree(&self.code, &other.code)
            && agree(&self.class, &other.class)
            && (!is_weighed(self) || !is_weighed(other) || has_same_masses())
            && (self.flaw == other.flaw || self.part != other.part)
    }

    /// Zero unless both have a date.
    fn days_from(&self, other: &Self) -> f64 {
        self.date.zip(other.date).map_or(0.0, |(one, other)| days_between(one, other).abs())
    }

    /// Adds what another row of the same sample has, and it lacks.
    fn take_in(&mut self, mut row: Self) {
        for (at, test) in std::mem::take(&mut row.tests).into_iter().enumerate() {
            match self.tests.iter_mut().find(|own| own.age == test.age) {
                Some(own) if self.part == row.part => own.specimens.extend(test.specimens),
                Some(_) => {}
                None => self.add_noted(test, row.note_of(at)),
            }
        }
        for ((_, own, _), (_, more, _)) in self.fresh.each().into_iter().zip(row.fresh.each()) {
            *own = own.or(*more);
        }
        let is_bare = self.masses.is_empty() && self.flaw.is_none();
        let says_more = row.flaw.is_some() || !row.masses.is_empty() && !row.has_recipe_masses;
        if is_bare || self.has_recipe_masses && says_more {
            self.date =
                if says_more || row.code.is_some() { row.date.or(self.date) } else { self.date };
            (self.masses, self.has_recipe_masses, self.flaw) =
                (row.masses, row.has_recipe_masses, row.flaw);
        }
        (self.date, self.certificate) =
            (self.date.or(row.date), self.certificate.or(row.certificate));
        self.code = self.code.take().or(row.code);
        let own = [
            &mut self.works,
            &mut self.family,
            &mut self.class,
            &mut self.exposure,
            &mut self.cement,
        ];
        for (own, more) in
            own.into_iter().zip([row.works, row.family, row.class, row.exposure, row.cement])
        {
            *own = own.take().or(more);
        }
    }
}
