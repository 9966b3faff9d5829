//! Several files as one register, tables that need arithmetic, and questions that lead somewhere.

use mixwright::Ingredient::{Cement, CoarseAggregate, FineAggregate, FlyAsh, Slag, Water};
use mixwright::control::ControlOptions;
use mixwright::lab::{Answers, LabTables, MaterialTest, Reading, Suspicion, TableKind, Usable};
use mixwright::{Document, Engine, LabTable, Model, TableOptions, TableSource};
use rand::seq::SliceRandom;
use rust_xlsxwriter::{Format, Formula, Workbook, Worksheet};
use serde_json::{Value, json};

use crate::common::{assert_contains, assert_near, random};
use crate::register::{file, normal, options, read, tests_of};

fn source(text: impl AsRef<[u8]>, given: Value) -> TableSource {
    let mut source = TableSource::new(file(text));
    source.options = options(given);
    source
}

fn reading(text: impl AsRef<[u8]>) -> Reading {
    source(text, json!({})).reading().unwrap()
}

fn read_for_control(text: &str) -> Value {
    let request = json!({ "command": "table", "purpose": "control", "table": { "text": text } });
    serde_json::from_str(&Engine::new(Document::default()).unwrap().answer(&request.to_string()))
        .unwrap()
}

fn usable(source: &TableSource) -> mixwright::Result<Usable> {
    source.mixes(&Model::load("bolomey").unwrap())?.usable()
}

fn together(texts: &[&str], given: Value) -> mixwright::Result<LabTables> {
    let names = ["a.csv", "b.csv", "c.csv", "d.csv", "e.csv", "f.csv"];
    let files = Vec::from_iter(names.into_iter().zip(texts.iter().map(|text| text.as_bytes())));
    LabTables::from_bytes(&files, &options(given))
}

/// A workbook with a sheet for each text, in which `change` has the last word.
fn workbook(texts: &[&str], change: impl Fn(usize, &mut Worksheet)) -> Vec<u8> {
    let mut workbook = Workbook::new();
    for (index, text) in texts.iter().enumerate() {
        let sheet = workbook.add_worksheet();
        for (row, line) in (0..).zip(text.lines()) {
            for (column, cell) in (0..).zip(line.split(',')) {
                match cell.parse::<f64>() {
                    Ok(number) => sheet.write(row, column, number).unwrap(),
                    Err(_) => sheet.write(row, column, cell).unwrap(),
                };
            }
        }
        change(index, sheet);
    }
    workbook.save_to_buffer().unwrap()
}

/// The same workbook with a text replaced in all its parts.
fn rewritten(bytes: &[u8], from: &str, to: &str) -> Vec<u8> {
    let mut old = zip::ZipArchive::new(std::io::Cursor::new(bytes)).unwrap();
    let mut new = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for index in 0..old.len() {
        let part = old.by_index(index).unwrap();
        new.start_file(part.name().unwrap().to_string(), stored).unwrap();
        let text = std::io::read_to_string(part).unwrap().replace(from, to);
        std::io::Write::write_all(&mut new, text.as_bytes()).unwrap();
    }
    new.finish().unwrap().into_inner()
}

#[test]
fn weeks_in_any_order_and_twice_are_the_whole_register() {
    for header in ["ticket", "remark"] {
        let row = |index: usize, is_late: bool| {
            let late = if is_late { (40 + index % 7).to_string() } else { String::new() };
            format!(
                "\nN{index},2026-03-{:02},{},170,{}.5,{late}",
                1 + index / 3,
                300 + index % 2 * 5,
                26 + index % 5
            )
        };
        let table = |rows: std::ops::Range<usize>, is_late: bool| {
            format!(
                "{header},date,cement,water,7 d,28 d{}",
                String::from_iter(rows.map(|index| row(index, is_late)))
            )
        };
        let samples = |texts: &[&str]| {
            let register = together(texts, json!({})).unwrap().register();
            let mut samples =
                Vec::from_iter(register.observations.into_iter().map(|each| (each.id, each.tests)));
            samples.sort_by_key(|(id, _)| *id);
            samples
        };
        let whole = samples(&[&table(0..60, true)]);
        let weeks = [
            table(0..21, false),
            table(0..21, true),
            table(21..42, true),
            table(21..42, true),
            table(36..60, true),
        ];
        let mut weeks = Vec::from_iter(weeks.iter().map(String::as_str));
        for seed in 0..6 {
            weeks.shuffle(&mut random(seed));
            assert_eq!(samples(&weeks), whole, "{header}");
        }
    }
}

