//! The command line: exit codes, formats and files.

use std::process::Stdio;

use crate::common::{FOUR_MATERIALS, Scratch, assert_contains, finish};

#[test]
fn the_json_has_the_documented_keys() {
    let design = Scratch::new()
        .run(&[
            "design",
            "C30/37",
            "--exposure",
            "XC4,XF1",
            "--volume",
            "2",
            "--set",
            "id=17",
            "--format",
            "json",
        ])
        .json();
    let pointers = "/format /engine /id /model/name /model/hash /status /cost /co2 /air /yield /conflict /remedies /batch/0/id /batch/0/kg \
        /recipe/0/id /recipe/0/kind /recipe/0/name /recipe/0/code /recipe/0/kg /recipe/0/litres /recipe/0/cost /recipe/0/co2 /recipe/0/water_demand \
        /strength/characteristic /strength/required /strength/predicted /strength/specimen /proof/optimum /proof/bound /proof/gap \
        /limits/0/name /limits/0/source /limits/0/value /limits/0/min /limits/0/max /limits/0/met /limits/0/binding /limits/0/price";
    pointers
        .split_whitespace()
        .for_each(|pointer| assert!(design.pointer(pointer).is_some(), "{pointer}"));
    assert_eq!(
        (design["format"].as_str(), design["id"].as_i64()),
        (Some("mixwright-design/1"), Some(17))
    );
    assert!(design["proof"]["gap"].as_f64().unwrap() <= 1e-4);
}

#[test]
fn no_recipe_exits_1_and_still_prints_json() {
    let run = Scratch::new().run(&["design", "C60/75", "--format", "json"]);
    assert_eq!((run.code, run.json()["status"].as_str()), (1, Some("infeasible")));
    assert_contains(&run.err, &["cast the trial recipe"]);
}

#[test]
fn the_2019_network_says_how_it_fares() {
    assert_contains(
        &Scratch::new().run(&["design", "C20/25", "--model", "ziolkowski-2019"]).out,
        &["WARNING", "errs by 95 MPa"],
    );
}

#[test]
fn users_text_stays_text() {
    let scratch = Scratch::new();
    let hostile = [
        "--set",
        "name=<script>alert(1)</script>",
        "--set",
        "materials.sand.name=\"=1+1<b>\\u001b[2J\"",
    ];
    let [html, csv, table] = ["html", "csv", "table"].map(|format| {
        scratch.run(&[&["design", "C25/30", "--format", format], &hostile[..]].concat()).out
    });
    assert!(
        !html.contains("<script")
            && !html.contains("<b>")
            && html.contains("&lt;script&gt;")
            && html.contains("<svg")
    );
    assert!(csv.contains(",'=1+1<b>") && !table.contains('\u{1b}'));
}

