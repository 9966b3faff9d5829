//! Studies that run in the background.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::ask::Options;
use super::commands::{self, Asked};
use crate::engine::Command;
use crate::serve::context::{Context, Queue};
use crate::serve::fault::Fault;
use crate::serve::reply::{Reply, json};
use crate::serve::tasks::Task;

const LONGEST: Duration = Duration::from_secs(3600);

/// A study in the background.
#[derive(Serialize, JsonSchema)]
pub struct StudyStatus {
    /// The end of its path.
    id: u64,
    state: StudyState,
    /// How many rows it has.
    cases: usize,
    /// The share of the work that is done, from 0 to 1.
    progress: f64,
    /// The error object, if it failed.
    error: Option<Value>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum StudyState {
    Running,
    Done,
    Failed,
}

impl StudyStatus {
    fn of(id: u64, task: &Task) -> Self {
        let (state, progress, error) = match task.result.get() {
            None => (StudyState::Running, task.progress(), None),
            Some(Ok(_)) => (StudyState::Done, 1.0, None),
            Some(Err(fault)) => (StudyState::Failed, task.progress(), Some(fault.object().clone())),
        };
        Self { id, state, cases: task.cases.get().copied().unwrap_or_default(), progress, error }
    }
}

pub async fn start(
    State(context): State<Arc<Context>>,
    Query(options): Query<Options>,
    body: Body,
) -> Result<(StatusCode, Reply), Fault> {
    let (asked, shared) = (Asked::new(Command::Study, options, body).await?, context.clone());
    let weigh = move |context: &Context| Ok((asked.need(&asked.read(context)?), asked));
    let (need, asked) = context.clone().work(Queue::Quick, weigh).await?;
    let work = move |context: &Context, memory| {
        let task = Arc::<Task>::default();
        let study = asked.run(asked.read(context)?, &task, LONGEST)?;
        task.cases.get_or_init(|| study.cases().unwrap_or_default());
        let status = StudyStatus::of(context.tasks.add(task.clone())?, &task);
        tokio::task::spawn_blocking(move || {
            let _memory = memory;
            task.result.get_or_init(|| shared.without_panic(|_| Ok(commands::render(&study)?)));
        });
        Ok((StatusCode::ACCEPTED, json(&status)))
    };
    context.work_with(Queue::Long, need.mebibytes, work).await
}

pub async fn status(
    State(context): State<Arc<Context>>,
    Path(id): Path<u64>,
) -> Result<Reply, Fault> {
    Ok(json(&StudyStatus::of(id, &*context.tasks.get(id)?)))
}

pub async fn result(
    State(context): State<Arc<Context>>,
    Path(id): Path<u64>,
) -> Result<Reply, Fault> {
    let result = context.tasks.get(id)?.result.get().cloned();
    result.unwrap_or_else(|| Err(Fault::new(StatusCode::CONFLICT, "the study is still running")))
}

pub async fn remove(
    State(context): State<Arc<Context>>,
    Path(id): Path<u64>,
) -> Result<StatusCode, Fault> {
    context.tasks.remove(id).map(|()| StatusCode::NO_CONTENT)
}
