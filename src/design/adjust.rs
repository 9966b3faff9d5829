//! Corrects a recipe on the day, from what a batch of it measured, by the rules of ACI 211.1.
//!
//! The water is corrected for yield, consistency and air. The water/cement ratio and the coarse
//! aggregate stay, and sand fills the rest. If that breaks a limit, the nearest recipe that does not is taken.

use serde_json::{Map, Value};

use super::answer::{self, Adjustment, Design, LimitState, Outcome, Refusal, Verdict};
use super::check::Judged;
use super::limits::{Candidate, Limit, LimitId, LimitKind};
use super::rounding;
use super::search::Formulation;
use crate::concrete::{Dose, Kind, Properties, air, slump_of_flow};
use crate::error::{Error, Result, ensure};
use crate::spec::{Job, Measurements, Practice, Quantity, SpecEdit};
use crate::units::{Dimension, rounded};

/// kg/m³ of water for each mm of slump, and for each % of entrained air.
const WATER_PER_SLUMP: f64 = 0.2;
const WATER_PER_AIR: f64 = 3.0;
/// A batch further off a cubic metre than this was weighed or measured wrongly.
const CREDIBLE_YIELD: std::ops::RangeInclusive<f64> = 0.9..=1.1;
/// The air does not follow the dose so closely that one step may go further.
const MOST_DOSE_CHANGE: f64 = 2.0;

impl Job {
    /// The spec's `recipe`, corrected for its `measured` slump or flow, air and density, and judged
    /// as [`check`](Self::check) would. A recipe that is not assured is held to the trial mix's target.
    /// If no corrected recipe keeps the rules, there is none, and the answer names those that stand in the way.
    ///
    /// # Errors
    /// The spec has no recipe or no measurement, or they cannot be of the same batch.
    pub fn adjust(&self) -> Result<Design> {
        let (cast, measured) = (self.given_recipe()?, self.measured);
        ensure!(
            measured != Measurements::default(),
            "measured",
            "expected a batch's `slump` or `flow`, `air` or `density`"
        );
        let mut job = self.on_the_clock().into_owned();
        let Judged { formulation, checked } = self.judge(cast)?;
        let batch = Batch::new(&formulation.candidate, cast, measured)?;
        let (mut steps, set) = batch.correct_the_job(&mut job, &formulation.candidate);
        let water = batch.corrected_water(&job, measured, &mut steps)?;
        let by_the_rules = batch.with_water(&job, water)?;

        let is_assured = checked.verdict == Verdict::Pass;
        let aim = job.edited(if is_assured { &[] } else { &[SpecEdit::Trial] });
        let met_as_cast = formulation.limits.iter().zip(&checked.limits).filter(|each| each.1.met);
        let met_as_cast = Vec::from_iter(met_as_cast.map(|each| &each.0.id));
        let within_limits = nearest_within_limits(&aim, &by_the_rules, water, &met_as_cast);
        if measured.slump.or(measured.flow).is_some() {
            job.practice =
                Some(Practice::of_water(&Candidate::of_recipe(&job, &by_the_rules), &by_the_rules));
        }
        let Judged { formulation: corrected, mut checked } =
            job.judge(within_limits.as_ref().unwrap_or(&by_the_rules))?;
        let is_moved = checked
            .kg
            .iter()
            .zip(&by_the_rules)
            .any(|(kg, rule)| (kg - rule).abs() > 3.0 + 0.005 * rule);
        steps.push(match is_moved {
            true => "Keeping the water/cement ratio and the coarse aggregate would break a limit, so this is the nearest recipe that does not.",
            false => "The water/cement ratio and the coarse aggregate are kept, and sand fills the rest.",
        }.to_owned());
        // The batch has shown what water these materials need, which the tables only guess.
        checked.limits.retain(|limit| limit.name != LimitId::WaterDemand.name(&job));
        let mut adjustment = Adjustment {
            as_cast: answer::lines(&formulation.candidate, cast),
            batch_yield: 1000.0 * batch.volume,
            set,
            steps,
        };
        let outcome = match checked.verdict {
            Verdict::Fail => {
                checked.limits.retain(LimitState::fails);
                adjustment.steps.pop();
                Outcome::Refused(Box::new(Refusal {
                    conflict: checked.limits,
                    ..Refusal::default()
                }))
            }
            _ => Outcome::Checked(Box::new(checked)),
        };
        let design = outcome.into_design(&corrected)?;
        Ok(Design { adjustment: Some(adjustment), ..design })
    }
}

