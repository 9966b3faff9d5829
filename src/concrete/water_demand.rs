//! Water demand by Stern's indices. The figures are typical values, not a standard's.

use super::consistency::Wetness;
use super::envelope::SIEVES;
use super::grading::Grading;
use super::material::{Material, Properties, Shape, USUAL_AGGREGATE_DENSITY};

/// Litres for a kilogram of rounded aggregate, from the sieve before to each of [`SIEVES`], at
/// consistencies K1 to K5.
const FRACTIONS: [[f64; 5]; 10] = [
    [0.184, 0.215, 0.239, 0.265, 0.296],
    [0.094, 0.110, 0.122, 0.137, 0.151],
    [0.064, 0.076, 0.084, 0.095, 0.112],
    [0.045, 0.053, 0.058, 0.065, 0.077],
    [0.033, 0.039, 0.043, 0.048, 0.058],
    [0.025, 0.029, 0.032, 0.037, 0.044],
    [0.020, 0.023, 0.026, 0.029, 0.034],
    [0.015, 0.018, 0.020, 0.023, 0.027],
    [0.013, 0.015, 0.016, 0.018, 0.022],
    [0.010, 0.012, 0.013, 0.015, 0.018],
];
const POWDER: [f64; 5] = [0.23, 0.25, 0.27, 0.29, 0.31];
/// S4 and S5 lie beyond the table, and take its last column times this.
const BEYOND_K5: [f64; 2] = [1.06, 1.11];
const CRUSHED: f64 = 1.15;
/// A reducer's stated saving is taken to be for a mix of this much water and binder.
const REFERENCE_WATER: f64 = 200.0;
const REFERENCE_BINDER: f64 = 350.0;
/// Stern's index holds for this much powder, in kg. Public sets of slumps show that each kilogram more
/// asks for only 0 to 0.12 L, where his index gives 0.3.
pub const USUAL_POWDER: f64 = 320.0;
const FURTHER_POWDER: f64 = 0.08;
/// This share of a reducer's largest dose gives this share of its saving: about the square root.
const KNEE: (f64, f64) = (0.5, 0.72);

/// The litres that a kilogram of a reducer saves, up to `knee` kg and beyond that.
#[derive(Clone, Copy, Debug)]
pub struct DoseCurve {
    pub knee: f64,
    pub at_first: f64,
    pub beyond: f64,
    /// % of the binder.
    pub max_dose: f64,
}

impl DoseCurve {
    pub fn new(max_dose: f64, water_reduction: f64) -> Self {
        let (mean, (dose, saving)) = (-reducer_index(max_dose, water_reduction), KNEE);
        let knee = dose * max_dose / 100.0 * REFERENCE_BINDER;
        Self {
            knee,
            at_first: mean * saving / dose,
            beyond: mean * (1.0 - saving) / (1.0 - dose),
            max_dose,
        }
    }

    /// None for other materials, and for a reducer with an index of its own.
    pub fn of(material: &Material) -> Option<Self> {
        match material.properties {
            Properties::Reducer { max_dose, water_reduction, .. }
                if material.water_demand.is_none() =>
            {
                Some(Self::new(max_dose, water_reduction))
            }
            _ => None,
        }
    }
}

/// The litres by which each kilogram of powder beyond [`USUAL_POWDER`] falls short of Stern's index,
/// and by which each one missing from it saves less.
pub fn powder_relief(wetness: Wetness) -> f64 {
    powder_index(wetness) - FURTHER_POWDER
}

fn read(row: &[f64; 5], wetness: Wetness) -> f64 {
    wetness.between(|step| {
        row[step.min(4)] * step.checked_sub(5).map_or(1.0, |beyond| BEYOND_K5[beyond])
    })
}

pub fn powder_index(wetness: Wetness) -> f64 {
    read(&POWDER, wetness)
}

/// The index of rounded aggregate of the usual density.
pub fn grading_index(grading: &Grading, wetness: Wetness) -> f64 {
    let mut passed = 0.0;
    let mut index = 0.0;
    for (position, (&sieve, fraction)) in SIEVES.iter().zip(&FRACTIONS).enumerate() {
        let passing = if position + 1 == SIEVES.len() { 100.0 } else { grading.passing(sieve) };
        index += (passing - passed) / 100.0 * read(fraction, wetness);
        passed = passing;
    }
    index
}

pub fn reducer_index(max_dose: f64, water_reduction: f64) -> f64 {
    -water_reduction * REFERENCE_WATER / (max_dose * REFERENCE_BINDER)
}

/// Stern's litres for a kilogram of a material. A reducer's is negative, and its mean over all its doses.
pub fn index(material: &Material, wetness: Wetness) -> f64 {
    material.water_demand.unwrap_or_else(|| match &material.properties {
        Properties::Aggregate(aggregate) => {
            let shape = if aggregate.shape == Shape::Crushed { CRUSHED } else { 1.0 };
            grading_index(&aggregate.grading, wetness) * shape * USUAL_AGGREGATE_DENSITY
                / material.density
        }
        &Properties::Reducer { max_dose, water_reduction, .. } => {
            reducer_index(max_dose, water_reduction)
        }
        _ if material.kind.is_powder() => powder_index(wetness),
        _ => 0.0,
    })
}
