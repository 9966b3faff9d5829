//! Adapts a model to a few local results.
//!
//! The logarithm of measured over predicted strength is fitted by a level and a slope, both shrunk
//! towards no change. The error is the Bayesian predictive one: it starts from a prior worth a few
//! mixes, and allows for how little is known of the level and of the scatter itself.

use serde::Serialize;

use super::Model;
use super::evaluate::mean;
use super::file::{Calibration, HeldOutError, ModelFile, Spread};
use super::strength::{MATURE_AGE, Z_95};
use super::train::folds::group_by_mix;
use super::train::{self, Training, own_share, root_mean_square};
use super::water::water_factor;
use crate::concrete::bolomey::{BRANCH, Bolomey, equivalent_cement};
use crate::concrete::{Ingredient, Shape, Specimen, TestResult, convert};
use crate::error::{Error, ErrorKind, Result};
use crate::lab::Usable;
use crate::spec::Job;
use crate::units::rounded;

const FEWEST_RESULTS: usize = 3;
/// How far another plant's level and slope are expected to lie from the model's, in logarithms.
const LEVEL_PRIOR: f64 = 0.3;
const SLOPE_PRIOR: f64 = 0.25;
/// Materials do not make results this many times stronger or weaker than the model's.
const LARGEST_RATIO: f64 = 3.5;
/// The scatter between mixes that is expected after calibration, and the mixes that this is worth.
const SCATTER_PRIOR: (f64, f64) = (0.13, 4.0);
/// The error taken for young concrete when no young results were given.
const UNTESTED_EARLY_ERROR: f64 = 0.3;
/// Keeps the correction increasing, and so the model monotone.
const SLOPES: [f64; 2] = [0.3, 2.0];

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
    /// The factor on water demand, from measured slumps.
    pub water_demand: Option<f64>,
    /// Bolomey's coefficients for 150 mm cubes, from the results at 28 days.
    pub bolomey: Option<Bolomey>,
    /// How the table was read.
    pub table: Usable,
}

/// A result as the logarithms of the prediction and of measured over predicted.
#[derive(Clone, Copy)]
struct Point {
    x: f64,
    y: f64,
    mix: usize,
    /// The results of one mix share one unit of weight, since they share its error.
    weight: f64,
}

/// Weighted sums of 1, x, y, x², xy and y².
#[derive(Clone, Copy, Default)]
struct Sums([f64; 6]);

struct Line {
    centre: f64,
    level: f64,
    slope: f64,
    slope_error: f64,
    /// The deviation of a new result at the centre, widened so that ±1.645 of it holds 90 %.
    error: f64,
}

impl Sums {
    fn add(mut self, point: &Point, sign: f64) -> Self {
        let Point { x, y, weight, .. } = *point;
        crate::lanes::add_scaled(&mut self.0, sign * weight, &[1.0, x, y, x * x, x * y, y * y]);
        self
    }

    fn line(self) -> Line {
        let [count, x, y, xx, xy, yy] = self.0;
        let (centre, level) = (x / count, y / count);
        let (xx, xy, yy) = ((xx - x * centre).max(0.0), xy - x * level, (yy - y * level).max(0.0));
        let (prior, worth) = SCATTER_PRIOR;
        let (mut variance, mut slope, mut freedom) = (prior * prior, 0.0, worth);
        for _ in 0..5 {
            let precision = xx + variance / SLOPE_PRIOR.powi(2);
            slope = (xy / precision).clamp(SLOPES[0] - 1.0, SLOPES[1] - 1.0);
            freedom = worth + count - 1.0 - xx / precision;
            variance =
                (worth * prior * prior + yy - 2.0 * slope * xy + slope * slope * xx) / freedom;
        }
        let level_precision = count + variance / LEVEL_PRIOR.powi(2);
        // Student's quantile over the normal one, by its series in the degrees of freedom.
        let square = Z_95 * Z_95;
        let widening = 1.0
            + (square + 1.0) / (4.0 * freedom)
            + (5.0 * square * square + 16.0 * square + 3.0) / (96.0 * freedom * freedom);
        Line {
            centre,
            level: level * count / level_precision,
            slope,
            slope_error: widening * (variance / (xx + variance / SLOPE_PRIOR.powi(2))).sqrt(),
            error: widening * (variance * (1.0 + level_precision.recip())).sqrt(),
        }
    }
}

