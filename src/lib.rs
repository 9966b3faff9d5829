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

// Cards and studies keep what their plots need, and only the reports read that.
#![cfg_attr(not(feature = "report"), allow(dead_code))]

mod bindings;
mod concrete;
mod design;
mod engine;
mod erp;
mod error;
mod lab;
mod lanes;
mod model;
mod network;
#[cfg(feature = "report")]
mod report;
mod sheet;
mod solver;
mod spec;
mod standards;
mod study;
mod text;
mod units;

pub use concrete::bolomey::Bolomey;
pub use concrete::envelope::Curve;
pub use concrete::{
    CementType, Consistency, Ingredient, Kind, Mix, Shape, Specimen, StrengthClass, TestResult,
};
pub use design::{
    Alternative, BatchLine, Blend, Design, LimitKind, LimitState, Line, MarginCost, ModelLabel,
    Neighbour, Proof, Reasons, Remedy, Strength, Summary, Ticket, Unused, Verdict,
};
pub use engine::Engine;
pub use erp::{Bill, Layout};
pub use error::{Error, ErrorKind, Location, Result};
pub use lab::{ColumnUse, DateOrder, Detail, LabRow, LabTable, LeftOut, TableOptions, Usable};
pub use model::Model;
pub use model::calibrate::Calibrated;
pub use model::card::Card;
pub use model::evaluate::{ErrorSpread, Errors, Evaluation};
pub use model::papers::Procedure;
pub use model::predict::{Prediction, RowPrediction};
pub use model::train::{Method, Rival, Trained, Training, train};
pub use network::{Activation, Layer};
#[cfg(feature = "report")]
pub use report::Report;
pub use sheet::Cell;
pub use solver::{
    Group, Input, NetworkConstraint, Outcome, Problem, ProblemFormat, Row, Settings, Status,
    Variable, solve,
};
pub use spec::{
    BatchSpec, ConcreteSpec, Document, Goal, GradingSpec, Job, LimitSpec, MaterialSpec,
    ObjectiveSpec, OrderBookSpec, PriceRange, PriceUnit, RiskSpec, SecondStrength, SolverSpec,
    Spec, StudySpec,
};
pub use study::{Findings, RowFormat, Sink, Study, StudyRow};
pub use units::{Amount, Dimension, Units};
