//! The alternatives to a new model, on the rows that it was tested on.

use serde::Serialize;

use super::Training;
use crate::concrete::{Ingredient, Specimen, TestResult};
use crate::model::Model;
use crate::model::calibrate::usable_of;
use crate::model::held_out::Tested;
use crate::model::specimen::is_builtin_data;

const CALIBRATED: &str = "built-in, calibrated";
/// This many results are looked up in the built-in model's data.
const LOOKED_UP: usize = 200;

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

pub fn on(results: &[TestResult], specimen: Option<Specimen>) -> Vec<Rival> {
    let rival = |name: &str, model: Model| {
        let predictions =
            Vec::from_iter(results.iter().map(|each| model.strength_on(each, specimen)));
        let tested = Tested { results, predictions: &predictions };
        // A classical formula knows no other age.
        let rmse = model.is_network().then(|| tested.rmse());
        Rival { model: name.to_owned(), rmse_28: tested.rmse_28(), rmse }
    };
    let mut rivals = vec![rival("Bolomey", Model::bolomey())];
    if results.iter().any(|result| result.mix.total(&Ingredient::AGGREGATES) == 0.0) {
        return rivals;
    }
    let first = &results[..results.len().min(LOOKED_UP)];
    if 2 * first.iter().filter(|result| is_builtin_data(result)).count() > first.len() {
        rivals.push(rival("built-in, which was fitted to these rows", Model::builtin()));
    } else {
        rivals.push(rival("built-in", Model::builtin()));
        rivals.extend(calibrated(results, specimen));
    }
    rivals
}

/// Whether the calibrated built-in model errs no more than `rmse_28`.
pub fn calibration_reaches(rivals: &[Rival], rmse_28: f64) -> bool {
    let calibrated = rivals.iter().find(|rival| rival.model == CALIBRATED);
    calibrated.and_then(|rival| rival.rmse_28).is_some_and(|theirs| theirs <= rmse_28)
}

fn calibrated(results: &[TestResult], specimen: Option<Specimen>) -> Option<Rival> {
    let table = usable_of(results, specimen);
    let model = Model::builtin().calibrate(table, &Training::default()).ok()?.model;
    let rmse_28 = model.file().error.as_ref()?.rmse_28;
    Some(Rival { model: CALIBRATED.to_owned(), rmse_28, rmse: None })
}
