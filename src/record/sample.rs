//! One sample of concrete and its tests.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::conditions::Conditions;
use crate::concrete::Consistency;
use crate::statistics::{mean, range};
use crate::text::spelled;

/// A sample's identity, which sorting, filtering or splitting its table does not change. It is
/// written as `s` and 16 hexadecimal digits. [`Register::identify`](super::Register::identify) gives it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SampleId(pub u64);

impl fmt::Display for SampleId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "s{:016x}", self.0)
    }
}

impl FromStr for SampleId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let digits = text.strip_prefix('s').filter(|digits| digits.len() == 16);
        let id = digits.and_then(|digits| u64::from_str_radix(digits, 16).ok()).map(Self);
        id.ok_or_else(|| format!("expected `s` and 16 hexadecimal digits, found `{text}`"))
    }
}

spelled!(SampleId, "A sample's id: `s` and 16 hexadecimal digits.");

/// What was measured on the fresh concrete.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Fresh {
    /// mm.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slump: Option<f64>,
    /// The diameter on the flow table, or the slump flow, in mm.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flow: Option<f64>,
    /// % of the volume.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub air: Option<f64>,
    /// The kg/m³ of entrainer that gave that air.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entrainer: Option<f64>,
    /// kg/m³.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub density: Option<f64>,
    /// °C.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub temperature: Option<f64>,
    /// The minutes from mixing to these tests.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub haul: Option<f64>,
    /// The consistency that was ordered, which stands in where no slump or flow was measured.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub consistency: Option<Consistency>,
}

impl Fresh {
    /// Each measurement with its name, and the least and the most that a test can give.
    pub(crate) fn each(&mut self) -> [(&'static str, &mut Option<f64>, [f64; 2]); 7] {
        [
            ("slump", &mut self.slump, [0.0, 300.0]),
            ("flow", &mut self.flow, [100.0, 1000.0]),
            ("air", &mut self.air, [0.0, 15.0]),
            ("entrainer", &mut self.entrainer, [0.0, 50.0]),
            ("density", &mut self.density, [800.0, 6000.0]),
            ("temperature", &mut self.temperature, [-10.0, 60.0]),
            ("haul", &mut self.haul, [0.0, 600.0]),
        ]
    }

    pub(crate) fn is_measured(&self) -> bool {
        self.slump.or(self.flow).or(self.air).or(self.density).is_some()
            || self.consistency.is_some()
    }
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

/// Where a test was read, and how its specimens were kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TestNote {
    pub part: usize,
    pub line: usize,
    pub conditions: Conditions,
}

/// An earlier row with the same ticket and a result at the same age.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Repeat {
    pub line: usize,
    /// Whether the results are the same too.
    pub is_copy: bool,
}

/// One sample of concrete, as it was recorded. Any part may be missing.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Observation {
    /// What it is known by, wherever it stands.
    pub id: SampleId,
    /// The file or sheet that it was read from, as an index into [`Register::parts`](super::Register::parts).
    pub part: usize,
    /// Its line there.
    pub line: usize,
    /// The day of casting.
    pub date: Option<Date>,
    /// The number of its delivery ticket, or of the sample.
    pub ticket: Option<Box<str>>,
    /// The works that made it.
    pub works: Option<Arc<str>>,
    /// The code of its mix.
    pub code: Option<String>,
    /// The day from which its revision of that mix was in force, if the recipes are dated.
    pub revision: Option<Date>,
    /// The family of concretes that its mix belongs to.
    pub family: Option<Arc<str>>,
    /// The strength class that was ordered, as it is written.
    pub class: Option<Arc<str>>,
    /// Its exposure classes, as they are written.
    pub exposure: Option<Arc<str>>,
    /// The name of its cement.
    pub cement: Option<Arc<str>>,
    /// The 28-day strength in MPa on the certificate of that day's cement.
    pub certificate: Option<f64>,
    /// Kilograms in a cubic metre, by the index of the material in [`Register::materials`](super::Register::materials).
    pub masses: Vec<(usize, f64)>,
    /// Whether those are its recipe's masses, and not what was weighed.
    pub has_recipe_masses: bool,
    /// The m³ of its load, if its masses are that load's.
    pub volume: Option<f64>,
    /// One for each age.
    pub tests: Vec<StrengthTest>,
    /// What was measured on the fresh concrete.
    pub fresh: Fresh,
    /// Why its masses cannot be used, if they cannot.
    pub flaw: Option<Box<str>>,
    /// One for each test, up to the last that is on another line or not standard.
    pub(crate) test_notes: Vec<TestNote>,
    /// The earlier row that has its ticket.
    pub(crate) repeats: Option<Repeat>,
}

impl Observation {
    /// The line that one of its tests stands on.
    pub fn line_of(&self, test: usize) -> usize {
        self.note_of(test).line
    }

    /// How the specimens of one of its tests were made and kept.
    pub fn conditions_of(&self, test: usize) -> Conditions {
        self.note_of(test).conditions
    }

    /// Adds a test whose specimens were made and kept in some way.
    pub fn add_test(&mut self, test: StrengthTest, conditions: Conditions) {
        self.add_noted(test, TestNote { conditions, ..self.usual_note() });
    }

    pub(super) fn add_noted(&mut self, test: StrengthTest, note: TestNote) {
        if note != self.usual_note() {
            self.test_notes.resize(self.tests.len(), self.usual_note());
            self.test_notes.push(note);
        }
        self.tests.push(test);
    }

    pub(super) fn note_of(&self, test: usize) -> TestNote {
        self.test_notes.get(test).copied().unwrap_or(self.usual_note())
    }

    fn usual_note(&self) -> TestNote {
        TestNote { part: self.part, line: self.line, conditions: Conditions::default() }
    }
}
