//! Finds a second table in a file, whose rows would be lost or read under the wrong columns.

use std::collections::HashSet;

use rayon::prelude::*;

use super::LabTable;
use crate::concrete::Ingredient::{Cement, Water};
use crate::error::Result;
use crate::lab::grid::HEADER_SEARCH;
use crate::lab::header::{Header, Role};
use crate::lab::mapping::Column;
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
        let gives_numbers = self.gives_numbers();
        let below = || {
            let rows = (self.mapping.first_row..grid.len()).into_par_iter();
            rows.find_first(|&row| !gives_numbers(row) && self.heads_other_columns(row))
        };
        above.or_else(below).map_or(Ok(()), |other| Err(grid.second_table(header, other)))
    }

    /// Whether a row among the data is a header that would have those below it read otherwise.
    fn heads_other_columns(&self, row: usize) -> bool {
        let grid = &self.grid;
        let words = grid.cells(row).filter(|cell| is_word(cell)).count();
        let is_mostly_words = words > grid.count_numbers(row).max(1);
        let has_numbers_below =
            (row + 1..grid.len()).take(2).any(|below| grid.count_numbers(below) >= 2);
        if !is_mostly_words || !has_numbers_below || self.repeats_heading(row) {
            return false;
        }
        let mut labels = Vec::from_iter(grid.cells(row).zip(&self.mapping.columns));
        labels.retain(|(cell, column)| is_word(cell) && column.header.role.is_quantity());
        // One remark, or "n/a" in every cell, heads nothing.
        let different = HashSet::<&str>::from_iter(labels.iter().map(|(cell, _)| *cell)).len();
        if different < 2 {
            return false;
        }
        let is_header = different >= 3 || roles_in(grid, row).len() >= 2;
        labels.into_iter().any(|(cell, column)| {
            let label = Header::read(cell);
            measures_otherwise(&label, &column.header)
                || is_header && names_otherwise(&label, column)
        })
    }
}

fn is_word(cell: &str) -> bool {
    !is_blank(cell) && !is_number(cell)
}

fn measures_otherwise(label: &Header, own: &Header) -> bool {
    label.unit.is_some_and(|unit| unit.size != own.unit_size())
        || label.days.is_some() && label.days != own.days
        || label.specimen.is_some() && label.specimen != own.specimen
}

fn names_otherwise(label: &Header, column: &Column) -> bool {
    label.role != column.header.role && label.role != Header::read(&column.title).role
}
