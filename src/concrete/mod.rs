//! Concrete technology: materials, gradings, water demand and the classical strength formulas.

pub(crate) mod air;
pub(crate) mod blend;
pub(crate) mod bolomey;
mod cement;
mod change;
mod class;
mod coating;
mod consistency;
pub(crate) mod envelope;
mod grading;
pub(crate) mod heat;
mod makeup;
mod material;
pub(crate) mod maturity;
mod mix;
pub(crate) mod powder;
mod rating;
mod typical;
pub(crate) mod water_demand;

pub use bolomey::Bolomey;
pub(crate) use cement::{
    CEMENT_CLASSES, CementFamily, USUAL_CEMENT_CLASS, class_in_name, class_of_name,
};
pub use cement::{CementType, MaterialType};
pub(crate) use change::ChangeGroup;
pub(crate) use class::{MATURE_AGE, Spelling, convert};
pub use class::{Specimen, StrengthClass};
pub use coating::Coating;
pub use consistency::Consistency;
pub(crate) use consistency::{Wetness, slump_of_flow};
pub use envelope::Curve;
pub(crate) use grading::Grading;
pub use makeup::Makeup;
pub(crate) use material::{
    Aggregate, Dose, Material, Properties, REAL_SHARE, StockUnit, USUAL_SIZE, largest_size,
};
pub use material::{Kind, Recycled, Shape};
pub use mix::{Ingredient, Mix, TestResult};
pub(crate) use powder::PowderKind;
pub use rating::Rating;
