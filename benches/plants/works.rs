//! Simulated works: a plant whose stones, sands, reducer and seasons follow laws that no model is told.
//! Its operator adds water until the slump is right.

use std::collections::HashMap;
use std::f64::consts::TAU;

use jiff::civil::date;
use mixwright::trials::{TrialOptions, Trials};
use mixwright::{Document, Model, TableFile, TableSource, Training};
use rand::Rng;
use rand_distr::StandardNormal;

use super::simulation::{Batch, Plant, STD_DEV, Score, Truth};

const CLASSES: [(&str, f64); 5] =
    [("C20/25", 25.0), ("C25/30", 30.0), ("C30/37", 37.0), ("C40/50", 50.0), ("C50/60", 60.0)];
/// In mm: what its recipes, and the jobs, are made for.
const SLUMP: f64 = 125.0;
/// Each material's id, density and keys. The first seven are always in stock.
const MATERIALS: [(&str, f64, &str); 13] = [
    ("cem", 3100.0, "kind = 'cement', name = 'CEM I 52.5 N', price = 160"),
    ("ash", 2300.0, "kind = 'fly_ash', price = 55"),
    ("water", 1000.0, "kind = 'water', price = 2"),
    (
        "pce",
        1080.0,
        "kind = 'water_reducer', price = 1500, max_dose = 1.5, water_reduction = 30, solids = 30",
    ),
    ("sand", 2640.0, "kind = 'sand', price = 13, size = [0, 2]"),
    ("pea", 2650.0, "kind = 'coarse', price = 21, size = [2, 8]"),
    ("gravel", 2650.0, "kind = 'coarse', price = 19, size = [8, 16]"),
    ("soft", 2650.0, "kind = 'coarse', price = 15, size = [8, 16]"),
    ("basalt", 2650.0, "kind = 'coarse', price = 28, size = [8, 16]"),
    ("silty", 2640.0, "kind = 'sand', price = 9, size = [0, 2]"),
    ("coarse_ash", 2300.0, "kind = 'fly_ash', price = 35"),
    ("clay", 2600.0, "kind = 'calcined_clay', price = 75"),
    ("limestone", 2700.0, "kind = 'filler', price = 30"),
];

/// What is unusual about a works.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Oddity {
    Nothing,
    /// Warm concrete is thirstier and weaker.
    Seasons,
    /// The cement's strength wanders by 5 %, over months.
    WanderingCement,
    /// A cheaper stone in stock, never tested, is 15 % weaker.
    WeakStone,
    /// A cheaper sand in stock, never tested, is 6 % weaker and 12 L thirstier.
    ThirstySand,
    /// The high classes were tested on a dearer stone, and the usual one gives out above 50 MPa.
    StoneGivesOut,
    /// Less sand than the plant uses saves no water.
    SandSavesNothing,
    /// It costs some.
    SandIsNeeded,
    /// The table says `fly_ash`, and a second ash in stock is half as good.
    WeakAsh,
    /// Half of each of the six above, water added on site, and a weak reducer.
    EightMild,
    /// It stocks calcined clay and limestone in place of ash.
    Clay,
}

/// What its model has learned from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Learning {
    /// A year of five recipes with 60 results each.
    CalibratedYear,
    TrainedYear,
    /// So many rounds of three batches that `trials` chooses.
    Trials(usize),
    /// A year of 300 different mixes of all its powders.
    Informed,
}

/// kg/m³ by id.
type Masses = HashMap<String, f64>;

pub struct Works {
    plant: Plant,
    oddity: Oddity,
    /// Whether its water is straight in the slump and its reducer saturates sharply, or both are curved.
    is_angular: bool,
    /// Litres at 90 mm without a reducer, and for a kilogram of powder and a point of sand.
    thirst: f64,
    per_powder: f64,
    per_sand: f64,
    /// The share of the water that its reducer can save.
    saving: f64,
    /// The k-values of clay and of limestone.
    k_values: [f64; 2],
    /// Where in the year its cement is strongest.
    phase: f64,
}

