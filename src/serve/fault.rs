//! A refusal: an HTTP status, with the error object of the stream as its body.

use std::fmt::Display;
use std::path::Path;

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::Value;

use super::reply::{JSON, reply};
use crate::error::{Error, ErrorKind};

/// More than any refusal of the framework's own.
const LONGEST_REFUSAL: usize = 1 << 16;

#[derive(Clone, Debug)]
pub struct Fault {
    status: StatusCode,
    object: Value,
}

impl Fault {
    pub fn new(status: StatusCode, message: impl Display) -> Self {
        let kind = match status {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => ErrorKind::Forbidden,
            StatusCode::NOT_FOUND | StatusCode::REQUEST_TIMEOUT => ErrorKind::Io,
            StatusCode::PAYLOAD_TOO_LARGE | StatusCode::TOO_MANY_REQUESTS => ErrorKind::TooLarge,
            _ => ErrorKind::Invalid,
        };
        Self { status, ..Error::new(kind, message).into() }
    }

    /// The fault of a request, whose `id` it echoes.
    pub fn of_request(error: &Error, request: &str) -> Self {
        let status = match error.kind() {
            ErrorKind::Syntax => StatusCode::BAD_REQUEST,
            ErrorKind::Forbidden => StatusCode::FORBIDDEN,
            ErrorKind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            ErrorKind::Internal => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::UNPROCESSABLE_ENTITY,
        };
        let mut object = error.to_json(request);
        object["message"] = error.message().into();
        Self { status, object }
    }

    /// Names files as a caller does, who need not learn where the folder is.
    pub fn relative_to(mut self, folder: &Path) -> Self {
        let prefix = folder.join("").display().to_string();
        for key in ["error", "message", "file"] {
            if let Value::String(text) = &mut self.object[key]
                && folder.parent().is_some()
            {
                *text = text.replace(&prefix, "");
            }
        }
        self
    }

    pub fn object(&self) -> &Value {
        &self.object
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::of_request(&error, "")
    }
}

impl IntoResponse for Fault {
    fn into_response(self) -> Response {
        (self.status, reply(JSON, self.object.to_string())).into_response()
    }
}

/// Gives the framework's own refusals, such as an unknown path or parameter, the same body as ours.
pub async fn as_error_object(response: Response) -> Response {
    let is_json = response.headers().get(header::CONTENT_TYPE).is_some_and(|media| media == JSON);
    if is_json || !response.status().is_client_error() {
        return response;
    }
    let (mut parts, body) = response.into_parts();
    let said = axum::body::to_bytes(body, LONGEST_REFUSAL).await.unwrap_or_default();
    let usual = format!("{}; /api/openapi.json lists what can be called", parts.status);
    let message = if said.is_empty() { usual.into() } else { String::from_utf8_lossy(&said) };
    parts.headers.remove(header::CONTENT_LENGTH);
    parts.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(JSON));
    let Fault { object, .. } = Fault::new(StatusCode::BAD_REQUEST, message);
    Response::from_parts(parts, object.to_string().into())
}
