//! The calls under `/api`.

pub mod ask;
mod body;
pub mod choices;
pub mod commands;
pub mod files;
pub mod plant;
pub mod studies;

use std::sync::Arc;

use axum::Router;
use axum::routing::{get, post};

use super::context::Context;
use crate::engine::Command;

pub fn routes() -> Router<Arc<Context>> {
    let router = Router::new()
        .route("/api/choices", get(choices::list))
        .route("/api/plant", post(plant::read))
        .route("/api/files", get(files::list))
        .route("/api/files/{*name}", get(files::download).put(files::upload))
        .route("/api/specs/{*name}", get(files::read_spec).put(files::save_spec))
        .route("/api/studies", post(studies::start))
        .route("/api/studies/{id}", get(studies::status).delete(studies::remove))
        .route("/api/studies/{id}/result", get(studies::result));
    Command::ALL.iter().fold(router, |router, &command| {
        let answer =
            move |context, options, body| commands::answer(command, context, options, body);
        router.route(&commands::path_of(command), post(answer))
    })
}
