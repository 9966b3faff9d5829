//! Decides what each column of a table holds. Where that is not certain it asks, and never guesses.

mod results;

use super::grid::Grid;
use super::header::{Header, Role, Unit};
use super::numbers::{Marks, is_blank, median};
use super::options::TableOptions;
use super::titles::titles;
use crate::concrete::Ingredient::{self, Cement, FineAggregate, Superplasticizer, Water};
use crate::error::{Error, ErrorKind, Result};
use crate::text::{fold, unknown};

/// Magnitudes are judged on this many rows, spread through the table.
const SAMPLE: usize = 2000;
/// No concrete has this much of one addition in most of its mixes, nor less sand.
const SAND_OR_ADDITION: [f64; 2] = [300.0, 450.0];

#[derive(Clone, Debug)]
pub struct Column {
    pub title: String,
    pub header: Header,
    /// Whether the user said what it holds.
    pub told: bool,
}

#[derive(Debug)]
pub struct Mapping {
    pub columns: Vec<Column>,
    pub first_row: usize,
    pub marks: Marks,
    /// The strength columns: for each age (None where the row gives it), the columns to average.
    pub strengths: Vec<(Option<f64>, Vec<usize>)>,
}

pub fn unclear(message: String) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

impl Mapping {
    pub fn new(grid: &Grid, options: &TableOptions) -> Result<Self> {
        let (titles, first_row) = titles(grid, options)?;
        let column = |title: String| Column {
            header: Header::read(&title),
            title,
            told: !options.columns.is_empty(),
        };
        let mut mapping = Self {
            columns: titles.into_iter().map(column).collect(),
            first_row,
            marks: Marks::default(),
            strengths: Vec::new(),
        };
        options.column.iter().try_for_each(|assignment| mapping.assign(assignment))?;
        for row in mapping.sample(grid) {
            let telling =
                mapping.columns.iter().enumerate().filter(|(_, column)| column.header.is_telling());
            telling.for_each(|(index, _)| mapping.marks.observe(grid.cell(row, index)));
        }
        mapping.drop_columns_of_text(grid);
        mapping.apply_units(options)?;
        mapping.settle_abbreviations(grid)?;
        mapping.refuse_fractions_as_per_cent(grid)?;
        mapping.require_cement_and_water()?;
        Ingredient::ALL
            .into_iter()
            .try_for_each(|ingredient| mapping.settle_repeats(ingredient))?;
        mapping.refuse_unknown_ingredients(grid)?;
        mapping.settle_strengths(options)?;
        mapping.settle_age(grid, options)?;
        Ok(mapping)
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = usize> + '_ {
        (0..self.columns.len()).filter(move |&index| self.columns[index].header.role == role)
    }

    pub fn has(&self, role: Role) -> bool {
        self.with_role(role).next().is_some()
    }

    /// A column by its header, its number from 1, its header without the unit, or what it holds.
    pub fn find(&self, name: &str) -> Result<usize> {
        let (folded, meant) = (fold(name), Header::read(name));
        let only = |fits: &dyn Fn(&Column) -> bool| {
            let mut found = self.columns.iter().enumerate().filter(|(_, column)| fits(column));
            found.next().filter(|_| found.next().is_none()).map(|(index, _)| index)
        };
        only(&|column| fold(&column.title) == folded)
            .or(name
                .trim()
                .parse::<usize>()
                .ok()
                .and_then(|number| number.checked_sub(1))
                .filter(|&index| index < self.columns.len()))
            .or_else(|| only(&|column| Header::read(&column.title).stem == meant.stem))
            .or_else(|| only(&|column| fold(&column.title).starts_with(&folded)))
            .or_else(|| only(&|column| meant.is_telling() && column.header.role == meant.role))
            .ok_or_else(|| {
                unclear(unknown(
                    "column",
                    name,
                    &Vec::from_iter(self.columns.iter().map(|column| &column.title)),
                ))
            })
    }

