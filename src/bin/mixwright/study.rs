//! `study`.

use std::io::{self, Write};

use anyhow::{Result, bail};
use mixwright::study::{Findings, RowFormat};
use mixwright::{Report, Study};

use crate::job::{JobArguments, read_document};
use crate::output::{Format, Output};
use crate::{Ending, files, progress};

/// A study of up to this many cases runs to its end though nobody reads on, so that its exit code is true.
const MOST_FINISHED_UNREAD: usize = 20_000;

/// Drops what a closed pipe no longer takes.
struct Unread<'a>(&'a mut dyn Write);

fn unless_closed<T>(result: io::Result<T>, otherwise: T) -> io::Result<T> {
    result.or_else(|error| {
        if error.kind() == io::ErrorKind::BrokenPipe { Ok(otherwise) } else { Err(error) }
    })
}

impl Write for Unread<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.0.flush(), ())
    }
}

pub fn study(arguments: &JobArguments, output: &Output) -> Result<Ending> {
    let format = output.format(&Format::OF_A_STUDY)?;
    let study = Study::new(&read_document(arguments)?)?;
    output.spare(study.files())?;
    if format == Format::Xlsx && output.file.is_none() {
        bail!("a workbook needs a file: add -o FILE.xlsx");
    }

    let bar = progress::by_share("Solving");
    let mut on_progress = move |share: f64| {
        bar(share);
        Ok(())
    };

    let rows = match format {
        Format::Csv => RowFormat::Csv,
        Format::Json => RowFormat::Json,
        Format::Xlsx => RowFormat::Xlsx,
        _ => match format.layout() {
            Some(layout) => RowFormat::Bill(layout),
            None => {
                let result = study.into_result(&mut on_progress)?;
                drop(on_progress);
                output.write_report(format, &Report::from(&result))?;
                return Ok(ending(&result.findings));
            }
        },
    };
    let mut findings = Findings::default();
    output
        .write(|out| {
            let mut unread = Unread(out);
            let out: &mut dyn Write =
                if study.cases() <= MOST_FINISHED_UNREAD { &mut unread } else { unread.0 };
            findings = study.write(rows, out, &mut on_progress)?;
            Ok(())
        })
        .or_else(|error| {
            if files::is_closed_pipe(&error) && study.cases() <= MOST_FINISHED_UNREAD {
                Ok(())
            } else {
                Err(error)
            }
        })?;
    drop(on_progress);
    let is_notable = study.kind() != "sweep" || findings.without_a_bill > 0;
    if format != Format::Json && (output.file.is_some() || is_notable) {
        crate::say(Report::of_study(&study, &[], &findings).to_text().trim_end());
    }
    Ok(ending(&findings))
}

fn ending(findings: &Findings) -> Ending {
    if findings.succeeded { Ending::Done } else { Ending::NoRecipe }
}
