//! Finds the provably cheapest concrete recipe for a target class.
//!
//! A [`Document`] (TOML or JSON) or a typed [`Spec`] becomes a validated [`Job`], whose
//! [`design`](Job::design) is a [`Design`]: a recipe in weighable steps, the limits that bind, and
//! a proof that no recipe is cheaper under the strength [`Model`].
//!
//! ```
//! use mixwright::{Document, Verdict};
//!
//! let spec = r#"concrete = { class = "C30/37", exposure = ["XC4"], consistency = "S3" }"#;
//! let design = Document::parse(spec)?.job()?.design()?;
//! assert_eq!(design.status, Verdict::Optimal);
//! for line in &design.recipe {
//!     println!("{:<20} {:>8} kg", line.name, line.kg);
//! }
//! # Ok::<(), mixwright::Error>(())
//! ```
//!
//! The library never prints, exits or panics on input. All results are SI, for one cubic metre.

// Only the reports read what cards and studies keep for their plots, and only the server a command's schemas.
#![cfg_attr(not(feature = "serve"), allow(dead_code))]

mod bindings;
pub mod concrete;
pub mod control;
pub mod design;
pub mod engine;
pub mod erp;
mod error;
pub mod lab;
mod lanes;
pub mod model;
mod network;
pub mod record;
#[cfg(feature = "report")]
mod report;
#[cfg(feature = "serve")]
pub mod serve;
mod sheet;
pub mod solver;
pub mod spec;
mod standards;
mod statistics;
pub mod study;
mod text;
pub mod trials;
mod units;

pub use concrete::{Consistency, Ingredient, Kind, Mix, Specimen, StrengthClass};
pub use design::{Design, Verdict};
pub use engine::{Answer, Command, Engine, Format, Request, TableFile, TableSource};
pub use error::{Error, ErrorKind, Location, Result};
pub use lab::{LabTable, TableOptions};
pub use model::Model;
pub use model::train::{Training, train};
#[cfg(feature = "report")]
pub use report::Report;
pub use spec::{Document, Job, MaterialSpec, Spec};
pub use study::Study;
pub use text::Files;
pub use units::{Amount, Dimension, Units};
