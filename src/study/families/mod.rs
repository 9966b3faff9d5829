//! Families: products that share their cement, their powders' shares, their reducer and the ratio of their
//! stones, and so differ only in binder, water and sand.

mod family;
mod search;
mod shared;

pub use family::{Family, Member};
