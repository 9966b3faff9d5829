//! What is settled for a table as a whole: its rows, its dates, its specimen and its units.

use std::collections::HashSet;

use rayon::prelude::*;

use super::LabTable;
use crate::concrete::Ingredient::Cement;
use crate::concrete::Specimen;
use crate::error::{Result, ensure_at_most};
use crate::lab::condition::Condition;
use crate::lab::grid::{HEADER_SEARCH, MOST_ROWS};
use crate::lab::header::{Header, Role, Unit};
use crate::lab::mapping::SAMPLE;
use crate::lab::numbers::{is_blank, is_number, median};
use crate::lab::options::{DateOrder, TableOptions};
use crate::lab::plausibility::litres;
use crate::lab::{ages, unclear};

/// Half of a table's results are not stronger than this in MPa, so larger numbers have another unit.
const STRONGEST_MEDIAN: f64 = 125.0;

impl LabTable {
    pub(super) fn settle(&mut self, options: &TableOptions) -> Result<()> {
        self.find_rows()?;
        self.refuse_a_second_table()?;
        self.settle_dates(options.dates)?;
        for condition in &options.filters {
            self.filter_rows(condition)?;
        }
        let tests = self.kept.len() * self.mapping.strengths.len();
        ensure_at_most("rows, counted once for each age", tests, MOST_ROWS)?;
        self.settle_specimen()?;
        self.refuse_other_units()
    }

    /// A repeated header or a footnote has no number in it.
    fn find_rows(&mut self) -> Result<()> {
        let grid = &self.grid;
        let is_data = |&row: &usize| {
            (self.gives_cement(row) || grid.cells(row).any(is_number) && !self.repeats_heading(row))
                && !grid.is_summary(row)
        };
        self.kept = (self.mapping.first_row..grid.len()).into_par_iter().filter(is_data).collect();
        if self.kept.is_empty() {
            return Err(unclear("there are no rows below the header"));
        }
        Ok(())
    }

    pub(super) fn gives_cement(&self, row: usize) -> bool {
        let cement = self.mapping.first(Role::Mass(Cement));
        cement.is_some_and(|column| self.value(row, column).is_some())
    }

    /// Whether a row says the same as the header or as a title above it, as after a page break.
    pub(super) fn repeats_heading(&self, row: usize) -> bool {
        let mut heading = (0..self.mapping.first_row).rev().take(HEADER_SEARCH);
        heading.any(|above| self.grid.are_alike(row, above))
    }

    fn settle_dates(&mut self, given: Option<DateOrder>) -> Result<()> {
        let Some((cast, tested)) = self.mapping.date_columns() else { return Ok(()) };
        let pairs =
            self.kept.iter().map(|&row| (self.grid.cell(row, cast), self.grid.cell(row, tested)));
        let doubt = "the dates could be day first or month first; say which with --dates dmy or --dates mdy";
        self.dates = given.or_else(|| ages::order_of(pairs)).ok_or_else(|| unclear(doubt))?;
        Ok(())
    }

    fn filter_rows(&mut self, text: &str) -> Result<()> {
        let condition = Condition::read(text)?;
        let mut kept = std::mem::take(&mut self.kept);
        if self.mapping.date_columns().is_some() && Header::read(condition.name).role == Role::Age {
            kept.retain(|&row| condition.holds("", self.age(row).ok()));
        } else {
            let column = self.mapping.find(condition.name)?;
            let number = |row: usize| self.mapping.number(&self.grid, row, column);
            kept.retain(|&row| condition.holds(self.grid.cell(row, column), number(row)));
        }
        if kept.is_empty() {
            return Err(unclear(format!("no row is left after --where \"{text}\"")));
        }
        self.kept = kept;
        Ok(())
    }

    /// A column may name each row's specimen, or else a header. Cubes and cylinders are never pooled.
    fn settle_specimen(&mut self) -> Result<()> {
        for (index, column) in self.mapping.columns.iter().enumerate() {
            let cells = self.kept.iter().map(|&row| self.grid.cell(row, index));
            let mut filled = cells.filter(|cell| !is_blank(cell));
            let Some(first) = filled.next().filter(|_| !column.header.is_telling()) else {
                continue;
            };
            let Some(specimen) = Header::read(first).specimen else { continue };
            let spellings: HashSet<&str> = filled.collect();
            let mut others = spellings.into_iter().filter_map(|cell| Header::read(cell).specimen);
            if others.any(|other| other != specimen) {
                let title = &column.title;
                return Err(unclear(format!(
                    "`{title}` names both cubes and cylinders; keep one kind with --where \"{title}={first}\""
                )));
            }
            self.specimen.get_or_insert(specimen);
        }
        let mut strengths = self.mapping.with_role(Role::Strength);
        let by_header = strengths.find_map(|index| self.mapping.columns[index].header.specimen);
        // Laboratories that report in psi break cylinders.
        let is_in_psi = |index: usize| {
            self.mapping.columns[index].header.unit.is_some_and(|unit| unit.name.ends_with("si"))
        };
        let by_unit =
            self.mapping.with_role(Role::Strength).any(is_in_psi).then_some(Specimen::Cylinder);
        self.specimen = self.specimen.or(by_header).or(by_unit);
        Ok(())
    }

    /// Numbers without a unit are taken as SI only where they can be.
    fn refuse_other_units(&self) -> Result<()> {
        let sample = || self.kept.iter().copied().step_by((self.kept.len() / SAMPLE).max(1));
        let lacks_unit = |role: Role| {
            self.mapping
                .with_role(role)
                .any(|column| self.mapping.columns[column].header.unit.is_none())
        };
        let yields = sample().filter_map(|row| self.mix(row).ok()).map(|mix| litres(&mix));
        let filled = median(yields.collect()).unwrap_or(0.0);
        let are_pounds =
            lacks_unit(Role::Mass(Cement)) && (filled * Unit::POUNDS.size - 1000.0).abs() < 200.0;
        let strengths = sample().flat_map(|row| {
            self.mapping.with_role(Role::Strength).filter_map(move |column| self.value(row, column))
        });
        let too_strong = median(strengths.collect())
            .filter(|&strength| lacks_unit(Role::Strength) && strength > STRONGEST_MEDIAN);
        let masses =
            format!("as kg/m³ the mixes would fill {filled:.0} L, so they look like lb/yd³");
        Err(unclear(match (are_pounds, too_strong) {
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
