//! The folder: the same files that the command line reads. A save is atomic, and replaces only the
//! content that its caller has seen.

mod listing;
mod precondition;
mod rewrite;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use axum::http::StatusCode;
use serde_json::Value;
use sha2::{Digest, Sha256};

pub use listing::Listing;
use listing::{SPEC_ENDINGS, TABLE_ENDINGS, has_ending};
pub use precondition::{Precondition, tag_of};

use super::fault::Fault;
use crate::error::{Error, ErrorKind};
use crate::spec::Document;
use crate::text::{Files, Source, decoded, is_hidden, read_bytes};

pub const LARGEST_FILE: usize = 128 << 20;
pub const SAMPLE_PLANT: &str = include_str!("../../../specs/sample-plant.toml");

/// What an empty folder starts with.
const SAMPLES: [(&str, &str); 2] =
    [("plant.toml", SAMPLE_PLANT), ("first-job.toml", include_str!("first-job.toml"))];

pub struct Store {
    files: Files,
    folder: PathBuf,
    /// Held from the look at a file's version until the new content is in its place.
    saving: Mutex<()>,
}

/// A fingerprint of a file's content.
pub fn version_of(bytes: &[u8]) -> String {
    Sha256::digest(bytes)[..12].iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Store {
    /// Makes the folder if there is none, and gives an empty one the samples.
    pub fn open(folder: &Path) -> crate::error::Result<Self> {
        let fault = |error: io::Error| {
            Error::new(ErrorKind::Io, format!("cannot use the folder: {error}")).in_file(folder)
        };
        fs::create_dir_all(folder).map_err(fault)?;
        let files = Files::within(folder)?;
        let store = Self { folder: files.path("")?, files, saving: Mutex::default() };
        if fs::read_dir(folder).map_err(fault)?.flatten().all(|entry| is_hidden(&entry.file_name()))
        {
            for (name, text) in SAMPLES {
                let path = store.folder.join(name);
                let draft = draft_beside(&path, text.as_bytes()).map_err(fault)?;
                draft.persist_noclobber(path).map_err(|error| fault(error.into()))?;
            }
        }
        Ok(store)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn files(&self) -> &Files {
        &self.files
    }

    /// The same fence, with relative names starting in a folder inside it.
    pub fn files_from(&self, folder: &str) -> crate::error::Result<Files> {
        if folder.is_empty() {
            return Ok(self.files.clone());
        }
        Ok(self.files.beside(&self.files.path(folder)?.join("spec")))
    }

    pub fn list(&self) -> Listing {
        Listing::of(&self.folder, &self.files)
    }

    /// Where a name leads, after links. Only what mixwright itself reads is served: the folder may
    /// also hold a user's scripts, keys and version control.
    fn path(&self, name: &str) -> Result<PathBuf, Fault> {
        let path = self.files.path(name)?;
        let path = path.canonicalize().unwrap_or(path);
        let mut parts = path.strip_prefix(&self.folder).unwrap_or(&path).components();
        let is_plain =
            parts.all(|part| matches!(part, Component::Normal(part) if !is_hidden(part)));
        let is_ours = has_ending(&path, &SPEC_ENDINGS) || has_ending(&path, &TABLE_ENDINGS);
        if !is_plain || !is_ours || name.contains(char::is_control) {
            let endings = [&SPEC_ENDINGS[..], &TABLE_ENDINGS].concat().join(", ");
            let message = format!("expected a file that is not hidden and ends in {endings}");
            return Err(Error::new(ErrorKind::Forbidden, message).in_file(name).into());
        }
        Ok(path)
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>, Fault> {
        content(&self.path(name)?)?
            .ok_or_else(|| Fault::new(StatusCode::NOT_FOUND, format!("there is no file `{name}`")))
    }

    /// A spec's keys as they were written, and its version.
    pub fn read_spec(&self, name: &str) -> Result<(Value, String), Fault> {
        let bytes = self.read(name)?;
        let text = decoded(&bytes).map_err(|error| error.in_file(name))?;
        let keys = Source::new(Some(name.to_owned()), &text).tree()?;
        Ok((keys, version_of(&bytes)))
    }

    /// Puts `bytes` in the place of the content that is `expected`. Returns the new version.
    pub fn write(
        &self,
        name: &str,
        bytes: &[u8],
        expected: &Precondition,
    ) -> Result<String, Fault> {
        let path = self.path(name)?;
        let cannot = |error: io::Error| {
            Error::new(ErrorKind::Io, format!("cannot write the file: {}", error.kind()))
                .in_file(name)
        };
        let draft = draft_beside(&path, bytes).map_err(cannot)?;
        // The look comes after the slow part, so that another program has the least time to slip in.
        let _saving = self.saving.lock().unwrap_or_else(PoisonError::into_inner);
        let found = content(&path)?.map(|bytes| version_of(&bytes));
        let written = version_of(bytes);
        if found.as_ref() == Some(&written) && !expected.excludes(&written) {
            return Ok(written);
        }
        expected.allow_save(name, found.as_deref())?;
        let placed =
            if found.is_some() { draft.persist(&path) } else { draft.persist_noclobber(&path) };
        placed.map_err(|error| cannot(error.into()))?;
        Ok(written)
    }

    /// Changes a spec file so that it has these keys. All else in it stays as it was written.
    pub fn save_spec(
        &self,
        name: &str,
        keys: &Value,
        expected: &Precondition,
    ) -> Result<String, Fault> {
        let path = self.path(name)?;
        if !has_ending(&path, &SPEC_ENDINGS) {
            return Err(Error::invalid("name", "a spec's name ends in .toml or .json").into());
        }
        Document::parse_with(&keys.to_string(), &self.files.beside(&self.files.path(name)?))?
            .spec()?;
        let old = content(&path)?;
        expected.allow_save(name, old.as_deref().map(version_of).as_deref())?;
        let old = decoded(&old.unwrap_or_default()).map_err(|error| error.in_file(name))?;
        let text = if has_ending(&path, &["json"]) || old.trim_start().starts_with('{') {
            format!("{keys:#}\n")
        } else {
            rewrite::with_keys(&old, keys).map_err(|error| error.in_file(name))?
        };
        self.write(name, text.as_bytes(), expected)
    }
}

fn content(path: &Path) -> Result<Option<Vec<u8>>, Fault> {
    Ok(path.is_file().then(|| read_bytes(path, LARGEST_FILE as u64)).transpose()?)
}

/// The content on the disk under a hidden name, from where one rename puts it in place whole.
fn draft_beside(path: &Path, bytes: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    let mut draft = builder.suffix(".partial").make_in(folder, |path| File::create_new(path))?;
    if let Ok(old) = fs::metadata(path) {
        if old.permissions().readonly() {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}
