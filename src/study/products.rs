//! A plant's products, from a list in the spec or from a table.

use std::collections::HashSet;

use rayon::prelude::*;
use serde_json::{Map, Value};

use super::cases::{Base, Changes, changes_of, full_key, pairs, words};
use crate::book::Recipe;
use crate::error::{Error, ErrorKind, Result, ensure, ensure_at_most};
use crate::lab::NamedTable;
use crate::record::today;
use crate::spec::{Job, measured};
use crate::text::{fold, typed, unknown};
use crate::units::{Amount, Dimension};

pub const MOST_PRODUCTS: usize = 20_000;
/// Each value of a list gets a copy of the product's other keys.
const MOST_REPEATED_BYTES: usize = 4096;
/// The keys of a product that may hold a list, for a product of each value.
const LISTS: [&str; 2] = ["class", "consistency"];

#[derive(Clone)]
pub struct Product {
    pub name: String,
    /// m³.
    pub volume: Option<f64>,
    pub family: Option<String>,
    pub job: Job,
    /// The keys that it sets.
    pub(super) changes: Changes,
}

impl Product {
    /// With no volume.
    pub fn new(name: String, job: Job) -> Self {
        Self { name, volume: None, family: None, job, changes: Changes::new() }
    }

    /// What it sets beside its class, its exposure and its consistency.
    pub(super) fn other_keys(&self) -> Vec<String> {
        let is_left_out = |key: &str| {
            ["concrete.class", "concrete.exposure", "concrete.consistency"].contains(&key)
        };
        let others = self.changes.iter().filter(|(key, _)| !is_left_out(key));
        let mut keys = Vec::from_iter(others.map(|(key, value)| format!("{key}={value}")));
        keys.sort();
        keys
    }

    /// The same for two products only if they are the same concrete, once their classes are raised.
    pub fn identity(&self) -> String {
        let needs = &self.job.needs;
        let mut parts = self.other_keys();
        parts.extend(needs.exposures.iter().map(|(name, _)| name.clone()));
        parts.sort();
        format!("{:?} {} {parts:?} {:?}", needs.class, needs.consistency, self.family)
    }
}

/// `key` is where the spec names them.
pub fn read(base: &Base, given: &Value, key: &str) -> Result<Vec<Product>> {
    let mut products = listed(base, given, key)?;
    // A model then looks at their materials once for all of them.
    if let Some((first, others)) = products.split_first_mut() {
        let (first, plants) =
            (&first.job.plant, others.iter_mut().map(|other| &mut other.job.plant));
        plants
            .filter(|plant| plant.materials == first.materials)
            .for_each(|plant| plant.see_as(first));
    }
    Ok(products)
}

