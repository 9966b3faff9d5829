//! Files as bytes or text, within a limit of size.

use std::fs::File;
use std::io::Read;
use std::path::Path;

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

pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    decoded(&read_bytes(path, limit)?).map_err(|error| error.in_file(path))
}

/// A file's text, from UTF-8 or, with a byte-order mark, UTF-16.
pub fn decoded(bytes: &[u8]) -> Result<String> {
    let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
    if damaged {
        let line = line_at(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
        let message = "this is not UTF-8 text; save the file as UTF-8";
        return Err(Error::new(ErrorKind::Syntax, message).on_line(line));
    }
    Ok(text.into_owned())
}

pub fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}
