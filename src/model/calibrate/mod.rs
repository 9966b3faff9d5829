//! Adapts a model to a few local results.

mod bolomey;
mod line;

use serde::Serialize;

use super::Model;
use super::file::{Calibration, HeldOutError, ModelFile, Record, Spread};
use super::held_out::{Tested, own_share};
use super::specimen::known_specimen;
use super::statistics::{mean, root_mean_square};
use super::train::Training;
use super::train::folds::group_by_mix;
use super::water::Slump;
use crate::concrete::MATURE_AGE;
use crate::concrete::bolomey::Bolomey;
use crate::concrete::{Specimen, TestResult, convert};
use crate::error::{Error, ErrorKind, Result};
use crate::lab::Usable;
use crate::units::rounded;
use line::{Line, PRIOR_WORTH, Point};

const FEWEST_RESULTS: usize = 3;
/// Materials do not make results this many times stronger or weaker than the model's.
const LARGEST_RATIO: f64 = 3.5;
/// The relative error taken at ages for which there are no results.
const UNTESTED_ERROR: f64 = 0.3;

/// A calibrated model, and what calibration changed.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Calibrated {
    /// The model.
    #[serde(skip)]
    pub model: Model,
    /// How many results were fitted.
    pub results: usize,
    /// Of how many different mixes.
    pub mixes: usize,
    /// The factor on strength in the middle of the results.
    pub level: f64,
    /// The power on strength about that middle.
    pub slope: f64,
    /// The RMSE in MPa before calibration.
    pub rmse_before: f64,
    /// The RMSE in MPa after it, with each mix left out of its own fit.
    pub rmse: f64,
    /// The relative deviation to expect of new results, before calibration.
    pub relative_error_before: Option<f64>,
    /// The same after it.
    pub relative_error: f64,
    /// The factor on the water demand of typical materials, from measured slumps.
    pub water_demand: Option<f64>,
    /// Bolomey's coefficients for 150 mm cubes, from the results at 28 days.
    pub bolomey: Option<Bolomey>,
    /// How the table was read.
    pub table: Usable,
}

/// A line through results, all on the scale of the model that it corrects.
struct Correction {
    results: Vec<TestResult>,
    mixes: usize,
    line: Line,
    /// The prediction for each result before the correction, and with its mix left out of it.
    before: Vec<f64>,
    held_out: Vec<f64>,
}

impl Model {
    /// Adapts the model's level and slope to a table's results, replacing any earlier calibration.
    /// The name, the data's description and the cement's class come from `training`. Measured slumps
    /// are kept, and correct the water demand of each design.
    ///
    /// # Errors
    /// There are fewer than three results, or the model predicts no strength for them.
    pub fn calibrate(&self, mut table: Usable, training: &Training) -> Result<Calibrated> {
        training.validate()?;
        let cement_class = training.class_of(&table).unwrap_or(self.file().cement_class);
        let base = Self::new(ModelFile { calibration: None, cement_class, ..self.file().clone() });
        // Only a stated specimen is converted: a table that is silent keeps its scale.
        let specimen =
            table.specimen.or(known_specimen(&table).filter(|&known| known == base.specimen()));
        let on_base_scale = |result: &TestResult| TestResult {
            strength: convert(
                result.strength,
                specimen.unwrap_or(base.specimen()),
                base.specimen(),
            ),
            ..*result
        };
        let all: Vec<TestResult> = table.results.iter().map(on_base_scale).collect();
        let fit = Correction::fit(&base, results_to_fit(&all))
            .map_err(|cause| Error::new(ErrorKind::Invalid, cause).in_file(&table.source))?;
        let error = fit.error(&base, &all);
        let calibration = Calibration {
            data: training.describe(&table),
            results: fit.results.len(),
            mixes: fit.mixes,
            pivot: fit.line.centre.exp(),
            level: fit.line.level.exp(),
            slope: 1.0 + fit.line.slope,
            slope_error: fit.line.slope_error,
            slumps: Slump::sample(&table),
            bolomey: bolomey::fit(&table.results, specimen.unwrap_or(Specimen::Cube), cement_class),
            specimen_unstated: specimen.is_none(),
        };
        let file = ModelFile {
            name: training.name.clone(),
            error: Some(error.clone()),
            calibration: Some(calibration.clone()),
            records: Record::sample(&fit.results, &fit.held_out),
            ..base.file().clone()
        };
        file.validate().map_err(|error| {
            error
                .because("the results are too far from the model to calibrate it")
                .in_file(&table.source)
        })?;
        table.notes.extend(fit.notes(&base, all.len()));
        let spread_before = self.file().error.as_ref().and_then(|error| error.mature);
        let model = Self::new(file);
        Ok(Calibrated {
            results: calibration.results,
            mixes: calibration.mixes,
            level: calibration.level,
            slope: calibration.slope,
            rmse_before: Tested { results: &fit.results, predictions: &fit.before }.rmse(),
            rmse: error.rmse,
            relative_error_before: spread_before.map(|spread| spread.total),
            relative_error: error.mature.map_or(fit.line.error, |spread| spread.total),
            water_demand: model.water_factor(&[]),
            model,
            bolomey: calibration.bolomey,
            table,
        })
    }
}

