//! A request's keys over those of a base spec.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::{ALTERNATIVES, Document, PlantFile};
use crate::book::Book;
use crate::error::{Error, Result};
use crate::text::{tree, typed};
use crate::units::Units;

impl Document {
    /// A request must not change what this spec's own bare numbers mean.
    pub(crate) fn require_same_units(&self, request: &Self) -> Result<()> {
        fn has_number(value: &Value) -> bool {
            value.is_number()
                || value.as_object().is_some_and(|table| table.values().any(has_number))
        }
        let units_of = |document: &Self| {
            document.tree.get("units").and_then(|units| typed::<Units>(units).ok())
        };
        if units_of(request).is_none_or(|units| units == units_of(self).unwrap_or(Units::Si)) {
            return Ok(());
        }
        let is_settled = self.plant.as_ref().is_some_and(|plant| plant.units.is_some())
            || request.has_whole_plant();
        let tables = ["concrete", "limits", "batch", "grading", "known_mix", "measured"]
            .into_iter()
            .chain(request.get("recipe").is_none().then_some("recipe"))
            .chain((!is_settled).then_some("materials"));
        let Some(table) = tables.into_iter().find(|&table| has_number(&self.tree[table])) else {
            return Ok(());
        };
        let remedy = "leave `units` out, and write each amount with its unit";
        Err(Error::invalid(
            "units",
            format!("the base's [{table}] has numbers in other units; {remedy}"),
        ))
    }

    fn has_whole_plant(&self) -> bool {
        self.tree["materials"]
            .as_object()
            .is_some_and(|materials| materials.values().any(|each| each["kind"] == "water"))
    }

    /// This spec with another's keys over it. Faults are placed in the other.
    pub(crate) fn overlaid<'a>(&self, request: &'a Self) -> Cow<'a, Self> {
        if self.tree.as_object().is_none_or(Map::is_empty) {
            return Cow::Borrowed(request);
        }
        let mut merged = Self { tree: self.tree.clone(), ..request.clone() };
        for pointer in ["/model", "/concrete/standard"] {
            let file = merged.tree.pointer_mut(pointer).and_then(|name| {
                Some((std::path::absolute(self.files.path(name.as_str()?).ok()?).ok()?, name))
            });
            file.into_iter()
                .filter(|(path, _)| path.is_file())
                .for_each(|(path, name)| *name = path.to_string_lossy().into());
        }
        let sets =
            |key: &str| request.tree.pointer(&format!("/{}", key.replace('.', "/"))).is_some();
        for pair in ALTERNATIVES.iter().filter(|pair| pair.iter().any(|key| sets(key))) {
            pair.iter().for_each(|key| drop(tree::set(&mut merged.tree, key, Value::Null)));
        }
        // A whole plant, or a whole recipe, takes the place of the base's.
        let is_whole_plant = request.has_whole_plant();
        for (key, replaced) in [("materials", is_whole_plant), ("recipe", sets("recipe"))] {
            if replaced {
                merged.tree[key] = Value::Null;
            }
        }
        merged.beside_the_code = sets("recipe").then(|| request.tree.clone().into());
        tree::merge(&mut merged.tree, &request.tree);
        if !is_whole_plant {
            merged.plant = self.plant.clone().map(|plant| PlantFile { is_merged: true, ..plant });
            merged.book = merged.book.or(self.book.as_ref().map(Book::reopened));
        }
        merged.prices = merged.prices.or(self.prices.clone());
        if !is_whole_plant && request.prices.is_none() {
            // A price that was set on the base still goes before the base's list.
            let is_price = |key: &str| key.starts_with("materials.") && key.ends_with(".price");
            let own = self.overrides.iter().filter(|(key, _)| is_price(key));
            merged.overrides.splice(..0, own.cloned());
        }
        for (id, keys) in request.tree["materials"].as_object().into_iter().flatten() {
            if keys.get("price").is_some() && request.prices.is_none() {
                merged.overrides.push((format!("materials.{id}.price"), "the request".to_owned()));
            }
        }
        Cow::Owned(merged)
    }
}
