//! The plant's book: what goes in comes out, whatever the order, and nothing is half written.

use std::fs;
use std::process::Stdio;

use jiff::ToSpan;
use jiff::civil::date;
use rand::Rng;
use rand::seq::SliceRandom;
use serde_json::{Value, json};

use crate::common::{Run, Scratch, assert_contains, assert_near, random, root};

const RECIPES: &str = "\
mix,valid from,class,exposure,consistency,volume,cem_i,ash,water,sand,gravel_8,gravel_16,pce
A,2025-01-01,C25/30,XC2,S3,20000,300,60,168,740,320,770,2.4
B,2025-01-01,C30/37,XC4,S3,10000,350,50,165,710,320,770,3.0
";
const HEADER: &str = "ticket,date,mix,slump,cube strength 7 d,cube strength 28 d\n";
const WEEKS: usize = 16;

/// A folder whose plant has a book.
pub struct Works(pub Scratch);

impl Works {
    pub fn empty() -> Self {
        let (scratch, plant) = (Scratch::new(), root().join("specs/sample-plant.toml"));
        let plant = fs::read_to_string(plant).unwrap();
        scratch.write("plant.toml", format!("book = 'plant.db'\n{plant}"));
        Self(scratch)
    }

    pub fn with_recipes() -> Self {
        let works = Self::empty();
        works.add(RECIPES);
        works
    }

    pub fn running() -> Self {
        let works = Self::with_recipes();
        works.add(&format!("{HEADER}{}", weeks().concat()));
        works
    }

    pub fn run(&self, line: &str) -> Run {
        self.0.run(&crate::docs::words(line))
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        let run = self.run(&format!("{line} --format json"));
        assert!(run.code < 2, "{line}: {}", run.err);
        run.json()
    }

    #[track_caller]
    pub fn add(&self, table: &str) -> Value {
        self.0.write("new.csv", table);
        self.json("book add plant.toml new.csv")
    }

    fn export(&self) -> String {
        self.run("book export plant.toml --format csv").out
    }

    fn samples(&self) -> usize {
        self.json("book samples plant.toml --count 100000")["samples"].as_array().unwrap().len()
    }

    fn book(&self) -> Vec<u8> {
        fs::read(self.0.path("plant.db")).unwrap()
    }
}

/// Six samples a week. The ticket 1003 has 44.0 at 28 days.
fn weeks() -> Vec<String> {
    let mut random = random(24);
    let mut row = |number: usize| {
        let (mix, mean) = [("A", 44.0), ("B", 54.0)][(number + 1) % 2];
        let late = if number == 3 { mean } else { mean + random.random_range(-4.0..4.0) };
        let day = date(2026, 3, 2) + ((number / 6 * 7 + number % 6) as i64).days();
        let slump = random.random_range(110..145);
        format!("{},{day},{mix},{slump},{:.1},{late:.1}\n", 1000 + number, 0.7 * late)
    };
    Vec::from_iter((0..WEEKS).map(|week| String::from_iter((0..6).map(|day| row(6 * week + day)))))
}

fn judgement(works: &Works, source: &str) -> Vec<Value> {
    let control = works.json(&format!("control {source}"));
    let of_mix = |mix: &Value| json!([mix["code"], mix["results"], mix["mean"], mix["conforms"]]);
    control["mixes"].as_array().unwrap().iter().map(of_mix).collect()
}

#[test]
fn weeks_in_any_order_and_some_twice_equal_the_whole_file() {
    let (whole, weekly, mut weeks) = (Works::running(), Works::with_recipes(), weeks());
    weeks.extend_from_within(3..7);
    weeks.shuffle(&mut random(1));
    let added = weeks.iter().map(|week| weekly.add(&format!("{HEADER}{week}"))["samples"].clone());
    assert_eq!(added.map(|count| count.as_u64().unwrap()).sum::<u64>(), 6 * WEEKS as u64);
    for command in ["control plant.toml", "design plant.toml --class C30/37"] {
        assert_eq!(weekly.json(command), whole.json(command), "{command}");
    }

    // The same as with no book at all.
    whole.0.write("recipes.csv", RECIPES);
    let table = "new.csv --recipes recipes.csv --plant plant.toml";
    assert_eq!(judgement(&whole, "plant.toml"), judgement(&whole, table));
    assert_eq!(whole.run(&format!("calibrate {table} -o model.json")).code, 0);
    let [by_book, by_file] = ["", " --model model.json"]
        .map(|model| whole.json(&format!("design plant.toml --class C30/37{model}")));
    assert_eq!(by_book["recipe"], by_file["recipe"]);
    assert!(
        by_book["cost"].as_f64()
            < Works::empty().json("design plant.toml --class C30/37")["cost"].as_f64()
    );
}

