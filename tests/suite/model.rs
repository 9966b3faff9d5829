//! Strength models: the shipped ones, training and model files.

use std::sync::LazyLock;

use mixwright::Ingredient::{
    self, Cement, CoarseAggregate, FineAggregate, FlyAsh, SilicaFume, Slag, Superplasticizer, Water,
};
use mixwright::lab::Usable;
use mixwright::model::Method;
use mixwright::{
    ErrorKind, LabTable, Mix, Model, Specimen, TableOptions, Training, Verdict, train,
};
use rand::Rng;
use serde_json::{Value, json};

use crate::common::{Random, assert_contains, assert_near, document, random, root};

static YEH: LazyLock<Usable> = LazyLock::new(|| {
    LabTable::read(root().join("src/model/data/yeh.csv"), &TableOptions::default())
        .unwrap()
        .usable()
        .unwrap()
});

pub fn plain([cement, water, fine, coarse]: [f64; 4]) -> Mix {
    Mix::from_iter([
        (Cement, cement),
        (Water, water),
        (FineAggregate, fine),
        (CoarseAggregate, coarse),
    ])
}

pub fn normal(random: &mut Random) -> f64 {
    (0..12).map(|_| random.random::<f64>()).sum::<f64>() - 6.0
}

pub fn table(text: &str) -> Usable {
    LabTable::from_bytes("lab.csv", text.as_bytes(), &TableOptions::default())
        .unwrap()
        .usable()
        .unwrap()
}

/// Results of a made-up plant, on cylinders at 28 days.
pub fn plant(
    random: &mut Random,
    count: usize,
    scatter: f64,
    strength: impl Fn(&Mix) -> f64,
) -> Usable {
    let rows = (0..count).map(|_| {
        let (cement, water, fume) = (
            random.random_range(260.0..450.0),
            random.random_range(155.0..195.0),
            random.random_range(0.0..30.0),
        );
        let aggregate = 2.65 * (980.0 - cement / 3.1 - water - fume / 2.2);
        let mut mix = plain([cement, water, 0.4 * aggregate, 0.6 * aggregate]);
        mix[SilicaFume] = fume;
        format!(
            "{cement},{water},{fume},{},{},{}\n",
            mix[FineAggregate],
            mix[CoarseAggregate],
            strength(&mix) * (scatter * normal(random)).exp()
        )
    });
    table(&format!(
        "cement,water,silica_fume,fine_aggregate,coarse_aggregate,cylinder strength\n{}",
        rows.collect::<String>()
    ))
}

#[test]
fn the_2019_network_matches_the_paper() {
    let model = Model::load("ziolkowski-2019").unwrap();
    let table = [
        ([190.42, 61.89, 1089.78, 1207.35], 9.9402),
        ([249.52, 81.09, 991.52, 1203.21], 20.5992),
        ([308.62, 94.81, 901.23, 1205.90], 29.9614),
        ([367.71, 101.25, 821.33, 1217.79], 37.5189),
        ([426.81, 107.97, 745.14, 1225.20], 42.3394),
        ([278.0, 182.42, 768.55, 969.08], -25.8804),
        ([300.0, 180.0, 800.0, 1050.0], -9.1886),
        ([400.0, 160.0, 700.0, 1150.0], 34.4538),
    ];
    table.into_iter().for_each(|(mix, strength)| {
        assert_near(model.strength(&plain(mix), 28.0), strength, 0.001)
    });

    // The figures in its warning.
    let rmse = |plain_only: bool| {
        let results = YEH.results.iter().filter(|each| {
            each.age == 28.0
                && (!plain_only
                    || each.mix[Slag] + each.mix[FlyAsh] + each.mix[Superplasticizer] == 0.0)
        });
        let squares: Vec<f64> =
            results.map(|each| (model.strength(&each.mix, 28.0) - each.strength).powi(2)).collect();
        (squares.iter().sum::<f64>() / squares.len() as f64).sqrt()
    };
    assert_contains(
        &model.to_json(),
        &[&format!("errs by {:.0} MPa (RMSE), by {:.0} MPa", rmse(false), rmse(true))],
    );
}

#[test]
fn training_on_yehs_results_keeps_each_mix_in_one_fold() {
    let trained = train(YEH.clone(), &Training::default(), &|_| {}).unwrap();
    assert!(trained.rmse_28.unwrap() <= 7.2, "{:?}", trained.rmse_28);
    for (a, fold) in YEH.details.iter().zip(&trained.folds) {
        let mut others = YEH.details.iter().zip(&trained.folds);
        assert!(others.all(|(b, other)| other == fold || a.mix != b.mix));
    }
}

