//! Today's recipes, each moved a little: to save, to keep the rules again, or to take another material.

use std::io;

use super::cases::{Base, Stock, number, text};
use super::figures::{CARBON, CONTENT, COST, Column, Figure, Findings, Role, Unit};
use super::plan::{Outline, Plan, Sink, StudyRow, in_batches};
use super::products::{self, Product};

use crate::concrete::ChangeGroup;
use crate::design::{Candidate, Design, NOTABLE_SAVING, Verdict, step};
use crate::error::{Result, ensure, within};
use crate::lanes::dot;
use crate::model::response::Untested;
use crate::sheet::Cell;
use crate::spec::{Job, Objective, ReviseSpec};
use crate::units::{Dimension, rounded};

const KEY: &str = "study.revise";

/// In mm, as EN 206 allows on a target. A recipe that is further from its slump must change.
const SLUMP_TOLERANCE: f64 = 30.0;

pub struct Revise {
    products: Vec<Product>,
    least_saving: Option<f64>,
    least_saving_a_year: f64,
    /// The ids of a material that goes, and of the one that comes.
    replacements: Vec<(String, String)>,
    stock: Stock,
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Kept,
    Revised,
    /// It must change, and cannot within the limit.
    Stuck,
}

/// What a row adds to the totals: money, and kg of CO2e, in a year.
struct Totals {
    outcome: Outcome,
    needs_a_trial: bool,
    saved: [Option<f64>; 2],
}

impl Revise {
    pub fn new(base: &Base, spec: &ReviseSpec) -> Result<Self> {
        let products = products::read(base, &spec.recipes, KEY)?;
        within(&format!("{KEY}.least_saving"), spec.least_saving, 0.0..=1e10)?;
        within(&format!("{KEY}.least_saving_a_year"), spec.least_saving_a_year, 0.0..=1e15)?;
        for Product { job, .. } in &products {
            for (old, new) in &spec.replace {
                let key = format!("{KEY}.replace.{old}");
                let [goes, comes] =
                    [job.plant.index_of(&key, old)?, job.plant.index_of(&key, new)?];
                let [goes, comes] =
                    [goes, comes].map(|index| ChangeGroup::of(job.materials()[index].kind));
                ensure!(goes == comes, key, "`{new}` is of too different a kind to take its place");
                ensure!(!spec.replace.contains_key(new), key, "`{new}` is itself replaced");
            }
        }
        let size = Dimension::Cost.size(products[0].job.labels.input_units);
        Ok(Self {
            least_saving: spec.least_saving.map(|saving| size * saving),
            least_saving_a_year: spec.least_saving_a_year.unwrap_or(0.0),
            replacements: spec.replace.clone().into_iter().collect(),
            stock: Stock::of(products.iter().map(|product| &product.job))?,
            products,
        })
    }

    /// The job with each replacement in its recipe: an aggregate by volume, and all else by mass.
    fn with_replacements(&self, job: &Job) -> Job {
        let mut job = job.ready().into_owned();
        for (old, new) in &self.replacements {
            let places = job.plant.index_of(KEY, old).ok().zip(job.plant.index_of(KEY, new).ok());
            let (Some((old, new)), Some(recipe)) = (places, &mut job.recipe) else { continue };
            let materials = &mut job.plant.materials;
            let by_volume = materials[old]
                .kind
                .is_aggregate()
                .then(|| materials[new].density / materials[old].density);
            recipe[new] += std::mem::take(&mut recipe[old]) * by_volume.unwrap_or(1.0);
            (materials[old].max, materials[old].min) = (Some(0.0), None);
            materials[new].is_withheld &= recipe[new] == 0.0;
        }
        job
    }

