//! The tree that TOML and JSON both become, and dotted keys into it.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

/// A tree with no repeated key and no number that is not finite. A key set to null is left out.
pub struct Tree(pub Value);

impl<'de> Deserialize<'de> for Tree {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_any(TreeVisitor).map(Self)
    }
}

struct TreeVisitor;

macro_rules! as_it_is {
    ($($visit:ident: $type:ty),+) => {
        $(fn $visit<E>(self, value: $type) -> Result<Value, E> { Ok(value.into()) })+
    };
}

impl<'de> Visitor<'de> for TreeVisitor {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a number, a string, a list or a table")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    as_it_is!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_str: &str);

    fn visit_f64<E: Error>(self, value: f64) -> Result<Value, E> {
        if value.is_finite() {
            Ok(value.into())
        } else {
            Err(E::custom(format!("expected a finite number, found {value}")))
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut list = Vec::new();
        while let Some(Tree(item)) = items.next_element()? {
            list.push(item);
        }
        Ok(list.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut table = Map::new();
        while let Some((key, Tree(value))) = entries.next_entry::<String, Tree>()? {
            if table.contains_key(&key) {
                return Err(A::Error::custom(format!("the key `{key}` appears twice")));
            }
            if key.starts_with("$__toml") {
                return Err(A::Error::custom("found a date; put it in quotes"));
            }
            if !value.is_null() {
                table.insert(key, value);
            }
        }
        Ok(table.into())
    }
}

/// What is left of a dotted key after `name`, if it starts with that name. Names may hold dots.
pub fn after<'a>(key: &'a str, name: &str) -> Option<&'a str> {
    let rest = key.strip_prefix(name)?;
    if rest.is_empty() || rest.starts_with('[') { Some(rest) } else { rest.strip_prefix('.') }
}

/// Sets a dotted key, making tables on the way. Null removes it.
pub fn set(tree: &mut Value, key: &str, value: Value) -> Result<(), String> {
    let (name, rest) = match key.strip_prefix('"').and_then(|quoted| quoted.split_once('"')) {
        Some((name, rest)) => (name, rest.trim_start_matches('.')),
        None => {
            let names = tree.as_object().into_iter().flat_map(Map::keys);
            let known = names.filter(|name| after(key, name).is_some()).map(String::len).max();
            // A sieve such as 0.125 holds a dot of its own.
            let end = known.or(key.parse::<f64>().ok().map(|_| key.len())).or(key.find('.'));
            let (name, rest) = key.split_at(end.unwrap_or(key.len()));
            (name, rest.trim_start_matches('.'))
        }
    };
    let Some(table) = tree.as_object_mut() else {
        return Err(format!("`{name}` cannot be set inside a value that is not a table"));
    };
    match (rest, value) {
        ("", Value::Null) => drop(table.shift_remove(name)),
        ("", value) => drop(table.insert(name.to_owned(), value)),
        (rest, value) => set(table.entry(name).or_insert_with(|| Map::new().into()), rest, value)?,
    }
    Ok(())
}

/// Puts `over` on top of `tree`. Tables are merged, apart from a grading, which is one value.
pub fn merge(tree: &mut Value, over: &Value) {
    match (tree.as_object_mut(), over.as_object()) {
        (Some(table), Some(keys)) => {
            for (key, value) in keys {
                let own = table.entry(key).or_insert(Value::Null);
                if key == "passing" { own.clone_from(value) } else { merge(own, value) }
            }
        }
        _ => tree.clone_from(over),
    }
}
