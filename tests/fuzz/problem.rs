//! Any text as a problem. An answer must keep its bounds, and lie above the proven one.
#![no_main]

use mixwright::solver::{Problem, Settings, solve};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mixwright_fuzz::mutate(data, size, most, seed)
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(problem) = Problem::from_json(text) else { return };
    let mut settings = Settings::default();
    settings.node_limit = 200;
    let Ok(outcome) = solve(&problem, &settings) else { return };
    for (value, variable) in outcome.x.iter().flatten().zip(&problem.variables) {
        assert!((variable.min - 1e-6..=variable.max + 1e-6).contains(value));
    }
    assert!(outcome.objective.is_none() || outcome.bound <= outcome.objective);
});
