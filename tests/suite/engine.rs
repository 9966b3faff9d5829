//! The engine, the stream, price lists and bills of materials.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use mixwright::{Command, Document, Engine, ErrorKind, Format, Request, Verdict};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::common::{Scratch, assert_contains, assert_near, design, document, kg};

pub const PLANT: &str = r#"
name = "RMC-25"
currency = "EUR"
concrete = { class = "C25/30", consistency = "S3" }
[materials]
cement = { kind = "cement", code = "00101", density = 3100, price = 150 }
water = { kind = "water", density = 1000, price = 2 }
sand = { kind = "sand", code = "RM-3", density = 2650, price = 12 }
gravel = { kind = "coarse", code = "RM-4", density = 2650, price = 20 }
pce = { kind = "water_reducer", code = "RM-5", density = 1080, price = 1500, max_dose = 1.5, water_reduction = 30 }
"#;

#[test]
fn requests_go_over_the_base_from_many_threads() {
    let engine = Engine::new(document(PLANT, &[])).unwrap();
    (0..64).into_par_iter().for_each(|price| {
        let request =
            json!({ "concrete": { "slump": 70 }, "materials": { "sand": { "price": price } } });
        let expected =
            design(PLANT, &["concrete.slump=70", &format!("materials.sand.price={price}")]);
        assert_eq!(engine.design(&request.to_string()).unwrap().to_json(), expected.to_json());
    });
    let whole = engine.design(&PLANT.replace("pce =", "# ").replace("C25/30", "C20/25")).unwrap();
    assert_eq!((whole.status, kg(&whole, "pce")), (Verdict::Optimal, 0.0));
}

#[test]
fn a_cancelled_job_claims_no_proof() {
    let job =
        document("concrete.class = 'C25/30'\nsolver.gap = 1e-8\nmodel = 'ziolkowski-2019'", &[])
            .job()
            .unwrap();
    let nodes = job.design().unwrap().proof.unwrap().nodes;
    let cancelled = job.cancelled_by(std::sync::Arc::new(true.into())).design().unwrap();
    assert!(nodes <= 3 || matches!(cancelled.status, Verdict::Feasible | Verdict::Unknown));
    assert!(cancelled.proof.is_none_or(|proof| proof.nodes <= proof.covers.candidates as u64));
}

#[test]
fn a_study_tells_its_progress_and_stops_when_cancelled_or_late() {
    let engine = Engine::new(document(PLANT, &[])).unwrap();
    let sweep = |cases: u32| {
        let prices =
            format!("study.vary.'materials.sand.price' = {{ from = 1, to = {cases}, step = 1 }}");
        Request::new(Command::Study, document(&prices, &[]))
    };
    let (mut request, done) = (sweep(600), Arc::new(Mutex::new(0.0)));
    let sum = done.clone();
    request.progress = Some(Arc::new(move |share| *sum.lock().unwrap() += share));
    let answer = engine.run(&request).unwrap();
    assert_eq!((answer.cases(), *done.lock().unwrap()), (Some(600), 0.0));
    assert!(answer.succeeded() && answer.succeeded());
    assert_near(*done.lock().unwrap(), 1.0, 1e-9);

    let (mut request, cancel) = (sweep(1_000_000), Arc::new(AtomicBool::new(false)));
    request.cancel = Some(cancel.clone());
    request.progress = Some(Arc::new(move |_| cancel.store(true, Ordering::Relaxed)));
    let mut rows = Vec::new();
    let error = engine.run(&request).unwrap().write(Format::Csv, &mut rows).unwrap_err();
    assert_eq!((error.kind(), rows.lines().count()), (ErrorKind::Cancelled, 1 + 512));

    let hurried = engine.with_time_limit(Duration::from_millis(1));
    let answer = hurried.run(&sweep(1_000_000)).unwrap();
    assert_contains(&answer.to_json(), &["too_large", "over the limit of 0.001 s"]);
    assert!(!answer.succeeded());
}

