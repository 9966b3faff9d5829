//! `train`, `calibrate`, `predict`, `evaluate` and `model`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mixwright::{Document, Model, Report, TableFile, TableSource, Training};

use crate::Ending;
use crate::arguments::{
    CalibrateArguments, FitArguments, TableArguments, TrainArguments, UseArguments,
};
use crate::output::{Format, Output};
use crate::{files, progress};

const REPORTS: [Format; 3] = [Format::Table, Format::Json, Format::Html];
/// A table or a page is laid out in memory, at over a kilobyte a row.
const MOST_ROWS_SHOWN: usize = 250_000;

/// The table with its plant and its recipes, none of which the output may replace, nor `others`.
pub fn source(
    arguments: &TableArguments,
    others: &[PathBuf],
    output: &Output,
) -> Result<TableSource> {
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

pub fn card(model: &PathBuf, output: &Output) -> Result<Ending> {
    output.spare(std::slice::from_ref(model))?;
    output
        .write_result(output.format(&REPORTS)?, &Model::load(model)?.card())
        .map(|()| Ending::Done)
}
