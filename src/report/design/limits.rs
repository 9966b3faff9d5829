//! The limits with their prices, and the materials left out.

use super::Sheet;
use crate::design::{LimitState, Reasons, Verdict};
use crate::report::{Table, brief, capitalised};
use crate::spec::Goal;
use crate::units::{Dimension, Units};

impl Sheet<'_> {
    pub fn limits(&self, chosen: impl Fn(&LimitState) -> bool) -> Table {
        let row = |limit: &LimitState| {
            let effect = if limit.fails() && self.design.status == Verdict::Unproven {
                "unproven"
            } else if limit.fails() {
                "fails"
            } else if limit.met {
                ""
            } else {
                "warns"
            };
            let value = self.of_limit(limit, limit.value.unwrap_or_default());
            vec![
                effect.to_owned(),
                capitalised(&limit.label),
                value,
                self.allowed(limit),
                self.price(limit),
                limit.source.clone(),
            ]
        };
        let unit = match self.design.job.objective {
            Goal::Cost => self.design.currency.as_deref().unwrap_or("Cost"),
            Goal::Co2 => "CO2e",
            Goal::Change => "Change",
        };
        let rows = self.design.limits.iter().filter(|limit| chosen(limit)).map(row).collect();
        Table::new(&["", "Limit", ">Value", "Allowed", &format!("{unit} per step"), "Source"], rows)
            .without_empty_columns()
    }

    /// What a step of the limit that a person would take saves.
    fn price(&self, limit: &LimitState) -> String {
        let Some(price) = limit.price.filter(|_| limit.binding) else { return String::new() };
        let step = match (limit.unit, self.units) {
            (Dimension::Ratio, _) => 0.01,
            (Dimension::Strength, Units::Us) => 100.0,
            _ => 1.0,
        };
        let objective = match self.design.job.objective {
            Goal::Cost => Dimension::Cost,
            Goal::Co2 => Dimension::Carbon,
            Goal::Change => Dimension::Percent,
        };
        let step = step * limit.unit.size(self.units);
        // A step on the specimen that is shown is a smaller or larger one on the model's.
        let scale = limit
            .value
            .filter(|_| limit.unit == Dimension::Strength)
            .map(|mean| mean / self.on_display_specimen(mean));
        let price = price * scale.unwrap_or(1.0);
        let kink = if limit.kink { ", kink" } else { "" };
        let step_text = self.show(limit.unit, step);
        format!(
            "{} / {}{kink}",
            brief(price * step / objective.size(self.units)),
            step_text.strip_prefix("1 ").unwrap_or(&step_text)
        )
    }

    pub fn unused(&self, reasons: &Reasons) -> Vec<String> {
        let currency = self.design.currency.as_deref().unwrap_or_default();
        let unused = reasons.unused.iter().map(|unused| {
            let price =
                format!("{} {currency}/{}", brief(unused.price), unused.unit).replace(" /", "/");
            let fate = match (unused.entry_price, &unused.barred_by) {
                (Some(entry), _) if unused.proven => format!("would enter below {}", brief(entry)),
                (Some(entry), _) => {
                    format!("would enter below {}, and perhaps above", brief(entry))
                }
                (None, Some(limit)) => format!("is shut out by the limit `{limit}`"),
                (None, None) if unused.proven => "would not enter even if it were free".to_owned(),
                (None, None) => "has no entry price within the search's budget".to_owned(),
            };
            format!("{} at {price} {fate}", unused.name)
        });
        unused.collect()
    }
}
