//! Columns are judged by their values as well as their headers, and what stays open is asked.

use std::io::Write;

use mixwright::Ingredient::{Cement, CoarseAggregate};
use mixwright::TableSource;
use mixwright::lab::Reading;
use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use serde_json::json;

use crate::common::{Scratch, assert_contains, random};
use crate::register::{file, normal, options, read, tests_of};

/// A header and its numbers.
type Column = (String, Vec<f64>);

fn reading(text: &str) -> Reading {
    TableSource::new(file(text)).reading().unwrap()
}

#[test]
fn headers_in_seven_more_languages_are_understood() {
    let headers = [
        "Cimento;Cinza volante;Escória;Água;Aditivo;Areia;Brita;Idade (dias);Resistência à compressão (MPa);Abatimento",
        "Cemento;Ceneri volanti;Loppa;Acqua;Additivo;Sabbia;Ghiaia;Stagionatura (gg);Resistenza a compressione;Abbassamento al cono",
        "Cement;Vliegas;Hoogovenslak;Water;Hulpstof;Zand;Grind;Ouderdom (dagen);Kubusdruksterkte;Zetmaat",
        "ÇİMENTO;Uçucu kül;Cüruf;Su;Katkı;Kum;Kırma taş;Yaş (gün);Basınç dayanımı;Çökme",
        "ЦЕМЕНТ, кг/м3;Зола-унос;Шлак;Вода, л;Добавка;Песок;Щебень;Возраст, сут;Прочность при сжатии, МПа;Осадка конуса, мм",
        "水泥(千克);粉煤灰;矿粉;用水量;减水剂;河砂;碎石;龄期(天);抗压强度（MPa）;坍落度",
        "Semen;Abu terbang;Terak;Air;Bahan tambah;Pasir;Batu pecah;Umur (hari);Kuat tekan;Slump",
    ];
    let row = "260;50;70;170;3;780;1040;7;29;120";
    let plain = "cement;fly_ash;slag;water;superplasticizer;fine_aggregate;coarse_aggregate;age;strength;slump";
    let expected = read(format!("{plain}\n{row}"), json!({})).unwrap();
    for header in headers {
        let found =
            read(format!("{header}\n{row}"), json!({})).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(
            (&found.results, &found.details),
            (&expected.results, &expected.details),
            "{header}"
        );
    }
}

#[test]
fn every_name_that_can_be_given_to_a_column_is_read_as_itself() {
    let start = "cement,water,sand,gravel,strength";
    for name in reading(&format!("{start}\n300,170,800,1050,35")).names {
        let cell = if name.contains("date") {
            "2025-03-20"
        } else if name == "density" {
            "2350"
        } else {
            "200"
        };
        let mut source = TableSource::new(file(format!("Q,{start}\n{cell},300,170,800,1050,35")));
        source.options = options(json!({ "column": [format!("Q={name}")] }));
        let read = source.reading().map(|reading| reading.columns[0].name.clone());
        let unused = ["volume", "test_date", "ignore"].contains(&name.as_str());
        let expected = if unused {
            "ignore"
        } else if name == "date" {
            "cast_date"
        } else {
            &name
        };
        // 200 is too much of some, and then no row can be used.
        let is_too_much = ["superplasticizer", "air"].contains(&name.as_str());
        assert!(is_too_much || read.as_deref() == Ok(expected), "{name}: {read:?}");
    }
}

#[test]
fn properties_are_read_with_no_option_and_change_nothing() {
    let extras = [
        ("Specific weight of cement", "3050"),
        ("Cement", "42.5"),
        ("Cement ρ", "3.12"),
        ("CaO", "63"),
        ("Al2O3", "5.1"),
        ("Tamaño máximo del agregado", "19"),
        ("Aggregate", "20"),
        ("rca_sg", "2.45"),
        ("Sand bulk density", "1550"),
        ("Cement age (days)", "45"),
        ("Stone strength", "120"),
        ("Water temperature", "18"),
        ("Year", "2024"),
        ("Shrinkage 28 d", "410"),
        ("Binder", "300"),
    ];
    let clean =
        read("CEMENT (kg),water,sand,gravel,strength\n300,170,800,1050,35", json!({})).unwrap();
    for (header, cell) in extras {
        let text =
            format!("{header},CEMENT (kg),water,sand,gravel,strength\n{cell},300,170,800,1050,35");
        assert_eq!(
            read(text, json!({})).map(|usable| usable.results),
            Ok(clean.results.clone()),
            "{header}"
        );
    }
}

