//! The cheapest recipes for many products that share scarce materials and a carbon budget.
//!
//! Column generation puts a value on a tonne of each scarce thing. At those values each product's
//! proven optimum adds up to a Lagrangian bound. A blend of recipes is no recipe, so each product is
//! then designed within what the blend allots it, and passes what it leaves on to the next.

use std::io;
use std::path::PathBuf;

use rayon::prelude::*;
use serde_json::{Map, json};

use super::cases::{Base, Stock, number, reason};
use super::master::{self, Blend, Column};
use super::products::{self, Product};
use super::shape::OrderBookSpec;
use super::{Findings, Plan, Plot, Sink, StudyRow, findings};
use crate::design::Design;
use crate::error::{Result, ensure};
use crate::lanes::{add_scaled, dot};
use crate::spec::{Job, require_co2, within};

const MOST_ROUNDS: usize = 60;
/// The blend is good enough once it is this near the bound.
const BLEND_GAP: f64 = 2e-4;
/// Recipes within this of the bound are called optimal.
const BOOK_GAP: f64 = 5e-3;
const MOST_ALLOTMENTS: usize = 8;

/// Something in limited supply: a material, or CO2e.
struct Scarce {
    material: Option<String>,
    tonnes: f64,
}

pub struct OrderBook {
    products: Vec<Product>,
    scarce: Vec<Scarce>,
    stock: Stock,
    file: Option<PathBuf>,
}

impl Scarce {
    fn name(&self) -> &str {
        self.material.as_deref().unwrap_or("co2")
    }

    /// The tonnes of it in a kilogram of each of a job's materials.
    fn content(&self, job: &Job) -> Vec<f64> {
        let content = job.materials.iter().map(|material| match &self.material {
            Some(id) => f64::from(material.id == *id),
            None => material.co2.unwrap_or(0.0),
        });
        content.map(|kg| kg / 1000.0).collect()
    }
}

impl Product {
    fn size(&self) -> f64 {
        self.volume.unwrap_or(0.0)
    }
}

impl OrderBook {
    pub fn new(base: &Base, spec: &OrderBookSpec) -> Result<Self> {
        let key = "study.order_book";
        let (products, file) = products::read(base, &spec.products, &format!("{key}.products"))?;
        let mut stock = Stock::default();
        for product in &products {
            ensure!(
                product.volume.is_some(),
                format!("{key}.products"),
                "`{}` has no volume",
                product.name
            );
            stock.add(&product.job);
            if spec.carbon_budget.is_some() {
                require_co2(&product.job.materials, "carbon_budget")?;
            }
        }
        within(&format!("{key}.carbon_budget"), spec.carbon_budget, 0.0..=1e9)?;
        let mut scarce = Vec::new();
        for (id, &tonnes) in &spec.supply {
            let key = format!("{key}.supply.{id}");
            ensure!(
                stock.0.contains(id),
                key,
                "{}",
                crate::text::unknown("material", id, &stock.0)
            );
            within(&key, Some(tonnes), 0.0..=1e9)?;
            scarce.push(Scarce { material: Some(id.clone()), tonnes });
        }
        scarce.extend(spec.carbon_budget.map(|tonnes| Scarce { material: None, tonnes }));
        Ok(Self { products, scarce, stock, file })
    }

    fn supplies(&self) -> Vec<f64> {
        self.scarce.iter().map(|scarce| scarce.tonnes).collect()
    }

    fn column(&self, product: &Product, kg: &[f64]) -> Column {
        let uses = self
            .scarce
            .iter()
            .map(|scarce| product.size() * dot(&scarce.content(&product.job), kg));
        Column { cost: product.size() * dot(&product.job.objective, kg), uses: uses.collect() }
    }

    /// A product's job with each scarce tonne charged at its value, and its own costs times `money`.
    fn charged(&self, product: &Product, values: &[f64], money: f64) -> Job {
        let mut job = product.job.clone();
        job.objective.iter_mut().for_each(|cost| *cost *= money);
        self.scarce.iter().zip(values).for_each(|(scarce, &value)| {
            add_scaled(&mut job.objective, value, &scarce.content(&product.job))
        });
        job
    }

    /// Each product's best recipe at those values, and the Lagrangian bound that they prove.
    fn price(
        &self,
        products: &[&Product],
        values: &[f64],
        money: f64,
    ) -> (Vec<Option<Column>>, f64) {
        let best = |product: &&Product| {
            let optimum = self.charged(product, values, money).optimum();
            let bound = optimum
                .as_ref()
                .map_or(f64::NEG_INFINITY, |optimum| product.size() * optimum.bound);
            (optimum.map(|optimum| self.column(product, &optimum.kg)), bound)
        };
        let (columns, bounds): (Vec<_>, Vec<f64>) = products.par_iter().map(best).unzip();
        (columns, bounds.iter().sum::<f64>() - dot(values, &self.supplies()))
    }

