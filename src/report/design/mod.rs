//! The layout of a design or a check: the terminal's table, and the mix sheet.

pub(crate) mod app;
mod charts;
mod facts;
mod limits;
mod numbers;
mod recipes;
mod refusal;
mod submittal;
mod test_record;
mod ticket;

use super::{Block, Report};
use crate::design::{Design, Reasons, Verdict};
use crate::units::{Dimension, Units, sieve_name};

/// A design with the means to print its numbers in the job's units.
struct Sheet<'a> {
    design: &'a Design,
    units: Units,
}

impl From<&Design> for Report {
    fn from(design: &Design) -> Self {
        let sheet = Sheet::new(design);
        let mut report =
            Self::new(design.name.clone().unwrap_or("Concrete mix".to_owned()), sheet.job());
        report.add("", [Block::Warnings(design.warnings.clone())]);
        if design.recipe.is_empty() {
            refusal::add(&sheet, &mut report);
        } else {
            sheet.add_recipe(&mut report);
        }
        report
    }
}

impl<'a> Sheet<'a> {
    fn new(design: &'a Design) -> Self {
        Self { design, units: design.job.units }
    }

    fn add_recipe(&self, report: &mut Report) {
        let design = self.design;
        let checked = !self.is_designed();
        let no_reasons = Reasons::default();
        let reasons = design.reasons.as_ref().unwrap_or(&no_reasons);
        report.add("", [Block::Table(self.recipe()), Block::Facts(self.facts(reasons))]);
        report.add(
            "Corrections",
            design.adjustment.iter().map(|each| Block::List(each.steps.clone())),
        );
        self.add_ticket(report);
        if checked {
            report.add("Limits not met", [Block::Table(self.limits(|limit| !limit.met))]);
        } else {
            report.add(
                "Limits that bind",
                [Block::Table(self.limits(|limit| limit.binding && limit.min != limit.max))],
            );
        }
        report.add("Left out", [Block::List(self.unused(reasons))]);
        report.add_detail("", [Block::Charts(self.charts(reasons))]);
        report.add_detail("Aggregate", [Block::Facts(self.blend())]);
        report.add_detail(
            "Other limits",
            [Block::Table(
                self.limits(|limit| limit.met && (!limit.binding || limit.min == limit.max)),
            )],
        );
        let comparisons =
            [Block::Facts(self.background(reasons)), Block::Table(self.neighbours(reasons))];
        report.add_folded(
            "Bolomey, and the nearest real mixes in the model's data",
            comparisons,
            design.has_details,
        );
        let mut notes = self.notes();
        if !checked {
            notes.push(
                "Cast and test any recipe before production. Aggregates are saturated surface-dry."
                    .to_owned(),
            );
        }
        report.add("Notes", [Block::List(notes)]);
        report.add_detail("", [Block::Signatures(vec!["Designed by", "Approved by", "Date"])]);
    }

    fn notes(&self) -> Vec<String> {
        let sample = self.design.job.sample_prices.then(|| {
            "Materials and prices are samples. Give your own in a spec: see `mixwright init`."
                .to_owned()
        });
        self.design.notes.iter().cloned().chain(sample).collect()
    }

    fn is_designed(&self) -> bool {
        !matches!(self.design.status, Verdict::Pass | Verdict::Fail | Verdict::Unproven)
    }

    fn consistency(&self) -> String {
        let job = &self.design.job;
        job.slump.map_or(job.consistency.to_string(), |slump| {
            format!("slump {}", self.show(Dimension::Length, slump))
        })
    }

    fn job(&self) -> String {
        let works = self.design.job.works.as_ref().map(|works| format!(", {works}"));
        self.concrete() + &works.unwrap_or_default()
    }

    fn concrete(&self) -> String {
        let job = &self.design.job;
        let parts = [
            job.class.map(|class| class.to_string()).unwrap_or_default(),
            job.exposure.join(" + "),
            self.consistency(),
            Vec::from_iter(job.uses.iter().map(|each| each.name())).join(" + "),
            format!("aggregate to {}", sieve_name(job.aggregate_size, self.units)),
            job.cover
                .map(|cover| format!("cover {}", self.show(Dimension::Length, cover)))
                .unwrap_or_default(),
            job.standard.clone(),
        ];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
    }
}
