//! Any bytes as a laboratory table. A model fitted to it must load again.
#![no_main]

use mixwright::{LabTable, Model, Report, TableOptions, Training};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mixwright_fuzz::mutate(data, size, most, seed)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = use_table(bytes);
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
