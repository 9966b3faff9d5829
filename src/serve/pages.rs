//! The app's pages, which are part of the binary.

use axum::Router;
use axum::routing::get;
use include_dir::{Dir, DirEntry, include_dir};

use super::reply::reply;

static APP: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/serve/app");

const MEDIA_TYPES: [(&str, &str); 4] = [
    (".html", "text/html; charset=utf-8"),
    (".svg", "image/svg+xml"),
    (".js", "text/javascript; charset=utf-8"),
    (".css", "text/css; charset=utf-8"),
];

pub fn routes() -> Router {
    APP.entries().iter().fold(Router::new(), add)
}

fn add(router: Router, entry: &'static DirEntry<'_>) -> Router {
    let path = format!("/{}", entry.path().display());
    let media_type = MEDIA_TYPES.into_iter().find(|(ending, _)| path.ends_with(ending));
    match entry.as_file().zip(media_type) {
        Some((file, (_, media_type))) => router.route(
            path.trim_end_matches("index.html"),
            get(async move || reply(media_type, file.contents())),
        ),
        None => entry.children().iter().fold(router, add),
    }
}
