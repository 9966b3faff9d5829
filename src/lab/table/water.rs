//! Whether a table's water is the effective water, or only what was added to wet aggregate.

use super::layout::{LabTable, Moisture};
use crate::concrete::Ingredient::{self, CoarseAggregate, FineAggregate, Superplasticizer, Water};
use crate::concrete::{air, slump_of_flow};
use crate::error::{Result, within};
use crate::lab::context::Purpose;
use crate::lab::header::{Meaning, Role};
use crate::lab::mapping::SAMPLE;
use crate::lab::question::{Choice, unclear};
use crate::record::upper_median;
use crate::text::parse_number;

/// Litres for a slump of 90 mm with no reducer and no entrained air. It is 20 L under what ACI 211.1
/// gives for stone of 37.5 mm.
const LEAST_WATER: f64 = 160.0;
/// The share of the water that a good reducer saves for each % of the binder, and at most.
const SAVING: f64 = 0.2;
const MOST_SAVING: f64 = 0.3;
/// The litres that each % of entrained air saves, in the same table.
const SAVING_OF_AIR: f64 = 4.0;
/// What the option `moisture` says to take it from the table.
const COLUMNS: &str = "columns";

impl LabTable {
    pub(super) fn settle_water(&mut self) -> Result<()> {
        let (waters, mut columns) =
            (self.mapping.with_role(Role::Mass(Water)), self.mapping.with_role(Role::Moisture));
        if waters.is_empty() || !self.mapping.has_aggregate() || !self.mapping.questions.is_empty()
        {
            return Ok(());
        }
        // An empty column does not say that the aggregate was dry.
        for at in std::mem::take(&mut columns) {
            if self.sample().any(|row| self.value(row, at).is_some()) {
                columns.push(at);
            } else {
                self.mapping.set_role(at, Role::Other);
            }
        }
        let mut answers = self.options.moisture.clone();
        answers.retain(|answer| answer != COLUMNS || !columns.is_empty());
        let says = |meaning: Meaning| {
            waters.iter().any(|&at| self.mapping.columns[at].header.says(meaning))
        };
        let is_open = answers.is_empty() && !says(Meaning::Effective) && !says(Meaning::Total);
        let (is_added, title) = (says(Meaning::Added), self.mapping.titles(&waters));
        for answer in answers {
            self.take_moisture(&answer, &columns)?;
        }
        let mut asked = None;
        if is_open && !columns.is_empty() && (is_added || self.has_too_little_water()) {
            self.take_moisture(COLUMNS, &columns)?;
        } else if is_open && !columns.is_empty() {
            let doubt = format!(
                "{title} may not include the water of {}; add that, or say that it does, with",
                self.mapping.titles(&columns)
            );
            asked = Some((doubt, &[COLUMNS, "0"][..]));
        } else if is_open
            && (is_added && self.mapping.has(Role::CastDate) || self.has_too_little_water())
        {
            let sign =
                if is_added { "has no moisture beside it" } else { "is too little for the slumps" };
            let doubt = format!(
                "{title} {sign}, so it may be only what was added to wet sand; give the sand's moisture in %, or 0 if it is the effective water, with"
            );
            asked = Some((doubt, &["3", "4", "5", "6", "0"]));
        }
        match asked {
            Some((doubt, choices)) if matches!(self.context.purpose, Purpose::Control) => {
                self.mapping.notes.push(format!(
                    "{}.",
                    self.question(&doubt, &[], Choice::each("moisture", choices)).text
                ));
            }
            Some((doubt, choices)) => self.ask(&doubt, &waters, Choice::each("moisture", choices)),
            None if self.moisture.is_empty() => {
                columns.into_iter().for_each(|at| self.mapping.set_role(at, Role::Other))
            }
            None => {
                let wet = self
                    .mapping
                    .titles(&Vec::from_iter(self.moisture.iter().map(|each| each.aggregate)));
                self.mapping
                    .notes
                    .push(format!("The free moisture of {wet} is taken off and added to {title}."));
            }
        }
        Ok(())
    }