/// Designs are for 28 days, and a plant's cement may gain strength at another pace than the
/// model's. So other ages are fitted only where there are too few results at that one.
fn results_to_fit(results: &[TestResult]) -> Vec<TestResult> {
    let up_to = |oldest: f64| {
        let within = |result: &TestResult| (MATURE_AGE..=oldest).contains(&result.age);
        Vec::from_iter(results.iter().copied().filter(within))
    };
    let mut choices = [35.0, f64::INFINITY].into_iter().map(up_to);
    choices.find(|chosen| chosen.len() >= FEWEST_RESULTS).unwrap_or_else(|| results.to_vec())
}

impl Correction {
    fn fit(base: &Model, results: Vec<TestResult>) -> std::result::Result<Self, String> {
        if results.len() < FEWEST_RESULTS {
            let count = results.len();
            return Err(format!(
                "calibration needs {FEWEST_RESULTS} results, and there are {count}"
            ));
        }
        let before = Vec::from_iter(results.iter().map(|result| base.strength_on(result, None)));
        if let Some(absurd) = before.iter().find(|predicted| !(0.1..1000.0).contains(*predicted)) {
            return Err(format!(
                "the model `{}` predicts {absurd:.1} MPa for one of the mixes, which no calibration mends",
                base.name()
            ));
        }
        let (grouped, mixes) = group_by_mix(&results);
        let points = Point::all(&grouped, mixes, &before);
        let ratio = mean(points.iter().map(|point| point.miss)).exp();
        if ratio.max(ratio.recip()) > LARGEST_RATIO {
            return Err(format!(
                "the strengths are {ratio:.2} times the model's, which points to another unit; state it with --units"
            ));
        }
        let held_out = if mixes > 1 { line::held_out(&points, mixes) } else { before.clone() };
        Ok(Self { results, mixes, line: Line::through(&points), before, held_out })
    }

    fn error(&self, base: &Model, all: &[TestResult]) -> HeldOutError {
        let rmse = Tested { results: &self.results, predictions: &self.held_out }.rmse();
        let is_mature = self.results.iter().all(|result| result.age >= MATURE_AGE);
        let at_ages = |ages: fn(f64) -> bool| self.error_at(ages, base, all);
        let mature = if is_mature { self.line.error } else { at_ages(|age| age >= MATURE_AGE) };
        HeldOutError {
            method: "each mix left out of its own calibration".to_owned(),
            rmse_28: is_mature.then_some(rmse),
            rmse,
            mature: Some(self.spread(mature)),
            early: Some(self.spread(at_ages(|age| age < MATURE_AGE))),
        }
    }

    /// The relative error at ages that were not fitted: the results' own, shrunk towards a wide prior.
    fn error_at(&self, ages: fn(f64) -> bool, base: &Model, all: &[TestResult]) -> f64 {
        let miss = |result: &TestResult| {
            result.strength / self.line.strength(base.strength_on(result, None).max(0.1).ln()) - 1.0
        };
        let misses = Vec::from_iter(all.iter().filter(|result| ages(result.age)).map(miss));
        let count = misses.len() as f64;
        let measured = root_mean_square(misses.into_iter()).unwrap_or(0.0);
        let squares = PRIOR_WORTH * UNTESTED_ERROR.powi(2) + count * measured.powi(2);
        (squares / (PRIOR_WORTH + count)).sqrt().max(self.line.error)
    }

    fn spread(&self, total: f64) -> Spread {
        let own = own_share(total, self.line.strength(self.line.centre));
        Spread { total: rounded(total, 4), own: rounded(own, 4) }
    }

    fn notes(&self, base: &Model, given: usize) -> Vec<String> {
        let mut notes = Vec::new();
        let fitted = self.results.len();
        if fitted < given {
            notes.push(format!("The fit is to the {fitted} results nearest 28 days; the others only set the error at their ages."));
        }
        let is_outside = |result: &&TestResult| !base.predict(&result.mix, result.age).in_domain;
        let outside = self.results.iter().filter(is_outside).count();
        if outside > 0 {
            notes.push(format!("{outside} of the results lie outside the model's domain, which calibration does not widen."));
        }
        notes
    }
}
