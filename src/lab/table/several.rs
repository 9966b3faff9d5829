//! Files and sheets that are read as one register.

use std::collections::HashMap;

use indexmap::IndexMap;
use indexmap::map::Entry;

use super::layout::{LabTable, TableKind, fingerprint};
use super::reading::{self, Reading};
use super::samples;
use crate::concrete::Ingredient::{Cement, CoarseAggregate, FineAggregate, Water};

use crate::error::{Result, ensure_at_most, within};
use crate::lab::condition::Condition;
use crate::lab::context::{Context, Purpose};
use crate::lab::grid::{ALL_SHEETS, Grid, several_sheets};
use crate::lab::header::Role;
use crate::lab::mapping::Mapping;
use crate::lab::material_tests::MaterialTest;
use crate::lab::options::TableOptions;
use crate::lab::question::{Question, refusal, unclear};
use crate::lab::titles::{Heading, header_score};
use crate::record::plausibility::AGES;
use crate::record::{ColumnUse, Register, Revisions, Usable};

/// Rows, counted once for each age.
const MOST_TESTS: usize = 4_000_000;
const MOST_FILES: usize = 1000;

/// Files and sheets that are read as one register: a table for each set of headers. The rows of one
/// ticket are one sample wherever they stand, and a sample that two files have counts once.
///
/// ```
/// use mixwright::TableOptions;
/// use mixwright::lab::LabTables;
///
/// let weights = "ticket,cement,water\n5001,320,170".as_bytes();
/// let cubes = "ticket,cube strength 28 d\n5001,44.5".as_bytes();
/// let tables = LabTables::from_bytes(&[("weights", weights), ("cubes", cubes)], &TableOptions::default())?;
/// assert_eq!(tables.usable()?.results[0].strength, 44.5);
/// # Ok::<(), mixwright::Error>(())
/// ```
#[derive(Debug)]
pub struct LabTables(Vec<LabTable>);

impl LabTables {
    /// Reads files, each with the name that stands for it in messages.
    ///
    /// # Errors
    /// As for [`LabTable::read`].
    pub fn from_bytes(files: &[(&str, &[u8])], options: &TableOptions) -> Result<Self> {
        Self::examine(files, options, &Context::default())?.certain()
    }

    /// Reads files as far as they can be read. They may have questions.
    pub(crate) fn examine(
        files: &[(&str, &[u8])],
        options: &TableOptions,
        context: &Context,
    ) -> Result<Self> {
        let (first, _) = files.first().ok_or_else(|| unclear("no table is given"))?;

        ensure_at_most("tables", files.len(), MOST_FILES)?;
        let examine = || {
            within("age", options.age, AGES)?;
            within("specimen_size", options.specimen_size, 40.0..=300.0)?;
            let layouts = layouts_in(files, options)?;
            let (mut tables, mut offset) = (Vec::new(), (layouts.len() > 1).then_some(0));
            for (fingerprint, (grid, heading)) in layouts {
                let name = grid.parts[0].file.clone();
                let options =
                    context.answers.get(&fingerprint).map_or(options.clone(), |answers| {
                        options.recalling(&answers.counted_from(offset))
                    });
                let table = LabTable::settled(grid, heading, offset, options, context)
                    .map_err(|error| error.in_file(name))?;
                offset = offset.map(|offset| offset + table.mapping.columns.len());
                tables.push(table);
            }
            for answer in &options.column {
                tables
                    .iter()
                    .map(|table| table.mapping.assigned(answer))
                    .reduce(Result::or)
                    .transpose()?;
            }
            tables.retain(|table| !table.kept.is_empty());
            let filters = Vec::from_iter(
                options.filters.iter().map(|text| options.wording.option("where", text)),
            );
            match (&tables[..], options.specimen.filter(|_| filters.is_empty())) {
                ([], Some(specimen)) => {
                    Err(unclear(format!("there are no rows of {specimen}s below the header")))
                }
                ([], _) if filters.is_empty() => Err(unclear("there are no rows below the header")),
                ([], _) => Err(unclear(format!("no row is left after {}", filters.join(" ")))),
                _ => Ok(Self(tables)),
            }
        };
        examine().map_err(|error| error.in_file(first))
    }

    /// Each set of headers, with its rows.
    pub fn tables(&self) -> &[LabTable] {
        &self.0
    }

    /// Every sample, as it was recorded.
    pub fn register(&self) -> Register {
        samples::register(&self.0)
    }

    /// The results that can be used, and the rows that cannot, each with its reason.
    ///
    /// # Errors
    /// As for [`LabTable::usable`].
    pub fn usable(&self) -> Result<Usable> {
        reading::certainly_usable(&self.0)
    }