#[test]
fn weights_and_late_results_join_by_their_tickets() {
    let weights = "Docket,Date,Cement,Water\n0071,2025-03-20,300,170\n0072,2025-03-20,340,170\n0071,2026-03-20,380,170";
    let results = "ticket,age,strength\n71,7,36\n72,28,42\n71,28,50\n99,28,40";
    let usable = together(&[weights, results], json!({})).unwrap().usable().unwrap();
    let found = usable.results.iter().map(|each| (each.mix[Cement], each.strength));
    assert_eq!(Vec::from_iter(found), [(340.0, 42.0), (380.0, 36.0), (380.0, 50.0)]);
    assert_eq!(usable.left_out[0].to_string(), "line 5 of b.csv: no masses are given");

    let changed =
        together(&[weights, results, "ticket,age,strength\n72,28,24"], json!({})).unwrap();
    assert_eq!(changed.register().observations.len(), 5);
    let years =
        "ticket,date,cement,water,strength\n1,2025-01-06,300,170,35\n1,2026-01-05,300,170,35";
    assert_eq!(read(years, json!({})).unwrap().results.len(), 2);
    let corrected = years.replace("2026-01-05,300,170,35", "2026-01-05,300,170,38");
    let usable = together(&[years, &corrected], json!({})).unwrap().usable().unwrap();
    assert_eq!(
        Vec::from_iter(usable.suspects().map(|row| row.suspect)),
        [Some(Suspicion::RepeatedTicket)]
    );
}

#[test]
fn rounds_of_trials_may_have_other_columns() {
    let first = "batch,cem_a,cem_b,QZ,water,strength\nT1,300,0,0,170,38\nT2,0,260,60,170,36";
    let second = "batch,cem_b,water,strength\nT1,330,170,42";
    let error = together(&[first, second], json!({})).unwrap_err().to_string();
    assert_contains(&error, &["in a.csv, `QZ`"]);
    let usable =
        together(&[first, second], json!({ "column": "QZ=fly_ash" })).unwrap().usable().unwrap();
    let cements = usable.mixes.iter().map(|mix| mix.materials[0].id());
    assert_eq!(Vec::from_iter(cements), ["cem_a", "cem_b", "cem_b"]);
    let error = together(&[first, second], json!({ "column": "QQ=fly_ash" })).unwrap_err();
    assert_contains(error.message(), &["unknown column `QQ`"]);
    let shapes = [
        first.replace(",QZ", ",ash").replace("strength", "cube strength"),
        second.replace("strength", "cylinder strength"),
    ];
    assert_contains(
        together(&[&shapes[0], &shapes[1]], json!({})).unwrap_err().message(),
        &["read them apart"],
    );
}

#[test]
fn commands_and_requests_take_several_tables() {
    let scratch = crate::common::Scratch::new();
    let weights = scratch.write("weights.csv", "ticket,cement,water\n1,300,170\n2,340,170");
    let cubes = "ticket,strength\n1,36\n2,42";
    scratch.write("cubes.csv", cubes);
    let run = scratch.run(&["table", "weights.csv", "cubes.csv", "--format", "json"]);
    assert_eq!(
        (&run.json()["results"], &run.json()["source"]),
        (&json!(2), &json!("weights.csv and 1 more"))
    );
    let run = scratch.run(&[
        "calibrate",
        "weights.csv",
        "cubes.csv",
        "--model",
        "bolomey",
        "-o",
        "cubes.csv",
    ]);
    assert_eq!((run.code, scratch.read("cubes.csv").as_str()), (2, cubes));
    let engine = mixwright::Engine::new(Document::default()).unwrap();
    let answer = engine
        .answer(&json!({ "command": "table", "table": [weights, { "text": cubes }] }).to_string());
    assert_eq!(serde_json::from_str::<Value>(&answer).unwrap()["results"], 2);
}

