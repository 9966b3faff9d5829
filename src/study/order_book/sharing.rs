//! Shares scarce things out among products.
//!
//! Column generation puts a value on a tonne of each scarce thing. At those values each product's
//! proven optimum adds up to a Lagrangian bound. A blend of recipes is no recipe, so each product is
//! then designed within what the blend allots it, and passes what it leaves on to the next.

use std::io;

use good_lp::ResolutionError;
use rayon::prelude::*;

use super::master::{self, Blend, Usage};
use crate::design::{Design, Prepared};
use crate::lanes::{add_scaled, dot};
use crate::solver::Row;
use crate::spec::{Job, Objective};
use crate::study::plan::Sink;
use crate::study::products::Product;

const MOST_ROUNDS: usize = 60;
/// The blend is good enough once it is this near the bound.
const BLEND_GAP: f64 = 2e-4;
/// Until the blend is within twice this of its bound, products are priced only this closely.
const ROUGH_GAP: f64 = 4e-3;
const MOST_ALLOTMENTS: usize = 8;

/// Something in limited supply: a material, or CO2e.
#[derive(Clone)]
pub struct Scarce {
    pub material: Option<String>,
    pub tonnes: f64,
}

/// The products that each have a recipe alone, and what they share.
pub struct Sharing<'a> {
    pub products: Vec<&'a Product>,
    pub prepared: &'a [&'a Prepared],
    pub scarce: &'a [Scarce],
}

/// Bounds on the tonnes of one scarce thing that one product uses.
#[derive(Clone, Copy)]
pub struct Restriction {
    pub product: usize,
    pub thing: usize,
    pub least: Option<f64>,
    pub most: Option<f64>,
}

/// The recipes found for each product, the last blend of them, and the best bound.
pub struct Relaxed {
    pub columns: Vec<Vec<Usage>>,
    pub blend: Option<Blend>,
    pub bound: f64,
    /// Why the master programme failed, if it did.
    pub failure: Option<String>,
}

/// A recipe for each product, all within the supplies.
pub struct Allotted {
    pub designs: Vec<Design>,
    /// The tonnes of each scarce thing that are not used.
    pub left: Vec<f64>,
    pub cost: f64,
}

impl Allotted {
    pub fn gap(&self, bound: f64) -> f64 {
        ((self.cost - bound) / self.cost.abs().max(1e-9)).max(0.0)
    }
}

impl Scarce {
    /// The tonnes of it in a kilogram of each of a job's materials.
    fn content(&self, job: &Job) -> Vec<f64> {
        let content = job.materials().iter().map(|material| match &self.material {
            Some(id) => f64::from(material.id == *id),
            None => material.co2.unwrap_or(0.0),
        });
        content.map(|kg| kg / 1000.0).collect()
    }
}

impl Product {
    pub fn size(&self) -> f64 {
        self.volume.unwrap_or(0.0)
    }
}

