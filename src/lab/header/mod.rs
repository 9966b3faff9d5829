//! What one header says.

mod role;
mod spelling;
mod unit;
mod vocabulary;

pub use role::Role;
pub use unit::{Measure, Unit};

use crate::concrete::Specimen;
use spelling::{Phrase, number, plain};
use vocabulary::{CEMENT, CUBE, CYLINDER, LABELS, MEAN};

/// Beside a specimen, these numbers are its size in mm.
const SPECIMEN_SIZES: [f64; 4] = [100.0, 150.0, 200.0, 300.0];

#[derive(Clone, Debug)]
pub struct Header {
    pub role: Role,
    pub unit: Option<Unit>,
    /// Its words and numbers without the unit, which tell whether two columns hold the same thing.
    pub stem: String,
    /// Whether it has words that say neither its role nor a harmless detail.
    pub has_strange_words: bool,
    pub is_mean: bool,
    /// Whether it may label the cement, as "Cement class" does.
    pub is_of_cement: bool,
    /// An age that it states, in days: "7 d", "24 h".
    pub days: Option<f64>,
    /// Its one other number, which may be an age or may count specimens.
    pub number: Option<f64>,
    pub specimen: Option<Specimen>,
}

impl Header {
    pub fn read(text: &str) -> Self {
        let mut text = plain(text);
        let unit = Unit::take(&mut text);
        let phrase = Phrase::new(&text);
        let unit = unit.or_else(|| closing_length(&phrase.tokens));
        let days = phrase
            .tokens
            .array_windows()
            .find_map(|[count, unit]| Some(number(count)? * Unit::of_time(unit)?.size));
        let role = Role::of(&phrase, unit, days.is_some());
        let specimen = specimen_in(&phrase);
        let is_size = |number: &f64| specimen.is_some() && SPECIMEN_SIZES.contains(number);
        let numbers: Vec<f64> = phrase.numbers().filter(|number| !is_size(number)).collect();
        Self {
            role,
            unit: if role == Role::Age { phrase.time_unit() } else { unit },
            stem: phrase.tokens.concat(),
            has_strange_words: phrase.has_strange_words(),
            is_mean: phrase.says(MEAN),
            is_of_cement: phrase.says("zementart")
                || phrase.says(CEMENT) && (phrase.says(LABELS) || phrase.words.len() == 1),
            days,
            number: if let (&[lone], None) = (&numbers[..], days) { Some(lone) } else { None },
            specimen,
        }
    }

    /// Whether it names something that a table of results needs.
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

/// A last word `mm` or `in` is the unit, unless it belongs to a size: "Gravel 16 mm".
fn closing_length(tokens: &[&str]) -> Option<Unit> {
    match tokens {
        [.., before, _] if number(before).is_some() => None,
        [.., "mm"] => Some(Unit::MILLIMETRES),
        [.., "in"] => Some(Unit::INCHES),
        _ => None,
    }
}

fn specimen_in(phrase: &Phrase<'_>) -> Option<Specimen> {
    if phrase.says(CUBE) {
        Some(Specimen::Cube)
    } else {
        phrase.says(CYLINDER).then_some(Specimen::Cylinder)
    }
}
