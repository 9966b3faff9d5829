//! Observations as a plant records them. Training data and conformity both derive from these.

mod neighbours;
mod recipes;
mod stray_dates;
mod suspects;
mod tickets;
mod usable;

use std::sync::Arc;

use jiff::civil::Date;
use serde::Serialize;

pub use recipes::TestedMix;
pub use suspects::{Suspect, Suspicion};
pub use tickets::Repeat;
pub use usable::{Detail, FreshBatch, LeftOut, Usable};

use super::options::Keep;
use crate::concrete::{Ingredient, Mix, Specimen};
use crate::statistics::{mean, range};
use crate::units::Units;

/// The mass of one material in a cubic metre.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NamedMass {
    /// The plant's id, the cement's name in the table, or the column's own name where a kind has
    /// several columns. None if the table gives the kind alone.
    pub name: Option<String>,
    /// Its kind.
    pub ingredient: Ingredient,
    /// kg/m³.
    pub kg: f64,
    /// A cement's strength class, if the table or the plant says.
    pub cement_class: Option<f64>,
    /// A cement's 28-day strength on its certificate, in MPa.
    pub certificate: Option<f64>,
}

impl NamedMass {
    /// A mass with no class and no certificate.
    pub fn new(name: Option<&str>, ingredient: Ingredient, kg: f64) -> Self {
        Self {
            name: name.map(str::to_owned),
            ingredient,
            kg,
            cement_class: None,
            certificate: None,
        }
    }

    fn is_same_material(&self, other: &Self) -> bool {
        self.name == other.name && self.ingredient == other.ingredient
    }
}

/// What was measured on the fresh concrete.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Fresh {
    /// mm.
    pub slump: Option<f64>,
    /// The diameter on the flow table, or the slump flow, in mm.
    pub flow: Option<f64>,
    /// % of the volume.
    pub air: Option<f64>,
    /// The kg/m³ of entrainer that gave that air.
    pub entrainer: Option<f64>,
    /// kg/m³.
    pub density: Option<f64>,
    /// °C.
    pub temperature: Option<f64>,
}

/// The specimens of one sample that were broken at one age.
#[derive(Clone, Debug, PartialEq)]
pub struct StrengthTest {
    /// Days.
    pub age: f64,
    /// Each specimen's strength in MPa, as it was measured.
    pub specimens: Vec<f64>,
}

impl StrengthTest {
    /// The test result: the mean of its specimens.
    pub fn mean(&self) -> f64 {
        mean(&self.specimens)
    }

    /// How far its specimens are apart.
    pub fn range(&self) -> f64 {
        let (least, most) = self.extremes();
        most - least
    }

    /// The weakest specimen and the strongest.
    pub fn extremes(&self) -> (f64, f64) {
        range(self.specimens.iter().copied())
    }
}

/// One sample of concrete, as it was recorded. Any part may be missing.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Observation {
    /// Its line in the file.
    pub line: usize,
    /// The day of casting.
    pub date: Option<Date>,
    /// The number of its delivery ticket, or of the sample.
    pub ticket: Option<Box<str>>,
    /// The works that made it.
    pub works: Option<Arc<str>>,
    /// The code of its mix.
    pub code: Option<String>,
    /// The family of concretes that its mix belongs to.
    pub family: Option<Arc<str>>,
    /// The strength class that was ordered, as it is written.
    pub class: Option<Arc<str>>,
    /// Its exposure classes, as they are written.
    pub exposure: Option<Arc<str>>,
    /// The name of its cement.
    pub cement: Option<Arc<str>>,
    /// Kilograms in a cubic metre, by the index of the material in [`Register::materials`].
    pub masses: Vec<(usize, f64)>,
    /// One for each age.
    pub tests: Vec<StrengthTest>,
    /// What was measured on the fresh concrete.
    pub fresh: Fresh,
    /// Why its masses cannot be used, if they cannot.
    pub flaw: Option<Box<str>>,
    /// Each test's line, for a sample that takes several rows.
    pub(crate) test_lines: Vec<usize>,
    /// The earlier row that has its ticket.
    pub(crate) repeats: Option<Repeat>,
}

impl Observation {
    /// The line that one of its tests stands on.
    pub fn line_of(&self, test: usize) -> usize {
        self.test_lines.get(test).copied().unwrap_or(self.line)
    }
}

/// A plant's observations, from a table or made in memory.
///
/// ```
/// use mixwright::Ingredient::{Cement, Water};
/// use mixwright::lab::{NamedMass, Register, StrengthTest};
///
/// let mut register = Register::default();
/// for strength in [41.0, 43.0] {
///     let masses = [NamedMass::new(Some("cem1"), Cement, 320.0), NamedMass::new(None, Water, 170.0)];
///     register.record(&masses).tests.push(StrengthTest { age: 28.0, specimens: vec![strength] });
/// }
/// let usable = register.usable();
/// assert_eq!((usable.results.len(), usable.mixes.len()), (2, 1));
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Register {
    /// The table's name.
    pub source: String,
    /// What the strengths were measured on, if that is known.
    pub specimen: Option<Specimen>,
    /// Each material that an observation refers to, with no mass.
    pub materials: Vec<NamedMass>,
    /// The samples, in the table's order.
    pub observations: Vec<Observation>,
    /// Strengths that could not be read, or are missing.
    pub unread: Vec<LeftOut>,
    /// The suspect results that are to be used all the same.
    pub keep: Vec<Keep>,
    /// The lines whose dates were dropped as mistyped, with those.
    pub(crate) stray_dates: Vec<(usize, Date)>,
    /// Of the table's strengths, in which messages quote them.
    pub(crate) units: Units,
}

impl Register {
    /// Adds a sample of these masses on the next line, and returns it to be filled in.
    pub fn record(&mut self, masses: &[NamedMass]) -> &mut Observation {
        let weighed = masses.iter().filter(|mass| mass.kg != 0.0);
        let masses = weighed.map(|mass| (self.index_of(mass), mass.kg)).collect();
        let line = self.observations.len() + 1;
        self.observations.push_mut(Observation { line, masses, ..Observation::default() })
    }

    /// A sample's masses by ingredient.
    pub fn mix_of(&self, sample: &Observation) -> Mix {
        sample.masses.iter().map(|&(of, kg)| (self.materials[of].ingredient, kg)).collect()
    }

    /// A sample's masses by material.
    pub fn named_masses(&self, sample: &Observation) -> Vec<NamedMass> {
        sample
            .masses
            .iter()
            .map(|&(of, kg)| NamedMass { kg, ..self.materials[of].clone() })
            .collect()
    }

    fn index_of(&mut self, material: &NamedMass) -> usize {
        let known = self.materials.iter().position(|known| known.is_same_material(material));
        known.unwrap_or_else(|| {
            self.materials.push(NamedMass { kg: 0.0, ..material.clone() });
            self.materials.len() - 1
        })
    }
}
