//! Numbers without a unit are taken as SI only where they can be.

use super::evidence::density_unit;
use super::judge::Judge;
use crate::concrete::Ingredient::{Cement, Superplasticizer};
use crate::lab::context::Purpose;
use crate::lab::header::{Role, Unit};
use crate::lab::question::Choice;

/// No reducer is dosed at a smaller share of the binder.
const LEAST_DOSE: f64 = 0.0004;
/// Half of a table's results are not stronger than this in MPa, so larger numbers have another unit.
const STRONGEST_MEDIAN: f64 = 125.0;

impl Judge<'_> {
    pub fn check_units(&mut self) {
        let is_fresh_only =
            !self.mapping.has(Role::Strength) && self.context.purpose != Purpose::Mixes;
        for at in 0..self.mapping.columns.len() {
            let (column, Some(typical)) = (self.column(at), self.cells[at].typical) else {
                continue;
            };
            match (column.role, column.unit) {
                (Role::Density, None) => {
                    self.mapping.columns[at].unit = density_unit(column, &self.cells[at])
                }
                // A spreadsheet stores a cell that shows 1.2 % as 0.012.
                (Role::Mass(Superplasticizer), Some(Unit::PER_CENT))
                    if typical < LEAST_DOSE && column.told.is_none() =>
                {
                    let doubt =
                        "is in %, but its numbers look like fractions; if 0.012 means 1.2 %, use";
                    self.ask_which_name(
                        at,
                        doubt,
                        &["superplasticizer fraction of the binder", "superplasticizer %"],
                    );
                }
                // These could be inches or centimetres.
                (role @ (Role::Slump | Role::Flow), None)
                    if typical <= if role == Role::Slump { 30.0 } else { 150.0 } =>
                {
                    let (name, units) = (
                        role.name(),
                        &["mm", "cm", "in"]
                            [..if typical > 12.0 && role == Role::Slump { 2 } else { 3 }],
                    );
                    if is_fresh_only {
                        self.ask(
                            &format!("the unit of the {name} is not certain; state it with"),
                            &[at],
                            Choice::each("units", units),
                        );
                    } else {
                        let units = self.spelled("units", "mm");
                        self.mapping.notes.push(format!("The {name} is not used, as its unit is not certain; state it with {units}, cm or in."));
                        self.ignore([at]);
                    }
                }
                _ => {}
            }
        }
        self.ask_about_pounds_and_psi();
    }

    fn ask_about_pounds_and_psi(&mut self) {
        let without_unit = |role: Role| {
            self.mapping.such_that(|column| column.role == role && column.unit.is_none())
        };
        let filled = self.typical_yield(self.mapping.columns.iter().map(|column| column.role));
        let are_pounds = !without_unit(Role::Mass(Cement)).is_empty()
            && (filled * Unit::POUNDS.size - 1000.0).abs() < 200.0;
        let strengths =
            without_unit(Role::Strength).into_iter().filter(|&at| !self.is_asked_about(at));
        let strength = strengths.filter_map(|at| self.cells[at].typical).reduce(f64::max);
        let masses =
            format!("as kg/m³ the mixes would fill {filled:.0} L, so they look like lb/yd³");
        let numbers = format!("strengths of about {:.0}", strength.unwrap_or(0.0));
        let (doubt, units): (_, &[&str]) = match (are_pounds, strength.unwrap_or(40.0)) {
            (true, ..15.0) => {
                (format!("{masses}, and {numbers} look like ksi; if so, use"), &["lb/yd3,ksi"])
            }
            (true, STRONGEST_MEDIAN..) => {
                (format!("{masses}, and {numbers} look like psi; if so, use"), &["us"])
            }
            (true, _) => (format!("{masses}; if so, use"), &["lb/yd3"]),
            (false, 1200.0..) => (format!("{numbers} are not MPa; use"), &["psi"]),
            (false, 700.0..) => (format!("{numbers} are not MPa; use"), &["kg/cm2", "psi"]),
            (false, STRONGEST_MEDIAN..) => (format!("{numbers} are not MPa; use"), &["kg/cm2"]),
            (false, _) => return,
        };
        self.ask(&doubt, &[], Choice::each("units", units));
    }
}