/// The batch as it really was.
struct Batch {
    /// m³ that the recipe's masses made.
    volume: f64,
    /// For one cubic metre of that.
    kg: Vec<f64>,
    /// % of the volume, as measured or as the density shows it.
    air: Option<f64>,
    /// The air to aim at, if air is entrained.
    target_air: Option<f64>,
}

impl Batch {
    fn new(candidate: &Candidate<'_>, cast: &[f64], measured: Measurements) -> Result<Self> {
        let solids = candidate.litres(|_| 1.0).value(cast) / 1000.0;
        let by_air = solids / (1.0 - measured.air.unwrap_or(candidate.conditions.air) / 100.0);
        let volume = measured.density.map_or(by_air, |density| cast.iter().sum::<f64>() / density);
        let key = if measured.density.is_some() { "measured.density" } else { "recipe" };
        ensure!(
            CREDIBLE_YIELD.contains(&volume),
            key,
            "the recipe would have made {volume:.2} times its volume; check the masses and the measurement"
        );
        let by_density = measured.density.map(|_| (100.0 * (1.0 - solids / volume)).max(0.5));
        Ok(Self {
            volume,
            kg: cast.iter().map(|kg| kg / volume).collect(),
            air: measured.air.or(by_density),
            target_air: candidate.entrains_air.then_some(candidate.conditions.air),
        })
    }

    /// Sets the entrainer's dose, or the entrapped air, by what the batch showed. Returns that in words, and as keys.
    fn correct_the_job(
        &self,
        job: &mut Job,
        candidate: &Candidate<'_>,
    ) -> (Vec<String>, Map<String, Value>) {
        let mut set = Map::new();
        let mut steps = vec![format!(
            "The batch yielded {}, so its masses are scaled to {}.",
            job.show(Dimension::Share, 1000.0 * self.volume),
            job.show(Dimension::Share, 1000.0)
        )];
        let entrapped = job.entrapped_air(candidate.size());
        let binder = candidate.binder().value(&self.kg);
        for (index, material) in
            job.plant.materials.iter_mut().enumerate().filter(|&(index, _)| self.kg[index] > 0.0)
        {
            let Some(mut dose) = material.credible_dose().map(|_| 100.0 * self.kg[index] / binder)
            else {
                continue;
            };
            if let Some((found, target)) =
                self.air.zip(self.target_air).filter(|_| candidate.entrainer == Some(index))
            {
                let factor = ((target - entrapped) / (found - entrapped).max(1e-6))
                    .clamp(MOST_DOSE_CHANGE.recip(), MOST_DOSE_CHANGE);
                dose *= factor;
                set.insert(format!("materials.{}.dose", material.id), rounded(dose, 4).into());
                job.needs.is_dose_settled = true;
                steps.push(format!("To bring the air from {found:.1} to {target:.1} %, the dose of {} is {factor:.2} times what it was: {dose:.3} % of the binder.", material.label()));
            }
            material.properties = Properties::Dosed(Dose::OfBinder(dose));
        }
        let unasked =
            self.air.filter(|_| self.target_air.is_none() && !job.needs.needs_entrained_air());
        job.needs.entrapped_air =
            unasked.map(|found| rounded(found, 1)).or(job.needs.entrapped_air);
        set.extend(
            unasked.map(|found| ("concrete.entrapped_air".to_owned(), rounded(found, 1).into())),
        );
        if let Some(found) = unasked.filter(|&found| found > air::MOST_ENTRAPPED) {
            steps.push(format!("The batch held {found:.1} % of air with no entrainer, and the recipe allows for the strength that this costs. Look for the cause, such as a reducer that foams or poor compaction."));
        }
        (steps, set)
    }

