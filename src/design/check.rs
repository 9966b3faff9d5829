//! Judges an existing recipe by the limits that a design would have to meet.

use super::answer::{self, Checked, Design, LimitState, Outcome, Verdict};
use super::limits::{Candidate, LimitId, LimitKind, VOLUME_TOLERANCE};
use super::search::Formulation;
use crate::concrete::Kind;
use crate::error::{Error, Result, ensure};
use crate::spec::{Job, Practice};
use crate::units::{Dimension, Units};

/// The litres by which a real recipe's yield may be off.
const YIELD_TOLERANCE: f64 = 20.0;
/// A recipe's water, as a share of the demand, that materials unlike the tables' can explain.
const CREDIBLE_WATER: std::ops::RangeInclusive<f64> = 0.7..=1.4;

impl Job {
    /// Judges the spec's `recipe` against every limit, and finds what the optimum would save.
    ///
    /// It fails on a broken rule, on a yield that is off by over 2 %, and outside the model's
    /// domain. Advice and the water demand only warn, as no real recipe fits the tables exactly.
    ///
    /// # Errors
    /// The spec has no recipe, or one that is not a cubic metre of concrete in its units.
    pub fn check(&self) -> Result<Design> {
        let Some(given) = &self.recipe else {
            return Err(Error::invalid(
                "recipe",
                "this table is missing; expected the mass of each material by its id",
            ));
        };
        let candidate = Candidate::of_recipe(self, given);
        for kind in [Kind::Cement, Kind::Water] {
            ensure!(
                candidate.mass_of(kind).value(given) > 0.0,
                "recipe",
                "the recipe has no {kind}"
            );
        }
        let volume = candidate.volume();
        let litres = volume.value(given);
        self.refuse_other_units(litres - volume.constant, volume.constant)?;
        let scale = match (litres - 1000.0).abs() > VOLUME_TOLERANCE + 1e-9 {
            true => (1000.0 - volume.constant) / (litres - volume.constant),
            false => 1.0,
        };
        let kg: Vec<f64> = given.iter().map(|kg| kg * scale).collect();

        let formulation = Formulation::new(candidate);
        let mut limits = answer::limit_states(&formulation, &kg, None);
        for (limit, state) in formulation.limits.iter().zip(&mut limits) {
            if limit.id == LimitId::Volume {
                judge_yield(state, litres);
            }
        }
        let missed = limits.iter().filter(|limit| !limit.met && limit.kind == LimitKind::Advice);
        let missed = Vec::from_iter(missed.map(|limit| limit.label.as_str())).join("; ");
        let mut warnings =
            Vec::from_iter((!missed.is_empty()).then(|| {
                format!("The recipe is outside our advice for a castable mix on: {missed}.")
            }));
        let [own, whole] = [litres, 1000.0].map(|litres| self.show(Dimension::Share, litres));
        let notes = Vec::from_iter((scale != 1.0).then(|| {
            format!("The recipe yields {own}. It is shown and judged scaled to {whole}.")
        }));
        let cheapest = self.cheapest_at_its_water(&formulation.candidate, &kg, &mut warnings)?;
        let verdict =
            if limits.iter().any(LimitState::fails) { Verdict::Fail } else { Verdict::Pass };
        let checked = Checked { kg, litres, verdict, limits, cheapest, warnings, notes };
        Outcome::Checked(Box::new(checked)).into_design(&[formulation])
    }

    /// The optimum under water indices scaled to give this recipe's own water, or under the plain
    /// ones where that is not credible or gives no recipe.
    fn cheapest_at_its_water(
        &self,
        candidate: &Candidate<'_>,
        kg: &[f64],
        warnings: &mut Vec<String>,
    ) -> Result<Design> {
        let water = candidate.mass_of(Kind::Water).value(kg);
        let share_of_demand = water / candidate.water_demand(|index| index).value(kg);
        let mut job = self.on_the_clock().variant();
        if CREDIBLE_WATER.contains(&share_of_demand) {
            job.practice = Some(Practice { water, share_of_demand });
            let cheapest = job.cheapest()?;
            if cheapest.cost.is_some() {
                return Ok(cheapest);
            }
            job.practice = None;
        } else {
            warnings.push(format!(
                "The water is {:.0} % of what {} needs with these materials, so expect another consistency.",
                100.0 * share_of_demand,
                self.needs.consistency
            ));
        }
        job.cheapest()
    }

    fn refuse_other_units(&self, solids: f64, air: f64) -> Result<()> {
        let pound = Dimension::Content.size(Units::Us);
        let (factor, advice) = match self.labels.input_units {
            Units::Si => (
                pound,
                "it looks like lb/yd³: set units = \"us\", or write each mass as \"564 lb/yd3\"",
            ),
            Units::Us => (
                pound.recip(),
                "it looks like kg/m³: remove units = \"us\", or write each mass as \"330 kg/m3\"",
            ),
        };
        let fits = (solids * factor + air - 1000.0).abs() < 80.0;
        ensure!(
            !fits,
            "recipe",
            "the recipe fills {:.2} times its volume, so {advice}",
            (solids + air) / 1000.0
        );
        Ok(())
    }
}

fn judge_yield(state: &mut LimitState, litres: f64) {
    (state.label, state.source) = ("yield".to_owned(), "a yield within 2 %".to_owned());
    (state.min, state.max) = (Some(1000.0 - YIELD_TOLERANCE), Some(1000.0 + YIELD_TOLERANCE));
    (state.kind, state.value) = (LimitKind::Rule, Some(litres));
    state.met = (litres - 1000.0).abs() <= YIELD_TOLERANCE + 1e-9;
}
