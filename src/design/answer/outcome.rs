//! How a job ended. Each ending holds only what it has, and becomes a [`Design`] at the very end.

use super::assembly;
use super::limit_states::limit_states;
use super::paperwork::Paperwork;
use super::parts::{Alternative, LimitState, Proof, Reasons, Remedy, Revised};
use super::ticket::add_ticket;
use super::{Design, Verdict};
use crate::concrete::{ChangeGroup, StrengthClass};
use crate::design::rounding::Rounded;
use crate::design::search::{Formulation, Optimum};
use crate::error::Result;
use crate::model::response::OwnResults;
use crate::solver::Status;
use crate::units::rounded;

pub enum Outcome {
    Designed(Box<Designed>),
    Refused(Box<Refusal>),
    Checked(Box<Checked>),
    /// The search stopped with no recipe, and with none ruled out.
    OutOfBudget,
    /// There is an optimum, but no recipe in weighable steps near it.
    Unweighable,
}

pub struct Designed {
    pub status: Status,
    pub optimum: Optimum,
    pub rounded: Rounded,
    pub proof: Proof,
    pub explanation: Option<Explanation>,
}

pub struct Explanation {
    /// One for each limit of the chosen formulation.
    pub prices: Vec<ShadowPrice>,
    pub reasons: Reasons,
    pub trial: Option<Design>,
}

#[derive(Clone, Copy, Default)]
pub struct ShadowPrice {
    /// What loosening the limit by one unit saves.
    pub saving: Option<f64>,
    /// Whether tightening it costs at another rate.
    pub is_at_kink: bool,
}

#[derive(Default)]
pub struct Refusal {
    pub conflict: Vec<LimitState>,
    pub is_irreducible: bool,
    pub trial: Option<Design>,
    pub remedies: Vec<Remedy>,
    pub highest_class: Option<StrengthClass>,
}

/// A recipe that was judged by the one formulation that it belongs to.
pub struct Checked {
    /// Scaled to a cubic metre.
    pub kg: Vec<f64>,
    /// Before that.
    pub litres: f64,
    pub verdict: Verdict,
    pub limits: Vec<LimitState>,
    /// The results that its strength was judged on, and the mean that they had to reach.
    pub own: Option<(OwnResults, f64)>,
    /// The best design for the same job.
    pub cheapest: Option<Design>,
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
}

impl Outcome {
    /// By the formulation of its recipe, or without one by that of the largest aggregate.
    ///
    /// # Errors
    /// The job asks for a batch that cannot be made.
    pub fn into_design(self, formulation: &Formulation<'_>) -> Result<Design> {
        let without_recipe =
            |status: Verdict| assembly::without_recipe(&formulation.candidate, status);
        match self {
            Self::Designed(designed) => designed.into_design(formulation),
            Self::Checked(checked) => checked.into_design(formulation),
            Self::Refused(refusal) => Ok(Design {
                conflict: refusal.conflict.iter().map(|limit| limit.name.clone()).collect(),
                conflict_is_irreducible: Some(refusal.is_irreducible),
                limits: refusal.conflict,
                trial: refusal.trial.map(Alternative::from),
                remedies: refusal.remedies,
                highest_class: refusal.highest_class,
                ..without_recipe(Verdict::Infeasible)
            }),
            Self::OutOfBudget => Ok(without_recipe(Verdict::Unknown)),
            Self::Unweighable => {
                let mut design = without_recipe(Verdict::Unknown);
                design.notes.push("The limits meet in a sliver that holds no weighable recipe. Loosen the tightest a little.".to_owned());
                Ok(design)
            }
        }
    }
}

impl Designed {
    fn into_design(self, chosen: &Formulation<'_>) -> Result<Design> {
        let kg = &self.rounded.kg;
        let mut design = Design {
            limits: limit_states(chosen, kg, Some(&self.optimum.kg)),
            proof: Some(self.proof),
            ..assembly::with_recipe(chosen, self.status.into(), kg)
        };
        let job = chosen.candidate.job;
        design.revised = job.recipe.as_deref().filter(|_| job.is_revision()).map(|today| {
            let recipe = assembly::lines(&chosen.candidate, today);
            let change = rounded(ChangeGroup::greatest(job.materials(), today, kg), 3);
            Revised { cost: rounded(recipe.iter().map(|line| line.cost).sum(), 9), recipe, change }
        });
        if self.rounded.is_in_finer_steps {
            design.notes.push("The limits leave no room for whole units of mass, so the recipe is in finer steps.".to_owned());
        }
        design.warnings.extend(self.rounded.notable_excess.map(|excess| {
            format!("The limits leave so little room that the nearest weighable recipe is {:.1} % over the optimum.", 100.0 * excess)
        }));
        if let Some(Explanation { prices, reasons, trial }) = self.explanation {
            for (limit, price) in design.limits.iter_mut().zip(prices) {
                (limit.price, limit.kink) = (price.saving, price.is_at_kink);
            }
            design.reasons = Some(reasons);
            design.trial = trial.map(Alternative::from);
        }
        with_papers(design, chosen, kg)
    }
}

impl Checked {
    fn into_design(self, formulation: &Formulation<'_>) -> Result<Design> {
        let judged = assembly::with_recipe(formulation, self.verdict, &self.kg);
        let saving = |cheapest: &Design| Some(rounded(judged.cost? - cheapest.cost?, 9));
        let mut design = Design {
            yield_litres: Some(self.litres),
            limits: self.limits,
            saving: self.cheapest.as_ref().map(saving),
            proof: self.cheapest.as_ref().and_then(|cheapest| cheapest.proof.clone()),
            cheapest: self.cheapest.map(Alternative::from),
            ..judged
        };
        if let Some((own, required)) = self.own {
            design.strength = assembly::measured_strength(design.strength, own, required);
            let (job, class) = (formulation.candidate.job, formulation.candidate.class());
            let by_its_record = |(class, std_dev)| {
                job.needs.standard.target().mean_in_production(
                    class,
                    std_dev,
                    own.count,
                    job.model.specimen(),
                )
            };
            design.strength.by_standard =
                design.strength.by_standard.and(class.zip(own.std_dev).map(by_its_record));
        }
        design.warnings.extend(self.warnings);
        design.notes.extend(self.notes);
        with_papers(design, formulation, &self.kg)
    }
}

/// Adds the batch ticket, and what a submittal needs.
fn with_papers(mut design: Design, formulation: &Formulation<'_>, kg: &[f64]) -> Result<Design> {
    let job = formulation.candidate.job;
    design.paperwork = (!job.labels.is_brief).then(|| Box::new(Paperwork::new(formulation, kg)));
    add_ticket(job, kg, &mut design).map(|()| design)
}
