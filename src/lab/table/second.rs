//! Finds a second table in a file, whose rows would be lost or read under the wrong columns.

use std::collections::HashSet;

use rayon::prelude::*;

use super::LabTable;
use crate::concrete::Ingredient::{Cement, Water};
use crate::error::Result;
use crate::lab::grid::HEADER_SEARCH;
use crate::lab::header::{Header, Role};
use crate::lab::numbers::{is_blank, is_number};
use crate::lab::titles::roles_in;

impl LabTable {
    pub(super) fn refuse_a_second_table(&self) -> Result<()> {
        let Some(header) = self.mapping.header_row else { return Ok(()) };
        let grid = &self.grid;
        let heads_mixes = |&row: &usize| {
            let roles = roles_in(grid, row);
            [Cement, Water].iter().all(|&each| roles.contains(&Role::Mass(each)))
                && (row + 1..header).take(2).any(|below| grid.count_numbers(below) >= 3)
        };
        let above = (0..header.min(HEADER_SEARCH)).find(heads_mixes);
        let below = || {
            let rows = (self.mapping.first_row..grid.len()).into_par_iter();
            rows.find_first(|&row| self.heads_other_columns(row))
        };
        above.or_else(below).map_or(Ok(()), |other| Err(grid.second_table(header, other)))
    }

    /// Whether a row among the data is a header that would have those below it read otherwise.
    fn heads_other_columns(&self, row: usize) -> bool {
        let grid = &self.grid;
        if self.gives_cement(row) {
            return false;
        }
        let words = || grid.cells(row).filter(|cell| !is_blank(cell) && !is_number(cell));
        let is_mostly_words = words().count() > grid.count_numbers(row).max(1);
        let has_numbers_below =
            (row + 1..grid.len()).take(2).any(|below| grid.count_numbers(below) >= 2);
        if !is_mostly_words || !has_numbers_below || self.repeats_heading(row) {
            return false;
        }
        let mut texts = HashSet::new();
        let (mut measures_otherwise, mut names_otherwise) = (false, false);
        for (cell, column) in grid.cells(row).zip(&self.mapping.columns) {
            if is_blank(cell) || is_number(cell) || !column.header.is_telling() {
                continue;
            }
            let (new, own) = (Header::read(cell), &column.header);
            let has_other_unit = new.unit.is_some_and(|unit| unit.size != own.unit_size());
            let has_other_test = new.days.is_some() && new.days != own.days
                || new.specimen.is_some() && new.specimen != own.specimen;
            measures_otherwise |= has_other_unit || has_other_test;
            names_otherwise |= new.role != own.role && new.role != Header::read(&column.title).role;
            texts.insert(cell);
        }
        // One remark, or "n/a" in every cell, heads nothing.
        let is_header = texts.len() >= 3 || roles_in(grid, row).len() >= 2;
        texts.len() >= 2 && (measures_otherwise || names_otherwise && is_header)
    }
}
