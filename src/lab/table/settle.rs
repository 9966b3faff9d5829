//! What is settled for a table as a whole: its rows, its dates, its specimen and its units.

use rayon::prelude::*;

use super::LabTable;
use crate::concrete::Ingredient;
use crate::error::Result;
use crate::lab::ages;
use crate::lab::condition::Condition;
use crate::lab::header::{Header, Role};
use crate::lab::mapping::unclear;
use crate::lab::numbers::median;
use crate::lab::plausibility::litres;
use crate::units::{Dimension, Units};

/// Half of a table's results are not stronger than this in MPa, so larger numbers have another unit.
const STRONGEST_MEDIAN: f64 = 125.0;

impl LabTable {
    pub(super) fn find_rows(&mut self) -> Result<()> {
        let (grid, mapping) = (&self.grid, &self.mapping);
        let first_mass = mapping.with_role(Role::Mass(Ingredient::Cement)).next().unwrap_or(0);
        // A repeated header or a footnote has no number in it.
        let is_data = |row: usize| {
            mapping.number(grid, row, first_mass).is_some()
                || grid.cells(row).any(crate::lab::numbers::is_number)
        };
        self.kept = (mapping.first_row..grid.len())
            .into_par_iter()
            .filter(|&row| is_data(row) && !grid.is_summary(row))
            .collect();
        if self.kept.is_empty() {
            return Err(unclear("there are no rows below the header".to_owned()));
        }
        Ok(())
    }

    pub(super) fn filter_rows(&mut self) -> Result<()> {
        let mut kept = std::mem::take(&mut self.kept);
        for text in &self.options.filters {
            let condition = Condition::read(text)?;
            if self.date_columns().is_some() && Header::read(condition.name).role == Role::Age {
                kept.retain(|&row| condition.holds("", self.age(row).ok()));
            } else {
                let column = self.mapping.find(condition.name)?;
                kept.retain(|&row| {
                    condition.holds(
                        self.grid.cell(row, column),
                        self.mapping.number(&self.grid, row, column),
                    )
                });
            }
            if kept.is_empty() {
                return Err(unclear(format!("no row is left after --where \"{text}\"")));
            }
        }
        self.kept = kept;
        Ok(())
    }

    /// A column may name each row's specimen. Cubes and cylinders are never pooled.
    pub(super) fn settle_specimen(&mut self) -> Result<()> {
        for (index, column) in self
            .mapping
            .columns
            .iter()
            .enumerate()
            .filter(|(_, column)| !column.header.is_telling())
        {
            let named = |&row: &usize| Header::read(self.grid.cell(row, index)).specimen;
            let Some(first) = self.kept.first().and_then(named) else { continue };
            if self.kept.par_iter().filter_map(named).any(|other| other != first) {
                let (title, cell) = (&column.title, self.grid.cell(self.kept[0], index));
                return Err(unclear(format!(
                    "`{title}` names both cubes and cylinders; keep one kind with --where \"{title}={cell}\""
                )));
            }
            self.options.specimen.get_or_insert(first);
        }
        Ok(())
    }

    pub(super) fn settle_dates(&mut self) -> Result<()> {
        let Some((cast, tested)) = self.date_columns() else { return Ok(()) };
        let pairs =
            self.kept.iter().map(|&row| (self.grid.cell(row, cast), self.grid.cell(row, tested)));
        let order = self.options.dates.or_else(|| ages::order_of(pairs));
        self.dates = order.ok_or_else(|| unclear("the dates could be day first or month first; say which with --dates dmy or --dates mdy".to_owned()))?;
        Ok(())
    }

    /// Numbers without a unit are taken as SI only where they can be.
    pub(super) fn refuse_other_units(&self) -> Result<()> {
        let sample = || self.kept.iter().step_by((self.kept.len() / 2000).max(1));
        let is_bare = |role: Role| {
            self.mapping
                .with_role(role)
                .any(|column| self.mapping.columns[column].header.unit.is_none())
        };
        let filled = median(
            sample().filter_map(|&row| self.mix(row).ok()).map(|mix| litres(&mix)).collect(),
        )
        .unwrap_or(0.0);
        let pounds = is_bare(Role::Mass(Ingredient::Cement))
            && (filled * Dimension::Content.size(Units::Us) - 1000.0).abs() < 200.0;
        let strengths = sample().flat_map(|&row| {
            self.mapping.with_role(Role::Strength).filter_map(move |column| self.value(row, column))
        });
        let strength = median(strengths.collect())
            .filter(|&strength| is_bare(Role::Strength) && strength > STRONGEST_MEDIAN);
        let masses =
            format!("as kg/m³ the mixes would fill {filled:.0} L, so they look like lb/yd³");
        Err(unclear(match (pounds, strength) {
            (false, None) => return Ok(()),
            (true, None) => format!("{masses}; if so, use --units lb/yd3"),
            (true, Some(strength)) => format!(
                "{masses}, and strengths of about {strength:.0} look like psi; if so, use --units us"
            ),
            (false, Some(strength)) => format!(
                "strengths of about {strength:.0} are not MPa; use --units psi or --units kg/cm2"
            ),
        }))
    }
}
