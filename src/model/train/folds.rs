//! Which results are of the same mix. They must never be on both sides of a split.

use rand::Rng;
use rand::seq::SliceRandom;

use crate::concrete::{Ingredient, Mix, TestResult};

/// Mixes whose ingredients all agree within this many kg/m³ are the same mix.
const SAME_MIX: f64 = 1.0 + 1e-9;

#[derive(Clone, Copy)]
pub struct Grouped {
    pub result: TestResult,
    /// Counted from 0, in order of first appearance.
    pub group: usize,
}

/// Joins results into chains of mixes that agree. Returns them, and how many groups there are.
pub fn group_by_mix(results: &[TestResult]) -> (Vec<Grouped>, usize) {
    let key = |mix: &Mix| Ingredient::ALL.map(|ingredient| mix[ingredient]);
    let mut order: Vec<usize> = (0..results.len()).collect();
    order.sort_by(|&a, &b| {
        key(&results[a].mix).partial_cmp(&key(&results[b].mix)).unwrap_or(std::cmp::Ordering::Equal)
    });

    let mut parents: Vec<usize> = (0..results.len()).collect();
    let mut distinct: Vec<usize> = Vec::new();
    for index in order {
        let mix = &results[index].mix;
        if let Some(&twin) = distinct.last().filter(|&&last| results[last].mix == *mix) {
            parents[index] = twin;
            continue;
        }
        let close = |other: &&usize| {
            mix[Ingredient::Cement] - results[**other].mix[Ingredient::Cement] <= SAME_MIX
        };
        for &other in distinct.iter().rev().take_while(close) {
            if mix.distance(&results[other].mix) <= SAME_MIX {
                let root = root(&mut parents, other);
                parents[root] = index;
            }
        }
        distinct.push(index);
    }

    let mut numbers = vec![None; results.len()];
    let mut count = 0;
    let grouped = results.iter().enumerate().map(|(index, &result)| {
        let group = *numbers[root(&mut parents, index)].get_or_insert_with(|| {
            count += 1;
            count - 1
        });
        Grouped { result, group }
    });
    (grouped.collect(), count)
}

fn root(parents: &mut [usize], mut index: usize) -> usize {
    while parents[index] != index {
        parents[index] = parents[parents[index]];
        index = parents[index];
    }
    index
}

/// Deals the groups at random into `folds` folds. Returns each group's fold.
pub fn deal(groups: usize, folds: usize, random: &mut impl Rng) -> Vec<usize> {
    let mut dealt: Vec<usize> = (0..groups).map(|group| group % folds).collect();
    dealt.shuffle(random);
    dealt
}