impl Works {
    pub fn new(mut plant: Plant, oddity: Oddity) -> Self {
        let random = &mut plant.random;
        Self {
            oddity,
            is_angular: random.random(),
            thirst: random.random_range(178.0..204.0),
            per_powder: random.random_range(0.02..0.16),
            per_sand: random.random_range(0.5..1.1),
            saving: random.random_range(0.22..0.34),
            k_values: [random.random_range(0.6..1.1), random.random_range(0.1..0.3)],
            phase: random.random_range(0.0..TAU),
            plant,
        }
    }

    /// How fully it has an oddity.
    fn has(&self, oddity: Oddity) -> f64 {
        let is_mild = self.oddity == Oddity::EightMild
            && ![Oddity::SandSavesNothing, Oddity::WeakAsh, Oddity::Clay].contains(&oddity);
        if self.oddity == oddity { 1.0 } else { 0.5 * f64::from(is_mild) }
    }

    fn stock(&self) -> impl Iterator<Item = &(&str, f64, &str)> {
        MATERIALS.iter().filter(|(id, ..)| match *id {
            "soft" => self.has(Oddity::WeakStone) > 0.0,
            "basalt" => self.has(Oddity::StoneGivesOut) > 0.0,
            "silty" => self.has(Oddity::ThirstySand) > 0.0,
            "coarse_ash" => self.oddity == Oddity::WeakAsh,
            "clay" | "limestone" => self.oddity == Oddity::Clay,
            "ash" => self.oddity != Oddity::Clay,
            _ => true,
        })
    }

    fn spec(&self, concrete: &str) -> Document {
        let materials = self
            .stock()
            .map(|(id, density, keys)| format!("{id} = {{ density = {density}, {keys} }}\n"));
        let materials = String::from_iter(materials);
        let job = format!("[concrete]\nconsistency = 'S3'\nstd_dev = {STD_DEV}\n{concrete}");
        Document::parse(&format!("brief = true\n[materials]\n{materials}{job}")).unwrap()
    }

    /// The litres that some masses truly need for a slump in mm.
    fn demand(&self, masses: &Masses, slump: f64, celsius: f64) -> f64 {
        let kg = |ids: &[&str]| total(masses, ids);
        let (sand, powder) =
            (kg(&["sand", "silty"]), kg(&["cem", "ash", "coarse_ash", "clay", "limestone"]));
        let points = 100.0 * sand / (sand + kg(&["pea", "gravel", "soft", "basalt"])) - 42.0;
        let lost = self.has(Oddity::SandSavesNothing) + 1.8 * self.has(Oddity::SandIsNeeded);
        let gross = self.thirst
            + self.per_powder * (powder - 330.0)
            + self.per_sand * (points - lost * points.min(0.0))
            + 0.13 * kg(&["clay"])
            - 0.04 * kg(&["ash"])
            + 12.0 * self.has(Oddity::ThirstySand) * kg(&["silty"]) / sand
            + self.has(Oddity::Seasons) * (celsius - 20.0);
        let dose = 100.0 * kg(&["pce"]) / powder / 1.5;
        let (wetter, saved) = match self.is_angular {
            true => (1.0 + 0.001 * (slump - 90.0), (1.3 * dose).min(0.6 + 0.4 * dose)),
            false => ((slump / 90.0).powf(0.11), (1.0 - (-2.2 * dose).exp()) / 0.89),
        };
        gross * wetter * (1.0 - self.saving * saved * (1.0 - 0.15 * self.has(Oddity::EightMild)))
    }

    fn slump(&self, masses: &Masses, celsius: f64) -> f64 {
        let slumps = (10..270).map(f64::from);
        slumps
            .take_while(|&slump| self.demand(masses, slump, celsius) < masses["water"])
            .last()
            .unwrap_or(5.0)
    }

    fn celsius(day: f64) -> f64 {
        19.0 - 8.0 * (TAU * (day - 15.0) / 365.0).cos()
    }

