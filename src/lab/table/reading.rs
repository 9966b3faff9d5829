//! What came of reading some tables, for their user to check.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use schemars::JsonSchema;
use serde::Serialize;

use super::layout::{LabTable, TableKind};
use super::samples::{self, NO_STRENGTH};
use crate::concrete::Ingredient::Cement;
use crate::concrete::Specimen;
use crate::error::Result;
use crate::lab::Purpose;
use crate::lab::header::Role;

use crate::lab::options::Answers;
use crate::lab::question::{Choice, Question, refusal};
use crate::record::{ColumnUse, LeftOut, Register, Usable, read_class};

const EXAMPLES: usize = 3;

/// How a table was read, and what stands in the way of using it.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Reading {
    /// The table's name.
    pub source: String,
    /// What its rows are. Of several tables, those of the first.
    pub kind: TableKind,
    /// Its rows of data that pass the filters.
    pub rows: usize,
    /// What each column was taken for.
    pub columns: Vec<ColumnUse>,
    /// What the option `column` can call a column, with the ids of the plant's materials last.
    pub names: Vec<String>,
    /// What must be settled before it can be used.
    pub questions: Vec<Question>,
    /// What is settled so far, by the fingerprint of the headers. It holds for any table that has them.
    pub answers: IndexMap<String, Answers>,
    /// What the strengths were measured on, if the table or the options say.
    pub specimen: Option<Specimen>,
    /// The strengths that a model could learn from or, in a register without masses, all of them.
    pub results: usize,
    /// The batches that were measured fresh.
    pub fresh: usize,
    /// The recipes of both.
    pub mixes: usize,
    /// Rows that give no result, and suspect results.
    pub left_out: Vec<LeftOut>,
    /// What was assumed.
    pub notes: Vec<String>,
}

impl Reading {
    pub(super) fn of(tables: &[LabTable], questions: Vec<Question>) -> Self {
        let columns = tables.iter().flat_map(|table| {
            table.columns().into_iter().enumerate().map(|(at, column)| {
                let filled = table.kept.iter().filter(|&&row| table.text(row, at).is_some());
                let examples =
                    filled.take(EXAMPLES).map(|&row| table.quoted(row, at).to_owned()).collect();
                ColumnUse { examples, ..column }
            })
        });
        let first = &tables[0];
        let ids = first.context.materials.iter().map(|material| material.id.as_str());
        let mut reading = Self {
            source: samples::source(tables),
            kind: first.kind(),
            rows: tables.iter().map(|table| table.kept.len()).sum(),
            columns: columns.collect(),
            names: Role::names().into_iter().chain(ids).map(str::to_owned).collect(),
            answers: tables.iter().map(|table| (table.fingerprint(), table.answers())).collect(),
            specimen: tables.iter().find_map(|table| table.specimen),
            notes: notes(tables),
            questions,
            ..Self::default()
        };
        if !reading.questions.is_empty() || !tables.iter().any(LabTable::has_tests) {
            return reading;
        }
        let register = samples::register(tables);
        if tables.iter().any(|table| table.has_masses() || !table.context.recipes.is_empty()) {
            let (usable, mut questions) = usable(tables, &register);
            questions.retain(|_| first.context.purpose == Purpose::Results);
            (reading.results, reading.fresh, reading.mixes) =
                (usable.results.len(), usable.fresh.len(), usable.mixes.len());
            (reading.left_out, reading.notes, reading.questions) =
                (usable.left_out, usable.notes, questions);
            return reading;
        }
        let samples = &register.observations;
        reading.results = samples.iter().map(|sample| sample.tests.len()).sum();
        reading.mixes =
            BTreeSet::from_iter(samples.iter().map(|sample| (&sample.code, &sample.class))).len();
        let mut seen = BTreeSet::new();
        reading.questions.extend(samples.iter().find_map(|sample| {
            let text = sample.class.as_deref().filter(|text| seen.insert(*text))?;
            let place = register.left_out(sample, None, read_class(text, register.specimen).err()?);
            let is_bare = read_class(text, Some(Specimen::Cube)).is_ok();
            let choices =
                if is_bare { Choice::each("specimen", &["cube", "cylinder"]) } else { Vec::new() };
            Some(Question {
                choices,
                ..first.question(
                    &format!("on {place}"),
                    first.mapping.first(Role::Class).as_slice(),
                    Vec::new(),
                )
            })
        }));
        Self { left_out: register.unread, ..reading }
    }
}

