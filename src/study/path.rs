//! From today's recipe to the optimum in small steps, with the results to wait for between them.
//!
//! A step that waits for results is a projection: it holds if they come out as the model expects.

use std::io;

use super::cases::{Base, Stock, number};
use super::figures::{CARBON, CONTENT, COST, Column, Figure, Findings, Role, Unit};
use super::plan::{Outline, Plan, Sink, StudyRow};

use crate::concrete::air;
use crate::design::{self, Design, NOTABLE_SAVING, Verdict, first_step};
use crate::error::{Result, ensure, within};
use crate::sheet::Cell;
use crate::spec::{Goal, Job, Quantity, Side};
use crate::units::{Dimension, rounded};

const KEY: &str = "study.path";
const MOST_STEPS: usize = 20;
/// The numbers of results that a step may wait for.
const WAITS: [usize; 5] = [0, 3, 6, 15, 35];
/// It waits for the fewest that give this share of what the most would save.
const ENOUGH: f64 = 0.7;

pub struct Path {
    job: Job,
    stock: Stock,
}

struct Step {
    results: usize,
    /// With those results in its model.
    job: Job,
    design: Design,
}

impl Path {
    pub fn new(base: &Base, step: f64) -> Result<Self> {
        within(KEY, Some(step), 0.5..=100.0)?;
        let mut job = base.job([])?;
        ensure!(job.recipe.is_some(), KEY, "a path needs a `recipe` to start from");
        ensure!(job.objective.goal() == Goal::Cost, KEY, "a path leads to the cheapest recipe");
        job.judged()?;
        job.needs.own_limit(Quantity::Change)[Side::Max as usize] = Some(step);
        Ok(Self { stock: Stock::of([&job])?, job })
    }

    /// The step from a job's recipe, of which `last` is the design or the check.
    fn next(job: &Job, last: &Design) -> Option<Step> {
        let (kg, cost) = (job.recipe.as_deref()?, last.cost?);
        let mean = last.strength.predicted? / air::strength_factor(air::entrained(last.air));
        let after = |results: usize| {
            let mut job = job.clone();
            if results > 0 {
                job.model = job
                    .model
                    .with_known_mix(job.materials(), kg, mean, last.strength.age, results, None)
                    .ok()?;
            }
            let design = design::step(&job).ok().filter(Design::succeeded)?;
            Some((cost - design.cost?, Step { results, job, design }))
        };
        let options = Vec::from_iter(WAITS.into_iter().filter_map(after));
        let most = options.iter().map(|(saving, _)| *saving).fold(0.0, f64::max);
        let is_enough = |saving: f64| most > NOTABLE_SAVING / 2.0 * cost && saving >= ENOUGH * most;
        options.into_iter().find(|(saving, _)| is_enough(*saving)).map(|(_, step)| step)
    }

    fn row(
        &self,
        step: usize,
        status: &str,
        results: Option<usize>,
        design: &Design,
        costs: [f64; 2],
    ) -> StudyRow {
        let change = design.revised.as_ref().map(|today| rounded(today.change, 1));
        let [since_last, in_all] = costs.map(|earlier| design.cost.map(|cost| earlier - cost));
        let own = [
            results.map(|count| count as f64),
            change,
            design.cost,
            since_last,
            in_all,
            design.co2,
        ]
        .map(number);
        let cells = [Cell::from(step as f64), status.into()]
            .into_iter()
            .chain(own)
            .chain(self.stock.masses(&design.recipe));
        // Only a step that is assured today may go to the mixer.
        let design = Some(design.clone()).filter(|_| status == "assured");
        StudyRow { label: format!("step {step}"), cells: cells.collect(), design }
    }
}

impl Plan for Path {
    fn outline(&self) -> Outline {
        let own = [
            Column::plain("step").plotted(Role::X),
            Column::plain("status"),
            Column::plain("results_to_wait_for"),
            Column::new("change", Unit::Of(Dimension::Percent)),
            Column::new("cost", COST).plotted(Role::Y),
            Column::new("saving", COST),
            Column::new("saving_in_all", COST),
            Column::new("co2", CARBON),
        ];
        let masses = Vec::from_iter(self.stock.ids.iter().map(|id| Column::new(id, CONTENT)));
        self.stock.outline("path", MOST_STEPS + 1, &[&own, &masses])
    }

    fn run(&self, sink: Sink<'_>) -> io::Result<Findings> {
        let (mut job, mut last) =
            (self.job.ready().into_owned(), self.job.judged().map_err(io::Error::other)?);
        // A check scales its recipe to a cubic metre, and the plant pays for what it weighs.
        let typed = job.recipe.as_deref().unwrap_or_default();
        for line in &mut last.recipe {
            line.kg = job.plant.index_of(KEY, &line.id).map_or(line.kg, |index| typed[index]);
        }
        last.cost = Some(job.materials().iter().zip(typed).map(|(each, kg)| each.price * kg).sum());
        last.co2 = last.co2.map(|_| job.plant.co2_of(typed));
        let (today, share) = (last.cost.unwrap_or_default(), 1.0 / (MOST_STEPS + 1) as f64);
        let is_sound = last.status != Verdict::Fail;
        sink(vec![self.row(0, last.status.name(), None, &last, [today; 2])], share)?;
        let (mut steps, mut results) = (0, 0);
        let mut first =
            first_step(&job).map(|design| Step { results: 0, job: job.clone(), design });
        while let Some(step) =
            first.take().or_else(|| Self::next(&job, &last)).filter(|_| steps < MOST_STEPS)
        {
            (steps, results) = (steps + 1, results + step.results);
            let status = if results == 0 { "assured" } else { "projected" };
            let costs = [last.cost.unwrap_or_default(), today];
            sink(vec![self.row(steps, status, Some(step.results), &step.design, costs)], share)?;
            (job, last) = (step.job, step.design);
            job.recipe = Some(job.masses_of(&last));
        }
        let figures = [
            Figure::plain("class", last.job.class),
            Figure::plain("steps", steps),
            Figure::plain("results_to_wait_for", results),
            Figure::new("cost_today", today, COST),
            Figure::new("cost_at_the_end", last.cost, COST),
            Figure::new(
                "cheapest_with_any_change",
                job.with_any_change().cheapest().ok().and_then(|design| design.cost),
                COST,
            ),
        ];
        Ok(Findings::new(is_sound || steps > 0, figures))
    }
}
