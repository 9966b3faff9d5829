//! A model's card: what it learned from, where it holds, how well, and how it behaves.

use serde::Serialize;

use super::Model;
use super::domain::Domain;
use super::evaluate::correlation;
use super::file::{Calibration, HeldOutError, Provenance, Record};
use super::quantity::Quantity;
use super::strength::MATURE_AGE;
use crate::concrete::{Ingredient, Mix, Specimen};

const CURVE_POINTS: usize = 30;

/// All that can be said of a model. It serialises to JSON, and lays out as a report.
#[derive(Clone, Debug, Serialize)]
pub struct Card {
    pub(crate) name: String,
    pub(crate) hash: String,
    pub(crate) specimen: Specimen,
    pub(crate) cement_class: f64,
    pub(crate) provenance: Provenance,
    pub(crate) error: Option<HeldOutError>,
    pub(crate) calibration: Option<Calibration>,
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
    pub(crate) curves: Vec<(String, Vec<(f64, f64)>)>,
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
        let results: Vec<_> = file.records.iter().map(Record::result).collect();
        let masses = self.ingredients().into_iter().map(|each| {
            (
                each.short_label().to_owned(),
                Vec::from_iter(results.iter().map(|result| result.mix[each])),
            )
        });
        let others = [
            ("Log age", results.iter().map(|result| result.age.ln()).collect()),
            ("Strength", results.iter().map(|result| result.strength).collect()),
        ];
        let columns = masses
            .chain(others.map(|(name, values)| (name.to_owned(), values)))
            .filter(|(_, values)| values.iter().any(|value| *value != values[0]));
        Card {
            name: file.name.clone(),
            hash: self.hash().to_owned(),
            specimen: file.specimen,
            cement_class: file.cement_class,
            provenance: file.provenance.clone(),
            error: file.error.clone(),
            calibration: file.calibration.clone(),
            domain: file.domain.clone(),
            equation: self.equation(),
            spreadsheet: self.spreadsheet(),
            correlations: Correlations::of(columns.collect()),
            pairs: file
                .records
                .iter()
                .map(|record| (record.result().strength, record.predicted()))
                .collect(),
            losses: file.losses.clone(),
            curves: self.curves(),
        }
    }

    fn curves(&self) -> Vec<(String, Vec<(f64, f64)>)> {
        let file = self.file();
        let mut middle = Mix::default();
        file.records
            .iter()
            .for_each(|record| middle.add(1.0 / file.records.len() as f64, &record.result().mix));
        if file.records.is_empty() {
            let ordinary = [
                (Ingredient::Cement, 350.0),
                (Ingredient::Water, 175.0),
                (Ingredient::FineAggregate, 750.0),
                (Ingredient::CoarseAggregate, 1100.0),
            ];
            middle = Mix::from_iter(ordinary);
        }
        let [youngest, oldest] = file.domain.age;
        let age = MATURE_AGE.clamp(youngest, oldest);
        let along = |from: f64, to: f64| {
            (0..=CURVE_POINTS)
                .map(move |step| from + (to - from) * step as f64 / CURVE_POINTS as f64)
        };

        let ranges =
            file.domain.bounds.iter().filter(|bounds| {
                bounds.quantity.over.is_empty() && bounds.quantity.name != "binder"
            });
        let mut ranges: Vec<(Quantity, f64, f64)> =
            ranges.map(|bounds| (bounds.quantity.clone(), bounds.min, bounds.max)).collect();
        if ranges.is_empty() {
            ranges = vec![
                (Quantity::mass(Ingredient::Cement), 210.0, 560.0),
                (Quantity::mass(Ingredient::Water), 110.0, 290.0),
            ];
        }
        ranges.retain(|(quantity, min, max)| {
            min < max && quantity.of.iter().any(|part| self.ingredients().contains(part))
        });
        let by_mass = ranges.into_iter().map(|(quantity, min, max)| {
            let point = |kg: f64| {
                let mut mix = middle;
                mix[quantity.of[0]] += kg - quantity.value(&middle);
                (kg, self.strength(&mix, age))
            };
            (quantity.name.replace('_', " "), along(min, max).map(point).collect())
        });
        let by_age = along(youngest.ln(), oldest.ln())
            .map(f64::exp)
            .map(|age| (age, self.strength(&middle, age)));
        by_mass.chain((youngest < oldest).then(|| ("age".to_owned(), by_age.collect()))).collect()
    }
}
