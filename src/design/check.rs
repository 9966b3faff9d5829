//! Judges an existing recipe by the limits that a design would have to meet.

use super::answer::{Design, LimitState, Verdict};
use super::formulation::Formulation;
use super::limit::{Bound, LimitKind};
use super::limits::{self, VOLUME, VOLUME_TOLERANCE};
use super::setting::Setting;
use super::{batch, describe};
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
        let setting = Setting::for_recipe(self, given);
        for kind in [Kind::Cement, Kind::Water] {
            ensure!(setting.mass_of(kind).value(given) > 0.0, "recipe", "the recipe has no {kind}");
        }
        let volume = limits::volume(&setting);
        let litres = volume.value(given);
        self.refuse_other_units(litres - volume.constant, volume.constant)?;
        let scale = match (litres - 1000.0).abs() > VOLUME_TOLERANCE + 1e-9 {
            true => (1000.0 - volume.constant) / (litres - volume.constant),
            false => 1.0,
        };
        let kg: Vec<f64> = given.iter().map(|kg| kg * scale).collect();

        let formulation = Formulation::new(setting);
        let mut design = describe::recipe(&formulation, Verdict::Pass, &kg, None);
        design.yield_litres = Some(litres);
        for (limit, state) in formulation.limits.iter().zip(&mut design.limits) {
            if limit.name == VOLUME {
                let mut limit = limit.clone();
                let allowed = [-YIELD_TOLERANCE, YIELD_TOLERANCE];
                limit.bounds = allowed.map(|off| {
                    Some(Bound::fixed(1000.0 + off, LimitKind::Rule, "a yield within 2 %"))
                });
                (limit.label, limit.tolerance) = ("yield".into(), 0.0);
                *state = describe::limit_state(&limit, Some(litres), None);
            }
        }
        if design.limits.iter().any(LimitState::fails) {
            design.status = Verdict::Fail;
        }
        let missed =
            design.limits.iter().filter(|limit| !limit.met && limit.kind == LimitKind::Advice);
        let missed = Vec::from_iter(missed.map(|limit| limit.label.as_str())).join("; ");
        if !missed.is_empty() {
            design
                .warnings
                .push(format!("The recipe is outside our advice for a castable mix on: {missed}."));
        }
        if scale != 1.0 {
            let show = |litres: f64| Dimension::Share.show(litres, self.display_units());
            design.notes.push(format!(
                "The recipe yields {}. It is shown and judged scaled to {}.",
                show(litres),
                show(1000.0)
            ));
        }
        batch::add_ticket(self, &kg, &mut design)?;
        self.add_saving(&formulation.setting, &kg, &mut design)?;
        Ok(design)
    }

    /// Compares with the optimum under water indices scaled to give this recipe's own water, or
    /// under the plain ones where that is not credible or gives no recipe.
    fn add_saving(&self, setting: &Setting<'_>, kg: &[f64], design: &mut Design) -> Result<()> {
        let water = setting.mass_of(Kind::Water).value(kg);
        let share_of_demand = water / setting.water_demand(|index| index).value(kg);
        let mut job = self.variant(&self.model, |_| {})?;
        job.practice = CREDIBLE_WATER
            .contains(&share_of_demand)
            .then_some(Practice { water, share_of_demand });
        let mut cheapest = job.cheapest()?;
        if job.practice.take().is_none() {
            design.warnings.push(format!(
                "The water is {:.0} % of what {} needs with these materials, so expect another consistency.",
                100.0 * share_of_demand,
                self.needs.consistency
            ));
        } else if cheapest.cost.is_none() {
            cheapest = job.cheapest()?;
        }
        design.saving = Some(
            design
                .cost
                .zip(cheapest.cost)
                .map(|(own, least)| crate::units::rounded(own - least, 9)),
        );
        design.proof = cheapest.proof.clone();
        design.cheapest = Some(cheapest.into());
        Ok(())
    }

    fn refuse_other_units(&self, solids: f64, air: f64) -> Result<()> {
        let pound = Dimension::Content.size(Units::Us);
        let (factor, advice) = match self.input_units() {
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
