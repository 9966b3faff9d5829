//! Tanh networks: value, gradient and bounds over a region. Knows no concrete.

mod affine;
mod doubt;
mod layers;
mod packed;
mod projection;
mod region;
mod relaxation;
mod tanh;
#[cfg(test)]
mod tests;

pub(crate) use doubt::length as doubt_length;
pub use layers::{Activation, Layer};
pub(crate) use layers::{ensure_numbers, output, validate};
pub(crate) use packed::{InputOrder, Packed};
pub(crate) use region::{Extent, Region};
pub(crate) use relaxation::Relaxation;
pub(crate) use tanh::tanh_in_place;
