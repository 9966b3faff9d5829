//! Reading files and JSON, with errors that name the place.

use serde::de::DeserializeOwned;

use crate::error::{Error, ErrorKind, Result};

/// Deserialises JSON. An error names the key and the line.
pub fn from_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| Error::new(ErrorKind::Syntax, error))
}
