//! Production control: published figures, independent arithmetic, and simulated drifts.

use jiff::ToSpan;
use jiff::civil::{Date, date};
use mixwright::control::{
    ChartKind, Control, ControlOptions, Criterion, CriterionVerdict, Direction, MixControl, Shared,
};
use mixwright::lab::{Register, StrengthTest};
use mixwright::{Document, Report, TableSource};
use rand::Rng;
use serde_json::{Value, json};

use crate::common::{Scratch, assert_contains, assert_near, random};
use crate::register::{file, normal};

/// The example of betontechnische-daten.de, 7.2.5: C20/25 on cubes.
const PUBLISHED: [f64; 15] =
    [30., 32., 35., 31., 33., 36., 29., 34., 35., 32., 36., 31., 30., 35., 33.];

fn day(number: usize) -> Date {
    date(2025, 1, 1) + (number as i64).days()
}

fn judge(text: &str, options: Value) -> Control {
    TableSource::new(file(text)).control(&serde_json::from_value(options).unwrap()).unwrap()
}

/// One mix's results, three days apart.
fn table(class: &str, strengths: &[f64]) -> String {
    let rows = strengths
        .iter()
        .enumerate()
        .map(|(index, strength)| format!("{},A,{class},{strength}\n", day(3 * index)));
    "date,mix,class,strength\n".to_owned() + &String::from_iter(rows)
}

fn mix(class: &str, strengths: &[f64], options: Value) -> MixControl {
    judge(&table(class, strengths), options).mixes.remove(0)
}

