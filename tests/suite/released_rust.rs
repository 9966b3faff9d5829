//! The Rust that version 0.1's manual, front page and example showed still compiles and runs.

use std::sync::Arc;
use std::time::Duration;

use mixwright::engine::Request;
use mixwright::{ErrorKind, Files, LabTable, Study, TableOptions, Training};

use crate::common::{FOUR_MATERIALS, Scratch, root};

mod example {
    include!("released/quote.rs");

    #[test]
    fn runs() {
        main().unwrap();
    }
}

#[test]
fn the_front_page() -> mixwright::Result<()> {
    use mixwright::{Document, Verdict};

    let spec = r#"concrete = { class = "C30/37", exposure = ["XC4"], consistency = "S3" }"#;
    let design = Document::parse(spec)?.job()?.design()?;
    assert_eq!(design.status, Verdict::Optimal);
    for line in &design.recipe {
        println!("{:<20} {:>8} kg", line.name, line.kg);
    }
    Ok(())
}

#[test]
fn the_page_on_integration() -> mixwright::Result<()> {
    let scratch = Scratch::new();
    let plant = scratch.write("plant.toml", FOUR_MATERIALS);
    let engine = mixwright::Engine::new(mixwright::Document::read(plant)?)?;
    let design = engine.design(r#"{ "concrete": { "class": "C25/30" } }"#)?;
    assert!(design.cost.is_some());

    let engine = engine.with_files(Files::within(scratch.path(""))?);
    let (engine, text) =
        (engine.with_time_limit(Duration::from_secs(60)), "concrete.class = 'M20'");
    let answer = engine.run(&Request::parse(None, text, &Files::default())?)?;
    assert!(answer.succeeded() && answer.to_json() == engine.run_text(None, text)?.to_json());
    let error = engine.run_text(None, "materials = '../other.toml'").err().unwrap();
    assert_eq!(error.kind(), ErrorKind::Forbidden);
    assert_eq!(error.location().file.as_deref(), Some("../other.toml"));

    let mut spec = mixwright::Spec::default();
    (spec.concrete.class, spec.solver.node_limit) = ("C25/30".parse().ok(), Some(1000));
    assert!(mixwright::Job::new(spec)?.cancelled_by(Arc::default()).design()?.cost.is_some());

    let (front, mut done) = (format!("{text}\nstudy.pareto = 2"), 0.0);
    let findings = Study::new(&mixwright::Document::parse(&front)?)?.run(&mut |_, share| {
        done += share;
        Ok(())
    })?;
    assert!(findings.succeeded && done == 1.0);

    let few = LabTable::read(root().join("examples/trial-batches.csv"), &TableOptions::default())?;
    assert!(mixwright::train(few.usable()?, &Training::default(), &|_| {}).is_err());
    Ok(())
}
