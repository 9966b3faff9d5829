//! What is known beside a table: the plant's materials, its recipes, and what the table is read for.

use std::collections::HashMap;
use std::sync::Arc;

use super::header::Header;
use super::register::NamedMass;
use crate::concrete::{Ingredient, Kind, Material, Properties, class_of_name};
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
}

#[derive(Clone, Debug, Default)]
pub struct Context {
    pub purpose: Purpose,
    /// Whether cement and water are not enough.
    pub needs_aggregate: bool,
    pub materials: Vec<Material>,
    pub recipes: Option<Recipes>,
}

#[derive(Clone, Debug)]
pub struct Recipe {
    pub masses: Vec<NamedMass>,
    pub class: Option<Arc<str>>,
    pub family: Option<Arc<str>>,
    pub exposure: Option<Arc<str>>,
    /// m³ a year.
    pub volume: Option<f64>,
}

/// A plant's recipes by their codes.
#[derive(Clone, Debug, Default)]
pub struct Recipes(pub(super) HashMap<String, Recipe>);

impl Recipes {
    pub fn get(&self, code: &str) -> Option<&Recipe> {
        self.0.get(&code_key(code))
    }
}

/// A code without what typing and spreadsheets change: case, spaces, and zeros around a number.
pub fn code_key(code: &str) -> String {
    let whole = code.strip_suffix(".0").unwrap_or(code);
    if whole.bytes().all(|byte| byte.is_ascii_digit()) {
        return whole.trim_start_matches('0').to_owned();
    }
    code.chars().filter(|letter| !letter.is_whitespace()).flat_map(char::to_lowercase).collect()
}

/// The ingredient that a plant's material is. None for one that no model knows, such as a retarder.
pub fn ingredient_of(material: &Material) -> Option<Ingredient> {
    match material.kind {
        _ if material.is_recycled() => Some(Ingredient::RecycledAggregate),
        Kind::Sand => Some(Ingredient::FineAggregate),
        Kind::Coarse => Some(Ingredient::CoarseAggregate),
        other => other.ingredient(),
    }
}

/// A plant's material as tables name it, with no mass.
pub fn named_mass(material: &Material) -> Option<NamedMass> {
    let mut mass = NamedMass::new(Some(&material.id), ingredient_of(material)?, 0.0);
    if let Properties::Cement { class, is_class_stated, certificate, .. } = material.properties {
        (mass.cement_class, mass.certificate) = (is_class_stated.then_some(class), certificate);
    }
    Some(mass)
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
                let known = by_stem.entry(Header::read(name).stem).or_insert(Some(material));
                known.take_if(|known| known.id != material.id);
            }
        }
        by_stem.extend(self.materials.iter().map(|each| (Header::read(&each.id).stem, Some(each))));
        by_stem.remove("");
        headers.map(|header| by_stem.get(&header.stem).copied().flatten()).collect()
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

    /// A cement of that name: the plant's own, or else as far as the name says.
    pub fn cement(&self, name: &str) -> NamedMass {
        self.cement_called(name).and_then(named_mass).unwrap_or_else(|| NamedMass {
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
