//! `study` and `trials`, which each take many designs.

use std::io;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use schemars::SchemaGenerator;

use crate::engine::content::{Content, Output};
use crate::engine::definition::{Call, Definition, Progress, Subject};
use crate::engine::format::Format::{self, *};
use crate::erp::BatchRecipe;
use crate::error::{Error, ErrorKind, Result};
#[cfg(feature = "report")]
use crate::report::Report;
use crate::spec::{Allowance, Spec};
use crate::study::{Findings, OnProgress, Study, StudyJson};
use crate::trials::{TrialOptions, TrialRequest, Trials};

pub const STUDY: Definition = Definition {
    subject: Subject::Spec,
    #[cfg(feature = "cli")]
    flags: Vec::new,
    formats: &[Table, Json, Csv, Html, Bom, Odoo, Odoo20, Erpnext, Batch, Xlsx, View],
    is_quick: false,
    request_schema: SchemaGenerator::subschema_for::<Spec>,
    answer_schema: SchemaGenerator::subschema_for::<StudyJson>,
    example: "concrete.class = 'C25/30'\nstudy.pareto = 3",
    run: |call| Ok(Box::new(LazyStudy::new(call)?)),
};

pub const TRIALS: Definition = Definition {
    #[cfg(feature = "cli")]
    flags: || crate::engine::flags::of::<TrialOptions>("trials"),
    formats: &[Table, Json, Html, Csv, View],
    request_schema: SchemaGenerator::subschema_for::<TrialRequest>,
    answer_schema: SchemaGenerator::subschema_for::<Trials>,
    example: "concrete.class = 'C25/30'\ntrials.count = 2",
    run: |call| {
        let mut keys = call.keys.clone();
        let options: TrialOptions = keys.take("trials")?.unwrap_or_default();
        let spec = call.base.under(&keys)?;
        let allowance = call.allowance.stoppable();
        let choose = || Trials::within(&spec, call.model.cloned(), &options, &allowance);
        let mut trials = allowance.keep_to(call.longest_study, "the choice of trials", choose)?;
        if options.book {
            trials.enter_in(&super::book::book_of(&spec)?, &spec.plant()?.materials)?;
        }
        Ok(Box::new(trials))
    },
    ..STUDY
};

/// A study that is solved as it is written.
struct LazyStudy {
    study: Study,
    progress: Progress,
    allowance: Allowance,
    time_limit: Option<Duration>,
    /// Of the last time that it was solved.
    findings: Mutex<Option<Findings>>,
}

impl LazyStudy {
    fn new(call: &Call<'_>) -> Result<Self> {
        let allowance = call.allowance.stoppable();
        Ok(Self {
            study: Study::within(&*call.base.under(call.keys)?, call.model.cloned(), &allowance)?,
            progress: call.progress.clone(),
            allowance,
            time_limit: call.longest_study,
            findings: Mutex::default(),
        })
    }

    /// Solves it by `work`, with progress and within its time.
    fn solve(&self, work: impl FnOnce(OnProgress<'_>) -> io::Result<Findings>) -> Result<Findings> {
        let mut progress = |share| {
            (self.progress)(share);
            if self.allowance.is_cancelled() { Err(io::ErrorKind::TimedOut.into()) } else { Ok(()) }
        };
        let found =
            self.allowance.keep_to(self.time_limit, "the study", || Ok(work(&mut progress)?))?;
        Ok(self.findings.lock().expect("nothing panics with it").insert(found).clone())
    }

    fn last_findings(&self) -> Option<Findings> {
        self.findings.lock().expect("nothing panics with it").clone()
    }
}

impl Content for LazyStudy {
    fn write(&self, format: Format, Output { to, .. }: Output<'_>) -> Result<()> {
        let study = &self.study;
        let findings = match (format, format.layout()) {
            (_, Some(layout)) => self.solve(|progress| study.write_bills(layout, to, progress))?,
            (Csv, _) => self.solve(|progress| study.write_csv(to, progress))?,
            (Json, _) => self.solve(|progress| study.write_json(to, progress))?,
            #[cfg(feature = "spreadsheet")]
            (Xlsx, _) => self.solve(|progress| study.write_workbook(to, progress))?,
            _ => return Err(format.not_built()),
        };
        if findings.has_no_bill {
            return Err(Error::new(ErrorKind::NoRecipe, "no case has a recipe to bill"));
        }
        Ok(())
    }

    #[cfg(feature = "report")]
    fn report(&self) -> Result<Report> {
        /// Nobody reads more rows than this on a screen or a page.
        const MOST_SHOWN: usize = 100_000;
        if self.study.cases() > MOST_SHOWN {
            let cases = self.study.cases();
            let message = format!("{cases} cases are too many to show; write them as CSV");
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        let mut rows = Vec::new();
        let findings = self.solve(|progress| {
            self.study.run(&mut |batch, share| {
                rows.extend(batch.into_iter().map(|row| (row.label, row.cells)));
                progress(share)
            })
        })?;
        Ok(Report::of_study(&self.study, &rows, &findings))
    }

    fn shortfall(&self) -> Option<String> {
        let unwritten = || self.solve(|progress| self.study.run(&mut |_, share| progress(share)));
        match self.last_findings().map_or_else(unwritten, Ok) {
            Ok(findings) if findings.succeeded => None,
            Ok(_) if self.study.kind() == "order_book" => {
                Some("the order book cannot be made whole".to_owned())
            }
            Ok(_) => Some("no case has a recipe".to_owned()),
            Err(error) => Some(error.to_string()),
        }
    }

    /// The findings, for the formats that have rows alone. A sweep's rows speak for themselves.
    #[cfg(feature = "report")]
    fn remarks(&self, format: Format, is_on_screen: bool) -> Vec<String> {
        let findings = self.last_findings().filter(|findings| {
            let is_notable = self.study.kind() != "sweep" || findings.without_a_bill > 0;
            !matches!(format, Table | Json | Html | View) && (is_notable || !is_on_screen)
        });
        let summary = findings.map(|findings| Report::of_study(&self.study, &[], &findings));
        Vec::from_iter(summary.map(|summary| summary.to_text().trim_end().to_owned()))
    }

    fn for_batching(&self) -> Result<Vec<BatchRecipe>> {
        let mut recipes = Vec::new();
        self.solve(|progress| {
            self.study.run(&mut |rows, share| {
                let made = rows
                    .into_iter()
                    .filter_map(|row| Some((row.label, row.design.filter(|own| own.succeeded())?)));
                recipes.extend(made.map(|(label, design)| BatchRecipe::of_design(label, &design)));
                progress(share)
            })
        })?;
        Ok(recipes)
    }

    fn files(&self) -> &[PathBuf] {
        self.study.files()
    }

    fn cases(&self) -> Option<usize> {
        Some(self.study.cases())
    }
}

impl Content for Trials {
    fn write(&self, format: Format, output: Output<'_>) -> Result<()> {
        let has_curve = self.is_curve_on_sheet && !self.curve.is_empty();
        match (format, self.shortfall().filter(|_| !has_curve)) {
            (Json, _) => output.json(self),
            (Csv, Some(shortfall)) => Err(Error::new(ErrorKind::NoRecipe, shortfall)),
            (Csv, None) => output.bytes(self.to_csv()),
            _ => Err(format.not_built()),
        }
    }

    #[cfg(feature = "report")]
    fn report(&self) -> Result<Report> {
        Ok(self.into())
    }

    fn shortfall(&self) -> Option<String> {
        self.batches.is_empty().then(|| "no likely result gives any product a recipe".to_owned())
    }

    fn files(&self) -> &[PathBuf] {
        Trials::files(self)
    }
}
