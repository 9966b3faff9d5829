//! A laboratory table, read into rows in SI.

mod cells;
mod columns;
mod observations;
mod reader;
mod rows;
mod second;
mod settle;

use std::path::Path;

pub use columns::Reading;
pub use rows::LabRow;

use super::condition::Condition;
use super::context::{Context, Purpose};
use super::grid::{Grid, LARGEST_TABLE, Sheet};
use super::header::Role;
use super::mapping::Mapping;
use super::options::{DateOrder, TableOptions};
use super::question::refusal;
use super::titles::header_score;
use crate::concrete::Ingredient::Cement;
use crate::concrete::Specimen;
use crate::error::{Result, within};
use crate::record::plausibility::AGES;
use crate::text::read_bytes;

/// A table of mixes, with or without their strengths: CSV, TSV, XLSX, XLS, XLSB or ODS.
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
    /// None if day and month cannot be told apart.
    dates: Option<DateOrder>,
    specimen: Option<Specimen>,
    /// The filters on the age, which pick among the tests of a row.
    ages_wanted: Vec<Condition>,
    options: TableOptions,
    context: Context,
}

impl LabTable {
    /// Reads a file.
    ///
    /// # Errors
    /// It cannot be read, or it is not certain what a column holds. The message has every
    /// question, each with the option that settles it.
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
        Self::examine(name, bytes, options, Context::default())?.certain()
    }

    /// Reads a table as far as it can be read. It may have questions.
    pub(crate) fn examine(
        name: &str,
        bytes: &[u8],
        options: &TableOptions,
        context: Context,
    ) -> Result<Self> {
        let parse = || {
            within("age", options.age, AGES)?;
            let remedy = format!("choose one with {}", options.wording.option("sheet", "NAME"));
            let sheet =
                options.sheet.as_deref().map_or(Sheet::Only { remedy: &remedy }, Sheet::Named);
            let grid = Grid::from_bytes(bytes, sheet, &header_score)?;
            let mut table = Self {
                name: name.to_owned(),
                mapping: Mapping::by_headers(&grid, options, &context)?,
                grid,
                kept: Vec::new(),
                dates: options.dates,
                specimen: options.specimen,
                ages_wanted: Vec::new(),
                options: options.clone(),
                context,
            };
            table.settle().map(|()| table)
        };
        parse().map_err(|error| error.in_file(name))
    }

    /// The table, unless it has questions.
    pub(crate) fn certain(self) -> Result<Self> {
        match &self.mapping.questions[..] {
            [] => Ok(self),
            // The options are those of the table that the recipes belong to.
            questions if self.context.purpose == Purpose::Recipes => {
                let cause = "in a list of recipes, answer by heading the column with the name that is asked for";
                Err(refusal(questions).because(cause).in_file(&self.name))
            }
            questions => Err(refusal(questions).in_file(&self.name)),
        }
    }

    /// What was assumed in reading it.
    pub fn notes(&self) -> Vec<String> {
        self.mapping.notes.clone()
    }

    /// What the strengths were measured on, if the table or the options say.
    pub fn specimen(&self) -> Option<Specimen> {
        self.specimen
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Whether its rows or its recipes give the aggregate.
    pub(crate) fn has_aggregate(&self) -> bool {
        self.mapping.has_aggregate() || !self.has_masses() && self.context.recipes.is_some()
    }

    fn has_masses(&self) -> bool {
        self.mapping.has(Role::Mass(Cement))
    }

    pub(crate) fn has_several_ages_in_a_row(&self) -> bool {
        self.mapping.tests.len() > 1
    }
}
