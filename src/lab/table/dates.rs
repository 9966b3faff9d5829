//! Whether a table's dates have the day first, or the month.

use jiff::civil::Date;

use super::layout::LabTable;
use crate::error::Result;
use crate::lab::context::Purpose;
use crate::lab::dates::{DateOrder, date_in, is_written_date, order_of};
use crate::lab::header::Role;
use crate::lab::mapping::Age;
use crate::lab::question::{Choice, Question, unclear};

impl LabTable {
    /// An order that is open is asked about if ages, conformity or revisions depend on it.
    pub(super) fn settle_dates(&mut self, all_rows: &[usize]) {
        let tested = self.mapping.tests.iter().find_map(|test| match test.age {
            Age::Column(column) if self.mapping.columns[column].role == Role::TestDate => {
                Some(column)
            }
            _ => None,
        });
        let Some(cast) = self.dated_column() else { return };
        let (rows, grid) = (all_rows.iter(), &self.grid);
        self.dates = self.options.dates.or_else(|| match tested {
            Some(tested) => {
                order_of(rows.map(|&row| [grid.cell(row, cast), grid.cell(row, tested)]))
            }
            None => order_of(rows.map(|&row| [grid.cell(row, cast)])),
        });
        let are_needed = tested.is_some()
            || !matches!(self.context.purpose, Purpose::Mixes | Purpose::Results)
            || self.context.recipes.iter().any(|recipe| recipe.from.is_some());
        match (self.dates, self.question_of_dates(cast)) {
            (Some(_), _) => {}
            (None, question) if are_needed => self.mapping.questions.push(question),
            (None, question) => {
                self.mapping.notes.push(format!("The dates are not used: {}.", question.text))
            }
        }
    }

    /// The order of a column's dates, and a date that a user wrote to compare them with.
    pub(super) fn as_in_column(
        &self,
        wanted: &str,
        column: usize,
        all_rows: &[usize],
    ) -> Result<(DateOrder, Date)> {
        let cells = all_rows.iter().map(|&row| self.grid.cell(row, column));
        let order = self.options.dates.or_else(|| order_of(cells.clone().map(|cell| [cell])));
        // The table's order says how its user writes dates only if it has such dates.
        let wanted = date_in(
            wanted,
            self.options.dates.or(order.filter(|_| cells.clone().any(has_two_readings))),
        );
        order.zip(wanted).ok_or_else(|| unclear(self.question_of_dates(column).text))
    }

    /// Whether its dates are written in a way that needs an order, as 2026-03-02 does not.
    pub(super) fn has_dates_in_either_order(&self) -> bool {
        let differ = |cell: &str| {
            date_in(cell, Some(DateOrder::DayFirst)) != date_in(cell, Some(DateOrder::MonthFirst))
        };
        self.dated_column().is_some_and(|column| {
            self.kept.iter().take(100).any(|&row| differ(self.grid.cell(row, column)))
        })
    }

    fn dated_column(&self) -> Option<usize> {
        [Role::CastDate, Role::TestDate, Role::ValidFrom]
            .into_iter()
            .find_map(|role| self.mapping.first(role))
    }

    fn question_of_dates(&self, column: usize) -> Question {
        let doubt = "the dates could be day first or month first; say which with";
        self.question(doubt, &[column], Choice::each("dates", &["dmy", "mdy"]))
    }
}

fn has_two_readings(cell: &str) -> bool {
    date_in(cell, None).is_none() && is_written_date(cell)
}
