//! Adapts a model to a plant's own results.

mod bolomey;
mod calibrated;
mod findings;
mod fit;
mod groups;
mod known_mix;
mod options;
mod scatter;

pub use calibrated::{Calibrated, OddResult};
pub use findings::{Gain, Ranged, Worth};
pub(super) use fit::{LayerFit, fit_layer, usable_of};
pub use options::{Method, Training};
