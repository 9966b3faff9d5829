//! An audit of today's recipes: which break a limit, and what redesign would save.

use std::io;

use serde_json::json;

use super::cases::{Base, Stock, number};
use super::products::{self, Product};
use super::{Findings, Plan, Plot, Sink, StudyRow, findings, in_batches};
use crate::design::{Design, LimitState, Verdict};
use crate::error::{Result, ensure};
use crate::sheet::Cell;

const COLUMNS: [&str; 10] = [
    "name",
    "volume",
    "status",
    "cost",
    "cheapest",
    "saving",
    "saving_a_year",
    "fails_on",
    "warns_on",
    "reason",
];

pub struct Audit {
    products: Vec<Product>,
    stock: Stock,
}

impl Audit {
    pub fn new(base: &Base, table: &str) -> Result<Self> {
        let products = products::read(base, &table.into(), "study.audit")?;
        ensure!(
            products.iter().any(|product| product.job.recipe.is_some()),
            "study.audit",
            "the table has no column for any material"
        );
        Ok(Self { stock: Stock::of(products.iter().map(|product| &product.job))?, products })
    }

    /// The row, and the saving a year.
    fn row(&self, product: &Product) -> (StudyRow, Option<f64>) {
        let checked = product.job.check();
        let design = checked.as_ref().ok();
        let cheapest = design.and_then(|design| design.cheapest.as_ref());
        let saving = design.and_then(|design| design.saving.flatten());
        let yearly = saving.zip(product.volume).map(|(saving, volume)| saving * volume);
        let names = |chosen: fn(&LimitState) -> bool| {
            let limits =
                design.iter().flat_map(|design| &design.limits).filter(|limit| chosen(limit));
            Cell::from(
                Some(Vec::from_iter(limits.map(|limit| limit.name.as_str())).join(" "))
                    .filter(|names| !names.is_empty()),
            )
        };
        let redesigned = self.stock.masses(cheapest.map_or(&[], |cheapest| &cheapest.recipe));
        let cells: [Cell; COLUMNS.len()] = [
            product.name.as_str().into(),
            number(product.volume),
            design.map_or("error", |design| design.status.name()).into(),
            number(design.and_then(|design| design.cost)),
            number(cheapest.and_then(|cheapest| cheapest.cost)),
            number(saving),
            number(yearly),
            names(LimitState::fails),
            names(|limit| !limit.met && !limit.fails()),
            checked
                .as_ref()
                .err()
                .map(ToString::to_string)
                .or(saving
                    .is_none()
                    .then(|| "no recipe from these materials meets every limit".to_owned()))
                .into(),
        ];
        let cells = cells.into_iter().chain(redesigned).collect();
        (StudyRow { label: product.name.clone(), cells, design: checked.ok() }, yearly)
    }
}

impl Plan for Audit {
    fn kind(&self) -> &'static str {
        "audit"
    }

    fn columns(&self) -> Vec<String> {
        COLUMNS
            .map(str::to_owned)
            .into_iter()
            .chain(self.stock.ids.iter().map(|id| format!("cheapest.{id}")))
            .collect()
    }

    fn stock(&self) -> &Stock {
        &self.stock
    }

    fn cases(&self) -> usize {
        self.products.len()
    }

    fn plot(&self) -> Plot {
        Plot::Bars(if self.products.iter().any(|product| product.volume.is_some()) { 6 } else { 5 })
    }

    fn run(&self, sink: Sink<'_>) -> io::Result<Findings> {
        let (mut passing, mut failing, mut saved, mut to_comply) = (0, 0, 0.0, 0.0);
        let mut without_redesign = 0;
        in_batches(
            self.cases(),
            |index| self.row(&self.products[index]),
            |_, rows, share| {
                for (row, yearly) in &rows {
                    without_redesign += usize::from(
                        row.design.as_ref().is_none_or(|design| design.saving.flatten().is_none()),
                    );
                    match row.design.as_ref().map(|design: &Design| design.status) {
                        Some(Verdict::Pass) => {
                            (passing, saved) = (passing + 1, saved + yearly.unwrap_or(0.0).max(0.0))
                        }
                        Some(_) => {
                            (failing, to_comply) = (failing + 1, to_comply - yearly.unwrap_or(0.0))
                        }
                        None => {}
                    }
                }
                sink(rows.into_iter().map(|(row, _)| row).collect(), share)
            },
        )?;
        let figures = json!({
            "recipes": self.cases(),
            "pass": passing,
            "fail": failing,
            "left_out_of_the_totals": without_redesign,
            "saving_a_year_on_those_that_pass": saved,
            "cost_a_year_to_mend_those_that_fail": to_comply,
        });
        Ok(findings(passing + failing > 0, figures))
    }
}
