//! What a column's values, and the columns beside it, say for and against each role.

use super::judge::Cells;
use super::plan::{Column, NAMED};
use super::witness::{Score, Witness};
use crate::concrete::Ingredient::{self, Water};
use crate::concrete::StrengthClass;
use crate::lab::dates::{DateOrder, date, is_written_date};
use crate::lab::header::{Header, Meaning, Role, Unit};
use crate::lab::numbers::is_number;

pub const USUAL_AGES: [f64; 13] =
    [1.0, 2.0, 3.0, 7.0, 14.0, 21.0, 28.0, 56.0, 90.0, 91.0, 180.0, 360.0, 365.0];
/// Litres of solids and water below which a mix lacks something, whatever its air and densities.
pub const SHORT_YIELD: f64 = 900.0;
/// What values alone can show a column to hold, whatever its header.
pub const BY_VALUES: [Role; 7] = [
    Role::Date,
    Role::CementName,
    Role::Class,
    Role::Code,
    Role::Specimen,
    Role::Age,
    Role::StrangeMass,
];
impl Witness<'_> {
    /// None if the column cannot have the role.
    pub fn score(&self, role: Role) -> Option<Score> {
        let (header, cells) = (&self.column.header, self.cells);
        let cue = header.points(role);
        let score = |points: i32| Some(Score { role, points, doubt: None });
        let if_so = |holds: bool| cue.filter(|_| holds).and_then(score);
        // What the values show stands above a header that says to ignore them.
        let or_shown = |holds: bool, is_shown: &dyn Fn(&str) -> bool| {
            if_so(holds).or_else(|| score(13).filter(|_| cells.are_mostly(is_shown)))
        };
        let is_possible = cells.typical.is_none_or(|typical| role.possible().contains(&typical));
        let lacks = |role: Role| !self.has(role);
        match role {
            _ if role.is_quantity() && cells.are_words() => None,
            Role::Mass(ingredient) => self.as_mass(ingredient, cue?),
            Role::StrangeMass => self.as_strange_mass(),
            Role::Age => self.as_age(),
            Role::Strength if cue? > 4 => score(cue?),
            // "Cube 1" may also be a cube's mass or its load.
            Role::Strength if self.has_firmly(role) => None,
            Role::Strength => match cells.typical.is_none_or(|mpa| (10.0..150.0).contains(&mpa)) {
                true => score(cue?),
                false => self.tie(role, "could be a strength or another measure of a specimen"),
            },
            // Next to a measured strength, a bare fck or f'c is the class.
            Role::Class if header.says(Meaning::BareClass) => {
                score(14).filter(|_| self.has_firmly(Role::Strength))
            }
            Role::Class => or_shown(cells.are_mostly(could_be_class), &|cell| {
                cell.contains('/') && cell.parse::<StrengthClass>().is_ok()
            }),
            Role::CementName => or_shown(
                cue > Some(NAMED) || cells.are_words() || self.holds_cement_classes(),
                &|cell| cell.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("CEM ")),
            ),
            Role::Code => self.as_code(cue),
            Role::Specimen => if_so(cells.are_all(|mm| (40.0..=300.0).contains(&mm)))
                .or_else(|| score(13).filter(|_| self.names_specimens())),
            Role::Date if cue.is_none() => {
                score(7).filter(|_| cells.numbers.is_empty() && cells.are_mostly(is_written_date))
            }
            Role::Date | Role::CastDate | Role::TestDate | Role::ValidFrom => {
                let is_date =
                    |cell: &str| is_written_date(cell) || date(cell, DateOrder::DayFirst).is_some();
                if_so(cells.are_mostly(is_date))
            }
            Role::CuringTemperature if cue? < NAMED => {
                let doubt =
                    Some("could be the fresh concrete's temperature or that of curing".to_owned());
                Some(Score { role, points: 16, doubt }).filter(|_| self.holds_set_temperatures())
            }
            Role::Density => {
                if_so(cells.typical.is_none() || density_unit(self.column, cells).is_some())
            }
            Role::Certificate => if_so(is_possible && !self.holds_cement_classes()),
            // A ratio is read only in place of a mass. Without additions, w/c is w/b.
            Role::WaterBinder => if_so(is_possible && lacks(Role::Mass(Water))),
            Role::WaterCement => {
                let has_additions =
                    self.judge.mapping.has_any(&Ingredient::BINDERS.map(Role::Mass)[1..]);
                if_so(is_possible && lacks(Role::Mass(Water)) && has_additions)
            }
            Role::SandRatio => if_so(
                is_possible
                    && self.has(Role::Density)
                    && Ingredient::AGGREGATES.map(Role::Mass).into_iter().all(lacks),
            ),
            _ => if_so(is_possible),
        }
    }

    /// "Year", "Week" or "Time" is an age only if its numbers are, and any column may be the age
    /// that a table lacks.
    fn as_age(&self) -> Option<Score> {
        let (role, header, days) = (Role::Age, &self.column.header, &self.cells.numbers);
        let usual =
            days.iter().filter(|day| USUAL_AGES.contains(day)).count() as f64 / days.len() as f64;
        // A count that passes 7 is no age.
        let has_test_ages = days.contains(&28.0)
            || days.contains(&7.0)
                && (days.iter().any(|&day| day > 13.0) || self.cells.are_all(|day| day == 7.0));
        // Beside a year, a month and a day are the rest of a date.
        let is_day_of_month =
            self.company.has_year || usual < 1.0 && self.cells.are_all(|day| day <= 31.0);
        let is_in_days =
            header.says(Meaning::Days) && !header.says(Meaning::StrangeWord) && !is_day_of_month;
        let is_doubtful = match header.points(role) {
            _ if holds_years(self.column, self.cells) => false,
            Some(points)
                if header.says(Meaning::Age) || has_test_ages && usual > 0.5 || is_in_days =>
            {
                return Some(Score { role, points, doubt: None });
            }
            Some(_) if header.role() == role => !self.company.has_year,
            _ => has_test_ages && usual > 0.75,
        };
        self.tie(role, "looks like one").filter(|_| is_doubtful && self.company.lacks_age)
    }

    /// In a list of recipes, and in a table that is joined to one, a column of names is the codes.
    fn as_code(&self, cue: Option<i32>) -> Option<Score> {
        let (role, recipes) = (Role::Code, &self.judge.context.recipes);
        let is_codes = match recipes.is_empty() {
            true => cue.is_some() && self.judge.lists_recipes(),
            false => {
                !self.column.role.is_quantity()
                    && self.cells.are_mostly(|cell| !recipes.of(cell).is_empty())
            }
        };
        let is_lacking = !self.judge.mapping.has(role) && is_codes;
        let points = if is_lacking { 20 } else { cue.filter(|&points| points > 0)? };
        Some(Score { role, points, doubt: None })
    }

    /// Fresh concrete is never frozen, and never has the same few temperatures for long.
    fn holds_set_temperatures(&self) -> bool {
        let mut different = self.cells.numbers.clone();
        different.sort_by(f64::total_cmp);
        different.dedup();
        let is_wide = different
            .last()
            .zip(different.first())
            .is_some_and(|(most, least)| most - least > 10.0);
        different.first() < Some(&-2.0) && is_wide
            || self.cells.numbers.len() >= 30 && different.len() <= 5 && is_wide
    }

    /// A remark such as "cubes frozen on site" may stand alone in its column, and says nothing of the rest.
    fn names_specimens(&self) -> bool {
        let texts = &self.cells.texts;
        let is_common = self.cells.are_words() && 2 * texts.len() > self.judge.sample.len();
        is_common
            && (self.column.header.says(Meaning::Curing)
                || Header::read(texts[0]).specimen.is_some())
    }
}

pub fn holds_years(column: &Column, cells: &Cells<'_>) -> bool {
    column.role == Role::Age
        && cells.typical.is_some_and(|days| (1900.0..2200.0).contains(&(days / column.unit_size())))
}

/// Of the units of density, only one gives a number that concrete can have.
pub fn density_unit(column: &Column, cells: &Cells<'_>) -> Option<Unit> {
    let fits =
        |size: f64| cells.typical.is_some_and(|value| (1200.0..4000.0).contains(&(value * size)));
    let mut units = ["kg/m3", "kg/dm3", "lb/ft3"].into_iter().filter_map(Unit::read);
    column.unit.map_or_else(|| units.find(|unit| fits(unit.size)), |unit| fits(1.0).then_some(unit))
}

/// `C30/37`, `M25`, `4000 psi` and `30` could be, and `XC4`, `S3` or `2` could not.
fn could_be_class(cell: &str) -> bool {
    let mut numbers =
        cell.split(|c: char| !c.is_ascii_digit()).filter_map(|run| run.parse::<u32>().ok());
    let is_fraction = is_number(cell) && cell.starts_with('0');
    numbers.any(|number| number >= 5) && !is_fraction && !cell.starts_with(['X', 'S', 'F'])
}