    fn corrected_water(
        &self,
        job: &Job,
        measured: Measurements,
        steps: &mut Vec<String>,
    ) -> Result<f64> {
        let mut water: f64 = job.plant.of_kind(Kind::Water).map(|index| self.kg[index]).sum();
        let mut change = |more: f64, cause: String| {
            let (amount, direction) = (
                job.show(Dimension::Content, more.abs()),
                if more < 0.0 { "less" } else { "more" },
            );
            steps.push(format!("{cause} takes {amount} {direction} water."));
            water += more;
        };
        if let Some(found) = measured.slump.or(measured.flow.map(slump_of_flow)) {
            let consistency = job.needs.consistency;
            let no_rule = || {
                Error::invalid(
                    "measured",
                    format!(
                        "there is no rule that corrects the water of {consistency} by its slump or flow"
                    ),
                )
            };
            let wanted = job.needs.slump.or(consistency.slump()).ok_or_else(no_rule)?;
            let length = |mm: f64| job.show(Dimension::Length, mm);
            let cause = match measured.flow {
                Some(flow) => format!("From a flow of {} to {consistency}", length(flow)),
                None => format!("From a slump of {} to {}", length(found), length(wanted)),
            };
            change(WATER_PER_SLUMP * (wanted - found), cause);
        }
        if let Some((found, target)) = self.air.zip(self.target_air) {
            change(
                WATER_PER_AIR * (found - target),
                format!("From {found:.1} to {target:.1} % of air"),
            );
        }
        Ok(water)
    }

    fn with_water(&self, job: &Job, water: f64) -> Result<Vec<f64>> {
        let materials = job.materials();
        let total = |chosen: fn(Kind) -> bool| {
            materials
                .iter()
                .zip(&self.kg)
                .filter(|(each, _)| chosen(each.kind))
                .map(|(_, kg)| kg)
                .sum::<f64>()
        };
        let paste = water / total(|kind| kind == Kind::Water);
        let masses =
            materials.iter().zip(&self.kg).map(|(material, &kg)| match material.properties {
                Properties::Aggregate(_) => kg,
                _ if kg == 0.0 => 0.0,
                Properties::Dosed(Dose::Mass(_)) => kg * self.volume,
                Properties::Dosed(dose) => {
                    dose.of_binder().unwrap_or(0.0) / 100.0 * paste * total(Kind::is_binder)
                }
                _ => kg * paste,
            });
        let mut kg = Vec::from_iter(masses);
        let candidate = Candidate::of_recipe(job, &kg);
        // All-in aggregate has no sand of its own to vary.
        let filling = if candidate.has(Kind::Sand) { Kind::Sand } else { Kind::Coarse };
        let litres = candidate.litres(|each| f64::from(each.kind == filling)).value(&kg);
        let factor = 1.0 + (1000.0 - candidate.volume().value(&kg)) / litres;
        ensure!(
            factor > 0.0 && factor.is_finite() && water > 0.0,
            "measured",
            "no recipe of these materials can make up for this measurement"
        );
        job.plant.of_kind(filling).for_each(|index| kg[index] *= factor);
        Ok(kg)
    }
}

/// The weighable recipe nearest to `wanted` that has the same materials and this water. It keeps to
/// the advice that the batch or `wanted` keeps to, if it can.
fn nearest_within_limits(
    job: &Job,
    wanted: &[f64],
    water: f64,
    met_as_cast: &[&LimitId],
) -> Option<Vec<f64>> {
    let mut formulation = job.judge(wanted).ok()?.formulation;
    let (point, mut limits) =
        (formulation.candidate.point(wanted), std::mem::take(&mut formulation.limits));
    for limit in &mut limits {
        let value = formulation.value(limit, &point);
        if limit.id == LimitId::WaterDemand {
            let mass = formulation.candidate.mass_of(Kind::Water);
            *limit = Limit::on(LimitId::WaterDemand, Dimension::Content, mass).equal_to(
                water,
                0.6,
                "the batch",
            );
        } else if let Some(side) = limit.broken_side(value).filter(|_| !limit.is_equality()) {
            // The batch knows its water better than the advice does.
            let is_kept =
                limit.id != LimitId::Named(Quantity::Water) && met_as_cast.contains(&&limit.id);
            limit.bounds[side as usize].take_if(|bound| {
                bound.kind == LimitKind::Equation || bound.kind == LimitKind::Advice && !is_kept
            });
        }
    }
    formulation.limits = limits;
    let weighable = |formulation: &Formulation<'_>| {
        let nearest = if formulation.is_met_by(wanted) {
            wanted.to_vec()
        } else {
            formulation.nearest_to(wanted)?
        };
        Some(rounding::round(formulation, &nearest)?.kg)
    };
    weighable(&formulation).or_else(|| {
        for bound in formulation.limits.iter_mut().flat_map(|limit| &mut limit.bounds) {
            bound.take_if(|bound| bound.kind == LimitKind::Advice);
        }
        weighable(&formulation)
    })
}
