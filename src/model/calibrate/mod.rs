//! Adapts a model to a plant's own results.

mod bolomey;
mod findings;
mod known_mix;
mod teach;

use schemars::JsonSchema;
use serde::Serialize;

use super::Model;
use super::air::MeasuredAir;
use super::file::{Calibration, ModelFile, Record};
use super::held_out::Tested;
use super::layer::PlantLayer;
pub use super::layer::fall::Fall;
use super::layer::terms::Term;
use super::specimen::known_specimen;
use super::strength::{Recipe, Z_95};
use super::train::Training;
use super::water::Slump;
use crate::concrete::bolomey::Bolomey;
use crate::concrete::{MATURE_AGE, Specimen, TestResult};
use crate::error::{Error, ErrorKind, Result};
use crate::record::Usable;
use crate::statistics::mean;
use crate::units::rounded;
pub use findings::{Gain, Ranged, Worth};
use teach::Lesson;
pub(super) use teach::{powders_of, teach, usable_of};

/// Cylinders over cubes, for the prior alone: results are fitted on their own scale.
const CYLINDER_OVER_CUBE: f64 = 0.81;
/// The fall of ln strength with water over effective binder, by Abrams' law.
const USUAL_SLOPE: f64 = 2.3;

/// A calibrated model, and what calibration found. Strengths are in MPa on the model's specimen.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Calibrated {
    /// The model.
    #[serde(skip)]
    pub model: Model,
    /// How many results were fitted. None were if the table has only fresh measurements.
    pub results: usize,
    /// Of how many different mixes.
    pub mixes: usize,
    /// The factor on strength, on average over those mixes.
    pub level: f64,
    /// The factor on how steeply strength falls with water over binder.
    pub slope: f64,
    /// The RMSE before calibration.
    pub rmse_before: f64,
    /// The RMSE after it, with each mix left out of its own fit.
    pub rmse: f64,
    /// The relative deviation to expect of new results of mixes like these, before calibration.
    pub relative_error_before: Option<f64>,
    /// The same after it.
    pub relative_error: f64,
    /// The plant's standard deviation, if enough results repeat a recipe.
    pub std_dev: Option<f64>,
    /// What each tested cement and addition is worth.
    pub materials: Vec<Worth>,
    /// The gain with age.
    pub gains: Vec<Gain>,
    /// The kinds of material and the usual ages that keep their full doubt.
    pub untested: Vec<String>,
    /// Results so far from all the others that they were left out.
    pub odd: Vec<OddResult>,
    /// Lasting falls of strength. The results before each were scaled to the level after it.
    pub falls: Vec<Fall>,
    /// The % of air that mixes without an entrainer hold, from measured batches.
    pub entrapped_air: Option<f64>,
    /// The dose of the table's entrainer, in % of the binder, that makes 1 % of air.
    pub entrainer_dose: Option<f64>,
    /// The factor on the water demand of typical materials, from measured slumps and flows.
    pub water_demand: Option<f64>,
    /// Bolomey's coefficients for 150 mm cubes, from the results at 28 days.
    pub bolomey: Option<Bolomey>,
    /// How the table was read.
    pub table: Usable,
}

/// A result that the plant's other results do not bear out.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct OddResult {
    /// Its line in the file.
    pub line: usize,
    /// Days.
    pub age: f64,
    /// MPa.
    pub strength: f64,
    /// What the others give for its mix.
    pub expected: f64,
}

