//! The alternatives to a new model, on the rows that it was tested on.

use serde::Serialize;

use crate::concrete::{Ingredient, Specimen, TestResult};
use crate::model::file::HeldOutError;
use crate::model::held_out::Tested;
use crate::model::loaded::Model;

/// One model's RMSE in MPa on the rows that the new one was tested on.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Rival {
    /// Which model.
    pub model: String,
    /// At 28 days.
    pub rmse_28: Option<f64>,
    /// Over all ages.
    pub rmse: Option<f64>,
}

/// `calibrated` is the error of the built-in model once it is calibrated on them.
pub fn on(
    results: &[TestResult],
    specimen: Option<Specimen>,
    calibrated: Option<&HeldOutError>,
) -> Vec<Rival> {
    let rival = |name: &str, model: Model| {
        let predictions =
            Vec::from_iter(results.iter().map(|each| model.strength_on(each, specimen)));
        let tested = Tested { results, predictions: &predictions };
        let rmse = (!model.formula().is_classical()).then(|| tested.rmse());
        Rival { model: name.to_owned(), rmse_28: tested.rmse_28(), rmse }
    };
    let has_aggregate =
        results.iter().all(|result| result.mix.total(&Ingredient::AGGREGATES) > 0.0);
    let calibrated = calibrated.map(|error| Rival {
        model: "built-in, calibrated".to_owned(),
        rmse_28: error.rmse_28,
        rmse: Some(error.rmse),
    });
    let builtin = has_aggregate.then(|| rival("built-in", Model::builtin()));
    [rival("Bolomey", Model::bolomey())].into_iter().chain(builtin).chain(calibrated).collect()
}
