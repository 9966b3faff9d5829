//! The price at which a material would earn its place over all the products.
//!
//! From free, each set of recipes that uses it and wins raises the price to where they would tie
//! (Dinkelbach's method). Where its room is full, it must beat one of the materials there.

use std::io;

use rayon::prelude::*;

use super::choice::{Silos, progress};
use super::search::{Search, Selection, each_bit};
use crate::concrete::{Kind, Material};
use crate::design::{Materials, Offered};
use crate::error::Result;
use crate::model::response::Untested;
use crate::sheet::Cell;
use crate::spec::{Job, StockSpec};
use crate::study::cases::{Base, number, text};
use crate::study::figures::{Column, Figure, Findings, Role, Unit};
use crate::study::plan::{Outline, Plan, Sink, StudyRow};
use crate::units::rounded;

const MOST_STEPS: usize = 15;

pub struct Offers {
    silos: Silos,
    /// All that could be bought in place of another.
    materials: Vec<Material>,
}

/// The products with the best stock.
struct Standing<'a> {
    jobs: Vec<&'a Job>,
    offered: &'a [(f64, Offered<'a>)],
    best: Selection,
}

/// What a material is worth.
#[derive(Default)]
struct Worth {
    /// Of a kilogram.
    entry_price: Option<f64>,
    in_place_of: Materials,
    /// At its own price.
    saving: f64,
}

impl Offers {
    pub fn new(base: &Base, spec: &StockSpec) -> Result<Self> {
        let silos = Silos::new(base, spec, "study.offers")?;
        let all = || silos.products.iter().flat_map(|product| product.job.materials());
        let first = silos.stock.ids.iter().filter_map(|id| all().find(|each| each.id == *id));
        let is_bought =
            |kind: Kind| kind.is_powder() || kind.is_aggregate() || kind == Kind::WaterReducer;
        let materials = first.filter(|each| is_bought(each.kind)).cloned().collect();
        Ok(Self { silos, materials })
    }

    /// What the products would save with a material at a price, without another, and the kilograms that they
    /// would use. `takers` loses those that use none, as they would at no higher price either.
    fn saving(
        &self,
        at: &Standing<'_>,
        offer: (&Material, f64, bool),
        gone: Materials,
        takers: &mut [bool],
    ) -> (f64, f64) {
        let ((material, price, is_tested), kept) = (offer, at.best.materials & !gone);
        let each = takers.par_iter_mut().zip(&at.jobs).zip(at.offered).map(
            |((takes, job), (volume, own))| {
                let with_it = || {
                    let mut job =
                        self.silos.restricted(job, kept | self.silos.stock.bit(&material.id));
                    let index = job.plant.index_of("", &material.id).ok()?;
                    (job.plant.materials[index].price, job.plant.materials[index].is_withheld) =
                        (price, false);
                    job.trusted = is_tested.then_some(Untested::Material(index));
                    job.optimum()
                        .map(|best| (best.objective, best.kg[index]))
                        .filter(|&(_, kg)| kg > 0.0)
                };
                let with_it = takes.then(with_it).flatten();
                *takes = with_it.is_some();
                let (cost, kg) = with_it.unwrap_or_else(|| (own.cheapest(kept).cost, 0.0));
                (volume * (own.cheapest(at.best.materials).cost - cost), volume * kg)
            },
        );
        each.collect::<Vec<_>>()
            .into_iter()
            .fold((0.0, 0.0), |sum, more| (sum.0 + more.0, sum.1 + more.1))
    }

    fn worth(&self, at: &Standing<'_>, material: &Material, is_tested: bool) -> Worth {
        let bit = self.silos.stock.bit(&material.id);
        let full = self
            .silos
            .rooms
            .iter()
            .find(|room| room.materials & bit != 0 && room.free_places(at.best.materials) == 0);
        let rivals =
            full.map_or(vec![0], |room| each_bit(room.materials & at.best.materials).collect());
        let mut worth = Worth::default();
        for gone in rivals {
            let mut takers = vec![true; at.jobs.len()];
            for _ in 0..MOST_STEPS {
                let price = worth.entry_price.unwrap_or(0.0);
                let (saving, kg) = self.saving(at, (material, price, is_tested), gone, &mut takers);
                if kg == 0.0 || saving <= 1e-4 * price * kg {
                    break;
                }
                (worth.entry_price, worth.in_place_of) = (Some(price + saving / kg), gone);
            }
        }
        if worth.entry_price > Some(material.price) {
            let offer = (material, material.price, is_tested);
            worth.saving = self
                .saving(at, offer, worth.in_place_of, &mut vec![true; at.jobs.len()])
                .0
                .max(0.0);
        }
        worth
    }

