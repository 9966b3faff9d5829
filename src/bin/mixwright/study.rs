//! `study`.

use std::io;

use anyhow::{Result, bail};
use mixwright::study::{Findings, RowFormat};
use mixwright::{Report, Study};

use crate::arguments::JobArguments;
use crate::output::{Format, Output};
use crate::{Ending, progress};

/// Nobody reads more rows than this on a screen or a page.
const MOST_SHOWN: usize = 100_000;

pub fn study(arguments: &JobArguments, output: &Output) -> Result<Ending> {
    let format = output.format(&Format::ALL)?;
    let study = Study::new(&crate::design::read_document(arguments)?)?;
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
            None => return report(&study, format, output, on_progress),
        },
    };
    let mut findings = Findings::default();
    output.write(|out| {
        findings = study.write(rows, out, &mut on_progress)?;
        Ok(())
    })?;
    drop(on_progress);
    let is_notable = study.kind() != "sweep" || findings.figures.contains_key("without_a_bill");
    if format != Format::Json && (output.file.is_some() || is_notable) {
        crate::say(Report::of_study(&study, &[], &findings).to_text().trim_end());
    }
    Ok(ending(&findings))
}

fn report(
    study: &Study,
    format: Format,
    output: &Output,
    mut on_progress: impl FnMut(f64) -> io::Result<()>,
) -> Result<Ending> {
    if study.cases() > MOST_SHOWN {
        bail!("{} cases are too many to show; write them with --format csv", study.cases());
    }
    let mut rows = Vec::new();
    let findings = study.run(&mut |batch, share| {
        rows.extend(batch.into_iter().map(|row| (row.label, row.cells)));
        on_progress(share)
    })?;
    drop(on_progress);
    output.write_report(format, &Report::of_study(study, &rows, &findings))?;
    Ok(ending(&findings))
}

fn ending(findings: &Findings) -> Ending {
    if findings.succeeded { Ending::Done } else { Ending::NoRecipe }
}