    /// What each column was taken for, one table after another.
    pub fn columns(&self) -> Vec<ColumnUse> {
        self.0.iter().flat_map(LabTable::columns).collect()
    }

    /// What was assumed in reading them.
    pub fn notes(&self) -> Vec<String> {
        reading::notes(&self.0)
    }

    /// The first file's.
    pub(crate) fn name(&self) -> &str {
        &self.0[0].name
    }

    /// The tables as a list of recipes.
    pub(crate) fn recipes(&self) -> Result<Revisions> {
        let mut recipes = Revisions::default();
        self.0.iter().try_for_each(|table| table.add_recipes_to(&mut recipes)).map(|()| recipes)
    }

    /// The tables, unless they have questions.
    pub(crate) fn certain(self) -> Result<Self> {
        let (questions, first) = (self.questions(), &self.0[0]);
        // The options are those of the table that the recipes belong to.
        let cause =
            "in a list of recipes, answer by heading the column with the name that is asked for";
        match first.context.purpose {
            _ if questions.is_empty() => Ok(self),
            Purpose::Recipes
                if questions.iter().any(|question| question.text.contains("column")) =>
            {
                Err(refusal(&questions).because(cause).in_file(&first.name))
            }
            _ => Err(refusal(&questions).in_file(&first.name)),
        }
    }

    /// The one table that they are, for what repeats its columns.
    pub(crate) fn only(mut self) -> Result<LabTable> {
        let message = "the tables have different columns; take them one at a time";
        self.0.pop().filter(|_| self.0.is_empty()).ok_or_else(|| unclear(message))
    }

    fn has(&self, roles: &[Role]) -> bool {
        self.0.iter().any(|table| table.mapping.has_any(roles))
    }

    /// Those of each table, and then what none of them has.
    fn questions(&self) -> Vec<Question> {
        let (mut questions, mut offset) = (Vec::new(), 0);
        for table in &self.0 {
            let lacks_masses = !self.has(&[Role::Mass(Cement)]) && table.context.recipes.is_empty();
            let wants_masses =
                !matches!(table.context.purpose, Purpose::Control | Purpose::Records);
            let missing = table.missing_masses().filter(|_| {
                !table.masses.is_empty() || lacks_masses && wants_masses && offset == 0
            });
            for mut question in table.mapping.questions.iter().cloned().chain(missing) {
                question.columns.iter_mut().for_each(|column| *column += offset);
                if self.0.len() > 1 {
                    question.text = format!("in {}, {}", table.grid.parts[0].name(), question.text);
                }
                questions.push(question);
            }
            offset += table.mapping.columns.len();
        }
        let first = &self.0[0];
        let mut lacks = |what: &str, name: &str| {
            let answer = first.options.wording.option("column", &format!("HEADER={name}"));
            questions.push(first.question(
                &format!("no column gives {what}; if one does, name it: {answer}"),
                &[],
                Vec::new(),
            ));
        };
        if !first.context.recipes.is_empty()
            && first.context.purpose != Purpose::Records
            && !self.has(&[Role::Code])
        {
            lacks("the codes of the recipes", "mix");
        }
        match first.context.purpose {
            Purpose::Control if !self.has(&[Role::Strength]) => lacks("the strength", "strength"),
            Purpose::Results if !self.0.iter().any(LabTable::has_tests) => {
                lacks("the strength", "strength")
            }
            _ => {}
        }
        let mut shapes = self.0.iter().filter_map(|table| Some((table.specimen?, &table.name)));
        if let Some((shape, one)) = shapes.next()
            && let Some((_, other)) = shapes.find(|(own, _)| *own != shape)
        {
            questions.push(first.question(
                &format!("{one} is of {shape}s and {other} is not; read them apart"),
                &[],
                Vec::new(),
            ));
        }
        questions
    }
}

impl Reading {
    /// How some files are read, and what is open. A register with classes and no masses is one for control.
    pub(crate) fn of_files(
        files: &[(&str, &[u8])],
        options: &TableOptions,
        context: &Context,
    ) -> Result<Self> {
        let tables = LabTables::examine(files, options, context);
        let is_of_concrete = tables
            .as_ref()
            .is_ok_and(|tables| tables.has(&[Role::Mass(Water), Role::Code, Role::Class]));
        if let ([(name, bytes)], false) = (files, is_of_concrete)
            && let Some(tests) = MaterialTest::all_in(name, bytes)?
        {
            let is_certified = tests.iter().any(|test| test.certificate.is_some());
            let kind = if is_certified { TableKind::Certificates } else { TableKind::Gradings };
            return Ok(Self {
                source: (*name).to_owned(),
                kind,
                rows: tests.len(),
                ..Self::default()
            });
        }
        let tables = tables?;
        Ok(Self::of(&tables.0, tables.questions()))
    }
}

