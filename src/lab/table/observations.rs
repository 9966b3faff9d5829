//! A table as observations, as usable results or as recipes.

use std::path::Path;

use super::reader::{NO_STRENGTH, Reader};
use super::{LabRow, LabTable};
use crate::concrete::Ingredient::Cement;
use crate::error::Result;

use crate::lab::header::Role;
use crate::lab::unclear;
use crate::record::{LeftOut, NamedMass, Observation, Register, Revision, Revisions, Usable};
use crate::units::{Dimension, Units};

impl LabTable {
    /// Every sample, as it was recorded.
    pub fn register(&self) -> Register {
        let mut register = Reader::new(self).read_all();
        register.revisions = self.context.recipes.clone().unwrap_or_default();
        register.settle();
        register.units = self.units_of(|role| role == Role::Strength);
        register
    }

    /// The results that can be used, and the rows that cannot, each with its reason.
    ///
    /// # Errors
    /// The table has neither a strength nor a measurement of fresh concrete that can be used.
    pub fn usable(&self) -> Result<Usable> {
        let register = self.register();
        let mut usable = register.usable();
        let fault = usable.left_out.iter().find(|row| row.reason != NO_STRENGTH);
        if usable.results.is_empty()
            && (usable.fresh.is_empty() || fault.is_some() && self.has_strengths())
        {
            let answer = self.options.wording.option("column", "HEADER=strength");
            let message = match fault {
                Some(LeftOut { line, reason, .. }) => {
                    format!("no row can be used; on line {line}, {reason}")
                }
                None if self.has_strengths() => "no row has a strength".to_owned(),
                None => format!("no column gives the strength; if one does, name it: {answer}"),
            };
            return Err(unclear(message).in_file(&self.name));
        }
        (usable.columns, usable.notes, usable.wording) =
            (self.columns(), self.notes(), self.options.wording);
        usable.entrainer.clone_from(&self.mapping.entrainer);
        if usable.details.iter().any(|detail| detail.entrained_air > 0.0) {
            usable.notes.push("Strengths are raised to what they would be without entrained air, since each design allows for its own.".to_owned());
        }
        usable.notes.extend(register.note_on_stray_dates());
        usable.notes.extend(self.note_on_strange_cements(&usable));
        Ok(usable)
    }

    fn note_on_strange_cements(&self, usable: &Usable) -> Option<String> {
        let materials = usable.mixes.iter().flat_map(|mix| &mix.materials);
        let names = materials
            .filter(|mass| mass.ingredient == Cement)
            .filter_map(|mass| mass.name.as_deref());
        let plant = &self.context.materials;
        let mut strange = Vec::from_iter(
            names.filter(|name| !plant.is_empty() && plant.iter().all(|own| own.id != *name)),
        );
        strange.sort_unstable();
        strange.dedup();
        strange.truncate(12);
        (!strange.is_empty()).then(|| {
            format!("No one cement of the plant has this id, code or name: {}.", strange.join("; "))
        })
    }

    /// Whether any row may say more of a material than its kind.
    pub(crate) fn names_materials(&self) -> bool {
        let columns = Reader::new(self).register.materials;
        [Role::CementName, Role::Code].into_iter().any(|role| self.mapping.first(role).is_some())
            || columns.iter().any(|each| each.name.is_some() || each.cement_class.is_some())
    }

    /// Gives each row's masses by material, as [`register`](Self::register) does.
    pub(crate) fn materials_of_rows(&self) -> impl FnMut(&LabRow) -> Vec<NamedMass> {
        let mut reader = Reader::new(self);
        move |row| {
            let mut sample = Observation::default();
            reader.read_masses(row.grid_row, &mut sample);
            reader.register.named_masses(&sample)
        }
    }

    /// The table as a list of recipes.
    pub(crate) fn recipes(&self) -> Result<Revisions> {
        let register = Reader::new(self).read_all();
        let fault = |line: usize, message: &str| unclear(message).on_line(line).in_file(&self.name);
        let mut recipes = Revisions::default();
        for (sample, &row) in register.observations.iter().zip(&self.kept) {
            let Some(code) = &sample.code else {
                return Err(fault(
                    sample.line,
                    "the recipe has no code; head the column of codes `mix`",
                ));
            };
            if sample.flaw.is_some() || sample.masses.is_empty() {
                return Err(fault(
                    sample.line,
                    sample.flaw.as_deref().unwrap_or("no masses are given"),
                ));
            }
            let volume = self.mapping.first(Role::Volume).filter(|_| self.mapping.load.is_none());
            let recipe = Revision {
                code: code.clone(),
                from: None,
                masses: register.named_masses(sample),
                class: sample.class.clone(),
                family: sample.family.clone(),
                exposure: sample.exposure.clone(),
                volume: volume
                    .and_then(|column| Some(self.value(row, column)? * self.volume_size(column)))
                    .filter(|&volume| volume > 0.0),
            };
            recipes.add(recipe).map_err(|cause| fault(sample.line, &cause))?;
        }
        Ok(recipes)
    }

    pub(crate) fn recipe_called(&self, code: &str) -> Option<&Revision> {
        self.context.recipes.as_ref()?.of(code).last()
    }

    pub(super) fn source(&self) -> String {
        let file_name = Path::new(&self.name).file_name().and_then(|name| name.to_str());
        file_name.unwrap_or(&self.name).to_owned()
    }

    /// US if a column of such a role is in pounds, psi or ksi.
    fn units_of(&self, is_chosen: impl Fn(Role) -> bool) -> Units {
        let headers = self.mapping.columns.iter().map(|column| &column.header);
        let mut units =
            headers.filter(|header| is_chosen(header.role)).filter_map(|header| header.unit);
        if units.any(|unit| ["lb/yd³", "psi", "ksi"].contains(&unit.name)) {
            Units::Us
        } else {
            Units::Si
        }
    }

    /// The m³ in a unit of a column of volumes: what its title says, or else what goes with the masses.
    fn volume_size(&self, column: usize) -> f64 {
        let title = self.mapping.columns[column].title.to_lowercase();
        let says = |marks: &[&str]| {
            title.split(|c: char| !c.is_alphanumeric()).any(|word| marks.contains(&word))
        };
        Dimension::Volume.size(match () {
            () if says(&["yd", "yd3", "yd³", "yds", "cy", "yards"]) => Units::Us,
            () if says(&["m3", "m³"]) => Units::Si,
            () => self.units_of(Role::is_ingredient),
        })
    }

    fn has_strengths(&self) -> bool {
        self.mapping.has(Role::Strength)
    }
}