impl Line {
    fn strength(&self, x: f64) -> f64 {
        (x + self.level + self.slope * (x - self.centre)).exp()
    }
}

impl Model {
    /// Adapts the model's level and slope to a table's results, replacing any earlier calibration.
    /// The name, the data's description and the cement's class come from `training`. Measured slumps
    /// are compared with the water demand of `plant`'s materials, or else of typical ones.
    ///
    /// # Errors
    /// There are fewer than three results, or the model predicts no strength for them.
    pub fn calibrate(
        &self,
        mut table: Usable,
        training: &Training,
        plant: Option<&Job>,
    ) -> Result<Calibrated> {
        let refusal =
            |message: String| Err(Error::new(ErrorKind::Invalid, message).in_file(&table.source));
        training.validate()?;
        let base = Self::new(ModelFile { calibration: None, ..self.file().clone() });
        let specimen = table.specimen.unwrap_or(self.specimen());
        let on_own_specimen = |result: &TestResult| TestResult {
            strength: convert(result.strength, specimen, self.specimen()),
            ..*result
        };
        let all: Vec<TestResult> = table.results.iter().map(on_own_specimen).collect();
        let fitted = results_to_fit(&all);
        if fitted.len() < FEWEST_RESULTS {
            return refusal(format!(
                "calibration needs {FEWEST_RESULTS} results, and there are {}",
                fitted.len()
            ));
        }
        let predicted = |result: &TestResult| base.strength_on(result, self.specimen());
        if let Some(result) =
            fitted.iter().find(|result| !(0.1..1000.0).contains(&predicted(result)))
        {
            return refusal(format!(
                "the model `{}` predicts {:.1} MPa for one of the mixes, which no calibration mends",
                self.name(),
                predicted(result)
            ));
        }

        let (grouped, mixes) = group_by_mix(&fitted);
        let mut repeats = vec![0.0; mixes];
        grouped.iter().for_each(|each| repeats[each.group] += 1.0);
        let points: Vec<Point> = (grouped.iter())
            .map(|each| {
                let x = predicted(&each.result).ln();
                Point {
                    x,
                    y: each.result.strength.ln() - x,
                    mix: each.group,
                    weight: f64::recip(repeats[each.group]),
                }
            })
            .collect();
        let sums = points.iter().fold(Sums::default(), |sums, point| sums.add(point, 1.0));
        let line = sums.line();
        let ratio = (points.iter().map(|point| point.y).sum::<f64>() / points.len() as f64).exp();
        if ratio.max(ratio.recip()) > LARGEST_RATIO {
            return refusal(format!(
                "the strengths are {ratio:.2} times the model's, which points to another unit; state it with --units"
            ));
        }
        let mut without = vec![sums; mixes];
        points.iter().for_each(|point| without[point.mix] = without[point.mix].add(point, -1.0));
        let held_out: Vec<f64> = points
            .iter()
            .map(|point| {
                if mixes > 1 { without[point.mix].line().strength(point.x) } else { point.x.exp() }
            })
            .collect();

        let rmse = |predictions: &mut dyn Iterator<Item = f64>| {
            rounded(
                root_mean_square(
                    fitted
                        .iter()
                        .zip(predictions)
                        .map(|(result, predicted)| result.strength - predicted),
                )
                .unwrap_or(0.0),
                2,
            )
        };
        let spread = |total: f64, strength: f64| Spread {
            total: rounded(total, 4),
            own: rounded(own_share(total, strength), 4),
        };
        let elsewhere = |chosen: fn(f64) -> bool| {
            let others: Vec<&TestResult> = all.iter().filter(|result| chosen(result.age)).collect();
            let misses = others.iter().map(|result| {
                result.strength / line.strength(predicted(result).max(0.1).ln()) - 1.0
            });
            let (prior, count) = ((UNTESTED_EARLY_ERROR, SCATTER_PRIOR.1), others.len() as f64);
            let squares = prior.1 * prior.0 * prior.0
                + count * root_mean_square(misses).unwrap_or(0.0).powi(2);
            spread((squares / (prior.1 + count)).sqrt().max(line.error), line.strength(line.centre))
        };
        let own = spread(line.error, line.strength(line.centre));
        let is_mature = fitted.iter().all(|result| result.age >= MATURE_AGE);
        let error = HeldOutError {
            method: "each mix left out of its own calibration".to_owned(),
            rmse_28: is_mature.then(|| rmse(&mut held_out.iter().copied())),
            rmse: rmse(&mut held_out.iter().copied()),
            mature: Some(if is_mature { own } else { elsewhere(|age| age >= MATURE_AGE) }),
            early: Some(elsewhere(|age| age < MATURE_AGE)),
        };
        let calibration = Calibration {
            data: training.describe(&table),
            results: fitted.len(),
            mixes,
            pivot: line.centre.exp(),
            level: line.level.exp(),
            slope: 1.0 + line.slope,
            slope_error: line.slope_error,
            water_demand: water_factor(&table, plant),
            bolomey: fit_bolomey(&table.results, specimen, training.cement_class),
        };
        if fitted.len() < all.len() {
            table.notes.push(format!("The fit is to the {} results nearest 28 days; the others only set the error at their ages.", fitted.len()));
        }
        let outside =
            fitted.iter().filter(|result| !self.predict(&result.mix, result.age).in_domain).count();
        table.notes.extend((outside > 0).then(|| format!("{outside} of the results lie outside the model's domain, which calibration does not widen.")));

        let mut file = base.file().clone();
        file.provenance.warning =
            train::specimen_warning(&table, specimen).or(file.provenance.warning);
        (file.name, file.cement_class, file.records) =
            (training.name.clone(), training.cement_class, train::records(&fitted, &held_out));
        let summary =
            (calibration.level, calibration.slope, calibration.water_demand, calibration.bolomey);
        let (rmse_after, relative_error) = (error.rmse, error.mature.unwrap_or(own).total);
        (file.error, file.calibration) = (Some(error), Some(calibration));
        file.validate().map_err(|error| {
            error
                .because("the results are too far from the model to calibrate it")
                .in_file(&table.source)
        })?;
        Ok(Calibrated {
            model: Self::new(file),
            results: fitted.len(),
            mixes,
            level: summary.0,
            slope: summary.1,
            rmse_before: rmse(&mut points.iter().map(|point| point.x.exp())),
            rmse: rmse_after,
            relative_error_before: self
                .file()
                .error
                .as_ref()
                .and_then(|error| error.mature)
                .map(|spread| spread.total),
            relative_error,
            water_demand: summary.2,
            bolomey: summary.3,
            table,
        })
    }
}

