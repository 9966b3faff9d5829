//! Simulated plants: each has a true law of strength that no model is told, and casts results by it.

use mixwright::lab::Usable;
use mixwright::trials::{TrialOptions, Trials};
use mixwright::{Design, Document, LabTable, Model, TableOptions, Training, train};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use statrs::distribution::{ContinuousCDF, Normal};

/// Of single results, in MPa on cubes.
pub const STD_DEV: f64 = 3.5;
/// Each with its characteristic strength on cubes.
pub const CLASSES: [(&str, f64); 4] =
    [("C20/25", 25.0), ("C25/30", 30.0), ("C30/37", 37.0), ("C35/45", 45.0)];
/// Each cement's id, name, price and usual coefficient A.
const CEMENTS: [(&str, &str, f64, f64); 3] = [
    ("cem52", "CEM I 52.5 R", 170.0, 36.0),
    ("cem42", "CEM I 42.5 R", 150.0, 32.0),
    ("cem3", "CEM III/A 42.5 N", 138.0, 29.0),
];
const ADDITIONS: [&str; 3] = ["ash", "slag", "fume"];
const HEADER: &str = "cement type,cement,fly_ash,slag,silica_fume,water,superplasticizer,fine_aggregate,coarse_aggregate,age,cube strength\n";
const STOCK: &str = r#"
ash = { kind = "fly_ash", density = 2300, price = 55 }
slag = { kind = "slag", density = 2900, price = 95 }
water = { kind = "water", density = 1000, price = 2 }
sand = { kind = "sand", density = 2640, price = 13, passing = { "0.125" = 3, "0.25" = 14, "0.5" = 44, "1" = 74, "2" = 95, "4" = 100 } }
fine = { kind = "coarse", density = 2650, price = 21, size = [2, 8] }
gravel = { kind = "coarse", density = 2650, price = 19, size = [8, 16] }
pce = { kind = "water_reducer", density = 1080, price = 1.5, per = "kg", max_dose = 1.5, water_reduction = 30, solids = 30 }
"#;

#[derive(Clone, Copy, Debug)]
pub enum Law {
    /// A (c/w − 0.5), and ⅔ A (c/w + 0.5) above c/w = 2.5.
    Bolomey,
    /// Exponential in w/c, with a slope that differs between plants.
    Abrams,
    /// Feret's square of the cement's share of the paste. A stronger cement counts as more cement,
    /// and each further kilogram of an addition counts for less.
    Feret,
}

pub const LAWS: [Law; 3] = [Law::Bolomey, Law::Abrams, Law::Feret];

/// What a plant has results of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Records {
    None,
    /// 400 tickets with their masses as batched.
    OneRecipe,
    /// Mixes with silica fume, which the plant then lacks.
    WithFume,
    OneCementNamed,
    OneCementUnnamed,
    /// Of one cement, without additions.
    Plain,
    /// At 28 and 90 days with little gain, designed for 90.
    LateFlat,
    /// 20 results, of which one has lost a digit.
    Typo,
    /// Six results that scatter by 12 %, as production then does. The job states no deviation.
    Noisy,
    /// Three results, of which one is 20 MPa too high.
    HighTypo,
    /// So many random mixes of the three cements.
    Random(usize),
    /// A network trained on so many random mixes, each cast so many times.
    Trained(usize, usize),
}

/// kg/m³.
#[derive(Clone, Copy, Debug, Default)]
pub struct Batch {
    pub cements: [f64; 3],
    pub additions: [f64; 3],
    /// The cement that any other powders are worth.
    pub credit: f64,
    pub water: f64,
    pub reducer: f64,
}

pub struct Plant {
    law: Law,
    coefficients: [f64; 3],
    k_values: [f64; 3],
    steepness: f64,
    /// The strength at 90 days over that at 28.
    late_gain: f64,
    /// The scatter of results as a share of their mean, in place of the usual deviation.
    variation: Option<f64>,
    pub random: Xoshiro256PlusPlus,
}

