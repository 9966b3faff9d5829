//! Decides which columns hold ages, and pairs each with its strengths.

use super::judge::Judge;
use super::{Age, Strengths};
use crate::lab::context::Purpose;
use crate::lab::header::{Meaning, Role};
use crate::lab::question::Choice;
use crate::record::plausibility::AGES;

pub const USUAL_AGES: [f64; 13] =
    [1.0, 2.0, 3.0, 7.0, 14.0, 21.0, 28.0, 56.0, 90.0, 91.0, 180.0, 360.0, 365.0];

impl Judge<'_> {
    pub(super) fn settle_ages(&mut self) {
        let doubtful = self.drop_false_ages();
        let mut ages = self.with_role(Role::Age);
        let is_stated = self.mapping.tests.iter().all(|test| test.age != Age::Unstated);
        if is_stated || self.mapping.tests.len() > 1 {
            return ages.into_iter().for_each(|column| self.ignore(column));
        }
        if ages.is_empty() && self.mapping.has(Role::CastDate) {
            ages = self.with_role(Role::TestDate);
        }
        if !ages.is_empty() && self.options.age.is_some() {
            let answer = self.spelled(&Choice::new("where", "age=28"));
            let text = format!(
                "the table gives its own ages, so none can be set; to keep one of them use {answer}"
            );
            self.ask_openly(text, &ages);
        }
        if ages.len() > 1 && self.pair(&ages) {
            return;
        }
        self.prefer(&mut ages, |column| column.told);
        self.prefer(&mut ages, |column| {
            column.header.says(Meaning::Age) && !column.header.has_strange_words
        });
        match ages[..] {
            [] => self.ask_for_missing_age(doubtful),
            [column] => self.mapping.tests[0].age = Age::Column(column),
            _ => {
                let doubt = format!("{} all look like the age; choose with", self.titles(&ages));
                let name = self.header(ages[0]).plain_name();
                self.ask_which_column(&doubt, &ages, name);
            }
        }
    }

    /// "Year", "Week" or "Time" is an age only if its numbers are. Returns those that may yet be one.
    fn drop_false_ages(&mut self) -> Vec<usize> {
        let columns = self.untold(|role| role == Role::Age);
        let is_year = |column: &usize| {
            self.typical(*column).is_some_and(|days| {
                (1900.0..2200.0).contains(&(days / self.header(*column).unit_size()))
            })
        };
        let (years, others): (Vec<usize>, Vec<usize>) = columns.into_iter().partition(is_year);
        let mut doubtful = Vec::new();
        for column in others {
            let header = self.header(column);
            let is_possible = self.typical(column).is_none_or(|days| AGES.contains(&days));
            let is_counted_in_days =
                header.says(Meaning::Days) && years.is_empty() && !header.has_strange_words;
            let is_age = header.says(Meaning::Age)
                || self.could_hold_ages(column, 0.5)
                || is_counted_in_days && !self.could_be_days_of_the_month(column);
            if !is_age {
                // Beside a year, a month and a day are the rest of a date.
                doubtful.extend((is_possible && years.is_empty()).then_some(column));
                self.ignore(column);
            }
        }
        years.into_iter().for_each(|column| self.ignore(column));
        doubtful
    }

    fn could_be_days_of_the_month(&self, column: usize) -> bool {
        let days = self.values(column);
        days.iter().all(|&day| day <= 31.0) && !days.iter().all(|day| USUAL_AGES.contains(day))
    }

    /// Whether more than a `share` of a column is usual ages, and it is not just a count that passes 7.
    fn could_hold_ages(&self, column: usize, share: f64) -> bool {
        let days = self.values(column);
        let usual = days.iter().filter(|day| USUAL_AGES.contains(day)).count();
        let has_test_ages =
            days.contains(&28.0) || days.contains(&7.0) && days.iter().any(|&day| day > 13.0);
        (has_test_ages || days.iter().all(|&day| day == 7.0))
            && usual as f64 > share * days.len() as f64
    }

    /// Gives each strength the age of its own number or letter or, failing that, the one beside it.
    fn pair(&mut self, ages: &[usize]) -> bool {
        let strengths = self.mapping.tests[0].specimens.clone();
        // The number or the letter that sets a header apart from its fellows.
        let tag = |column: usize| {
            let mut words = self.mapping.columns[column].title.split([' ', '_', '(']).skip(1);
            let letter = words.find(|word| word.len() == 1).map(str::to_lowercase);
            self.header(column).number.map(|number| number.to_string()).or(letter)
        };
        let by_tag = |&strength: &usize| {
            let mut same =
                ages.iter().filter(|&&age| tag(age).is_some() && tag(age) == tag(strength));
            same.next().copied().filter(|_| same.next().is_none())
        };
        let by_place = || {
            let age_leads = ages[0] < *strengths.first()?;
            let beside = |&strength: &usize| match age_leads {
                true => ages.iter().copied().rfind(|&age| age < strength),
                false => ages.iter().copied().find(|&age| age > strength),
            };
            let beside: Option<Vec<usize>> = strengths.iter().map(beside).collect();
            let alternate = beside.filter(|beside| ages.iter().all(|age| beside.contains(age)));
            alternate.or((ages.len() == strengths.len()).then(|| ages.to_vec()))
        };
        let tagged: Option<Vec<usize>> = strengths.iter().map(by_tag).collect();
        // Several specimens to an age may be numbered from 1 at each, and then their places count.
        let has_several = strengths.len() > ages.len();
        let orders = if has_several { [by_place(), tagged] } else { [tagged, by_place()] };
        let is_sound =
            |paired: &Vec<usize>| !paired.is_empty() && self.gains_with_age(&strengths, paired);
        let Some(paired) = orders.into_iter().flatten().find(is_sound) else { return false };
        self.mapping.tests.clear();
        for &age in ages {
            let own = strengths.iter().zip(&paired).filter(|pair| *pair.1 == age);
            match Vec::from_iter(own.map(|pair| *pair.0)) {
                specimens if specimens.is_empty() => self.ignore(age),
                specimens => self.mapping.tests.push(Strengths {
                    age: Age::Column(age),
                    specimens,
                    mean: None,
                }),
            }
        }
        true
    }

    /// Whether, with these ages for these strengths, the older tests are mostly the stronger.
    fn gains_with_age(&self, strengths: &[usize], ages: &[usize]) -> bool {
        let mut lead = 0;
        for &row in self.sample.iter().take(200) {
            let test = |(&age, &strength): (&usize, &usize)| {
                Some((self.value(row, age)?, self.value(row, strength)?))
            };
            let mut tests = Vec::from_iter(ages.iter().zip(strengths).filter_map(test));
            tests.sort_by(|a, b| a.0.total_cmp(&b.0));
            for [young, old] in
                tests.array_windows().filter(|[young, old]| old.0 > 1.5 * young.0 && old.1 > 0.0)
            {
                lead += if old.1 >= 0.97 * young.1 { 1 } else { -3 };
            }
        }
        lead >= 0
    }

    /// With no age in sight 28 days is taken, unless a column may hold it after all.
    fn ask_for_missing_age(&mut self, mut doubtful: Vec<usize>) {
        let needs_age = self.mapping.has(Role::Strength) || self.context.purpose == Purpose::Mixes;
        if self.options.age.is_some() || !needs_age || self.context.purpose == Purpose::Recipes {
            return;
        }
        let [age, cast_date] = [("age", "DAYS"), ("column", "HEADER=cast_date")]
            .map(|(option, value)| self.spelled(&Choice::new(option, value)));
        if let Some(column) = self.mapping.first(Role::TestDate) {
            let text = format!(
                "{} is a test date, but no column gives the casting date; name it with {cast_date}, or give every row's age with {age}",
                self.title(column)
            );
            self.ask_openly(text, &[column]);
            return;
        }
        for column in self.untold(|role| role == Role::Date) {
            let doubt = format!(
                "no column gives the age, and {} holds dates; say of what with",
                self.title(column)
            );
            self.ask_which_name(&doubt, column, &["cast_date", "test_date", "ignore"]);
        }
        let unused = self.untold(|role| matches!(role, Role::Unknown | Role::Other));
        doubtful.extend(unused.into_iter().filter(|&column| self.could_hold_ages(column, 0.75)));
        for column in doubtful {
            let doubt = format!(
                "no column is headed as the age, but {} looks like one; use",
                self.title(column)
            );
            self.ask_which_name(&doubt, column, &["age", "ignore"]);
        }
        if self.mapping.questions.is_empty() {
            self.mapping
                .notes
                .push(format!("The table gives no age, so 28 days is taken; {age} sets another."));
        }
    }
}
