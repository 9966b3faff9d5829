//! The pool of threads, of which the system may refuse some or all.

use std::sync::mpsc;
use std::thread;

use rayon::{ThreadBuilder, ThreadPoolBuilder};

/// Rayon panics later if its own start fails, so it is given only threads that already run.
pub fn start(wanted: Option<usize>) -> anyhow::Result<()> {
    let by_variable =
        || std::env::var("RAYON_NUM_THREADS").ok()?.parse().ok().filter(|&count| count > 0);
    let wanted =
        wanted.or_else(by_variable).or_else(|| Some(thread::available_parallelism().ok()?.get()));
    let waiting = |_| {
        let (sender, work) = mpsc::channel::<ThreadBuilder>();
        thread::Builder::new()
            .spawn(move || work.recv().map(ThreadBuilder::run))
            .ok()
            .map(|_| sender)
    };
    let mut running = Vec::from_iter((0..wanted.unwrap_or(1)).map_while(waiting));
    let pool = ThreadPoolBuilder::new().num_threads(running.len().max(1));
    let pool = if running.is_empty() { pool.use_current_thread() } else { pool };
    let hand_over = |work: ThreadBuilder| {
        let sent = running.pop().and_then(|thread| thread.send(work).ok());
        sent.ok_or_else(|| std::io::Error::other("a thread has ended"))
    };
    Ok(pool.spawn_handler(hand_over).build_global()?)
}
