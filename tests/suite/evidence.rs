//! What a result is evidence for.

use jiff::ToSpan;
use jiff::civil::date;
use mixwright::{Design, Ingredient, Mix, Model, Verdict};

use crate::common::{assert_contains, assert_near, kg, random};
use crate::register::normal;
use crate::water::{calibrated, checked, designed};

const RECIPE: &str = "recipe={cem=320,water=170,sand=820,pea=300,stone=760}";
const MASSES: &str = "320,170,820,300,760";

/// That recipe every third day of a year. `cells` gives a day's further cells and its mean.
fn year(headers: &str, cells: impl Fn(i64) -> (String, f64)) -> String {
    let mut random = random(4);
    let rows = (0..120).map(|sample: i64| {
        let (cells, mean) = cells(3 * sample);
        format!(
            "{},{MASSES},{cells}{:.1}\n",
            date(2026, 1, 1) + (3 * sample).days(),
            normal(&mut random, mean, 2.0)
        )
    });
    format!("date,cem,water,sand,pea,stone,{headers}cube strength\n{}", String::from_iter(rows))
}

fn steady() -> Model {
    calibrated(&year("", |_| (String::new(), 44.0)), &[]).model
}

fn predicted(design: &Design) -> f64 {
    design.strength.predicted.unwrap()
}

#[test]
fn a_record_follows_a_new_name_or_price_and_no_other_material() {
    let model = steady();
    let own = |change: &str| checked(&model, &[RECIPE, change]).strength.own_results;
    for same in [
        "materials.cem.name=CEM I 42.5 R, bagged",
        "materials.cem.price=90",
        "materials.stone.name=Grey",
    ] {
        assert_eq!(own(same), Some(120), "{same}");
    }
    for other in [
        "materials.cem.type=CEM II/A-L",
        "materials.cem.strength_class=52.5",
        "materials.stone.shape=crushed",
        "materials.stone.recycled=A",
    ] {
        assert_eq!(own(other), None, "{other}");
    }
}

#[test]
fn an_untested_stone_or_reducer_is_named_and_costs_margin() {
    let (model, cheap) =
        (steady(), "materials.soft={kind='coarse',size=[10,20],density=2650,price=18}");
    assert_eq!(kg(&designed(&model, &[cheap]), "soft"), 0.0);
    let forced = designed(&model, &[cheap, "materials.stone.max=0"]);
    let untested = forced.reasons.unwrap().untested;
    let cost = |id: &str| {
        untested.iter().find(|each| each.id.as_deref() == Some(id)).unwrap().cost.unwrap()
    };
    assert!(cost("soft") > 1.0 && cost("pce") >= 0.0);
    assert!(forced.strength.required > designed(&model, &[]).strength.required + 2.0);
}

#[test]
fn each_works_has_its_level_and_a_job_without_one_gets_the_weakest() {
    let text = year("works,", |day| {
        if day % 2 == 0 {
            ("North,".to_owned(), 46.0)
        } else {
            ("South,".to_owned(), if day < 240 { 46.0 } else { 39.0 })
        }
    });
    let model = calibrated(&text, &[]).model;
    let at = |works: &[&str]| predicted(&checked(&model, &[&[RECIPE], works].concat()));
    assert_near(at(&["concrete.works=North"]), 46.0, 1.2);
    assert_near(at(&["concrete.works=south"]), 39.0, 1.2);
    assert_eq!(at(&[]), at(&["concrete.works=South"]));
}

#[test]
fn a_summer_is_put_down_to_the_temperature() {
    let text = year("concrete temperature,", |day| {
        let celsius = 8.0 + day as f64 / 15.0;
        (format!("{celsius:.0},"), 44.0 * (1.0 - 0.006 * (celsius - 20.0)))
    });
    let found = calibrated(&text, &[]);
    assert!(found.falls.is_empty());
    let at =
        |celsius: &str| predicted(&designed(&found.model, &["concrete.mean_strength=40", celsius]));
    let cement = |celsius: &str| kg(&designed(&found.model, &[celsius]), "cem");
    assert!(
        cement("concrete.temperature=30") > cement("concrete.temperature=10") + 15.0
            && at("concrete.temperature=30") >= 40.0
    );
}

