//! Turns a table's rows into observations, usable results or recipes.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use jiff::ToSpan;

use super::LabTable;
use super::cells::{Columns, start};
use crate::concrete::Ingredient::{self, Cement};
use crate::concrete::{CementType, class_of_name};
use crate::error::Result;
use crate::lab::context::{Purpose, Recipe, Recipes, code_key};
use crate::lab::header::vocabulary::{Meaning, meanings, transliterated};
use crate::lab::header::{Role, without_unit};
use crate::lab::plausibility::{impossible_age, impossible_air, impossible_mix};
use crate::lab::register::{LeftOut, NamedMass, Observation, Register, StrengthTest, Usable};
use crate::lab::unclear;

const NO_STRENGTH: &str = "there is no strength";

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
        self.by_key.entry(code_key(text)).or_insert_with(|| start(text).into()).clone()
    }
}

struct Reader<'a> {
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
    register: Register,
}

impl LabTable {
    /// Every sample, as it was recorded.
    pub fn register(&self) -> Register {
        let mut register = Reader::new(self).read_all();
        register.join_tickets();
        register
    }

    /// The results that can be used, and the rows that cannot, each with its reason.
    ///
    /// # Errors
    /// The table has neither a strength nor a measurement of fresh concrete that can be used.
    pub fn usable(&self) -> Result<Usable> {
        let mut usable = self.register().usable();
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
        if usable.details.iter().any(|detail| detail.entrained_air > 0.0) {
            usable.notes.push("Strengths are raised to what they would be without entrained air, since each design allows for its own.".to_owned());
        }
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

    /// The table as a list of recipes.
    pub(crate) fn recipes(&self) -> Result<Recipes> {
        let register = Reader::new(self).read_all();
        let fault = |line: usize, message: &str| unclear(message).on_line(line).in_file(&self.name);
        let mut recipes: HashMap<String, Recipe> = HashMap::new();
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
            let named =
                |&(of, kg): &(usize, f64)| NamedMass { kg, ..register.materials[of].clone() };
            let volume = self.mapping.first(Role::Volume).filter(|_| self.mapping.load.is_none());
            let recipe = Recipe {
                masses: sample.masses.iter().map(named).collect(),
                class: sample.class.clone(),
                family: sample.family.clone(),
                exposure: sample.exposure.clone(),
                volume: volume
                    .and_then(|column| self.value(row, column))
                    .filter(|&volume| volume > 0.0),
            };
            if recipes.entry(code_key(code)).or_insert_with(|| recipe.clone()).masses
                != recipe.masses
            {
                return Err(fault(
                    sample.line,
                    &format!("the mix `{code}` is listed twice, with other masses"),
                ));
            }
        }
        Ok(Recipes(recipes))
    }

    pub(crate) fn recipe_called(&self, code: &str) -> Option<&Recipe> {
        self.context.recipes.as_ref()?.get(code)
    }

    pub(super) fn source(&self) -> String {
        let file_name = Path::new(&self.name).file_name().and_then(|name| name.to_str());
        file_name.unwrap_or(&self.name).to_owned()
    }

    fn has_strengths(&self) -> bool {
        self.mapping.has(Role::Strength)
    }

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

impl<'a> Reader<'a> {
    fn new(table: &'a LabTable) -> Self {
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

    fn read_all(mut self) -> Register {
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
        if let Some(recipe) = sample.code.as_deref().and_then(|code| table.recipe_called(code)) {
            sample.class = sample.class.or_else(|| recipe.class.clone());
            sample.family = sample.family.or_else(|| recipe.family.clone());
            sample.exposure = sample.exposure.or_else(|| recipe.exposure.clone());
        }
        self.read_masses(row, &mut sample);
        self.read_tests(row, &mut sample);
        let before_test =
            || table.date(row, tested)?.checked_sub((sample.tests.first()?.age as i64).days()).ok();
        sample.date = table.date(row, self.columns.cast).or_else(before_test);
        sample
    }

    fn read_masses(&mut self, row: usize, sample: &mut Observation) {
        let table = self.table;
        if let Some(recipe) = table.recipe(row, &self.columns) {
            sample.masses =
                recipe.masses.iter().map(|mass| (self.index_of(mass), mass.kg)).collect();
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
        let named = self.cement_in(row);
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
