//! Reads each row into a sample, and gives its materials their names.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::cells::start;
use super::layout::LabTable;
use super::mixes::LabRow;
use super::weighing::Weighed;
use crate::concrete::Ingredient::{self, Cement};
use crate::concrete::{CementType, class_of_name};
use crate::error::Result;
use crate::lab::context::Purpose;
use crate::lab::header::{Header, Meaning, Role, without_unit};
use crate::lab::question::unclear;
use crate::record::plausibility::{CERTIFICATES, impossible_age, impossible_air, impossible_mix};
use crate::record::{
    NamedMass, Observation, Register, Revision, Revisions, StrengthTest, code_key,
};
use crate::units::{Dimension, Units};

pub const NO_STRENGTH: &str = "there is no strength";

/// One text for all the spellings of a label that differ only as [`code_key`] allows.
#[derive(Default)]
struct Labels<'a> {
    by_spelling: HashMap<&'a str, Arc<str>>,
    by_key: HashMap<String, Arc<str>>,
}

impl<'a> Labels<'a> {
    fn of(&mut self, text: &'a str) -> Arc<str> {
        self.by_spelling.get(text).cloned().unwrap_or_else(|| {
            let label = self.first_spelling(text);
            self.by_spelling.insert(text, label.clone());
            label
        })
    }

    fn first_spelling(&mut self, text: &str) -> Arc<str> {
        let shown =
            text.strip_suffix(".0").filter(|whole| whole.parse::<u64>().is_ok()).unwrap_or(text);
        self.by_key
            .entry(code_key(text).into_owned())
            .or_insert_with(|| start(shown).into())
            .clone()
    }
}

#[derive(Default)]
struct Reader<'a> {
    register: Register,
    /// For the works, code, family, class, exposure and cement.
    labels: [Labels<'a>; 6],
    /// The material and the name of the cement in some cells.
    cements: HashMap<Vec<&'a str>, (usize, Arc<str>)>,
    /// Each material's index, by its name and kind.
    known: HashMap<(Option<String>, Ingredient), usize>,
    /// Of the table at hand: the material of each column of masses, and the columns that name the cement.
    materials: Vec<usize>,
    cement_columns: Vec<usize>,
    weighed: Vec<Weighed>,
}

/// The samples of some tables.
pub fn register(tables: &[LabTable]) -> Register {
    let short = |name: String| {
        Path::new(&name)
            .file_name()
            .and_then(|name| name.to_str())
            .map_or(name.clone(), str::to_owned)
    };
    let mut reader = Reader::default();
    for table in tables {
        reader.turn_to(table, tables);
        let first_part = reader.register.parts.len();
        reader.register.parts.extend(table.grid.parts.iter().map(|part| {
            crate::lab::grid::Part { file: short(part.file.clone()), ..part.clone() }.name()
        }));
        reader.register.observations.reserve_exact(table.kept.len());
        for &row in &table.kept {
            let sample = reader.read(table, row, first_part + table.grid.part(row));
            reader.register.observations.push(sample);
        }
    }
    let mut register = reader.register;
    if register.parts.len() == 1 {
        register.parts.clear();
        register.unread.iter_mut().for_each(|row| row.part = None);
    }
    let first = &tables[0];
    (register.source, register.keep) = (source(tables), first.options.keep.clone());
    register.specimen = tables.iter().find_map(|table| table.specimen);
    register.revisions = first.context.recipes.clone();
    register.entrainer = tables.iter().find_map(|table| table.mapping.entrainer.clone());
    register.units =
        tables.iter().map(LabTable::units).find(|units| *units == Units::Us).unwrap_or(Units::Si);
    register.settle();
    register
}

/// The first file's name, and how many follow.
pub fn source(tables: &[LabTable]) -> String {
    let mut files = Vec::from_iter(
        tables.iter().flat_map(|table| &table.grid.parts).map(|part| part.file.as_str()),
    );
    let first = Path::new(files[0]).file_name().and_then(|name| name.to_str()).unwrap_or(files[0]);
    files.sort_unstable();
    files.dedup();
    if files.len() == 1 {
        first.to_owned()
    } else {
        format!("{first} and {} more", files.len() - 1)
    }
}

