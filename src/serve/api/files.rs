//! The folder's files: as they are, and specs by their keys.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use headers::HeaderMapExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::body;
use crate::serve::context::{Context, Queue};
use crate::serve::fault::Fault;
use crate::serve::reply::{BYTES, Reply, json, reply};
use crate::serve::store::{LARGEST_FILE, Precondition, tag_of, version_of};
use crate::text::Source;

/// Says which content a save may replace.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Replacing {
    /// The version that was read, in place of `If-Match`. Without either, the file must be new.
    version: Option<String>,
}

/// A file as it now is.
#[derive(Serialize, JsonSchema)]
pub struct Saved {
    /// Its path in the folder.
    name: String,
    /// A fingerprint of its content, which the next save must bring.
    version: String,
}

/// A spec or a plant, as it was written.
#[derive(Serialize, JsonSchema)]
pub struct SpecFile {
    #[serde(flatten)]
    file: Saved,
    /// Its keys.
    #[schemars(with = "Map<String, Value>")]
    keys: Value,
}

pub async fn list(State(context): State<Arc<Context>>) -> Result<Reply, Fault> {
    context.work(Queue::Quick, |context| Ok(json(&context.store.list()))).await
}

fn tagged(version: &str, reply: impl IntoResponse) -> Response {
    let mut response = reply.into_response();
    response.headers_mut().typed_insert(tag_of(version));
    response
}

/// A file's content, unless the caller has it or expects another.
fn if_wanted(
    headers: &HeaderMap,
    name: &str,
    version: &str,
    content: impl IntoResponse,
) -> Result<Response, Fault> {
    let expected = Precondition::new(headers, None);
    expected.require_match(name, Some(version))?;
    Ok(match expected.excludes(version) {
        true => tagged(version, StatusCode::NOT_MODIFIED),
        false => tagged(version, content),
    })
}

pub async fn download(
    State(context): State<Arc<Context>>,
    Path(name): Path<String>,
    headers: HeaderMap,
) -> Result<Response, Fault> {
    let work = move |context: &Context| {
        let bytes = context.store.read(&name)?;
        // Whatever the file holds, a browser must not show it as one of our pages.
        let as_download = [(header::CONTENT_DISPOSITION, "attachment")];
        if_wanted(&headers, &name, &version_of(&bytes), (as_download, reply(BYTES, bytes)))
    };
    context.work(Queue::Quick, work).await
}

pub async fn upload(
    State(context): State<Arc<Context>>,
    Path(name): Path<String>,
    Query(Replacing { version }): Query<Replacing>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Fault> {
    let bytes = body::bytes(body, LARGEST_FILE).await?;
    let work = move |context: &Context| {
        let version = context.store.write(&name, &bytes, &Precondition::new(&headers, version))?;
        let saved = Saved { name, version };
        Ok(tagged(&saved.version, json(&saved)))
    };
    context.work(Queue::Quick, work).await
}

pub async fn read_spec(
    State(context): State<Arc<Context>>,
    Path(name): Path<String>,
    headers: HeaderMap,
) -> Result<Response, Fault> {
    let work = move |context: &Context| {
        let (keys, version) = context.store.read_spec(&name)?;
        let spec = SpecFile { file: Saved { name, version }, keys };
        if_wanted(&headers, &spec.file.name, &spec.file.version, json(&spec))
    };
    context.work(Queue::Quick, work).await
}

/// What is stored is not the body as it came, so the reply has no `ETag` (RFC 9110, 9.3.4).
pub async fn save_spec(
    State(context): State<Arc<Context>>,
    Path(name): Path<String>,
    Query(Replacing { version }): Query<Replacing>,
    headers: HeaderMap,
    body: Body,
) -> Result<Reply, Fault> {
    let text = body::text(body).await?;
    let work = move |context: &Context| {
        let keys = Source::new(None, &text).tree()?;
        let version =
            context.store.save_spec(&name, &keys, &Precondition::new(&headers, version))?;
        Ok(json(&Saved { name, version }))
    };
    context.work(Queue::Quick, work).await
}