#[test]
fn the_built_in_model_is_monotone_in_its_domain_and_no_addition_but_fume_beats_cement() {
    let (model, mut random) = (Model::builtin(), random(1));
    let mut tried = 0;
    while tried < 2000 {
        let mut mix = plain([
            random.random_range(80.0..650.0),
            random.random_range(110.0..250.0),
            750.0,
            1000.0,
        ]);
        for (addition, most) in [(Slag, 400.0_f64), (FlyAsh, 300.0), (SilicaFume, 60.0)] {
            mix[addition] = random.random_range(-most..most).max(0.0);
        }
        let age = random.random_range(0.5_f64.ln()..90.0_f64.ln()).exp();
        if !model.predict(&mix, age).in_domain {
            continue;
        }
        tried += 1;
        let gain = |ingredient: Ingredient| {
            let mut more = mix;
            more[ingredient] += 1.0;
            model.strength(&more, age) - model.strength(&mix, age)
        };
        assert!(model.strength(&mix, 1.1 * age) > model.strength(&mix, age));
        assert!(gain(Water) < 0.0 && gain(Ingredient::RecycledAggregate) < 0.0);
        assert!(
            [Cement, Slag, FlyAsh, SilicaFume].into_iter().all(|each| gain(each) > 0.0),
            "{mix:?} {age}"
        );
        assert!(age > 28.0 || gain(Slag) < gain(Cement) && gain(FlyAsh) < gain(Slag));
    }
}

#[test]
fn the_built_in_curve_is_as_steep_as_bolomeys() {
    let at =
        |ratio: f64| Model::builtin().strength(&plain([180.0 * ratio, 180.0, 750.0, 1050.0]), 28.0);
    // A (c/w − 0.5), and ⅔ A (c/w + 0.5) above 2.5, over its value at 2.
    for (ratio, bolomeys) in [(1.0, 1.0 / 3.0), (1.5, 2.0 / 3.0), (3.0, 14.0 / 9.0), (4.0, 2.0)] {
        assert_near(at(ratio) / at(2.0) / bolomeys, 1.0, 0.08);
    }
}

#[test]
fn the_shipped_model_holds_no_rows_but_yehs_and_credits_each_source() {
    let file: Value = serde_json::from_str(&Model::builtin().to_json()).unwrap();
    let strengths =
        file["records"].as_array().unwrap().iter().map(|record| record[2].as_f64().unwrap());
    let published = include_str!("../../src/model/data/yeh.csv").lines().skip(1);
    assert!(
        strengths.eq(published.map(|line| line
            .rsplit(',')
            .next()
            .unwrap()
            .parse::<f64>()
            .unwrap()))
    );
    assert_contains(file["provenance"]["credit"].as_str().unwrap(), &["Yeh", "Global SCM", "CC0"]);
}

#[test]
fn training_recovers_a_known_law_with_silica_fume_and_repeats_by_seed() {
    let law = |mix: &Mix| 22.0 * ((mix[Cement] + 2.0 * mix[SilicaFume]) / mix[Water] - 0.5);
    let results = plant(&mut random(2), 120, 0.03, law);
    let [first, second] =
        [(); 2].map(|()| train(results.clone(), &Training::default(), &|_| {}).unwrap());
    assert_eq!(first.model.to_json(), second.model.to_json());
    assert!(first.rmse < 1.8, "{}", first.rmse);
    let fresh = plant(&mut random(3), 50, 0.0, law);
    assert!(first.model.evaluate(fresh).all.rmse < 0.9);

    let fume = "materials.fume={kind='silica_fume',density=2200,price=200}";
    let design = document("concrete.class = 'C30/37'", &[fume])
        .job_with(&first.model)
        .unwrap()
        .design()
        .unwrap();
    assert!(
        design.status == Verdict::Optimal
            && crate::common::kg(&design, "fume") > 10.0
            && design.strength.required < 41.0
    );
}

#[test]
fn training_says_when_calibration_would_serve_better() {
    // On so few results the network can win by luck.
    let advises = |&seed: &u64| {
        let results =
            plant(&mut random(seed), 30, 0.08, |mix| 1.1 * Model::builtin().strength(mix, 28.0));
        train(results, &Training::default(), &|_| {}).unwrap().calibrate_instead
    };
    assert!((4..9).filter(advises).count() >= 3);
    assert_contains(
        &train(plant(&mut random(4), 29, 0.0, |_| 30.0), &Training::default(), &|_| {})
            .unwrap_err()
            .to_string(),
        &["calibrate"],
    );
}

