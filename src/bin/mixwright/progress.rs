//! A progress bar on standard error, shown only on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const STEPS: f64 = 1e12;

/// A bar that each call advances by a share of the whole work. It clears itself when dropped.
pub fn by_share(task: &'static str) -> impl Fn(f64) + Sync {
    let style = ProgressStyle::with_template("{msg} [{bar:40}] {percent} %, {eta} left")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(STEPS as u64)
        .with_style(style.progress_chars("=> "))
        .with_message(task)
        .with_finish(ProgressFinish::AndClear);
    bar.tick();
    move |share| bar.inc((share * STEPS) as u64)
}
