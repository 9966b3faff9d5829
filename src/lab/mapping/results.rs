//! Decides which columns hold the strengths, and at what ages.

use super::{Column, Mapping, Strengths};
use crate::error::{Error, Result};
use crate::lab::grid::Grid;
use crate::lab::header::Role;
use crate::lab::options::TableOptions;
use crate::lab::unclear;

const USUAL_AGES: [f64; 13] =
    [1.0, 2.0, 3.0, 7.0, 14.0, 21.0, 28.0, 56.0, 90.0, 91.0, 180.0, 360.0, 365.0];

impl Mapping {
    /// The columns of the casting and the testing date, if they are what gives the age.
    pub fn date_columns(&self) -> Option<(usize, usize)> {
        self.first(Role::CastDate).zip(self.first(Role::TestDate)).filter(|_| !self.has(Role::Age))
    }

    /// Whether its rows or its strengths' headers give the age.
    pub fn states_ages(&self) -> bool {
        let by_header =
            !self.strengths.is_empty() && self.strengths.iter().all(|group| group.age.is_some());
        by_header || self.has_age_in_rows()
    }

    fn has_age_in_rows(&self) -> bool {
        self.has(Role::Age) || self.date_columns().is_some()
    }

    /// If any of `columns` is `wanted`, ignores the others.
    fn prefer(&mut self, columns: &mut Vec<usize>, wanted: impl Fn(&Column) -> bool) {
        let (kept, others): (Vec<usize>, Vec<usize>) =
            columns.iter().partition(|&&index| wanted(&self.columns[index]));
        if !kept.is_empty() {
            others.into_iter().for_each(|index| self.ignore(index));
            *columns = kept;
        }
    }

    /// Strength columns are single results to average, their mean, or one for each age.
    pub(super) fn settle_strengths(&mut self, options: &TableOptions) -> Result<()> {
        let mut columns: Vec<usize> = self.with_role(Role::Strength).collect();
        self.prefer(&mut columns, |column| column.told);
        if options.specimen.is_some() {
            self.prefer(&mut columns, |column| column.header.specimen == options.specimen);
        }
        // Next to a measured strength, fck is the class.
        self.prefer(&mut columns, |Column { header, .. }| {
            !["fck", "fc"].contains(&header.stem.as_str()) || header.is_mean
        });

        for mut group in self.group_by_age(&columns)? {
            self.prefer(&mut group.columns, |column| column.header.is_mean);
            self.prefer(&mut group.columns, |column| {
                column.header.unit.is_some_and(|unit| unit.size == 1.0)
            });
            let kind = |index: usize| {
                self.columns[index].header.stem.trim_end_matches(|c: char| c.is_ascii_digit())
            };
            let is_odd =
                |&index: &usize| kind(index) != kind(group.columns[0]) && !self.columns[index].told;
            if group.columns.iter().any(is_odd) {
                return Err(self.rival_strengths(&group.columns));
            }
            self.strengths.push(group);
        }
        Ok(())
    }

    fn group_by_age(&self, columns: &[usize]) -> Result<Vec<Strengths>> {
        let headers = || columns.iter().map(|&index| &self.columns[index].header);
        let numbers: Vec<f64> = headers().filter_map(|header| header.number).collect();
        // Numbers that run from 1 count specimens, and any others are ages.
        let are_ages = numbers.iter().any(|&number| number > numbers.len().max(2) as f64);
        let mut groups: Vec<Strengths> = Vec::new();
        for (&index, header) in columns.iter().zip(headers()) {
            let age = header.days.or(header.number.filter(|_| are_ages));
            match groups.iter_mut().find(|group| group.age == age) {
                Some(group) => group.columns.push(index),
                None => groups.push(Strengths { age, columns: vec![index] }),
            }
        }
        let specimens = Vec::from_iter(headers().filter_map(|header| header.specimen));
        let mixes_specimens = specimens.iter().any(|specimen| *specimen != specimens[0]);
        let lacks_an_age = groups.len() > 1 && groups.iter().any(|group| group.age.is_none());
        let has_odd_age = are_ages && numbers.iter().any(|number| !USUAL_AGES.contains(number));
        if mixes_specimens || lacks_an_age || has_odd_age {
            return Err(self.rival_strengths(columns));
        }
        Ok(groups)
    }

    fn rival_strengths(&self, columns: &[usize]) -> Error {
        let (titles, first) = (self.titles_of(columns), columns[0] + 1);
        unclear(format!(
            "{titles} all look like the strength; choose with --column {first}=strength"
        ))
    }

    pub(super) fn settle_age(&mut self, grid: &Grid, options: &TableOptions) -> Result<()> {
        let mut ages: Vec<usize> = self.with_role(Role::Age).collect();
        self.prefer(&mut ages, |column| column.told);
        self.prefer(&mut ages, |Column { header, .. }| {
            !header.has_strange_words && !header.stem.contains("time")
        });
        if ages.len() > 1 {
            return Err(unclear(format!(
                "{} all look like the age; choose with --column \"{}=age\"",
                self.titles_of(&ages),
                self.columns[ages[0]].title
            )));
        }
        if self.has_age_in_rows() && options.age.is_some() {
            return Err(unclear(
                "the table gives its own ages; to keep one of them use --where age=28",
            ));
        }
        if self.states_ages() || options.age.is_some() {
            return Ok(());
        }
        if let Some(index) = self.first(Role::TestDate) {
            let title = &self.columns[index].title;
            return Err(unclear(format!(
                "`{title}` is a test date, but no column gives the casting date; name it with --column \"HEADER=cast_date\", or use --age 28"
            )));
        }
        match (0..self.columns.len()).find(|&index| self.could_hold_ages(grid, index)) {
            Some(index) => Err(unclear(format!(
                "no column is headed as the age, but `{0}` looks like one; use --column \"{0}=age\", or --age 28",
                self.columns[index].title
            ))),
            None => Ok(()),
        }
    }

    /// Whether an unused column is mostly usual ages, and not just a count that passes 7.
    fn could_hold_ages(&self, grid: &Grid, index: usize) -> bool {
        if self.columns[index].told || self.columns[index].header.is_telling() {
            return false;
        }
        let numbers: Vec<f64> = self.sampled_numbers(grid, index).collect();
        let usual = numbers.iter().filter(|number| USUAL_AGES.contains(number)).count();
        let has_test_ages = numbers.contains(&28.0)
            || numbers.contains(&7.0) && numbers.iter().any(|&number| number > 13.0);
        has_test_ages && 4 * usual > 3 * numbers.len()
    }
}
