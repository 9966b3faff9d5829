//! The quantities that `[limits]` can name, and a spec's bounds on them.

use super::measured;
use super::schema::LimitSpec;
use crate::error::{Cause, Error, Result, ensure};
use crate::text::unknown;
use crate::units::{Amount, Dimension, Units};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Min,
    Max,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Min, Self::Max];

    /// The direction in which the bound loosens.
    pub fn outward(self) -> f64 {
        if self == Self::Min { -1.0 } else { 1.0 }
    }

    pub fn other(self) -> Self {
        if self == Self::Min { Self::Max } else { Self::Min }
    }

    pub fn key(self) -> &'static str {
        if self == Self::Min { "min" } else { "max" }
    }
}

/// A dimension, and the most of it that makes sense.
type Scale = (Dimension, f64);

const KG: Scale = (Dimension::Content, 10_000.0);
const CARBON: Scale = (Dimension::Carbon, 10_000.0);
const LITRES: Scale = (Dimension::Share, 1000.0);
const RATIO: Scale = (Dimension::Ratio, 10.0);
const DISTANCE: Scale = (Dimension::Ratio, 100.0);
const PERCENT: Scale = (Dimension::Percent, 100.0);
const TRACE: Scale = (Dimension::Percent, 10.0);
const KELVIN: Scale = (Dimension::TemperatureRise, 200.0);
const COUNT: Scale = (Dimension::Count, 100.0);
const MONEY: Scale = (Dimension::Cost, 1e11);
const MOVE: Scale = (Dimension::Percent, 1000.0);

const BOTH: &[Side] = &Side::BOTH;
const MIN: &[Side] = &[Side::Min];
const MAX: &[Side] = &[Side::Max];

/// Each has its key, its words, its scale, and the sides on which a bound keeps the problem convex.
macro_rules! quantities {
    ($($variant:ident = $name:literal, $label:literal, $scale:ident, $sides:ident;)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Quantity {
            $($variant,)+
        }

        const TABLE: &[(Quantity, &str, &str, Scale, &[Side])] =
            &[$((Quantity::$variant, $name, $label, $scale, $sides),)+];
    };
}

quantities! {
    WaterCement = "water_cement", "water/cement ratio", RATIO, MAX;
    EquivalentCement = "equivalent_cement", "cement with credited additions", KG, MIN;
    Cement = "cement", "cement", KG, BOTH;
    Binder = "binder", "binder", KG, BOTH;
    Water = "water", "water", KG, BOTH;
    WaterBinder = "water_binder", "water/binder ratio", RATIO, BOTH;
    WaterSaving = "water_saving", "water saved by reducers", PERCENT, BOTH;
    Additions = "additions", "additions over what the cement carries", RATIO, BOTH;
    SilicaFumeCement = "silica_fume_cement", "silica fume, of the cement", PERCENT, BOTH;
    AdditionShare = "addition_share", "additions, of the binder", PERCENT, BOTH;
    BlendAdditions = "blend_additions", "additions to a blended cement, of the binder", PERCENT, MAX;
    FlyAshShare = "fly_ash_share", "fly ash, of the binder", PERCENT, BOTH;
    SlagShare = "slag_share", "slag, of the binder", PERCENT, BOTH;
    SilicaFumeShare = "silica_fume_share", "silica fume, of the binder", PERCENT, BOTH;
    SandShare = "sand_share", "aggregate passing 2 mm", PERCENT, BOTH;
    PassingHalf = "passing_half", "aggregate passing half its largest size", PERCENT, BOTH;
    PassingQuarter = "passing_quarter", "aggregate passing a quarter of its largest size", PERCENT, BOTH;
    FinenessModulus = "fineness_modulus", "fineness modulus of the blend", RATIO, BOTH;
    Blend = "blend", "distance of the blend from its target", DISTANCE, MAX;
    PasteFlow = "paste_flow", "water and reducer, over the binder", RATIO, MIN;
    Mortar = "mortar", "mortar", LITRES, BOTH;
    Paste = "paste", "paste", LITRES, BOTH;
    Fines = "fines", "fines", KG, BOTH;
    FineMortar = "fine_mortar", "powder and sand under 0.25 mm", KG, BOTH;
    WaterPowder = "water_powder", "water/powder ratio by volume", RATIO, BOTH;
    Stone = "stone", "aggregate over 4 mm", LITRES, BOTH;
    RecycledShare = "recycled_share", "recycled aggregate, of the coarse", PERCENT, BOTH;
    Chloride = "chloride", "chloride, of the binder that counts", TRACE, MAX;
    Alkali = "alkali", "alkali as Na2O", KG, MAX;
    TemperatureRise = "temperature_rise", "adiabatic rise of temperature", KELVIN, MAX;
    Reducers = "reducers", "water reducers in use", COUNT, MAX;
    Bins = "bins", "aggregates in use", COUNT, MAX;
    Co2 = "co2", "CO2e", CARBON, BOTH;
    Cost = "cost", "cost", MONEY, BOTH;
    Change = "change", "change from today's recipe", MOVE, MAX;
}

