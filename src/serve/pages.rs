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

const SCRIPTS: &[(&str, &str)] = embedded!["main.js"];
const STYLES: &[(&str, &str)] = embedded!["styles/shell.css"];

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
