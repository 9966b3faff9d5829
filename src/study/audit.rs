//! An audit of today's recipes: which break a limit, and what redesign would save.

use std::io;

use super::cases::{Base, Stock, number, text};
use super::figures::{CONTENT, COST, Column, Figure, Findings, Role, Unit};
use super::plan::{Outline, Plan, Sink, StudyRow, in_batches};
use super::products::{self, Product};
use crate::design::{Design, LimitState, Verdict};
use crate::error::{Result, ensure};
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
            let limits = design.iter().flat_map(|own| &own.limits).filter(|limit| chosen(limit));
            text(Vec::from_iter(limits.map(|limit| limit.name.as_str())).join(" "))
        };
        let redesigned = self.stock.masses(cheapest.map_or(&[], |cheapest| &cheapest.recipe));
        let unmet = saving.is_none().then_some("no recipe from these materials meets every limit");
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
            checked.as_ref().map_or_else(|error| error.to_string().into(), |_| unmet.into()),
        ];
        let cells = cells.into_iter().chain(redesigned).collect();
        (StudyRow { label: product.name.clone(), cells, design: checked.ok() }, yearly)
    }
}

impl Plan for Audit {
    fn outline(&self) -> Outline {
        let has_volumes = self.products.iter().any(|product| product.volume.is_some());
        let own = [
            Column::plain("name"),
            Column::new("volume", Unit::Of(Dimension::Volume)),
            Column::plain("status"),
            Column::new("cost", COST),
            Column::new("cheapest", COST),
            Column::new("saving", COST).plotted((!has_volumes).then_some(Role::Y)),
            Column::new("saving_a_year", Unit::Total).plotted(has_volumes.then_some(Role::Y)),
        ];
        let verdicts = ["fails_on", "warns_on", "reason"].map(Column::plain);
        let masses = self.stock.ids.iter().map(|id| Column::new(format!("cheapest.{id}"), CONTENT));
        self.stock.outline(
            "audit",
            self.products.len(),
            &[&own, &verdicts, &Vec::from_iter(masses)],
        )
    }

    fn run(&self, sink: Sink<'_>) -> io::Result<Findings> {
        let (mut passing, mut failing, mut saved, mut to_comply) = (0, 0, 0.0, 0.0);
        let (mut unproven, mut without_redesign) = (0, 0);
        let solve = |index: usize| self.row(&self.products[index]);
        in_batches(self.products.len(), sink, solve, |(row, yearly)| {
            let (design, yearly) = (row.design.as_ref(), yearly.unwrap_or(0.0));
            without_redesign += usize::from(design.and_then(Design::saving).is_none());
            match design.map(|design| design.status) {
                Some(Verdict::Pass) => (passing, saved) = (passing + 1, saved + yearly.max(0.0)),
                Some(Verdict::Unproven) => unproven += 1,
                Some(_) => (failing, to_comply) = (failing + 1, to_comply - yearly),
                None => {}
            }
            row
        })?;
        let figures = [
            Figure::plain("recipes", self.products.len()),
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
