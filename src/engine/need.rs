//! What a request may take of a machine, reckoned from its sizes before any work is done.
//!
//! The figures are peaks that `benches/interfaces/commands.py` measures, rounded up.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Engine, Request, Subject};
use crate::spec::{Document, sample_plant};

const MEBIBYTE: usize = 1 << 20;
const OF_ANY_REQUEST: usize = 4 * MEBIBYTE;
/// For rows that wait to be written, and for a fit.
const OF_LONG_WORK: usize = 64 * MEBIBYTE;
/// A design's problems, for each material times each other one.
const OF_A_PAIR_OF_MATERIALS: usize = 6 << 10;
const OF_A_PRODUCTS_MATERIAL: usize = 10 << 10;
/// For each byte of a file, by its extension. A workbook is compressed.
const OF_A_BYTE: [(&str, usize); 4] = [("xlsx", 100), ("xlsm", 100), ("ods", 200), ("book", 9)];
const OF_A_BYTE_OF_TEXT: usize = 25;
/// No table of products has shorter rows.
const BYTES_OF_A_PRODUCT: usize = 16;
/// A book seldom has more recipes.
const PRODUCTS_OF_A_BOOK: usize = 500;
/// From so many on, the reasons of a design take tenths of a second.
const MANY_MATERIALS: usize = 40;

#[derive(Clone, Copy, Debug)]
pub struct Need {
    pub mebibytes: usize,
    /// Whether it takes milliseconds, so that a server does not queue it behind long work.
    pub is_quick: bool,
}

impl Engine {
    /// `bytes` is the length of the request's text, which may hold a table.
    pub(crate) fn need(&self, request: &Request, bytes: usize) -> Need {
        let (definition, whole) =
            (request.command.definition(), self.base.document.overlaid(&request.keys));
        let materials = whole.get("materials").and_then(Value::as_object);
        let materials = materials.map_or(sample_plant().len(), |all| all.len());
        let is_brief = whole.get("brief") == Some(&true.into())
            && whole.get("concrete").is_none_or(|concrete| concrete["cements"].is_null());
        let is_large =
            definition.subject == Subject::Spec && materials >= MANY_MATERIALS && !is_brief;
        let is_quick = definition.is_quick && !is_large;

        let mut files = [request.files(), whole.files()].concat();
        request.keys.values().for_each(|value| named_files(value, &whole, &mut files));
        files.sort();
        files.dedup();
        let plants = request.plants();
        let books = Vec::from_iter(
            plants.iter().chain([&*whole]).filter_map(|each| Some(each.book()?.path())),
        );
        let parts = [
            if definition.is_quick { OF_ANY_REQUEST } else { OF_LONG_WORK },
            OF_A_PAIR_OF_MATERIALS * materials * materials,
            OF_A_PRODUCTS_MATERIAL * materials * products(&whole),
            OF_A_BYTE_OF_TEXT * bytes,
            files.iter().map(|file| size_of(file) * per_byte(file, &books)).sum(),
        ];
        Need { mebibytes: parts.iter().sum::<usize>().div_ceil(MEBIBYTE), is_quick }
    }
}

fn size_of(file: &Path) -> usize {
    file.metadata().map_or(0, |data| data.len() as usize)
}

fn per_byte(file: &Path, books: &[&Path]) -> usize {
    let extension = if books.contains(&file) { Some("book".as_ref()) } else { file.extension() };
    let own = OF_A_BYTE
        .iter()
        .find(|(name, _)| extension.is_some_and(|own| own.eq_ignore_ascii_case(name)));
    own.map_or(OF_A_BYTE_OF_TEXT, |own| own.1)
}

/// Any name that is a table's or a list of them, as those of `table` and `recipes` are.
fn named_files(value: &Value, spec: &Document, files: &mut Vec<PathBuf>) {
    let names = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let paths = names.iter().filter_map(|name| spec.resolver().path(name.as_str()?).ok());
    files.extend(paths.filter(|path| path.is_file()));
}

/// The most products that a spec's study can have.
fn products(spec: &Document) -> usize {
    let count = |given: &Value| match given {
        Value::Array(list) => {
            let ways = |product: &Value, key: &str| product[key].as_array().map_or(1, Vec::len);
            list.iter().map(|each| ways(each, "class") * ways(each, "consistency")).sum()
        }
        Value::String(name) if name != "book" => {
            spec.resolver().path(name).map_or(0, |table| size_of(&table) / BYTES_OF_A_PRODUCT)
        }
        _ => PRODUCTS_OF_A_BOOK,
    };
    let studies = spec.get("study").and_then(Value::as_object).into_iter().flatten();
    let counts = studies.map(|(kind, keys)| match kind.as_str() {
        "audit" | "revise" => count(keys.get("recipes").unwrap_or(keys)),
        "order_book" | "catalogue" | "stock" | "offers" => count(&keys["products"]),
        _ => 0,
    });
    counts.sum::<usize>().min(crate::study::MOST_PRODUCTS)
}
