//! Who may call, which files a call may touch, and how large and long it may be.

use serde_json::json;

use super::Served;
use crate::common::{FOUR_MATERIALS, Scratch, assert_contains};

const TOKEN: &str = "a-token-for-this-test";

#[test]
fn foreign_hosts_and_origins_are_refused() {
    let scratch = Scratch::new();
    let served = Served::start(&scratch, &[]);
    let status = |headers: &[&str]| served.call_with("GET /api/files", headers, b"").status;
    let own_origin = format!("Origin: http://{}", served.address);
    for headers in [&[][..], &[&*own_origin], &["Host: localhost:80"], &["Host: [::1]"]] {
        assert_eq!(status(headers), 200, "{headers:?}");
    }
    let foreign = [
        "Host: other.example",
        "Host: localhost.other.example",
        "Host: other.example@localhost",
        "Host: 192.0.2.1",
        "Host: ",
        "Origin: http://other.example",
        "Origin: http://127.0.0.1:1",
        "Origin: null",
        "Sec-Fetch-Site: cross-site",
    ];
    for header in foreign {
        assert_eq!(status(&[header]), 403, "{header}");
    }
    assert_eq!(served.call_with("GET /", &["Host: other.example"], b"").status, 403);
    assert_contains(&served.call("GET /", "").head, &["script-src 'self';", "nosniff"]);
}

#[test]
fn another_address_needs_a_token_and_every_call_brings_it() {
    let scratch = Scratch::new();
    for flags in [["--host", "0.0.0.0"], ["--allow-host", "lab.example"], ["--token", "short"]] {
        let mut command = scratch.command(&["serve", "works", "--port", "0"]);
        let run = crate::common::finish(command.args(flags).env_remove("MIXWRIGHT_TOKEN"));
        assert_eq!((run.code, run.out.as_str()), (2, ""));
        assert_contains(&run.err, &["token"]);
    }
    let served = Served::start(&scratch, &["--token", TOKEN, "--allow-host", "lab.example"]);
    let status = |headers: &[&str]| served.call_with("GET /api/files", headers, b"").status;
    let right = format!("Authorization: Bearer {TOKEN}");
    assert_eq!([status(&[]), status(&[&format!("{right}x")]), status(&[&right])], [401, 401, 200]);
    assert_eq!(status(&[&right, "Host: LAB.example:8206"]), 200);
    assert_eq!(status(&[&right, "Host: other.example"]), 403);
    assert_eq!(served.call("GET /", "").status, 200);
}

#[cfg(unix)]
#[test]
fn no_call_reads_or_writes_outside_the_folder() {
    use std::os::unix::fs::symlink;

    let scratch = Scratch::new();
    let served = Served::start(&scratch, &[]);
    let outside = scratch.write("outside.toml", FOUR_MATERIALS);
    symlink(&outside, scratch.path("works/link.toml")).unwrap();
    symlink(scratch.path(""), scratch.path("works/up")).unwrap();
    symlink(scratch.path("new.toml"), scratch.path("works/dangling.toml")).unwrap();
    scratch.write("works/indirect.toml", "materials = '../outside.toml'");
    scratch.write("works/.hidden.toml", FOUR_MATERIALS);
    let names = [
        ".hidden.toml",
        "../outside.toml",
        outside.to_str().unwrap(),
        "link.toml",
        "up/outside.toml",
        "up/new.toml",
        "dangling.toml",
    ];
    for name in names {
        let concrete = json!({ "class": "C25/30" });
        let bodies = [
            ("design", json!({ "concrete": concrete, "materials": name })),
            ("design", json!({ "concrete": concrete, "model": name })),
            ("design", json!({ "concrete": concrete, "prices": name })),
            ("design", json!({ "concrete": { "class": "C25/30", "standard": name } })),
            ("study", json!({ "study": { "audit": name } })),
            ("study", json!({ "study": { "order_book": { "products": name } } })),
            (
                "study",
                json!({ "concrete": concrete, "study": { "vary": { "materials": [name] } } }),
            ),
            (
                "study",
                json!({ "concrete": concrete, "study": { "scenarios": { "a": { "model": name } } } }),
            ),
        ];
        for (command, body) in bodies {
            let reply = served.call(&format!("POST /api/{command}"), &body);
            assert_eq!(reply.status, 403, "{body}: {}", reply.text());
        }
        let name = name.replace('/', "%2F");
        for call in [
            "GET /api/files/",
            "PUT /api/files/",
            "GET /api/specs/",
            "PUT /api/specs/",
            "POST /api/design?base=",
            "POST /api/design?folder=",
        ] {
            assert_eq!(served.call(&format!("{call}{name}"), "{}").status, 403, "{call}{name}");
        }
    }
    served.call("POST /api/design?base=indirect.toml", "{}").json(403);
    assert_eq!(scratch.read("outside.toml"), FOUR_MATERIALS);
    assert!(!scratch.path("new.toml").exists());
    let listed = served.call("GET /api/files", "").text();
    assert!(!listed.contains("link") && !listed.contains("outside"), "{listed}");
}

#[test]
fn only_the_kinds_of_file_that_mixwright_reads_are_served() {
    let scratch = Scratch::new();
    let served = Served::start(&scratch, &[]);
    for name in [".private.toml", ".git/config.toml", "run.sh", "page.html"] {
        scratch.write(&format!("works/{name}"), "kept = true");
        served.call(&format!("GET /api/files/{name}"), "").json(403);
        served.call(&format!("PUT /api/files/{name}"), "").json(403);
    }
}

#[test]
fn bodies_and_time_are_limited() {
    let scratch = Scratch::new();
    let served = Served::start(&scratch, &["--time-limit", "0.05"]);
    let error = served.call("POST /api/design", " ".repeat(20 << 20)).json(413);
    assert_contains(&error["error"].to_string(), &["4 MiB"]);
    let range = json!({ "from": 1, "to": 400_000, "step": 1 });
    let study = json!({ "concrete": { "class": "C25/30" }, "study": { "vary": { "materials.ash.price": range } } });
    assert_contains(&served.call("POST /api/study", study).json(413).to_string(), &["0.05 s"]);
}

#[test]
fn training_keeps_the_time_limit() {
    let scratch = Scratch::new();
    let served = Served::start(&scratch, &["--time-limit", "0.001"]);
    let request = json!({ "table": { "text": include_str!("../../../src/model/data/yeh.csv") } });
    assert_contains(
        &served.call("POST /api/train", request).json(413).to_string(),
        &["training", "0.001 s"],
    );
}

#[test]
fn work_beyond_the_memory_is_refused_and_the_rest_waits_its_turn() {
    let scratch = Scratch::new();
    let served = Served::start(&scratch, &["--memory", "256"]);
    scratch.write(
        "works/large.csv",
        "cement,water,strength\n".to_owned() + &"300,170,40\n".repeat(1 << 20),
    );
    let refusal = served.call("POST /api/calibrate", json!({ "table": ["large.csv"] })).json(413);
    assert_contains(&refusal.to_string(), &["192", "--memory 512"]);

    // Two of these fill the budget.
    let study = json!({ "concrete": { "class": "C25/30" }, "study": { "pareto": 5 } });
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| served.call("POST /api/study", &study).json(200));
        }
    });
}
