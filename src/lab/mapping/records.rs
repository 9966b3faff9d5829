//! Decides which columns describe the sample, and which hold tests of the fresh concrete.

use super::judge::Judge;
use crate::concrete::Ingredient::Water;
use crate::concrete::StrengthClass;
use crate::lab::context::Purpose;
use crate::lab::dates::{date, is_written_date};
use crate::lab::header::{Meaning, Role, Unit};
use crate::lab::numbers::is_number;
use crate::lab::options::DateOrder;

/// Without a unit, slumps no larger than this could be inches or centimetres.
const LEAST_SLUMP_IN_MM: f64 = 30.0;
/// The height of the slump cone in mm. A larger number is a diameter.
const MOST_SLUMP: f64 = 300.0;
/// No concrete has this many per cent of air, and none fewer litres of water.
const LEAST_WATER: f64 = 40.0;

impl Judge<'_> {
    pub(super) fn settle_records(&mut self) {
        self.settle_dates();
        for column in self.untold(|role| role == Role::Class) {
            if !self.is_mostly(column, could_be_class) {
                self.ignore(column);
            }
        }
        for column in self.untold(|role| matches!(role, Role::Unknown | Role::Other)) {
            let is_european =
                |cell: &str| cell.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("CEM "));
            let is_class = |cell: &str| cell.contains('/') && cell.parse::<StrengthClass>().is_ok();
            if self.is_mostly(column, is_european) {
                self.set_role(column, Role::CementName);
            } else if !self.mapping.has(Role::Class) && self.is_mostly(column, is_class) {
                self.set_role(column, Role::Class);
            }
        }
        self.find_codes();
        for role in [
            Role::Ticket,
            Role::Works,
            Role::Code,
            Role::Family,
            Role::Class,
            Role::Exposure,
            Role::Volume,
        ] {
            let telling = if role == Role::Class { Meaning::Class } else { Meaning::Identifier };
            self.keep_one(role, telling);
        }
    }

    /// Of the columns of one role, keeps the user's, or else the first with a `telling` word.
    fn keep_one(&mut self, role: Role, telling: Meaning) {
        let mut columns = self.with_role(role);
        self.prefer(&mut columns, |column| column.told);
        self.prefer(&mut columns, |column| column.header.says(telling));
        columns.into_iter().skip(1).for_each(|column| self.ignore(column));
    }

    fn settle_dates(&mut self) {
        let is_date =
            |cell: &str| is_written_date(cell) || date(cell, DateOrder::DayFirst).is_some();
        for column in self.untold(Role::is_date) {
            if !self.is_mostly(column, is_date) {
                self.set_role(column, Role::Unknown);
            }
        }
        for column in self.untold(|role| matches!(role, Role::Unknown | Role::Age)) {
            if self.is_mostly(column, is_written_date) {
                self.set_role(column, Role::Date);
            }
        }
        self.keep_one(Role::CastDate, Meaning::Cast);
        // A register's one unexplained date is that of casting. Of several, none is known to be.
        let mut plain = self.with_role(Role::Date);
        self.prefer(&mut plain, |column| column.told);
        if let (&[only], false) = (&plain[..], self.mapping.has(Role::CastDate)) {
            self.set_role(only, Role::CastDate);
        }
    }

    /// In a list of recipes, and in a table that is joined to one, a column of names is the codes.
    fn find_codes(&mut self) {
        let unused = self.untold(|role| {
            matches!(role, Role::Unknown | Role::Other | Role::Ticket | Role::Class)
        });
        let codes = unused.into_iter().find(|&column| match &self.context.recipes {
            Some(recipes) => self.is_mostly(column, |cell| !recipes.of(cell).is_empty()),
            None => {
                let header = self.header(column);
                let is_name = header.says(Meaning::Identifier) && header.mentions.is_none();
                is_name && self.context.purpose == Purpose::Recipes || header.stem == "code"
            }
        });
        if let Some(column) = codes.filter(|_| !self.mapping.has(Role::Code)) {
            self.set_role(column, Role::Code);
        }
    }

    pub(super) fn settle_fresh_tests(&mut self) {
        for column in self.untold(|role| role == Role::Air) {
            let is_water = self.typical(column).is_some_and(|value| value > LEAST_WATER);
            if is_water && self.header(column).unit.is_none() {
                self.set_role(column, Role::Mass(Water));
            }
        }
        for column in self.untold(|role| role == Role::Slump) {
            if self.typical(column).is_some_and(|slump| slump > MOST_SLUMP) {
                self.set_role(column, Role::Flow);
            }
        }
        for (role, least) in
            [(Role::Slump, LEAST_SLUMP_IN_MM), (Role::Flow, 5.0 * LEAST_SLUMP_IN_MM)]
        {
            for column in self.with_role(role) {
                let header = self.header(column);
                let is_doubtful = self.typical(column).is_some_and(|value| value <= least);
                if header.unit.is_none() && is_doubtful {
                    let (name, units) =
                        (header.plain_name(), self.options.wording.option("units", "mm"));
                    let note = format!(
                        "The {name} is not used, as its unit is not certain; state it with {units}, cm or in."
                    );
                    self.mapping.notes.push(note);
                    self.ignore(column);
                }
            }
        }
        for column in self.with_role(Role::Density) {
            // Of the units of density, only one gives a number that concrete can have.
            let (typical, unit) = (self.typical(column), self.header(column).unit);
            let mut units = ["kg/m3", "kg/dm3", "lb/ft3"].into_iter().filter_map(Unit::read);
            let fits =
                |size: f64| typical.is_some_and(|value| (1200.0..4000.0).contains(&(value * size)));
            match unit
                .filter(|_| fits(1.0))
                .or_else(|| units.find(|each| unit.is_none() && fits(each.size)))
            {
                Some(unit) => self.mapping.columns[column].header.unit = Some(unit),
                None if typical.is_some() => self.ignore(column),
                None => {}
            }
        }
        for role in [Role::Slump, Role::Flow, Role::Air, Role::Density, Role::Temperature] {
            self.keep_one(role, Meaning::Harmless);
        }
    }
}

/// `C30/37`, `M25`, `4000 psi` and `30` could be, and `XC4`, `S3` or `2` could not.
fn could_be_class(cell: &str) -> bool {
    let mut numbers =
        cell.split(|c: char| !c.is_ascii_digit()).filter_map(|run| run.parse::<u32>().ok());
    let is_fraction = is_number(cell) && cell.starts_with('0');
    numbers.any(|number| number >= 5) && !is_fraction && !cell.starts_with(['X', 'S', 'F'])
}