    fn row(&self, at: &Standing<'_>, material: &Material, is_used: bool) -> StudyRow {
        let per_unit = |price: Option<f64>| {
            number(price.map(|price| rounded(price * material.stock_unit.kg, 3)))
        };
        let labels = [
            material.id.as_str().into(),
            if is_used { "in stock" } else { "left out" }.into(),
            material.stock_unit.name.as_str().into(),
            per_unit(Some(material.price)),
        ];
        let mut cells = Vec::from(labels);
        if !is_used {
            let now = self.worth(at, material, false);
            let tested = at.jobs[0].model.has_own_results().then(|| self.worth(at, material, true));
            let best = tested
                .as_ref()
                .filter(|tested| tested.entry_price > now.entry_price)
                .unwrap_or(&now);
            let reason = match best.entry_price {
                None => "it earns no place even for free",
                Some(_) if now.saving > 0.0 => "it earns its place as it stands",
                Some(_) if best.saving > 0.0 => {
                    "it earns its place if trials show it to be typical of its kind"
                }
                Some(_) => "",
            };
            cells.extend([
                per_unit(now.entry_price),
                per_unit(tested.as_ref().and(best.entry_price)),
                text(self.silos.ids(best.in_place_of).join(", ")),
                number(Some(now.saving)),
                number(tested.as_ref().map(|_| best.saving)),
                text(reason.to_owned()),
            ]);
        }
        cells.resize(10, Cell::Empty);
        StudyRow { label: material.id.clone(), cells, design: None }
    }
}

impl Plan for Offers {
    fn outline(&self) -> Outline {
        let before = ["material", "status", "per", "price"].map(Column::plain);
        let prices = [
            Column::plain("entry_price").plotted(Role::Y),
            Column::plain("entry_price_once_tested"),
            Column::plain("in_place_of"),
        ];
        let savings = ["saving_a_year", "saving_a_year_once_tested"]
            .map(|name| Column::new(name, Unit::Total));
        self.silos.stock.outline(
            "offers",
            self.materials.len(),
            &[&before, &prices, &savings, &[Column::plain("reason")]],
        )
    }

    fn run(&self, sink: Sink<'_>) -> io::Result<Findings> {
        let all_jobs = self.silos.jobs();
        let (made, offered) = self.silos.offered(&all_jobs);
        let found = Search::run(&offered, self.silos.rooms, 1, &[], &mut progress(sink, 0.2))?.best;
        let Some(&best) = found.first().filter(|_| !made.is_empty()) else {
            return Ok(Findings::new(
                false,
                [Figure::plain("stock", "none that fits makes every product")],
            ));
        };
        let at = Standing {
            jobs: made.iter().map(|&index| &all_jobs[index]).collect(),
            offered: &offered,
            best,
        };
        let reducers_of = |job: &&Job| {
            let kg = self
                .silos
                .restricted(job, best.materials)
                .optimum()
                .map_or(Vec::new(), |best| best.kg);
            let used = job
                .materials()
                .iter()
                .zip(kg)
                .filter(|(each, kg)| *kg > 0.0 && each.kind == Kind::WaterReducer);
            used.fold(0, |all, (each, _)| all | self.silos.stock.bit(&each.id))
        };
        let used = best.materials
            | at.jobs.par_iter().map(reducers_of).reduce(|| 0, |all, more| all | more);
        for material in &self.materials {
            let row = self.row(&at, material, used & self.silos.stock.bit(&material.id) != 0);
            sink(vec![row], 0.8 / self.materials.len() as f64)?;
        }
        let figures = [
            Figure::plain("stock", self.silos.ids(used)),
            Figure::plain("products", all_jobs.len()),
            Figure::plain("without_a_recipe", all_jobs.len() - made.len()),
            Figure::new("total_cost", best.cost, Unit::Total),
        ];
        Ok(Findings::new(true, figures))
    }
}
