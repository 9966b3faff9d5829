//! Decides which columns hold the strengths, and which of them are specimens of one test.

use super::ages::USUAL_AGES;
use super::judge::Judge;
use super::{Age, Column, Strengths};
use crate::concrete::MATURE_AGE;
use crate::lab::context::Purpose;
use crate::lab::header::{Header, Meaning, Role};
use crate::lab::question::Choice;

/// From one column to the next, specimens of one age do not typically differ by this factor.
const MOST_BIAS: f64 = 1.12;

impl Judge<'_> {
    /// Groups the columns by the ages in their headers. Those that state none are one test so far.
    pub(super) fn settle_strengths(&mut self) {
        let mut columns = self.with_role(Role::Strength);
        if columns.iter().any(|&column| self.mapping.columns[column].replaces_others) {
            self.prefer(&mut columns, |column| column.told);
        }
        if let Some(specimen) = self.options.specimen {
            self.prefer(&mut columns, |column| column.header.specimen == Some(specimen));
        }
        self.tell_class_from_strength(&mut columns);
        self.mapping.tests = self.group_by_age(&columns);
        if columns.is_empty() {
            self.mapping.tests.push(Strengths::default());
            self.require_results();
        }
    }

    /// Next to a measured strength, a bare fck or f'c is the class.
    fn tell_class_from_strength(&mut self, columns: &mut Vec<usize>) {
        let is_bare =
            |column: &Column| !column.told && ["fck", "fc"].contains(&column.header.stem.as_str());
        let bare = columns.iter().copied().find(|&column| is_bare(&self.mapping.columns[column]));
        self.prefer(columns, |column| !is_bare(column));
        if let Some(class) =
            bare.filter(|bare| !columns.contains(bare) && !self.mapping.has(Role::Class))
        {
            self.set_role(class, Role::Class);
        }
    }

    fn require_results(&mut self) {
        let is_fresh =
            [Role::Slump, Role::Flow, Role::Air, Role::Density].map(|role| self.mapping.has(role));
        let is_lacking = match self.context.purpose {
            Purpose::Control => true,
            Purpose::Results => !is_fresh.contains(&true),
            Purpose::Mixes | Purpose::Recipes => false,
        };
        if is_lacking {
            let answer = self.spelled(&Choice::new("column", "HEADER=strength"));
            self.ask_openly(
                format!("no column gives the strength; if one does, name it: {answer}"),
                &[],
            );
        }
    }

    fn group_by_age(&mut self, columns: &[usize]) -> Vec<Strengths> {
        let headers = Vec::from_iter(columns.iter().map(|&column| self.header(column).clone()));
        let numbers: Vec<f64> = headers.iter().filter_map(|header| header.number).collect();
        // Numbers that run from 1 count specimens or tests, and any others are ages.
        let count = numbers.len().max(self.with_role(Role::Age).len()).max(2);
        let are_ages = numbers.iter().any(|&number| number > count as f64);
        let mut tests: Vec<Strengths> = Vec::new();
        for (&column, header) in columns.iter().zip(&headers) {
            let age = header
                .days
                .or(header.number.filter(|_| are_ages))
                .map_or(Age::Unstated, Age::Fixed);
            match tests.iter_mut().find(|test| test.age == age) {
                Some(test) => test.specimens.push(column),
                None => tests.push(Strengths { age, specimens: vec![column], mean: None }),
            }
        }
        let specimens = Vec::from_iter(headers.iter().filter_map(|header| header.specimen));
        let lacks_an_age = tests.len() > 1 && tests.iter().any(|test| test.age == Age::Unstated);
        if specimens.iter().any(|specimen| *specimen != specimens[0]) {
            let doubt =
                format!("{} are of cubes and of cylinders; choose with", self.titles(columns));
            self.ask(
                &doubt,
                columns,
                ["cube", "cylinder"].map(|kind| Choice::new("specimen", kind)).into(),
            );
        } else if lacks_an_age
            || are_ages && numbers.iter().any(|number| !USUAL_AGES.contains(number))
        {
            self.ask_for_ages_of(
                columns,
                "all look like the strength, but not each states its age",
            );
        } else if tests.len() > 1 && headers.iter().any(|header| !header.has_strange_words) {
            // Beside "Strength 28 d", a "Bond strength 7 d" is another test.
            for &column in columns
                .iter()
                .filter(|&&column| self.header(column).has_strange_words)
                .collect::<Vec<_>>()
            {
                self.ask_if_it_is_compressive(column);
            }
        }
        tests
    }

    fn ask_if_it_is_compressive(&mut self, column: usize) {
        let doubt = format!("{} may be another test than compression; use", self.title(column));
        let days = self.header(column).days.or(self.header(column).number).unwrap_or(MATURE_AGE);
        self.ask_which_name(&doubt, column, &[&format!("strength {days} d"), "ignore"]);
    }

    fn ask_for_ages_of(&mut self, columns: &[usize], doubt: &str) {
        let [with_age, ignore] = ["HEADER=strength DAYS d", "HEADER=ignore"]
            .map(|value| self.spelled(&Choice::new("column", value)));
        let text = format!(
            "{} {doubt}; give each its age with {with_age}, or drop it with {ignore}",
            self.titles(columns)
        );
        self.ask_openly(text, columns);
    }

    /// Tells each test's specimens from their mean, and asks if they may be different things.
    pub(super) fn ask_about_specimens(&mut self) {
        for index in 0..self.mapping.tests.len() {
            let mut columns = self.mapping.tests[index].specimens.clone();
            let is_in_mpa =
                |column: &Column| column.header.unit.is_some_and(|unit| unit.size == 1.0);
            let (mut means, singles): (Vec<usize>, Vec<usize>) =
                columns.iter().partition(|&&column| self.header(column).says(Meaning::Mean));
            columns = singles;
            self.prefer(&mut means, is_in_mpa);
            self.prefer(&mut columns, is_in_mpa);
            if means.len() > 1 {
                self.ask_to_choose(&means);
            } else if means.is_empty() && !columns.iter().any(|&column| self.is_asked_about(column))
            {
                self.ask_if_they_differ(&columns);
            }
            let test = &mut self.mapping.tests[index];
            (test.specimens, test.mean) = (columns, means.first().copied());
        }
    }

    fn ask_if_they_differ(&mut self, columns: &[usize]) {
        let kind = |column: usize| {
            let title = Header::read(&self.mapping.columns[column].title).stem;
            let stem = title.trim_end_matches(|c: char| c.is_ascii_digit());
            // Specimens are also lettered: "Cube A", "Cube B".
            stem.strip_suffix(['a', 'b', 'c', 'd'])
                .filter(|_| stem == title)
                .unwrap_or(stem)
                .to_owned()
        };
        let untold = Vec::from_iter(
            columns.iter().copied().filter(|&each| !self.mapping.columns[each].told),
        );
        let has_own_age = |&column: &usize| self.header(column).days.is_some();
        let is_biased = |&column: &usize| {
            let tested =
                |row: usize, column: usize| self.value(row, column).filter(|&value| value > 0.0);
            let ratios = Vec::from_iter(
                self.sample
                    .iter()
                    .filter_map(|&row| Some(tested(row, column)? / tested(row, columns[0])?)),
            );
            let beyond = |is: fn(f64) -> bool| {
                2 * ratios.iter().filter(|&&ratio| is(ratio)).count()
                    > ratios.len() + usize::from(ratios.len() > 1)
            };
            beyond(|ratio| ratio > MOST_BIAS) || beyond(|ratio| ratio < 1.0 / MOST_BIAS)
        };
        if !columns.iter().all(has_own_age) && columns.iter().any(is_biased) {
            self.ask_for_ages_of(columns, "differ too steadily to be specimens of one age");
        } else if untold.iter().any(|&column| kind(column) != kind(untold[0])) {
            self.ask_to_choose(columns);
        }
    }

    fn ask_to_choose(&mut self, columns: &[usize]) {
        let doubt = format!(
            "{} all look like the strength; name each that is one with",
            self.titles(columns)
        );
        self.ask_which_column(&doubt, columns, "strength");
    }
}
