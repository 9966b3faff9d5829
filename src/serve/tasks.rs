//! Studies that run in the background: their progress, their results, and cancelling them.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use axum::http::StatusCode;

use super::fault::Fault;
use super::reply::Reply;
use crate::engine::Request;

const MOST_RUNNING: usize = 4;
/// The oldest finished one is forgotten to make room.
const MOST_KEPT: usize = 8;
/// The same where their results take more than this.
const MOST_KEPT_BYTES: usize = 128 << 20;

#[derive(Default)]
pub struct Task {
    pub cases: OnceLock<usize>,
    /// The share that is done.
    done: Mutex<f64>,
    cancelled: Arc<AtomicBool>,
    pub result: OnceLock<Result<Reply, Fault>>,
}

impl Task {
    /// Makes a request tell this task its progress, and stop when this is cancelled.
    pub fn follow(self: &Arc<Self>, request: &mut Request) {
        let task = self.clone();
        request.cancel = Some(self.cancelled.clone());
        request.progress = Some(Arc::new(move |share| *locked(&task.done) += share));
    }

    pub fn progress(&self) -> f64 {
        locked(&self.done).min(1.0)
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Default)]
pub struct Tasks {
    by_id: Mutex<BTreeMap<u64, Arc<Task>>>,
    last_id: AtomicU64,
}

impl Tasks {
    pub fn add(&self, task: Arc<Task>) -> Result<u64, Fault> {
        let mut tasks = locked(&self.by_id);
        let finished = tasks.iter().filter(|(_, task)| task.result.get().is_some());
        let finished: Vec<u64> = finished.map(|(&id, _)| id).collect();
        if tasks.len() - finished.len() >= MOST_RUNNING {
            let message = format!("{MOST_RUNNING} studies are running; wait for one, or cancel it");
            return Err(Fault::new(StatusCode::TOO_MANY_REQUESTS, message));
        }
        let mut bytes = 0;
        let running = tasks.len() - finished.len();
        for (later, id) in finished.iter().rev().enumerate() {
            bytes += tasks[id].result.get().into_iter().flatten().map(Reply::size).sum::<usize>();
            if running + later + 1 >= MOST_KEPT || later > 0 && bytes > MOST_KEPT_BYTES {
                tasks.remove(id);
            }
        }
        let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        tasks.insert(id, task);
        Ok(id)
    }

    pub fn get(&self, id: u64) -> Result<Arc<Task>, Fault> {
        locked(&self.by_id).get(&id).cloned().ok_or_else(|| unknown(id))
    }

    /// Stops it if it still runs, and forgets it.
    pub fn remove(&self, id: u64) -> Result<(), Fault> {
        locked(&self.by_id).remove(&id).map(|task| task.cancel()).ok_or_else(|| unknown(id))
    }
}

fn unknown(id: u64) -> Fault {
    Fault::new(StatusCode::NOT_FOUND, format!("there is no study {id}"))
}
