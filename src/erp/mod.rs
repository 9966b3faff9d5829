//! Recipes for an ERP: as CSV and as bills of materials. Also for a batching computer.

mod batch;
mod bill;
mod recipe;

pub use batch::BatchRecipe;
pub use bill::Layout;
