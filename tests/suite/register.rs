//! Registers as plants keep them: materials by name, recipes and suspects.

use mixwright::Ingredient::{Cement, CoarseAggregate, FineAggregate, RecycledAggregate, Water};
use mixwright::lab::{Suspicion, Usable};
use mixwright::{Document, Engine, LabTable, TableFile, TableOptions, TableSource};
use rand::Rng;
use rand::seq::SliceRandom;
use rand_distr::StandardNormal;
use serde_json::{Value, json};

use crate::common::{Random, Scratch, assert_contains, assert_near, random};

const PLANT: &str = r#"
[materials]
c1 = { kind = "cement", name = "CEM I 52.5 R", code = "K-1", density = 3100, price = 170, strength = 61 }
c2 = { kind = "cement", name = "CEM II/B-M (S-LL) 32.5 N", density = 3000, price = 140 }
tap = { kind = "water", density = 1000, price = 2 }
pit = { kind = "sand", code = "4711", density = 2650, price = 12 }
quarry = { kind = "coarse", name = "Basalt 4/16", size = [4, 16], density = 2650, price = 20 }
old = { kind = "coarse", name = "Recycled 4/16", size = [4, 16], density = 2400, price = 10 }
slow = { kind = "other", density = 1100, price = 900, dose = 0.3 }
"#;

pub fn file(text: impl AsRef<[u8]>) -> TableFile {
    TableFile::Bytes { name: "lab".to_owned(), bytes: text.as_ref().to_vec() }
}

pub fn options(options: Value) -> TableOptions {
    serde_json::from_value(options).unwrap()
}

pub fn read(text: impl AsRef<[u8]>, given: Value) -> mixwright::Result<Usable> {
    LabTable::from_bytes("lab", text.as_ref(), &options(given))?.usable()
}

pub fn tests_of(usable: &Usable) -> Vec<(f64, f64)> {
    usable.results.iter().map(|result| (result.age, result.strength)).collect()
}

fn suspects(usable: &Usable) -> Vec<(usize, Suspicion)> {
    usable.suspects().map(|row| (row.line, row.suspect.unwrap())).collect()
}

pub fn normal(random: &mut Random, mean: f64, std_dev: f64) -> f64 {
    mean + std_dev * random.sample::<f64, _>(StandardNormal)
}

#[test]
fn a_sample_is_read_as_it_was_recorded() {
    let text = "Docket;Works;Date;Mix no;Class;Cement type;Cement kg;Water l;Sand;Gravel;Flow mm;Air %;Density;Temp °F;7 d;28 d cube 1;28 d cube 2\n\
        0041;North;03.02.2025;A7;C30/37;CEM I 42,5 R;340;165;720;1.080;480;5,5;2290;68;27,0;40,5;41,5";
    let register =
        LabTable::from_bytes("lab", text.as_bytes(), &TableOptions::default()).unwrap().register();
    let sample = &register.observations[0];
    let labels = [
        sample.ticket.as_deref(),
        sample.works.as_deref(),
        sample.code.as_deref(),
        sample.class.as_deref(),
    ];
    assert_eq!(labels.map(Option::unwrap), ["0041", "North", "A7", "C30/37"]);
    assert_eq!(sample.date, Some(jiff::civil::date(2025, 2, 3)));
    assert_eq!(
        (sample.fresh.flow, sample.fresh.air, sample.fresh.density),
        (Some(480.0), Some(5.5), Some(2290.0))
    );
    assert_near(sample.fresh.temperature.unwrap(), 20.0, 1e-9);
    assert_eq!((sample.tests[1].age, &sample.tests[1].specimens[..]), (28.0, &[40.5, 41.5][..]));
    let cement = &register.named_masses(sample)[0];
    assert_eq!((cement.name.as_deref(), cement.cement_class), (Some("CEM I 42,5 R"), Some(42.5)));
    assert_eq!(register.mix_of(sample)[CoarseAggregate], 1080.0);
    // 3.5 % of entrained air takes 17.5 % of the strength.
    assert_near(register.usable().results[1].strength, 41.0 / 0.825, 1e-9);
}

#[test]
fn a_mix_is_a_recipe_however_it_was_weighed() {
    let random = &mut random(3);
    let recipes = [
        [280.0, 175.0, 820.0],
        [310.0, 175.0, 795.0],
        [340.0, 175.0, 770.0],
        [340.0, 150.0, 830.0],
        [400.0, 165.0, 740.0],
    ];
    let mut rows = Vec::from_iter((0..1500).map(|ticket| {
        let [cement, water, sand] =
            recipes[ticket % 5].map(|kg| normal(random, kg, 0.012 * kg).round());
        format!("{cement},{water},{sand},1050,{}\n", 25.0 * (cement / water - 0.5))
    }));
    let usable = |rows: &[String]| {
        read("cement,water,sand,gravel,strength\n".to_owned() + &rows.concat(), json!({})).unwrap()
    };
    let found = usable(&rows);
    assert_eq!(found.mixes.len(), 5);
    assert!(found.details.iter().enumerate().all(|(ticket, detail)| detail.mix == ticket % 5));
    found
        .mixes
        .iter()
        .zip(recipes)
        .for_each(|(mix, recipe)| assert_near(mix.mix[Cement], recipe[0], 1.0));
    rows.shuffle(random);
    assert_eq!(usable(&rows).mixes.len(), 5);

    // A series in small steps is not chained into one recipe.
    let series =
        Vec::from_iter((0..41).map(|step| format!("{},170,800,1050,35\n", 250 + 5 * step)));
    assert!((8..=14).contains(&usable(&series).mixes.len()));
}

