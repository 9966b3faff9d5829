//! A register as JSON, for a program that has its records in hand.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::conditions::Conditions;
use super::material::NamedMass;
use super::plausibility::{AGES, CERTIFICATES, CURING, STRENGTHS, impossible_mix};
use super::register::Register;
use super::revisions::Revision;
use super::sample::{Fresh, Observation, SampleId, StrengthTest};
use crate::concrete::{Consistency, Ingredient, Makeup, Material, Specimen};
use crate::error::{Error, Result, ensure, within};
use crate::text::unknown;
use crate::units::Units;

/// kg/m³ by the id of each material.
pub type Masses = IndexMap<String, f64>;

/// A plant's records in SI units.
///
/// ```
/// use mixwright::record::Records;
///
/// let records: Records = serde_json::from_str(r#"{
///     "specimen": "cube",
///     "materials": { "cem1": { "ingredient": "cement", "class": 52.5 } },
///     "samples": [{
///         "ticket": "5001", "date": "2026-03-02", "masses": { "cem1": 320, "water": 170 },
///         "fresh": { "slump": 120 }, "tests": [{ "age": 28, "specimens": [47.5, 48.5] }]
///     }]
/// }"#).unwrap();
/// assert_eq!(records.register()?.usable().results[0].strength, 48.0);
/// # Ok::<(), mixwright::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Records {
    /// What the strengths were measured on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) specimen: Option<Specimen>,
    /// Those that the laboratory reports in. The figures here are SI all the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) units: Option<Units>,
    /// The materials by id, apart from the plant's own and plain ingredients such as `water`.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub(crate) materials: IndexMap<String, MaterialRecord>,
    /// They give the masses of the samples that have only a mix code.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) recipes: Vec<RecipeRecord>,
    /// A sample's place in this list, from 1, stands for its line.
    pub(crate) samples: Vec<SampleRecord>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MaterialRecord {
    pub(crate) ingredient: Ingredient,
    /// A cement's strength class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) class: Option<f64>,
    /// A cement's 28-day strength on its certificate, in MPa.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) certificate: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) makeup: Option<Makeup>,
    /// What else it is called.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) names: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RecipeRecord {
    pub(crate) mix: String,
    /// The day from which it is in force.
    #[schemars(with = "Option<String>")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) from: Option<Date>,
    /// kg/m³ by material.
    pub(crate) masses: Masses,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) class: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) family: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) exposure: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) consistency: Option<Consistency>,
    /// m³ a year.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) volume: Option<f64>,
}

/// One sample of concrete, or one load.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SampleRecord {
    /// It is derived from the other keys, unless it is given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) id: Option<SampleId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) ticket: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) works: Option<String>,
    /// The day of casting.
    #[schemars(with = "Option<String>")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) date: Option<Date>,
    /// The code of its mix.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) mix: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) class: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) family: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) exposure: Option<String>,
    /// The name of its cement, if that is not the id in `masses`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) cement: Option<String>,
    /// The 28-day strength in MPa on the certificate of that day's cement.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) certificate: Option<f64>,
    /// kg/m³ by material, with saturated surface-dry aggregate and the effective water.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) masses: Option<Masses>,
    /// Why its masses cannot be used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) flaw: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) fresh: Option<Fresh>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) tests: Vec<TestRecord>,
    /// The m³ of its load.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) volume: Option<f64>,
    /// Whether its masses are batch weights, and not a recipe's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) batched: bool,
    /// The ages at which it is to be tested, in days.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) due: Vec<f64>,
    /// For a sample without a date, the day whose materials it has.
    #[schemars(with = "Option<String>")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) as_of: Option<Date>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TestRecord {
    /// Days.
    pub(crate) age: f64,
    /// Each specimen's strength in MPa, as it was measured.
    pub(crate) specimens: Vec<f64>,
    /// °C, unless the curing was the standard's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) curing_temperature: Option<f64>,
    /// A cube's edge or a cylinder's diameter, in mm.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) size: Option<f64>,
    /// Whether the specimens were cured dry.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) dry: Option<bool>,
}

impl Records {
    /// The same as a register.
    ///
    /// # Errors
    /// A material is unknown, a number is out of range, or an id or a revision is there twice. The
    /// error names the key. A mix that no concrete can be is kept, and left out of fits.
    pub fn register(&self) -> Result<Register> {
        self.at_plant(&[])
    }

