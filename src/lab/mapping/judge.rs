//! Holds what the headers say against the values below them, and gathers every question.

use super::{Column, Mapping};
use crate::concrete::Ingredient;
use crate::error::Result;
use crate::lab::context::{Context, Purpose};
use crate::lab::grid::Grid;
use crate::lab::header::{Header, Role};
use crate::lab::numbers::is_blank;
use crate::lab::options::TableOptions;
use crate::lab::question::{Choice, Question};
use crate::record::upper_median;

/// Values are judged on about this many rows, spread through the table.
pub const SAMPLE: usize = 2000;
const MOST_TITLES_SHOWN: usize = 40;

pub(super) struct Judge<'a> {
    pub mapping: &'a mut Mapping,
    pub grid: &'a Grid,
    /// All the rows that are read, and the sample of them.
    pub rows: &'a [usize],
    pub sample: Vec<usize>,
    pub options: &'a TableOptions,
    pub context: &'a Context,
}

impl Mapping {
    /// Settles each column by the values in `rows`, or adds to the questions.
    pub fn judge(
        &mut self,
        grid: &Grid,
        rows: &[usize],
        options: &TableOptions,
        context: &Context,
    ) -> Result<()> {
        let sample = rows.iter().copied().step_by((rows.len() / SAMPLE).max(1)).collect();
        let mut judge = Judge { mapping: self, grid, rows, sample, options, context };
        judge.drop_columns_of_text();
        judge.give_units()?;
        judge.settle_records();
        judge.settle_fresh_tests();
        judge.settle_strengths();
        judge.settle_ages();
        judge.ask_about_specimens();
        let asked = judge.mapping.questions.len();
        judge.settle_ingredients();
        judge.do_without_doubtful_masses(asked);
        judge.ask_about_units();
        Ok(())
    }
}

