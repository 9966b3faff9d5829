//! The rows under one set of headers, and all that is settled about them.

use sha2::{Digest, Sha256};

use crate::concrete::Ingredient::{self, Cement};
use crate::concrete::Specimen;
use crate::lab::condition::Condition;
use crate::lab::context::Context;
use crate::lab::dates::DateOrder;
use crate::lab::grid::Grid;
use crate::lab::header::Role;
use crate::lab::mapping::{Age, Mapping};
use crate::lab::options::{Answers, TableOptions};
use crate::lab::question::{Choice, Question};
use crate::record::{ColumnUse, Conditions};
use crate::text::{fold, named};
use std::collections::HashMap;

named! {
    /// What the rows of a table are.
    #[derive(Default)]
    TableKind, "kind of table" {
        /// Samples with their tests.
        #[default]
        Samples = "samples",
        /// Only tickets and tests, of samples that are recorded elsewhere.
        Results = "results",
        /// The masses of loads or batches, with no test.
        Weights = "weights",
        /// A code and masses in each row.
        Recipes = "recipes",
        /// Cement certificates.
        Certificates = "certificates",
        /// Sieve analyses.
        Gradings = "gradings",
    }
}

/// The moisture that a column of aggregate was weighed with, in % of its dry mass.
#[derive(Clone, Copy, Debug)]
pub struct Moisture {
    pub aggregate: usize,
    /// The column that gives it in each row, and what it is where none does.
    pub column: Option<usize>,
    pub usual: f64,
    pub absorption: f64,
}

/// A table of mixes, with or without their strengths: CSV, TSV, XLSX, XLS, XLSB or ODS. Sheets with
/// the same headers are one table.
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
    pub(super) name: String,
    pub(super) grid: Grid,
    pub(super) mapping: Mapping,
    pub(super) options: TableOptions,
    pub(super) context: Context,
    /// The rows of the grid that hold data and pass the filters.
    pub(super) kept: Vec<usize>,
    /// The filters on the age, which pick among the tests of a row.
    pub(super) ages_wanted: Vec<Condition>,
    /// None if day and month cannot be told apart.
    pub(super) dates: Option<DateOrder>,
    pub(super) specimen: Option<Specimen>,
    /// What each cell of a column of specimens says. None for a curing that cannot be converted.
    pub(super) conditions: HashMap<String, Option<Conditions>>,
    /// The columns of masses.
    pub(super) masses: Vec<(usize, Ingredient)>,
    /// Empty unless the water is only what was added.
    pub(super) moisture: Vec<Moisture>,
}

impl LabTable {
    /// What was assumed in reading it.
    pub fn notes(&self) -> Vec<String> {
        self.mapping.notes.clone()
    }

    /// What the strengths were measured on, if the table or the options say.
    pub fn specimen(&self) -> Option<Specimen> {
        self.specimen
    }

    /// What its rows are, by the columns that it has.
    pub fn kind(&self) -> TableKind {
        let has = |roles: &[Role]| self.mapping.has_any(roles);
        let says_of_what =
            has(&[Role::Code, Role::Class]) || self.has_masses() || !has(&[Role::Ticket]);
        match self.has_tests() {
            true if says_of_what => TableKind::Samples,
            true => TableKind::Results,
            false if has(&[Role::Code]) && !has(&[Role::Ticket, Role::CastDate]) => {
                TableKind::Recipes
            }
            false if self.has_masses() => TableKind::Weights,
            false => TableKind::Samples,
        }
    }

    /// The same for every table with these headers in this order, whatever their case and spacing.
    pub fn fingerprint(&self) -> String {
        fingerprint(self.mapping.columns.iter().map(|column| &column.title))
    }

