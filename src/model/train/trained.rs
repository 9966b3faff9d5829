//! Training from end to end, and how the new model compares.

use rand::SeedableRng;
use serde::Serialize;

use super::refinement::{FOLDS, Miss, refine};
use super::rivals::{self, Rival};
use crate::concrete::{Specimen, TestResult, USUAL_CEMENT_CLASS};
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::model::calibrate::{LayerFit, Method, Training, fit_layer, usable_of};
use crate::model::file::{ModelFile, Provenance, Record};
use crate::model::formula::Formula;
use crate::model::formula::curve::MOST_EFFECTIVE;
use crate::model::fresh::Batches;
use crate::model::fresh::air::MeasuredAir;
use crate::model::held_out::{Progress, Random, Tested, stopped};
use crate::model::loaded::Model;
use crate::model::papers::{self, Procedure};
use crate::model::strength::{Coordinate, PlantLayer, features};
use crate::record::Usable;
use crate::statistics::root_mean_square;
use crate::units::rounded;

const FEWEST_RESULTS: usize = 30;
const FEWEST_MIXES: usize = 5;
/// The share of the calibrated model's fall of strength with water that a refinement may take back.
const MOST_GIVEN_BACK: f64 = 0.6;
/// A paper's free network has a less sure shape than the built-in curve, by this factor.
const WIDER_PRIORS: f64 = 1.5;
/// An optimiser seeks out a network's mistakes, so its recipes err by more than mixes left out do.
const SOUGHT_OUT: f64 = 1.25;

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
    train_while(table, training, &|share| {
        progress(share);
        Some(())
    })
}

/// As [`train`], for as long as `progress` allows.
pub fn train_while(table: Usable, training: &Training, progress: Progress<'_>) -> Result<Trained> {
    training.validate()?;
    let mut random = Random::seed_from_u64(training.seed);
    let trained = match training.method {
        Method::Monotone => refined(&table, training, &mut random, progress),
        _ => by_a_paper(&table, training, &mut random, progress),
    };
    let trained = trained.map_err(|error| error.in_file(&table.source))?;
    Ok(Trained { table, ..trained })
}

fn refined(
    table: &Usable,
    training: &Training,
    random: &mut Random,
    progress: Progress<'_>,
) -> Result<Trained> {
    let mut recipes = Vec::from_iter(table.details.iter().map(|detail| detail.mix));
    recipes.sort_unstable();
    recipes.dedup();
    ensure!(
        table.results.len() >= FEWEST_RESULTS && recipes.len() >= FEWEST_MIXES,
        "results",
        "training needs {FEWEST_RESULTS} results of {FEWEST_MIXES} different mixes, and there are {} of {}; use `calibrate` instead",
        table.results.len(),
        recipes.len()
    );
    let (calibrated, fit) = Model::builtin().calibrate_with_fit(table, training)?;
    let (base, mut fit) = (calibrated.model, fit.expect("the table has strengths"));
    let misses = misses_of(&base, &fit, &recipes);
    let refinement = refine(&misses, recipes.len(), slack(&base, &fit.layer), random, progress)
        .ok_or_else(stopped)?;

    let (mut held_out, mut folds) = (vec![0.0; table.results.len()], vec![0; table.results.len()]);
    for ((each, miss), added) in fit.groups.iter().zip(&misses).zip(&refinement.held_out) {
        for &index in &each.group.members {
            (held_out[index], folds[index]) =
                (each.held_out * added.exp(), refinement.folds[miss.recipe]);
        }
    }
    let validation = format!("{}-fold cross-validation by mix", FOLDS.min(recipes.len()));
    let mut file = ModelFile {
        error: Some(Tested { results: &table.results, predictions: &held_out }.error(validation)),
        records: Record::sample(&table.results, &held_out),
        losses: refinement.losses.iter().map(|&loss| rounded(loss, 6)).collect(),
        ..base.file().clone()
    };
    let calibrate_instead = refinement.net.is_none();
    if let (Formula::Curve(curve), Some(net)) = (&mut file.formula, refinement.net) {
        curve.refinement = Some(net);
        file.domain.widen(&table.results);
        // Away from the plant's mixes the error is the calibrated model's, so only half of the gain is counted on.
        let before = root_mean_square(misses.iter().map(|miss| miss.held_out));
        let after = root_mean_square(
            misses.iter().zip(&refinement.held_out).map(|(miss, added)| miss.held_out - added),
        );
        fit.layer.residual *=
            after.zip(before).map_or(1.0, |(after, before)| (after / before).sqrt());
        file.provenance.method +=
            &format!(", and a network for the plant's own results; seed {}", training.seed);
    }
    file.provenance.credit = training
        .credit
        .iter()
        .chain(&file.provenance.credit)
        .cloned()
        .reduce(|own, other| format!("{own}. {other}"));
    fit.remember(&Model::new(file.clone()));
    file.layer = Some(fit.layer);
    file.validate()?;
    let rivals = rivals::on(&table.results, table.specimen, base.file().error.as_ref());
    Ok(Trained { calibrate_instead, folds, ..Trained::new(file, table, rivals, held_out) })
}

