//! Reads the parts of one row: its masses, its ages, its specimens and its fresh tests.

use std::ops::RangeInclusive;

use jiff::civil::Date;

use super::LabTable;
use crate::concrete::Ingredient::{
    self, Cement, CoarseAggregate, FineAggregate, RecycledAggregate, Water,
};
use crate::concrete::{MATURE_AGE, Mix};
use crate::lab::dates;
use crate::lab::header::Role;
use crate::lab::mapping::{Age, Strengths};
use crate::lab::numbers::{is_blank, is_number};
use crate::record::Fresh;
use crate::record::plausibility::impossible_strength;
use crate::record::{Revision, days_between};
use crate::statistics::mean;

/// A stated mean is that of the specimens beside it if it is within this share of theirs.
const ROUNDING_OF_A_MEAN: f64 = 0.02;

/// Where each part of a row stands, looked up once for all rows.
pub struct Columns {
    pub masses: Vec<(usize, Ingredient)>,
    pub has_aggregate: bool,
    pub code: Option<usize>,
    pub cast: Option<usize>,
    /// The slump, flow, air, entrainer, density and temperature.
    fresh: [Option<usize>; 6],
}

impl Columns {
    pub fn of(table: &LabTable) -> Self {
        let mapping = &table.mapping;
        let mass = |index: usize| match mapping.columns[index].header.role {
            Role::Mass(ingredient) => Some((index, ingredient)),
            _ => None,
        };
        let mut masses = Vec::from_iter((0..mapping.columns.len()).filter_map(mass));
        // A dose in % comes after the binder that it is a share of.
        masses.sort_by_key(|&(index, _)| mapping.columns[index].header.is_share());
        Self {
            masses,
            has_aggregate: mapping.has_aggregate(),
            code: mapping.first(Role::Code),
            cast: mapping.first(Role::CastDate),
            fresh: [
                Role::Slump,
                Role::Flow,
                Role::Air,
                Role::Entrainer,
                Role::Density,
                Role::Temperature,
            ]
            .map(|role| mapping.first(role)),
        }
    }
}

/// The strengths of one test in a row.
#[derive(Default)]
pub struct Specimens {
    pub strengths: Vec<f64>,
    /// Why a cell with digits in it is no number.
    pub mistyped: Option<String>,
    /// Why no concrete has such a strength.
    pub impossible: Option<String>,
}

impl LabTable {
    /// A cell, unless it says nothing.
    pub(super) fn text(&self, row: usize, column: Option<usize>) -> Option<&str> {
        Some(self.grid.cell(row, column?)).filter(|cell| !is_blank(cell))
    }

    /// A cell's number in SI.
    pub(super) fn value(&self, row: usize, column: usize) -> Option<f64> {
        self.mapping.value(&self.grid, row, column)
    }

    pub(super) fn date(&self, row: usize, column: Option<usize>) -> Option<Date> {
        dates::date(self.text(row, column)?, self.dates?)
    }

    pub(super) fn has_no_masses(&self, row: usize, columns: &Columns) -> bool {
        columns.masses.iter().all(|&(column, _)| self.text(row, Some(column)).is_none())
    }

    /// The recipe of a row's code, if the row has no masses of its own.
    pub(super) fn recipe(&self, row: usize, columns: &Columns) -> Option<&Revision> {
        let recipes = self.context.recipes.as_ref().filter(|_| self.has_no_masses(row, columns))?;
        recipes.in_force(self.text(row, columns.code)?, None)
    }

    /// A row's own masses. `each` gets every column's that is not zero.
    pub(super) fn weigh(
        &self,
        row: usize,
        columns: &Columns,
        each: &mut impl FnMut(usize, f64),
    ) -> Result<Mix, String> {
        let (cells, headers) = (self.grid.width(row), self.mapping.columns.len());
        if (headers..cells).any(|column| is_number(self.grid.cell(row, column))) {
            return Err(format!("the row has {cells} cells under {headers} headers"));
        }
        if columns.masses.is_empty() {
            let code = start(self.text(row, columns.code).unwrap_or_default());
            return Err(format!("no masses are given for the mix `{code}`"));
        }
        let mut mix = Mix::default();
        let mut is_given = [false; Ingredient::ALL.len()];
        for &(column, ingredient) in
            columns.masses.iter().filter(|mass| self.text(row, Some(mass.0)).is_some())
        {
            let unreadable = || match self.mapping.load {
                Some(load) if self.mapping.number(&self.grid, row, column).is_some() => {
                    self.unreadable(row, load)
                }
                _ => self.unreadable(row, column),
            };
            let mut kg = self.value(row, column).ok_or_else(unreadable)?;
            if self.mapping.columns[column].header.is_share() {
                kg *= mix.total(&Ingredient::BINDERS);
            }
            (mix[ingredient], is_given[ingredient as usize]) = (mix[ingredient] + kg, true);
            if kg != 0.0 {
                each(column, kg);
            }
        }
        // An empty cell means none of an addition, but a mix is not made without these.
        let is_recycled = mix[RecycledAggregate] > 0.0;
        let essential = [Cement, Water, CoarseAggregate, FineAggregate]
            .into_iter()
            .take(if is_recycled { 2 } else { 4 });
        let mut missing = essential.filter(|&ingredient| !is_given[ingredient as usize]);
        match missing.find_map(|ingredient| self.mapping.first(Role::Mass(ingredient))) {
            Some(column) => Err(self.unreadable(row, column)),
            None => Ok(mix),
        }
    }