#[test]
fn the_papers_procedures_give_networks_that_design() {
    for method in [Method::Paper2019, Method::Mlm2] {
        let mut training = Training::default();
        training.method = method;
        let trained = train(YEH.clone(), &training, &|_| {}).unwrap();
        assert!(
            trained.rmse < 14.0,
            "the mean alone errs by 14.7 MPa, and {method} by {}",
            trained.rmse
        );
        let model = Model::from_json(&trained.model.to_json()).unwrap();
        let design = document("concrete.mean_strength = 35", &[])
            .job_with(&model)
            .unwrap()
            .design()
            .unwrap();
        assert!(design.status == Verdict::Optimal && design.strength.predicted >= Some(35.0));
    }
}

#[test]
fn error_measures_match_hand_arithmetic() {
    // Bolomey predicts 31.5, 21 and 52.2 MPa.
    let errors = Model::bolomey()
        .evaluate(table("cement,water,strength\n300,150,30.5\n300,200,25\n465,150,52.2"))
        .all;
    for (found, expected) in [
        (errors.sum_squared, 17.0),
        (errors.bias, -1.0),
        (errors.minkowski, 9.0),
        (errors.absolute.max, 4.0),
        (errors.percentage.max, 16.0),
    ] {
        assert_near(found, expected, 1e-9);
    }
    assert_near(errors.r2, 1.0 - 17.0 / 413.66, 1e-6);
}

#[test]
fn a_damaged_or_later_model_file_is_refused() {
    let text = Model::builtin().to_json();
    assert_eq!(Model::from_json(&text).unwrap().hash(), Model::builtin().hash());
    let faults = [
        (text[..text.len() / 2].to_owned(), "damaged"),
        (text.replace("model/3", "model/4").replace("\"name\"", "\"title\""), "later mixwright"),
        (text.replace("\"ingredient\":\"slag\"", "\"ingredient\":\"water\""), "damaged"),
        (text.replace("\"residual\":", "\"residual\":-"), "damaged"),
    ];
    faults.into_iter().for_each(|(text, message)| {
        assert_contains(&Model::from_json(&text).unwrap_err().to_string(), &[message])
    });
}

/// The built-in model's file with one value replaced.
pub fn altered(pointer: &str, value: Value) -> mixwright::Result<Model> {
    let mut file: Value = serde_json::from_str(&Model::builtin().to_json()).unwrap();
    *file.pointer_mut(pointer).unwrap() = value;
    Model::from_json(&file.to_string())
}

#[test]
fn a_model_file_past_a_limit_is_refused() {
    let record = json!([[300, 0, 0, 0, 0, 170, 0, 1000, 800], 28, 40, 40]);
    let cases = [
        ("/domain/bounds/0/quantity/of", json!(vec!["cement"; 14])),
        ("/records", json!(vec![record; 20_001])),
        ("/name", json!("x".repeat(16 << 20))),
    ];
    for (pointer, value) in cases {
        assert_eq!(altered(pointer, value).unwrap_err().kind(), ErrorKind::TooLarge, "{pointer}");
    }
}

#[test]
fn a_tiny_coefficient_is_written_with_an_exponent() {
    let model = altered("/formula/curve/layers/0/weights/0/0", json!(-2.5e-17)).unwrap();
    assert_contains(&model.equation().concat(), &[" - 2.5e-17*ratio"]);
    assert_contains(&format!("{:?}", model.spreadsheet()), &["-2.5E-17*"]);
}

pub fn required_for_c30_37(model: &Model) -> mixwright::design::Strength {
    document("concrete.class = 'C30/37'", &[]).job_with(model).unwrap().design().unwrap().strength
}