fn listed(base: &Base, given: &Value, key: &str) -> Result<Vec<Product>> {
    let (rows, file): (Vec<(usize, Map<String, Value>)>, _) = match given {
        Value::Null | Value::Bool(true) => return of_book(base, key),
        Value::String(name) if name == "book" => return of_book(base, key),
        Value::String(name) => {
            let path = base.table(name)?;
            let table = NamedTable::read(&path, |header| own_key(header).is_some())?;
            (from_table(base, &table).map_err(|error| error.in_file(&path))?, Some(path))
        }
        Value::Array(list) if list.iter().all(Value::is_object) => {
            (list.iter().filter_map(Value::as_object).cloned().enumerate().collect(), None)
        }
        _ => return Err(Error::invalid(key, "expected the path of a table, or a list of tables")),
    };
    let rows = LISTS.into_iter().try_fold(rows, |rows, list| {
        let values = rows.iter().map(|(_, keys)| keys.get(list).and_then(Value::as_array));
        let count = values.map(|values| values.map_or(1, Vec::len)).sum();
        ensure_at_most(key, count, MOST_PRODUCTS)?;
        let mut each = Vec::with_capacity(count);
        for (place, keys) in rows {
            let products = one_for_each(keys, list).map_err(|error| error.under(key))?;
            each.extend(products.into_iter().map(|keys| (place, keys)));
        }
        Ok::<_, Error>(each)
    })?;
    ensure!(!rows.is_empty(), key, "there are no products");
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

/// The recipes of the plant's book, each with its job.
fn of_book(base: &Base, key: &str) -> Result<Vec<Product>> {
    let no_book = || {
        Error::invalid(
            key,
            "the plant has no `book`; give the path of a table, or a list of tables",
        )
    };
    let book = base.document.book().ok_or_else(no_book)?;
    let mut recipes = Vec::new();
    for own in book.revisions()? {
        recipes.extend(book.revision(&own[0].code, Some(today()))?.or(own.last()));
    }
    ensure!(!recipes.is_empty(), key, "the book has no recipes");
    let product = |recipe: &&Recipe| {
        let changes = vec![("recipe".to_owned(), recipe.code.as_str().into())];
        let job = base
            .job(pairs(&changes))
            .map_err(|error| error.because(&format!("for the book's recipe {}", recipe.code)))?;
        Ok(Product {
            name: recipe.code.clone(),
            volume: recipe.volume,
            family: recipe.family.clone(),
            job,
            changes,
        })
    };
    recipes.par_iter().map(product).collect::<Vec<_>>().into_iter().collect()
}

/// A product for each value in the list at `key`, with that value after its name.
fn one_for_each(mut keys: Map<String, Value>, key: &str) -> Result<Vec<Map<String, Value>>> {
    let Some(Value::Array(values)) = keys.get_mut(key) else { return Ok(vec![keys]) };
    let values = std::mem::take(values);
    let bytes = serde_json::to_string(&keys).map_or(0, |text| text.len());
    ensure!(
        bytes <= MOST_REPEATED_BYTES,
        key,
        "a product with a list here may have {MOST_REPEATED_BYTES} bytes of other keys, and one has {bytes}"
    );
    let with = |value: &Value| {
        let mut own = keys.clone();
        let name = own.get("name").into_iter().chain([value]).map(words);
        own.insert("name".to_owned(), Vec::from_iter(name).join(" ").into());
        own.insert(key.to_owned(), value.clone());
        own
    };
    Ok(values.iter().map(with).collect())
}

fn product(base: &Base, mut keys: Map<String, Value>, unnamed: String) -> Result<Product> {
    let name = keys.shift_remove("name").map_or(unnamed, |name| words(&name));
    let family = keys.shift_remove("family").map(|family| words(&family));
    let volume = keys.shift_remove("volume").as_ref().map(typed::<Amount>).transpose();
    let (volume, changes) = (volume.map_err(|error| error.under("volume"))?, changes_of(&keys));
    let job = base.job(pairs(&changes))?;
    let units = (Dimension::Volume, job.labels.input_units);
    Ok(Product {
        name,
        volume: measured("volume", volume.as_ref(), units, 0.0..=1e9)?,
        family,
        job,
        changes,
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
        "name" | "product" | "mix" | "recipe" | "code" | "mix_code" => Some("name".to_owned()),
        "volume" | "annual_volume" | "yearly_volume" | "m3" | "m³" => Some("volume".to_owned()),
        "family" => Some(key),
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
        let material = materials
            .iter()
            .find(|(id, own)| is_it(id) || own.code.iter().chain(&own.name).any(is_it));
        let ignored = header.is_empty()
            || ["note", "notes", "comment", "comments", "remarks"].contains(&fold(header).as_str());
        let key = own_key(header).or(material.map(|(id, _)| format!("recipe.{id}")));
        if key.is_none() && !ignored {
            let mut known = vec!["name", "volume", "class", "exposure", "consistency"];
            known.extend(materials.keys().map(String::as_str));
            return Err(Error::new(ErrorKind::Invalid, unknown("column", header, &known)));
        }
        Ok(key)
    };
    let at_header = |error: Error| error.on_line(table.header_line());
    let keys = table.headers().iter().map(key_of).collect::<Result<Vec<_>>>().map_err(at_header)?;
    let mut seen = HashSet::new();
    if let Some(twice) = keys.iter().flatten().find(|key| !seen.insert(*key)) {
        return Err(at_header(Error::invalid(twice, "two columns give this")));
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
    if key == "name" || key == "family" {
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
