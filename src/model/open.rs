//! Opens a model by its name, or from a file of any released format.

use std::path::Path;

use serde::Deserialize;

use super::file::{FORMAT, ModelFile};
use super::loaded::Model;
use super::{builtin, released};
use crate::error::{Error, ErrorKind, Result, ensure_at_most};
use crate::text::{from_json, read_text, unknown};

const LARGEST_FILE: usize = 16 << 20;

impl Model {
    /// One of `builtin`, `bolomey`, `feret` and `ziolkowski-2019`, or else the model in that file.
    ///
    /// # Errors
    /// There is no such name or file, or the file is damaged or of a later version.
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Self> {
        let path = name_or_path.as_ref();
        let name = path.to_string_lossy();
        if let Some(model) = builtin::named(&name) {
            return Ok(model());
        }
        if !name.contains(['.', '/', '\\']) && !path.exists() {
            let known = builtin::NAMED.map(|(name, _)| name);
            return Err(Error::new(ErrorKind::Invalid, unknown("model", &name, &known)));
        }
        Self::from_json(&read_text(path, LARGEST_FILE as u64)?).map_err(|error| error.in_file(path))
    }

    pub(crate) fn is_named(name: &str) -> bool {
        builtin::named(name).is_some()
    }

    /// Reads the text of a model file.
    ///
    /// # Errors
    /// The text is damaged, too long or of a later version.
    pub fn from_json(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: String,
        }
        ensure_at_most("bytes", text.len(), LARGEST_FILE)?;
        let damaged = |error: Error| match error.kind() {
            ErrorKind::TooLarge => error,
            _ => error.because("the model file is damaged"),
        };
        let Header { format } = from_json(text).map_err(damaged)?;
        let file: Result<ModelFile> = match format.as_str() {
            FORMAT => from_json(text),
            "mixwright-model/2" => released::second_format(text),
            "mixwright-model/1" => released::first_format(text),
            other => {
                let is_later = other.starts_with("mixwright-model/");
                let cause =
                    if is_later { "; it is from a later mixwright, so upgrade" } else { "" };
                let message =
                    format!("expected a model of format `{FORMAT}`, found `{other}`{cause}");
                return Err(Error::invalid("format", message));
            }
        };
        let file = file.map_err(damaged)?;
        file.validate().map_err(damaged)?;
        Ok(Self::new(file))
    }
}
