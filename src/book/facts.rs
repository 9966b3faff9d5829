//! The kinds of fact that a book holds. Their JSON is its stored format.

use std::fmt;
use std::str::FromStr;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::store::{Fact, Index};
use crate::concrete::{Consistency, Specimen};
use crate::lab::{Answers, date_in};
use crate::record::{Masses, MaterialRecord, SampleId, SampleRecord, code_key};
use crate::text::{named, spelled};
use crate::units::Units;

/// A day that a user typed.
#[derive(Clone, Copy, Debug)]
pub struct Day(pub Date);

impl FromStr for Day {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let day = date_in(text, None).filter(|_| text.parse::<f64>().is_err());
        day.map(Self).ok_or_else(|| format!("expected a date such as 2027-03-31, found `{text}`"))
    }
}

impl fmt::Display for Day {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

spelled!(Day, "A date such as 2027-03-31.", "2027-03-31");

/// What holds for all the samples.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Laboratory {
    pub specimen: Option<Specimen>,
    /// Those that it reports strengths in.
    pub units: Units,
    /// The id of the entrainer whose mass the samples give.
    pub entrainer: Option<String>,
}

/// What a material's id stood for from one day on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MaterialVersion {
    pub id: String,
    pub from: Option<Date>,
    pub was: MaterialRecord,
}

/// A cement's certificate, or an aggregate's sieve analysis.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Analysis {
    pub id: String,
    /// None for what the plant file stated at first.
    pub date: Option<Date>,
    pub certificate: Option<f64>,
    /// Pairs of a sieve and the % that passes it.
    #[serde(default)]
    pub passing: Vec<(f64, f64)>,
    /// A figure for what the plant file stated then. Once that changes, the plant file is the newer.
    pub stated: Option<f64>,
}

/// A revision of a recipe.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Recipe {
    /// The code of its mix.
    pub code: String,
    /// Counted from 1.
    pub revision: usize,
    /// The day from which it is in force. None for a first revision that was given no day.
    #[schemars(with = "Option<String>")]
    pub from: Option<Date>,
    /// kg/m³ by the id of each material.
    pub recipe: Masses,
    /// Its strength class.
    pub class: Option<String>,
    /// Its exposure classes.
    pub exposure: Option<String>,
    /// Its consistency class.
    pub consistency: Option<Consistency>,
    /// The family that it is judged with.
    pub family: Option<String>,
    /// m³ a year.
    pub volume: Option<f64>,
    /// The dotted keys of the job that it was approved for.
    pub job: Map<String, Value>,
    /// `assured`, `unproven` or `trial` when it was approved. None if it came from a table.
    pub status: Option<String>,
    /// Who approved it.
    pub by: Option<String>,
    /// When, in UTC.
    pub time: Option<String>,
    /// Why.
    pub reason: Option<String>,
    /// The hash of the model that judged it.
    pub model: Option<String>,
}

impl Recipe {
    /// The dotted keys of a spec that has it as its `recipe`.
    pub fn keys(&self) -> Vec<(String, Value)> {
        let class = self.class.as_ref().map(|text| match crate::record::read_class(text, None) {
            Ok(class) => class.to_string(),
            Err(_) => text.clone(),
        });
        let of_table = [
            ("concrete.class", class),
            ("concrete.exposure", self.exposure.clone()),
            ("concrete.consistency", self.consistency.map(|class| class.to_string())),
        ];
        let of_table = of_table.into_iter().filter(|_| self.job.is_empty());
        let masses = self.recipe.iter().map(|(id, kg)| (id.clone(), format!("{kg} kg/m3").into()));
        (self.job.clone().into_iter())
            .chain(of_table.filter_map(|(key, value)| Some((key.to_owned(), value?.into()))))
            .chain([("recipe".to_owned(), Value::Object(masses.collect()))])
            .collect()
    }
}

named! {
    /// What was decided of a result.
    Action, "action" {
        /// It has other strengths than were entered.
        Correct = "correct",
        /// It is no valid test.
        Void = "void",
        /// It counts, though it is suspect or was voided.
        Keep = "keep",
    }
}

/// A decision on one result. The sample itself stays as it was entered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Decision {
    /// The id of its sample.
    pub sample: SampleId,
    /// That sample's ticket.
    pub ticket: Option<String>,
    /// Days.
    pub age: f64,
    /// Its place among the decisions on that result, from 1.
    pub number: usize,
    /// What was decided.
    pub action: Action,
    /// The specimens' strengths in MPa before it.
    pub was: Vec<f64>,
    /// The same after it.
    pub now: Vec<f64>,
    /// Who decided.
    pub by: String,
    /// When, in UTC.
    pub time: String,
    /// Why.
    pub reason: String,
}

/// What was settled for the tables that have some headers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Layout {
    pub headers: String,
    #[serde(default)]
    pub answers: Answers,
}

pub fn dated_key(name: &str, day: Option<Date>) -> String {
    day.map_or(name.to_owned(), |day| format!("{name} {day}"))
}

impl Fact for Laboratory {
    const KIND: &'static str = "laboratory";

    fn key(&self) -> String {
        String::new()
    }
}

impl Fact for MaterialVersion {
    const KIND: &'static str = "material";

    fn key(&self) -> String {
        dated_key(&self.id, self.from)
    }
}

impl Fact for Analysis {
    const KIND: &'static str = "analysis";

    fn key(&self) -> String {
        dated_key(&self.id, self.date)
    }
}

impl Fact for Recipe {
    const KIND: &'static str = "recipe";

    fn key(&self) -> String {
        dated_key(&code_key(&self.code), self.from)
    }

    fn index(&self) -> Index {
        Index { ticket: Some(code_key(&self.code).into_owned()), ..Index::default() }
    }
}

impl Fact for SampleRecord {
    const KIND: &'static str = "sample";

    fn key(&self) -> String {
        self.id.unwrap_or_default().to_string()
    }

    fn index(&self) -> Index {
        Index {
            ticket: self.ticket.as_deref().map(|ticket| code_key(ticket).into_owned()),
            day: self.date,
            is_tested: self.is_tested(),
        }
    }
}

impl Fact for Decision {
    const KIND: &'static str = "decision";

    fn key(&self) -> String {
        format!("{} {} {}", self.sample, self.age, self.number)
    }

    fn index(&self) -> Index {
        Index { ticket: Some(self.sample.to_string()), ..Index::default() }
    }
}

impl Fact for Layout {
    const KIND: &'static str = "layout";

    fn key(&self) -> String {
        self.headers.clone()
    }
}
