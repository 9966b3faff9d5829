//! What a model can learn from, derived from the observations.

use indexmap::IndexSet;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::changes::Shared;
use super::conditions::Conditions;
use super::mixes::TestedMix;
use super::origin::{ColumnUse, LeftOut, Suspicion};
use super::plausibility::has_wrong_yield;
use super::register::Register;
use super::sample::{Fresh, Observation, SampleId};
use super::suspects::Suspect;
use crate::concrete::Ingredient::{Cement, CoarseAggregate, FineAggregate, RecycledAggregate};
use crate::concrete::{Mix, Specimen, TestResult, USUAL_CEMENT_CLASS, air};
use crate::text::Wording;

/// What a table says of a result besides its mix, age and strength.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Detail {
    /// The sample that it is of.
    pub sample: SampleId,
    /// The works that made it, as an index into [`Usable::works`].
    pub works: Option<usize>,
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
    /// The fresh concrete's, in °C.
    pub temperature: Option<f64>,
    /// The minutes from mixing to the slump test.
    pub haul: Option<f64>,
    /// How its specimens were made and kept. The result is already converted for their size and for
    /// dry curing, but not for their temperature.
    pub conditions: Conditions,
    /// The 28-day strength in MPa on the certificate of that day's cement.
    pub certificate: Option<f64>,
    /// The days at testing. The result itself has the days at 20 °C that they are worth.
    pub age: f64,
    /// The share of strength that its concrete has lost since it was cast, by lasting falls.
    pub since_fallen: f64,
}

/// A batch with a slump, a flow, an air content or a density.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FreshBatch {
    /// The sample that it is of.
    pub sample: SampleId,
    /// The works that made it, as an index into [`Usable::works`].
    pub works: Option<usize>,
    /// Its line in the file.
    pub line: usize,
    /// Its recipe, as an index into [`Usable::mixes`].
    pub mix: usize,
    /// The day of casting.
    pub date: Option<Date>,
    /// What was measured.
    pub measured: Fresh,
    /// Its own masses, which may differ a little from its recipe's.
    pub masses: Mix,
}

/// A fall of strength that has lasted to the end of a table.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Fall {
    /// What the results that fell have in common.
    pub shared: Shared,
    /// That, if it is a cement.
    pub cement: Option<String>,
    /// The first day of the lower level.
    #[schemars(with = "Option<String>")]
    pub start: Option<Date>,
    /// The strength since then, as a share of that before.
    pub factor: f64,
}

/// The rows of a table that a model can learn from or be judged on.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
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
    /// without entrained air and on standard specimens.
    #[serde(skip)]
    pub results: Vec<TestResult>,
    /// One for each result.
    #[serde(skip)]
    pub details: Vec<Detail>,
    /// The distinct recipes of the results and of the fresh batches.
    #[serde(skip)]
    pub mixes: Vec<TestedMix>,
    /// The names of the works.
    #[serde(skip)]
    pub works: Vec<String>,
    /// The batches that were measured fresh, with or without a strength.
    #[serde(skip)]
    pub fresh: Vec<FreshBatch>,
    /// The id of the plant's air entrainer, if the table gives its mass.
    #[serde(skip)]
    pub entrainer: Option<String>,
    /// The falls of strength that have lasted to the end of the table.
    #[serde(skip)]
    pub falls: Vec<Fall>,
    /// Rows that are impossible, unreadable or without a strength, and suspect results.
    pub left_out: Vec<LeftOut>,
    /// The lines of results that are kept, though their mix is over 5 % off a cubic metre.
    pub wrong_yield: Vec<usize>,
    /// What was assumed.
    pub notes: Vec<String>,
    /// For each of the mixes.
    #[serde(skip)]
    pub(crate) listed: Vec<super::listed::ListedSamples>,
    /// Those that its reports are in.
    #[serde(skip)]
    pub(crate) units: crate::units::Units,
    #[serde(skip)]
    pub(crate) wording: Wording,
}

