//! Models of a plant's concrete: a formula or a network for strength, the plant layers that correct
//! it and the water demand and hold their uncertainty, and a model's domain and provenance.

mod builtin;
pub(crate) mod calibrate;
pub(crate) mod card;
mod draws;
mod equation;
mod estimate;
pub(crate) mod evaluate;
pub(crate) mod file;
pub(crate) mod formula;
pub(crate) mod fresh;
mod grade;
mod held_out;
mod identity;
mod loaded;
mod open;
pub(crate) mod papers;
pub(crate) mod predict;
mod released;
pub(crate) mod response;
mod specimen;
pub(crate) mod strength;
pub(crate) mod train;

pub use calibrate::{Calibrated, Gain, OddResult, Ranged, Worth};
pub use card::Card;
pub use evaluate::{ErrorSpread, Errors, Evaluation};
pub use loaded::Model;
pub use papers::Procedure;
pub use predict::{Prediction, RowPrediction};
pub use train::{Method, Rival, Trained};
