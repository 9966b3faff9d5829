//! The trial batches that most lower the expected cost of a plant's assured recipes.
//!
//! The candidates are the cheapest recipes under draws of the plant layer's β (Thompson sampling):
//! each would be the best if the plant were like that draw. Of those, the batch whose result is
//! expected to save most is added, one at a time (the knowledge gradient).

mod answer;
mod batches;
mod candidates;
mod choice;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::{Error, Result, ensure, within};
use crate::model::Model;
use crate::spec::{Allowance, Assurance, Document, Spec, measured};
use crate::study::{Product, products_of};
use crate::units::{Amount, Dimension, rounded};
#[cfg(feature = "report")]
pub(crate) use answer::materials_of;
pub use answer::{Batch, BatchMass, Trials};
use batches::Laboratory;
use candidates::Pool;
use choice::Knowledge;

const MOST_BATCHES: usize = 24;
/// The batches that are looked at beyond those asked for, to see when they stop paying.
const FURTHER_BATCHES: usize = 9;
/// Of more products than this, the largest stand for all.
const MOST_PRODUCTS: usize = 48;
/// Casting and testing a batch is taken to cost as much as this many m³ of the concrete.
const BATCH_IN_CUBIC_METRES: f64 = 5.0;

/// How many batches to suggest, and what they and the concrete are worth.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[non_exhaustive]
pub struct TrialOptions {
    /// How many batches, from 1 to 24 [default: 3]
    #[cfg_attr(feature = "cli", arg(long))]
    pub count: Option<usize>,
    /// The litres of concrete in a laboratory batch [default: 30]
    #[cfg_attr(feature = "cli", arg(long))]
    pub litres: Option<f64>,
    /// The volume of all the products in a year [default: the sum of their own]
    #[cfg_attr(feature = "cli", arg(long, value_name = "M3"))]
    pub yearly_volume: Option<Amount>,
    /// What it costs to cast and test one batch [default: as much as 5 m³ of the concrete]
    #[cfg_attr(feature = "cli", arg(long, value_name = "MONEY"))]
    pub batch_cost: Option<f64>,
    /// Put the three-point curve on the sheet, in place of the batches that save most
    #[cfg_attr(feature = "cli", arg(long))]
    pub curve: bool,
    /// Enter the batches in the plant's book, as samples that are cast today
    #[cfg_attr(feature = "cli", arg(long))]
    pub book: bool,
}

/// A spec, with the options as its table `trials`.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
pub(crate) struct TrialRequest {
    #[serde(flatten)]
    spec: Spec,
    trials: Option<TrialOptions>,
}

impl Trials {
    /// The batches for a spec's job, or for all the cases or products of its `study`, weighted by
    /// their volumes. `model` takes the place of the spec's.
    ///
    /// ```
    /// use mixwright::Document;
    /// use mixwright::trials::{TrialOptions, Trials};
    ///
    /// let spec = Document::parse("concrete.class = 'C30/37'")?;
    /// let trials = Trials::new(&spec, None, &TrialOptions::default())?;
    /// assert!(trials.batches.len() == 3 && trials.saving > 0.0);
    /// # Ok::<(), mixwright::Error>(())
    /// ```
    ///
    /// # Errors
    /// The spec or an option is at fault, or the model has no doubt that a result could lessen.
    pub fn new(spec: &Document, model: Option<Model>, options: &TrialOptions) -> Result<Self> {
        Self::within(spec, model, options, &Allowance::default())
    }

