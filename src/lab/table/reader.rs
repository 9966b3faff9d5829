//! Reads each row into an observation, and gives its materials their names.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::ToSpan;

use super::LabTable;
use super::cells::{Columns, start};
use crate::concrete::Ingredient::{self, Cement};
use crate::concrete::{CementType, class_of_name};
use crate::lab::context::Purpose;
use crate::lab::header::vocabulary::{Meaning, meanings, transliterated};
use crate::lab::header::{Role, without_unit};
use crate::record::plausibility::{impossible_age, impossible_air, impossible_mix};
use crate::record::{LeftOut, NamedMass, Observation, Register, StrengthTest, code_key};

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

pub struct Reader<'a> {
    table: &'a LabTable,
    columns: Columns,
    /// The ticket, works, family, class, exposure and test date.
    records: [Option<usize>; 6],
    cement_columns: Vec<usize>,
    /// For the works, code, family, class, exposure and cement.
    labels: [Labels<'a>; 6],
    /// Each mass column's material, by the column.
    materials: Vec<usize>,
    /// The material and the name of the cement in some cells.
    cements: HashMap<Vec<&'a str>, (usize, Arc<str>)>,
    /// Each material's index, by its name and kind.
    known: HashMap<(Option<String>, Ingredient), usize>,
    pub register: Register,
}

impl<'a> Reader<'a> {
    pub fn new(table: &'a LabTable) -> Self {
        let mapping = &table.mapping;
        let mut reader = Self {
            table,
            columns: Columns::of(table),
            records: [
                Role::Ticket,
                Role::Works,
                Role::Family,
                Role::Class,
                Role::Exposure,
                Role::TestDate,
            ]
            .map(|role| mapping.first(role)),
            cement_columns: mapping.with_role(Role::CementName).collect(),
            labels: Default::default(),
            materials: vec![0; mapping.columns.len()],
            cements: HashMap::new(),
            known: HashMap::new(),
            register: Register {
                source: table.source(),
                specimen: table.specimen,
                keep: table.options.keep.clone(),
                ..Register::default()
            },
        };
        for (column, ingredient) in reader.columns.masses.clone() {
            reader.materials[column] = reader.index_of(&table.material_in(column, ingredient));
        }
        reader
    }

    fn index_of(&mut self, material: &NamedMass) -> usize {
        let materials = &mut self.register.materials;
        *self.known.entry((material.name.clone(), material.ingredient)).or_insert_with(|| {
            materials.push(NamedMass { kg: 0.0, ..material.clone() });
            materials.len() - 1
        })
    }

    pub fn read_all(mut self) -> Register {
        self.register.observations.reserve_exact(self.table.kept.len());
        for &row in &self.table.kept {
            let sample = self.read(row);
            self.register.observations.push(sample);
        }
        self.register
    }

    fn read(&mut self, row: usize) -> Observation {
        let table = self.table;
        let [ticket, works, family, class, exposure, tested] = self.records;
        let mut label = |kind: usize, column: Option<usize>| {
            Some(self.labels[kind].of(table.text(row, column)?))
        };
        let mut sample = Observation {
            line: table.grid.line(row),
            ticket: table.text(row, ticket).map(|ticket| start(ticket).into()),
            works: label(0, works),
            code: label(1, self.columns.code).map(|code| code.to_string()),
            family: label(2, family),
            class: label(3, class),
            exposure: label(4, exposure),
            fresh: table.fresh(row, &self.columns),
            ..Observation::default()
        };
        self.read_masses(row, &mut sample);
        self.read_tests(row, &mut sample);
        let before_test =
            || table.date(row, tested)?.checked_sub((sample.tests.first()?.age as i64).days()).ok();
        sample.date = table.date(row, self.columns.cast).or_else(before_test);
        sample
    }

    pub fn read_masses(&mut self, row: usize, sample: &mut Observation) {
        let table = self.table;
        if let Some(recipe) = table.recipe(row, &self.columns) {
            sample.masses =
                recipe.masses.iter().map(|mass| (self.index_of(mass), mass.kg)).collect();
            sample.has_recipe_masses = true;
        } else if !table.has_no_masses(row, &self.columns)
            || sample.code.is_none() && table.has_masses()
        {
            let mut masses = Vec::with_capacity(self.columns.masses.len().min(12));
            let mix = table.weigh(row, &self.columns, &mut |column, kg| match masses
                .iter_mut()
                .find(|mass: &&mut (usize, f64)| mass.0 == self.materials[column])
            {
                Some(mass) => mass.1 += kg,
                None => masses.push((self.materials[column], kg)),
            });
            match mix.map(|mix| impossible_mix(&mix, self.columns.has_aggregate)) {
                Ok(None) => sample.masses = masses,
                Ok(Some(flaw)) | Err(flaw) => sample.flaw = Some(flaw.into()),
            }
        }
        sample.flaw =
            sample.flaw.take().or_else(|| Some(impossible_air(sample.fresh.air?)?.into()));
        // The row's own name of its cement goes before that in a header or a recipe, but not for a blend.
        let named = self.cement_in(row).or_else(|| self.cement_of_recipe(sample));
        let materials = &self.register.materials;
        let mut cements =
            sample.masses.iter_mut().filter(|mass| materials[mass.0].ingredient == Cement);
        let only = cements.next().filter(|_| cements.next().is_none());
        sample.cement = match (named, only) {
            (Some((material, name)), only) => {
                only.into_iter().for_each(|mass| mass.0 = material);
                Some(name)
            }
            (None, only) => only.and_then(|mass| materials[mass.0].name.as_deref()).map(Arc::from),
        };
    }