/// The truth about some designs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Score {
    jobs: f64,
    designed: f64,
    failing: f64,
    surplus: f64,
    cost: f64,
    /// The sum of the squared misses of the slump.
    slump: f64,
}

impl Plant {
    pub fn new(law: Law, seed: u64) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut factor =
            |deviation: f64| (deviation * random.sample::<f64, _>(StandardNormal)).exp();
        let level = factor(0.12);
        Self {
            law,
            coefficients: CEMENTS.map(|cement| cement.3 * level * factor(0.07)),
            k_values: [random.random_range(0.25..0.7), random.random_range(0.6..1.05), 2.0],
            steepness: random.random_range(1.8..3.0),
            late_gain: random.random_range(1.0..1.05),
            variation: None,
            random,
        }
    }

    /// The true mean on cubes.
    pub fn strength(&self, batch: &Batch, age: f64) -> f64 {
        let cement: f64 = batch.cements.iter().sum();
        let a =
            batch.cements.iter().zip(self.coefficients).map(|(kg, a)| kg * a).sum::<f64>() / cement;
        let credit = |worth: fn(f64) -> f64| -> f64 {
            batch
                .additions
                .iter()
                .zip(self.k_values)
                .map(|(kg, k)| k * kg * worth(kg / cement))
                .sum::<f64>()
                + batch.credit * worth(batch.credit / cement)
        };
        let ratio = (cement + credit(|_| 1.0)) / batch.water;
        let at_28_days = match self.law {
            Law::Bolomey => (a * (ratio - 0.5)).min(a * (ratio + 0.5) * 2.0 / 3.0),
            Law::Abrams => 1.5 * a * (self.steepness * (0.5 - 1.0 / ratio)).exp(),
            Law::Feret => {
                let binder = cement * (a / 32.0).powf(0.75) + credit(|share| 1.15 - 0.4 * share);
                375.0 / (1.0 + 3.1 * (batch.water + 0.7 * batch.reducer + 20.0) / binder).powi(2)
            }
        };
        at_28_days * if age > 28.0 { self.late_gain } else { 1.0 }
    }

    /// One result.
    pub fn test(&mut self, batch: &Batch, age: f64) -> f64 {
        let mean = self.strength(batch, age);
        (mean + self.std_dev(mean) * self.random.sample::<f64, _>(StandardNormal)).max(3.0)
    }

    fn std_dev(&self, mean: f64) -> f64 {
        self.variation.map_or(STD_DEV, |share| share * mean)
    }

    /// A mix of one of some cements. `most` is each addition's largest share of the cement.
    fn random_batch(&mut self, cements: &[usize], most: [f64; 3]) -> Batch {
        let random = &mut self.random;
        let (which, kg) = (*cements.choose(random).unwrap(), random.random_range(220.0..400.0));
        let mut batch = Batch {
            water: random.random_range(155.0..185.0),
            reducer: random.random_range(1.5..4.0),
            ..Batch::default()
        };
        // Ash or slag or neither, and none with the blended cement.
        let addition = if which == 2 { 2 } else { random.random_range(0..3) };
        if addition < 2 {
            batch.additions[addition] = kg * most[addition] * random.random_range(0.4..1.0);
        }
        batch.additions[2] = kg * most[2];
        let cement = kg - 0.5 * batch.additions[1];
        batch.cements[which] = cement;
        batch
    }

    fn row(&mut self, batch: &Batch, age: f64, slip: f64) -> String {
        let which = batch.cements.iter().position(|&kg| kg > 0.0).unwrap();
        let (cement, [ash, slag, fume]) = (batch.cements[which], batch.additions);
        let Batch { water, reducer, .. } = batch;
        let aggregate = 2.65 * (980.0 - cement / 3.1 - ash / 2.3 - slag / 2.9 - fume / 2.2 - water);
        format!(
            "{},{cement:.0},{ash:.0},{slag:.0},{fume:.0},{water:.0},{reducer:.1},{:.0},{:.0},{age},{:.1}\n",
            CEMENTS[which].1,
            0.42 * aggregate,
            0.58 * aggregate,
            slip * self.test(batch, age)
        )
    }

    /// Its results as CSV.
    pub fn table(&mut self, records: Records) -> String {
        let one = [self.random.random_range(0..2)];
        let (mixes, repeats, cements, most): (_, _, &[usize], _) = match records {
            Records::None => (0, 0, &one, [0.0; 3]),
            Records::OneRecipe => (1, 400, &one, [0.3, 0.5, 0.0]),
            Records::WithFume => (20, 1, &one, [0.3, 0.0, 0.08]),
            Records::Plain => (20, 1, &one, [0.0; 3]),
            Records::OneCementNamed | Records::OneCementUnnamed | Records::LateFlat => {
                (20, 1, &one, [0.3, 0.6, 0.0])
            }
            Records::Noisy => (6, 1, &one, [0.3, 0.6, 0.0]),
            Records::HighTypo => (3, 1, &one, [0.3, 0.6, 0.0]),
            Records::Typo => (20, 1, &[0, 1, 2], [0.3, 0.6, 0.0]),
            Records::Random(count) => (count, 1, &[0, 1, 2], [0.3, 0.6, 0.0]),
            Records::Trained(count, repeats) => (count, repeats, &[0, 1], [0.3, 0.6, 0.0]),
        };
        let mut rows = Vec::new();
        for mix in 0..mixes {
            let recipe = self.random_batch(cements, most);
            for _ in 0..repeats {
                let mut batch = recipe;
                if repeats > 1 {
                    let masses = batch
                        .cements
                        .iter_mut()
                        .chain(&mut batch.additions)
                        .chain([&mut batch.water]);
                    masses.for_each(|kg| {
                        *kg *= 1.0 + 0.01 * self.random.sample::<f64, _>(StandardNormal)
                    });
                }
                let slip = match (records, mix) {
                    (Records::Typo, 7) => 0.35,
                    (Records::HighTypo, 1) => 1.0 + 20.0 / self.strength(&batch, 28.0),
                    _ => 1.0,
                };
                rows.push(self.row(&batch, 28.0, slip));
                rows.extend((records == Records::LateFlat).then(|| self.row(&batch, 90.0, 1.0)));
            }
        }
        let skipped = |line: &str| {
            if records == Records::OneCementUnnamed { line.find(',').unwrap() + 1 } else { 0 }
        };
        [HEADER]
            .into_iter()
            .chain(rows.iter().map(String::as_str))
            .map(|line| &line[skipped(line)..])
            .collect()
    }

    pub fn model(&mut self, records: Records) -> Model {
        if records == Records::None {
            return Model::builtin();
        }
        let (table, training) = (usable(&self.table(records)), Training::default());
        match records {
            Records::Trained(..) => train(table, &training, &|_| {}).unwrap().model,
            _ => Model::builtin().calibrate(table, &training).unwrap().model,
        }
    }

    /// Designs each class by a model, and judges the recipes by the truth.
    pub fn score(&self, model: &Model, age: f64) -> Score {
        let mut score = Score::default();
        for (class, characteristic) in CLASSES {
            let mut job = spec_text(&format!("class = '{class}'\nage = {age}"));
            if self.variation.is_some() {
                job = job.replace("std_dev", "# std_dev");
            }
            let design = Document::parse(&job).unwrap().job_with(model).unwrap().design().unwrap();
            score.add(design.cost.map(|cost| {
                let mean = self.strength(&batch_of(|id| kg_in(&design, id)), age);
                Truth { cost, mean, std_dev: self.std_dev(mean), characteristic, slump: 0.0 }
            }));
        }
        score
    }

    pub fn score_after(&mut self, records: Records) -> Score {
        self.variation = (records == Records::Noisy).then_some(0.12);
        let model = self.model(records);
        self.score(&model, if records == Records::LateFlat { 90.0 } else { 28.0 })
    }
}

