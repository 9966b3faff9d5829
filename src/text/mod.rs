//! Reading text: files, TOML and JSON, and values as people spell them. Knows no concrete.

mod files;
mod json;
mod names;
mod resolver;
mod source;
pub mod tree;
mod values;
mod wording;

#[cfg(feature = "serve")]
pub use files::decoded;
pub use files::{line_at, read_bytes, read_text};
pub use json::{explained, from_json};
pub use names::{choose, fold, unknown};
pub(crate) use names::{named, spelled};
pub use resolver::Files;
#[cfg(feature = "serve")]
pub(crate) use resolver::is_hidden;
pub use source::{Source, typed};
pub use values::{number, numbers, one_or_many, parse_number, scalar_text, text_or_number};
pub use wording::{Wording, count};
