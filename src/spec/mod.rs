//! From TOML or JSON to a validated job, with errors that point at the line.

mod allowance;
mod assurance;
mod carbon;
mod document;
mod edit;
mod envelope;
mod epd;
mod fresh;
mod job;
mod known_mix;
mod limits;
mod materials;
mod objective;
mod plant;
mod price;
mod price_list;
mod price_table;
mod price_validity;
mod recipe;
mod requirements;
mod schema;
mod solids;
mod stock_unit;
mod strength;
mod study;
mod submittal;
mod uses;

use std::fmt::Display;
use std::ops::RangeInclusive;

pub use crate::concrete::{CementType, Curve, Rating, Recycled, Shape};
pub(crate) use allowance::Allowance;
pub use assurance::Assurance;
pub use document::Document;
pub(crate) use document::{FILE_KEYS, Parted};
pub(crate) use edit::{BoundKey, SpecEdit};
pub(crate) use fresh::Measurements;
pub use job::Job;
pub(crate) use job::{Batching, Practice};
pub(crate) use limits::{Quantity, Side, UserLimit};
pub(crate) use materials::sample_plant;
pub(crate) use objective::Objective;
pub(crate) use plant::Plant;
pub(crate) use price::currency_code;
pub use price_list::PriceList;
#[cfg(feature = "serve")]
pub(crate) use price_table::ListedPrice;
pub use schema::{
    BatchSpec, ConcreteSpec, Goal, GradingSpec, KnownMixSpec, LimitSpec, MaterialSpec,
    MeasuredSpec, ObjectiveSpec, PriceUnit, RecycledSpec, SecondStrength, SolverSpec, Spec, Use,
};
pub(crate) use strength::StrengthTarget;
pub use study::{
    CatalogueSpec, OrderBookSpec, PriceRange, ReviseSpec, RiskSpec, StockSpec, StudySpec,
};
pub use submittal::SubmittalSpec;

use crate::error::{Error, Result, ensure};
use crate::units::{Amount, Dimension, Units};

/// An amount in SI, which must be in `range`.
pub(crate) fn measured(
    key: impl Display,
    amount: Option<&Amount>,
    (dimension, units): (Dimension, Units),
    range: RangeInclusive<f64>,
) -> Result<Option<f64>> {
    let Some(amount) = amount else { return Ok(None) };
    let value = amount.si(dimension, units).map_err(|cause| Error::invalid(&key, cause))?;
    let (min, max) = range.into_inner();
    ensure!(
        (min..=max).contains(&value),
        key,
        "expected {} to {}, found {amount}",
        dimension.number(min, units),
        dimension.show(max, units)
    );
    Ok(Some(value))
}

/// A dose in % of the binder's mass, from that or from a volume for a mass of binder.
fn percent_of_binder(dose: &Amount, density: f64) -> std::result::Result<f64, String> {
    let by_volume = |_| dose.si(Dimension::Dose, Units::Si).map(|litres| litres * density / 1000.0);
    dose.si(Dimension::Percent, Units::Si).or_else(by_volume)
}
