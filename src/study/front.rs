//! The front of cost against CO2e. Each point is the proven cheapest recipe under a cap on CO2e,
//! which also finds the parts of the front that no carbon price would.

use std::io;

use super::cases::{Base, Stock, number};
use super::figures::{CARBON, COST, Column, Figure, Findings, Role};
use super::plan::{Outline, Plan, Sink, in_batches};
use crate::error::{Result, ensure};
use crate::spec::{Job, Objective};
use crate::units::rounded;

const MOST_POINTS: usize = 10_000;
/// At the very least CO2e there is one recipe, and it is not in whole kilograms.
const ROOM_TO_WEIGH: f64 = 0.003;

pub struct Front {
    job: Job,
    points: usize,
    stock: Stock,
}

impl Front {
    pub fn new(base: &Base, points: usize) -> Result<Self> {
        ensure!(
            (2..=MOST_POINTS).contains(&points),
            "study.pareto",
            "expected 2 to {MOST_POINTS} points, found {points}"
        );
        let mut job = base.job([])?;
        job.plant.require_co2("study.pareto")?;
        job.objective = Objective::Cost { carbon_price: 0.0 };
        Ok(Self { stock: Stock::of([&job])?, job, points })
    }
}

impl Plan for Front {
    fn outline(&self) -> Outline {
        let after = ["cost_per_tonne_avoided", "reason"].map(Column::plain);
        let design = self.stock.columns([Some(Role::Y), None, Some(Role::X)]);
        let columns = [&[Column::new("co2_limit", CARBON)], &design[..], &after];
        self.stock.outline("pareto", self.points, &columns)
    }

    fn run(&self, sink: Sink<'_>) -> io::Result<Findings> {
        let mut cleanest = self.job.clone();
        cleanest.objective = Objective::Co2;
        let Some((cheapest, cleanest)) = self.job.optimum().zip(cleanest.optimum()) else {
            let (design, empty) = (self.job.design(), [number(None)]);
            sink(vec![self.stock.row("cheapest".to_owned(), &empty, design, &empty)], 1.0)?;
            return Ok(Findings::new(false, [Figure::plain("points", 0)]));
        };
        let least = cleanest.objective + ROOM_TO_WEIGH * cleanest.objective.abs();
        let most = (self.job.plant.co2_of(&cheapest.kg) + 1e-6).max(least);
        let solve = |index: usize| {
            let cap = most + (least - most) * index as f64 / (self.points - 1) as f64;
            let cap = (1000.0 * cap).ceil() / 1000.0;
            let job = self.job.clone().with_most_co2(cap);
            let exact = job.optimum().map(|best| (best.objective, job.plant.co2_of(&best.kg)));
            (cap, job.design(), exact)
        };
        // The cost and the CO2e before rounding, of the last point that had a recipe.
        let mut last: Option<(f64, f64)> = None;
        in_batches(self.points, sink, solve, |(cap, design, exact)| {
            let avoided = last.zip(exact).and_then(|((last_cost, last_co2), (cost, co2))| {
                let (dearer, cleaner) = ((cost - last_cost).max(0.0), last_co2 - co2);
                (cleaner > 1e-3).then(|| rounded(1000.0 * dearer / cleaner, 2))
            });
            last = exact.or(last);
            self.stock.row(format!("{cap} kg CO2e"), &[cap.into()], design, &[number(avoided)])
        })?;
        let figures = [
            Figure::plain("points", self.points),
            Figure::new("least_cost", cheapest.objective, COST),
            Figure::new("co2_at_least_cost", most, CARBON),
            Figure::new("least_co2", cleanest.objective, CARBON),
            Figure::new("cost_at_the_last_point", last.map(|(cost, _)| cost), COST),
        ];
        Ok(Findings::new(true, figures))
    }
}