impl<'a> Reader<'a> {
    fn turn_to(&mut self, table: &LabTable, all: &[LabTable]) {
        self.materials = vec![0; table.mapping.columns.len()];
        self.cement_columns = table.mapping.with_role(Role::CementName);
        for &(column, ingredient) in &table.masses {
            let has_several =
                all.iter().any(|table| table.mapping.with_role(Role::Mass(ingredient)).len() > 1);
            self.materials[column] =
                self.index_of(&table.material_in(column, ingredient, has_several));
        }
    }

    fn index_of(&mut self, material: &NamedMass) -> usize {
        let materials = &mut self.register.materials;
        *self.known.entry((material.name.clone(), material.ingredient)).or_insert_with(|| {
            materials.push(NamedMass { kg: 0.0, ..material.clone() });
            materials.len() - 1
        })
    }

    fn read(&mut self, table: &'a LabTable, row: usize, part: usize) -> Observation {
        let mut label =
            |kind: usize, role: Role| Some(self.labels[kind].of(table.text_of(row, role)?));
        let mut sample = Observation {
            part,
            line: table.grid.line(row),
            date: table.cast_date(row),
            ticket: table.text_of(row, Role::Ticket).map(|ticket| start(ticket).into()),
            works: label(0, Role::Works),
            code: label(1, Role::Code).map(|code| code.to_string()),
            family: label(2, Role::Family),
            class: label(3, Role::Class),
            exposure: label(4, Role::Exposure),
            certificate: table
                .value_of(row, Role::Certificate)
                .filter(|mpa| CERTIFICATES.contains(mpa)),
            fresh: table.fresh(row),
            volume: table
                .mapping
                .load
                .and_then(|load| table.mapping.number(&table.grid, row, load))
                .map(|load| load * table.volume_size()),
            ..Observation::default()
        };
        self.read_masses(table, row, &mut sample);
        self.read_tests(table, row, &mut sample);
        sample
    }

    fn read_masses(&mut self, table: &'a LabTable, row: usize, sample: &mut Observation) {
        let recipe = table.recipe(row);
        if !table.has_no_masses(row)
            || table.has_masses() && table.text_of(row, Role::Code).is_none()
        {
            let mix = table.weigh(row, &mut self.weighed);
            sample.flaw = mix
                .map_or_else(Some, |mix| impossible_mix(&mix, table.mapping.has_aggregate()))
                .map(Box::from);
            sample.masses.reserve_exact(self.weighed.len());
            for at in (0..self.weighed.len()).filter(|_| sample.flaw.is_none()) {
                let (column, of, kg) = self.weighed[at];
                let material = column.map(|column| self.materials[column]);
                let material =
                    material.unwrap_or_else(|| self.index_of(&table.context.unnamed(of)));
                match sample.masses.iter_mut().find(|(own, _)| *own == material) {
                    Some((_, sum)) => *sum += kg,
                    None => sample.masses.push((material, kg)),
                }
            }
        } else if let Some(recipe) = recipe {
            sample.masses.extend(recipe.masses.iter().map(|mass| (self.index_of(mass), mass.kg)));
            sample.has_recipe_masses = true;
        }
        sample.flaw =
            sample.flaw.take().or_else(|| Some(impossible_air(sample.fresh.air?)?.into()));

        // The row's own name of its cement goes before that in a header or a recipe, but not for a blend.
        let materials = &self.register.materials;
        let only = only_one(
            sample.masses.iter_mut().filter(|(of, _)| materials[*of].ingredient == Cement),
        );
        let is_nameless = only.as_ref().is_some_and(|(of, _)| materials[*of].name.is_none());
        let named = self.cement_in(table, row).or_else(|| {
            let cement = only_one(
                recipe
                    .filter(|_| is_nameless)?
                    .masses
                    .iter()
                    .filter(|mass| mass.ingredient == Cement),
            )?;
            Some((self.index_of(cement), cement.name.as_deref()?.into()))
        });
        if let Some((material, name)) = named {
            only.into_iter().for_each(|(of, _)| *of = material);
            sample.cement = Some(name);
        }
    }