    /// For a row that weighs a cement without a name: the one cement of its code's recipe.
    fn cement_of_recipe(&mut self, sample: &Observation) -> Option<(usize, Arc<str>)> {
        let recipe = self.table.recipe_called(sample.code.as_deref()?)?;
        let mut cements = recipe.masses.iter().filter(|mass| mass.ingredient == Cement);
        let cement = cements.next().filter(|_| cements.next().is_none())?;
        let is_nameless = |own: &NamedMass| own.ingredient == Cement && own.name.is_none();
        let has_nameless =
            sample.masses.iter().any(|mass| is_nameless(&self.register.materials[mass.0]));
        let name = cement.name.as_deref().filter(|_| has_nameless)?;
        Some((self.index_of(cement), name.into()))
    }

    /// The material and the name of the cement that a row's cells of text name.
    fn cement_in(&mut self, row: usize) -> Option<(usize, Arc<str>)> {
        let table = self.table;
        let cells = Vec::from_iter(
            self.cement_columns.iter().filter_map(|&column| table.text(row, Some(column))),
        );
        if let Some(known) = self.cements.get(&cells).filter(|_| !cells.is_empty()) {
            return Some(known.clone());
        }
        cells.first()?;
        let joined = cells.join(" ");
        // A type, a class and a brand may stand in a column each, and one of them be the plant's code.
        let mut names = [joined.as_str()].into_iter().chain(cells.iter().copied());
        let name =
            names.find(|name| table.context.cement_called(name).is_some()).unwrap_or(&joined);
        let mut material = table.context.cement(start(name));
        // Spellings that differ in case or spaces are one cement.
        let spelled_first =
            self.labels[5].first_spelling(material.name.as_deref().unwrap_or_default());
        material.name = Some(spelled_first.to_string());
        let found = (self.index_of(&material), spelled_first);
        self.cements.insert(cells, found.clone());
        Some(found)
    }

    fn read_tests(&mut self, row: usize, sample: &mut Observation) {
        let table = self.table;
        let mut unread = |reason: String| {
            // A row's first fault says enough.
            if sample.flaw.is_none() || table.context.purpose == Purpose::Control {
                self.register.unread.push(LeftOut::new(sample.line, reason));
            }
        };
        sample.tests.reserve_exact(table.mapping.tests.len());
        for test in table.mapping.tests.iter().filter(|test| test.columns().next().is_some()) {
            let specimens = table.specimens(row, test);
            let age = table.age(row, test, &self.columns);
            let is_empty = specimens.strengths.is_empty() && specimens.mistyped.is_none();
            // A mix need not have been tested at every age.
            if is_empty && table.has_several_ages_in_a_row()
                || !table.wants_age(age.as_ref().ok().copied())
            {
                continue;
            }
            let fault = specimens.impossible.or(specimens.mistyped);
            match (age.map(|age| (age, impossible_age(age))), fault) {
                _ if is_empty => unread(NO_STRENGTH.to_owned()),
                (Err(reason) | Ok((_, Some(reason))), _) | (_, Some(reason)) => unread(reason),
                (Ok((age, None)), None) => match sample.tests.iter_mut().find(|own| own.age == age)
                {
                    Some(own) => own.specimens.extend(specimens.strengths),
                    None => sample.tests.push(StrengthTest { age, specimens: specimens.strengths }),
                },
            }
        }
    }
}

impl LabTable {
    /// The material of a column of masses, as far as its header says.
    fn material_in(&self, column: usize, ingredient: Ingredient) -> NamedMass {
        let own = &self.mapping.columns[column];
        if let Some(material) = &own.material {
            return material.clone();
        }
        let title = start(without_unit(&own.title));
        let is_one_of_several = self.mapping.with_role(Role::Mass(ingredient)).count() > 1;
        if ingredient != Cement {
            return NamedMass::new(is_one_of_several.then_some(title), ingredient, 0.0);
        }
        // "Cement PPC" is a PPC.
        let says_cement =
            |word: &str| meanings(&transliterated(word).to_lowercase()).has(Meaning::Cement);
        let rest = title
            .split_once([' ', '_', ':'])
            .filter(|(first, _)| says_cement(first))
            .map_or(title, |(_, rest)| rest);
        let rest = rest
            .trim()
            .strip_prefix('(')
            .and_then(|rest| rest.strip_suffix(')'))
            .unwrap_or(rest.trim());
        let is_named = rest.parse::<CementType>().is_ok()
            || class_of_name(rest).is_some()
            || self.context.cement_called(rest).is_some();
        match () {
            () if is_named => self.context.cement(rest),
            () if is_one_of_several => self.context.cement(title),
            () => NamedMass::new(None, Cement, 0.0),
        }
    }
}
