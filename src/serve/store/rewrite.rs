//! Gives a TOML file new keys, and keeps the comments, order and spelling of all that stays.

use serde_json::{Map, Value};
use toml_edit::{ArrayOfTables, DocumentMut, InlineTable, Item, Table, TableLike};

use crate::error::{Error, ErrorKind, Result};
use crate::text::Source;

/// New tables this deep get a header, such as `[materials.sand]`. Deeper ones are written inline.
const DEEPEST_HEADER: usize = 2;
/// A new table with fewer keys than this is written inline, unless it is at the top.
const FEWEST_UNDER_HEADER: usize = 3;

pub fn with_keys(text: &str, keys: &Value) -> Result<String> {
    let old = Source::new(None, text).tree()?;
    let mut document: DocumentMut =
        text.parse().map_err(|error| Error::new(ErrorKind::Syntax, error))?;
    let no_keys = Map::new();
    let [old_keys, new_keys] = [&old, keys].map(|keys| keys.as_object().unwrap_or(&no_keys));
    let mut orphans = String::new();
    update_table(document.as_table_mut(), old_keys, new_keys, Some(0), &mut orphans);
    let written = document.to_string() + &orphans;
    // What is saved must read back as what was meant. TOML has no null, and no integer past 2^63.
    if !Source::new(None, &written).tree().is_ok_and(|read| are_same(&read, keys)) {
        return Err(Error::new(ErrorKind::Invalid, "TOML cannot hold these keys"));
    }
    Ok(if text.contains("\r\n") {
        written.replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        written
    })
}

/// A browser sends `1.0` back as `1`, and puts keys such as the sieve `"2"` first.
fn are_same(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Number(one), Value::Number(other)) => one.as_f64() == other.as_f64(),
        (Value::Array(one), Value::Array(other)) => {
            one.len() == other.len()
                && one.iter().zip(other).all(|(one, other)| are_same(one, other))
        }
        (Value::Object(one), Value::Object(other)) => {
            let is_shared =
                |(key, own)| other.get::<String>(key).is_some_and(|its| are_same(own, its));
            one.len() == other.len() && one.iter().all(is_shared)
        }
        _ => one == other,
    }
}

/// `depth` is None inside an inline table. `orphans` gets the comments whose keys are gone, and
/// that no other key could take.
fn update_table(
    table: &mut dyn TableLike,
    old: &Map<String, Value>,
    new: &Map<String, Value>,
    depth: Option<usize>,
    orphans: &mut String,
) {
    for (key, value) in new {
        match old.get(key).zip(table.get_mut(key)) {
            Some((before, _)) if are_same(before, value) => {}
            Some((before, item)) => update_item(item, before, value, depth, orphans),
            None => drop(table.insert(key, new_item(value, depth))),
        }
    }
    for key in old.keys().filter(|key| !new.contains_key(*key)) {
        remove(table, key, orphans);
    }
}

fn update_item(
    item: &mut Item,
    old: &Value,
    new: &Value,
    depth: Option<usize>,
    orphans: &mut String,
) {
    let below = depth.filter(|_| !item.is_value()).map(|depth| depth + 1);
    match (&mut *item, old, new) {
        (Item::Table(table), Value::Object(old), Value::Object(new)) => {
            let below = below.filter(|_| !table.is_dotted());
            update_table(table, old, new, below, orphans);
            // An empty table is written only with a header of its own.
            if new.is_empty() {
                table.set_dotted(false);
                table.set_implicit(false);
            }
        }
        (
            Item::Value(toml_edit::Value::InlineTable(table)),
            Value::Object(old),
            Value::Object(new),
        ) if !new.is_empty() => {
            update_table(table, old, new, None, orphans);
            if !old.keys().all(|key| new.contains_key(key)) || old.len() != new.len() {
                respace(table);
            }
        }
        (Item::ArrayOfTables(tables), Value::Array(old), Value::Array(new))
            if !new.is_empty() && new.iter().all(Value::is_object) =>
        {
            update_tables(tables, old, new, orphans);
        }
        (Item::Value(toml_edit::Value::Array(list)), Value::Array(old), Value::Array(new)) => {
            update_list(list, old, new, orphans);
        }
        (Item::Value(value), ..) => {
            let decor = value.decor().clone();
            *value = new_value(new);
            *value.decor_mut() = decor;
        }
        _ => {
            *orphans += &comments_in(item);
            *item = new_item(new, depth);
        }
    }
}

/// Pairs each new element with the old one that it is, or else with a changed one in its place.
fn pair_up(old: &[Value], new: &[Value]) -> Vec<Option<usize>> {
    let mut is_free = vec![true; old.len()];
    let take =
        |found: Option<usize>, is_free: &mut [bool]| found.inspect(|&at| is_free[at] = false);
    let mut pairs: Vec<Option<usize>> = Vec::new();
    // The search looks only so far, which keeps a long list from taking quadratic time.
    const REACH: usize = 100;
    for (index, value) in new.iter().enumerate() {
        let mut near = index.saturating_sub(REACH)..old.len().min(index + REACH);
        let same = near.find(|&at| is_free[at] && are_same(&old[at], value));
        pairs.push(take(same, &mut is_free));
    }
    for (index, pair) in pairs.iter_mut().enumerate().filter(|(_, pair)| pair.is_none()) {
        *pair = take(Some(index).filter(|&at| is_free.get(at) == Some(&true)), &mut is_free);
    }
    pairs
}

