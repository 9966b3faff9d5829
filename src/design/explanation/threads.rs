//! Explanations run side by side only where that saves more than threads take to start.

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

const MOST_THREADS: usize = 4;

fn is_in_a_pool() -> bool {
    rayon::current_thread_index().is_some()
}

/// Gives `is_long` work threads that end with it. A shared pool may be busy with a study, and has no
/// threads at all in a forked process. If the system refuses them, the work goes on without.
pub fn with_own<T: Send>(is_long: bool, work: impl FnOnce() -> T + Send) -> T {
    let threads = || {
        ThreadPoolBuilder::new().num_threads(rayon::current_num_threads().min(MOST_THREADS)).build()
    };
    match (is_long && !is_in_a_pool()).then(threads) {
        Some(Ok(threads)) => threads.install(work),
        _ => work(),
    }
}

pub fn both<A: Send, B: Send>(
    one: impl FnOnce() -> A + Send,
    other: impl FnOnce() -> B + Send,
) -> (A, B) {
    if is_in_a_pool() { rayon::join(one, other) } else { (one(), other()) }
}

pub fn each<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync + Send) -> Vec<R> {
    match is_in_a_pool() {
        true => items.par_iter().with_max_len(1).map(work).collect(),
        false => items.iter().map(work).collect(),
    }
}
