//! Training: a network that refines the calibrated model, or one by a paper's procedure.

mod fit;
mod refinement;
mod rivals;
mod trained;

pub use rivals::Rival;
pub use trained::{Trained, train};

pub use super::calibrate::{Method, Training};
pub(crate) use super::held_out::{Progress, Random};
pub(crate) use trained::train_while;
