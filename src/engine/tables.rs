//! From a table, its plant and its recipes to a model or a judgement, the same for every interface.

use std::borrow::Cow;
use std::path::PathBuf;

use crate::book::{Book, Contents};
use crate::concrete::Ingredient::{CoarseAggregate, FineAggregate};
use crate::concrete::{MATURE_AGE, Material, TestResult};
use crate::control::{Control, ControlOptions, PlantFacts};
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::lab::{
    Context, LARGEST_TABLE, LabTable, LabTables, Purpose, Reading, TableOptions, Usable,
};
use crate::model::train::{Progress, train_while};
use crate::model::train::{Trained, Training, train};
use crate::model::{Calibrated, Evaluation, Model};
use crate::record::{Records, Register};
use crate::spec::Document;
use crate::text::read_bytes;

/// A CSV file or a workbook, or the records that stand for one.
#[derive(Clone, Debug)]
pub enum TableFile {
    /// On disk.
    Path(PathBuf),
    /// In memory.
    Bytes {
        /// What messages call it.
        name: String,
        /// The whole file.
        bytes: Vec<u8>,
    },
    /// Samples and results as data.
    Records(Records),
    /// The plant's book.
    Book,
}

/// A laboratory table for a [`Request`](crate::Request), with all that helps to read it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TableSource {
    /// The table.
    pub table: TableFile,
    /// More tables that are read as one register with it.
    pub more: Vec<TableFile>,
    /// What the table leaves open.
    pub options: TableOptions,
    /// A spec whose materials the table may name by their ids, codes or names.
    pub plant: Option<Document>,
    /// A table with the masses of each mix code.
    pub recipes: Option<TableFile>,
}

impl TableFile {
    /// Its name, if that is a spec's.
    pub(super) fn plant_name(&self) -> Option<&std::path::Path> {
        let name = match self {
            Self::Path(path) => path.as_path(),
            Self::Bytes { name, .. } => name.as_ref(),
            Self::Records(_) | Self::Book => return None,
        };
        crate::standards::Standard::is_file(&name.to_string_lossy()).then_some(name)
    }
    /// Its name and its bytes.
    fn load(&self) -> Result<(Cow<'_, str>, Cow<'_, [u8]>)> {
        match self {
            Self::Path(path) => {
                Ok((path.to_string_lossy(), read_bytes(path, LARGEST_TABLE as u64)?.into()))
            }
            Self::Bytes { name, bytes } => Ok((name.into(), bytes.into())),
            Self::Records(_) => Err(Error::invalid("records", "this command needs a table")),
            Self::Book => Err(Error::invalid("table", "this command needs a table")),
        }
    }
}

impl TableSource {
    /// A table alone.
    pub fn new(table: TableFile) -> Self {
        Self {
            table,
            more: Vec::new(),
            options: TableOptions::default(),
            plant: None,
            recipes: None,
        }
    }
}

/// The work of the commands, which programs ask for by a [`Request`](crate::Request).
#[doc(hidden)]
impl TableSource {
    pub(super) fn files(&self) -> Vec<PathBuf> {
        let tables = [&self.table].into_iter().chain(&self.more).chain(&self.recipes);
        let tables = tables.filter_map(|table| match table {
            TableFile::Path(path) => Some(path.clone()),
            _ => None,
        });
        tables.chain(self.plant.iter().flat_map(Document::files)).collect()
    }

    /// How each column is read, every open question, and the rows that a fit would leave out.
    pub fn reading(&self) -> Result<Reading> {
        self.reading_for(Purpose::Results)
    }

    pub(super) fn reading_for(&self, purpose: Purpose) -> Result<Reading> {
        let Some(register) = self.records()? else {
            return self.read_with(Reading::of_files, purpose, false);
        };
        let Usable { source, results, fresh, mixes, left_out, notes, .. } = register.usable();
        let (rows, specimen) = (register.observations.len(), register.specimen);
        let (results, fresh, mixes) = (results.len(), fresh.len(), mixes.len());
        let counts = Reading { rows, results, fresh, mixes, ..Reading::default() };
        Ok(Reading { source, specimen, left_out, notes, ..counts })
    }

    /// The table's mixes, for `model` to [predict](Model::predict_table).
    pub fn mixes(&self, model: &Model) -> Result<LabTable> {
        self.examine(Purpose::Mixes, model.needs_aggregate())?.certain()?.only()
    }

    /// Adapts a model to the table's results.
    pub fn calibrate(&self, model: &Model, training: &Training) -> Result<Calibrated> {
        let calibrated = model.calibrate(self.results(model.needs_aggregate())?, training)?;
        Ok(calibrated.at_plant(&self.materials()?))
    }

    /// Fits a model to the table's results. `progress` gets the share that is done.
    pub fn train(&self, training: &Training, progress: &(dyn Fn(f64) + Sync)) -> Result<Trained> {
        train(self.strengths(false)?, training, progress)
    }

    pub(super) fn train_while(
        &self,
        training: &Training,
        progress: Progress<'_>,
    ) -> Result<Trained> {
        train_while(self.strengths(false)?, training, progress)
    }

    /// A model's errors on the table's results.
    pub fn evaluate(&self, model: &Model) -> Result<Evaluation> {
        Ok(model.evaluate(self.strengths(model.needs_aggregate())?))
    }

