//! The powders and aggregates that make a list of products most cheaply.

use std::io;

use rayon::prelude::*;

use super::search::{GAP, Room, Search, Selection};
use crate::concrete::Kind;
use crate::design::{Materials, Offered};
use crate::error::{Result, ensure, ensure_at_most};
use crate::solver::Status;
use crate::spec::{Job, StockSpec};
use crate::study::cases::{Base, Stock, number};
use crate::study::figures::{Aside, Column, Figure, Findings, Role, Unit};
use crate::study::plan::{Outline, Plan, Sink, in_batches};
use crate::study::products::{self, Product};
use crate::units::Dimension;

/// The best stock and its runners-up.
const STOCKS_LISTED: usize = 4;
const MOST_PRODUCTS: usize = 2000;

pub struct Silos {
    pub(super) products: Vec<Product>,
    pub(super) stock: Stock,
    /// The silos, and the bins. A material's bit is its place in `stock`.
    pub(super) rooms: [Room; 2],
}

impl Silos {
    pub fn new(base: &Base, spec: &StockSpec, key: &str) -> Result<Self> {
        let listed = format!("{key}.products");
        let products = products::read(base, &spec.products, &listed)?;
        ensure_at_most(&listed, products.len(), MOST_PRODUCTS)?;
        for product in &products {
            ensure!(product.volume > Some(0.0), listed, "`{}` has no volume", product.name);
        }
        let stock = Stock::of(products.iter().map(|product| &product.job))?;
        ensure_at_most("materials", stock.ids.len(), Materials::BITS as usize)?;
        let room = |name: &str, places: Option<usize>, is_of_it: fn(Kind) -> bool| {
            ensure!(places != Some(0), format!("{key}.{name}"), "expected at least 1");
            let all = products.iter().flat_map(|product| product.job.materials());
            let materials = all
                .filter(|each| is_of_it(each.kind))
                .fold(0, |all, each| all | stock.bit(&each.id));
            Ok(Room {
                materials,
                places: places.unwrap_or(usize::MAX).min(Materials::BITS as usize),
            })
        };
        let rooms = [
            room("silos", spec.silos, Kind::is_powder)?,
            room("bins", spec.bins, Kind::is_aggregate)?,
        ];
        Ok(Self { products, stock, rooms })
    }

    fn competing(&self) -> Materials {
        self.rooms[0].materials | self.rooms[1].materials
    }

    /// Each product's job, held to the blend that all that is offered can make.
    pub(super) fn jobs(&self) -> Vec<Job> {
        self.products.par_iter().map(|product| product.job.holding_its_blend()).collect()
    }

    /// Those that have a recipe from all that is offered, the largest first, each after its index.
    pub(super) fn offered<'a>(&self, jobs: &'a [Job]) -> (Vec<usize>, Vec<(f64, Offered<'a>)>) {
        let mut order = Vec::from_iter(0..jobs.len());
        order.sort_by(|&a, &b| self.products[b].size().total_cmp(&self.products[a].size()));
        let made = order.into_par_iter().filter_map(|index| {
            let bits = jobs[index]
                .materials()
                .iter()
                .map(|each| self.stock.bit(&each.id) & self.competing());
            let offered = Offered::new(&jobs[index], bits.collect());
            offered
                .cheapest(self.competing())
                .cost
                .is_finite()
                .then_some((index, (self.products[index].size(), offered)))
        });
        made.unzip()
    }

    /// A job with only these powders and aggregates.
    pub(super) fn restricted(&self, job: &Job, kept: Materials) -> Job {
        let mut job = job.clone();
        let gone = job
            .plant
            .materials
            .iter_mut()
            .filter(|each| self.stock.bit(&each.id) & self.competing() & !kept != 0);
        gone.for_each(|material| material.max = Some(0.0));
        job
    }

    pub(super) fn ids(&self, set: Materials) -> Vec<&str> {
        self.stock
            .ids
            .iter()
            .map(String::as_str)
            .filter(|id| self.stock.bit(id) & set != 0)
            .collect()
    }

    fn runners_up(&self, best: Selection, others: &[Selection]) -> Aside {
        let row = |other: &Selection| {
            let [with, without] =
                [other.materials & !best.materials, best.materials & !other.materials];
            let [all, with, without] =
                [other.materials, with, without].map(|set| self.ids(set).join(", ").into());
            vec![all, with, without, number(Some(other.cost)), number(Some(other.cost - best.cost))]
        };
        let totals = ["total_cost", "dearer_by"].map(|name| Column::new(name, Unit::Total));
        let columns = ["stock", "with", "without"].map(Column::plain).into_iter().chain(totals);
        Aside {
            name: "runners_up",
            columns: columns.collect(),
            rows: others.iter().map(row).collect(),
        }
    }
}