    /// The material and the name of the cement that a row's cells of text name.
    fn cement_in(&mut self, table: &'a LabTable, row: usize) -> Option<(usize, Arc<str>)> {
        let cells = Vec::from_iter(
            self.cement_columns.iter().filter_map(|&column| table.text(row, column)),
        );
        cells.first()?;
        if let Some(known) = self.cements.get(&cells) {
            return Some(known.clone());
        }
        let joined = cells.join(" ");
        // A type, a class and a brand may stand in a column each, and one of them be the plant's code.
        let mut names = [joined.as_str()].into_iter().chain(cells.iter().copied());
        let name =
            names.find(|name| table.context.cement_called(name).is_some()).unwrap_or(&joined);
        let mut material = table.context.cement(start(name));
        // Spellings that differ in case or spaces are one cement.
        let spelled_first = self.labels[5].first_spelling(material.id());
        material.name = Some(spelled_first.to_string());
        let found = (self.index_of(&material), spelled_first);
        self.cements.insert(cells, found.clone());
        Some(found)
    }

    fn read_tests(&mut self, table: &LabTable, row: usize, sample: &mut Observation) {
        sample.tests.reserve_exact(table.mapping.tests.len());
        for test in table.mapping.tests.iter().filter(|test| test.columns().next().is_some()) {
            let (specimens, age) = (table.specimens(row, test), table.age(row, test));
            let is_empty = specimens.strengths.is_empty() && specimens.mistyped.is_none();
            // A mix need not have been tested at every age.
            if is_empty && table.has_several_ages_in_a_row()
                || !table.wants_age(age.as_ref().ok().copied())
            {
                continue;
            }
            let read = || {
                let age = if is_empty { Err(NO_STRENGTH.to_owned()) } else { age }?;
                let fault = impossible_age(age).or(specimens.impossible).or(specimens.mistyped);
                Ok((age, fault.map_or_else(|| table.conditions(row, test), Err)?))
            };
            match read() {
                Ok((age, conditions)) => match sample.tests.iter_mut().find(|own| own.age == age) {
                    Some(own) => own.specimens.extend(specimens.strengths),
                    None => sample
                        .add_test(StrengthTest { age, specimens: specimens.strengths }, conditions),
                },
                // A row's first fault says enough.
                Err(_) if sample.flaw.is_some() && table.context.purpose != Purpose::Control => {}
                Err(reason) => {
                    self.register.unread.push(self.register.left_out(sample, None, reason))
                }
            }
        }
    }
}

fn only_one<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

impl LabTable {
    /// The table as a list of recipes.
    pub(crate) fn add_recipes_to(&self, recipes: &mut Revisions) -> Result<()> {
        let mut reader = Reader::default();
        reader.turn_to(self, std::slice::from_ref(self));
        for &row in &self.kept {
            let sample = reader.read(self, row, 0);
            let (masses, from) =
                (reader.register.named_masses(&sample), self.date_of(row, Role::ValidFrom));
            let admixtures = self
                .admixtures(row, &masses)
                .map_err(|cause| self.grid.place(row, unclear(cause)))?;
            let Observation { code, flaw, class, family, exposure, fresh, .. } = sample;
            let volume = self
                .value_of(row, Role::Volume)
                .filter(|&volume| volume > 0.0 && self.mapping.load.is_none());
            let volume = volume.map(|volume| volume * self.volume_size());
            let added =
                match (code, flaw, self.text_of(row, Role::ValidFrom).filter(|_| from.is_none())) {
                    (None, ..) => {
                        Err("the recipe has no code; head the column of codes `mix`".to_owned())
                    }
                    (_, Some(flaw), _) => Err(flaw.into()),
                    (.., Some(day)) => Err(format!("`{}` is not a date", start(day))),
                    _ if masses.is_empty() => Err("no masses are given".to_owned()),
                    (Some(code), ..) => recipes.add(Revision {
                        code,
                        from,
                        masses,
                        admixtures,
                        class,
                        family,
                        exposure,
                        consistency: fresh.consistency,
                        volume,
                    }),
                };
            added.map_err(|cause| self.grid.place(row, unclear(cause)))?;
        }
        Ok(())
    }

