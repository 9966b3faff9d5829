//! Writing, so that a file appears whole or not at all, and Ctrl-C leaves no half of a row.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, bail};

use crate::ending::say;

const INTERRUPTED: i32 = 130;
/// How long Ctrl-C waits for a reader that has stopped reading.
const PATIENCE: Duration = Duration::from_secs(1);

/// The file that is being written beside its target.
struct Draft {
    path: PathBuf,
    /// Commands that stream flush after whole rows, and those rows are worth keeping.
    has_rows: bool,
}

/// It is also held for each write, so that Ctrl-C falls between two.
static DRAFT: Mutex<Option<Draft>> = Mutex::new(None);

fn draft() -> MutexGuard<'static, Option<Draft>> {
    DRAFT.lock().unwrap_or_else(PoisonError::into_inner)
}

fn heed_ctrl_c() {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| drop(ctrlc::set_handler(stop)));
}

fn stop() {
    let _watch = std::thread::Builder::new().spawn(|| {
        std::thread::sleep(PATIENCE);
        std::process::exit(INTERRUPTED);
    });
    let held = draft();
    match &*held {
        Some(Draft { path, has_rows: true }) => {
            say(format_args!("\nThe rows so far are in {}.", path.display()))
        }
        Some(Draft { path, .. }) => drop(fs::remove_file(path)),
        None => {}
    }
    std::process::exit(INTERRUPTED);
}

struct Uninterrupted<W>(W);

impl<W: Write> Write for Uninterrupted<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let _held = draft();
        self.0.write_all(bytes).and_then(|()| self.0.flush()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        draft().iter_mut().for_each(|draft| draft.has_rows = true);
        Ok(())
    }
}

/// Each `write_all` of `content` arrives whole or not at all.
pub fn write_to(out: impl Write, content: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    heed_ctrl_c();
    let mut out = BufWriter::with_capacity(1 << 16, Uninterrupted(out));
    content(&mut out)?;
    out.into_inner().map_err(io::IntoInnerError::into_error)?;
    Ok(())
}

/// Writes beside the file, then puts the result in its place.
pub fn write_file(path: &Path, content: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let context = || format!("{}: cannot write the file", path.display());
    let written = if is_special(path) {
        write_to(File::options().append(true).open(path).with_context(context)?, content)
    } else {
        replace(&path.canonicalize().unwrap_or_else(|_| path.to_owned()), content)
    };
    written.map_err(|error| if error.is::<io::Error>() { error.context(context()) } else { error })
}

fn replace(target: &Path, content: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    heed_ctrl_c();
    let mut held = draft();
    let name = format!("{}.", target.file_name().unwrap_or_default().display());
    let file = tempfile::Builder::new()
        .prefix(&name)
        .suffix(".partial")
        .make_in(folder_of(target), |path| File::create_new(path))
        .map_err(|error| io::Error::from(error.kind()))?;
    *held = Some(Draft { path: file.path().to_owned(), has_rows: false });
    drop(held);

    write_to(file.as_file(), content)?;
    if let Ok(old) = fs::metadata(target) {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_all()?;
    let mut held = draft();
    *held = None;
    file.persist(target).map_err(io::Error::from)?;
    Ok(())
}

/// Refuses, before any work is done, a file that the command also uses or could not write.
pub fn ensure_writable(file: &Path, others: &[PathBuf]) -> Result<()> {
    let resolved = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    let mut others = others.iter().map(PathBuf::as_path).chain([Path::new("/dev/stdin")]);
    let fault = if file.is_dir() {
        "this is a folder, not a file"
    } else if is_special(file) {
        return Ok(());
    } else if others.any(|other| resolved(other) == resolved(file)) {
        "this command also uses that file, and will not write over it"
    } else if fs::metadata(file).is_ok_and(|found| found.permissions().readonly()) {
        "the file is read-only"
    } else if !folder_of(file).is_dir() {
        "its folder does not exist"
    } else {
        return Ok(());
    };
    bail!("{}: {fault}", file.display())
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A device, a pipe or a stream that the shell opened, which can be written but not replaced.
fn is_special(path: &Path) -> bool {
    let streams = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];
    streams.iter().any(|stream| path.starts_with(stream))
        || fs::metadata(path).is_ok_and(|found| !found.is_file())
}

/// A reader that has seen enough, such as `head`, is no failure.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
