//! Many designs: catalogues, revisions, the stock to keep, sweeps, the carbon front, price risk and the order book.

mod audit;
mod cases;
mod catalogue;
mod families;
mod figures;
mod front;
mod jobs;
mod order_book;
mod path;
mod plan;
mod products;
mod revise;
mod risk;
mod silos;

mod sweep;
mod writing;

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;

use serde_json::Value;

pub use crate::sheet::Cell;
pub(crate) use figures::Column;
pub use figures::Findings;
#[cfg(feature = "report")]
pub(crate) use figures::{Figure, Key, Role, Unit};
pub(crate) use jobs::products_of;
pub use plan::{Sink, StudyRow};
#[cfg(feature = "serve")]
pub(crate) use products::MOST_PRODUCTS;
pub(crate) use products::Product;

pub(crate) use writing::{OnProgress, StudyJson};

use crate::error::{Error, Result};
use crate::model::Model;
use crate::spec::{Allowance, Document};
use crate::units::Units;
use plan::{Outline, Plan};
use {
    audit::Audit, catalogue::Catalogue, front::Front, order_book::OrderBook, risk::Risk,
    sweep::Sweep,
};

const ONE_KIND: &str = "expected exactly one kind of study: `vary` and `scenarios`, `pareto`, `risk`, `order_book`, `audit`, `catalogue`, `revise`, `path`, `stock` or `offers`";

/// A spec's `[study]`, validated and ready to run on all cores. Its rows are the same, and in the
/// same order, on any number of threads.
///
/// ```
/// use mixwright::{Document, Study};
///
/// let spec = "concrete.class = 'C25/30'\nstudy.vary.'materials.ash.price' = [40, 120]";
/// let (rows, _) = Study::new(&Document::parse(spec)?)?.collect();
/// assert!(rows[0].design.as_ref().unwrap().cost < rows[1].design.as_ref().unwrap().cost);
/// # Ok::<(), mixwright::Error>(())
/// ```
pub struct Study {
    plan: Box<dyn Plan>,
    base: cases::Base,
    pub(crate) outline: Outline,
    /// The spec's labels.
    pub(crate) name: Option<String>,
    pub(crate) currency: Option<String>,
    files: Vec<PathBuf>,
}

impl Study {
    /// Validates the study, and every key that it sets, before anything is solved.
    ///
    /// # Errors
    /// The spec has no study or more than one kind, or a key or a value in it is at fault.
    pub fn new(document: &Document) -> Result<Self> {
        Self::within(document, None, &Allowance::default())
    }

    /// As [`new`](Self::new), with every case kept to an allowance, and under `model` if one is given.
    pub(crate) fn within(
        document: &Document,
        model: Option<Model>,
        allowance: &Allowance,
    ) -> Result<Self> {
        let spec = document.spec()?;
        let study = spec.study.unwrap_or_default();
        let mut base = document.clone();
        base.set("study", Value::Null)?;
        base.set("batch", Value::Null)?;
        if study.audit.is_some() || study.revise.is_some() {
            base.set("recipe", Value::Null)?;
        }
        if study.revise.is_some() && !spec.limits.contains_key("change") {
            base.set("limits.change.max", crate::design::USUAL_CHANGE.into())?;
        }
        base.set("brief", true.into())?;
        let base = &cases::Base::new(base, model, allowance);
        let sweep = Some(&study).filter(|own| !own.vary.is_empty() || own.scenarios.is_some());
        let kinds = [
            kind(sweep, |study| Sweep::new(base.clone(), study)),
            kind(study.pareto, |points| Front::new(base, points)),
            kind(study.risk.as_ref(), |risk| Risk::new(base, risk)),
            kind(study.order_book.as_ref(), |book| OrderBook::new(base, book)),
            kind(study.audit.as_ref(), |table| Audit::new(base, table)),
            kind(study.catalogue.as_ref(), |list| Catalogue::new(base, list)),
            kind(study.revise.as_ref(), |recipes| revise::Revise::new(base, recipes)),
            kind(study.path, |step| path::Path::new(base, step)),
            kind(study.stock.as_ref(), |room| silos::Silos::new(base, room, "study.stock")),
            kind(study.offers.as_ref(), |room| silos::Offers::new(base, room)),
        ];
        let plan = match <[_; 1]>::try_from(Vec::from_iter(kinds.into_iter().flatten())) {
            Ok([validate]) => validate(),
            Err(_) => Err(Error::invalid("study", ONE_KIND)),
        };
        let plan = plan.map_err(|error| document.locate(error))?;
        let mut outline = plan.outline();
        // A material called "cost" must not hide the cost.
        let mut names = HashSet::new();
        for Column { name, .. } in &mut outline.columns {
            while !names.insert(name.clone()) {
                name.push('_');
            }
        }
        let currency = spec.currency.or(spec.materials.is_none().then(|| "EUR".to_owned()));
        Ok(Self {
            files: base.files(),
            base: base.clone(),
            plan,
            outline,
            name: spec.name,
            currency,
        })
    }

    /// `sweep`, `pareto`, `risk`, `order_book`, `audit`, `catalogue`, `revise`, `path`, `stock` or `offers`.
    pub fn kind(&self) -> &'static str {
        self.outline.kind
    }

    /// The name of each cell of a row.
    pub fn columns(&self) -> Vec<String> {
        self.outline.columns.iter().map(|column| column.name.clone()).collect()
    }

    /// How many rows there will be. A path may end sooner.
    pub fn cases(&self) -> usize {
        self.outline.cases
    }

    /// The files that it reads, which a result must not be written over.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Runs it, handing the rows to `sink` as they are ready. Memory does not grow with the cases.
    ///
    /// # Errors
    /// Only those of `sink`, which is also the way to cancel.
    pub fn run(&self, sink: Sink<'_>) -> io::Result<Findings> {
        self.plan.run(sink)
    }

    /// Runs it and keeps every row.
    pub fn collect(&self) -> (Vec<StudyRow>, Findings) {
        let mut rows = Vec::new();
        let findings = self.run(&mut |batch, _| {
            rows.extend(batch);
            Ok(())
        });
        (rows, findings.unwrap_or_default())
    }

    /// Those whose recipes may be approved, one for each row.
    pub(crate) fn products(&self) -> &[Product] {
        self.plan.products()
    }

    /// The spec of one of those alone.
    pub(crate) fn document_of(&self, product: &Product) -> Result<Document> {
        self.base.document_with(&product.changes)
    }

    /// Each material's id and name.
    pub(crate) fn materials(&self) -> impl Iterator<Item = (&String, &String)> {
        self.outline.stock.ids.iter().zip(&self.outline.stock.names)
    }

    pub(crate) fn units(&self) -> Units {
        self.outline.stock.units.unwrap_or(Units::Si)
    }
}

type Validate<'a> = Box<dyn FnOnce() -> Result<Box<dyn Plan>> + 'a>;

/// A kind of study, if the spec has its key.
fn kind<'a, Key: 'a, Kind: Plan + 'static>(
    key: Option<Key>,
    new: impl FnOnce(Key) -> Result<Kind> + 'a,
) -> Option<Validate<'a>> {
    let key = key?;
    Some(Box::new(|| Ok(Box::new(new(key)?))))
}
