//! A model's card: what it learned from, where it holds, how well, and how it behaves.

use serde::Serialize;

use super::file::{Calibration, HeldOutError, Provenance, Record};
use super::formula::domain::{Bounds, Domain};
use super::formula::quantity::Quantity;
use super::loaded::Model;
use crate::concrete::Ingredient::{self, Cement, CoarseAggregate, FineAggregate, Water};
use crate::concrete::MATURE_AGE;
use crate::concrete::{Mix, Specimen, TestResult};
use crate::statistics::correlation;

const CURVE_POINTS: usize = 30;
/// The middle of a model that keeps no results.
const ORDINARY_MIX: [(Ingredient, f64); 4] =
    [(Cement, 350.0), (Water, 175.0), (FineAggregate, 750.0), (CoarseAggregate, 1100.0)];
/// What to plot for a model that bounds no mass, in kg/m³.
const ORDINARY_RANGES: [(Ingredient, f64, f64); 2] =
    [(Cement, 210.0, 560.0), (Water, 110.0, 290.0)];

/// All that can be said of a model. It serialises to JSON, and lays out as a report.
#[derive(Clone, Debug, Serialize)]
pub struct Card {
    pub(crate) name: String,
    pub(crate) hash: String,
    pub(crate) specimen: Specimen,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) specimen_note: Option<&'static str>,
    pub(crate) cement_class: f64,
    pub(crate) provenance: Provenance,
    pub(crate) error: Option<HeldOutError>,
    pub(crate) calibration: Option<Calibration>,
    /// The deviation of ln strength for an ordinary mix at 28 days, with a cement of no stated class
    /// or the plant's usual one.
    pub(crate) relative_error: Option<f64>,
    pub(crate) std_dev: Option<f64>,
    pub(crate) domain: Domain,
    pub(crate) equation: Vec<String>,
    pub(crate) spreadsheet: Vec<(String, Option<String>)>,
    pub(crate) correlations: Correlations,
    /// Measured strengths with their held-out predictions.
    #[serde(skip)]
    pub(crate) pairs: Vec<(f64, f64)>,
    #[serde(skip)]
    pub(crate) losses: Vec<f64>,
    /// Strength against each ingredient and against age, with the rest at a mix from the middle.
    #[serde(skip)]
    pub(crate) curves: Vec<Curve>,
}

/// Strength in MPa against one input.
#[derive(Clone, Debug)]
pub struct Curve {
    pub input: String,
    pub points: Vec<(f64, f64)>,
}

/// Pearson's correlation between each two of some named columns.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Correlations {
    pub names: Vec<String>,
    pub matrix: Vec<Vec<f64>>,
}

impl Correlations {
    pub fn of(columns: Vec<(String, Vec<f64>)>) -> Self {
        let between = |a: &[f64], b: &[f64]| {
            correlation(&Vec::from_iter(a.iter().copied().zip(b.iter().copied())))
        };
        let matrix = columns
            .iter()
            .map(|(_, a)| {
                columns.iter().map(|(_, b)| crate::units::rounded(between(a, b), 3)).collect()
            })
            .collect();
        Self { names: columns.into_iter().map(|(name, _)| name).collect(), matrix }
    }
}

impl Model {
    /// Its card.
    pub fn card(&self) -> Card {
        let file = self.file();
        Card {
            name: file.name.clone(),
            hash: self.hash().to_owned(),
            specimen: self.specimen(),
            specimen_note: self.specimen_note(),
            cement_class: file.cement_class,
            provenance: file.provenance.clone(),
            error: file.error.clone(),
            calibration: file.calibration.clone(),
            relative_error: self
                .layer()
                .map(|_| self.relative_error([&self.usual_recipe(&self.middle_mix())].into_iter())),
            std_dev: self.std_dev(),
            domain: file.domain.clone(),
            equation: self.equation(),
            spreadsheet: self.spreadsheet(),
            correlations: self.correlations(),
            pairs: file
                .records
                .iter()
                .map(|record| (record.result().strength, record.predicted()))
                .collect(),
            losses: file.losses.clone(),
            curves: self.curves(),
        }
    }

    /// Between those inputs that vary in its results, and the strength.
    fn correlations(&self) -> Correlations {
        let results: Vec<TestResult> = self.file().records.iter().map(Record::result).collect();
        let mut columns: Vec<(String, Vec<f64>)> = Vec::new();
        let mut add = |name: &str, value: &dyn Fn(&TestResult) -> f64| {
            let values: Vec<f64> = results.iter().map(value).collect();
            if values.iter().any(|value| *value != values[0]) {
                columns.push((name.to_owned(), values));
            }
        };
        for ingredient in self.ingredients() {
            add(ingredient.short_label(), &|result| result.mix[ingredient]);
        }
        add("Log age", &|result| result.age.ln());
        add("Strength", &|result| result.strength);
        Correlations::of(columns)
    }

    fn curves(&self) -> Vec<Curve> {
        let middle = self.middle_mix();
        let [youngest, oldest] = self.file().domain.age;
        let age = MATURE_AGE.clamp(youngest, oldest);
        let mut curves = Vec::new();
        for Bounds { quantity, min, max } in self.plotted_masses() {
            let point = |kg: f64| {
                let mut mix = middle;
                mix[quantity.of[0]] += kg - quantity.value(&middle);
                (kg, self.strength(&mix, age))
            };
            let points = steps(min, max).map(point).collect();
            curves.push(Curve { input: quantity.name.replace('_', " "), points });
        }
        if youngest < oldest {
            let ages = steps(youngest.ln(), oldest.ln()).map(f64::exp);
            let points = ages.map(|age| (age, self.strength(&middle, age))).collect();
            curves.push(Curve { input: "age".to_owned(), points });
        }
        curves
    }

    fn middle_mix(&self) -> Mix {
        let records = &self.file().records;
        if records.is_empty() {
            return Mix::from_iter(ORDINARY_MIX);
        }
        let mut middle = Mix::default();
        records
            .iter()
            .for_each(|record| middle.add(1.0 / records.len() as f64, &record.result().mix));
        middle
    }

    fn plotted_masses(&self) -> Vec<Bounds> {
        let mut masses = self.file().domain.bounds.clone();
        masses.retain(|Bounds { quantity, .. }| {
            quantity.over.is_empty() && quantity.name != "binder"
        });
        if masses.is_empty() {
            let bounds = |(of, min, max)| Bounds { quantity: Quantity::mass(of), min, max };
            masses = ORDINARY_RANGES.map(bounds).into();
        }
        let taken = self.ingredients();
        masses.retain(|Bounds { quantity, min, max }| {
            min < max && quantity.of.iter().any(|part| taken.contains(part))
        });
        masses
    }
}

fn steps(from: f64, to: f64) -> impl Iterator<Item = f64> {
    (0..=CURVE_POINTS).map(move |step| from + (to - from) * step as f64 / CURVE_POINTS as f64)
}
