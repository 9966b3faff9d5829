//! Gives a unit to the columns whose headers state none.

use super::{Column, Mapping};
use crate::concrete::Ingredient::Superplasticizer;
use crate::error::Result;
use crate::lab::grid::Grid;
use crate::lab::header::{Header, Measure, Role, Unit};
use crate::lab::options::TableOptions;
use crate::lab::unclear;
use crate::text::fold;

/// No reducer is dosed at fewer per cent of the binder.
const LEAST_DOSE: f64 = 0.04;

impl Mapping {
    pub(super) fn settle_units(&mut self, grid: &Grid, options: &TableOptions) -> Result<()> {
        let defaults = [given_units(&options.units)?, self.shared_units()].concat();
        for Column { header, .. } in &mut self.columns {
            if header.is_telling() && !header.is_share() {
                let mut candidates = header.unit.into_iter().chain(defaults.iter().copied());
                header.unit = candidates.find(|unit| unit.suits(header.role));
            }
        }
        self.refuse_fractions_as_per_cent(grid)
    }

    /// A mean takes the unit of its single results, and one mass that of the others, if they agree.
    fn shared_units(&self) -> Vec<Unit> {
        let is_shared = |unit: &Unit| {
            unit.measure == Measure::Stress || [Unit::KILOGRAMS, Unit::POUNDS].contains(unit)
        };
        let telling = self.columns.iter().filter(|column| column.header.is_telling());
        let stated: Vec<Unit> =
            telling.filter_map(|column| column.header.unit).filter(is_shared).collect();
        let is_unopposed =
            |unit: &Unit| stated.iter().all(|other| other == unit || other.measure != unit.measure);
        stated.iter().copied().filter(is_unopposed).collect()
    }

    /// A spreadsheet stores a cell that shows 1.2 % as 0.012.
    fn refuse_fractions_as_per_cent(&self, grid: &Grid) -> Result<()> {
        for index in self.with_role(Role::Mass(Superplasticizer)) {
            let Column { title, header, told } = &self.columns[index];
            if !told
                && header.unit == Some(Unit::PER_CENT)
                && self.median(grid, index).is_some_and(|dose| dose < LEAST_DOSE)
            {
                return Err(unclear(format!(
                    "`{title}` is in %, but its numbers look like fractions; write 1.2 for 1.2 %, or confirm them with --column {}=superplasticizer",
                    index + 1
                )));
            }
        }
        Ok(())
    }
}

/// The units of `--units`. A dose comes first, so that an admixture takes it rather than a mass.
fn given_units(names: &[String]) -> Result<Vec<Unit>> {
    let expanded = names.iter().flat_map(|name| match fold(name).as_str() {
        "us" => vec!["lb/yd3", "psi", "in"],
        "si" | "metric" => vec!["kg/m3", "mpa", "mm"],
        _ => vec![name.as_str()],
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
