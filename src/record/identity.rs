//! Gives each sample its id. Ids are stored, so what goes into them must never change.

use std::cmp::Ordering;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::register::Register;
use super::revisions::code_key;
use super::sample::{Observation, SampleId, StrengthTest};

impl Register {
    /// Gives an id to each sample that has none. It is a hash of the works and of:
    ///
    /// | The sample has | What else |
    /// |---|---|
    /// | A ticket and a date | Those, since tickets start again each year or each day |
    /// | A ticket alone | That, its code and its masses, since each round of trials starts at T1 |
    /// | A date alone | That, its code and its masses |
    /// | Neither | Its code, its masses and its earliest result |
    ///
    /// Masses count only if they were weighed. Samples that are equal in all this are numbered in
    /// the order of their slumps and earliest results, which later results do not change.
    pub fn identify(&mut self) {
        let samples = &self.observations;
        let unnamed = (0..samples.len()).filter(|&at| samples[at].id == SampleId::default());
        let mut hashes = Vec::with_capacity(samples.len());
        hashes.extend(unnamed.map(|at| (self.hash_of(&samples[at]), at)));
        hashes.sort_unstable();
        for equals in hashes.chunk_by_mut(|(one, _), (other, _)| one == other) {
            let samples = &mut self.observations;
            equals.sort_by(|(_, one), (_, other)| order(&samples[*one], &samples[*other]));
            for (ordinal, &mut (hash, at)) in (0..).zip(equals) {
                samples[at].id = SampleId(with_number(hash, ordinal));
            }
        }
    }

    pub(super) fn hash_of(&self, sample: &Observation) -> u64 {
        let with_text = |hash: u64, text: Option<&str>| {
            xxh3_64_with_seed(code_key(text.unwrap_or_default()).as_bytes(), hash)
        };
        let day = sample.date.map_or(0, |date| {
            10_000 * i64::from(date.year()) + 100 * i64::from(date.month()) + i64::from(date.day())
        });
        let hash = with_text(with_text(0, sample.works.as_deref()), sample.ticket.as_deref());
        let hash = with_number(hash, day as u64);
        if sample.ticket.is_some() && sample.date.is_some() {
            return hash;
        }
        // A sum, so that the order of the columns and the names of the materials do not matter.
        let weighed = sample.masses.iter().filter(|_| !sample.has_recipe_masses);
        let masses = weighed.map(|&(of, kg)| {
            xxh3_64(self.materials[of].ingredient.name().as_bytes()).wrapping_mul(thousandths(kg))
        });
        let hash = with_text(hash, sample.code.as_deref());
        let hash = with_number(hash, masses.fold(0, u64::wrapping_add));
        match earliest(sample).filter(|_| sample.ticket.is_none() && sample.date.is_none()) {
            Some(test) => {
                [test.age, test.mean()].map(thousandths).into_iter().fold(hash, with_number)
            }
            None => hash,
        }
    }
}

fn with_number(hash: u64, number: u64) -> u64 {
    xxh3_64_with_seed(&number.to_le_bytes(), hash)
}

fn thousandths(number: f64) -> u64 {
    (1000.0 * number).round() as u64
}

fn earliest(sample: &Observation) -> Option<&StrengthTest> {
    sample.tests.iter().min_by(|a, b| a.age.total_cmp(&b.age))
}

fn order(one: &Observation, other: &Observation) -> Ordering {
    let key = |sample: &Observation| {
        let result = earliest(sample).map(|test| [test.age, test.mean()]);
        // One that has no result yet comes last, and so takes no other's number.
        (sample.fresh.slump, sample.fresh.flow, result.is_none(), result)
    };
    let by_tests = || key(one).partial_cmp(&key(other)).unwrap_or(Ordering::Equal);
    (&one.code, &one.cement).cmp(&(&other.code, &other.cement)).then_with(by_tests)
}
