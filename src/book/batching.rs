//! What was really batched, against the recipes in force.

use indexmap::IndexMap;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::facts::Recipe;
use super::handle::Book;
use super::listings::{Listing, PeriodOptions, shown};
use super::store::Store;
use crate::concrete::{Kind, Material};
use crate::error::Result;
use crate::record::{Masses, SampleRecord, days_between};
use crate::sheet::{Cell, Sheet};
use crate::statistics::{mean, range};
use crate::units::{Dimension, Units, rounded};

/// EN 206's tolerances in %: for admixtures, and for all else.
const TOLERANCES: [f64; 2] = [5.0, 3.0];
/// Fewer days of loads say too little of a year's volume.
const FEWEST_DAYS: f64 = 7.0;

/// The loads of a period.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Batching {
    /// Those that have a recipe in force.
    pub loads: usize,
    /// Those that have none.
    pub without_a_recipe: usize,
    /// What batching more than the recipes costs in a year, where the volumes are known.
    pub overdosing_a_year: Option<f64>,
    /// The plant's.
    pub currency: Option<String>,
    /// For each revision.
    pub recipes: Vec<BatchedRecipe>,
    #[serde(skip)]
    units: Units,
}

/// The loads of one revision.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct BatchedRecipe {
    code: String,
    revision: usize,
    loads: usize,
    /// m³ a year: the recipe's own figure, or else at the pace of these loads.
    volume_a_year: Option<f64>,
    /// All water over the binder, in the recipe.
    water_binder: f64,
    /// The same as batched, with the aggregates' free moisture.
    true_water_binder: f64,
    /// Of any one load.
    highest_water_binder: f64,
    /// The litres batched for each 1000 that the recipe fills.
    #[serde(rename = "yield")]
    yield_litres: f64,
    materials: Vec<Dosing>,
}

/// One material of a revision.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Dosing {
    id: String,
    /// kg/m³ in the recipe.
    target: f64,
    /// kg/m³ as batched, on average.
    mean: f64,
    /// % of the target.
    deviation: Option<f64>,
    /// % of the target.
    tolerance: f64,
    /// The loads beyond it.
    outside: usize,
    /// The one furthest beyond it, and its kg/m³.
    furthest: Option<(String, f64)>,
    /// Of the mean's excess over the target.
    overdosing_a_year: Option<f64>,
}

impl Book {
    pub fn batching(
        &self,
        period: &PeriodOptions,
        plant: &[Material],
        currency: Option<String>,
        units: Units,
    ) -> Result<Batching> {
        let mut loads = Store::read(self.path(), |store| period.samples(store))?;
        loads.retain(|load| load.masses.is_some());
        // A register that gives each sample's masses may hold batch weights, or only the recipe's.
        if loads.iter().any(|load| load.batched) {
            loads.retain(|load| load.batched);
        }
        let (mut groups, mut without_a_recipe) = (IndexMap::new(), 0);
        for load in &loads {
            match load
                .mix
                .as_ref()
                .map(|code| self.revision(code, load.date))
                .transpose()?
                .flatten()
            {
                Some(recipe) => groups
                    .entry((&recipe.code, recipe.revision))
                    .or_insert((recipe, Vec::new()))
                    .1
                    .push(load),
                None => without_a_recipe += 1,
            }
        }
        groups.sort_unstable_keys();
        let dates = || loads.iter().filter_map(|load| load.date);
        let days = dates()
            .min()
            .zip(dates().max())
            .map(|(first, last): (Date, Date)| days_between(first, last) + 1.0);
        let of_code = |code: &String| {
            groups.iter().filter(|each| each.0.0 == code).map(|each| each.1.1.len()).sum::<usize>()
        };
        let recipes = Vec::from_iter(groups.values().map(|(recipe, own)| {
            let made = own.iter().map(|load| load.volume).sum::<Option<f64>>();
            let at_pace = made
                .zip(days.filter(|&days| days >= FEWEST_DAYS))
                .map(|(made, days)| made * 365.0 / days);
            let stated = recipe
                .volume
                .map(|volume| volume * own.len() as f64 / of_code(&recipe.code) as f64);
            BatchedRecipe::new(recipe, own, stated.or(at_pace), plant)
        }));
        let costs = recipes
            .iter()
            .flat_map(|recipe| &recipe.materials)
            .filter_map(|each| each.overdosing_a_year);
        let overdosing_a_year = costs.reduce(|sum, cost| sum + cost);
        Ok(Batching {
            loads: loads.len() - without_a_recipe,
            without_a_recipe,
            overdosing_a_year,
            currency,
            recipes,
            units,
        })
    }
}

