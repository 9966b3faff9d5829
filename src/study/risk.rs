//! Price risk: the best recipe in each of many random markets, against today's.

use std::io;

use rand::{Rng, SeedableRng};
use rand_distr::{Normal, Triangular, Uniform};

use super::cases::{Base, Stock, number, reason};
use super::figures::{COST, Column, Figure, Findings, Key, Role, Unit};
use super::plan::{Plan, Sink, StudyRow, in_batches};
use crate::error::{Error, Result, ensure, within};
use crate::lanes::dot;
use crate::model::evaluate::ErrorSpread;
use crate::model::train::Random;
use crate::spec::{Goal, Job, PriceRange, RiskSpec};
use crate::statistics::correlation;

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
        match *range {
            PriceRange {
                min: Some(min),
                max: Some(max),
                mode: None,
                mean: None,
                std_dev: None,
            } => Uniform::new_inclusive(min, max).ok().map(Self::Even),
            PriceRange {
                min: Some(min),
                max: Some(max),
                mode: Some(mode),
                mean: None,
                std_dev: None,
            } => Triangular::new(min, max, mode).ok().map(Self::Peaked),
            PriceRange { min: None, max: None, mode: None, mean, std_dev: Some(std_dev) } => {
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
        if job.recipe.is_some() {
            let checked = job.check()?;
            let broken = checked.limits.iter().find(|limit| limit.fails());
            if let Some(limit) = broken {
                return Err(Error::invalid(
                    "recipe",
                    format!(
                        "the recipe fails on `{}`, so its cost cannot be compared with the optimum's",
                        limit.name
                    ),
                ));
            }
        }
        let draws = spec.prices.iter().map(|(id, range)| {
            let key = format!("study.risk.prices.{id}");
            let index = job.plant.index_of(&key, id)?;
            [range.min, range.max, range.mode, range.mean, range.std_dev]
                .into_iter()
                .try_for_each(|price| within(&key, price, 0.0..=1e9))?;
            let draw =
                Draw::new(range, job.materials()[index].price * job.materials()[index].kg_priced);
            Ok((
                index,
                draw.ok_or_else(|| {
                    Error::invalid(
                        key,
                        "expected min ≤ max, or min ≤ mode ≤ max, or std_dev with an optional mean",
                    )
                })?,
            ))
        });
        Ok(Self {
            draws: draws.collect::<Result<_>>()?,
            stock: Stock::of([&job])?,
            job,
            samples,
            seed: spec.seed.unwrap_or(1),
        })
    }

    /// Each market has its own stream, so that it does not depend on who draws it.
    fn market(&self, sample: usize) -> (Job, Vec<f64>) {
        let mut random = Random::seed_from_u64(
            Random::seed_from_u64(self.seed).random::<u64>().wrapping_add(sample as u64),
        );
        let mut job = self.job.clone();
        let prices = self.draws.iter().map(|(index, draw)| {
            let (price, material) = (
                crate::units::rounded(draw.price(&mut random), 6),
                &mut job.plant.materials[*index],
            );
            material.price = price / material.kg_priced;
            price
        });
        let prices = prices.collect();
        (job, prices)
    }

    fn id(&self, draw: usize) -> &str {
        &self.job.materials()[self.draws[draw].0].id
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
    fn kind(&self) -> &'static str {
        "risk"
    }

    fn columns(&self) -> Vec<Column> {
        let prices = (0..self.draws.len()).map(|draw| format!("materials.{}.price", self.id(draw)));
        let before = ["sample".to_owned()].into_iter().chain(prices).map(Column::plain);
        let after = [
            Column::new("todays_recipe", COST),
            Column::new("regret", COST),
            Column::plain("reason"),
        ];
        before.chain(self.stock.columns([None, Some(Role::Histogram), None])).chain(after).collect()
    }

    fn stock(&self) -> &Stock {
        &self.stock
    }

    fn cases(&self) -> usize {
        self.samples
    }

    fn run(&self, sink: Sink<'_>) -> io::Result<Findings> {
        // Before rounding on both sides, so that an unchanged recipe has no regret.
        let today =
            self.job.recipe.clone().or_else(|| self.job.optimum().map(|optimum| optimum.kg));
        let case = |sample: usize| {
            let (job, prices) = self.market(sample);
            let design = job.design();
            let optimum = design
                .as_ref()
                .ok()
                .and_then(|design| design.proof.as_ref())
                .map(|proof| proof.optimum);
            let kept = today.as_ref().map(|kg| dot(&job.unit_costs(), kg));
            let regret = kept.zip(optimum).map(|(kept, best)| {
                if self.job.recipe.is_some() { kept - best } else { (kept - best).max(0.0) }
            });
            let cells = [(sample + 1) as f64]
                .into_iter()
                .chain(prices.iter().copied())
                .map(Into::into)
                .chain(self.stock.cells(design.as_ref().ok()));
            let cells = cells.chain([number(kept), number(regret), reason(&design)]).collect();
            (
                StudyRow { label: format!("sample {}", sample + 1), cells, design: design.ok() },
                optimum.zip(regret).map(|outcome| (prices, outcome)),
            )
        };
        let mut outcomes: Vec<(Vec<f64>, (f64, f64))> = Vec::new();
        in_batches(self.samples, case, |_, cases, share| {
            let (rows, solved): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
            outcomes.extend(solved.into_iter().flatten());
            sink(rows, share)
        })?;

        let explained = |draw: usize| {
            correlation(&Vec::from_iter(
                outcomes.iter().map(|(prices, (cost, _))| (prices[draw], *cost)),
            ))
            .powi(2)
        };
        let mut shares: Vec<(&str, f64)> =
            (0..self.draws.len()).map(|draw| (self.id(draw), explained(draw))).collect();
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (costs, regrets): (Vec<f64>, Vec<f64>) =
            outcomes.iter().map(|(_, outcome)| *outcome).unzip();
        let most = shares.first().filter(|_| !costs.is_empty()).map(|share| share.0);
        let share = |&(id, share): &(&str, f64)| Figure {
            path: vec![Key::Word("share_of_variance"), Key::Id(id.to_owned())],
            value: share.into(),
            unit: Unit::Fraction,
        };
        let figures =
            [Figure::plain("samples", self.samples), Figure::plain("with_a_recipe", costs.len())]
                .into_iter()
                .chain(spread("cost", &costs))
                .chain([Figure::plain("price_that_matters_most", most)])
                .chain(shares.iter().map(share))
                .chain(spread("regret_of_todays_recipe", &regrets));
        Ok(Findings::new(!costs.is_empty(), figures))
    }
}
