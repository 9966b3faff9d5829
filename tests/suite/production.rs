//! What a model learns of a plant's production: falls, scatter and air. And `adjust` on such batches.

use jiff::ToSpan;
use jiff::civil::date;
use mixwright::control::ControlOptions;
use mixwright::model::Calibrated;
use mixwright::{Design, Model, Report, TableSource, Training, Verdict};

use crate::common::{assert_contains, assert_near, document, kg, limit, random};
use crate::register::{file, normal};

const PLANT: &str = r#"
concrete = { class = "C25/30", slump = 100 }
[materials]
cement = { kind = "cement", name = "CEM I 42.5", density = 3100, price = 150 }
water = { kind = "water", density = 1000, price = 2 }
sand = { kind = "sand", density = 2650, price = 12 }
gravel = { kind = "coarse", size = [4, 16], density = 2650, price = 20 }
aea = { kind = "air_entrainer", density = 1000, price = 1000, dose = 0.1 }
"#;
/// 340/3.1 + 170 + 1856/2.65 + 20 = 1000 L.
const RECIPE: &str = "recipe={cement=340,water=170,sand=790,gravel=1066}";

fn calibrated(text: &str) -> Calibrated {
    let mut source = TableSource::new(file(text));
    source.plant = Some(document(PLANT, &[]));
    let mut calibrated = source.calibrate(&Model::builtin(), &Training::default()).unwrap();
    calibrated.model = Model::from_json(&calibrated.model.to_json()).unwrap();
    calibrated
}

fn check(model: &Model, assignments: &[&str]) -> Design {
    document(PLANT, &[&[RECIPE], assignments].concat()).job_with(model).unwrap().check().unwrap()
}

/// That recipe's cube on each of 300 days, with a scatter of 3 MPa about the day's level.
fn year(seed: u64, level: impl Fn(i64) -> f64) -> (String, Vec<f64>) {
    let mut random = random(seed);
    let cubes =
        Vec::from_iter((0..300).map(|day| (level(day) + normal(&mut random, 0.0, 3.0)).round()));
    let row = |(day, cube): (i64, &f64)| {
        format!("{},A,C25/30,340,170,790,1066,{cube}\n", date(2025, 1, 1) + day.days())
    };
    let header = "date,mix,class,cement,water,sand,gravel,cube strength\n";
    (header.to_owned() + &String::from_iter((0..).zip(&cubes).map(row)), cubes)
}

#[test]
fn a_fall_sets_the_level_and_the_submittal_keeps_the_record_as_measured() {
    let (text, cubes) = year(1, |day| if day < 270 { 46.0 } else { 40.0 });
    let Calibrated { model, falls, std_dev, .. } = calibrated(&text);
    assert_eq!(falls.len(), 1);
    assert!(falls[0].start.unwrap().since(date(2025, 9, 28)).unwrap().get_days().abs() <= 5);
    assert_near(std_dev.unwrap(), 2.6, 0.4);
    let checked = check(&model, &["concrete.class=C30/37"]);
    assert_near(checked.strength.predicted.unwrap(), 40.0, 1.2);
    assert_eq!(checked.status, Verdict::Fail);

    let mean = cubes[100..].iter().sum::<f64>() / 200.0;
    let page = Report::submittal(&check(&model, &[])).unwrap().to_html();
    assert_contains(
        &page,
        &[
            &format!("200 results on cubes, with a mean of {mean:.1} MPa"),
            "Earlier samples of this mix: 100",
        ],
    );
}

#[test]
fn mixes_that_come_and_go_do_not_hide_a_fall() {
    let (text, _) = year(6, |day| if day < 240 { 50.0 } else { 42.5 });
    // A stronger mix is retired before the fall, and a weaker one begins after it.
    let other = |day: i64| {
        let (masses, cube) =
            if day < 240 { ("B,C25/30,400,170,740", 60) } else { ("C,C25/30,280,170,840", 33) };
        format!("{},{masses},1066,{}\n", date(2025, 1, 1) + day.days(), cube + day % 5)
    };
    let falls = calibrated(&(text + &String::from_iter((0..300).map(other)))).falls;
    assert_near(falls[0].factor, 0.85, 0.025);
}

#[test]
fn a_steady_year_and_a_rise_show_no_fall() {
    let false_alarms =
        (0..100).filter(|&seed| !calibrated(&year(seed, |_| 45.0).0).falls.is_empty());
    assert!(false_alarms.count() <= 3);
    assert!(calibrated(&year(2, |day| if day < 270 { 40.0 } else { 48.0 }).0).falls.is_empty());
}

#[test]
fn a_mistyped_year_is_named_and_changes_little() {
    let (text, _) = year(3, |_| 45.0);
    let typo = calibrated(&text.replace("2025-03-01", "2052-03-01"));
    assert_contains(&typo.table.notes.join(" "), &["2052-03-01 on line 61"]);
    let [clean, typo] = [calibrated(&text), typo].map(|each| check(&each.model, &[]).strength);
    assert_eq!(typo.own_results, Some(300));
    let sorted = calibrated(&year(3, |_| 45.0).0.replace("2025-10-27", "2026-10-27"));
    assert_contains(&sorted.table.notes.join(" "), &["2026-10-27 on line 301"]);
    assert_near(typo.predicted.unwrap(), clean.predicted.unwrap(), 0.01);
}