#[test]
fn a_short_record_needs_more_margin_than_a_year_of_as_many_results() {
    let long = year("", |_| (String::new(), 44.0));
    let short = long.lines().enumerate().map(|(line, row)| match line {
        0 => format!("{row}\n"),
        _ => format!("2026-03-{:02}{}\n", 1 + line % 10, &row[10..]),
    });
    let width = |text: &str| {
        let mix = Mix::from_iter([
            (Ingredient::Cement, 320.0),
            (Ingredient::Water, 170.0),
            (Ingredient::FineAggregate, 820.0),
            (Ingredient::CoarseAggregate, 1060.0),
        ]);
        let prediction = calibrated(text, &[]).model.predict(&mix, 28.0);
        prediction.high.unwrap() - prediction.low.unwrap()
    };
    assert!(width(&String::from_iter(short)) > width(&long) + 0.3);
}

#[test]
fn a_fallen_certificate_lowers_the_record_however_often_it_is_calibrated() {
    let (text, fallen) = (year("", |_| (String::new(), 44.0)), "materials.cem.strength=38");
    for model in [
        calibrated(&text, &["materials.cem.strength=56"]).model,
        calibrated(&text, &[fallen]).model,
    ] {
        assert!(predicted(&checked(&model, &[RECIPE, fallen])) < 38.0);
    }
    let dated =
        year("cement certificate,", |day| (if day < 350 { "58," } else { "50," }.to_owned(), 44.0));
    assert!(predicted(&checked(&calibrated(&dated, &[]).model, &[RECIPE])) < 40.0);
}

#[test]
fn true_low_results_count_against_a_recipe() {
    let text = year("", |day| (String::new(), if day % 30 == 0 { 25.0 } else { 44.0 }));
    let design = checked(&calibrated(&text, &[]).model, &[RECIPE, "concrete.class=C30/37"]);
    assert_eq!((design.status, design.strength.own_results), (Verdict::Fail, Some(120)));
}

#[test]
fn strength_falls_with_water_whatever_pooled_series_say() {
    let rows = (0..24)
        .map(|mix| format!("{},180,{},300,760,{}\n", 200 + 10 * mix, 890 - 8 * mix, 36 - mix / 2));
    let model = calibrated(
        &format!("cem,water,sand,pea,stone,cube strength\n{}", String::from_iter(rows)),
        &[],
    )
    .model;
    for age in [3.0, 28.0, 90.0] {
        let at = |water: f64| {
            model.strength(
                &Mix::from_iter([
                    (Ingredient::Cement, 300.0),
                    (Ingredient::Water, water),
                    (Ingredient::FineAggregate, 1270.0 - 2.65 * water),
                    (Ingredient::CoarseAggregate, 1060.0),
                ]),
                age,
            )
        };
        assert!(at(150.0) > 1.08 * at(180.0) && at(180.0) > 1.08 * at(210.0));
    }
}

#[test]
fn heat_that_the_results_had_does_not_count_twice() {
    let rows =
        (0..20).map(|sample| format!("{MASSES},45,{},{}\n", 23 + sample % 3, 44 + sample % 5));
    let model = calibrated(
        &format!(
            "cem,water,sand,pea,stone,curing temperature,16 h cube,28 d cube\n{}",
            String::from_iter(rows)
        ),
        &[],
    )
    .model;
    let cured = |celsius: u32| {
        checked(
            &model,
            &[
                RECIPE,
                &format!(
                    "concrete.second_strength={{age='16 h',temperature={celsius},class='15 MPa cube'}}"
                ),
            ],
        )
    };
    assert_near(cured(45).second_strength.unwrap().predicted.unwrap(), 24.0, 0.6);
    assert_contains(&cured(75).warnings.concat(), &["ettringite"]);
}

