//! A look at a table's values, and the asking of questions about its columns.

use std::ops::RangeInclusive;

use super::plan::{Column, Mapping, SAMPLE};
use crate::concrete::Ingredient::FineAggregate;
use crate::lab::context::Context;
use crate::lab::grid::Grid;
use crate::lab::header::Role;
use crate::lab::numbers::{is_blank, is_error};
use crate::lab::options::TableOptions;
use crate::lab::question::{Choice, MOST_SHOWN, Question};
use crate::record::plausibility::litres_of;
use crate::record::upper_median;

/// What the masses of a cubic metre add up to in kilograms, or those of a cubic yard in pounds.
const TOTALS: RangeInclusive<f64> = 1500.0..=4500.0;

/// A sample of a column's filled cells.
pub struct Cells<'a> {
    pub texts: Vec<&'a str>,
    /// In SI, as far as its header tells.
    pub numbers: Vec<f64>,
    /// The median of the positive numbers.
    pub typical: Option<f64>,
}

pub struct Judge<'a> {
    pub mapping: &'a mut Mapping,
    pub grid: &'a Grid,
    pub sample: Vec<usize>,
    pub cells: Vec<Cells<'a>>,
    pub options: &'a TableOptions,
    pub context: &'a Context,
}

impl Cells<'_> {
    /// Whether over half of them pass a test.
    pub fn are_mostly(&self, fits: impl Fn(&str) -> bool) -> bool {
        let misfits = self.texts.iter().filter(|cell| !fits(cell));
        !self.texts.is_empty()
            && misfits.take(self.texts.len().div_ceil(2)).count() * 2 < self.texts.len()
    }

    /// Whether they are brands or descriptions, and not numbers that are mistyped.
    pub fn are_words(&self) -> bool {
        let is_word =
            |cell: &&str| !cell.starts_with(|c: char| c.is_ascii_digit()) && !is_error(cell);
        self.numbers.is_empty() && self.texts.iter().any(is_word)
    }

    pub fn are_all(&self, fits: impl Fn(f64) -> bool) -> bool {
        !self.numbers.is_empty() && self.numbers.iter().all(|&number| fits(number))
    }
}

impl<'a> Judge<'a> {
    pub fn new(
        mapping: &'a mut Mapping,
        grid: &'a Grid,
        rows: &[usize],
        options: &'a TableOptions,
        context: &'a Context,
    ) -> Self {
        let sample = rows.iter().copied().step_by((rows.len() / SAMPLE).max(1)).collect();
        let mut judge = Self { mapping, grid, sample, cells: Vec::new(), options, context };
        judge.find_load();
        judge.cells = (0..judge.mapping.columns.len()).map(|at| judge.look_at(at, rows)).collect();
        judge
    }

