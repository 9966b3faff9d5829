//! Facts on their way into a book or out of it.

use super::facts::{Analysis, Decision, Laboratory, Layout, MaterialVersion, Recipe};
use super::materials::stated;
use super::register::in_order;
use super::store::Store;
use crate::concrete::Kind;
use crate::error::{Error, ErrorKind, Result};
use crate::lab::{
    Answers, Context, LabTable, LabTables, MaterialTest, NO_STRENGTH, Purpose, TableKind,
    TableOptions,
};
use crate::record::{
    LeftOut, MaterialRecord, NamedMass, Records, Register, Revision, SampleRecord,
};
use crate::text::{fold, unknown};

/// What some tables hold, or a whole book.
#[derive(Default)]
pub struct Contents {
    /// The files that it is from.
    pub(super) sources: Vec<String>,
    pub(super) laboratories: Vec<Laboratory>,
    pub(super) materials: Vec<MaterialVersion>,
    pub(super) analyses: Vec<Analysis>,
    pub(super) recipes: Vec<Recipe>,
    /// By table. Two rows of one table are never one sample.
    pub(super) samples: Vec<Vec<SampleRecord>>,
    pub(super) decisions: Vec<Decision>,
    pub(super) layouts: Vec<Layout>,
    pub(super) left_out: Vec<LeftOut>,
    pub(super) notes: Vec<String>,
}

impl Contents {
    pub(super) fn of(store: &Store) -> Result<Self> {
        Ok(Self {
            laboratories: store.all()?,
            materials: store.all()?,
            analyses: store.all()?,
            recipes: store.all()?,
            samples: vec![in_order(store.all()?)],
            decisions: store.all()?,
            layouts: store.all()?,
            ..Self::default()
        })
    }

    /// Reads each file as what its columns say it is.
    pub fn read(files: &[(&str, &[u8])], options: &TableOptions, context: Context) -> Result<Self> {
        let context = Context { purpose: Purpose::Records, ..context };
        let (mut contents, mut of_concrete) = (Self::default(), Vec::new());
        for &(name, bytes) in files {
            let short = std::path::Path::new(name).file_name().unwrap_or_default();
            contents.sources.push(short.to_string_lossy().into_owned());
            if contents.read_export(name, bytes).map_err(|error| error.in_file(name))? {
                continue;
            }
            match MaterialTest::all_in(name, bytes)? {
                Some(tests) => {
                    let read = tests.into_iter().map(|test| analysis(test, &context));
                    let read = read.collect::<Result<Vec<_>>>();
                    contents.analyses.extend(read.map_err(|error| error.in_file(name))?);
                }
                None => of_concrete.push((name, bytes)),
            }
        }
        if !of_concrete.is_empty() {
            let tables = LabTables::examine(&of_concrete, options, &context)?.certain()?;
            tables.tables().iter().try_for_each(|table| contents.take_table(table))?;
            contents.notes = tables.notes();
        }
        Ok(contents)
    }

    /// Samples and recipes that a program has in hand.
    pub fn of_register(mut register: Register) -> Self {
        let mut contents = Self { sources: vec![register.source.clone()], ..Self::default() };
        register.revisions.iter().for_each(|revision| contents.take_revision(revision));
        register.revisions = Default::default();
        contents.take_samples(register, false);
        contents
    }

    fn take_table(&mut self, table: &LabTable) -> Result<()> {
        let (headers, answers) = (table.fingerprint(), table.answers());
        self.layouts.extend((answers != Answers::default()).then_some(Layout { headers, answers }));
        if table.kind() == TableKind::Recipes {
            let mut revisions = Default::default();
            table.add_recipes_to(&mut revisions)?;
            revisions.iter().for_each(|revision| self.take_revision(revision));
            return Ok(());
        }
        let register = table.register();
        let says_something = |sample: &crate::record::Observation| {
            !sample.tests.is_empty()
                || sample.fresh.is_measured()
                || (sample.ticket.is_some() || sample.date.is_some())
                    && (sample.code.is_some() || !sample.masses.is_empty())
        };
        if !register.observations.iter().any(says_something) {
            let message = "no row is a sample, a result, a load or a recipe; `mixwright table` shows how it is read";
            return Err(Error::new(ErrorKind::Invalid, message).in_file(table.name()));
        }
        self.take_samples(register, table.kind() == TableKind::Weights);
        Ok(())
    }

