//! How a table was read, for its user to check.

use schemars::JsonSchema;
use serde::Serialize;

use super::LabTable;
use super::cells::start;
use crate::concrete::Specimen;
use crate::error::Result;
use crate::lab::header::{Role, column_names};
use crate::lab::mapping::Age;
use crate::lab::question::Question;
use crate::record::{ColumnUse, LeftOut};

const EXAMPLES: usize = 3;

/// How a table was read, and what stands in the way of using it.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Reading {
    /// The table's name.
    pub source: String,
    /// Its rows of data that pass the filters.
    pub rows: usize,
    /// What each column was taken for.
    pub columns: Vec<ColumnUse>,
    /// What the option `column` can call a column, with the ids of the plant's materials last.
    pub names: Vec<String>,
    /// What must be settled first. Until there are none, no row is read.
    pub questions: Vec<Question>,
    /// What the strengths were measured on, if the table or the options say.
    pub specimen: Option<Specimen>,
    /// The strengths that a model could learn from.
    pub results: usize,
    /// The batches that were measured fresh.
    pub fresh: usize,
    /// The recipes of both.
    pub mixes: usize,
    /// Rows that give no result, and suspect results.
    pub left_out: Vec<LeftOut>,
    /// What was assumed.
    pub notes: Vec<String>,
}

impl LabTable {
    /// What each column was taken for.
    pub fn columns(&self) -> Vec<ColumnUse> {
        let column = |index: usize| {
            let (column, used_as) = (&self.mapping.columns[index], self.use_of(index));
            let material = column.material.as_ref().and_then(|material| material.name.as_deref());
            let name = material.unwrap_or(column.header.plain_name());
            let name = if used_as.is_some() { name } else { "ignore" }.to_owned();
            ColumnUse { header: column.title.clone(), used_as, name, examples: Vec::new() }
        };
        (0..self.mapping.columns.len()).map(column).collect()
    }

    fn use_of(&self, index: usize) -> Option<String> {
        let column = &self.mapping.columns[index];
        let name = column.header.plain_name();
        let with_unit = |name: &str, usual: &str| {
            Some(format!("{name}, {}", column.header.unit.map_or(usual, |unit| unit.name)))
        };
        let tests = &self.mapping.tests;
        match column.header.role {
            Role::Mass(_) => {
                match column.material.as_ref().and_then(|material| material.name.as_ref()) {
                    Some(id) if id != name => with_unit(&format!("{name} ({id})"), "kg/m³"),
                    _ => with_unit(name, "kg/m³"),
                }
            }
            Role::Strength => {
                match tests.iter().find(|test| test.columns().any(|own| own == index))?.age {
                    Age::Fixed(age) => with_unit(&format!("strength at {age} days"), "MPa"),
                    Age::Column(age) if tests.len() > 1 => with_unit(
                        &format!("strength at {}", self.mapping.columns[age].title),
                        "MPa",
                    ),
                    _ => with_unit(name, "MPa"),
                }
            }
            Role::Age => with_unit(name, "days"),
            Role::Slump | Role::Flow => with_unit(name, "mm"),
            Role::Air => with_unit(name, "%"),
            Role::Entrainer => with_unit("air entrainer", "kg/m³"),
            Role::Density => with_unit(name, "kg/m³"),
            Role::Temperature => with_unit(name, "°C"),
            Role::Volume => self.mapping.load.map(|_| "the load's volume".to_owned()),
            Role::CastDate => self.dates.map(|_| name.to_owned()),
            Role::TestDate => {
                tests.iter().any(|test| test.age == Age::Column(index)).then(|| name.to_owned())
            }
            Role::Ticket
            | Role::Works
            | Role::Code
            | Role::Family
            | Role::Class
            | Role::Exposure
            | Role::CementName => Some(name.to_owned()),
            Role::SandOr(_) | Role::Date | Role::StrangeMass | Role::Other | Role::Unknown => None,
        }
    }

    pub(crate) fn reading(&self) -> Result<Reading> {
        let mut columns = self.columns();
        for (index, column) in columns.iter_mut().enumerate() {
            let cells = self.kept.iter().filter_map(|&row| self.text(row, Some(index)));
            column.examples = cells.take(EXAMPLES).map(|cell| start(cell).to_owned()).collect();
        }
        let ids = self.context.materials.iter().map(|material| material.id.as_str());
        let reading = Reading {
            source: self.source(),
            rows: self.kept.len(),
            columns,
            names: column_names().into_iter().chain(ids).map(str::to_owned).collect(),
            questions: self.mapping.questions.clone(),
            specimen: self.specimen,
            notes: self.notes(),
            ..Reading::default()
        };
        if !reading.questions.is_empty() {
            return Ok(reading);
        }
        let usable = self.usable()?;
        let (results, fresh, mixes) =
            (usable.results.len(), usable.fresh.len(), usable.mixes.len());
        Ok(Reading {
            results,
            fresh,
            mixes,
            left_out: usable.left_out,
            notes: usable.notes,
            ..reading
        })
    }
}