/// The plant's stock, with some keys of `[concrete]` and any tables after it.
pub fn spec(concrete: &str) -> Document {
    Document::parse(&spec_text(concrete)).unwrap()
}

pub fn spec_text(concrete: &str) -> String {
    let cements = CEMENTS.map(|(id, name, price, _)| {
        format!("{id} = {{ kind = 'cement', name = '{name}', density = 3100, price = {price} }}\n")
    });
    let job = format!("[concrete]\nconsistency = 'S3'\nstd_dev = {STD_DEV}\n{concrete}");
    format!("brief = true\n[materials]\n{}{STOCK}\n{job}", cements.concat())
}

fn kg_in(design: &Design, id: &str) -> f64 {
    design.recipe.iter().find(|line| line.id == id).map_or(0.0, |line| line.kg)
}

/// From the kilograms of each material's id.
pub fn batch_of(kg: impl Fn(&str) -> f64) -> Batch {
    Batch {
        cements: CEMENTS.map(|cement| kg(cement.0)),
        additions: ADDITIONS.map(&kg),
        water: kg("water"),
        reducer: kg("pce"),
        credit: 0.0,
    }
}

/// What is true of one recipe.
pub struct Truth {
    pub cost: f64,
    /// MPa.
    pub mean: f64,
    pub std_dev: f64,
    pub characteristic: f64,
    /// The mm by which it misses its slump.
    pub slump: f64,
}