pub fn notes(tables: &[LabTable]) -> Vec<String> {
    let mut notes = IndexSet::<_>::from_iter(tables.iter().flat_map(LabTable::notes));
    let sheets = Vec::from_iter(
        tables.iter().flat_map(|table| &table.grid.parts).filter_map(|part| part.sheet.as_deref()),
    );
    notes.extend(
        (sheets.len() > 1).then(|| format!("These sheets are read as one: {}.", sheets.join(", "))),
    );
    notes.into_iter().collect()
}

pub fn certainly_usable(tables: &[LabTable]) -> Result<Usable> {
    match usable(tables, &samples::register(tables)) {
        (usable, questions) if questions.is_empty() => Ok(usable),
        (_, questions) => Err(refusal(&questions).in_file(&tables[0].name)),
    }
}

/// What a model can learn from, and the questions that only all the rows together raise.
fn usable(tables: &[LabTable], register: &Register) -> (Usable, Vec<Question>) {
    let (first, mut usable) = (&tables[0], register.usable());
    let has_strengths = tables.iter().any(|table| table.mapping.has(Role::Strength));
    let fault = usable.left_out.iter().find(|row| row.reason != NO_STRENGTH);
    let mut questions = Vec::new();
    if usable.results.is_empty() && (usable.fresh.is_empty() || fault.is_some() && has_strengths) {
        let answer = first.options.wording.option("column", "HEADER=strength");
        let text = match fault {
            Some(row) => format!("no row can be used; on {}, {}", row.place(), row.reason),
            None if has_strengths => "no row has a strength".to_owned(),
            None => format!("no column gives the strength; if one does, name it: {answer}"),
        };
        questions.push(first.question(&text, &[], Vec::new()));
    }
    for (code, doubt) in register.contradicted_recipes(&usable) {
        let column = tables
            .iter()
            .find_map(|table| Some(&table.mapping.columns[table.mapping.first(Role::Code)?]));
        let without = column
            .map(|column| Choice::new("where", format!("{}!={code}", column.name_in_options)));
        let choices =
            without.into_iter().chain([Choice::new("keep", format!("recipe={code}"))]).collect();
        let doubt = format!(
            "{doubt}, so they may be of an earlier revision; list each revision with its `valid from`, or use"
        );
        questions.push(first.question(&doubt, &[], choices));
    }
    (usable.columns, usable.notes) =
        (tables.iter().flat_map(LabTable::columns).collect(), notes(tables));
    usable.wording = first.options.wording;

    if usable.details.iter().any(|detail| detail.entrained_air > 0.0) {
        usable.notes.push("Strengths are raised to what they would be without entrained air, since each design allows for its own.".to_owned());
    }
    if usable
        .details
        .iter()
        .any(|detail| detail.conditions.standard_strength(1.0, usable.specimen) != 1.0)
    {
        usable.notes.push("Strengths of 100 mm cubes and of dry specimens are lowered to those of wet 150 mm ones, by DIN 1045-2.".to_owned());
    }
    usable.notes.extend(register.note_on_stray_dates());
    let plant = &first.context.materials;
    let cements =
        usable.mixes.iter().flat_map(|mix| &mix.materials).filter(|mass| mass.ingredient == Cement);
    let names = cements
        .filter(|mass| mass.makeup.is_none() && !plant.is_empty())
        .filter_map(|mass| mass.name.as_deref());
    let strange = Vec::from_iter(BTreeSet::from_iter(names).into_iter().take(12)).join("; ");
    if !strange.is_empty() {
        usable
            .notes
            .push(format!("No one cement of the plant has this id, code or name: {strange}."));
    }
    (usable, questions)
}
