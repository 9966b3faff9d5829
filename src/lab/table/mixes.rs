//! Reads each row's mix, age and strength.

use rayon::prelude::*;

use super::cells::Specimens;
use super::layout::LabTable;
use crate::concrete::{Mix, air};
use crate::lab::header::Role;
use crate::lab::mapping::Strengths;
use crate::record::plausibility::{impossible_age, impossible_air, impossible_mix};
use crate::sheet::Cell;
use crate::statistics::mean;

/// Rows are read this many at a time, so that memory stays flat.
const BATCH: usize = 1 << 14;

/// A row of a table or, where there is a strength column for each age, one age of a row.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LabRow {
    /// Its line in the file.
    pub line: usize,
    /// The mix and the age in days, or why they cannot be read.
    pub test: Result<(Mix, f64), String>,
    /// MPa. None if the cell is empty or holds no number.
    pub strength: Option<f64>,
    /// mm.
    pub slump: Option<f64>,
    /// The % of air above what a mix entraps. Zero if the table gives no air.
    pub entrained_air: f64,
    /// How its specimens were made and kept.
    pub conditions: crate::record::Conditions,
    /// Why no concrete can be like this, if none can.
    pub impossible: Option<String>,
    /// Whether the mix and the age can be, whatever the strength.
    pub(crate) is_castable: bool,
    pub(super) grid_row: usize,
}

impl LabRow {
    pub(crate) fn age(&self) -> Option<f64> {
        self.test.as_ref().ok().map(|(_, age)| *age)
    }
}

impl LabTable {
    /// Every row, in order.
    pub fn rows(&self) -> Vec<LabRow> {
        self.batches().flatten().collect()
    }

    /// Every row, in order, some thousands at a time.
    pub(crate) fn batches(&self) -> impl Iterator<Item = Vec<LabRow>> {
        let tests = &self.mapping.tests;
        self.kept.chunks(BATCH / tests.len()).map(move |batch| {
            let at_each_age = |&row: &usize| {
                let mix = self.mix(row);
                let rows = tests.iter().map(move |test| self.row(row, mix.clone(), test));
                rows.filter(|row| self.wants_age(row.age()))
            };
            batch.par_iter().flat_map_iter(at_each_age).collect()
        })
    }

    /// A row's cells as they were written: numbers where the column is one that is read, else text.
    pub(crate) fn cells_of(&self, row: &LabRow) -> impl Iterator<Item = Cell> {
        self.mapping.columns.iter().enumerate().map(|(index, column)| {
            let is_number = column.role.is_quantity();
            let number = is_number.then(|| self.mapping.number(&self.grid, row.grid_row, index));
            number.flatten().map_or_else(|| self.grid.cell(row.grid_row, index).into(), Cell::from)
        })
    }

    fn mix(&self, row: usize) -> Result<Mix, String> {
        match self.recipe(row).filter(|_| self.has_no_masses(row)) {
            Some(recipe) => {
                Ok(recipe.masses.iter().map(|mass| (mass.ingredient, mass.kg)).collect())
            }
            None => self.weigh(row, &mut Vec::with_capacity(self.masses.len())),
        }
    }

    fn row(&self, row: usize, mix: Result<Mix, String>, of: &Strengths) -> LabRow {
        let test = mix.and_then(|mix| Ok((mix, self.age(row, of)?)));
        let (specimens, air) = (self.specimens(row, of), self.value_of(row, Role::Air));
        let uncastable = test.as_ref().ok().and_then(|(mix, age)| {
            impossible_mix(mix, self.mapping.has_aggregate())
                .or_else(|| impossible_age(*age))
                .or_else(|| impossible_air(air?))
        });
        let Specimens { strengths, impossible, .. } = specimens;
        LabRow {
            line: self.grid.line(row),
            strength: (!strengths.is_empty()).then(|| mean(strengths.iter())),
            slump: self.value_of(row, Role::Slump).filter(|mm| Role::Slump.possible().contains(mm)),
            entrained_air: air.map_or(0.0, air::entrained),
            conditions: self.conditions(row, of).unwrap_or_default(),
            is_castable: uncastable.is_none(),
            impossible: uncastable.or(impossible.filter(|_| test.is_ok())),
            test,
            grid_row: row,
        }
    }
}