impl Model {
    /// Fits the plant layer to a table's results, from one result up, in place of any earlier
    /// calibration. Its strengths are then on the table's specimen. Measured slumps, flows and air
    /// correct the water demand and the air of each design; a table of those alone changes no strength.
    /// The name, the data's description and a cement's class come from `training`.
    ///
    /// # Errors
    /// The table has nothing to learn from, or its strengths are out of all proportion to the model's.
    pub fn calibrate(&self, table: Usable, training: &Training) -> Result<Calibrated> {
        training.validate()?;
        let source = table.source.clone();
        let refused = |cause: String| Error::new(ErrorKind::Invalid, cause).in_file(&source);
        let mut file = ModelFile {
            name: training.name.clone(),
            slumps: Slump::sample(&table),
            air: MeasuredAir::of(&table),
            ..self.file().clone()
        };
        if table.results.is_empty() {
            return match file.slumps.is_empty() && file.air.is_empty() {
                true => Err(refused(
                    "there is no strength, no air, and no slump or flow of a mix with its aggregate"
                        .to_owned(),
                )),
                false => Ok(Calibrated::of_fresh(Self::new(file), table)),
            };
        }
        let specimen = known_specimen(&table);
        let on =
            |specimen: Specimen| if specimen == Specimen::Cube { 1.0 } else { CYLINDER_OVER_CUBE };
        let scale = on(specimen.unwrap_or(Specimen::Cube));
        let mut layer = self
            .layer()
            .filter(|_| !self.is_calibrated())
            .map_or_else(PlantLayer::usual, PlantLayer::untaught);
        (layer.scale, layer.scatter) =
            (scale / on(file.specimen), PlantLayer::usual().scatter * scale / CYLINDER_OVER_CUBE);
        file.layer = Some(layer);
        file.cement_class = training.class_of(&table).unwrap_or(file.cement_class);
        let base = Self::new(file.clone());
        let lesson = teach(&base, &table, training.cement_class, 0.0).map_err(refused)?;

        let (results, before, held_out) = lesson.sound_results(&table);
        let tested = Tested { results: &results, predictions: &held_out };
        let error = tested.error("each mix left out of its own calibration".to_owned());
        let sound = Vec::from_iter(lesson.cells.iter().filter(|each| !each.is_odd));
        let calibration = Calibration {
            data: training.describe(&table),
            results: results.len(),
            mixes: sound.chunk_by(|a, b| a.cell.mix == b.cell.mix).count(),
            bolomey: bolomey::fit(&results, specimen.unwrap_or(Specimen::Cube), file.cement_class),
            specimen,
        };
        (file.error, file.records) = (Some(error.clone()), Record::sample(&results, &held_out));
        (file.layer, file.calibration) = (Some(lesson.layer.clone()), Some(calibration.clone()));
        file.validate().map_err(|error| {
            error.because("the results are too far from the model to calibrate it").in_file(&source)
        })?;

        let model = Self::new(file);
        let some = sound.iter().step_by(sound.len().div_ceil(200).max(1));
        let levels = some.clone().map(|each| {
            (model.estimate(&lesson.recipes[each.cell.mix], each.cell.summary.age).mean
                / each.before)
                .ln()
        });
        let recipes = some.map(|each| &lesson.recipes[each.cell.mix]);
        let slope = lesson.layer.belief(Term::Slope).map_or(0.0, |belief| belief.mean);
        let mut calibrated = Calibrated {
            results: calibration.results,
            mixes: calibration.mixes,
            level: mean(levels).exp(),
            slope: 1.0 - slope / USUAL_SLOPE,
            rmse_before: Tested { predictions: &before, ..tested }.rmse(),
            rmse: error.rmse,
            relative_error_before: Some(base.relative_error(recipes.clone())),
            relative_error: model.relative_error(recipes),
            std_dev: model.std_dev(),
            materials: model.worths(&lesson),
            gains: model.gains(&lesson),
            untested: model.gaps(),
            odd: lesson.odd_results(&table),
            falls: lesson.falls.clone(),
            bolomey: calibration.bolomey,
            ..Calibrated::of_fresh(model.clone(), table)
        };
        calibrated.table.notes.extend(
            base.remarks_on(&results, calibrated.table.results.len() - calibrated.odd.len()),
        );
        Ok(calibrated)
    }

    /// The mean deviation of a new result of some recipes at 28 days, as a share of its strength.
    pub(super) fn relative_error<'a>(&self, recipes: impl Iterator<Item = &'a Recipe>) -> f64 {
        let estimates = recipes.map(|recipe| self.estimate(recipe, MATURE_AGE));
        let errors = estimates.filter_map(|each| Some((each.interval?[1] / each.mean).ln() / Z_95));
        rounded(mean(errors), 4)
    }

    fn remarks_on(&self, fitted: &[TestResult], given: usize) -> Vec<String> {
        let mut notes = Vec::new();
        if fitted.len() < given {
            notes.push(format!(
                "A classical formula knows only 28 days, so {} results are not used.",
                given - fitted.len()
            ));
        }
        let outside =
            fitted.iter().filter(|each| self.objection(&each.mix, each.age).is_some()).count();
        if outside > 0 {
            notes.push(format!("{outside} of the results lie outside the model's domain, which calibration does not widen."));
        }
        notes
    }
}

impl Calibrated {
    fn of_fresh(model: Model, table: Usable) -> Self {
        Self {
            results: 0,
            mixes: 0,
            level: 1.0,
            slope: 1.0,
            rmse_before: 0.0,
            rmse: 0.0,
            relative_error_before: None,
            relative_error: 0.0,
            std_dev: None,
            materials: Vec::new(),
            gains: Vec::new(),
            untested: Vec::new(),
            odd: Vec::new(),
            falls: Vec::new(),
            entrapped_air: model.file().air.entrapped,
            entrainer_dose: model
                .file()
                .air
                .entrainer
                .as_ref()
                .map(|each| each.dose_for_one_percent),
            water_demand: model.typical_water_factor(),
            bolomey: None,
            model,
            table,
        }
    }
}

impl Lesson {
    /// The results that were fitted, in the table's order, with each one's strength before the fit
    /// and with its mix left out.
    fn sound_results(&self, table: &Usable) -> (Vec<TestResult>, Vec<f64>, Vec<f64>) {
        let mut by_result = vec![None; table.results.len()];
        for each in self.cells.iter().filter(|each| !each.is_odd) {
            each.cell.members.iter().for_each(|&index| by_result[index] = Some(each));
        }
        let judged = table.results.iter().zip(by_result);
        judged
            .filter_map(|(result, each)| each.map(|each| (*result, each.before, each.held_out)))
            .collect()
    }

    fn odd_results(&self, table: &Usable) -> Vec<OddResult> {
        let odd = self.cells.iter().filter(|each| each.is_odd).flat_map(|each| {
            each.cell.members.iter().map(|&index| OddResult {
                line: table.details[index].line,
                age: table.results[index].age,
                strength: rounded(table.results[index].strength, 2),
                expected: rounded(each.held_out, 1),
            })
        });
        let mut odd = Vec::from_iter(odd);
        odd.sort_by_key(|each| each.line);
        odd
    }
}