/// The rows of files and sheets, gathered under the fingerprints of their headers.
fn layouts_in(
    files: &[(&str, &[u8])],
    options: &TableOptions,
) -> Result<IndexMap<String, (Grid, Heading)>> {
    let mut layouts: IndexMap<String, (Grid, Heading)> = IndexMap::new();
    for &(name, bytes) in files {
        let mut add = || {
            let grids = Grid::from_bytes(name, bytes, options.sheet.as_deref(), &header_score)?;
            let headings: Vec<Heading> =
                grids.iter().map(|grid| Heading::find(grid, options)).collect::<Result<_>>()?;
            let fingerprints =
                Vec::from_iter(headings.iter().map(|heading| fingerprint(&heading.titles)));
            if options.sheet.is_none() && fingerprints.iter().any(|own| *own != fingerprints[0]) {
                let [one, all] =
                    ["NAME", ALL_SHEETS].map(|value| options.wording.option("sheet", value));
                return Err(several_sheets(
                    &grids,
                    &format!("choose one with {one}, or read them together with {all}"),
                ));
            }
            for ((grid, heading), fingerprint) in grids.into_iter().zip(headings).zip(fingerprints)
            {
                match layouts.entry(fingerprint) {
                    Entry::Occupied(mut same) => {
                        same.get_mut().0.append(&grid, heading.first_data_row)?
                    }
                    Entry::Vacant(place) => _ = place.insert((grid, heading)),
                }
            }
            Ok(())
        };
        add().map_err(|error| error.in_file(name))?;
    }
    Ok(layouts)
}

impl LabTable {
    /// The filters come before the columns are judged, so that rows that are not wanted raise no question.
    fn settled(
        grid: Grid,
        heading: Heading,
        offset: Option<usize>,
        options: TableOptions,
        context: &Context,
    ) -> Result<Self> {
        let mut table = Self {
            name: grid.parts[0].file.clone(),
            mapping: Mapping::by_headers(&grid, heading, offset, &options, context)?,
            grid,
            options,
            context: context.clone(),
            kept: Vec::new(),
            ages_wanted: Vec::new(),
            dates: None,
            specimen: None,
            conditions: HashMap::new(),
            masses: Vec::new(),
            moisture: Vec::new(),
        };
        table.find_rows()?;
        let all_rows = table.kept.clone();
        for text in table.options.filters.clone() {
            table.filter_rows(Condition::read(&text)?, &all_rows)?;
        }
        table.mapping.judge(&table.grid, &table.kept, &table.options, context);
        if !table.options.filters.is_empty() {
            let (filters, out) =
                (table.options.filters.join(" and "), all_rows.len() - table.kept.len());
            let note = format!(
                "Only rows where {filters} count, which leaves out {out} of {}.",
                all_rows.len()
            );
            table.mapping.notes.insert(0, note);
        }
        let tests = table.kept.len() * table.mapping.tests.len();
        ensure_at_most("rows, counted once for each age", tests, MOST_TESTS)?;
        let columns = table.mapping.columns.iter().enumerate();
        table.masses.extend(columns.filter_map(|(at, column)| {
            if let Role::Mass(of) = column.role { Some((at, of)) } else { None }
        }));
        table.settle_dates(&all_rows);
        table.settle_specimens();
        table.filter_by_age();
        table.settle_water()?;
        Ok(table)
    }

    /// Asks for the masses that a mix cannot do without, if it lacks any.
    fn missing_masses(&self) -> Option<Question> {
        let (mapping, wording) = (&self.mapping, self.options.wording);
        let has_ratio = mapping.has_any(&[Role::WaterBinder, Role::WaterCement]);
        let lacks = |of| !(mapping.has(Role::Mass(of)) || of == Water && has_ratio);
        if !(lacks(Cement)
            || lacks(Water)
            || self.context.needs_aggregate && !mapping.has_aggregate())
        {
            return None;
        }
        let missing =
            [Cement, Water, FineAggregate, CoarseAggregate].into_iter().filter(|&of| lacks(of));
        let missing = Vec::from_iter(missing.map(|of| of.name()));
        let (titles, answer) = (
            mapping.titles(&mapping.such_that(|_| true)),
            wording.option("column", &format!("HEADER={}", missing[0])),
        );
        let mut text = format!(
            "no column gives the mass of {}; the columns are {titles}. If one does, name it: {answer}",
            missing.join(", ")
        );
        if mapping.has(Role::Code) && self.context.purpose != Purpose::Recipes {
            text += &format!(
                ". Or give each code's masses with {}",
                wording.option("recipes", "TABLE")
            );
        }
        Some(self.question(&text, &[], Vec::new()))
    }
}
