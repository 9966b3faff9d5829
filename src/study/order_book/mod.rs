//! The cheapest recipes for many products that share scarce materials and a carbon budget.

mod branching;
mod master;
mod sharing;

use std::io;

use rayon::prelude::*;

use self::branching::{BOOK_GAP, Solved};
use self::sharing::{Scarce, Sharing};
use super::cases::{Base, Stock, number, reason};
use super::figures::{Column, Figure, Findings, Key, Role, Unit};
use super::plan::{Outline, Plan, Sink, StudyRow};
use super::products::{self, Product};
use crate::design::{Design, Prepared, Verdict};
use crate::error::{Result, ensure};
use crate::sheet::Cell;
use crate::solver::Status;
use crate::spec::{OrderBookSpec, measured};
use crate::text::unknown;
use crate::units::{Amount, Dimension};

const KEY: &str = "study.order_book";

pub struct OrderBook {
    products: Vec<Product>,
    scarce: Vec<Scarce>,
    stock: Stock,
}

/// How the products that can be made fare together.
struct Shared {
    status: Verdict,
    /// One for each product, or none at all.
    designs: Vec<Design>,
    objective: Option<f64>,
    bound: Option<f64>,
    gap: Option<f64>,
    /// The figures of each scarce thing.
    scarce: Vec<Figure>,
    failure: Option<String>,
}

impl OrderBook {
    pub fn new(base: &Base, spec: &OrderBookSpec) -> Result<Self> {
        let key = format!("{KEY}.products");
        let products = products::read(base, &spec.products, &key)?;
        for product in &products {
            ensure!(product.volume.is_some(), key, "`{}` has no volume", product.name);
            if spec.carbon_budget.is_some() {
                product.job.plant.require_co2("carbon_budget")?;
            }
        }
        let stock = Stock::of(products.iter().map(|product| &product.job))?;
        let units = (Dimension::Stock, products[0].job.labels.input_units);
        let scarce = |(material, amount): (Option<&String>, &Amount)| {
            let key =
                material.map_or(format!("{KEY}.carbon_budget"), |id| format!("{KEY}.supply.{id}"));
            if let Some(id) = material {
                ensure!(stock.ids.contains(id), key, "{}", unknown("material", id, &stock.ids));
            }
            let tonnes = measured(key, Some(amount), units, 0.0..=1e9)?.unwrap_or_default();
            Ok(Scarce { material: material.cloned(), tonnes })
        };
        let supplies = spec.supply.iter().map(|(id, amount)| (Some(id), amount));
        let limited = supplies.chain(spec.carbon_budget.iter().map(|amount| (None, amount)));
        Ok(Self { scarce: limited.map(scarce).collect::<Result<_>>()?, products, stock })
    }

    fn row(&self, product: &Product, design: Option<Design>, status: &str, why: Cell) -> StudyRow {
        let outcome = self.stock.cells(status, design.as_ref());
        let total = number(design.as_ref().and_then(|design| Some(design.cost? * product.size())));
        let labels = [product.name.as_str().into(), number(product.volume)];
        let cells = labels.into_iter().chain(outcome).chain([total, why]).collect();
        StudyRow { label: product.name.clone(), cells, design }
    }
}

fn share(sharing: &Sharing<'_>, sink: Sink<'_>) -> io::Result<Shared> {
    let Solved { root, best, bound, failure } = branching::solve(sharing, sink)?;
    let fitting = root.as_ref().filter(|blend| !blend.overdraws);
    let (objective, gap) = best.as_ref().map(|best| (best.cost, best.gap(bound))).unzip();
    let (designs, left) = best.map(|best| (best.designs, best.left)).unzip();
    let is_proven = gap.map_or(bound == f64::INFINITY, |gap| gap <= BOOK_GAP);
    let scarce = sharing.scarce.iter().enumerate().flat_map(|(thing, scarce)| {
        let tonnes = Unit::Of(Dimension::Stock);
        let key = scarce.material.clone().map_or(Key::Word("co2"), Key::Id);
        let needed = left.is_none().then(|| sharing.least_needed(thing));
        let figures = [
            Figure::new("supply", scarce.tonnes, tonnes),
            Figure::new("used", left.as_ref().map(|left| scarce.tonnes - left[thing]), tonnes),
            Figure::new("least_needed", needed, tonnes),
            Figure::plain("value_of_one_more_tonne", fitting.map(|blend| blend.values[thing])),
        ];
        figures.map(|figure| figure.under(key.clone()).under(Key::Word("scarce")))
    });
    Ok(Shared {
        status: Status::new(designs.is_some(), is_proven).into(),
        designs: designs.unwrap_or_default(),
        objective,
        bound: objective.map(|cost| bound.min(cost)),
        gap,
        scarce: scarce.collect(),
        failure: failure.map(|failure| format!("the master programme failed: {failure}")),
    })
}

