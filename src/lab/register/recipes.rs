//! Which samples are of one recipe: those of one code or, without codes, those whose masses agree
//! within batching tolerance.

use std::cmp::{Ordering, Reverse};
use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use serde::Serialize;

use super::neighbours::Neighbours;
use super::{NamedMass, Observation, Register};
use crate::concrete::Ingredient::{
    self, CoarseAggregate, FineAggregate, RecycledAggregate, Superplasticizer, Water,
};
use crate::concrete::Mix;

/// Under one code, masses may differ by this many tolerances before they are another recipe.
const SLACK_OF_A_CODE: f64 = 3.0;
/// In a table this long, codes that never repeat only count its rows.
const FEWEST_ROW_NUMBERS: usize = 20;
/// A recipe with this many batches shows its own scatter, and takes in the strays around it.
const FEWEST_FOR_SCATTER: usize = 6;

/// A recipe that was cast once or many times.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TestedMix {
    /// Its code, if the table has codes.
    pub code: Option<String>,
    /// The mean masses of its batches, by ingredient.
    pub mix: Mix,
    /// The same by material. Those that it does not hold are not listed.
    pub materials: Vec<NamedMass>,
}

/// A mass on a scale whose unit is the batching tolerance: a share of it, as EN 206's 3 %, and a
/// few kilograms. Water has more, as it follows the aggregate's moisture.
fn in_tolerances(ingredient: Ingredient, kg: f64) -> f64 {
    let (share, least) = match ingredient {
        Water => (0.04, 1.0),
        Superplasticizer => (0.08, 0.1),
        CoarseAggregate | FineAggregate | RecycledAggregate => (0.03, 3.0),
        _ => (0.025, 1.5),
    };
    (share * kg.max(0.0) / least).ln_1p() / share
}

impl Register {
    /// The recipes, and for each sample the index of its own. A sample without usable masses has
    /// the commonest recipe of its code, or none.
    pub(crate) fn recipes(&self) -> (Vec<TestedMix>, Vec<Option<usize>>) {
        let samples = &self.observations;
        let codes: HashSet<&str> =
            samples.iter().filter_map(|sample| sample.code.as_deref()).collect();
        let codes_repeat =
            codes.len() < samples.iter().filter(|sample| sample.code.is_some()).count();

        // Samples can be of one recipe only if they have the same code and the same materials.
        let mut alike: IndexMap<(Option<&str>, Vec<usize>), Vec<usize>> = IndexMap::new();
        let mut key = (None, Vec::new());
        for (index, sample) in samples.iter().enumerate().filter(|(_, sample)| is_weighed(sample)) {
            key.0 = sample.code.as_deref().filter(|_| codes_repeat);
            // A works may take its own sand and admixture for the same code.
            let counts = |of: &usize| {
                let varies = [CoarseAggregate, FineAggregate, Superplasticizer];
                key.0.is_none() || !varies.contains(&self.materials[*of].ingredient)
            };
            key.1.clear();
            key.1.extend(sample.masses.iter().map(|mass| mass.0).filter(counts));
            key.1.sort_unstable();
            match alike.get_mut(&key) {
                Some(members) => members.push(index),
                None => _ = alike.insert(key.clone(), vec![index]),
            }
        }
        let mut groups = Vec::new();
        for ((code, materials), members) in &alike {
            let slack = match code {
                Some(_) => SLACK_OF_A_CODE,
                None if !codes_repeat && (1..FEWEST_ROW_NUMBERS).contains(&codes.len()) => 0.01,
                None => 1.0,
            };
            groups.extend(self.divide(members, materials, slack));
        }
        groups.sort_by_key(|group| group[0]);

        let mut recipe_of = vec![None; samples.len()];
        let mut commonest: HashMap<&str, (usize, usize)> = HashMap::new();
        for (recipe, group) in groups.iter().enumerate() {
            group.iter().for_each(|&sample| recipe_of[sample] = Some(recipe));
            if let Some(code) = samples[group[0]].code.as_deref().filter(|_| codes_repeat) {
                let best = commonest.entry(code).or_default();
                *best = (group.len(), recipe).max(*best);
            }
        }
        for (sample, recipe) in samples.iter().zip(&mut recipe_of) {
            if sample.masses.is_empty() && sample.flaw.is_none() {
                *recipe = sample.code.as_deref().and_then(|code| Some(commonest.get(code)?.1));
            }
        }
        (groups.iter().map(|group| self.mean_recipe(group)).collect(), recipe_of)
    }

