//! Judges an existing recipe by the limits that a design would have to meet.

use super::answer::{self, Checked, Design, LimitState, Outcome};
use super::limits::{Candidate, LimitId, LimitKind, VOLUME_TOLERANCE};
use super::practice::CREDIBLE_WATER;
use super::record::{self, Record};
use super::search::Formulation;
use crate::concrete::{Dose, Kind, Material, Properties};
use crate::error::{Error, Result, ensure};
use crate::spec::{Job, Practice};
use crate::units::{Dimension, Units};

/// The litres by which a real recipe's yield may be off.
const YIELD_TOLERANCE: f64 = 20.0;
/// The share by which a fixed mass may be off, as EN 206 allows for batching fibres and admixtures.
const BATCHING_TOLERANCE: f64 = 0.05;
/// A recipe under the formulation that suits it best.
pub struct Judged<'a> {
    pub formulation: Formulation<'a>,
    pub checked: Checked,
}

impl Job {
    /// Judges the spec's `recipe` against every limit, and finds what the optimum would save.
    ///
    /// It fails on a broken rule, on a yield that is off by over 2 %, on a dose far from the stated
    /// one, and outside the model's domain. Advice and the water demand only warn, as no real recipe
    /// fits the tables exactly. A recipe with enough results of its own is judged on those.
    ///
    /// # Errors
    /// The spec has no recipe, or one that is not a cubic metre of concrete in its units.
    pub fn check(&self) -> Result<Design> {
        let Judged { formulation, mut checked } = self.judge(self.given_recipe()?)?;
        let cheapest =
            self.cheapest_like(&formulation.candidate, &checked.kg, &mut checked.warnings)?;
        checked.cheapest = Some(cheapest);
        Outcome::Checked(Box::new(checked)).into_design(&formulation)
    }

    /// As [`check`](Self::check), without the search for a cheaper recipe.
    pub(crate) fn judged(&self) -> Result<Design> {
        let Judged { formulation, checked } = self.judge(self.given_recipe()?)?;
        Outcome::Checked(Box::new(checked)).into_design(&formulation)
    }

    pub(super) fn given_recipe(&self) -> Result<&[f64]> {
        let missing = "this table is missing; expected the mass of each material by its id";
        let given = self.recipe.as_ref().ok_or_else(|| Error::invalid("recipe", missing))?;
        for kind in [Kind::Cement, Kind::Water] {
            ensure!(
                self.plant.of_kind(kind).any(|index| given[index] > 0.0),
                "recipe",
                "the recipe has no {kind}"
            );
        }
        Ok(given)
    }

    pub(super) fn judge(&self, given: &[f64]) -> Result<Judged<'_>> {
        let formulation = Formulation::new(Candidate::of_recipe(self, given));
        let candidate = &formulation.candidate;
        self.needs.envelope.bands(candidate.size())?;
        let volume = candidate.volume();
        let litres = volume.value(given);
        self.refuse_other_units(litres - volume.constant, volume.constant)?;
        let is_off = (litres - 1000.0).abs() > VOLUME_TOLERANCE + 1e-9;
        let kg = if is_off { scaled_to_a_cubic_metre(candidate, given) } else { given.to_vec() };

        let mut limits = answer::limit_states(&formulation, &kg, None);
        for (limit, state) in formulation.limits.iter().zip(&mut limits) {
            allow_for_practice(self, &limit.id, state, litres);
        }
        let Record { verdict, own, mut notes } = record::judge(&formulation, &kg, &mut limits);

        let missed = limits.iter().filter(|limit| !limit.met && limit.kind == LimitKind::Advice);
        let missed = Vec::from_iter(missed.map(|limit| limit.label.as_str())).join("; ");
        let warnings =
            Vec::from_iter((!missed.is_empty()).then(|| {
                format!("The recipe is outside our advice for a castable mix on: {missed}.")
            }));
        let [made, whole] = [litres, 1000.0].map(|litres| self.show(Dimension::Share, litres));
        notes.extend(is_off.then(|| {
            format!("The recipe yields {made}. It is shown and judged scaled to {whole}.")
        }));
        let checked = Checked { kg, litres, verdict, limits, own, cheapest: None, warnings, notes };
        Ok(Judged { formulation, checked })
    }

    /// The optimum with as many cements and the same optional materials as a recipe. The water
    /// indices are scaled to give the recipe's own water, unless that is not credible or gives no recipe.
    fn cheapest_like(
        &self,
        candidate: &Candidate<'_>,
        kg: &[f64],
        warnings: &mut Vec<String>,
    ) -> Result<Design> {
        if self.is_revision() {
            return self.variant().cheapest();
        }
        let mut job = self.on_the_clock().variant();
        job.allow_what_is_in(kg);
        let practice = Practice::of_water(candidate, kg);
        let share_of_demand = practice.share_of_demand;
        if CREDIBLE_WATER.contains(&share_of_demand) {
            job.practice = Some(practice);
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

fn fixed_mass(material: &Material) -> Option<f64> {
    match material.properties {
        Properties::Dosed(Dose::Mass(kg)) => Some(kg),
        _ => None,
    }
}

/// A fixed mass is stated for a cubic metre and batched by the cubic metre, so it stays as it is.
fn scaled_to_a_cubic_metre(candidate: &Candidate<'_>, given: &[f64]) -> Vec<f64> {
    let scalable = candidate.litres(|each| f64::from(fixed_mass(each).is_none())).value(given);
    let scale = (1.0 + (1000.0 - candidate.volume().value(given)) / scalable).max(1e-6);
    let materials = candidate.job.materials().iter().zip(given);
    materials.map(|(each, kg)| if fixed_mass(each).is_some() { *kg } else { kg * scale }).collect()
}

/// A design meets its equations as nearly as it can be weighed. A real recipe fails only when far off.
fn allow_for_practice(job: &Job, id: &LimitId, state: &mut LimitState, litres: f64) {
    let value = state.value.unwrap_or_default();
    let mut fail_outside = |[min, max]: [f64; 2], value: f64| {
        (state.min, state.max, state.value, state.kind) =
            (Some(min), Some(max), Some(value), LimitKind::Rule);
        state.met = (min - 1e-9..=max + 1e-9).contains(&value);
    };
    match *id {
        LimitId::Volume => {
            fail_outside([1000.0 - YIELD_TOLERANCE, 1000.0 + YIELD_TOLERANCE], litres);
            (state.label, state.source) = ("yield".to_owned(), "a yield within 2 %".to_owned());
        }
        LimitId::Dose(index) => {
            let material = &job.materials()[index];
            // A dose that the plant lists for all its jobs may be left out of one. One asked for may not.
            let is_expected = value > 0.0 || material.is_optional;
            if let Some(range) = material
                .credible_dose()
                .filter(|[min, max]| is_expected && !(*min..=*max).contains(&value))
            {
                fail_outside(range, value);
            }
        }
        LimitId::Amount(index) => {
            let material = &job.materials()[index];
            let is_near =
                |kg: &f64| (value - kg).abs() <= BATCHING_TOLERANCE * kg && !material.is_removed();
            if fixed_mass(material).filter(is_near).is_some() && !state.met {
                state.kind = LimitKind::Equation;
            }
        }
        _ => {}
    }
}
