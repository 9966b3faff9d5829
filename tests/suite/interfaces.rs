//! Every command in every format gives one answer and one verdict through Rust, the command line,
//! the stream and HTTP. `tests/interfaces/run` holds C and Python to the same cases.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{Cursor, Read};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use clap::ValueEnum;
use mixwright::{Command, Document, Engine, ErrorKind, Files, Format};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::common::{Scratch, finish, root};
use crate::serve::Served;

const EARLIER: &str = "an earlier result";

#[derive(Deserialize)]
struct Cases {
    formats: BTreeMap<Command, String>,
    files: BTreeMap<String, String>,
    setup: Vec<Value>,
    case: Vec<Case>,
}

#[derive(Debug, Deserialize)]
struct Case {
    command: Command,
    keys: Value,
    arguments: Option<Vec<String>>,
    exit: i32,
    #[serde(default)]
    withheld: String,
    #[serde(default)]
    fault: String,
}

/// An exit code, with the content or else the message.
type Ending = (i32, Result<Vec<u8>, String>);

fn has(formats: &str, format: Format) -> bool {
    formats.split(' ').any(|name| name == format.to_string())
}

fn through_rust(engine: &Engine, request: &Value, format: Format) -> Ending {
    let rendered = engine.run_text(None, &request.to_string()).and_then(|answer| {
        let content = answer.render(format)?;
        Ok((i32::from(!answer.succeeded()), Ok(content)))
    });
    rendered.unwrap_or_else(|error| {
        (if error.kind() == ErrorKind::NoRecipe { 1 } else { 2 }, Err(error.to_string()))
    })
}

/// Writes over an earlier result, which a failure must leave as it was.
fn through_command_line(scratch: &Scratch, case: &Case, format: Format, is_fit: bool) -> Ending {
    scratch.write("works/spec.json", case.keys.to_string());
    let out = scratch.write("works/out", EARLIER);
    let mut command =
        scratch.command(&Vec::from_iter(case.command.name().split(' ').chain(["-o", "out"])));
    let has_template = format == Format::Batch && case.command.formats().contains(&format);
    command.args(has_template.then_some("--template=batch.txt"));
    command.args(case.arguments.clone().unwrap_or(vec!["spec.json".to_owned()]));
    let run = finish(command.arg(format!("--format={format}")).current_dir(scratch.path("works")));
    let content = match fs::read(out).unwrap() {
        saved if saved == EARLIER.as_bytes() => Err(run.err),
        _ if is_fit && format != Format::Model => Ok(run.out.into()),
        saved => Ok(saved),
    };
    (run.code, content)
}

fn of_error(object: &Value) -> Ending {
    assert_eq!(object["status"], "error");
    (if object["kind"] == "no_recipe" { 1 } else { 2 }, Err(object["error"].to_string()))
}

fn of_line(line: &Value) -> Ending {
    let Some(succeeded) = line["succeeded"].as_bool() else { return of_error(line) };
    let workbook = line["base64"].as_str().map(|text| BASE64_STANDARD.decode(text).unwrap());
    let content = workbook.or(line["content"].as_str().map(Vec::from));
    (i32::from(!succeeded), Ok(content.unwrap()))
}

fn through_http(served: &Served, case: &Case, format: Format) -> Ending {
    let (path, mut keys) = (case.command.name().replace(' ', "/"), case.keys.clone());
    keys["template"] = json!("batch.txt");
    let reply = served.call(&format!("POST /api/{path}?format={format}"), &keys);
    if reply.status != 200 {
        return of_error(&reply.json(422));
    }
    assert!(reply.head.contains(&format!("content-type: {}", format.media_type())));
    let verdict = reply.head.split("mixwright-succeeded: ").nth(1).unwrap();
    (i32::from(verdict.starts_with("false")), Ok(reply.body))
}

