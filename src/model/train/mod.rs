//! Training a strength model, and comparing it with the alternatives on the same rows.

mod cross_validation;
mod fit;
pub(crate) mod folds;
mod monotone;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::Serialize;

use super::Model;
use super::domain::Domain;
use super::file::{FORMAT, Formula, HeldOutError, ModelFile, Provenance, Record, Spread};
use super::net::Net;
use super::papers::{self, Procedure};
use super::strength::MATURE_AGE;
use crate::concrete::{Ingredient, Specimen, TestResult};
use crate::error::{Error, Result, ensure, ensure_at_most};
use crate::lab::Usable;
use crate::text::named;
use crate::units::rounded;

pub type Random = Xoshiro256PlusPlus;
/// Told the share of the whole work that has just been finished.
pub type Progress<'a> = &'a (dyn Fn(f64) + Sync);

const MOST_RESULTS: usize = 1_000_000;
/// A model file keeps at most this many results, evenly spread through the data.
const MOST_RECORDS: usize = 2000;
/// The scatter in MPa that casting and testing usually give.
const LABORATORY_SCATTER: f64 = 4.0;
const FEWEST_FOR_A_SPREAD: usize = 5;

named! {
    /// How to train.
    Method, "method" {
        /// Our monotone network, cross-validated by mix.
        Monotone = "monotone",
        /// The 2019 paper's procedure.
        Paper2019 = "2019" | "ziolkowski-2019",
        /// The 2023 paper's network of one hidden layer.
        Mlm1 = "mlm1",
        /// Of two.
        Mlm2 = "mlm2",
        /// Of three.
        Mlm3 = "mlm3",
        /// Of four.
        Mlm4 = "mlm4",
        /// Of five.
        Mlm5 = "mlm5",
        /// The 2023 paper's study of all five depths.
        Paper2023 = "2023" | "depth-study",
    }
}

impl Method {
    /// The numbers of hidden layers that the 2023 paper's procedure is to try.
    pub(crate) fn depths(self) -> Option<std::ops::RangeInclusive<usize>> {
        let layers =
            (self as usize).checked_sub(Self::Paper2019 as usize).filter(|&layers| layers > 0)?;
        Some(if self == Self::Paper2023 { 1..=5 } else { layers..=layers })
    }
}

/// What to train or calibrate, and how to describe it.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(deny_unknown_fields, default)]
#[non_exhaustive]
pub struct Training {
    /// The model's name.
    pub name: String,
    /// Where the results come from. The default is the table's name.
    pub data: Option<String>,
    /// Who must be credited for them.
    pub credit: Option<String>,
    /// The strength class of the cement in the results.
    pub cement_class: f64,
    /// How to train.
    pub method: Method,
    /// The same results and seed give the same model.
    pub seed: u64,
}

impl Default for Training {
    fn default() -> Self {
        Self {
            name: "plant".to_owned(),
            data: None,
            credit: None,
            cement_class: 42.5,
            method: Method::Monotone,
            seed: 1,
        }
    }
}

impl Training {
    pub(crate) fn describe(&self, table: &Usable) -> String {
        self.data.clone().unwrap_or_else(|| table.source.clone())
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let class = self.cement_class;
        ensure!(
            [32.5, 42.5, 52.5].contains(&class),
            "cement_class",
            "expected 32.5, 42.5 or 52.5, found {class}"
        );
        Ok(())
    }
}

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
    let mut random = Random::seed_from_u64(training.seed);
    let fitted =
        ensure_at_most("results", table.results.len(), MOST_RESULTS).and_then(|()| match training
            .method
        {
            Method::Monotone => {
                Ok((cross_validation::run(&table.results, &mut random, progress)?, None))
            }
            paper => papers::run(&table.results, paper, &mut random, progress)
                .map(|(fit, procedure)| (fit, Some(procedure))),
        });
    let (fit, procedure) = fitted.map_err(|error: Error| error.in_file(&table.source))?;

    let specimen = table.specimen.unwrap_or(Specimen::Cylinder);
    let error = held_out_error(&fit.tested, &fit.held_out, fit.validation.clone());
    let rivals = rivals(&fit.tested, specimen);
    let calibrated = rivals.iter().find(|rival| rival.model == CALIBRATED);
    let warnings: Vec<String> =
        fit.warning.into_iter().chain(specimen_warning(&table, specimen)).collect();
    let file = ModelFile {
        format: FORMAT.to_owned(),
        name: training.name.clone(),
        provenance: Provenance {
            data: format!("{} ({} results)", training.describe(&table), table.results.len()),
            method: format!("{}; seed {}", fit.method, training.seed),
            credit: training.credit.clone(),
            warning: (!warnings.is_empty()).then(|| warnings.join(" ")),
        },
        specimen,
        cement_class: training.cement_class,
        error: Some(error.clone()),
        calibration: None,
        coefficients: None,
        domain: fit.domain,
        formula: Formula::Network(fit.net),
        losses: fit.losses.iter().map(|&loss| rounded(loss, 6)).collect(),
        records: records(&fit.tested, &fit.held_out),
    };
    file.validate().map_err(|error| {
        error.because("these results give no usable model").in_file(&table.source)
    })?;
    Ok(Trained {
        model: Model::new(file),
        results: table.results.len(),
        validation: fit.validation,
        rmse_28: error.rmse_28,
        rmse: error.rmse,
        calibrate_instead: calibrated
            .and_then(|rival| rival.rmse_28.zip(error.rmse_28))
            .is_some_and(|(theirs, ours)| theirs <= ours),
        rivals,
        procedure,
        table,
        folds: fit.folds,
        held_out: fit.held_out,
    })
}

