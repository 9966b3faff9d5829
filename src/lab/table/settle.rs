//! What is settled for a table as a whole: its rows, its dates, its filters and its specimen.

use std::collections::HashSet;

use rayon::prelude::*;

use super::LabTable;
use super::cells::Columns;
use crate::concrete::Ingredient::Cement;
use crate::concrete::Specimen;
use crate::error::{Result, ensure_at_most};
use crate::lab::condition::Condition;
use crate::lab::context::Purpose;
use crate::lab::dates::{self, is_written_date};
use crate::lab::grid::HEADER_SEARCH;
use crate::lab::header::{Header, Role};
use crate::lab::mapping::Age;
use crate::lab::numbers::{is_blank, is_number};
use crate::lab::question::{Choice, Question};
use crate::lab::unclear;
use crate::text::fold;

/// Rows, counted once for each age.
const MOST_TESTS: usize = 4_000_000;

impl LabTable {
    /// The filters come before the columns are judged, so that rows that are not wanted raise no
    /// question. Only those on the age come after, as they need to know where it stands.
    pub(super) fn settle(&mut self) -> Result<()> {
        self.find_rows()?;
        self.refuse_a_second_table()?;
        let all_rows = self.kept.clone();
        for text in &self.options.filters.clone() {
            self.filter_rows(Condition::read(text)?, &all_rows)?;
            self.require_rows(text)?;
        }
        self.mapping.judge(&self.grid, &self.kept, &self.options, &self.context)?;
        let tests = self.kept.len() * self.mapping.tests.len();
        ensure_at_most("rows, counted once for each age", tests, MOST_TESTS)?;
        self.settle_dates(&all_rows);
        self.settle_specimen();
        self.filter_by_age()
    }

    /// A repeated header or a footnote has no number in it.
    fn find_rows(&mut self) -> Result<()> {
        let (grid, gives_numbers) = (&self.grid, self.gives_numbers());
        let is_data = |&row: &usize| {
            (gives_numbers(row) || grid.cells(row).any(is_number) && !self.repeats_heading(row))
                && !grid.is_summary(row)
        };
        let kept: Vec<usize> =
            (self.mapping.first_row..grid.len()).into_par_iter().filter(is_data).collect();
        drop(gives_numbers);
        if kept.is_empty() {
            return Err(unclear("there are no rows below the header"));
        }
        self.kept = kept;
        Ok(())
    }

    /// Whether a row has a mass of cement or, in a table of none, a strength and another cell.
    pub(super) fn gives_numbers(&self) -> impl Fn(usize) -> bool + Sync {
        let mut columns = Vec::from_iter(self.mapping.with_role(Role::Mass(Cement)));
        let has_masses = !columns.is_empty();
        if !has_masses {
            columns.extend(self.mapping.with_role(Role::Strength).take(1));
        }
        move |row| {
            columns.iter().any(|&column| self.value(row, column).is_some())
                // A second row of the header may hold the ages, or the numbers of the specimens.
                && (has_masses || !self.grid.cells(row).eq(self.grid.cells(self.mapping.first_row.saturating_sub(1))) || self.mapping.header_row.is_none())
        }
    }

    /// Whether a row says the same as the header or as a title above it, as after a page break.
    pub(super) fn repeats_heading(&self, row: usize) -> bool {
        let mut heading = (0..self.mapping.first_row).rev().take(HEADER_SEARCH);
        heading.any(|above| self.grid.are_alike(row, above))
    }

    fn require_rows(&self, condition: &str) -> Result<()> {
        let filter = self.options.wording.option("where", condition);
        if self.kept.is_empty() {
            Err(unclear(format!("no row is left after {filter}")))
        } else {
            Ok(())
        }
    }

    fn filter_rows(&mut self, condition: Condition, all_rows: &[usize]) -> Result<()> {
        let found = self.mapping.find(&condition.name);
        let is_titled =
            |column: &usize| fold(&self.mapping.columns[*column].title) == fold(&condition.name);
        let titled = found.as_ref().ok().copied().filter(is_titled);
        if titled.is_none()
            && Header::read(&condition.name).role == Role::Age
            && !self.has_one_age(&found)
        {
            self.ages_wanted.push(condition);
            return Ok(());
        }
        let mut kept = std::mem::take(&mut self.kept);
        if titled.is_none() && fold(&condition.name) == "line" {
            kept.retain(|&row| condition.holds("", Some(self.grid.line(row) as f64)));
        } else if let column = found?
            && is_written_date(&condition.wanted)
        {
            let cell = |row: usize| self.grid.cell(row, column);
            let order = self
                .options
                .dates
                .or_else(|| dates::order_of(all_rows.iter().map(|&row| [cell(row)])));
            // The table's order says how its user writes dates only if it has such dates.
            let is_written_alike = all_rows.iter().any(|&row| {
                dates::date_in(cell(row), None).is_none() && is_written_date(cell(row))
            });
            let wanted = dates::date_in(
                &condition.wanted,
                self.options.dates.or(order.filter(|_| is_written_alike)),
            );
            let Some((order, wanted)) = order.zip(wanted) else {
                return Err(unclear(self.question_of_dates(column).text));
            };
            kept.retain(|&row| condition.holds_for_date(dates::date(cell(row), order), wanted));
        } else {
            let column = self.mapping.find(&condition.name)?;
            let number = |row: usize| self.mapping.number(&self.grid, row, column);
            kept.retain(|&row| condition.holds(self.grid.cell(row, column), number(row)));
        }
        self.kept = kept;
        Ok(())
    }