#[test]
fn a_sheet_a_month_is_one_table_and_hidden_sheets_are_none() {
    // Only April's dates show that the day comes first.
    let march = "date,cement,water,strength\n02/03/2026,300,170,35\n03/03/2026,300,x,36";
    let april = "Date,Cement,Water,Strength\n14/04/2026,300,170,37";
    let bytes = workbook(&[march, april, "cement,water,strength\n400,170,50"], |index, sheet| {
        _ = sheet.set_hidden(index == 2)
    });
    let usable = read(&bytes, json!({})).unwrap();
    assert_eq!(tests_of(&usable), [(28.0, 35.0), (28.0, 37.0)]);
    assert_eq!(usable.details[0].date.unwrap().to_string(), "2026-03-02");
    assert_eq!(usable.left_out[0].place(), "line 3 of lab [Sheet1]");
    assert_eq!(read(&bytes, json!({ "sheet": 3 })).unwrap().results.len(), 1);

    let unlike = workbook(&[april, "cement,water,strength\n400,170,50"], |_, _| {});
    assert_contains(
        read(&unlike, json!({})).unwrap_err().message(),
        &["Sheet1, Sheet2", r#"sheet="all""#],
    );
    assert_eq!(source(&unlike, json!({ "sheet": "all" })).reading().unwrap().results, 2);
}

#[test]
fn days_are_counted_from_the_workbooks_own_epoch() {
    let bytes = workbook(&["date,cement,water,strength\n44620,300,170,35"], |_, _| {});
    let day = |bytes: &[u8]| read(bytes, json!({})).unwrap().details[0].date.unwrap().to_string();
    assert_eq!(day(&bytes), "2022-02-28");
    assert_eq!(
        day(&rewritten(&bytes, "<workbookPr ", r#"<workbookPr date1904="1" "#)),
        "2026-03-01"
    );
}

#[test]
fn a_formula_without_a_number_is_named() {
    let text = "cement,fly ash,water,strength\n300,,170,35";
    let with = |result: &str| {
        workbook(&[text], |_, sheet| {
            _ = sheet.write(1, 1, Formula::new("A2/5").set_result(result)).unwrap()
        })
    };
    assert_eq!(read(with("60"), json!({})).unwrap().results[0].mix[FlyAsh], 60.0);
    let unsaved = read(rewritten(&with("60"), "<v>60</v>", "<v/>"), json!({})).unwrap_err();
    assert_contains(unsaved.message(), &["line 2", "`fly ash` is a formula"]);
    assert_contains(
        read(with("#REF!"), json!({})).unwrap_err().message(),
        &["`fly ash` is `#REF!`"],
    );
    // A formula may well give an empty text.
    let blank = rewritten(&with("none"), "<v>none</v>", "<v></v>");
    assert_eq!(read(blank, json!({})).unwrap().results[0].mix[FlyAsh], 0.0);

    let text = "date,class,strength\n2026-03-20,C25/30,38\n2026-03-21,C25/30,#N/A";
    let lost = read_for_control(text);
    assert_eq!(lost["left_out"][0]["reason"], "`strength` is `#N/A`, not a number");
}

#[test]
fn a_merged_result_is_one_result() {
    let text = "cement,water,strength,cube no\n300,170,,1\n300,170,,2\n340,170,,1\n340,170,,2";
    let bytes = workbook(&[text], |_, sheet| {
        for (row, strength) in [(1, 35), (3, 42)] {
            sheet
                .merge_range(row, 2, row + 1, 2, "", &Format::new())
                .unwrap()
                .write(row, 2, strength)
                .unwrap();
        }
    });
    let usable = read(bytes, json!({})).unwrap();
    assert_eq!((tests_of(&usable), usable.left_out), (vec![(28.0, 35.0), (28.0, 42.0)], vec![]));
}

#[test]
fn masses_follow_from_ratios() {
    let mix = |headers: &str, cells: &str| {
        read(format!("{headers},strength\n{cells},40"), json!({}))
            .map(|usable| usable.results[0].mix)
    };
    // 400 kg of binder, of which 100 are ash; 180 of water; 4 of reducer; and 1,816 of aggregate.
    for (headers, cells) in [
        ("w/b,cement,fly ash (%),sand ratio (%),SP (%),density", "0.45,300,25,40,1,2400"),
        ("水胶比,胶凝材料,粉煤灰(%),砂率,减水剂(%),容重", "0.45,400,25,40,1,2400"),
        ("water/binder ratio,binder,fly ash,s/a,SP,density (kg/dm3)", "0.45,400,100,0.4,4,2.4"),
        ("cement,fly ash (% of binder),water,sand,gravel", "300,25,180,726.4,1089.6"),
    ] {
        let mix = mix(headers, cells).unwrap_or_else(|error| panic!("{headers}: {error}"));
        for (of, kg) in [
            (Cement, 300.0),
            (FlyAsh, 100.0),
            (Water, 180.0),
            (FineAggregate, 726.4),
            (CoarseAggregate, 1089.6),
        ] {
            assert_near(mix[of], kg, 1e-9);
        }
    }
    assert_eq!(mix("w/c,cement", "0.5,340").unwrap()[Water], 170.0);
    assert_eq!(mix("cement,slag (% of cement),water", "300,25,170").unwrap()[Slag], 75.0);
    assert_contains(
        mix("w/c,cement,slag", "0.5,240,100").unwrap_err().message(),
        &["water_binder or water_cement"],
    );
}

#[test]
fn a_cement_that_is_the_sum_of_its_parts_counts_once() {
    let text = "cement,clinker,gypsum,slag,fly ash,water,strength\n300,285,15,0,40,170,38\n350,193,17,140,0,170,41";
    let masses = read(text, json!({}))
        .unwrap()
        .results
        .into_iter()
        .map(|each| [Cement, Slag, FlyAsh].map(|of| each.mix[of]));
    assert_eq!(Vec::from_iter(masses), [[300.0, 0.0, 40.0], [210.0, 140.0, 0.0]]);
    assert!(read(text.replace("285", "200"), json!({})).is_err());
    let half_and_half = read("cement,slag,water,strength\n160,160,170,38", json!({})).unwrap();
    assert_eq!(half_and_half.results[0].mix[Cement], 160.0);
}

#[test]
fn the_size_and_the_curing_of_specimens_are_read_or_asked() {
    let first = |headers: &str, cells: &str, given: Value| {
        read(format!("cement,water,{headers}\n320,170,{cells}"), given)
            .map(|usable| (usable.results[0].strength, usable.details[0]))
    };
    // DIN 1045-2: 0.97 for the size, and 0.92 for dry curing.
    for (headers, cells, given, strength) in [
        ("cube strength 100 mm dry", "50", json!({}), 44.62),
        ("Würfeldruckfestigkeit Trockenlagerung", "50", json!({}), 46.0),
        ("cube strength 150 mm", "50", json!({ "specimen_size": 100 }), 50.0),
        ("strength", "50", json!({ "specimen_size": 100, "curing": "dry" }), 44.62),
        ("specimen,curing,strength", "cube 100,air,50", json!({}), 44.62),
        ("cube size (mm),strength", "100,50", json!({}), 48.5),
        ("cylinder strength 100 x 200 mm", "50", json!({}), 50.0),
        ("cube1,cube2,cube3", "49,50,51", json!({}), 50.0),
    ] {
        assert_near(
            first(headers, cells, given).unwrap_or_else(|error| panic!("{error}")).0,
            strength,
            1e-9,
        );
    }
    assert_contains(
        first("steam cured strength", "50", json!({})).unwrap_err().message(),
        &["curing="],
    );
    let (_, heated) = first("steam cured strength", "50", json!({ "curing": 60 })).unwrap();
    assert_eq!(heated.conditions.temperature, Some(60.0));
    let headers = "curing temperature,concrete temp,haul time (min),cement strength,strength";
    let (_, detail) = first(headers, "45,22,35,56.5,50", json!({})).unwrap();
    assert_eq!(
        [detail.conditions.temperature, detail.temperature, detail.haul, detail.certificate],
        [45.0, 22.0, 35.0, 56.5].map(Some)
    );
    assert_eq!(
        first(headers, "20,22,35,56.5,50", json!({})).unwrap().1.conditions.temperature,
        None
    );
}

fn temperatures(of: impl Fn(usize) -> usize) -> String {
    let rows = (0..40).map(|row| format!("\n{},170,{},{}", 300 + row, of(row), 35 + row % 5));
    format!("cement,water,Temp (C),strength{}", String::from_iter(rows))
}

#[test]
fn set_temperatures_may_be_those_of_curing() {
    assert_eq!(reading(temperatures(|row| 5 + row / 2)).columns[2].name, "temperature");
    assert_contains(
        &reading(temperatures(|row| [5, 20, 35][row % 3])).questions[0].text,
        &["curing_temperature"],
    );
}

const WET_SAND: &str =
    "date,cement,water,sand,gravel,slump,strength\n2026-03-20,320,136,832,1050,140,40";

#[test]
fn added_water_gets_the_moisture_of_its_sand() {
    let mix = |text: &str, given: Value| read(text, given).map(|usable| usable.results[0].mix);
    assert_contains(
        mix(WET_SAND, json!({})).unwrap_err().message(),
        &["too little", r#"moisture="4""#],
    );
    assert_eq!(mix(WET_SAND, json!({ "moisture": 0 })).unwrap()[Water], 136.0);
    let with_column = WET_SAND.replace("strength", "strength,sand moisture (%)") + ",4";
    for corrected in [mix(WET_SAND, json!({ "moisture": 4 })), mix(&with_column, json!({}))] {
        assert_eq!(
            [Water, FineAggregate].map(|of| corrected.as_ref().unwrap()[of]),
            [168.0, 800.0]
        );
    }
    let empty_column = with_column.trim_end_matches('4');
    for options in [json!({}), json!({ "moisture": "columns" })] {
        assert_contains(mix(empty_column, options).unwrap_err().message(), &["too little"]);
    }
    // Water that is enough as it stands may or may not include the moisture.
    let enough = with_column.replace(",136,", ",175,");
    assert_contains(mix(&enough, json!({})).unwrap_err().message(), &[r#"moisture="columns""#]);
    assert_eq!(mix(&enough.replace("water", "added water"), json!({})).unwrap()[Water], 207.0);
    assert_eq!(mix(&enough.replace("water", "effective water"), json!({})).unwrap()[Water], 175.0);

    // Of the 32 L in 800 kg of dry sand, it absorbs 8.
    let mut at_plant = source(&with_column, json!({}));
    let plant = crate::common::FOUR_MATERIALS.replace("price = 12", "price = 12, absorption = 1");
    at_plant.plant = Some(Document::parse(&plant).unwrap());
    assert_near(usable(&at_plant).unwrap().results[0].mix[Water], 160.0, 1e-9);
}

/// A year of six recipes on Bolomey's line, and their list, in which `D` has `cement` from July on.
fn revised(cement: u32, is_dated: bool) -> TableSource {
    let (random, mut rows, mut list) = (&mut random(2), String::new(), String::new());
    for (code, kg) in ["A", "B", "C", "D", "E", "F"].into_iter().zip([260, 290, 320, 350, 380, 410])
    {
        for day in 0..24 {
            let strength = normal(random, 26.0 * (f64::from(kg) / 170.0 - 0.5), 2.0);
            rows += &format!("\n2026-{:02}-{},{code},{strength:.1}", 1 + day / 4, 10 + day % 4);
        }
        list += &match (code, is_dated) {
            ("D", true) => format!("\nD,{cement},170,2026-07-01\nD,{kg},170,2026-01-11"),
            ("D", false) => format!("\nD,{cement},170,"),
            _ => format!("\n{code},{kg},170,"),
        };
    }
    let mut source = source(format!("date,mix,strength{rows}"), json!({}));
    source.recipes = Some(file(format!("mix,cement,water,valid from{list}")));
    source
}

#[test]
fn a_result_goes_with_the_revision_of_its_day() {
    let dated = usable(&revised(310, true)).unwrap();
    let revision = &dated.mixes[3];
    assert_eq!(
        (revision.mix[Cement], revision.revision.unwrap().to_string().as_str()),
        (350.0, "2026-01-11")
    );
    assert_eq!((dated.mixes.len(), dated.left_out.len()), (6, 1));
    assert_contains(&dated.left_out[0].reason, &["none was in force on 2026-01-10"]);

    assert_eq!(usable(&revised(350, false)).unwrap().results.len(), 144);
    let mut undated = revised(310, false);
    assert_contains(
        usable(&undated).unwrap_err().message(),
        &["results of `D`", "valid from", "mix!=D"],
    );
    undated.options = options(json!({ "keep": "recipe=D" }));
    assert_eq!(usable(&undated).unwrap().results.len(), 144);
}

#[test]
fn a_table_says_what_it_holds() {
    use TableKind::*;
    let certificates = "cement,date,strength 28 d\nCEM I 52.5,2026-03-20,\"61,5\"";
    let gradings = "material;date;4;0,25;1 mm\nsand;20.03.2026;97;14;68";
    for (text, kind) in [
        ("ticket,mix,strength\n1,A,40", Samples),
        ("ticket,age,strength\n1,28,40", Results),
        ("ticket,mix,cement,water\n1,A,300,170", Weights),
        ("mix,cement,water,valid from\nA,300,170,2026-03-20", Recipes),
        (certificates, Certificates),
        (gradings, Gradings),
    ] {
        assert_eq!(reading(text).kind, kind, "{text}");
    }
    let tests = |text: &str| MaterialTest::all_in("lab", text.as_bytes()).map(Option::unwrap);
    assert_eq!(tests(certificates).unwrap()[0].certificate, Some(61.5));
    assert_eq!(tests(gradings).unwrap()[0].passing, [(0.25, 14.0), (1.0, 68.0), (4.0, 97.0)]);
    assert_contains(
        &tests(&gradings.replace("97;14", "3;86")).unwrap_err().to_string(),
        &["lab:2", "% passing"],
    );
}

#[test]
fn a_register_for_control_needs_no_masses() {
    let text = "date,mix,class,cube strength\n2026-03-20,A,40MPa,47\n2026-03-21,A,40MPa,48";
    let read = read_for_control(text);
    assert_eq!((&read["results"], &read["questions"]), (&json!(2), &json!([])));
    let control = source(text, json!({})).control(&ControlOptions::default()).unwrap();
    assert_eq!(control.mixes[0].class.unwrap().to_string(), "40 MPa cube");
    let mistyped = read_for_control(&text.replace("A,40MPa,48", "B,C30/73,48"));
    assert_contains(&mistyped["questions"][0].to_string(), &["line 3", "`C30/73` is no class"]);
}

#[test]
fn next_weeks_file_asks_nothing() {
    let week = |header: &str, day: &str| format!("{header}\n{day},500,90,290,1300,1750,5600");
    let first = week("Cast date,cement,QZ,water,sand,gravel,strength", "20/03/2026");
    let given = options(json!({ "column": "QZ=slag", "units": "us", "keep": 2 }));
    let first = LabTable::from_bytes("lab", first.as_bytes(), &given).unwrap();
    let stored: Answers = serde_json::from_value(json!(first.answers())).unwrap();
    let next = week("CAST DATE,Cement,QZ,Water,Sand,Gravel,Strength", "01/04/2026");
    let recalled = TableOptions::default().recalling(&stored);
    let next = LabTable::from_bytes("lab", next.as_bytes(), &recalled).unwrap();
    assert_eq!(
        (next.fingerprint(), next.answers(), recalled.keep),
        (first.fingerprint(), stored, vec![])
    );
    assert_eq!(next.usable().unwrap().details[0].date.unwrap().to_string(), "2026-04-01");
    assert!(!reading(WET_SAND).answers.contains_key(&first.fingerprint()));
}

/// Gives each answer to the first question, and so on. Returns how many ways end with results.
fn press_every_answer(source: &TableSource, given: &Value, depth: usize) -> usize {
    let mut source = source.clone();
    source.options = options(given.clone());
    let reading = source.reading().unwrap_or_else(|error| panic!("{given}: {error}"));
    assert!(depth < 8, "the questions do not end: {given}");
    let Some(question) = reading.questions.first() else {
        assert!(reading.results + reading.fresh > 0, "{given}");
        return 1;
    };
    let press = |choice: &mixwright::lab::Choice| {
        let mut given = given.clone();
        let before = given[choice.option].as_array().cloned().unwrap_or_default();
        assert!(!before.contains(&json!(choice.value)), "{} is asked again", choice.value);
        given[choice.option] = match choice.option {
            "column" | "units" | "where" | "keep" => {
                json!([before, vec![json!(choice.value)]].concat())
            }
            _ => json!(choice.value),
        };
        press_every_answer(&source, &given, depth + 1)
    };
    question.choices.iter().map(press).sum()
}

#[test]
fn every_answer_leads_to_a_table_or_to_another_question() {
    let beside = |headers: &str, cells: &str| {
        format!("cement,water,sand,gravel,{headers}\n320,170,760,1090,{cells}")
    };
    let texts = [
        beside("Frühfestigkeit,Würfel 1 28d,Würfel 2 28d", "24,41,42"),
        beside("specimen,strength", "cube,50\n320,170,760,1090,cylinder,41"),
        beside("cube strength,cylinder strength", "50,41"),
        beside("Strength 1,Strength 2,Strength 3", "18,30,41"),
        beside("fc 28 d,resistance 28 d", "41,42"),
        beside("Bond strength 7 d,Strength 28 d", "6,41"),
        beside("site cured strength 7 d,strength 28 d", "26,41"),
        beside("cube 1,cube 2", "8.1,8.2"),
        beside("QZ,Week,strength", "60,3,41"),
        beside("age,curing age,strength", "7,28,41"),
        beside("test date,strength", "2026-03-20,41"),
        beside("Cast date,Date,strength", "01/02/2026,08/02/2026,41"),
        beside("slump", "20"),
        beside("gypsum,strength", "15,41"),
        beside("slag (%),SP (%),strength", "30,0.012,41"),
        beside("sand,strength", "45,41"),
        beside("binder,free water,strength", "400,165,41"),
        beside("strength", "410"),
        "cement,water,FA,CA,strength\n300,170,380,1400,35".to_owned(),
        "w/c,cement,slag,strength\n0.5,240,100,38".to_owned(),
        temperatures(|row| [5, 20, 35][row % 3]),
        WET_SAND.to_owned(),
    ];
    for source in texts.iter().map(|text| source(text, json!({}))).chain([revised(310, false)]) {
        assert!(
            !source.reading().unwrap().questions.is_empty(),
            "{:?}",
            source.reading().unwrap().columns
        );
        assert!(
            press_every_answer(&source, &json!({}), 0) > 0,
            "{:?}",
            source.reading().unwrap().questions
        );
    }
    // The numbers of the other columns do not become their ages.
    assert!(read(&texts[3], json!({ "column": "Strength 1=strength 1 d" })).is_err());
    // An answer for the early column leaves the cubes as they are.
    let early = read(
        &texts[0],
        json!({ "column": ["Frühfestigkeit=strength 2 d", "Würfel 1 28d=strength"] }),
    );
    assert_eq!(tests_of(&early.unwrap()), [(2.0, 24.0), (28.0, 41.5)]);
}
