//! TOML or JSON, kept so that an error at a key can be given its line.

use std::cell::RefCell;
use std::path::Path;

use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;
use toml::de::DeTable;

use super::tree::{Tree, after};
use super::{explained, from_json, line_at, read_text};
use crate::error::{Error, ErrorKind, Result};

const LARGEST_SPEC: u64 = 4 << 20;

#[derive(Debug)]
pub struct Source {
    name: Option<String>,
    text: String,
    is_json: bool,
}

impl Source {
    /// JSON if its name says so, or if it starts with a brace, which TOML cannot.
    pub fn new(name: Option<String>, text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}').to_owned();
        let is_json = text.trim_start().starts_with('{')
            || name.as_ref().is_some_and(|name| name.ends_with(".json"));
        Self { name, is_json, text }
    }

    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self::new(Some(path.display().to_string()), &read_text(path, LARGEST_SPEC)?))
    }

    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    pub fn tree(&self) -> Result<Value> {
        if self.text.len() as u64 > LARGEST_SPEC {
            let message =
                format!("the spec is larger than the limit of {} MiB", LARGEST_SPEC >> 20);
            return Err(self.named(Error::new(ErrorKind::TooLarge, message)));
        }
        if self.is_json {
            let Tree(tree) = from_json(&self.text).map_err(|error| self.named(error))?;
            let no_table = || Error::new(ErrorKind::Invalid, "expected a table of keys, in braces");
            return Some(tree)
                .filter(Value::is_object)
                .ok_or_else(|| self.named(no_table().on_line(1)));
        }
        let parsed =
            toml::Deserializer::parse(&self.text).map_err(|error| self.syntax_error(&error))?;
        let tree = serde_path_to_error::deserialize(parsed).map(|Tree(tree)| tree);
        tree.map_err(|error| self.locate(explained(error.path(), error.inner().message())))
    }

    /// As [`tree`](Self::tree), for a file that request after request names. Each thread keeps the
    /// last one by its whole text, so a changed file is never taken for the old.
    pub fn remembered_tree(&self) -> Result<Value> {
        thread_local!(static LAST: RefCell<Option<(String, bool, Value)>> = const { RefCell::new(None) });
        LAST.with_borrow_mut(|last| match last {
            Some((text, is_json, tree)) if *text == self.text && *is_json == self.is_json => {
                Ok(tree.clone())
            }
            _ => Ok(last.insert((self.text.clone(), self.is_json, self.tree()?)).2.clone()),
        })
    }

    /// JSON as it is, with its nulls.
    pub fn json(&self) -> Result<Value> {
        from_json(&self.text).map_err(|error| self.named(error))
    }

    pub fn deserialize<T: DeserializeOwned>(&self) -> Result<T> {
        typed(&self.tree()?).map_err(|error| self.locate(error))
    }

    /// Adds this file, and the line of the error's key or of the nearest table around it.
    pub fn locate(&self, error: Error) -> Error {
        let Some(key) = error.location().key.as_deref().filter(|_| error.location().file.is_none())
        else {
            return self.named(error);
        };
        let offset = if self.is_json {
            json_value(&self.text, key)
                .map(|value| value.as_ptr().addr() - self.text.as_ptr().addr())
        } else {
            DeTable::parse(&self.text).ok().and_then(|table| toml_offset(table.get_ref(), key))
        };
        let line = offset.map(|offset| line_at(&self.text, offset));
        self.named(line.into_iter().fold(error, Error::on_line))
    }

    fn named(&self, error: Error) -> Error {
        self.name.iter().fold(error, Error::in_file)
    }

    fn syntax_error(&self, error: &toml::de::Error) -> Error {
        let line = line_at(&self.text, error.span().map_or(0, |span| span.start));
        let shown: String =
            self.text.lines().nth(line - 1).unwrap_or_default().trim().chars().take(80).collect();
        let decimal_comma = shown
            .as_bytes()
            .windows(3)
            .any(|w| w[0].is_ascii_digit() && w[1] == b',' && w[2].is_ascii_digit());
        let hints = [
            (
                shown.contains(['\u{a0}', '\u{202f}', '\u{200b}']),
                "; the line has a no-break or invisible space",
            ),
            (shown.contains(['“', '”', '„', '‘', '’']), "; quotes must be straight"),
            (decimal_comma, "; numbers take a decimal point and no commas"),
        ];
        let hint = hints.into_iter().find(|(applies, _)| *applies).map_or("", |(_, hint)| hint);
        let message = format!("not valid TOML in `{shown}`: {}{hint}", error.message().trim());
        self.named(Error::new(ErrorKind::Syntax, message).on_line(line))
    }
}

/// Deserialises a tree. An error names the key.
pub fn typed<T: DeserializeOwned>(tree: &Value) -> Result<T> {
    serde_path_to_error::deserialize(tree)
        .map_err(|error| explained(error.path(), &error.inner().to_string()))
}

fn toml_offset(table: &DeTable<'_>, key: &str) -> Option<usize> {
    let named =
        table.iter().filter_map(|(name, value)| Some((name, value, after(key, name.get_ref())?)));
    let (name, value, rest) = named.min_by_key(|(.., rest)| rest.len())?;
    let inner = value.get_ref().as_table().and_then(|inner| toml_offset(inner, rest));
    inner.or(Some(name.span().start))
}

fn json_value<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let table: IndexMap<String, &RawValue> = serde_json::from_str(text).ok()?;
    let named = table.iter().filter_map(|(name, &value)| Some((value.get(), after(key, name)?)));
    let (value, rest) = named.min_by_key(|(_, rest)| rest.len())?;
    json_value(value, rest).or(Some(value))
}