    /// Divides samples by the masses of some materials.
    fn divide(&self, members: &[usize], materials: &[usize], slack: f64) -> Vec<Vec<usize>> {
        if members.len() == 1 || materials.is_empty() {
            return vec![members.to_vec()];
        }
        // The same samples in any order of rows and columns give the same groups.
        let mut axes = materials.to_vec();
        axes.sort_by_key(|&of| (self.materials[of].ingredient, &self.materials[of].name));
        let mut points = vec![0.0; members.len() * materials.len()];
        for (point, &sample) in points.chunks_mut(materials.len()).zip(members) {
            for &(of, kg) in &self.observations[sample].masses {
                if let Some(axis) = axes.iter().position(|&own| own == of) {
                    point[axis] = (in_tolerances(self.materials[of].ingredient, kg) / slack) as f32;
                }
            }
        }
        let mut groups = clusters(&points, materials.len());
        for group in &mut groups {
            group.iter_mut().for_each(|point| *point = members[*point]);
            group.sort_unstable();
        }
        groups
    }

    fn mean_recipe(&self, group: &[usize]) -> TestedMix {
        let mut sums: Vec<(usize, f64)> = Vec::new();
        for &(of, kg) in group.iter().flat_map(|&sample| &self.observations[sample].masses) {
            match sums.iter_mut().find(|sum| sum.0 == of) {
                Some(sum) => sum.1 += kg,
                None => sums.push((of, kg)),
            }
        }
        let mean = |(of, sum): (usize, f64)| NamedMass {
            kg: sum / group.len() as f64,
            ..self.materials[of].clone()
        };
        let materials = Vec::from_iter(sums.into_iter().map(mean));
        let mix = materials.iter().map(|mass| (mass.ingredient, mass.kg)).collect();
        TestedMix { code: self.observations[group[0]].code.clone(), mix, materials }
    }
}

fn is_weighed(sample: &Observation) -> bool {
    !sample.masses.is_empty() && sample.flaw.is_none()
}

/// Groups points that lie within 1 of their mean on every axis, by mean shift with a flat kernel
/// (Fukunaga and Hostetler, 1975). Unlike linking neighbours, it never chains a series of recipes.
fn clusters(points: &[f32], dimensions: usize) -> Vec<Vec<usize>> {
    let point = |index: usize| &points[index * dimensions..][..dimensions];
    let mean = |group: &[usize], of: &dyn Fn(f32, usize) -> f32| -> Vec<f32> {
        let sum = |axis: usize| {
            group.iter().map(|&each| f64::from(of(point(each)[axis], axis))).sum::<f64>()
        };
        (0..dimensions).map(|axis| (sum(axis) / group.len() as f64) as f32).collect()
    };
    let centre_of = |group: &[usize]| mean(group, &|value, _| value);
    let (tree, unit) = (Neighbours::new(points, dimensions), vec![1.0; dimensions]);
    let mut is_taken = vec![false; points.len() / dimensions];
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut seeds = Vec::from_iter(0..is_taken.len());
    seeds.sort_unstable_by(|&a, &b| point(a).partial_cmp(point(b)).unwrap_or(Ordering::Equal));
    for seed in seeds {
        // The mean may move away from its seed, which then starts another group.
        while !is_taken[seed] {
            let (mut group, mut centre) = (vec![seed], point(seed).to_vec());
            for _ in 0..5 {
                let mut near = Vec::new();
                tree.within(&centre, &unit, &mut |each| {
                    near.extend((!is_taken[each]).then_some(each))
                });
                if near.len() <= group.len() {
                    break;
                }
                (centre, group) = (centre_of(&near), near);
            }
            group.iter().for_each(|&each| is_taken[each] = true);
            groups.push(group);
        }
    }

    // Of many batches, a few are always weighed beyond the tolerance.
    groups.sort_by_key(|group| Reverse(group.len()));
    let hosts = groups.iter().take_while(|group| group.len() >= FEWEST_FOR_SCATTER).count();
    if hosts == 0 {
        return groups;
    }
    let centres = Vec::from_iter(groups.iter().flat_map(|group| centre_of(group)));
    let tree = Neighbours::new(&centres, dimensions);
    let centre = |group: usize| &centres[group * dimensions..][..dimensions];
    // Each stray's nearest host, with its distance.
    let mut joins: Vec<Option<(f32, usize)>> = vec![None; groups.len()];
    for host in 0..hosts {
        if joins[host].is_some() {
            continue;
        }
        let variances = mean(&groups[host], &|value, axis| (value - centre(host)[axis]).powi(2));
        let reach = Vec::from_iter(
            variances.iter().map(|variance| (6.0 * variance.sqrt()).clamp(1.0, 3.0)),
        );
        tree.within(centre(host), &reach, &mut |stray| {
            let distance =
                centre(host).iter().zip(centre(stray)).map(|(a, b)| (a - b).powi(2)).sum();
            let is_nearest = joins[stray].is_none_or(|(least, _)| distance < least);
            if 3 * groups[stray].len() <= groups[host].len() && is_nearest {
                joins[stray] = Some((distance, host));
            }
        });
    }
    for (stray, (_, host)) in
        joins.into_iter().enumerate().filter_map(|(stray, join)| Some((stray, join?)))
    {
        let members = std::mem::take(&mut groups[stray]);
        groups[host].extend(members);
    }
    groups.retain(|group| !group.is_empty());
    groups
}