    /// The true mean on cubes, on a day of the year.
    fn strength(&self, masses: &Masses, day: f64) -> f64 {
        let kg = |ids: &[&str]| total(masses, ids);
        let batch = Batch {
            cements: [kg(&["cem"]), 0.0, 0.0],
            additions: [kg(&["ash"]) + 0.5 * kg(&["coarse_ash"]), 0.0, 0.0],
            credit: self.k_values[0] * kg(&["clay"])
                + self.k_values[1] * kg(&["limestone"]).min(kg(&["clay"])),
            water: kg(&["water"]) + 3.0 * self.has(Oddity::EightMild),
            reducer: kg(&["pce"]),
        };
        let share = |id: &str, of: &[&str]| kg(&[id]) / kg(of).max(1.0);
        let stone = |id: &str| share(id, &["gravel", "soft", "basalt"]);
        let of_paste = self.plant.strength(&batch, 28.0)
            * (1.0 - 0.15 * self.has(Oddity::WeakStone) * stone("soft"))
            * (1.0 - 0.06 * self.has(Oddity::ThirstySand) * share("silty", &["sand", "silty"]))
            * (1.0 - 0.004 * self.has(Oddity::Seasons) * (Self::celsius(day) - 20.0))
            * (1.0
                + 0.05
                    * self.has(Oddity::WanderingCement)
                    * (TAU * day / 240.0 + self.phase).sin());
        of_paste
            - 0.35
                * self.has(Oddity::StoneGivesOut)
                * (1.0 - stone("basalt"))
                * (of_paste - 50.0).max(0.0)
    }

    /// A recipe as it is batched on a day: with the water that its slump needs, or with its own if that is more.
    fn batched(&self, recipe: &Masses, day: f64) -> Masses {
        let water = self.demand(recipe, SLUMP, Self::celsius(day)).max(recipe["water"]);
        recipe.clone().into_iter().chain([("water".to_owned(), water)]).collect()
    }

    /// One of the five recipes in production, from the leanest.
    fn recipe(&self, rank: usize) -> Masses {
        let cement = 215.0 + 45.0 * rank as f64;
        let stone =
            if rank > 2 && self.oddity == Oddity::StoneGivesOut { "basalt" } else { "gravel" };
        let paste = [
            ("cem", cement),
            ("ash", 55.0),
            ("pce", cement * (0.005 + 0.0012 * rank as f64)),
            ("water", 170.0),
        ];
        let mut masses = Masses::from_iter(paste.map(|(id, kg)| (id.to_owned(), kg)));
        for _ in 0..3 {
            let paste =
                MATERIALS[..4].iter().map(|(id, density, _)| masses[*id] / density * 1000.0);
            let aggregate = 2.646 * (980.0 - paste.sum::<f64>());
            masses.extend(
                [("sand", 0.42), ("pea", 0.2), (stone, 0.38)]
                    .map(|(id, share)| (id.to_owned(), share * aggregate)),
            );
            masses.insert("water".to_owned(), self.demand(&masses, SLUMP, 20.0));
        }
        masses
    }

    /// Puts clay and limestone in the place of the ash and of some cement.
    fn vary_powders(&mut self, recipe: &mut Masses) {
        let powder = recipe["cem"] + recipe.remove("ash").unwrap_or(0.0);
        let [clay, limestone] =
            [0.35, 0.15].map(|most| powder * self.plant.random.random_range(0.0..most));
        let masses = [("cem", powder - clay - limestone), ("clay", clay), ("limestone", limestone)];
        recipe.extend(masses.map(|(id, kg)| (id.to_owned(), kg)));
    }

    /// A row of its register. The operator misses the slump a little, and so does the cone.
    fn row(&mut self, code: &str, recipe: &Masses, day: f64) -> String {
        let [aim, cone, cube] =
            [(); 3].map(|()| self.plant.random.sample::<f64, _>(StandardNormal));
        let (mut masses, slump, celsius) = (recipe.clone(), SLUMP + 12.0 * aim, Self::celsius(day));
        masses.insert("water".to_owned(), self.demand(recipe, slump, celsius));
        let cells = self.columns().map(|id| format!("{:.1},", total(&masses, &[id])));
        format!(
            "{},{code},{}{:.0},{celsius:.0},{:.1}\n",
            date(2026, 1, 1) + jiff::Span::new().days(day as i64),
            String::from_iter(cells),
            slump + 10.0 * cone,
            (self.strength(&masses, day) + STD_DEV * cube).max(3.0)
        )
    }

