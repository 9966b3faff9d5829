//! Turns the name of a file in a spec or a request into a path that may be opened.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::error::{Error, ErrorKind, Result};

/// Where the files that a spec names are looked for, and which of them it may read.
///
/// The default reads any file, relative to the working directory.
#[derive(Clone, Debug, Default)]
pub struct Files {
    /// Relative names start here.
    folder: PathBuf,
    /// The folder, with its links followed, that no path may leave.
    fence: Option<Arc<Path>>,
}

pub(crate) fn is_hidden(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

impl Files {
    /// Allows only the files in `folder` and below it, for specs from people who may read no others.
    ///
    /// # Errors
    /// There is no such folder.
    pub fn within(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref().canonicalize().map_err(|error| {
            Error::new(ErrorKind::Io, format!("cannot open the folder: {error}")).in_file(&folder)
        })?;
        Ok(Self { fence: Some(folder.as_path().into()), folder })
    }

    /// The path that a name stands for. The file need not exist yet.
    ///
    /// # Errors
    /// It leads out of the allowed folder, by `..`, by an absolute path or through a link,
    /// or to a hidden file in it.
    pub fn path(&self, name: impl AsRef<Path>) -> Result<PathBuf> {
        let joined = self.folder.join(&name);
        let Some(fence) = &self.fence else { return Ok(joined) };
        let mut path = PathBuf::new();
        for part in joined.components() {
            match part {
                Component::ParentDir => drop(path.pop()),
                part => path.push(part),
            }
        }
        // The nearest part that exists decides where links lead. A link to nothing is refused.
        let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok());
        let real = existing.and_then(|part| part.canonicalize().ok());
        let is_inside = real.is_some_and(|real| real.starts_with(fence));
        let refusal = match path.strip_prefix(fence).ok().filter(|_| is_inside) {
            None => "this path leads out of the folder",
            Some(inner) if inner.iter().any(is_hidden) => "a hidden file cannot be used",
            Some(_) => return Ok(path),
        };
        Err(Error::new(ErrorKind::Forbidden, refusal).in_file(name))
    }

    /// The same rules, for the names that stand in `file`.
    pub(crate) fn beside(&self, file: &Path) -> Self {
        let folder = file.parent().map(Path::to_owned).unwrap_or_default();
        Self { folder, fence: self.fence.clone() }
    }

    pub(crate) fn is_fenced(&self) -> bool {
        self.fence.is_some()
    }
}
