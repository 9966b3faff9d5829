//! What the app shows of a design beside its sheet: the headline figures, a calmer report, and the ticket alone.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Sheet, refusal};
use crate::design::{Design, Verdict};
use crate::report::{Block, Report, fixed};
use crate::spec::Assurance;
use crate::units::{Dimension, Units};

/// The facts that a screen shows beside the recipe, in their order there.
const LEADING: [&str; 8] =
    ["Result", "Slump", "Strength", "", "Change", "Saving", "Untested", "Next"];
/// The sections that a screen leaves open.
const OPEN: [&str; 2] = ["Corrections", "Limits not met"];

/// A design at a glance, in the units of its report.
#[derive(Default, Serialize, JsonSchema)]
pub struct Headline {
    figures: Vec<Figure>,
    /// The recipe by material id, each mass with its unit, as a spec's `recipe` takes it.
    masses: IndexMap<String, String>,
}

#[derive(Serialize, JsonSchema)]
struct Figure {
    label: &'static str,
    value: String,
    unit: String,
}

impl Design {
    pub(crate) fn headline(&self) -> Headline {
        let sheet = Sheet::new(self);
        let trial = sheet.cheaper_trial().map(|trial| {
            ("Trial recipe", trial.cost.map(|cost| sheet.cost(cost)), sheet.money_unit())
        });
        let strength = self.strength.predicted.map(|mean| {
            let shown = sheet.on_display_specimen(mean) / Dimension::Strength.size(sheet.units);
            fixed(shown, usize::from(sheet.units == Units::Si))
        });
        let slump = self
            .fresh
            .iter()
            .find_map(|fresh| Some(sheet.slump_number(fresh.slump.as_ref()?.predicted)));
        let specimens =
            format!("{}, {}s", Dimension::Strength.symbol(sheet.units), self.job.specimen);
        let cost_label = match self.job.assurance {
            _ if !sheet.is_designed() => "Cost",
            Assurance::Trial => "Trial recipe",
            _ => "Assured recipe",
        };
        let cost = (cost_label, self.cost.map(|cost| sheet.cost(cost)), sheet.money_unit());
        let others = [
            ("Slump", slump, Dimension::Length.symbol(sheet.units).to_owned()),
            ("Strength", strength, specimens),
            ("w/c", self.water_cement.map(|ratio| fixed(ratio, 2)), "by mass".to_owned()),
            (
                "CO2e",
                self.co2.map(|kg| fixed(kg / Dimension::Carbon.size(sheet.units), 0)),
                Dimension::Carbon.symbol(sheet.units).to_owned(),
            ),
        ];
        let figures = [cost].into_iter().chain(others).chain(trial);
        let figures =
            figures.filter_map(|(label, value, unit)| Some(Figure { label, value: value?, unit }));
        let masses = self.recipe.iter().map(|line| {
            (line.id.clone(), format!("{} {}", sheet.mass(line), sheet.content_unit()))
        });
        Headline { figures: figures.collect(), masses: masses.collect() }
    }
}

impl Sheet<'_> {
    fn proof_in_a_line(&self) -> Option<(String, String)> {
        let bound =
            self.objective(self.design.proof.as_ref().filter(|_| self.is_designed())?.bound);
        let claim = if self.design.status == Verdict::Optimal { "" } else { "not finished, but " };
        Some(("Proof".to_owned(), format!("{claim}no recipe for this job is below {bound}")))
    }
}

impl Report {
    /// The recipe, its slump, its strength and the next step, with all else behind folds.
    pub(crate) fn for_screen(design: &Design) -> Self {
        let (sheet, mut report) = (Sheet::new(design), Self::from(design));
        if design.recipe.is_empty() {
            for block in report.sections.iter_mut().flat_map(|section| &mut section.blocks) {
                let Block::Remedies(remedies) = block else { continue };
                for ((text, _), remedy) in remedies.iter_mut().zip(&design.remedies) {
                    *text = refusal::remedy(&sheet, remedy, "");
                }
            }
            return report;
        }
        for mut section in std::mem::take(&mut report.sections) {
            match (section.heading.as_str(), &mut section.blocks[..]) {
                (_, [Block::Signatures(_)]) => {}
                ("", [Block::Table(_), Block::Facts(facts)]) => {
                    let place = |name: &str| LEADING.iter().position(|own| *own == name);
                    let others =
                        Vec::from_iter(facts.extract_if(.., |(name, _)| place(name).is_none()));
                    facts.sort_by_key(|(name, _)| place(name));
                    facts.extend(sheet.proof_in_a_line());
                    report.sections.push(section);
                    report.add_folded("Conformity, proof and model", [Block::Facts(others)], false);
                }
                ("", [Block::Charts(_)]) => report.add_folded("Charts", section.blocks, false),
                (heading, _) => {
                    section.is_folded = !heading.is_empty() && !OPEN.contains(&heading);
                    report.sections.push(section);
                }
            }
        }
        // The sort is stable, so it only moves the folds to the end.
        report.sections.sort_by_key(|section| section.is_folded);
        report
    }

    /// What the mixer's operator needs, and so no price.
    pub(crate) fn ticket(design: &Design) -> Self {
        let sheet = Sheet::new(design);
        let mut report =
            Self::new(design.name.clone().unwrap_or("Batch ticket".to_owned()), sheet.job());
        report.add("", [Block::Warnings(design.warnings.clone())]);
        sheet.add_ticket(&mut report);
        report.add("", [Block::Signatures(vec!["Batched by", "Date", "Time"])]);
        report
    }
}