#[test]
fn results_of_no_stated_specimen_keep_their_scale_and_count_as_cubes() {
    let law = |mix: &Mix| 26.0 * ((mix[Cement] + 2.0 * mix[SilicaFume]) / mix[Water] - 0.5);
    let cylinders = plant(&mut random(8), 60, 0.03, law);
    let mut silent = cylinders.clone();
    silent.specimen = None;
    let calibrate = |base: &Model, table: &Usable| {
        base.calibrate(table.clone(), &Training::default()).unwrap().model
    };
    let trained = train(silent.clone(), &Training::default(), &|_| {}).unwrap().model;
    for model in [trained, calibrate(&Model::builtin(), &silent)] {
        let model = Model::from_json(&model.to_json()).unwrap();
        assert_near(model.evaluate(silent.clone()).all.bias, 0.0, 1.0);
        let strength = required_for_c30_37(&model);
        assert_eq!((strength.specimen, strength.characteristic), (Specimen::Cube, Some(37.0)));
        assert_contains(model.specimen_note().unwrap(), &["cylinders", "`specimen`"]);

        // Stating the specimen later settles it, and moves no prediction of such cylinders.
        let settled = calibrate(&model, &cylinders);
        assert_eq!(settled.specimen_note(), None);
        assert_near(settled.evaluate(cylinders.clone()).all.bias, 0.0, 1.0);
    }
}

/// Evaluates the arithmetic that the spreadsheet formulas use.
struct Formula<'a> {
    rest: &'a str,
    cells: &'a [f64],
}

impl Formula<'_> {
    fn take(&mut self, mark: char) -> bool {
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn at_level(&mut self, level: usize) -> f64 {
        let Some(operators) = ["<", "+-", "*/", "^"].get(level) else { return self.atom() };
        let mut value = self.at_level(level + 1);
        while let Some(operator) = operators.chars().find(|&operator| self.take(operator)) {
            let other = self.at_level(level + 1);
            value = [
                f64::from(value < other),
                value + other,
                value - other,
                value * other,
                value / other,
                value.powf(other),
            ]["<+-*/^".find(operator).unwrap()];
        }
        value
    }

    fn atom(&mut self) -> f64 {
        if self.take('-') {
            return -self.atom();
        }
        let ends_word = |&(at, c): &(usize, char)| {
            !c.is_alphanumeric() && c != '.' && !(c == '-' && self.rest[..at].ends_with('E'))
        };
        let end = self.rest.char_indices().find(ends_word).map_or(self.rest.len(), |(at, _)| at);
        let (word, rest) = self.rest.split_at(end);
        self.rest = rest;
        let mut arguments = Vec::new();
        if self.take('(') {
            while arguments.is_empty() || self.take(',') {
                arguments.push(self.at_level(0));
            }
            assert!(self.take(')'));
        }
        match (word, &arguments[..]) {
            ("", &[a]) => a,
            ("TANH", &[a]) => a.tanh(),
            ("EXP", &[a]) => a.exp(),
            ("LN", &[a]) => a.ln(),
            ("MAX", &[a, b]) => a.max(b),
            ("MIN", &[a, b]) => a.min(b),
            ("IF", &[test, a, b]) => [b, a][test as usize],
            _ => {
                word.parse().unwrap_or_else(|_| self.cells[usize::from(word.as_bytes()[0] - b'A')])
            }
        }
    }
}

#[test]
fn the_spreadsheet_formula_gives_the_models_strength() {
    let results = table(
        "cement,fly_ash,water,sand,gravel,age,cube strength\n300,60,170,780,1060,28,36\n300,60,170,780,1060,7,19\n\
         360,0,165,760,1060,28,55\n360,0,165,760,1060,2,30\n360,0,165,760,1060,90,57",
    );
    let released = Model::from_json(include_str!("released/calibrated.json")).unwrap();
    let calibrated = [Model::builtin(), Model::bolomey(), released.clone()]
        .map(|base| base.calibrate(results.clone(), &Training::default()).unwrap().model);
    let mut mix = plain([330.0, 160.0, 750.0, 1050.0]);
    (mix[FlyAsh], mix[Superplasticizer]) = (120.0, 4.0);
    for model in ["builtin", "bolomey", "feret", "ziolkowski-2019"]
        .map(|name| Model::load(name).unwrap())
        .into_iter()
        .chain(calibrated)
        .chain([released])
    {
        for age in [2.5, 28.0, 70.0] {
            let mut cells = Vec::new();
            for (name, formula) in model.spreadsheet() {
                let input = || name.parse::<Ingredient>().map_or(age, |ingredient| mix[ingredient]);
                cells.push(formula.map_or_else(input, |formula| {
                    Formula { rest: &formula[1..], cells: &cells }.at_level(0)
                }));
            }
            assert_near(*cells.last().unwrap(), model.strength(&mix, age), 1e-4);
        }
        assert_contains(
            &mixwright::Report::from(&model.card()).to_html(),
            &["<svg", "strength = "],
        );
    }
}