    fn take_revision(&mut self, revision: &Revision) {
        revision.masses.iter().for_each(|mass| self.take_material(mass));
        let masses = revision.masses.iter().map(|mass| (mass.id().to_owned(), mass.kg));
        let owned = |text: &Option<std::sync::Arc<str>>| text.as_deref().map(str::to_owned);
        self.recipes.push(Recipe {
            code: revision.code.clone(),
            from: revision.from,
            recipe: masses.chain(revision.admixtures.iter().cloned()).collect(),
            class: owned(&revision.class),
            exposure: owned(&revision.exposure),
            consistency: revision.consistency,
            family: owned(&revision.family),
            volume: revision.volume,
            ..Recipe::default()
        });
    }

    /// The plant's own materials come from its file.
    fn take_material(&mut self, mass: &NamedMass) {
        if mass.name.is_some() && self.materials.iter().all(|known| known.id != mass.id()) {
            let was = MaterialRecord { certificate: None, ..mass.into() };
            self.materials.extend((mass.makeup.is_none()).then(|| MaterialVersion {
                id: mass.id().to_owned(),
                from: None,
                was,
            }));
        }
    }

    fn take_samples(&mut self, mut register: Register, are_loads: bool) {
        // One week is too little to tell a mistyped year by. The whole book does that.
        for (line, date) in std::mem::take(&mut register.stray_dates) {
            let mut undated = register.observations.iter_mut().filter(|each| each.date.is_none());
            undated
                .find(|each| each.line == line)
                .into_iter()
                .for_each(|each| each.date = Some(date));
        }
        register.materials.iter().for_each(|mass| self.take_material(mass));
        self.left_out
            .extend(register.unread.iter().filter(|row| row.reason != NO_STRENGTH).cloned());
        let mut samples = Records::from(&register).samples;
        for (sample, row) in samples.iter_mut().zip(&register.observations) {
            sample.batched = (are_loads || sample.volume.is_some()) && sample.masses.is_some();
            // A spreadsheet may save a whole number with a point.
            let whole = sample
                .ticket
                .as_deref()
                .and_then(|own| own.strip_suffix(".0")?.parse::<u64>().ok());
            sample.ticket = whole.map(|number| number.to_string()).or(sample.ticket.take());
            // Its flaw says what the air was.
            sample
                .fresh
                .iter_mut()
                .for_each(|fresh| fresh.air = fresh.air.filter(|air| (0.0..=15.0).contains(air)));
            self.left_out.extend(row.flaw.as_ref().map(|flaw| {
                register.left_out(
                    row,
                    None,
                    format!("{flaw}; it is in the book, and in no calibration"),
                )
            }));
        }
        let Register { specimen, units, entrainer, .. } = register;
        self.laboratories.push(Laboratory { specimen, units, entrainer });
        self.samples.push(samples);
    }
}

fn analysis(test: MaterialTest, context: &Context) -> Result<Analysis> {
    let MaterialTest { line, material: name, date, certificate, passing } = test;
    let suits =
        |kind: Kind| if certificate.is_some() { kind == Kind::Cement } else { kind.is_aggregate() };
    let stock = || context.materials.iter().filter(|material| suits(material.kind));
    let named = stock().find(|material| material.names().any(|own| fold(own) == fold(&name)));
    let Some(material) = named.or_else(|| certificate.and(context.cement_called(&name))) else {
        let ids = Vec::from_iter(stock().map(|material| &material.id));
        return Err(Error::new(ErrorKind::Invalid, unknown("material", &name, &ids)).on_line(line));
    };
    let (id, stated) = (material.id.clone(), stated(material));
    Ok(Analysis { id, date: Some(date), certificate, passing, stated })
}