#[test]
fn late_results_join_their_samples_and_a_changed_value_is_shown_first() {
    let works = Works::with_recipes();
    works.add("ticket,date,mix,cube strength 7 d\n7,2026-05-04,A,30\n");
    let due = works.json("book due plant.toml --on 2026-06-01");
    assert_eq!(
        (&due["due"][0]["ticket"], &due["due"][0]["day"]),
        (&json!("7"), &json!("2026-06-01"))
    );

    let added = works.add("ticket,cube strength 28 d\n7,43\n");
    assert_eq!((&added["samples"], &added["results"]), (&json!(0), &json!(1)));
    assert_eq!(works.json("book due plant.toml --on 2026-06-01")["due"], json!([]));

    let before = works.book();
    works.0.write("new.csv", "ticket,cube strength 28 d\n7,34\n8,40\n");
    let run = works.run("book add plant.toml new.csv");
    assert_contains(&run.out, &["43 MPa", "34 MPa"]);
    assert!(run.code == 1 && works.book() == before);
    works.json("book add plant.toml new.csv --replace");
    let sample = &works.json("book samples plant.toml --ticket 7")["samples"][0];
    assert_eq!(sample["tests"][1]["specimens"], json!([34.0]));

    works.json("book undo plant.toml");
    let sample = &works.json("book samples plant.toml --ticket 7")["samples"][0];
    assert_eq!((&sample["tests"][1]["specimens"], works.samples()), (&json!([43.0]), 1));
}

#[test]
fn an_export_makes_the_same_book() {
    let works = Works::running();
    works.json("book void plant.toml --ticket 1003 --age 28 --reason \"=dropped, twice\"");
    works.json("book approve plant.toml --class C35/45 --code C --from 2026-07-01 --by QC");
    works.add("material,date,certificate\ncem_i,2026-04-01,55\n");
    for file in ["all.csv", "all.xlsx"] {
        let copy = Works::empty();
        works.run(&format!("book export plant.toml -o {}", copy.0.path(file).display()));
        copy.json(&format!("book add plant.toml {file}"));
        assert_eq!(copy.export(), works.export(), "{file}");
        assert_eq!(copy.json("control plant.toml"), works.json("control plant.toml"));
        assert_eq!(
            works.json(&format!("book add plant.toml {}", copy.0.path(file).display()))["entry"],
            Value::Null
        );
    }
}

#[test]
fn every_command_follows_a_decision_and_the_log_has_it() {
    let works = Works::running();
    let of_a = |works: &Works| {
        let mix = judgement(works, "plant.toml").into_iter().find(|mix| mix[0] == "A").unwrap();
        (mix[1].as_f64().unwrap(), mix[2].as_f64().unwrap())
    };
    let own = || works.json("check plant.toml --recipe A")["strength"].clone();
    let ((count, mean), before) = (of_a(&works), own());

    works.json(
        "book correct plant.toml --ticket 1003 --age 28 --strength 41.6 --reason misread --by Lab",
    );
    assert_near(of_a(&works).1, mean - 2.4 / count, 0.006);
    assert!(own()["predicted"].as_f64() < before["predicted"].as_f64());

    works.json("book void plant.toml --ticket 1003 --age 28 --reason \"dropped on the floor\"");
    assert_eq!(of_a(&works).0, count - 1.0);
    assert_eq!(own()["own_results"], before["own_results"].as_u64().unwrap() - 1);
    let submittal = works.run("check plant.toml --recipe A --format submittal").out;
    assert_contains(&submittal, &["dropped on the floor", "41.6"]);
    assert_contains(
        &works.run("book log plant.toml").out,
        &["Lab correct", "44 MPa → 41.6 MPa", "misread"],
    );

    assert_contains(
        &works.run("book void plant.toml --ticket 1003 --age 28").err,
        &["needs its reason"],
    );
    assert_contains(
        &works.run("book void plant.toml --ticket 1003 --reason x").err,
        &["7 days", "28 days"],
    );
}

