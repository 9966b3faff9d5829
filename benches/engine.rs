//! The library's main calls, by criterion. `cargo bench` runs them.

use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::Criterion;
use mixwright::solver::Settings;
use mixwright::{Document, LabTable, Model, Study, TableOptions, Training, Verdict};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::json;

/// The spec to time: `MIXWRIGHT_BENCH_SPEC`, or the shipped slab.
fn slab() -> Document {
    let shipped = concat!(env!("CARGO_MANIFEST_DIR"), "/specs/yard-slab.toml");
    Document::read(std::env::var("MIXWRIGHT_BENCH_SPEC").unwrap_or(shipped.to_owned())).unwrap()
}

fn with(mut document: Document, assignments: &[&str]) -> Document {
    assignments.iter().for_each(|assignment| document.assign(assignment, "bench").unwrap());
    document
}

/// The slab's plant grown to 20 materials, of which 11 are aggregates for four bins.
fn large_plant() -> Document {
    let mut document = with(slab(), &["limits.bins.max=4"]);
    let sizes = [
        [0.0, 1.0],
        [0.0, 4.0],
        [0.0, 2.0],
        [2.0, 5.0],
        [4.0, 8.0],
        [5.0, 11.0],
        [4.0, 16.0],
        [11.0, 16.0],
    ];
    for (index, size) in sizes.into_iter().enumerate() {
        let (kind, price) = if size[0] == 0.0 { ("sand", 10.5) } else { ("coarse", 17.0) };
        let aggregate = json!({ "kind": kind, "size": size, "density": 2660, "price": price + 0.4 * index as f64, "least": 80 });
        document.set(&format!("materials.extra_{index}"), aggregate).unwrap();
    }
    document
        .set(
            "materials.filler",
            json!({ "kind": "filler", "density": 2700, "price": 35, "least": 20 }),
        )
        .unwrap();
    document
}

fn designs(criterion: &mut Criterion) {
    let cases = [
        ("design/brief", with(slab(), &["brief=true"])),
        ("design/with reasons", slab()),
        ("design/20 materials, brief", with(large_plant(), &["brief=true"])),
        ("design/20 materials, with reasons", large_plant()),
        ("design/refusal with remedies", with(slab(), &["concrete.class=C50/60"])),
    ];
    for (name, document) in cases {
        criterion.bench_function(name, |bencher| {
            bencher.iter(|| black_box(&document).job().unwrap().design().unwrap())
        });
    }
    let engine = mixwright::Engine::new(slab()).unwrap();
    criterion.bench_function("engine/brief request to JSON", |bencher| {
        bencher.iter(|| engine.answer(black_box(r#"{ "brief": true }"#)))
    });
    let problem = with(slab(), &["concrete.exposure=[]"]).job().unwrap().problems().remove(0);
    criterion.bench_function("solve/one cement", |bencher| {
        bencher.iter(|| mixwright::solver::solve(black_box(&problem), &Settings::default()))
    });
}

fn other_commands(criterion: &mut Criterion) {
    let recipe = "recipe={cem_i=335,ash=60,water=168,sand=735,gravel_16=1040,pce=4.5}";
    let checked = with(slab(), &[recipe]);
    criterion.bench_function("check", |bencher| {
        bencher.iter(|| black_box(&checked).job().unwrap().check().unwrap())
    });
    let measured = with(slab(), &[recipe, "measured.slump=90"]);
    criterion.bench_function("adjust", |bencher| {
        bencher.iter(|| black_box(&measured).job().unwrap().adjust().unwrap())
    });
    let (engine, register) = (
        mixwright::Engine::new(slab()).unwrap(),
        concat!(env!("CARGO_MANIFEST_DIR"), "/examples/register.csv"),
    );
    let control = serde_json::json!({ "command": "control", "table": register }).to_string();
    for (name, request) in [("trials", r#"{ "command": "trials" }"#), ("control", &control)] {
        criterion.bench_function(name, |bencher| {
            bencher.iter(|| engine.run_text(None, request).unwrap())
        });
    }
    let prices = "study.vary={'materials.ash.price'={from=0.1,to=100,step=0.1}}";
    let sweep = Study::new(&with(slab(), &[prices])).unwrap();
    let yeh = concat!(env!("CARGO_MANIFEST_DIR"), "/src/model/data/yeh.csv");
    let table = || LabTable::read(yeh, &TableOptions::default()).unwrap();
    let (model, training) = (Model::builtin(), Training::default());
    let mut group = criterion.benchmark_group("a thousand");
    group.sample_size(10);
    group.bench_function("study", |bencher| bencher.iter(|| sweep.collect()));
    group.bench_function("predict", |bencher| {
        bencher.iter(|| model.predict_table(&table()).unwrap())
    });
    group.bench_function("evaluate", |bencher| {
        bencher.iter(|| model.evaluate(table().usable().unwrap()))
    });
    group.bench_function("calibrate", |bencher| {
        bencher.iter(|| model.calibrate(table().usable().unwrap(), &training).unwrap())
    });
    group.bench_function("train", |bencher| {
        bencher.iter(|| mixwright::train(table().usable().unwrap(), &training, &|_| {}).unwrap())
    });
}

/// The tail of the times of varied designs, which criterion's averages would hide.
fn percentiles() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let classes = ["C12/15", "C16/20", "C20/25", "C25/30", "C30/37", "C35/45", "C40/50"];
    let (mut times, mut proven): (Vec<Duration>, usize) = (Vec::new(), 0);
    for _ in 0..1000 {
        let mut spec = slab().spec().unwrap();
        spec.concrete.class = classes.choose(&mut random).unwrap().parse().ok();
        spec.concrete.consistency =
            ["S1", "S2", "S3", "S4"].choose(&mut random).unwrap().parse().ok();
        spec.concrete.exposure =
            vec![(*["X0", "XC1", "XC2", "XC4", "XD3"].choose(&mut random).unwrap()).to_owned()];
        for material in spec.materials.iter_mut().flat_map(|materials| materials.values_mut()) {
            material.price = material.price.map(|price| price * random.random_range(0.6..1.6));
        }
        let start = Instant::now();
        let status = mixwright::Job::new(spec).unwrap().design().unwrap().status;
        times.push(start.elapsed());
        proven += usize::from(matches!(status, Verdict::Optimal | Verdict::Infeasible));
    }
    times.sort();
    println!(
        "1000 varied designs with reasons: median {:.2?}, 99th percentile {:.2?}, {proven} proven",
        times[500], times[990]
    );
}

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    designs(&mut criterion);
    other_commands(&mut criterion);
    percentiles();
}
