//! A plant's materials, recipes, samples and results, wherever they came from.
//!
//! A [`Register`] holds them as they were recorded, [`Records`] is the same as JSON, and [`Usable`]
//! is what a model can learn from.

mod changes;
mod class;
mod clusters;
mod conditions;
mod contradiction;
mod identity;
mod json;
mod keep;
mod listed;
mod material;
mod mixes;
mod neighbours;
mod origin;
pub(crate) mod plausibility;
mod register;
mod revisions;
mod sample;
mod stray_dates;
mod suspects;
mod tickets;
mod usable;

pub(crate) use changes::Change;
pub use changes::Shared;
pub(crate) use class::read_class;
pub use conditions::Conditions;

pub use json::Records;
pub(crate) use json::{Masses, MaterialRecord, RecipeRecord, SampleRecord, TestRecord};
pub use keep::Keep;
pub(crate) use listed::{ListedSample, ListedSamples};
pub use material::NamedMass;
pub(crate) use material::ingredient_of;
pub use mixes::TestedMix;
pub use origin::{ColumnUse, LeftOut, Suspicion};
pub use register::{Register, Voided};
pub(crate) use revisions::code_key;
pub use revisions::{Revision, Revisions};
pub use sample::{Fresh, Observation, SampleId, StrengthTest};
pub(crate) use suspects::Suspect;
pub(crate) use tickets::LATEST_TEST;
pub use usable::{Detail, Fall, FreshBatch, Usable};

use jiff::civil::Date;

/// In this machine's time zone.
pub(crate) fn today() -> Date {
    jiff::ZonedDateTime::now().date()
}

/// A test that is a day early or a tenth late is still of an age.
pub(crate) fn is_of_age(tested_at: f64, age: f64) -> bool {
    (-1.0_f64.min(0.05 * age)..=0.11 * age).contains(&(tested_at - age))
}

pub(crate) fn days_between(earlier: Date, later: Date) -> f64 {
    later.duration_since(earlier).as_secs_f64() / 86_400.0
}

/// The middle value, or the upper of the two.
pub(crate) fn upper_median(mut values: Vec<f64>) -> Option<f64> {
    let middle = values.len() / 2;
    (!values.is_empty()).then(|| *values.select_nth_unstable_by(middle, f64::total_cmp).1)
}
