//! The recipes that might turn out best, each with how its cost follows what is learned of it.

use rand::SeedableRng;
use rayon::prelude::*;

use crate::concrete::Material;
use crate::design::{Candidate, Design};
use crate::error::Result;
use crate::lanes::dot;
use crate::model::response::Level;
use crate::model::strength::Term;
use crate::model::train::Random;
use crate::spec::Job;
use crate::statistics::posterior::Projection;
use crate::study::Product;

/// The draws of all products together, and the least and the most for one.
const DRAWS: usize = 80;
const DRAWS_OF_ONE: [usize; 2] = [3, 24];
/// A recipe is held by strength if it has no more than this factor over what it needs.
const BINDING: f64 = 1.02;
/// A recipe whose best estimate is under this share of its target is too far off for a linear cost.
const WEAKEST: f64 = 0.8;

/// A recipe of one product. Its cost is taken to be linear in the ln strength that it lacks, since
/// a little more or less of the same binder makes that up.
pub struct Contender {
    pub product: usize,
    pub design: Design,
    pub kg: Vec<f64>,
    /// Whether it is the assured recipe of today.
    pub is_current: bool,
    pub cost: f64,
    /// For a unit of ln strength.
    pub price_of_strength: f64,
    /// What other limits keep it from going below.
    pub least_cost: f64,
    /// Today's best estimate in MPa, and the doubt about it.
    pub mean: f64,
    pub projection: Projection<Term>,
    /// The variance of its ln strength beside that of φ · β, and what the assurance presumes it to lack.
    other_variance: f64,
    presumption: f64,
    /// The deviations of ln strength that no other batch lessens: the mix's own, and one result's.
    pub noise: [f64; 2],
    need: Need,
}

/// In logarithms of MPa.
#[derive(Clone, Copy)]
struct Need {
    target: f64,
    /// The class, the deviate of the assurance, and the margin for the plant's scatter.
    assured: Option<[f64; 3]>,
}

pub struct Pool {
    /// In the order of their products.
    pub contenders: Vec<Contender>,
    /// Each product's share of the volume that can be made.
    pub weights: Vec<f64>,
}

impl Pool {
    pub fn new(products: &[Product]) -> Result<Self> {
        let draws = (DRAWS / products.len()).clamp(DRAWS_OF_ONE[0], DRAWS_OF_ONE[1]);
        let jobs = Vec::from_iter(products.iter().map(|product| product.job.ready()));
        let contender = |number: usize| {
            let (product, draw) = (number / (draws + 1), number % (draws + 1));
            let (job, mut drawn) = (&jobs[product], jobs[product].variant());
            if draw > 0 {
                let ages =
                    Vec::from_iter(job.strength_targets().iter().map(|each| each.equivalent_age));
                drawn.model = job.model.drawn(&ages, &mut Random::seed_from_u64(number as u64));
            }
            Ok(Contender::new(job, &drawn, drawn.cheapest()?, product, draw == 0))
        };
        let found: Result<Vec<_>> =
            (0..products.len() * (draws + 1)).into_par_iter().map(contender).collect();
        let mut contenders = Vec::from_iter(found?.into_iter().flatten());

        let mut weights = vec![0.0; products.len()];
        let has_volumes = products.iter().all(|product| product.volume.is_some());
        for own in contenders.chunk_by_mut(|a, b| a.product == b.product) {
            let product = own[0].product;
            weights[product] =
                products[product].volume.filter(|_| has_volumes).unwrap_or(1.0).max(1e-9);
            let cheapest = own.iter().map(|each| each.cost).fold(f64::INFINITY, f64::min);
            own.iter_mut().for_each(|each| each.least_cost = each.least_cost.max(cheapest));
        }
        let total = weights.iter().sum::<f64>().max(1e-9);
        Ok(Self { contenders, weights: weights.iter().map(|weight| weight / total).collect() })
    }