    /// The conformity and the drift of the table's results.
    pub fn control(&self, options: &ControlOptions) -> Result<Control> {
        let (register, columns, notes, name) = match self.records()? {
            Some(register) => {
                let (notes, name) = (register.notes_on_book(), register.source.clone());
                (register, Vec::new(), notes, name)
            }
            None => {
                let table = self.examine(Purpose::Control, false)?.certain()?;
                (table.register(), table.columns(), table.notes(), table.name().to_owned())
            }
        };
        let mut options = options.clone();
        // A table that is all of one age is of its classes' age.
        options.class_age = options.class_age.or(self.options.age.filter(|&age| age > MATURE_AGE));
        let mut spec = self.plant.as_ref().map(Document::spec).transpose()?.unwrap_or_default();
        spec.concrete.standard = options.standard.clone().or(spec.concrete.standard);
        let approved = |code: &str| {
            let mut job = self.plant.clone().filter(|_| register.is_book)?;
            job.set("recipe", code.into()).and_then(|()| job.job()).ok()
        };
        let plant = PlantFacts { spec: &spec, materials: &self.materials()?, approved: &approved };
        let control = Control::at_plant(&register, &options, &plant);
        let mut control = control.map_err(|error| error.in_file(name))?;
        control.notes.splice(..0, notes);
        (control.columns, control.currency) = (columns, spec.currency);
        Ok(control)
    }

    fn results(&self, needs_aggregate: bool) -> Result<Usable> {
        let Some(register) = self.records()? else {
            return self.examine(Purpose::Results, needs_aggregate)?.certain()?.usable();
        };
        let mut usable = register.usable();
        usable.notes.extend(register.notes_on_book());
        let key = if register.is_book { "book" } else { "records" };
        let why = usable
            .left_out
            .first()
            .map(|row| format!("; of {}, {}", row.place().replace("line", "sample"), row.reason));
        let is_usable = !usable.results.is_empty() || !usable.fresh.is_empty();
        ensure!(is_usable, key, "no sample can be used{}", why.unwrap_or_default());
        let aggregate = |result: &TestResult| result.mix.total(&[FineAggregate, CoarseAggregate]);
        let most = usable.results.iter().map(aggregate).reduce(f64::max);
        ensure!(!needs_aggregate || most != Some(0.0), key, "the model needs the aggregate");
        Ok(usable)
    }

    /// Whether a plant stands in place of its table.
    pub fn is_of_book(&self) -> bool {
        self.table.plant_name().is_some()
    }

    pub(super) fn book(&self) -> Option<Book> {
        self.plant.as_ref()?.book().map(Book::reopened)
    }

    /// What its tables or records hold, to go into the plant's book.
    pub(super) fn contents(&self) -> Result<Contents> {
        ensure!(self.recipes.is_none(), "recipes", "add the recipes as one more table");
        ensure!(self.options.keep.is_empty(), "keep", "in a book, `book keep` decides this");
        if let TableFile::Records(records) = &self.table {
            let register = records.at_plant(&self.materials()?);
            return register.map(Contents::of_register).map_err(|error| error.under("records"));
        }
        let read = |files: &[(&str, &[u8])], options: &_, context: &Context| {
            Contents::read(files, options, context.clone())
        };
        self.read_with(read, Purpose::Records, false)
    }

    /// The register, if it was given as records or as a book, and not as a table.
    fn records(&self) -> Result<Option<Register>> {
        let records = match &self.table {
            TableFile::Records(records) => records,
            TableFile::Book => {
                let missing = "give a table, `records`, or a plant with a `book`";
                let book = self.book().ok_or_else(|| Error::invalid("table", missing))?;
                let TableOptions { filters, keep, .. } = &self.options;
                let is_whole = filters.is_empty()
                    && keep.is_empty()
                    && self.more.is_empty()
                    && self.recipes.is_none();
                ensure!(
                    is_whole,
                    "book",
                    "it is read alone and whole; `book void` and `book keep` decide what counts, and `control` takes `from` and `until`"
                );
                let register = book.register()?;
                return Ok(Some(Register {
                    specimen: register.specimen.or(self.options.specimen),
                    ..register
                }));
            }
            _ => return Ok(None),
        };
        let register =
            records.at_plant(&self.materials()?).map_err(|error| error.under("records"))?;
        Ok(Some(Register { keep: self.options.keep.clone(), ..register }))
    }

    pub(super) fn materials(&self) -> Result<Vec<Material>> {
        let plant = self.plant.as_ref().map(Document::plant).transpose()?;
        Ok(plant.map(|plant| plant.materials).unwrap_or_default())
    }

    fn strengths(&self, needs_aggregate: bool) -> Result<Usable> {
        let usable = self.results(needs_aggregate)?;
        if usable.results.is_empty() {
            let message = "no row has a strength; tests of fresh concrete alone can only calibrate";
            return Err(Error::new(ErrorKind::Invalid, message).in_file(&usable.source));
        }
        Ok(usable)
    }

    fn examine(&self, purpose: Purpose, needs_aggregate: bool) -> Result<LabTables> {
        self.read_with(LabTables::examine, purpose, needs_aggregate)
    }

    fn read_with<T>(
        &self,
        read: impl Fn(&[(&str, &[u8])], &TableOptions, &Context) -> Result<T>,
        purpose: Purpose,
        needs_aggregate: bool,
    ) -> Result<T> {
        let materials = self.materials()?;
        let answers = self.book().map(|book| book.answers()).transpose()?.unwrap_or_default();
        let mut context = Context {
            purpose: Purpose::Recipes,
            needs_aggregate,
            materials,
            answers,
            ..Context::default()
        };
        if let Some(file) = &self.recipes {
            let (name, bytes) = file.load()?;
            let list =
                LabTables::examine(&[(&name, &bytes)], &self.options.for_recipes(), &context)?;
            context.recipes = list.certain()?.recipes()?;
        }
        let tables = [&self.table].into_iter().chain(&self.more);
        let loaded: Vec<_> = tables.map(TableFile::load).collect::<Result<_>>()?;
        let files = Vec::from_iter(loaded.iter().map(|(name, bytes)| (&**name, &**bytes)));
        read(&files, &self.options, &Context { purpose, ..context })
    }
}