    /// What the user settled, and the order of its dates, to be [recalled](TableOptions::recalling)
    /// for the next table with its [fingerprint](Self::fingerprint).
    pub fn answers(&self) -> Answers {
        let TableOptions { specimen, specimen_size, curing, age, .. } = self.options;
        // By number, which counts within this table alone.
        let own = |answer: &String| {
            let (column, name) = self.mapping.assigned(answer).ok()?;
            let title = &self.mapping.columns[column].name_in_options;
            Some(
                title
                    .parse::<usize>()
                    .map_or(format!("{title}={name}"), |_| format!("{}={name}", column + 1)),
            )
        };
        let mut column = Vec::from_iter(self.options.column.iter().rev().filter_map(own));
        let mut said = std::collections::HashSet::new();
        column.retain(|answer| {
            said.insert(answer.rsplit_once('=').map(|(title, _)| title.to_owned()))
        });
        let units = self
            .options
            .units
            .iter()
            .collect::<indexmap::IndexSet<_>>()
            .into_iter()
            .cloned()
            .collect();
        let dates = self.options.dates.or(self.dates.filter(|_| self.has_dates_in_either_order()));
        Answers {
            column,
            units,
            specimen,
            specimen_size,
            curing,
            moisture: self.options.moisture.clone(),
            age,
            dates,
        }
    }

    /// What each column was taken for.
    pub fn columns(&self) -> Vec<ColumnUse> {
        let column = |(index, column): (usize, &crate::lab::mapping::Column)| {
            let id = column.material.as_ref().map(|material| material.id());
            let used_as = self.use_of(index, id);
            let name = used_as.as_ref().map_or("ignore", |_| id.unwrap_or(column.role.name()));
            ColumnUse {
                header: column.title.clone(),
                name: name.to_owned(),
                used_as,
                examples: Vec::new(),
            }
        };
        self.mapping.columns.iter().enumerate().map(column).collect()
    }

    fn use_of(&self, index: usize, material: Option<&str>) -> Option<String> {
        let (column, tests) = (&self.mapping.columns[index], &self.mapping.tests);
        let name = column.role.name();
        let what = match column.role {
            Role::Mass(_) => material.filter(|id| *id != name).map(|id| format!("{name} ({id})")),
            Role::Strength => {
                match tests.iter().find(|test| test.columns().any(|own| own == index))?.age {
                    Age::Fixed(age) => Some(format!("strength at {age} days")),
                    Age::Column(age) if tests.len() > 1 => {
                        Some(format!("strength at {}", self.mapping.columns[age].title))
                    }
                    _ => None,
                }
            }
            Role::Entrainer => Some("air entrainer".to_owned()),
            Role::Volume if self.kind() != TableKind::Recipes => {
                self.mapping.load.map(|_| Some("the load's volume".to_owned()))?
            }
            Role::CastDate => self.dates.map(|_| None)?,
            Role::TestDate => {
                tests.iter().any(|test| test.age == Age::Column(index)).then_some(None)?
            }
            Role::Date | Role::StrangeMass | Role::Other | Role::Unknown => return None,
            _ => None,
        };
        let what = what.unwrap_or(name.to_owned());
        match column.unit.map_or(column.role.si_unit(), |unit| unit.name) {
            "%" if column.is_share() => Some(format!("{what}, % of the binder")),
            unit if unit.is_empty() || !column.role.is_quantity() => Some(what),
            unit => Some(format!("{what}, {unit}")),
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Whether its rows or its recipes give the aggregate.
    pub(crate) fn has_aggregate(&self) -> bool {
        self.mapping.has_aggregate() || !self.has_masses() && !self.context.recipes.is_empty()
    }

    pub(crate) fn has_several_ages_in_a_row(&self) -> bool {
        self.mapping.tests.len() > 1
    }

    pub(super) fn has_masses(&self) -> bool {
        self.mapping.has(Role::Mass(Cement))
    }

    pub(super) fn has_tests(&self) -> bool {
        self.mapping.has_any(&[Role::Strength, Role::Slump, Role::Flow, Role::Air, Role::Density])
    }

    pub(super) fn question(
        &self,
        doubt: &str,
        columns: &[usize],
        choices: Vec<Choice>,
    ) -> Question {
        Question::new(doubt, columns, choices, self.options.wording)
    }

    pub(super) fn ask(&mut self, doubt: &str, columns: &[usize], choices: Vec<Choice>) {
        self.mapping.questions.push(self.question(doubt, columns, choices));
    }
}

pub fn fingerprint<'a>(titles: impl IntoIterator<Item = &'a String>) -> String {
    let folded = Vec::from_iter(titles.into_iter().map(|title| fold(title)));
    Sha256::digest(folded.join("\n"))[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}
