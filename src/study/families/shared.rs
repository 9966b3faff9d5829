//! What the members of a family have in common.

use crate::concrete::{Kind, Material};
use crate::spec::Job;
use crate::units::{rounded, trimmed};

/// The id of each material of a group, with its % of that group.
pub type Shares = Vec<(String, f64)>;

#[derive(Clone, Debug, PartialEq)]
pub struct Shared {
    /// The powders, with the cement first, and the stones.
    pub groups: [Shares; 2],
    pub reducer: Option<String>,
}

const IS_OF_GROUP: [fn(Kind) -> bool; 2] = [Kind::is_powder, |kind| kind == Kind::Coarse];

/// A job with no other cement and no other reducer.
pub fn with_only(job: &Job, cement: &str, reducer: Option<&str>) -> Job {
    let mut job = job.clone();
    let is_other = |each: &&mut Material| match each.kind {
        Kind::Cement => each.id != cement,
        Kind::WaterReducer => Some(each.id.as_str()) != reducer,
        _ => false,
    };
    job.plant.materials.iter_mut().filter(is_other).for_each(|each| each.max = Some(0.0));
    job
}

impl Shared {
    /// The shares in some kilograms, of each material in `stock` that could be in the family.
    pub fn of(
        stock: &[&Material],
        cement: &str,
        reducer: Option<&str>,
        kg: impl Fn(&str) -> f64,
    ) -> Self {
        let groups = IS_OF_GROUP.map(|is_of_group| {
            let own = stock.iter().filter(|each| {
                is_of_group(each.kind) && (each.kind != Kind::Cement || each.id == cement)
            });
            let mut shares = Vec::from_iter(own.map(|each| (each.id.clone(), kg(&each.id))));
            shares.sort_by_key(|(id, _)| id != cement);
            let total = shares.iter().map(|(_, kg)| kg).sum::<f64>().max(1e-9);
            // In quarters of a point, which the search's steps keep to.
            shares
                .iter_mut()
                .for_each(|(_, share)| *share = (400.0 * *share / total).round() / 4.0);
            let rest = 100.0 - shares.iter().map(|(_, share)| share).sum::<f64>();
            shares
                .iter_mut()
                .max_by(|a, b| a.1.total_cmp(&b.1))
                .into_iter()
                .for_each(|(_, share)| *share += rest);
            shares
        });
        Self { groups, reducer: reducer.map(str::to_owned) }
    }

    /// A member's job under these choices. One with a smaller largest size keeps the ratio of its own stones.
    pub fn applied_to(&self, job: &Job) -> Job {
        let mut job = with_only(job, &self.groups[0][0].0, self.reducer.as_deref());
        for (shares, is_of_group) in self.groups.iter().zip(IS_OF_GROUP) {
            let share = |each: &Material| {
                shares.iter().find(|(id, _)| *id == each.id).map_or(0.0, |own| own.1)
            };
            let members = job
                .materials()
                .iter()
                .enumerate()
                .filter(|(_, each)| is_of_group(each.kind) && !job.needs.is_oversize(each));
            let (used, unused): (Vec<_>, Vec<_>) =
                members.map(|(index, each)| (index, share(each))).partition(|own| own.1 > 0.0);
            let total: f64 = used.iter().map(|own| own.1).sum();
            unused
                .iter()
                .filter(|_| total > 0.0)
                .for_each(|&(index, _)| job.plant.materials[index].max = Some(0.0));
            // The first takes the rest.
            job.needs.proportions.extend(
                used.iter()
                    .skip(1)
                    .map(|&(index, share)| (index, rounded(100.0 * share / total, 2))),
            );
        }
        job
    }

    /// Each way to move some points from one material to another of its group.
    pub fn neighbours(&self, step: f64, may_enter: bool) -> Vec<Self> {
        let mut all = Vec::new();
        for (group, shares) in self.groups.iter().enumerate() {
            for (from, to) in
                (0..shares.len()).flat_map(|from| (0..shares.len()).map(move |to| (from, to)))
            {
                let moved = step.min(shares[from].1);
                let leaves_cement = (group, from) != (0, 0) || moved < shares[from].1;
                if from != to && moved > 0.0 && leaves_cement && (may_enter || shares[to].1 > 0.0) {
                    let own = &mut all.push_mut(self.clone()).groups[group];
                    (own[from].1, own[to].1) = (own[from].1 - moved, own[to].1 + moved);
                }
            }
        }
        all
    }

    /// Each group as `cem 70 %, ash 30 %`.
    pub fn in_words(&self) -> [String; 2] {
        self.groups.each_ref().map(|shares| {
            let used = shares.iter().filter(|own| own.1 > 0.0);
            Vec::from_iter(used.map(|(id, share)| format!("{id} {} %", trimmed(*share, 2))))
                .join(", ")
        })
    }
}
