//! The front of cost against CO2e. Each point is the proven cheapest recipe under a cap on CO2e,
//! which also finds the parts of the front that no carbon price would.

use std::io;

use super::cases::{Base, Stock, number, reason};
use super::figures::{CONTENT, COST, Column, Figure, Findings, Role};
use super::plan::{Plan, Sink, StudyRow, in_batches};
use crate::design::Design;
use crate::error::{Result, ensure};
use crate::spec::{Job, Objective};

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

    /// The design under a cap, and its cost and CO2e before rounding.
    fn point(&self, cap: f64) -> (Result<Design>, Option<[f64; 2]>) {
        let job = self.job.clone().with_most_co2(cap);
        let exact = job.optimum().map(|optimum| [optimum.objective, job.plant.co2_of(&optimum.kg)]);
        (job.design(), exact)
    }
}

impl Plan for Front {
    fn kind(&self) -> &'static str {
        "pareto"
    }

    fn columns(&self) -> Vec<Column> {
        let after = ["cost_per_tonne_avoided", "reason"].map(Column::plain);
        let design = self.stock.columns([Some(Role::Y), None, Some(Role::X)]);
        [vec![Column::new("co2_limit", CONTENT)], design, after.into()].concat()
    }

    fn stock(&self) -> &Stock {
        &self.stock
    }

    fn cases(&self) -> usize {
        self.points
    }

    fn run(&self, sink: Sink<'_>) -> io::Result<Findings> {
        let mut cleanest = self.job.clone();
        cleanest.objective = Objective::Co2;
        let Some((cheapest, cleanest)) = self.job.optimum().zip(cleanest.optimum()) else {
            let design = self.job.design();
            let cells = [number(None)]
                .into_iter()
                .chain(self.stock.cells(design.as_ref().ok()))
                .chain([number(None), reason(&design)])
                .collect();
            sink(vec![StudyRow { label: "cheapest".to_owned(), cells, design: design.ok() }], 1.0)?;
            return Ok(Findings::new(false, [Figure::plain("points", 0)]));
        };
        let least = cleanest.objective + ROOM_TO_WEIGH * cleanest.objective.abs();
        let most = (self.job.plant.co2_of(&cheapest.kg) + 1e-6).max(least);
        let cap = |index: usize| {
            (1000.0 * (most + (least - most) * index as f64 / (self.points - 1) as f64)).ceil()
                / 1000.0
        };

        let mut before: Option<[f64; 2]> = None;
        in_batches(
            self.points,
            |index| self.point(cap(index)),
            |start, points, share| {
                let row =
                    |(index, (design, exact)): (usize, (Result<Design>, Option<[f64; 2]>))| {
                        let step = before
                            .zip(exact)
                            .map(|(before, now)| [now[0] - before[0], before[1] - now[1]])
                            .filter(|step| step[1] > 1e-3);
                        before = exact.or(before);
                        let avoided = number(step.map(|[dearer, cleaner]| {
                            crate::units::rounded(1000.0 * dearer.max(0.0) / cleaner, 2)
                        }));
                        let cells = [cap(index).into()]
                            .into_iter()
                            .chain(self.stock.cells(design.as_ref().ok()))
                            .chain([avoided, reason(&design)]);
                        StudyRow {
                            label: format!("{} kg CO2e", cap(index)),
                            cells: cells.collect(),
                            design: design.ok(),
                        }
                    };
                sink((start..).zip(points).map(row).collect(), share)
            },
        )?;
        let figures = [
            Figure::plain("points", self.points),
            Figure::new("least_cost", cheapest.objective, COST),
            Figure::new("co2_at_least_cost", most, CONTENT),
            Figure::new("least_co2", cleanest.objective, CONTENT),
            Figure::new("cost_at_the_last_point", before.map(|last| last[0]), COST),
        ];
        Ok(Findings::new(true, figures))
    }
}