impl Plan for OrderBook {
    fn products(&self) -> &[Product] {
        &self.products
    }

    fn outline(&self) -> Outline {
        let before = [Column::plain("name"), Column::new("volume", Unit::Of(Dimension::Volume))];
        let after = [Column::new("total_cost", Unit::Total), Column::plain("reason")];
        let design = self.stock.columns([Some(Role::Y), None, None]);
        self.stock.outline("order_book", self.products.len(), &[&before, &design, &after])
    }

    fn run(&self, sink: Sink<'_>) -> io::Result<Findings> {
        let verdict = |design: &Result<Design>| {
            design.as_ref().map_or(Verdict::Unknown, |design| design.status)
        };
        let alone =
            Vec::from_par_iter(self.products.par_iter().map(|own| Prepared::for_rises(&own.job)));
        let made = self
            .products
            .iter()
            .zip(&alone)
            .filter_map(|(product, own)| Some((product, own.as_ref().ok()?)));
        let (products, prepared): (Vec<_>, Vec<_>) = made.unzip();
        let sharing = Sharing { products, prepared: &prepared, scarce: &self.scarce };
        let shared = share(&sharing, sink)?;
        let refusals =
            Vec::from_iter(alone.into_iter().map(|own| own.err().map(|refusal| *refusal)));
        // The book is only as good as its worst product, though the rest are still designed.
        let verdicts = refusals.iter().flatten().map(verdict);
        let worst = verdicts.min_by_key(|&verdict| verdict != Verdict::Infeasible);
        let status = worst.unwrap_or(shared.status);

        let mut designs = shared.designs.into_iter();
        let row = |(product, refusal): (&Product, Option<Result<Design>>)| {
            let Some(design) = refusal.or_else(|| designs.next().map(Ok)) else {
                let unfit = "no recipes were found that fit the supplies together";
                let why = shared.failure.as_deref().unwrap_or(unfit);
                return self.row(product, None, shared.status.name(), why.into());
            };
            let (status, why) = (verdict(&design).name(), reason(&design));
            self.row(product, design.ok(), status, why)
        };
        let rows: Vec<StudyRow> = self.products.iter().zip(refusals).map(row).collect();
        let costs: Vec<f64> = (rows.iter().zip(&self.products))
            .filter_map(|(row, product)| Some(row.design.as_ref()?.cost? * product.size()))
            .collect();
        sink(rows, 0.5)?;

        let total = (!costs.is_empty()).then(|| costs.iter().sum::<f64>());
        let figures = [
            Figure::plain("status", status),
            Figure::plain("products", self.products.len()),
            Figure::plain("without_a_recipe", self.products.len() - costs.len()),
            Figure::new("total_cost", total, Unit::Total),
            Figure::new("objective", shared.objective, Unit::Total),
            Figure::new("bound", shared.bound, Unit::Total),
            Figure::new("gap", shared.gap, Unit::Fraction),
        ];
        let failure = shared.failure.map(|failure| Figure::plain("warning", failure));
        let none_scarce =
            shared.scarce.is_empty().then(|| Figure::plain("scarce", serde_json::Map::new()));
        let figures = figures.into_iter().chain(shared.scarce).chain(none_scarce).chain(failure);
        Ok(Findings::new(status.is_success(), figures))
    }
}
