//! The strength class of the cement that a table's results were made with.

use std::collections::HashSet;

use super::LabTable;
use crate::concrete::{CementType, Ingredient, USUAL_CEMENT_CLASS, class_in_name};
use crate::lab::header::Role;
use crate::lab::numbers::is_blank;

impl LabTable {
    /// The classes that a column of cement types, or else the cement's headers, name. Weakest first.
    pub(super) fn cement_classes(&self) -> Vec<f64> {
        let columns = 0..self.mapping.columns.len();
        let mut classes: Vec<f64> = columns.flat_map(|column| self.classes_in(column)).collect();
        if classes.is_empty() {
            let cements = self.mapping.with_role(Role::Mass(Ingredient::Cement));
            classes = classes_of(cements.map(|column| self.mapping.columns[column].title.as_str()));
        }
        classes.sort_by(f64::total_cmp);
        classes.dedup();
        classes
    }

    /// The classes in a column's cells, if it is one of cement types.
    pub(super) fn classes_in(&self, column: usize) -> Vec<f64> {
        let header = &self.mapping.columns[column].header;
        if header.is_telling() {
            return Vec::new();
        }
        let cells = self.kept.iter().map(|&row| self.grid.cell(row, column));
        let names = cells.filter(|cell| !is_blank(cell));
        let is_european =
            |name: &str| name.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("CEM "));
        if header.is_of_cement || names.clone().all(is_european) {
            classes_of(names.collect::<HashSet<&str>>().into_iter())
        } else {
            Vec::new()
        }
    }
}

/// Nothing if no name implies a class. Otherwise those that imply none are of the usual one.
fn classes_of<'a>(names: impl Iterator<Item = &'a str>) -> Vec<f64> {
    let implied = |name: &str| {
        class_in_name(name).or_else(|| name.parse::<CementType>().ok()?.implied_class())
    };
    let classes: Vec<Option<f64>> = names.map(implied).collect();
    if classes.iter().all(Option::is_none) {
        return Vec::new();
    }
    classes.into_iter().map(|class| class.unwrap_or(USUAL_CEMENT_CLASS)).collect()
}