impl Quantity {
    pub fn all() -> impl Iterator<Item = Self> {
        TABLE.iter().map(|row| row.0)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|quantity| quantity.name() == name)
    }

    pub fn name(self) -> &'static str {
        TABLE[self as usize].1
    }

    pub fn label(self) -> &'static str {
        TABLE[self as usize].2
    }

    pub fn dimension(self) -> Dimension {
        TABLE[self as usize].3.0
    }

    /// The spec key of one of its bounds.
    pub fn key(self, side: Side) -> String {
        format!("limits.{}.{}", self.name(), side.key())
    }

    fn bound(self, side: Side, amount: Option<&Amount>, units: Units) -> Result<Option<f64>> {
        let ((_, name, _, (dimension, most), sides), key) = (TABLE[self as usize], self.key(side));
        // Its reports give kilograms and its other bare masses are pounds, so neither can be assumed.
        let is_unclear = (dimension, units) == (Dimension::Carbon, Units::Us);
        if let Some(bare) = amount.and_then(Amount::bare).filter(|_| is_unclear) {
            let cause = format!(
                "in a US spec this needs its unit: \"{bare} kg/yd3\" as in the report, or \"{bare} lb/yd3\""
            );
            return Err(Error::invalid(key, cause));
        }
        let Some(value) = measured(&key, amount, (dimension, units), 0.0..=most)? else {
            return Ok(None);
        };
        ensure!(sides.contains(&side), key, "`{name}` takes only a `{}`", sides[0].key());
        let is_whole = dimension != Dimension::Count || value.fract() == 0.0;
        ensure!(is_whole, key, "expected a whole number, found {value}");
        let is_bare_share = (dimension, most) == PERCENT && amount.and_then(Amount::bare).is_some();
        let is_fraction = is_bare_share && value > 0.0 && value < 1.0;
        ensure!(
            !is_fraction,
            key,
            "expected per cent, such as {:.0}, found {value}",
            100.0 * value
        );
        Ok(Some(value))
    }
}

/// An entry of the spec's `[limits]`, in SI.
#[derive(Clone, Debug, PartialEq)]
pub struct UserLimit {
    pub quantity: Quantity,
    pub bounds: [Option<f64>; 2],
}

impl UserLimit {
    pub fn new(name: &str, spec: &LimitSpec, units: Units) -> Result<Self> {
        let Some(quantity) = Quantity::named(name) else {
            let known = Vec::from_iter(Quantity::all().map(Quantity::name));
            return Err(Error::invalid(
                format_args!("limits.{name}"),
                unknown("key", name, &known),
            )
            .caused_by(Cause::UnknownKey));
        };
        let bounds = [
            quantity.bound(Side::Min, spec.min.as_ref(), units)?,
            quantity.bound(Side::Max, spec.max.as_ref(), units)?,
        ];
        match (&spec.min, &spec.max) {
            (Some(min), Some(max)) if bounds[0] > bounds[1] => {
                Err(Error::above_max(&quantity.key(Side::Min), min, max))
            }
            _ => Ok(Self { quantity, bounds }),
        }
    }
}
