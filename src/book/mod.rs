//! The plant's book: one SQLite file that says what was, beside the plant file that says what is.
//!
//! It holds facts, each written by one entry of its log. A fact is retired and never deleted.

mod add;
mod approvals;
mod batching;
mod contents;
mod decisions;
mod export;
mod facts;
mod handle;
mod listings;
mod materials;
mod merge;
mod register;
mod store;

pub use add::{AddOptions, Added};
pub use approvals::Approved;
pub use batching::Batching;
pub use contents::Contents;
pub use decisions::{Decided, DecisionOptions, UndoOptions, Undone};
pub use facts::{Action, Day, Recipe};
pub use handle::Book;
pub use listings::{
    Due, DueOptions, Listing, Log, PeriodOptions, Recipes, RecipesOptions, Samples, SamplesOptions,
};
