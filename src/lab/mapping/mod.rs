//! Decides what each column of a table holds. Where that is not certain it asks, and never guesses.

mod ingredients;
mod results;
mod units;

use super::grid::Grid;
use super::header::{Header, Role, Unit};
use super::numbers::{Marks, is_blank, median};
use super::options::TableOptions;
use super::titles::Heading;
use super::unclear;
use crate::concrete::Ingredient::{self, Superplasticizer};
use crate::error::Result;
use crate::text::{fold, unknown};

/// Magnitudes are judged on this many rows, spread through the table.
pub const SAMPLE: usize = 2000;
/// What `--column` can call a column, besides an ingredient.
const OTHER_NAMES: [&str; 7] =
    ["age", "strength", "slump", "air", "cast_date", "test_date", "ignore"];

#[derive(Clone, Debug)]
pub struct Column {
    pub title: String,
    pub header: Header,
    /// Whether the user said what it holds.
    pub told: bool,
}

/// Columns whose mean is the strength at one age.
#[derive(Clone, Debug, Default)]
pub struct Strengths {
    /// None where the row gives it.
    pub age: Option<f64>,
    pub columns: Vec<usize>,
}

#[derive(Debug)]
pub struct Mapping {
    pub columns: Vec<Column>,
    pub header_row: Option<usize>,
    pub first_row: usize,
    pub strengths: Vec<Strengths>,
    marks: Marks,
}

impl Mapping {
    pub fn new(grid: &Grid, options: &TableOptions) -> Result<Self> {
        let heading = Heading::find(grid, options)?;
        let told = heading.row.is_none();
        let column = |title: String| Column { header: Header::read(&title), title, told };
        let mut mapping = Self {
            columns: heading.titles.into_iter().map(column).collect(),
            header_row: heading.row,
            first_row: heading.first_data_row,
            strengths: Vec::new(),
            marks: Marks::default(),
        };
        for assignment in &options.column {
            mapping.assign(assignment)?;
        }
        mapping.observe_marks(grid);
        mapping.drop_columns_of_text(grid);
        mapping.settle_units(grid, options)?;
        mapping.settle_ingredients(grid)?;
        mapping.settle_strengths(options)?;
        mapping.settle_age(grid, options)?;
        Ok(mapping)
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = usize> + '_ {
        (0..self.columns.len()).filter(move |&index| self.columns[index].header.role == role)
    }

    pub fn first(&self, role: Role) -> Option<usize> {
        self.with_role(role).next()
    }

    pub fn has(&self, role: Role) -> bool {
        self.first(role).is_some()
    }

    /// A column by its header, its number from 1, its header without the unit, or what it holds.
    pub fn find(&self, name: &str) -> Result<usize> {
        let (folded, meant) = (fold(name), Header::read(name));
        let only = |fits: &dyn Fn(&Column) -> bool| {
            let mut found = (0..self.columns.len()).filter(|&index| fits(&self.columns[index]));
            found.next().filter(|_| found.next().is_none())
        };
        let number =
            name.trim().parse().ok().filter(|each| (1..=self.columns.len()).contains(each));
        let titles = || Vec::from_iter(self.columns.iter().map(|column| &column.title));
        only(&|column| fold(&column.title) == folded)
            .or(number.map(|number| number - 1))
            .or_else(|| only(&|column| Header::read(&column.title).stem == meant.stem))
            .or_else(|| only(&|column| fold(&column.title).starts_with(&folded)))
            .or_else(|| only(&|column| meant.is_telling() && column.header.role == meant.role))
            .ok_or_else(|| unclear(unknown("column", name, &titles())))
    }

    /// A cell's number as it is written, before any unit.
    pub fn number(&self, grid: &Grid, row: usize, column: usize) -> Option<f64> {
        let header = &self.columns[column].header;
        let runs_into_thousands = match header.role {
            Role::Strength => header.unit.is_none_or(|unit| unit.size < 0.01),
            role => role.is_ingredient() && role != Role::Mass(Superplasticizer),
        };
        let cell = grid.cell(row, column);
        self.marks.read(cell, runs_into_thousands).or_else(|| {
            // A number may be followed by the column's own unit: "28 days", "41.5 MPa".
            let (number, unit) = cell.split_at(cell.find(|c: char| c.is_alphabetic() || c == '%')?);
            let number = self.marks.read(number.trim(), runs_into_thousands)?;
            let unit = Unit::read(unit)?;
            let suits = unit.suits(header.role) || !header.is_telling();
            (suits && unit.size == header.unit_size()).then_some(number)
        })
    }

    /// The median of a column's positive numbers, as they are written.
    pub fn median(&self, grid: &Grid, column: usize) -> Option<f64> {
        median(self.sampled_numbers(grid, column).filter(|&number| number > 0.0).collect())
    }

    fn sample(&self, grid: &Grid) -> impl Iterator<Item = usize> + use<> {
        (self.first_row..grid.len()).step_by((grid.len() / SAMPLE).max(1))
    }

    fn sampled_numbers(&self, grid: &Grid, column: usize) -> impl Iterator<Item = f64> {
        self.sample(grid).filter_map(move |row| self.number(grid, row, column))
    }

    fn titles_of(&self, columns: &[usize]) -> String {
        let quoted = columns.iter().map(|&index| format!("`{}`", self.columns[index].title));
        Vec::from_iter(quoted).join(", ")
    }

    fn ignore(&mut self, column: usize) {
        self.columns[column].header.role = Role::Other;
    }

    /// Applies one `--column HEADER=NAME`, which may also be written the other way round.
    fn assign(&mut self, assignment: &str) -> Result<()> {
        let Some((mut title, mut name)) = assignment.rsplit_once('=') else {
            return Err(unclear(format!("expected --column HEADER=NAME, found `{assignment}`")));
        };
        let names = [&Ingredient::ALL.map(Ingredient::name)[..], &OTHER_NAMES].concat();
        if names.contains(&title) && !names.contains(&name) && self.find(name).is_ok() {
            (title, name) = (name, title);
        }
        let index = self.find(title)?;
        let mut header = Header::read(name);
        if !header.is_telling() && fold(name) != "ignore" {
            return Err(unclear(unknown("column name", name, &names)));
        }
        let column = &mut self.columns[index];
        header.unit = header.unit.or(column.header.unit);
        header.days = header.days.or(column.header.days);
        header.specimen = header.specimen.or(column.header.specimen);
        (column.header, column.told) = (header, true);
        Ok(())
    }

    fn observe_marks(&mut self, grid: &Grid) {
        for row in self.sample(grid) {
            for (cell, column) in grid.cells(row).zip(&self.columns) {
                if column.header.is_telling() {
                    self.marks.observe(cell);
                }
            }
        }
    }

    /// A column of brands or descriptions is no quantity, whatever its header.
    fn drop_columns_of_text(&mut self, grid: &Grid) {
        for index in 0..self.columns.len() {
            let Column { header, told, .. } = &self.columns[index];
            let is_word =
                |cell: &str| !is_blank(cell) && !cell.starts_with(|c: char| c.is_ascii_digit());
            if !told
                && !header.role.is_date()
                && self.sampled_numbers(grid, index).next().is_none()
                && self.sample(grid).any(|row| is_word(grid.cell(row, index)))
            {
                self.ignore(index);
            }
        }
    }
}
