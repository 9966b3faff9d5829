//! `design`, `check` and `adjust`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clap::builder::Resettable;
use mixwright::erp::Bill;
use mixwright::{Design, Document, Job, Report};

use crate::Ending;
use crate::files;
use crate::job::{JobArguments, read_document};
use crate::output::{Format, Output};

const FORMATS: &[Format] = &[
    Format::Table,
    Format::Json,
    Format::Csv,
    Format::Html,
    Format::Submittal,
    Format::Bom,
    Format::Odoo,
    Format::Erpnext,
];

#[derive(Args)]
pub struct DesignArguments {
    #[command(flatten)]
    job: JobArguments,
    /// Also write the problems as they are solved, a JSON line for each candidate
    #[arg(long, value_name = "FILE")]
    emit_problem: Option<PathBuf>,
}

#[derive(Args)]
#[command(mut_arg("slump", |flag| flag.help("The batch's measured slump in mm, or with its unit")))]
#[command(mut_arg("consistency", |flag| flag.conflicts_with(Resettable::Reset)))]
pub struct AdjustArguments {
    #[command(flatten)]
    job: JobArguments,
    /// The batch's measured flow in mm, in place of its slump
    #[arg(long, conflicts_with = "slump")]
    flow: Option<String>,
    /// Its measured air, in % of the volume
    #[arg(long, value_name = "PERCENT")]
    air: Option<String>,
    /// Its measured density in kg/m³, or with its unit: "145 lb/ft3"
    #[arg(long)]
    density: Option<String>,
}

pub fn design(arguments: &DesignArguments, output: &Output) -> Result<Ending> {
    let format = output.format(FORMATS)?;
    let (document, job) = read_job(read_document(&arguments.job)?, format, output)?;
    let design = job.design().map_err(|error| document.locate(error))?;
    if let Some(file) = &arguments.emit_problem {
        files::ensure_writable(
            file,
            &Vec::from_iter(document.files().into_iter().chain(output.file.clone())),
        )?;
        files::write_file(file, |out| {
            job.problems()
                .iter()
                .try_for_each(|problem| Ok(writeln!(out, "{}", serde_json::to_string(problem)?)?))
        })?;
    }
    write(&design, format, output)
}

pub fn check(arguments: &JobArguments, output: &Output) -> Result<Ending> {
    let format = output.format(FORMATS)?;
    let (document, job) = read_job(read_document(arguments)?, format, output)?;
    write(&job.check().map_err(|error| document.locate(error))?, format, output)
}

pub fn adjust(mut arguments: AdjustArguments, output: &Output) -> Result<Ending> {
    let (format, slump) = (output.format(FORMATS)?, arguments.job.slump.take());
    let mut document = read_document(&arguments.job)?;
    for (name, value) in [
        ("slump", slump),
        ("flow", arguments.flow),
        ("air", arguments.air),
        ("density", arguments.density),
    ] {
        value.into_iter().try_for_each(|value| {
            document.set_from(&format!("measured.{name}"), value.into(), &format!("--{name}"))
        })?;
    }
    let (document, job) = read_job(document, format, output)?;
    write(&job.adjust().map_err(|error| document.locate(error))?, format, output)
}

fn write(design: &Design, format: Format, output: &Output) -> Result<Ending> {
    match (format, format.layout()) {
        (Format::Csv, _) => {
            let mut text = Vec::new();
            design.write_csv(&mut text)?;
            output.write_text(text)?;
        }
        (Format::Submittal, _) => Report::submittal(design)
            .iter()
            .try_for_each(|page| output.write_text(page.to_html()))?,
        (_, Some(layout)) => {
            let product = design.product();
            let bill = Bill::new(&product, design);
            bill.assumption(layout)
                .iter()
                .for_each(|note| crate::say(format_args!("warning: {note}")));
            output.write_text(bill.to_csv(layout))?
        }
        _ => output.write_result(format, design)?,
    }
    if matches!(format, Format::Csv | Format::Submittal) || format.layout().is_some() {
        design.warnings.iter().for_each(|warning| crate::say(format_args!("warning: {warning}")));
    }
    // A corrected trial mix is still unproven, and is what `adjust` was asked for.
    let is_corrected = design.adjustment.is_some() && design.status == mixwright::Verdict::Unproven;
    if design.status.is_success() || is_corrected {
        return Ok(Ending::Done);
    }
    if format != Format::Table || output.file.is_some() {
        crate::say(design.shortfall());
    }
    Ok(Ending::NoRecipe)
}

fn read_job(mut document: Document, format: Format, output: &Output) -> Result<(Document, Job)> {
    if format == Format::Submittal {
        document.set("brief", false.into())?;
    }
    output.spare(&document.files())?;
    let job = document.job()?;
    Ok((document, job))
}
