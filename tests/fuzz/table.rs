//! Any bytes as a laboratory table. A model fitted to it must load again, and any table without
//! questions is judged or refused.
#![no_main]

use mixwright::control::ControlOptions;
use mixwright::{
    Document, LabTable, Model, Report, TableFile, TableOptions, TableSource, Training,
};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mixwright_fuzz::mutate(data, size, most, seed)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = use_table(bytes);
    use_register(bytes);
});

fn use_table(bytes: &[u8]) -> mixwright::Result<()> {
    let (table, model) =
        (LabTable::from_bytes("table", bytes, &TableOptions::default())?, Model::builtin());
    Report::of_columns("table", &table.columns(), &table.notes()).to_text();
    assert_eq!(model.predict_table(&table)?.len(), table.rows().len());
    model.write_predictions(&table, &mut std::io::sink()).unwrap();
    Report::from(&model.evaluate(table.usable()?)).to_text();
    let calibrated = model.calibrate(table.usable()?, &Training::default())?;
    Report::from(&calibrated).to_html();
    Model::from_json(&calibrated.model.to_json()).unwrap();
    Ok(())
}

/// The part after a form feed, if there is one, is the recipes, and the sample plant names the materials.
fn use_register(bytes: &[u8]) {
    let file = |bytes: &[u8]| TableFile::Bytes { name: "table".to_owned(), bytes: bytes.to_vec() };
    let mut parts = bytes.splitn(2, |&byte| byte == b'\x0c').map(file);
    let mut source = TableSource::new(parts.next().unwrap());
    source.recipes = parts.next();
    source.plant = source.recipes.as_ref().map(|_| Document::parse("").unwrap());
    if let Ok(reading) = source.reading() {
        Report::from(&reading).to_text();
        let mut asked = reading.questions.iter().flat_map(|question| &question.columns);
        assert!(asked.all(|column| (1..=reading.columns.len()).contains(column)));
    }
    if let Ok(control) = source.control(&ControlOptions::default()) {
        assert_eq!(control.conforms, control.mixes.iter().all(|mix| mix.conforms != Some(false)));
        Report::from(&control).to_html();
    }
}