#[test]
fn all_questions_come_at_once_and_their_answers_settle_them() {
    let text = "cement,QZ,Blend X,water,FA,CA,Q,strength\n500,85,170,290,1300,1750,7,3900\n520,0,150,285,1290,1760,28,5600";
    let questions = reading(text).questions;
    let about = Vec::from_iter(questions.iter().map(|question| question.columns.clone()));
    assert_eq!(about, [vec![2], vec![3], vec![7], vec![]]);
    assert_eq!(
        (questions[3].choices[0].option, questions[3].choices[0].value.as_str()),
        ("units", "us")
    );
    let answers = [&questions[2].choices[0], &questions[0].choices[2], &questions[1].choices[1]];
    let answers = answers.map(|choice| choice.value.as_str());
    assert_eq!(answers, ["Q=age", "QZ=fly_ash", "Blend X=slag"]);
    assert_eq!(read(text, json!({ "column": answers, "units": "us" })).unwrap().results.len(), 2);

    let library = read(text, json!({})).unwrap_err().to_string();
    assert_contains(&library, &["4 things", r#"column="QZ=NAME""#, r#"units="us""#]);
    assert!(!library.contains("--"));
    let scratch = Scratch::new();
    scratch.write("lab.csv", text);
    let run = scratch.run(&["calibrate", "lab.csv", "-o", "model.json"]);
    assert_eq!(run.code, 2);
    assert_contains(&run.err, &[r#"--column "QZ=NAME""#, r#"--column "Q=age""#, "--units us"]);
}

#[test]
fn a_missing_mass_shows_in_the_yield_or_the_binder() {
    let asks = |text: &str, part: &str| {
        assert_contains(&read(text, json!({})).unwrap_err().to_string(), &[part])
    };
    asks(
        "cement,water,sand,gravel,Size 2/8,strength\n320,170,760,600,480,35",
        "could be the mass that is missing",
    );
    asks("binder,cement,water,sand,gravel,strength\n400,280,170,760,1050,45", "about 120 kg more");
    asks(
        "cement,Design fly ash,water,sand,gravel,strength\n280,90,170,760,1050,45",
        "no other column gives",
    );
    let short = read("cement,water,sand,gravel,strength\n320,170,760,600,35", json!({})).unwrap();
    assert_contains(&short.notes.concat(), &["fill only about 786 L"]);
    // Rows that are not wanted raise no question.
    let sparse = "cement,other_scm,water,strength\n320,0,170,35\n280,60,170,36";
    asks(sparse, "`other_scm`");
    assert_eq!(read(sparse, json!({ "where": "other_scm=0" })).unwrap().results.len(), 1);
}

#[test]
fn ages_pair_with_their_strengths() {
    let read = |headers: &str, cells: &str| {
        read(format!("cement,water,{headers}\n320,170,{cells}"), json!({}))
            .map(|usable| tests_of(&usable))
    };
    for (headers, cells) in [
        ("Age 1,Age 2,Strength 1,Strength 2", "7,28,30,41"),
        ("Age 1,Strength 2,Age 2,Strength 1", "7,41,28,30"),
        ("Age A,Strength B,Age B,Strength A", "7,41,28,30"),
        ("Age,Strength,Age,Strength", "7,30,28,41"),
        ("Strength,Days,Strength,Days", "30,7,41,28"),
        ("Age 1,Cube 1 MPa,Cube 2 MPa,Age 2,Cube 1 MPa,Cube 2 MPa", "7,29,31,28,40,42"),
        ("Age 1,Age 2,Age 3,fc 1,fc 2,fc 3", "7,28,28,30,40,42"),
        (
            "Cast date,Test date 1,Strength 1,Test date 2,Strength 2",
            "2025-03-01,2025-03-08,30,2025-03-29,41",
        ),
    ] {
        assert_eq!(read(headers, cells), Ok(vec![(7.0, 30.0), (28.0, 41.0)]), "{headers}");
    }
    for (headers, cells, part) in [
        ("Strength 1,Strength 2,Strength 3", "18,30,41", "differ too steadily"),
        ("Age,Strength 1,Strength 2", "28,30,41", "differ too steadily"),
        ("Bond strength 7 d,Strength 28 d", "6,41", "another test"),
        ("Week,Strength", "3,41", "looks like one"),
        ("Cast date,Date,Strength", "2025-03-01,2025-03-08,30", "holds dates"),
    ] {
        assert_contains(&read(headers, cells).unwrap_err().to_string(), &[part]);
    }
}

/// Properties, renamed masses and paired ages in any order: the clean results or a question.
#[test]
fn a_cluttered_table_gives_the_clean_results_or_a_question() {
    let properties = [
        ("Cement density", 3100.0),
        ("Cement Blaine", 380.0),
        ("Cement QC", 55.0),
        ("Cement f", 48.0),
        ("Sand FM", 2.7),
        ("Sand eq", 78.0),
        ("Gravel LA", 24.0),
        ("Water t", 19.0),
        ("Slag reactivity", 95.0),
        ("Fly ash LOI", 3.2),
        ("SiO2", 21.0),
        ("Year", 2023.0),
        ("Month", 6.0),
        ("Dmax", 22.0),
        ("C2", 14.0),
        ("Cement batch", 412.0),
        ("Humidity", 65.0),
        ("Load (kN)", 900.0),
        ("Modulus 28 d", 31.0),
        ("Time", 90.0),
    ];
    let (mut read_as_they_are, mut asked) = (0, 0);
    for seed in 0..200 {
        let random = &mut random(seed);
        let mut around = |header: &str, mean: f64| {
            (
                header.to_owned(),
                Vec::from_iter(
                    (0..12).map(|_| (normal(random, mean, 0.08 * mean) * 10.0).round() / 10.0),
                ),
            )
        };
        let mut columns = [
            ("cement", 290.0),
            ("fly ash", 70.0),
            ("water", 170.0),
            ("sand", 770.0),
            ("gravel", 1030.0),
            ("PCE", 3.0),
            ("Strength 1", 27.0),
            ("Strength 2", 41.0),
        ]
        .map(|(header, mean)| around(header, mean))
        .to_vec();
        columns.extend(
            [("Age 1", 7.0), ("Age 2", 28.0)]
                .map(|(header, days)| (header.to_owned(), vec![days; 12])),
        );
        let results = |columns: &[Column]| {
            let line = |cell: &dyn Fn(&Column) -> String| {
                Vec::from_iter(columns.iter().map(cell)).join(",") + "\n"
            };
            let text = line(&|column| column.0.clone())
                + &String::from_iter((0..12).map(|row| line(&|column| column.1[row].to_string())));
            let mut results = read(&text, json!({})).ok()?.results;
            results.sort_by(|a, b| {
                a.strength.total_cmp(&b.strength).then(a.mix[Cement].total_cmp(&b.mix[Cement]))
            });
            Some((results, text))
        };
        let clean = results(&columns).unwrap().0;
        for &(header, value) in properties.choose_multiple(random, 2) {
            columns.push((
                header.to_owned(),
                Vec::from_iter((0..12).map(|row| value + f64::from(row % 2))),
            ));
        }
        if random.random_bool(0.3) {
            columns[*[1, 3, 4, 5].choose(random).unwrap()].0 =
                ["X7", "Komponente", "Silo 3"].choose(random).unwrap().to_string();
        }
        columns.shuffle(random);
        match results(&columns) {
            Some((found, text)) => {
                assert_eq!(found, clean, "{text}");
                read_as_they_are += 1;
            }
            None => asked += 1,
        }
    }
    assert!(read_as_they_are > 25 && asked > 25, "{read_as_they_are} {asked}");
}

#[test]
fn each_column_has_its_own_decimal_mark() {
    let usable =
        read("cement;water;PCE;gravel;sand;strength\n３２０;170;1,94;1.093;760;41.5", json!({}))
            .unwrap();
    let result = usable.results[0];
    assert_eq!(
        [result.mix[Cement], result.mix[CoarseAggregate], result.strength],
        [320.0, 1093.0, 41.5]
    );
}

/// An OpenDocument spreadsheet of one sheet.
fn ods(rows: &str) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let content = format!(
        r#"<office:document-content><office:body><office:spreadsheet><table:table table:name="A">{rows}</table:table></office:spreadsheet></office:body></office:document-content>"#
    );
    let parts = [
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ("content.xml", &content),
    ];
    for (name, text) in parts {
        let stored = zip::write::SimpleFileOptions::default()
            .compression_method(zip::CompressionMethod::Stored);
        archive.start_file(name, stored).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn an_ods_file_has_merged_cells_and_a_limit() {
    let text = |text: &str| {
        format!(
            r#"<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>"#
        )
    };
    let number = |value: f64, more: &str| {
        format!(r#"<table:table-cell office:value-type="float" office:value="{value}" {more}/>"#)
    };
    let row = |cells: &[String], more: &str| {
        format!("<table:table-row {more}>{}</table:table-row>", cells.concat())
    };
    let rows = [
        row(&["<table:table-cell/>".to_owned()], r#"table:number-rows-repeated="2""#),
        row(&["cement", "slag", "water", "strength"].map(text), ""),
        row(
            &[
                number(250.0, ""),
                number(90.0, r#"table:number-rows-spanned="2""#),
                number(170.0, ""),
                number(38.0, ""),
            ],
            "",
        ),
        row(
            &[
                number(280.0, ""),
                "<table:covered-table-cell/>".to_owned(),
                number(170.0, ""),
                number(43.0, ""),
            ],
            "",
        ),
    ]
    .concat();
    assert_eq!(
        read(ods(&rows), json!({})).unwrap().results[1].mix[mixwright::Ingredient::Slag],
        90.0
    );
    let vast = row(
        &[number(1.0, r#"table:number-columns-repeated="900""#)],
        r#"table:number-rows-repeated="90000""#,
    );
    assert_eq!(
        read(ods(&(rows + &vast)), json!({})).unwrap_err().kind(),
        mixwright::ErrorKind::TooLarge
    );
}

#[test]
fn an_ods_file_cannot_repeat_a_text_into_gigabytes() {
    // 900 × 1,000 cells of 1,000 bytes are 900 MB.
    for text in ["x".repeat(1000), r#"x<text:s text:c="999"/>"#.to_owned()] {
        let rows = format!(
            r#"<table:table-row table:number-rows-repeated="1000"><table:table-cell office:value-type="string" table:number-columns-repeated="900"><text:p>{text}</text:p></table:table-cell></table:table-row>"#
        );
        // No sheet has this name, so only a refusal before the loading can speak of the text.
        let error = read(ods(&rows), json!({ "sheet": "none" })).unwrap_err();
        assert_contains(error.message(), &["more bytes of text than the limit"]);
    }
}

#[test]
fn a_wide_table_with_long_headers_is_asked_about_by_number() {
    let header = String::from_iter((0..300).map(|index| format!(",kg {}{index}", "z".repeat(900))));
    let text = format!("cement,water,strength{header}\n320,170,40{}", ",5".repeat(300));
    let questions = reading(&text).questions;
    assert_eq!((questions.len(), questions[0].choices[0].value.as_str()), (300, "4=slag"));
}
