//! What to keep in the silos and the bins, and what the rest would have to cost to earn a place.

mod choice;
mod offers;
mod search;

pub use choice::Silos;
pub use offers::Offers;
