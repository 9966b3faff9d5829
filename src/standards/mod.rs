//! Standards as data: a TOML file for each, of the shape that users' own annexes have too.

mod conformity;
mod exposure;
mod level;
mod provisions;
mod standard;
mod target;

pub(crate) use conformity::{ConformityRules, CriterionRule};
pub(crate) use exposure::{Exposure, Route, ShareCap};
pub use level::Production;
pub(crate) use level::{by_class, highest};
pub(crate) use provisions::{FinesRule, covers};
pub(crate) use standard::{Credit, Standard, by_size};
pub(crate) use target::{RecordRule, TargetRule};