impl BatchedRecipe {
    fn new(
        recipe: &Recipe,
        loads: &[&SampleRecord],
        volume_a_year: Option<f64>,
        plant: &[Material],
    ) -> Self {
        let weighed = || loads.iter().filter_map(|load| load.masses.as_ref());
        let kg = |masses: &Masses, id: &str| masses.get(id).copied().unwrap_or(0.0);
        // What no load lists was not exported, and is taken as in the recipe.
        let listed = Vec::from_iter(
            plant.iter().filter(|each| weighed().any(|load| load.contains_key(&each.id))),
        );
        let total = |masses: &Masses, term: &dyn Fn(&Material) -> f64| -> f64 {
            let source = |each: &Material| {
                if listed.iter().any(|own| own.id == each.id) { masses } else { &recipe.recipe }
            };
            plant.iter().map(|each| term(each) * kg(source(each), &each.id)).sum()
        };
        let ratio = |masses: &Masses| {
            total(masses, &Material::water_share)
                / total(masses, &|each| f64::from(each.kind.is_binder())).max(1.0)
        };
        let litres = |masses: &Masses| total(masses, &Material::litres_per_kg);
        let dosing = |material: &&Material| {
            let (id, target) = (&material.id, kg(&recipe.recipe, &material.id));
            let mean = mean(weighed().map(|load| kg(load, id)));
            let tolerance = TOLERANCES[usize::from(!material.kind.is_admixture())];
            let excess = if material.kind == Kind::Water { 0.0 } else { (mean - target).max(0.0) };
            let off = |kg: f64| (kg - target).abs();
            let outside = loads
                .iter()
                .filter_map(|load| Some((load, kg(load.masses.as_ref()?, id))))
                .filter(|&(_, kg)| off(kg) > tolerance / 100.0 * target + 1e-9);
            let furthest = outside.clone().max_by(|a, b| off(a.1).total_cmp(&off(b.1)));
            Dosing {
                id: id.clone(),
                target,
                mean: rounded(mean, 3),
                deviation: (target > 0.0).then(|| rounded(100.0 * (mean / target - 1.0), 2)),
                tolerance,
                outside: outside.count(),
                furthest: furthest.map(|(load, kg)| (load.label(), rounded(kg, 3))),
                overdosing_a_year: volume_a_year
                    .map(|volume| rounded(excess * material.price * volume, 0)),
            }
        };
        Self {
            code: recipe.code.clone(),
            revision: recipe.revision,
            loads: loads.len(),
            volume_a_year: volume_a_year.map(f64::round),
            water_binder: rounded(ratio(&recipe.recipe), 3),
            true_water_binder: rounded(mean(weighed().map(ratio)), 3),
            highest_water_binder: rounded(range(weighed().map(ratio)).1, 3),
            yield_litres: rounded(1000.0 + mean(weighed().map(litres)) - litres(&recipe.recipe), 1),
            materials: listed.iter().map(dosing).collect(),
        }
    }
}

impl Listing for Batching {
    fn title(&self) -> [String; 2] {
        let cost = self.overdosing_a_year.map(|cost| {
            format!(
                "; overdosing costs {cost:.0} {} a year",
                self.currency.as_deref().unwrap_or_default()
            )
            .replace("  ", " ")
        });
        ["Batch weights".to_owned(), format!("{} loads{}", self.loads, cost.unwrap_or_default())]
    }

    fn sheets(&self) -> Vec<Sheet> {
        let (units, count) = (self.units, |count: usize| Cell::from(count as f64));
        let [mass, share] = [Dimension::Content, Dimension::Share].map(|each| each.symbol(units));
        let named = |recipe: &BatchedRecipe| [recipe.code.as_str().into(), count(recipe.revision)];
        let dosings = self.recipes.iter().flat_map(|recipe| {
            recipe.materials.iter().map(move |each| {
                let [target, mean] =
                    [each.target, each.mean].map(|kg| shown(Dimension::Content, kg, units));
                let own = [
                    each.id.as_str().into(),
                    target,
                    mean,
                    each.deviation.into(),
                    count(each.outside),
                    each.overdosing_a_year.into(),
                    each.furthest
                        .as_ref()
                        .map_or(String::new(), |(load, kg)| {
                            format!("{load}: {}", Dimension::Content.number(*kg, units))
                        })
                        .as_str()
                        .into(),
                ];
                [&named(recipe)[..], &own].concat()
            })
        });
        let totals = self.recipes.iter().map(|each| {
            let ratios = [each.water_binder, each.true_water_binder, each.highest_water_binder]
                .map(Cell::from);
            [
                &named(each)[..],
                &[count(each.loads)],
                &ratios,
                &[shown(Dimension::Share, each.yield_litres, units)],
            ]
            .concat()
        });
        let money =
            self.currency.as_deref().map_or(String::new(), |currency| format!(" ({currency})"));
        vec![
            Sheet::new(
                "Each material",
                &[
                    "mix",
                    "revision",
                    "material",
                    &format!("recipe ({mass})"),
                    &format!("batched ({mass})"),
                    "off (%)",
                    "loads out of tolerance",
                    &format!("overdosing a year{money}"),
                    "furthest out",
                ],
                dosings,
            ),
            Sheet::new(
                "Water and yield",
                &[
                    "mix",
                    "revision",
                    "loads",
                    "w/b of the recipe",
                    "true w/b",
                    "highest w/b",
                    &format!("yield ({share})"),
                ],
                totals,
            ),
        ]
    }

    fn notes(&self) -> Vec<String> {
        let count = self.without_a_recipe;
        Vec::from_iter((count > 0).then(|| {
            format!("{count} loads are left out, since no recipe of their code was in force.")
        }))
    }
}