    /// A cell's number as it is written, before any unit.
    pub fn number(&self, grid: &Grid, row: usize, column: usize) -> Option<f64> {
        let header = &self.columns[column].header;
        let large = match header.role {
            Role::Strength => header.unit.is_none_or(|unit| unit.parts().0 < 0.01),
            role => {
                role != Role::Mass(Superplasticizer)
                    && matches!(role, Role::Mass(_) | Role::SandOr(_))
            }
        };
        let cell = grid.cell(row, column);
        self.marks.read(cell, large).or_else(|| {
            // A number may be followed by the column's own unit: "28 days", "41.5 MPa".
            let (number, rest) = cell.split_at(cell.find(|c: char| c.is_alphabetic() || c == '%')?);
            let unit = Header::read(rest);
            let is_unit_alone =
                unit.stem.is_empty() || header.role == Role::Age && unit.role == Role::Age;
            let size = header.unit.map_or(1.0, |unit| unit.parts().0);
            let fits = is_unit_alone && unit.unit.is_some_and(|unit| unit.parts().0 == size);
            self.marks.read(number.trim(), large).filter(|_| fits)
        })
    }

    /// The median of a column's positive numbers, as they are written.
    pub fn median(&self, grid: &Grid, column: usize) -> Option<f64> {
        let numbers: Vec<f64> = self
            .sample(grid)
            .filter_map(|row| self.number(grid, row, column))
            .filter(|&number| number > 0.0)
            .collect();
        median(numbers)
    }

    pub fn sample(&self, grid: &Grid) -> impl Iterator<Item = usize> + use<> {
        (self.first_row..grid.len()).step_by((grid.len() / SAMPLE).max(1))
    }

    fn titles_of(&self, columns: &[usize]) -> String {
        Vec::from_iter(columns.iter().map(|&index| format!("`{}`", self.columns[index].title)))
            .join(", ")
    }

    fn assign(&mut self, assignment: &str) -> Result<()> {
        let meaning = |name: &str| {
            Some(Header::read(name)).filter(|header| header.is_telling() || fold(name) == "ignore")
        };
        let Some((left, right)) = assignment.rsplit_once('=') else {
            return Err(unclear(format!("expected --column HEADER=NAME, found `{assignment}`")));
        };
        let is_plain = |name: &str| {
            Ingredient::ALL.iter().any(|ingredient| ingredient.name() == name)
                || ["age", "strength", "slump", "ignore"].contains(&name)
        };
        let (title, name) = if is_plain(left) && !is_plain(right) && self.find(right).is_ok() {
            (right, left)
        } else {
            (left, right)
        };
        let index = self.find(title)?;
        let Some(mut header) = meaning(name) else {
            let known: Vec<&str> = Ingredient::ALL
                .iter()
                .map(|ingredient| ingredient.name())
                .chain(["age", "strength", "slump", "cast_date", "test_date", "ignore"])
                .collect();
            return Err(unclear(unknown("column name", name, &known)));
        };
        let column = &mut self.columns[index];
        header.unit = header.unit.or(column.header.unit);
        header.days = header.days.or(column.header.days);
        header.specimen = header.specimen.or(column.header.specimen);
        (column.header, column.told) = (header, true);
        Ok(())
    }

    /// A column of brands or descriptions is no quantity, whatever its header.
    fn drop_columns_of_text(&mut self, grid: &Grid) {
        for index in 0..self.columns.len() {
            let filled = self.sample(grid).filter(|&row| !is_blank(grid.cell(row, index)));
            let (numbers, words): (Vec<usize>, Vec<usize>) =
                filled.partition(|&row| self.number(grid, row, index).is_some());
            let column = &mut self.columns[index];
            let has_digits = words
                .iter()
                .all(|&row| grid.cell(row, index).starts_with(|c: char| c.is_ascii_digit()));
            if numbers.is_empty()
                && !has_digits
                && !column.told
                && !matches!(column.header.role, Role::CastDate | Role::TestDate)
            {
                column.header.role = Role::Other;
            }
        }
    }

