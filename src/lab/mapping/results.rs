//! Decides which columns hold the strengths, and at what ages.

use super::{Column, Mapping, unclear};
use crate::error::Result;
use crate::lab::grid::Grid;
use crate::lab::header::Role;
use crate::lab::options::TableOptions;

const USUAL_AGES: [f64; 13] =
    [1.0, 2.0, 3.0, 7.0, 14.0, 21.0, 28.0, 56.0, 90.0, 91.0, 180.0, 360.0, 365.0];

impl Mapping {
    fn gives_ages(&self) -> bool {
        self.has(Role::Age) || self.has(Role::CastDate) && self.has(Role::TestDate)
    }

    /// Strength columns are single results to average, their mean, or one for each age.
    pub(super) fn settle_strengths(&mut self, options: &TableOptions) -> Result<()> {
        let mut columns: Vec<usize> = self.with_role(Role::Strength).collect();
        let prefer = |columns: &mut Vec<usize>, wanted: &dyn Fn(&Column) -> bool| {
            if columns.iter().any(|&index| wanted(&self.columns[index])) {
                columns.retain(|&index| wanted(&self.columns[index]));
            }
        };
        prefer(&mut columns, &|column| column.told);
        prefer(&mut columns, &|column| {
            options.specimen.is_none() || column.header.specimen == options.specimen
        });
        // Next to a measured strength, fck is the class.
        prefer(&mut columns, &|column| {
            !["fck", "fc"].contains(&column.header.stem.as_str()) || column.header.is_mean
        });

        let numbers = || columns.iter().filter_map(|&index| self.columns[index].header.number);
        // Numbers that run from 1 count specimens, and any others are ages.
        let count = numbers().count() as f64;
        let counts_days = numbers().any(|number| number > count.max(2.0));
        let mut strengths: Vec<(Option<f64>, Vec<usize>)> = Vec::new();
        for &index in &columns {
            let header = &self.columns[index].header;
            let age = header.days.or(header.number.filter(|_| counts_days));
            match strengths.iter_mut().find(|(known, _)| *known == age) {
                Some((_, group)) => group.push(index),
                None => strengths.push((age, vec![index])),
            }
        }
        let ask = |columns: &[usize]| {
            let (titles, first) = (self.titles_of(columns), columns[0] + 1);
            Err(unclear(format!(
                "{titles} all look like the strength; choose with --column {first}=strength"
            )))
        };
        let specimens = || columns.iter().filter_map(|&index| self.columns[index].header.specimen);
        let is_mixed = specimens().any(|specimen| Some(specimen) != specimens().next());
        let lacks_an_age = strengths.len() > 1 && strengths.iter().any(|(age, _)| age.is_none());
        let is_odd = counts_days && numbers().any(|number| !USUAL_AGES.contains(&number));
        if is_mixed || lacks_an_age || is_odd {
            return ask(&columns);
        }
        for (_, group) in &mut strengths {
            prefer(group, &|column| column.header.is_mean);
            prefer(group, &|column| column.header.unit.is_some_and(|unit| unit.parts().0 == 1.0));
            let kind = |index: usize| {
                self.columns[index].header.stem.trim_end_matches(|c: char| c.is_ascii_digit())
            };
            if group.iter().any(|&index| kind(index) != kind(group[0]) && !self.columns[index].told)
            {
                return ask(group);
            }
        }
        for index in Vec::from_iter(self.with_role(Role::Strength)) {
            if strengths.iter().all(|(_, group)| !group.contains(&index)) {
                self.columns[index].header.role = Role::Other;
            }
        }
        self.strengths = strengths;
        Ok(())
    }

    pub(super) fn settle_age(&mut self, grid: &Grid, options: &TableOptions) -> Result<()> {
        let mut ages: Vec<usize> = self.with_role(Role::Age).collect();
        for wanted in [
            |column: &Column| column.told,
            |column: &Column| {
                !column.header.has_strange_words && !column.header.stem.contains("time")
            },
        ] {
            if ages.iter().any(|&index| wanted(&self.columns[index])) {
                ages.extract_if(.., |index| !wanted(&self.columns[*index]))
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|index| self.columns[index].header.role = Role::Other);
            }
        }
        if ages.len() > 1 {
            return Err(unclear(format!(
                "{} all look like the age; choose with --column \"{}=age\"",
                self.titles_of(&ages),
                self.columns[ages[0]].title
            )));
        }
        if self.gives_ages() {
            return match options.age {
                Some(_) => Err(unclear(
                    "the table gives its own ages; to keep one of them use --where age=28"
                        .to_owned(),
                )),
                None => Ok(()),
            };
        }
        if options.age.is_some()
            || !self.strengths.is_empty() && self.strengths.iter().all(|(age, _)| age.is_some())
        {
            return Ok(());
        }
        if let Some(index) = self.with_role(Role::TestDate).next() {
            let title = &self.columns[index].title;
            return Err(unclear(format!(
                "`{title}` is a test date, but no column gives the casting date; name it with --column \"HEADER=cast_date\", or use --age 28"
            )));
        }
        let could_be_ages = |&index: &usize| {
            let numbers: Vec<f64> =
                self.sample(grid).filter_map(|row| self.number(grid, row, index)).collect();
            !self.columns[index].told
                && (numbers.contains(&28.0)
                    || numbers.contains(&7.0) && numbers.iter().any(|&number| number > 13.0))
                && numbers.iter().filter(|number| USUAL_AGES.contains(number)).count() * 4
                    > numbers.len() * 3
        };
        match (0..self.columns.len())
            .filter(|&index| !self.columns[index].header.is_telling())
            .find(could_be_ages)
        {
            Some(index) => Err(unclear(format!(
                "no column is headed as the age, but `{0}` looks like one; use --column \"{0}=age\", or --age 28",
                self.columns[index].title
            ))),
            None => Ok(()),
        }
    }
}
