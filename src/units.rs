//! Units. Everything inside the library is SI; other units exist only in input and in print.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::Serialize;

use crate::text::{choose, fold, named, parse_number};

pub const KG_PER_LB: f64 = 0.453_592_37;
pub const M3_PER_YD3: f64 = 0.764_554_857_984;
pub const M3_PER_FT3: f64 = M3_PER_YD3 / 27.0;
pub const LITRES_PER_GALLON: f64 = 3.785_411_784;
pub const LITRES_PER_FLUID_OUNCE: f64 = LITRES_PER_GALLON / 128.0;
pub const MPA_PER_PSI: f64 = 0.006_894_757_293_168;
const DEGREE_FAHRENHEIT: f64 = 5.0 / 9.0;

/// The sieves that ASTM E11 numbers, in mm.
const NUMBERED_SIEVES: [(&str, f64); 15] = [
    ("4", 4.75),
    ("5", 4.0),
    ("18", 1.0),
    ("35", 0.5),
    ("120", 0.125),
    ("8", 2.36),
    ("10", 2.0),
    ("16", 1.18),
    ("20", 0.85),
    ("30", 0.6),
    ("40", 0.425),
    ("50", 0.3),
    ("60", 0.25),
    ("100", 0.15),
    ("200", 0.075),
];

/// Those that it names in inches: the name, its inches, and the opening in mm.
const INCH_SIEVES: [(&str, f64, f64); 12] = [
    ("1/4", 0.25, 6.3),
    ("5/16", 0.3125, 8.0),
    ("3/8", 0.375, 9.5),
    ("1/2", 0.5, 12.5),
    ("5/8", 0.625, 16.0),
    ("3/4", 0.75, 19.0),
    ("1", 1.0, 25.0),
    ("1 1/4", 1.25, 31.5),
    ("1 1/2", 1.5, 37.5),
    ("2", 2.0, 50.0),
    ("2 1/2", 2.5, 63.0),
    ("3", 3.0, 75.0),
];

/// The opening of the sieve that a length in inches names. Any other length stays as it is.
pub fn sieve_opening(mm: f64) -> f64 {
    INCH_SIEVES.iter().find(|sieve| (25.4 * sieve.1 - mm).abs() < 1e-9).map_or(mm, |sieve| sieve.2)
}

/// A sieve or a size of aggregate as its users call it.
pub fn sieve_name(mm: f64, units: Units) -> String {
    let is_it = |opening: f64| units == Units::Us && (opening / mm - 1.0).abs() < 0.045;
    let numbered =
        NUMBERED_SIEVES.iter().find(|sieve| is_it(sieve.1)).map(|sieve| format!("No. {}", sieve.0));
    let in_inches =
        || INCH_SIEVES.iter().find(|sieve| is_it(sieve.2)).map(|sieve| format!("{} in", sieve.0));
    numbered.or_else(in_inches).unwrap_or_else(|| Dimension::Length.show(mm, units))
}

/// A label that ends in a sieve, such as `aggregate passing 2 mm`, for users of some units.
pub fn with_sieve_named(label: &str, units: Units) -> String {
    let parts = label.strip_suffix(" mm").and_then(|rest| rest.rsplit_once(' '));
    parts
        .and_then(|(words, mm)| Some(format!("{words} {}", sieve_name(mm.parse().ok()?, units))))
        .unwrap_or(label.to_owned())
}

named! {
    /// The units of bare numbers in a spec, and of printed reports.
    #[derive(Default)]
    Units, "system of units" {
        /// kg/m³, MPa and mm.
        #[default]
        Si = "si" | "metric",
        /// lb/yd³, psi and inches; densities in lb/ft³.
        Us = "us",
    }
}

/// What a number measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub enum Dimension {
    /// Mass in a volume of concrete: kg/m³.
    #[serde(rename = "kg/m3")]
    Content,
    /// CO2e in a volume of concrete: kg/m³. US rules keep the kilogram.
    #[serde(rename = "kg/m3")]
    #[schemars(skip)]
    Carbon,
    /// A distance on the road: km.
    #[serde(rename = "km")]
    #[schemars(skip)]
    Journey,
    /// Mass of a material over its own volume: kg/m³.
    #[serde(rename = "kg/m3 of material")]
    Density,
    /// Volume in a volume of concrete: L/m³.
    #[serde(rename = "L/m3")]
    Share,
    /// Volume of concrete: m³.
    #[serde(rename = "m3")]
    Volume,
    /// A stock of material: tonnes.
    #[serde(rename = "t")]
    Stock,
    /// A liquid's dose: litres for 100 kg of binder.
    #[serde(rename = "L/100 kg")]
    Dose,
    /// A liquid in a volume of concrete: L/m³.
    #[serde(rename = "L/m3 of liquid")]
    Liquid,
    /// °C.
    #[serde(rename = "C")]
    Temperature,
    /// A difference of temperature: K.
    #[serde(rename = "K")]
    TemperatureRise,
    /// MPa.
    #[serde(rename = "MPa")]
    Strength,
    /// mm.
    #[serde(rename = "mm")]
    Length,
    /// Money for a volume of concrete, per m³.
    #[serde(rename = "per m3")]
    Cost,
    /// Per cent.
    #[serde(rename = "%")]
    Percent,
    /// Days.
    #[serde(rename = "days")]
    Days,
    /// A pure ratio.
    #[serde(rename = "ratio")]
    Ratio,
    /// A number of things.
    #[serde(rename = "count")]
    Count,
}

