//! What the app shows of a design beside its report: the headline figures, and the ticket alone.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::Sheet;
use crate::design::Design;
use crate::report::{Block, Report, fixed};
use crate::spec::Assurance;
use crate::units::{Dimension, Units};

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
        let content = |kg: f64| fixed(kg / Dimension::Content.size(sheet.units), 0);
        let binder = self.recipe.iter().filter(|line| line.kind.is_binder()).map(|line| line.kg);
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
            ("Binder", self.cost.map(|_| content(binder.sum())), sheet.content_unit().to_owned()),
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

impl Report {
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
