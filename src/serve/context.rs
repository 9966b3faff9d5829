//! What all requests share, and the threads that do their work.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::OwnedSemaphorePermit;

pub use super::admission::Queue;
use super::admission::{Admission, Ticket};
use super::fault::Fault;
use super::store::Store;
use super::tasks::Tasks;
use crate::engine::Engine;
use crate::error::{Error, ErrorKind, Result, guarded};
use crate::spec::Document;

pub struct Context {
    pub store: Store,
    pub engine: Engine,
    pub time_limit: Duration,
    pub tasks: Tasks,
    pub admission: Arc<Admission>,
}

impl Context {
    pub fn new(folder: &Path, time_limit: Duration, mebibytes: usize) -> Result<Self> {
        Ok(Self {
            store: Store::open(folder)?,
            engine: Engine::new(Document::default())?.with_time_limit(time_limit),
            time_limit,
            tasks: Tasks::default(),
            admission: Arc::new(Admission::new(mebibytes, time_limit)),
        })
    }

    /// Does work that computes or touches the disk, in its turn. A caller that hangs up loses its turn.
    pub async fn work<T: Send + 'static>(
        self: Arc<Self>,
        queue: Queue,
        work: impl FnOnce(&Self) -> std::result::Result<T, Fault> + Send + 'static,
    ) -> std::result::Result<T, Fault> {
        self.work_with(queue, 0, |context, _memory| work(context)).await
    }

    /// The same for work that takes so much memory, which it may keep beyond its turn.
    pub async fn work_with<T: Send + 'static>(
        self: Arc<Self>,
        queue: Queue,
        mebibytes: usize,
        work: impl FnOnce(&Self, OwnedSemaphorePermit) -> std::result::Result<T, Fault> + Send + 'static,
    ) -> std::result::Result<T, Fault> {
        let Ticket { turn, memory } = self.admission.admit(queue, mebibytes).await?;
        let done = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            self.without_panic(|context| work(context, memory))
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
