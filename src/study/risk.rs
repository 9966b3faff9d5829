//! Price risk: the best recipe in each of many random markets, against today's.

use std::io;

use rand::{Rng, SeedableRng};
use rand_distr::{Normal, Triangular, Uniform};

use super::cases::{Base, Stock, number};
use super::figures::{COST, Column, Figure, Findings, Key, Role, Unit};
use super::plan::{Outline, Plan, Sink, in_batches};
use crate::design::Shelf;
use crate::error::{Error, Result, ensure, within};
use crate::lanes::dot;
use crate::model::evaluate::ErrorSpread;
use crate::model::train::Random;
use crate::sheet::Cell;
use crate::spec::{Goal, Job, PriceRange, RiskSpec};
use crate::statistics::correlation;
use crate::units::rounded;

const MOST_SAMPLES: usize = 1_000_000;

enum Draw {
    Even(Uniform<f64>),
    Peaked(Triangular<f64>),
    Normal(Normal<f64>),
}

pub struct Risk {
    job: Job,
    /// A material's index, and how its price is drawn.
    draws: Vec<(usize, Draw)>,
    samples: usize,
    seed: u64,
    stock: Stock,
}

impl Draw {
    fn new(range: &PriceRange, today: f64) -> Option<Self> {
        match (range.min, range.max, range.mode, range.mean, range.std_dev) {
            (Some(min), Some(max), None, None, None) => {
                Uniform::new_inclusive(min, max).ok().map(Self::Even)
            }
            (Some(min), Some(max), Some(mode), None, None) => {
                Triangular::new(min, max, mode).ok().map(Self::Peaked)
            }
            (None, None, None, mean, Some(std_dev)) => {
                Normal::new(mean.unwrap_or(today), std_dev).ok().map(Self::Normal)
            }
            _ => None,
        }
    }

    fn price(&self, random: &mut Random) -> f64 {
        match self {
            Self::Even(spread) => random.sample(spread),
            Self::Peaked(spread) => random.sample(spread),
            Self::Normal(spread) => random.sample(spread).max(0.0),
        }
    }
}

impl Risk {
    pub fn new(base: &Base, spec: &RiskSpec) -> Result<Self> {
        let (job, samples) = (base.job([])?, spec.samples.unwrap_or(1000));
        ensure!(
            job.objective.goal() == Goal::Cost,
            "study.risk",
            "prices do not move a design that minimises `co2`"
        );
        ensure!(
            (2..=MOST_SAMPLES).contains(&samples),
            "study.risk.samples",
            "expected 2 to {MOST_SAMPLES}, found {samples}"
        );
        ensure!(
            !spec.prices.is_empty(),
            "study.risk.prices",
            "expected a range for at least one material"
        );
        let checked = job.recipe.is_some().then(|| job.check()).transpose()?;
        if let Some(broken) = checked.iter().flat_map(|own| &own.limits).find(|each| each.fails()) {
            let cause = "so its cost cannot be compared with the optimum's";
            return Err(Error::invalid(
                "recipe",
                format!("the recipe fails on `{}`, {cause}", broken.name),
            ));
        }
        let draws = spec.prices.iter().map(|(id, range)| {
            let key = format!("study.risk.prices.{id}");
            let index = job.plant.index_of(&key, id)?;
            let prices = [range.min, range.max, range.mode, range.mean, range.std_dev];
            prices.into_iter().try_for_each(|price| within(&key, price, 0.0..=1e9))?;
            let today = job.materials()[index].price * job.materials()[index].kg_priced;
            let expected =
                "expected min ≤ max, or min ≤ mode ≤ max, or std_dev with an optional mean";
            Ok((index, Draw::new(range, today).ok_or_else(|| Error::invalid(key, expected))?))
        });
        let (draws, seed) = (draws.collect::<Result<_>>()?, spec.seed.unwrap_or(1));
        Ok(Self { draws, stock: Stock::of([&job])?, job, samples, seed })
    }

