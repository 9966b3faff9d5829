//! Finds the provably cheapest concrete recipe for a target class.
//!
//! An [`Engine`] loads a plant and a strength [`Model`] once. An [`Order`] to it gives a [`Quote`]: a
//! recipe in weighable steps with a proof that none is cheaper, or the reason why there is none.
//!
//! ```
//! use mixwright::{Consistency, Document, Engine, ExposureClass, Quote, StrengthClass};
//!
//! let engine = Engine::new(Document::read("specs/sample-plant.toml")?)?;
//! let order = engine.order(StrengthClass::C30_37).exposed_to([ExposureClass::XC4]);
//! match order.consistency(Consistency::S3).quote()? {
//!     Quote::Recipe(recipe) => println!("{:.2} a cubic metre", recipe.cost),
//!     Quote::Refused(refusal) => panic!("{}", refusal.reason),
//! }
//! # Ok::<(), mixwright::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Take materials and prices from your own data | [`Document::of_materials`], [`PriceList`] |
//! | Run any [`Command`] and write it in any [`Format`] | [`Request`], [`Engine::run`], [`Answer`] |
//! | Set every key of a spec without text | [`Spec`], [`Job`], [`Design`] |
//!
//! The library never prints, exits or panics on input. All results are SI, for one cubic metre.

// Only the reports read what cards and studies keep for their plots, and only the server a command's schemas.
#![cfg_attr(not(feature = "serve"), allow(dead_code))]

// The hidden modules are no part of the interface. They are open for the command line, the tests
// and the benchmarks, which as unit tests would compile the library a second time.
mod bindings;
mod book;
#[doc(hidden)]
pub mod concrete;
#[doc(hidden)]
pub mod control;
pub mod design;
#[doc(hidden)]
pub mod engine;
mod erp;
mod error;
#[doc(hidden)]
pub mod lab;
mod lanes;
#[doc(hidden)]
pub mod model;
mod network;
#[doc(hidden)]
pub mod record;
#[cfg(feature = "report")]
mod report;
#[cfg(feature = "serve")]
#[doc(hidden)]
pub mod serve;
mod sheet;
#[doc(hidden)]
pub mod solver;
pub mod spec;
mod standards;
mod statistics;
pub mod study;
mod text;
#[doc(hidden)]
pub mod trials;
mod units;

pub use concrete::{Consistency, Ingredient, Kind, Mix, Specimen, StrengthClass};
pub use design::{Design, Verdict};
pub use engine::{
    Answer, Command, Engine, ExposureClass, Format, Order, Quote, QuoteRefusal, QuotedRecipe,
    Request, StandardName, TableFile, TableSource,
};
pub use error::{Error, ErrorKind, Location, Result};
pub use lab::{LabTable, TableOptions};
pub use model::Model;
pub use model::train::{Training, train};
pub use record::Records;
#[cfg(feature = "report")]
#[doc(hidden)]
pub use report::Report;
pub use spec::{Document, Job, MaterialSpec, PriceList, PriceUnit, Spec};
pub use study::Study;
pub use text::Files;
pub use units::{Amount, Dimension, Units};
