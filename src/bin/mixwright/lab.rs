//! `train`, `calibrate`, `predict`, `evaluate`, `control` and `model`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use mixwright::control::ControlOptions;
use mixwright::model::Method;
use mixwright::{Document, Model, Report, TableFile, TableOptions, TableSource, Training};

use crate::Ending;
use crate::output::{Format, Output};
use crate::{files, progress};

const REPORTS: [Format; 3] = [Format::Table, Format::Json, Format::Html];
/// A table or a page is laid out in memory, at over a kilobyte a row.
const MOST_ROWS_SHOWN: usize = 250_000;

#[derive(Args)]
struct TableArguments {
    /// A table of mixes: CSV, TSV, XLSX, XLS or ODS
    table: PathBuf,
    #[command(flatten)]
    options: TableOptions,
    /// A spec whose materials the table may name by their ids, codes or names
    #[arg(long, value_name = "SPEC", help_heading = "Reading the table")]
    plant: Option<PathBuf>,
    /// A table with the masses of each mix code, for results that have only codes
    #[arg(long, value_name = "TABLE", help_heading = "Reading the table")]
    recipes: Option<PathBuf>,
}

#[derive(Args)]
pub struct ControlArguments {
    #[command(flatten)]
    options: ControlOptions,
    #[command(flatten)]
    table: TableArguments,
}

#[derive(Args)]
pub struct UseArguments {
    /// builtin, bolomey, feret, ziolkowski-2019, or a model file
    #[arg(long, default_value = "builtin", value_name = "NAME_OR_FILE")]
    model: PathBuf,
    #[command(flatten)]
    table: TableArguments,
}

#[derive(Args)]
struct FitArguments {
    /// The model's name [default: that of its file]
    #[arg(long)]
    name: Option<String>,
    /// Where the results come from [default: the table's name]
    #[arg(long, value_name = "TEXT")]
    data: Option<String>,
    /// Who must be credited for them
    #[arg(long, value_name = "TEXT")]
    credit: Option<String>,
    /// The strength class of the cement in the results: 32.5, 42.5 or 52.5 [default: the table's, or 42.5]
    #[arg(long, value_name = "CLASS")]
    cement_class: Option<f64>,
    #[command(flatten)]
    table: TableArguments,
}

#[derive(Args)]
pub struct TrainArguments {
    /// monotone, or a paper's procedure: 2019, mlm1 to mlm5, or 2023 for all five depths
    #[arg(long, default_value = "monotone")]
    method: Method,
    /// The same results and seed give the same model
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    fit: FitArguments,
}

#[derive(Args)]
pub struct CalibrateArguments {
    /// The model to adapt
    #[arg(long, default_value = "builtin", value_name = "NAME_OR_FILE")]
    model: PathBuf,
    #[command(flatten)]
    fit: FitArguments,
}

/// The table with its plant and its recipes, none of which the output may replace, nor `others`.
fn source(arguments: &TableArguments, others: &[PathBuf], output: &Output) -> Result<TableSource> {
    let mut source = TableSource::new(TableFile::Path(arguments.table.clone()));
    source.options = arguments.options.clone();
    source.plant = arguments.plant.as_ref().map(Document::read).transpose()?;
    source.recipes = arguments.recipes.clone().map(TableFile::Path);
    output.spare(&[&source.files(), others].concat())?;
    Ok(source)
}

/// The model file to write, and how to describe the model. The report goes to standard output.
fn destination<'a>(arguments: &FitArguments, output: &'a Output) -> Result<(&'a Path, Training)> {
    let file = output.file.as_deref().context("name the model file to write: -o MODEL.json")?;
    let mut training = Training::default();
    let stem = file.file_stem().map(|stem| stem.to_string_lossy().into_owned());
    training.name = arguments.name.clone().or(stem).unwrap_or(training.name);
    (training.data, training.credit) = (arguments.data.clone(), arguments.credit.clone());
    training.cement_class = arguments.cement_class;
    Ok((file, training))
}

fn save(model: &Model, file: &Path) -> Result<()> {
    files::write_file(file, |out| Ok(out.write_all(model.to_json().as_bytes())?))
}

pub fn train(arguments: &TrainArguments, output: &Output) -> Result<Ending> {
    let (file, mut training) = destination(&arguments.fit, output)?;
    let screen = output.on_screen();
    let format = screen.format(&REPORTS)?;
    (training.method, training.seed) = (arguments.method, arguments.seed);
    let table = source(&arguments.fit.table, &[], output)?;
    let trained = table.train(&training, &progress::by_share("Training"))?;
    save(&trained.model, file)?;
    screen.write_result(format, &trained).map(|()| Ending::Done)
}

pub fn calibrate(arguments: &CalibrateArguments, output: &Output) -> Result<Ending> {
    let (file, training) = destination(&arguments.fit, output)?;
    let screen = output.on_screen();
    let format = screen.format(&REPORTS)?;
    let base = Model::load(&arguments.model)?;
    let table = source(&arguments.fit.table, std::slice::from_ref(&arguments.model), output)?;
    let calibrated = table.calibrate(&base, &training)?;
    save(&calibrated.model, file)?;
    screen.write_result(format, &calibrated).map(|()| Ending::Done)
}

fn model_and_table(arguments: &UseArguments, output: &Output) -> Result<(Model, TableSource)> {
    let model = Model::load(&arguments.model)?;
    let table = source(&arguments.table, std::slice::from_ref(&arguments.model), output)?;
    Ok((model, table))
}

pub fn predict(arguments: &UseArguments, output: &Output) -> Result<Ending> {
    let format = output.format(&[Format::Table, Format::Json, Format::Csv, Format::Html])?;
    let (model, table) = model_and_table(arguments, output)?;
    let table = table.mixes(&model)?;
    let mut notes = table.notes();
    notes.extend(model.scale_note(table.specimen()));
    let source = arguments.table.table.to_string_lossy();
    crate::say(Report::of_columns(&source, &table.columns(), &notes).to_text());
    match format {
        Format::Csv => output.write(|out| Ok(model.write_predictions(&table, out)?))?,
        Format::Json => {
            let rows = model.predict_table(&table)?;
            // The text goes out as it is made, since it is the larger part.
            output.write(|out| {
                serde_json::to_writer_pretty(&mut *out, &rows).map_err(std::io::Error::from)?;
                Ok(writeln!(out)?)
            })?;
        }
        _ => {
            let rows = model.predict_table(&table)?;
            let count = rows.len();
            ensure!(
                count <= MOST_ROWS_SHOWN,
                "{source}: there are {count} rows, and a table or page shows {MOST_ROWS_SHOWN}; use --format csv"
            );
            output.write_report(format, &Report::of_predictions(&model, &rows))?;
        }
    }
    Ok(Ending::Done)
}

pub fn evaluate(arguments: &UseArguments, output: &Output) -> Result<Ending> {
    let format = output.format(&REPORTS)?;
    let (model, table) = model_and_table(arguments, output)?;
    output.write_result(format, &table.evaluate(&model)?).map(|()| Ending::Done)
}

pub fn control(arguments: &ControlArguments, output: &Output) -> Result<Ending> {
    let format = output.format(&REPORTS)?;
    let control = source(&arguments.table, &[], output)?.control(&arguments.options)?;
    output.write_result(format, &control)?;
    Ok(if control.conforms { Ending::Done } else { Ending::NoRecipe })
}

pub fn card(model: &PathBuf, output: &Output) -> Result<Ending> {
    output.spare(std::slice::from_ref(model))?;
    output
        .write_result(output.format(&REPORTS)?, &Model::load(model)?.card())
        .map(|()| Ending::Done)
}
