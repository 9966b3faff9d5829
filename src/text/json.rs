//! Serde's errors in the user's words, with their key and line.

use serde::de::DeserializeOwned;

use super::unknown;
use crate::error::{Cause, Error, ErrorKind, Result};

/// Deserialises JSON. An error names the key and the line.
pub fn from_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| {
        // Tracking keys is slow, so it is done only to explain a failure.
        let tracked =
            serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_str(text));
        let position = format!(" at line {} column {}", error.line(), error.column());
        let message = error.to_string().replace(&position, "");
        let located = match tracked.err().filter(|_| error.is_data()) {
            Some(tracked) => explained(tracked.path(), &message),
            None => Error::new(
                ErrorKind::Syntax,
                format!("not valid JSON: {message} at column {}", error.column()),
            ),
        };
        located.on_line(error.line().max(1))
    })
}

/// Puts one of serde's messages into the user's words.
pub fn explained(path: &serde_path_to_error::Path, message: &str) -> Error {
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    // Serde gives its errors only as text.
    let is_unknown_key = message.starts_with("unknown field");
    let message = match quoted.split_first() {
        Some((found, known)) if is_unknown_key => unknown("key", found, known),
        Some((found, known)) if message.starts_with("unknown variant") => {
            unknown("value", found, known)
        }
        _ => [
            ("missing field", "missing key"),
            ("duplicate field", "repeated key"),
            ("invalid type: ", "found "),
            ("invalid value: ", "found "),
            ("expected f64", "expected a number"),
            ("expected usize", "expected a whole number"),
            ("expected u64", "expected a whole number"),
            ("expected a sequence", "expected a list"),
            ("expected a map", "expected a table"),
            ("expected struct ", "expected a table: "),
            ("found sequence", "found a list"),
            ("found map", "found a table"),
        ]
        .iter()
        .fold(message.to_owned(), |message, (theirs, ours)| message.replace(theirs, ours)),
    };
    let error = match path.iter().len() {
        0 => Error::new(ErrorKind::Invalid, message),
        _ => Error::invalid(path, message),
    };
    if is_unknown_key { error.caused_by(Cause::UnknownKey) } else { error }
}
