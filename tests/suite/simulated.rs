//! A seeded slice of the simulated plants in `benches/plants`.

#[path = "../../benches/plants/simulation.rs"]
mod simulation;
#[path = "../../benches/plants/works.rs"]
mod works;

use mixwright::trials::{TrialOptions, Trials};
use rayon::prelude::*;
use simulation::{LAWS, Plant, Records, Score, batch_of, spec};
use works::{Learning, Oddity, Works};

use crate::common::{Scratch, assert_contains, assert_near};

/// Over two plants under each law.
fn total(score: impl Fn(Plant) -> Score + Sync) -> Score {
    let plants =
        (0..6).into_par_iter().map(|seed| score(Plant::new(LAWS[seed % 3], 100 + seed as u64)));
    Vec::from_par_iter(plants).into_iter().fold(Score::default(), Score::plus)
}

fn after(records: Records) -> Score {
    total(|mut plant| plant.score_after(records))
}

#[test]
fn few_cubes_fail_whatever_the_plant_has_tested() {
    use Records::{
        LateFlat, OneCementNamed, OneCementUnnamed, OneRecipe, Plain, Random, Trained, Typo,
        WithFume,
    };
    let kinds = [
        OneRecipe,
        WithFume,
        OneCementNamed,
        OneCementUnnamed,
        Plain,
        LateFlat,
        Typo,
        Records::Noisy,
        Records::HighTypo,
        Random(6),
        Trained(5, 20),
    ];
    let scores = kinds.map(after);
    let all = scores.into_iter().fold(Score::default(), Score::plus);
    assert!(all.failing() < 0.06 && all.refused() < 0.15, "{scores:?}");
}

#[test]
fn more_results_give_cheaper_recipes_with_little_surplus() {
    let [none, some, many] = [Records::None, Records::Random(20), Records::Random(400)].map(after);
    assert!(
        some.surplus() < 0.12 && many.surplus() < 0.07 && many.failing() < 0.06,
        "{some:?} {many:?}"
    );
    assert!(many.cost() < some.cost() && some.cost() < none.cost());
}

#[test]
fn six_chosen_batches_come_near_to_hundreds_of_random_ones() {
    let chosen = total(|mut plant| {
        let model = plant.model_after_trials(2, 3);
        plant.score(&model, 28.0)
    });
    assert!(chosen.cost() < after(Records::Random(6)).cost(), "{chosen:?}");
    assert!(chosen.cost() < 1.05 * after(Records::Random(400)).cost() && chosen.failing() < 0.1);
}

#[test]
fn the_filled_sheet_calibrates_and_the_next_batches_save_less() {
    let (scratch, mut plant) = (Scratch::new(), Plant::new(LAWS[0], 1));
    scratch.write("plant.toml", simulation::spec_text("class = 'C30/37'"));
    let sheet = scratch.run(&["trials", "plant.toml", "--count", "4", "--format", "csv"]).out;
    let (header, rows) = sheet.split_once('\n').unwrap();
    let filled = rows.lines().map(|row| {
        let cell = |id: &str| header.split(',').zip(row.split(',')).find(|each| each.0 == id);
        let batch = batch_of(|id| cell(id).map_or(0.0, |each| each.1.parse().unwrap()));
        format!("{row}{:.1}\n", plant.test(&batch, 28.0))
    });
    scratch.write("sheet.csv", format!("{header}\n{}", String::from_iter(filled)));
    let fit =
        ["calibrate", "sheet.csv", "--plant", "plant.toml", "-o", "model.json", "--format", "json"];
    assert_eq!(scratch.run(&fit).json()["mixes"], 4);

    let trials = ["trials", "plant.toml", "--yearly-volume", "20000", "--format", "json"];
    let [first, second] = [&[][..], &["--model", "model.json"]]
        .map(|more| scratch.run(&[&trials, more].concat()).json());
    assert!(second["saving"].as_f64() < first["saving"].as_f64());
    assert_near(
        first["yearly_saving"].as_f64().unwrap(),
        20_000.0 * first["saving"].as_f64().unwrap(),
        1.0,
    );
    assert_eq!([&first, &second].map(|each| each["curve"].as_array().unwrap().len()), [3, 0]);
    assert_contains(first["batches"][0]["reason"].as_str().unwrap(), &["first test of CEM"]);
}

#[test]
fn a_batch_is_weighed_with_the_water_that_its_sand_brings() {
    let mut document = spec("class = 'C25/30'");
    document.set("materials.sand.moisture", 5.into()).unwrap();
    let mut options = TrialOptions::default();
    options.litres = Some(50.0);
    let trials = Trials::new(&document, None, &options).unwrap();
    for batch in trials.batches.iter().chain(&trials.curve) {
        let [sand, water] =
            ["sand", "water"].map(|id| batch.recipe.iter().find(|each| each.id == id).unwrap());
        assert_near(sand.weigh, 0.05 * 1.05 * sand.kg, 1e-5);
        assert_near(water.weigh, 0.05 * (water.kg - 0.05 * sand.kg), 1e-5);
    }
    assert!(
        trials.curve.is_sorted_by(
            |a, b| a.water_binder > b.water_binder + 0.04 && a.predicted < b.predicted
        )
    );

    options.count = Some(0);
    assert_contains(
        &Trials::new(&document, None, &options).unwrap_err().to_string(),
        &["count", "1 to 24"],
    );
    let by_formula =
        Trials::new(&document, Some(mixwright::Model::bolomey()), &TrialOptions::default());
    assert_contains(&by_formula.unwrap_err().to_string(), &["`bolomey`"]);
}

#[test]
fn a_large_product_gets_the_first_batch() {
    for (volumes, expected) in [([100_000, 100], "lean"), ([100, 100_000], "rich")] {
        let products = format!(
            "[study.catalogue]\nproducts = [{{ name = 'lean', class = 'C12/15', volume = {} }}, {{ name = 'rich', class = 'C40/50', volume = {} }}]",
            volumes[0], volumes[1]
        );
        let trials = Trials::new(&spec(&products), None, &TrialOptions::default()).unwrap();
        assert_eq!(
            (trials.batches[0].product.as_str(), trials.yearly_volume),
            (expected, Some(100_100.0))
        );
    }
}

#[test]
fn few_cubes_fail_whatever_its_aggregates_and_seasons_do() {
    use Learning::{CalibratedYear, Informed, TrainedYear, Trials};
    use Oddity::*;
    let of_a_year = [
        Seasons,
        WanderingCement,
        WeakStone,
        ThirstySand,
        StoneGivesOut,
        SandSavesNothing,
        SandIsNeeded,
        WeakAsh,
    ];
    let others = [(Nothing, TrainedYear), (Clay, Trials(2)), (Clay, Informed)];
    let kinds =
        Vec::from_iter(of_a_year.map(|oddity| (oddity, CalibratedYear)).into_iter().chain(others));
    let scores = kinds.into_par_iter().enumerate().map(|(seed, (oddity, learning))| {
        let mut works = Works::new(Plant::new(LAWS[seed % 3], 200 + seed as u64), oddity);
        let model = works.model(learning);
        let score = works.score(&model);
        assert!(score.failing() < 0.2, "{oddity:?}: {score:?}");
        score
    });
    let all = scores.reduce(Score::default, Score::plus);
    assert!(all.failing() < 0.06 && all.slump_error() < 35.0 && all.surplus() < 0.05, "{all:?}");
}
