//! `trials`.

use anyhow::Result;
use clap::Args;
use mixwright::trials::{TrialOptions, Trials};

use crate::Ending;
use crate::job::{JobArguments, read_document};
use crate::output::{Format, Output};

#[derive(Args)]
pub struct TrialArguments {
    #[command(flatten)]
    options: TrialOptions,
    #[command(flatten)]
    job: JobArguments,
}

pub fn trials(arguments: &TrialArguments, output: &Output) -> Result<Ending> {
    let format = output.format(&[Format::Table, Format::Json, Format::Html, Format::Csv])?;
    let trials = Trials::new(&read_document(&arguments.job)?, None, &arguments.options)?;
    output.spare(trials.files())?;
    match format {
        Format::Csv => output.write_text(trials.to_csv())?,
        _ => output.write_result(format, &trials)?,
    }
    Ok(if trials.batches.is_empty() { Ending::NoRecipe } else { Ending::Done })
}