#[test]
fn each_day_has_its_revision() {
    let works = Works::running();
    works.json(
        "book approve plant.toml --class C25/30 --exposure XC2 --code A --from 2026-08-01 --by QC",
    );
    let on = |day: &str| {
        works.json(&format!("book recipes plant.toml --code A --on {day}"))["recipes"][0].clone()
    };
    assert_eq!(
        (&on("2026-07-31")["revision"], &on("2026-07-31")["recipe"]["cem_i"]),
        (&json!(1), &json!(300.0))
    );
    assert_eq!((&on("2026-08-01")["revision"], &on("2026-08-01")["by"]), (&json!(2), &json!("QC")));
    // It was never cast, so it has none of the first revision's results.
    assert_eq!(works.json("check plant.toml --recipe A")["strength"]["own_results"], Value::Null);

    let run =
        works.run("book approve plant.toml --class C35/45 --code A --from 2026-08-01 --by QC");
    assert_contains(&run.err, &["never changes"]);
    assert_eq!(
        works
            .run("book approve plant.toml --class C90/105 --code Z --from 2026-08-01 --by QC")
            .code,
        1
    );
}

#[test]
fn trials_wait_in_the_book_for_their_results() {
    let works = Works::empty();
    works.json("trials plant.toml --class C30/37 --count 2 --book");
    assert_eq!(works.json("book due plant.toml")["due"].as_array().unwrap().len(), 2);
    works.add("ticket,slump,cube strength 28 d\nT1,120,52\nT2,130,47\n");
    let design = works.json("design plant.toml --class C30/37");
    assert_contains(design["model"]["calibration"].as_str().unwrap(), &["2 results"]);
}

#[test]
fn trials_that_reach_their_slump_leave_the_water_demand_as_it_was() {
    let works = Works::empty();
    works.json("trials plant.toml --class C30/37 --count 2 --book");
    works.add("ticket,slump,cube strength 28 d\nT1,125,52\nT2,125,47\n");
    assert_near(works.json("calibrate plant.toml")["water_demand"].as_f64().unwrap(), 1.0, 0.01);
}

#[test]
fn batch_weights_are_held_against_their_recipe() {
    let works = Works::with_recipes();
    works.add(
        "ticket,date,mix,volume,cem_i,ash,water,sand,gravel_8,gravel_16,pce
1,2026-05-04,A,2,612,120,336,1480,640,1540,4.8
2,2026-05-05,A,4,1248,240,672,2960,1280,3080,9.6\n",
    );
    let batched = &works.json("book weights plant.toml")["recipes"][0];
    // 306 and 312 kg for 300: 9 kg over, at 0.15 a kilogram, on 20,000 m³.
    let cement = &batched["materials"][0];
    assert_eq!(
        [&cement["mean"], &cement["deviation"], &cement["overdosing_a_year"]],
        [309.0, 3.0, 27_000.0]
    );
    assert_eq!(cement["outside"], 1);
    assert_eq!(cement["furthest"], json!(["ticket 2 of 2026-05-05", 312.0]));
    assert_near(batched["true_water_binder"].as_f64().unwrap(), (168.0 + 0.7 * 2.4) / 369.0, 0.001);
    assert_near(batched["yield"].as_f64().unwrap(), 1000.0 + 9.0 / 3.1, 0.06);
}

#[test]
fn a_damaged_or_later_book_is_refused_and_left_as_it_is() {
    let works = Works::running();
    let sound = works.book();
    let tickets = (1..sound.len()).filter(|&at| sound[at - 1..].starts_with(b"\"1003\""));
    let with = |places: Vec<usize>, byte: u8| {
        let mut bytes = sound.clone();
        places.into_iter().for_each(|place| bytes[place] = byte);
        bytes
    };
    // SQLite keeps the user's version in the bytes 60 to 63.
    for (bytes, cause) in [
        (with(vec![63], 99), "later mixwright"),
        (with(tickets.collect(), b'2'), "damaged"),
        (sound[..sound.len() / 2].to_vec(), "damaged"),
        (b"ticket,strength\n".repeat(100), "damaged"),
    ] {
        works.0.write("plant.db", &bytes);
        for command in ["control plant.toml", "book add plant.toml new.csv"] {
            let run = works.run(command);
            assert_contains(&run.err, &["plant.db", cause]);
            assert!(run.code == 2 && works.book() == bytes, "{command}");
        }
    }
}

