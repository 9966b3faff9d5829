//! `POST /api/NAME`, for each command of the engine.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Query, State};

use super::ask::Options;
use super::{body, formats, studies};
use crate::engine::{Command, Request};
use crate::serve::context::{Context, Queue};
use crate::serve::fault::Fault;
use crate::serve::reply::Reply;

pub async fn answer(
    command: Command,
    State(context): State<Arc<Context>>,
    Query(options): Query<Options>,
    body: Body,
) -> Result<Reply, Fault> {
    let text = body::text(body).await?;
    let queue = match command {
        Command::Study => return studies::while_waiting(context, options, text).await,
        Command::Design | Command::Check | Command::Adjust => Queue::Quick,
        _ => Queue::Long,
    };
    let work = move |context: &Context| {
        let answer = || {
            let request = Request::new(command, options.document(context, &text)?)?;
            formats::render(&options.engine(context)?.run(&request)?, options.format)
        };
        answer().map_err(|error| Fault::of_request(&error, &text))
    };
    context.work(queue, work).await
}