    pub(crate) fn within(
        spec: &Document,
        model: Option<Model>,
        options: &TrialOptions,
        allowance: &Allowance,
    ) -> Result<Self> {
        let count = options.count.unwrap_or(3);
        ensure!(
            (1..=MOST_BATCHES).contains(&count),
            "count",
            "expected 1 to {MOST_BATCHES} batches, found {count}"
        );
        within("litres", options.litres, 1.0..=12_000.0)?;
        within("batch_cost", options.batch_cost, 0.0..=1e12)?;
        let (mut products, files) = products_of(spec, model, allowance, MOST_PRODUCTS)?;
        let volume = (Dimension::Volume, products[0].job.labels.input_units);
        let yearly_volume =
            measured("yearly_volume", options.yearly_volume.as_ref(), volume, 1.0..=1e9)?.or(
                products
                    .iter()
                    .map(|product| product.volume)
                    .sum::<Option<f64>>()
                    .filter(|&sum| sum > 0.0),
            );
        let mut notes = Vec::from_iter(keep_largest(&mut products));
        let asked = prepare(&mut products).map_err(|error| spec.locate(error))?;

        let pool = Pool::new(&products)?;
        notes.extend(pool.notes(&products));
        let knowledge = Knowledge::new(&pool);
        let cost = knowledge.expected_cost();
        let steps = knowledge.choose(count + FURTHER_BATCHES);
        let litres = options.litres.unwrap_or(30.0);
        let laboratory = Laboratory::new(&products, &asked, litres);
        let batches = laboratory
            .chosen(&pool, &steps[..count.min(steps.len())])
            .map_err(|error| spec.locate(error))?;
        let has_curve = options.curve || !asked.has_own_results();
        let curve = if has_curve {
            laboratory.curve().map_err(|error| spec.locate(error))?
        } else {
            Vec::new()
        };

        let batch_cost =
            options.batch_cost.or(cost.map(|cost| rounded(BATCH_IN_CUBIC_METRES * cost, 0)));
        let saving = rounded(batches.iter().filter_map(|batch| batch.saving).sum(), 2);
        let worthwhile = yearly_volume.zip(batch_cost).map(|(volume, batch_cost)| {
            steps.iter().take_while(|step| step.saving * volume > batch_cost).count()
        });
        let job = &products[0].job;
        Ok(Self {
            format: "mixwright-trials/1",
            name: job.labels.name.clone(),
            currency: job.plant.currency.clone(),
            model: asked.name().to_owned(),
            products: products.iter().map(|product| product.name.clone()).collect(),
            specimen: laboratory.specimen(),
            ages: laboratory.ages(),
            litres,
            cost: cost.map(|cost| rounded(cost, 2)),
            saving,
            yearly_volume,
            yearly_saving: yearly_volume.map(|volume| rounded(volume * saving, 0)),
            batch_cost,
            worthwhile,
            looked_at: steps.len(),
            next_saving: steps.get(count).map(|step| rounded(step.saving, 3)),
            batches,
            curve,
            notes,
            is_curve_on_sheet: options.curve,
            is_in_book: false,
            is_of_carbon: job.objective.goal() == crate::spec::Goal::Co2,
            units: job.labels.display_units,
            files,
        })
    }
}

/// Returns a note if any product is dropped.
fn keep_largest(products: &mut Vec<Product>) -> Option<String> {
    let count = products.len();
    (count > MOST_PRODUCTS).then(|| {
        products.sort_by(|a, b| b.volume.unwrap_or(0.0).total_cmp(&a.volume.unwrap_or(0.0)));
        products.truncate(MOST_PRODUCTS);
        format!("Of the {count} products, the {MOST_PRODUCTS} largest stand for all.")
    })
}

/// Makes each job an assured one, under one model that tells all their materials apart. Returns the
/// model as it was.
fn prepare(products: &mut [Product]) -> Result<Model> {
    let asked = products[0].job.model.clone();
    let is_shared = products.iter().all(|product| product.job.model.hash() == asked.hash());
    ensure!(is_shared, "model", "trials serve one model, and the cases name several");
    let stocks = products.iter().map(|product| product.job.materials());
    let model = asked.telling_apart(stocks).ok_or_else(|| {
        Error::invalid("model", format!("`{}` has no doubt about materials for trials to lessen; use the built-in model or one made from it", asked.name()))
    })?;
    for Product { job, .. } in products {
        *job = job.variant();
        job.model = model.clone();
        if job.needs.strength.assurance == Assurance::Trial {
            job.needs.strength.assurance = Assurance::default();
        }
    }
    Ok(asked)
}