    pub(super) fn age(
        &self,
        row: usize,
        test: &Strengths,
        columns: &Columns,
    ) -> Result<f64, String> {
        match test.age {
            Age::Unstated => Ok(self.options.age.unwrap_or(MATURE_AGE)),
            Age::Fixed(days) => Ok(days),
            Age::Column(column) if self.mapping.columns[column].header.role == Role::Age => {
                self.value(row, column).ok_or_else(|| self.unreadable(row, column))
            }
            Age::Column(column) => {
                let pair = [columns.cast, Some(column)];
                let [Some(cast), Some(tested)] = pair.map(|column| self.date(row, column)) else {
                    let [cast, tested] =
                        pair.map(|column| start(self.text(row, column).unwrap_or_default()));
                    return Err(format!("`{cast}` and `{tested}` are not both dates"));
                };
                Ok(days_between(cast, tested))
            }
        }
    }

    /// Whether an age passes the filters.
    pub(super) fn wants_age(&self, age: Option<f64>) -> bool {
        self.ages_wanted.iter().all(|condition| condition.holds("", age))
    }

    pub(super) fn specimens(&self, row: usize, test: &Strengths) -> Specimens {
        let mut found = Specimens::default();
        let mut read = |column: usize| {
            let value = self.value(row, column);
            if value.is_none() && self.grid.cell(row, column).contains(char::is_numeric) {
                found.mistyped.get_or_insert_with(|| self.unreadable(row, column));
            }
            value
        };
        let mut strengths = Vec::with_capacity(test.specimens.len());
        // Among several specimens, a zero is one that was not tested.
        let is_tested = |&strength: &f64| strength > 0.0 || test.specimens.len() == 1;
        strengths
            .extend(test.specimens.iter().filter_map(|&column| read(column)).filter(is_tested));
        if let Some(stated) = test.mean.and_then(&mut read) {
            // A mean that is not theirs has a reason: a specimen disregarded, or a factor for the shape.
            let own = mean(strengths.iter());
            let is_theirs = (own - stated).abs() <= ROUNDING_OF_A_MEAN * stated;
            if !is_theirs && (stated != 0.0 || strengths.is_empty()) {
                (strengths, found.mistyped) = (vec![stated], None);
            }
        }
        if strengths.iter().all(|&strength| impossible_strength(strength).is_some()) {
            found.impossible =
                strengths.first().and_then(|&strength| impossible_strength(strength));
        }
        Specimens { strengths, ..found }
    }

    /// A number that no such test can give, such as −1, says that none was made. Air is left to
    /// be judged, as a strength is corrected by it.
    pub(super) fn fresh(&self, row: usize, columns: &Columns) -> Fresh {
        let [slump, flow, air, entrainer, density, temperature] =
            columns.fresh.map(|column| self.value(row, column?));
        let within = |value: Option<f64>, range: RangeInclusive<f64>| {
            value.filter(|value| range.contains(value))
        };
        Fresh {
            slump: within(slump, 0.0..=300.0),
            flow: within(flow, 100.0..=1000.0),
            air,
            entrainer: within(entrainer, 0.0..=50.0),
            density: within(density, 800.0..=6000.0),
            temperature: within(temperature, -10.0..=60.0),
            haul: None,
        }
    }

    fn unreadable(&self, row: usize, column: usize) -> String {
        let title = start(&self.mapping.columns[column].title);
        match self.text(row, Some(column)) {
            None => format!("`{title}` is empty"),
            Some(cell) => format!("`{title}` is `{}`, not a number", start(cell)),
        }
    }
}

/// As much of a cell as a message quotes.
pub fn start(cell: &str) -> &str {
    &cell[..cell.floor_char_boundary(80)]
}
