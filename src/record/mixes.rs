//! Which samples are of one recipe: those of one code or, without codes, those whose masses agree
//! within batching tolerance.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use jiff::civil::Date;
use serde::Serialize;

use super::clusters::clusters;
use super::material::NamedMass;
use super::register::Register;
use super::sample::Observation;
use crate::concrete::Ingredient::{
    self, CoarseAggregate, FineAggregate, RecycledAggregate, Superplasticizer, Water,
};
use crate::concrete::Mix;

/// Under one code, masses may differ by this many tolerances before they are another recipe.
const SLACK_OF_A_CODE: f64 = 3.0;
/// In a table this long, codes that never repeat only count its rows.
const FEWEST_ROW_NUMBERS: usize = 20;
/// A recipe that was cast once or many times.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TestedMix {
    /// Its code, if the table has codes.
    pub code: Option<String>,
    /// The day from which this revision of its code was in force, if the recipes are dated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revision: Option<Date>,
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

        // Samples can be of one recipe only if they have the same code, revision and materials.
        let mut alike: IndexMap<_, Vec<usize>> = IndexMap::new();
        let mut key = (None, Vec::new(), None);
        for (index, sample) in samples.iter().enumerate().filter(|(_, sample)| is_weighed(sample)) {
            key.0 = sample.code.as_deref().filter(|_| codes_repeat);
            // A works may take its own sand and admixture for the same code.
            let counts = |of: &usize| {
                let varies = [CoarseAggregate, FineAggregate, Superplasticizer];
                key.0.is_none() || !varies.contains(&self.materials[*of].ingredient)
            };
            key.2 = sample.revision;
            key.1.clear();
            key.1.extend(sample.masses.iter().map(|mass| mass.0).filter(counts));
            key.1.sort_unstable();
            match alike.get_mut(&key) {
                Some(members) => members.push(index),
                None => _ = alike.insert(key.clone(), vec![index]),
            }
        }
        let mut groups = Vec::new();
        for ((code, materials, _), members) in &alike {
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
        let first = &self.observations[group[0]];
        TestedMix { code: first.code.clone(), revision: first.revision, mix, materials }
    }
}

fn is_weighed(sample: &Observation) -> bool {
    !sample.masses.is_empty() && sample.flaw.is_none()
}
