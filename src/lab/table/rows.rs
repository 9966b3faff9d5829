//! Reads each row's mix, age and strength.

use rayon::prelude::*;

use super::LabTable;
use crate::concrete::{Ingredient, MATURE_AGE, Mix, air};
use crate::lab::ages;
use crate::lab::header::Role;
use crate::lab::mapping::Strengths;
use crate::lab::numbers::{is_blank, is_number};
use crate::lab::plausibility::{
    impossible_age, impossible_air, impossible_mix, impossible_strength,
};
use crate::sheet::Cell;

/// Rows are read this many at a time, so that memory stays flat.
const BATCH: usize = 1 << 14;
/// An empty cell means none of an addition, but a mix is not made without these.
const ESSENTIAL: [Ingredient; 4] =
    [Ingredient::Cement, Ingredient::Water, Ingredient::CoarseAggregate, Ingredient::FineAggregate];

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
    pub(super) air: Option<f64>,
    /// Why no concrete can be like this, if none can.
    pub impossible: Option<String>,
    /// Whether the mix and the age can be, whatever the strength.
    pub(crate) is_castable: bool,
    /// Why a strength with digits in it is no number.
    pub(super) mistyped: Option<String>,
    grid_row: usize,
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
        let mut groups = self.mapping.strengths.clone();
        if groups.is_empty() {
            groups.push(Strengths::default());
        }
        self.kept.chunks(BATCH / groups.len()).map(move |batch| {
            let at_each_age = |&row: &usize| {
                let mix = self.mix(row);
                groups.iter().map(move |group| self.row(row, mix.clone(), group))
            };
            batch.par_iter().flat_map_iter(at_each_age).collect()
        })
    }

    /// A row's cells as they were written: numbers where the column is one that is read, else text.
    pub(crate) fn cells_of(&self, row: &LabRow) -> impl Iterator<Item = Cell> {
        self.mapping.columns.iter().enumerate().map(|(index, column)| {
            let number = match column.header.role {
                Role::Mass(_) | Role::Age | Role::Strength | Role::Slump | Role::Air => {
                    self.mapping.number(&self.grid, row.grid_row, index)
                }
                _ => None,
            };
            number.map_or_else(|| self.grid.cell(row.grid_row, index).into(), Cell::from)
        })
    }

    fn row(&self, row: usize, mix: Result<Mix, String>, group: &Strengths) -> LabRow {
        let test = mix.and_then(|mix| Ok((mix, group.age.map_or_else(|| self.age(row), Ok)?)));
        let strength = self.strength(row, &group.columns);
        let air = self
            .mapping
            .first(Role::Air)
            .and_then(|column| self.mapping.number(&self.grid, row, column));
        let uncastable = test.as_ref().ok().and_then(|(mix, age)| {
            impossible_mix(mix, self.has_aggregate())
                .or_else(|| impossible_age(*age))
                .or_else(|| impossible_air(air?))
        });
        let is_mistyped = |&column: &usize| {
            self.grid.cell(row, column).contains(char::is_numeric)
                && self.value(row, column).is_none()
        };
        let mistyped = group.columns.iter().copied().find(is_mistyped);
        LabRow {
            line: self.grid.line(row),
            strength,
            slump: self.slump.and_then(|column| self.value(row, column)),
            entrained_air: air.map_or(0.0, air::entrained),
            air,
            is_castable: uncastable.is_none(),
            impossible: uncastable
                .or_else(|| impossible_strength(strength.filter(|_| test.is_ok())?)),
            mistyped: mistyped.map(|column| self.unreadable(row, column)),
            test,
            grid_row: row,
        }
    }

    fn strength(&self, row: usize, columns: &[usize]) -> Option<f64> {
        let (mut sum, mut count) = (0.0, 0.0);
        for single in columns.iter().filter_map(|&column| self.value(row, column)) {
            // Among several specimens, a zero is one that was not tested.
            if single != 0.0 || columns.len() == 1 {
                sum += single;
                count += 1.0;
            }
        }
        (count > 0.0).then(|| sum / count)
    }

    pub(super) fn mix(&self, row: usize) -> Result<Mix, String> {
        let (cells, headers) = (self.grid.width(row), self.mapping.columns.len());
        if (headers..cells).any(|column| is_number(self.grid.cell(row, column))) {
            return Err(format!("the row has {cells} cells under {headers} headers"));
        }
        let (mut mix, mut dose) = (Mix::default(), 0.0);
        let mut is_given = [false; Ingredient::ALL.len()];
        for (index, column) in self.mapping.columns.iter().enumerate() {
            let Role::Mass(ingredient) = column.header.role else { continue };
            if is_blank(self.grid.cell(row, index)) {
                continue;
            }
            is_given[ingredient as usize] = true;
            let value = self.value(row, index).ok_or_else(|| self.unreadable(row, index))?;
            if column.header.is_share() {
                dose += value;
            } else {
                mix[ingredient] += value;
            }
        }
        let missing = ESSENTIAL.into_iter().filter(|&ingredient| !is_given[ingredient as usize]);
        if let Some(column) = missing.map(Role::Mass).find_map(|role| self.mapping.first(role)) {
            return Err(self.unreadable(row, column));
        }
        mix[Ingredient::Superplasticizer] += dose * mix.total(&Ingredient::BINDERS);
        Ok(mix)
    }

    pub(super) fn age(&self, row: usize) -> Result<f64, String> {
        if let Some(column) = self.mapping.first(Role::Age) {
            return self.value(row, column).ok_or_else(|| self.unreadable(row, column));
        }
        let Some((cast, tested)) = self.mapping.date_columns() else {
            return Ok(self.age.unwrap_or(MATURE_AGE));
        };
        let (cast, tested) = (self.grid.cell(row, cast), self.grid.cell(row, tested));
        ages::days_between(cast, tested, self.dates)
            .ok_or_else(|| format!("`{}` and `{}` are not both dates", start(cast), start(tested)))
    }

    /// A cell's number in SI.
    pub(super) fn value(&self, row: usize, column: usize) -> Option<f64> {
        let number = self.mapping.number(&self.grid, row, column)?;
        Some(number * self.mapping.columns[column].header.unit_size())
    }

    fn unreadable(&self, row: usize, column: usize) -> String {
        let (title, cell) =
            (start(&self.mapping.columns[column].title), self.grid.cell(row, column));
        if is_blank(cell) {
            format!("`{title}` is empty")
        } else {
            format!("`{title}` is `{}`, not a number", start(cell))
        }
    }
}

/// As much of a cell as a message quotes.
fn start(cell: &str) -> &str {
    &cell[..cell.floor_char_boundary(80)]
}
