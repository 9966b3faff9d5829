//! Observations as a plant records them. Training data and conformity both derive from these.

mod usable;

use jiff::civil::Date;
use serde::Serialize;

pub use usable::{Detail, FreshBatch, LeftOut, TestedMix, Usable};

use crate::concrete::{Ingredient, Specimen};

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
        self.specimens.iter().sum::<f64>() / self.specimens.len() as f64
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
    /// The code of its mix.
    pub code: Option<String>,
    /// Kilograms in a cubic metre, by the index of the material in [`Register::materials`].
    pub masses: Vec<(usize, f64)>,
    /// One for each age.
    pub tests: Vec<StrengthTest>,
    /// What was measured on the fresh concrete.
    pub fresh: Fresh,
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
}

impl Register {
    /// Adds a sample of these masses on the next line, and returns it to be filled in.
    pub fn record(&mut self, masses: &[NamedMass]) -> &mut Observation {
        let weighed = masses.iter().filter(|mass| mass.kg != 0.0);
        let masses = weighed.map(|mass| (self.index_of(mass), mass.kg)).collect();
        let line = self.observations.len() + 1;
        self.observations.push_mut(Observation { line, masses, ..Observation::default() })
    }

    fn index_of(&mut self, material: &NamedMass) -> usize {
        let known = self.materials.iter().position(|known| known.is_same_material(material));
        known.unwrap_or_else(|| {
            self.materials.push(NamedMass { kg: 0.0, ..material.clone() });
            self.materials.len() - 1
        })
    }
}