/// Without what may differ: the layout of JSON, and the time at which a workbook was made.
fn comparable(format: Format, content: &[u8]) -> Value {
    match format {
        Format::Json | Format::View => serde_json::from_slice(content).unwrap(),
        Format::Xlsx => {
            let mut workbook = zip::ZipArchive::new(Cursor::new(content)).unwrap();
            let parts = ["worksheets/sheet1", "worksheets/sheet2", "sharedStrings"].map(|part| {
                let mut text = String::new();
                workbook
                    .by_name(&format!("xl/{part}.xml"))
                    .unwrap()
                    .read_to_string(&mut text)
                    .unwrap();
                text
            });
            json!(parts)
        }
        _ => str::from_utf8(content).unwrap().into(),
    }
}

/// The command line prints predictions as a bare list, and saves a fitted model apart.
fn as_printed(mut reply: Value) -> Value {
    reply.as_object_mut().map(|keys| keys.shift_remove("model_file"));
    reply.get("predictions").cloned().unwrap_or(reply)
}

#[test]
fn every_command_in_every_format_is_answered_alike() {
    let Cases { formats, files, setup, case: cases } =
        toml::from_str(&fs::read_to_string(root().join("tests/interfaces/cases.toml")).unwrap())
            .unwrap();
    for command in Command::ALL {
        let ends_in = |exit| cases.iter().any(|case| (case.command, case.exit) == (*command, exit));
        assert!(ends_in(0) && ends_in(2), "{command} needs its cases");
    }
    let scratch = Scratch::new();
    files.iter().for_each(|(name, text)| drop(scratch.write(&format!("works/{name}"), text)));
    fs::copy(root().join("src/model/data/yeh.csv"), scratch.path("works/yeh.csv")).unwrap();
    let files = Files::within(scratch.path("works")).unwrap();
    let engine = Engine::new(Document::default()).unwrap().with_files(files);
    let served = Served::start(&scratch, &[]);
    setup.iter().for_each(|request| {
        assert!(engine.run_text(None, &request.to_string()).unwrap().succeeded())
    });

    for case in &cases {
        let request = |format: &Format| {
            let mut keys = case.keys.clone();
            (keys["command"], keys["format"]) = (json!(case.command), json!(format.to_string()));
            keys["template"] = json!("batch.txt");
            keys
        };
        let lines = Format::value_variants().iter().map(|format| format!("{}\n", request(format)));
        let lines = File::open(scratch.write("lines", lines.collect::<String>())).unwrap();
        let mut stream = scratch.command(&["stream"]);
        let lines = finish(stream.current_dir(scratch.path("works")).stdin(lines)).json_lines();
        assert_eq!(lines.len(), Format::value_variants().len());

        let offered = &formats[&case.command];
        for (&format, line) in Format::value_variants().iter().zip(&lines) {
            let (exit, fault) = match case.exit {
                _ if !has(offered, format) => (2, Some("this command writes")),
                2 => (2, Some(case.fault.as_str())),
                exit => (exit, has(&case.withheld, format).then_some("")),
            };
            let is_fit = has(offered, Format::Model);
            let endings = [
                ("Rust", through_rust(&engine, &request(&format), format)),
                ("the stream", of_line(line)),
                ("HTTP", through_http(&served, case, format)),
                ("the command line", through_command_line(&scratch, case, format, is_fit)),
            ];
            let mut contents = Vec::new();
            for (interface, (code, content)) in endings {
                let place =
                    format!("{interface}, {format}, {case:?}: {:?}", content.as_ref().err());
                assert_eq!((code, content.is_err()), (exit, fault.is_some()), "{place}");
                match content {
                    Ok(content) => contents.push(comparable(format, &content)),
                    Err(message) => assert!(message.contains(fault.unwrap()), "{place}"),
                }
            }
            if let [rust, stream, http, printed] = &contents[..] {
                assert!(rust.to_string().len() > 40, "{format}, {case:?}: {rust}");
                let expected = [rust, rust, &as_printed(rust.clone())];
                assert_eq!([stream, http, printed], expected, "{format}, {case:?}");
            }
        }
    }
}
