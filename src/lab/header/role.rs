//! What a column holds, judged by its header alone.

use super::spelling::{Phrase, Word};
use super::unit::{Measure, Unit};
use super::vocabulary::Meaning as Means;
use crate::concrete::Ingredient::{
    self, Cement, CoarseAggregate, Filler, FineAggregate, FlyAsh, RecycledAggregate, SilicaFume,
    Slag, Superplasticizer, Water,
};

/// The largest grain in mm of a sand, and of any aggregate.
const LARGEST_SAND: f64 = 5.0;
pub const LARGEST_STONE: f64 = 63.0;

/// The first of these that a header has a word of is its role.
const NAMED: [(Means, Role); 16] = [
    (Means::Slump, Role::Slump),
    (Means::Strength, Role::Strength),
    (Means::Reducer, Role::Mass(Superplasticizer)),
    (Means::FlyAsh, Role::Mass(FlyAsh)),
    (Means::SilicaFume, Role::Mass(SilicaFume)),
    (Means::Slag, Role::Mass(Slag)),
    (Means::Filler, Role::Mass(Filler)),
    (Means::RecycledAggregate, Role::Mass(RecycledAggregate)),
    (Means::Fine, Role::Mass(FineAggregate)),
    (Means::Coarse, Role::Mass(CoarseAggregate)),
    (Means::Water, Role::Mass(Water)),
    (Means::Cement, Role::Mass(Cement)),
    (Means::CementKind, Role::Mass(Cement)),
    (Means::Aggregate, Role::Mass(CoarseAggregate)),
    (Means::Age, Role::Age),
    (Means::Duration, Role::Age),
];
/// A header that is only one of these.
const LETTERS: [(&str, Role); 8] = [
    ("c", Role::Mass(Cement)),
    ("z", Role::Mass(Cement)),
    ("w", Role::Mass(Water)),
    ("g", Role::Mass(CoarseAggregate)),
    ("fa", Role::SandOr(FlyAsh)),
    ("s", Role::SandOr(Slag)),
    ("f", Role::Strength),
    ("r", Role::Strength),
];
const LABELS: [Means; 3] = [Means::Label, Means::Class, Means::Identifier];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Mass(Ingredient),
    /// `FA` and `S`: fine aggregate in one file, and this addition in the next.
    SandOr(Ingredient),
    Age,
    Strength,
    Slump,
    Flow,
    /// The measured air content, in %.
    Air,
    /// The mass of the plant's air entrainer.
    Entrainer,
    /// Of the fresh concrete.
    Density,
    Temperature,
    /// Of a load, or of a recipe's production in a year.
    Volume,
    CastDate,
    TestDate,
    /// A date that does not say of what.
    Date,
    Ticket,
    Works,
    /// The mix's code.
    Code,
    Family,
    /// The strength class that was ordered.
    Class,
    Exposure,
    CementName,
    /// The mass of something that is no [`Ingredient`].
    StrangeMass,
    /// Known not to be an ingredient or a result: a ratio, a total, a label, another test.
    Other,
    Unknown,
}

impl Role {
    pub(super) fn of(phrase: &Phrase<'_>, unit: Option<Unit>, states_age: bool) -> Self {
        Evidence { phrase, named: named_in(phrase).collect(), unit, states_age }.role()
    }

    pub fn is_ingredient(self) -> bool {
        matches!(self, Self::Mass(_) | Self::SandOr(_))
    }

    pub fn is_date(self) -> bool {
        matches!(self, Self::CastDate | Self::TestDate | Self::Date)
    }

    /// Whether its cells are numbers to compute with.
    pub fn is_quantity(self) -> bool {
        use Role::{Age, Air, Density, Entrainer, Flow, Slump, Strength, Temperature, Volume};
        self.is_ingredient()
            || [Age, Strength, Slump, Flow, Air, Entrainer, Density, Temperature, Volume]
                .contains(&self)
    }

