//! Whether results meet their class, by the criteria in a standard's file.

mod criteria;
mod verdict;

pub use criteria::Requirement;
pub use verdict::{Comparison, Criterion, CriterionVerdict, OpenGroup};
