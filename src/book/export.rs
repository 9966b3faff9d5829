//! The whole book as tables, and back.
//!
//! Each fact is a row. Its first cell says of which kind it is, and each other column is one value of its
//! JSON, headed by its path: `masses/cem1 (kg/m3)`, `tests[1]/age (days)`. A column with a unit holds numbers.

use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::contents::Contents;
use super::facts::{Analysis, Decision, Laboratory, Layout, MaterialVersion, Recipe};
use super::handle::Book;
use super::store::{Fact, Store};
use crate::error::{Error, ErrorKind, Result};
use crate::lab::NamedTable;
use crate::record::SampleRecord;
use crate::sheet::{Cell, Sheet, unguarded};
use crate::text::{fold, typed};

const KIND: &str = "book record";
const YES_OR_NO: &str = "true or false";
/// More than any list of a fact has, and deeper than any lies.
const MOST_ITEMS: usize = 1000;
const MOST_PARTS: usize = 12;

fn unit_of(path: &str) -> &'static str {
    let mut parts = path.split(['/', '[']).filter(|part| !part.ends_with(']'));
    match (parts.next(), parts.next_back()) {
        (Some("masses" | "recipe"), _) | (_, Some("entrainer" | "density")) => "kg/m3",
        (Some("job"), _) => "number",
        (Some("certificate" | "now"), _) | (Some("was"), None) | (_, Some("specimens")) => "MPa",
        (Some("age" | "due"), _) | (_, Some("age")) => "days",
        (_, Some("slump" | "flow" | "size")) => "mm",
        (_, Some("temperature" | "curing_temperature")) => "C",
        (_, Some("air")) => "%",
        (_, Some("haul")) => "min",
        (Some("volume"), _) => "m3",
        _ => "number",
    }
}

fn escaped(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1").replace('[', "~2").replace('(', "~3")
}

fn unescaped(key: &str) -> String {
    key.replace("~3", "(").replace("~2", "[").replace("~1", "/").replace("~0", "~")
}

fn flatten(path: &str, value: Value, put: &mut impl FnMut(String, Cell)) {
    match value {
        Value::Null => {}
        Value::Bool(yes) => put(format!("{path} ({YES_OR_NO})"), yes.to_string().into()),
        Value::Number(number) => put(format!("{path} ({})", unit_of(path)), number.as_f64().into()),
        Value::String(text) => put(path.to_owned(), text.into()),
        Value::Array(items) => {
            items
                .into_iter()
                .zip(1..)
                .for_each(|(item, place)| flatten(&format!("{path}[{place}]"), item, put));
        }
        Value::Object(keys) => {
            let lead = if path.is_empty() { String::new() } else { format!("{path}/") };
            keys.into_iter()
                .for_each(|(key, item)| flatten(&format!("{lead}{}", escaped(&key)), item, put));
        }
    }
}

/// The place of a path in a tree, which grows to hold it.
fn place<'a>(tree: &'a mut Value, path: &str) -> Option<&'a mut Value> {
    path.split('/').try_fold(tree, |tree, part| {
        let mut pieces = part.split('[');
        if tree.is_null() {
            *tree = Map::new().into();
        }
        let named = tree.as_object_mut()?.entry(unescaped(pieces.next()?)).or_insert(Value::Null);
        pieces.try_fold(named, |list, piece| {
            let number = piece
                .strip_suffix(']')?
                .parse()
                .ok()
                .filter(|own| (1..=MOST_ITEMS).contains(own))?;
            if list.is_null() {
                *list = Value::Array(Vec::new());
            }
            let items = list.as_array_mut()?;
            items.resize(items.len().max(number), Value::Null);
            items.get_mut(number - 1)
        })
    })
}

/// Rows under the columns that any of them has.
#[derive(Default)]
struct Table {
    columns: IndexMap<String, ()>,
    rows: Vec<Vec<Cell>>,
}

impl Table {
    fn add<F: Fact>(&mut self, facts: &[F]) {
        self.columns.insert(KIND.to_owned(), ());
        for fact in facts {
            let mut row = vec![Cell::from(F::KIND)];
            flatten("", serde_json::json!(fact), &mut |header, cell| {
                let column = self.columns.insert_full(header, ()).0;
                row.resize(row.len().max(column + 1), Cell::Empty);
                row[column] = cell;
            });
            self.rows.push(row);
        }
    }

    fn into_sheet(mut self, name: &str) -> Sheet {
        self.rows.iter_mut().for_each(|row| row.resize(self.columns.len(), Cell::Empty));
        Sheet {
            name: name.to_owned(),
            headers: self.columns.into_keys().collect(),
            rows: self.rows,
        }
    }
}

