//! `design` and `check`.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use mixwright::erp::Bill;
use mixwright::{Design, Document, Job};

use crate::Ending;
use crate::arguments::{DesignArguments, JobArguments};
use crate::files;
use crate::output::{Format, Output};

/// All but the workbook.
const FORMATS: &[Format] = Format::ALL.split_at(Format::ALL.len() - 1).0;
/// More than any spec may hold, so that the library is the one to refuse it.
const LARGEST_INPUT: u64 = 8 << 20;

pub fn design(arguments: &DesignArguments, output: &Output) -> Result<Ending> {
    let format = output.format(FORMATS)?;
    let (document, job) = read_job(&arguments.job, output)?;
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
    let (document, job) = read_job(arguments, output)?;
    write(&job.check().map_err(|error| document.locate(error))?, format, output)
}

fn write(design: &Design, format: Format, output: &Output) -> Result<Ending> {
    match (format, format.layout()) {
        (Format::Csv, _) => {
            let mut text = Vec::new();
            design.write_csv(&mut text)?;
            output.write_text(text)?;
        }
        (_, Some(layout)) => {
            output.write_text(Bill::new(&design.product(), design).to_csv(layout))?
        }
        _ => output.write_result(format, design)?,
    }
    if format == Format::Csv || format.layout().is_some() {
        design.warnings.iter().for_each(|warning| crate::say(format_args!("warning: {warning}")));
    }
    if design.status.is_success() {
        return Ok(Ending::Done);
    }
    if format != Format::Table || output.file.is_some() {
        crate::say(design.shortfall());
    }
    Ok(Ending::NoRecipe)
}

fn read_job(arguments: &JobArguments, output: &Output) -> Result<(Document, Job)> {
    let document = read_document(arguments)?;
    output.spare(&document.files())?;
    let job = document.job()?;
    Ok((document, job))
}

pub fn read_document(arguments: &JobArguments) -> Result<Document> {
    let target = &arguments.target;
    let mut document = if target == "-" {
        Document::parse(
            &io::read_to_string(io::stdin().take(LARGEST_INPUT)).context("standard input")?,
        )?
    } else if names_a_file(target) {
        Document::read(target)?
    } else {
        let mut document = Document::default();
        document.set_from("concrete.class", target.as_str().into(), "the command line")?;
        document
    };
    let exposure = (!arguments.exposure.is_empty()).then(|| arguments.exposure.join(","));
    let flags = [
        ("--class", "concrete.class", &arguments.class),
        ("--exposure", "concrete.exposure", &exposure),
        ("--consistency", "concrete.consistency", &arguments.consistency),
        ("--slump", "concrete.slump", &arguments.slump),
        ("--max-aggregate", "concrete.max_aggregate", &arguments.max_aggregate),
        ("--standard", "concrete.standard", &arguments.standard.as_ref().map(from_here)),
        ("--materials", "materials", &arguments.materials.as_ref().map(from_here)),
        ("--prices", "prices", &arguments.prices.as_ref().map(from_here)),
        ("--model", "model", &arguments.model.as_ref().map(from_here)),
        ("--volume", "batch.volume", &arguments.volume),
        ("--mixer", "batch.mixer", &arguments.mixer),
    ];
    for (flag, key, value) in flags {
        value.iter().try_for_each(|value| document.set_from(key, value.as_str().into(), flag))?;
    }
    if arguments.brief {
        document.set_from("brief", true.into(), "--brief")?;
    }
    arguments.set.iter().try_for_each(|assignment| document.assign(assignment, "--set"))?;
    Ok(document)
}

/// A class such as C30/37 looks like a path too, so only an existing file or a word for an ending counts.
fn names_a_file(target: &str) -> bool {
    let ending = Path::new(target).extension().and_then(|ending| ending.to_str());
    Path::new(target).exists()
        || ending.is_some_and(|ending| ending.starts_with(char::is_alphabetic))
}

/// A file named on the command line is relative to the working directory, not to the spec.
pub fn from_here(name: impl AsRef<str>) -> String {
    let name = name.as_ref();
    let absolute = std::path::absolute(name).ok().filter(|_| names_a_file(name));
    absolute
        .as_ref()
        .map_or_else(|| name.to_owned(), |path: &PathBuf| path.to_string_lossy().into_owned())
}