impl Score {
    /// Counts a job, which has no truth if it was refused.
    pub fn add(&mut self, truth: Option<Truth>) {
        self.jobs += 1.0;
        let Some(Truth { cost, mean, std_dev, characteristic, slump }) = truth else { return };
        self.designed += 1.0;
        self.failing += Normal::standard().cdf((characteristic - mean) / std_dev);
        self.surplus += mean / (characteristic + 2.0 * std_dev) - 1.0;
        self.cost += cost;
        self.slump += slump * slump;
    }

    pub fn slump_error(&self) -> f64 {
        (self.slump / self.designed).sqrt()
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            jobs: self.jobs + other.jobs,
            designed: self.designed + other.designed,
            failing: self.failing + other.failing,
            surplus: self.surplus + other.surplus,
            cost: self.cost + other.cost,
            slump: self.slump + other.slump,
        }
    }

    /// The share of cubes that are under their class.
    pub fn failing(&self) -> f64 {
        self.failing / self.designed
    }

    pub fn refused(&self) -> f64 {
        1.0 - self.designed / self.jobs
    }

    /// The true mean over the standard's target of two deviations above the class, less one.
    pub fn surplus(&self) -> f64 {
        self.surplus / self.designed
    }

    pub fn cost(&self) -> f64 {
        self.cost / self.designed
    }
}

impl Plant {
    /// Casts the batches that are suggested for all the classes, calibrates on all so far, and repeats.
    pub fn model_after_trials(&mut self, rounds: usize, count: usize) -> Model {
        let classes = CLASSES.map(|class| class.0);
        let catalogue = spec(&format!("[study.vary]\nclass = {classes:?}"));
        let (mut model, mut table, mut options) =
            (Model::builtin(), HEADER.to_owned(), TrialOptions::default());
        options.count = Some(count);
        for _ in 0..rounds {
            for batch in Trials::new(&catalogue, Some(model), &options).unwrap().batches {
                let kg = |id: &str| {
                    batch.recipe.iter().find(|each| each.id == id).map_or(0.0, |each| each.kg)
                };
                table += &self.row(&batch_of(kg), 28.0, 1.0);
            }
            model = Model::builtin().calibrate(usable(&table), &Training::default()).unwrap().model;
        }
        model
    }
}

fn usable(table: &str) -> Usable {
    let table = LabTable::from_bytes("results.csv", table.as_bytes(), &TableOptions::default());
    table.unwrap().usable().unwrap()
}
