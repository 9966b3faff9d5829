//! A laboratory table, read into rows in SI.

mod cement;
mod rows;
mod second;
mod settle;
mod sorting;

use std::path::Path;

use serde::Serialize;

pub use rows::LabRow;

use super::grid::{Grid, LARGEST_TABLE, Sheet};
use super::header::Role;
use super::mapping::Mapping;
use super::options::{DateOrder, TableOptions};
use super::plausibility::AGES;
use super::titles::header_score;
use crate::concrete::{Ingredient, Specimen};
use crate::error::{Result, within};
use crate::text::read_bytes;

/// Without a unit, slumps no larger than this could be inches or centimetres.
const LEAST_SLUMP_IN_MM: f64 = 30.0;

/// What one column was taken for.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ColumnUse {
    /// Its header.
    pub header: String,
    /// What it holds, with its unit. None if it is not used.
    pub used_as: Option<String>,
}

/// A table of mixes, with or without their strengths: CSV, TSV, XLSX or XLS.
///
/// ```
/// use mixwright::{Ingredient, LabTable, TableOptions};
///
/// let text = "Zement;Wasser;Sand;Kies;Druckfestigkeit 28 d\n320;172,5;760;1.090;41,3";
/// let table = LabTable::from_bytes("lab", text.as_bytes(), &TableOptions::default())?;
/// let result = table.usable()?.results[0];
/// assert_eq!((result.mix[Ingredient::CoarseAggregate], result.age, result.strength), (1090.0, 28.0, 41.3));
/// # Ok::<(), mixwright::Error>(())
/// ```
#[derive(Debug)]
pub struct LabTable {
    name: String,
    grid: Grid,
    mapping: Mapping,
    /// The rows of the grid that hold data and pass the filters.
    kept: Vec<usize>,
    dates: DateOrder,
    specimen: Option<Specimen>,
    /// The age that the user gave for every row.
    age: Option<f64>,
    /// The column of the slump, if there is one whose unit is certain.
    slump: Option<usize>,
}

impl LabTable {
    /// Reads a file.
    ///
    /// # Errors
    /// It cannot be read, or it is not certain what a column holds. The message names the option
    /// that settles it.
    pub fn read(path: impl AsRef<Path>, options: &TableOptions) -> Result<Self> {
        let path = path.as_ref();
        let bytes = read_bytes(path, LARGEST_TABLE as u64)?;
        Self::from_bytes(&path.display().to_string(), &bytes, options)
    }

    /// Reads the bytes of a file. `name` stands for it in messages.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn from_bytes(name: &str, bytes: &[u8], options: &TableOptions) -> Result<Self> {
        Self::parse(name, bytes, options).map_err(|error| error.in_file(name))
    }

    fn parse(name: &str, bytes: &[u8], options: &TableOptions) -> Result<Self> {
        within("age", options.age, AGES)?;
        let only = Sheet::Only { remedy: "choose one with --sheet" };
        let sheet = options.sheet.as_deref().map_or(only, Sheet::Named);
        let grid = Grid::from_bytes(bytes, sheet, &header_score)?;
        let mapping = Mapping::new(&grid, options)?;
        let slump = mapping.with_role(Role::Slump).find(|&column| {
            mapping.columns[column].header.unit.is_some()
                || mapping.median(&grid, column).is_some_and(|slump| slump > LEAST_SLUMP_IN_MM)
        });
        let mut table = Self {
            name: name.to_owned(),
            grid,
            mapping,
            kept: Vec::new(),
            dates: DateOrder::DayFirst,
            specimen: options.specimen,
            age: options.age,
            slump,
        };
        table.settle(options)?;
        Ok(table)
    }

    /// What each column was taken for.
    pub fn columns(&self) -> Vec<ColumnUse> {
        let column = |index: usize| ColumnUse {
            header: self.mapping.columns[index].title.clone(),
            used_as: self.use_of(index),
        };
        (0..self.mapping.columns.len()).map(column).collect()
    }

    fn use_of(&self, column: usize) -> Option<String> {
        let header = &self.mapping.columns[column].header;
        let with_unit = |name: &str, usual: &str| {
            Some(format!("{name}, {}", header.unit.map_or(usual, |unit| unit.name)))
        };
        match header.role {
            Role::Mass(ingredient) => with_unit(ingredient.name(), "kg/m³"),
            Role::Strength => {
                let mut groups = self.mapping.strengths.iter();
                match groups.find(|group| group.columns.contains(&column))?.age {
                    Some(age) => with_unit(&format!("strength at {age} days"), "MPa"),
                    None => with_unit("strength", "MPa"),
                }
            }
            Role::Age => with_unit("age", "days"),
            Role::Slump if self.slump == Some(column) => with_unit("slump", "mm"),
            Role::Air => Some("air, %".to_owned()),
            Role::CastDate if !self.mapping.has(Role::Age) => Some("cast_date".to_owned()),
            Role::TestDate if !self.mapping.has(Role::Age) => Some("test_date".to_owned()),
            _ => (!self.classes_in(column).is_empty()).then(|| "the cement's class".to_owned()),
        }
    }

    /// What was assumed in reading it.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if !self.mapping.states_ages() && self.age.is_none() {
            notes.push("The table gives no age, so 28 days is taken; --age sets another.");
        }
        if self.mapping.has(Role::Slump) && self.slump.is_none() {
            notes.push("The slump is not used, as its unit is not certain; state it with --units mm, cm or in.");
        }
        notes.into_iter().map(str::to_owned).collect()
    }

    /// What the strengths were measured on, if the table or the options say.
    pub fn specimen(&self) -> Option<Specimen> {
        self.specimen
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn has_aggregate(&self) -> bool {
        Ingredient::AGGREGATES.into_iter().any(|aggregate| self.mapping.has(Role::Mass(aggregate)))
    }

    pub(crate) fn has_several_ages_in_a_row(&self) -> bool {
        self.mapping.strengths.len() > 1
    }
}
