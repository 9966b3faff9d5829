//! Gives a unit to the columns whose headers state none, and asks where their numbers are not SI.

use super::Column;
use super::judge::Judge;
use crate::concrete::Ingredient::{Cement, Superplasticizer};
use crate::error::Result;
use crate::lab::header::{Header, Measure, Role, Unit};
use crate::lab::question::Choice;
use crate::lab::unclear;
use crate::text::fold;

/// No reducer is dosed at a smaller share of the binder.
const LEAST_DOSE: f64 = 0.0004;
/// Half of a table's results are not stronger than this in MPa, so larger numbers have another unit.
const STRONGEST_MEDIAN: f64 = 125.0;

impl Judge<'_> {
    pub(super) fn give_units(&mut self) -> Result<()> {
        let defaults = [given_units(&self.options.units)?, self.shared_units()].concat();
        for Column { header, .. } in &mut self.mapping.columns {
            // A density has a unit of its own, and a class may be spelled with one.
            if header.role.is_quantity() && !header.is_share() && header.role != Role::Density
                || header.role == Role::Class
            {
                let mut candidates = header.unit.into_iter().chain(defaults.iter().copied());
                header.unit =
                    candidates.find(|unit| unit.suits(header.role) && header.role != Role::Air);
            }
        }
        Ok(())
    }

    /// A mean takes the unit of its single results, and one mass that of the others, if they agree.
    fn shared_units(&self) -> Vec<Unit> {
        let is_shared = |unit: &Unit| {
            unit.measure == Measure::Stress || [Unit::KILOGRAMS, Unit::POUNDS].contains(unit)
        };
        let headers = self.mapping.columns.iter().map(|column| &column.header);
        let read =
            headers.filter(|header| header.role.is_ingredient() || header.role == Role::Strength);
        let stated: Vec<Unit> = read.filter_map(|header| header.unit).filter(is_shared).collect();
        let is_unopposed =
            |unit: &Unit| stated.iter().all(|other| other == unit || other.measure != unit.measure);
        stated.iter().copied().filter(is_unopposed).collect()
    }

    /// Numbers without a unit are taken as SI only where they can be.
    pub(super) fn ask_about_units(&mut self) {
        self.ask_about_fractions();
        let without_unit = |role: Role| {
            self.columns(|column| column.header.role == role && column.header.unit.is_none())
        };
        let filled = self.typical_yield();
        let are_pounds = !without_unit(Role::Mass(Cement)).is_empty()
            && (filled * Unit::POUNDS.size - 1000.0).abs() < 200.0;
        let strengths = without_unit(Role::Strength);
        let strength = strengths.iter().filter_map(|&column| self.typical(column)).reduce(f64::max);
        // The units in which the strengths would be those of ordinary concrete.
        let stresses: &[&str] = match strength {
            Some(strength) if strength > 1200.0 || strength > STRONGEST_MEDIAN && are_pounds => {
                &["psi"]
            }
            Some(strength) if strength > 700.0 => &["kg/cm2", "psi"],
            Some(strength) if strength > STRONGEST_MEDIAN => &["kg/cm2"],
            Some(strength) if strength < 15.0 && are_pounds => &["ksi"],
            _ => &[],
        };
        let masses =
            format!("as kg/m³ the mixes would fill {filled:.0} L, so they look like lb/yd³");
        let numbers = format!("strengths of about {:.0}", strength.unwrap_or(0.0));
        let (doubt, units) = match (are_pounds, stresses) {
            (false, []) => return,
            (false, _) => (format!("{numbers} are not MPa; use"), stresses),
            (true, []) => (format!("{masses}; if so, use"), &["lb/yd3"][..]),
            (true, ["ksi"]) => {
                (format!("{masses}, and {numbers} look like ksi; if so, use"), &["lb/yd3,ksi"][..])
            }
            (true, _) => {
                (format!("{masses}, and {numbers} look like psi; if so, use"), &["us"][..])
            }
        };
        self.ask(&doubt, &[], units.iter().map(|&unit| Choice::new("units", unit)).collect());
    }

    /// A spreadsheet stores a cell that shows 1.2 % as 0.012.
    fn ask_about_fractions(&mut self) {
        for column in self.untold(|role| role == Role::Mass(Superplasticizer)) {
            if self.header(column).unit == Some(Unit::PER_CENT)
                && self.typical(column).is_some_and(|dose| dose < LEAST_DOSE)
            {
                let doubt = format!(
                    "{} is in %, but its numbers look like fractions; if 0.012 means 1.2 %, use",
                    self.title(column)
                );
                self.ask_which_name(&doubt, column, &["superplasticizer fraction of the binder"]);
            }
        }
    }
}

/// The units that the user gave. A dose comes first, so that an admixture takes it rather than a mass.
fn given_units(names: &[String]) -> Result<Vec<Unit>> {
    let expanded =
        names.iter().flat_map(|name| name.split(',')).flat_map(|name| match fold(name).as_str() {
            "us" => vec!["lb/yd3", "psi", "in", "degF"],
            "si" | "metric" => vec!["kg/m3", "mpa", "mm"],
            _ => vec![name],
        });
    let read = |name: &str| {
        let expected = "us, si, kg/m3, lb/yd3, MPa, psi, kg/cm2, mm, cm, in or %";
        let unknown = || unclear(format!("unknown unit `{name}`; expected {expected}"));
        Header::read(name).unit.ok_or_else(unknown)
    };
    let mut units: Vec<Unit> = expanded.map(read).collect::<Result<_>>()?;
    units.sort_by_key(|unit| unit.measure != Measure::OfBinder);
    Ok(units)
}
