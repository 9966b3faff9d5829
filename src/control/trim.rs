//! How much cement a change of strength is worth, and how much strength a mix has to spare.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::conformity::Requirement;
use crate::concrete::Ingredient::Water;
use crate::record::TestedMix;
use crate::statistics::{mean, std_dev};

/// Only this share of a correction is made, so that the level does not swing (CEN/TR 16369).
pub const DAMPING: f64 = 0.75;
/// kg/m³ of cement for a megapascal, where the masses are not known.
const USUAL_KG_PER_MPA: f64 = 5.5;
const FEWEST_RESULTS: usize = 15;
/// MPa. A plant's scatter is not counted on to stay below this.
const LEAST_STD_DEV: f64 = 3.0;

/// A mix's results at their present level, against what its standard asks of them. In MPa.
#[derive(Clone, Copy, Debug)]
pub struct Level {
    pub results: usize,
    pub mean: f64,
    pub target: f64,
    /// Of the mean's lower 95 % bound over the target.
    pub surplus: f64,
}

/// By Bolomey's f = A (c/w − 0.5), a megapascal takes (c − w/2) / f of cement.
pub fn kg_per_mpa(recipe: Option<&TestedMix>, strength: f64) -> f64 {
    recipe.map_or(USUAL_KG_PER_MPA, |TestedMix { mix, .. }| {
        ((mix.rough_binder() - 0.5 * mix[Water]) / strength).clamp(2.0, 12.0)
    })
}

impl Level {
    /// `present` has the results since the mean last changed, `foretold` the forecasts of the samples
    /// that are still curing.
    pub fn new(of: &Requirement<'_>, present: &[f64], foretold: &[f64]) -> Option<Self> {
        let results = Some(present.len()).filter(|&count| count >= FEWEST_RESULTS)?;
        let scatter = std_dev(present)?.max(LEAST_STD_DEV);
        // Early results show a fall three weeks sooner. They count where they lie over a standard error lower.
        let coming = (!foretold.is_empty())
            .then(|| mean(foretold) + scatter / (foretold.len() as f64).sqrt());
        let mean = mean(present);
        let level = coming.map_or(mean, |coming| mean.min(coming));
        let target = of.standard.target().mean(of.class, Some(scatter), of.specimen);
        let t = StudentsT::new(0.0, 1.0, results as f64 - 1.0).ok()?.inverse_cdf(0.95);
        Some(Self {
            results,
            mean,
            target,
            surplus: level - t * scatter / (results as f64).sqrt() - target,
        })
    }
}
