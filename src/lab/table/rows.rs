//! Which rows of a table are data, and which of those are wanted.

use std::collections::HashSet;

use rayon::prelude::*;

use super::layout::LabTable;
use crate::concrete::Ingredient::{Cement, Water};
use crate::error::Result;
use crate::lab::condition::Condition;
use crate::lab::dates::is_written_date;
use crate::lab::grid::HEADER_SEARCH;
use crate::lab::header::{Header, Meaning, Role};
use crate::lab::mapping::Column;
use crate::lab::numbers::{is_blank, is_error, is_number};
use crate::lab::titles::roles_in;
use crate::text::fold;

impl LabTable {
    /// Keeps the rows of data. A repeated header or a footnote has no number in it. A second table
    /// is refused, as its rows would be lost or read under the wrong columns.
    pub(super) fn find_rows(&mut self) -> Result<()> {
        let (grid, mapping) = (&self.grid, &self.mapping);
        let (cements, strengths) =
            (mapping.with_role(Role::Mass(Cement)), mapping.with_role(Role::Strength));
        let telling =
            if cements.is_empty() { &strengths[..strengths.len().min(1)] } else { &cements };
        // A second row of the header may hold the ages, or the numbers of the specimens.
        let gives_numbers = |row: usize| {
            telling.iter().any(|&column| self.value(row, column).is_some())
                && (!cements.is_empty()
                    || mapping.header_row.is_none()
                    || !grid.cells(row).eq(grid.cells(mapping.first_row - 1)))
        };
        let rows = (mapping.first_row..grid.len()).into_par_iter();
        if let Some(header) = mapping.header_row {
            let heads_mixes = |&row: &usize| {
                let roles = roles_in(grid, row);
                [Cement, Water].iter().all(|&each| roles.contains(&Role::Mass(each)))
                    && (row + 1..header).take(2).any(|below| grid.count_numbers(below) >= 3)
            };
            let below = || {
                rows.clone().find_first(|&row| !gives_numbers(row) && self.heads_other_columns(row))
            };
            if let Some(other) = (0..header.min(HEADER_SEARCH)).find(heads_mixes).or_else(below) {
                return Err(grid.second_table(header, other));
            }
        }
        // A result that is merged over the rows of its specimens is one result.
        let only_continues = |row: usize| {
            let mut filled = strengths.iter().filter(|&&column| !is_blank(grid.cell(row, column)));
            filled.clone().next().is_some() && filled.all(|&column| grid.continues(row, column))
        };
        let is_data = |&row: &usize| {
            let has_number = || grid.cells(row).any(|cell| is_number(cell) || is_error(cell));
            let is_dated = || {
                grid.cells(row).filter(|cell| !is_blank(cell)).count() > 2
                    && is_written_date(
                        grid.cell(
                            row,
                            mapping
                                .first(Role::CastDate)
                                .or(mapping.first(Role::Date))
                                .unwrap_or(usize::MAX),
                        ),
                    )
            };
            (gives_numbers(row) || (has_number() || is_dated()) && !self.repeats_heading(row))
                && !grid.is_summary(row)
                && !only_continues(row)
        };
        self.kept = rows.filter(is_data).collect();
        Ok(())
    }

    /// Whether a row says the same as the header or as a title above it, as after a page break.
    fn repeats_heading(&self, row: usize) -> bool {
        (0..self.mapping.first_row)
            .rev()
            .take(HEADER_SEARCH)
            .any(|above| self.grid.are_alike(row, above))
    }

    /// Whether a row among the data is a header that would have those below it read otherwise.
    fn heads_other_columns(&self, row: usize) -> bool {
        let (grid, is_word) = (&self.grid, |cell: &str| !is_blank(cell) && !is_number(cell));
        let mut labels = Vec::from_iter(grid.cells(row).zip(&self.mapping.columns));
        labels
            .retain(|(cell, column)| is_word(cell) && !is_error(cell) && column.role.is_quantity());
        // One remark, or "n/a" in every cell, heads nothing.
        let different = HashSet::<&str>::from_iter(labels.iter().map(|(cell, _)| *cell)).len();
        let is_otherwise = |&(cell, own): &(&str, &Column)| {
            let label = Header::read(cell);
            label.unit.is_some_and(|unit| unit.size != own.unit_size())
                || label.days.is_some() && label.days != own.header.days
                || label.specimen.is_some() && label.specimen != own.header.specimen
                || ![own.role, Header::read(&own.title).role()].contains(&label.role())
                    && (different >= 3 || roles_in(grid, row).len() >= 2)
        };
        different >= 2
            && grid.cells(row).filter(|cell| is_word(cell)).count() > grid.count_numbers(row)
            && (row + 1..grid.len()).take(2).any(|below| grid.count_numbers(below) >= 2)
            && !self.repeats_heading(row)
            && labels.iter().any(is_otherwise)
    }

    /// Keeps the rows that meet a condition. One on the age waits until it is known where the age stands.
    pub(super) fn filter_rows(&mut self, condition: Condition, all_rows: &[usize]) -> Result<()> {
        let (found, name) = (self.mapping.find(&condition.name), fold(&condition.name));
        let column = found.as_ref().ok().map(|&at| &self.mapping.columns[at]);
        let is_titled = column.is_some_and(|column| fold(&column.title) == name);
        let is_only_age = self.mapping.with_role(Role::Age).len() == 1
            && column.is_some_and(|column| column.header.says(Meaning::Age));
        if !is_titled && !is_only_age && Header::read(&condition.name).role() == Role::Age {
            self.ages_wanted.push(condition);
            return Ok(());
        }
        let (mut kept, grid) = (std::mem::take(&mut self.kept), &self.grid);
        if !is_titled && name == "line" {
            kept.retain(|&row| condition.holds("", Some(grid.line(row) as f64)));
        } else if is_written_date(&condition.wanted) {
            let column = found?;
            let (order, wanted) = self.as_in_column(&condition.wanted, column, all_rows)?;
            kept.retain(|&row| {
                condition.holds_for_date(grid.date(row, column, Some(order)), wanted)
            });
        } else {
            let column = found?;
            kept.retain(|&row| {
                condition.holds(grid.cell(row, column), self.mapping.number(grid, row, column))
            });
        }
        self.kept = kept;
        Ok(())
    }

    pub(super) fn filter_by_age(&mut self) {
        if !self.ages_wanted.is_empty() && self.mapping.questions.is_empty() {
            let mut kept = std::mem::take(&mut self.kept);
            kept.retain(|&row| {
                self.mapping.tests.iter().any(|test| self.wants_age(self.age(row, test).ok()))
            });
            self.kept = kept;
        }
    }
}
