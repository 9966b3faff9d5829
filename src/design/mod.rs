//! From a job to its limits, to problems, to a rounded and explained recipe.

mod advice;
mod answer;
mod batch;
mod check;
mod conflict;
mod describe;
mod form;
mod formulation;
mod lattice;
mod limit;
mod limits;
mod measures;
mod prices;
mod reasons;
mod remedies;
mod rounding;
mod setting;
mod sizes;
mod unused;

pub use answer::{
    Alternative, BatchLine, Blend, Design, LimitState, Line, MarginCost, ModelLabel, Neighbour,
    Proof, Reasons, Remedy, Strength, Summary, Ticket, Unused, Verdict,
};
pub use limit::LimitKind;

use crate::error::Result;
use crate::solver::Problem;
use crate::spec::Job;
use formulation::{Formulation, Optimum, optimise};

pub(crate) struct Exact {
    pub kg: Vec<f64>,
    pub objective: f64,
    pub bound: f64,
}

impl Job {
    /// The cheapest recipe, rounded to weighable steps, with its proof and its reasons. If there is
    /// none: the limits that clash, and changes that would give one.
    ///
    /// # Errors
    /// The job asks for a batch, and the aggregates bring more water than the mix takes.
    pub fn design(&self) -> Result<Design> {
        let formulations = Formulation::for_each_cement(self);
        let mut design = self.solved(&formulations, !self.spec.brief)?;
        if design.status == Verdict::Infeasible {
            let conflict = conflict::irreducible(&formulations);
            design.conflict = conflict.iter().map(|limit| limit.name.to_string()).collect();
            design.limits =
                conflict.iter().map(|limit| describe::limit_state(limit, None, None)).collect();
            if !self.spec.brief {
                remedies::add_remedies(&formulations, &conflict, &mut design);
            }
        }
        Ok(design)
    }

    /// The problems that [`design`](Self::design) solves, one for each cement. The least of their
    /// optima is the design's.
    pub fn problems(&self) -> Vec<Problem> {
        Formulation::for_each_cement(self).iter().map(Formulation::problem).collect()
    }

    /// The optimum before rounding, if there is one.
    pub(crate) fn optimum(&self) -> Option<Exact> {
        self.optimum_below(None)
    }

    fn optimum_below(&self, rival: Option<f64>) -> Option<Exact> {
        let Optimum { best, bound, .. } =
            optimise(&Formulation::for_each_cement(self), &self.settings, rival).ok()?;
        best.map(|(_, kg, objective)| Exact { kg, objective, bound: bound.min(objective) })
    }

    /// A design's kilograms, in the order of this job's materials.
    pub(crate) fn masses_of(&self, design: &Design) -> Vec<f64> {
        self.materials
            .iter()
            .map(|material| {
                design.recipe.iter().find(|line| line.id == material.id).map_or(0.0, |line| line.kg)
            })
            .collect()
    }

    /// The recipe and its proof alone.
    pub(crate) fn cheapest(&self) -> Result<Design> {
        self.solved(&Formulation::for_each_cement(self), false)
    }

    fn solved(&self, formulations: &[Formulation<'_>], explained: bool) -> Result<Design> {
        let Optimum { best, bound, status, nodes } = optimise(formulations, &self.settings, None)?;
        let Some((index, optimum, objective)) = best else {
            return Ok(describe::empty(self, status.into()));
        };
        let chosen = &formulations[index];
        let Some((rounded, finely)) = rounding::round(chosen, &optimum) else {
            let mut design = describe::empty(self, Verdict::Unknown);
            design.notes.push("The limits meet in a sliver that holds no weighable recipe. Loosen the tightest a little.".to_owned());
            return Ok(design);
        };

        let mut design = describe::recipe(chosen, status.into(), &rounded, Some(&optimum));
        let bound = bound.min(objective);
        design.proof = Some(Proof {
            optimum: objective,
            bound,
            gap: (objective - bound) / objective.abs().max(1e-5),
            nodes,
        });
        if finely {
            design.notes.push("The limits leave no room for whole units of mass, so the recipe is in finer steps.".to_owned());
        }
        batch::add_ticket(self, &rounded, &mut design)?;
        if explained {
            design.warnings.extend(sizes::cheaper_size(self, objective));
            reasons::explain(
                &reasons::Solved {
                    formulations,
                    chosen,
                    optimum: &optimum,
                    objective,
                    rounded: &rounded,
                },
                &mut design,
            );
        }
        Ok(design)
    }
}
