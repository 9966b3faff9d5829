//! Sorts a register's results into one series for each mix, in the order of casting.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::options::ControlOptions;
use crate::concrete::{Specimen, Spelling, StrengthClass};
use crate::error::{Error, ErrorKind, Result};
use crate::record::{
    Observation, Register, StrengthTest, Suspect, Suspicion, TestedMix, is_of_age, read_class,
};
use crate::standards::{ConformityRules, Standard};
use crate::units::{Dimension, Units};

/// A suspect result at the age of its class.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Doubt {
    /// Its line in the file.
    pub line: usize,
    /// What is suspect about it.
    pub kind: Suspicion,
    /// The same in words.
    pub reason: String,
    /// Whether conformity and the statistics count it all the same. The charts never do.
    pub counted: bool,
}

/// One sample's strength at the age of its class, as it was measured.
#[derive(Clone, Copy, Debug)]
pub struct Sampled<'a> {
    pub sample: &'a Observation,
    pub line: usize,
    /// Its day of casting or, if it has none, that of the row above.
    pub date: Option<Date>,
    pub strength: f64,
    pub specimens: &'a [f64],
    /// False for a result far from its mix's, which conformity counts and the charts do not.
    pub is_trusted: bool,
    /// The day from which its recipe was in force, if the mix has dated revisions.
    pub revised: Option<Date>,
}

/// One sample's strength at an earlier age, with its result if that has come.
#[derive(Clone, Copy, Debug)]
pub struct Early {
    pub line: usize,
    pub date: Option<Date>,
    pub age: f64,
    pub strength: f64,
    pub later: Option<f64>,
    /// Whether a result is still to come from this sample, and this is its latest test.
    pub is_pending: bool,
}

#[derive(Debug)]
pub struct Series<'a> {
    pub code: String,
    pub class: Option<StrengthClass>,
    /// Its standard, and the one whose criteria of conformity hold for that.
    pub standard: Arc<Standard>,
    judged_by: Arc<Standard>,
    pub specimen: Specimen,
    /// Its latest sample, which says what it is made of today.
    pub latest: &'a Observation,
    pub recipe: Option<&'a TestedMix>,
    pub entries: Vec<Sampled<'a>>,
    pub early: Vec<Early>,
}

impl<'a> Series<'a> {
    pub fn trusted(&self) -> Vec<Sampled<'a>> {
        self.entries.iter().copied().filter(|entry| entry.is_trusted).collect()
    }

    pub fn rules(&self) -> Option<&ConformityRules> {
        self.judged_by.conformity.as_ref()
    }

    /// The characteristic strength on the table's specimen.
    pub fn characteristic(&self) -> Option<f64> {
        Some(self.class?.on(self.specimen))
    }
}

pub struct Sorted<'a> {
    pub series: Vec<Series<'a>>,
    pub doubts: Vec<Doubt>,
    /// Each sample's series.
    pub series_of: Vec<Option<usize>>,
}

pub fn sort<'a>(
    register: &'a Register,
    (recipes, recipe_of): &'a (Vec<TestedMix>, Vec<Option<usize>>),
    options: &ControlOptions,
    standard: Option<&Arc<Standard>>,
    class_age: f64,
) -> Result<Sorted<'a>> {
    let samples = &register.observations;
    let dates = register.dates_in_order();
    let (mut series, series_of) = name_series(register, recipe_of, options, standard)?;
    let mut suspects: HashMap<(usize, usize), Suspect> = register
        .suspects(&series_of)
        .into_iter()
        .map(|each| ((each.sample, each.test), each))
        .collect();
    let mut order = Vec::from_iter(0..samples.len());
    order.sort_by_key(|&index| dates[index]);
    let mut doubts = Vec::new();
    for index in order {
        let (sample, date) = (&samples[index], dates[index]);
        let Some(own) = series_of[index].map(|own| &mut series[own]) else { continue };
        (own.latest, own.recipe) =
            (sample, recipe_of[index].map(|recipe| &recipes[recipe]).or(own.recipe));

        let off = |test: &usize| sample.tests[*test].age - class_age;
        let at_age =
            (0..sample.tests.len()).filter(|&test| is_of_age(sample.tests[test].age, class_age));
        let at_age = at_age.min_by(|a, b| off(a).abs().total_cmp(&off(b).abs()));
        let standard = |test: usize| {
            sample
                .conditions_of(test)
                .standard_strength(sample.tests[test].mean(), register.specimen)
        };
        let mut later = None;
        if let Some(test) = at_age {
            let (line, result) = (sample.line_of(test), &sample.tests[test]);
            let suspect = suspects.remove(&(index, test));
            let is_trusted = suspect.is_none();
            let doubt = doubt_of(sample, line, result, suspect, own.rules(), register.units)
                .filter(|_| !register.keeps(sample, test));
            if doubt.as_ref().is_none_or(|doubt| doubt.counted) {
                let (strength, specimens) = (standard(test), &result.specimens[..]);
                let revised = register.revisions.in_force(&own.code, date).and_then(|own| own.from);
                own.entries.push(Sampled {
                    sample,
                    line,
                    date,
                    strength,
                    specimens,
                    is_trusted,
                    revised,
                });
                later = is_trusted.then_some(strength);
            }
            doubts.extend(doubt);
        }
        let is_early = |test: &usize| Some(*test) != at_age && off(test) < 0.0;
        let early = (0..sample.tests.len()).filter(is_early).filter(|&test| {
            // An early result that is far too low is the very thing to warn of.
            suspects
                .get(&(index, test))
                .is_none_or(|suspect| suspect.kind == Suspicion::Outlier && at_age.is_none())
        });
        let oldest = early.clone().max_by(|a, b| off(a).total_cmp(&off(b)));
        own.early.extend(early.map(|test| Early {
            line: sample.line_of(test),
            date,
            age: sample.tests[test].age,
            strength: standard(test),
            later,
            is_pending: at_age.is_none() && Some(test) == oldest,
        }));
    }
    doubts.sort_by_key(|doubt| doubt.line);
    Ok(Sorted { series, doubts, series_of })
}