#[test]
fn specimens_of_one_batch_are_not_the_plants_scatter() {
    let row = |index: i32| {
        let cement = 280 + 20 * (index / 3);
        format!("{cement},170,{},1066,{}\n", 1080 - cement, cement / 7 + index % 3)
    };
    let header = "cement,water,sand,gravel,cube strength\n".to_owned();
    assert_eq!(calibrated(&(header + &String::from_iter((0..24).map(row)))).std_dev, None);
}

#[test]
fn a_strong_class_gets_the_scatter_of_strong_mixes() {
    let mut random = random(4);
    let mut text = "cement,water,sand,gravel,cube strength\n".to_owned();
    for (cement, mean) in [(240, 30.0), (330, 48.0), (430, 68.0)].repeat(150) {
        let cube = mean * (1.0 + normal(&mut random, 0.0, 0.09));
        text += &format!("{cement},170,{},1066,{cube:.1}\n", 1080 - cement);
    }
    let model = calibrated(&text).model;
    let job = document(PLANT, &["concrete.class=C45/55", "concrete.assurance=trial"]);
    // EN 206's target is the class and twice the deviation, which is 9 % of about 67 MPa.
    let required = job.job_with(&model).unwrap().design().unwrap().strength.required;
    assert_near((required - 55.0) / 2.0, 6.0, 0.7);
}

#[test]
fn measured_air_sets_the_entrapped_air_and_the_entrainers_dose() {
    let plain = "340,170,790,1066,0,1.2\n".repeat(20);
    // 0.1 % of the binder makes 3 % of air.
    let dosed = "340,160,740,1066,0.34,4.2\n".repeat(3);
    let model = calibrated(&format!("cement,water,sand,gravel,aea,air\n{plain}{dosed}")).model;
    let design = |model: &Model, more: &[&str]| {
        let trial = [&["concrete.assurance=trial"], more].concat();
        document(PLANT, &trial).job_with(model).unwrap().design().unwrap()
    };
    assert_eq!((design(&model, &[]).air, design(&Model::builtin(), &[]).air), (1.2, 2.0));
    let dose = |design: Design| 100.0 * kg(&design, "aea") / kg(&design, "cement");
    assert_near(dose(design(&model, &["concrete.air=5.7"])), 0.15, 0.005);
    assert_near(dose(design(&Model::builtin(), &["concrete.air=5.7"])), 0.1, 0.005);
    let far_off = design(&model, &["concrete.air=5.7", "materials.aea.dose=0.03"]);
    assert_contains(&far_off.warnings.join(" "), &["would need 0.15 % of aea"]);
}

#[test]
fn adjust_allows_for_foaming_and_leaves_a_trial_mix_unproven() {
    let adjust = |more: &[&str]| {
        document(PLANT, &[&[RECIPE], more].concat()).job().unwrap().adjust().unwrap()
    };
    let [usual, foaming] = ["measured.air=2", "measured.air=6"].map(|air| adjust(&[air]));
    assert_eq!((usual.air, foaming.air), (2.0, 6.0));
    assert!(foaming.strength.predicted >= Some(foaming.strength.required));
    assert!(foaming.water_cement < usual.water_cement);

    let stronger = ["concrete.class=C30/37", "measured.slump=90"];
    assert_eq!(check(&Model::builtin(), &stronger[..1]).status, Verdict::Unproven);
    assert_eq!(adjust(&stronger).status, Verdict::Unproven);
}

#[test]
fn control_never_both_adds_and_cuts_and_heeds_early_results() {
    let control = |text: &str| {
        TableSource::new(file(text)).control(&ControlOptions::default()).unwrap().mixes.remove(0)
    };
    let fallen = control(&year(5, |day| if day < 200 { 55.0 } else { 47.0 }).0);
    assert!(fallen.next_step.is_some() && fallen.signals.iter().any(|each| each.size < -5.0));
    assert!(fallen.signals.iter().all(|signal| signal.correction <= Some(0.0)));

    let with_last = |early: i32| {
        let row = |day: i32| match day {
            ..40 => format!("A,C25/30,{},{}\n", 29 + day % 3, 40 + day % 5),
            _ => format!("A,C25/30,{early},\n"),
        };
        control(&("mix,class,7 day,28 day\n".to_owned() + &String::from_iter((0..46).map(row))))
    };
    assert!(with_last(30).surplus > Some(0.0));
    let weaker = with_last(25);
    assert!(
        weaker.surplus < Some(0.0) && weaker.forecasts.iter().all(|each| each.warning.is_none())
    );
}

#[test]
fn ash_stands_in_for_a_resisting_cement_in_water_with_little_sulfate() {
    let design = |sulfate: u32| {
        let keys = [
            "concrete={class='C35/45',standard='DIN 1045-2',exposure='XA2 XC2',assurance='trial'}",
            "materials.cement.type=CEM III/A 42.5",
            "materials.ash={kind='fly_ash',density=2300,price=400}",
            "materials.pce={kind='water_reducer',density=1080,price=1500,max_dose=1.5,water_reduction=30}",
            &format!("concrete.sulfate_in_water={sulfate}"),
        ];
        document(PLANT, &keys).job().unwrap().design().unwrap()
    };
    let mild = design(1500);
    assert_near(100.0 * kg(&mild, "ash") / (kg(&mild, "ash") + kg(&mild, "cement")), 10.15, 0.15);
    assert!(limit(&mild, "ash_for_sulfates").binding);
    assert_eq!(design(1600).status, Verdict::Infeasible);
}
