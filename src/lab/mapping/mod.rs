//! Decides what each column of a table holds, first by its header and then by its values. Where
//! that is not certain it asks, and never guesses.

mod ages;
mod ingredients;
mod judge;
mod magnitudes;
mod records;
mod strengths;
mod units;
mod unread;

pub use judge::SAMPLE;

use super::context::Context;
use super::grid::Grid;
use super::header::{Header, LONGEST_HEADER, Measure, Role, Unit, column_names};
use super::numbers::Marks;
use super::options::TableOptions;
use super::question::Question;

use super::titles::Heading;
use super::unclear;
use crate::concrete::Ingredient::{
    CoarseAggregate, FineAggregate, RecycledAggregate, Superplasticizer,
};
use crate::concrete::Kind;
use crate::error::Result;
use crate::record::{NamedMass, ingredient_of};
use crate::text::{fold, unknown};

#[derive(Clone, Debug)]
pub struct Column {
    pub title: String,
    /// How an option names it: by its title where that is safe to type, else by its number.
    pub name_in_options: String,
    pub header: Header,
    /// Whether the user said what it holds.
    pub told: bool,
    /// Whether the user chose it as the strength. One that is given an age joins the others instead.
    replaces_others: bool,
    /// The plant's material that its header names.
    pub material: Option<NamedMass>,
}

/// Where the age of some strengths stands.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Age {
    /// Nowhere in the table.
    #[default]
    Unstated,
    /// In their headers, in days.
    Fixed(f64),
    /// In a column of ages, or of test dates.
    Column(usize),
}

/// The specimens of one test.
#[derive(Clone, Debug, Default)]
pub struct Strengths {
    pub age: Age,
    pub specimens: Vec<usize>,
    /// The column of their mean.
    pub mean: Option<usize>,
}

impl Strengths {
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.specimens.iter().copied().chain(self.mean)
    }
}

#[derive(Debug)]
pub struct Mapping {
    pub columns: Vec<Column>,
    pub header_row: Option<usize>,
    pub first_row: usize,
    /// Never empty: a table without strengths has one test without a column, for its age.
    pub tests: Vec<Strengths>,
    /// The column of each load's volume, if the masses are those of the whole load.
    pub load: Option<usize>,
    /// The id of the plant's air entrainer, if a column gives its mass.
    pub entrainer: Option<String>,
    pub questions: Vec<Question>,
    pub notes: Vec<String>,
    /// The decimal mark of each column.
    marks: Vec<Marks>,
}

