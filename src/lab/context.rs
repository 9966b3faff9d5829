//! What is known beside a table: the plant's materials, its recipes, and what the table is read for.

use std::collections::HashMap;

use super::header::Header;
use super::options::Answers;

use crate::concrete::{Ingredient, Kind, Material, class_of_name};
use crate::record::{NamedMass, Revisions};
use crate::text::fold;

/// What a table must hold to be of use.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Purpose {
    /// Masses, with or without results.
    #[default]
    Mixes,
    /// Masses, with strengths or measurements of the fresh concrete.
    Results,
    /// Strengths, with their dates and classes. Masses are welcome.
    Control,
    /// A code and masses in each row.
    Recipes,
    /// Whatever it holds, with its dates.
    Records,
}

#[derive(Clone, Debug, Default)]
pub struct Context {
    pub purpose: Purpose,
    /// Whether cement and water are not enough.
    pub needs_aggregate: bool,
    pub materials: Vec<Material>,
    pub recipes: Revisions,
    /// By the [fingerprint](super::LabTable::fingerprint) of the headers that they were given for.
    pub answers: HashMap<String, Answers>,
}

impl Context {
    /// The material of each header that is one's id, code or name, apart from a unit. An id goes
    /// before a code or a name, and a name that several materials share is none's.
    pub fn materials_of<'a>(
        &self,
        headers: impl Iterator<Item = &'a Header>,
    ) -> Vec<Option<&Material>> {
        let mut by_stem: HashMap<String, Option<&Material>> = HashMap::new();
        for material in &self.materials {
            for name in material.names() {
                let known = by_stem.entry(Header::read(name).stem()).or_insert(Some(material));
                known.take_if(|known| known.id != material.id);
            }
        }
        by_stem
            .extend(self.materials.iter().map(|each| (Header::read(&each.id).stem(), Some(each))));
        by_stem.remove("");
        headers.map(|header| by_stem.get(&header.stem()).copied().flatten()).collect()
    }

    /// The plant's cement that a name in a table means, if it can mean only one.
    pub fn cement_called(&self, name: &str) -> Option<&Material> {
        let cements = || self.materials.iter().filter(|material| material.kind == Kind::Cement);
        let only = |fits: &dyn Fn(&str) -> bool| {
            let mut found = cements().filter(|cement| cement.names().any(fits));
            found.next().filter(|_| found.next().is_none())
        };
        let parts = parts_of(name);
        // "CEM II/B-M 42.5 N" is short for "CEM II/B-M (S-LL) 42.5 N".
        let is_longer = |own: &str| {
            let mut own = parts_of(own).into_iter();
            parts.len() > 1 && parts.iter().all(|part| own.any(|own| own == *part))
        };
        only(&|own| fold(own) == fold(name)).or_else(|| only(&is_longer))
    }

    /// What a column that gives only a kind holds: the plant's material of that kind, if it has just one.
    pub fn unnamed(&self, ingredient: Ingredient) -> NamedMass {
        let mut of_kind = self
            .materials
            .iter()
            .filter_map(NamedMass::of)
            .filter(|each| each.ingredient == ingredient);
        let only = of_kind.next().filter(|_| of_kind.next().is_none());
        only.unwrap_or_else(|| NamedMass::new(None, ingredient, 0.0))
    }

    /// A cement of that name: the plant's own, or else as far as the name says.
    pub fn cement(&self, name: &str) -> NamedMass {
        self.cement_called(name).and_then(NamedMass::of).unwrap_or_else(|| NamedMass {
            cement_class: class_of_name(name),
            ..NamedMass::new(Some(name), Ingredient::Cement, 0.0)
        })
    }
}

/// The words and numbers of a name, in lower case.
fn parts_of(name: &str) -> Vec<String> {
    let letters = Vec::from_iter(name.to_lowercase().chars());
    let kind = |letter: &char| (letter.is_alphabetic(), letter.is_numeric());
    let runs = letters.chunk_by(|a, b| kind(a) == kind(b));
    runs.filter(|run| run[0].is_alphanumeric()).map(String::from_iter).collect()
}