    pub(super) fn is_share_in(self, unit: Option<Unit>) -> bool {
        self.is_ingredient() && unit.is_some_and(|unit| unit.measure == Measure::OfBinder)
    }
}

/// The roles that a phrase has a word of, the most telling first.
pub(super) fn named_in(phrase: &Phrase<'_>) -> impl Iterator<Item = Role> {
    let is_aggregate = phrase.means.has_any(&[Means::Fine, Means::Coarse, Means::Aggregate]);
    let is_recycled = is_aggregate && phrase.says(Means::Recycled);
    let named = NAMED.into_iter().filter(|(meaning, _)| phrase.says(*meaning));
    is_recycled.then_some(Role::Mass(RecycledAggregate)).into_iter().chain(named.map(|pair| pair.1))
}

struct Evidence<'a> {
    phrase: &'a Phrase<'a>,
    /// The roles that it has a word of.
    named: Vec<Role>,
    unit: Option<Unit>,
    states_age: bool,
}

impl Evidence<'_> {
    fn role(&self) -> Role {
        if let Some(role) = self.date().or_else(|| self.fresh_test()).or_else(|| self.record()) {
            return role;
        }
        // With a mass, FM is a Fließmittel and no fineness modulus.
        if self.measures(Measure::Mass) && self.phrase.spelled() == ["fm"] {
            return Role::Mass(Superplasticizer);
        }
        if self.is_derived() {
            return Role::Other;
        }
        match self.role_by_words() {
            Role::Unknown if self.measures(Measure::Mass) => Role::StrangeMass,
            role @ (Role::Unknown | Role::StrangeMass) => role,
            role if role.is_share_in(self.unit) => role,
            role if self.unit.is_none_or(|unit| unit.suits(role)) => role,
            _ => Role::Other,
        }
    }

    fn measures(&self, measure: Measure) -> bool {
        self.unit.is_some_and(|unit| unit.measure == measure)
    }

    fn names(&self, ingredient: Ingredient) -> bool {
        self.named.contains(&Role::Mass(ingredient))
    }

    fn names_an_ingredient(&self) -> bool {
        self.named.iter().any(|role| role.is_ingredient())
    }

    fn starts_with_cem(&self) -> bool {
        self.phrase.words.iter().take(2).any(|word| word.text == "cem")
    }

    fn date(&self) -> Option<Role> {
        let phrase = self.phrase;
        phrase.says(Means::Date).then(|| match () {
            () if phrase.says(Means::Cast) => Role::CastDate,
            () if phrase.says(Means::Test) => Role::TestDate,
            () => Role::Date,
        })
    }

    /// "Air (%)" is a test of the fresh concrete, and "Air entrainer (%)" or "Sand density" is none.
    fn fresh_test(&self) -> Option<Role> {
        let phrase = self.phrase;
        let is_of_something_else = self.names_an_ingredient()
            || phrase.means.has_any(&[Means::NotFresh, Means::Air, Means::Cube, Means::Cylinder])
            || phrase.means.has_any(&[Means::Planned, Means::Class, Means::Duration])
            || self.states_age;
        let role = match () {
            () if phrase.says(Means::Air) && phrase.says_only(&[Means::Air, Means::AroundAir]) => {
                // In Indonesian, air is water.
                if self.measures(Measure::Mass) { Role::Mass(Water) } else { Role::Air }
            }
            () if !phrase.means.has_any(&[Means::Flow, Means::Density, Means::Temperature]) => {
                return None;
            }
            () if is_of_something_else => Role::Other,
            () if phrase.says(Means::Flow) => Role::Flow,
            () if phrase.says(Means::Density) => Role::Density,
            () => Role::Temperature,
        };
        Some(if self.unit.is_none_or(|unit| unit.suits(role)) { role } else { Role::Other })
    }

    /// What a register records of a sample besides its numbers.
    fn record(&self) -> Option<Role> {
        let phrase = self.phrase;
        let is_cement_label =
            self.names(Cement) && self.is_label() && !phrase.says(Means::Property);
        if phrase.says(Means::CementName) || is_cement_label {
            return Some(Role::CementName);
        }
        if self.names_an_ingredient() || phrase.says(Means::Property) || phrase.says(Means::Slump) {
            return None;
        }
        if phrase.says(Means::Exposure) {
            return Some(Role::Exposure);
        }
        if phrase.says(Means::Class) || phrase.says(Means::Planned) && phrase.says(Means::Strength)
        {
            return Some(Role::Class);
        }
        let kinds = [
            (Means::Volume, Role::Volume),
            (Means::Family, Role::Family),
            (Means::Ticket, Role::Ticket),
            (Means::Mix, Role::Code),
            (Means::Works, Role::Works),
        ];
        let details = [Means::Identifier, Means::Harmless, Means::Planned];
        let is_plain = self.unit.is_none()
            && !self.states_age
            && phrase.says_only(&[&kinds.map(|kind| kind.0)[..], &details].concat());
        let kind = kinds.into_iter().find(|(meaning, _)| phrase.says(*meaning));
        kind.filter(|&(_, role)| is_plain || role == Role::Volume && self.unit.is_none())
            .map(|(_, role)| role)
    }

    /// Whether it is a ratio, a sum, a label, a property or another test.
    fn is_derived(&self) -> bool {
        let phrase = self.phrase;
        let is_cement_name = self.starts_with_cem()
            || phrase.says(Means::Label) && self.names(Cement) && phrase.text.contains("i/");
        let is_fraction = phrase.means.has_any(&[Means::Fine, Means::Coarse]);
        let is_total = phrase.says(Means::Total)
            && (self.named.is_empty() || phrase.says(Means::Aggregate) && !is_fraction);
        let is_ratio_of_letters = matches!(
            phrase.spelled()[..],
            ["w" | "a" | "e" | "c" | "s", "c" | "b" | "z" | "w" | "cm" | "l" | "a"]
        );
        let is_stone = self.names(CoarseAggregate) && !phrase.says(Means::Recycled);
        let is_materials_strength =
            self.named.contains(&Role::Strength) && (self.names(Cement) || is_stone);
        let is_timed = self.named.contains(&Role::Age) || self.states_age && !is_cement_name;
        let is_materials_age =
            self.named.first().is_some_and(|role| role.is_ingredient()) && is_timed;
        let others = [Means::Property, Means::Planned, Means::Binder, Means::OtherAdmixture];
        phrase.means.has_any(&others)
            || (self.is_quotient() || self.mixes_ingredients()) && !is_cement_name
            || is_total
            || is_ratio_of_letters
            || self.is_label()
            || is_materials_strength
            || is_materials_age
    }

    fn is_quotient(&self) -> bool {
        let Some((top, bottom)) = self.phrase.text.split_once(['/', ':']) else { return false };
        let is_word = |c: char| c.is_alphabetic() || "()".contains(c);
        self.named.contains(&Role::Strength) && !bottom.trim().is_empty()
            || top.trim().ends_with(is_word) && bottom.trim().starts_with(is_word)
    }

    fn mixes_ingredients(&self) -> bool {
        let phrase = self.phrase;
        let is_joined = phrase.text.contains(['+', '&']) || phrase.says(Means::And);
        let spelled = phrase.spelled();
        let is_slag_cement = spelled.contains(&"slag") && !is_joined && spelled[0] != "cement";
        let names_addition = [FlyAsh, Slag, SilicaFume].into_iter().any(|each| self.names(each));
        self.names(Cement) && (self.names(Water) || names_addition && !is_slag_cement)
    }

    /// "Cement type" is a label, and "Class F fly ash" or "No. 57 stone" is not.
    fn is_label(&self) -> bool {
        let phrase = self.phrase;
        let is_designation = |word: &Word<'_>| {
            let is_letters = word.text.len() <= 3 && word.text.is_ascii();
            is_letters
                && !word.means.has_any(&LABELS)
                && !word.means.has(Means::FlyAsh)
                && !["of", "de", "du", "di", "do"].contains(&word.text)
        };
        let describes = self.measures(Measure::Mass)
            || phrase.words.len() > 1
                && (phrase.numbers().next().is_some() || phrase.words.iter().any(is_designation))
            || phrase.words.iter().any(|word| ["range", "calcium"].contains(&word.text));
        phrase.means.has_any(&LABELS) && !describes && phrase.time_unit().is_none()
    }

    fn role_by_words(&self) -> Role {
        let (phrase, core) = (self.phrase, self.core_words());
        let by_name = self.named.first().copied();
        let is_letter = |letter: &str| matches!(core[..], [word] if word.text == letter);
        let by_letter = LETTERS.into_iter().find(|pair| is_letter(pair.0)).map(|pair| pair.1);
        let is_strange = phrase.says(Means::StrangeIngredient)
            || phrase.says(Means::Limestone) && by_name.is_none();
        match by_name.or(by_letter) {
            None | Some(Role::Mass(_)) if is_strange => Role::StrangeMass,
            None | Some(Role::Age) if self.measures(Measure::Stress) => Role::Strength,
            Some(Role::Age) if phrase.has_strange_words(false) && !phrase.says(Means::Age) => {
                Role::Unknown
            }
            Some(Role::Mass(_)) if self.starts_with_cem() => Role::Mass(Cement),
            Some(Role::Mass(CoarseAggregate))
                if core.iter().all(|word| word.means.has(Means::Aggregate)) =>
            {
                self.aggregate_by_size()
            }
            Some(role) => role,
            None => self.role_without_a_name(&core),
        }
    }

    /// Of headers such as "28 days", "Days", "8/16" and "Cast".
    fn role_without_a_name(&self, core: &[Word<'_>]) -> Role {
        let phrase = self.phrase;
        let is_time = |word: &Word<'_>| word.text.len() > 1 && Unit::of_time(word.means).is_some();
        let is_grain_size = self.largest_number().is_some_and(|size| size <= LARGEST_STONE)
            && (phrase.spelled() == ["mm"] || phrase.words.is_empty() && phrase.tokens.len() == 2);
        let is_lone = phrase.tokens.len() == 1 && !phrase.says(Means::Harmless);
        match () {
            () if self.states_age && core.iter().all(|word| word.means.has(Means::Result)) => {
                Role::Strength
            }
            () if core.is_empty() && phrase.words.iter().any(is_time) => Role::Age,
            () if is_grain_size => self.aggregate_by_size(),
            () if is_lone && phrase.says(Means::Cast) => Role::CastDate,
            () if is_lone && phrase.says(Means::Test) => Role::TestDate,
            () => Role::Unknown,
        }
    }

    /// Its words without those of time, specimen and the like.
    fn core_words(&self) -> Vec<Word<'_>> {
        let is_detail = |word: &Word<'_>| {
            Unit::of_time(word.means).is_some()
                || word.means.has_any(&[Means::Mean, Means::Cube, Means::Cylinder])
                || word.means.has_any(&LABELS)
                || ["of", "mm", "t"].contains(&word.text)
        };
        self.phrase.words.iter().copied().filter(|word| !is_detail(word)).collect()
    }

    fn largest_number(&self) -> Option<f64> {
        self.phrase.numbers().reduce(f64::max)
    }

    fn aggregate_by_size(&self) -> Role {
        let is_range = self.phrase.text.contains(['/', '-']);
        let is_sand = is_range && self.largest_number().is_some_and(|size| size <= LARGEST_SAND);
        Role::Mass(if is_sand { FineAggregate } else { CoarseAggregate })
    }
}