#[test]
fn records_take_the_place_of_a_table() {
    let strengths = [41.5, 39.0, 42.5, 40.0, 44.0, 38.5];
    let rows = strengths.map(|mpa| format!("A,C25/30,320,175,760,1090,28,{mpa}\n")).concat();
    let table =
        json!({ "text": format!("mix,class,cement,water,sand,gravel,age,cube strength\n{rows}") });
    let records = |masses: Value| {
        let sample = |mpa| json!({ "mix": "A", "class": "C25/30", "masses": masses, "tests": [{ "age": 28, "specimens": [mpa] }] });
        json!({ "specimen": "cube", "samples": strengths.map(sample) })
    };
    let whole = records(json!({ "cement": 320, "water": 175, "sand": 760, "gravel": 1090 }));
    let engine = Engine::new(document(PLANT, &[])).unwrap();
    let ask = |request: Value| engine.answer(&request.to_string()).parse::<Value>().unwrap();
    for (command, figure) in [
        ("table", "/results"),
        ("calibrate", "/level"),
        ("evaluate", "/rmse"),
        ("control", "/mixes/0/std_dev"),
    ] {
        let of_table = ask(json!({ "command": command, "table": table }));
        let of_records = ask(json!({ "command": command, "records": whole }));
        assert!(of_table.pointer(figure).is_some_and(Value::is_number), "{of_table}");
        assert_eq!(of_records.pointer(figure), of_table.pointer(figure), "{of_records}");
    }
    for (request, fault) in [
        (json!({ "command": "table" }), "give a table, `records`"),
        (json!({ "command": "table", "records": whole, "table": table }), "take the place"),
        (
            json!({ "command": "table", "records": whole, "options": { "age": 7 } }),
            "take the place",
        ),
        (json!({ "command": "predict", "records": whole }), "needs a table"),
        (json!({ "command": "calibrate", "records": { "samples": [] } }), "no sample can be used"),
        (
            json!({ "command": "table", "records": records(json!({ "snad": 1 })) }),
            "records.samples[0].masses",
        ),
    ] {
        assert_contains(ask(request)["error"].as_str().unwrap(), &[fault]);
    }
}