    /// A recipe's kg/m³ of the plant's materials that no model knows.
    fn admixtures(
        &self,
        row: usize,
        masses: &[NamedMass],
    ) -> std::result::Result<Vec<(String, f64)>, String> {
        let binder: f64 = masses
            .iter()
            .filter(|mass| Ingredient::BINDERS.contains(&mass.ingredient))
            .map(|mass| mass.kg)
            .sum();
        let columns = &self.mapping.columns;
        let materials = self.context.materials_of(columns.iter().map(|column| &column.header));
        let named = materials.into_iter().enumerate().filter_map(|(at, material)| {
            Some((
                at,
                material.filter(|own| {
                    crate::record::ingredient_of(own).is_none() && self.text(row, at).is_some()
                })?,
            ))
        });
        let mut admixtures = Vec::new();
        for (at, material) in named {
            let number = self.mapping.number(&self.grid, row, at).filter(|&number| number >= 0.0);
            let number = number.ok_or_else(|| self.unreadable(row, at))?;
            let kg = match columns[at].header.unit {
                Some(unit) if unit.measure == crate::lab::header::Measure::Share => {
                    number * unit.size * binder
                }
                Some(unit) => number * unit.size,
                None => number * Dimension::Content.size(self.units_of(Role::is_ingredient)),
            };
            admixtures.extend((kg > 0.0).then(|| (material.id.clone(), kg)));
        }
        Ok(admixtures)
    }

    /// Whether any row may say more of a material than its kind.
    pub(crate) fn names_materials(&self) -> bool {
        let mut reader = Reader::default();
        reader.turn_to(self, std::slice::from_ref(self));
        self.mapping.has_any(&[Role::CementName, Role::Code])
            || reader
                .register
                .materials
                .iter()
                .any(|each| each.name.is_some() || each.cement_class.is_some())
    }

    /// Gives each row's masses by material, as [`register`](Self::register) does.
    pub(crate) fn materials_of_rows(&self) -> impl FnMut(&LabRow) -> Vec<NamedMass> {
        let mut reader = Reader::default();
        reader.turn_to(self, std::slice::from_ref(self));
        move |row| {
            let mut sample = Observation::default();
            reader.read_masses(self, row.grid_row, &mut sample);
            reader.register.named_masses(&sample)
        }
    }

    /// The material of a column of masses, as far as its header says.
    fn material_in(&self, column: usize, ingredient: Ingredient, has_several: bool) -> NamedMass {
        let own = &self.mapping.columns[column];
        let title = start(without_unit(&own.title));
        // "Cement PPC" is a PPC.
        let split = title
            .split_once([' ', '_', ':'])
            .filter(|(first, _)| Header::read(first).says(Meaning::Cement));
        let rest = split.map_or(title, |(_, rest)| rest).trim();
        let rest = rest.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(rest);
        let is_named = || {
            rest.parse::<CementType>().is_ok()
                || class_of_name(rest).is_some()
                || self.context.cement_called(rest).is_some()
        };
        match &own.material {
            Some(material) => material.clone(),
            None if ingredient == Cement && is_named() => self.context.cement(rest),
            None if ingredient == Cement && has_several => self.context.cement(title),
            None if has_several => NamedMass::new(Some(title), ingredient, 0.0),
            None => self.context.unnamed(ingredient),
        }
    }

    /// Those of its strengths or, if it has none, of its masses.
    pub(crate) fn units(&self) -> Units {
        let has_strengths = self.mapping.has(Role::Strength);
        self.units_of(
            |role| if has_strengths { role == Role::Strength } else { role.is_ingredient() },
        )
    }

    /// US if a column of such a role is in pounds, psi or ksi.
    fn units_of(&self, is_chosen: impl Fn(Role) -> bool) -> Units {
        let mut units = self
            .mapping
            .columns
            .iter()
            .filter(|column| is_chosen(column.role))
            .filter_map(|column| column.unit);
        if units.any(|unit| ["lb/yd³", "psi", "ksi"].contains(&unit.name)) {
            Units::Us
        } else {
            Units::Si
        }
    }

    /// The m³ in a unit of the volumes: what their title says, or else what goes with the masses.
    fn volume_size(&self) -> f64 {
        let words = self
            .mapping
            .first(Role::Volume)
            .map_or(&[][..], |at| &self.mapping.columns[at].header.tokens);
        let says = |marks: &[&str]| words.iter().any(|word| marks.contains(&word.as_str()));
        Dimension::Volume.size(match () {
            () if says(&["yd", "yds", "cy", "yards"]) => Units::Us,
            () if says(&["m"]) => Units::Si,
            () => self.units_of(Role::is_ingredient),
        })
    }
}
