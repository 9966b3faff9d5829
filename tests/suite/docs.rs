//! The README, the manual and the shipped specs stay true.

use std::fs;

use mixwright::{Document, Verdict};

use crate::circles::Files;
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
        .filter(|command| {
            command.starts_with(char::is_lowercase)
                && !command.starts_with("finds")
                && !command.starts_with("serve")
        })
        .collect()
}

/// What each command of a page prints, when they are run in order in one folder. That has the page's
/// own files: the blocks with a name after their language.
fn outputs_of(page: &str) -> Vec<String> {
    let scratch = Scratch::new();
    let text = fs::read_to_string(root().join(page)).unwrap();
    for block in text.split("```").skip(1).step_by(2) {
        let (fence, content) = block.split_once('\n').unwrap();
        if let Some((_, name)) = fence.split_once(' ') {
            scratch.write(name, content);
        }
    }
    let mut outputs = Vec::new();
    for command in commands(page) {
        let in_repository =
            |word: &&str| word.starts_with("specs/") || word.starts_with("examples/");
        let arguments = words(&command).into_iter().map(|word| {
            Some(word).filter(in_repository).map_or(word.into(), |path| root().join(path))
        });
        let run = finish(scratch.command(&[]).args(arguments));
        // The example register holds a mix that does not conform.
        assert!(
            run.code == 0 || run.code == 1 && command.starts_with("control"),
            "{command}: {}",
            run.err
        );
        outputs.push(run.out);
    }
    outputs
}

#[test]
fn the_guides_commands_run() {
    assert!(outputs_of("docs/guide.md").len() >= 8);
}

#[test]
fn the_books_commands_run_and_list_what_its_page_says_is_due() {
    let outputs = outputs_of("docs/book.md");
    assert!(outputs.len() >= 15);
    assert!(outputs[2].contains("2026-03-10  5003"), "{}", outputs[2]);
}

#[test]
fn the_commands_of_the_other_pages_run() {
    for page in ["calibrating", "erp", "results", "standards", "studies", "tables", "trials"] {
        assert!(outputs_of(&format!("docs/{page}.md")).len() >= 2, "{page}");
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let pages = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "")
    };
    for page in pages.chain(["README.md", "CHANGELOG.md"].map(|name| root().join(name))) {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(target.exists(), "{page:?}: {link}");
            if !heading.is_empty() {
                let theirs = fs::read_to_string(target).unwrap();
                let mut headings = theirs.lines().filter(|line| line.starts_with('#'));
                assert!(headings.any(|line| anchor(line) == heading), "{page:?}: {link}");
            }
        }
    }
}

#[test]
fn the_readmes_commands_run_and_its_output_is_real() {
    let outputs = outputs_of("README.md");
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
            && !["StudySpec", "RiskSpec", "OrderBookSpec", "CatalogueSpec", "RecycledSpec"]
                .contains(&name.as_str())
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

fn sources(path: &std::path::Path) -> Vec<String> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(
            fs::read_to_string(path.with_extension("rs"))
                .ok()
                .filter(|_| !path.ends_with("tests.rs")),
        ),
    }
}

#[test]
fn each_module_uses_only_those_above_it_on_the_architecture_page() {
    let page = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let table = page.split("| In `src/` |").nth(1).unwrap().split("\n\n").next().unwrap();
    let layers = table
        .lines()
        .skip(2)
        .map(|row| Vec::from_iter(row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2)));
    let (mut allowed, mut uses) = (Vec::new(), 0);
    for layer in layers {
        allowed.extend(layer.clone());
        for module in layer.into_iter().filter(|module| !["bindings", "bin"].contains(module)) {
            for text in sources(&root().join("src").join(module)) {
                for path in text
                    .lines()
                    .filter(|line| !line.contains("///"))
                    .flat_map(|line| line.split("crate::").skip(1))
                {
                    let used = path.split(|c: char| !c.is_alphanumeric()).next().unwrap();
                    assert!(allowed.contains(&used), "{module} uses crate::{path}");
                    uses += 1;
                }
            }
        }
    }
    assert!(uses > 200);
    let knows_concrete = |module: &str| {
        sources(&root().join("src").join(module)).concat().contains("crate::concrete")
    };
    assert!(knows_concrete("model") && !knows_concrete("solver") && !knows_concrete("network"));
}

#[test]
fn no_files_use_each_other_in_a_circle() {
    let crates = ["src", "src/bin/mixwright"].map(|folder| Files::read(&root().join(folder)));
    let circles = Vec::from_iter(crates.iter().flat_map(Files::circles));
    assert_eq!(circles, Vec::<Vec<String>>::new());
}
