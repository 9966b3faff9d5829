//! Recipes for an ERP: as CSV, and as bills of materials.

mod bill;
mod recipe;

pub use bill::Layout;
