//! A laboratory table, read into rows in SI.

mod settle;

use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;

use super::ages;
use super::grid::Grid;
use super::header::{Header, Role, Unit};
use super::mapping::{Mapping, unclear};
use super::numbers::is_blank;
use super::options::{DateOrder, TableOptions};
use super::plausibility::{has_wrong_yield, impossibility, impossible_test};
use super::titles::find_header;
use crate::concrete::{Ingredient, Mix, Specimen, TestResult};
use crate::error::{Error, Result};
use crate::text::read_bytes;

const LARGEST_FILE: u64 = 1 << 30;

/// What one column was taken for.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ColumnUse {
    /// Its header.
    pub header: String,
    /// What it holds, with its unit. None if it is not used.
    pub used_as: Option<String>,
}

/// A row of a table or, where there is a strength column for each age, one age of a row.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LabRow {
    /// Its line in the file.
    pub line: usize,
    /// The mix and the age in days, or why they cannot be read.
    pub test: std::result::Result<(Mix, f64), String>,
    /// MPa. None if the cell is empty or holds no number.
    pub strength: Option<f64>,
    /// mm.
    pub slump: Option<f64>,
    /// Why no concrete can be like this, if none can.
    pub impossible: Option<String>,
    mistyped: Option<String>,
    row: usize,
}

/// A row that gives no result.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LeftOut {
    /// Its line in the file.
    pub line: usize,
    /// Why.
    pub reason: String,
}

/// The rows of a table that a model can learn from or be judged on.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Usable {
    /// The table's name.
    pub source: String,
    /// What each column was taken for.
    pub columns: Vec<ColumnUse>,
    /// What the strengths were measured on, if the table or the options say.
    pub specimen: Option<Specimen>,
    /// The results.
    #[serde(skip)]
    pub results: Vec<TestResult>,
    /// For each result, its line and its slump in mm.
    #[serde(skip)]
    pub details: Vec<(usize, Option<f64>)>,
    /// Rows that are impossible, unreadable or without a strength.
    pub left_out: Vec<LeftOut>,
    /// The lines of results that are kept, though their mix is over 5 % off a cubic metre.
    pub wrong_yield: Vec<usize>,
    /// What was assumed.
    pub notes: Vec<String>,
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
    options: TableOptions,
}

impl LabTable {
    /// Reads a file.
    ///
    /// # Errors
    /// It cannot be read, or it is not certain what a column holds. The message names the option
    /// that settles it.
    pub fn read(path: impl AsRef<Path>, options: &TableOptions) -> Result<Self> {
        let path = path.as_ref();
        Self::from_bytes(&path.display().to_string(), &read_bytes(path, LARGEST_FILE)?, options)
    }

