//! What all requests share, and the threads that do their work.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;

use super::fault::Fault;
use super::store::Store;
use super::tasks::Tasks;
use crate::engine::Engine;
use crate::error::{Error, ErrorKind, Result, guarded};
use crate::spec::Document;

/// Requests wait in two queues, so that a design never waits for a study or a large table.
#[derive(Clone, Copy)]
pub enum Queue {
    Quick,
    Long,
}

/// How many requests of each queue are worked on at once, for each core.
const AT_ONCE: [usize; 2] = [8, 1];

pub struct Context {
    pub store: Store,
    pub engine: Engine,
    pub time_limit: Duration,
    pub tasks: Tasks,
    queues: [Arc<Semaphore>; 2],
}

impl Context {
    pub fn new(folder: &Path, time_limit: Duration) -> Result<Self> {
        let cores = rayon::current_num_threads();
        Ok(Self {
            store: Store::open(folder)?,
            engine: Engine::new(Document::default())?.with_time_limit(time_limit),
            time_limit,
            tasks: Tasks::default(),
            queues: AT_ONCE.map(|each| Arc::new(Semaphore::new(each * cores.max(2)))),
        })
    }

    /// Does work that computes or touches the disk, in its turn. A caller that hangs up loses its turn.
    pub async fn work<T: Send + 'static>(
        self: Arc<Self>,
        queue: Queue,
        work: impl FnOnce(&Self) -> std::result::Result<T, Fault> + Send + 'static,
    ) -> std::result::Result<T, Fault> {
        let turn = self.queues[queue as usize].clone().acquire_owned().await;
        let done = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            self.without_panic(work)
        });
        done.await.map_err(|error| Error::new(ErrorKind::Internal, error))?
    }

    /// Runs some work, and makes its fault fit to be sent.
    pub fn without_panic<T>(
        &self,
        work: impl FnOnce(&Self) -> std::result::Result<T, Fault>,
    ) -> std::result::Result<T, Fault> {
        guarded(|| Ok(work(self)))?.map_err(|fault| fault.relative_to(self.store.folder()))
    }
}
