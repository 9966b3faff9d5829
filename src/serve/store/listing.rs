//! What the folder holds, each file by what it is for.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::time::UNIX_EPOCH;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use walkdir::WalkDir;

use crate::book::Book;
use crate::text::{Files, Source, is_hidden};

pub const SPEC_ENDINGS: [&str; 2] = ["toml", "json"];
pub const TABLE_ENDINGS: [&str; 8] = ["csv", "tsv", "txt", "xlsx", "xlsm", "xlsb", "xls", "ods"];

/// Where the app keeps what it is told of tables and trials.
const SETTINGS: &str = "app-settings.json";

/// These keep a listing quick when the server is started in a home folder.
const DEEPEST: usize = 3;
const MOST_LOOKED_AT: usize = 5000;
/// A model file names its format within this many bytes.
const HEAD_BYTES: u64 = 256;

/// The files that mixwright can use.
#[derive(Serialize, JsonSchema)]
pub struct Listing {
    /// The folder's own name.
    folder: String,
    /// By name, to three levels down.
    files: Vec<FileEntry>,
}

#[derive(Serialize, JsonSchema)]
struct FileEntry {
    /// Its path in the folder, with `/` between the parts.
    name: String,
    kind: Purpose,
    /// Changes whenever the file does.
    stamp: String,
    /// For a spec that names a book, changes with each entry of that.
    #[serde(skip_serializing_if = "Option::is_none")]
    book_stamp: Option<String>,
}

/// What a file is for.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Purpose {
    /// A spec of a concrete.
    Job,
    /// Materials alone.
    Plant,
    /// A spec with a study.
    Study,
    /// A standard's rules.
    Annex,
    /// A strength model.
    Model,
    /// Results, prices or products.
    Table,
    /// What the app was told of tables and trials.
    Settings,
    /// TOML that cannot be read. Opening it says why.
    Damaged,
}

impl Listing {
    pub fn of(folder: &Path, files: &Files) -> Self {
        let describe = |entry: walkdir::DirEntry| {
            let parts = entry.path().strip_prefix(folder).ok()?.iter().map(|part| part.to_str());
            let name = parts.collect::<Option<Vec<_>>>()?.join("/");
            let path = files.path(&name).ok().filter(|path| path.is_file())?;
            let (kind, keys) = purpose(&path)?;
            let book = keys["book"].as_str().and_then(|book| files.beside(&path).path(book).ok());
            // A book that cannot be read says why when it is used.
            let book_stamp =
                book.map(|book| Book::new(book).token().unwrap_or_default().to_string());
            Some(FileEntry { name, kind, stamp: stamp(&path)?, book_stamp })
        };
        // A folder's own files come before those of its folders, so that the limit spares them.
        let walk = WalkDir::new(folder)
            .max_depth(DEEPEST)
            .sort_by_key(|entry| (entry.file_type().is_dir(), entry.file_name().to_owned()))
            .into_iter()
            .filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.file_name()));
        Self {
            folder: folder.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            files: walk.flatten().take(MOST_LOOKED_AT).filter_map(describe).collect(),
        }
    }
}

pub fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| endings.iter().any(|ending| own.eq_ignore_ascii_case(ending)))
}

fn stamp(path: &Path) -> Option<String> {
    let file = path.metadata().ok()?;
    let time = file.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    Some(format!("{:x}-{:x}", time.unwrap_or_default().as_nanos(), file.len()))
}

/// With its keys, if it is a spec.
fn purpose(path: &Path) -> Option<(Purpose, Value)> {
    let alone = |purpose: Purpose| (purpose, Value::Null);
    if path.ends_with(SETTINGS) {
        return Some(alone(Purpose::Settings));
    }
    if !has_ending(path, &SPEC_ENDINGS) {
        return has_ending(path, &TABLE_ENDINGS).then(|| alone(Purpose::Table));
    }
    let mut head = Vec::new();
    File::open(path).ok()?.take(HEAD_BYTES).read_to_end(&mut head).ok()?;
    if String::from_utf8_lossy(&head).contains("\"mixwright-model/") {
        return Some(alone(Purpose::Model));
    }
    let Ok(keys) = Source::read(path).and_then(|source| source.tree()) else {
        return has_ending(path, &["toml"]).then(|| alone(Purpose::Damaged));
    };
    let has = |key: &str| keys.get(key).is_some();
    let purpose = match () {
        // A result has `format`, and may have a `recipe` too.
        () if has("format") => None,
        () if has("study") => Some(Purpose::Study),
        () if has("concrete") || has("recipe") || keys["materials"].is_string() => {
            Some(Purpose::Job)
        }
        () if has("materials") => Some(Purpose::Plant),
        () => (has("name") && (has("exposure") || has("base"))).then_some(Purpose::Annex),
    };
    Some((purpose?, keys))
}
