//! What was measured on a fresh batch, for `adjust`.

use super::measured;
use super::schema::MeasuredSpec;
use crate::error::{Result, ensure};
use crate::units::{Amount, Dimension, Units};

/// A [`MeasuredSpec`] in SI.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Measurements {
    pub slump: Option<f64>,
    pub flow: Option<f64>,
    pub air: Option<f64>,
    pub density: Option<f64>,
}

impl Measurements {
    pub fn new(spec: &MeasuredSpec, units: Units) -> Result<Self> {
        let length = (Dimension::Length, units);
        ensure!(
            spec.slump.is_none() || spec.flow.is_none(),
            "measured.flow",
            "give `slump` or `flow`, not both"
        );
        let air = spec.air.map(Amount::from);
        let air = measured("measured.air", air.as_ref(), (Dimension::Percent, units), 0.2..=20.0)?;
        Ok(Self {
            slump: super::requirements::slump("measured.slump", spec.slump.as_ref(), units)?,
            flow: measured("measured.flow", spec.flow.as_ref(), length, 200.0..=750.0)?,
            air,
            density: measured(
                "measured.density",
                spec.density.as_ref(),
                (Dimension::Density, units),
                1600.0..=4500.0,
            )?,
        })
    }
}
