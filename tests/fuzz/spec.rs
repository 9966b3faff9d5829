//! Any text as a spec: a design, a check and a study. A recipe must pass its own check.
#![no_main]

use mixwright::erp::{Bill, Layout};
use mixwright::study::RowFormat;
use mixwright::{Design, Document, Report, Study, Verdict};
use serde_json::{Value, json};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mixwright_fuzz::mutate(data, size, most, seed)
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = use_spec(text);
});

fn use_spec(text: &str) -> mixwright::Result<()> {
    let mut document = Document::parse(text)?;
    document.set("solver", json!({ "node_limit": 300 }))?;
    if let Some(study) = Study::new(&document).ok().filter(|study| study.cases() <= 8) {
        study.write(RowFormat::Json, &mut std::io::sink(), &mut |_| Ok(())).unwrap();
    }
    let job = document.job()?;
    job.check().iter().for_each(show);
    let design = job.design()?;
    show(&design);
    if design.status.is_success() {
        let lines = design.recipe.iter();
        let recipe = lines.map(|line| (line.id.clone(), json!(format!("{} kg/m3", line.kg))));
        document.set("recipe", Value::Object(recipe.collect()))?;
        assert_eq!(document.job().unwrap().check().unwrap().status, Verdict::Pass);
    }
    Ok(())
}

fn show(design: &Design) {
    let report = Report::from(design);
    let bill = Bill::new("product", design).to_csv(Layout::Odoo);
    std::hint::black_box((report.to_text(), report.to_html(), design.to_json(), bill));
}
