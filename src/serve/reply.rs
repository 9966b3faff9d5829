//! The bodies of replies, and their media types.

use axum::body::Bytes;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Serialize;

use crate::engine::Format;

pub const JSON: &str = Format::Json.media_type();
pub const BYTES: &str = "application/octet-stream";
/// The header that says whether an answer succeeded, as the command line's exit code does.
pub const VERDICT: &str = "mixwright-succeeded";

#[derive(Clone)]
pub struct Reply {
    media_type: &'static str,
    bytes: Bytes,
    succeeded: Option<bool>,
}

impl Reply {
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    pub fn with_verdict(self, succeeded: bool) -> Self {
        Self { succeeded: Some(succeeded), ..self }
    }
}

pub fn reply(media_type: &'static str, bytes: impl Into<Bytes>) -> Reply {
    Reply { media_type, bytes: bytes.into(), succeeded: None }
}

pub fn json(value: &impl Serialize) -> Reply {
    reply(JSON, serde_json::to_vec(value).expect("a reply has only text for keys"))
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        let verdict = self.succeeded.map(|succeeded| [(VERDICT, succeeded.to_string())]);
        (verdict, [(header::CONTENT_TYPE, self.media_type)], self.bytes).into_response()
    }
}
