//! Sorts the columns of strengths into tests, and finds the age of each.

use super::evidence::USUAL_AGES;
use super::judge::Judge;
use super::plan::{Age, Column, Strengths};
use crate::concrete::MATURE_AGE;
use crate::lab::context::Purpose;
use crate::lab::header::{Header, Meaning, Role};
use crate::lab::question::Choice;

/// From one column to the next, specimens of one age do not typically differ by this factor.
const MOST_BIAS: f64 = 1.12;

impl Judge<'_> {
    pub fn group_strengths(&mut self) {
        let mut columns = self.mapping.with_role(Role::Strength);
        if let Some(specimen) = self.options.specimen {
            self.prefer(&mut columns, |column| column.header.specimen == Some(specimen));
        }
        let shapes =
            Vec::from_iter(columns.iter().filter_map(|&at| self.column(at).header.specimen));
        if shapes.iter().any(|shape| *shape != shapes[0]) {
            let doubt =
                format!("{} are of cubes and of cylinders; choose with", self.titles(&columns));
            self.ask(&doubt, &columns, Choice::each("specimen", &["cube", "cylinder"]));
        }
        let mut tests = self.by_stated_age(&columns);
        let ages = Vec::from_iter(
            self.mapping.with_role(Role::Age).into_iter().filter(|&at| !self.is_asked_about(at)),
        );
        match &tests[..] {
            [] => tests = self.with_ages(Vec::new(), ages),
            [Strengths { age: Age::Unstated, .. }] => tests = self.with_ages(columns, ages),
            _ => self.ignore(ages),
        }
        let has_several = tests.len() > 1;
        for test in &mut tests {
            self.settle_specimens(test, has_several);
        }
        self.mapping.tests = tests;
    }

    /// Groups columns by the ages in their headers. Those that state none are one test so far.
    fn by_stated_age(&mut self, columns: &[usize]) -> Vec<Strengths> {
        // Numbers that run from 1 count specimens or tests, and any others are ages.
        let number = |at: usize| {
            Some(&self.column(at).header).filter(|header| header.days.is_none())?.number
        };
        let numbered =
            columns.iter().filter(|&&at| self.column(at).header.number.is_some()).count();
        let count = numbered.max(self.mapping.with_role(Role::Age).len()).max(2) as f64;
        let are_ages = columns.iter().any(|&at| number(at) > Some(count));
        let mut tests: Vec<Strengths> = Vec::new();
        for &column in columns {
            let counted = number(column).filter(|days| are_ages && USUAL_AGES.contains(days));
            let age = self.column(column).header.days.or(counted).map_or(Age::Unstated, Age::Fixed);
            match tests.iter_mut().find(|test| test.age == age) {
                Some(test) => test.specimens.push(column),
                None => tests.push(Strengths { age, specimens: vec![column], mean: None }),
            }
        }
        if let Some(test) = tests.iter().find(|test| test.age == Age::Unstated)
            && (tests.len() > 1 || are_ages)
        {
            self.ask_for_age_of(&test.specimens, "looks like a strength, but states no age");
        }
        tests
    }

    /// The tests of strengths whose headers state no age.
    fn with_ages(&mut self, strengths: Vec<usize>, mut ages: Vec<usize>) -> Vec<Strengths> {
        if ages.is_empty() && self.mapping.has(Role::CastDate) {
            ages = self.mapping.with_role(Role::TestDate);
        }
        if !ages.is_empty() && self.options.age.is_some() {
            let answer = self.spelled("where", "age=28");
            let text = format!(
                "the table gives its own ages, so none can be set; to keep one of them use {answer}"
            );
            self.ask(&text, &ages, Vec::new());
        }
        if let Some(paired) = self.pair(&strengths, &ages) {
            self.ignore(ages.iter().copied().filter(|age| !paired.contains(age)));
            let test = |&age: &usize| {
                let own = strengths.iter().zip(&paired).filter(|(_, own)| **own == age);
                Strengths {
                    age: Age::Column(age),
                    specimens: own.map(|(&at, _)| at).collect(),
                    mean: None,
                }
            };
            return ages.iter().filter(|age| paired.contains(age)).map(test).collect();
        }
        self.prefer(&mut ages, |column| column.told.is_some());
        self.prefer(&mut ages, |column| {
            column.header.says(Meaning::Age) && !column.header.says(Meaning::StrangeWord)
        });
        match ages[..] {
            [] if strengths.is_empty() && self.context.purpose != Purpose::Mixes => {}
            [] => self.do_without_an_age(),
            [_] => {}
            [first, ..] => self.ask_which_column(
                &ages,
                "all look like the age; choose with",
                self.column(first).role.name(),
            ),
        }
        vec![Strengths {
            age: ages.first().map_or(Age::Unstated, |&at| Age::Column(at)),
            specimens: strengths,
            mean: None,
        }]
    }

    /// Gives each strength the age of its own number or letter or, failing that, the one beside it.
    fn pair(&self, strengths: &[usize], ages: &[usize]) -> Option<Vec<usize>> {
        let age_leads = *ages.first().filter(|_| ages.len() > 1)? < *strengths.first()?;
        let tag = |column: usize| {
            let Header { number, tokens, .. } = &self.column(column).header;
            let letter = tokens.iter().skip(1).find(|token| token.len() == 1).cloned();
            number.map(|number| number.to_string()).or(letter)
        };
        let by_tag = |&strength: &usize| {
            let mut same =
                ages.iter().filter(|&&age| tag(age).is_some() && tag(age) == tag(strength));
            same.next().copied().filter(|_| same.next().is_none())
        };
        let beside = |&strength: &usize| match age_leads {
            true => ages.iter().copied().rfind(|&age| age < strength),
            false => ages.iter().copied().find(|&age| age > strength),
        };
        let beside: Option<Vec<usize>> = strengths.iter().map(beside).collect();
        let alternate = beside.filter(|beside| ages.iter().all(|age| beside.contains(age)));
        let by_place = alternate.or((ages.len() == strengths.len()).then(|| ages.to_vec()));
        let tagged = strengths.iter().map(by_tag).collect();
        // Several specimens to an age may be numbered from 1 at each, and then their places count.
        let orders =
            if strengths.len() > ages.len() { [by_place, tagged] } else { [tagged, by_place] };
        orders.into_iter().flatten().find(|paired| self.gains_with_age(strengths, paired))
    }

    /// Whether, with these ages for these strengths, the older tests are mostly the stronger.
    fn gains_with_age(&self, strengths: &[usize], ages: &[usize]) -> bool {
        let mut lead = 0;
        for &row in self.sample.iter().take(200) {
            let test = |(&age, &strength): (&usize, &usize)| {
                Some([self.value(row, age)?, self.value(row, strength)?])
            };
            let mut tests = Vec::from_iter(ages.iter().zip(strengths).filter_map(test));
            tests.sort_by(|[one, _], [other, _]| one.total_cmp(other));
            for &[[young, weak], [old, strong]] in tests.array_windows() {
                if old > 1.5 * young && strong > 0.0 {
                    lead += if strong >= 0.97 * weak { 1 } else { -3 };
                }
            }
        }
        lead >= 0
    }

    /// With no age in sight 28 days is taken, unless dates may give it after all.
    fn do_without_an_age(&mut self) {
        if self.options.age.is_some() {
            return;
        }
        let age = self.spelled("age", "DAYS");
        if let Some(column) = self.mapping.first(Role::TestDate) {
            let (title, cast) =
                (self.titles(&[column]), self.spelled("column", "HEADER=cast_date"));
            let text = format!(
                "{title} is a test date, but no column gives the casting date; name it with {cast}, or give every row's age, as with"
            );
            self.ask(&text, &[column], Choice::each("age", &["28"]));
        }
        for column in
            self.mapping.such_that(|column| column.role == Role::Date && column.told.is_none())
        {
            let doubt = "holds dates, and no column gives the age; say of what with";
            self.ask_which_name(column, doubt, &["cast_date", "test_date", "ignore"]);
        }
        if self.mapping.questions.is_empty() {
            self.mapping
                .notes
                .push(format!("The table gives no age, so 28 days is taken; {age} sets another."));
        }
    }

    /// Tells a test's specimens from their mean, and asks if they may be different things.
    fn settle_specimens(&mut self, test: &mut Strengths, has_other_ages: bool) {
        let mut columns = test.specimens.clone();
        if columns.iter().any(|&at| self.is_asked_about(at)) {
            return;
        }
        // A column that the user calls the strength takes the place of those that are unlike it.
        let is_chosen = |column: &Column| {
            column.told.as_ref().is_some_and(|name| Header::read(name).days.is_none())
        };
        if self.are_unlike(&columns) || self.differ_steadily(&columns) {
            self.prefer(&mut columns, is_chosen);
        }
        let mut means = Vec::from_iter(
            columns.extract_if(.., |at| self.column(*at).header.says(Meaning::Mean)),
        );
        for own in [&mut means, &mut columns] {
            self.prefer(own, |column| column.unit.is_some_and(|unit| unit.size == 1.0));
        }
        let untold =
            Vec::from_iter(columns.iter().copied().filter(|&at| self.column(at).told.is_none()));
        let choose = "all look like the strength; name each that is one with";
        if means.len() > 1 {
            self.ask_which_column(&means, choose, "strength");
        } else if means.is_empty() && self.differ_steadily(&columns) {
            self.ask_for_age_of(
                &columns,
                &format!(
                    "is among {}, which differ too steadily to be specimens of one age",
                    self.titles(&columns)
                ),
            );
        } else if means.is_empty() && self.are_unlike(&untold) {
            self.ask_which_column(&columns, choose, "strength");
        }
        // Beside "Strength 28 d", a "Bond strength 7 d" is another test.
        let is_strange = |column: &Column| column.header.says(Meaning::StrangeWord);
        let has_plain = !self
            .mapping
            .such_that(|column| column.role == Role::Strength && !is_strange(column))
            .is_empty();
        for at in untold {
            if let Age::Fixed(days) = test.age
                && has_other_ages
                && has_plain
                && is_strange(self.column(at))
                && !self.is_asked_about(at)
            {
                self.ask_which_name(
                    at,
                    "may be another test than compression; use",
                    &[&format!("strength {days} d"), "ignore"],
                );
            }
        }
        (test.specimens, test.mean) = (columns, means.first().copied());
    }

    /// Whether headers differ by more than the number or the letter of a specimen: "Cube A", "Cube B".
    fn are_unlike(&self, columns: &[usize]) -> bool {
        let kind = |at: usize| {
            let Header { tokens, size, .. } = &self.column(at).header;
            let is_word = |token: &&String| {
                token.starts_with(char::is_alphabetic)
                    && !["a", "b", "c", "d"].contains(&token.as_str())
            };
            (Vec::from_iter(tokens.iter().filter(is_word)), *size)
        };
        columns.iter().any(|&at| kind(at) != kind(columns[0]))
    }

    /// Whether, of columns that do not all state their age, one is mostly far above or below the first.
    fn differ_steadily(&self, columns: &[usize]) -> bool {
        let tested =
            |row: usize, column: usize| self.value(row, column).filter(|&value| value > 0.0);
        let is_biased = |&column: &usize| {
            let ratio = |&row: &usize| Some(tested(row, column)? / tested(row, columns[0])?);
            let ratios = Vec::from_iter(self.sample.iter().filter_map(ratio));
            [1, -1].into_iter().any(|side| {
                let beyond = ratios.iter().filter(|ratio| ratio.powi(side) > MOST_BIAS).count();
                2 * beyond > ratios.len() + usize::from(ratios.len() > 1)
            })
        };
        columns.iter().any(|&at| self.column(at).header.days.is_none())
            && columns.iter().any(is_biased)
    }

    fn ask_for_age_of(&mut self, columns: &[usize], doubt: &str) {
        let names = [1.0, 2.0, 3.0, 7.0, 14.0, MATURE_AGE, 56.0, 90.0]
            .map(|days| format!("strength {days} d"));
        for &column in columns {
            if self.column(column).header.days.is_some() {
                continue;
            }
            let choices = names
                .iter()
                .map(String::as_str)
                .chain(["ignore"])
                .map(|name| self.calling(column, name))
                .collect();
            let doubt = format!("{doubt}; give its age or drop it, with");
            self.ask_which_name(column, &doubt, &["strength DAYS d", "ignore"]).choices = choices;
        }
    }
}
