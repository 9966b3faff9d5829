//! The part of a model that all plants share: from a mix to its strength.

pub mod curve;
pub mod domain;
mod kinds;
pub mod net;
pub mod quantity;

pub use kinds::{Formula, Link};
