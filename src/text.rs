//! Reading text: files, JSON, and values as people spell them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Error, ErrorKind, Result};

/// A file's bytes, refused as soon as they pass `limit`.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes));
    let size = read.map_err(|error| {
        Error::new(ErrorKind::Io, format!("cannot read the file: {error}")).in_file(path)
    })?;
    if size as u64 > limit {
        let message = format!("the file is larger than the limit of {} MiB", limit >> 20);
        return Err(Error::new(ErrorKind::TooLarge, message).in_file(path));
    }
    Ok(bytes)
}

/// A file's text, from UTF-8 or, with a byte-order mark, UTF-16.
pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    let bytes = read_bytes(path, limit)?;
    let (text, _, damaged) = encoding_rs::UTF_8.decode(&bytes);
    if damaged {
        let line = line_at(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
        return Err(Error::new(
            ErrorKind::Syntax,
            "this is not UTF-8 text; save the file as UTF-8",
        )
        .in_file(path)
        .on_line(line));
    }
    Ok(text.into_owned())
}

pub fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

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
    let message = match quoted.split_first() {
        Some((found, known)) if message.starts_with("unknown field") => {
            unknown("key", found, known)
        }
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
    match path.iter().len() {
        0 => Error::new(ErrorKind::Invalid, message),
        _ => Error::invalid(path, message),
    }
}

/// Says that a name is unknown, and suggests the nearest known one or lists them all.
pub fn unknown(what: &str, found: &str, known: &[impl AsRef<str>]) -> String {
    let shown: String = found.chars().take(60).collect();
    let likeness = |name: &&str| strsim::jaro_winkler(&fold(&shown), &fold(name));
    let known: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
    match known.iter().copied().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) if likeness(&nearest) > 0.85 => {
            format!("unknown {what} `{shown}`; did you mean `{nearest}`?")
        }
        _ => format!("unknown {what} `{shown}`; expected one of {}", known.join(", ")),
    }
}

/// A name without what people vary freely: letter case, spaces, hyphens and superscripts.
pub fn fold(text: &str) -> String {
    let plain = text
        .chars()
        .filter(|c| !c.is_whitespace() && !"_-^".contains(*c))
        .flat_map(char::to_lowercase);
    plain
        .map(|c| match c {
            '²' => '2',
            '³' => '3',
            other => other,
        })
        .collect()
}

/// The choice that `text` names, in any letter case.
pub fn choose<T: Copy>(
    what: &str,
    text: &str,
    choices: &[(&str, T)],
) -> std::result::Result<T, String> {
    let folded = fold(text);
    let named = choices.iter().find(|(name, _)| fold(name) == folded);
    named
        .map(|(_, choice)| *choice)
        .ok_or_else(|| unknown(what, text, &Vec::from_iter(choices.iter().map(|(name, _)| name))))
}

/// A number with a decimal point or comma. `1,500` could be either, and is refused.
pub fn parse_number(text: &str) -> std::result::Result<f64, String> {
    let text = text.trim();
    if let Some((whole, fraction)) = text.split_once(',')
        && fraction.len() == 3
        && whole != "0"
    {
        return Err(format!(
            "`{text}` is ambiguous; write {whole}{fraction} or {whole}.{fraction}"
        ));
    }
    let number = text.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| format!("expected a number, found `{text}`"))
}

/// The text of a string or a number.
pub fn scalar_text(value: Value) -> std::result::Result<String, String> {
    match value {
        Value::String(text) => Ok(text),
        Value::Number(number) => Ok(number.as_f64().unwrap_or(f64::NAN).to_string()),
        other => Err(format!("expected a string or a number, found {other}")),
    }
}

/// Makes a type that has `FromStr` and `Display` read from a string or a number in a file.
macro_rules! spelled {
    ($type:ty, $description:expr) => {
        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(source: D) -> std::result::Result<Self, D::Error> {
                let text = $crate::text::scalar_text(serde_json::Value::deserialize(source)?);
                text.and_then(|text| text.parse()).map_err(serde::de::Error::custom)
            }
        }

        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
                out.collect_str(self)
            }
        }

        impl schemars::JsonSchema for $type {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({ "type": ["string", "number"], "description": $description })
            }
        }
    };
}
pub(crate) use spelled;

/// Defines an enum whose variants have names in files, read in any letter case.
macro_rules! named {
    ($(#[doc = $doc:literal])* $type:ident, $what:literal {
        $($(#[$attribute:meta])* $variant:ident = $name:literal $(| $alias:literal)*,)+
    }) => {
        $(#[doc = $doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $type {
            $($(#[$attribute])* $variant,)+
        }

        impl $type {
            /// Its name in files.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }

        impl std::str::FromStr for $type {
            type Err = String;

            fn from_str(text: &str) -> std::result::Result<Self, String> {
                $crate::text::choose($what, text, &[$(($name, Self::$variant), $(($alias, Self::$variant),)*)+])
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.write_str(self.name())
            }
        }

        $crate::text::spelled!($type, concat!("One of:", $(" ", $name),+));
    };
}
pub(crate) use named;
