//! What a column can hold.

use std::ops::RangeInclusive;

use super::unit::{Measure, Unit};
use crate::concrete::Ingredient::{self, Cement, Superplasticizer, Water};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Mass(Ingredient),
    /// The mass of something that is no [`Ingredient`].
    StrangeMass,
    /// The mass of the plant's air entrainer.
    Entrainer,
    WaterBinder,
    WaterCement,
    /// The sand's share of the aggregate.
    SandRatio,
    /// Of an aggregate.
    Moisture,
    /// The strength on the cement's certificate.
    Certificate,
    Age,
    Strength,
    /// The shape, the size or the keeping of a row's specimens.
    Specimen,
    CuringTemperature,
    Slump,
    Flow,
    Air,
    Density,
    Temperature,
    Haul,
    /// Of a load, or of a recipe's production in a year.
    Volume,
    CastDate,
    TestDate,
    ValidFrom,
    /// A date that does not say of what.
    Date,
    Ticket,
    Works,
    /// The mix's code.
    Code,
    Family,
    Class,
    Exposure,
    /// The class that was ordered, such as S3.
    Consistency,
    CementName,
    /// Known not to be an ingredient or a result: a ratio, a total, a label, another test.
    Other,
    Unknown,
}

/// What the numbers of a role are: their measure, their SI unit, and the least and the most that is
/// typical of a column.
type Quantity = (Measure, &'static str, f64, f64);

/// The plain header of each role but the masses.
const ROLES: [(&str, Role, Option<Quantity>); 28] = [
    ("age", Role::Age, Some((Measure::Time, "days", 0.1, 1800.0))),
    ("strength", Role::Strength, Some((Measure::Stress, "MPa", 0.0, f64::MAX))),
    ("slump", Role::Slump, Some((Measure::Length, "mm", 0.0, 300.0))),
    ("flow", Role::Flow, Some((Measure::Length, "mm", 0.0, 1000.0))),
    ("air", Role::Air, Some((Measure::Share, "%", 0.0, 40.0))),
    ("density", Role::Density, Some((Measure::Density, "kg/m³", 0.0, 4000.0))),
    ("temperature", Role::Temperature, Some((Measure::Temperature, "°C", 0.0, 60.0))),
    ("haul", Role::Haul, Some((Measure::Minutes, "min", 1.0, 600.0))),
    ("curing_temperature", Role::CuringTemperature, Some((Measure::Temperature, "°C", 0.0, 100.0))),
    ("certificate", Role::Certificate, Some((Measure::Stress, "MPa", 30.0, 80.0))),
    ("moisture", Role::Moisture, Some((Measure::Share, "%", 0.1, 15.0))),
    ("water_binder", Role::WaterBinder, Some((Measure::Foreign, "", 0.15, 1.2))),
    ("water_cement", Role::WaterCement, Some((Measure::Foreign, "", 0.15, 1.5))),
    ("sand_ratio", Role::SandRatio, Some((Measure::Share, "", 0.2, 75.0))),
    ("volume", Role::Volume, Some((Measure::Foreign, "", 0.0, f64::MAX))),
    ("date", Role::Date, None),
    ("cast_date", Role::CastDate, None),
    ("test_date", Role::TestDate, None),
    ("valid_from", Role::ValidFrom, None),
    ("ticket", Role::Ticket, None),
    ("works", Role::Works, None),
    ("mix", Role::Code, None),
    ("family", Role::Family, None),
    ("class", Role::Class, None),
    ("exposure", Role::Exposure, None),
    ("consistency", Role::Consistency, None),
    ("cement_type", Role::CementName, None),
    ("specimen", Role::Specimen, None),
];

impl Role {
    /// What a user can call a column.
    pub fn names() -> Vec<&'static str> {
        let masses = Ingredient::ALL.into_iter().map(Ingredient::name);
        masses.chain(ROLES.map(|(name, ..)| name)).chain(["ignore"]).collect()
    }

    pub fn named(name: &str) -> Option<Self> {
        let mut roles = Ingredient::ALL.map(Self::Mass).into_iter().chain(ROLES.map(|each| each.1));
        match name {
            "ignore" => Some(Self::Other),
            "strange_mass" => Some(Self::StrangeMass),
            _ => roles.find(|role| role.name() == name),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Mass(ingredient) => ingredient.name(),
            _ => {
                ROLES.iter().find(|(_, role, _)| *role == self).map_or("ignore", |(name, ..)| name)
            }
        }
    }

    fn quantity(self) -> Option<Quantity> {
        // These hold in kg/m³ and in lb/yd³.
        let mass = |least, most| Some((Measure::Mass, "kg/m³", least, most));
        match self {
            Self::Mass(Cement) => mass(10.0, 1500.0),
            Self::Mass(Water) => mass(10.0, 600.0),
            Self::Mass(Superplasticizer) | Self::Entrainer => mass(0.001, 50.0),
            Self::Mass(stone) if Ingredient::AGGREGATES.contains(&stone) => mass(10.0, 2300.0),
            Self::Mass(_) => mass(1.0, 900.0),
            _ => ROLES.iter().find(|(_, role, _)| *role == self)?.2,
        }
    }

    /// Whether its cells are numbers to compute with.
    pub fn is_quantity(self) -> bool {
        self.quantity().is_some()
    }

    pub fn si_unit(self) -> &'static str {
        self.quantity().map_or("", |(_, unit, ..)| unit)
    }

    /// What the median of a column can be, in SI.
    pub fn possible(self) -> RangeInclusive<f64> {
        self.quantity().map_or(0.0..=f64::MAX, |(.., least, most)| least..=most)
    }

    /// Whether a column of it can have a unit.
    pub fn takes(self, unit: Unit) -> bool {
        match (self, unit.measure) {
            (Self::Mass(_), Measure::Share) | (Self::Density, Measure::Mass) => true,
            (_, Measure::Foreign) => false,
            (_, Measure::Share) if unit != Unit::PER_CENT => false,
            (_, measure) => self.quantity().is_some_and(|(own, ..)| own == measure),
        }
    }

    pub fn is_ingredient(self) -> bool {
        matches!(self, Self::Mass(_))
    }

    /// Whether it names something that is read.
    pub fn is_telling(self) -> bool {
        !matches!(self, Self::Other | Self::Unknown | Self::StrangeMass)
    }
}
