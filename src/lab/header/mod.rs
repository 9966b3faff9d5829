//! What one header says.

mod cues;
mod role;
mod spelling;
mod unit;
pub mod vocabulary;

pub use role::Role;
pub use spelling::LONGEST_HEADER;
pub use unit::{Measure, Unit};
pub use vocabulary::Meaning;

use crate::concrete::Specimen;
use spelling::{Phrase, Word, number, plain};
use vocabulary::{Meanings, meanings};

/// Beside a specimen or a strength, these numbers are its size in mm.
const SPECIMEN_SIZES: [f64; 4] = [100.0, 150.0, 200.0, 300.0];
/// The largest grain in mm of a sand, and of any aggregate.
const LARGEST_SAND: f64 = 5.0;
const LARGEST_STONE: f64 = 63.0;

#[derive(Clone, Debug)]
pub struct Header {
    /// The roles that it suggests, each with its points, the likeliest first.
    pub scores: Vec<(Role, i32)>,
    pub unit: Option<Unit>,
    /// Its words and numbers without the unit, which tell whether two columns hold the same thing.
    pub tokens: Vec<String>,
    /// An age that it states, in days: "7 d", "24 h".
    pub days: Option<f64>,
    /// Its one other number, which may be an age or may count specimens.
    pub number: Option<f64>,
    pub specimen: Option<Specimen>,
    /// Of the specimens, in mm.
    pub size: Option<f64>,
    pub means: Meanings,
}

impl Header {
    pub fn read(text: &str) -> Self {
        let mut text = plain(text);
        let unit = Unit::take(&mut text);
        let mut phrase = Phrase::new(&text);
        let unit = unit.or_else(|| closing_unit(&phrase));
        let days = phrase
            .tokens
            .array_windows()
            .find_map(|[count, unit]| Some(number(count)? * Unit::of_time(meanings(unit))?.size));
        add_signs(&mut phrase, unit, days);
        let scores = cues::scores(&phrase, unit);
        // "Age 1 (days)" is the first of several ages, and states none.
        let is_age = matches!(scores[..], [(Role::Age, _), ..]);
        let days = days.filter(|_| !is_age);
        let shapes = [(Meaning::Cube, Specimen::Cube), (Meaning::Cylinder, Specimen::Cylinder)];
        let specimen = shapes.into_iter().find(|(word, _)| phrase.says(*word)).map(|(_, it)| it);
        let has_size = specimen.is_some() || phrase.tokens.contains(&"mm");
        let (sizes, numbers): (Vec<f64>, Vec<f64>) =
            phrase.numbers().partition(|number| has_size && SPECIMEN_SIZES.contains(number));
        Self {
            scores,
            unit: if is_age { time_unit(&phrase) } else { unit },
            tokens: phrase.tokens.iter().map(|&token| token.to_owned()).collect(),
            days,
            number: if let (&[lone], None) = (&numbers[..], days) { Some(lone) } else { None },
            specimen,
            size: sizes.first().copied(),
            means: phrase.means,
        }
    }

    /// Its likeliest role, by itself.
    pub fn role(&self) -> Role {
        self.scores
            .first()
            .filter(|(_, points)| *points > 0)
            .map_or(Role::Unknown, |&(role, _)| role)
    }

    pub fn points(&self, role: Role) -> Option<i32> {
        self.scores.iter().find(|(own, _)| *own == role).map(|&(_, points)| points)
    }

    pub fn stem(&self) -> String {
        self.tokens.concat()
    }

    pub fn says(&self, meaning: Meaning) -> bool {
        self.means.has(meaning)
    }
}

/// A title without the unit at its end: "Sand 0/2" of "Sand 0/2 (kg/m³)".
pub fn without_unit(title: &str) -> &str {
    let starts = title.rmatch_indices(['(', '[', '（', ' ', '_', ',']).take(8).map(|(at, _)| at);
    let is_mass = |unit: Unit| matches!(unit.measure, Measure::Mass | Measure::Share);
    let start = starts.filter(|&at| at > 0 && Unit::read(&title[at..]).is_some_and(is_mass)).last();
    title[..start.unwrap_or(title.len())].trim()
}

fn time_unit(phrase: &Phrase<'_>) -> Option<Unit> {
    phrase.words.iter().find_map(|word| Unit::of_time(word.means))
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

/// Adds what a header's form shows to what its words mean.
fn add_signs(phrase: &mut Phrase<'_>, unit: Option<Unit>, days: Option<f64>) {
    use Meaning::*;
    let (text, words) = (phrase.text, &phrase.words);
    let measures = |measure: Measure| unit.is_some_and(|unit| unit.measure == measure);
    let has_any =
        |word: &Word<'_>, meanings: &[Meaning]| meanings.iter().any(|&it| word.means.has(it));
    let largest = phrase.numbers().reduce(f64::max);
    let is_size = !words.is_empty() || phrase.tokens.len() == 2;
    let is_up_to = |most: f64| is_size && largest.is_some_and(|size| size <= most);
    let is_quotient = text.split_once(['/', ':']).is_some_and(|(top, bottom)| {
        let is_word = |c: char| c.is_alphabetic() || "()".contains(c);
        phrase.says(Strength) && !bottom.trim().is_empty()
            || top.trim().ends_with(is_word) && bottom.trim().starts_with(is_word)
    });
    let is_label = |word: &Word<'_>| has_any(word, &[Label, Class, Identifier]);
    let describes = |word: &Word<'_>| {
        let is_letters = word.text.len() <= 3 && word.text.is_ascii() && !word.means.has(FlyAsh);
        is_letters && !is_label(word) && !["of", "de", "du", "di", "do"].contains(&word.text)
            || ["range", "calcium"].contains(&word.text)
    };
    let is_described = measures(Measure::Mass)
        || words.len() > 1 && (largest.is_some() || words.iter().any(describes));
    let is_strange = |word: &Word<'_>| {
        let is_idle = word.means.is_empty() || has_any(word, &[Total, StrangeIngredient]);
        is_idle && word.text.len() > 1 && word.text != "fa"
    };
    let is_of_register = |word: &Word<'_>| {
        has_any(word, &[Ticket, Works, Family, Test, Summary, Cube, Cylinder])
            && !word.means.has(Harmless)
    };
    let is_typed = phrase.says(Label) && phrase.says(Cement) && text.contains("i/");
    let signs = [
        (AnyUnit, unit.is_some()),
        (MassUnit, measures(Measure::Mass)),
        (ShareUnit, measures(Measure::Share)),
        (StressUnit, measures(Measure::Stress)),
        (StatesAge, days.is_some()),
        (OtherAge, days.is_some_and(|days| days != 28.0)),
        (SeveralWords, words.len() > 1),
        (Numbered, largest.is_some()),
        (GrainSize, is_up_to(LARGEST_STONE)),
        (SandSize, is_up_to(LARGEST_SAND) && text.contains(['/', '-'])),
        (And, text.contains(['+', '&'])),
        (Quotient, is_quotient),
        (BareClass, matches!(phrase.tokens[..], ["fck" | "fc"])),
        (Designated, is_typed || words.iter().take(2).any(|word| word.text == "cem")),
        (LabelAlone, words.iter().any(is_label) && !is_described && time_unit(phrase).is_none()),
        (StrangeWord, words.iter().any(is_strange)),
        (RegisterWord, words.iter().any(is_of_register)),
    ];
    signs.into_iter().for_each(|(sign, is_shown)| phrase.means.set(sign, is_shown));
}
