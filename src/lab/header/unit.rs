//! The units that headers state.

use std::ops::Range;
use std::sync::LazyLock;

use super::spelling::plain;
use super::vocabulary::{Meaning, Meanings, meanings};

use crate::text::fold;
use crate::units::{KG_PER_LB, LITRES_PER_FLUID_OUNCE, LITRES_PER_GALLON, M3_PER_YD3, MPA_PER_PSI};

/// A typical liquid admixture's kilograms in a litre.
const ADMIXTURE: f64 = 1.08;
/// Units of time, with their length in days and their name.
const TIMES: [(Meaning, f64, &str); 5] = [
    (Meaning::Days, 1.0, "days"),
    (Meaning::Hours, 1.0 / 24.0, "hours"),
    (Meaning::Weeks, 7.0, "weeks"),
    (Meaning::Months, 30.0, "months"),
    (Meaning::Years, 365.0, "years"),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    Mass,
    Stress,
    Length,
    Time,
    Minutes,
    /// Of an ingredient, kilograms for a kilogram of binder.
    Share,
    Density,
    Temperature,
    /// A force or something else that no column of ours has.
    Foreign,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    pub measure: Measure,
    /// In kg/m³, MPa, mm or days.
    pub size: f64,
    pub name: &'static str,
}

impl Measure {
    const fn unit(self, size: f64, name: &'static str) -> Unit {
        Unit { measure: self, size, name }
    }
}

/// Spellings of units once spaces are gone, longest first where one holds another.
static SPELLINGS: LazyLock<[(&str, Unit); 25]> = LazyLock::new(|| {
    use Measure::{Density, Foreign, Length, Mass, Minutes, Share, Stress, Temperature};
    let ounce = LITRES_PER_FLUID_OUNCE * ADMIXTURE;
    let technical = crate::units::Dimension::Strength.size_of("kg/cm2").unwrap_or(1.0);
    [
        ("kgf/cm2 kgs/sm2 kg/sm2 kg/cm2 kgcm2", Stress.unit(technical, "kg/cm²")),
        ("mpa,megapascals megapascals mpa n/mm2 nmm2 兆帕", Stress.unit(1.0, "MPa")),
        ("lbs/ft3 lb/ft3 lb/cf pcf", Density.unit(27.0 * KG_PER_LB / M3_PER_YD3, "lb/ft³")),
        ("kg/dm3 kg/l g/cm3 g/cc t/m3", Density.unit(1000.0, "kg/dm³")),
        ("psi", Stress.unit(MPA_PER_PSI, "psi")),
        ("ksi", Stress.unit(1000.0 * MPA_PER_PSI, "ksi")),
        (
            "floz/cwtbinder oz/cwtbinder floz/cwt oz/cwt floz/100lb oz/100lb",
            Share.unit(ounce / (100.0 * KG_PER_LB), "oz/cwt"),
        ),
        ("ml/100kg", Share.unit(ADMIXTURE * 1e-5, "mL/100 kg")),
        ("floz/yd3 oz/yd3 oz/cy floz oz", Mass.unit(ounce / M3_PER_YD3, "oz/yd³")),
        ("ml/m3 cc/m3 cm3/m3 (ml) (cc)", Mass.unit(ADMIXTURE * 1e-3, "mL/m³")),
        ("gal/yd3 gal/cy gallons gal", Mass.unit(LITRES_PER_GALLON / M3_PER_YD3, "gal/yd³")),
        ("lbs/yd3 lb/yd3 lbyd3 lb/cuyd lb/cy pcy lbs lb", Unit::POUNDS),
        ("kginam3mixture kg/m3 kgm3 kg/cum kg/mc kg 千克 公斤", Unit::KILOGRAMS),
        ("dm3/m3 l/m3 litres liters liter litre (l) [l]", Mass.unit(1.0, "L/m³")),
        ("%ofthebinder %ofbinder %binder", Share.unit(0.01, "% of the binder")),
        ("%ofthecement %ofcement %cement", Unit::OF_CEMENT),
        ("%m.c. %mc % percent pct", Unit::PER_CENT),
        ("(min) [min] minutes mins", Minutes.unit(1.0, "min")),
        ("degc (c) [c]", Temperature.unit(1.0, "°C")),
        ("degf", Unit::FAHRENHEIT),
        ("kn lbf gpa (s) m/s km/s mm2 cm2 m2", Foreign.unit(1.0, "")),
        ("(mm) [mm]", Unit::MILLIMETRES),
        ("(cm) [cm] cm sm", Length.unit(10.0, "cm")),
        ("(in) [in] (in.) inches inch", Unit::INCHES),
        ("fractionofthebinder", Share.unit(1.0, "fraction of the binder")),
    ]
});

