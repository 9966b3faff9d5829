//! From a table, its plant and its recipes to a model or a judgement, the same for every interface.

use std::borrow::Cow;
use std::path::PathBuf;

use crate::concrete::MATURE_AGE;
use crate::control::{Control, ControlOptions, PlantFacts};
use crate::error::{Error, ErrorKind, Result};
use crate::lab::{Context, LARGEST_TABLE, LabTable, Purpose, Reading, TableOptions, Usable};
use crate::model::train::{Trained, Training, train};
use crate::model::{Calibrated, Evaluation, Model};
use crate::spec::Document;
use crate::text::read_bytes;

/// A CSV file or a workbook.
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
}

/// A laboratory table, with all that helps to read it.
///
/// ```
/// use mixwright::{Model, TableFile, TableSource, Training};
///
/// let trials = TableSource::new(TableFile::Path("examples/trial-batches.csv".into()));
/// let calibrated = trials.calibrate(&Model::builtin(), &Training::default())?;
/// assert_eq!(calibrated.model.name(), "plant");
/// # Ok::<(), mixwright::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TableSource {
    /// The table.
    pub table: TableFile,
    /// What the table leaves open.
    pub options: TableOptions,
    /// A spec whose materials the table may name by their ids, codes or names.
    pub plant: Option<Document>,
    /// A table with the masses of each mix code.
    pub recipes: Option<TableFile>,
}

impl TableFile {
    fn examine(&self, options: &TableOptions, context: Context) -> Result<LabTable> {
        let (name, bytes) = match self {
            Self::Path(path) => {
                (path.to_string_lossy(), read_bytes(path, LARGEST_TABLE as u64)?.into())
            }
            Self::Bytes { name, bytes } => (name.into(), Cow::from(bytes)),
        };
        LabTable::examine(&name, &bytes, options, context)
    }
}

impl TableSource {
    /// A table alone.
    pub fn new(table: TableFile) -> Self {
        Self { table, options: TableOptions::default(), plant: None, recipes: None }
    }

    /// The files that it reads, which a result must not be written over.
    pub fn files(&self) -> Vec<PathBuf> {
        let tables =
            [Some(&self.table), self.recipes.as_ref()].into_iter().filter_map(
                |table| match table? {
                    TableFile::Path(path) => Some(path.clone()),
                    TableFile::Bytes { .. } => None,
                },
            );
        tables.chain(self.plant.iter().flat_map(Document::files)).collect()
    }

    /// How each column is read, every open question, and the rows that a fit would leave out.
    ///
    /// # Errors
    /// A file cannot be read, or holds no table. A question is no error.
    pub fn reading(&self) -> Result<Reading> {
        self.examine(Purpose::Results, false)?.reading()
    }

    /// The table's mixes, for `model` to [predict](Model::predict_table).
    ///
    /// # Errors
    /// A file cannot be read, or it is not certain what a column holds.
    pub fn mixes(&self, model: &Model) -> Result<LabTable> {
        self.examine(Purpose::Mixes, model.needs_aggregate())?.certain()
    }

    /// Adapts a model to the table's results.
    ///
    /// # Errors
    /// As for [`mixes`](Self::mixes) and [`Model::calibrate`].
    pub fn calibrate(&self, model: &Model, training: &Training) -> Result<Calibrated> {
        model.calibrate(self.results(model.needs_aggregate())?, training)
    }

    /// Fits a model to the table's results. `progress` gets the share that is done.
    ///
    /// # Errors
    /// As for [`mixes`](Self::mixes) and [`train`].
    pub fn train(&self, training: &Training, progress: &(dyn Fn(f64) + Sync)) -> Result<Trained> {
        train(self.strengths(false)?, training, progress)
    }

    /// A model's errors on the table's results.
    ///
    /// # Errors
    /// As for [`mixes`](Self::mixes), or the table has no strength.
    pub fn evaluate(&self, model: &Model) -> Result<Evaluation> {
        Ok(model.evaluate(self.strengths(model.needs_aggregate())?))
    }

    /// The conformity and the drift of the table's results.
    ///
    /// # Errors
    /// As for [`mixes`](Self::mixes) and [`Control::new`].
    pub fn control(&self, options: &ControlOptions) -> Result<Control> {
        let table = self.examine(Purpose::Control, false)?.certain()?;
        let mut options = options.clone();
        // A table that is all of one age is of its classes' age.
        options.class_age = options.class_age.or(self.options.age.filter(|&age| age > MATURE_AGE));
        let mut spec = self.plant.as_ref().map(Document::spec).transpose()?.unwrap_or_default();
        spec.concrete.standard = options.standard.clone().or(spec.concrete.standard);
        let volume_of = |code: &str| table.recipe_called(code)?.volume;
        let plant = PlantFacts { spec: &spec, materials: table.plant(), volume_of: &volume_of };
        let control = Control::at_plant(&table.register(), &options, &plant);
        let mut control = control.map_err(|error| error.in_file(table.name()))?;
        control.notes.splice(..0, table.notes());
        (control.columns, control.currency) = (table.columns(), spec.currency);
        Ok(control)
    }

    fn results(&self, needs_aggregate: bool) -> Result<Usable> {
        self.examine(Purpose::Results, needs_aggregate)?.certain()?.usable()
    }

    fn strengths(&self, needs_aggregate: bool) -> Result<Usable> {
        let usable = self.results(needs_aggregate)?;
        if usable.results.is_empty() {
            let message = "no row has a strength; tests of fresh concrete alone can only calibrate";
            return Err(Error::new(ErrorKind::Invalid, message).in_file(&usable.source));
        }
        Ok(usable)
    }

    fn examine(&self, purpose: Purpose, needs_aggregate: bool) -> Result<LabTable> {
        let plant = self.plant.as_ref().map(Document::plant).transpose()?;
        let materials = plant.map(|plant| plant.materials).unwrap_or_default();
        let mut context =
            Context { purpose: Purpose::Recipes, needs_aggregate, materials, recipes: None };
        if let Some(file) = &self.recipes {
            let list = file.examine(&self.options.for_recipes(), context.clone())?.certain()?;
            context.recipes = Some(list.recipes()?);
        }
        self.table.examine(&self.options, Context { purpose, ..context })
    }
}