    fn apply_units(&mut self, options: &TableOptions) -> Result<()> {
        let expanded = options.units.iter().flat_map(|name| match fold(name).as_str() {
            "us" => vec!["lb/yd3", "psi", "in"],
            "si" | "metric" => vec!["kg/m3", "mpa", "mm"],
            _ => vec![name.as_str()],
        });
        let read = |name: &str| {
            Header::read(name).unit.ok_or_else(|| unclear(format!("unknown unit `{name}`; expected us, si, kg/m3, lb/yd3, MPa, psi, kg/cm2, mm, cm, in or %")))
        };
        let mut given: Vec<Unit> = expanded.map(read).collect::<Result<_>>()?;
        // A mean takes the unit of its single results, and one mass that of the others.
        let stated = self
            .columns
            .iter()
            .filter(|column| column.header.is_telling())
            .filter_map(|column| column.header.unit);
        let stated: Vec<Unit> = stated
            .filter(|unit| {
                matches!(unit, Unit::Stress(..))
                    || matches!(unit, Unit::Mass(_, "kg/m³" | "lb/yd³"))
            })
            .collect();
        given.sort_by_key(|unit| !matches!(unit, Unit::OfBinder(..)));
        given.extend(stated.iter().filter(|unit| {
            stated.iter().all(|other| {
                other == *unit || std::mem::discriminant(other) != std::mem::discriminant(unit)
            })
        }));
        for Column { header, .. } in &mut self.columns {
            let role = header.role;
            let suits = |unit: &Unit| unit.suits(role);
            let is_share = matches!(
                (role, header.unit),
                (Role::Mass(_) | Role::SandOr(_), Some(Unit::OfBinder(..)))
            );
            if header.is_telling() && !is_share {
                header.unit = header.unit.filter(suits).or(given.iter().copied().find(suits));
            }
        }
        Ok(())
    }

    fn settle_abbreviations(&mut self, grid: &Grid) -> Result<()> {
        for index in 0..self.columns.len() {
            let Role::SandOr(addition) = self.columns[index].header.role else { continue };
            let median = self.median(grid, index).unwrap_or(0.0)
                * self.columns[index].header.unit.map_or(1.0, |unit| unit.parts().0);
            let (has_sand, has_addition) =
                (self.has(Role::Mass(FineAggregate)), self.has(Role::Mass(addition)));
            self.columns[index].header.role = Role::Mass(
                if !has_sand && (has_addition || median > SAND_OR_ADDITION[1]) {
                    FineAggregate
                } else if median < SAND_OR_ADDITION[0]
                    && !has_addition
                    && (has_sand
                        || self.has(Role::SandOr(if addition == Ingredient::Slag {
                            Ingredient::FlyAsh
                        } else {
                            Ingredient::Slag
                        })))
                {
                    addition
                } else {
                    let title = &self.columns[index].title;
                    return Err(unclear(format!(
                        "`{title}` could be fine aggregate or {addition}; say which with --column \"{title}=fine_aggregate\" or --column \"{title}={addition}\""
                    )));
                },
            );
        }
        Ok(())
    }

    fn require_cement_and_water(&self) -> Result<()> {
        let needed = [Cement, Water, FineAggregate, Ingredient::CoarseAggregate];
        let missing: Vec<&str> = needed
            .iter()
            .filter(|&&ingredient| !self.has(Role::Mass(ingredient)))
            .map(|ingredient| ingredient.name())
            .collect();
        if self.has(Role::Mass(Cement)) && self.has(Role::Mass(Water)) {
            return Ok(());
        }
        Err(unclear(format!(
            "no column gives the mass of {}; the columns are {}. If one does, name it: --column \"HEADER={}\"",
            missing.join(", "),
            self.titles_of(&Vec::from_iter(0..self.columns.len().min(40))),
            missing[0]
        )))
    }

