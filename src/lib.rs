//! x
mod error;
mod lanes;
mod network;
mod solver;
mod text;
pub use error::{Error, ErrorKind, Location, Result};
pub use network::{Activation, Layer};
pub use solver::*;