impl Unit {
    pub const KILOGRAMS: Self = Measure::Mass.unit(1.0, "kg/m³");
    pub const POUNDS: Self = Measure::Mass.unit(KG_PER_LB / M3_PER_YD3, "lb/yd³");
    pub const PER_CENT: Self = Measure::Share.unit(0.01, "%");
    pub const OF_CEMENT: Self = Measure::Share.unit(0.01, "% of the cement");
    pub const MILLIMETRES: Self = Measure::Length.unit(1.0, "mm");
    pub const INCHES: Self = Measure::Length.unit(25.4, "in");
    /// Its size is that of a degree. Its zero lies elsewhere.
    pub const FAHRENHEIT: Self = Measure::Temperature.unit(5.0 / 9.0, "°F");

    /// The unit of a text that holds nothing else.
    pub fn read(text: &str) -> Option<Self> {
        let text = plain(text);
        let word = text.trim_matches(|c: char| !c.is_alphanumeric() && c != '%');
        // Brackets let the short spellings stand alone.
        let mut bracketed = format!("({word})");
        let unit = Self::take(&mut bracketed);
        let is_alone = !bracketed.contains(char::is_alphanumeric);
        unit.filter(|_| is_alone).or_else(|| Self::of_time(meanings(word)))
    }

    /// The units that a user names. A dose comes first, so that an admixture takes it rather than a mass.
    pub fn given(names: &[String]) -> Result<Vec<Self>, String> {
        let names = names.iter().flat_map(|name| name.split(','));
        let expanded = names.flat_map(|name| match fold(name).as_str() {
            "us" => vec!["lb/yd3", "psi", "in", "degF"],
            "si" | "metric" => vec!["kg/m3", "mpa", "mm"],
            _ => vec![name],
        });
        let expected = "us, si, kg/m3, lb/yd3, MPa, psi, kg/cm2, mm, cm, in or %";
        let read = |name: &str| {
            Self::read(name).ok_or(format!("unknown unit `{name}`; expected {expected}"))
        };
        let mut units: Vec<Self> = expanded.map(read).collect::<Result<_, _>>()?;
        units.sort_by_key(|unit| unit.measure != Measure::Share);
        Ok(units)
    }

    pub(super) fn of_time(word: Meanings) -> Option<Self> {
        let (_, days, name) = TIMES.into_iter().find(|(meaning, ..)| word.has(*meaning))?;
        Some(Measure::Time.unit(days, name))
    }

    /// Cuts the first unit out of a plain text. It may hold spaces, but not start or end inside a word.
    pub(super) fn take(text: &mut String) -> Option<Self> {
        let compact = text.replace(|letter: char| letter.is_ascii_whitespace(), "");
        let places = Vec::from_iter(
            (0..text.len()).filter(|&at| !text.as_bytes()[at].is_ascii_whitespace()),
        );
        for (spellings, unit) in *SPELLINGS {
            // Setting up a search costs far more than this look at its first and last letters.
            let may_be_there = |spelling: &&str| {
                [spelling.as_bytes()[0], spelling.as_bytes()[spelling.len() - 1]]
                    .iter()
                    .all(|end| compact.as_bytes().contains(end))
            };
            let found = spellings
                .split(' ')
                .filter(may_be_there)
                .flat_map(|spelling| compact.match_indices(spelling));
            let mut spans = found.map(|(at, found)| places[at]..places[at + found.len() - 1] + 1);
            if let Some(span) = spans.find(|span| !splits_a_word(text, span)) {
                text.replace_range(span, " ");
                return Some(unit);
            }
        }
        None
    }
}

fn splits_a_word(text: &str, span: &Range<usize>) -> bool {
    let is_letter = |place: usize| text.as_bytes().get(place).is_some_and(u8::is_ascii_alphabetic);
    let is_inside = |edge: usize| edge > 0 && is_letter(edge - 1) && is_letter(edge);
    is_inside(span.start) || is_inside(span.end)
}