    pub fn notes(&self, products: &[Product]) -> Vec<String> {
        let named = |is_it: &dyn Fn(usize) -> bool| {
            let names = Vec::from_iter(
                (0..products.len())
                    .filter(|&each| is_it(each))
                    .map(|each| products[each].name.as_str()),
            );
            (!names.is_empty()).then(|| names.join(", "))
        };
        let is_assured = |product: usize| {
            self.contenders.iter().any(|each| each.product == product && each.is_current)
        };
        let hopeless = named(&|product| self.weights[product] == 0.0);
        let unassured = named(&|product| self.weights[product] > 0.0 && !is_assured(product));
        let hopeless = hopeless.map(|names| {
            format!(
                "No likely result gives a recipe for {names}; a design says what stands in the way."
            )
        });
        let unassured = unassured.map(|names| format!("There is no assured recipe yet for {names}, so the cost of one is an extrapolation."));
        hopeless.into_iter().chain(unassured).collect()
    }
}

impl Contender {
    /// `design` is the cheapest of `drawn`, which is `job` under another model.
    fn new(
        job: &Job,
        drawn: &Job,
        design: Design,
        product: usize,
        is_current: bool,
    ) -> Option<Self> {
        design.cost?;
        let kg = job.masses_of(&design);
        let condition = |job: &Job| Candidate::of_recipe(job, &kg).strengths[0].clone();
        let (now, then) = (condition(job), condition(drawn));
        let (response, target, unit_costs) = (&now.response, now.target, job.unit_costs());
        let (cost, mean) = (dot(&unit_costs, &kg), now.mean(&kg));
        if mean < WEAKEST * target.mean {
            return None;
        }
        let richer = more_binder(job.materials(), &kg);
        let gain = dot(&response.tangent(Level::Mean, &kg).1, &richer) / mean;
        let assured = now.characteristic.zip(target.z).filter(|_| !target.is_outright);
        let is_held_by_strength = then.mean(&kg) < BINDING * then.required_mean(Some(&kg));
        let ((variance, presumption), projection) =
            (response.uncertainty(&kg), response.projection(&kg)?);
        Some(Self {
            product,
            is_current,
            cost,
            price_of_strength: dot(&unit_costs, &richer).max(0.0) / gain.max(0.1),
            least_cost: if is_held_by_strength { 0.0 } else { cost },
            mean,
            other_variance: (variance - projection.variance()).max(0.0),
            presumption,
            projection,
            noise: response.noise(&kg)?,
            need: Need {
                target: target.mean.ln(),
                assured: assured
                    .map(|(class, z)| [class.ln(), z, (z * target.std_dev / class).ln_1p()]),
            },
            design,
            kg,
        })
    }

    /// Its cost once φ · β has this variance, if the best estimate stays where it is.
    pub fn cost_at(&self, variance: f64) -> f64 {
        // A result of its own takes a presumption away much as it takes the variance.
        let presumption =
            self.presumption * (variance / self.projection.variance()).clamp(0.0, 1.0);
        let deviation = (variance.max(0.0) + self.other_variance).sqrt();
        let assuring = self.need.assured.map_or(0.0, |[class, z, scatter]| {
            class + presumption + (z * deviation).hypot(scatter)
        });
        self.cost + self.price_of_strength * (assuring.max(self.need.target) - self.mean.ln())
    }
}

/// The change in a recipe that doubles its binder at the same water, with less aggregate to make room.
pub fn more_binder(materials: &[Material], kg: &[f64]) -> Vec<f64> {
    let litres = |is_it: fn(&Material) -> bool| -> f64 {
        materials
            .iter()
            .zip(kg)
            .filter(|each| is_it(each.0))
            .map(|(each, kg)| kg * each.litres_per_kg())
            .sum()
    };
    let displaced =
        litres(|each| each.kind.is_binder()) / litres(|each| each.kind.is_aggregate()).max(1.0);
    let change = |(material, kg): (&Material, &f64)| {
        kg * (f64::from(material.kind.is_binder())
            - displaced * f64::from(material.kind.is_aggregate()))
    };
    materials.iter().zip(kg).map(change).collect()
}
