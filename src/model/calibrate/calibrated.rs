//! Calibration from end to end, and what it found.

use schemars::JsonSchema;
use serde::Serialize;

use super::bolomey;
use super::findings::{Gain, Worth};
use super::fit::{LayerFit, fit_layer};
use super::options::Training;
use crate::concrete::bolomey::Bolomey;
use crate::concrete::{MATURE_AGE, Material, Specimen, TestResult};
use crate::error::{Error, ErrorKind, Result};
use crate::model::estimate::Z_95;
use crate::model::file::{Calibration, ModelFile, Record};
use crate::model::fresh::Batches;
use crate::model::fresh::air::MeasuredAir;
use crate::model::held_out::Tested;
use crate::model::loaded::Model;
use crate::model::strength::{Recipe, Term, scatter_base};
use crate::record::{Fall, Usable};
use crate::statistics::mean;
use crate::units::rounded;

/// The strength on cubes above which a stone may bend the curve, in MPa.
const TOP_FROM: f64 = 50.0;
/// The deviations at which a result is named as odd.
const ODD: f64 = 4.0;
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
    /// The kinds of material and the usual ages that keep their full uncertainty.
    pub untested: Vec<String>,
    /// Results far from all the others. They count, but pull the fit little.
    pub odd: Vec<OddResult>,
    /// Lasting falls of strength. The results before each were scaled to the level after it.
    pub falls: Vec<Fall>,
    /// The % of air that mixes without an entrainer hold, from measured batches.
    pub entrapped_air: Option<f64>,
    /// The dose of the table's entrainer, in % of the binder, that makes 1 % of air.
    pub entrainer_dose: Option<f64>,
    /// The factor on the formula's water demand that measured slumps and flows show. It is for the plant's
    /// materials if those are known, and else for typical ones.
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
        let (mut calibrated, _) = self.calibrate_with_fit(&table, training)?;
        let remarks = std::mem::replace(&mut calibrated.table, table).notes;
        calibrated.table.notes.extend(remarks);
        Ok(calibrated)
    }

    /// The result's table holds only the notes to add. There is no fit without strengths.
    pub(in crate::model) fn calibrate_with_fit(
        &self,
        table: &Usable,
        training: &Training,
    ) -> Result<(Calibrated, Option<LayerFit>)> {
        training.validate()?;
        let source = table.source.clone();
        let refused = |cause: String| Error::new(ErrorKind::Invalid, cause).in_file(&source);
        let (fresh, air) = (Batches::of(table), MeasuredAir::of(table));
        let mut file = ModelFile { name: training.name.clone(), fresh, air, ..self.file().clone() };
        if table.results.is_empty() {
            let nothing =
                "there is no strength, no air, and no slump or flow of a mix with its aggregate";
            return match file.fresh.is_empty() && file.air.is_empty() {
                true => Err(refused(nothing.to_owned())),
                false => Ok((Calibrated::of_fresh(Self::new(file)), None)),
            };
        }

        let specimen = table.specimen;
        let on =
            |specimen: Specimen| if specimen == Specimen::Cube { 1.0 } else { CYLINDER_OVER_CUBE };
        let scale = on(specimen.unwrap_or(Specimen::Cube));
        let mut layer = Self::usual_layer();
        if let Some(own) =
            self.layer().filter(|_| file.formula.network().is_some() && !self.is_calibrated())
        {
            (layer.priors, layer.residual) = (own.priors, own.residual);
        }
        (layer.scale, layer.scatter) =
            (scale / on(file.specimen), layer.scatter * scale / CYLINDER_OVER_CUBE);
        layer.top_from = file.formula.curve().map(|_| scale * TOP_FROM);
        file.layer = Some(layer);
        file.cement_class = training.class_of(table).unwrap_or(file.cement_class);
        let base = Self::new(file.clone());
        let fit = fit_layer(&base, table, training.cement_class, 0.0).map_err(refused)?;

        let (results, before, held_out) = fit.fitted_results(table);
        let tested = Tested { results: &results, predictions: &held_out };
        let error = tested.error("each mix left out of its own calibration".to_owned());
        let fitted = Vec::from_iter(&fit.groups);
        let calibration = Calibration {
            data: training.describe(table),
            results: results.len(),
            mixes: fitted.chunk_by(|a, b| a.group.mix == b.group.mix).count(),
            bolomey: bolomey::fit(&results, specimen.unwrap_or(Specimen::Cube), file.cement_class),
            specimen,
        };
        (file.error, file.records) = (Some(error.clone()), Record::sample(&results, &held_out));
        (file.layer, file.calibration) = (Some(fit.layer.clone()), Some(calibration.clone()));
        let listed =
            fit.layer.recipes.iter().filter_map(|recipe| {
                Some((recipe.tests?, table.listed.get(recipe.tests?)?.clone()))
            });
        file.tests = listed.collect();
        file.validate().map_err(|error| {
            error.because("the results are too far from the model to calibrate it").in_file(&source)
        })?;

        let model = Self::new(file);
        let some = fitted.iter().step_by(fitted.len().div_ceil(200).max(1));
        let levels = some.clone().map(|each| {
            (model.estimate(&fit.recipes[each.group.mix], each.group.age).mean / each.before).ln()
        });
        let recipes = some.map(|each| &fit.recipes[each.group.mix]);
        let slope = fit.layer.beliefs.mean(Term::Slope);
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
            materials: model.worths(&fit),
            gains: model.gains(&fit),
            untested: model.gaps(),
            odd: fit.odd_results(table),
            falls: table.falls.clone(),
            bolomey: calibration.bolomey,
            ..Calibrated::of_fresh(model.clone())
        };
        calibrated.table.notes.extend(base.remarks_on(&results, table.results.len()));
        Ok((calibrated, Some(fit)))
    }

    /// The mean deviation of a new result of some recipes at 28 days, as a share of its strength.
    pub(in crate::model) fn relative_error<'a>(
        &self,
        recipes: impl Iterator<Item = &'a Recipe>,
    ) -> f64 {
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
    /// With its water set against what these materials would need by the formula.
    pub(crate) fn at_plant(self, materials: &[Material]) -> Self {
        let excess = self.model.stock(materials, false).water.excess;
        let factor =
            |[excess, water]: [f64; 2]| rounded(water / (water - excess).max(0.5 * water), 3);
        Self { water_demand: excess.map(factor), ..self }
    }

    fn of_fresh(model: Model) -> Self {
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
            water_demand: None,
            bolomey: None,
            model,
            table: Usable::default(),
        }
        .at_plant(&[])
    }
}

