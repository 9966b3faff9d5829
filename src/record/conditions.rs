//! Specimens that are not the standard's, and what their strength is worth on those that are.

use crate::concrete::Specimen;
use crate::concrete::maturity::{STANDARD_TEMPERATURE, sure_age};

/// The °C from which curing is by steam or a heated bed, and the kelvins within which standards differ.
const HEAT_CURING: f64 = 40.0;
const STANDARD_ROOM: f64 = 3.0;

/// A 150 mm cube's strength over that of a 100 mm cube (DIN 1045-2).
const SMALL_CUBE: f64 = 0.97;
/// A cube's strength after water curing over that after dry curing (DIN 1045-2): up to C50/60, and
/// from C55/67.
const DRY: [f64; 2] = [0.92, 0.95];
/// The dry strengths in MPa of cubes that are 8 MPa above those two classes.
const DRY_STRENGTHS: [f64; 2] = [68.0 / DRY[0], 75.0 / DRY[1]];

/// How the specimens of a test were made and kept. The default is the standard's: 150 mm, and wet
/// at about 20 °C.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Conditions {
    /// °C, if they were not cured at the standard's temperature.
    pub temperature: Option<f64>,
    /// A cube's edge or a cylinder's diameter in mm, if it is stated.
    pub size: Option<f64>,
    /// Whether they were kept in air after their first week.
    pub is_dry: bool,
}

impl Conditions {
    /// The days at 20 °C that an age is worth, as for a job. Heat curing lasts for the first day at most,
    /// so a register's one column of it also serves for the later tests.
    pub fn equivalent_age(&self, days: f64) -> f64 {
        match self.temperature {
            Some(celsius) if celsius >= HEAT_CURING && days > 2.0 => {
                sure_age(1.0, celsius) + days - 1.0
            }
            Some(celsius) if (celsius - STANDARD_TEMPERATURE).abs() > STANDARD_ROOM => {
                sure_age(days, celsius)
            }
            _ => days,
        }
    }

    /// What a measured strength would have been on wet 150 mm specimens of the same shape. The
    /// temperature is left to the model. A small cylinder counts as it is, as in ACI 318, and a
    /// large cube too, which is safe.
    pub fn standard_strength(&self, measured: f64, shape: Option<Specimen>) -> f64 {
        let is_small_cube =
            shape != Some(Specimen::Cylinder) && self.size.is_some_and(|size| size < 125.0);
        let strength = if is_small_cube { SMALL_CUBE * measured } else { measured };
        let [normal, high] = DRY_STRENGTHS;
        let highness = ((strength - normal) / (high - normal)).clamp(0.0, 1.0);
        if self.is_dry { strength * (DRY[0] + highness * (DRY[1] - DRY[0])) } else { strength }
    }
}
