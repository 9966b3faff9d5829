//! The app's pages, which are part of the binary.

use std::sync::Arc;

use axum::Router;
use axum::routing::get;

use super::context::Context;
use super::reply::{HTML, reply};

macro_rules! embedded {
    ($($name:literal),+ $(,)?) => {
        &[$((concat!("/", $name), include_str!(concat!("app/", $name)))),+]
    };
}

const SCRIPTS: &[(&str, &str)] = embedded![
    "api.js",
    "dom.js",
    "draft.js",
    "forms/controls.js",
    "forms/faults.js",
    "forms/job.js",
    "forms/lab.js",
    "forms/labels.js",
    "forms/material.js",
    "forms/products.js",
    "forms/schema.js",
    "forms/sweep.js",
    "forms/units.js",
    "main.js",
    "parts/dialogs.js",
    "parts/files.js",
    "parts/panel.js",
    "parts/reading.js",
    "parts/runner.js",
    "parts/uploads.js",
    "screens/check.js",
    "screens/control.js",
    "screens/design.js",
    "screens/plant.js",
    "screens/results.js",
    "screens/studies.js",
    "screens/trials.js",
    "workspace.js"
];
const STYLES: &[(&str, &str)] =
    embedded!["styles/actions.css", "styles/forms.css", "styles/report.css", "styles/shell.css"];

pub fn routes() -> Router<Arc<Context>> {
    let pages = [
        (HTML, &[("/", include_str!("app/index.html"))][..]),
        ("image/svg+xml", embedded!["icon.svg"]),
        ("text/javascript; charset=utf-8", SCRIPTS),
        ("text/css; charset=utf-8", STYLES),
    ];
    let mut router = Router::new();
    for (media_type, files) in pages {
        for &(path, text) in files {
            router = router.route(path, get(async move || reply(media_type, text)));
        }
    }
    router
}