impl LayerFit {
    /// The results that were fitted, in the table's order, with each one's strength before the fit
    /// and with its mix left out.
    fn fitted_results(&self, table: &Usable) -> (Vec<TestResult>, Vec<f64>, Vec<f64>) {
        let mut by_result = vec![None; table.results.len()];
        for each in &self.groups {
            each.group.members.iter().for_each(|&index| by_result[index] = Some(each));
        }
        let judged = table.results.iter().zip(by_result);
        judged
            .filter_map(|(result, each)| each.map(|each| (*result, each.before, each.held_out)))
            .collect()
    }

    /// Those far from the other results of their recipe or, where it has few, from what other recipes predict.
    fn odd_results(&self, table: &Usable) -> Vec<OddResult> {
        let mut odd = Vec::new();
        for each in &self.groups {
            let (group, has_few) = (&each.group, each.group.count < 4);
            let reach = ODD * self.layer.scatter * (group.mean / scatter_base(group.mean));
            let expected = if has_few { each.held_out } else { group.mean };
            for &index in &group.members {
                let (result, detail) = (&table.results[index], &table.details[index]);
                let is_far =
                    (result.strength * (1.0 - detail.since_fallen) - expected).abs() > reach;
                if is_far && (!has_few || each.surprise.abs() > ODD) {
                    let (strength, expected) = (rounded(result.strength, 2), rounded(expected, 1));
                    odd.push(OddResult { line: detail.line, age: detail.age, strength, expected });
                }
            }
        }
        odd.sort_by_key(|each| each.line);
        odd
    }
}
