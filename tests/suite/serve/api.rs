//! What HTTP adds to the commands: statuses, parameters, the background and the OpenAPI document.

use std::time::Duration;

use mixwright::Command;
use serde_json::{Value, json};

use super::Served;
use crate::common::{Scratch, assert_contains};

fn job() -> Value {
    json!({ "id": 7, "materials": "plant.toml", "concrete": { "class": "C25/30", "exposure": ["XC2"] } })
}

fn sweep(cases: u32) -> Value {
    let mut spec = job();
    spec["study"] =
        json!({ "vary": { "materials.ash.price": { "from": 1, "to": cases, "step": 1 } } });
    spec
}

#[test]
fn no_recipe_is_an_answer_and_bad_input_is_the_error_object() {
    let scratch = Scratch::new();
    let served = Served::start(&scratch, &[]);
    let mut spec = job();
    spec["limits"] = json!({ "cost": { "max": 5 } });
    assert_eq!(served.call("POST /api/design", &spec).json(200)["status"], "infeasible");
    served.call("POST /api/design?format=odoo", &spec).json(422);

    spec["concrete"]["slump"] = "wet".into();
    let error = served.call("POST /api/design", &spec).json(422);
    assert_eq!((&error["id"], &error["key"]), (&json!(7), &json!("concrete.slump")));
    let others = [
        ("POST /api/design", "{", 400),
        ("POST /api/design?format=pdf", "{}", 400),
        ("POST /api/design?fromat=html", "{}", 400),
        ("POST /api/nothing", "{}", 404),
        ("GET /api/design", "", 405),
        ("GET /api/studies/first", "", 400),
    ];
    for (call, body, status) in others {
        assert_eq!(served.call(call, body).json(status)["status"], "error", "{call}");
    }
    scratch.write("works/plant.toml", "[materials.sand]\nkind = 'snad'");
    let error = served.call("POST /api/design", job()).json(422);
    assert_eq!((&error["file"], &error["line"]), (&json!("plant.toml"), &json!(2)));
}

#[test]
fn a_base_a_folder_and_a_draft_each_give_the_plant() {
    let scratch = Scratch::new();
    let served = Served::start(&scratch, &[]);
    let cost =
        |call: &str, spec: &Value| served.call(call, spec).json(200)["cost"].as_f64().unwrap();
    let before = cost("POST /api/design", &job());
    scratch.write(
        "works/plant.toml",
        scratch.read("works/plant.toml").replace("price = 12\n", "price = 32\n"),
    );
    let dearer = cost("POST /api/design", &job());
    assert!(dearer > before + 5.0);

    let mut spec = json!({ "concrete": job()["concrete"] });
    assert_eq!(cost("POST /api/design", &spec), before);
    assert_eq!(cost("POST /api/design?base=plant.toml", &spec), dearer);
    let mut in_folder = spec.clone();
    in_folder["materials"] = "../plant.toml".into();
    assert_eq!(cost("POST /api/design?folder=jobs", &in_folder), dearer);
    spec["draft_plant"] = served.call("GET /api/specs/plant.toml", "").json(200)["keys"].take();
    assert_eq!(cost("POST /api/design", &spec), dearer);
}

#[test]
fn a_study_in_the_background_ends_or_is_cancelled() {
    let scratch = Scratch::new();
    let served = Served::start(&scratch, &[]);
    let start = |cases| {
        let status = served.call("POST /api/studies?format=csv", sweep(cases)).json(202);
        assert_eq!(status["cases"], cases);
        format!("/api/studies/{}", status["id"])
    };
    let (long, short) = (start(400_000), start(4));
    served.call(&format!("GET {long}/result"), "").json(409);
    assert_eq!(served.call("POST /api/design", job()).json(200)["status"], "optimal");
    while served.call(&format!("GET {short}"), "").json(200)["state"] == "running" {
        std::thread::sleep(Duration::from_millis(10));
    }
    assert_eq!(served.call(&format!("GET {short}/result"), "").text().lines().count(), 5);
    assert_eq!(served.call(&format!("GET {long}"), "").json(200)["state"], "running");
    assert_eq!(served.call(&format!("DELETE {long}"), "").status, 204);
    served.call(&format!("GET {long}"), "").json(404);
    served.call("POST /api/studies", sweep(600_000)).json(413);
}

#[test]
fn the_openapi_document_has_every_command_and_no_loose_reference() {
    let scratch = Scratch::new();
    let reply = Served::start(&scratch, &[]).call("GET /api/openapi.json", "");
    let document = reply.json(200);
    for command in Command::ALL {
        assert_eq!(
            document["paths"][format!("/api/{command}").replace(' ', "/")]["post"]["operationId"],
            command.name().replace(' ', "_")
        );
    }
    let text = reply.text();
    let references = Vec::from_iter(
        text.split("\"$ref\":\"#").skip(1).map(|rest| rest.split('"').next().unwrap()),
    );
    assert!(references.len() > 50);
    for reference in references {
        assert!(document.pointer(reference).is_some(), "{reference}");
    }
}

#[test]
fn a_users_text_stays_text_in_a_view() {
    let scratch = Scratch::new();
    let served = Served::start(&scratch, &[]);
    scratch.write(
        "works/plant.toml",
        scratch.read("works/plant.toml").replace("Sand 0/2", "<b>Sand</b>"),
    );
    let mut spec = job();
    spec["name"] = "<b>Job</b>".into();
    for call in ["POST /api/design?format=view", "POST /api/plant"] {
        let html = served.call(call, &spec).json(200)["html"].as_str().unwrap().to_owned();
        assert_contains(&html, &["&lt;b&gt;Sand", "<svg"]);
        assert!(!html.contains("<b>"), "{html}");
    }
}
