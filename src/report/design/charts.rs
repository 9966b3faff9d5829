//! The plots of a mix sheet.

use super::Sheet;
use crate::design::{Line, Reasons};
use crate::report::chart::{Chart, Marks};
use crate::units::Dimension;

impl Sheet<'_> {
    pub fn grading_chart(&self) -> Option<Chart> {
        let blend = self.design.grading.as_ref()?;
        let curve = Marks::Line(blend.passing.iter().map(|&point| point.into()).collect());
        let (chart, band) =
            (Chart::grading("Grading", self.units), Marks::Band(blend.envelope.clone()));
        Some(chart.with("blend", curve).with("envelope", band))
    }

    pub fn charts(&self, reasons: &Reasons) -> Vec<Chart> {
        let design = self.design;
        let grading = self.grading_chart();
        let shown = |strength: f64| {
            self.on_display_specimen(strength) / Dimension::Strength.size(self.units)
        };
        let ages = (reasons.ages.len() > 1).then(|| {
            let mean =
                reasons.ages.iter().filter_map(|at| Some((at.age, shown(at.predicted?)))).collect();
            let band = reasons
                .ages
                .iter()
                .filter_map(|at| at.interval.map(|[low, high]| [at.age, shown(low), shown(high)]))
                .collect();
            let chart =
                Chart::new("Strength by age", "Days", Dimension::Strength.symbol(self.units))
                    .doubling();
            chart.with("predicted", Marks::Line(mean)).with("90 % of results", Marks::Band(band))
        });
        let bars = |value: &dyn Fn(&Line) -> f64| {
            design.recipe.iter().map(|line| (line.name.clone(), value(line))).collect()
        };
        let cost = Chart::bars(
            "Cost",
            &self.money_unit(),
            bars(&|line| line.cost / Dimension::Cost.size(self.units)),
        );
        let carbon = design.co2.map(|_| {
            Chart::bars(
                "CO2e",
                Dimension::Carbon.symbol(self.units),
                bars(&|line| line.co2.unwrap_or_default() / Dimension::Carbon.size(self.units)),
            )
        });
        [grading, ages, Some(cost), carbon].into_iter().flatten().collect()
    }
}