/// A unit's spellings, its size in SI, and the decimals to print. SI comes first, then US.
type Unit = (&'static [&'static str], f64, usize);

impl Dimension {
    fn known_units(self) -> &'static [Unit] {
        match self {
            Self::Content => {
                &[(&["kg/m³", "kg"], 1.0, 1), (&["lb/yd³", "lb", "pcy"], KG_PER_LB / M3_PER_YD3, 1)]
            }
            Self::Carbon => &[
                (&["kg/m³", "kg"], 1.0, 1),
                (&["kg/yd³"], 1.0 / M3_PER_YD3, 1),
                (&["lb/yd³", "lb", "pcy"], KG_PER_LB / M3_PER_YD3, 1),
            ],
            Self::Journey => &[(&["km"], 1.0, 0), (&["mi", "mile", "miles"], 1.609_344, 0)],
            Self::Density => &[
                (&["kg/m³"], 1.0, 0),
                (&["lb/ft³", "pcf"], KG_PER_LB / M3_PER_FT3, 1),
                (&["g/cm³", "kg/dm³", "kg/l", "t/m³"], 1000.0, 2),
            ],
            Self::Share => &[(&["L/m³", "l", "dm³/m³"], 1.0, 1), (&["ft³/yd³"], 1000.0 / 27.0, 2)],
            Self::Volume => &[
                (&["m³"], 1.0, 3),
                (&["yd³", "cy"], M3_PER_YD3, 3),
                (&["l"], 1e-3, 0),
                (&["ft³"], M3_PER_FT3, 1),
            ],
            Self::Stock => &[
                (&["t", "tonnes"], 1.0, 2),
                (&["short tons", "short ton"], 2.0 * KG_PER_LB, 2),
                (&["kg"], 1e-3, 0),
                (&["lb"], 1e-3 * KG_PER_LB, 0),
            ],
            Self::Dose => &[
                (&["L/100 kg"], 1.0, 2),
                (&["oz/cwt", "fl oz/cwt"], LITRES_PER_FLUID_OUNCE / KG_PER_LB, 1),
                (&["mL/100 kg"], 1e-3, 0),
            ],
            Self::Liquid => &[
                (&["L/m³", "l"], 1.0, 2),
                (&["gal/yd³", "gal", "gallons"], LITRES_PER_GALLON / M3_PER_YD3, 1),
                (&["oz/yd³", "oz", "fl oz", "fl oz/yd³"], LITRES_PER_FLUID_OUNCE / M3_PER_YD3, 1),
                (&["mL/m³", "ml"], 1e-3, 0),
            ],
            Self::Temperature => &[(&["°C", "C"], 1.0, 1), (&["°F", "F"], DEGREE_FAHRENHEIT, 0)],
            Self::TemperatureRise => {
                &[(&["K", "°C", "C"], 1.0, 1), (&["°F", "F"], DEGREE_FAHRENHEIT, 0)]
            }
            Self::Strength => &[
                (&["MPa", "N/mm²"], 1.0, 1),
                (&["psi"], MPA_PER_PSI, 0),
                (&["ksi"], 1000.0 * MPA_PER_PSI, 2),
                (&["kg/cm²", "kgf/cm²"], 0.098_066_5, 0),
            ],
            Self::Length => &[
                (&["mm"], 1.0, 3),
                (&["in", "inch", "inches", "\""], 25.4, 3),
                (&["cm"], 10.0, 1),
                (&["µm", "um", "micron", "microns"], 1e-3, 0),
            ],
            Self::Cost => &[(&["/m³"], 1.0, 2), (&["/yd³"], 1.0 / M3_PER_YD3, 2)],
            Self::Percent => &[(&["%"], 1.0, 2)],
            Self::Days => &[
                (&["days", "day", "d"], 1.0, 2),
                (&["days"], 1.0, 2),
                (&["hours", "hour", "h", "hr", "hrs"], 1.0 / 24.0, 1),
            ],
            Self::Ratio => &[(&[""], 1.0, 3)],
            Self::Count => &[(&[""], 1.0, 0)],
        }
    }

    fn unit(self, units: Units) -> &'static Unit {
        let known = self.known_units();
        known.get(units as usize).unwrap_or(&known[0])
    }

    pub(crate) fn symbol(self, units: Units) -> &'static str {
        self.unit(units).0[0]
    }

    /// The SI size of one of the system's units.
    pub(crate) fn size(self, units: Units) -> f64 {
        self.unit(units).1
    }

    /// The SI size of a unit as someone spelled it.
    pub(crate) fn size_of(self, spelling: &str) -> Result<f64, String> {
        let known = self.known_units();
        let named =
            known.iter().find(|unit| unit.0.iter().any(|known| fold(known) == fold(spelling)));
        named.map(|unit| unit.1).ok_or_else(|| {
            let mut symbols: Vec<&str> = known.iter().map(|unit| unit.0[0]).collect();
            symbols.dedup();
            match symbols[0] {
                "" => format!("expected a plain number, found the unit `{spelling}`"),
                _ => format!("expected a unit of {}, found `{spelling}`", symbols.join(" or ")),
            }
        })
    }

    /// Where zero lies on the scale of a unit of this size. Only Fahrenheit's is not SI's.
    fn zero(self, size: f64) -> f64 {
        if self == Self::Temperature && size != 1.0 { 32.0 } else { 0.0 }
    }

    /// An SI value as a number in `units`, without trailing zeros.
    pub(crate) fn number(self, value: f64, units: Units) -> String {
        let (_, size, decimals) = *self.unit(units);
        let small = self == Self::Content && (value / size).abs() < 20.0;
        trimmed(value / size + self.zero(size), decimals + usize::from(small))
    }

    /// An SI value in `units`, with the unit's symbol.
    pub(crate) fn show(self, value: f64, units: Units) -> String {
        format!("{} {}", self.number(value, units), self.symbol(units)).trim_end().to_owned()
    }
}