#[test]
fn a_code_names_a_recipe_unless_its_cement_or_its_masses_are_others() {
    let text = "mix,cement type,cement,water,strength\nA,CEM I,300,170,35\na ,CEM I,318,172,37\nB,CEM I,300,170,36\n\
        A,CEM III/A,300,170,31\nA,CEM I,420,160,55\nA,,,,34";
    let usable = read(text, json!({})).unwrap();
    assert_eq!(Vec::from_iter(usable.details.iter().map(|detail| detail.mix)), [0, 0, 1, 2, 3, 0]);
    assert_eq!((usable.mixes[0].mix[Cement], usable.results[5].mix[Cement]), (309.0, 309.0));
    let numbered =
        String::from_iter((1..=40).map(|row| format!("{row},{},170,35\n", 300 + row % 2 * 60)));
    assert_eq!(
        read(format!("mix no,cement,water,strength\n{numbered}"), json!({})).unwrap().mixes.len(),
        2
    );
}

#[test]
fn suspects_are_named_left_out_and_can_be_put_back() {
    let random = &mut random(5);
    let mut rows = Vec::from_iter((0..40).map(|ticket| {
        let strength = normal(random, 42.0, 3.0).round();
        format!("{},A,320,170,{strength},{}", 500 + ticket, strength + 1.0)
    }));
    rows[3] = "503,A,320,170,4.2,43".to_owned();
    rows[8] = "508,A,320,170,36,46".to_owned();
    rows[12] = "512,A,320,170,17,18".to_owned();
    rows[20] = "520,A,320,170,4.1,4.2".to_owned();
    rows[25] = "525,A,230,170,41,42".to_owned();
    rows.extend([rows[0].clone(), "501,A,320,170,44.5,45".to_owned()]);
    let text = format!("ticket,mix,cement,water,cube 1 MPa,cube 2 MPa\n{}", rows.join("\n"));
    let usable = read(&text, json!({})).unwrap();
    use Suspicion::*;
    let expected = [
        (5, DecimalPoint),
        (10, Specimens),
        (22, DecimalPoint),
        (27, Masses),
        (42, RepeatedTicket),
        (43, RepeatedTicket),
    ];
    assert_eq!(
        (suspects(&usable), usable.results.len(), usable.mixes.len()),
        (expected.to_vec(), 36, 1)
    );
    assert_contains(&usable.left_out[4].reason, &["ticket 500 is already on line 2"]);
    assert_eq!(read(&text, json!({ "keep": [43] })).unwrap().results.len(), 37);
    assert_eq!(read(&text, json!({ "keep": "all" })).unwrap().results.len(), 42);

    let scratch = Scratch::new();
    scratch.write("lab.csv", &text);
    let run = scratch.run(&["evaluate", "lab.csv", "--model", "bolomey", "--keep", "5,10"]);
    assert_contains(
        &run.out,
        &["Suspect results, left out: 4", "line 22: 4.2 MPa", "--keep LINES"],
    );

    let lone = "cement,water,strength\n260,180,24\n300,175,31\n340,170,3.9\n380,165,47\n420,160,55";
    assert_eq!(suspects(&read(lone, json!({})).unwrap()), [(4, DecimalPoint)]);
}

#[test]
fn the_rows_of_one_ticket_are_its_ages_and_specimens() {
    let text = "sample no,cement,water,age,strength\n1,320,170,7,30\n1,320,170,28,40\n1,320,170,28,42\n\
        2,320,170,7,28\n2,320,170,28,39\n2,320,170,28,39";
    let usable = read(text, json!({})).unwrap();
    assert_eq!(tests_of(&usable), [(7.0, 30.0), (28.0, 41.0), (7.0, 28.0), (28.0, 39.0)]);
    assert_eq!(
        (Vec::from_iter(usable.details.iter().map(|each| each.line)), usable.left_out),
        (vec![2, 3, 5, 6], vec![])
    );
    // Numbers that start again for each mix are no tickets.
    let counted =
        "sample,cement,water,strength\n1,300,170,35\n2,300,170,36\n1,380,170,47\n2,380,170,48";
    assert_eq!(read(counted, json!({})).unwrap().results.len(), 4);
}

