//! The library's one error type.

use std::fmt;
use std::ops::RangeInclusive;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use serde_json::{Value, json};

/// What went wrong, for callers that react differently to each cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be read, or an answer could not be written.
    Io,
    /// The text is not TOML or JSON.
    Syntax,
    /// A key or a value is unknown, missing, out of range or at odds with another.
    Invalid,
    /// A path leads out of the folder that may be read.
    Forbidden,
    /// The input is past a stated limit of size.
    TooLarge,
    /// There is no recipe that meets the rules, and the format that was asked for needs one.
    NoRecipe,
    /// The caller cancelled a study.
    Cancelled,
    /// A fault in mixwright itself, caught before it could reach another language.
    Internal,
}

/// Where in the input an error lies. Each part is present when it is known.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The file, or the command-line flag, that held the input.
    pub file: Option<String>,
    /// The line, counted from 1.
    pub line: Option<usize>,
    /// The dotted key, such as `materials.sand.density`.
    pub key: Option<String>,
}

/// Bad input, with its place and its cause.
///
/// A job that no recipe can meet is not an error: see [`Verdict`](crate::Verdict).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    location: Box<Location>,
    cause: Option<Cause>,
}

/// The faults of an [`ErrorKind::Invalid`] error that the library itself tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    UnknownKey,
    /// Two values are each in range, but do not go together.
    Clash,
}

/// The result of a call that reads input.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string(), location: Box::default(), cause: None }
    }

    pub(crate) fn invalid(key: impl fmt::Display, message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Invalid, message).under(key)
    }

    pub(crate) fn caused_by(self, cause: Cause) -> Self {
        Self { cause: Some(cause), ..self }
    }

    pub(crate) fn is_caused_by(&self, cause: Cause) -> bool {
        self.cause == Some(cause)
    }

    /// A least value above the most.
    pub(crate) fn above_max(key: &str, found: impl fmt::Display, max: impl fmt::Display) -> Self {
        Self::invalid(key, format!("expected at most `max` ({max}), found {found}"))
            .caused_by(Cause::Clash)
    }

    /// Puts `parent` before the error's key.
    pub(crate) fn under(mut self, parent: impl fmt::Display) -> Self {
        self.location.key = Some(match self.location.key.take() {
            Some(key) => format!("{parent}.{key}"),
            None => parent.to_string(),
        });
        self
    }

    /// Puts a wider cause before the message.
    pub(crate) fn because(mut self, cause: &str) -> Self {
        self.message = format!("{cause}: {}", self.message);
        self
    }

    /// Without its file and line, for a caller that knows the place better.
    pub(crate) fn unplaced(mut self) -> Self {
        (self.location.file, self.location.line) = (None, None);
        self
    }

    /// Names the file, unless the error already has one.
    pub fn in_file(mut self, file: impl AsRef<Path>) -> Self {
        self.location.file.get_or_insert_with(|| file.as_ref().display().to_string());
        self
    }

    /// Sets the line, counted from 1.
    pub fn on_line(mut self, line: usize) -> Self {
        self.location.line = Some(line);
        self
    }

    /// The kind of fault.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The cause, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The place.
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// The JSON that stands in place of an answer. The request's `id` is echoed if it can be read.
    pub fn to_json(&self, request: &str) -> Value {
        #[derive(serde::Deserialize)]
        struct Labelled {
            id: Value,
        }
        let id = serde_json::from_str(request.trim_start_matches('\u{feff}'))
            .ok()
            .or_else(|| toml::from_str(request).ok())
            .map(|Labelled { id }| id);
        let Location { file, line, key } = self.location();
        json!({
            "format": "mixwright-design/1", "id": id, "status": "error", "error": self.to_string(),
            "kind": self.kind(), "file": file, "line": line, "key": key,
        })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.location.file, self.location.line) {
            (Some(file), Some(line)) => write!(out, "{file}:{line}: ")?,
            (Some(file), None) => write!(out, "{file}: ")?,
            (None, Some(line)) => write!(out, "line {line}: ")?,
            (None, None) => {}
        }
        if let Some(key) = &self.location.key {
            write!(out, "{key}: ")?;
        }
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(ErrorKind::Io, error)
    }
}

/// Runs some work for a foreign caller, turning a panic into an error.
pub(crate) fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let cause = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("unknown");
        Err(Error::new(ErrorKind::Internal, format!("a fault in mixwright itself: {cause}")))
    })
}

/// Returns an [`ErrorKind::Invalid`] error at `key` unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $key:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::Error::invalid($key, format!($($message)+)));
        }
    };
}
pub(crate) use ensure;

/// Refuses a count that is past a stated limit.
pub(crate) fn ensure_at_most(key: &str, count: usize, limit: usize) -> Result<()> {
    if count > limit {
        let message = format!("there are {count}, and the limit is {limit}");
        return Err(Error::new(ErrorKind::TooLarge, message).under(key));
    }
    Ok(())
}

/// Refuses a number that is present and out of range.
pub(crate) fn within(key: &str, value: Option<f64>, range: RangeInclusive<f64>) -> Result<()> {
    if let Some(value) = value {
        ensure!(
            range.contains(&value),
            key,
            "expected {} to {}, found {value}",
            range.start(),
            range.end()
        );
    }
    Ok(())
}
