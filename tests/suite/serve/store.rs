//! Saves keep what a user wrote, and are whole or absent.

use std::time::Duration;

use rand::Rng;
use rand::seq::IteratorRandom;
use serde_json::{Value, json};

use super::{Reply, Served};
use crate::common::{Scratch, assert_contains, random, root};

/// Reads a spec, changes its keys, and saves it.
fn edit(served: &Served, name: &str, change: impl FnOnce(&mut Value)) -> Reply {
    let mut file = served.call(&format!("GET /api/specs/{name}"), "").json(200);
    change(&mut file["keys"]);
    served.call(
        &format!("PUT /api/specs/{name}?version={}", file["version"].as_str().unwrap()),
        &file["keys"],
    )
}

#[test]
fn only_an_empty_folder_gets_the_samples() {
    let listed = |scratch: &Scratch| -> Value {
        let listing = Served::start(scratch, &[]).call("GET /api/files", "").json(200);
        let files = listing["files"].as_array().unwrap().iter();
        files.map(|file| json!([file["name"], file["kind"]])).collect()
    };
    let scratch = Scratch::new();
    assert_eq!(listed(&scratch), json!([["first-job.toml", "job"], ["plant.toml", "plant"]]));
    assert_eq!(scratch.run(&["design", "works/first-job.toml"]).code, 0);

    let scratch = Scratch::new();
    scratch.write("works/lab/results.csv", "");
    scratch.write("works/model.json", mixwright::Model::builtin().to_json());
    assert_eq!(listed(&scratch), json!([["model.json", "model"], ["lab/results.csv", "table"]]));
}

#[test]
fn a_save_changes_only_the_lines_of_what_changed() {
    let scratch = Scratch::new();
    let served = Served::start(&scratch, &[]);
    let before = "# Ours\nname = 'Slab'  # as ordered\n\n[concrete]\nclass = \"C25/30\"  # by the engineer\n\
        # Agreed on site\nconsistency = \"S3\"\nstd_dev = 4.0\n\n[limits]\ncement = { max = 380 } # heat\n";
    let after = "# Ours\nname = 'Slab'  # as ordered\n\n[concrete]\nclass = \"C30/37\"  # by the engineer\n\
        # Agreed on site\nstd_dev = 4.0\nslump = 120\n\n[limits]\ncement = { max = 380, min = 300 } # heat\n";
    for ending in ["\n", "\r\n"] {
        scratch.write("works/job.toml", before.replace('\n', ending));
        let saved = edit(&served, "job.toml", |keys| {
            keys["concrete"] = json!({ "class": "C30/37", "std_dev": 4, "slump": 120 });
            keys["limits"]["cement"]["min"] = 300.into();
        });
        saved.json(200);
        assert_eq!(scratch.read("works/job.toml"), after.replace('\n', ending));
    }
}

/// Removes one key or element somewhere in a tree, changes one, or repeats one.
fn disturb(tree: &mut Value, random: &mut impl Rng) {
    let goes_deeper = random.random_bool(0.8);
    match tree {
        Value::Object(table) => match table.keys().choose(random).cloned() {
            Some(key) if goes_deeper => disturb(&mut table[&key], random),
            Some(key) => drop(table.shift_remove(&key)),
            None => {}
        },
        Value::Array(list) => match (0..list.len()).choose(random) {
            Some(index) if random.random_bool(0.3) => list.insert(0, list[index].clone()),
            Some(index) if goes_deeper => disturb(&mut list[index], random),
            Some(index) => drop(list.remove(index)),
            None => {}
        },
        Value::Number(number) => *tree = (number.as_f64().unwrap() + 0.25).into(),
        _ => {}
    }
}

#[test]
fn random_edits_read_back_and_keep_every_line_of_comment() {
    let scratch = Scratch::new();
    let served = Served::start(&scratch, &[]);
    let shipped = ["starter", "us-slab", "studies/order-book", "studies/scenarios"].map(|name| {
        let text = std::fs::read_to_string(root().join(format!("specs/{name}.toml"))).unwrap();
        text.replace("../sample-plant", "plant")
    });
    let product = |name| {
        format!("# {name}\n[[study.order_book.products]]\nname = '{name}'\n# m³\nvolume = 5\n")
    };
    let listed =
        format!("concrete.class = 'C25/30'\n{}{}[batch]\nvolume = 2\n", product("A"), product("B"));
    let (mut random, mut saves) = (random(16), 0);
    for text in shipped.iter().chain([&listed]).cycle().take(200) {
        scratch.write("works/spec.toml", text);
        let mut meant = Value::Null;
        let reply = edit(&served, "spec.toml", |keys| {
            (0..3).for_each(|_| disturb(keys, &mut random));
            meant = keys.clone();
        });
        let saved = scratch.read("works/spec.toml");
        if reply.status != 200 {
            assert!(reply.json(422)["key"].is_string(), "{}\n{meant}", reply.text());
            assert_eq!(&saved, text);
            continue;
        }
        assert_eq!(toml::from_str::<Value>(&saved).unwrap(), meant, "{saved}");
        for comment in text.lines().filter(|line| line.starts_with('#')) {
            assert!(saved.contains(comment), "{comment} is not in\n{saved}");
        }
        saves += 1;
    }
    assert!(saves > 120, "{saves}");
}