    /// Applies one value of the option `moisture`.
    fn take_moisture(&mut self, answer: &str, columns: &[usize]) -> Result<()> {
        let mut found = Vec::new();
        if answer == COLUMNS {
            for &column in columns {
                let usual =
                    upper_median(self.sample().filter_map(|row| self.value(row, column)).collect());
                found.extend(
                    self.aggregates_of(column)
                        .into_iter()
                        .map(|at| (at, Some(column), usual.unwrap_or(0.0))),
                );
            }
        } else {
            let (name, percent) = answer
                .rsplit_once('=')
                .map_or((None, answer), |(name, percent)| (Some(name), percent));
            let percent = parse_number(percent.trim_end_matches('%'))
                .map_err(|cause| unclear(cause).under("moisture"))?;
            within("moisture", Some(percent), 0.0..=20.0)?;
            let named = name.map(|name| self.mapping.find(name)).transpose()?;
            let wet = named
                .map_or_else(|| self.mapping.with_role(Role::Mass(FineAggregate)), |at| vec![at]);
            found.extend(wet.into_iter().filter(|_| percent > 0.0).map(|at| (at, None, percent)));
        }
        for (aggregate, column, usual) in found {
            let own = &self.mapping.columns[aggregate];
            if !Ingredient::AGGREGATES.map(Role::Mass).contains(&own.role) {
                return Err(unclear(format!("`{}` is no aggregate", own.title)).under("moisture"));
            }
            let material = self
                .context
                .materials
                .iter()
                .find(|each| own.material.as_ref().is_some_and(|own| own.id() == each.id));
            let absorption = material
                .and_then(|each| each.aggregate())
                .map_or(0.0, |each| 100.0 * each.absorption);
            self.moisture.retain(|other| other.aggregate != aggregate);
            self.moisture.push(Moisture { aggregate, column, usual, absorption });
        }
        Ok(())
    }

    /// The masses that a column of moisture is of: the one that it names, or else those of its kind.
    fn aggregates_of(&self, moisture: usize) -> Vec<usize> {
        let header = &self.mapping.columns[moisture].header;
        let mut all = self
            .mapping
            .such_that(|column| Ingredient::AGGREGATES.map(Role::Mass).contains(&column.role));
        let is_named = |at: &usize| {
            let own = &self.mapping.columns[*at].header;
            own.tokens.iter().all(|token| header.tokens.contains(token))
                || own.stem().len() > 3 && header.stem().starts_with(&own.stem())
        };
        if let Some(named) = all
            .iter()
            .copied()
            .filter(is_named)
            .max_by_key(|&at| self.mapping.columns[at].header.tokens.len())
        {
            return vec![named];
        }
        let kind = if header.says(Meaning::Coarse) { CoarseAggregate } else { FineAggregate };
        let is_of_all = header.says(Meaning::Aggregate)
            && !header.says(Meaning::Coarse)
            && !header.says(Meaning::Fine);
        all.retain(|&at| is_of_all || self.mapping.columns[at].role == Role::Mass(kind));
        all
    }

    /// Only a dated register is judged. Published laboratories' mixes lie up to 60 L from the handbooks.
    fn has_too_little_water(&self) -> bool {
        let plain_water = |row: usize| {
            let (mix, fresh) = (self.weigh(row, &mut Vec::new()).ok()?, self.fresh(row));
            let slump = fresh.slump.or(fresh.flow.map(slump_of_flow))?.max(10.0);
            let saving = (SAVING * 100.0 * mix[Superplasticizer] / mix.total(&Ingredient::BINDERS))
                .min(MOST_SAVING);
            let water = mix[Water] + SAVING_OF_AIR * fresh.air.map_or(0.0, air::entrained);
            Some(water / (1.0 - saving) / (slump / 90.0).powf(0.096))
        };
        self.mapping.has(Role::CastDate)
            && upper_median(self.sample().filter_map(plain_water).collect())
                .is_some_and(|water| water < LEAST_WATER)
    }

    fn sample(&self) -> impl Iterator<Item = usize> {
        self.kept.iter().copied().step_by((self.kept.len() / SAMPLE).max(1))
    }
}
