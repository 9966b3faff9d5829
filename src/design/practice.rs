//! What a recipe that the plant makes today tells a design: the water that it needs, and what can be cast.

use std::borrow::Cow;

use super::limits::{Candidate, Common, LimitId, LimitKind, least_distance};
use super::search::Formulation;
use crate::concrete::Kind;
use crate::spec::{Job, Practice};

/// A recipe's water, as a share of the demand, that materials unlike the tables' can explain.
pub const CREDIBLE_WATER: std::ops::RangeInclusive<f64> = 0.7..=1.4;
/// Advice is eased by this share beyond the recipe's own value, so that the recipe can still be weighed.
const ROOM: f64 = 0.005;

impl Practice {
    pub(super) fn of_water(candidate: &Candidate<'_>, kg: &[f64]) -> Self {
        let share_of_demand = candidate.mass_of(Kind::Water).value(kg)
            / candidate.water.net().value(&candidate.point(kg));
        Self {
            water: candidate.mixing_water().value(kg),
            share_of_demand,

            beyond_advice: Vec::new(),
        }
    }

    fn of(job: &Job, kg: &[f64]) -> Self {
        let formulation = Formulation::new(Candidate::of_recipe(job, kg));
        let (mut practice, point) =
            (Self::of_water(&formulation.candidate, kg), formulation.candidate.point(kg));
        // Where the plant's batches have shown the water for a stated consistency, a recipe that is off it is put
        // right. Otherwise each revision would hand its error on to the next.
        let needs = &job.needs;
        let is_known = job.stock().water.is_local()
            && needs.is_consistency_stated
            && !needs.consistency.is_self_compacting();
        if is_known || !CREDIBLE_WATER.contains(&practice.share_of_demand) {
            practice.share_of_demand = 1.0;
        }
        for limit in &formulation.limits {
            let LimitId::Named(quantity) = limit.id else { continue };
            let value = formulation.value(limit, &point);
            let side = limit
                .broken_side(value)
                .filter(|&side| limit.bound(side).is_some_and(|own| own.kind == LimitKind::Advice));
            practice
                .beyond_advice
                .extend(side.map(|side| (quantity, side, value * (1.0 + ROOM * side.outward()))));
        }
        practice
    }
}

impl Job {
    /// The job as it is solved: with its time running and, if it is a revision, with what its recipe shows.
    pub(crate) fn ready(&self) -> Cow<'_, Self> {
        let mut job = self.on_the_clock();
        let Some(today) =
            self.recipe.as_deref().filter(|_| self.is_revision() && self.practice.is_none())
        else {
            return job;
        };
        let own = job.to_mut();
        own.allow_what_is_in(today);
        for (material, _) in own.plant.materials.iter_mut().zip(today).filter(|(_, kg)| **kg == 0.0)
        {
            material.is_withheld |= material.kind == Kind::Other && !material.is_optional;
        }
        own.practice = Some(match &self.made_for {
            Some(needs) => {
                let mut as_made = own.clone();
                as_made.needs = (**needs).clone();
                Practice::of(&as_made, today)
            }
            None => Practice::of(own, today),
        });
        job
    }

    /// Allows a recipe's optional materials, and as many cements.
    pub(super) fn allow_what_is_in(&mut self, kg: &[f64]) {
        let cements = self.plant.of_kind(Kind::Cement).filter(|&index| kg[index] > 0.0).count();
        self.needs.cements = self.needs.cements.max(self.plant.blends_within_limit(cements));
        for (material, _) in self.plant.materials.iter_mut().zip(kg).filter(|(_, kg)| **kg > 0.0) {
            material.is_withheld = false;
        }
    }

    /// A copy whose blend must stay as good as this stock allows, whatever is then taken out of it.
    pub(crate) fn holding_its_blend(&self) -> Self {
        let mut job = self.ready().variant();
        job.least_blend = Some(least_distance(&job, &Common::new(&job)));
        job.settings = self.settings.clone();
        job
    }
}
