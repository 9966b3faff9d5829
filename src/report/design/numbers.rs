//! The numbers of a design in the job's units and currency.

use super::Sheet;
use crate::concrete::convert;
use crate::design::{LimitState, Line};
use crate::report::fixed;
use crate::spec::Goal;
use crate::units::{Dimension, Units, trimmed};

impl Sheet<'_> {
    pub fn show(&self, dimension: Dimension, value: f64) -> String {
        dimension.show(value, self.units)
    }

    /// From the model's specimen to that of the job's standard.
    pub fn on_display_specimen(&self, strength: f64) -> f64 {
        convert(strength, self.design.strength.specimen, self.design.job.specimen)
    }

    pub fn strength_value(&self, strength: f64) -> String {
        self.show(Dimension::Strength, self.on_display_specimen(strength))
    }

    /// A limit's value or bound, without its unit.
    pub fn of_limit(&self, limit: &LimitState, value: f64) -> String {
        let is_strength = limit.unit == Dimension::Strength;
        limit
            .unit
            .number(if is_strength { self.on_display_specimen(value) } else { value }, self.units)
    }

    pub fn litres(&self, litres: f64) -> String {
        fixed(litres / Dimension::Share.size(self.units), 1 + self.units as usize)
    }

    pub fn total_mass(&self, lines: &[Line]) -> String {
        fixed(
            lines.iter().map(|line| line.kg).sum::<f64>() / Dimension::Content.size(self.units),
            0,
        )
    }

    /// The unit of costs, such as EUR/m³.
    pub fn money_unit(&self) -> String {
        format!(
            "{}{}",
            self.design.currency.as_deref().unwrap_or("cost"),
            Dimension::Cost.symbol(self.units)
        )
    }

    pub fn cost(&self, cost: f64) -> String {
        fixed(cost / Dimension::Cost.size(self.units), 2)
    }

    pub fn money(&self, cost: f64) -> String {
        match &self.design.currency {
            Some(_) => format!("{} {}", self.cost(cost), self.money_unit()),
            None => format!("{}{}", self.cost(cost), Dimension::Cost.symbol(self.units)),
        }
    }

    /// A value of the objective.
    pub fn objective(&self, value: f64) -> String {
        match self.design.job.objective {
            Goal::Cost => self.money(value),
            Goal::Co2 => format!("{} of CO2e", self.show(Dimension::Carbon, value)),
            Goal::Change => format!("{} % of change, summed over the groups,", fixed(value, 2)),
        }
    }

    pub fn mass(&self, line: &Line) -> String {
        trimmed(
            line.kg / Dimension::Content.size(self.units),
            if line.kind.is_admixture()
                || line.kg < 20.0
                || self.units == Units::Si && self.is_designed()
            {
                2
            } else {
                1
            },
        )
    }

    pub fn content_unit(&self) -> &'static str {
        Dimension::Content.symbol(self.units)
    }

    pub fn allowed(&self, limit: &LimitState) -> String {
        let [min, max] = [limit.min, limit.max].map(|bound| Some(self.of_limit(limit, bound?)));
        let range = match (min, max) {
            (Some(_), Some(max)) if limit.min == limit.max => format!("= {max}"),
            (Some(min), Some(max)) if limit.min > limit.max => format!("≥ {min} and ≤ {max}"),
            (Some(min), Some(max)) => format!("{min} to {max}"),
            (Some(min), None) => format!("≥ {min}"),
            (None, max) => format!("≤ {}", max.unwrap_or_default()),
        };
        format!("{range} {}", limit.unit.symbol(self.units)).trim_end().to_owned()
    }
}
