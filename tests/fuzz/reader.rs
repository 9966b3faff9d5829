//! Any bytes as a laboratory table, with nothing fitted or laid out, which is many times quicker.
#![no_main]

use mixwright::TableOptions;
use mixwright::lab::{LabTables, MaterialTest};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mixwright_fuzz::mutate(data, size, most, seed)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = MaterialTest::all_in("table", bytes);
    // A form feed starts another file.
    let files = Vec::from_iter(bytes.split(|&byte| byte == b'\x0c').map(|file| ("table", file)));
    let table = LabTables::from_bytes(&files, &TableOptions::default());
    let Ok(usable) = table.and_then(|table| table.usable()) else { return };
    assert_eq!(usable.results.len(), usable.details.len());
    assert!(usable.results.iter().all(|result| result.strength > 0.0 && result.age > 0.0));
    assert!(usable.details.iter().all(|detail| detail.mix < usable.mixes.len()));
});
