//! From a chosen recipe to a batch that a laboratory can weigh, with the reason for it.

use super::answer::{Batch, BatchMass};
use super::candidates::{Contender, Pool, more_binder};
use super::choice::Step;
use crate::concrete::{Material, Specimen, Spelling, convert};
use crate::design::{Candidate, Design, add_ticket};
use crate::error::Result;
use crate::model::Model;
use crate::model::response::Untested;
use crate::spec::{Batching, Job, SpecEdit};
use crate::study::Product;
use crate::units::rounded;

/// The binder of the curve's batches over that of the trial recipe: about ±0.07 in water/binder.
const CURVE: [(f64, &str); 3] = [(0.87, "Leaner than"), (1.0, "This is"), (1.15, "Richer than")];

pub struct Laboratory<'a> {
    products: &'a [Product],
    /// As the spec has it, which knows what is untested.
    model: &'a Model,
    litres: f64,
}

impl<'a> Laboratory<'a> {
    pub fn new(products: &'a [Product], model: &'a Model, litres: f64) -> Self {
        Self { products, model, litres }
    }

    /// The ages at which the products' strengths are asked for, in days.
    pub fn ages(&self) -> Vec<f64> {
        let targets = self.products.iter().flat_map(|product| product.job.strength_targets());
        let mut ages = Vec::from_iter(targets.map(|target| target.age));
        ages.sort_by(f64::total_cmp);
        ages.dedup();
        ages
    }

    /// That of the plant's earlier results. Without any, a European class gets cubes: cylinders
    /// that are entered as cubes only cost cement, and the reverse overrates a mix by a fifth.
    pub fn specimen(&self) -> Specimen {
        let job = &self.products[0].job;
        match job.needs.class.map(|class| class.spelling()) {
            _ if self.model.has_own_results() => self.model.specimen(),
            Some(Spelling::European) => Specimen::Cube,
            _ => job.display_specimen(),
        }
    }

    pub fn chosen(&self, pool: &Pool, steps: &[Step]) -> Result<Vec<Batch>> {
        let mut cast: Vec<&str> = Vec::new();
        let mut batches = Vec::new();
        for (number, step) in (1..).zip(steps) {
            let contender = &pool.contenders[step.contender];
            let product = &self.products[contender.product];
            let mut untested = self.untested(&product.job, &contender.kg);
            untested.retain(|material| !cast.contains(&material.id.as_str()));
            cast.extend(untested.iter().map(|material| material.id.as_str()));
            let batch =
                self.batch(format!("T{number}"), product, &contender.design, &contender.kg)?;
            let reason = reason(pool, contender, product, &untested);
            batches.push(Batch { reason, saving: Some(rounded(step.saving, 3)), ..batch });
        }
        Ok(batches)
    }

    /// Three water/binder ratios about the trial recipe of the largest product that has one, with
    /// the same materials and water.
    pub fn curve(&self) -> Result<Vec<Batch>> {
        let mut by_volume = Vec::from_iter(self.products);
        by_volume.sort_by(|a, b| b.volume.unwrap_or(0.0).total_cmp(&a.volume.unwrap_or(0.0)));
        for product in by_volume {
            let (job, design) = (&product.job, product.job.edited(&[SpecEdit::Trial]).cheapest()?);
            if design.cost.is_none() {
                continue;
            }
            let middle = job.masses_of(&design);
            let richer = more_binder(job.materials(), &middle);
            let point = |(number, (factor, relation)): (usize, (f64, &str))| {
                let masses = job.materials().iter().zip(&middle).zip(&richer);
                let kg = Vec::from_iter(masses.map(|((material, kg), more)| match *more {
                    0.0 => *kg,
                    _ => rounded(
                        kg + (factor - 1.0) * more,
                        usize::from(material.kind.is_admixture()),
                    ),
                }));
                let batch = self.batch(format!("C{number}"), product, &design, &kg)?;
                Ok(Batch {
                    reason: format!("{relation} the trial recipe of {}.", product.name),
                    ..batch
                })
            };
            return (1..).zip(CURVE).map(point).collect();
        }
        Ok(Vec::new())
    }

    fn untested<'j>(&self, job: &'j Job, kg: &[f64]) -> Vec<&'j Material> {
        let mut asked = job.variant();
        asked.model = self.model.clone();
        let untested = Candidate::of_recipe(&asked, kg).strengths[0].response.untested(kg);
        let is_untested = |index: usize, material: &Material| match self.model.has_own_results() {
            true => untested.contains(&Untested::Material(index)),
            false => kg[index] > 0.0 && (material.kind.is_powder() || material.is_recycled()),
        };
        let materials = job.materials().iter().enumerate();
        materials
            .filter(|&(index, material)| is_untested(index, material))
            .map(|each| each.1)
            .collect()
    }

    fn batch(&self, name: String, product: &Product, design: &Design, kg: &[f64]) -> Result<Batch> {
        let (mut job, mut design) = (product.job.clone(), design.clone());
        job.batch = Some(Batching { volume: self.litres / 1000.0, mixer: None });
        add_ticket(&job, kg, &mut design)?;
        let used = job.materials().iter().zip(kg).filter(|each| *each.1 > 0.0);
        let total = |share: fn(&Material) -> f64| {
            used.clone().map(|(each, kg)| kg * share(each)).sum::<f64>()
        };
        let water_binder =
            total(Material::water_share) / total(|each| f64::from(each.kind.is_binder()));
        let masses = used.clone().zip(&design.batch).map(|((material, &kg), line)| BatchMass {
            id: material.id.clone(),
            name: material.label().to_owned(),
            kg,
            weigh: line.kg,
        });
        let candidate = Candidate::of_recipe(&job, kg);
        let strength = &candidate.strengths[0];
        let shown = |mpa: f64| rounded(convert(mpa, job.model.specimen(), self.specimen()), 1);
        Ok(Batch {
            name,
            product: product.name.clone(),
            reason: String::new(),
            saving: None,
            water_binder: rounded(water_binder, 3),
            air: rounded(candidate.conditions.air, 1),
            predicted: shown(strength.mean(kg)),
            interval: strength.response.interval(kg).map(|ends| ends.map(shown)),
            recipe: masses.collect(),
        })
    }
}

/// `untested` are those of its materials that no result and no earlier batch holds.
fn reason(pool: &Pool, contender: &Contender, product: &Product, untested: &[&Material]) -> String {
    let current =
        pool.contenders.iter().find(|each| each.product == contender.product && each.is_current);
    let name = &product.name;
    let role = match current.map(|current| current.cost - contender.cost) {
        _ if contender.is_current => {
            format!("It is today's assured recipe of {name}, whose margin it narrows.")
        }
        None => format!("It could give {name} its first assured recipe."),
        Some(less) if less > 0.005 * contender.cost => {
            format!(
                "If it proves strong enough, it makes {name} {:.0} % cheaper.",
                (100.0 * less / (contender.cost + less)).ceil()
            )
        }
        Some(_) => {
            format!("It lies near the recipes of {name} and of others, and narrows their margins.")
        }
    };
    let labels = Vec::from_iter(untested.iter().map(|material| material.label()));
    match labels.split_last() {
        None => role,
        Some((last, [])) => format!("It is the first test of {last}. {role}"),
        Some((last, others)) => {
            format!("It is the first test of {} and {last}. {role}", others.join(", "))
        }
    }
}