    /// The cells of the sample, and of other rows if it has none.
    fn look_at(&self, column: usize, all_rows: &[usize]) -> Cells<'a> {
        let is_filled = |row: &usize| !matches!(self.grid.cell(*row, column), "" | "0" | "0.0");
        let more = if self.sample.iter().any(is_filled) { 0 } else { SAMPLE };
        let rows = Vec::from_iter(all_rows.iter().copied().filter(is_filled).take(more));
        let rows = rows.iter().chain(&self.sample);
        let texts = rows.clone().map(|&row| self.grid.cell(row, column));
        let numbers = Vec::from_iter(rows.filter_map(|&row| self.value(row, column)));
        let typical = upper_median(numbers.iter().copied().filter(|&each| each > 0.0).collect());
        Cells { texts: texts.filter(|cell| !is_blank(cell)).collect(), numbers, typical }
    }

    /// Batch tickets give the masses of a whole load, beside its volume.
    fn find_load(&mut self) {
        let Some(volume) = self.mapping.first(Role::Volume) else { return };
        let masses =
            self.mapping.such_that(|column| column.role.is_ingredient() && !column.is_share());
        let fits = |total: Option<f64>| total.is_some_and(|total| TOTALS.contains(&total));
        if !fits(self.typical_of(|row| Some(self.sum(row, &masses))))
            && fits(self.typical_of(|row| Some(self.sum(row, &masses) / self.value(row, volume)?)))
        {
            self.mapping.load = Some(volume);
            let volume = self.titles(&[volume]);
            self.mapping
                .notes
                .push(format!("The masses are those of whole loads, and are divided by {volume}."));
        }
    }

    pub fn column(&self, index: usize) -> &Column {
        &self.mapping.columns[index]
    }

    pub fn value(&self, row: usize, column: usize) -> Option<f64> {
        self.mapping.value(self.grid, row, column)
    }

    pub fn sum(&self, row: usize, columns: &[usize]) -> f64 {
        columns.iter().filter_map(|&column| self.value(row, column)).sum()
    }

    /// The median of something that each row of the sample may have.
    pub fn typical_of(&self, of: impl Fn(usize) -> Option<f64>) -> Option<f64> {
        upper_median(self.sample.iter().filter_map(|&row| of(row)).collect())
    }

    /// The litres that a typical row fills, if its columns have these roles.
    pub fn typical_yield(&self, roles: impl Iterator<Item = Role>) -> f64 {
        let masses = Vec::from_iter(roles.enumerate().filter_map(|(column, role)| match role {
            Role::Mass(ingredient) if !self.column(column).is_share() => Some((column, ingredient)),
            Role::StrangeMass => Some((column, FineAggregate)),
            _ => None,
        }));
        let litres = |row: usize| {
            masses.iter().map(|&(column, of)| litres_of(of, self.sum(row, &[column]))).sum()
        };
        self.typical_of(|row| Some(litres(row))).unwrap_or(0.0)
    }

    pub fn ignore(&mut self, columns: impl IntoIterator<Item = usize>) {
        columns.into_iter().for_each(|column| self.mapping.set_role(column, Role::Other));
    }

    /// If any of `columns` is `wanted`, ignores the others.
    pub fn prefer(&mut self, columns: &mut Vec<usize>, wanted: impl Fn(&Column) -> bool) {
        if columns.iter().any(|&index| wanted(self.column(index))) {
            let others =
                Vec::from_iter(columns.extract_if(.., |index| !wanted(self.column(*index))));
            self.ignore(others);
        }
    }

    pub fn titles(&self, columns: &[usize]) -> String {
        self.mapping.titles(columns)
    }

    /// An option as the user would type it.
    pub fn spelled(&self, option: &str, value: &str) -> String {
        self.options.wording.option(option, value)
    }

    /// The answer that a column holds `name`.
    pub fn calling(&self, column: usize, name: &str) -> Choice {
        Choice::new("column", format!("{}={name}", self.column(column).name_in_options))
    }

    pub fn ask(&mut self, doubt: &str, columns: &[usize], choices: Vec<Choice>) -> &mut Question {
        self.mapping.questions.push_mut(Question::new(
            doubt,
            columns,
            choices,
            self.options.wording,
        ))
    }

    /// Asks which of some things a column holds. The doubt follows its title.
    pub fn ask_which_name(&mut self, column: usize, doubt: &str, names: &[&str]) -> &mut Question {
        let choices = names.iter().map(|name| self.calling(column, name)).collect();
        self.ask(&format!("{} {doubt}", self.titles(&[column])), &[column], choices)
    }

    /// Asks which of some columns holds `name`. The doubt follows their titles.
    pub fn ask_which_column(&mut self, columns: &[usize], doubt: &str, name: &str) {
        let choices = columns.iter().map(|&each| self.calling(each, name)).collect();
        self.ask(&format!("{} {doubt}", self.titles(columns)), columns, choices);
    }

    pub fn is_asked_about(&self, column: usize) -> bool {
        self.mapping.questions.iter().any(|question| question.columns.contains(&(column + 1)))
    }
}

impl Mapping {
    /// Some columns as a message names them.
    pub fn titles(&self, columns: &[usize]) -> String {
        let title = |&column: &usize| match &self.columns[column].title {
            title if title.is_empty() => format!("column {}", column + 1),
            title => format!("`{}`", &title[..title.floor_char_boundary(80)]),
        };
        Vec::from_iter(columns.iter().take(MOST_SHOWN).map(title)).join(", ")
    }
}