    fn row(&self, product: &Product) -> (StudyRow, Totals) {
        let (today, job) = (
            product.job.recipe.as_deref().unwrap_or_default(),
            self.with_replacements(&product.job),
        );
        let (checked, designed) = (product.job.judged(), step(&job));
        let verdict = checked.as_ref().ok().map(|checked| checked.status);
        let prices = Vec::from_iter(job.materials().iter().map(|material| material.price));
        let (cost_today, volume) = (dot(&prices, today), product.volume);
        let slump = |design: &Design| Some(design.fresh.as_ref()?.slump.as_ref()?.predicted);
        let [slump_today, slump] =
            [&checked, &designed].map(|own| own.as_ref().ok().and_then(slump));
        // A handbook's slump is no reason to change a recipe that the plant makes.
        let off_slump = slump_today.filter(|today| {
            job.stock().water.is_local()
                && slump.is_some_and(|new| (today - new).abs() > SLUMP_TOLERANCE)
        });
        let fault = match (&checked, off_slump) {
            (Ok(checked), _) if checked.status != Verdict::Pass => checked.shortfall(),
            (_, Some(mm)) => format!("its slump would be {}", job.show(Dimension::Length, mm)),
            _ => String::new(),
        };
        let replaced = job.recipe.as_deref().unwrap_or_default();
        let must_change = !fault.is_empty() || replaced != today;
        let is_worth_it = |design: &Design| {
            let costs = job.unit_costs();
            let (before, after) = (dot(&costs, today), dot(&costs, &job.masses_of(design)));
            let saving =
                if matches!(job.objective, Objective::Change) { 0.0 } else { before - after };
            saving > self.least_saving.unwrap_or(NOTABLE_SAVING * before)
                && volume.is_none_or(|volume| saving * volume >= self.least_saving_a_year)
        };
        let has_recipe = designed.as_ref().is_ok_and(Design::succeeded);
        let design = designed
            .ok()
            .filter(|own| verdict.is_some() && has_recipe && (must_change || is_worth_it(own)));
        let (outcome, reason) = match (&checked, &design) {
            (Err(error), _) => (Outcome::Stuck, error.to_string()),
            (_, Some(_)) => (Outcome::Revised, fault),
            _ if must_change && fault.is_empty() => (Outcome::Stuck, why_stuck(&job)),
            _ if must_change => (Outcome::Stuck, format!("{fault}; {}", why_stuck(&job))),
            _ if has_recipe => (Outcome::Kept, "the saving is not worth a change".to_owned()),
            _ => (Outcome::Kept, "no other recipe within the limit is assured".to_owned()),
        };
        let new = design.as_ref().map_or(today.to_vec(), |design| job.masses_of(design));
        let untested = match outcome {
            Outcome::Revised => untested(&job, &new),
            Outcome::Stuck if replaced != today => untested(&job, replaced),
            Outcome::Stuck if verdict != Some(Verdict::Fail) => "the recipe itself".to_owned(),
            _ => String::new(),
        };
        let co2 = |kg: &[f64]| {
            job.materials()
                .iter()
                .zip(kg)
                .filter(|(_, kg)| **kg > 0.0)
                .map(|(each, kg)| Some(each.co2? * kg))
                .sum::<Option<f64>>()
        };
        let (cost, [co2_today, co2_new]) = (dot(&prices, &new), [co2(today), co2(&new)]);
        let saved = [Some(cost_today - cost), co2_today.zip(co2_new).map(|(old, new)| old - new)]
            .map(|each| Some(each? * volume?));
        let change =
            design.as_ref().and_then(|design| Some(rounded(design.revised.as_ref()?.change, 1)));
        let mass = |kg: &[f64], id: &String| {
            number(Some(job.plant.index_of(KEY, id).map_or(0.0, |index| kg[index])))
        };
        let masses = self.stock.ids.iter().flat_map(|id| [mass(today, id), mass(&new, id)]);
        let labels: [Cell; 4] = [
            product.name.as_str().into(),
            number(volume),
            verdict.map_or("error", Verdict::name).into(),
            ["kept", "revised", "stuck"][outcome as usize].into(),
        ];
        let figures = [
            Some(cost_today),
            Some(cost),
            Some(cost_today - cost),
            saved[0],
            co2_today,
            co2_new,
            change,
        ]
        .map(number);
        let totals = Totals { outcome, needs_a_trial: !untested.is_empty(), saved };
        let cells =
            labels.into_iter().chain(figures).chain(masses).chain([text(untested), text(reason)]);
        (StudyRow { label: product.name.clone(), cells: cells.collect(), design }, totals)
    }
}

/// The materials of a recipe that the plant's results have not tested.
fn untested(job: &Job, kg: &[f64]) -> String {
    if !job.model.has_own_results() {
        return "the plant has no results".to_owned();
    }
    let things = Candidate::of_recipe(job, kg).strengths[0].response.untested(kg).into_iter();
    let names = things.map(|thing| match thing {
        Untested::Material(index) => job.materials()[index].id.as_str(),
        Untested::Age => "its age",
    });
    Vec::from_iter(names).join(", ")
}

fn why_stuck(job: &Job) -> String {
    let mut nearest = job.with_any_change();
    nearest.objective = Objective::Change;
    match nearest.cheapest().ok().and_then(|design| design.revised) {
        Some(revised) => {
            format!("the nearest assured recipe is a change of {:.0} %", revised.change.ceil())
        }
        None => "no recipe from these materials is assured".to_owned(),
    }
}

impl Plan for Revise {
    fn products(&self) -> &[Product] {
        &self.products
    }

    fn outline(&self) -> Outline {
        let has_volumes = self.products.iter().any(|product| product.volume.is_some());
        let own = [
            Column::plain("name"),
            Column::new("volume", Unit::Of(Dimension::Volume)),
            Column::plain("today"),
            Column::plain("status"),
            Column::new("cost_today", COST).plotted(Role::Was),
            Column::new("cost", COST),
            Column::new("saving", COST).plotted((!has_volumes).then_some(Role::Y)),
            Column::new("saving_a_year", Unit::Total).plotted(has_volumes.then_some(Role::Y)),
            Column::new("co2_today", CARBON).plotted(Role::Was),
            Column::new("co2", CARBON),
            Column::new("change", Unit::Of(Dimension::Percent)),
        ];
        let masses = Vec::from_iter(self.stock.ids.iter().flat_map(|id| {
            [
                Column::new(format!("today.{id}"), CONTENT).plotted(Role::Was),
                Column::new(id, CONTENT),
            ]
        }));
        let after = ["needs_a_trial", "reason"].map(Column::plain);
        self.stock.outline("revise", self.products.len(), &[&own, &masses, &after])
    }

    fn run(&self, sink: Sink<'_>) -> io::Result<Findings> {
        let mut all = Vec::new();
        in_batches(
            self.products.len(),
            sink,
            |index| self.row(&self.products[index]),
            |(row, totals)| {
                all.push(totals);
                row
            },
        )?;
        let count = |outcome: Outcome| all.iter().filter(|each| each.outcome == outcome).count();
        let sum = |which: usize| {
            all.iter().filter_map(|each| each.saved[which]).reduce(|sum, more| sum + more)
        };
        let figures = [
            Figure::plain("recipes", all.len()),
            Figure::plain("revised", count(Outcome::Revised)),
            Figure::plain("kept", count(Outcome::Kept)),
            Figure::plain("stuck", count(Outcome::Stuck)),
            Figure::plain("need_a_trial", all.iter().filter(|each| each.needs_a_trial).count()),
            Figure::new("saving_a_year", sum(0), Unit::Total),
            Figure::plain("tonnes_of_co2_saved_a_year", sum(1).map(|kg| rounded(kg / 1000.0, 1))),
        ];
        Ok(Findings::new(count(Outcome::Stuck) < all.len(), figures))
    }
}