impl Book {
    /// A table for each kind of fact, or else one for all.
    pub fn export(&self, is_one_table: bool) -> Result<Vec<Sheet>> {
        let all = Store::read(self.path(), Contents::of)?;
        type Fill<'a> = &'a dyn Fn(&mut Table);
        let kinds: [(&str, Fill<'_>); 7] = [
            ("Samples", &|table| table.add(&all.samples[0])),
            ("Recipes", &|table| table.add(&all.recipes)),
            ("Decisions", &|table| table.add(&all.decisions)),
            ("Analyses", &|table| table.add(&all.analyses)),
            ("Materials", &|table| table.add(&all.materials)),
            ("Layouts", &|table| table.add(&all.layouts)),
            ("Laboratory", &|table| table.add(&all.laboratories)),
        ];
        let sheets = kinds.chunks(if is_one_table { kinds.len() } else { 1 }).map(|kinds| {
            let mut table = Table::default();
            kinds.iter().for_each(|(_, add)| add(&mut table));
            table.into_sheet(kinds[0].0)
        });
        Ok(sheets
            .enumerate()
            .filter(|(at, sheet)| *at == 0 || !sheet.rows.is_empty())
            .map(|each| each.1)
            .collect())
    }
}

impl Contents {
    /// Takes in a file if it is an export. Returns whether it is.
    pub(super) fn read_export(&mut self, name: &str, bytes: &[u8]) -> Result<bool> {
        let is_kind = |header: &str| fold(header) == fold(KIND);
        let tables = NamedTable::headed_by(name, bytes, &is_kind)?;
        let mut samples = Vec::new();
        for table in &tables {
            let Some(kind) = table.headers().iter().position(|header| is_kind(header)) else {
                continue;
            };
            let columns = table
                .headers()
                .iter()
                .enumerate()
                .filter(|(at, header)| *at != kind && !header.is_empty());
            let columns =
                Vec::from_iter(columns.map(|(at, header)| Column::new(table, at, header)));
            for row in table.rows() {
                let mut take = || {
                    let mut tree = Value::Null;
                    columns.iter().try_for_each(|column| column.read(row, &mut tree))?;
                    match table.cell(row, kind).unwrap_or_default().to_lowercase().as_str() {
                        SampleRecord::KIND => push(&mut samples, &tree),
                        Recipe::KIND => push(&mut self.recipes, &tree),
                        Decision::KIND => push(&mut self.decisions, &tree),
                        Analysis::KIND => push(&mut self.analyses, &tree),
                        MaterialVersion::KIND => push(&mut self.materials, &tree),
                        Layout::KIND => push(&mut self.layouts, &tree),
                        Laboratory::KIND => push(&mut self.laboratories, &tree),
                        other => {
                            Err(Error::invalid(KIND, format!("`{other}` is no kind of record")))
                        }
                    }
                };
                take().map_err(|error| error.on_line(table.line(row)))?;
            }
        }
        self.samples.push(samples);
        Ok(!tables.is_empty())
    }
}

fn push<F: DeserializeOwned>(facts: &mut Vec<F>, tree: &Value) -> Result<()> {
    typed(tree).map(|fact| facts.push(fact))
}

struct Column<'a> {
    table: &'a NamedTable,
    at: usize,
    path: &'a str,
    unit: Option<&'a str>,
    date_of: Option<Box<dyn Fn(usize) -> Option<jiff::civil::Date> + 'a>>,
}

impl<'a> Column<'a> {
    fn new(table: &'a NamedTable, at: usize, header: &'a str) -> Self {
        let (path, unit) = header
            .split_once('(')
            .map_or((header, None), |(path, unit)| (path.trim_end(), Some(unit)));
        let is_date = ["date", "from", "as_of"].contains(&path);
        Self {
            table,
            at,
            path,
            unit,
            date_of: is_date.then(|| Box::new(table.dates(at)) as Box<_>),
        }
    }

    fn read(&self, row: usize, tree: &mut Value) -> Result<()> {
        let text = self.table.text(row, self.at);
        if text.is_empty() {
            return Ok(());
        }
        let value = match (self.unit, &self.date_of) {
            (_, Some(date_of)) => date_of(row).map(|date| date.to_string().into()),
            (Some(unit), _) if unit.starts_with(YES_OR_NO) => {
                text.to_lowercase().parse::<bool>().ok().map(Value::from)
            }
            (Some(_), _) => {
                text.parse().ok().or_else(|| self.table.number(row, self.at, false)).map(
                    |number: f64| {
                        if number.fract() == 0.0 { (number as i64).into() } else { number.into() }
                    },
                )
            }
            (None, None) => Some(unguarded(text).into()),
        };
        let value =
            value.ok_or_else(|| Error::invalid(self.path, format!("cannot read `{text}`")))?;
        let is_shallow = self.path.split(['/', '[']).count() <= MOST_PARTS;
        let place = if is_shallow { place(tree, self.path) } else { None };
        *place.ok_or_else(|| {
            Error::new(ErrorKind::Invalid, format!("`{}` is no header of an export", self.path))
        })? = value;
        Ok(())
    }
}
