//! Numbers, codes and lists as people and other programs write them.

use indexmap::IndexMap;
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// A number with a decimal point or comma. `1,500` could be either, and is refused.
pub fn parse_number(text: &str) -> Result<f64, String> {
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
pub fn scalar_text(value: Value) -> Result<String, String> {
    match value {
        Value::String(text) => Ok(text),
        Value::Number(number) => Ok(number.as_f64().unwrap_or(f64::NAN).to_string()),
        other => Err(format!("expected a string or a number, found {other}")),
    }
}

/// A list, or one string of items between commas or semicolons.
pub fn one_or_many<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    source: D,
) -> Result<Vec<T>, D::Error> {
    let items: Vec<Value> = match Value::deserialize(source)? {
        Value::Array(items) => items,
        Value::String(text) => {
            let items = text.split([',', ';', '+']).map(str::trim);
            items.filter(|item| !item.is_empty()).map(Value::from).collect()
        }
        other => vec![other],
    };
    items.into_iter().map(|item| T::deserialize(item).map_err(D::Error::custom)).collect()
}

pub fn text_or_number<'de, D: Deserializer<'de>>(source: D) -> Result<Option<String>, D::Error> {
    match Value::deserialize(source)? {
        Value::Number(number) => Ok(Some(number.to_string())),
        other => scalar_text(other).map(Some).map_err(D::Error::custom),
    }
}

/// A number, which may be in quotes: ERP systems write their decimals so.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct Number(f64);

impl TryFrom<Value> for Number {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let number = value.as_f64().ok_or_else(|| format!("expected a number, found {value}"));
        value.as_str().map_or(number, parse_number).map(Self)
    }
}

pub fn number<'de, D: Deserializer<'de>>(source: D) -> Result<Option<f64>, D::Error> {
    Ok(Option::deserialize(source)?.map(|Number(number)| number))
}

pub fn numbers<'de, D: Deserializer<'de>>(
    source: D,
) -> Result<Option<IndexMap<String, f64>>, D::Error> {
    let table: IndexMap<String, Number> = Deserialize::deserialize(source)?;
    Ok(Some(table.into_iter().map(|(key, Number(number))| (key, number)).collect()))
}