/// `MIXWRIGHT_CASES` sets the number of imports.
#[test]
fn imports_that_race_or_are_killed_are_whole_or_absent() {
    const ROWS: usize = 300;
    let imports = std::env::var("MIXWRIGHT_CASES").map_or(12, |count| count.parse().unwrap());
    let (works, mut random) = (Works::with_recipes(), random(3));
    let start = |import: usize| {
        let rows = (0..ROWS).map(|row| format!("{},2026-05-04,A,120,30,44\n", import * ROWS + row));
        let name = format!("{import}.csv");
        works.0.write(&name, format!("{HEADER}{}", String::from_iter(rows)));
        let mut command = works.0.command(&["book", "add", "plant.toml", &name]);
        command.stdout(Stdio::null()).spawn().unwrap()
    };
    let mut finished = 0;
    for pair in 0..imports / 2 {
        let [mut killed, mut spared] = [2 * pair, 2 * pair + 1].map(start);
        std::thread::sleep(std::time::Duration::from_millis(random.random_range(0..40)));
        killed.kill().unwrap();
        finished += 1 + usize::from(killed.wait().unwrap().success());
        assert!(spared.wait().unwrap().success());
    }
    let entries = works.json("book log plant.toml")["entries"].as_array().unwrap().len() - 1;
    assert!(entries >= finished);
    assert_eq!(works.samples(), entries * ROWS);
}

#[test]
fn an_answer_is_remembered_by_the_headers() {
    let works = Works::empty();
    let table = |ticket: usize| {
        format!(
            "ticket,cem_i,water,sand,gravel_16,Q7,cube strength\n{ticket},300,170,760,1080,60,41\n"
        )
    };
    works.0.write("new.csv", table(1));
    assert_contains(&works.run("book add plant.toml new.csv").err, &["Q7"]);
    works.json("book add plant.toml new.csv --column Q7=ash");
    works.add(&table(2));
    assert_eq!(
        works.json("book samples plant.toml --ticket 2")["samples"][0]["masses"]["ash"],
        60.0
    );
}

#[test]
fn the_job_in_a_plants_file_does_not_replace_a_recipes_own() {
    let works = Works::with_recipes();
    let job = "[concrete]\nclass = 'C16/20'\nexposure = ['X0']\nslump = 30\ntemperature = 28\n";
    works.0.write("plant.toml", works.0.read("plant.toml") + job);
    let checked = works.json("check plant.toml --recipe B");
    let (job, fresh) = (&checked["job"], &checked["fresh"]);
    assert_eq!([&job["class"], &job["exposure"][0], &job["consistency"]], ["C30/37", "XC4", "S3"]);
    assert_eq!(fresh["temperature"], 28.0);
    assert_eq!(
        works.json("check plant.toml --recipe B --set concrete.class=C35/45")["job"]["class"],
        "C35/45"
    );

    let engine =
        mixwright::Engine::new(mixwright::Document::read(works.0.path("plant.toml")).unwrap())
            .unwrap();
    let class =
        |request: &str| engine.answer(request).parse::<Value>().unwrap()["job"]["class"].clone();
    assert_eq!(class("command = 'check'\nrecipe = 'B'"), "C30/37");
    assert_eq!(class("command = 'check'\nrecipe = 'B'\nconcrete.class = 'C35/45'"), "C35/45");
}

#[test]
fn a_result_that_its_own_sample_belies_is_pointed_out() {
    let added = Works::with_recipes()
        .add(&format!("{HEADER}1,2026-05-04,A,120,26,3.7\n2,2026-05-04,A,120,26,37\n"));
    assert_eq!((&added["samples"], added["doubts"].as_array().unwrap().len()), (&json!(2), 1));
    assert_contains(added["doubts"][0].as_str().unwrap(), &["ticket 1", "3.7 MPa at 28 days"]);
}

#[test]
fn control_judges_a_period_and_no_trials() {
    let works = Works::running();
    works.add("ticket,date,cem_i,water,sand,gravel_16,cube strength 28 d\nT1,2026-03-10,260,180,800,1080,29\n");
    let counts = |period: &str| {
        Vec::from_iter(
            judgement(&works, &format!("plant.toml {period}")).iter().map(|mix| mix[1].clone()),
        )
    };
    assert_eq!(counts(""), [3 * WEEKS; 2]);
    assert_eq!(counts("--from 2026-03-09 --until 2026-03-22"), [6; 2]);
}

/// A hundred samples of A on as many days, at the mean that each has.
fn add_days(works: &Works, mean: impl Fn(i64) -> f64) {
    let rows = (0..100_i64).map(|day| {
        let strength = mean(day) + [-3.0, 0.0, 3.0, 1.5, -1.5][day as usize % 5];
        format!("{day},{},A,{strength}\n", date(2026, 3, 1) + day.days())
    });
    works.add(&format!("ticket,date,mix,cube strength 28 d\n{}", String::from_iter(rows)));
}

