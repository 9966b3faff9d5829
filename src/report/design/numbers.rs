//! The numbers of a design in the job's units and currency.

use super::Sheet;
use crate::design::{LimitState, Line};
use crate::report::fixed;
use crate::spec::Goal;
use crate::units::{Dimension, Units, trimmed};

impl Sheet<'_> {
    pub fn show(&self, dimension: Dimension, value: f64) -> String {
        dimension.show(value, self.units)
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
            Goal::Co2 => format!("{} of CO2e", self.show(Dimension::Content, value)),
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
        match (limit.min, limit.max) {
            (Some(min), Some(max)) if min == max => format!("= {}", self.show(limit.unit, max)),
            (Some(min), Some(max)) if min > max => {
                format!("≥ {} and ≤ {}", self.show(limit.unit, min), self.show(limit.unit, max))
            }
            (Some(min), Some(max)) => {
                format!("{} to {}", limit.unit.number(min, self.units), self.show(limit.unit, max))
            }
            (Some(min), None) => format!("≥ {}", self.show(limit.unit, min)),
            (None, max) => format!("≤ {}", self.show(limit.unit, max.unwrap_or_default())),
        }
    }
}