#[test]
fn a_change_made_elsewhere_is_never_written_over() {
    let scratch = Scratch::new();
    let served = Served::start(&scratch, &[]);
    let theirs = "concrete.class = 'C35/45'";
    let refusal = edit(&served, "first-job.toml", |keys| {
        keys["name"] = "Mine".into();
        scratch.write("works/first-job.toml", theirs);
    });
    assert_contains(&refusal.json(409).to_string(), &["changed elsewhere"]);
    served.call("PUT /api/specs/first-job.toml", "{}").json(409);
    served.call("PUT /api/files/first-job.toml", "").json(409);
    assert_eq!(scratch.read("works/first-job.toml"), theirs);

    let version = served.call("PUT /api/files/lab/a%20b.csv", "first").json(200)["version"].take();
    let call = format!("PUT /api/files/lab/a%20b.csv?version={}", version.as_str().unwrap());
    let statuses: Vec<u16> = std::thread::scope(|scope| {
        let (served, call) = (&served, &call);
        let rivals =
            Vec::from_iter((0..8).map(|each| scope.spawn(move || served.call(call, each).status)));
        rivals.into_iter().map(|rival| rival.join().unwrap()).collect()
    });
    assert_eq!(statuses.iter().filter(|&&status| status == 409).count(), 7, "{statuses:?}");
    let winner = statuses.iter().position(|&status| status == 200).unwrap();
    assert_eq!(scratch.read("works/lab/a b.csv"), winner.to_string());
    assert_eq!(std::fs::read_dir(scratch.path("works/lab")).unwrap().count(), 1);
}

#[test]
fn preconditions_follow_rfc_9110() {
    let scratch = Scratch::new();
    let served = Served::start(&scratch, &[]);
    for kind in ["files", "specs"] {
        let path = format!("/api/{kind}/new-{kind}.json");
        let call = |method: &str, header: &str, name: &str| {
            let body =
                if method == "PUT" { json!({ "name": name }).to_string() } else { String::new() };
            served.call_with(&format!("{method} {path}"), &[header], body.as_bytes())
        };
        call("PUT", "If-Match: *", "first").json(412);
        let tag = call("PUT", "If-None-Match: *", "first").json(200)["version"].to_string();
        for (method, header, status) in [
            ("PUT", "If-None-Match: *".to_owned(), 412),
            ("GET", format!("If-None-Match: {tag}"), 304),
            ("GET", format!("If-None-Match: \"old\", W/{tag}"), 304),
            ("GET", "If-None-Match: \"old\"".to_owned(), 200),
            ("GET", format!("If-Match: {tag}"), 200),
            ("GET", "If-Match: \"old\"".to_owned(), 412),
        ] {
            let reply = call(method, &header, "first");
            assert_eq!(reply.status, status, "{method} {header}");
            assert_eq!(reply.head.contains(&format!("etag: {tag}")), status < 400, "{header}");
        }
        call("PUT", &format!("If-Match: W/{tag}"), "second").json(412);
        call("PUT", &format!("If-Match: \"old\", {tag}"), "second").json(200);
        call("PUT", &format!("If-Match: {tag}"), "third").json(412);
        assert_contains(&scratch.read(&format!("works/new-{kind}.json")), &["second"]);
        call("PUT", "If-Match: *", "third").json(200);
    }
}

#[test]
fn a_books_stamp_changes_with_its_entries_alone() {
    let scratch = Scratch::new();
    let served = Served::start(&scratch, &[]);
    edit(&served, "plant.toml", |keys| keys["book"] = "plant.db".into()).json(200);
    let stamp = || served.call("GET /api/files", "").json(200)["files"][1]["book_stamp"].take();
    let empty = stamp();
    let text = "ticket,cem_i,water,sand,gravel_16,cube strength\n1,300,170,760,1080,41";
    served
        .call("POST /api/book/add", json!({ "plant": "plant.toml", "table": { "text": text } }))
        .json(200);
    let written = stamp();
    // This stores the calibration in the book's file.
    served.call("POST /api/design?base=first-job.toml", "{}").json(200);
    assert!(empty.is_string() && written != empty && stamp() == written);
}

#[test]
fn a_server_killed_during_a_save_leaves_the_old_file_or_the_new() {
    let (old, new) = ("old\n".repeat(1000), "new\n".repeat(4 << 20));
    let mut caught_writing = 0;
    for round in 0..8 {
        let scratch = Scratch::new();
        let served = Served::start(&scratch, &[]);
        let version = served.call("PUT /api/files/lab/a.csv", &old).json(200)["version"].take();
        let call = format!("PUT /api/files/lab/a.csv?version={}", version.as_str().unwrap());
        let _waiting = served.send(&call, &[], new.as_bytes());
        let count = || std::fs::read_dir(scratch.path("works/lab")).unwrap().count();
        let size = || std::fs::metadata(scratch.path("works/lab/a.csv")).unwrap().len();
        while count() == 1 && size() == old.len() as u64 {
            std::thread::yield_now();
        }
        std::thread::sleep(Duration::from_millis(round * round));
        drop(served);
        caught_writing += count() - 1;
        let found = scratch.read("works/lab/a.csv");
        assert!(found == old || found == new, "{} bytes", found.len());
    }
    assert!(caught_writing > 0);
}
