//! Many designs: sweeps, the carbon front, price risk, the order book, audits and catalogues.

mod audit;
mod cases;
mod catalogue;
mod figures;
mod front;
mod jobs;
mod order_book;
mod plan;
mod products;
mod risk;
mod sweep;
mod writing;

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
pub(crate) use products::Product;
pub(crate) use writing::OnProgress;

use crate::error::{Error, Result};
use crate::model::Model;
use crate::spec::{Allowance, Document, StudySpec};
use crate::units::Units;
use plan::Plan;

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
        if study.audit.is_some() {
            base.set("recipe", Value::Null)?;
        }
        base.set("brief", true.into())?;
        let base = cases::Base::new(base, model, allowance);
        let is_sweep = !study.vary.is_empty() || study.scenarios.is_some();
        let kinds = [
            is_sweep,
            study.pareto.is_some(),
            study.risk.is_some(),
            study.order_book.is_some(),
            study.audit.is_some(),
            study.catalogue.is_some(),
        ];
        let plan = match &study {
            _ if kinds.into_iter().filter(|&is_given| is_given).count() != 1 => {
                Err(Error::invalid(
                    "study",
                    "expected exactly one kind of study: `vary` and `scenarios`, `pareto`, `risk`, `order_book`, `audit` or `catalogue`",
                ))
            }
            StudySpec { pareto: Some(points), .. } => boxed(front::Front::new(&base, *points)),
            StudySpec { risk: Some(risk), .. } => boxed(risk::Risk::new(&base, risk)),
            StudySpec { order_book: Some(book), .. } => {
                boxed(order_book::OrderBook::new(&base, book))
            }
            StudySpec { audit: Some(table), .. } => boxed(audit::Audit::new(&base, table)),
            StudySpec { catalogue: Some(list), .. } => {
                boxed(catalogue::Catalogue::new(&base, list))
            }
            _ => boxed(sweep::Sweep::new(base.clone(), &study)),
        };
        let plan = plan.map_err(|error| document.locate(error))?;
        let currency = spec.currency.or(spec.materials.is_none().then(|| "EUR".to_owned()));
        Ok(Self { files: base.files(), plan, name: spec.name, currency })
    }

    /// `sweep`, `pareto`, `risk`, `order_book`, `audit` or `catalogue`.
    pub fn kind(&self) -> &'static str {
        self.plan.kind()
    }

    /// The name of each cell of a row.
    pub fn columns(&self) -> Vec<String> {
        self.typed_columns().into_iter().map(|column| column.name).collect()
    }

    pub(crate) fn typed_columns(&self) -> Vec<Column> {
        let mut columns = self.plan.columns();
        // A material called "cost" must not hide the cost.
        for index in 0..columns.len() {
            while columns[..index].iter().any(|earlier| earlier.name == columns[index].name) {
                columns[index].name.push('_');
            }
        }
        columns
    }

    /// How many rows there will be.
    pub fn cases(&self) -> usize {
        self.plan.cases()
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

    /// Each material's id and name.
    pub(crate) fn materials(&self) -> impl Iterator<Item = (&String, &String)> {
        self.plan.stock().ids.iter().zip(&self.plan.stock().names)
    }

    pub(crate) fn units(&self) -> Units {
        self.plan.stock().units.unwrap_or(Units::Si)
    }
}

fn boxed(plan: Result<impl Plan + 'static>) -> Result<Box<dyn Plan>> {
    Ok(Box::new(plan?))
}