impl Sharing<'_> {
    fn supplies(&self) -> Vec<f64> {
        self.scarce.iter().map(|scarce| scarce.tonnes).collect()
    }

    fn column(&self, product: &Product, kg: &[f64]) -> Usage {
        let in_all = |per_kg: Vec<f64>| product.size() * dot(&per_kg, kg);
        let uses = self.scarce.iter().map(|scarce| in_all(scarce.content(&product.job)));
        Usage { cost: in_all(product.job.unit_costs()), uses: uses.collect() }
    }

    fn usage(&self, product: &Product, design: &Design) -> Usage {
        self.column(product, &product.job.masses_of(design))
    }

    /// A job's unit costs times `money`, with each scarce tonne charged at its value.
    fn charges(&self, job: &Job, values: &[f64], money: f64) -> Vec<f64> {
        let mut costs = Vec::from_iter(job.unit_costs().iter().map(|cost| cost * money));
        for (scarce, &value) in self.scarce.iter().zip(values) {
            add_scaled(&mut costs, value, &scarce.content(job));
        }
        costs
    }

    /// Each product's best recipe at those charges, and the Lagrangian bound that they prove.
    fn price(
        &self,
        restrictions: &[Restriction],
        values: &[f64],
        money: f64,
        least_gap: f64,
    ) -> (Vec<Option<Usage>>, f64) {
        let best = |(index, product): (usize, &&Product)| {
            let own = restrictions.iter().filter(|each| each.product == index);
            let rows = Vec::from_iter(own.map(|each| Row {
                name: String::new(),
                a: self.scarce[each.thing].content(&product.job),
                min: each.least.map(|tonnes| tonnes / product.size()),
                max: each.most.map(|tonnes| tonnes / product.size()),
            }));
            let charges = self.charges(&product.job, values, money);
            let size = product.size();
            match self.prepared[index].optimum(&product.job, charges, &rows, least_gap) {
                Ok(optimum) => (Some(self.column(product, &optimum.kg)), size * optimum.bound),
                Err(bound) => (None, if bound.is_finite() { size * bound } else { bound }),
            }
        };
        let (columns, bounds): (Vec<_>, Vec<f64>) =
            self.products.par_iter().enumerate().map(best).unzip();
        (columns, bounds.iter().sum::<f64>() - dot(values, &self.supplies()))
    }

    /// Column generation, from the recipes of `parent` that meet the restrictions.
    pub fn generate(
        &self,
        restrictions: &[Restriction],
        parent: Option<&Relaxed>,
        sink: Sink<'_>,
    ) -> io::Result<Relaxed> {
        let mut columns =
            parent.map_or(vec![Vec::new(); self.products.len()], |parent| parent.columns.clone());
        for &Restriction { product, thing, least, most } in restrictions {
            let range = least.unwrap_or(f64::NEG_INFINITY)..=most.unwrap_or(f64::INFINITY);
            columns[product].retain(|column| range.contains(&column.uses[thing]));
        }
        let mut bound = parent.map_or(f64::NEG_INFINITY, |parent| parent.bound);
        let (mut blend, mut failure) = (None::<Blend>, None);
        let mut gap = ROUGH_GAP;
        for round in 0..MOST_ROUNDS {
            let last = blend.as_ref().or(parent.and_then(|parent| parent.blend.as_ref()));
            let values = last.map_or(vec![0.0; self.scarce.len()], |blend| blend.values.clone());
            let (found, proven) = self.price(restrictions, &values, 1.0, gap);
            bound = bound.max(proven);
            let Some(found) = found.into_iter().collect::<Option<Vec<Usage>>>() else {
                break;
            };
            let grown = add_better(&mut columns, &found, &values);
            let is_near = |blend: &Blend| {
                !blend.overdraws
                    && blend.cost - bound <= BLEND_GAP.max(2.0 * gap) * blend.cost.abs()
            };
            // The first time that it settles, the rough pricing ends. The second time, the search does.
            if blend.as_ref().is_some_and(|blend| !grown || is_near(blend))
                && std::mem::take(&mut gap) == 0.0
            {
                break;
            }
            match master::solve(&columns, &self.supplies(), self.penalty()) {
                Ok(better) => blend = Some(better),
                Err(error) => {
                    failure = Some(error.to_string());
                    break;
                }
            }
            sink(Vec::new(), 0.5_f64.powi(round as i32 + 2))?;
        }
        Ok(Relaxed { columns, blend, bound, failure })
    }

    /// Far more than a tonne of anything can be worth.
    fn penalty(&self) -> f64 {
        let costs = self.products.iter().flat_map(|product| product.job.unit_costs());
        1e5 * costs.fold(1e-3, f64::max)
    }

    /// Designs each product within its allotment and what those before it left. Returns the designs
    /// and what is left of the supplies at the end, which is negative if they are overdrawn.
    fn allot(&self, blend: &Blend) -> (Vec<Option<Design>>, Vec<f64>) {
        let mut left = self.supplies();
        blend.allotments.iter().for_each(|allotment| add_scaled(&mut left, -1.0, allotment));
        // Split products go first and large ones last, where what was borrowed weighs least.
        let mut order: Vec<usize> = (0..self.products.len()).collect();
        let by_size =
            |a: usize, b: usize| self.products[a].size().total_cmp(&self.products[b].size());
        order.sort_by(|&a, &b| blend.is_split[b].cmp(&blend.is_split[a]).then(by_size(a, b)));
        let mut designs = vec![None; self.products.len()];
        for index in order {
            let (product, allotment) = (self.products[index], &blend.allotments[index]);
            let within = |more: &dyn Fn(f64) -> f64| {
                let mut job = product.job.clone();
                for ((scarce, own), &left) in self.scarce.iter().zip(allotment).zip(&left) {
                    job = match (1000.0 * (own + more(left)) / product.size(), &scarce.material) {
                        (kg, _) if !kg.is_finite() => job,
                        (kg, Some(id)) => job.with_most_of(id, kg.max(0.0) + 1e-9),
                        (kg, None) => job.with_most_co2(kg),
                    };
                }
                self.prepared[index].variant(&job)
            };
            let at_values = || {
                let mut job = product.job.clone();
                job.objective = Objective::Weighted(self.charges(&job, &blend.values, 1.0));
                self.prepared[index].variant(&job)
            };
            let design =
                within(&|left| left).or_else(|| within(&|left| left.max(0.0))).or_else(at_values);
            if let Some(design) = &design {
                add_scaled(&mut left, 1.0, allotment);
                add_scaled(&mut left, -1.0, &self.usage(product, design).uses);
            }
            designs[index] = design;
        }
        (designs, left)
    }

    /// Recipes for all the products within the supplies, holding back more each time that they overdraw.
    pub fn recipes_within_supplies(
        &self,
        columns: &[Vec<Usage>],
    ) -> Result<Option<Allotted>, ResolutionError> {
        let mut supplies = self.supplies();
        for _ in 0..MOST_ALLOTMENTS {
            let (designs, left) = self.allot(&master::solve(columns, &supplies, self.penalty())?);
            if left.iter().all(|&tonnes| tonnes >= -1e-6) {
                let Some(designs) = Option::<Vec<_>>::from_iter(designs) else { break };
                let recipes = self.products.iter().zip(&designs);
                let cost = recipes.map(|(product, design)| self.usage(product, design).cost).sum();
                return Ok(Some(Allotted { cost, designs, left }));
            }
            supplies.iter_mut().zip(left).for_each(|(supply, left)| *supply += 1.5 * left.min(0.0));
        }
        Ok(None)
    }

    /// With costs left out, a positive bound proves that no recipes at all fit the supplies.
    pub fn is_impossible(&self, restrictions: &[Restriction], relaxed: &Relaxed) -> bool {
        let overdrawn = relaxed.blend.as_ref().filter(|blend| blend.overdraws);
        overdrawn.is_some_and(|blend| self.price(restrictions, &blend.values, 0.0, 0.0).1 > 0.0)
    }

    /// The tonnes of one scarce thing that a blend of recipes needs, with the other supplies as they
    /// are. None if no amount of it is enough.
    pub fn least_needed(&self, thing: usize) -> Option<f64> {
        let mut others = self.scarce.to_vec();
        let wanted = others.remove(thing);
        let thrifty = |&product: &&Product| {
            let mut product = product.clone();
            product.job.objective = Objective::Weighted(wanted.content(&product.job));
            product
        };
        let products: Vec<Product> = self.products.iter().map(thrifty).collect();
        let sharing = Sharing { products: products.iter().collect(), scarce: &others, ..*self };
        let blend = sharing.generate(&[], None, &mut |_, _| Ok(())).ok()?.blend?;
        (!blend.overdraws).then_some(blend.cost)
    }
}

/// Adds the recipes of each bundle that they serve better than any before. Returns whether there was one.
fn add_better(columns: &mut [Vec<Usage>], found: &[Usage], values: &[f64]) -> bool {
    let charge = |column: &Usage| column.cost + dot(values, &column.uses);
    let (size, mut grown) = (master::bundle_size(found.len()), false);
    for (bundle, found) in columns.chunks_mut(size).zip(found.chunks(size)) {
        let new = Usage::sum(found.iter());
        let known = |round: usize| bundle.iter().map(|own| charge(&own[round])).sum::<f64>();
        if (0..bundle[0].len()).all(|round| charge(&new) < known(round) - 1e-6 * new.cost.abs()) {
            bundle.iter_mut().zip(found).for_each(|(own, column)| own.push(column.clone()));
            grown = true;
        }
    }
    grown
}