#[test]
fn the_stream_answers_each_line_at_once_and_survives_bad_ones() {
    let scratch = Scratch::new();
    let mut child =
        scratch.command(&["stream"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut answers) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    let mut ask = |line: &[u8]| -> Value {
        input.write_all(&[line, b"\r\n"].concat()).unwrap();
        serde_json::from_str(&answers.next().unwrap().unwrap()).unwrap()
    };
    let typo = ask(br#"{"id": "q-1", "concrete": {"clas": "M20"}}"#);
    assert_eq!(
        (&typo["id"], &typo["status"], &typo["key"]),
        (&json!("q-1"), &json!("error"), &json!("concrete.clas"))
    );
    assert_eq!(ask(b"{\"id\": 2, \xff")["status"], "error");
    assert_eq!(ask(&vec![b'x'; 6 << 20])["kind"], "too_large");
    let good = ask(br#"{"id": {"order": 3}, "concrete": {"class": "C25/30"}}"#);
    assert_eq!(
        good,
        scratch.run(&["design", "C25/30", "--set", "id={order=3}", "--format", "json"]).json()
    );
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_key_of_countless_quoted_parts_is_refused() {
    let key = r#""a""#.repeat(200_000);
    let request = json!({ "command": "study", "study": { "vary": { key: [1] } } });
    let answer = Engine::new(document(PLANT, &[])).unwrap().answer(&request.to_string());
    assert!(answer.contains("this is no key of a spec"));
}

fn priced(list: &str) -> mixwright::Result<mixwright::Design> {
    let scratch = Scratch::new();
    scratch.write("prices.csv", list);
    Document::read(scratch.write("spec.toml", format!("prices = 'prices.csv'\n{PLANT}")))?
        .job()?
        .design()
}

#[test]
fn a_price_that_is_set_afterwards_is_in_the_specs_own_unit() {
    let scratch = Scratch::new();
    scratch.write("prices.csv", "code,price,unit\n00101,0.15,kg");
    let mut document =
        Document::read(scratch.write("spec.toml", format!("prices = 'prices.csv'\n{PLANT}")))
            .unwrap();
    document.set("materials.cement.price", 160.into()).unwrap();
    let cement = document.job().unwrap().design().unwrap().recipe.remove(0);
    assert_near(cement.cost, 0.16 * cement.kg, 1e-9);
    assert_eq!((cement.quantity, cement.unit.as_str()), (cement.kg, "kg"));
    let served = Engine::new(document).unwrap().design("{}").unwrap().recipe.remove(0);
    assert_near(served.cost, 0.16 * served.kg, 1e-9);
}

#[test]
fn price_lists_are_read_by_item_code() {
    let expected =
        design(PLANT, &["materials.cement.price=162.5", "materials.pce.price=1250"]).cost.unwrap();
    let lists = [
        "code,price\n00101,162.5\nRM-3,12\nRM-4,20\nRM-5,\"1,250.00\"\nother,x",
        "Prices 2027\n\nInternal Reference;Name;Sales Price;Cost;Unit of Measure\n00101;Cement;1;162,50 €;t\nrm-3;;1;0,012;kg\nRM-4;;1;20;t\nRM-5;;1;1,35;L",
        "Item Code\tPrice List\tRate\tUOM\tCurrency\n00101\tBuying\t162.5\tTonne\tEUR\nRM-5\tBuying\t1.25\tKg\tEUR",
    ];
    lists
        .into_iter()
        .for_each(|list| assert_near(priced(list).unwrap().cost.unwrap(), expected, 1e-6));
    assert_contains(
        &priced(lists[2]).unwrap().warnings.concat(),
        &["no price for sand (RM-3), gravel (RM-4)"],
    );
    let faults = [
        (
            "code,price\n00101,150\n00101,160",
            "prices.csv:3: 00101: this code has another price on line 2",
        ),
        ("code,price\n00101,0", "prices.csv:2: 00101: expected a price above zero"),
        ("code,price,unit\n00101,5,bag", "unknown unit `bag`"),
        ("code,price,currency\n00101,5,USD", "the price is in USD"),
        ("code,price\n101,150", "no material has a `code`"),
        ("thing,amount\n00101,150", "expected a column `code`"),
    ];
    faults.into_iter().for_each(|(list, message)| {
        assert_contains(&priced(list).unwrap_err().to_string(), &[message])
    });
}

#[test]
fn bills_follow_the_stock_unit_and_keep_a_small_dose() {
    let scratch = Scratch::new();
    scratch
        .write("spec.toml", format!("{PLANT}[study.vary]\nclass = ['C20/25', 'C60/75', 'C30/37']"));
    let bill = |command: &str, format: &str| -> Vec<Vec<String>> {
        let text = scratch.run(&[command, "spec.toml", "--format", format]).out;
        csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
    };
    let (dose, number) =
        (kg(&design(PLANT, &[]), "pce"), |cell: &String| cell.parse::<f64>().unwrap());
    let plain = bill("design", "bom");
    assert_eq!(
        (plain[0][0].as_str(), plain[0][1].as_str(), plain[4][4].as_str()),
        ("RMC-25", "00101", "t")
    );
    assert_near(number(&plain[4][3]), dose / 1000.0, 1e-12);
    for (format, quantity, unit, decimals) in
        [("odoo", 5, "kg", 100.0), ("erpnext", 3, "Kg", 1000.0)]
    {
        let rows = bill("design", format);
        let imported = (number(&rows[4][quantity]) * decimals).round() / decimals;
        assert_near(imported / number(&rows[0][1]), dose, 0.001 * dose);
        assert_eq!((rows[4][0].as_str(), rows[4][quantity + 1].as_str()), ("", unit));
        let products = bill("study", format)
            .into_iter()
            .map(|row| row[0].clone())
            .filter(|product| !product.is_empty());
        assert_eq!(products.collect::<Vec<_>>(), ["C20/25", "C30/37"]);
    }
}
