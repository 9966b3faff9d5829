//! The shape of a table's specimens, their size, and how they were kept.

use std::collections::{BTreeSet, HashSet};

use super::layout::LabTable;
use crate::concrete::Specimen;
use crate::lab::header::{Header, Meaning, Role};
use crate::lab::mapping::Strengths;
use crate::lab::options::Curing;
use crate::lab::question::Choice;
use crate::record::Conditions;

/// °C. EN 12390-2 cures at 20 ± 2, and ASTM C511 at 23 ± 2.
const STANDARD_CURING: std::ops::RangeInclusive<f64> = 18.0..=25.0;
/// Of the different cells in the columns of specimens, this many are read.
const MOST_SPELLINGS: usize = 1000;

impl LabTable {
    /// A column may name each row's specimen, or else a header. Cubes and cylinders are never pooled.
    pub(super) fn settle_specimens(&mut self) {
        let (mut shapes, mut kept) = (BTreeSet::new(), std::mem::take(&mut self.kept));
        let columns = self.mapping.with_role(Role::Specimen);
        for &column in &columns {
            let (grid, is_of_curing) =
                (&self.grid, self.mapping.columns[column].header.says(Meaning::Curing));
            let spellings = BTreeSet::from_iter(kept.iter().map(|&row| grid.cell(row, column)));
            let mut unwanted = HashSet::new();
            for cell in spellings.into_iter().take(MOST_SPELLINGS) {
                let mut said = Header::read(cell);
                said.size =
                    said.size.or(said.number.filter(|mm| *mm >= 40.0 && said.tokens.len() == 1));
                said.means.set(Meaning::Dry, is_of_curing && said.says(Meaning::Air));
                self.conditions.insert(cell.to_owned(), conditions_in(&said, self.options.curing));
                match (said.specimen, self.options.specimen) {
                    (Some(own), Some(wanted)) if own != wanted => _ = unwanted.insert(cell),
                    (own, _) => shapes.extend(own),
                }
            }
            kept.retain(|&row| !unwanted.contains(grid.cell(row, column)));
        }
        self.kept = kept;
        if shapes.len() > 1 {
            let doubt = format!(
                "{} names both cubes and cylinders; keep one kind with",
                self.mapping.titles(&columns)
            );
            self.ask(&doubt, &columns, Choice::each("specimen", &["cube", "cylinder"]));
        }
        let strengths = self.mapping.with_role(Role::Strength);
        let own = || strengths.iter().map(|&at| &self.mapping.columns[at]);
        // Laboratories that report in psi break cylinders.
        let is_in_psi =
            own().any(|column| column.unit.is_some_and(|unit| unit.name.ends_with("si")));
        let stated = self
            .options
            .specimen
            .or(shapes.pop_first())
            .or(own().find_map(|column| column.header.specimen));
        self.specimen = stated.or(is_in_psi.then_some(Specimen::Cylinder));
        for at in strengths {
            let column = &self.mapping.columns[at];
            if conditions_in(&column.header, self.options.curing).is_none() {
                let answer = |name: &str| {
                    Choice::new("column", format!("{}={name}", column.name_in_options))
                };
                let celsius = self.options.wording.option("curing", "CELSIUS");
                let doubt = format!(
                    "{} is of specimens that were not cured as the standard asks; give their temperature with {celsius}, or use",
                    self.mapping.titles(&[at])
                );
                self.ask(
                    &doubt,
                    &[at],
                    ["ignore", "strength wet", "strength dry"].map(answer).into(),
                );
            }
        }
    }

    /// How the specimens of a row's test were made and kept, by its header, its row or the options.
    pub(super) fn conditions(&self, row: usize, test: &Strengths) -> Result<Conditions, String> {
        let header = test.columns().next().map(|at| &self.mapping.columns[at].header);
        let mut all = header
            .and_then(|header| conditions_in(header, self.options.curing))
            .unwrap_or_default();
        let mut celsius =
            if let Some(Curing::At(celsius)) = self.options.curing { Some(celsius) } else { None };
        for (at, column) in self.mapping.columns.iter().enumerate() {
            if column.role == Role::CuringTemperature {
                celsius = self
                    .value(row, at)
                    .filter(|own| crate::record::plausibility::CURING.contains(own))
                    .or(celsius);
            } else if column.role == Role::Specimen
                && let Some(own) = self.conditions.get(self.grid.cell(row, at))
            {
                let own = own.ok_or_else(|| {
                    format!(
                        "its specimens were not cured as the standard asks: `{}`",
                        self.quoted(row, at)
                    )
                })?;
                (all.size, all.is_dry) = (all.size.or(own.size), all.is_dry || own.is_dry);
            }
        }
        all.size = all.size.or(self.options.specimen_size);
        all.temperature = celsius.filter(|celsius| !STANDARD_CURING.contains(celsius));
        Ok(all)
    }
}

/// None if a header or a cell names a curing that has no factor, and the user has not said what it was.
fn conditions_in(said: &Header, curing: Option<Curing>) -> Option<Conditions> {
    let is_wet = said.says(Meaning::Wet);
    let is_dry = said.says(Meaning::Dry) || !is_wet && curing == Some(Curing::Dry);
    let is_known = is_wet || is_dry || curing.is_some() || !said.says(Meaning::OtherCuring);
    is_known.then_some(Conditions { size: said.size, is_dry, temperature: None })
}
