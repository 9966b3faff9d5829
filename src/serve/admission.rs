//! Who may work now. Each piece of work waits for a turn and for its memory, or is refused.

use std::sync::Arc;
use std::time::Duration;

use axum::body::HttpBody;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::Response;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::fault::Fault;
use crate::engine::Need;

/// Requests wait in two queues, so that a design never waits for a study or a large table.
#[derive(Clone, Copy)]
pub enum Queue {
    Quick,
    Long,
}

/// How many requests of each queue are worked on at once, for each core.
const AT_ONCE: [usize; 2] = [8, 1];
/// The eighths of the memory that each queue may take. The last is for the bodies of requests.
const EIGHTHS: [usize; 2] = [1, 6];
/// Bodies up to this size never wait, so that large ones cannot hold up a design.
const SMALL_BODY: u64 = 64 << 10;

/// Work waits for as long as the time limit, but at least this long.
const LEAST_PATIENCE: Duration = Duration::from_secs(5);

pub struct Admission {
    turns: [Arc<Semaphore>; 2],
    /// In MiB.
    memory: [Arc<Semaphore>; 2],
    bodies: Arc<Semaphore>,
    eighth: usize,
    patience: Duration,
}

/// Work may go on for as long as it holds these.
pub struct Ticket {
    pub turn: OwnedSemaphorePermit,
    pub memory: OwnedSemaphorePermit,
}

impl Admission {
    pub fn new(mebibytes: usize, patience: Duration) -> Self {
        let (cores, eighth) = (rayon::current_num_threads().max(2), mebibytes / 8);
        let permits = |count: usize| Arc::new(Semaphore::new(count));
        Self {
            turns: AT_ONCE.map(|each| permits(each * cores)),
            memory: EIGHTHS.map(|share| permits(share * eighth)),
            bodies: permits(eighth),
            eighth,
            patience: patience.max(LEAST_PATIENCE),
        }
    }

    /// Quick work that needs more memory than its queue has waits with the long.
    pub fn queue_for(&self, need: Need) -> Queue {
        let fits = need.mebibytes <= EIGHTHS[Queue::Quick as usize] * self.eighth;
        if need.is_quick && fits { Queue::Quick } else { Queue::Long }
    }

    /// The memory of quick work, if that is free just now.
    pub fn at_once(&self, need: Need) -> Option<OwnedSemaphorePermit> {
        let memory = self.memory[Queue::Quick as usize].clone();
        memory
            .try_acquire_many_owned(need.mebibytes.try_into().ok()?)
            .ok()
            .filter(|_| need.is_quick)
    }

    pub async fn admit(&self, queue: Queue, mebibytes: usize) -> Result<Ticket, Fault> {
        let most = EIGHTHS[queue as usize] * self.eighth;
        if mebibytes > most {
            let enough = (8 * mebibytes.div_ceil(EIGHTHS[queue as usize])).next_multiple_of(256);
            let message = format!(
                "this may take {mebibytes} MiB, and the server has {most} for one request; start it with --memory {enough}, or use the command line"
            );
            return Err(Fault::new(StatusCode::PAYLOAD_TOO_LARGE, message));
        }
        let both = async {
            let memory = self.memory[queue as usize]
                .clone()
                .acquire_many_owned(mebibytes as u32)
                .await
                .ok()?;
            Some(Ticket {
                turn: self.turns[queue as usize].clone().acquire_owned().await.ok()?,
                memory,
            })
        };
        self.in_time(both).await
    }

    async fn in_time<T>(&self, waiting: impl Future<Output = Option<T>>) -> Result<T, Fault> {
        timeout(self.patience, waiting).await.ok().flatten().ok_or_else(|| {
            let seconds = self.patience.as_secs_f64();
            let message = format!(
                "the server was busy for {seconds} s, and has not started this; ask again later"
            );
            Fault::new(StatusCode::TOO_MANY_REQUESTS, message)
        })
    }
}

/// A large body is read only once there is room for it. One of unknown length takes all the room.
pub async fn hold_body(
    State(admission): State<Arc<Admission>>,
    request: Request,
    next: Next,
) -> Result<Response, Fault> {
    let bytes = request.body().size_hint().upper().unwrap_or(u64::MAX);
    if bytes <= SMALL_BODY {
        return Ok(next.run(request).await);
    }
    let mebibytes = bytes.div_ceil(1 << 20).min(admission.eighth as u64);
    let room = admission.bodies.clone().acquire_many_owned(mebibytes as u32);
    let _held = admission.in_time(async { room.await.ok() }).await?;
    Ok(next.run(request).await)
}
