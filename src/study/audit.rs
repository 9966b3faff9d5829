//! An audit of today's recipes: which break a limit, and what redesign would save.

use std::io;

use super::cases::{Base, Stock, number};
use super::figures::{CONTENT, COST, Column, Figure, Findings, Role, Unit};
use super::plan::{Plan, Sink, StudyRow, in_batches};
use super::products::{self, Product};
use crate::design::{Design, LimitState, Verdict};
use crate::error::{Result, ensure};
use crate::sheet::Cell;
use crate::units::Dimension;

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
        let saving = design.and_then(Design::saving);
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
        let cells = [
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

    fn columns(&self) -> Vec<Column> {
        let has_volumes = self.products.iter().any(|product| product.volume.is_some());
        let own = [
            Column::plain("name"),
            Column::new("volume", Unit::Of(Dimension::Volume)),
            Column::plain("status"),
            Column::new("cost", COST),
            Column::new("cheapest", COST),
            Column { role: (!has_volumes).then_some(Role::Y), ..Column::new("saving", COST) },
            Column {
                role: has_volumes.then_some(Role::Y),
                ..Column::new("saving_a_year", Unit::Total)
            },
            Column::plain("fails_on"),
            Column::plain("warns_on"),
            Column::plain("reason"),
        ];
        let masses = self.stock.ids.iter().map(|id| Column::new(format!("cheapest.{id}"), CONTENT));
        own.into_iter().chain(masses).collect()
    }

    fn stock(&self) -> &Stock {
        &self.stock
    }

    fn cases(&self) -> usize {
        self.products.len()
    }

    fn run(&self, sink: Sink<'_>) -> io::Result<Findings> {
        let (mut passing, mut failing, mut saved, mut to_comply) = (0, 0, 0.0, 0.0);
        let (mut unproven, mut without_redesign) = (0, 0);
        in_batches(
            self.cases(),
            |index| self.row(&self.products[index]),
            |_, rows, share| {
                for (row, yearly) in &rows {
                    without_redesign += usize::from(
                        row.design.as_ref().is_none_or(|design| design.saving().is_none()),
                    );
                    match row.design.as_ref().map(|design: &Design| design.status) {
                        Some(Verdict::Pass) => {
                            (passing, saved) = (passing + 1, saved + yearly.unwrap_or(0.0).max(0.0))
                        }
                        Some(Verdict::Unproven) => unproven += 1,
                        Some(_) => {
                            (failing, to_comply) = (failing + 1, to_comply - yearly.unwrap_or(0.0))
                        }
                        None => {}
                    }
                }
                sink(rows.into_iter().map(|(row, _)| row).collect(), share)
            },
        )?;
        let figures = [
            Figure::plain("recipes", self.cases()),
            Figure::plain("pass", passing),
            Figure::plain("unproven", unproven),
            Figure::plain("fail", failing),
            Figure::plain("left_out_of_the_totals", without_redesign),
            Figure::new("saving_a_year_on_those_that_pass", saved, Unit::Total),
            Figure::new("cost_a_year_to_mend_those_that_fail", to_comply, Unit::Total),
        ];
        Ok(Findings::new(passing + unproven + failing > 0, figures))
    }
}
