//! Training a strength model.

mod cross_validation;
mod fit;
pub(crate) mod folds;
mod monotone;
mod options;
mod rivals;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::Serialize;

pub use options::{Method, Training};
pub use rivals::Rival;

use super::Model;
use super::air::MeasuredAir;
use super::calibrate::teach;
use super::domain::Domain;
use super::file::{Formula, ModelFile, Provenance, Record};
use super::held_out::Tested;
use super::layer::PlantLayer;
use super::net::Net;
use super::papers::{self, Procedure};
use super::specimen::known_specimen;
use super::water::Slump;
use crate::concrete::{Specimen, TestResult, USUAL_CEMENT_CLASS};
use crate::error::{Error, ErrorKind, Result};
use crate::record::{Detail, Usable};
use crate::units::rounded;

/// A free network's shape is less sure than the built-in curve's, by this factor.
const WIDER_PRIORS: f64 = 1.5;
/// An optimiser seeks out a network's mistakes, so its recipes err by more than mixes left out do.
const SOUGHT_OUT: f64 = 1.25;

pub type Random = Xoshiro256PlusPlus;
/// Told the share of the whole work that has just been finished.
pub type Progress<'a> = &'a (dyn Fn(f64) + Sync);

/// A network with its predictions for results that it was not fitted to.
pub struct Fit {
    pub net: Net,
    pub losses: Vec<f64>,
    pub domain: Domain,
    pub tested: Vec<TestResult>,
    pub held_out: Vec<f64>,
    pub folds: Vec<usize>,
    pub method: String,
    pub validation: String,
    pub warning: Option<String>,
}

/// A new model, and how it compares.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Trained {
    /// The model.
    #[serde(skip)]
    pub model: Model,
    /// How many results there were.
    pub results: usize,
    /// How its error was measured.
    pub validation: String,
    /// Its held-out RMSE in MPa at 28 days.
    pub rmse_28: Option<f64>,
    /// The same over all ages.
    pub rmse: f64,
    /// The alternatives, on the same rows.
    pub rivals: Vec<Rival>,
    /// Whether calibrating the built-in model would serve as well or better.
    pub calibrate_instead: bool,
    /// What a paper's procedure found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub procedure: Option<Procedure>,
    /// How the table was read.
    pub table: Usable,
    /// For the monotone network, the fold that held out each result.
    pub folds: Vec<usize>,
    /// The prediction for each held-out result.
    pub held_out: Vec<f64>,
}

/// Trains a strength model on a table's results. `progress` is told the share of the work that each
/// finished piece makes up.
///
/// # Errors
/// There are fewer than 30 results or 5 different mixes, or for the papers' procedures fewer than
/// 50 results at 28 days.
pub fn train(
    table: Usable,
    training: &Training,
    progress: &(dyn Fn(f64) + Sync),
) -> Result<Trained> {
    training.validate()?;
    // However its batches were weighed, a recipe is one mix, and stays on one side of each split.
    let of_recipe = |(result, detail): (&TestResult, &Detail)| TestResult {
        mix: table.mixes[detail.mix].mix,
        ..*result
    };
    let results = Vec::from_iter(table.results.iter().zip(&table.details).map(of_recipe));
    let (fit, procedure) =
        run(&results, training, progress).map_err(|error| error.in_file(&table.source))?;
    let specimen = known_specimen(&table);
    let tested = Tested { results: &fit.tested, predictions: &fit.held_out };
    let (error, leftover) = (tested.error(fit.validation.clone()), tested.leftover());
    let provenance = Provenance {
        data: format!("{} ({} results)", training.describe(&table), table.results.len()),
        method: format!("{}; seed {}", fit.method, training.seed),
        credit: training.credit.clone(),
        warning: fit.warning,
    };
    let (scale, formula) = (specimen.unwrap_or(Specimen::Cube), Formula::Network(fit.net));
    let mut file = ModelFile {
        slumps: Slump::sample(&table),
        air: MeasuredAir::of(&table),
        specimen_unstated: specimen.is_none(),
        cement_class: training.class_of(&table).unwrap_or(USUAL_CEMENT_CLASS),
        error: Some(error.clone()),
        losses: fit.losses.iter().map(|&loss| rounded(loss, 6)).collect(),
        records: Record::sample(&fit.tested, &fit.held_out),
        ..ModelFile::new(&training.name, provenance, scale, fit.domain, formula)
    };
    let unusable =
        |error: Error| error.because("these results give no usable model").in_file(&table.source);
    file.validate().map_err(unusable)?;
    file.layer = leftover
        .map(|leftover| doubt(&file, &table, training, leftover))
        .transpose()
        .map_err(unusable)?;
    let rivals = rivals::on(&fit.tested, specimen);
    Ok(Trained {
        model: Model::new(file),
        results: table.results.len(),
        validation: fit.validation,
        rmse_28: error.rmse_28,
        rmse: error.rmse,
        calibrate_instead: error
            .rmse_28
            .is_some_and(|own| rivals::calibration_reaches(&rivals, own)),
        rivals,
        procedure,
        table,
        folds: fit.folds,
        held_out: fit.held_out,
    })
}

/// The layer of a new network. It holds the error on mixes left out, grows away from the mixes in
/// the table, and tells its named cements apart.
fn doubt(
    file: &ModelFile,
    table: &Usable,
    training: &Training,
    leftover: f64,
) -> Result<PlantLayer> {
    let usual = PlantLayer::usual();
    let untaught = PlantLayer {
        priors: usual.priors.widened(WIDER_PRIORS),
        leftover: SOUGHT_OUT * leftover,
        ..usual
    };
    let base = Model::new(ModelFile { layer: Some(untaught.clone()), ..file.clone() });
    let lesson = teach(&base, table, training.cement_class, untaught.leftover);
    let mut layer = lesson.map_err(|cause| Error::new(ErrorKind::Invalid, cause))?.layer;
    // A paper's network is to predict what its procedure gave.
    if training.method != Method::Monotone {
        layer.keep_only_doubt(&untaught);
    }
    layer.validate().map(|()| layer)
}

fn run(
    results: &[TestResult],
    training: &Training,
    progress: Progress<'_>,
) -> Result<(Fit, Option<Procedure>)> {
    let mut random = Random::seed_from_u64(training.seed);
    if training.method == Method::Monotone {
        return Ok((cross_validation::run(results, &mut random, progress)?, None));
    }
    let (fit, procedure) = papers::run(results, training.method, &mut random, progress)?;
    Ok((fit, Some(procedure)))
}