    /// Reads the bytes of a file. `name` stands for it in messages.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn from_bytes(name: &str, bytes: &[u8], options: &TableOptions) -> Result<Self> {
        let read = || {
            crate::spec::within("age", options.age, 0.1..=20_000.0)?;
            let grid =
                Grid::from_bytes(bytes, options.sheet.as_deref(), |grid| find_header(grid).1)?;
            let mapping = Mapping::new(&grid, options)?;
            let mut table = Self {
                name: name.to_owned(),
                grid,
                mapping,
                kept: Vec::new(),
                dates: DateOrder::DayFirst,
                options: options.clone(),
            };
            table.find_rows()?;
            table.settle_dates()?;
            table.filter_rows()?;
            table.settle_specimen()?;
            table.refuse_other_units()?;
            Ok(table)
        };
        read().map_err(|error: Error| error.in_file(name))
    }

    /// What each column was taken for.
    pub fn columns(&self) -> Vec<ColumnUse> {
        let used_as = |index: usize, header: &Header| {
            let age = self
                .mapping
                .strengths
                .iter()
                .find(|(_, group)| group.contains(&index))
                .and_then(|(age, _)| *age);
            let (name, usual_unit) = match header.role {
                Role::Mass(ingredient) => (ingredient.name().to_owned(), "kg/m³"),
                Role::Strength => (
                    age.map_or("strength".to_owned(), |age| format!("strength at {age} days")),
                    "MPa",
                ),
                Role::Age => ("age".to_owned(), "days"),
                Role::Slump if self.slump_size(index).is_some() => ("slump".to_owned(), "mm"),
                Role::CastDate if !self.mapping.has(Role::Age) => {
                    return Some("cast_date".to_owned());
                }
                Role::TestDate if !self.mapping.has(Role::Age) => {
                    return Some("test_date".to_owned());
                }
                _ => return None,
            };
            Some(format!("{name}, {}", header.unit.map_or(usual_unit, |unit| unit.parts().1)))
        };
        let columns = self.mapping.columns.iter().enumerate();
        columns
            .map(|(index, column)| ColumnUse {
                header: column.title.clone(),
                used_as: used_as(index, &column.header),
            })
            .collect()
    }

    /// Every row, in order.
    pub fn rows(&self) -> Vec<LabRow> {
        self.rows_in(0..self.kept.len())
    }

    /// The results that can be used, and the rows that cannot, each with its reason.
    ///
    /// # Errors
    /// The table has no strengths, or none that can be used.
    pub fn usable(&self) -> Result<Usable> {
        let refusal = |message: String| Err(unclear(message).in_file(&self.name));
        if self.mapping.strengths.is_empty() {
            return refusal(
                "no column gives the strength; if one does, name it: --column \"HEADER=strength\""
                    .to_owned(),
            );
        }
        let source = Path::new(&self.name)
            .file_name()
            .map_or(self.name.clone(), |name| name.to_string_lossy().into_owned());
        let mut usable = Usable {
            source,
            columns: self.columns(),
            specimen: self.specimen(),
            notes: self.notes(),
            ..Usable::default()
        };
        let one_for_each_age = self.mapping.strengths.len() > 1;
        for row in self.rows() {
            let reason = match (row.test, row.impossible.or(row.mistyped), row.strength) {
                (Ok((mix, age)), None, Some(strength)) => {
                    usable.results.push(TestResult { mix, age, strength });
                    usable.details.push((row.line, row.slump));
                    usable.wrong_yield.extend(
                        (self.has_aggregate() && has_wrong_yield(&mix)).then_some(row.line),
                    );
                    continue;
                }
                (Ok(_), None, None) if one_for_each_age => continue,
                (Err(reason), ..) | (_, Some(reason), _) => reason,
                (Ok(_), None, None) => "there is no strength".to_owned(),
            };
            usable.left_out.push(LeftOut { line: row.line, reason });
        }
        usable.wrong_yield.dedup();
        usable.left_out.dedup_by(|a, b| (a.line, &a.reason) == (b.line, &b.reason));
        match usable.left_out.first().filter(|_| usable.results.is_empty()) {
            Some(first) => {
                refusal(format!("no row can be used; on line {}, {}", first.line, first.reason))
            }
            None if usable.results.is_empty() => refusal("no row has a strength".to_owned()),
            None => Ok(usable),
        }
    }

    /// What was assumed in reading it.
    pub fn notes(&self) -> Vec<String> {
        let has_age = self.date_columns().is_some()
            || self.mapping.has(Role::Age)
            || self.options.age.is_some();
        let by_column = !self.mapping.strengths.is_empty()
            && self.mapping.strengths.iter().all(|(age, _)| age.is_some());
        Vec::from_iter(
            (!has_age && !by_column).then(|| {
                "The table gives no age, so 28 days is taken; --age sets another.".to_owned()
            }),
        )
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn len(&self) -> usize {
        self.kept.len()
    }

    pub(crate) fn has_aggregate(&self) -> bool {
        Ingredient::AGGREGATES.into_iter().any(|aggregate| self.mapping.has(Role::Mass(aggregate)))
    }

    pub(crate) fn has_several_ages_in_a_row(&self) -> bool {
        self.mapping.strengths.len() > 1
    }

    pub(crate) fn specimen(&self) -> Option<Specimen> {
        self.options.specimen.or(self
            .mapping
            .with_role(Role::Strength)
            .find_map(|index| self.mapping.columns[index].header.specimen))
    }

    /// A row's cells as they were written: numbers where the column is one that is read, else text.
    pub(crate) fn cells_of(
        &self,
        row: &LabRow,
    ) -> impl Iterator<Item = std::result::Result<f64, &str>> {
        let (grid, row) = (&self.grid, row.row);
        self.mapping.columns.iter().enumerate().map(move |(index, column)| {
            let is_read = matches!(
                column.header.role,
                Role::Mass(_) | Role::Age | Role::Strength | Role::Slump
            );
            is_read
                .then(|| self.mapping.number(grid, row, index))
                .flatten()
                .ok_or(grid.cell(row, index))
        })
    }

    /// The rows of some of the table's lines of data.
    pub(crate) fn rows_in(&self, span: std::ops::Range<usize>) -> Vec<LabRow> {
        let slump = self
            .mapping
            .with_role(Role::Slump)
            .find_map(|column| Some((column, self.slump_size(column)?)));
        let no_strengths = [(None, Vec::new())];
        let groups = if self.mapping.strengths.is_empty() {
            &no_strengths[..]
        } else {
            &self.mapping.strengths
        };
        let complete = self.has_aggregate();
        let rows = self.kept[span].par_iter().flat_map_iter(|&row| {
            let mix = self.mix(row);
            groups.iter().map(move |(age, columns)| {
                let test =
                    mix.clone().and_then(|mix| Ok((mix, age.map_or_else(|| self.age(row), Ok)?)));
                let singles = columns.iter().filter_map(|&column| self.value(row, column));
                // Among several specimens, a zero is one that was not tested.
                let singles = singles.filter(|&single| single != 0.0 || columns.len() == 1);
                let (sum, count) =
                    singles.fold((0.0, 0.0), |(sum, count), single| (sum + single, count + 1.0));
                let strength = (count > 0.0).then(|| sum / count);
                let impossible = test.as_ref().ok().and_then(|(mix, age)| {
                    impossibility(mix, complete).or_else(|| impossible_test(*age, strength))
                });
                let is_mistyped = |&&column: &&usize| {
                    let has_digit =
                        self.grid.cell(row, column).contains(|c: char| c.is_ascii_digit());
                    has_digit && self.value(row, column).is_none()
                };
                let mistyped =
                    columns.iter().find(is_mistyped).map(|&column| self.unreadable(row, column));
                let slump = slump.and_then(|(column, size)| {
                    Some(self.mapping.number(&self.grid, row, column)? * size)
                });
                LabRow {
                    line: self.grid.line(row),
                    test,
                    strength,
                    slump,
                    impossible,
                    mistyped,
                    row,
                }
            })
        });
        rows.collect()
    }

    fn value(&self, row: usize, column: usize) -> Option<f64> {
        Some(
            self.mapping.number(&self.grid, row, column)?
                * self.mapping.columns[column].header.unit.map_or(1.0, |unit| unit.parts().0),
        )
    }

    fn unreadable(&self, row: usize, column: usize) -> String {
        let (title, cell) = (&self.mapping.columns[column].title, self.grid.cell(row, column));
        if is_blank(cell) {
            format!("`{title}` is empty")
        } else {
            format!("`{title}` is `{}`, not a number", &cell[..cell.floor_char_boundary(40)])
        }
    }

    fn mix(&self, row: usize) -> std::result::Result<Mix, String> {
        let (cells, headers) = (self.grid.width(row), self.mapping.columns.len());
        if cells > headers
            && (headers..cells).any(|column| super::numbers::is_number(self.grid.cell(row, column)))
        {
            return Err(format!("the row has {cells} cells under {headers} headers"));
        }
        let (mut mix, mut dose) = (Mix::default(), 0.0);
        let mut is_blank_only = [true; Ingredient::ALL.len()];
        for (index, column) in self.mapping.columns.iter().enumerate() {
            let Role::Mass(ingredient) = column.header.role else { continue };
            if is_blank(self.grid.cell(row, index)) {
                continue;
            }
            is_blank_only[ingredient as usize] = false;
            let value = self.value(row, index).ok_or_else(|| self.unreadable(row, index))?;
            *(if matches!(column.header.unit, Some(Unit::OfBinder(..))) {
                &mut dose
            } else {
                &mut mix[ingredient]
            }) += value;
        }
        // An empty cell means none of an addition, but a mix is not made without these.
        let essential =
            [Ingredient::Cement, Ingredient::Water].into_iter().chain(Ingredient::AGGREGATES);
        let missing = essential
            .filter(|&ingredient| is_blank_only[ingredient as usize])
            .find_map(|ingredient| self.mapping.with_role(Role::Mass(ingredient)).next());
        if let Some(column) = missing {
            return Err(self.unreadable(row, column));
        }
        mix[Ingredient::Superplasticizer] += dose * mix.total(&Ingredient::BINDERS);
        Ok(mix)
    }

    fn date_columns(&self) -> Option<(usize, usize)> {
        self.mapping
            .with_role(Role::CastDate)
            .next()
            .zip(self.mapping.with_role(Role::TestDate).next())
            .filter(|_| !self.mapping.has(Role::Age))
    }

    fn age(&self, row: usize) -> std::result::Result<f64, String> {
        if let Some(column) = self.mapping.with_role(Role::Age).next() {
            return self.value(row, column).ok_or_else(|| self.unreadable(row, column));
        }
        let Some((cast, tested)) = self.date_columns() else {
            return Ok(self.options.age.unwrap_or(28.0));
        };
        let (cast, tested) = (self.grid.cell(row, cast), self.grid.cell(row, tested));
        ages::days_between(cast, tested, self.dates)
            .ok_or_else(|| format!("`{cast}` and `{tested}` are not both dates"))
    }

    /// Millimetres in the slump's unit. Without a unit, small numbers could be inches or centimetres.
    fn slump_size(&self, column: usize) -> Option<f64> {
        let stated = self.mapping.columns[column].header.unit.map(|unit| unit.parts().0);
        stated.or_else(|| (self.mapping.median(&self.grid, column)? > 30.0).then_some(1.0))
    }
}
