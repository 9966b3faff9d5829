//! A plant's recipes, each with the day from which it is in force.

use std::borrow::Cow;
use std::sync::Arc;

use indexmap::IndexMap;
use jiff::civil::Date;

use super::material::NamedMass;

/// A recipe as it was from one day on. Its code and that day identify it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Revision {
    /// The code of its mix.
    pub code: String,
    /// The day from which it is in force. None for always, until a dated revision follows.
    pub from: Option<Date>,
    /// What a cubic metre holds.
    pub masses: Vec<NamedMass>,
    /// kg/m³ by id of what no model knows, such as an entrainer or fibres.
    pub admixtures: Vec<(String, f64)>,
    /// Its strength class, as it is written.
    pub class: Option<Arc<str>>,
    /// The family of concretes that it belongs to.
    pub family: Option<Arc<str>>,
    /// Its exposure classes, as they are written.
    pub exposure: Option<Arc<str>>,
    /// The consistency that it is sold at.
    pub consistency: Option<crate::concrete::Consistency>,
    /// m³ a year.
    pub volume: Option<f64>,
}

/// The revisions of a plant's recipes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Revisions(IndexMap<String, Vec<Revision>>);

impl Revisions {
    /// Adds one, unless it is there already.
    ///
    /// # Errors
    /// Its code has other masses from the same day.
    pub fn add(&mut self, revision: Revision) -> Result<(), String> {
        let own = self.0.entry(code_key(&revision.code).into_owned()).or_default();
        match own.binary_search_by_key(&revision.from, |each| each.from) {
            Ok(twin) if own[twin].masses == revision.masses => Ok(()),
            Ok(_) => Err(format!(
                "the mix `{}` is listed twice, with other masses; give each revision its own `valid from`",
                revision.code
            )),
            Err(place) => {
                own.insert(place, revision);
                Ok(())
            }
        }
    }

    /// Those of a code, the oldest first.
    pub fn of(&self, code: &str) -> &[Revision] {
        self.0.get(&*code_key(code)).map_or(&[], Vec::as_slice)
    }

    /// A code's revision on a day. Without a day, it is known only if there is no other.
    pub fn in_force(&self, code: &str, day: Option<Date>) -> Option<&Revision> {
        match (self.of(code), day) {
            ([only], None) => Some(only),
            (_, None) => None,
            (all, day) => all[..all.partition_point(|each| each.from <= day)].last(),
        }
    }

    /// All of them, by code and then by day.
    pub fn iter(&self) -> impl Iterator<Item = &Revision> {
        self.0.values().flatten()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// A code or a ticket without what typing and spreadsheets change: case, spaces, zeros around a
/// number, and the marks between its thousands.
pub fn code_key(code: &str) -> Cow<'_, str> {
    let whole = code.strip_suffix(".0").unwrap_or(code);
    if whole.bytes().all(|byte| byte.is_ascii_digit()) {
        return whole.trim_start_matches('0').into();
    }
    let groups = code.split([',', '.', '\'']);
    let is_grouped = groups.enumerate().all(|(at, group)| {
        group.bytes().all(|byte| byte.is_ascii_digit())
            && (group.len() == 3 || at == 0 && group.len() < 3)
    });
    let counts =
        |letter: &char| !letter.is_whitespace() && (!is_grouped || letter.is_ascii_digit());
    code.chars().filter(counts).flat_map(char::to_lowercase).collect()
}