    /// As [`register`](Self::register), where masses may also name a plant's materials.
    pub(crate) fn at_plant(&self, plant: &[Material]) -> Result<Register> {
        let mut register = Register {
            source: "the records".to_owned(),
            specimen: self.specimen,
            units: self.units.unwrap_or_default(),
            ..Register::default()
        };
        let plain = Ingredient::ALL.map(|each| NamedMass::new(None, each, 0.0));
        let known = plain.into_iter().chain(plant.iter().filter_map(NamedMass::of));
        let mut known = IndexMap::<_, _>::from_iter(known.map(|each| (each.id().to_owned(), each)));
        for (id, material) in &self.materials {
            let read = material.read(id).map_err(|error| error.under(format!("materials.{id}")));
            known.insert(id.clone(), read?);
        }
        let mut indices = HashMap::new();
        let mut index_masses = |register: &mut Register, masses: &Masses| {
            let mut indexed = Vec::with_capacity(masses.len());
            for (id, &kg) in masses {
                within(id, Some(kg), 0.0..=5000.0)?;
                match known.get_full(id) {
                    Some((at, _, material)) if kg > 0.0 => indexed.push((
                        *indices.entry(at).or_insert_with(|| register.index_of(material)),
                        kg,
                    )),
                    // No model knows a retarder or a pigment.
                    found if found.is_some() || plant.iter().any(|own| own.id == *id) => {}
                    _ => {
                        let ids = Vec::from_iter(known.keys());
                        return Err(Error::invalid(id, unknown("material", id, &ids)));
                    }
                }
            }
            Ok(indexed)
        };
        for (at, recipe) in self.recipes.iter().enumerate() {
            let key = format!("recipes[{at}]");
            let masses = index_masses(&mut register, &recipe.masses);
            let masses = masses.map_err(|error| error.under("masses").under(&key))?;
            let revision = recipe.read(register.named(&masses));
            let flaw = impossible_mix(&register.by_ingredient(&masses), false);
            let added = flaw.map_or_else(|| register.revisions.add(revision), Err);
            added.map_err(|cause| Error::invalid(&key, cause))?;
        }
        let mut ids = HashSet::new();
        for (at, record) in self.samples.iter().enumerate() {
            let mut read = || {
                ensure!(record.id.is_none_or(|id| ids.insert(id)), "id", "another sample has it");
                let masses = record.masses.as_ref().map(|own| index_masses(&mut register, own));
                let masses = masses.transpose().map_err(|error| error.under("masses"))?;
                record.read(at + 1, masses.unwrap_or_default(), &register)
            };
            let sample = read().map_err(|error| error.under(format!("samples[{at}]")))?;
            register.observations.push(sample);
        }
        register.settle();
        Ok(register)
    }
}

impl MaterialRecord {
    pub(crate) fn read(&self, id: &str) -> Result<NamedMass> {
        within("class", self.class, 20.0..=70.0)?;
        within("certificate", self.certificate, CERTIFICATES)?;
        Ok(NamedMass {
            cement_class: self.class,
            certificate: self.certificate,
            makeup: self.makeup.clone().map(Arc::new),
            other_names: self.names.as_slice().into(),
            ..NamedMass::new(Some(id), self.ingredient, 0.0)
        })
    }
}

impl RecipeRecord {
    fn read(&self, masses: Vec<NamedMass>) -> Revision {
        let [class, family, exposure] = [&self.class, &self.family, &self.exposure].map(shared);
        let (code, from, volume) = (self.mix.clone(), self.from, self.volume);
        let (consistency, admixtures) = (self.consistency, Vec::new());
        Revision { code, from, masses, admixtures, class, family, exposure, consistency, volume }
    }
}

impl SampleRecord {
    pub(crate) fn is_tested(&self) -> bool {
        let is_measured = |fresh: Fresh| Fresh { consistency: None, ..fresh }.is_measured();
        !self.tests.is_empty() || self.fresh.is_some_and(is_measured)
    }
    fn read(
        &self,
        line: usize,
        masses: Vec<(usize, f64)>,
        register: &Register,
    ) -> Result<Observation> {
        within("certificate", self.certificate, CERTIFICATES)?;
        let mut fresh = self.fresh.unwrap_or_default();
        for (name, value, [least, most]) in fresh.each() {
            within(name, *value, least..=most).map_err(|error| error.under("fresh"))?;
        }
        let mix = register.by_ingredient(&masses);
        let impossible = || impossible_mix(&mix, mix.total(&Ingredient::AGGREGATES) > 0.0);
        let flaw = self.flaw.clone().or_else(|| masses.first().and_then(|_| impossible()));
        let mut sample = Observation {
            id: self.id.unwrap_or_default(),
            line,
            date: self.date,
            ticket: self.ticket.as_deref().map(Box::from),
            works: shared(&self.works),
            code: self.mix.clone(),
            family: shared(&self.family),
            class: shared(&self.class),
            exposure: shared(&self.exposure),
            cement: shared(&self.cement),
            certificate: self.certificate,
            volume: self.volume,
            masses: if flaw.is_none() { masses } else { Vec::new() },
            fresh,
            flaw: flaw.map(Box::from),
            ..Observation::default()
        };
        for (at, test) in self.tests.iter().enumerate() {
            test.add_to(&mut sample).map_err(|error| error.under(format!("tests[{at}]")))?;
        }
        Ok(sample)
    }
}