    fn columns(&self) -> impl Iterator<Item = &str> {
        self.stock().map(|(id, ..)| *id).filter(|id| *id != "coarse_ash")
    }

    fn fitted(&self, rows: &str, learning: Learning) -> Model {
        let header =
            |id| if id == "ash" && self.oddity == Oddity::WeakAsh { "fly_ash" } else { id };
        let headers = Vec::from_iter(self.columns().map(header)).join(",");
        let text =
            format!("date,mix,{headers},slump,concrete temperature,28 day cube strength\n{rows}");
        let mut source = TableSource::new(TableFile::Bytes {
            name: "register".to_owned(),
            bytes: text.into_bytes(),
        });
        source.plant = Some(self.spec(""));
        match learning {
            Learning::TrainedYear => source.train(&Training::default(), &|_| {}).unwrap().model,
            _ => source.calibrate(&Model::builtin(), &Training::default()).unwrap().model,
        }
    }

    pub fn model(&mut self, learning: Learning) -> Model {
        let Learning::Trials(rounds) = learning else {
            let recipes = [0, 1, 2, 3, 4].map(|rank| self.recipe(rank));
            let rows = (0..300).map(|sample| {
                let (code, mut recipe) = (sample % 5, recipes[sample % 5].clone());
                if learning != Learning::Informed {
                    return self.row(&format!("R{code}"), &recipe, sample as f64 * 1.21);
                }
                self.vary_powders(&mut recipe);
                self.row(&format!("M{sample}"), &recipe, sample as f64 * 1.21)
            });
            let rows = String::from_iter(rows);
            return self.fitted(&rows, learning);
        };
        let catalogue =
            self.spec(&format!("[study.vary]\nclass = {:?}", CLASSES.map(|class| class.0)));
        let (mut model, mut rows, mut options) =
            (Model::builtin(), String::new(), TrialOptions::default());
        options.count = Some(3);
        for round in 0..rounds {
            for (place, batch) in
                Trials::new(&catalogue, Some(model), &options).unwrap().batches.iter().enumerate()
            {
                let recipe =
                    Masses::from_iter(batch.recipe.iter().map(|line| (line.id.clone(), line.kg)));
                rows += &self.row(&format!("T{round}-{place}"), &recipe, 110.0 + round as f64);
            }
            model = self.fitted(&rows, learning);
        }
        model
    }

    /// Designs each class for each quarter of the next year, and judges the recipes by the truth.
    pub fn score(&self, model: &Model) -> Score {
        let mut score = Score::default();
        for (day, (class, characteristic)) in [380.0, 470.0, 560.0, 650.0]
            .into_iter()
            .flat_map(|day| CLASSES.map(|class| (day, class)))
        {
            let celsius = Self::celsius(day);
            let stated =
                (self.has(Oddity::Seasons) > 0.0).then(|| format!("temperature = {celsius:.0}"));
            let job = self.spec(&format!("class = '{class}'\n{}", stated.unwrap_or_default()));
            let design = job.job_with(model).unwrap().design().unwrap();
            let recipe =
                Masses::from_iter(design.recipe.iter().map(|line| (line.id.clone(), line.kg)));
            score.add(design.cost.map(|cost| {
                let mean = self.strength(&self.batched(&recipe, day), day);
                Truth {
                    cost,
                    mean,
                    std_dev: STD_DEV,
                    characteristic,
                    slump: self.slump(&recipe, celsius) - SLUMP,
                }
            }));
        }
        score
    }
}

fn total(masses: &Masses, ids: &[&str]) -> f64 {
    ids.iter().filter_map(|id| masses.get(*id)).sum()
}
