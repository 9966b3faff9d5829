//! Reading specs: the same result from every spelling, and errors that name the place.

use mixwright::{Document, ErrorKind};

use crate::common::{Scratch, assert_contains, design, optimum};

const SPEC: &str = r#"[concrete]
class = "C20/25"
consistency = "S2"
[limits]
cement = { max = 400 }
[materials.cement]
kind = "cement"
density = 3100
price = 150
[materials.water]
kind = "water"
density = 1000
price = 2
[materials.sand]
kind = "sand"
density = 2650
price = 12
passing = { "0.25" = 12, "1" = 60, "4" = 97 }
[materials.gravel]
kind = "coarse"
density = 2650
price = 20
"#;

#[test]
fn bad_input_exits_2_with_its_file_line_key_and_cause() {
    let faults = [
        (
            "consistency",
            "consistancy",
            "spec.toml:3: concrete.consistancy: unknown key `consistancy`; did you mean `consistency`?",
        ),
        (
            "price = 150",
            "price = nan",
            "spec.toml:9: materials.cement.price: expected a finite number",
        ),
        ("price = 150", "price = -1", "spec.toml:9: materials.cement.price: expected 0 to"),
        (
            "price = 150",
            "price = 'dear'",
            "spec.toml:9: materials.cement.price: expected a number, found `dear`",
        ),
        ("price = 150", "price = 150,5", "spec.toml:9: not valid TOML"),
        ("price = 150", "", "spec.toml:6: materials.cement.price: this key is missing"),
        (
            "3100",
            "1440",
            "spec.toml:8: materials.cement.density: expected a particle density of 2600 to 3400 kg/m³ for cement, found 1440, which looks like a bulk density",
        ),
        ("\"1\" = 60", "\"1\" = 6", "spec.toml:18: materials.sand.passing.1: the grading falls"),
        (
            "12, \"1\" = 60, \"4\" = 97",
            "0.12, \"1\" = 0.6, \"4\" = 0.97",
            "spec.toml:18: materials.sand.passing: expected % passing",
        ),
        ("C20/25", "C30/35", "spec.toml:2: concrete.class: `C30/35` is no class of EN 206"),
        (
            "max = 400",
            "min = 410, max = 400",
            "spec.toml:5: limits.cement.min: expected at most `max` (400), found 410",
        ),
        (
            "cement = {",
            "cemnet = {",
            "spec.toml:5: limits.cemnet: unknown key `cemnet`; did you mean `cement`?",
        ),
        (
            "price = 20",
            "price = 20\nmin = 9\nmax = 8",
            "spec.toml:23: materials.gravel.min: expected at most `max`",
        ),
        (
            "price = 20",
            "price = 20\nmax_dose = 1",
            "spec.toml:23: materials.gravel.max_dose: this key does not apply",
        ),
        (
            "\"S2\"",
            "\"S2\"\nexposure = ['XC9']",
            "spec.toml:4: concrete.exposure: `XC9` is no exposure class",
        ),
        (
            "\"S2\"",
            "\"S2\"\nslump = 80",
            "spec.toml:4: concrete.slump: give `consistency` or `slump`",
        ),
        ("consistency = \"S2\"", "slump = 4", "spec.toml:3: concrete.slump: a bare slump is in mm"),
        (
            "kind = \"water\"",
            "kind = \"watr\"",
            "spec.toml:11: materials.water.kind: unknown kind `watr`; did you mean `water`?",
        ),
        (
            "[concrete]",
            "model = 'bolomy'\n[concrete]",
            "spec.toml:1: model: unknown model `bolomy`; did you mean `bolomey`?",
        ),
    ];
    let scratch = Scratch::new();
    for (sound, faulty, message) in faults {
        scratch.write("spec.toml", SPEC.replacen(sound, faulty, 1));
        let run = scratch.run(&["design", "spec.toml"]);
        assert_eq!((run.code, run.out.as_str()), (2, ""), "{faulty}");
        assert_contains(&run.err, &[message]);
    }
}

