//! Which results are of the same mix. They must never be on both sides of a split.

use std::collections::HashMap;

use crate::concrete::Ingredient::{self, Cement, CoarseAggregate, FineAggregate, Water};
use crate::concrete::{Mix, TestResult};

/// Mixes whose ingredients all agree within this many kg/m³ are the same mix.
const SAME_MIX: f64 = 1.0 + 1e-9;
/// Mixes are filed in boxes, this many kg/m³ wide along these ingredients, to find those near one.
const BOX_WIDTH: f64 = 2.5 * SAME_MIX;
const AXES: [Ingredient; 4] = [Cement, Water, FineAggregate, CoarseAggregate];

type Corner = [i32; AXES.len()];

#[derive(Clone, Copy)]
pub struct Grouped {
    pub result: TestResult,
    /// Counted from 0, in order of first appearance.
    pub group: usize,
}

/// Joins results into chains of mixes that agree. Returns them, and how many groups there are.
pub fn group_by_mix(results: &[TestResult]) -> (Vec<Grouped>, usize) {
    let mut parents = link(results);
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

/// A forest in which the results of one chain of mixes share a root.
fn link(results: &[TestResult]) -> Vec<usize> {
    let mut parents: Vec<usize> = (0..results.len()).collect();
    let mut first_of_mix = HashMap::new();
    // A box keeps its mixes by chain, so that a crowd of near ones is joined by one match.
    let mut boxes: HashMap<Corner, Vec<Vec<usize>>> = HashMap::new();
    for (index, TestResult { mix, .. }) in results.iter().enumerate() {
        let exact = Ingredient::ALL.map(|ingredient| mix[ingredient].to_bits());
        parents[index] = *first_of_mix.entry(exact).or_insert(index);
        if parents[index] != index {
            continue;
        }
        let is_same = |&other: &usize| mix.distance(&results[other].mix) <= SAME_MIX;
        for chain in boxes_near(mix).iter().filter_map(|near| boxes.get(near)).flatten() {
            let (own, other) = (root(&mut parents, index), root(&mut parents, chain[0]));
            if own != other && chain.iter().any(is_same) {
                parents[own.max(other)] = own.min(other);
            }
        }
        let own = root(&mut parents, index);
        let chains = boxes.entry(corner(mix, 0.0)).or_default();
        match chains.iter_mut().find(|chain| root(&mut parents, chain[0]) == own) {
            Some(chain) => chain.push(index),
            None => chains.push(vec![index]),
        }
    }
    parents
}

fn corner(mix: &Mix, shift: f64) -> Corner {
    AXES.map(|axis| ((mix[axis] + shift) / BOX_WIDTH).floor() as i32)
}

/// The boxes that can hold the same mix, its own first: at most two along each axis.
fn boxes_near(mix: &Mix) -> Vec<Corner> {
    let [low, own, high] = [-SAME_MIX, 0.0, SAME_MIX].map(|shift| corner(mix, shift));
    let mut corners = vec![own];
    for axis in (0..AXES.len()).filter(|&axis| high[axis] != low[axis]) {
        let beside = if low[axis] == own[axis] { high[axis] } else { low[axis] };
        let count = corners.len();
        corners.extend_from_within(..);
        corners[count..].iter_mut().for_each(|corner| corner[axis] = beside);
    }
    corners
}

fn root(parents: &mut [usize], mut index: usize) -> usize {
    while parents[index] != index {
        parents[index] = parents[parents[index]];
        index = parents[index];
    }
    index
}