    /// Each market has its own stream, so that it does not depend on who draws it.
    fn market(&self, sample: usize) -> (Job, Vec<f64>) {
        let first = Random::seed_from_u64(self.seed).random::<u64>();
        let mut random = Random::seed_from_u64(first.wrapping_add(sample as u64));
        let (mut job, mut prices) = (self.job.clone(), Vec::new());
        for (index, draw) in &self.draws {
            let (price, material) =
                (rounded(draw.price(&mut random), 6), &mut job.plant.materials[*index]);
            material.price = price / material.kg_priced;
            prices.push(price);
        }
        (job, prices)
    }

    fn ids(&self) -> impl Iterator<Item = &str> {
        self.draws.iter().map(|(index, _)| self.job.materials()[*index].id.as_str())
    }
}

fn spread(name: &'static str, values: &[f64]) -> [Figure; 5] {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let quantile =
        |share: f64| sorted.get(((sorted.len() as f64 - 1.0) * share).round() as usize).copied();
    let ErrorSpread { mean, deviation, .. } = ErrorSpread::of(values.iter().copied());
    let figures = [
        ("mean", Some(mean)),
        ("std_dev", Some(deviation)),
        ("p5", quantile(0.05)),
        ("median", quantile(0.5)),
        ("p95", quantile(0.95)),
    ];
    figures.map(|(word, value)| Figure::new(word, value, COST).under(Key::Word(name)))
}

impl Plan for Risk {
    fn outline(&self) -> Outline {
        let prices = self.ids().map(|id| Column::plain(format!("materials.{id}.price")));
        let before = Vec::from_iter([Column::plain("sample")].into_iter().chain(prices));
        let design = self.stock.columns([None, Some(Role::Histogram), None]);
        let after = ["todays_recipe", "regret"].map(|name| Column::new(name, COST));
        self.stock.outline(
            "risk",
            self.samples,
            &[&before, &design, &after, &[Column::plain("reason")]],
        )
    }

    fn run(&self, sink: Sink<'_>) -> io::Result<Findings> {
        // Before rounding on both sides, so that an unchanged recipe has no regret.
        let today = self.job.recipe.clone().or_else(|| Some(self.job.optimum()?.kg));
        let shelf = Shelf::default();
        let solve = |sample: usize| {
            let (job, prices) = self.market(sample);
            let kept = today.as_ref().map(|kg| dot(&job.unit_costs(), kg));
            let design = shelf.design(job);
            let optimum = design.iter().find_map(|design| Some(design.proof.as_ref()?.optimum));
            let regret = kept.zip(optimum).map(|(kept, best)| {
                if self.job.recipe.is_some() { kept - best } else { (kept - best).max(0.0) }
            });
            let drawn = [(sample + 1) as f64].into_iter().chain(prices.iter().copied());
            let (label, drawn) =
                (format!("sample {}", sample + 1), Vec::from_iter(drawn.map(Cell::from)));
            let row = self.stock.row(label, &drawn, design, &[kept, regret].map(number));
            (row, prices, optimum.zip(regret))
        };
        let (mut markets, mut costs, mut regrets) = (Vec::new(), Vec::new(), Vec::new());
        in_batches(self.samples, sink, solve, |(row, prices, outcome)| {
            if let Some((cost, regret)) = outcome {
                markets.push(prices);
                costs.push(cost);
                regrets.push(regret);
            }
            row
        })?;

        let explained = |draw: usize| {
            let pairs = markets.iter().zip(&costs).map(|(prices, &cost)| (prices[draw], cost));
            correlation(&Vec::from_iter(pairs)).powi(2)
        };
        let mut shares = Vec::from_iter(self.ids().zip((0..).map(explained)));
        shares.sort_by(|(_, one), (_, other)| other.total_cmp(one));
        let most = shares.first().filter(|_| !costs.is_empty()).map(|(id, _)| id);
        let shares = shares.iter().map(|(id, share)| Figure::of(id, share, Unit::Fraction));
        let mut figures = vec![
            Figure::plain("samples", self.samples),
            Figure::plain("with_a_recipe", costs.len()),
        ];
        figures.extend(spread("cost", &costs));
        figures.push(Figure::plain("price_that_matters_most", most));
        figures.extend(shares.map(|share| share.under(Key::Word("share_of_variance"))));
        figures.extend(spread("regret_of_todays_recipe", &regrets));
        Ok(Findings::new(!costs.is_empty(), figures))
    }
}
