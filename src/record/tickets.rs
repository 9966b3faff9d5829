//! Rows that share a ticket: the ages or the specimens of one sample, or a row entered twice.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::register::Register;
use super::sample::{Observation, Repeat};
use super::upper_median;

/// No sample has more specimens at one age.
const MOST_SPECIMENS: usize = 6;
/// Specimens of one sample typically differ by less than this share.
const USUAL_DIFFERENCE: f64 = 0.1;

/// A row, and the first one with its ticket and its age.
struct Overlap {
    row: usize,
    first: usize,
    is_copy: bool,
    is_same_sample: bool,
}

impl Register {
    /// Joins the rows of each sample, and marks those that repeat a ticket.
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

    /// For each row, the row that it adds another age to, or itself; and the rows that add none.
    fn shared_tickets(&self) -> (Vec<usize>, Vec<Overlap>) {
        let rows = &self.observations;
        let (mut joins, mut overlaps) = (Vec::from_iter(0..rows.len()), Vec::new());
        let mut first_of_ticket = HashMap::new();
        let mut first_at_age = HashMap::new();
        for (row, sample) in rows.iter().enumerate() {
            let Some(ticket) = &sample.ticket else { continue };
            let host = match first_of_ticket.entry((ticket, &sample.works)) {
                Entry::Occupied(host) => *host.get(),
                Entry::Vacant(place) => {
                    place.insert(row);
                    continue;
                }
            };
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
        agree(&self.date, &other.date)
            && agree(&self.code, &other.code)
            && agree(&self.class, &other.class)
            && (self.masses == other.masses || self.masses.is_empty())
            && self.flaw == other.flaw
    }

    fn take_in(&mut self, mut row: Self) {
        for (at, test) in std::mem::take(&mut row.tests).into_iter().enumerate() {
            match self.tests.iter_mut().find(|own| own.age == test.age) {
                Some(own) => own.specimens.extend(test.specimens),
                None => self.add_noted(test, row.note_of(at)),
            }
        }
        for ((_, own, _), (_, more, _)) in self.fresh.each().into_iter().zip(row.fresh.each()) {
            *own = own.or(*more);
        }
        self.certificate = self.certificate.or(row.certificate);
    }
}