/// `recipes` are the table's mixes that have strengths, in order.
fn misses_of(model: &Model, fit: &LayerFit, recipes: &[usize]) -> Vec<Miss> {
    Vec::from_iter(fit.groups.iter().map(|each| {
        let group = &each.group;
        let fitted = model
            .estimate_in(
                &fit.recipes[group.mix].as_batched(&group.masses),
                group.age,
                group.circumstances,
            )
            .mean;
        Miss {
            recipe: recipes.partition_point(|&other| other < group.mix),
            mix: group.masses,
            age: group.age,
            // A mix tested n times weighs between once and n times, and a strong one's misses are more megapascals.
            weight: group.effective_size.sqrt() * fitted,
            fitted: (group.mean / fitted).ln(),
            held_out: (group.mean / each.held_out).ln(),
        }
    }))
}

/// The most by which a refinement may rise for a unit of water over binder, so that strength still falls.
fn slack(model: &Model, layer: &PlantLayer) -> f64 {
    let [youngest, oldest] = model.file().domain.age;
    let falls = [youngest, crate::concrete::MATURE_AGE, oldest].map(|age| {
        let own = model.formula().curve().map_or(0.0, |curve| curve.least_fall(age));
        own - layer.beliefs.expect(&features(&[(Coordinate::Water, 1.0)], age))
    });
    MOST_GIVEN_BACK * falls.into_iter().fold(f64::INFINITY, f64::min) / MOST_EFFECTIVE
}

fn by_a_paper(
    table: &Usable,
    training: &Training,
    random: &mut Random,
    progress: Progress<'_>,
) -> Result<Trained> {
    // However its batches were weighed, a recipe is one mix, and stays on one side of each split.
    let results = table.results.iter().zip(&table.details);
    let results = Vec::from_iter(
        results.map(|(result, detail)| TestResult { mix: table.mixes[detail.mix].mix, ..*result }),
    );
    let (fit, procedure) = papers::run(&results, training.method, random, progress)?;
    let tested = Tested { results: &fit.tested, predictions: &fit.held_out };
    let provenance = Provenance {
        data: format!("{} ({} results)", training.describe(table), table.results.len()),
        method: format!("{}; seed {}", fit.method, training.seed),
        credit: training.credit.clone(),
        warning: fit.warning,
    };
    let specimen = table.specimen.unwrap_or(Specimen::Cube);
    let mut file = ModelFile {
        fresh: Batches::of(table),
        air: MeasuredAir::of(table),
        specimen_unstated: table.specimen.is_none(),
        cement_class: training.class_of(table).unwrap_or(USUAL_CEMENT_CLASS),
        error: Some(tested.error(fit.validation)),
        losses: fit.losses.iter().map(|&loss| rounded(loss, 6)).collect(),
        records: Record::sample(&fit.tested, &fit.held_out),
        ..ModelFile::new(
            &training.name,
            provenance,
            specimen,
            fit.domain,
            Formula::Network(fit.net),
        )
    };
    let unusable = |error: Error| error.because("these results give no usable model");
    file.validate().map_err(unusable)?;
    let layer = tested.residual().map(|residual| uncertainty(&file, table, training, residual));
    file.layer = layer.transpose().map_err(unusable)?;

    let calibrated = Model::builtin()
        .calibrate(usable_of(&fit.tested, table.specimen), &Training::default())
        .ok();
    let theirs = calibrated.as_ref().and_then(|each| each.model.file().error.as_ref());
    let trained =
        Trained::new(file, table, rivals::on(&fit.tested, table.specimen, theirs), fit.held_out);
    let errors = theirs.and_then(|error| error.rmse_28).zip(trained.rmse_28);
    Ok(Trained {
        calibrate_instead: errors.is_some_and(|(theirs, own)| theirs <= own),
        procedure: Some(procedure),
        ..trained
    })
}

/// The layer of a paper's network, which is to predict what its procedure gave. It holds the error on
/// mixes left out, and grows away from the mixes in the table.
fn uncertainty(
    file: &ModelFile,
    table: &Usable,
    training: &Training,
    residual: f64,
) -> Result<PlantLayer> {
    let usual = Model::usual_layer();
    let unfitted = PlantLayer {
        priors: usual.priors.widened(WIDER_PRIORS),
        residual: SOUGHT_OUT * residual,
        ..usual
    };
    let base = Model::new(ModelFile { layer: Some(unfitted.clone()), ..file.clone() });
    let fit = fit_layer(&base, table, training.cement_class, unfitted.residual);
    let mut layer = fit.map_err(|cause| Error::new(ErrorKind::Invalid, cause))?.layer;
    layer.keep_only_uncertainty(&unfitted);
    layer.validate().map(|()| layer)
}

impl Trained {
    fn new(file: ModelFile, table: &Usable, rivals: Vec<Rival>, held_out: Vec<f64>) -> Self {
        let error = file.error.clone().expect("a trained model has its error");
        Self {
            model: Model::new(file),
            results: table.results.len(),
            validation: error.method,
            rmse_28: error.rmse_28,
            rmse: error.rmse,
            rivals,
            calibrate_instead: false,
            procedure: None,
            table: Usable::default(),
            folds: Vec::new(),
            held_out,
        }
    }
}
