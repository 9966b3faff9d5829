//! What each word of a header means. The words themselves are in `vocabulary.toml`.

use std::collections::HashMap;
use std::ops::BitOr;
use std::sync::LazyLock;

use serde::Deserialize;

/// What a word can mean, and what a header's form can show. One word may mean several things.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Meaning {
    Cement,
    /// Starts the name of a type of cement: CEM, OPC.
    CementKind,
    /// "Type of cement" in one word.
    CementName,
    Slag,
    FlyAsh,
    SilicaFume,
    Pozzolan,
    CalcinedClay,
    Metakaolin,
    Filler,
    /// A filler or an aggregate, by the words around it.
    Limestone,
    Water,
    Reducer,
    Fine,
    Coarse,
    Aggregate,
    /// Makes an aggregate a recycled one.
    Recycled,
    RecycledAggregate,
    /// An ingredient that no model knows, which must not vanish from a mix unasked.
    StrangeIngredient,
    /// An admixture that is no water reducer.
    OtherAdmixture,
    Binder,
    /// A part of a cement: clinker, gypsum.
    Constituent,
    /// Says that the water is only what was added, or that it includes the aggregate's.
    Added,
    Effective,
    Moisture,
    Ratio,
    WaterBinder,
    WaterCement,
    SandRatio,
    Certificate,
    Strength,
    /// With an age, names a strength: "Result at 28 days".
    Result,
    Age,
    /// May name the age, if the values agree.
    Duration,
    Consistency,
    Slump,
    Flow,
    Air,
    /// May stand beside the word for air in the header of the air content.
    AroundAir,
    Density,
    Temperature,
    /// Says that a density or a temperature is not the fresh concrete's.
    NotFresh,
    Haul,
    Curing,
    /// How specimens were kept: in air, in water, or in some way that has no factor.
    Dry,
    Wet,
    OtherCuring,
    Volume,
    ValidFrom,
    Date,
    Cast,
    Test,
    Ticket,
    Works,
    Mix,
    Family,
    Class,
    Exposure,
    Identifier,
    /// Makes a column a label, as in "Cement type", unless it describes: "Type C fly ash".
    Label,
    /// What was ordered, not what was weighed or measured.
    Planned,
    /// A ratio, a property of a material, another test, or anything else that is no mass.
    Property,
    Total,
    Mean,
    Cube,
    Cylinder,
    And,
    Days,
    Hours,
    Weeks,
    Months,
    Years,
    /// Starts a row of totals or averages.
    Summary,
    /// A detail that changes nothing.
    Harmless,
    MonthNames,
    // The rest are shown by a header's form.
    AnyUnit,
    MassUnit,
    ShareUnit,
    StressUnit,
    StatesAge,
    /// An age that is not 28 days.
    OtherAge,
    SeveralWords,
    Numbered,
    GrainSize,
    SandSize,
    Quotient,
    /// No more than fck or f'c.
    BareClass,
    /// A cement's designation: "CEM II/A", "Cement Type I/II".
    Designated,
    /// "Cement type" is, and "Class F fly ash" or "No. 57 stone" is not.
    LabelAlone,
    /// A word that says neither what the column holds nor a harmless detail.
    StrangeWord,
    /// Beside an ingredient it is strange too: a "Cement batch" is a number.
    RegisterWord,
}

const _: () = assert!((Meaning::RegisterWord as u32) < u128::BITS);

/// A set of meanings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Meanings(u128);

impl Meanings {
    pub fn has(self, meaning: Meaning) -> bool {
        self.0 >> meaning as u32 & 1 == 1
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Adds a meaning if a condition holds.
    pub fn set(&mut self, meaning: Meaning, holds: bool) {
        self.0 |= u128::from(holds) << meaning as u32;
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl BitOr for Meanings {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Default)]
struct Vocabulary {
    words: HashMap<String, Meanings>,
    starts: HashMap<String, Meanings>,
    ends: HashMap<String, Meanings>,
    /// The start of a month's name, and its number.
    months: Vec<(String, i8)>,
}

static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    let languages: HashMap<String, HashMap<Meaning, String>> =
        toml::from_str(include_str!("vocabulary.toml")).expect("the vocabulary is tested");
    let mut vocabulary = Vocabulary::default();
    for (meaning, words) in languages.into_values().flatten() {
        vocabulary.learn(meaning, &transliterated(&words).to_ascii_lowercase());
    }
    vocabulary.months.sort();
    vocabulary
});

impl Vocabulary {
    fn learn(&mut self, meaning: Meaning, words: &str) {
        if meaning == Meaning::MonthNames {
            for (names, month) in words.split_whitespace().zip(1..) {
                self.months.extend(names.split('|').map(|name| (name.to_owned(), month)));
            }
            return;
        }
        for word in words.split_whitespace() {
            let list = match (word.starts_with('*'), word.ends_with('*')) {
                (true, _) => &mut self.ends,
                (_, true) => &mut self.starts,
                _ => &mut self.words,
            };
            list.entry(word.trim_matches('*').to_owned()).or_default().set(meaning, true);
        }
    }
}

/// What a lower-case, [`transliterated`] word means.
pub fn meanings(word: &str) -> Meanings {
    let Vocabulary { words, starts, ends, .. } = &*VOCABULARY;
    let splits = (0..=word.len()).filter_map(|at| word.split_at_checked(at));
    let by_parts = splits.flat_map(|(start, end)| [starts.get(start), ends.get(end)]);
    by_parts.chain([words.get(word)]).flatten().fold(Meanings::default(), |all, &each| all | each)
}

/// What two words in a row mean, if the vocabulary lists them together.
pub fn meanings_of_pair(first: &str, second: &str) -> Option<Meanings> {
    VOCABULARY.words.get(&format!("{first}_{second}")).copied()
}

/// The month, from 1, that a lower-case, [`transliterated`] word names.
pub fn month(word: &str) -> Option<i8> {
    let mut months = VOCABULARY.months.iter();
    months.find(|(start, _)| word.starts_with(start)).map(|(_, month)| *month)
}

/// A text in ASCII, but for Chinese characters, too many of which sound alike.
pub fn transliterated(text: &str) -> String {
    let mut ascii = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            _ if letter.is_ascii() || is_chinese(letter) => ascii.push(letter),
            'ь' | 'ъ' | 'Ь' | 'Ъ' => {}
            '℃' => ascii.push_str("degC"),
            // A capital that becomes two letters would look like the start of a word.
            'Ё'..='Я' => {
                ascii.extend(letter.to_lowercase().filter_map(deunicode::deunicode_char))
            }
            _ => ascii.push_str(deunicode::deunicode_char(letter).unwrap_or(" ")),
        }
    }
    ascii
}

pub fn is_chinese(letter: char) -> bool {
    ('\u{4e00}'..='\u{9fff}').contains(&letter)
}

/// The longest Chinese word that a text starts with, or else its first character.
pub fn leading_word(text: &str) -> &str {
    let chinese = text.char_indices().take_while(|(_, letter)| is_chinese(*letter)).take(6);
    let words = chinese.map(|(at, letter)| &text[..at + letter.len_utf8()]);
    let first = &text[..text.ceil_char_boundary(1)];
    words.filter(|word| VOCABULARY.words.contains_key(*word)).last().unwrap_or(first)
}