impl Mapping {
    /// What the headers, the plant and the user say. [`judge`](Self::judge) holds it against the values.
    pub fn by_headers(grid: &Grid, options: &TableOptions, context: &Context) -> Result<Self> {
        let heading = Heading::find(grid, options)?;
        let told = heading.row.is_none();
        let names = names_in_options(&heading.titles);
        let column = |(title, name_in_options): (String, String)| Column {
            header: Header::read(&title),
            name_in_options,
            title,
            told,
            replaces_others: false,
            material: None,
        };
        let mut mapping = Self {
            columns: heading.titles.into_iter().zip(names).map(column).collect(),
            header_row: heading.row,
            first_row: heading.first_data_row,
            tests: Vec::new(),
            load: None,
            entrainer: None,
            questions: Vec::new(),
            notes: Vec::new(),
            marks: Vec::new(),
        };
        mapping.name_materials(context);
        for assignment in &options.column {
            mapping.assign(assignment, context)?;
        }
        mapping.observe_marks(grid);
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

    pub fn has_aggregate(&self) -> bool {
        [FineAggregate, CoarseAggregate, RecycledAggregate]
            .into_iter()
            .any(|of| self.has(Role::Mass(of)))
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
        let is_meant =
            |role: Role| role == meant.role || (meant.role, role) == (Role::Date, Role::CastDate);
        number
            .map(|number| number - 1)
            .or_else(|| only(&|column| fold(&column.title) == folded))
            .or_else(|| only(&|column| Header::read(&column.title).stem == meant.stem))
            .or_else(|| only(&|column| fold(&column.title).starts_with(&folded)))
            .or_else(|| only(&|column| meant.is_telling() && is_meant(column.header.role)))
            .ok_or_else(|| unclear(unknown("column", name, &titles())))
    }

    /// A cell's number as it is written, before any unit.
    pub fn number(&self, grid: &Grid, row: usize, column: usize) -> Option<f64> {
        let header = &self.columns[column].header;
        let runs_into_thousands = match header.role {
            Role::Strength | Role::Class => header.unit.is_none_or(|unit| unit.size < 0.01),
            Role::Density | Role::Unknown | Role::StrangeMass | Role::Other => {
                header.unit_size() <= 1.0
            }
            role => role.is_ingredient() && role != Role::Mass(Superplasticizer),
        };
        let cell = grid.cell(row, column);
        self.marks[column].read(cell, runs_into_thousands).or_else(|| {
            // A number may be followed by the column's own unit: "28 days", "41.5 MPa".
            let (number, unit) = cell.split_at(cell.find(|c: char| c.is_alphabetic() || c == '%')?);
            let number = self.marks[column].read(number.trim(), runs_into_thousands)?;
            let unit = Unit::read(unit)?;
            let suits = unit.suits(header.role) || !header.is_telling();
            (suits && unit.size == header.unit_size()).then_some(number)
        })
    }

    /// A cell's number in SI, and a mass for one cubic metre.
    pub fn value(&self, grid: &Grid, row: usize, column: usize) -> Option<f64> {
        let (header, number) = (&self.columns[column].header, self.number(grid, row, column)?);
        let is_weighed = header.role.is_ingredient() || header.role == Role::Entrainer;
        let is_mass = !header.is_share() && (is_weighed || !header.is_telling());
        Some(
            match self.load.filter(|_| is_mass) {
                Some(load) => {
                    number / self.number(grid, row, load).filter(|&volume| volume > 0.0)?
                }
                None if header.unit == Some(Unit::FAHRENHEIT) => number - 32.0,
                None => number,
            } * header.unit_size(),
        )
    }

    fn name_materials(&mut self, context: &Context) {
        let materials = context.materials_of(self.columns.iter().map(|column| &column.header));
        for (column, material) in self.columns.iter_mut().zip(materials) {
            let Header { role, unit, .. } = column.header;
            let is_weighed =
                unit.is_none_or(|unit| matches!(unit.measure, Measure::Mass | Measure::OfBinder));
            // An entrainer may well be called `air`.
            let is_plain_header = column.header.is_telling()
                && !role.is_ingredient()
                && column.header.stem == column.header.plain_name();
            let Some(material) = material.filter(|_| is_weighed && !is_plain_header) else {
                continue;
            };
            column.header.role = ingredient_of(material).map_or(Role::Other, Role::Mass);
            let is_mass = unit.is_none_or(|unit| unit.measure == Measure::Mass);
            if material.kind == Kind::AirEntrainer && is_mass && self.entrainer.is_none() {
                (column.header.role, self.entrainer) = (Role::Entrainer, Some(material.id.clone()));
            }
            column.header.has_strange_words = false;
            column.material = NamedMass::of(material);
            column.told |= column.material.is_none();
        }
    }

    /// Applies one `HEADER=NAME`, which may also be written the other way round.
    fn assign(&mut self, assignment: &str, context: &Context) -> Result<()> {
        let Some((mut title, mut name)) = assignment.rsplit_once('=') else {
            return Err(unclear(format!("expected a column as HEADER=NAME, found `{assignment}`")));
        };
        let names = column_names();
        if names.contains(&title) && !names.contains(&name) && self.find(name).is_ok() {
            (title, name) = (name, title);
        }
        let index = self.find(title)?;
        let mut header = Header::read(name);
        let is_plain = names.contains(&name) || fold(name) == "ignore";
        let material = context.materials_of([&header].into_iter())[0].filter(|_| !is_plain);
        if let Some(material) = material {
            header.role = ingredient_of(material).map_or(Role::Other, Role::Mass);
        } else if !header.is_telling() && !is_plain {
            return Err(unclear(unknown("column name", name, &names)));
        }
        let column = &mut self.columns[index];
        column.replaces_others = header.days.is_none();
        header.unit = header.unit.or(column.header.unit);
        header.days = header.days.or(column.header.days);
        header.number =
            header.number.or(column.header.number.filter(|_| column.header.role == header.role));
        header.specimen = header.specimen.or(column.header.specimen);
        column.material = material.and_then(NamedMass::of);
        (column.header, column.told) = (header, true);
        Ok(())
    }

    /// A column that shows no decimal mark of its own has the table's. Pasted columns may differ
    /// in theirs, and 1.093 of gravel is over a thousand in any table.
    fn observe_marks(&mut self, grid: &Grid) {
        let (mut shared, mut own) = (Marks::default(), vec![Marks::default(); self.columns.len()]);
        for row in (self.first_row..grid.len()).step_by((grid.len() / SAMPLE).max(1)) {
            for ((cell, column), own) in grid.cells(row).zip(&self.columns).zip(&mut own) {
                if column.header.role.is_quantity() {
                    shared.observe(cell);
                    own.observe(cell);
                }
            }
        }
        let heavy = [Role::Mass(CoarseAggregate), Role::Mass(FineAggregate)];
        let marks = |(own, column): (Marks, &Column)| {
            let stands_alone =
                own.is_seen() || shared.is_mixed() || heavy.contains(&column.header.role);
            if stands_alone { own } else { shared }
        };
        self.marks = own.into_iter().zip(&self.columns).map(marks).collect();
    }
}

fn names_in_options(titles: &[String]) -> Vec<String> {
    let folded = Vec::from_iter(titles.iter().map(|title| fold(title)));
    let name = |(index, title): (usize, &String)| {
        let is_awkward = !(1..=LONGEST_HEADER).contains(&title.len())
            || title.starts_with('-')
            || title.contains(|c: char| c.is_control() || "\"$`\\!=<>".contains(c))
            || title.parse::<usize>().is_ok()
            || folded.iter().filter(|other| **other == folded[index]).count() > 1;
        if is_awkward { (index + 1).to_string() } else { title.clone() }
    };
    titles.iter().enumerate().map(name).collect()
}