#[test]
fn json_is_read_alike_and_its_errors_have_lines() {
    let json =
        serde_json::to_string_pretty(&toml::from_str::<serde_json::Value>(SPEC).unwrap()).unwrap();
    assert_eq!(
        optimum(&design(&json.replacen('{', "{\"name\": null,", 1), &[])),
        optimum(&design(SPEC, &[]))
    );
    let line = json.lines().position(|line| line.contains("3100")).unwrap() + 1;
    let error = Document::parse(&json.replace("3100", "1440")).unwrap().job().unwrap_err();
    assert_eq!(
        (error.location().line, error.location().key.as_deref()),
        (Some(line), Some("materials.cement.density"))
    );
    assert_contains(
        &Document::parse(r#"{"name": "a", "name": "b"}"#).unwrap_err().to_string(),
        &["`name` appears twice"],
    );
}

#[test]
fn spellings_and_encodings_give_the_same_result() {
    let (scratch, expected) = (Scratch::new(), optimum(&design(SPEC, &[])));
    let retyped = SPEC
        .replace("C20/25", "c 20/25")
        .replace("consistency = \"S2\"", "slump = '7,0 cm'")
        .replace("\"coarse\"", "'Coarse'");
    let retyped = retyped
        .replace("3100", "3.1")
        .replace("\"0.25\"", "\"0,25 mm\"")
        .replace("price = 150", "price = '0,15'\nper = 'KG'")
        .replace("= 12,", "= '12',");
    let utf_16: Vec<u8> =
        format!("\u{feff}{SPEC}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        retyped.into_bytes(),
        format!("\u{feff}{}", SPEC.replace('\n', "\r\n")).into_bytes(),
        utf_16,
    ] {
        let design = Document::read(scratch.write("spec.toml", bytes))
            .unwrap()
            .job()
            .unwrap()
            .design()
            .unwrap();
        crate::common::assert_near(optimum(&design), expected, 1e-9);
    }
}

#[test]
fn what_a_word_processor_does_to_a_spec_is_named() {
    for (line, cause) in [("name =\u{a0}'a'", "no-break"), ("name = “a”", "straight")] {
        assert_contains(&Document::parse(line).unwrap_err().to_string(), &[cause]);
    }
}

#[test]
fn overrides_reach_any_key_and_are_blamed_for_their_own_faults() {
    let scratch = Scratch::new();
    scratch.write(
        "plant/spec.toml",
        "materials = 'stock.toml'\nconcrete = { class = 'C20/25', slump = 120 }",
    );
    scratch.write("plant/stock.toml", SPEC);
    let run = |flags: &[&str]| {
        scratch.run(&[&["design", "plant/spec.toml", "--format", "json"], flags].concat())
    };
    let changed = run(&[
        "--consistency",
        "s2",
        "--set",
        "materials.cement.price=160",
        "--set",
        "materials.sand.passing.0.25=13",
    ])
    .json();
    let expected = design(&SPEC.replace("150", "160").replace("= 12,", "= 13,"), &[]);
    assert_eq!(changed["cost"].as_f64(), expected.cost);
    assert_contains(
        &run(&["--set", "materials.cemnt.price=1"]).err,
        &["--set: materials.cemnt.price: unknown material `cemnt`; did you mean `cement`?"],
    );
    assert_contains(&run(&["--set", "concret.age=7"]).err, &["--set: concret: unknown key"]);
    assert_contains(
        &run(&["--set", "materials.sand.density=1500"]).err,
        &["--set: materials.sand.density"],
    );
    scratch.write("plant/stock.toml", SPEC.replace("3100", "1440"));
    assert_contains(&run(&[]).err, &["stock.toml:8: materials.cement.density"]);
}

#[test]
fn input_past_the_limits_is_refused() {
    let kind = |text: String| {
        Document::parse(&text).and_then(|document| document.job()).unwrap_err().kind()
    };
    assert_eq!(kind(format!("name = '{}'", "x".repeat(5 << 20))), ErrorKind::TooLarge);
    assert_eq!(kind(format!("id = {}", "[".repeat(100_000))), ErrorKind::Syntax);
    assert_eq!(kind(format!("{{\"id\": {}", "[".repeat(100_000))), ErrorKind::Syntax);
    let many: String =
        (0..101).map(|index| format!("[materials.m{index}]\nkind = 'sand'\n")).collect();
    assert_eq!(kind(format!("concrete.class = 'C20/25'\n{many}")), ErrorKind::TooLarge);

    let keys: String = (0..201).map(|index| format!("study.vary.'id.k{index}' = [1]\n")).collect();
    let filler = "{ kind = 'filler', density = 2700, price = 30 }";
    let fillers: String = (0..500)
        .map(|index| format!("study.scenarios.s{index}.materials.m{index} = {filler}\n"))
        .collect();
    for study in [keys, fillers] {
        let document = Document::parse(&format!("concrete.class = 'C20/25'\n{study}")).unwrap();
        assert_eq!(mixwright::Study::new(&document).err().unwrap().kind(), ErrorKind::TooLarge);
    }
}