/// Designs are for 28 days, and a plant's cement may gain strength at another pace than the
/// model's. So other ages are fitted only where there are too few results at that one.
fn results_to_fit(results: &[TestResult]) -> Vec<TestResult> {
    let spans = [MATURE_AGE..=35.0, MATURE_AGE..=f64::INFINITY, 0.0..=f64::INFINITY];
    let within = spans.map(|ages| {
        results.iter().copied().filter(|result| ages.contains(&result.age)).collect::<Vec<_>>()
    });
    within
        .into_iter()
        .find(|chosen| chosen.len() >= FEWEST_RESULTS)
        .unwrap_or_else(|| results.to_vec())
}

/// Scales each typical coefficient by its own branch's results, shrunk towards those of both.
fn fit_bolomey(results: &[TestResult], specimen: Specimen, cement_class: f64) -> Option<Bolomey> {
    const WORTH_OF_BOTH: f64 = 3.0;
    let typical = Bolomey::typical(cement_class, Shape::Rounded);
    let misses = results.iter().filter(|result| result.age == MATURE_AGE).filter_map(|result| {
        let ratio = equivalent_cement(&result.mix) / result.mix[Ingredient::Water];
        (ratio >= 1.0).then(|| {
            (
                ratio >= BRANCH,
                (convert(result.strength, specimen, Specimen::Cube) / typical.strength(ratio)).ln(),
            )
        })
    });
    let misses: Vec<(bool, f64)> = misses.collect();
    let both = mean(misses.iter().map(|miss| miss.1));
    let factor = |rich: bool| {
        let own = misses.iter().filter(|miss| miss.0 == rich);
        ((own.clone().map(|miss| miss.1).sum::<f64>() + WORTH_OF_BOTH * both)
            / (own.count() as f64 + WORTH_OF_BOTH))
            .exp()
    };
    (misses.len() >= FEWEST_RESULTS).then(|| Bolomey {
        a1: rounded(typical.a1 * factor(false), 2),
        a2: rounded(typical.a2 * factor(true), 2),
    })
}
