//! The materials as they were: each id's versions, certificates and gradings.

use indexmap::IndexMap;
use jiff::civil::Date;

use super::facts::{Analysis, MaterialVersion};
use super::store::Store;
use crate::concrete::envelope::SIEVES;
use crate::concrete::{Grading, Material, Properties};
use crate::error::Result;
use crate::record::{MaterialRecord, NamedMass, SampleRecord, today};
use crate::units::rounded;

/// By id, the oldest first.
#[derive(Debug, Default)]
pub struct History {
    pub versions: IndexMap<String, Vec<MaterialVersion>>,
    pub analyses: IndexMap<String, Vec<Analysis>>,
}

/// One figure that changes when the plant file's certificate or grading does.
pub fn stated(material: &Material) -> Option<f64> {
    match material.properties {
        Properties::Cement { certificate, .. } => certificate,
        Properties::Aggregate(_) => Some(rounded(
            SIEVES.iter().map(|&sieve| sieve.sqrt() * material.passing(sieve)).sum(),
            6,
        )),
        _ => None,
    }
}

impl MaterialVersion {
    fn is(&self, material: &Material) -> bool {
        self.was.makeup.as_ref().is_none_or(|was| was.is_same_as(&material.makeup()))
    }
}

impl History {
    pub fn of(store: &Store) -> Result<Self> {
        let (mut versions, mut analyses) =
            (store.all::<MaterialVersion>()?, store.all::<Analysis>()?);
        versions.sort_by_key(|version| version.from);
        analyses.sort_by_key(|analysis| analysis.date);
        let mut history = Self::default();
        for version in versions {
            history.versions.entry(version.id.clone()).or_default().push(version);
        }
        for analysis in analyses {
            history.analyses.entry(analysis.id.clone()).or_default().push(analysis);
        }
        Ok(history)
    }

    /// Gives a material its newest analysis, unless the plant file has changed since. Returns a note.
    pub fn update(&self, material: &mut Material) -> Option<String> {
        let version = self.versions.get(&material.id)?.last().filter(|own| own.is(material))?;
        let newest = self.analyses.get(&material.id)?.last()?;
        let date = newest.date.filter(|_| newest.date >= version.from)?;
        if newest.stated != stated(material) {
            return None;
        }
        let what = match &mut material.properties {
            Properties::Cement { certificate, .. } => {
                *certificate = Some(newest.certificate.filter(|&own| Some(own) != *certificate)?);
                "certificate"
            }
            Properties::Aggregate(aggregate) => {
                aggregate.grading = Grading::measured(&newest.passing).ok()?;
                "grading"
            }
            _ => return None,
        };
        Some(format!("{} has the book's {what} of {date}.", material.id))
    }

    /// The day from which the newest of all versions holds.
    pub fn latest_change(&self) -> Option<Date> {
        self.versions.values().filter_map(|own| own.last()?.from).max()
    }
}

/// Brings the book in step with the plant file. What has changed there holds from `from`, or else from
/// the day after the latest sample. Returns a note on each new material.
pub fn follow_plant(store: &Store, plant: &[Material], from: Option<Date>) -> Result<Vec<String>> {
    let (history, mut notes) = (History::of(store)?, Vec::new());
    let next_day = store.last_day::<SampleRecord>(today())?.and_then(|day| day.tomorrow().ok());
    let has_samples = store.has_any::<SampleRecord>()?;
    let day = from.or(next_day).or(has_samples.then(today));
    for material in plant {
        let Some(mass) = NamedMass::of(material) else { continue };
        let (id, was) =
            (material.id.clone(), MaterialRecord { certificate: None, ..(&mass).into() });
        let from = match history.versions.get(&id).and_then(|own| own.last()) {
            Some(old) if !old.is(material) => {
                let from = day.max(old.from);
                notes.extend(from.map(|day| {
                    format!("{id} is another material from {day} on, and starts without a record.")
                }));
                from
            }
            old => old.and_then(|old| old.from),
        };
        store.put(&MaterialVersion { id: id.clone(), from, was })?;

        let newest = history.analyses.get(&id).and_then(|own| own.last());
        if let Some(own) =
            mass.certificate.filter(|&own| newest.is_none_or(|old| old.stated != Some(own)))
        {
            let date = newest.and_then(|old| day.max(old.date));
            let (certificate, passing) = (Some(own), Vec::new());
            store.put(&Analysis { id, date, certificate, passing, stated: certificate })?;
        }
    }
    Ok(notes)
}
