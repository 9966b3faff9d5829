//! The layout of a design or a check: the terminal's table, and the mix sheet.

pub(crate) mod app;
mod charts;
mod facts;
mod limits;
mod numbers;
mod recipes;
mod refusal;
mod sheet;
mod submittal;
mod test_record;
mod ticket;

use self::sheet::Sheet;
use super::{Block, Report};
use crate::design::{Design, Reasons};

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

impl Sheet<'_> {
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
}
