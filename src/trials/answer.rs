//! The suggested batches, as JSON and as a sheet for the laboratory to fill in.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use crate::book::Book;
use crate::concrete::{Material, Specimen};
use crate::error::Result;
use crate::record::{SampleRecord, ingredient_of, today};
use crate::sheet::{Cell, CsvRows};
use crate::units::{Dimension, Units, rounded, trimmed};

/// The batches to cast next, and what they should save. Money is for what the spec minimises, so
/// under the objective `co2` it is kg of CO2e.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Trials {
    /// `mixwright-trials/1`.
    pub format: &'static str,
    /// The spec's name.
    pub name: Option<String>,
    /// The spec's currency.
    pub currency: Option<String>,
    /// The model's name.
    pub model: String,
    /// The products or cases that were weighed.
    pub products: Vec<String>,
    /// What to cast, and what the strengths here are on.
    pub specimen: Specimen,
    /// The ages to test, in days.
    pub ages: Vec<f64>,
    /// The size of a batch.
    pub litres: f64,
    /// The batches, the most valuable first. Empty if no likely result gives any product a recipe.
    pub batches: Vec<Batch>,
    /// For a plant with no results, three water/binder ratios about its trial recipe.
    pub curve: Vec<Batch>,
    /// Of a cubic metre of assured concrete today, on average over the products.
    pub cost: Option<f64>,
    /// What the batches' results are expected to lower that by. Weak results would raise it.
    pub saving: f64,
    /// m³.
    pub yearly_volume: Option<f64>,
    /// The saving on that volume.
    pub yearly_saving: Option<f64>,
    /// Of casting and testing one batch.
    pub batch_cost: Option<f64>,
    /// How many batches each save more in a year than they cost, of the first `looked_at`.
    pub worthwhile: Option<usize>,
    /// How many batches were weighed in all.
    pub looked_at: usize,
    /// What one more batch would save on a cubic metre.
    pub next_saving: Option<f64>,
    /// What was left out or assumed.
    pub notes: Vec<String>,
    #[serde(skip)]
    pub(crate) is_curve_on_sheet: bool,
    #[serde(skip)]
    pub(crate) is_in_book: bool,
    #[serde(skip)]
    pub(crate) is_of_carbon: bool,
    #[serde(skip)]
    pub(crate) units: Units,
    #[serde(skip)]
    pub(super) files: Vec<PathBuf>,
}

/// One batch to cast.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Batch {
    /// Such as `T1`.
    pub name: String,
    /// The product whose limits it meets.
    pub product: String,
    /// Why this one.
    pub reason: String,
    /// What it adds to the saving on a cubic metre, after the batches before it.
    pub saving: Option<f64>,
    /// By mass.
    pub water_binder: f64,
    /// The % of air that it should hold.
    pub air: f64,
    /// Today's best estimate of its strength, in MPa.
    pub predicted: f64,
    /// Where its result should lie, nine times in ten.
    pub interval: Option<[f64; 2]>,
    /// Its materials.
    pub recipe: Vec<BatchMass>,
}

/// One material of a trial batch.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct BatchMass {
    /// Its key in the spec.
    pub id: String,
    /// Its name, or else its id.
    pub name: String,
    /// In a cubic metre, with the aggregates saturated surface-dry.
    pub kg: f64,
    /// The kilograms to weigh for the batch, at the spec's moisture.
    pub weigh: f64,
}

impl Batch {
    pub(crate) fn mass_of(&self, id: &str) -> Option<&BatchMass> {
        self.recipe.iter().find(|mass| mass.id == id)
    }
}

/// The materials of some batches, each once, in the order in which a recipe lists them.
pub(crate) fn materials_of(batches: &[Batch]) -> Vec<&BatchMass> {
    let mut listed: Vec<&BatchMass> = Vec::new();
    for batch in batches {
        let mut place = listed.len();
        for mass in batch.recipe.iter().rev() {
            place = listed.iter().position(|each| each.id == mass.id).unwrap_or_else(|| {
                listed.insert(place, mass);
                place
            });
        }
    }
    listed
}

impl Trials {
    /// Enters the batches of the sheet in a book, whose tickets become their names.
    pub(crate) fn enter_in(&mut self, book: &Book, plant: &[Material]) -> Result<()> {
        let batches = if self.is_curve_on_sheet { &mut self.curve } else { &mut self.batches };
        let sample = |batch: &Batch| {
            let is_known = |mass: &&BatchMass| {
                plant.iter().any(|own| own.id == mass.id && ingredient_of(own).is_some())
            };
            let masses = Some(
                batch
                    .recipe
                    .iter()
                    .filter(is_known)
                    .map(|mass| (mass.id.clone(), mass.kg))
                    .collect(),
            );
            SampleRecord {
                date: Some(today()),
                masses,
                due: self.ages.clone(),
                ..SampleRecord::default()
            }
        };
        let tickets = book.plan(batches.iter().map(sample).collect(), plant)?;
        batches.iter_mut().zip(tickets).for_each(|(batch, ticket)| batch.name = ticket);
        self.is_in_book = true;
        Ok(())
    }

    /// The sheet: a row for each batch, the masses under each material's id, and empty columns for the
    /// results. Filled in, it is a table for [calibration](crate::Model::calibrate) or for the book.
    pub fn to_csv(&self) -> Vec<u8> {
        let batches = if self.is_curve_on_sheet { &self.curve } else { &self.batches };
        let (materials, units) = (materials_of(batches), self.units);
        let strengths = self.ages.iter().map(|&age| {
            format!(
                "{} day {} strength ({})",
                trimmed(age, 3),
                self.specimen,
                Dimension::Strength.symbol(units)
            )
        });
        let slump = format!("slump ({})", Dimension::Length.symbol(units));
        let results = Vec::from_iter([slump, "air (%)".to_owned()].into_iter().chain(strengths));
        // A bare id is read as kg/m³.
        let unit = if units == Units::Us { " (lb/yd3)" } else { "" };
        let ids = materials.iter().map(|mass| format!("{}{unit}", mass.id));
        let first = if self.is_in_book { "ticket" } else { "batch" };
        let header = [first.to_owned()].into_iter().chain(ids).chain(results.iter().cloned());
        let rows = batches.iter().map(|batch| {
            let mass = |each: &&BatchMass| {
                batch.mass_of(&each.id).map_or(0.0, |mass| mass.kg / Dimension::Content.size(units))
            };
            let masses = materials.iter().map(|each| Cell::from(rounded(mass(each), 3)));
            let cells = [Cell::from(batch.name.as_str())].into_iter().chain(masses);
            Vec::from_iter(cells.chain(results.iter().map(|_| Cell::Empty)))
        });
        CsvRows::of([header.map(Cell::from).collect()].into_iter().chain(rows))
    }

    /// The files that the spec reads, which a result must not be written over.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }
}
