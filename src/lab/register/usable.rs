//! What a model can learn from, derived from the observations.

use std::collections::HashMap;

use jiff::civil::Date;
use serde::Serialize;

use super::{Fresh, NamedMass, Observation, Register};
use crate::concrete::{Mix, Specimen, TestResult, air};
use crate::lab::ColumnUse;

/// A row that gives no result.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LeftOut {
    /// Its line in the file.
    pub line: usize,
    /// Why.
    pub reason: String,
}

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

/// What a table says of a result besides its mix, age and strength.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Detail {
    /// Its line in the file.
    pub line: usize,
    /// Its recipe, as an index into [`Usable::mixes`].
    pub mix: usize,
    /// The day of casting.
    pub date: Option<Date>,
    /// mm.
    pub slump: Option<f64>,
    /// mm.
    pub flow: Option<f64>,
    /// The measured air, in %.
    pub air: Option<f64>,
    /// The % of air above what a mix entraps.
    pub entrained_air: f64,
}

/// A batch with a slump, a flow, an air content or a density.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FreshBatch {
    /// Its line in the file.
    pub line: usize,
    /// Its recipe, as an index into [`Usable::mixes`].
    pub mix: usize,
    /// The day of casting.
    pub date: Option<Date>,
    /// What was measured.
    pub measured: Fresh,
}

/// The rows of a table that a model can learn from or be judged on.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Usable {
    /// The table's name.
    pub source: String,
    /// What each column was taken for.
    pub columns: Vec<ColumnUse>,
    /// What the strengths were measured on, if the table or the options say.
    pub specimen: Option<Specimen>,
    /// The strength class of the cement, if the table says; of several, the highest.
    pub cement_class: Option<f64>,
    /// One result for each sample and age: the mean of its specimens, as it would have been
    /// without entrained air.
    #[serde(skip)]
    pub results: Vec<TestResult>,
    /// One for each result.
    #[serde(skip)]
    pub details: Vec<Detail>,
    /// The distinct recipes of the results and of the fresh batches.
    #[serde(skip)]
    pub mixes: Vec<TestedMix>,
    /// The batches that were measured fresh, with or without a strength.
    #[serde(skip)]
    pub fresh: Vec<FreshBatch>,
    /// Rows that are impossible, unreadable or without a strength.
    pub left_out: Vec<LeftOut>,
    /// The lines of results that are kept, though their mix is over 5 % off a cubic metre.
    pub wrong_yield: Vec<usize>,
    /// What was assumed.
    pub notes: Vec<String>,
}

impl Register {
    /// The results that a model can learn from, grouped into recipes.
    pub fn usable(&self) -> Usable {
        let classes = self.materials.iter().filter_map(|material| material.cement_class);
        let mut usable = Usable {
            source: self.source.clone(),
            specimen: self.specimen,
            cement_class: classes.reduce(f64::max),
            ..Usable::default()
        };
        let mut known = HashMap::new();
        for sample in &self.observations {
            let key = Vec::from_iter(sample.masses.iter().map(|&(of, kg)| (of, kg.to_bits())));
            let mix = *known.entry(key).or_insert_with(|| {
                usable.mixes.push(self.recipe_of(sample));
                usable.mixes.len() - 1
            });
            usable.add(sample, mix);
        }
        usable
    }

    fn recipe_of(&self, sample: &Observation) -> TestedMix {
        let named = |&(of, kg): &(usize, f64)| NamedMass { kg, ..self.materials[of].clone() };
        let materials = Vec::from_iter(sample.masses.iter().map(named));
        let mix = materials.iter().map(|mass| (mass.ingredient, mass.kg)).collect();
        TestedMix { code: sample.code.clone(), mix, materials }
    }
}

impl Usable {
    fn add(&mut self, sample: &Observation, mix: usize) {
        let &Observation { line, date, fresh, .. } = sample;
        let Fresh { slump, flow, air, density, .. } = fresh;
        let entrained_air = air.map_or(0.0, air::entrained);
        for test in &sample.tests {
            let strength = test.mean() / air::strength_factor(entrained_air);
            self.results.push(TestResult { mix: self.mixes[mix].mix, age: test.age, strength });
            self.details.push(Detail { line, mix, date, slump, flow, air, entrained_air });
        }
        if slump.or(flow).or(air).or(density).is_some() {
            self.fresh.push(FreshBatch { line, mix, date, measured: fresh });
        }
    }
}