#[test]
fn a_plant_names_the_columns_and_recipes_give_the_masses() {
    let scratch = Scratch::new();
    scratch.write("plant.toml", PLANT);
    let recipes = "name,K-1 (kg),c2,tap,4711,Basalt 4/16,old,slow\n007,320,0,170,780,1060,0,1\nB,0,350,175,760,720,300,0";
    scratch.write("recipes.csv", recipes);
    scratch.write("lab.csv", "Sorte,Druckfestigkeit\n7,48\nb,33\nB,35\nC,40");
    let engine = Engine::new(Document::parse("").unwrap()).unwrap();
    let mut request = json!({ "command": "table", "id": 3, "table": scratch.path("lab.csv"), "plant": scratch.path("plant.toml") });
    let answer = |request: &Value| {
        serde_json::from_str::<Value>(&engine.answer(&request.to_string())).unwrap()
    };
    assert_contains(
        answer(&request)["questions"][0]["text"].as_str().unwrap(),
        &[r#"recipes="TABLE""#],
    );
    request["recipes"] = json!({ "text": recipes });
    let read = answer(&request);
    assert_eq!([&read["id"], &read["results"], &read["mixes"]], [3, 3, 2]);
    assert_eq!(
        read["left_out"],
        json!([{ "line": 5, "reason": "no masses are given for the mix `C`" }])
    );

    let mut source = TableSource::new(TableFile::Path(scratch.path("lab.csv")));
    (source.plant, source.recipes) = (Some(Document::parse(PLANT).unwrap()), Some(file(recipes)));
    let usable = source.mixes(&mixwright::Model::builtin()).unwrap().usable().unwrap();
    let first = &usable.mixes[0].materials[0];
    assert_eq!(
        (first.name.as_deref(), first.cement_class, first.certificate),
        (Some("c1"), Some(52.5), Some(61.0))
    );
    let second = usable.mixes[1].mix;
    assert_eq!(
        [second[Water], second[FineAggregate], second[RecycledAggregate]],
        [175.0, 760.0, 300.0]
    );

    source.table = file(
        "cement type,cement,water,sand,gravel,strength\nk-1,320,170,780,1060,48\nCEM II/B-M 32.5,320,170,780,1060,31\nCEM III/B,320,170,780,1060,30",
    );
    source.recipes = None;
    let usable = source.mixes(&mixwright::Model::builtin()).unwrap().usable().unwrap();
    let names =
        Vec::from_iter(usable.mixes.iter().map(|mix| mix.materials[0].name.as_deref().unwrap()));
    assert_eq!(names, ["c1", "c2", "CEM III/B"]);
    assert_contains(&usable.notes.concat(), &["has this id, code or name: CEM III/B"]);

    let run = scratch.run(&[
        "calibrate",
        "lab.csv",
        "--plant",
        "plant.toml",
        "--recipes",
        "recipes.csv",
        "-o",
        "recipes.csv",
    ]);
    assert_eq!((run.code, scratch.read("recipes.csv").as_str()), (2, recipes));
}

#[test]
fn the_masses_of_a_load_are_divided_by_its_volume() {
    let text = "volume m3,cement,water,sand,gravel,strength\n6,1920,1020,4680,6360,40\n7.5,2400,1275,5850,7950,42";
    let usable = read(text, json!({})).unwrap();
    assert_eq!((usable.mixes.len(), usable.results[1].mix[Cement]), (1, 320.0));
    let each =
        read("volume m3,cement,water,sand,gravel,strength\n1.2,320,170,780,1060,40", json!({}))
            .unwrap();
    assert_eq!(each.results[0].mix[Cement], 320.0);
}

#[test]
fn rows_are_filtered_by_date_line_and_age() {
    let text = "Date cast,cement,water,7 d,28 d\n30/08/2025,300,170,21,31\n01/09/2025,340,170,22,32\n02/10/2025,380,170,23,33";
    let kept = |condition: &str| {
        Vec::from_iter(
            tests_of(&read(text, json!({ "where": [condition, "age=28"] })).unwrap())
                .iter()
                .map(|test| test.1),
        )
    };
    assert_eq!(kept("Date cast>=2025-09-01"), [32.0, 33.0]);
    assert_eq!(kept("date<02/09/2025"), [31.0, 32.0]);
    assert_eq!(kept("date=2.10.2025"), [33.0]);
    assert_eq!(kept("line!=3"), [31.0, 33.0]);
    let open = text.replace("30/08", "03/08");
    assert_contains(
        &read(&open, json!({ "where": "date>2025-09-01" })).unwrap_err().to_string(),
        &["day first or month first"],
    );
    assert_contains(&read(&open, json!({})).unwrap().notes.concat(), &["The dates are not used"]);
}

#[test]
fn a_time_of_day_changes_no_date() {
    for cell in [
        "01/02/2024 10:30:00.000",
        "01/02/2024 9:30 a.m.",
        "10:30 01/02/2024",
        "Tue Jan  2 10:30:00 2024",
        "2024-01-02T10:30:00.000Z",
        "02.01.2024 10:30",
    ] {
        let text = format!("date;cement;water;strength\n{cell};320;170;40");
        let date = read(text, json!({ "dates": "mdy" })).unwrap().details[0].date;
        assert_eq!(date.unwrap().to_string(), "2024-01-02", "{cell}");
    }
}
