//! A model as a function of the kilograms of a plant's materials. A design uses the model through this alone.

mod build;
mod context;
mod stock;
mod value;
mod view;

pub use build::Outlook;
pub use context::OwnResults;
pub use stock::{Stock, Untested};
pub use value::{Conditions, Demand, Level, Response};
pub use view::View;