    /// Several columns of one ingredient are added up, unless they are one column in two units.
    fn settle_repeats(&mut self, ingredient: Ingredient) -> Result<()> {
        let mut columns: Vec<usize> = self.with_role(Role::Mass(ingredient)).collect();
        let rank = |column: &Column| match column.header.unit {
            Some(Unit::Mass(_, "kg/m³")) => 0,
            None => 1,
            Some(Unit::Mass(..)) => 2,
            Some(_) => 3,
        };
        columns.sort_by_key(|&index| (!self.columns[index].told, rank(&self.columns[index])));
        // Beside the fractions, a bare "Aggregate" is their total.
        let is_bare = |index: usize| {
            !self.columns[index].told
                && ["aggregate", "aggregates"].contains(&self.columns[index].header.stem.as_str())
        };
        let total = columns.iter().position(|&index| is_bare(index)).filter(|_| columns.len() > 1);
        if let Some(position) = total {
            self.columns[columns.remove(position)].header.role = Role::Other;
        }
        let mut kept: Vec<usize> = Vec::new();
        for index in columns {
            let column = &self.columns[index];
            let twin = kept
                .iter()
                .map(|&other| &self.columns[other])
                .find(|other| other.header.stem == column.header.stem && !column.told);
            let is_share = matches!(column.header.unit, Some(Unit::OfBinder(..)))
                && ingredient != Superplasticizer;
            if twin.is_some_and(|twin| twin.header.unit == column.header.unit && !twin.told) {
                return Err(unclear(format!(
                    "two columns are headed `{}`; drop one with --column {}=ignore, or add both with --column {1}={ingredient}",
                    column.title,
                    index + 1
                )));
            } else if twin.is_some() || is_share && !kept.is_empty() {
                self.columns[index].header.role = Role::Other;
            } else if is_share {
                return Err(unclear(format!(
                    "`{}` is a share, and {ingredient} is needed as a mass in kg/m³ or lb/yd³",
                    column.title
                )));
            } else {
                kept.push(index);
            }
        }
        let doubtful = kept
            .iter()
            .map(|&index| &self.columns[index])
            .find(|column| column.header.has_strange_words && !column.told);
        match doubtful.filter(|_| kept.len() > 1) {
            Some(Column { title, .. }) => Err(unclear(format!(
                "{} all look like {ingredient}; to add them up use --column \"{title}={ingredient}\", or else --column \"{title}=ignore\"",
                self.titles_of(&kept)
            ))),
            None => Ok(()),
        }
    }

    /// A spreadsheet stores a cell that shows 1.2 % as 0.012.
    fn refuse_fractions_as_per_cent(&self, grid: &Grid) -> Result<()> {
        let is_tiny = |&index: &usize| {
            let Column { header, told, .. } = &self.columns[index];
            let in_per_cent = matches!(header.unit, Some(Unit::OfBinder(size, _)) if size == 0.01);
            !told && in_per_cent && self.median(grid, index).is_some_and(|dose| dose < 0.04)
        };
        let Some(index) = self.with_role(Role::Mass(Superplasticizer)).find(is_tiny) else {
            return Ok(());
        };
        Err(unclear(format!(
            "`{}` is in %, but its numbers look like fractions; write 1.2 for 1.2 %, or confirm them with --column {}=superplasticizer",
            self.columns[index].title,
            index + 1
        )))
    }

    /// A mass that we do not know would be missing from every mix.
    fn refuse_unknown_ingredients(&self, grid: &Grid) -> Result<()> {
        let masses: Vec<usize> = self
            .with_role(Role::StrangeMass)
            .filter(|&index| !self.columns[index].told)
            .filter(|&index| self.median(grid, index).is_some())
            .collect();
        let Some(&first) = masses.first() else { return Ok(()) };
        Err(unclear(format!(
            "{} hold masses of ingredients that are not known; name each with --column \"{}=NAME\", where NAME is one of {} or ignore",
            self.titles_of(&masses),
            self.columns[first].title,
            Ingredient::ALL.map(Ingredient::name).join(", ")
        )))
    }
}
