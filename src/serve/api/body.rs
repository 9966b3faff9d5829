//! The bodies of requests, within limits of size and time.

use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::http::StatusCode;
use http_body_util::BodyExt;
use tokio::time::timeout;

use crate::error::{Error, ErrorKind};
use crate::serve::fault::Fault;

const LARGEST_SPEC: usize = 4 << 20;
/// How long a caller may fall silent in the middle of a body.
const PATIENCE: Duration = Duration::from_secs(30);
/// How long the rest of a refused body is thrown away.
const LINGER: Duration = Duration::from_secs(5);

pub async fn bytes(mut body: Body, limit: usize) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    while (bytes.len() as u64).saturating_add(body.size_hint().lower()) <= limit as u64 {
        let frame = timeout(PATIENCE, body.frame()).await;
        match frame
            .map_err(|_| Fault::new(StatusCode::REQUEST_TIMEOUT, "the body stopped short"))?
        {
            Some(Ok(frame)) => bytes.extend_from_slice(&frame.into_data().unwrap_or_default()),
            Some(Err(error)) => return Err(Fault::new(StatusCode::BAD_REQUEST, error)),
            None => return Ok(bytes),
        }
    }
    // Most clients send all before they read, and would see a broken pipe in place of the refusal.
    tokio::spawn(timeout(LINGER, async move { while let Some(Ok(_)) = body.frame().await {} }));
    let message = format!("the body is larger than the limit of {} MiB", limit >> 20);
    Err(Fault::new(StatusCode::PAYLOAD_TOO_LARGE, message))
}

pub async fn text(body: Body) -> Result<String, Fault> {
    String::from_utf8(bytes(body, LARGEST_SPEC).await?)
        .map_err(|_| Error::new(ErrorKind::Syntax, "the body is not UTF-8 text").into())
}