    /// The recipes found for each product, the last blend of them, and the best bound.
    fn generate(
        &self,
        products: &[&Product],
        sink: Sink<'_>,
    ) -> io::Result<(Vec<Vec<Column>>, Option<Blend>, f64)> {
        let mut columns: Vec<Vec<Column>> = vec![Vec::new(); products.len()];
        let (mut blend, mut bound): (Option<Blend>, f64) = (None, f64::NEG_INFINITY);
        for round in 0..MOST_ROUNDS {
            let values =
                blend.as_ref().map_or(vec![0.0; self.scarce.len()], |blend| blend.values.clone());
            let (found, proven) = self.price(products, &values, 1.0);
            bound = bound.max(proven);
            let charge = |column: &Column| column.cost + dot(&values, &column.uses);
            let mut grown = false;
            for (own, column) in columns.iter_mut().zip(found) {
                let better = column.filter(|column| {
                    own.iter()
                        .all(|known| charge(column) < charge(known) - 1e-6 * column.cost.abs())
                });
                grown |= better.is_some();
                own.extend(better);
            }
            if !grown
                || columns.iter().any(Vec::is_empty)
                || blend.as_ref().is_some_and(|blend| {
                    !blend.overdraws && blend.cost - bound <= BLEND_GAP * blend.cost.abs()
                })
            {
                break;
            }
            blend = master::solve(&columns, &self.supplies(), self.penalty()).or(blend);
            sink(Vec::new(), 0.5_f64.powi(round as i32 + 2))?;
        }
        Ok((columns, blend, bound))
    }

    /// Far more than a tonne of anything can be worth.
    fn penalty(&self) -> f64 {
        1e5 * self
            .products
            .iter()
            .flat_map(|product| &product.job.objective)
            .fold(1e-3, |most, cost| cost.max(most))
    }

    /// Designs each product within its allotment and what those before it left. Returns the designs
    /// and what is left of the supplies at the end, which is negative if they are overdrawn.
    fn allot(&self, products: &[&Product], blend: &Blend) -> (Vec<Option<Design>>, Vec<f64>) {
        let mut left = self.supplies();
        blend.allotments.iter().for_each(|allotment| add_scaled(&mut left, -1.0, allotment));
        // Split products go first and large ones last, where what was borrowed weighs least.
        let mut order: Vec<usize> = (0..products.len()).collect();
        order.sort_by(|&a, &b| {
            blend.is_split[b]
                .cmp(&blend.is_split[a])
                .then(products[a].size().total_cmp(&products[b].size()))
        });
        let mut designs = vec![None; products.len()];
        for index in order {
            let (product, allotment) = (products[index], &blend.allotments[index]);
            let within = |more: &dyn Fn(f64) -> f64| {
                let caps =
                    self.scarce.iter().zip(allotment).zip(&left).map(|((scarce, own), &left)| {
                        (scarce, 1000.0 * (own + more(left)) / product.size())
                    });
                let job = caps.filter(|(_, kg)| kg.is_finite()).fold(
                    product.job.clone(),
                    |job, (scarce, kg)| match &scarce.material {
                        Some(id) => job.with_most_of(id, kg.max(0.0) + 1e-9),
                        None => job.with_most_co2(kg),
                    },
                );
                job.cheapest().ok().filter(|design| design.status.is_success())
            };
            let at_values = || {
                self.charged(product, &blend.values, 1.0)
                    .cheapest()
                    .ok()
                    .filter(|design| design.status.is_success())
            };
            let design =
                within(&|left| left).or_else(|| within(&|left| left.max(0.0))).or_else(at_values);
            if let Some(design) = &design {
                add_scaled(&mut left, 1.0, allotment);
                add_scaled(
                    &mut left,
                    -1.0,
                    &self.column(product, &product.job.masses_of(design)).uses,
                );
            }
            designs[index] = design;
        }
        (designs, left)
    }

    /// Recipes for all the products within the supplies, holding back more each time that they overdraw.
    fn settle(
        &self,
        products: &[&Product],
        columns: &[Vec<Column>],
    ) -> Option<(Vec<Design>, Vec<f64>)> {
        let mut supplies = self.supplies();
        for _ in 0..MOST_ALLOTMENTS {
            let (designs, left) =
                self.allot(products, &master::solve(columns, &supplies, self.penalty())?);
            if left.iter().all(|&tonnes| tonnes >= -1e-6) {
                return Some((designs.into_iter().collect::<Option<_>>()?, left));
            }
            supplies.iter_mut().zip(left).for_each(|(supply, left)| *supply += 1.5 * left.min(0.0));
        }
        None
    }
}

