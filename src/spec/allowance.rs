//! What an engine allows the work of a request, whatever its spec asks for.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use crate::error::{Error, ErrorKind, Result};

#[derive(Clone, Debug, Default)]
pub struct Allowance {
    /// For each design.
    pub time_limit: Option<Duration>,
    /// Stops them all once it is set.
    pub cancel: Option<Arc<AtomicBool>>,
}

impl Allowance {
    /// The same, with a flag that [`keep_to`](Self::keep_to) can set.
    pub fn stoppable(&self) -> Self {
        Self { cancel: Some(self.cancel.clone().unwrap_or_default()), ..*self }
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed))
    }

    /// Does some work, which is cancelled once it passes `limit`. Work that was cut short is no
    /// answer, however it ended. `what` names it in the error.
    pub fn keep_to<T>(
        &self,
        limit: Option<Duration>,
        what: &str,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let started = Instant::now();
        let done = thread::scope(|scope| {
            // Dropping the sender at the end of the work calls off the alarm.
            let (_working, alarm) = mpsc::channel::<()>();
            if let Some((limit, cancel)) = limit.zip(self.cancel.as_ref()) {
                let watch = move || {
                    let is_late = alarm.recv_timeout(limit) == Err(RecvTimeoutError::Timeout);
                    cancel.fetch_or(is_late, Ordering::Relaxed);
                };
                thread::Builder::new().spawn_scoped(scope, watch).map_err(|error| {
                    let message = format!("the system refuses a thread for {what}: {error}");
                    Error::new(ErrorKind::TooLarge, message)
                })?;
            }
            work()
        });
        match limit.filter(|&limit| started.elapsed() >= limit) {
            _ if !self.is_cancelled() => done,
            Some(limit) => {
                let message = format!("{what} takes over the limit of {} s", limit.as_secs_f64());
                Err(Error::new(ErrorKind::TooLarge, message))
            }
            None => Err(Error::new(ErrorKind::Cancelled, format!("{what} was cancelled"))),
        }
    }
}
