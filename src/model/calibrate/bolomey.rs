//! Fits Bolomey's coefficients to a plant's results at 28 days.

use crate::concrete::MATURE_AGE;
use crate::concrete::bolomey::{BRANCH, Bolomey, equivalent_cement};
use crate::concrete::{Ingredient, Shape, Specimen, TestResult, convert};
use crate::statistics::mean;
use crate::units::rounded;

const FEWEST_RESULTS: usize = 3;
/// For one branch, the mean of both is worth this many results.
const WORTH_OF_BOTH: f64 = 3.0;

/// Scales each typical coefficient by its own branch's results, shrunk towards those of both.
pub fn fit(results: &[TestResult], specimen: Specimen, cement_class: f64) -> Option<Bolomey> {
    let typical = Bolomey::typical(cement_class, Shape::Rounded);
    let (mut lean, mut rich) = (Vec::new(), Vec::new());
    for result in results.iter().filter(|result| result.age == MATURE_AGE) {
        let ratio = equivalent_cement(&result.mix) / result.mix[Ingredient::Water];
        let miss =
            (convert(result.strength, specimen, Specimen::Cube) / typical.strength(ratio)).ln();
        if ratio >= BRANCH {
            rich.push(miss);
        } else if ratio >= 1.0 {
            lean.push(miss);
        }
    }
    let both = mean(lean.iter().chain(&rich).copied());
    let factor = |misses: &[f64]| {
        let sum = misses.iter().sum::<f64>() + WORTH_OF_BOTH * both;
        (sum / (misses.len() as f64 + WORTH_OF_BOTH)).exp()
    };
    (lean.len() + rich.len() >= FEWEST_RESULTS).then(|| Bolomey {
        a1: rounded(typical.a1 * factor(&lean), 2),
        a2: rounded(typical.a2 * factor(&rich), 2),
    })
}