#[test]
fn limestone_and_clay_are_learned_from_their_columns() {
    let stock = [
        "materials.clay={kind='calcined_clay',density=2600,price=70}",
        "materials.lime={kind='filler',density=2700,price=30}",
    ];
    let rows = (0..36).map(|mix: u32| {
        let (clay, lime) = (f64::from(mix % 3) * 45.0, f64::from(mix / 3 % 3) * 25.0);
        let cement = 280.0 + 30.0 * f64::from(mix / 9) - clay;
        let sand = 1090.0 - 0.85 * cement - clay - lime;
        format!(
            "{cement},{clay},{lime},170,{sand:.0},300,760,{:.1}\n",
            28.0 * ((cement + 1.05 * clay + 0.3 * lime) / 170.0 - 0.5)
        )
    });
    let found = calibrated(
        &format!(
            "cem,Calcined clay,limestone powder,water,sand,pea,stone,cube strength\n{}",
            String::from_iter(rows)
        ),
        &stock,
    );
    let k = |id: &str| {
        found.materials.iter().find(|each| each.name.as_deref() == Some(id)).unwrap().k.value
    };
    assert_near(k("clay"), 1.05, 0.1);
    assert_near(k("lime"), 0.3, 0.1);
    assert!(kg(&designed(&found.model, &stock), "clay") > 60.0);
}

#[test]
fn cement_that_is_mostly_slag_is_not_expected_to_gain_as_early() {
    let early_share = |cement_type: &str| {
        let name = format!("materials.cem.name={cement_type} 42.5 N");
        let at = |age: &str| predicted(&checked(&Model::builtin(), &[RECIPE, &name, age]));
        at("concrete.age=2") / at("concrete.age=28")
    };
    // Typical mortars reach about 19 and 13 MPa at two days, of 57.
    assert_near(early_share("CEM III/A"), 0.33, 0.05);
    assert_near(early_share("CEM III/B"), 0.23, 0.05);
}

#[test]
fn results_at_seven_days_leave_the_first_day_in_doubt() {
    let rows = (0..60).map(|sample| format!("{MASSES},{},{}\n", 32 + sample % 5, 42 + sample % 5));
    let header = "cem,water,sand,pea,stone,7 day cube strength,28 day cube strength\n";
    let model = calibrated(&format!("{header}{}", String::from_iter(rows)), &[]).model;
    let margin = |age: &str| {
        let strength = checked(&model, &[RECIPE.replace("320", "340").as_str(), age]).strength;
        let [low, _] = strength.interval.unwrap();
        1.0 - low / strength.predicted.unwrap()
    };
    // Cements that agree at 7 days differ by a quarter and more at one.
    assert!(margin("concrete.age=1") > 0.3 && margin("concrete.age=7") < 0.2);
}

#[test]
fn a_recipe_that_fails_its_own_results_is_not_offered_again_or_barely_revised() {
    // Six recipes on one line, but for the third, which should have 41 MPa.
    let mixes = [(250, 30), (280, 35), (320, 29), (350, 46), (380, 50), (410, 54)];
    let rows = mixes.iter().flat_map(|&(cement, mean)| {
        (0..30).map(move |sample| {
            format!("{cement},170,{},300,760,{}\n", 1092 - cement * 85 / 100, mean - 3 + sample % 7)
        })
    });
    let table = format!("cem,water,sand,pea,stone,cube strength\n{}", String::from_iter(rows));
    let model = calibrated(&table, &[]).model;
    let own = checked(&model, &[RECIPE]);
    assert_eq!(own.status, Verdict::Fail);
    assert_near(predicted(&own), 29.0, 0.5);

    // From 29 MPa to the standard's 36 takes at least 0.06 off the w/c.
    let design = designed(&model, &[]);
    assert!(design.water_cement.unwrap() < 170.0 / 320.0 - 0.06);
    assert_contains(&design.notes.concat(), &["weaker than the model explains"]);
    assert!(!designed(&model, &[RECIPE, "limits.change.max=5"]).succeeded());
    let higher = designed(&model, &["concrete.class=C35/45"]);
    assert!(!higher.notes.concat().contains("weaker than the model explains"));
}