    /// Whether a column was found that is the table's only age, and is headed as one.
    fn has_one_age(&self, found: &Result<usize>) -> bool {
        let says_age =
            |column: &usize| self.mapping.columns[*column].header.stem.starts_with("age");
        self.mapping.with_role(Role::Age).count() == 1 && found.as_ref().is_ok_and(says_age)
    }

    fn filter_by_age(&mut self) -> Result<()> {
        let Some(last) = self.ages_wanted.last().filter(|_| self.mapping.questions.is_empty())
        else {
            return Ok(());
        };
        let (columns, name) = (Columns::of(self), last.name.clone());
        let mut kept = std::mem::take(&mut self.kept);
        kept.retain(|&row| {
            self.mapping.tests.iter().any(|test| self.wants_age(self.age(row, test, &columns).ok()))
        });
        self.kept = kept;
        let text = self.options.filters.iter().rfind(|text| text.trim_start().starts_with(&name));
        self.require_rows(text.unwrap_or(&name))
    }

    /// Dates whose order is open are asked about if ages or conformity depend on them.
    fn settle_dates(&mut self, all_rows: &[usize]) {
        let is_date = |column: usize| self.mapping.columns[column].header.role == Role::TestDate;
        let tested = self.mapping.tests.iter().find_map(|test| match test.age {
            Age::Column(column) if is_date(column) => Some(column),
            _ => None,
        });
        let Some(cast) = self.mapping.first(Role::CastDate).or(self.mapping.first(Role::TestDate))
        else {
            return;
        };
        let (rows, cell) =
            (all_rows.iter().copied(), |row: usize, column: usize| self.grid.cell(row, column));
        self.dates = self.options.dates.or_else(|| match tested {
            Some(tested) => dates::order_of(rows.map(|row| [cell(row, cast), cell(row, tested)])),
            None => dates::order_of(rows.map(|row| [cell(row, cast)])),
        });
        if self.dates.is_none() {
            let question = self.question_of_dates(cast);
            if tested.is_some() || self.context.purpose == Purpose::Control {
                self.mapping.questions.push(question);
            } else {
                self.mapping.notes.push(format!("The dates are not used: {}.", question.text));
            }
        }
    }

    fn question_of_dates(&self, column: usize) -> Question {
        let orders = ["dmy", "mdy"];
        let [day_first, month_first] =
            orders.map(|order| self.options.wording.option("dates", order));
        Question {
            text: format!(
                "the dates could be day first or month first; say which with {day_first} or {month_first}"
            ),
            columns: vec![column + 1],
            choices: orders.map(|order| Choice::new("dates", order)).into(),
            ..Question::default()
        }
    }

    /// A column may name each row's specimen, or else a header. Cubes and cylinders are never pooled.
    fn settle_specimen(&mut self) {
        for (index, column) in self.mapping.columns.iter().enumerate() {
            let cells = self.kept.iter().map(|&row| self.grid.cell(row, index));
            let mut filled = cells.filter(|cell| !is_blank(cell));
            let Some(first) = filled.next().filter(|_| !column.header.role.is_quantity()) else {
                continue;
            };
            // A remark such as "cubes frozen on site" may stand alone in its column.
            let is_common = 2 * (1 + filled.clone().count()) > self.kept.len();
            let Some(specimen) = Header::read(first).specimen.filter(|_| is_common) else {
                continue;
            };
            let spellings: HashSet<&str> = filled.collect();
            let others = spellings
                .into_iter()
                .filter(|cell| Header::read(cell).specimen.is_some_and(|other| other != specimen));
            if let Some(other) = others.min() {
                let name = &column.name_in_options;
                let choices =
                    [first, other].map(|kind| Choice::new("where", format!("{name}={kind}")));
                let [one, other] = choices
                    .each_ref()
                    .map(|choice| self.options.wording.option("where", &choice.value));
                let text = format!(
                    "`{}` names both cubes and cylinders; keep one kind with {one} or {other}",
                    column.title
                );
                self.mapping.questions.push(Question {
                    text,
                    columns: vec![index + 1],
                    choices: choices.into(),
                    ..Question::default()
                });
            }
            self.specimen.get_or_insert(specimen);
        }
        let strengths = || {
            self.mapping.with_role(Role::Strength).map(|index| &self.mapping.columns[index].header)
        };
        let by_header = strengths().find_map(|header| header.specimen);
        // Laboratories that report in psi break cylinders.
        let is_in_psi =
            strengths().any(|header| header.unit.is_some_and(|unit| unit.name.ends_with("si")));
        self.specimen = self.specimen.or(by_header).or(is_in_psi.then_some(Specimen::Cylinder));
    }
}
