//! The bodies of replies, and their media types.

use axum::body::Bytes;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Serialize;

pub const JSON: &str = "application/json";
pub const HTML: &str = "text/html; charset=utf-8";
pub const CSV: &str = "text/csv; charset=utf-8";
pub const WORKBOOK: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
pub const BYTES: &str = "application/octet-stream";

#[derive(Clone)]
pub struct Reply {
    media_type: &'static str,
    bytes: Bytes,
}

pub fn reply(media_type: &'static str, bytes: impl Into<Bytes>) -> Reply {
    Reply { media_type, bytes: bytes.into() }
}

pub fn json(value: &impl Serialize) -> Reply {
    reply(JSON, serde_json::to_vec(value).expect("a reply has only text for keys"))
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        ([(header::CONTENT_TYPE, self.media_type)], self.bytes).into_response()
    }
}
