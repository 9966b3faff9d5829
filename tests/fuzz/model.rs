//! Any text as a model file: its card, and a design with it.
#![no_main]

use mixwright::{Document, Model, Report};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mixwright_fuzz::mutate(data, size, most, seed)
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = use_model(text);
});

fn use_model(text: &str) -> mixwright::Result<()> {
    let model = Model::from_json(text)?;
    assert_eq!(Model::from_json(&model.to_json()).unwrap().hash(), model.hash());
    Report::from(&model.card()).to_html();
    let spec = Document::parse("concrete.class = 'C20/25'\nsolver.node_limit = 100")?;
    Report::from(&spec.job_with(&model)?.design()?).to_html();
    Ok(())
}