fn verdict(mix: &MixControl, criterion: Criterion) -> &CriterionVerdict {
    mix.verdicts.iter().find(|verdict| verdict.criterion == criterion).unwrap()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn std_dev(values: &[f64]) -> f64 {
    let squares: f64 = values.iter().map(|value| value * value).sum();
    ((squares - values.len() as f64 * mean(values).powi(2)) / (values.len() - 1) as f64).sqrt()
}

#[test]
fn the_published_example_conforms_with_its_own_figures() {
    let initial = mix("C20/25", &PUBLISHED, json!({}));
    assert_near(initial.statistics.mean.unwrap(), 32.8, 1e-9);
    assert_near(initial.statistics.std_dev.unwrap(), 2.305, 1e-3);
    let (singles, groups) =
        (verdict(&initial, Criterion::Single), verdict(&initial, Criterion::Group));
    assert_eq!(
        (initial.conforms, singles.worst.limit, groups.worst.limit, groups.comparisons),
        (Some(true), 21.0, 29.0, 5)
    );
    assert_eq!(groups.worst.lines, [2, 3, 4]);
    let continuous =
        mix("C20/25", &PUBLISHED, json!({ "standard": "DIN 1045-2", "production": "continuous" }));
    assert_near(verdict(&continuous, Criterion::Period).worst.limit, 29.44, 1e-9);
    let established =
        mix("C20/25", &PUBLISHED, json!({ "production": "continuous", "std_dev": 6 }));
    assert_eq!(established.conforms, Some(false));
    assert_near(verdict(&established, Criterion::Period).worst.limit, 33.88, 1e-9);
}

#[test]
fn each_standards_limits_hold_exactly_at_their_edges() {
    let conforms = |class: &str, strengths: &[f64], options: Value| {
        mix(class, strengths, options).conforms.unwrap()
    };
    let din = || json!({ "standard": "DIN 1045-2" });
    assert!(
        conforms("C30/37", &[33.0, 45.0, 45.0], json!({}))
            && !conforms("C30/37", &[32.9, 50.0, 50.0], json!({}))
    );
    assert!(!conforms("C30/37", &[41.0, 41.0, 40.9], json!({})));
    assert!(
        conforms("C55/67", &[62.0, 77.0, 77.0], din())
            && !conforms("C55/67", &[62.0, 77.0, 77.0], json!({}))
    );
    assert!(!conforms("C55/67", &[71.0, 72.0, 72.0], din()));
    let (dip, overlapping) = ([45.0, 45.0, 38.0, 38.0, 44.0, 45.0], json!({ "overlapping": true }));
    assert!(conforms("C30/37", &dip, json!({})) && !conforms("C30/37", &dip, overlapping));
    assert!(
        conforms("28 MPa", &[24.5, 30.0, 29.5], json!({}))
            && !conforms("28 MPa", &[24.4, 35.0, 35.0], json!({}))
    );
    assert!(
        conforms("50 MPa", &[45.0, 55.0, 55.0], json!({}))
            && !conforms("50 MPa", &[44.9, 55.0, 55.0], json!({}))
    );
    // With the assumed 5 MPa, 0.825 s is rounded to 4.
    assert!(
        conforms("M30", &[27.0, 36.0, 36.0, 37.0], json!({}))
            && !conforms("M30", &[27.0, 36.0, 36.0, 36.9], json!({}))
    );
    assert!(conforms("M30", &[28.0, 40.0], json!({})) && !conforms("M30", &[33.9], json!({})));
    let in_psi = |low: u32| {
        judge(&format!("f'c (psi),strength (psi)\n4000,{low}\n4000,4250\n4000,4250"), json!({}))
            .conforms
    };
    assert!(in_psi(3500) && !in_psi(3499));
}

/// The rules of conformity, written out again for results that are three days apart.
fn conforms_by_hand(class: &str, results: &[f64]) -> bool {
    let all = |size: usize, step: usize, end: usize, least: f64| {
        (size..=end).step_by(step).all(|last| mean(&results[last - size..last]) >= least - 1e-9)
    };
    let count = results.len();
    match class {
        "30 MPa" => all(1, 1, count, 26.5) && all(3, 1, count, 30.0),
        "M30" => {
            let scatter = if count >= 30 { std_dev(results) } else { 5.0 };
            all(1, 1, count, 27.0)
                && all(4, 4, count, 30.0 + ((1.65 * scatter).round() / 2.0).max(3.0))
        }
        _ => {
            let mut passes = all(1, 1, count, 26.0) && all(3, 3, count.min(36), 34.0);
            let (mut sigma, mut done) = (std_dev(&results[..count.min(35)]), 35);
            while done < count {
                done = (done + 15).min(count);
                let period = &results[done - 15..done];
                passes &= mean(period) >= 30.0 + 1.48 * sigma;
                if std_dev(period) < 0.63 * sigma || std_dev(period) > 1.37 * sigma {
                    sigma = std_dev(&results[done - 35..done]);
                }
            }
            passes
        }
    }
}

#[test]
fn conformity_agrees_with_independent_arithmetic() {
    let mut conforming = 0;
    for seed in 0..150 {
        let random = &mut random(seed);
        let class = ["C25/30", "30 MPa", "M30"][seed as usize % 3];
        let (count, level, scatter) = (
            random.random_range(4..130),
            random.random_range(34.0..42.0),
            random.random_range(1.0..4.0),
        );
        let late_fall = random.random_range(0.0..5.0);
        let result = |index: usize| {
            (10.0 * normal(random, level - late_fall * f64::from(index > 45), scatter)).round()
                / 10.0
        };
        let results = Vec::from_iter((0..count).map(result));
        let found = mix(class, &results, json!({}));
        // One that fails only as a new mix is asked about.
        let is_asked = found.is_stage_open && found.conforms.is_none();
        assert!(is_asked || found.conforms.is_some());
        assert_eq!(found.conforms == Some(true), conforms_by_hand(class, &results), "seed {seed}");
        assert_near(found.statistics.std_dev.unwrap(), std_dev(&results), 1e-6);
        conforming += usize::from(found.conforms == Some(true));
    }
    assert!((45..120).contains(&conforming), "{conforming}");
}

#[test]
fn conformity_sees_strengths_as_measured_and_counts_a_low_suspect() {
    let with_air =
        judge("mix,class,cement,water,air,cube strength\nA,C25/30,340,160,6,25.5", json!({}));
    assert_eq!((with_air.conforms, with_air.mixes[0].statistics.mean), (false, Some(25.5)));

    let mut rows = Vec::from_iter(
        (0..20).map(|ticket| format!("{ticket},A,C25/30,{0},{0}.8", 38 + ticket % 5)),
    );
    rows[4] = "4,A,C25/30,20,40".to_owned();
    rows[9] = "9,A,C25/30,15,16".to_owned();
    rows[14] = "14,A,C25/30,140,141".to_owned();
    rows.push(rows[0].clone());
    let control =
        judge(&format!("ticket,mix,class,cube 1 MPa,cube 2 MPa\n{}", rows.join("\n")), json!({}));
    let fates = Vec::from_iter(control.suspects.iter().map(|doubt| (doubt.line, doubt.counted)));
    assert_eq!(fates, [(6, false), (11, true), (16, false), (22, false)]);
    let mix = &control.mixes[0];
    assert_eq!(
        (mix.statistics.results, &verdict(mix, Criterion::Single).failures[0].lines[..]),
        (18, &[11][..])
    );
    // Seventeen pairs are 0.8 apart, and one pair 1.0.
    assert_near(mix.statistics.within_test.unwrap(), ((17.0 * 0.32 + 0.5) / 18.0_f64).sqrt(), 1e-9);
}

#[test]
fn a_declared_family_is_judged_together_and_a_weak_member_alone() {
    let text = "family,mix,class,strength\nF,A,C25/30,38\nF,A,C25/30,39\nF,B,C30/37,38.5\nF,A,C25/30,40\nF,B,C30/37,38.5\n\
        F,A,C25/30,37\nF,B,C30/37,38.5\nF,C,C20/25,23\nF,C,C20/25,24";
    let control = judge(text, json!({}));
    let family = &control.families[0];
    assert_eq!(
        (family.reference.as_str(), family.members.concat(), family.removed.concat()),
        ("A", "AB".to_owned(), "C".to_owned())
    );
    // With a pooled deviation of 1, A is shown to lie 8 over its class, and so 2 over its target.
    assert_near(family.statistics.mean.unwrap(), (154.0 - 4.0 * 2.0 + 3.0 * 31.5) / 7.0, 1e-9);
    // By itself, B's mean of three is under fck + 4.
    assert_eq!(control.mixes[1].conforms, Some(true));
    assert_eq!(judge(&text.replace("family", "remark"), json!({})).mixes[1].conforms, Some(false));
}

/// Many mixes of a mean of 40 and a standard deviation of 3, changed by `result`.
fn simulated(mixes: usize, count: usize, result: impl Fn(usize, f64) -> f64) -> Vec<MixControl> {
    let one = |seed: usize| {
        let (random, mut register) = (&mut random(seed as u64), Register::default());
        for index in 0..count {
            let specimens = vec![result(index, normal(random, 0.0, 3.0)) + 40.0];
            register.record(&[]).tests.push(StrengthTest { age: 28.0, specimens });
        }
        Control::new(&register, &ControlOptions::default()).unwrap().mixes.remove(0)
    };
    (0..mixes).map(one).collect()
}

fn lines_of(mix: &MixControl, chart: ChartKind, direction: Direction) -> Vec<usize> {
    let own =
        mix.signals.iter().filter(|signal| (signal.chart, signal.direction) == (chart, direction));
    own.map(|signal| signal.line).collect()
}

#[test]
fn a_fall_is_found_soon_and_a_steady_mix_has_the_masks_run_length() {
    let falling = simulated(300, 60, |index, noise| noise - 1.4 * 3.0 * f64::from(index >= 40));
    let found = falling.iter().filter(|mix| {
        lines_of(mix, ChartKind::Mean, Direction::Down).iter().any(|line| (41..=55).contains(line))
    });
    let found = found.count();
    let steady = simulated(20, 1000, |_, noise| noise);
    let alarms: usize =
        steady.iter().map(|mix| lines_of(mix, ChartKind::Mean, Direction::Down).len()).sum();
    let short = simulated(200, 90, |_, noise| noise);
    let alarmed = short
        .iter()
        .filter(|mix| !lines_of(mix, ChartKind::Mean, Direction::Down).is_empty())
        .count();
    assert!(found >= 270, "{found} of 300");
    // One side of the mask signals once in about 320 results, and so for 22 % of 90.
    assert!((250..420).contains(&(20_000 / alarms)) && alarmed < 56, "{alarms}, {alarmed} of 200");

    let wilder = simulated(100, 80, |index, noise| noise * if index >= 50 { 2.0 } else { 1.0 });
    assert!(
        wilder
            .iter()
            .filter(|mix| lines_of(mix, ChartKind::Range, Direction::Up)
                .iter()
                .any(|&line| line > 50))
            .count()
            >= 85
    );
}

/// A year of four mixes on two cements at two works. `factor` has the mix, the works and the day.
fn year(seed: u64, factor: impl Fn(&str, &str, usize) -> f64) -> String {
    let random = &mut random(seed);
    let mixes = [
        ("A", "CEM I", 42.0),
        ("B", "CEM I", 52.0),
        ("C", "CEM III/A", 40.0),
        ("D", "CEM III/A", 50.0),
    ];
    let rows = (0..360).map(|number| {
        let ((code, cement, level), works) =
            (mixes[random.random_range(0..4)], ["East", "West"][random.random_range(0..2)]);
        let strength = normal(random, level, 0.065 * level) * factor(code, works, number);
        format!("{},{works},{code},C25/30,{cement},{strength:.1}\n", day(number))
    });
    "date,plant,mix,class,cement type,strength\n".to_owned() + &String::from_iter(rows)
}

#[test]
fn a_shared_fall_is_dated_and_put_down_to_its_cause() {
    let fall = |falls: bool, number: usize| if falls && number >= 240 { 0.87 } else { 1.0 };
    let causes =
        |control: &Control| Vec::from_iter(control.drifts.iter().map(|drift| drift.shared.clone()));
    for seed in 0..8 {
        let control =
            judge(&year(seed, |code, _, number| fall("AB".contains(code), number)), json!({}));
        assert_eq!(causes(&control), [Shared::Cement("CEM I".to_owned())], "seed {seed}");
        let drift = &control.drifts[0];
        assert!((day(219)..=day(261)).contains(&drift.start.unwrap()), "{drift:?}");
        assert_near(drift.percent, -13.0, 3.0);
        assert!(
            control
                .mixes
                .iter()
                .flat_map(|mix| &mix.signals)
                .any(|signal| signal.shared.is_some() && signal.correction > Some(10.0))
        );

        let of = |falls: &dyn Fn(&str, &str) -> bool| {
            causes(&judge(
                &year(seed, |code, works, number| fall(falls(code, works), number)),
                json!({}),
            ))
        };
        assert_eq!(of(&|_, works| works == "West"), [Shared::Works("West".to_owned())]);
        assert_eq!(of(&|_, _| true), [Shared::Everything]);
        assert_eq!(
            (of(&|code, _| code == "A"), of(&|_, _| false)),
            (vec![Shared::Mix("A".to_owned())], vec![])
        );
    }
}

#[test]
fn an_early_result_warns_before_its_failure() {
    let rows = (0..30).map(|index| {
        let early = 28.0 + f64::from(index % 5);
        let gain = if index < 18 { 1.4 } else { 1.25 };
        (early, gain * early + f64::from(index % 3) * 0.3)
    });
    let rows = Vec::from_iter(rows.map(|(early, late)| format!("A,C25/30,{early},{late}\n")));
    let of = |rows: &[String], last: &str| {
        judge(&format!("mix,class,7 d,28 d\n{}A,C25/30,{last},pending", rows.concat()), json!({}))
            .mixes
            .remove(0)
    };
    let sound = of(&rows[..18], "30");
    assert_near(sound.forecasts[0].strength, 42.3, 0.1);
    assert_eq!((sound.forecasts[0].warning.clone(), sound.forecasts[0].pairs), (None, 18));
    let weak = of(&rows[..18], "17");
    assert_eq!(weak.conforms, Some(true));
    assert_contains(weak.forecasts[0].warning.as_ref().unwrap(), &["fails by itself"]);
    assert!(
        lines_of(&of(&rows, "30"), ChartKind::Correlation, Direction::Down)
            .iter()
            .any(|&line| line > 19)
    );
}

#[test]
fn a_surplus_is_trimmed_by_a_small_step_within_the_exposure_limits() {
    let step = |exposure: &str, level: usize| {
        let rows = String::from_iter((0..24).map(|index| format!("A,{}\n", level + index % 3)));
        let mut source = TableSource::new(file(format!("mix,strength\n{rows}")));
        let recipes = format!(
            "name,class,exposure,volume,cement,water,sand,gravel\nA,C25/30,{exposure},10000,320,171,810,1060"
        );
        source.recipes = Some(file(recipes));
        source.plant = Some(Document::parse(crate::common::FOUR_MATERIALS).unwrap());
        source.control(&ControlOptions::default()).unwrap().mixes.remove(0).next_step
    };
    let free = step("XC1", 47).unwrap();
    // 5 % of 320 kg, for which 16 × 2.65 / 3.1 kg of sand make up.
    assert_eq!(
        (free.changes["cement"], free.cement, free.sand, free.exposure_checked),
        (-16.0, 16.0, 14.0, true)
    );
    assert_eq!(free.tonnes_a_year, Some(160.0));
    let prices = [("cement", 0.150), ("water", 0.002), ("sand", 0.012), ("gravel", 0.020)];
    let saving: f64 =
        prices.iter().map(|(id, price)| -price * free.changes.get(*id).unwrap_or(&0.0)).sum();
    assert_near(free.saving_a_year.unwrap(), 10_000.0 * saving, 1.0);
    // XC3 allows a water/cement ratio of 0.55, which 311 kg still keep.
    let held = step("XC1 + XC3", 52).unwrap();
    assert_eq!((held.cement, held.limited_by.as_deref()), (9.0, Some("XC3")));
    assert!(step("XC1", 36).is_none());
}

#[test]
fn the_command_exits_with_1_for_a_failure_and_its_page_keeps_text_as_text() {
    let scratch = Scratch::new();
    scratch.write("good.csv", table("C20/25", &PUBLISHED));
    scratch.write("bad.csv", table("C30/37", &PUBLISHED).replace(",A,", ",<b>A,"));
    let good = scratch.run(&["control", "good.csv", "--format", "json"]);
    let own = &good.json()["mixes"][0];
    assert_eq!(
        (good.code, &own["code"], &own["results"], &own["conforms"]),
        (0, &json!("A"), &json!(15), &json!(true))
    );
    let bad = scratch.run(&["control", "bad.csv"]);
    assert_eq!(bad.code, 1);
    assert_contains(
        &bad.out,
        &["One mix does not conform", "EN 206:2013, 8.2.1.3.1", "29.0 against 33.0 MPa, on line 8"],
    );
    assert_eq!(
        scratch.run(&["control", "bad.csv", "--specimen", "cylinder", "--class-age", "0"]).code,
        2
    );
    assert_eq!(scratch.run(&["control", "bad.csv", "-o", "page.html"]).code, 1);
    let page = scratch.read("page.html");
    assert!(page.contains("<svg") && page.contains("&lt;b&gt;A") && !page.contains("<b>A"));
    assert_contains(
        &Report::from(&judge("class,strength (psi)\n4000 psi,4700", json!({}))).to_text(),
        &["in psi", "4700"],
    );

    let engine = mixwright::Engine::new(Document::parse("").unwrap()).unwrap();
    let request = json!({ "command": "control", "table": { "text": "strength\n31" }, "control": { "class": "C30/37" } });
    assert!(!engine.run_text(None, &request.to_string()).unwrap().succeeded());
}