impl Register {
    /// The results that a model can learn from, grouped into recipes and without the suspect ones.
    pub fn usable(&self) -> Usable {
        let (recipes, recipe_of) = self.recipes();
        let suspects = self.slips(&recipes, &recipe_of);
        let (falls, factors) = self.falls(&recipe_of, &suspects);

        let count = self.observations.iter().map(|sample| sample.tests.len()).sum();
        let mut usable = Usable {
            source: self.source.clone(),
            specimen: self.specimen,
            entrainer: self.entrainer.clone(),
            results: Vec::with_capacity(count),
            details: Vec::with_capacity(count),
            fresh: Vec::with_capacity(
                self.observations.iter().filter(|sample| sample.fresh.is_measured()).count(),
            ),
            falls,
            left_out: self.unread.clone(),
            ..Usable::default()
        };
        let mut numbers = vec![None; recipes.len()];
        let mut all_works = IndexSet::new();
        let mut suspects = suspects.into_iter().peekable();
        for (index, sample) in self.observations.iter().enumerate() {
            let own = Vec::from_iter(std::iter::from_fn(|| {
                suspects.next_if(|each| each.sample == index)
            }));
            let Some(recipe) = recipe_of[index] else {
                usable.left_out.push(self.left_out(sample, None, why_no_recipe(sample)));
                continue;
            };
            usable.left_out.extend(own.iter().map(|suspect| suspect.left_out(self)));
            let trusted =
                (0..sample.tests.len()).filter(|&test| own.iter().all(|each| each.test != test));
            let is_whole = own
                .iter()
                .all(|each| !matches!(each.kind, Suspicion::RepeatedTicket | Suspicion::Masses));
            let has_fresh = is_whole && sample.fresh.is_measured();
            if has_fresh || trusted.clone().next().is_some() {
                let mix = *numbers[recipe].get_or_insert_with(|| {
                    usable.mixes.push(recipes[recipe].clone());
                    usable.mixes.len() - 1
                });
                let works = sample.works.as_deref().map(|name| all_works.insert_full(name).0);
                let first = usable.details.len();
                usable.add(self, sample, mix, works, trusted, has_fresh);
                usable.details[first..]
                    .iter_mut()
                    .for_each(|detail| detail.since_fallen = factors[index]);
            }
        }
        (usable.listed, usable.units) =
            (self.listed(usable.mixes.len(), |sample| numbers[recipe_of[sample]?]), self.units);
        usable.works = all_works.into_iter().map(str::to_owned).collect();
        usable.left_out.sort_by(|a, b| (&a.part, a.line).cmp(&(&b.part, b.line)));
        usable.left_out.dedup();
        let materials = usable.mixes.iter().flat_map(|mix| &mix.materials);
        let cements = materials.filter(|each| each.ingredient == Cement);
        let classes = cements.map(|cement| cement.cement_class);
        if classes.clone().any(|class| class.is_some()) {
            usable.cement_class =
                classes.map(|class| class.unwrap_or(USUAL_CEMENT_CLASS)).reduce(f64::max);
        }
        usable
    }

    /// The lasting falls, and the share of strength that each sample's concrete has lost by them. A rise
    /// is not followed so quickly, since a mistake there would cost safety.
    fn falls(&self, recipe_of: &[Option<usize>], slips: &[Suspect]) -> (Vec<Fall>, Vec<f64>) {
        let (mut falls, mut lost) = (Vec::new(), vec![0.0; self.observations.len()]);
        let dates = self.dates_in_order();
        for change in
            self.changes(recipe_of, slips).into_iter().filter(|each| each.is_lasting_fall())
        {
            let (first, _) = change.samples[change.within.start];
            let is_before = |index: usize| {
                if dates[first].is_some() { dates[index] < dates[first] } else { index < first }
            };
            for (index, sample) in self.observations.iter().enumerate() {
                if is_before(index) && change.shared.holds(sample) {
                    lost[index] += (1.0 - lost[index]) * (1.0 - change.factor);
                }
            }
            let cement =
                if let Shared::Cement(name) = &change.shared { Some(name.clone()) } else { None };
            let factor = crate::units::rounded(change.factor, 3);
            falls.push(Fall { shared: change.shared, cement, start: dates[first], factor });
        }
        (falls, lost)
    }
}

fn why_no_recipe(sample: &Observation) -> String {
    match (&sample.flaw, &sample.code) {
        (Some(flaw), _) => flaw.to_string(),
        (None, Some(code)) => format!("no masses are given for the mix `{code}`"),
        (None, None) => "no masses are given".to_owned(),
    }
}

impl Usable {
    /// The results that are left out only because they are suspect.
    pub fn suspects(&self) -> impl Iterator<Item = &LeftOut> {
        self.left_out.iter().filter(|row| row.suspect.is_some())
    }

    fn add(
        &mut self,
        register: &Register,
        sample: &Observation,
        mix: usize,
        works: Option<usize>,
        tests: impl Iterator<Item = usize>,
        has_fresh: bool,
    ) {
        let &Observation { id, date, fresh, certificate, .. } = sample;
        let Fresh { slump, flow, air, temperature, haul, .. } = fresh;
        let entrained_air = air.map_or(0.0, air::entrained);
        let masses =
            if sample.masses.is_empty() { self.mixes[mix].mix } else { register.mix_of(sample) };
        let has_aggregate =
            masses.total(&[CoarseAggregate, FineAggregate, RecycledAggregate]) > 0.0;
        let is_off = has_aggregate && has_wrong_yield(&masses, entrained_air);
        for index in tests {
            let (test, line) = (&sample.tests[index], sample.line_of(index));
            let conditions = sample.conditions_of(index);
            let strength = conditions.standard_strength(test.mean(), register.specimen)
                / air::strength_factor(entrained_air);
            let age = conditions.equivalent_age(test.age);
            self.results.push(TestResult { mix: masses, age, strength });
            self.details.push(Detail {
                sample: id,
                works,
                line,
                age: test.age,
                mix,
                date,
                slump,
                flow,
                air,
                entrained_air,
                temperature,
                haul,
                conditions,
                certificate,
                since_fallen: 0.0,
            });
            if is_off && self.wrong_yield.last() != Some(&line) {
                self.wrong_yield.push(line);
            }
        }
        if has_fresh {
            self.fresh.push(FreshBatch {
                sample: id,
                works,
                line: sample.line,
                mix,
                date,
                measured: fresh,
                masses,
            });
        }
    }
}
