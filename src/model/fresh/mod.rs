//! What a plant's batches say of its fresh concrete: the water that it needs, the blends that it places,
//! and its air.

pub mod air;
mod batches;
mod water;

pub use batches::{Batch, Batches, Slumps};
pub use water::{WaterLayer, WaterTerm};
