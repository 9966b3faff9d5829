//! `study`.

use anyhow::{Result, bail};
use mixwright::study::{Findings, RowFormat};
use mixwright::{Report, Study};

use crate::job::{JobArguments, read_document};
use crate::output::{Format, Output};
use crate::{Ending, progress};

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
    output.write(|out| {
        findings = study.write(rows, out, &mut on_progress)?;
        Ok(())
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