/// The nearest multiple of 10^−`decimals`, and never −0.
pub fn rounded(value: f64, decimals: usize) -> f64 {
    let scale = 10_f64.powi(decimals as i32);
    (value * scale).round() / scale + 0.0
}

pub fn trimmed(value: f64, decimals: usize) -> String {
    rounded(value, decimals).to_string()
}

/// A number, or a string with its unit: `120`, `"120 mm"`, `"3/4 in"`, or a sieve: `"No. 4"`.
#[derive(Clone, Debug, PartialEq)]
pub struct Amount {
    value: f64,
    unit: String,
}

impl Amount {
    /// The value in SI. A bare number is in `units`.
    pub(crate) fn si(&self, dimension: Dimension, units: Units) -> Result<f64, String> {
        if !self.value.is_finite() {
            return Err(format!("expected a finite number, found {}", self.value));
        }
        let size = if self.unit.is_empty() {
            dimension.size(units)
        } else {
            dimension.size_of(&self.unit)?
        };
        Ok((self.value - dimension.zero(size)) * size)
    }

    /// Its number, if its unit has one of these spellings.
    pub(crate) fn count_of(&self, spellings: &[&str]) -> Option<f64> {
        spellings.contains(&fold(&self.unit).as_str()).then_some(self.value)
    }

    pub(crate) fn bare(&self) -> Option<f64> {
        self.unit.is_empty().then_some(self.value)
    }
}

impl From<f64> for Amount {
    fn from(value: f64) -> Self {
        Self { value, unit: String::new() }
    }
}

impl FromStr for Amount {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let folded = fold(text);
        let sieve = ["#", "no.", "no"].iter().find_map(|prefix| folded.strip_prefix(prefix));
        if let Some(number) =
            sieve.filter(|number| number.starts_with(|c: char| c.is_ascii_digit()))
        {
            let value = choose("sieve number", number, &NUMBERED_SIEVES)?;
            return Ok(Self { value, unit: "mm".to_owned() });
        }
        let numeric = |c: char| c.is_ascii_digit() || ".,/ +-".contains(c);
        let digits = &text[..text.find(|c| !numeric(c)).unwrap_or(text.len())];
        // A last stroke belongs to a unit such as /m3.
        let (number, unit) = text.split_at(digits.strip_suffix('/').unwrap_or(digits).len());
        let value = match number.trim().split_once('/') {
            // Inches come in fractions: 3/4, 1 1/2 or 1-1/2.
            Some((before, under)) => {
                let (whole, over) = before.split_once([' ', '-']).unwrap_or(("0", before));
                parse_number(whole)? + parse_number(over)? / parse_number(under)?
            }
            None if number.trim().is_empty() => {
                return Err(format!("expected a number, found `{text}`"));
            }
            None => parse_number(number)?,
        };
        Ok(Self { value, unit: unit.trim_end_matches('.').to_owned() })
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(format!("{} {}", self.value, self.unit).trim_end())
    }
}

/// An age in days as people say it: in hours, if it is a short one with a fraction.
pub fn age_text(days: f64) -> String {
    if days < 3.0 && days.fract() != 0.0 {
        format!("{} hours", trimmed(24.0 * days, 1))
    } else {
        Dimension::Days.show(days, Units::Si)
    }
}

/// An age in days, from that or from a string such as `"16 h"`.
pub fn days<'de, D: serde::Deserializer<'de>, T: From<f64>>(source: D) -> Result<T, D::Error> {
    let amount: Amount = serde::Deserialize::deserialize(source)?;
    amount.si(Dimension::Days, Units::Si).map(T::from).map_err(serde::de::Error::custom)
}

crate::text::spelled!(Amount, "A number, or a string with its unit.");