#[test]
fn an_input_is_never_written_over_and_a_failure_leaves_the_old_result() {
    let scratch = Scratch::new();
    assert_eq!(scratch.run(&["init", "spec.toml"]).code, 0);
    let spec = scratch.read("spec.toml");
    for arguments in [
        &["design", "spec.toml", "-o", "./spec.toml"][..],
        &["design", "spec.toml", "--emit-problem", "spec.toml"],
        &["init", "spec.toml"],
    ] {
        assert_eq!((scratch.run(arguments).code, scratch.read("spec.toml")), (2, spec.clone()));
    }
    assert_eq!(scratch.run(&["design", "spec.toml", "-o", "out.json"]).code, 0);
    let result = scratch.read("out.json");
    assert!(result.starts_with('{'));
    assert_eq!(scratch.run(&["solve", "missing.jsonl", "-o", "out.json"]).code, 2);
    assert_eq!(
        (scratch.read("out.json"), std::fs::read_dir(scratch.path("")).unwrap().count()),
        (result, 2)
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error_and_a_closed_pipe_is_not() {
    let scratch = Scratch::new();
    assert_eq!(scratch.run(&["design", "C25/30", "-o", "/dev/full"]).code, 2);
    for (class, code) in [("C25/30", 0), ("C60/75", 1)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = finish(scratch.command(&["design", class]).stdout(writer).stderr(Stdio::piped()));
        assert_eq!((run.code, run.err.as_str()), (code, ""));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn less_obvious_inputs_and_read_only_files_are_spared_too() {
    let scratch = Scratch::new();
    let spec = scratch.write("spec.toml", "concrete.class = 'C25/30'");
    let redirected = std::fs::File::open(&spec).unwrap();
    assert_contains(
        &finish(scratch.command(&["design", "-", "-o", "spec.toml"]).stdin(redirected)).err,
        &["also uses"],
    );

    scratch.write("other.toml", FOUR_MATERIALS);
    scratch.write(
        "study.toml",
        "concrete.class = 'C20/25'\nstudy.scenarios.b.materials = 'other.toml'",
    );
    assert_contains(&scratch.run(&["study", "study.toml", "-o", "other.toml"]).err, &["also uses"]);

    let request =
        std::fs::File::open(scratch.write("request", r#"{"materials": "other.toml"}"#)).unwrap();
    assert_contains(
        &finish(scratch.command(&["stream", "-o", "other.toml"]).stdin(request)).err,
        &["also uses"],
    );
    assert_eq!(scratch.read("other.toml"), FOUR_MATERIALS);

    scratch.write("mixes.csv", "cement,water\n300,180");
    let request = scratch.write("request", r#"{"command": "table", "table": "mixes.csv"}"#);
    let mut stream = scratch.command(&["stream", "--format", "json", "-o", "mixes.csv"]);
    assert_contains(
        &finish(stream.stdin(std::fs::File::open(request).unwrap())).err,
        &["also uses"],
    );

    let log =
        std::fs::File::options().append(true).open(scratch.write("log", "earlier\n")).unwrap();
    finish(scratch.command(&["design", "C25/30", "-o", "/dev/stdout"]).stdout(log));
    assert_contains(&scratch.read("log"), &["earlier Concrete mix"]);

    std::fs::set_permissions(&spec, std::os::unix::fs::PermissionsExt::from_mode(0o444)).unwrap();
    assert_contains(&scratch.run(&["design", "C25/30", "-o", "spec.toml"]).err, &["read-only"]);
}

#[test]
fn solve_answers_each_line_in_order_on_any_thread_count() {
    let scratch = Scratch::new();
    let design = scratch
        .run(&["design", "C25/30", "--emit-problem", "problems.jsonl", "--format", "json"])
        .json();
    scratch
        .write("all.jsonl", format!("{0}\n{{\"format\": 1\n{0}", scratch.read("problems.jsonl")));
    let [one, four] = ["1", "4"].map(|threads| {
        let run = scratch.run(&["solve", "all.jsonl", "--threads", threads]);
        assert_eq!(run.code, 2);
        // Six candidates, an empty line, and the broken one.
        assert_contains(&run.err, &["all.jsonl:8: "]);
        let mut answers = run.json_lines();
        answers
            .iter_mut()
            .for_each(|answer| drop(answer.as_object_mut().unwrap().remove("seconds")));
        answers
    });
    assert_eq!((one.len(), &one[6]["status"], &one), (13, &"error".into(), &four));
    let least =
        one.iter().filter_map(|each| each["objective"].as_f64()).fold(f64::INFINITY, f64::min);
    assert!((least - design["proof"]["optimum"].as_f64().unwrap()).abs() < 2e-4 * least);
}

#[test]
fn schemas_and_completions_are_printed() {
    let scratch = Scratch::new();
    for (of, key) in [("spec", "concrete"), ("design", "recipe"), ("problem", "networks")] {
        assert!(scratch.run(&["schema", of]).json()["properties"][key].is_object());
    }
    assert_contains(&scratch.run(&["completions", "bash"]).out, &["--emit-problem"]);
}
