//! Any text as a spec: a design, a check and a study. A recipe must pass its own check.
#![no_main]

use mixwright::{Command, Document, Engine, ErrorKind, Request, Verdict};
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
    let engine = Engine::new(Document::default())?;
    let run = |command| engine.run(&Request::new(command, document.clone()));
    let answers = [Command::Study, Command::Check, Command::Design].map(run);
    for answer in answers.iter().flatten().filter(|answer| answer.cases() <= Some(8)) {
        for error in answer.formats().iter().filter_map(|&format| answer.render(format).err()) {
            assert!([ErrorKind::NoRecipe, ErrorKind::Invalid].contains(&error.kind()), "{error}");
        }
    }
    let [.., designed] = answers;
    let design = designed?.design().unwrap().clone();
    if design.status.is_success() {
        let lines = design.recipe.iter();
        let recipe = lines.map(|line| (line.id.clone(), json!(format!("{} kg/m3", line.kg))));
        document.set("recipe", Value::Object(recipe.collect()))?;
        assert_eq!(document.job().unwrap().check().unwrap().status, Verdict::Pass);
    }
    Ok(())
}
