//! Studies: one that the caller waits for, and those that run in the background.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::ask::Options;
use super::body;
use super::formats::{Format, not_offered, render};
use crate::engine::Answer;
use crate::error::{Error, ErrorKind};
use crate::serve::context::{Context, Queue};
use crate::serve::fault::Fault;
use crate::serve::reply::{CSV, JSON, Reply, WORKBOOK, json, reply};
use crate::serve::store::LARGEST_FILE;
use crate::serve::tasks::Task;
use crate::study::{RowFormat, Study};

const LONGEST_IN_BACKGROUND: Duration = Duration::from_secs(3600);
/// Results are held in memory until they are fetched.
const MOST_CASES: usize = 500_000;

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
        Self { id, state, cases: task.cases, progress, error }
    }
}

/// Validates a study, so that its faults are told before anything runs.
fn prepare(
    context: &Context,
    options: &Options,
    text: &str,
    cancelled: &Arc<AtomicBool>,
) -> Result<Study, Fault> {
    let study = || {
        if matches!(options.format, Format::Ticket | Format::Submittal | Format::Model) {
            return Err(not_offered());
        }
        let engine = options.engine(context)?.into_owned().cancelled_by(cancelled.clone());
        let study = engine.study(&options.document(context, text)?)?;
        if study.cases() > MOST_CASES {
            let message = format!(
                "it has {} cases, and the server's limit is {MOST_CASES}; the command line takes more",
                study.cases()
            );
            return Err(Error::new(ErrorKind::TooLarge, message).under("study"));
        }
        Ok(study)
    };
    study().map_err(|error| Fault::of_request(&error, text))
}

/// Each study has threads of its own. In a shared pool, a short one would wait for a long one.
fn run(study: Study, format: Format, task: &Task, limit: Duration) -> Result<Reply, Fault> {
    let threads = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
    let threads = threads.map_err(|error| Fault::new(StatusCode::TOO_MANY_REQUESTS, error))?;
    let (started, cancelled) = (Instant::now(), task.cancelled.clone());
    let alarm = tokio::spawn(async move {
        tokio::time::sleep(limit).await;
        cancelled.store(true, Ordering::Relaxed);
    });
    let result = threads.install(|| solve_and_write(study, format, task));
    alarm.abort();
    // Cases that were cut short are no answer, even if every row was written.
    match task.is_cancelled() {
        false => result,
        true if started.elapsed() < limit => {
            Err(Fault::new(StatusCode::CONFLICT, "the study was cancelled"))
        }
        true => {
            let message = format!("the study takes over the limit of {} s", limit.as_secs_f64());
            Err(Fault::new(StatusCode::PAYLOAD_TOO_LARGE, message))
        }
    }
}

fn solve_and_write(study: Study, format: Format, task: &Task) -> Result<Reply, Fault> {
    let mut on_progress = |share: f64| {
        task.advance(share);
        if task.is_cancelled() { Err(io::ErrorKind::TimedOut.into()) } else { Ok(()) }
    };
    let (rows, media_type) = match (format, format.layout()) {
        (_, Some(layout)) => (RowFormat::Bill(layout), CSV),
        (Format::Csv, _) => (RowFormat::Csv, CSV),
        (Format::Json, _) => (RowFormat::Json, JSON),
        (Format::Xlsx, _) => (RowFormat::Xlsx, WORKBOOK),
        _ => {
            return Ok(render(
                &Answer::Study(Box::new(study.into_result(&mut on_progress)?)),
                format,
            )?);
        }
    };
    let mut bytes = Bounded(Vec::new());
    let written = study.write(rows, &mut bytes, &mut on_progress);
    written.map_err(|error| Error::new(ErrorKind::TooLarge, error))?;
    Ok(reply(media_type, bytes.0))
}

/// Memory for a result, up to the size of the largest file.
struct Bounded(Vec<u8>);

impl Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > LARGEST_FILE {
            let mebibytes = LARGEST_FILE >> 20;
            return Err(io::Error::other(format!(
                "the result is over the limit of {mebibytes} MiB"
            )));
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Cancels a study when its caller hangs up, which drops the future that waits for it.
struct CancelOnDrop(Arc<Task>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

pub async fn while_waiting(
    context: Arc<Context>,
    options: Options,
    text: String,
) -> Result<Reply, Fault> {
    let task = Arc::new(Task::default());
    let _waiting = CancelOnDrop(task.clone());
    let work = move |context: &Context| {
        run(
            prepare(context, &options, &text, &task.cancelled)?,
            options.format,
            &task,
            context.time_limit,
        )
    };
    context.work(Queue::Long, work).await
}

pub async fn start(
    State(context): State<Arc<Context>>,
    Query(options): Query<Options>,
    body: Body,
) -> Result<(StatusCode, Reply), Fault> {
    let (text, shared) = (body::text(body).await?, context.clone());
    let work = move |context: &Context| {
        let cancelled = Arc::default();
        let study = prepare(context, &options, &text, &cancelled)?;
        let (id, task) = context.tasks.add(study.cases(), cancelled)?;
        let status = StudyStatus::of(id, &task);
        tokio::task::spawn_blocking(move || {
            let work = |_: &Context| run(study, options.format, &task, LONGEST_IN_BACKGROUND);
            task.result.get_or_init(|| shared.without_panic(work));
        });
        Ok((StatusCode::ACCEPTED, json(&status)))
    };
    context.work(Queue::Long, work).await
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