/// Only what the standard disregards is left out of conformity, with a row entered twice and a
/// result so high that it could hide a failure. A low result may be true, so it counts.
fn doubt_of(
    sample: &Observation,
    line: usize,
    test: &StrengthTest,
    suspect: Option<Suspect>,
    rules: Option<&ConformityRules>,
    units: Units,
) -> Option<Doubt> {
    let ((least, most), mean) = (test.extremes(), test.mean());
    let is_invalid = rules.is_some_and(|rules| rules.disregards((least, most), mean));
    let Some(Suspect { kind, reason, expected, .. }) = suspect else {
        let reason = format!(
            "its specimens gave {} and {}, further apart than the standard allows",
            Dimension::Strength.number(least, units),
            Dimension::Strength.show(most, units)
        );
        return is_invalid.then_some(Doubt {
            line,
            kind: Suspicion::Specimens,
            reason,
            counted: false,
        });
    };
    let is_copy = sample.repeats.is_some_and(|repeat| repeat.is_copy);
    let is_inflated = most > 2.0 * expected.unwrap_or(least);
    Some(Doubt { line, kind, reason, counted: !(is_invalid || is_copy || is_inflated) })
}

/// A mix is a code or else a recipe, and in either case of one class.
fn name_series<'a>(
    register: &'a Register,
    recipe_of: &[Option<usize>],
    options: &ControlOptions,
    standard: Option<&Arc<Standard>>,
) -> Result<(Vec<Series<'a>>, Vec<Option<usize>>)> {
    let mut classes: HashMap<&str, StrengthClass> = HashMap::new();
    let mut class_of_code: HashMap<&str, StrengthClass> = HashMap::new();
    for sample in &register.observations {
        let Some(text) = sample.class.as_deref() else { continue };
        let class = match classes.get(text) {
            Some(class) => *class,
            None => {
                let fault = |cause| Error::new(ErrorKind::Invalid, cause).on_line(sample.line);
                *classes.entry(text).or_insert(read_class(text, register.specimen).map_err(fault)?)
            }
        };
        sample.code.iter().for_each(|code| _ = class_of_code.entry(code).or_insert(class));
    }
    let mut series = IndexMap::new();
    let mut series_of = Vec::with_capacity(recipe_of.len());
    for (sample, recipe) in register.observations.iter().zip(recipe_of) {
        let code = sample.code.as_deref();
        let own = sample.class.as_deref().map(|text| classes[text]);
        // Small plants call a mix by its class.
        let by_code = || {
            class_of_code
                .get(code?)
                .copied()
                .or_else(|| code.filter(|code| code.contains('/'))?.parse().ok())
        };
        let class = own.or_else(by_code).or(options.class);
        let recipe = recipe.filter(|_| code.is_none());
        let entry =
            series.entry((code, recipe, class.map(|class| class.on(Specimen::Cube).to_bits())));
        series_of.push(Some(entry.index()));
        entry.or_insert_with(|| {
            // Cubes have the higher limit, so they are the safe reading of a European class.
            let usual = class
                .filter(|class| class.spelling() != Spelling::European)
                .map(StrengthClass::specimen);
            let name =
                code.map(str::to_owned).or(recipe.map(|_| format!("mix of line {}", sample.line)));
            let implied = || Standard::implied_by(class);
            Series {
                code: name
                    .or(class.map(|class| class.to_string()))
                    .unwrap_or_else(|| "all".to_owned()),
                class,
                judged_by: standard
                    .filter(|own| own.conformity.is_some())
                    .cloned()
                    .unwrap_or_else(implied),
                standard: standard.cloned().unwrap_or_else(implied),
                specimen: register.specimen.or(usual).unwrap_or(Specimen::Cube),
                latest: sample,
                recipe: None,
                entries: Vec::new(),
                early: Vec::new(),
            }
        });
    }
    Ok((series.into_values().collect(), series_of))
}