impl Judge<'_> {
    pub fn header(&self, column: usize) -> &Header {
        &self.mapping.columns[column].header
    }

    pub fn title(&self, column: usize) -> String {
        let title = &self.mapping.columns[column].title;
        match &title[..title.floor_char_boundary(80)] {
            "" => format!("column {}", column + 1),
            title => format!("`{title}`"),
        }
    }

    pub fn titles(&self, columns: &[usize]) -> String {
        let shown = columns.iter().take(MOST_TITLES_SHOWN);
        Vec::from_iter(shown.map(|&column| self.title(column))).join(", ")
    }

    pub fn columns(&self, fits: impl Fn(&Column) -> bool) -> Vec<usize> {
        let columns = &self.mapping.columns;
        (0..columns.len()).filter(|&index| fits(&columns[index])).collect()
    }

    pub fn with_role(&self, role: Role) -> Vec<usize> {
        self.mapping.with_role(role).collect()
    }

    /// The columns that are open to judgement: the user has not said what they hold.
    pub fn untold(&self, fits: impl Fn(Role) -> bool) -> Vec<usize> {
        self.columns(|column| !column.told && fits(column.header.role))
    }

    pub fn set_role(&mut self, column: usize, role: Role) {
        self.mapping.columns[column].header.role = role;
    }

    pub fn ignore(&mut self, column: usize) {
        self.set_role(column, Role::Other);
    }

    /// If any of `columns` is `wanted`, ignores the others.
    pub fn prefer(&mut self, columns: &mut Vec<usize>, wanted: impl Fn(&Column) -> bool) {
        let (kept, others): (Vec<usize>, Vec<usize>) =
            columns.iter().partition(|&&index| wanted(&self.mapping.columns[index]));
        if !kept.is_empty() {
            others.into_iter().for_each(|index| self.ignore(index));
            *columns = kept;
        }
    }

    /// A column's filled cells: those of the sample or, if it has none, the first of any row.
    fn filled_rows(&self, column: usize) -> Vec<usize> {
        let is_filled = |row: &usize| !matches!(self.grid.cell(*row, column), "" | "0" | "0.0");
        if self.sample.iter().any(is_filled) {
            return self.sample.clone();
        }
        let rare = self.rows.iter().copied().filter(is_filled).take(SAMPLE);
        rare.chain(self.sample.iter().copied()).collect()
    }

    pub fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        let cells =
            self.filled_rows(column).into_iter().map(move |row| self.grid.cell(row, column));
        cells.filter(|cell| !is_blank(cell))
    }

    /// Whether over half of a column's filled cells pass a test.
    pub fn is_mostly(&self, column: usize, fits: impl Fn(&str) -> bool) -> bool {
        self.cells(column).map(|cell| if fits(cell) { 1 } else { -1 }).sum::<i64>() > 0
    }

    /// A column's numbers in SI.
    pub fn values(&self, column: usize) -> Vec<f64> {
        self.filled_rows(column).into_iter().filter_map(|row| self.value(row, column)).collect()
    }

    pub fn value(&self, row: usize, column: usize) -> Option<f64> {
        self.mapping.value(self.grid, row, column)
    }

    /// The median of a column's positive numbers, in SI.
    pub fn typical(&self, column: usize) -> Option<f64> {
        upper_median(self.values(column).into_iter().filter(|&value| value > 0.0).collect())
    }

    /// The median of something that each row of the sample may have.
    pub fn typical_of(&self, of: impl Fn(usize) -> Option<f64>) -> Option<f64> {
        upper_median(self.sample.iter().filter_map(|&row| of(row)).collect())
    }

    pub fn sum(&self, row: usize, columns: &[usize]) -> f64 {
        columns.iter().filter_map(|&column| self.value(row, column)).sum()
    }

    /// The answer that a column holds `name`.
    fn calling(&self, column: usize, name: &str) -> Choice {
        Choice::new("column", format!("{}={name}", self.mapping.columns[column].name_in_options))
    }

    pub fn spelled(&self, choice: &Choice) -> String {
        self.options.wording.option(choice.option, &choice.value)
    }

    /// Asks something that only one of `choices` settles.
    pub fn ask(&mut self, doubt: &str, columns: &[usize], choices: Vec<Choice>) {
        let shown = choices.iter().take(MOST_TITLES_SHOWN);
        let answers = Vec::from_iter(shown.map(|choice| self.spelled(choice))).join(" or ");
        self.ask_openly(format!("{doubt} {answers}"), columns).choices = choices;
    }

    /// Asks which of some things a column holds.
    pub fn ask_which_name(&mut self, doubt: &str, column: usize, names: &[&str]) {
        self.ask(doubt, &[column], names.iter().map(|name| self.calling(column, name)).collect());
    }

    /// Asks which of some columns holds `name`.
    pub fn ask_which_column(&mut self, doubt: &str, columns: &[usize], name: &str) {
        self.ask(doubt, columns, columns.iter().map(|&each| self.calling(each, name)).collect());
    }

    /// Asks something whose text says how to answer.
    pub fn ask_openly(&mut self, text: String, columns: &[usize]) -> &mut Question {
        let columns = columns.iter().map(|column| column + 1).collect();
        self.mapping.questions.push_mut(Question { text, columns, ..Question::default() })
    }

    /// Asks which ingredient a column holds, if any.
    pub fn ask_for_ingredient(&mut self, column: usize, doubt: &str) {
        let names = Ingredient::ALL.into_iter().map(Ingredient::name).chain(["ignore"]);
        let choices = names.map(|name| self.calling(column, name)).collect();
        let answer = self.spelled(&self.calling(column, "NAME"));
        let text = format!("{} {doubt}; say what it holds with {answer}", self.title(column));
        let question = self.ask_openly(text, &[column]);
        (question.choices, question.asks_for_ingredient) = (choices, true);
    }

    pub fn is_asked_about(&self, column: usize) -> bool {
        self.mapping.questions.iter().any(|question| question.columns.contains(&(column + 1)))
    }

    /// A column of brands or descriptions is no quantity, whatever its header.
    fn drop_columns_of_text(&mut self) {
        for column in self.untold(Role::is_quantity) {
            let is_word = |cell: &str| !cell.starts_with(|c: char| c.is_ascii_digit());
            if self.values(column).is_empty() && self.cells(column).any(is_word) {
                let is_cement = self.header(column).role == Role::Mass(Ingredient::Cement);
                self.set_role(column, if is_cement { Role::CementName } else { Role::Other });
            }
        }
    }

    /// Conformity needs no masses, so where codes tell the mixes apart it does not wait for them.
    fn do_without_doubtful_masses(&mut self, asked_before: usize) {
        if self.context.purpose == Purpose::Control && self.mapping.has(Role::Code) {
            let Some(first) = self.mapping.questions.drain(asked_before..).next() else { return };
            self.mapping.notes.push(format!("The masses are not used: {}.", first.text));
            self.ignore_masses();
        }
    }

    pub fn ignore_masses(&mut self) {
        for column in self.columns(|column| column.header.role.is_ingredient()) {
            self.ignore(column);
        }
    }
}
