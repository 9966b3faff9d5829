//! Studies that run in the background: their progress, their results, and cancelling them.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use axum::http::StatusCode;

use super::fault::Fault;
use super::reply::Reply;

const MOST_RUNNING: usize = 4;
/// The oldest finished one is forgotten to make room.
const MOST_KEPT: usize = 8;

#[derive(Default)]
pub struct Task {
    pub cases: usize,
    /// The share that is done, as the bits of an `f64`.
    done: AtomicU64,
    /// Every search of the study heeds it.
    pub cancelled: Arc<AtomicBool>,
    pub result: OnceLock<Result<Reply, Fault>>,
}

impl Task {
    pub fn progress(&self) -> f64 {
        f64::from_bits(self.done.load(Ordering::Relaxed)).min(1.0)
    }

    /// Only the task's own thread calls this.
    pub fn advance(&self, share: f64) {
        self.done.store((self.progress() + share).to_bits(), Ordering::Relaxed);
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}

#[derive(Default)]
pub struct Tasks {
    by_id: Mutex<BTreeMap<u64, Arc<Task>>>,
    last_id: AtomicU64,
}

impl Tasks {
    fn lock(&self) -> MutexGuard<'_, BTreeMap<u64, Arc<Task>>> {
        self.by_id.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, cases: usize, cancelled: Arc<AtomicBool>) -> Result<(u64, Arc<Task>), Fault> {
        let mut tasks = self.lock();
        let finished = tasks.iter().filter(|(_, task)| task.result.get().is_some());
        let finished: Vec<u64> = finished.map(|(&id, _)| id).collect();
        if tasks.len() - finished.len() >= MOST_RUNNING {
            let message = format!("{MOST_RUNNING} studies are running; wait for one, or cancel it");
            return Err(Fault::new(StatusCode::TOO_MANY_REQUESTS, message));
        }
        if tasks.len() >= MOST_KEPT {
            tasks.remove(&finished[0]);
        }
        let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        let task = Arc::new(Task { cases, cancelled, ..Task::default() });
        tasks.insert(id, task.clone());
        Ok((id, task))
    }

    pub fn get(&self, id: u64) -> Result<Arc<Task>, Fault> {
        self.lock().get(&id).cloned().ok_or_else(|| unknown(id))
    }

    /// Stops it if it still runs, and forgets it.
    pub fn remove(&self, id: u64) -> Result<(), Fault> {
        self.lock().remove(&id).map(|task| task.cancel()).ok_or_else(|| unknown(id))
    }
}

fn unknown(id: u64) -> Fault {
    Fault::new(StatusCode::NOT_FOUND, format!("there is no study {id}"))
}