const CALIBRATED: &str = "built-in, calibrated";

fn rivals(tested: &[TestResult], specimen: Specimen) -> Vec<Rival> {
    let builtin = Model::builtin();
    let rival = |name: &str, model: &Model| {
        let predictions: Vec<f64> =
            tested.iter().map(|result| model.strength_on(result, specimen)).collect();
        let error = held_out_error(tested, &predictions, String::new());
        Rival {
            model: name.to_owned(),
            rmse_28: error.rmse_28,
            rmse: model.is_network().then_some(error.rmse),
        }
    };
    let mut rivals = vec![rival("Bolomey", &Model::bolomey())];
    if tested.iter().any(|result| result.mix.total(&Ingredient::AGGREGATES) == 0.0) {
        return rivals;
    }
    // The built-in model's error on its own data would say nothing.
    let own = &builtin.file().records;
    let is_own = |result: &&TestResult| {
        own.iter().map(Record::result).any(|own| {
            own.age == result.age
                && (own.strength - result.strength).abs() < 0.05
                && own.mix.distance(&result.mix) < 0.2
        })
    };
    if 2 * tested.iter().take(200).filter(is_own).count() > tested.len().min(200) {
        rivals.push(rival("built-in, which was fitted to these rows", &builtin));
        return rivals;
    }
    rivals.push(rival("built-in", &builtin));
    let table = Usable { results: tested.to_vec(), specimen: Some(specimen), ..Usable::default() };
    rivals.extend(builtin.calibrate(table, &Training::default(), None).ok().map(|calibrated| {
        let rmse_28 = calibrated.model.file().error.as_ref().and_then(|error| error.rmse_28);
        let scale = crate::concrete::convert(40.0, builtin.specimen(), specimen) / 40.0;
        Rival {
            model: CALIBRATED.to_owned(),
            rmse_28: rmse_28.map(|rmse| rounded(rmse * scale, 2)),
            rmse: None,
        }
    }));
    rivals
}

/// Cubes taken for cylinders would overrate every mix by a fifth, so a guess is shown with each design.
pub fn specimen_warning(table: &Usable, assumed: Specimen) -> Option<String> {
    let other = if assumed == Specimen::Cube { Specimen::Cylinder } else { Specimen::Cube };
    table.specimen.is_none().then(|| {
        format!("The model's results did not state their specimen and were taken as {assumed}s. Fit it again with --specimen {assumed} to confirm that, or with --specimen {other}.")
    })
}

pub fn records(results: &[TestResult], predictions: &[f64]) -> Vec<Record> {
    let kept = results.iter().zip(predictions).step_by(results.len().div_ceil(MOST_RECORDS).max(1));
    kept.map(|(result, &predicted)| {
        Record(result.mix, result.age, result.strength, rounded(predicted, 2))
    })
    .collect()
}

pub fn root_mean_square(values: impl Iterator<Item = f64>) -> Option<f64> {
    Some(super::evaluate::mean(values.map(|value| value * value)).sqrt())
        .filter(|root| !root.is_nan())
}

fn held_out_error(results: &[TestResult], predictions: &[f64], method: String) -> HeldOutError {
    let pairs = |ages: fn(f64) -> bool| {
        let chosen = results.iter().zip(predictions).filter(move |(result, _)| ages(result.age));
        chosen.map(|(result, &predicted)| (result.strength, predicted))
    };
    let rmse =
        |ages| root_mean_square(pairs(ages).map(|(measured, predicted)| measured - predicted));
    let spread = |ages| {
        let relative = |(measured, predicted): (f64, f64)| {
            (measured - predicted) / predicted.max(0.25 * measured)
        };
        let total = root_mean_square(pairs(ages).map(relative))
            .filter(|_| pairs(ages).count() >= FEWEST_FOR_A_SPREAD)?;
        let own = own_share(total, root_mean_square(pairs(ages).map(|(measured, _)| measured))?);
        Some(Spread { total: rounded(total, 3), own: rounded(own, 2).min(rounded(total, 3)) })
    };
    // Designs are for 28 days, and later results would flatter the error there.
    let mature = spread(|age| age == MATURE_AGE)
        .or_else(|| spread(|age| age >= MATURE_AGE))
        .or_else(|| spread(|_| true));
    let rmse_28 = rmse(|age| age == MATURE_AGE).map(|rmse| rounded(rmse, 2));
    HeldOutError {
        method,
        rmse_28,
        rmse: rounded(rmse(|_| true).unwrap_or(0.0), 2),
        mature,
        early: spread(|age| age < MATURE_AGE),
    }
}

/// What is left of a relative error at some strength without the scatter of testing: at least half.
pub fn own_share(total: f64, strength: f64) -> f64 {
    (total * total - (LABORATORY_SCATTER / strength).powi(2)).max(total * total / 4.0).sqrt()
}
