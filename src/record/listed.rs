//! Each recipe's latest samples as they were measured, for a submittal. No rule of a fit applies to them.

use std::collections::HashMap;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::register::{Register, Voided};
use crate::units::rounded;

/// So many samples are listed in all, and of each recipe between these two numbers.
const IN_ALL: usize = 6000;
const OF_EACH: [usize; 2] = [35, 200];
const MOST_RECIPES: usize = 1000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ListedSamples {
    /// How many earlier ones are not listed.
    pub earlier: usize,
    /// In the order of casting.
    pub samples: Vec<ListedSample>,
}

/// Its day, its ticket, and each test's age and mean in MPa, with the reason if it is void.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ListedSample(pub Option<Date>, pub Option<String>, pub Vec<(f64, f64, Option<String>)>);

impl Register {
    /// By the index of each recipe. `recipe_of` gives a sample's.
    pub(super) fn listed(
        &self,
        recipes: usize,
        recipe_of: impl Fn(usize) -> Option<usize>,
    ) -> Vec<ListedSamples> {
        let mut voided = HashMap::<_, Vec<&Voided>>::new();
        self.voided.iter().for_each(|each| voided.entry(each.sample).or_default().push(each));
        let (mut members, dates) = (vec![Vec::new(); recipes], self.dates_in_order());
        for (index, sample) in self.observations.iter().enumerate() {
            let is_copy = sample.repeats.is_some_and(|repeat| repeat.is_copy);
            let has_tests = !sample.tests.is_empty() || voided.contains_key(&sample.id);
            recipe_of(index)
                .filter(|_| has_tests && !is_copy)
                .into_iter()
                .for_each(|recipe| members[recipe].push(index));
        }
        let mut counts = Vec::from_iter(members.iter().map(Vec::len));
        counts.sort_unstable_by(|a, b| b.cmp(a));
        let (fewest, most) = (
            counts.get(MOST_RECIPES).map_or(0, |count| count + 1),
            (IN_ALL / recipes.max(1)).clamp(OF_EACH[0], OF_EACH[1]),
        );
        let listed = |&index: &usize| {
            let sample = &self.observations[index];
            let void = voided
                .get(&sample.id)
                .into_iter()
                .flatten()
                .map(|each| (&each.test, Some(each.reason.clone())));
            let tests = sample.tests.iter().map(|test| (test, None)).chain(void);
            let tests = tests.map(|(test, reason)| (test.age, rounded(test.mean(), 4), reason));
            ListedSample(sample.date, sample.ticket.as_deref().map(str::to_owned), tests.collect())
        };
        Vec::from_iter(members.into_iter().map(|mut own| {
            own.sort_by_key(|&index| dates[index]);
            let earlier =
                if own.len() < fewest { own.len() } else { own.len().saturating_sub(most) };
            ListedSamples { earlier, samples: own[earlier..].iter().map(listed).collect() }
        }))
    }
}