impl Stock {
    pub(super) fn bit(&self, id: &str) -> Materials {
        self.ids.iter().position(|own| own == id).map_or(0, |place| 1 << place)
    }
}

/// Tells a sink of a search whose length is not known, up to a share of the work.
pub fn progress(sink: Sink<'_>, mut left: f64) -> impl FnMut() -> io::Result<()> {
    move || {
        let share = left / 500.0;
        left -= share;
        sink(Vec::new(), share)
    }
}

impl Plan for Silos {
    fn products(&self) -> &[Product] {
        &self.products
    }

    fn outline(&self) -> Outline {
        let before = [Column::plain("name"), Column::new("volume", Unit::Of(Dimension::Volume))];
        let after = [Column::new("total_cost", Unit::Total), Column::plain("reason")];
        let design = self.stock.columns([Some(Role::Y), None, None]);
        self.stock.outline("stock", self.products.len(), &[&before, &design, &after])
    }

    fn run(&self, sink: Sink<'_>) -> io::Result<Findings> {
        let jobs = self.jobs();
        let (_, offered) = self.offered(&jobs);
        let mut go_on = progress(sink, 0.9);
        let Search { best: found, bound, .. } =
            Search::run(&offered, self.rooms, STOCKS_LISTED, &[], &mut go_on)?;
        let best = found.first().copied().filter(|_| !offered.is_empty());
        let mut one_more = |which: usize| {
            let mut rooms = self.rooms;
            rooms[which].places += 1;
            let search = Search::run(&offered, rooms, 1, best.as_slice(), &mut go_on)?;
            Ok::<_, io::Error>(search.best.first().copied())
        };
        let wider = [one_more(0)?, one_more(1)?];
        drop(go_on);

        let kept = best.map_or(self.competing(), |best| best.materials);
        let row = |index: usize| {
            let product = &self.products[index];
            let design = self.restricted(&jobs[index], kept).design();
            let total = design.iter().find_map(|design| Some(design.cost? * product.size()));
            let mut row = self.stock.row(
                product.name.clone(),
                &[product.name.as_str().into(), number(product.volume)],
                design,
                &[number(total)],
            );
            // Without a stock that fits, the rows only show what each would like.
            row.design.take_if(|_| best.is_none());
            row
        };
        in_batches(jobs.len(), &mut |rows, share| sink(rows, 0.1 * share), row, |row| row)?;

        let everything = offered
            .iter()
            .map(|(volume, own)| volume * own.cheapest(self.competing()).cost)
            .sum::<f64>();
        let gap = best.map(|best| ((best.cost - bound) / best.cost.abs().max(1e-9)).max(0.0));
        let status = Status::new(
            best.is_some(),
            gap.map_or(bound == f64::INFINITY || offered.is_empty(), |gap| gap <= GAP),
        );
        let worth = |wider: Option<Selection>| Some(best?.cost - wider?.cost);
        let more = |wider: Option<Selection>| {
            Some(self.ids(wider?.materials & !best.map_or(0, |best| best.materials)))
        };
        let figures = [
            Figure::plain("status", crate::design::Verdict::from(status)),
            Figure::plain("stock", best.map(|best| self.ids(best.materials))),
            Figure::plain("products", self.products.len()),
            Figure::plain("without_a_recipe", self.products.len() - offered.len()),
            Figure::new("total_cost", best.map(|best| best.cost), Unit::Total),
            Figure::new("bound", best.map(|best| bound.min(best.cost)), Unit::Total),
            Figure::new("gap", gap, Unit::Fraction),
            Figure::new("total_cost_with_everything", everything, Unit::Total),
            Figure::new("worth_of_one_more_silo", worth(wider[0]), Unit::Total),
            Figure::plain("one_more_silo_brings", more(wider[0])),
            Figure::new("worth_of_one_more_bin", worth(wider[1]), Unit::Total),
            Figure::plain("one_more_bin_brings", more(wider[1])),
        ];
        let asides = Vec::from_iter(best.map(|best| self.runners_up(best, &found[1..])));
        Ok(Findings { asides, ..Findings::new(best.is_some(), figures) })
    }
}