impl TestRecord {
    fn add_to(&self, sample: &mut Observation) -> Result<()> {
        within("age", Some(self.age), AGES)?;
        let is_new = sample.tests.iter().all(|own| own.age != self.age);
        ensure!(is_new, "age", "the sample has a test at this age; list all its specimens there");
        ensure!(!self.specimens.is_empty(), "specimens", "expected at least one strength");
        self.specimens.iter().try_for_each(|&each| within("specimens", Some(each), STRENGTHS))?;
        within("curing_temperature", self.curing_temperature, CURING)?;
        within("size", self.size, 40.0..=300.0)?;
        let (temperature, size, is_dry) =
            (self.curing_temperature, self.size, self.dry == Some(true));
        let test = StrengthTest { age: self.age, specimens: self.specimens.clone() };
        sample.add_test(test, Conditions { temperature, size, is_dry });
        Ok(())
    }
}

impl From<&NamedMass> for MaterialRecord {
    fn from(mass: &NamedMass) -> Self {
        Self {
            ingredient: mass.ingredient,
            class: mass.cement_class,
            certificate: mass.certificate,
            makeup: mass.makeup.as_deref().cloned(),
            names: mass.other_names.to_vec(),
        }
    }
}

impl From<&Register> for Records {
    fn from(register: &Register) -> Self {
        let mut materials = IndexMap::new();
        let mut listed = |masses: &[NamedMass]| -> Masses {
            for mass in masses.iter().filter(|mass| mass.name.is_some()) {
                materials.entry(mass.id().to_owned()).or_insert_with(|| mass.into());
            }
            masses.iter().map(|mass| (mass.id().to_owned(), mass.kg)).collect()
        };
        let recipes = Vec::from_iter(register.revisions.iter().map(|recipe| RecipeRecord {
            mix: recipe.code.clone(),
            from: recipe.from,
            masses: listed(&recipe.masses),
            class: owned(&recipe.class),
            family: owned(&recipe.family),
            exposure: owned(&recipe.exposure),
            consistency: recipe.consistency,
            volume: recipe.volume,
        }));
        let samples = Vec::from_iter(register.observations.iter().map(|sample| {
            let test = |(at, test): (usize, &StrengthTest)| {
                let Conditions { temperature: curing_temperature, size, is_dry } =
                    sample.conditions_of(at);
                let (age, specimens) = (test.age, test.specimens.clone());
                TestRecord { age, specimens, curing_temperature, size, dry: is_dry.then_some(true) }
            };
            let is_weighed = !sample.masses.is_empty() && !sample.has_recipe_masses;
            SampleRecord {
                id: Some(sample.id).filter(|id| *id != SampleId::default()),
                ticket: sample.ticket.as_deref().map(str::to_owned),
                works: owned(&sample.works),
                date: sample.date,
                mix: sample.code.clone(),
                class: owned(&sample.class),
                family: owned(&sample.family),
                exposure: owned(&sample.exposure),
                cement: owned(&sample.cement),
                certificate: sample.certificate,
                masses: is_weighed.then(|| listed(&register.named_masses(sample))),
                flaw: sample.flaw.as_deref().map(str::to_owned),
                fresh: Some(sample.fresh).filter(|fresh| *fresh != Fresh::default()),
                tests: sample.tests.iter().enumerate().map(test).collect(),
                volume: sample.volume,
                ..SampleRecord::default()
            }
        }));
        let units = Some(register.units).filter(|&units| units != Units::Si);
        Self { specimen: register.specimen, units, materials, recipes, samples }
    }
}

fn shared(text: &Option<String>) -> Option<Arc<str>> {
    text.as_deref().map(Arc::from)
}

fn owned(text: &Option<Arc<str>>) -> Option<String> {
    text.as_deref().map(str::to_owned)
}
