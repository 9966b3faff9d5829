//! The strength class of the cement that a table's results were made with.

use std::collections::HashSet;

use super::LabTable;
use crate::concrete::{CementType, Ingredient, class_in_name};
use crate::lab::header::Role;
use crate::lab::mapping::SAMPLE;

impl LabTable {
    /// The classes that its cement's headers, or a column of cement types, name. Weakest first.
    pub(super) fn cement_classes(&self) -> Vec<f64> {
        let of_type = |name: &str| name.parse::<CementType>().ok()?.implied_class();
        let mut classes = Vec::new();
        for (index, column) in self.mapping.columns.iter().enumerate() {
            if column.header.role == Role::Mass(Ingredient::Cement) {
                classes.extend(class_in_name(&column.title).or_else(|| of_type(&column.title)));
            } else if !column.header.is_telling() {
                let rows = self.kept.iter().step_by((self.kept.len() / SAMPLE).max(1));
                let names: HashSet<&str> = rows.map(|&row| self.grid.cell(row, index)).collect();
                let class = |name: &str| {
                    if column.header.is_of_cement { class_in_name(name) } else { None }
                };
                classes.extend(
                    names.into_iter().filter_map(|name| class(name).or_else(|| of_type(name))),
                );
            }
        }
        classes.sort_by(f64::total_cmp);
        classes.dedup();
        classes
    }
}
