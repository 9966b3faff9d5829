//! The folder's files: as they are, and specs by their keys.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::http::header;
use axum::response::IntoResponse;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::body;
use crate::serve::context::{Context, Queue};
use crate::serve::fault::Fault;
use crate::serve::reply::{BYTES, Reply, json, reply};
use crate::serve::store::{LARGEST_FILE, version_of};
use crate::text::Source;

/// Says which content a save may replace.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Replacing {
    /// The version that was read. Without it, the file must be new.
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

pub async fn download(
    State(context): State<Arc<Context>>,
    Path(name): Path<String>,
) -> Result<impl IntoResponse, Fault> {
    let work = move |context: &Context| {
        let bytes = context.store.read(&name)?;
        let headers = [
            (header::ETAG, format!("\"{}\"", version_of(&bytes))),
            // Whatever the file holds, a browser must not show it as one of our pages.
            (header::CONTENT_DISPOSITION, "attachment".to_owned()),
        ];
        Ok((headers, reply(BYTES, bytes)))
    };
    context.work(Queue::Quick, work).await
}

pub async fn upload(
    State(context): State<Arc<Context>>,
    Path(name): Path<String>,
    Query(Replacing { version }): Query<Replacing>,
    body: Body,
) -> Result<Reply, Fault> {
    let bytes = body::bytes(body, LARGEST_FILE).await?;
    let work = move |context: &Context| {
        let version = context.store.write(&name, &bytes, version.as_deref())?;
        Ok(json(&Saved { name, version }))
    };
    context.work(Queue::Quick, work).await
}

pub async fn read_spec(
    State(context): State<Arc<Context>>,
    Path(name): Path<String>,
) -> Result<Reply, Fault> {
    let work = move |context: &Context| {
        let (keys, version) = context.store.read_spec(&name)?;
        Ok(json(&SpecFile { file: Saved { name, version }, keys }))
    };
    context.work(Queue::Quick, work).await
}

pub async fn save_spec(
    State(context): State<Arc<Context>>,
    Path(name): Path<String>,
    Query(Replacing { version }): Query<Replacing>,
    body: Body,
) -> Result<Reply, Fault> {
    let text = body::text(body).await?;
    let work = move |context: &Context| {
        let keys = Source::new(None, &text).tree()?;
        let version = context.store.save_spec(&name, &keys, version.as_deref())?;
        Ok(json(&Saved { name, version }))
    };
    context.work(Queue::Quick, work).await
}
