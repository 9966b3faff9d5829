//! Calibrates on simulated plants, designs C20/25 to C35/45, and counts the cubes that truly fail.
//!
//! `cargo bench --bench plants -- [calibrate | train | trials | works] [PLANTS]`

mod simulation;
mod works;

use rayon::prelude::*;
use simulation::{LAWS, Law, Plant, Records, Score};
use works::{Learning, Oddity, Works};

const CALIBRATED: [Records; 15] = [
    Records::OneRecipe,
    Records::WithFume,
    Records::OneCementNamed,
    Records::OneCementUnnamed,
    Records::Plain,
    Records::LateFlat,
    Records::Typo,
    Records::Noisy,
    Records::HighTypo,
    Records::Random(3),
    Records::Random(6),
    Records::Random(12),
    Records::Random(20),
    Records::Random(24),
    Records::Random(400),
];
const TRAINED: [Records; 3] =
    [Records::Trained(5, 200), Records::Trained(30, 1), Records::Trained(200, 1)];

const WORKS: [(Oddity, Learning); 14] = [
    (Oddity::Nothing, Learning::CalibratedYear),
    (Oddity::Seasons, Learning::CalibratedYear),
    (Oddity::WanderingCement, Learning::CalibratedYear),
    (Oddity::WeakStone, Learning::CalibratedYear),
    (Oddity::ThirstySand, Learning::CalibratedYear),
    (Oddity::StoneGivesOut, Learning::CalibratedYear),
    (Oddity::SandSavesNothing, Learning::CalibratedYear),
    (Oddity::SandIsNeeded, Learning::CalibratedYear),
    (Oddity::WeakAsh, Learning::CalibratedYear),
    (Oddity::Nothing, Learning::TrainedYear),
    (Oddity::Nothing, Learning::Trials(2)),
    (Oddity::EightMild, Learning::Trials(2)),
    (Oddity::Clay, Learning::Trials(2)),
    (Oddity::Clay, Learning::Informed),
];

/// Prints a line with the score under each law, and returns their sum.
fn measure(name: &str, plants: u64, score: impl Fn(Plant) -> Score + Sync) -> Score {
    let under = |law: Law| {
        let scores: Vec<Score> =
            (0..plants).into_par_iter().map(|seed| score(Plant::new(law, seed))).collect();
        scores.into_iter().fold(Score::default(), Score::plus)
    };
    let scores = LAWS.map(under);
    let total = scores.into_iter().fold(Score::default(), Score::plus);
    print(name, scores.iter().chain([&total]));
    total
}

fn print<'a>(name: &str, scores: impl Iterator<Item = &'a Score>) {
    let cells = scores.map(|score| {
        let [failing, refused, surplus] =
            [score.failing(), score.refused(), score.surplus()].map(|share| 100.0 * share);
        format!(
            " | {failing:4.1} {refused:4.1} {surplus:5.1} {:6.2} {:3.0}",
            score.cost(),
            score.slump_error()
        )
    });
    println!("{name:36}{}", cells.collect::<String>());
}

fn main() {
    let arguments = Vec::from_iter(std::env::args().skip(1).filter(|each| !each.starts_with("--")));
    let plants = arguments.iter().find_map(|each| each.parse().ok()).unwrap_or(40);
    let is_wanted = |part: &str| {
        arguments.iter().any(|each| each == part)
            || arguments.iter().all(|each| each.parse::<u64>().is_ok())
    };
    let after = |records: Records| {
        measure(&format!("{records:?}"), plants, |mut plant| plant.score_after(records))
    };
    println!("{plants} plants under each of {LAWS:?}, and then all of them.");
    println!(
        "Each has the % of cubes failing, of jobs refused and of strength over the target, the cost, and the slump's error in mm."
    );
    if is_wanted("calibrate") {
        after(Records::None);
        let all = CALIBRATED.map(after).into_iter().fold(Score::default(), Score::plus);
        print("All calibrated", [&all].into_iter());
    }
    if is_wanted("trials") {
        measure("Two rounds of 3", plants, |mut plant| {
            let model = plant.model_after_trials(2, 3);
            plant.score(&model, 28.0)
        });
        [6, 18, 600].into_iter().for_each(|count| _ = after(Records::Random(count)));
    }
    if is_wanted("works") {
        for (oddity, learning) in WORKS {
            measure(&format!("{oddity:?}, {learning:?}"), plants, |plant| {
                let mut works = Works::new(plant, oddity);
                let model = works.model(learning);
                works.score(&model)
            });
        }
    }
    if is_wanted("train") {
        TRAINED.into_iter().for_each(|records| _ = after(records));
    }
}
