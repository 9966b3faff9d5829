//! The README and the shipped specs stay true.

use std::fs;

use mixwright::{Document, Verdict};

use crate::common::{Scratch, finish, recheck, root};

/// Splits a command line at spaces outside double quotes.
pub fn words(line: &str) -> Vec<&str> {
    line.split('"')
        .enumerate()
        .flat_map(
            |(index, part)| {
                if index % 2 == 0 { part.split_whitespace().collect() } else { vec![part] }
            },
        )
        .collect()
}

/// The arguments of each command of ours in a page.
pub fn commands(page: &str) -> Vec<String> {
    let text = fs::read_to_string(root().join(page)).unwrap().replace("\\\n", "");
    let lines = text.lines().filter_map(|line| {
        line.strip_prefix("cargo run --release -- ").or(line.strip_prefix("mixwright "))
    });
    let commands = lines.map(|line| line.split(" #").next().unwrap().to_owned());
    commands
        .filter(|command| command.starts_with(char::is_lowercase) && !command.starts_with("finds"))
        .collect()
}

#[test]
fn the_readmes_commands_run_and_its_output_is_real() {
    let scratch = Scratch::new();
    let mut outputs = Vec::new();
    for command in commands("README.md") {
        let in_repository =
            |word: &&str| word.starts_with("specs/") || word.starts_with("examples/");
        let arguments = words(&command).into_iter().map(|word| {
            Some(word).filter(in_repository).map_or(word.into(), |path| root().join(path))
        });
        let run = finish(scratch.command(&[]).args(arguments));
        assert_eq!(run.code, 0, "{command}: {}", run.err);
        outputs.push(run.out);
    }
    assert!(outputs.len() >= 4);
    let readme = fs::read_to_string(root().join("README.md")).unwrap();
    let shown = readme.split("```text\n").nth(1).unwrap().split("```").next().unwrap();
    assert!(outputs[0].starts_with(shown), "the README should show:\n{}", outputs[0]);
}

#[test]
fn every_shipped_spec_is_proven_passes_check_and_is_not_rich() {
    let paths = fs::read_dir(root().join("specs")).unwrap().map(|entry| entry.unwrap().path());
    let specs: Vec<_> =
        paths.filter(|path| path.is_file() && !path.ends_with("sample-plant.toml")).collect();
    assert!(specs.len() >= 9);
    for path in specs {
        let document = Document::read(&path).unwrap();
        let design = document.job().unwrap().design().unwrap();
        assert_eq!(
            (design.status, &design.warnings),
            (Verdict::Optimal, &Vec::new()),
            "{path:?}: {}",
            design.shortfall()
        );
        assert_eq!(recheck(&document, &design).status, Verdict::Pass, "{path:?}");
    }
}

#[test]
fn the_spec_reference_names_every_key_and_limit() {
    let reference = fs::read_to_string(root().join("docs/spec.md")).unwrap();
    let schema = Scratch::new().run(&["schema"]).json();
    let tables = schema["$defs"].as_object().unwrap().iter().filter(|(name, _)| {
        name.ends_with("Spec")
            && !["StudySpec", "RiskSpec", "OrderBookSpec"].contains(&name.as_str())
    });
    let keys = tables
        .map(|(_, table)| table)
        .chain([&schema])
        .flat_map(|table| table["properties"].as_object().unwrap().keys().cloned());
    let error = Document::parse("concrete.class = 'M20'\nlimits.zzz = {}")
        .unwrap()
        .job()
        .unwrap_err()
        .to_string();
    for key in keys.chain(error.split("one of ").nth(1).unwrap().split(", ").map(str::to_owned)) {
        assert!(
            ["`", ".", "["].iter().any(|before| reference.contains(&format!("{before}{key}"))),
            "{key}"
        );
    }
}