impl Plan for OrderBook {
    fn kind(&self) -> &'static str {
        "order_book"
    }

    fn columns(&self) -> Vec<String> {
        self.stock.columns(["name", "volume"].map(str::to_owned), &["total_cost", "reason"])
    }

    fn cases(&self) -> usize {
        self.products.len()
    }

    fn plot(&self) -> Plot {
        Plot::Bars(3)
    }

    fn files(&self) -> Vec<PathBuf> {
        self.file.iter().cloned().collect()
    }

    fn run(&self, sink: Sink<'_>) -> io::Result<Findings> {
        let alone: Vec<Result<Design>> =
            self.products.par_iter().map(|product| product.job.design()).collect();
        let is_made = |design: &Result<Design>| {
            design.as_ref().is_ok_and(|design| design.status.is_success())
        };
        let made: Vec<&Product> = self
            .products
            .iter()
            .zip(&alone)
            .filter(|(_, design)| is_made(design))
            .map(|(product, _)| product)
            .collect();
        let (columns, blend, bound) =
            if made.is_empty() { (Vec::new(), None, 0.0) } else { self.generate(&made, sink)? };
        let settled = blend
            .as_ref()
            .filter(|blend| !blend.overdraws)
            .and_then(|_| self.settle(&made, &columns));
        // With costs left out, a positive bound says that no recipes at all fit the supplies.
        let is_impossible = made.is_empty()
            || blend.as_ref().is_some_and(|blend| {
                blend.overdraws && self.price(&made, &blend.values, 0.0).1 > 0.0
            });

        let objective = settled.as_ref().map(|(designs, _)| {
            made.iter()
                .zip(designs)
                .map(|(product, design)| self.column(product, &product.job.masses_of(design)).cost)
                .sum::<f64>()
        });
        let gap = objective.map(|total| ((total - bound) / total.abs().max(1e-9)).max(0.0));
        let status = crate::Verdict::from(crate::Status::new(
            settled.is_some(),
            gap.map_or(is_impossible, |gap| gap <= BOOK_GAP),
        ));
        let (designs, left) = settled.unzip();
        let mut designs = designs.into_iter().flatten();
        let row = |(product, alone): (&Product, Result<Design>)| {
            let (design, why) = match is_made(&alone).then(|| designs.next()) {
                Some(Some(design)) => (Some(design), crate::Cell::Empty),
                Some(None) => (None, "no recipes were found that fit the supplies together".into()),
                None => (alone.as_ref().ok().cloned(), reason(&alone)),
            };
            let mut outcome = self.stock.cells(design.as_ref());
            if design.is_none() && alone.is_ok() {
                outcome[0] = status.name().into();
            }
            let total = number(
                design.as_ref().and_then(|design| design.cost).map(|cost| cost * product.size()),
            );
            let cells = [product.name.as_str().into(), number(product.volume)]
                .into_iter()
                .chain(outcome)
                .chain([total, why])
                .collect();
            StudyRow { label: product.name.clone(), cells, design }
        };
        let rows: Vec<StudyRow> = self.products.iter().zip(alone).map(row).collect();
        let lacking = rows
            .iter()
            .filter(|row| row.design.as_ref().is_none_or(|design| design.cost.is_none()))
            .count();
        let cost: f64 = rows
            .iter()
            .zip(&self.products)
            .filter_map(|(row, product)| Some(row.design.as_ref()?.cost? * product.size()))
            .sum();
        sink(rows, 0.5)?;

        let scarce = self.scarce.iter().enumerate().map(|(thing, scarce)| {
            let value =
                blend.as_ref().filter(|blend| !blend.overdraws).map(|blend| blend.values[thing]);
            let used = left.as_ref().map(|left| scarce.tonnes - left[thing]);
            (
                scarce.name().to_owned(),
                json!({ "supply": scarce.tonnes, "used": used, "value_of_one_more_tonne": value }),
            )
        });
        let figures = json!({
            "status": status,
            "products": self.products.len(),
            "without_a_recipe": lacking,
            "total_cost": objective.map(|_| cost),
            "objective": objective,
            "bound": objective.map(|_| bound),
            "gap": gap,
            "scarce": Map::from_iter(scarce),
        });
        Ok(findings(status.is_success() && made.len() == self.products.len(), figures))
    }
}