fn revise_a(works: &Works, from: &str, cement: u32) {
    let sand = 990 - 5 * cement / 6;
    works.add(&format!(
        "mix,valid from,cem_i,ash,water,sand,gravel_8,gravel_16,pce\nA,{from},{cement},60,168,{sand},320,770,2.4\n"
    ));
}

#[test]
fn a_planned_cut_is_no_scatter_and_asks_for_no_cement_back() {
    let works = Works::with_recipes();
    revise_a(&works, "2026-04-20", 265);
    add_days(&works, |day| if day < 50 { 52.0 } else { 37.0 });
    let control = works.json("control plant.toml --production continuous");
    let mix = &control["mixes"][0];
    // About the mean of both recipes the deviation is over 7 MPa, and C25/30 would need over 40.
    assert_eq!(mix["conforms"], true);
    let signals = mix["signals"].as_array().unwrap();
    assert!(
        !signals.is_empty() && signals.iter().all(|signal| signal["correction"].is_null()),
        "{mix}"
    );
}

#[test]
fn a_fall_asks_for_cement_until_a_revision_has_answered_it() {
    let works = Works::with_recipes();
    add_days(&works, |day| if day < 70 { 42.0 } else { 33.0 });
    let correction =
        || works.json("control plant.toml")["drifts"][0]["corrections"][0].as_f64().unwrap();
    revise_a(&works, "2026-06-10", 302);
    assert!(correction() > 20.0);
    revise_a(&works, "2026-06-11", 370);
    assert_eq!(correction(), 0.0);
}

#[test]
fn added_water_without_a_moisture_is_asked_about() {
    let works = Works::with_recipes();
    works.0.write(
        "loads.csv",
        "ticket,date,mix,cem_i,ash,added water,sand,gravel_8,gravel_16,pce\n1,2026-05-04,A,300,60,138,770,320,770,2.4\n",
    );
    assert_contains(
        &works.run("book add plant.toml loads.csv").err,
        &["added water", "--moisture"],
    );
}

#[test]
fn a_code_in_another_case_is_the_same_mix() {
    let (typed, clean) = (Works::running(), Works::running());
    typed.add(&format!("{HEADER}2001,2026-07-01,a,120,18,25\n"));
    clean.add(&format!("{HEADER}2001,2026-07-01,A,120,18,25\n"));
    assert_eq!(judgement(&typed, "plant.toml"), judgement(&clean, "plant.toml"));
    assert_contains(&typed.run("check plant.toml --recipe A --format submittal").out, &["2001"]);
}

#[test]
fn a_changed_table_of_recipes_is_never_passed_over() {
    let works = Works::with_recipes();
    works.0.write("new.csv", RECIPES.replace("C30/37", "C35/45"));
    assert_contains(
        &works.run("book add plant.toml new.csv --replace").err,
        &["`B` has revision 1"],
    );
    let added = works.add(&RECIPES.replace("20000", "25000"));
    assert_eq!((&added["taken"], &added["changes"][0]["what"]), (&json!(false), &json!("volume")));
    works.json("book add plant.toml new.csv --replace");
    assert_eq!(works.json("book recipes plant.toml")["recipes"][0]["volume"], 25000.0);
}

#[test]
fn a_stray_ticket_or_date_is_pointed_out_and_a_corrected_result_is_not() {
    let works = Works::running();
    let doubts = |table: &str| works.add(table)["doubts"].to_string();
    assert_contains(
        &doubts("ticket,cube strength 28 d\n9999,24\n"),
        &["9999", "no sample with this ticket"],
    );
    assert_contains(
        &doubts(&format!("{HEADER}1003,2026-03-06,A,120,31,44\n")),
        &["also has ticket 1003 of 2026-03-05"],
    );
    assert_contains(&doubts(&format!("{HEADER}2001,2026-07-01,A,120,31,4.4\n")), &["2001"]);
    works.json("book correct plant.toml --ticket 2001 --age 28 --strength 44 --reason Slip");
    assert_eq!(doubts("ticket,cube strength 56 d\n2001,48\n"), "[]");
}

#[test]
fn an_approval_says_whose_samples_it_takes_and_what_grade_it_drops() {
    let approved = Works::running()
        .json("book approve plant.toml --class C20/25 --code B --from 2026-06-15 --by QC");
    assert_contains(
        &approved["notes"].to_string(),
        &["B was C30/37, XC4, and is now C20/25", "takes over 3 samples"],
    );
}
