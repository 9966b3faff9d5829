//! What one header says.

mod role;
mod spelling;
mod unit;
pub mod vocabulary;

pub use role::{LARGEST_STONE, Role};
pub use spelling::LONGEST_HEADER;
pub use unit::{Measure, Unit};
pub use vocabulary::Meaning;

use crate::concrete::{Ingredient, Specimen};
use spelling::{Phrase, number, plain};
use vocabulary::{Meanings, meanings};

/// Beside a specimen, these numbers are its size in mm.
const SPECIMEN_SIZES: [f64; 4] = [100.0, 150.0, 200.0, 300.0];

/// The plain header of each role but the masses.
const NAMES: [(&str, Role); 19] = [
    ("age", Role::Age),
    ("strength", Role::Strength),
    ("slump", Role::Slump),
    ("flow", Role::Flow),
    ("air", Role::Air),
    ("density", Role::Density),
    ("temperature", Role::Temperature),
    ("volume", Role::Volume),
    ("date", Role::Date),
    ("cast_date", Role::CastDate),
    ("test_date", Role::TestDate),
    ("ticket", Role::Ticket),
    ("works", Role::Works),
    ("mix", Role::Code),
    ("family", Role::Family),
    ("class", Role::Class),
    ("exposure", Role::Exposure),
    ("cement_type", Role::CementName),
    ("ignore", Role::Other),
];

#[derive(Clone, Debug)]
pub struct Header {
    pub role: Role,
    pub unit: Option<Unit>,
    /// Its words and numbers without the unit, which tell whether two columns hold the same thing.
    pub stem: String,
    /// Whether it has words that say neither its role nor a harmless detail.
    pub has_strange_words: bool,
    /// The ingredient that it has a word of, whatever its role.
    pub mentions: Option<Ingredient>,
    /// An age that it states, in days: "7 d", "24 h".
    pub days: Option<f64>,
    /// Its one other number, which may be an age or may count specimens.
    pub number: Option<f64>,
    pub specimen: Option<Specimen>,
    means: Meanings,
}

impl Header {
    pub fn read(text: &str) -> Self {
        let mut text = plain(text);
        let unit = Unit::take(&mut text);
        let phrase = Phrase::new(&text);
        let unit = unit.or_else(|| closing_unit(&phrase));
        let days = phrase
            .tokens
            .array_windows()
            .find_map(|[count, unit]| Some(number(count)? * Unit::of_time(meanings(unit))?.size));
        let role = Role::of(&phrase, unit, days.is_some());
        // "Age 1 (days)" is the first of several ages, and states none.
        let days = days.filter(|_| role != Role::Age);
        let specimen = specimen_in(&phrase);
        let is_size = |number: &f64| specimen.is_some() && SPECIMEN_SIZES.contains(number);
        let numbers: Vec<f64> = phrase.numbers().filter(|number| !is_size(number)).collect();
        let mass = |role: Role| if let Role::Mass(of) = role { Some(of) } else { None };
        Self {
            role,
            unit: if role == Role::Age { phrase.time_unit() } else { unit },
            stem: phrase.tokens.concat(),
            has_strange_words: phrase.has_strange_words(role.is_ingredient()),
            mentions: role::named_in(&phrase).find_map(mass),
            days,
            number: if let (&[lone], None) = (&numbers[..], days) { Some(lone) } else { None },
            specimen,
            means: phrase.means,
        }
    }

    /// The plain header of its role.
    pub fn plain_name(&self) -> &'static str {
        match self.role {
            Role::Mass(ingredient) => ingredient.name(),
            role => NAMES.into_iter().find(|pair| pair.1 == role).map_or("ignore", |pair| pair.0),
        }
    }

    pub fn says(&self, meaning: Meaning) -> bool {
        self.means.has(meaning)
    }

    /// Whether it names something that is read.
    pub fn is_telling(&self) -> bool {
        !matches!(self.role, Role::Other | Role::Unknown | Role::StrangeMass)
    }

    /// The size of its unit in SI, which is also the unit where it states none.
    pub fn unit_size(&self) -> f64 {
        self.unit.map_or(1.0, |unit| unit.size)
    }

    /// Whether it gives an ingredient as a share of the binder.
    pub fn is_share(&self) -> bool {
        self.role.is_share_in(self.unit)
    }
}

/// What a user can call a column.
pub fn column_names() -> Vec<&'static str> {
    let others = NAMES.into_iter().map(|(name, _)| name);
    Ingredient::ALL.into_iter().map(Ingredient::name).chain(others).collect()
}

/// A title without the unit at its end: "Sand 0/2" of "Sand 0/2 (kg/m³)".
pub fn without_unit(title: &str) -> &str {
    let starts = title.rmatch_indices(['(', '[', '（', ' ', '_', ',']).take(8).map(|(at, _)| at);
    let is_mass = |unit: Unit| matches!(unit.measure, Measure::Mass | Measure::OfBinder);
    let start = starts.filter(|&at| at > 0 && Unit::read(&title[at..]).is_some_and(is_mass)).last();
    title[..start.unwrap_or(title.len())].trim()
}

/// A last word `mm` or `in` is the unit, unless it belongs to a size: "Gravel 16 mm".
fn closing_unit(phrase: &Phrase<'_>) -> Option<Unit> {
    match phrase.tokens[..] {
        [.., before, _] if number(before).is_some() => None,
        [.., "mm"] => Some(Unit::MILLIMETRES),
        [.., "in"] => Some(Unit::INCHES),
        [.., "f"] if phrase.says(Meaning::Temperature) => Some(Unit::FAHRENHEIT),
        _ => None,
    }
}

fn specimen_in(phrase: &Phrase<'_>) -> Option<Specimen> {
    if phrase.says(Meaning::Cube) {
        Some(Specimen::Cube)
    } else {
        phrase.says(Meaning::Cylinder).then_some(Specimen::Cylinder)
    }
}