fn update_tables(tables: &mut ArrayOfTables, old: &[Value], new: &[Value], orphans: &mut String) {
    let mut before: Vec<Option<Table>> = std::mem::take(tables).into_iter().map(Some).collect();
    let first_position = before.iter().flatten().find_map(Table::position);
    let no_keys = Map::new();
    for (pair, value) in pair_up(old, new).into_iter().zip(new) {
        let mut table = pair.and_then(|at| before[at].take()).unwrap_or_default();
        let own = pair.and_then(|at| old[at].as_object()).unwrap_or(&no_keys);
        update_table(&mut table, own, value.as_object().unwrap_or(&no_keys), None, orphans);
        table.set_position(first_position);
        tables.push(table);
    }
    orphans.extend(before.into_iter().flatten().map(|table| comments_in(&Item::Table(table))));
}

fn update_list(list: &mut toml_edit::Array, old: &[Value], new: &[Value], orphans: &mut String) {
    let is_on_lines = list.to_string().trim().contains('\n');
    let mut before: Vec<Option<toml_edit::Value>> = list.iter().cloned().map(Some).collect();
    list.clear();
    for (pair, value) in pair_up(old, new).into_iter().zip(new) {
        let kept = pair.and_then(|at| Some((Item::Value(before[at].take()?), &old[at])));
        let item = match kept {
            Some((mut item, own)) => {
                if !are_same(own, value) {
                    update_item(&mut item, own, value, None, orphans);
                }
                item.as_value().cloned()
            }
            None => None,
        };
        list.push_formatted(item.unwrap_or_else(|| new_value(value).decorated("\n    ", "")));
    }
    orphans.extend(before.into_iter().flatten().map(|value| comments_in(&Item::Value(value))));
    if !is_on_lines {
        list.fmt();
    }
}

/// The comments above a key often speak of more than that key, so they pass to the next one.
fn remove(table: &mut dyn TableLike, key: &str, orphans: &mut String) {
    let above =
        table.key(key).map(|key| comment_lines(key.leaf_decor().prefix())).unwrap_or_default();
    let next =
        table.iter().skip_while(|(name, _)| *name != key).skip(1).find(|(_, item)| item.is_value());
    let next = next.map(|(name, _)| name.to_owned());
    let comments = above + &table.remove(key).as_ref().map(comments_in).unwrap_or_default();
    match next.and_then(|name| table.key_mut(&name)).filter(|_| !comments.is_empty()) {
        Some(mut next) => {
            let own =
                next.leaf_decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default();
            let prefix = comments + own;
            next.leaf_decor_mut().set_prefix(prefix);
        }
        None => *orphans += &comments,
    }
}

/// The whole lines of comment in and above an item. A remark beside a value goes with that value.
fn comments_in(item: &Item) -> String {
    let of_table = |table: &Table| {
        let inside = table.iter().map(|(name, item)| {
            comment_lines(table.key(name).and_then(|key| key.leaf_decor().prefix()))
                + &comments_in(item)
        });
        comment_lines(table.decor().prefix()) + &inside.collect::<String>()
    };
    match item {
        Item::Table(table) => of_table(table),
        Item::ArrayOfTables(tables) => tables.iter().map(of_table).collect(),
        Item::Value(value) => comment_lines(value.decor().prefix()),
        Item::None => String::new(),
    }
}

fn comment_lines(decor: Option<&toml_edit::RawString>) -> String {
    let lines = decor.and_then(|decor| decor.as_str()).unwrap_or_default().lines().map(str::trim);
    lines.filter(|line| line.starts_with('#')).map(|line| format!("{line}\n")).collect()
}

/// Evens out the spaces of a table on one line. One on several may hold comments.
fn respace(table: &mut InlineTable) {
    if !table.to_string().trim().contains('\n') {
        table.fmt();
    }
}

fn new_item(value: &Value, depth: Option<usize>) -> Item {
    let has_header = |keys: &Map<String, Value>, depth: usize| {
        depth == 0 || depth < DEEPEST_HEADER && keys.len() >= FEWEST_UNDER_HEADER
    };
    match (value, depth) {
        (Value::Object(keys), Some(depth)) if has_header(keys, depth) => {
            let items = keys.iter().map(|(key, value)| (key, new_item(value, Some(depth + 1))));
            let mut table = Table::from_iter(items);
            table.set_implicit(!keys.is_empty());
            Item::Table(table)
        }
        _ => Item::Value(new_value(value)),
    }
}

fn new_value(value: &Value) -> toml_edit::Value {
    match value {
        Value::Null => "".into(),
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => {
            number.as_i64().map_or_else(|| number.as_f64().unwrap_or_default().into(), Into::into)
        }
        Value::String(text) => text.into(),
        Value::Array(items) => {
            let mut list = toml_edit::Array::from_iter(items.iter().map(new_value));
            // A list of tables, such as products, reads best with one to a line.
            if items.iter().any(Value::is_object) {
                list.iter_mut().for_each(|item| item.decor_mut().set_prefix("\n    "));
                list.set_trailing_comma(true);
                list.set_trailing("\n");
            }
            list.into()
        }
        Value::Object(keys) => {
            InlineTable::from_iter(keys.iter().map(|(key, value)| (key, new_value(value)))).into()
        }
    }
}
