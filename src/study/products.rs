//! A plant's products, from a list in the spec or from a table.

use rayon::prelude::*;
use serde_json::{Map, Value};

use super::cases::{Base, changes_of, full_key, pairs, words};
use crate::error::{Error, Result, ensure, ensure_at_most};
use crate::lab::NamedTable;
use crate::spec::{Job, measured};
use crate::text::{fold, unknown};
use crate::units::{Amount, Dimension};

const MOST_PRODUCTS: usize = 20_000;

#[derive(Clone)]
pub struct Product {
    pub name: String,
    /// m³.
    pub volume: Option<f64>,
    pub job: Job,
}

/// `key` is where the spec names them.
pub fn read(base: &Base, given: &Value, key: &str) -> Result<Vec<Product>> {
    let (rows, file): (Vec<(usize, Map<String, Value>)>, _) = match given {
        Value::String(name) => {
            let path = base.table(name)?;
            (
                from_table(base, &NamedTable::read(&path, |header| own_key(header).is_some())?)
                    .map_err(|error| error.in_file(&path))?,
                Some(path),
            )
        }
        Value::Array(list) if list.iter().all(Value::is_object) => {
            (list.iter().filter_map(Value::as_object).cloned().enumerate().collect(), None)
        }
        _ => return Err(Error::invalid(key, "expected the path of a table, or a list of tables")),
    };
    ensure!(!rows.is_empty(), key, "there are no products");
    ensure_at_most(key, rows.len(), MOST_PRODUCTS)?;
    let product = |(place, keys): (usize, Map<String, Value>)| {
        let name =
            if file.is_some() { format!("line {place}") } else { format!("product {}", place + 1) };
        product(base, keys, name).map_err(|error| match &file {
            _ if error.location().file.is_some() => error,
            Some(path) => error.in_file(path).on_line(place),
            None => error.under(format!("{key}[{place}]")),
        })
    };
    let products: Vec<Result<Product>> = rows.into_par_iter().map(product).collect();
    products.into_iter().collect()
}

fn product(base: &Base, mut keys: Map<String, Value>, unnamed: String) -> Result<Product> {
    let name = keys.shift_remove("name").map_or(unnamed, |name| words(&name));
    let volume: Option<Amount> = keys
        .shift_remove("volume")
        .map(|volume| crate::text::typed(&volume))
        .transpose()
        .map_err(|error| error.under("volume"))?;
    let job = base.job(pairs(&changes_of(&keys)))?;
    Ok(Product {
        name,
        volume: measured(
            "volume",
            volume.as_ref(),
            (Dimension::Volume, job.labels.input_units),
            0.0..=1e9,
        )?,
        job,
    })
}

/// A header without its unit in brackets.
fn bare(header: &str) -> &str {
    header.split(['(', '[']).next().unwrap_or_default().trim()
}

/// The key of a header that is not a material's.
fn own_key(header: &str) -> Option<String> {
    let key = bare(header).to_lowercase().replace([' ', '-'], "_");
    match key.as_str() {
        "name" | "product" | "mix" | "recipe" => Some("name".to_owned()),
        "volume" | "annual_volume" | "yearly_volume" | "m3" | "m³" => Some("volume".to_owned()),
        "strength_class" => Some(full_key("class")),
        "exposure_class" | "exposure_classes" => Some(full_key("exposure")),
        _ if full_key(&key) != key => Some(full_key(&key)),
        _ => ["concrete.", "limits.", "materials.", "grading.", "objective."]
            .iter()
            .any(|table| key.starts_with(table))
            .then(|| bare(header).to_owned()),
    }
}

/// Each row's keys. A column of a material, by its id, code or name, is part of the recipe.
fn from_table(base: &Base, table: &NamedTable) -> Result<Vec<(usize, Map<String, Value>)>> {
    let spec = base.document.spec()?;
    let materials = spec.materials.as_ref().unwrap_or_else(|| crate::spec::sample_plant());
    let key_of = |header: &String| {
        let is_it = |name: &String| {
            [header.as_str(), bare(header)].iter().any(|header| fold(header) == fold(name))
        };
        let material = materials.iter().find(|(id, material)| {
            [Some(*id), material.code.as_ref(), material.name.as_ref()]
                .into_iter()
                .flatten()
                .any(is_it)
        });
        let ignored = header.is_empty()
            || ["note", "notes", "comment", "comments", "remarks"].contains(&fold(header).as_str());
        let key = own_key(header).or(material.map(|(id, _)| format!("recipe.{id}")));
        match key.is_some() || ignored {
            true => Ok(key),
            false => {
                let known = ["name", "volume", "class", "exposure", "consistency"]
                    .into_iter()
                    .chain(materials.keys().map(String::as_str));
                Err(Error::new(
                    crate::error::ErrorKind::Invalid,
                    unknown("column", header, &known.collect::<Vec<_>>()),
                )
                .on_line(table.header_line()))
            }
        }
    };
    let keys: Vec<Option<String>> = table.headers().iter().map(key_of).collect::<Result<_>>()?;
    if let Some(twice) = keys
        .iter()
        .enumerate()
        .find_map(|(index, key)| key.as_ref().filter(|_| keys[..index].contains(key)))
    {
        return Err(Error::invalid(twice, "two columns give this").on_line(table.header_line()));
    }
    let row = |row: usize| {
        let cells = keys.iter().enumerate().filter_map(|(column, key)| {
            Some((key.clone()?, value(table, row, column, key.as_ref()?)?))
        });
        (table.line(row), cells.collect())
    };
    Ok(table.rows().map(row).collect())
}

/// A cell as the value of a spec key. A number takes the unit in its column's header.
fn value(table: &NamedTable, row: usize, column: usize, key: &str) -> Option<Value> {
    let text = table.cell(row, column)?;
    if key == "name" {
        return Some(text.into());
    }
    let Some(number) = table.number(row, column, key == "volume" || key.starts_with("recipe."))
    else {
        return Some(text.to_lowercase().parse::<bool>().map_or_else(|_| text.into(), Value::from));
    };
    let unit = table.headers()[column].split(['(', ')', '[', ']']).nth(1).unwrap_or_default();
    // A volume may be a year's or a month's.
    let unit = if key == "volume" { unit.split('/').next().unwrap_or(unit) } else { unit };
    let is_bare = ["", "%", "d", "days"].contains(&fold(unit).as_str());
    Some(if is_bare { number.into() } else { format!("{number} {unit}").into() })
}
